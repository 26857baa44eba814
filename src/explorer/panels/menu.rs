//! The menu that a right click on the picture opens.

use super::status::BUTTONS;
use super::widgets;
use crate::explorer::keys::{Action, Panel, name_of};
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;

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
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, group) in [&HERE[..], &VIEW, &BUTTONS].into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for &(text, action) in group {
                    let button = egui::Button::new(text).shortcut_text(name_of(action));
                    if widgets::named(ui.add(button), text).clicked() {
                        session.cursor = Some(self.opened_at);
                        session.perform(action, ui.ctx());
                    }
                }
            }
        });
    }
}
