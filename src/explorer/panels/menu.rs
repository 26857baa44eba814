//! The menu that a right click on the picture opens.

use crate::explorer::keys::{Action, Panel, name_of};
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;

const ITEMS: [(&str, Action); 7] = [
    ("Find the minibrot here", Action::FindMinibrot),
    ("Morph around this point", Action::Morph),
    ("Zoom in here", Action::CloseIn),
    ("Centre here", Action::Centre),
    ("Step back", Action::Undo),
    ("Bookmark this view", Action::Toggle(Panel::AddBookmark)),
    ("Copy the location", Action::Copy),
];

#[derive(Default)]
pub struct Menu {
    opened_at: Place,
}

impl Menu {
    pub fn show(&mut self, picture: &egui::Response, session: &mut Session) {
        if picture.secondary_clicked() {
            self.opened_at = session.focus();
        }
        picture.context_menu(|ui| {
            ui.set_min_width(250.0);
            for (text, action) in ITEMS {
                let button = egui::Button::new(text).shortcut_text(name_of(action));
                if super::widgets::named(ui.add(button), text).clicked() {
                    session.cursor = Some(self.opened_at);
                    session.perform(action, ui.ctx());
                }
            }
        });
    }
}
