//! Files with several entries, and the choice of one of them.

use super::location::{Opened, OpenedPalette};
use super::programs::{fractal_shark, fractint, fractint_colour, ultra_fractal};
use super::syntax::entries::{self, Entry, EntryEnd};
use super::syntax::fields::line_error;
use super::text::{excerpt, short_list};
use crate::error::{Error, FormatError, Result};
use crate::view::Centre;

/// Bounds the search for an entry that opens, since a damaged one may be slow to refuse.
const MAX_ATTEMPTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Fractint,
    FractintColours,
    UltraFractal,
    Gradient,
    FractalShark,
    /// A note or a formula. It is not listed, but it counts in the numbering.
    Other,
}

/// An entry that a user can pick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Its place in the file, from 1.
    pub number: usize,
    pub name: String,
    /// It has colours and no view.
    pub is_palette: bool,
}

/// Which entry to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick<'a> {
    /// The first entry that can be used. A file with no entries takes only this.
    First,
    /// What a user typed: a name, or else a number from 1.
    Typed(&'a str),
    /// The entry of this number, counted from 1, even if another entry has that number as its name.
    Number(usize),
}

impl<'a> From<Option<&'a str>> for Pick<'a> {
    fn from(typed: Option<&'a str>) -> Self {
        typed.map_or(Self::First, Self::Typed)
    }
}

impl From<Option<&Listed>> for Pick<'_> {
    fn from(entry: Option<&Listed>) -> Self {
        entry.map_or(Self::First, |entry| Self::Number(entry.number))
    }
}

/// The entries of a file, in order.
pub struct Collection(Vec<(Entry, Kind)>);

impl Kind {
    fn of(entry: &Entry) -> Self {
        if ultra_fractal::is_picture(entry) {
            Self::UltraFractal
        } else if ultra_fractal::has_gradient(entry) {
            Self::Gradient
        } else if fractint::is_picture(entry) {
            Self::Fractint
        } else if fractint::is_palette(entry) {
            Self::FractintColours
        } else {
            Self::Other
        }
    }

    fn is_palette(self) -> bool {
        matches!(self, Self::Gradient | Self::FractintColours)
    }

    fn is_picture(self) -> bool {
        self != Self::Other && !self.is_palette()
    }
}

impl Collection {
    /// `None` unless some entry is surely of one of the programs.
    pub fn parse(text: &str) -> Option<Self> {
        let entries = entries::parse(text);
        let kinds: Vec<_> = entries.iter().map(Kind::of).collect();
        let all: Vec<_> = entries.into_iter().zip(kinds).collect();
        if all.iter().any(|(entry, kind)| *kind != Kind::Other || fractint::is_definition(entry)) {
            return Some(Self(all));
        }
        let lines = fractal_shark::parse_lines(text);
        (!lines.is_empty())
            .then(|| Self(lines.into_iter().map(|line| (line, Kind::FractalShark)).collect()))
    }

