//! The user's own looks and palettes: one file of colours each.

use super::bookmarks::{MAX_NAME_CHARS, stem_for, stem_of};
use super::{Library, change};
use crate::colour::{Colouring, Palette};
use crate::error::{Error, Result, io_error};
use crate::formats::{Document, PALETTE_EXTENSIONS, Pick, colours_to_toml};
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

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
    /// By name.
    pub saved: Vec<SavedColours>,
    /// A line about each file that could not be read.
    pub damaged: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Imported {
    pub looks: usize,
    pub palettes: usize,
    /// Those that the library had already.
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
    /// In any letter case.
    pub fn find(&self, name: &str) -> Option<&SavedColours> {
        let wanted = name.trim().to_lowercase();
        self.saved.iter().find(|saved| saved.name.to_lowercase() == wanted)
    }
}

impl Library {
    pub fn colours(&self, kind: ColourKind) -> ColourListing {
        let (folder, mut listing) = (self.colours_folder(kind), ColourListing::default());
        let paths = match files_in(&folder, &["toml"]) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            paths => paths.map_err(io_error("read", &folder)),
        };
        let read = |path: PathBuf| {
            let document = Document::read(&path)?;
            let name = document.name().unwrap_or_else(|| stem_of(&path));
            Ok(SavedColours { name, colouring: document.palette(Pick::First)?.colouring, path })
        };
        let outcomes: Vec<Result<_>> =
            paths.map_or_else(|error| vec![Err(error)], |it| it.into_iter().map(read).collect());
        for outcome in outcomes {
            match outcome {
                Ok(saved) => listing.saved.push(saved),
                Err(error) => listing.damaged.push(error.to_string()),
            }
        }
        listing.saved.sort_by_cached_key(|saved| saved.name.to_lowercase());
        listing
    }

    /// With `replace`, it takes the place of one that has this name.
    pub fn save_colours(
        &self,
        kind: ColourKind,
        name: &str,
        colouring: &Colouring,
        replace: bool,
    ) -> Result<()> {
        let (name, noun, listing) = (name.trim(), kind.noun(), self.colours(kind));
        let fault = match listing.find(name) {
            _ if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) => {
                format!("a {noun}'s name must have 1 to {MAX_NAME_CHARS} characters")
            }
            _ if kind.is_built_in(name) => format!("{name:?} is a built-in {noun}; choose another"),
            Some(_) if !replace => format!("there is a {noun} {name:?} already"),
            known => return self.write_colours(kind, name, &kind.part_of(colouring), known),
        };
        Err(Error::Input(fault))
    }

    pub fn delete_colours(&self, saved: &SavedColours) -> Result<()> {
        std::fs::remove_file(&saved.path).map_err(io_error("delete", &saved.path))
    }

    /// Takes a file, or those in a folder. A `.kfp` becomes a look, and a `.map` or an entry of a
    /// `.ugr` a palette. Nothing is replaced: a name that is taken gets a number.
    pub fn import_colours(&self, source: &Path) -> Result<Imported> {
        let paths = match source.is_file() {
            true => vec![source.to_owned()],
            false => files_in(source, PALETTE_EXTENSIONS).map_err(|error| {
                Error::Input(format!("cannot read {}: {error}", source.display()))
            })?,
        };
        if paths.is_empty() {
            let source = source.display();
            return Err(Error::Input(format!("{source} has no .kfp, .map or .ugr files")));
        }
        let (mut imported, mut known) = (Imported::default(), HashMap::new());
        for kind in [ColourKind::Look, ColourKind::Palette] {
            let saved = self.colours(kind).saved.into_iter();
            known.extend(saved.map(|it| ((kind, it.name.to_lowercase()), it.colouring)));
        }
        for path in paths {
            let is_list = has_extension(&path, &["map", "ugr"]);
            let kind = if is_list { ColourKind::Palette } else { ColourKind::Look };
            for (title, colouring) in entries_of(&path, &mut imported) {
                let colouring = kind.part_of(&colouring);
                let title: String = title.trim().chars().take(MAX_NAME_CHARS - 8).collect();
                let key = |name: &str| (kind, name.to_lowercase());
                let numbered = (2..).map(|number: u32| format!("{title} {number}"));
                let is_free = |name: &String| {
                    !name.is_empty()
                        && !kind.is_built_in(name)
                        && known.get(&key(name)).is_none_or(|other| *other == colouring)
                };
                let name = [title.clone()].into_iter().chain(numbered).find(is_free);
                let name = name.expect("numbers do not run out");
                if known.contains_key(&key(&name)) {
                    imported.known += 1;
                    continue;
                }
                self.write_colours(kind, &name, &colouring, None)?;
                *if is_list { &mut imported.palettes } else { &mut imported.looks } += 1;
                known.insert(key(&name), colouring);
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
    ) -> Result<()> {
        let (folder, stem) = (self.colours_folder(kind), stem_for(name));
        let stems = [stem.clone()].into_iter().chain((2..).map(|it: u32| format!("{stem}-{it}")));
        let mut paths = stems.map(|stem| folder.join(format!("{stem}.toml")));
        let free = || paths.find(|path| path.symlink_metadata().is_err());
        let path =
            replaced.map(|it| it.path.clone()).or_else(free).expect("numbers do not run out");
        change::write(&path, colours_to_toml(name, colouring).as_bytes(), replaced.is_some())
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

/// The names and colours in a file. What goes wrong is noted in `imported`.
fn entries_of(path: &Path, imported: &mut Imported) -> Vec<(String, Colouring)> {
    let mut found = Vec::new();
    let document = Document::read(path).map_err(|error| imported.failures.push(error.to_string()));
    let Ok(document) = document else {
        return found;
    };
    let listed = document.entries();
    let whole = listed.is_empty().then(|| (stem_of(path), Pick::First));
    for (name, pick) in listed.iter().map(|it| (it.name.clone(), Some(it).into())).chain(whole) {
        match document.palette(pick) {
            Ok(opened) => {
                imported.warnings.extend(opened.warnings.iter().map(|it| format!("{name}: {it}")));
                found.push((name, opened.colouring));
            }
            Err(error) => imported.failures.push(error.to_string()),
        }
    }
    found
}

/// In the order of their names, and without hidden ones.
fn files_in(folder: &Path, extensions: &[&str]) -> std::io::Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let is_wanted = |it: &PathBuf| has_extension(it, extensions) && !stem_of(it).starts_with('.');
    let mut paths: Vec<_> = paths.filter(is_wanted).collect();
    paths.sort();
    Ok(paths)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// The built-in look of that name, or else the user's own.
pub fn find_look(name: &str) -> Result<Colouring> {
    Colouring::look(name).or_else(|error| Ok(own(ColourKind::Look, name, error)?.colouring))
}

/// The built-in palette of that name, or else the user's own.
pub fn find_palette(name: &str) -> Result<Palette> {
    let built_in = Palette::BuiltIn(name.to_lowercase());
    match built_in.check() {
        Ok(()) => Ok(built_in),
        Err(error) => Ok(own(ColourKind::Palette, name, error)?.colouring.palette().clone()),
    }
}

fn own(kind: ColourKind, name: &str, otherwise: Error) -> Result<SavedColours> {
    let listing = Library::of_user().map(|library| library.colours(kind)).unwrap_or_default();
    listing.find(name).cloned().ok_or_else(|| match listing.damaged.first() {
        Some(damaged) => {
            Error::Input(format!("{otherwise}. One of your own is damaged: {damaged}"))
        }
        None => Error::Input(format!("{otherwise}, and `hadal looks` lists your own")),
    })
}
