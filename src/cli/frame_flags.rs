//! The flags that say what is in a frame, which `render`, `video` and `verify` share.

use super::location::warn;
use crate::colour::{Colouring, Palette};
use crate::error::Result;
use crate::formats::{Location, parse_iterations, read_palette};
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
}

impl FrameFlags {
    /// The location with the limit and the palette that were asked for.
    pub fn applied_to(&self, mut location: Location) -> Result<Location> {
        location.iterations = self.iterations.or(location.iterations);
        if let Some(palette) = &self.palette {
            apply_palette(palette, &mut location)?;
        }
        Ok(location)
    }
}

fn palette_help() -> String {
    let names: Vec<_> = Palette::names().collect();
    format!("A file to take the colouring from, or one of {}", names.join(", "))
}

/// A built-in name changes only the palette; a file brings its whole colouring.
fn apply_palette(choice: &Path, location: &mut Location) -> Result<()> {
    // The default palette has the program's own name, so a name comes before a file.
    let is_name = choice.to_str().and_then(Palette::named).is_some();
    let colouring = if !is_name && (choice.is_file() || choice.extension().is_some()) {
        let opened = read_palette(choice)?;
        warn(choice, &opened.warnings);
        opened.colouring
    } else {
        let palette = Palette::BuiltIn(choice.to_string_lossy().to_lowercase());
        Colouring { palette, ..location.colouring.take().unwrap_or_default() }.checked()?
    };
    location.colouring = Some(colouring);
    Ok(())
}
