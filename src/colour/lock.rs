//! Colour locks, which hold the fit of one frame in place of the fit of the frame being painted.
//!
//! A fit is right only near the view that it was measured in: a few doublings away the counts have
//! left its range, and the picture is one flat colour. So an automatic lock names its view, and is
//! applied only by [`Painter::for_frame`](super::Painter::for_frame), which compares the two. Code
//! that carries one along to another view by mistake gets a fresh fit, never a flat picture.

use super::{Scale, ranges};
use crate::error::Result;
use crate::view::Size;
use serde::{Deserialize, Serialize};

/// The fit of one frame, and the views in which it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    #[serde(default)]
    pub(super) holds: Holds,
    /// That frame's width over its height, on which Kalles Fraktaler's distances depend.
    pub(super) aspect: f64,
    pub(super) scale: Scale,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Holds {
    /// The user set the lock.
    Everywhere,
    /// The lock is automatic, and belongs to the view with this
    /// [fingerprint](crate::view::View::fingerprint).
    InView(u32),
    /// A file that does not say who set its lock gets an automatic one, when its view is known.
    #[default]
    Nowhere,
}

impl Lock {
    pub(super) fn new(holds: Holds, scale: &Scale, size: Size) -> Self {
        let aspect = f64::from(size.width) / f64::from(size.height);
        Self { holds, aspect, scale: scale.clone() }
    }

    pub(super) fn check(&self) -> Result<()> {
        ranges::check(&[("aspect", self.aspect, 1e-7..=1e7)])?;
        self.scale.check()
    }
}
