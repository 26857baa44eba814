//! What a trace is asked to find. Location files store parts of it.

use crate::engine::Trace;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracing {
    /// The iterations over which the stripe average and the trap are measured.
    pub window: Option<Window>,
    /// An escape at a smaller radius than ours, as another program counts it.
    pub escape: Option<Escape>,
    /// The period of an escaping point's atom domain.
    pub atom: bool,
    /// The attracting cycle of a point that does not escape.
    pub cycle: bool,
}

/// The last iterations before a point escapes, and what is measured in them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Window {
    pub iterations: u32,
    /// The stripes in one turn of z about zero.
    pub stripes: u32,
    pub trap: TrapShape,
    pub trap_centre: [f64; 2],
    /// The radius of a ring.
    pub trap_radius: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrapShape {
    Point,
    /// Pickover's stalks.
    Cross,
    Ring,
}

/// Another program's count: the first k at which |z| passes the radius, less an overshoot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Escape {
    pub radius: f64,
    pub smoothing: Smoothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Smoothing {
    /// The overshoot is log₂(ln|z| / ln radius).
    Log,
    /// It is the share of the last step's growth in |z| that lies past the radius.
    Linear,
}

impl Tracing {
    pub fn is_needed(self) -> bool {
        self != Self::default()
    }

    pub fn follows_escapes(self) -> bool {
        self.atom || self.window.is_some() || self.escape.is_some()
    }

    /// How many of the last iterations are each looked at.
    pub(super) fn window_steps(self) -> u32 {
        self.window.map_or(0, |window| window.iterations + 1)
    }

    /// How many of the last iterations no BLA step may cover.
    pub(super) fn tail(self) -> u32 {
        self.window_steps().max(self.escape.map_or(0, |_| Trace::MAX_ESCAPE_STEPS + 1))
    }

    /// The tail that the engine's checkpoints must leave, or zero if they are of no use. An atom
    /// domain needs the whole orbit.
    pub fn checkpoint_tail(self) -> u32 {
        if self.atom { 0 } else { self.tail() }
    }

    /// Whether samples that were traced for this hold all that `other` asks for.
    pub fn covers(self, other: Self) -> bool {
        other.window.is_none_or(|window| self.window == Some(window))
            && other.escape.is_none_or(|escape| self.escape == Some(escape))
            && self.atom >= other.atom
            && self.cycle >= other.cycle
    }
}

impl Window {
    pub const MAX_ITERATIONS: u32 = 1000;
    pub const MAX_STRIPES: u32 = 32;
}

impl Default for Window {
    fn default() -> Self {
        Self {
            iterations: 24,
            stripes: 4,
            trap: TrapShape::Cross,
            trap_centre: [0.0; 2],
            trap_radius: 1.0,
        }
    }
}

impl Escape {
    pub const MAX_RADIUS: f64 = 1e30;

    /// About how much this count exceeds our smooth count.
    pub fn count_shift(self) -> f64 {
        self.radius.log2().log2() - 1.0
    }
}

impl Default for Escape {
    fn default() -> Self {
        Self { radius: 2.0, smoothing: Smoothing::Log }
    }
}
