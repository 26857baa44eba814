//! A file or a paste whose format is known, and the locations and palettes in it.

use super::collection::{Listed, Pick};
use super::geometry::too_few_digits;
use super::location::{Opened, OpenedPalette};
use super::paste::reader::Paste;
use super::pictures::Picture;
use super::programs::links::{self, Link};
use super::programs::program::PICTURE_ASPECT;
use super::programs::{fractint, kalles, native, rust_fractal};
use super::recognise::{Content, of_kind, recognise};
use super::review::{Certainty, review};
use super::syntax::fields::Field;
use super::text::{MAX_TEXT_BYTES, decode, short_list};
use crate::colour::Colouring;
use crate::error::{Error, FormatError, Result};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

/// A file or a paste whose format has been recognised.
pub struct Document {
    content: Content,
    /// The file that it came from, which errors name.
    path: Option<PathBuf>,
    picture: Option<Picture>,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Self::from_file(path).map_err(FormatError::in_file(path))?;
        Ok(Self { path: Some(path.into()), ..document })
    }

    /// Recognises a file's content or pasted text.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if let Some(picture) = Picture::of(bytes) {
            return Self::from_picture(picture, Cursor::new(bytes));
        }
        match bytes {
            [0xff, b'I', b'M', b'P', b'V', ..] => Err(FormatError::ImaginaBinary.into()),
            [b'K', b'F', b'B', ..] => Err(FormatError::KallesMap.into()),
            [b'G', b'I', b'F', b'8', ..] => Err(FormatError::Gif.into()),
            _ => Ok(Self { content: recognise(&decode(bytes)?)?, path: None, picture: None }),
        }
    }

    /// Reads to the end of a stream, which errors call by this `name`.
    pub fn read_stream(stream: impl Read, name: &Path) -> Result<Self> {
        let document = Self::from_stream(stream).map_err(FormatError::in_file(name))?;
        Ok(Self { path: Some(name.into()), ..document })
    }

    fn from_stream(mut stream: impl Read) -> Result<Self> {
        let start = start_of(&mut stream)?;
        match Picture::of(&start).filter(|_| start.len() > MAX_TEXT_BYTES) {
            // A picture may be any size, and its decoder must be able to seek.
            Some(picture) => {
                let mut copy = tempfile::tempfile().map_err(FormatError::CannotRead)?;
                let copied = std::io::copy(&mut start.chain(stream), &mut copy);
                copied.and_then(|_| copy.rewind()).map_err(FormatError::CannotRead)?;
                Self::from_picture(picture, BufReader::new(copy))
            }
            None => Self::parse(&start),
        }
    }

    fn from_file(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(FormatError::CannotRead)?;
        let bytes = start_of(&mut file)?;
        if let Some(picture) = Picture::of(&bytes).filter(|_| bytes.len() > MAX_TEXT_BYTES) {
            file.rewind().map_err(FormatError::CannotRead)?;
            return Self::from_picture(picture, BufReader::new(file));
        }
        Self::parse(&bytes)
    }

    fn from_picture(picture: Picture, file: impl BufRead + Seek) -> Result<Self> {
        let (text, size) = picture.text(file)?;
        let mut content = recognise(&decode(&text)?)?;
        if let (Content::Fields(_, fields), Some([width, height])) = (&mut content, size) {
            fields.list.push(Field::new(PICTURE_ASPECT, &format!("{width}:{height}"), 1));
        }
        // Cameras and editors use the same places for their own remarks.
        if let Content::Paste(paste, _) = &content
            && !paste.has_centre()
            && paste.read(false).is_err()
        {
            return Err(picture.holds_no_location());
        }
        Ok(Self { content, path: None, picture: Some(picture) })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The entries to pick from. Most formats have none.
    pub fn entries(&self) -> Vec<Listed> {
        match &self.content {
            Content::Collection(collection) => collection.listed(),
            _ => Vec::new(),
        }
    }

    /// Whether it has colours and no coordinates.
    pub fn is_palette(&self) -> bool {
        match &self.content {
            Content::Map(_) => true,
            Content::Collection(collection) => collection.is_palette(),
            Content::Native(toml) => native::is_palette(&toml.fields),
            Content::Fields(program, fields) => (program.is_palette)(fields),
            _ => false,
        }
    }

    pub fn location(&self, entry: Pick) -> Result<Opened> {
        let mut opened = self.read_location(entry).map_err(|error| self.explained(error))?;
        // Negated angles would otherwise be written as -0.
        opened.location.view.rotation += 0.0;
        opened.warnings.extend(too_few_digits(&opened.location.view));
        Ok(opened)
    }

    /// The colours of a palette or of a location, whatever its formula. They are a look, and so
    /// have no lock.
    pub fn palette(&self, entry: Pick) -> Result<OpenedPalette> {
        let none = || FormatError::NoPalette.into();
        let palette = self.read_palette(entry).and_then(|palette| palette.ok_or_else(none));
        palette.map_err(|error| self.explained(error))
    }

    fn read_location(&self, entry: Pick) -> Result<Opened> {
        let mut opened = match &self.content {
            _ if self.is_palette() => return Err(self.is_not_a_location()),
            Content::Collection(collection) => collection.location(entry)?,
            _ if entry != Pick::First => return Err(FormatError::NoEntries.into()),
            Content::Native(toml) => {
                let mut opened = native::read(toml)?;
                review(&toml.fields, Certainty::Weak, &mut opened)?;
                opened
            }
            Content::Fields(program, fields) => {
                if let Some(path) =
                    self.path().filter(|_| program.name == rust_fractal::RUST_FRACTAL.name)
                {
                    rust_fractal::check_file_name(fields, path)?;
                }
                program.read(fields)?
            }
            Content::Links(links, around) => links::read_first(links, around)?,
            Content::Paste(paste, links) => read_paste(paste, links)?,
            Content::Map(_) => unreachable!("a map is a palette"),
        };
        opened.location.view = opened.location.view.checked()?;
        Ok(opened)
    }

    fn read_palette(&self, entry: Pick) -> Result<Option<OpenedPalette>> {
        let mut warnings = Vec::new();
        let colouring = match &self.content {
            Content::Collection(collection) => return collection.palette(entry),
            _ if entry != Pick::First => return Err(FormatError::NoEntries.into()),
            Content::Map(palette) => return Ok(Some(*palette.clone())),
            Content::Native(toml) => native::colouring(toml)?.map(Colouring::unlocked),
            Content::Fields(program, fields) => (program.colours)(fields, &mut warnings)?,
            _ => None,
        };
        Ok(colouring.map(|colouring| OpenedPalette { colouring, warnings }))
    }

    fn is_not_a_location(&self) -> Error {
        match &self.content {
            Content::Collection(collection) => collection.among_entries(FormatError::OnlyPalette),
            _ => FormatError::OnlyPalette.into(),
        }
    }

    /// The kind of picture that the text was inside.
    pub fn picture_name(&self) -> Option<&'static str> {
        self.picture.map(Picture::name)
    }

    /// Whose file it was taken for. A paste or a link is nobody's.
    pub fn program(&self) -> Option<&'static str> {
        match &self.content {
            Content::Native(_) => Some(native::PROGRAM),
            Content::Fields(program, _) => Some(program.name),
            Content::Collection(collection) => Some(collection.program()),
            Content::Map(_) => Some(fractint::PROGRAM),
            Content::Links(..) | Content::Paste(..) => None,
        }
    }

    /// Adds the file's name, and the kind of file that it was taken for.
    fn explained(&self, error: Error) -> Error {
        let kind = match (&self.content, self.program(), self.picture) {
            (Content::Links(links, _), ..) => Some(format!("a link to {}", links[0].viewer)),
            (_, Some(program), Some(picture)) => Some(format!("{program}'s {}", picture.name())),
            (_, Some(program), None) => Some(format!("{program}'s format")),
            (_, None, _) => None,
        };
        let error = kind.iter().fold(error, |error, kind| of_kind(error, kind));
        self.path.iter().fold(error, |error, path| FormatError::in_file(path)(error))
    }
}

/// Enough of a file to hold any text that is within the limit, and to tell one that is not.
fn start_of(file: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(FormatError::CannotRead)?;
    Ok(bytes)
}

fn read_paste(paste: &Paste, links: &[Link]) -> Result<Opened> {
    let is_kalles = paste.is_from_kalles_fraktaler();
    let mut opened = paste.read(is_kalles)?;
    if is_kalles {
        opened.format = kalles::KALLES.name;
    }
    if !links.is_empty() {
        let viewers = short_list(links.iter().map(|link| link.viewer.to_owned()));
        opened.warnings.push(format!("the coordinates were used, and not the link to {viewers}"));
    }
    Ok(opened)
}
