//! The user's bookmarks, looks, palettes and recipes, as one window knows them.

use super::notices::Notices;
use super::workers::{Worker, Workers};
use crate::control::Control;
use crate::discover::{Place, Recipe};
use crate::error::{Error, LibraryError, Result};
use crate::formats::Location;
use crate::library::{Change, ColourKind, Imported, Library, Listing, SavedColours};
use crate::library::{RecipeListing, Transfer, gallery};
use crate::view::View;
use std::path::PathBuf;
use std::rc::Rc;

const MAX_UNDOS: usize = 100;

/// The listings are as last read. Other windows may have changed the folder since.
pub struct UserLibrary {
    folder: Library,
    bookmarks: Listing,
    colours: Rc<OwnColours>,
    recipes: RecipeListing,
    changes: Vec<Change>,
    visited: Option<String>,
    /// A copying of bookmarks, with its verb in the past tense.
    transfer: Option<Worker<(&'static str, Transfer)>>,
    colour_import: Option<Worker<Imported>>,
    /// A recipe whose shape is being measured, and which is then saved.
    new_recipe: Option<Worker<Change>>,
}

#[derive(Default, PartialEq)]
pub struct OwnColours {
    pub looks: Vec<SavedColours>,
    pub palettes: Vec<SavedColours>,
    /// A line about each file that could not be read.
    damaged: Vec<String>,
}

/// A gallery location as the window opens it: in its own colours, whatever they were before, and
/// with a limit that will follow the user onward.
pub fn built_in(entry: &gallery::BuiltIn) -> Location {
    let Location { view, colouring, .. } = entry.location();
    Location { colouring: Some(colouring.unwrap_or_default()), ..view.into() }
}

impl OwnColours {
    pub fn of_kind(&self, kind: ColourKind) -> &[SavedColours] {
        if kind == ColourKind::Look { &self.looks } else { &self.palettes }
    }
}

impl UserLibrary {
    pub fn new(folder: Library, notices: &mut Notices) -> Self {
        let mut library = Self {
            folder,
            bookmarks: Listing::default(),
            colours: Rc::default(),
            recipes: RecipeListing::default(),
            changes: Vec::new(),
            visited: None,
            transfer: None,
            colour_import: None,
            new_recipe: None,
        };
        library.read_bookmarks(notices);
        library
    }

    pub fn folder(&self) -> &Library {
        &self.folder
    }

    pub fn bookmarks(&self) -> &Listing {
        &self.bookmarks
    }

    /// The pointer changes whenever the looks or palettes do.
    pub fn colours(&self) -> &Rc<OwnColours> {
        &self.colours
    }

    pub fn recipes(&self) -> &RecipeListing {
        &self.recipes
    }

    pub fn new_recipe(&self) -> Option<&Control> {
        self.new_recipe.as_ref().map(Worker::control)
    }

    /// The name of the bookmark that was visited last.
    pub fn visited(&self) -> Option<&str> {
        self.visited.as_deref()
    }

    /// The name of whatever the next undo would restore.
    pub fn last_changed(&self) -> Option<&str> {
        self.changes.last().map(|change| change.name.as_str())
    }

    pub fn transfer(&self) -> Option<&Control> {
        self.transfer.as_ref().map(Worker::control)
    }

    pub fn is_importing_colours(&self) -> bool {
        self.colour_import.is_some()
    }

    /// Reads the bookmarks again, and reports each damaged file once.
    pub fn read_bookmarks(&mut self, notices: &mut Notices) {
        let listing = self.folder.listing();
        let unheard = |fault: &&String| !self.bookmarks.damaged.contains(fault);
        let faults = listing.damaged.iter().filter(unheard);
        notices
            .warn_of_all(faults.map(|fault| format!("A damaged bookmark was left alone: {fault}")));
        self.bookmarks = listing;
    }

    /// Reads the looks and palettes again, and reports each damaged file once.
    pub fn read_colours(&mut self, notices: &mut Notices) {
        let looks = self.folder.colours(ColourKind::Look);
        let palettes = self.folder.colours(ColourKind::Palette);
        let damaged = [looks.damaged, palettes.damaged].concat();
        notices.warn_of_all(damaged.iter().filter(|fault| !self.colours.damaged.contains(fault)));
        let colours = OwnColours { looks: looks.saved, palettes: palettes.saved, damaged };
        if *self.colours != colours {
            self.colours = Rc::new(colours);
        }
    }

    pub fn read_recipes(&mut self) {
        self.recipes = self.folder.recipes();
    }

