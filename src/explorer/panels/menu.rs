//! The menu bar, and the menu that a right click on the picture opens.

use super::lists::ROW_THUMBNAIL_PIXELS;
use super::{toolbar, widgets};
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, Group, MENUS, Panel, item_of};
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::magnitude;
use egui::containers::menu::{MenuButton, SubMenuButton};
use egui::{Align, Atom, Button, Key, Layout, Popup, Response, RichText, Sense, Ui, Vec2, vec2};

const AT_POINTER: [&[(&str, Command)]; 3] = [
    &[
        ("Morph around this point", Command::Morph),
        ("Preview a morph here", Command::KeepMorph),
        ("Find the minibrot here", Command::FindMinibrot),
    ],
    &[
        ("Zoom in here", Command::CloseIn),
        ("Centre here", Command::Centre),
        ("Step back", Command::Undo),
    ],
    &[
        ("Bookmark this view", Command::Toggle(Panel::AddBookmark)),
        ("Save a snapshot", Command::Snapshot),
        ("Copy the location", Command::Copy),
        ("Hide the panels", Command::HidePanels),
    ],
];
const MIN_WIDTH: f32 = 250.0;
const TICK: Vec2 = vec2(12.0, 12.0);
const SLOT_THUMBNAIL: Vec2 = vec2(56.0, 32.0);

#[derive(Default)]
pub struct Menus {
    /// Where the right click was.
    opened_at: Place,
    /// This is set from when a key opens a menu until its first item has the focus.
    wants_focus: bool,
}

/// What has happened in a menu in this frame.
#[derive(Default)]
struct Outcome {
    chosen: Option<Command>,
    /// Whether Right opens a submenu, and whether Left closes one. Otherwise they go along the bar.
    takes_right: bool,
    takes_left: bool,
}

impl Menus {
    pub fn at_pointer(&mut self, picture: &Response, session: &Session) -> Vec<Action> {
        if picture.secondary_clicked() {
            self.opened_at = session.focus();
        }
        let mut actions = Vec::new();
        picture.context_menu(|ui| {
            set_style(ui);
            for (index, group) in AT_POINTER.into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for &(text, command) in group {
                    let button = Button::new((tick(session.is_on(command)), text));
                    if self.item(ui, button, text, command, session).clicked() {
                        actions.extend([Action::PointAt(Some(self.opened_at)), command.into()]);
                    }
                }
            }
        });
        actions
    }

    /// As on any desktop, Tab passes the bar by: a key opens it, and the arrows move through it.
    pub fn bar(
        &mut self,
        screen: &mut Ui,
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Vec<Action> {
        let rect = session.layout().menu;
        screen.painter().rect_filled(rect, 0, theme::BAR);
        let role = egui::accesskit::Role::MenuBar;
        let mut ui = widgets::region(screen, rect, vec2(4.0, 3.0), role, "Menu bar");
        let mut actions =
            Vec::from_iter(session.workspace().wants_menu().then_some(Action::MenuOpened));
        egui::MenuBar::new().ui(&mut ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 9.0;
            let chosen = self.menus(ui, session, thumbnails);
            // The pointer only passed over the picture on its way here.
            let is_click = chosen.is_some() && ui.input(|input| input.pointer.any_click());
            if is_click && !session.cursor().is_keyed() {
                actions.push(Action::PointAt(None));
            }
            let from_the_end = Layout::right_to_left(Align::Center);
            let clicked = ui.with_layout(from_the_end, |ui| toolbar::show(ui, session)).inner;
            actions.extend(clicked.or(chosen).map(Action::from));
        });
        actions
    }

    fn menus(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Option<Command> {
        let mut outcome = Outcome::default();
        let mut popups = Vec::new();
        for menu in &*MENUS {
            let title = MenuButton::from_button(Button::new(menu.title).sense(Sense::CLICK));
            let (title, _) = title.ui(ui, |ui| {
                scrolled(ui, session, |ui| {
                    outcome = self.groups(ui, &menu.groups, session, thumbnails)
                });
            });
            popups.push(Popup::default_response_id(&title));
        }
        let presses = |key, is_taken: bool| {
            ui.input(|input| input.num_presses(key)) as isize * isize::from(!is_taken)
        };
        let sideways = presses(Key::ArrowRight, outcome.takes_right)
            - presses(Key::ArrowLeft, outcome.takes_left);
        let open = popups.iter().position(|&popup| Popup::is_id_open(ui.ctx(), popup));
        let next = |open: usize| (open as isize + sideways).rem_euclid(popups.len() as isize);
        let wanted = open.filter(|_| sideways != 0).map(|open| next(open) as usize);
        if let Some(wanted) = wanted.or(session.workspace().wants_menu().then_some(0)) {
            Popup::open_id(ui.ctx(), popups[wanted]);
            ui.memory_mut(|memory| memory.stop_text_input());
            self.wants_focus = true;
            ui.request_repaint();
        }
        outcome.chosen
    }

    /// A line parts each group from the next, unless both are submenus.
    fn groups(
        &mut self,
        ui: &mut Ui,
        groups: &[Group],
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        for (index, group) in groups.iter().enumerate() {
            if index > 0 && groups[index - 1].submenu.and(group.submenu).is_none() {
                ui.separator();
            }
            let mut items = |ui: &mut Ui| {
                for item in &group.items {
                    let button = match item.command {
                        Command::Recall(slot) | Command::Store(slot) => {
                            slot_button(slot, session, thumbnails)
                        }
                        command => Button::new((tick(session.is_on(command)), item.name.as_str())),
                    };
                    let button = self.item(ui, button, &item.name, item.command, session);
                    outcome.takes_left |= group.submenu.is_some() && button.has_focus();
                    outcome.chosen = outcome.chosen.or(button.clicked().then_some(item.command));
                }
            };
            let Some(title) = group.submenu else {
                items(ui);
                continue;
            };
            let (button, _) =
                SubMenuButton::new((tick(None), title)).ui(ui, |ui| scrolled(ui, session, items));
            outcome.takes_right |= widgets::named(button, title).has_focus();
        }
        outcome
    }

    fn item(
        &mut self,
        ui: &mut Ui,
        button: Button<'_>,
        name: &str,
        command: Command,
        session: &Session,
    ) -> Response {
        let button = ui.add(button.shortcut_text(session.settings().keys.shortcut(command)));
        let item = widgets::named(button, name)
            .on_hover_text(item_of(command).map_or("", |item| item.about));
        if let Some(is_on) = session.is_on(command) {
            ui.ctx().accesskit_node_builder(item.id, |node| node.set_toggled(is_on.into()));
        }
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            item.request_focus();
        }
        if item.clicked() {
            item.surrender_focus();
            ui.close();
        }
        item
    }
}

