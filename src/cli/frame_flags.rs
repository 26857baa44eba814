//! The flags that say what is in a frame, which `render`, `video` and `verify` share.

use super::colour_flags::ColourFlags;
use super::location::{DEFAULT_SIZE, LocationArg, needed};
use crate::error::Result;
use crate::files::Preflight;
use crate::formats::{Location, parse_iterations};
use crate::library::gallery;
use crate::view::Size;

#[derive(clap::Args)]
pub struct FrameFlags {
    /// The size of the frame, in pixels [default: 1920x1080, or for `render` a picture's own]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// The iteration limit, in place of the location's
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<u64>,
    #[command(flatten)]
    colours: ColourFlags,
}

impl FrameFlags {
    pub fn size(&self) -> Size {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    /// The location, with the limit and the colours that were asked for.
    pub fn require(&self, argument: &LocationArg) -> Result<Location> {
        self.open_or(argument, || Err(needed()))
    }

    /// As [`Self::require`], but with no LOCATION it takes the gallery's default.
    pub fn open_or_default(&self, argument: &LocationArg) -> Result<Location> {
        self.open_or(argument, || Ok(gallery::default_location()))
    }

    /// The files that the location and its colours are read from.
    pub fn inputs(&self, argument: &LocationArg) -> Preflight {
        self.colours.inputs(argument)
    }

    fn open_or(
        &self,
        argument: &LocationArg,
        otherwise: fn() -> Result<Location>,
    ) -> Result<Location> {
        let location = self.colours.open_or(argument, otherwise)?;
        Ok(Location { iterations: self.iterations.or(location.iterations), ..location })
    }
}
