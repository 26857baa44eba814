//! Decides where a reference orbit may end.

use super::{ESCAPE_RADIUS, LOG2_INTERIOR_BOUND, MAX_ITERATIONS};
use crate::numeric::{ComplexExp, FloatExp};

/// The orbit may end once it is within two to this power of footprints from zero.
pub const LOG2_RETURN_FOOTPRINTS: i64 = 11;
/// The same for an orbit that circles without coming nearer. Points that run off its end have a δ
/// that large, and rounding it to 46 bits shifts them by 2³⁴⁻⁴⁶ pixel.
const LOG2_LINGERING_FOOTPRINTS: i64 = 34;
/// Shorter orbits are cheap enough to be left to linger.
const LINGERING_STEPS: u64 = 1 << 18;
/// An open-ended orbit that is still hardly spreading after this many steps is given up.
const PATIENCE_STEPS: u64 = 1 << 22;
/// An orbit has stalled if dZ/dc grows by less than two to this power while the stored values, of
/// which there are at least so many, grow fourfold.
const LOG2_STALLED_GROWTH: i64 = 32;
const MIN_STALLED_VALUES: usize = 1 << 10;
/// While Z still comes nearer to zero, the orbit is in no parabolic passage. The tower can then
/// take over only if a level resolves the pixels, and so has them larger than two to this power.
const LOG2_RESOLVED_PIXEL: i64 = -34;

/// The set whose points will follow an orbit of zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Mandelbrot,
    /// Its points cannot count on the tower, so the orbit never ends there.
    Julia,
}

/// How far to follow an orbit that does not end by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    UpTo(u64),
    /// The same, but through any parabolic passage, for points that do not cross it at once.
    Through(u64),
    /// As far as seems useful, for an automatic iteration limit.
    Open,
}

/// Why an orbit ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Escapes,
    /// It came back near zero, so points can start on it again. It would have hit zero from about
    /// `distance` away.
    Returns {
        distance: FloatExp,
    },
    /// It fell into an attracting cycle, and so has any point that still follows it.
    Attracted,
    /// It lingers in the tower, where points go on without it down to the `finest` pitch. They
    /// start in a level of this `size`.
    InTower {
        finest: FloatExp,
        size: FloatExp,
    },
    Unfinished,
}

impl Ending {
    /// The highest iteration limit that an orbit of this `length` serves.
    pub(super) fn reach(self, length: u64) -> u64 {
        if self == Self::Unfinished { length } else { u64::MAX }
    }
}

/// Is shown each stored value in turn, and says when the orbit may end.
#[derive(Clone)]
pub struct EndTest {
    span: Span,
    pitch_exponent: i64,
    /// The highest exponent of dZ/dc so far.
    widest: i64,
    /// The lowest exponent of Z so far.
    lowest: i64,
    /// log₂ of a pixel's size in the level that that value would give.
    log2_pixel: i64,
    /// The first two of those when [`Self::has_stalled`] last looked.
    before: Option<[i64; 2]>,
    /// log₂ of the nearest return to zero so far, in footprints, and how many came about as near.
    nearest: i64,
    returns: u64,
    /// The iteration of the first return at which the orbit could have ended.
    first_usable: Option<u64>,
}

impl EndTest {
    pub fn new(span: Span, pitch_exponent: i64) -> Self {
        Self {
            span,
            pitch_exponent,
            widest: 0,
            lowest: i64::MAX,
            log2_pixel: pitch_exponent,
            before: None,
            nearest: LOG2_LINGERING_FOOTPRINTS + 16,
            returns: 0,
            first_usable: None,
        }
    }

    /// How much of the way from a pixel to the whole plane the footprint has grown.
    pub fn progress(&self) -> f64 {
        (self.widest as f64 / -self.pitch_exponent.min(-1) as f64).min(1.0)
    }

    /// `dz_dz1` is |dZ/dZ₁| one step further on. The test for attraction is far stricter than a
    /// point's, so that every point that still follows the orbit has passed its own.
    #[inline]
    pub fn ending(
        &mut self,
        iteration: u64,
        z: ComplexExp,
        dz_dc: ComplexExp,
        dz_dz1: FloatExp,
    ) -> Option<Ending> {
        self.widest = self.widest.max(dz_dc.exponent);
        if z.exponent < self.lowest {
            self.lowest = z.exponent;
            self.log2_pixel = dz_dc.exponent + dz_dz1.exponent - z.exponent + self.pitch_exponent;
        }
        let log2_iteration = i64::from(iteration.ilog2());
        let footprint = dz_dc.exponent + self.pitch_exponent;
        if z.to_complex().norm_squared() > ESCAPE_RADIUS * ESCAPE_RADIUS {
            Some(Ending::Escapes)
        } else if !dz_dc.is_zero() && self.has_returned(iteration, z.exponent - footprint) {
            Some(Ending::Returns { distance: z.norm() / dz_dc.norm() })
        } else if dz_dz1.exponent + 2 * log2_iteration < 3 * LOG2_INTERIOR_BOUND as i64 {
            Some(Ending::Attracted)
        } else {
            let is_at_limit = match self.span {
                Span::UpTo(limit) | Span::Through(limit) => iteration >= limit,
                Span::Open if iteration >= MAX_ITERATIONS => true,
                Span::Open => iteration >= PATIENCE_STEPS && self.widest < 3 * log2_iteration,
            };
            is_at_limit.then_some(Ending::Unfinished)
        }
    }

    /// Whether it is time to see if the tower can take over, with so many stored `values`.
    #[inline]
    pub fn has_stalled(&mut self, values: usize) -> bool {
        let is_due = !matches!(self.span, Span::Through(_))
            && values >= MIN_STALLED_VALUES
            && values.is_power_of_two()
            && values.ilog2().is_multiple_of(2);
        let is_unchanged = |[widest, lowest]: [i64; 2]| {
            self.widest < widest + LOG2_STALLED_GROWTH
                && (self.lowest == lowest || self.log2_pixel > LOG2_RESOLVED_PIXEL)
        };
        is_due && self.before.replace([self.widest, self.lowest]).is_some_and(is_unchanged)
    }

    /// Whether an orbit that has stalled, and that no tower may end, is given up here.
    pub fn gives_up(&self, iteration: u64) -> bool {
        self.span == Span::Open && iteration >= PATIENCE_STEPS
    }

    #[inline]
    fn has_returned(&mut self, iteration: u64, log2_footprints: i64) -> bool {
        if log2_footprints <= LOG2_RETURN_FOOTPRINTS {
            return true;
        }
        if log2_footprints > self.nearest + 1 {
            return false;
        }
        self.nearest = self.nearest.min(log2_footprints);
        self.returns += 1;
        // Near a cusp every period repeats the same rounding error, so the errors of all returns
        // add up.
        if log2_footprints + i64::from(self.returns.ilog2()) <= LOG2_LINGERING_FOOTPRINTS {
            self.first_usable.get_or_insert(iteration);
        }
        // A nearer return may yet come, and is worth some wait.
        let last = |first: u64| (8 * first).clamp(LINGERING_STEPS, first + PATIENCE_STEPS);
        self.first_usable.is_some_and(|first| iteration >= last(first))
    }
}
