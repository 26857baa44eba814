//! The flags that say what is in a frame, which several commands share.

use super::colour_flags::ColourFlags;
use super::location::{DEFAULT_SIZE, LocationArg, needed};
use crate::error::Result;
use crate::files::{Preflight, Role};
use crate::formats::{Location, parse_iterations};
use crate::view::Size;

#[derive(clap::Args)]
pub struct FrameFlags {
    /// The size of the frame, in pixels [default: 1920x1080, or for `render` a picture's own]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    #[command(flatten)]
    pub changes: LocationFlags,
}

// These change what a location holds besides its view.
#[derive(clap::Args)]
pub struct LocationFlags {
    /// The iteration limit, in place of the location's
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<u64>,
    #[command(flatten)]
    pub colours: ColourFlags,
}

impl FrameFlags {
    pub fn size(&self) -> Size {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    /// The location, with the limit and the colours that were asked for.
    pub fn require(&self, argument: &LocationArg) -> Result<Location> {
        self.changes.open_or(argument, || Err(needed()))
    }

    /// The files that the location and its colours are read from.
    pub fn inputs(&self, argument: &LocationArg) -> Preflight {
        self.changes.colours.inputs().reads(Role::Location, argument.location.as_deref())
    }
}

impl LocationFlags {
    /// The location, or else the `default`, with the limit and the colours that were asked for.
    pub fn open_or(
        &self,
        argument: &LocationArg,
        default: fn() -> Result<Location>,
    ) -> Result<Location> {
        self.colours.open_or(argument, default).map(|location| self.limited(location))
    }

    pub fn limited(&self, location: Location) -> Location {
        Location { iterations: self.iterations.or(location.iterations), ..location }
    }
}
