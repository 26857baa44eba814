//! The curves that take a signal to a place on a palette, as location files store them.

use super::ranges;
use crate::error::Result;
use serde::{Deserialize, Serialize};

/// How a signal becomes a place on a palette. The first five follow the frame's own spread of the
/// signal.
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
    Logmap(LogMap),
}

/// A transfer that ignores the frame, as other programs' do. The palette turns `curve(count +
/// shift) / 1024` times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FixedTransfer {
    pub curve: Curve,
    /// Added to the smooth count, since other programs count from another escape radius.
    pub shift: f64,
    /// Rounds the shifted count down.
    pub whole: bool,
    /// Lower shifted counts are raised to this.
    #[serde(skip_serializing_if = "is_default")]
    pub least: f64,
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

/// Fractint's `logmap`: its counts from `start` to `limit` as the 255 bands of one turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogMap {
    pub curve: LogMapCurve,
    pub start: u64,
    pub limit: u64,
    /// Before version 20.02, the bands that are one count wide began with the second.
    pub early: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LogMapCurve {
    Log,
    Old,
    Root,
}

/// How Kalles Fraktaler measures steepness, in the order of its `Differences`. All but the last
/// compare neighbouring pixels, which we do by the count's exact gradient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Differences {
    Traditional,
    Forward,
    Central,
    Diagonal,
    SmallLeastSquares,
    LeastSquares,
    Laplacian,
    #[default]
    Analytic,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Transfer {
    /// The transfers that are fitted to the frame.
    pub const FITTED: [Self; 5] =
        [Self::Auto, Self::Linear, Self::Root, Self::Log, Self::Histogram];

    pub fn fixed(curve: Curve) -> Self {
        Self::Fixed(FixedTransfer { curve, ..FixedTransfer::default() })
    }

    pub fn is_fitted(self) -> bool {
        Self::FITTED.contains(&self)
    }

    pub fn is_by_distance(self) -> bool {
        matches!(self, Self::Fixed(fixed) if fixed.curve.is_by_distance())
    }

    pub(super) fn check(self) -> Result<()> {
        match self {
            Self::Fixed(FixedTransfer { shift, least, .. }) => {
                ranges::check(&[("shift", shift, -1e6..=1e6), ("least", least, 0.0..=1e6)])
            }
            Self::Logmap(LogMap { start, limit, .. }) => {
                ranges::check(&[("limit", limit as f64, start as f64 + 2.0..=1e15)])
            }
            _ => Ok(()),
        }
        .map_err(ranges::inside("transfer"))
    }
}

impl Curve {
    pub const ALL: [Self; 11] = [
        Self::Linear,
        Self::SquareRoot,
        Self::CubeRoot,
        Self::FourthRoot,
        Self::Log,
        Self::LogLog,
        Self::Arctangent,
        Self::Stretched,
        Self::Distance,
        Self::DistanceLog,
        Self::DistanceRoot,
    ];

    pub fn is_by_distance(self) -> bool {
        matches!(self, Self::Distance | Self::DistanceLog | Self::DistanceRoot)
    }
}

impl Differences {
    pub const ALL: [Self; 8] = [
        Self::Traditional,
        Self::Forward,
        Self::Central,
        Self::Diagonal,
        Self::SmallLeastSquares,
        Self::LeastSquares,
        Self::Laplacian,
        Self::Analytic,
    ];
}

impl Default for LogMap {
    fn default() -> Self {
        Self { curve: LogMapCurve::Log, start: 0, limit: 10_000, early: false }
    }
}

impl LogMap {
    pub const BANDS: f64 = 255.0;

    /// What multiplies the curve of a count's rise above the start.
    pub(super) fn gain(self) -> f64 {
        let bands = Self::BANDS - f64::from(self.start > 0);
        let range = self.limit - self.start;
        let is_root = self.curve == LogMapCurve::Root;
        bands / if is_root { (range as f64).sqrt() } else { (range as f64).ln() }
    }

    /// The band of a count at the limit, from 1.
    pub fn last_band(self) -> u64 {
        let range = self.limit - self.start;
        let bands = 255 - u64::from(self.start > 0);
        match self.curve {
            LogMapCurve::Log if range <= bands => range + u64::from(self.early),
            LogMapCurve::Root if range <= bands => range + 1,
            _ => bands + 1,
        }
    }
}
