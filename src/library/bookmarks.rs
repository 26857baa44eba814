//! Bookmarks: one ordinary location file each.

use super::change::{Change, Edit};
use super::files::{read_location, stem_of, stored_in};
use super::names::{self, MAX_NAME_CHARS, numbered, stem_for};
use super::{Library, timestamp};
use crate::error::{LibraryError, Result, io_error};
use crate::formats::{Filing, Location, Opened};
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The bookmarks that have a number key.
pub const SLOTS: RangeInclusive<u8> = 1..=9;
const NOUN: &str = "bookmark";

#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub name: String,
    pub slot: Option<u8>,
    pub location: Location,
    pub filing: Filing,
    pub path: PathBuf,
}

/// What the bookmarks folder held when it was read.
#[derive(Debug, Default)]
pub struct Listing {
    /// Slots first, then by name.
    pub bookmarks: Vec<Bookmark>,
    /// A line about each file that could not be read.
    pub damaged: Vec<String>,
}

impl Bookmark {
    /// If the file does not say when it was added, the time of its last change is taken.
    pub(super) fn of(opened: Opened, path: PathBuf) -> Self {
        let Opened { location, name, mut filing, .. } = opened;
        filing.added = filing.added.or_else(|| {
            let changed = path.metadata().ok()?.modified().ok()?;
            Some(changed.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs())
        });
        Self { name: name.unwrap_or_else(|| stem_of(&path)), slot: None, location, filing, path }
    }

    /// Reads its file again, since another window may have stored something else there.
    fn read_afresh(&self) -> Result<Self> {
        let gone = || io_error("read", &self.path)(ErrorKind::NotFound.into());
        Ok(Self::of(read_location(&self.path)?.ok_or_else(gone)?, self.path.clone()))
    }

    fn rewrite(self) -> Result<Change> {
        let text = self.location.to_named_toml(&self.name, &self.filing);
        Change::apply(self.name, vec![Edit::of(self.path, Some(text))?])
    }

    fn new(name: &str, location: &Location, path: PathBuf) -> Self {
        let filing = Filing { tags: Vec::new(), added: Some(timestamp() / 1_000_000) };
        Self { name: name.into(), slot: None, location: location.clone(), filing, path }
    }
}

impl Library {
    pub fn listing(&self) -> Listing {
        let mut listing = Listing::default();
        let paths = stored_in(&self.bookmarks_folder());
        listing.damaged.extend(paths.as_ref().err().map(ToString::to_string));
        for path in paths.unwrap_or_default() {
            match self.read(path) {
                Ok(Some(bookmark)) => listing.bookmarks.push(bookmark),
                // Another window has just deleted it.
                Ok(None) => {}
                Err(error) => listing.damaged.push(error.to_string()),
            }
        }
        listing.bookmarks.sort_by_cached_key(|bookmark| {
            (bookmark.slot.unwrap_or(u8::MAX), bookmark.name.to_lowercase(), bookmark.path.clone())
        });
        listing
    }

    /// The bookmark that has this name, or else the one whose file has it.
    pub fn named(&self, name: &str) -> Result<Option<Bookmark>> {
        let wanted = name.trim().to_lowercase();
        let mut bookmarks = self.listing().bookmarks.into_iter();
        match bookmarks.find(|bookmark| bookmark.name.to_lowercase() == wanted) {
            None if stem_for(name) == wanted => self.read(self.path_of(&wanted)),
            found => Ok(found),
        }
    }

    /// The location of the bookmark that is so [named](Self::named).
    pub fn find(&self, name: &str) -> Result<Option<Location>> {
        Ok(self.named(name)?.map(|bookmark| bookmark.location))
    }

    fn read(&self, path: PathBuf) -> Result<Option<Bookmark>> {
        let slot = SLOTS.into_iter().find(|&slot| self.slot_path(slot) == path);
        Ok(read_location(&path)?.map(|opened| Bookmark { slot, ..Bookmark::of(opened, path) }))
    }