    pub fn program(&self) -> &'static str {
        match self.0.iter().map(|(_, kind)| *kind).find(|kind| *kind != Kind::Other) {
            Some(Kind::UltraFractal | Kind::Gradient) => ultra_fractal::PROGRAM,
            Some(Kind::FractalShark) => fractal_shark::PROGRAM,
            _ => fractint::PROGRAM,
        }
    }

    pub fn listed(&self) -> Vec<Listed> {
        let usable = self.0.iter().zip(1..).filter(|((_, kind), _)| *kind != Kind::Other);
        let listed = |((entry, kind), number): (&(Entry, Kind), usize)| Listed {
            number,
            name: entry.name.clone(),
            is_palette: kind.is_palette(),
        };
        usable.map(listed).collect()
    }

    pub fn is_palette(&self) -> bool {
        let listed = self.listed();
        !listed.is_empty() && listed.iter().all(|entry| entry.is_palette)
    }

    /// The entry that is asked for, or else the first that is a view of the Mandelbrot set.
    pub fn location(&self, wanted: Pick) -> Result<Opened> {
        if let Some(index) = self.index_of(wanted)? {
            return self.open(index);
        }
        let mut pictures: Vec<_> =
            (0..self.0.len()).filter(|&index| self.0[index].1.is_picture()).collect();
        let first = *pictures.first().ok_or(FormatError::OnlyNotes)?;
        pictures.sort_by_cached_key(|&index| {
            let formula = self.formula(index);
            let is_julia = matches!(formula, Ok(Some(_)));
            (formula.is_err(), is_julia, self.0[index].0.ending != EntryEnd::Brace)
        });
        let mut attempts =
            pictures.iter().take(MAX_ATTEMPTS).map(|&index| (index, self.open(index)));
        let (mut index, mut outcome) = attempts.next().expect("there is a picture");
        if outcome.is_err()
            && let Some(success) = attempts.find(|(_, outcome)| outcome.is_ok())
        {
            (index, outcome) = success;
        }
        let Some(listing) = self.listing() else {
            return outcome;
        };
        let mut opened = outcome.map_err(|error| self.among_entries(error))?;
        let which = match index == first {
            true => "the first entry was opened".to_owned(),
            false => format!(
                "{} was opened, as the first whole entry with the Mandelbrot set",
                self.name(index)
            ),
        };
        opened.warnings.push(format!("{which}; {listing}"));
        Ok(opened)
    }

    /// The colours of the entry that is asked for, or else of the first that has any.
    pub fn palette(&self, wanted: Pick) -> Result<Option<OpenedPalette>> {
        let has_colours = |(entry, kind): &(Entry, Kind)| match kind {
            Kind::Fractint => fractint::is_palette(entry),
            other => !matches!(other, Kind::Other | Kind::FractalShark),
        };
        let Some(index) = self.index_of(wanted)?.or_else(|| self.0.iter().position(has_colours))
        else {
            return Ok(None);
        };
        let (entry, kind) = &self.0[index];
        let mut warnings = Vec::from_iter(self.check_ending(index)?);
        let colouring = match kind {
            Kind::UltraFractal | Kind::Gradient => ultra_fractal::palette(entry, &mut warnings),
            Kind::Fractint | Kind::FractintColours => {
                fractint_colour::read(&entries::words(&entry.lines), &mut warnings)
            }
            Kind::FractalShark | Kind::Other => Ok(None),
        };
        if let Some(listing) = self.listing().filter(|_| wanted == Pick::First) {
            warnings.push(format!("the colours of {} were taken; {listing}", self.name(index)));
        }
        let colouring = colouring.map_err(|error| self.within(index, error))?;
        Ok(colouring.map(|colouring| OpenedPalette { colouring, warnings }))
    }

    fn open(&self, index: usize) -> Result<Opened> {
        let (entry, kind) = &self.0[index];
        let damage = self.check_ending(index)?;
        let outcome = match kind {
            Kind::Fractint => fractint::read(entry),
            Kind::UltraFractal => ultra_fractal::read(entry),
            Kind::FractalShark => fractal_shark::read_line(entry),
            Kind::Gradient | Kind::FractintColours => Err(FormatError::OnlyPalette.into()),
            Kind::Other => Err(self.among_entries(FormatError::EntryIsNote)),
        };
        let mut opened = outcome.map_err(|error| self.within(index, error))?;
        opened.location.view =
            opened.location.view.checked().map_err(|error| self.within(index, error))?;
        opened.name = Some(entry.name.clone());
        opened.warnings.extend(damage);
        Ok(opened)
    }

    /// A quick test of the formula, which passes over compressed entries. It gives a Julia set's c.
    fn formula(&self, index: usize) -> Result<Option<Centre>> {
        let (entry, kind) = &self.0[index];
        match kind {
            Kind::Fractint => fractint::formula(&entries::words(&entry.lines)),
            Kind::UltraFractal => ultra_fractal::formula(entry),
            _ => Ok(None),
        }
    }

    /// A missing `}` is an error at the end of the file, where more may be lost, and else a
    /// warning.
    fn check_ending(&self, index: usize) -> Result<Option<String>> {
        let entry = &self.0[index].0;
        let name = self.name(index);
        let line = entry.lines.last().map_or(1, |(line, _)| *line);
        match entry.ending {
            EntryEnd::Brace => Ok(None),
            EntryEnd::NextEntry => {
                Ok(Some(format!("the }} of {name} is missing after line {line}, and more may be")))
            }
            EntryEnd::EndOfFile => {
                Err(line_error(line, FormatError::Unclosed { what: name, bracket: '}' }))
            }
        }
    }

    fn index_of(&self, wanted: Pick) -> Result<Option<usize>> {
        match wanted {
            Pick::First => Ok(None),
            Pick::Number(number) if (1..=self.0.len()).contains(&number) => Ok(Some(number - 1)),
            Pick::Number(number) => Err(FormatError::NoSuchEntry(number.to_string()).into()),
            Pick::Typed(text) => self.find(text).map(Some),
        }
    }

    /// The index of the entry that has this name, or else this number, counted from 1.
    fn find(&self, wanted: &str) -> Result<usize> {
        let wanted = wanted.trim();
        let lower = wanted.to_lowercase();
        let find = |matches: &dyn Fn(&str) -> bool| {
            self.0.iter().position(|(entry, kind)| *kind != Kind::Other && matches(&entry.name))
        };
        let numbered =
            || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < self.0.len());
        let note = || self.0.iter().position(|(entry, _)| entry.name.to_lowercase() == lower);
        let named =
            find(&|name| name == wanted).or_else(|| find(&|name| name.to_lowercase() == lower));
        let none = || self.among_entries(FormatError::NoSuchEntry(excerpt(wanted)));
        named.or_else(numbered).or_else(note).ok_or_else(none)
    }

    /// Adds the entries that can be picked, if there are any.
    pub fn among_entries(&self, cause: impl Into<Error>) -> Error {
        let cause = cause.into();
        match self.listed().len() {
            0 => cause,
            count => {
                FormatError::AmongEntries { count, names: self.names(), cause: cause.into() }.into()
            }
        }
    }

    /// For a warning that one of several entries was taken unasked.
    fn listing(&self) -> Option<String> {
        let count = self.listed().len();
        (count > 1).then(|| format!("the file's entries ({count}) are {}", self.names()))
    }

    fn names(&self) -> String {
        short_list(self.listed().iter().map(|entry| excerpt(&entry.name)))
    }

    fn name(&self, index: usize) -> String {
        excerpt(&self.0[index].0.name)
    }

    fn within(&self, index: usize, error: Error) -> Error {
        FormatError::InEntry { name: self.name(index), cause: error.into() }.into()
    }
}
