//! The user's choice of colours, as location files store it.

use super::{Palette, Srgb};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Colouring {
    /// Multiplies how fast the palette turns.
    pub density: f64,
    /// Turns the palette; 1 is a whole turn.
    pub offset: f64,
    pub interior: Srgb,
    /// From 0 to 1: how dark the set's filaments are drawn, by their estimated distance.
    pub distance_shading: f64,
    /// From 0 to 1: how strongly slopes are lit.
    pub slope_lighting: f64,
    /// Where the light stands, in degrees anticlockwise from the picture's right.
    pub light_angle: f64,
    pub transfer: Transfer,
    pub palette: Palette,
}

/// How a count becomes a place on the palette. All but `Fixed` follow the frame's own counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transfer {
    #[default]
    Auto,
    Linear,
    Root,
    Log,
    /// Each colour covers the same area.
    Histogram,
    Fixed(FixedTransfer),
}

/// Other programs' way: the palette turns `density × curve(count + shift) / 1024 + offset` times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FixedTransfer {
    pub curve: Curve,
    /// Added to the smooth count, since other programs count from another escape radius.
    pub shift: f64,
    /// Rounds the shifted count down.
    pub whole: bool,
}

/// Kalles Fraktaler's colour methods. `g` is the frame's width over 640 times the distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Curve {
    #[default]
    Linear,
    SquareRoot,
    CubeRoot,
    FourthRoot,
    /// ln max(1, n).
    Log,
    /// ln(1 + ln(1 + n)).
    LogLog,
    Arctangent,
    /// The frame's lowest to highest count, as 0 to 1024.
    Stretched,
    /// g, up to 1024.
    Distance,
    /// ln(1 + g).
    DistanceLog,
    /// √g, up to 1024.
    DistanceRoot,
}

impl Default for Colouring {
    fn default() -> Self {
        Self {
            density: 1.0,
            offset: 0.0,
            interior: Srgb([0, 0, 0]),
            distance_shading: 0.7,
            slope_lighting: 0.5,
            light_angle: 125.0,
            transfer: Transfer::Auto,
            palette: Palette::default(),
        }
    }
}

impl Colouring {
    pub const MAX_DENSITY: f64 = 1e15;

    /// A palette with neither shading nor lighting.
    pub fn flat(palette: Palette) -> Self {
        Self { palette, distance_shading: 0.0, slope_lighting: 0.0, ..Self::default() }
    }

    /// Whether painting reads each sample's `Detail`, which costs extra to compute.
    pub fn needs_detail(&self) -> bool {
        use Curve::{Distance, DistanceLog, DistanceRoot};
        let by_distance = matches!(
            self.transfer,
            Transfer::Fixed(FixedTransfer { curve: Distance | DistanceLog | DistanceRoot, .. })
        );
        by_distance || self.distance_shading > 0.0 || self.slope_lighting > 0.0
    }

    /// Refuses a colouring that cannot be painted.
    pub fn checked(self) -> Result<Self> {
        let strength = 0.0..=1.0;
        let fault = if !(-Self::MAX_DENSITY..=Self::MAX_DENSITY).contains(&self.density) {
            format!("density must be a number up to {:e}", Self::MAX_DENSITY)
        } else if !self.offset.is_finite() || !self.light_angle.is_finite() {
            "offset and light_angle must be finite numbers".to_owned()
        } else if !strength.contains(&self.distance_shading) {
            "distance_shading must be from 0 to 1".to_owned()
        } else if !strength.contains(&self.slope_lighting) {
            "slope_lighting must be from 0 to 1".to_owned()
        } else if let Transfer::Fixed(fixed) = self.transfer
            && !(-1e6..=1e6).contains(&fixed.shift)
        {
            "a fixed transfer's shift must be within a million".to_owned()
        } else {
            self.palette.check()?;
            return Ok(self);
        };
        Err(Error::Input(fault))
    }
}

impl Transfer {
    /// Those that follow the frame, for a menu.
    pub const FITTED: [Self; 5] =
        [Self::Auto, Self::Linear, Self::Root, Self::Log, Self::Histogram];

    pub fn label(self) -> &'static str {
        match self {
            Self::Auto => "Automatic",
            Self::Linear => "Linear",
            Self::Root => "Root",
            Self::Log => "Log",
            Self::Histogram => "Histogram",
            Self::Fixed(_) => "Fixed",
        }
    }
}