    /// Stores a location under a name, in place of the `known` bookmark of that name if there is
    /// one. That keeps its tags unless others are given.
    pub fn keep(
        &self,
        name: &str,
        location: &Location,
        tags: Option<&str>,
        known: Option<Bookmark>,
    ) -> Result<Bookmark> {
        let new = || Bookmark::new(name, location, PathBuf::new());
        let mut bookmark =
            Bookmark { location: location.clone(), ..known.clone().unwrap_or_else(new) };
        if let Some(tags) = tags {
            bookmark.filing.tags = parse_tags(tags)?;
        }
        let change = match known {
            Some(_) => bookmark.clone().rewrite()?,
            None => self.create(&bookmark, &self.listing().bookmarks, None)?,
        };
        Ok(self.named(&change.name)?.unwrap_or(bookmark))
    }

    pub fn slot(&self, slot: u8) -> Result<Option<Location>> {
        Ok(self.read(self.slot_path(slot))?.map(|bookmark| bookmark.location))
    }

    /// Replaces what the slot held, unless that file is damaged.
    pub fn store(&self, slot: u8, location: &Location) -> Result<Change> {
        self.slot(slot).map_err(|error| LibraryError::SlotDamaged { slot, cause: error.into() })?;
        Bookmark::new(&format!("Slot {slot}"), location, self.slot_path(slot)).rewrite()
    }

    /// Adds a bookmark. It never replaces another: a name that is taken gets a number.
    pub fn add(&self, name: &str, location: &Location) -> Result<Change> {
        self.create(&Bookmark::new(name, location, PathBuf::new()), &self.listing().bookmarks, None)
    }

    /// Renames the bookmark and its file. A slot keeps its file, and so its number key.
    pub fn rename(&self, bookmark: &Bookmark, name: &str) -> Result<Change> {
        let renamed =
            Bookmark { name: names::checked(NOUN, name)?.into(), ..bookmark.read_afresh()? };
        if bookmark.slot.is_none() && stem_for(&renamed.name) != stem_for(&bookmark.name) {
            return self.create(&renamed, &self.listing().bookmarks, Some(&bookmark.path));
        }
        renamed.rewrite()
    }

    /// Replaces the bookmark's tags with those in `tags`, which commas separate.
    pub fn tag(&self, bookmark: &Bookmark, tags: &str) -> Result<Change> {
        let mut tagged = bookmark.read_afresh()?;
        tagged.filing.tags = parse_tags(tags)?;
        tagged.rewrite()
    }

    pub fn delete(&self, bookmark: &Bookmark) -> Result<Change> {
        Change::apply(bookmark.name.clone(), vec![Edit::of(bookmark.path.clone(), None)?])
    }

    /// Writes a new file, and only then removes the one that it `succeeds`.
    pub(super) fn create(
        &self,
        bookmark: &Bookmark,
        known: &[Bookmark],
        succeeds: Option<&Path>,
    ) -> Result<Change> {
        let wanted = names::checked(NOUN, &bookmark.name)?;
        let taken: Vec<String> = known.iter().map(|other| other.name.to_lowercase()).collect();
        for (name, stem) in numbered(wanted, ' ').zip(numbered(&stem_for(wanted), '-')) {
            let path = self.path_of(&stem);
            if taken.contains(&name.to_lowercase()) || path.symlink_metadata().is_ok() {
                continue;
            }
            let text = bookmark.location.to_named_toml(&name, &bookmark.filing);
            let mut edits = vec![Edit::creating(path.clone(), text)];
            edits.extend(succeeds.map(|old| Edit::of(old.into(), None)).transpose()?);
            match Change::apply(name, edits) {
                // Another window took the name in this very moment.
                Err(_) if succeeds.is_none() && path.exists() => {}
                outcome => return outcome,
            }
        }
        unreachable!("the numbers never end")
    }

    fn bookmarks_folder(&self) -> PathBuf {
        self.folder.join("bookmarks")
    }

    fn path_of(&self, stem: &str) -> PathBuf {
        self.bookmarks_folder().join(format!("{stem}.toml"))
    }

    fn slot_path(&self, slot: u8) -> PathBuf {
        self.path_of(&format!("slot-{slot}"))
    }
}

fn parse_tags(tags: &str) -> Result<Vec<String>> {
    if tags.chars().count() > MAX_NAME_CHARS {
        return Err(LibraryError::TagsTooLong { max: MAX_NAME_CHARS }.into());
    }
    Ok(Filing::parse_tags(tags))
}
