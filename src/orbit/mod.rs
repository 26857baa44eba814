//! The reference orbit, its BLA table and tower, and the minibrot finder.

mod bla;
mod bla_table;
mod builder;
mod cache;
mod capacity;
mod ending;
pub mod exact;
mod julia;
pub mod minibrot;
mod polynomial;
mod precise;
mod precision;
mod record;
mod reference;
mod rounding;
mod shortcuts;
mod steps;
mod tables;
mod tower;

pub use bla::{LEAF_STEPS, SERIES_TERMS};
pub use bla_table::BlaStep;
pub use builder::Milestone;
pub use cache::OrbitCache;
pub use ending::{Ending, Span};
pub use julia::{Basin, JuliaOrbit};
pub use tower::{
    FEW_ROWS, Jump, JumpRow, JumpRules, Level, LevelRules, MAX_JUMPS, MAX_LEVELS, MIN_NORM, ORDERS,
    ROWS, Row, Terms, Tower, TowerRules,
};

use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, FloatExp};
use crate::view::Centre;
use builder::{BuiltOrbit, OrbitRequest};
use ending::Purpose;
use exact::OrbitGpu;
use record::{LOG2_BRANCH_GRID, MIN_TRUNK, OrbitKey, OrbitParts, OrbitRecord};
use reference::Reference;
use std::sync::atomic::{AtomicBool, Ordering};
use steps::Steps;
use tables::Tables;
use tower::SERVED_PIXELS;

/// A point has escaped once |z| exceeds this.
pub const ESCAPE_RADIUS: f64 = 256.0;

/// The highest iteration limit: smooth counts are exact in an f64 well beyond it.
pub const MAX_ITERATIONS: u64 = 1_000_000_000_000_000;

/// A point counts as interior once `|dzₙ/dz₁| × n²` is below two to this power.
///
/// Inside the set the derivative falls geometrically. An escaping orbit lets it fall furthest just
/// outside a cusp. There a step is `w ← w + w²`, so wₙ ≈ −1/n, and the derivative ∏(1 + 2wₖ) falls
/// as 1/n² until the orbit is through. The power is a margin for the constant factor in that.
pub const LOG2_INTERIOR_BOUND: f64 = -8.0;

/// An orbit still serves a pitch that is finer than its own by two to this power, so that the
/// explorer can zoom on. That uses up 16 of its 112 guard bits.
const LOG2_SPARE_ZOOM: i64 = 16;
/// log₂ of the greatest shift, in pixels, that the rounding of a branch's start may cause.
const LOG2_MAX_BRANCH_SHIFT: i64 = -10;

/// Where a new orbit may take part of its work from. The orbit is the same in any case.
#[derive(Clone, Copy, Default)]
pub struct Reuse<'a> {
    pub earlier: Option<&'a Orbit>,
    /// The new orbit is also saved here, finished or not.
    pub cache: Option<&'a OrbitCache>,
    pub gpu: Option<&'a OrbitGpu>,
}

/// One precise orbit, which the points of a view follow at a small distance. It serves every
/// coarser view around it too.
///
/// A Julia set has [two](JuliaOrbit). The centre and the ending are then those of the second, whose
/// values and BLA tree follow the first's.
pub struct Orbit {
    pub centre: Centre,
    /// The pixel pitch that it was computed for.
    pub pitch: FloatExp,
    pub ending: Ending,
    /// A binary tree in pre-order, followed by one entry that holds the orbit's last value.
    pub bla_table: Vec<BlaStep>,
    pub tower: Tower,
    pub julia: Option<JuliaOrbit>,
    /// Whether all or part of it came from the cache.
    pub is_cached: bool,
    steps: Steps,
    record: OrbitRecord,
}

impl Orbit {
    pub fn new(centre: &Centre, pitch: FloatExp, span: Span, control: &Control) -> Result<Self> {
        Self::watched(centre, pitch, span, None, Reuse::default(), control)
    }

    /// As [`Self::new`], with a milestone to announce and earlier work to reuse.
    pub fn watched(
        centre: &Centre,
        pitch: FloatExp,
        span: Span,
        milestone: Option<Milestone<'_>>,
        reuse: Reuse<'_>,
        control: &Control,
    ) -> Result<Self> {
        let wanted = (centre, pitch, span);
        Ok(Self::of_zero(wanted, Purpose::Mandelbrot, milestone, reuse, control)?.0)
    }

