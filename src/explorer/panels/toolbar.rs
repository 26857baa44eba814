//! The buttons at the end of the menu bar, for what artists do most.

use super::widgets;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::session::Session;
use crate::explorer::theme;
use egui::{RichText, Ui};

/// Each button's icon and name. Where there is too little room, the last lose their names first.
pub const BUTTONS: [(&str, &str, Command); 9] = [
    ("✨", "Discover", Command::Discover),
    ("🌿", "Recipes", Command::Toggle(Panel::Recipes)),
    ("🔖", "Bookmarks", Command::Toggle(Panel::Bookmarks)),
    ("🕘", "History", Command::Toggle(Panel::History)),
    ("🎨", "Colour", Command::Toggle(Panel::Colour)),
    ("💾", "Export", Command::Toggle(Panel::Export)),
    ("🎬", "Video", Command::Studio),
    ("📷", "Snapshot", Command::Snapshot),
    ("🔍", "Commands", Command::Toggle(Panel::Commands)),
];
const ICON_SIZE: f32 = 16.0;
const PADDING: f32 = 7.0;
/// The least gap after the menus, in points.
const GAP: f32 = 24.0;

/// It is laid out from the right.
pub fn show(ui: &mut Ui, session: &Session) -> Option<Command> {
    ui.spacing_mut().button_padding.x = PADDING;
    let icon_width = 1.3 * ICON_SIZE + 2.0 * PADDING;
    let mut room = ui.available_width() - GAP;
    let count = ((room / icon_width) as usize).min(BUTTONS.len());
    room -= count as f32 * icon_width;
    let name_fits = |(_, name, _): &&(&str, &str, Command)| {
        room -= widgets::button_width(ui, name) - 2.0 * PADDING + ui.spacing().icon_spacing;
        room >= 0.0
    };
    let named = BUTTONS[..count].iter().take_while(name_fits).count();
    let mut chosen = None;
    for (index, &(icon, name, command)) in BUTTONS[..count].iter().enumerate().rev() {
        let icon = RichText::new(icon).size(ICON_SIZE).color(theme::ACCENT);
        let button = match index < named {
            true => widgets::link(ui, (icon, name), command, session),
            false => widgets::link(ui, icon, command, session),
        };
        chosen = chosen.or(widgets::named(button, name).clicked().then_some(command));
    }
    chosen
}
