//! The user's own looks and palettes: one file of colours each.

use super::Library;
use super::change::{Change, Edit};
use super::files::{files_in, has_extension, stem_of, stored_in};
use super::names::{self, MAX_NAME_CHARS, numbered, stem_for};
use crate::colour::{Colouring, Palette};
use crate::error::{Error, FormatError, LibraryError, Result};
use crate::formats::{Document, PALETTE_EXTENSIONS, Pick, colours_to_toml, parse_own_colours};
use crate::stored::read_text;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// An imported name leaves room for a space and a number.
const MAX_IMPORTED_NAME_CHARS: usize = MAX_NAME_CHARS - 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColourKind {
    /// A whole colouring.
    Look,
    /// Only the first layer's palette.
    Palette,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedColours {
    pub name: String,
    pub colouring: Colouring,
    pub path: PathBuf,
}

/// What the folder of one kind held when it was read.
#[derive(Debug, Default)]
pub struct ColourListing {
    /// In the order of their names.
    pub saved: Vec<SavedColours>,
    /// A line about each file that could not be read.
    pub damaged: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Imported {
    pub looks: usize,
    pub palettes: usize,
    /// How many the library had already.
    pub known: usize,
    /// A line about each file or entry that could not be read.
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
}

impl ColourKind {
    pub fn noun(self) -> &'static str {
        if self == Self::Look { "look" } else { "palette" }
    }

    fn is_built_in(self, name: &str) -> bool {
        match self {
            Self::Look => Colouring::look(name).is_ok(),
            Self::Palette => Palette::named(name).is_some(),
        }
    }

    fn part_of(self, colouring: &Colouring) -> Colouring {
        match self {
            Self::Look => colouring.clone().unlocked(),
            Self::Palette => Colouring::flat(colouring.palette().clone()),
        }
    }
}

impl ColourListing {
    /// The one of this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&SavedColours> {
        let wanted = name.trim().to_lowercase();
        self.saved.iter().find(|saved| saved.name.to_lowercase() == wanted)
    }
}

impl SavedColours {
    /// `None` if there is no such file.
    fn read(path: PathBuf) -> Result<Option<Self>> {
        let Some(text) = read_text(&path)? else {
            return Ok(None);
        };
        let (name, colouring) = parse_own_colours(&text).map_err(FormatError::in_file(&path))?;
        Ok(Some(Self { name: name.unwrap_or_else(|| stem_of(&path)), colouring, path }))
    }
}

impl Library {
    pub fn colours(&self, kind: ColourKind) -> ColourListing {
        let mut listing = ColourListing::default();
        let paths = stored_in(&self.colours_folder(kind));
        listing.damaged.extend(paths.as_ref().err().map(ToString::to_string));
        for path in paths.unwrap_or_default() {
            match SavedColours::read(path) {
                Ok(saved) => listing.saved.extend(saved),
                Err(error) => listing.damaged.push(error.to_string()),
            }
        }
        listing.saved.sort_by_cached_key(|saved| saved.name.to_lowercase());
        listing
    }

    /// Saves a look or a palette. With `replace`, it takes the place of one that has this name.
    pub fn keep_colours(
        &self,
        kind: ColourKind,
        name: &str,
        colouring: &Colouring,
        replace: bool,
    ) -> Result<Change> {
        let noun = kind.noun();
        let name = names::checked(noun, name)?;
        if kind.is_built_in(name) {
            return Err(LibraryError::NameIsBuiltIn { noun, name: name.into() }.into());
        }
        match self.colours(kind).find(name) {
            Some(_) if !replace => Err(LibraryError::NameTaken { noun, name: name.into() }.into()),
            known => self.write_colours(kind, name, &kind.part_of(colouring), known),
        }
    }

    pub fn remove_colours(&self, saved: &SavedColours) -> Result<Change> {
        Change::apply(saved.name.clone(), vec![Edit::of(saved.path.clone(), None)?])
    }

    /// Takes a file, or those in a folder. A `.kfp` becomes a look, and a `.map` or an entry of a
    /// `.ugr` a palette. Nothing is replaced: a name that is taken gets a number.
    pub fn import_colours(&self, source: &Path) -> Result<Imported> {
        let paths = palette_files(source)?;
        let key = |kind, name: &str| (kind, name.to_lowercase());
        let mut known = HashMap::new();
        for kind in [ColourKind::Look, ColourKind::Palette] {
            let own = self.colours(kind).saved.into_iter();
            known.extend(own.map(|saved| (key(kind, &saved.name), saved.colouring)));
        }
        let mut imported = Imported::default();
        for path in paths {
            let is_palette = has_extension(&path, &["map", "ugr"]);
            let kind = if is_palette { ColourKind::Palette } else { ColourKind::Look };
            for (title, colouring) in entries_of(&path, &mut imported) {
                let colouring = kind.part_of(&colouring);
                let title: String = title.trim().chars().take(MAX_IMPORTED_NAME_CHARS).collect();
                let is_free = |name: &String| {
                    !name.is_empty()
                        && !kind.is_built_in(name)
                        && known.get(&key(kind, name)).is_none_or(|other| *other == colouring)
                };
                let name = numbered(&title, ' ').find(is_free).expect("the numbers never end");
                if known.contains_key(&key(kind, &name)) {
                    imported.known += 1;
                    continue;
                }
                self.write_colours(kind, &name, &colouring, None)?;
                match kind {
                    ColourKind::Look => imported.looks += 1,
                    ColourKind::Palette => imported.palettes += 1,
                }
                known.insert(key(kind, &name), colouring);
            }
        }
        Ok(imported)
    }

