//! The reference orbit, its skip table, and minibrots.

pub mod exact;
pub mod minibrot;
mod reference;
mod series;
mod skips;

pub use reference::{Ending, MAX_ORBIT_STEPS, Milestone, Span};
pub use series::SERIES_TERMS;
pub use skips::{Jump, LEAF_STEPS};

use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, Wide};
use crate::view::Centre;

/// A point has escaped once |z| exceeds this.
pub const ESCAPE_RADIUS: f64 = 256.0;

/// The highest iteration limit: smooth counts are exact in an f64 well beyond it.
pub const MAX_ITERATIONS: u64 = 1_000_000_000_000_000;

/// A point counts as interior once `|dzₙ/dz₁| × n²` is below two to this power. The slowest
/// escape, past a cusp, lets the derivative fall only as 1/n².
pub const INTERIOR_OCTAVES: f64 = -8.0;

/// One precise orbit, which the points of a view follow at a small distance. It serves every
/// coarser view around it too.
pub struct Orbit {
    pub centre: Centre,
    /// The pixel pitch that it was computed for.
    pub pitch: Wide,
    /// Z₀ = 0 to the last step. Values too small for an f64 are zero here and whole in `jumps`.
    pub steps: Vec<Complex>,
    pub ending: Ending,
    /// A binary tree in pre-order, then one entry that holds the last step.
    pub jumps: Vec<Jump>,
}

impl Orbit {
    pub fn new(centre: &Centre, pitch: Wide, span: Span, control: &Control) -> Result<Self> {
        Self::watched(centre, pitch, span, None, control)
    }

    pub fn watched(
        centre: &Centre,
        pitch: Wide,
        span: Span,
        milestone: Option<Milestone<'_>>,
        control: &Control,
    ) -> Result<Self> {
        let reference = reference::follow(centre, pitch, span, milestone, control)?;
        let jumps = skips::table(&reference);
        let (steps, ending) = (reference.steps, reference.ending);
        Ok(Self { centre: centre.clone(), pitch, steps, ending, jumps })
    }

    pub fn length(&self) -> u64 {
        self.steps.len() as u64 - 1
    }

    /// The highest iteration limit that the orbit serves.
    pub fn reach(&self) -> u64 {
        if self.ending == Ending::Unfinished { self.length() } else { u64::MAX }
    }

    /// How far from the centre a point seems to be once it has run off the orbit's end.
    pub fn drift(&self) -> Wide {
        match self.ending {
            Ending::Returns { distance } => distance,
            _ => Wide::ZERO,
        }
    }

    /// The finest pitch at which the orbit's own rounding stays far below a pixel.
    pub fn finest_pitch(&self) -> Wide {
        self.pitch * Wide::new(1.0, -reference::SPARE_BITS)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.steps) + size_of_val(&*self.jumps)
    }
}
