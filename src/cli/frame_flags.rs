//! The flags that say what is in a frame, which `render`, `video` and `verify` share.

use super::location::{LocationArg, needed, warn};
use crate::colour::{Colouring, Palette};
use crate::error::{Error, Result};
use crate::formats::{Document, Location, parse_iterations};
use crate::library::gallery;
use crate::view::Size;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct FrameFlags {
    /// The size of the frame, in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080")]
    pub size: Size,
    /// The iteration limit, in place of the location's
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<u64>,
    #[arg(long, value_name = "NAME|FILE", help = palette_help())]
    palette: Option<PathBuf>,
    /// Which entry of the palette's file; --entry does this when the location has no entries
    #[arg(long, value_name = "NAME", requires = "palette")]
    palette_entry: Option<String>,
}

impl FrameFlags {
    /// The location, with the limit and the palette that were asked for.
    pub fn require(&self, argument: &LocationArg) -> Result<Location> {
        self.open_or(argument, || Err(needed()))
    }

    /// As [`Self::require`], but with no LOCATION it takes the gallery's default.
    pub fn open_or_default(&self, argument: &LocationArg) -> Result<Location> {
        self.open_or(argument, || Ok(gallery::default_location()))
    }

    fn open_or(
        &self,
        argument: &LocationArg,
        otherwise: fn() -> Result<Location>,
    ) -> Result<Location> {
        let (location, unused_entry) = argument.open_leaving_entry()?;
        if unused_entry.is_some() && (self.palette.is_none() || self.palette_entry.is_some()) {
            return Err(argument.has_no_entries());
        }
        let mut location = location.map_or_else(otherwise, Ok)?;
        location.iterations = self.iterations.or(location.iterations);
        if let Some(palette) = &self.palette {
            apply_palette(palette, self.palette_entry.as_deref().or(unused_entry), &mut location)?;
        }
        Ok(location)
    }
}

fn palette_help() -> String {
    let names: Vec<_> = Palette::names().collect();
    format!("A file to take the colouring from, or one of {}", names.join(", "))
}

/// A built-in name changes only the palette; a file brings its whole colouring.
fn apply_palette(choice: &Path, entry: Option<&str>, location: &mut Location) -> Result<()> {
    // The default palette has the program's own name, so a name comes before a file.
    let is_name = choice.to_str().and_then(Palette::named).is_some();
    let colouring = if !is_name && (choice.is_file() || choice.extension().is_some()) {
        let opened = Document::read(choice)?.palette(entry.into())?;
        warn(choice, &opened.warnings);
        opened.colouring
    } else if entry.is_some() {
        return Err(Error::Input(format!(
            "{} is not a file, and has no entries to pick from",
            choice.display()
        )));
    } else {
        let palette = Palette::BuiltIn(choice.to_string_lossy().to_lowercase());
        Colouring { palette, ..location.colouring.take().unwrap_or_default() }.checked()?
    };
    location.colouring = Some(colouring);
    Ok(())
}