    fn write_colours(
        &self,
        kind: ColourKind,
        name: &str,
        colouring: &Colouring,
        replaced: Option<&SavedColours>,
    ) -> Result<Change> {
        let text = colours_to_toml(name, colouring);
        let edit = match replaced {
            Some(saved) => Edit::of(saved.path.clone(), Some(text))?,
            None => {
                let folder = self.colours_folder(kind);
                let free = numbered(&stem_for(name), '-')
                    .map(|stem| folder.join(format!("{stem}.toml")))
                    .find(|path| path.symlink_metadata().is_err());
                Edit::creating(free.expect("the numbers never end"), text)
            }
        };
        Change::apply(name.into(), vec![edit])
    }

    fn colours_folder(&self, kind: ColourKind) -> PathBuf {
        self.folder.join(format!("{}s", kind.noun()))
    }
}

impl std::fmt::Display for Imported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { looks, palettes, known, failures, .. } = self;
        write!(
            formatter,
            "New looks: {looks}. New palettes: {palettes}. Known already: {known}. "
        )?;
        write!(formatter, "Unreadable: {}", failures.len())
    }
}

/// The file itself, or the palette files in a folder.
fn palette_files(source: &Path) -> Result<Vec<PathBuf>> {
    if source.is_file() {
        return Ok(vec![source.to_owned()]);
    }
    let path = source.to_owned();
    match files_in(source, PALETTE_EXTENSIONS) {
        Ok(paths) if paths.is_empty() => Err(LibraryError::NoPaletteFiles(path).into()),
        Ok(paths) => Ok(paths),
        Err(source) => Err(LibraryError::CannotReadSource { path, source }.into()),
    }
}

/// The names and colours in a file. What goes wrong is noted in `imported`.
fn entries_of(path: &Path, imported: &mut Imported) -> Vec<(String, Colouring)> {
    let mut found = Vec::new();
    let document = Document::read(path).map_err(|error| imported.failures.push(error.to_string()));
    let Ok(document) = document else {
        return found;
    };
    let listed = document.entries();
    let entries = listed.iter().map(|entry| (entry.name.clone(), Pick::Number(entry.number)));
    let whole_file = listed.is_empty().then(|| (stem_of(path), Pick::First));
    for (name, pick) in entries.chain(whole_file) {
        match document.palette(pick) {
            Ok(opened) => {
                let warnings = opened.warnings.iter().map(|warning| format!("{name}: {warning}"));
                imported.warnings.extend(warnings);
                found.push((name, opened.colouring));
            }
            Err(error) => imported.failures.push(error.to_string()),
        }
    }
    found
}

/// The user's own look of that name, or else the built-in one. A look that was saved before a
/// built-in one took its name must still answer to it.
pub fn find_look(name: &str) -> Result<Colouring> {
    let listing = own_listing(ColourKind::Look);
    match listing.find(name) {
        Some(saved) => Ok(saved.colouring.clone()),
        None => Colouring::look(name).map_err(|error| unknown(&listing, error)),
    }
}

/// The built-in palette of that name, or else the user's own.
pub fn find_palette(name: &str) -> Result<Palette> {
    let built_in = Palette::BuiltIn(name.to_lowercase());
    let Err(error) = built_in.check() else {
        return Ok(built_in);
    };
    let listing = own_listing(ColourKind::Palette);
    let saved = listing.find(name).ok_or_else(|| unknown(&listing, error))?;
    Ok(saved.colouring.palette().clone())
}

fn own_listing(kind: ColourKind) -> ColourListing {
    Library::of_user().map(|library| library.colours(kind)).unwrap_or_default()
}

/// `not_built_in` is the error of looking among the built-in ones.
fn unknown(listing: &ColourListing, not_built_in: Error) -> Error {
    let cause = Box::new(not_built_in);
    match listing.damaged.first() {
        Some(damage) => LibraryError::UnknownOrDamagedColours { cause, damage: damage.clone() },
        None => LibraryError::UnknownColours(cause),
    }
    .into()
}
