//! The one place where actions change the session.

use super::Session;
use crate::error::Result;
use crate::explorer::actions::{Action, Submission};
use crate::explorer::canvas::Placement;
use crate::explorer::keys::{Dock, Panel};
use crate::explorer::navigation::{Cursor, Navigator};
use crate::explorer::settings::RenderingSettings;
use crate::explorer::workspace::Quitting;
use crate::formats::Location;

/// After a jump, the old picture stays only if its pixels are at most this many of the new view's.
const MAX_RECOGNISABLE_MAGNIFICATION: f64 = 8.0;

impl Session {
    pub fn apply(&mut self, action: impl Into<Action>, context: &egui::Context) {
        self.dispatch(action.into(), context);
        self.preview.follow(&self.navigator);
    }

    fn dispatch(&mut self, action: Action, context: &egui::Context) {
        match action {
            Action::Command(command) => self.perform(command, context),
            Action::Hold(effect, seconds) => self.hold(effect, seconds),
            Action::EndPreview => self.preview.set_key_down(false),
            Action::PointAt(place) => self.cursor = place.map_or(Cursor::Absent, Cursor::Pointer),
            Action::Move(movement) => self.make_movement(movement),
            Action::Jump(location) => self.jump(*location),
            Action::Visit(name, location) => self.visit(name, *location),
            Action::Revisit(id) => _ = self.leap(|navigator| navigator.revisit(id)),
            Action::EditHistory(edit) => self.navigator.edit_history(edit),
            Action::PreviewRecipe(recipe) => self.preview_recipe(recipe),
            Action::Approach(fraction) => self.approach(fraction),
            Action::LimitIterations(limit) => self.navigator.limit_iterations(limit),
            Action::SetChoices(choices) => {
                self.drawing.set_choices(choices);
                // Flags are for one run, so only a choice that is made in the window is stored.
                self.persistence.settings_mut().rendering =
                    RenderingSettings::of(choices, self.drawing.antialias());
            }
            Action::SetAntialias(antialias) => self.set_antialias(antialias),
            Action::StopDrawing => self.stop_drawing(),
            Action::Colour(action) => self.change_colours(action),
            Action::Library(action) => self.change_library(action),
            Action::Submit(submission) => {
                let refusal = self.submit(submission).err();
                self.workspace.set_refusal(refusal.map(|error| error.to_string()));
            }
            Action::Paste(text) => self.paste(&text),
            Action::OpenDropped(path) => {
                let outcome = self.open(&path);
                self.notices.warn_of_all(outcome.err());
            }
            Action::OpenEntry(index) => {
                let outcome = self.open_entry(index);
                self.notices.warn_of_all(outcome.err());
            }
            Action::ResumeExport(number) => self.resume_export(number),
            Action::RemoveExport(number) => self.exports.remove(number),
            Action::Launch(path) => self.launch(&path),
            Action::Cancel(control) => control.cancel(),
            Action::OpenPanel(panel) => self.open_panel(panel),
            Action::Close(panel) => self.workspace.close(panel),
            Action::ClosePanel => self.workspace.close_latest(),
            Action::SkipLesson => self.tour.skip_lesson(),
            Action::MenuOpened => self.workspace.set_wants_menu(false),
            Action::AwaitKey(command) => self.workspace.set_rebinding(Some(command)),
            Action::Rebind(keys) => self.rebind(keys),
            Action::SetSettings(settings) => *self.persistence.settings_mut() = *settings,
            Action::Quit(answer) => {
                self.workspace.set_quitting(answer);
                if answer == Quitting::AfterExports {
                    self.open_panel(Panel::Exports);
                }
            }
            Action::Warn(text) => self.notices.warn(text),
            Action::Dismiss(text) => self.notices.dismiss(&text),
        }
    }

    /// A form that has done its job closes.
    fn submit(&mut self, submission: Submission) -> Result<()> {
        let form = match submission {
            Submission::Export(_) => Some(Panel::Export),
            _ => self.panel().filter(|panel| panel.dock() == Dock::Dialog),
        };
        match submission {
            Submission::Open(path) => self.open(&path)?,
            Submission::OpenColours(path) => self.open_colours(&path)?,
            Submission::SaveLocation { path, replace } => self.save_location(&path, replace)?,
            Submission::Export(export) => self.queue(export)?,
            Submission::AddBookmark { name, location } => self.add_bookmark(&name, &location)?,
            Submission::SaveRecipe(name) => self.save_recipe(&name)?,
            // These are parts of larger panels, which stay open.
            Submission::SaveText { path, text, replace } => {
                return self.save_text(&path, &text, replace);
            }
            Submission::RenameBookmark { bookmark, name } => {
                return self.rename_bookmark(&bookmark, &name);
            }
            Submission::TagBookmark { bookmark, tags } => {
                return self.tag_bookmark(&bookmark, &tags);
            }
        }
        form.into_iter().for_each(|form| self.workspace.close(form));
        Ok(())
    }

    pub(super) fn set_antialias(&mut self, antialias: bool) {
        self.drawing.set_antialias(antialias);
        self.persistence.settings_mut().rendering.antialias = antialias;
    }

    pub(super) fn stop_drawing(&mut self) {
        self.navigator.halt();
        self.drawing.stop(self.request());
    }

    /// A panel that lists files reads them again, since another window may have changed them.
    pub(super) fn open_panel(&mut self, panel: Panel) {
        match panel {
            Panel::Bookmarks => self.library.read_bookmarks(&mut self.notices),
            Panel::Colour => self.library.read_colours(&mut self.notices),
            Panel::Recipes => self.library.read_recipes(),
            _ => {}
        }
        self.workspace.open(panel);
    }

    pub(super) fn jump(&mut self, location: Location) {
        self.persistence.settings_mut().export.follow(location.picture);
        self.leap(|navigator| navigator.jump(location));
    }

    /// Makes a move that may land anywhere, and discards the picture if it shows nothing there.
    pub(super) fn leap<T>(&mut self, step: impl FnOnce(&mut Navigator) -> T) -> T {
        let before = self.frame();
        let outcome = step(&mut self.navigator);
        let placement = Placement::of(&before, &self.frame());
        if placement.is_none_or(|old| old.magnification > MAX_RECOGNISABLE_MAGNIFICATION) {
            self.drawing.restart();
            self.drop_keyed_cursor();
        }
        outcome
    }

    pub(super) fn drop_keyed_cursor(&mut self) {
        if self.cursor.is_keyed() {
            self.cursor = Cursor::Absent;
        }
    }
}
