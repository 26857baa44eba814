//! The naming of a new bookmark.

use super::widgets::{self, FirstFocus};
use crate::explorer::actions::{Action, Submission};
use crate::explorer::session::Session;
use crate::explorer::wording::magnitude;
use crate::formats::Location;
use egui::Ui;

#[derive(Default)]
pub struct BookmarkNamePanel {
    /// The place to bookmark, or `None` for the window's.
    location: Option<Location>,
    name: String,
    focus: FirstFocus,
}

impl BookmarkNamePanel {
    pub fn of(location: Option<Location>) -> Self {
        Self { location, ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let location = Box::new(self.location.clone().unwrap_or_else(|| session.location()));
        let usual = format!("View at {}", magnitude(location.view.zoom.to_float_exp()));
        let field = widgets::field(ui, "Name", &mut self.name, &usual)
            .on_hover_text("The command line knows it by this name too");
        self.focus.give(&field);
        let name = if self.name.trim().is_empty() { usual } else { self.name.clone() };
        let is_confirmed = widgets::main_button(ui, "Add")
            .on_hover_text("Keep the place and its colours (Enter)")
            .clicked()
            || widgets::entered(&field);
        is_confirmed.then(|| Submission::AddBookmark { name, location }.into())
    }
}
