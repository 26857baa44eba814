//! Changes to the user's bookmarks, looks, palettes and recipes. Each is confirmed, and can be undone.

use super::Session;
use crate::error::Result;
use crate::explorer::actions::LibraryAction;
use crate::explorer::keys::{Command, Panel};
use crate::formats::Location;
use crate::library::{Bookmark, Change, SavedRecipe};

impl Session {
    pub(super) fn change_library(&mut self, action: LibraryAction) {
        let folder = self.library.folder();
        match action {
            LibraryAction::DeleteBookmark(bookmark) => {
                _ = self.confirm(folder.delete(&bookmark), self.deletion_of(&bookmark.name));
            }
            LibraryAction::DeleteColours(saved) => {
                _ = self.confirm(folder.remove_colours(&saved), self.deletion_of(&saved.name));
                self.library.read_colours(&mut self.notices);
            }
            LibraryAction::KeepColours { kind, name, colouring, replace } => {
                let change = folder.keep_colours(kind, &name, &colouring, replace);
                let what = format!("the {} {}", kind.noun(), name.trim());
                _ = self.confirm(
                    change,
                    match replace {
                        true => format!("Replaced {what}. {}", self.undo_hint()),
                        false => format!("Kept {what}"),
                    },
                );
                self.library.read_colours(&mut self.notices);
            }
            LibraryAction::DeleteRecipe(SavedRecipe { recipe, path }) => {
                let Some(path) = path else { return };
                _ = self.confirm(
                    folder.delete_recipe(&recipe.name, &path),
                    self.deletion_of(&recipe.name),
                );
                self.library.read_recipes();
            }
            LibraryAction::ImportColours(source) => {
                self.library.import_colours(source, &self.workers);
            }
            LibraryAction::ImportBookmarks(source) => {
                self.library.import_bookmarks(source, &self.workers);
                self.open_panel(Panel::Bookmarks);
            }
            LibraryAction::ExportBookmarks(target) => {
                self.library.export_bookmarks(target, &self.workers);
                self.open_panel(Panel::Bookmarks);
            }
        }
    }

    pub(super) fn store_slot(&mut self, slot: u8) {
        let change = self.library.folder().store(slot, &self.location());
        let text = match change.as_ref().is_ok_and(Change::replaced) {
            true => format!("Replaced slot {slot}. {}", self.undo_hint()),
            false => format!("Stored slot {slot}"),
        };
        _ = self.confirm(change, text);
    }

    pub(super) fn recall_slot(&mut self, slot: u8) {
        match self.library.folder().slot(slot) {
            Ok(Some(location)) => self.visit(format!("Slot {slot}"), location),
            Ok(None) => {
                let key = self.key(Command::Store(slot));
                self.notices.say(format!("Slot {slot} is empty. {key} stores this view in it"));
            }
            Err(error) => self.notices.warn(error),
        }
    }

    pub(super) fn add_bookmark(&mut self, name: &str, location: &Location) -> Result<()> {
        self.confirm_by_name(self.library.folder().add(name, location), "Added")
    }

    pub(super) fn rename_bookmark(&mut self, bookmark: &Bookmark, name: &str) -> Result<()> {
        self.confirm_by_name(self.library.folder().rename(bookmark, name), "Renamed to")
    }

    pub(super) fn tag_bookmark(&mut self, bookmark: &Bookmark, tags: &str) -> Result<()> {
        self.confirm_by_name(self.library.folder().tag(bookmark, tags), "Tagged")
    }

    pub(super) fn step_bookmark(&mut self, is_forward: bool) {
        self.library.read_bookmarks(&mut self.notices);
        let (name, location) = self.library.neighbour(is_forward);
        self.visit(name, location);
    }

    pub(super) fn visit(&mut self, name: String, location: Location) {
        self.jump(location);
        self.notices.say(format!("Went to “{name}”"));
        self.library.set_visited(name);
    }

    /// The name is the change's own, since a name that is taken gets a number.
    fn confirm_by_name(&mut self, change: Result<Change>, verb: &str) -> Result<()> {
        let name = change.as_ref().map_or("", |change| &change.name);
        let text = format!("{verb} “{name}”");
        self.confirm(change, text)
    }

    /// Says `text` if the change was made, and otherwise warns of why it was not.
    fn confirm(&mut self, change: Result<Change>, text: String) -> Result<()> {
        match &change {
            Ok(_) => self.notices.say(text),
            Err(error) => self.notices.warn(format!("Nothing was changed: {error}")),
        }
        self.library.read_bookmarks(&mut self.notices);
        change.map(|change| self.library.record(change))
    }

    fn deletion_of(&self, name: &str) -> String {
        format!("Deleted “{name}”. {}", self.undo_hint())
    }

    fn undo_hint(&self) -> String {
        format!("{} undoes that", self.key(Command::UndoLibraryChange))
    }
}
