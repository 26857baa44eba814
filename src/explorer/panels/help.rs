//! Every command with its keys, which can be changed here, and the gestures.

use super::widgets;
use crate::explorer::actions::Action;
use crate::explorer::keys::{Keymap, MENUS, MenuItem, spell};
use crate::explorer::session::Session;
use egui::{Button, RichText, Ui, vec2};

const GESTURES: [(&str, &str); 6] = [
    ("Zoom at the cursor", "wheel"),
    ("Pan", "drag"),
    ("Zoom to a box", "Shift+drag"),
    ("Rotate", "right-drag"),
    ("Centre on the cursor", "double-click"),
    ("Menu for a place", "right-click"),
];

pub fn show(ui: &mut Ui, session: &Session) -> Vec<Action> {
    widgets::caption(ui, "Choose a command, then press its new key. Delete leaves it with none.");
    ui.spacing_mut().item_spacing.y = 0.0;
    heading(ui, "Pointer");
    for (meaning, gesture) in GESTURES {
        let indent = ui.spacing().button_padding.x;
        let side = |ui: &mut Ui, text: RichText| {
            ui.add_space(indent);
            ui.label(text);
        };
        let gesture = RichText::new(gesture).weak();
        egui::Sides::new().show(ui, |ui| side(ui, meaning.into()), |ui| side(ui, gesture));
    }
    let mut actions = Vec::new();
    for menu in &*MENUS {
        heading(ui, menu.title);
        actions.extend(menu.items().filter_map(|item| line(ui, item, session)));
    }
    ui.add_space(10.0);
    let mut usual = session.settings().clone();
    usual.keys = Keymap::default();
    let restoring = Action::settings_change(session.settings(), usual);
    if widgets::button_if(
        ui,
        restoring.is_some(),
        "Restore the usual keys",
        "Drop all your changes to them",
    ) {
        actions.extend(restoring);
    }
    actions
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    widgets::subheading(ui, title);
    ui.add_space(4.0);
}

fn line(ui: &mut Ui, item: &MenuItem, session: &Session) -> Option<Action> {
    let is_waiting = session.workspace().rebinding() == Some(item.command);
    let keys: Vec<_> =
        session.settings().keys.keys_of(item.command).into_iter().map(spell).collect();
    let keys = if is_waiting { "press a key".into() } else { keys.join(" · ") };
    let button = Button::selectable(is_waiting, &item.name).shortcut_text(&keys).truncate();
    let button = ui.add(button.min_size(vec2(ui.available_width(), 24.0)));
    ui.ctx().accesskit_node_builder(button.id, |node| node.set_description(keys));
    widgets::named(button, &item.name)
        .on_hover_text(item.about)
        .clicked()
        .then_some(Action::AwaitKey(item.command))
}
