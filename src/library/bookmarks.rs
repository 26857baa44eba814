//! Bookmarks: one ordinary location file each.

use super::change::{Change, Edit};
use super::{Library, read_if_present, timestamp};
use crate::error::{Error, Result, io_error};
use crate::formats::{Filing, Location, Opened, read_location};
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The bookmarks that have a number key.
pub const SLOTS: RangeInclusive<u8> = 1..=9;
pub const MAX_NAME_CHARS: usize = 200;
/// Within every file system's limit, even at four bytes a character.
const MAX_STEM_CHARS: usize = 50;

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
    /// A file that gives no date has that of its last change.
    pub(super) fn of(opened: Opened, path: PathBuf) -> Self {
        let Opened { location, name, mut filing, .. } = opened;
        filing.added = filing.added.or_else(|| {
            let changed = path.metadata().ok()?.modified().ok()?;
            Some(changed.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs())
        });
        Self { name: name.unwrap_or_else(|| stem_of(&path)), slot: None, location, filing, path }
    }

    /// Another window may have stored something else in its file.
    fn read_afresh(&self) -> Result<Self> {
        Ok(Self::of(read_location(&self.path, None)?, self.path.clone()))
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
        let (folder, mut listing) = (self.bookmarks_folder(), Listing::default());
        let entries = match std::fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return listing,
            Err(error) => {
                listing.damaged.push(io_error("read", &folder)(error).to_string());
                return listing;
            }
        };
        for path in entries.flatten().map(|entry| entry.path()).filter(|path| is_bookmark(path)) {
            match read_location(&path, None) {
                Ok(opened) => listing.bookmarks.push(Bookmark {
                    slot: SLOTS.into_iter().find(|&slot| self.slot_path(slot) == path),
                    ..Bookmark::of(opened, path)
                }),
                // Another window has just deleted it.
                Err(_) if !path.exists() => {}
                Err(error) => listing.damaged.push(error.to_string()),
            }
        }
        listing.damaged.sort();
        listing.bookmarks.sort_by_cached_key(|bookmark| {
            (bookmark.slot.unwrap_or(u8::MAX), bookmark.name.to_lowercase(), bookmark.path.clone())
        });
        listing
    }

    /// By its name, or else by its file's.
    pub fn find(&self, name: &str) -> Result<Option<Location>> {
        let wanted = name.trim().to_lowercase();
        let mut bookmarks = self.listing().bookmarks.into_iter();
        match bookmarks.find(|bookmark| bookmark.name.to_lowercase() == wanted) {
            Some(bookmark) => Ok(Some(bookmark.location)),
            None if stem_for(name) == wanted => read_if_present(&self.path_of(&wanted)),
            None => Ok(None),
        }
    }

    pub fn slot(&self, slot: u8) -> Result<Option<Location>> {
        read_if_present(&self.slot_path(slot))
    }

    /// Replaces what the slot held, unless that file is damaged.
    pub fn store(&self, slot: u8, location: &Location) -> Result<Change> {
        self.slot(slot).map_err(|error| {
            Error::Input(format!("slot {slot} is damaged; mend or remove its file first: {error}"))
        })?;
        Bookmark::new(&format!("Slot {slot}"), location, self.slot_path(slot)).rewrite()
    }

    /// Never replaces another bookmark: a name that is taken gets a number.
    pub fn add(&self, name: &str, location: &Location) -> Result<Change> {
        self.create(&Bookmark::new(name, location, PathBuf::new()), &self.listing().bookmarks, None)
    }

    /// A slot keeps its number key.
    pub fn rename(&self, bookmark: &Bookmark, name: &str) -> Result<Change> {
        let renamed = Bookmark { name: checked(name)?.into(), ..bookmark.read_afresh()? };
        if bookmark.slot.is_none() && stem_for(&renamed.name) != stem_for(&bookmark.name) {
            return self.create(&renamed, &self.listing().bookmarks, Some(&bookmark.path));
        }
        renamed.rewrite()
    }

    /// Replaces its tags. Commas set them apart.
    pub fn tag(&self, bookmark: &Bookmark, tags: &str) -> Result<Change> {
        if tags.chars().count() > MAX_NAME_CHARS {
            let fault = format!("a bookmark's tags may have {MAX_NAME_CHARS} characters in all");
            return Err(Error::Input(fault));
        }
        let mut tagged = bookmark.read_afresh()?;
        tagged.filing.tags = Filing::parse_tags(tags);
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
        let wanted = checked(&bookmark.name)?;
        let taken: Vec<String> = known.iter().map(|other| other.name.to_lowercase()).collect();
        let mut number = 0;
        loop {
            number += 1;
            let numbered = |text: &str, gap| match number {
                1 => text.to_owned(),
                _ => format!("{text}{gap}{number}"),
            };
            let (name, path) =
                (numbered(wanted, ' '), self.path_of(&numbered(&stem_for(wanted), '-')));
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

fn checked(name: &str) -> Result<&str> {
    let name = name.trim();
    if (1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Ok(name);
    }
    Err(Error::Input(format!("a bookmark's name must have 1 to {MAX_NAME_CHARS} characters")))
}

fn is_bookmark(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && !stem_of(path).starts_with('.')
}

pub(super) fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A file name that every system accepts; the name itself is kept inside the file.
pub(super) fn stem_for(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(MAX_STEM_CHARS).collect();
    let windows_device = matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    match stem.as_str() {
        "" => "bookmark".into(),
        _ if windows_device => format!("{stem}-bookmark"),
        _ => stem,
    }
}
