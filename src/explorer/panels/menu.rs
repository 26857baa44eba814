//! The menu bar, and the menu that a right click on the picture opens.

use super::widgets;
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, MENUS, Panel};
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::theme;
use egui::containers::menu::MenuButton;
use egui::{Align, Button, Key, Layout, Modifiers, Popup, Response, Sense, Ui, vec2};

const HERE: [(&str, Command); 4] = [
    ("Find the minibrot here", Command::FindMinibrot),
    ("Morph around this point", Command::Morph),
    ("Zoom in here", Command::CloseIn),
    ("Centre here", Command::Centre),
];
const VIEW: [(&str, Command); 3] = [
    ("Step back", Command::Undo),
    ("Bookmark this view", Command::Toggle(Panel::AddBookmark)),
    ("Copy the location", Command::Copy),
];
/// The buttons at the end of the bar. It shows as many as there is room for.
const BUTTONS: [(&str, Command); 7] = [
    ("History", Command::Toggle(Panel::History)),
    ("Bookmarks", Command::Toggle(Panel::Bookmarks)),
    ("Colour", Command::Toggle(Panel::Colour)),
    ("Export", Command::Toggle(Panel::Export)),
    ("Open", Command::Toggle(Panel::Open)),
    ("Verify", Command::Verify),
    ("Keys", Command::Toggle(Panel::Help)),
];

#[derive(Default)]
pub struct Menus {
    /// Where the right click was.
    opened_at: Place,
    /// This is set from when a key opens a menu until its first item has the focus.
    wants_focus: bool,
}

impl Menus {
    pub fn at_pointer(&mut self, picture: &Response, session: &Session) -> Vec<Action> {
        if picture.secondary_clicked() {
            self.opened_at = session.focus();
        }
        let mut actions = Vec::new();
        picture.context_menu(|ui| {
            for (index, group) in [&HERE[..], &VIEW, &BUTTONS].into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                if let Some(command) = self.items(ui, group.iter().copied(), session) {
                    actions.extend([Action::PointAt(Some(self.opened_at)), command.into()]);
                }
            }
        });
        actions
    }

    /// As on any desktop, Tab passes the bar by: a key opens it, and the arrows move through it.
    pub fn bar(&mut self, screen: &mut Ui, session: &Session) -> Vec<Action> {
        let rect = session.layout().menu;
        screen.painter().rect_filled(rect, 0, theme::BAR);
        let role = egui::accesskit::Role::MenuBar;
        let mut ui = widgets::region(screen, rect, vec2(4.0, 3.0), role, "Menu bar");
        let mut actions =
            Vec::from_iter(session.workspace().wants_menu().then_some(Action::MenuOpened));
        egui::MenuBar::new().ui(&mut ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 9.0;
            let chosen = self.menus(ui, session);
            // The pointer only passed over the picture on its way here.
            let is_click = chosen.is_some() && ui.input(|input| input.pointer.any_click());
            if is_click && !session.cursor().is_keyed() {
                actions.push(Action::PointAt(None));
            }
            let from_the_end = Layout::right_to_left(Align::Center);
            let clicked = ui.with_layout(from_the_end, |ui| buttons(ui, session)).inner;
            actions.extend(clicked.or(chosen).map(Action::from));
        });
        actions
    }

    fn menus(&mut self, ui: &mut Ui, session: &Session) -> Option<Command> {
        let mut chosen = None;
        let mut popups = Vec::new();
        let mut sideways = 0;
        let height = session.layout().picture.height();
        for menu in &*MENUS {
            let title = MenuButton::from_button(Button::new(menu.title).sense(Sense::CLICK));
            let (title, _) = title.ui(ui, |ui| {
                sideways += sideways_presses(ui);
                let items = menu.items.iter().map(|item| (item.name.as_str(), item.command));
                let list = egui::ScrollArea::vertical().max_height(height);
                list.min_scrolled_height(height).show(ui, |ui| {
                    chosen = self.items(ui, items, session);
                    widgets::reveal_focus(ui);
                });
            });
            popups.push(Popup::default_response_id(&title));
        }
        let open = popups.iter().position(|&popup| Popup::is_id_open(ui.ctx(), popup));
        let next = |open: usize| (open as isize + sideways).rem_euclid(popups.len() as isize);
        let wanted = open.filter(|_| sideways != 0).map(|open| next(open) as usize);
        if let Some(wanted) = wanted.or(session.workspace().wants_menu().then_some(0)) {
            Popup::open_id(ui.ctx(), popups[wanted]);
            self.wants_focus = true;
            ui.request_repaint();
        }
        chosen
    }

    fn items<'a>(
        &mut self,
        ui: &mut Ui,
        items: impl Iterator<Item = (&'a str, Command)>,
        session: &Session,
    ) -> Option<Command> {
        ui.set_min_width(250.0);
        let spacing = ui.spacing_mut();
        spacing.item_spacing.y = 0.0;
        spacing.button_padding.x = 6.0;
        let mut chosen = None;
        for (text, command) in items {
            let button = Button::new(text).shortcut_text(session.settings().keys.shortcut(command));
            let item = widgets::named(ui.add(button), text);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                item.request_focus();
            }
            if item.clicked() {
                chosen = Some(command);
                item.surrender_focus();
                ui.close();
            }
        }
        chosen
    }
}

/// How many menus the arrows have moved to the right.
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

fn buttons(ui: &mut Ui, session: &Session) -> Option<Command> {
    let mut room = ui.available_width() - 20.0;
    let fits = |(text, _): &&(&str, Command)| {
        room -= widgets::button_width(ui, text);
        room >= 0.0
    };
    let shown: Vec<_> = BUTTONS.iter().take_while(fits).collect();
    let link = |&(text, command)| widgets::link(ui, text, command, session);
    shown.into_iter().rev().map(link).fold(None, Option::or)
}
