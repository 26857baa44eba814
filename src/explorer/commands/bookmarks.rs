//! The bookmark actions, each confirmed on screen.

use crate::error::{Error, Result};
use crate::explorer::bookmarks::built_in;
use crate::explorer::jobs::Job;
use crate::explorer::keys::{Action, Panel};
use crate::explorer::session::Session;
use crate::formats::Location;
use crate::library::{Bookmark, Change, Transfer, gallery};
use std::path::PathBuf;

const MAX_UNDOS: usize = 100;
const MAX_FAULTS_SHOWN: usize = 3;

impl Session {
    pub fn store_slot(&mut self, slot: u8) {
        let change = self.bookmarks.library.store(slot, &self.location());
        let hint = self.undo_hint();
        self.confirm(change, |change| match change.replaced() {
            true => format!("Replaced slot {slot}. {hint}"),
            false => format!("Stored slot {slot}"),
        });
    }

    pub fn recall_slot(&mut self, slot: u8) {
        match self.bookmarks.library.slot(slot) {
            Ok(Some(location)) => self.visit(&format!("Slot {slot}"), location),
            Ok(None) => {
                let key = self.key(Action::Store(slot));
                self.notices.say(format!("Slot {slot} is empty. {key} stores this view in it"));
            }
            Err(error) => self.notices.warn(error),
        }
    }

    /// Returns whether it was saved.
    pub fn add_bookmark(&mut self, name: &str, location: &Location) -> bool {
        let change = self.bookmarks.library.add(name, location);
        self.confirm(change, |change| format!("Added “{}”", change.name))
    }

    pub fn rename_bookmark(&mut self, bookmark: &Bookmark, name: &str) -> bool {
        let change = self.bookmarks.library.rename(bookmark, name);
        self.confirm(change, |change| format!("Renamed to “{}”", change.name))
    }

    pub fn tag_bookmark(&mut self, bookmark: &Bookmark, tags: &str) -> bool {
        let change = self.bookmarks.library.tag(bookmark, tags);
        self.confirm(change, |change| format!("Tagged “{}”", change.name))
    }

    pub fn import_bookmarks(&mut self, folder: PathBuf) {
        let library = self.bookmarks.library.clone();
        let import = move |control: &_| Ok(("Imported", library.import(&folder, control)?));
        self.jobs.transfer = Some(Job::spawn(&self.wake, import));
        self.open_panel(Panel::Bookmarks);
    }

    pub fn export_bookmarks(&mut self, folder: PathBuf) {
        let library = self.bookmarks.library.clone();
        let export = move |control: &_| Ok(("Exported", library.export(&folder, control)?));
        self.jobs.transfer = Some(Job::spawn(&self.wake, export));
        self.open_panel(Panel::Bookmarks);
    }

    pub(super) fn collect_transfer(&mut self) {
        let (done, transfer) = match Job::collect(&mut self.jobs.transfer, &mut self.notices) {
            None => return,
            Some(Ok(ended)) => ended,
            Some(Err(error)) => return self.notices.warn(error),
        };
        let Transfer { copied, skipped, faults, change } = transfer;
        self.bookmarks.changes.extend(change);
        self.bookmarks.refresh(&mut self.notices);
        faults.iter().take(MAX_FAULTS_SHOWN).for_each(|fault| self.notices.warn(fault));
        let noun = if copied == 1 { "bookmark" } else { "bookmarks" };
        let mut text = format!("{done} {copied} {noun}");
        for (number, what) in [(skipped, "Already there"), (faults.len(), "Warnings")] {
            if number > 0 {
                text += &format!(". {what}: {number}");
            }
        }
        self.notices.announce(text);
    }

    pub fn delete_bookmark(&mut self, bookmark: &Bookmark) {
        let change = self.bookmarks.library.delete(bookmark);
        let hint = self.undo_hint();
        self.confirm(change, |change| format!("Deleted “{}”. {hint}", change.name));
    }

    pub fn undo_bookmark_change(&mut self) {
        let Some(change) = self.bookmarks.changes.pop() else {
            return self.notices.say("No bookmark change to undo");
        };
        let outcome = change.undo().map(|()| format!("Undid the change to “{}”", change.name));
        // After a full disk it is worth another try.
        if matches!(outcome, Err(Error::Failed(_))) {
            self.bookmarks.changes.push(change);
        }
        self.notices.tell(outcome);
        self.bookmarks.refresh(&mut self.notices);
    }

    /// Steps through the user's bookmarks, or through the gallery while there are none.
    pub fn step_bookmark(&mut self, forward: bool) {
        self.bookmarks.refresh(&mut self.notices);
        let own = self.bookmarks.listing.bookmarks.iter();
        let mut places: Vec<_> = own.map(|it| (it.name.clone(), it.location.clone())).collect();
        if places.is_empty() {
            places.extend(gallery::GALLERY.iter().map(|it| (it.title.into(), built_in(it))));
        }
        if !forward {
            places.reverse();
        }
        let last =
            places.iter().position(|(name, _)| Some(name) == self.bookmarks.visited.as_ref());
        let (name, location) = places.swap_remove(last.map_or(0, |last| (last + 1) % places.len()));
        self.visit(&name, location);
    }

    pub fn visit(&mut self, name: &str, location: Location) {
        self.jump(location);
        self.notices.say(format!("Went to “{name}”"));
        self.bookmarks.visited = Some(name.into());
    }

    fn confirm(&mut self, change: Result<Change>, describe: impl Fn(&Change) -> String) -> bool {
        let done = change.is_ok();
        match change {
            Ok(change) => {
                self.notices.say(describe(&change));
                let changes = &mut self.bookmarks.changes;
                changes.push(change);
                changes.drain(..changes.len().saturating_sub(MAX_UNDOS));
            }
            Err(error) => self.notices.warn(format!("Nothing was changed: {error}")),
        }
        self.bookmarks.refresh(&mut self.notices);
        done
    }

    fn undo_hint(&self) -> String {
        format!("{} undoes that", self.key(Action::UndoBookmark))
    }
}