fn set_style(ui: &mut Ui) {
    ui.set_min_width(MIN_WIDTH);
    let spacing = ui.spacing_mut();
    spacing.item_spacing.y = 0.0;
    spacing.button_padding.x = 6.0;
}

/// A menu that is higher than the picture scrolls.
fn scrolled(ui: &mut Ui, session: &Session, contents: impl FnOnce(&mut Ui)) {
    let height = session.layout().picture.height();
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        set_style(ui);
        contents(ui);
        widgets::reveal_focus(ui);
    });
}

/// Every item leaves room for a tick, so that the names line up.
fn tick(is_on: Option<bool>) -> Atom<'static> {
    Atom::paint(TICK, move |ui, place| {
        if is_on == Some(true) {
            let corners = [[0.05, 0.55], [0.35, 0.85], [0.9, 0.15]];
            let corners = corners.map(|corner| place.rect.lerp_inside(Vec2::from(corner)));
            ui.painter().line(corners.into(), (1.8, theme::ACCENT));
        }
    })
}

/// Shows what a slot holds.
fn slot_button(slot: u8, session: &Session, thumbnails: &mut Thumbnails) -> Button<'static> {
    let bookmarks = &session.library().bookmarks().bookmarks;
    let held = bookmarks.iter().find(|bookmark| bookmark.slot == Some(slot));
    let texture = held.and_then(|held| thumbnails.get_kept(&held.location, ROW_THUMBNAIL_PIXELS));
    let picture = Atom::paint(SLOT_THUMBNAIL, move |ui, place| {
        widgets::picture(ui, place.rect.shrink2(vec2(0.0, 1.0)), texture.clone());
    });
    let text = held.map_or(RichText::new("Empty").weak(), |held| {
        let name = String::from_iter(held.name.chars().take(32));
        format!("{name} · zoom {}", magnitude(held.location.view.zoom.to_float_exp())).into()
    });
    Button::new((picture, text)).gap(10.0)
}