    /// Starts saving morphs at these `places` of a `view`, unless the name is refused.
    pub fn save_recipe(
        &mut self,
        name: &str,
        view: View,
        places: Vec<Place>,
        workers: &Workers,
    ) -> Result<()> {
        let name = self.folder.new_recipe_name(name)?.to_owned();
        let folder = self.folder.clone();
        self.new_recipe = Some(workers.spawn(move |hardware, control| {
            folder.add_recipe(&Recipe::of_places(name, &view, &places, hardware, control)?)
        }));
        Ok(())
    }

    pub fn set_visited(&mut self, name: String) {
        self.visited = Some(name);
    }

    /// The bookmark after the one that was visited last, or before it. While the user has none,
    /// the gallery stands in.
    pub fn neighbour(&self, is_forward: bool) -> (String, Location) {
        let own = self.bookmarks.bookmarks.iter();
        let mut places: Vec<_> = own.map(|own| (own.name.clone(), own.location.clone())).collect();
        if places.is_empty() {
            places
                .extend(gallery::GALLERY.iter().map(|entry| (entry.title.into(), built_in(entry))));
        }
        if !is_forward {
            places.reverse();
        }
        let last = places.iter().position(|(name, _)| Some(name) == self.visited.as_ref());
        places.swap_remove(last.map_or(0, |last| (last + 1) % places.len()))
    }

    /// Keeps a change that has just been made for undoing.
    pub fn record(&mut self, change: Change) {
        self.changes.push(change);
        self.changes.drain(..self.changes.len().saturating_sub(MAX_UNDOS));
    }

    pub fn undo(&mut self, notices: &mut Notices) {
        let Some(change) = self.changes.pop() else {
            return notices.say("No change to the bookmarks or looks to undo");
        };
        match change.undo() {
            Ok(()) => notices.say(format!("Undid the change to “{}”", change.name)),
            Err(error) => {
                // After a full disk it is worth another try.
                if matches!(error, Error::Library(LibraryError::CannotWrite(_))) {
                    self.changes.push(change);
                }
                notices.warn(error);
            }
        }
        self.read_bookmarks(notices);
        self.read_colours(notices);
        self.read_recipes();
    }

    pub fn import_bookmarks(&mut self, source: PathBuf, workers: &Workers) {
        let folder = self.folder.clone();
        self.transfer = Some(
            workers.spawn(move |_, control| Ok(("Imported", folder.import(&source, control)?))),
        );
    }

    pub fn export_bookmarks(&mut self, target: PathBuf, workers: &Workers) {
        let folder = self.folder.clone();
        self.transfer = Some(
            workers.spawn(move |_, control| Ok(("Exported", folder.export(&target, control)?))),
        );
    }

    pub fn import_colours(&mut self, source: PathBuf, workers: &Workers) {
        let folder = self.folder.clone();
        self.colour_import = Some(workers.spawn(move |_, _| folder.import_colours(&source)));
    }

    /// Reports the transfers and imports that have ended.
    pub fn collect(&mut self, notices: &mut Notices) {
        if let Some(outcome) = notices.collect(&mut self.transfer) {
            self.read_bookmarks(notices);
            let summary = outcome.map(|(verb, transfer)| self.summarise(verb, transfer, notices));
            announce(summary, notices);
        }
        if let Some(outcome) = notices.collect(&mut self.colour_import) {
            self.read_colours(notices);
            if let Ok(Imported { failures, warnings, .. }) = &outcome {
                notices.warn_of_all(failures.iter().chain(warnings));
            }
            announce(outcome, notices);
        }
        if let Some(outcome) = notices.collect(&mut self.new_recipe) {
            self.read_recipes();
            let summary = outcome.map(|change| {
                let summary = format!("Saved the recipe “{}”", change.name);
                self.record(change);
                summary
            });
            announce(summary, notices);
        }
    }

    fn summarise(&mut self, verb: &str, transfer: Transfer, notices: &mut Notices) -> String {
        let Transfer { copied, skipped, faults, change } = transfer;
        change.into_iter().for_each(|change| self.record(change));
        notices.warn_of_all(&faults);
        let noun = if copied == 1 { "bookmark" } else { "bookmarks" };
        let mut text = format!("{verb} {copied} {noun}");
        for (number, what) in [(skipped, "Already there"), (faults.len(), "Warnings")] {
            if number > 0 {
                text += &format!(". {what}: {number}");
            }
        }
        text
    }
}

fn announce(outcome: Result<impl ToString>, notices: &mut Notices) {
    match outcome {
        Ok(summary) => notices.announce(summary),
        Err(error) => notices.warn(error),
    }
}
