//! The LOCATION argument, and the flags that give a place or change one.

use super::engine_flags::usual_hardware;
use super::streams::{input_name, is_standard, read_document, write_text};
use super::watch::watch;
use crate::error::{Error, LibraryError, Result};
use crate::files::{Preflight, Role};
use crate::formats::{
    Document, Format, Location, parse_decimal, parse_degrees, parse_julia, parse_zoom,
};
use crate::library::{self, gallery};
use crate::numeric::Decimal;
use crate::render::automatic_limit;
use crate::view::{Centre, Frame, Size, View};
use std::path::{Path, PathBuf};

/// The size of a frame, unless another is asked for.
pub const DEFAULT_SIZE: Size = Size { width: 1920, height: 1080 };
pub const LOCATION_HELP: &str = "A location file or a picture, the name of a bookmark or a built-in \
    location, or - for standard input";

#[derive(clap::Args, Clone, Debug, Default)]
pub struct LocationArg {
    #[arg(help = LOCATION_HELP)]
    pub location: Option<PathBuf>,
    #[command(flatten)]
    pub place: PlaceFlags,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct PlaceFlags {
    /// Which entry of a file that has several, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// The real part of the centre, in place of the location's or with no LOCATION
    #[arg(long, value_name = "X", value_parser = parse_decimal, allow_hyphen_values = true)]
    re: Option<Decimal>,
    /// The imaginary part of the centre
    #[arg(long, value_name = "Y", value_parser = parse_decimal, allow_hyphen_values = true)]
    im: Option<Decimal>,
    /// The zoom; at 1 the picture is 4 high
    #[arg(long, value_name = "Z", value_parser = parse_zoom, allow_negative_numbers = true)]
    pub zoom: Option<Decimal>,
    /// The rotation; a positive one turns the picture clockwise
    #[arg(long, value_name = "DEGREES", value_parser = parse_degrees, allow_hyphen_values = true)]
    rotation: Option<f64>,
    /// Show the Julia set of this c, in place of the Mandelbrot set
    #[arg(long, value_name = "RE,IM", value_parser = parse_julia, allow_hyphen_values = true)]
    julia: Option<Centre>,
}

/// What a LOCATION names.
pub enum Source {
    File(Box<Document>),
    Bookmark(Box<Location>),
    BuiltIn(&'static gallery::BuiltIn),
}

impl Source {
    /// A file comes before a bookmark, and that before a built-in name.
    pub fn of(path: &Path) -> Result<Self> {
        let is_file = is_standard(path) || path.exists() && !path.is_dir();
        if let Some(name) = path.to_str().filter(|_| !is_file) {
            if let Some(location) = library::find_bookmark(name)? {
                return Ok(Self::Bookmark(location.into()));
            } else if let Some(built_in) = gallery::find(name) {
                return Ok(Self::BuiltIn(built_in));
            } else if matches!(path.try_exists(), Ok(false)) {
                let built_in = built_in_names();
                return Err(LibraryError::LocationNotFound { name: path.into(), built_in }.into());
            }
        }
        read_document(path).map(|document| Self::File(document.into()))
    }
}

impl PlaceFlags {
    /// Whether any of them changes the view.
    pub fn is_given(&self) -> bool {
        self.has_centre() || self.zoom.is_some() || self.rotation.is_some() || self.julia.is_some()
    }

    pub fn applied_to(&self, location: Location) -> Result<Location> {
        let Self { re, im, zoom, rotation, julia, .. } = self.clone();
        let own = location.view;
        let view = View {
            centre: Centre { re: re.unwrap_or(own.centre.re), im: im.unwrap_or(own.centre.im) },
            zoom: zoom.unwrap_or(own.zoom),
            rotation: rotation.unwrap_or(own.rotation),
            julia: julia.or(own.julia),
            ..own
        };
        Ok(Location { view: view.checked()?, ..location })
    }

    /// What to change when there is no LOCATION: the whole set if a centre or a Julia set is given,
    /// and otherwise the command's `default`.
    pub fn starting_point(&self, default: fn() -> Result<Location>) -> Result<Location> {
        match self.julia.clone() {
            Some(c) => Ok(View::whole_julia_set(c).into()),
            None if self.has_centre() => Ok(View::home().into()),
            None => default(),
        }
    }

