//! Errors of the user's bookmarks, looks and history, and of finding a location by name.

use super::Error;
use std::path::PathBuf;

/// An error of the user's bookmarks, looks and history. A `noun` is "bookmark", "look",
/// "palette" or "recipe".
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    /// The per-user folder cannot be changed now, though it may be later.
    #[error("{0}. Make room or allow writing there, or set HADAL_HOME to another folder")]
    CannotWrite(Box<Error>),
    /// Undoing a change would destroy a later one, such as another window's.
    #[error("\"{name}\" has changed since, and was kept")]
    ChangedSince { name: String },
    /// Storing a bookmark would replace a file that cannot be read.
    #[error("slot {slot} is damaged; mend or remove its file first: {cause}")]
    SlotDamaged { slot: u8, cause: Box<Error> },
    /// A name is empty or too long.
    #[error("a {noun}'s name must have 1 to {max} characters")]
    NameLength { noun: &'static str, max: usize },
    /// A bookmark's tags are too long.
    #[error("a bookmark's tags may have {max} characters in all")]
    TagsTooLong { max: usize },
    /// A built-in look or palette has the name.
    #[error("{name:?} is a built-in {noun}; choose another")]
    NameIsBuiltIn { noun: &'static str, name: String },
    /// One of the user's own has the name, and was not to be replaced.
    #[error("there is a {noun} {name:?} already")]
    NameTaken { noun: &'static str, name: String },
    /// None of the user's own has the name.
    #[error("you have no {noun} {name:?}")]
    NotOwned { noun: &'static str, name: String },
    /// Neither a built-in look or palette nor one of the user's has the name.
    #[error("{0}, and `hadal looks` lists your own")]
    UnknownColours(Box<Error>),
    /// As [`Self::UnknownColours`], where the name may be that of a file that cannot be read.
    #[error("{cause}. One of your own is damaged: {damage}")]
    UnknownOrDamagedColours { cause: Box<Error>, damage: String },
    /// What was to be imported is missing or closed to us.
    #[error("cannot read {}: {source}", path.display())]
    CannotReadSource { path: PathBuf, source: std::io::Error },
    /// A folder has nothing to import.
    #[error("{} has no .kfp, .map or .ugr files", .0.display())]
    NoPaletteFiles(PathBuf),
    /// Every file that was to be imported is damaged.
    #[error("nothing in {} could be read", .0.display())]
    NothingImported(PathBuf),
    /// A command that has no default location was given none.
    #[error("a LOCATION is needed: a file, a bookmark's name, --re and --im, or one of {}", built_in.join(", "))]
    LocationNeeded { built_in: Vec<&'static str> },
    /// No file, bookmark or built-in location has the name.
    #[error(
        "{} was not found; a location is a file, a bookmark's name, or one of {}",
        name.display(),
        built_in.join(", ")
    )]
    LocationNotFound { name: PathBuf, built_in: Vec<&'static str> },
    /// No file or recipe has the name.
    #[error("{} was not found; a recipe is a file, or one of {}", name.display(), known.join(", "))]
    RecipeNotFound { name: PathBuf, known: Vec<String> },
    /// A recipe's morph, counted from 1, has no minibrot near its place.
    #[error("morph {0} of the recipe finds no minibrot; try it on a shape that fills the picture")]
    RecipeMisses(usize),
    /// A recipe needs a shape to measure its places by.
    #[error("there is no shape in view for a recipe to follow; go nearer to the set's edge")]
    NoShape,
    /// An entry was picked from a location that has none.
    #[error("{} is a single location, and has no entries for --entry to pick from", .0.display())]
    LocationHasNoEntries(PathBuf),
    /// An entry was picked from a palette that was given by name.
    #[error("{0} is not a file, and has no entries to pick from")]
    PaletteHasNoEntries(String),
    /// An entry was picked, and no file was given.
    #[error("--entry needs a file to pick from")]
    EntryWithoutFile,
}

impl LibraryError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::CannotWrite(_) | Self::RecipeMisses(_) | Self::NoShape)
    }
}
