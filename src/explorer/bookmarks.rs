//! The user's bookmarks, as one window knows them.

use super::notices::Notices;
use crate::formats::Location;
use crate::library::{Change, Library, Listing, gallery};
use std::rc::Rc;

pub struct Bookmarks {
    pub(super) library: Library,
    /// As last read; other windows may have changed the folder since.
    pub listing: Rc<Listing>,
    pub(super) changes: Vec<Change>,
    /// The name of the bookmark that was visited last, from which [ and ] step.
    pub visited: Option<String>,
}

impl Bookmarks {
    pub fn new(library: Library, notices: &mut Notices) -> Self {
        let mut bookmarks =
            Self { library, listing: Rc::default(), changes: Vec::new(), visited: None };
        bookmarks.refresh(notices);
        bookmarks
    }

    /// Reads the folder again, and reports each damaged file once.
    pub fn refresh(&mut self, notices: &mut Notices) {
        let listing = self.library.listing();
        for fault in listing.damaged.iter().filter(|fault| !self.listing.damaged.contains(fault)) {
            notices.warn(format!("A damaged bookmark was left alone: {fault}"));
        }
        self.listing = Rc::new(listing);
    }
}

/// A gallery location as the window opens it: in its own colours, whatever they were before, and
/// with a limit that will follow the user onward.
pub fn built_in(entry: &gallery::BuiltIn) -> Location {
    let Location { view, colouring, .. } = entry.location();
    Location { view, iterations: None, colouring: Some(colouring.unwrap_or_default()) }
}