    fn has_centre(&self) -> bool {
        self.re.is_some() || self.im.is_some()
    }
}

impl LocationArg {
    /// `None` if neither a location nor a flag for the view was given. Warnings go to stderr.
    pub fn open(&self) -> Result<Option<Location>> {
        let location = self.open_or(|| Ok(View::home().into()))?;
        Ok((self.location.is_some() || self.place.is_given()).then_some(location))
    }

    pub fn open_or_default(&self) -> Result<Location> {
        self.open_or(|| Ok(gallery::default_location()))
    }

    pub fn require(&self) -> Result<Location> {
        self.open_or(|| Err(needed()))
    }

    pub fn open_or(&self, default: fn() -> Result<Location>) -> Result<Location> {
        let (location, unused_entry) = self.open_leaving_entry(default)?;
        unused_entry.map_or(Ok(location), |_| Err(self.has_no_entries()))
    }

    /// Also returns `--entry` if the location has no entries, since it may be meant for a palette.
    pub fn open_leaving_entry(
        &self,
        default: fn() -> Result<Location>,
    ) -> Result<(Location, Option<&str>)> {
        let mut entry = self.place.entry.as_deref();
        let location = match &self.location {
            None => self.place.starting_point(default)?,
            Some(path) => match Source::of(path)? {
                Source::Bookmark(location) => *location,
                Source::BuiltIn(built_in) => built_in.location(),
                Source::File(document) => {
                    let own_entry = entry.take_if(|_| !document.entries().is_empty());
                    let opened = document.location(own_entry.into())?;
                    warn(path, &opened.warnings);
                    opened.location
                }
            },
        };
        Ok((self.place.applied_to(location)?, entry))
    }

    pub fn has_no_entries(&self) -> Error {
        let path = self.location.as_deref().map(|path| input_name(path).to_owned());
        path.map_or(LibraryError::EntryWithoutFile, LibraryError::LocationHasNoEntries).into()
    }
}

pub fn needed() -> Error {
    LibraryError::LocationNeeded { built_in: built_in_names() }.into()
}

fn built_in_names() -> Vec<&'static str> {
    gallery::GALLERY.iter().map(|built_in| built_in.name).collect()
}

/// Where a location is to be written.
pub struct Destination<'a> {
    path: &'a Path,
    pub format: Format,
    overwrite: bool,
}

impl<'a> Destination<'a> {
    /// Refuses a file that cannot be written. Unless a `format` is given, it is the one that the
    /// path's ending asks for, or Hadal's own on standard output.
    pub fn new(path: &'a Path, format: Option<Format>, overwrite: bool) -> Result<Self> {
        if is_standard(path) {
            return Ok(Self { path, format: format.unwrap_or(Format::Hadal), overwrite });
        }
        let format = format.map_or_else(|| Format::of_path(path), Ok)?;
        Preflight::default().writes(Role::Output, path, overwrite).check()?;
        Ok(Self { path, format, overwrite })
    }

    pub fn is_standard(&self) -> bool {
        is_standard(self.path)
    }

    /// If the format needs an iteration limit, it gets the one that `render` would choose.
    pub fn save(&self, location: &Location) -> Result<()> {
        self.format.check_holds(&location.view)?;
        let mut location = location.clone();
        let mut warnings = Vec::new();
        if location.iterations.is_none() && !self.format.has_automatic_limit() {
            let frame = Frame { view: location.view.clone(), size: DEFAULT_SIZE };
            let limit = watch(|control| automatic_limit(&frame, &usual_hardware()?, control))?;
            location.iterations = Some(limit);
            warnings.push(format!("this format needs an iteration limit, so {limit} was written"));
        }
        let written = self.format.write(&location);
        write_text(self.path, &written.text, self.overwrite)?;
        let name = if self.is_standard() { "the output".as_ref() } else { self.path };
        warn(name, &[written.warnings, warnings].concat());
        Ok(())
    }
}

pub fn warn(path: &Path, warnings: &[String]) {
    for warning in warnings {
        eprintln!("hadal: warning: {}: {warning}", input_name(path).display());
    }
}
