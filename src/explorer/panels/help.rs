//! Every command with its keys, which can be changed here, and the gestures.

use super::{theme, widgets};
use crate::explorer::keys::{Command, Keymap, TABLE, spell};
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

pub fn show(ui: &mut Ui, session: &mut Session) {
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
    for group in &*TABLE {
        heading(ui, group.title);
        group.commands.iter().for_each(|command| line(ui, command, session));
    }
    ui.add_space(10.0);
    let is_changed = session.settings.keys != Keymap::default();
    if ui.add_enabled(is_changed, Button::new("Restore the usual keys")).clicked() {
        session.settings.keys = Keymap::default();
    }
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(title).color(theme::ACCENT));
    ui.add_space(4.0);
}

fn line(ui: &mut Ui, command: &Command, session: &mut Session) {
    let is_waiting = session.rebinding == Some(command.action);
    let keys: Vec<_> =
        session.settings.keys.keys_of(command.action).into_iter().map(spell).collect();
    let keys = if is_waiting { "press a key".into() } else { keys.join(" · ") };
    let button = Button::selectable(is_waiting, &command.name).shortcut_text(&keys).truncate();
    let button = ui.add(button.min_size(vec2(ui.available_width(), 24.0)));
    ui.ctx().accesskit_node_builder(button.id, |node| node.set_description(keys));
    if widgets::named(button, &command.name).clicked() {
        session.rebinding = Some(command.action);
    }
}
