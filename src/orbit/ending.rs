//! Decides where a reference orbit may end.

use super::{ESCAPE_RADIUS, INTERIOR_OCTAVES, MAX_ITERATIONS};
use crate::numeric::{ComplexExp, FloatExp};

/// The orbit may end once it is within two to this power of footprints from zero.
const RETURN_OCTAVES: i64 = 11;
/// The same, for an orbit that circles without coming nearer; 46-bit deltas allow no more.
const LINGERING_OCTAVES: i64 = 34;
/// Shorter orbits are cheap enough to be left to linger.
const LINGERING_STEPS: u64 = 1 << 18;
/// An open-ended orbit that is still hardly spreading after this many steps is given up.
const PATIENCE_STEPS: u64 = 1 << 22;
/// An orbit lingers if dZ/dc grows by fewer octaves while its stored values grow fourfold, from
/// at least so many.
const STALLED_OCTAVES: i64 = 32;
const MIN_STALLED_VALUES: usize = 1 << 10;

/// How far to follow an orbit that does not end by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    UpTo(u64),
    /// The same, but through any gate, for points that do not cross it in a jump.
    Through(u64),
    /// For an automatic iteration limit.
    Open,
}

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
    /// It lingers in a gate, which points cross without it, down to the `finest` pitch.
    Parabolic {
        finest: FloatExp,
    },
    Unfinished,
}

/// Is shown each stored value in turn.
#[derive(Clone)]
pub struct EndTest {
    span: Span,
    pitch_exponent: i64,
    /// The highest exponent of dZ/dc so far.
    widest: i64,
    /// The same when [`Self::has_stalled`] last looked.
    widest_before: Option<i64>,
    /// The nearest return so far, in octaves of footprints, and how many came about as near.
    nearest: i64,
    returns: u64,
    first_usable: Option<u64>,
}

impl EndTest {
    pub fn new(span: Span, pitch_exponent: i64) -> Self {
        let nearest = LINGERING_OCTAVES + 16;
        let (widest_before, first_usable) = (None, None);
        Self { span, pitch_exponent, widest: 0, widest_before, nearest, returns: 0, first_usable }
    }

    /// How much of the way from a pixel to the whole plane the footprint has grown.
    pub fn progress(&self) -> f64 {
        (self.widest as f64 / -self.pitch_exponent.min(-1) as f64).min(1.0)
    }

    /// `slope` is dZ/dc, and `gain` is |dZ/dZ₁| one step further on.
    #[inline]
    pub fn ending(
        &mut self,
        iteration: u64,
        z: ComplexExp,
        slope: ComplexExp,
        gain: FloatExp,
    ) -> Option<Ending> {
        self.widest = self.widest.max(slope.exponent);
        let octaves = i64::from(iteration.ilog2());
        let footprint = slope.exponent + self.pitch_exponent;
        if z.to_complex().norm_squared() > ESCAPE_RADIUS * ESCAPE_RADIUS {
            Some(Ending::Escapes)
        } else if !slope.is_zero() && self.has_returned(iteration, z.exponent - footprint) {
            Some(Ending::Returns { distance: z.norm() / slope.norm() })
        } else if gain.exponent + 2 * octaves < 3 * INTERIOR_OCTAVES as i64 {
            Some(Ending::Attracted)
        } else {
            let is_spent = match self.span {
                Span::UpTo(limit) | Span::Through(limit) => iteration >= limit,
                Span::Open if iteration >= MAX_ITERATIONS => true,
                Span::Open => iteration >= PATIENCE_STEPS && self.widest < 3 * octaves,
            };
            is_spent.then_some(Ending::Unfinished)
        }
    }

    /// Whether it is time to look for a gate, with so many stored `values`.
    #[inline]
    pub fn has_stalled(&mut self, values: usize) -> bool {
        let is_due = !matches!(self.span, Span::Through(_))
            && values >= MIN_STALLED_VALUES
            && values.is_power_of_two()
            && values.ilog2().is_multiple_of(2);
        is_due
            && (self.widest_before.replace(self.widest))
                .is_some_and(|before| self.widest < before + STALLED_OCTAVES)
    }

    /// `octaves` is log₂ of |Z| in footprints.
    #[inline]
    fn has_returned(&mut self, iteration: u64, octaves: i64) -> bool {
        if octaves <= RETURN_OCTAVES {
            return true;
        }
        if octaves > self.nearest + 1 {
            return false;
        }
        self.nearest = self.nearest.min(octaves);
        self.returns += 1;
        // Near a cusp every lap repeats the same rounding error, so the laps count against it.
        if octaves + i64::from(self.returns.ilog2()) <= LINGERING_OCTAVES {
            self.first_usable.get_or_insert(iteration);
        }
        // A nearer return may yet come, and is worth some wait.
        let last = |first: u64| (8 * first).clamp(LINGERING_STEPS, first + PATIENCE_STEPS);
        self.first_usable.is_some_and(|first| iteration >= last(first))
    }
}
