//! The menu bar, and the menu that a right click on the picture opens.

use super::{theme, widgets};
use crate::explorer::keys::{Action, Panel, TABLE};
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use egui::containers::menu::MenuButton;
use egui::{Align, Button, Key, Layout, Modifiers, Popup, Response, Sense, Ui, vec2};

const HERE: [(&str, Action); 4] = [
    ("Find the minibrot here", Action::FindMinibrot),
    ("Morph around this point", Action::Morph),
    ("Zoom in here", Action::CloseIn),
    ("Centre here", Action::Centre),
];
const VIEW: [(&str, Action); 3] = [
    ("Step back", Action::Undo),
    ("Bookmark this view", Action::Toggle(Panel::AddBookmark)),
    ("Copy the location", Action::Copy),
];
/// At the end of the bar, as many as there is room for.
const BUTTONS: [(&str, Action); 7] = [
    ("History", Action::Toggle(Panel::History)),
    ("Bookmarks", Action::Toggle(Panel::Bookmarks)),
    ("Colour", Action::Toggle(Panel::Colour)),
    ("Export", Action::Toggle(Panel::Export)),
    ("Open", Action::Toggle(Panel::Open)),
    ("Verify", Action::Verify),
    ("Keys", Action::Toggle(Panel::Help)),
];

#[derive(Default)]
pub struct Menus {
    /// Where the right click was.
    opened_at: Place,
    /// From when a key opens a menu until its first item has the focus.
    wants_focus: bool,
}

impl Menus {
    pub fn at_pointer(&mut self, picture: &Response, session: &mut Session) {
        if picture.secondary_clicked() {
            self.opened_at = session.focus();
        }
        picture.context_menu(|ui| {
            for (index, group) in [&HERE[..], &VIEW, &BUTTONS].into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                if let Some(action) = self.items(ui, group.iter().copied(), session) {
                    session.cursor = Some(self.opened_at);
                    session.perform(action, ui.ctx());
                }
            }
        });
    }

    /// As on any desktop, Tab passes it by: a key opens it, and the arrows move through it.
    pub fn bar(&mut self, screen: &mut Ui, session: &mut Session) {
        let (rect, role) = (session.layout.menu, egui::accesskit::Role::MenuBar);
        screen.painter().rect_filled(rect, 0, theme::BAR);
        let mut ui = widgets::region(screen, rect, vec2(4.0, 3.0), role, "Menu bar");
        let chosen = egui::MenuBar::new().ui(&mut ui, |ui| {
            let spacing = ui.spacing_mut();
            (spacing.item_spacing.x, spacing.button_padding.x) = (0.0, 9.0);
            let chosen = self.menus(ui, session);
            // The pointer only passed over the picture on its way here.
            if chosen.is_some() && ui.input(|input| input.pointer.any_click()) {
                session.cursor.take_if(|_| !session.is_cursor_keyed);
            }
            let from_the_end = Layout::right_to_left(Align::Center);
            ui.with_layout(from_the_end, |ui| buttons(ui, session)).inner.or(chosen)
        });
        if let Some(action) = chosen.inner {
            session.perform(action, ui.ctx());
        }
    }

    fn menus(&mut self, ui: &mut Ui, session: &mut Session) -> Option<Action> {
        let (mut chosen, mut popups, mut sideways) = (None, Vec::new(), 0);
        for group in &*TABLE {
            let title = MenuButton::from_button(Button::new(group.title).sense(Sense::CLICK));
            let (title, _) = title.ui(ui, |ui| {
                sideways += sideways_presses(ui);
                let items = group.commands.iter().map(|it| (it.name.as_str(), it.action));
                let list = egui::ScrollArea::vertical().max_height(session.layout.picture.height());
                list.min_scrolled_height(session.layout.picture.height()).show(ui, |ui| {
                    chosen = self.items(ui, items, session);
                    widgets::reveal_focus(ui);
                });
            });
            popups.push(Popup::default_response_id(&title));
        }
        let open = popups.iter().position(|&popup| Popup::is_id_open(ui.ctx(), popup));
        let next = |open: usize| (open as isize + sideways).rem_euclid(popups.len() as isize);
        let wanted = open.filter(|_| sideways != 0).map(|open| next(open) as usize);
        if let Some(wanted) = wanted.or(std::mem::take(&mut session.wants_menu).then_some(0)) {
            Popup::open_id(ui.ctx(), popups[wanted]);
            self.wants_focus = true;
            ui.request_repaint();
        }
        chosen
    }

    fn items<'a>(
        &mut self,
        ui: &mut Ui,
        items: impl Iterator<Item = (&'a str, Action)>,
        session: &Session,
    ) -> Option<Action> {
        ui.set_min_width(250.0);
        let spacing = ui.spacing_mut();
        (spacing.item_spacing.y, spacing.button_padding.x) = (0.0, 6.0);
        let mut chosen = None;
        for (text, action) in items {
            let button = Button::new(text).shortcut_text(session.settings.keys.shortcut(action));
            let item = widgets::named(ui.add(button), text);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                item.request_focus();
            }
            if item.clicked() {
                chosen = Some(action);
                item.surrender_focus();
                ui.close();
            }
        }
        chosen
    }
}

/// Rightward.
fn sideways_presses(ui: &Ui) -> isize {
    let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    let [left, right] = [Key::ArrowLeft, Key::ArrowRight].map(presses);
    if left + right > 0 {
        ui.memory_mut(|memory| {
            memory.move_focus(egui::FocusDirection::None);
            memory.stop_text_input();
        });
    }
    right as isize - left as isize
}

fn buttons(ui: &mut Ui, session: &Session) -> Option<Action> {
    let mut room = ui.available_width() - 20.0;
    let fits = |(text, _): &&(&str, Action)| {
        room -= widgets::button_width(ui, text);
        room >= 0.0
    };
    let shown: Vec<_> = BUTTONS.iter().take_while(fits).collect();
    let clicked = shown.into_iter().rev().map(|&(text, it)| widgets::link(ui, text, it, session));
    clicked.fold(None, Option::or)
}
