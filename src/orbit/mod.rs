//! The reference orbit, its skip table, and minibrots.

mod cache;
mod capacity;
mod ending;
pub mod exact;
mod follow;
mod gate;
mod leaves;
mod map;
pub mod minibrot;
mod plane;
mod polynomial;
mod precise;
mod precision;
mod record;
mod reference;
mod rounding;
mod series;
mod shortcuts;
mod skips;
mod steps;
mod tables;

pub use cache::OrbitCache;
pub use ending::{Ending, Span};
pub use follow::Milestone;
pub use gate::{GATE_ORDERS, Gate, Row};
pub use leaves::LEAF_STEPS;
pub use plane::{Plane, WHOLE_SHIFT, rounding_of};
pub use series::SERIES_TERMS;
pub use skips::Jump;

use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, FloatExp};
use crate::view::Centre;
use follow::{Followed, Task};
use plane::GATE_PIXELS;
use record::{GRID_OCTAVES, Kept, Key, MIN_TRUNK, Record};
use std::sync::atomic::{AtomicBool, Ordering};
use steps::Steps;
use tables::Tables;

/// A point has escaped once |z| exceeds this.
pub const ESCAPE_RADIUS: f64 = 256.0;

/// The highest iteration limit: smooth counts are exact in an f64 well beyond it.
pub const MAX_ITERATIONS: u64 = 1_000_000_000_000_000;

/// A point counts as interior once `|dzₙ/dz₁| × n²` is below two to this power. The slowest
/// escape, past a cusp, lets the derivative fall only as 1/n².
pub const INTERIOR_OCTAVES: f64 = -8.0;

/// How many octaves the explorer may zoom on without a new orbit.
const SPARE_OCTAVES: i64 = 16;
/// The rounding of a branch's start must stay below two to this power of a pixel.
const ROUNDING_OCTAVES: i64 = -10;

/// Where a new orbit may take part of its work from. The orbit is the same in any case.
#[derive(Clone, Copy, Default)]
pub struct Reuse<'a> {
    pub earlier: Option<&'a Orbit>,
    /// It also gets the new orbit, finished or not.
    pub cache: Option<&'a OrbitCache>,
}

/// One precise orbit, which the points of a view follow at a small distance. It serves every
/// coarser view around it too.
pub struct Orbit {
    pub centre: Centre,
    /// The pixel pitch that it was computed for.
    pub pitch: FloatExp,
    pub ending: Ending,
    /// A binary tree in pre-order, then one entry that holds the last value.
    pub jumps: Vec<Jump>,
    /// The deepest first, and the whole set's last.
    pub planes: Vec<Plane>,
    /// Whether all or part of it came from the cache.
    pub is_cached: bool,
    steps: Steps,
    record: Record,
}

impl Orbit {
    pub fn new(centre: &Centre, pitch: FloatExp, span: Span, control: &Control) -> Result<Self> {
        Self::watched(centre, pitch, span, None, Reuse::default(), control)
    }

    pub fn watched(
        centre: &Centre,
        pitch: FloatExp,
        span: Span,
        milestone: Option<Milestone<'_>>,
        Reuse { earlier, cache }: Reuse<'_>,
        control: &Control,
    ) -> Result<Self> {
        let key = Key { centre: centre.clone(), pitch_exponent: pitch.exponent };
        let share = earlier.and_then(|orbit| orbit.record.summary.share(&key));
        let entry = cache.and_then(|cache| cache.find(&key, share, control));
        let earlier = match &entry {
            Some(entry) => Some(Kept { record: &entry.record, steps: &entry.steps }),
            None => share.and(earlier).map(|it| Kept { record: &it.record, steps: &it.steps }),
        };
        let has_failed = AtomicBool::new(false);
        let save = |orbit: Kept<'_>| {
            if let Some(Err(error)) = cache.map(|cache| cache.save(orbit))
                && !has_failed.swap(true, Ordering::Relaxed)
            {
                control.notify(format!("the orbit is not cached: {error}"));
            }
        };
        let task = Task { key: &key, span, earlier, save: &save, milestone, control };
        let Followed { mut reference, record, ending, tables, is_reused, is_worth_saving } =
            follow::follow(task)?;
        let is_cached = is_reused && entry.is_some();
        drop(entry);

        reference.steps.values.shrink_to_fit();
        let kept = Kept { record: &record, steps: &reference.steps };
        let tables = || tables.map_or_else(|| Tables::new(&reference, &key, control), Ok);
        let (tables, _) = rayon::join(tables, || is_worth_saving.then(|| save(kept)));
        let Tables { jumps, planes } = tables?;
        Ok(Self {
            centre: key.centre,
            pitch,
            ending,
            jumps,
            planes,
            is_cached,
            steps: reference.steps,
            record,
        })
    }

    /// Z₀ = 0, and then Z after each single step and each repeat of a lap. Values too small for an
    /// f64 are zero here and whole in `jumps`.
    pub fn steps(&self) -> &[Complex] {
        &self.steps.values
    }

    /// At most one plane has one.
    pub fn gate(&self) -> Option<&Gate> {
        self.planes.iter().find_map(|plane| plane.gate.as_ref())
    }

    /// In iterations.
    pub fn length(&self) -> u64 {
        self.record.summary.length
    }

    /// The highest iteration limit that the orbit serves.
    pub fn reach(&self) -> u64 {
        if self.ending == Ending::Unfinished { self.length() } else { u64::MAX }
    }

    /// How far from the centre a point seems to be once it has run off the orbit's end.
    pub fn drift(&self) -> FloatExp {
        match self.ending {
            Ending::Returns { distance } => distance,
            _ => FloatExp::ZERO,
        }
    }

    /// The finest pitch at which the orbit's own rounding stays far below a pixel.
    pub fn finest_pitch(&self) -> FloatExp {
        let is_rounded = self.record.summary.branch.is_some_and(|branch| branch >= MIN_TRUNK);
        let octaves = if is_rounded { GRID_OCTAVES - ROUNDING_OCTAVES } else { -SPARE_OCTAVES };
        let finest = self.pitch * FloatExp::new(1.0, octaves);
        match self.ending {
            Ending::Parabolic { finest: by_gate } if by_gate > finest => by_gate,
            _ => finest,
        }
    }

    /// How many pixels from the centre a frame may be, if the orbit sets a bound of its own.
    pub fn furthest_pixels(&self) -> f64 {
        let is_parabolic = matches!(self.ending, Ending::Parabolic { .. });
        if is_parabolic { GATE_PIXELS / 2.0 } else { f64::INFINITY }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.steps()) + size_of_val(&*self.jumps)
    }
}