    /// The orbit of zero. For a Julia set it also returns the prefixes, which other orbits with the
    /// same c may repeat.
    fn of_zero(
        (centre, pitch, span): (&Centre, FloatExp, Span),
        purpose: Purpose,
        milestone: Option<Milestone<'_>>,
        Reuse { earlier, cache, gpu }: Reuse<'_>,
        control: &Control,
    ) -> Result<(Self, Option<Reference>)> {
        // A Julia set's stored values are more than its record describes.
        let earlier = earlier.filter(|orbit| orbit.julia.is_none());
        let key = OrbitKey { centre: centre.clone(), pitch_exponent: pitch.exponent };
        let share = earlier.and_then(|orbit| orbit.record.header.share(&key));
        let entry = cache.and_then(|cache| cache.find(&key, share, control));
        let earlier = match &entry {
            Some(entry) => Some(OrbitParts { record: &entry.record, steps: &entry.steps }),
            None => share.and(earlier).map(Self::parts),
        };
        let has_failed = AtomicBool::new(false);
        let save = |orbit: OrbitParts<'_>| {
            if let Some(Err(error)) = cache.map(|cache| cache.save(orbit))
                && !has_failed.swap(true, Ordering::Relaxed)
            {
                control.notify(format!("the orbit is not cached: {error}"));
            }
        };
        let request = OrbitRequest {
            key: &key,
            span,
            purpose,
            earlier,
            save: &save,
            milestone,
            gpu,
            control,
        };
        let BuiltOrbit { mut reference, record, ending, tables, is_reused, is_worth_saving } =
            builder::build(request)?;
        let is_cached = is_reused && entry.is_some();
        drop(entry);

        reference.steps.values.shrink_to_fit();
        let parts = OrbitParts { record: &record, steps: &reference.steps };
        let tables = || tables.map_or_else(|| Tables::new(&reference, &key, purpose, control), Ok);
        let (tables, _) = rayon::join(tables, || is_worth_saving.then(|| save(parts)));
        let Tables { bla_table, tower } = tables?;
        let prefixes = (purpose == Purpose::Julia).then(|| reference.prefixes_alone());
        let orbit = Self {
            centre: key.centre,
            pitch,
            ending,
            bla_table,
            tower,
            julia: None,
            is_cached,
            steps: reference.steps,
            record,
        };
        Ok((orbit, prefixes))
    }

    fn parts(&self) -> OrbitParts<'_> {
        OrbitParts { record: &self.record, steps: &self.steps }
    }

    /// The stored values: Z₀ = 0, and then Z after each single step and each repeat of a prefix.
    /// Values that are too small for an f64 are zero here, and whole in the BLA table.
    pub fn steps(&self) -> &[Complex] {
        &self.steps.values
    }

    /// The iteration of the last value.
    pub fn length(&self) -> u64 {
        self.julia.as_ref().map_or(self.record.header.length, |julia| julia.length)
    }

    /// The highest iteration limit that the orbit serves.
    pub fn reach(&self) -> u64 {
        self.julia.as_ref().map_or(self.ending.reach(self.length()), |julia| julia.reach)
    }

    /// The index of the entry that holds the last value of the orbit of zero.
    pub fn last_entry(&self) -> u32 {
        self.bla_table[0].next
    }

    /// The c of its Julia set, if it has one.
    pub fn julia_c(&self) -> Option<&Centre> {
        self.julia.as_ref().map(|julia| &julia.c)
    }

    /// How much further from the centre a point seems to be once it has run off the orbit's end.
    ///
    /// If the orbit ends at Z near zero, rebasing there gives δ = Z + dZ/dc·δc, which is dZ/dc
    /// times the point's offset from the nucleus. From then on a relative error in δ shifts the
    /// point by that share of its distance from the nucleus, which is up to this much greater.
    pub fn drift(&self) -> FloatExp {
        match self.ending {
            Ending::Returns { distance } => distance,
            _ => FloatExp::ZERO,
        }
    }

    /// The finest pitch at which the orbit's own rounding stays far below a pixel.
    pub fn finest_pitch(&self) -> FloatExp {
        if self.julia.is_some() {
            // Near zero a Julia set's pixels shrink as the square of the pitch.
            return self.pitch * FloatExp::new(1.0, -LOG2_SPARE_ZOOM / 2);
        }
        let is_rounded = self.record.header.branch.is_some_and(|branch| branch >= MIN_TRUNK);
        let log2_finer =
            if is_rounded { LOG2_BRANCH_GRID - LOG2_MAX_BRANCH_SHIFT } else { -LOG2_SPARE_ZOOM };
        let finest = self.pitch * FloatExp::new(1.0, log2_finer);
        match self.ending {
            Ending::InTower { finest: by_tower, .. } if by_tower > finest => by_tower,
            _ => finest,
        }
    }

    /// How many pixels from the centre a frame may be, if the orbit sets a bound of its own.
    pub fn furthest_pixels(&self) -> f64 {
        let is_in_tower = matches!(self.ending, Ending::InTower { .. });
        if is_in_tower { SERVED_PIXELS / 4.0 } else { f64::INFINITY }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.steps()) + size_of_val(&*self.bla_table)
    }
}
