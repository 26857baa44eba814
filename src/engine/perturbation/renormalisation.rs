//! Points that need no reference, because `w ← w² + c` itself resolves them.
//!
//! That holds for the whole set in shallow views. It also holds for a deep minibrot, by Douady and
//! Hubbard's renormalisation: one period takes z to `a·z² + b·δc + Z`, which is one such step for
//! `w = a·z` and `c = a·(b·δc + Z)`. A point is iterated in that plane until it leaves the
//! minibrot, and goes on along the reference from there.

use crate::engine::ESCAPE_RADIUS;
use crate::numeric::{Complex, Wide, WideComplex};
use crate::orbit::{Jump, LEAF_STEPS, Orbit};

/// How far below a pixel the error of a step must be.
const GUARD_BITS: i64 = 16;
/// The bits that survive in the coefficients of the longest jumps.
const COEFFICIENT_BITS: i64 = 46;
/// A point has left a minibrot once |w| exceeds this.
const MINIBROT_RADIUS: f64 = 4.0;
/// A minibrot is worth it if it is this many pixels large, and no further from the reference.
const LEAST_PIXELS: f64 = 8.0;
const FURTHEST_PIXELS: f64 = (1 << 14) as f64;
/// Keeps the test for the cardioid and the largest bulb safe in f32.
pub const INSIDE_MARGIN: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Renormalisation {
    /// `c = centre + factor·δc`
    pub centre: Complex,
    pub factor: WideComplex,
    /// Iterations in a step.
    pub period: u32,
    pub radius: f64,
    /// `None` for the whole set.
    pub exit: Option<Exit>,
}

/// What w and its slope are multiplied by to give z and its slope.
#[derive(Clone, Copy)]
pub struct Exit {
    pub z: WideComplex,
    pub slope: WideComplex,
}

impl Renormalisation {
    /// `bits` is the precision of the arithmetic.
    pub fn find(orbit: &Orbit, pitch: Wide, bits: i64) -> Option<Self> {
        if pitch.exponent >= GUARD_BITS - bits {
            let (centre, factor) = (orbit.steps()[1], WideComplex::ONE);
            return Some(Self { centre, factor, period: 1, radius: ESCAPE_RADIUS, exit: None });
        }
        let from_zero = &orbit.jumps[..orbit.jumps.partition_point(|jump| jump.iteration == 0)];
        from_zero.iter().rev().find_map(|jump| Self::in_minibrot(orbit, jump, pitch))
    }

    fn in_minibrot(orbit: &Orbit, lap: &Jump, pitch: Wide) -> Option<Self> {
        let wide = |mantissa: Complex, exponent: i32| WideComplex::new(mantissa, exponent.into());
        let (a, b) = (wide(lap.a, lap.a_exponent), wide(lap.b, lap.b_exponent));
        let landing = &orbit.jumps[lap.next as usize];
        let (centre, factor) = (a * wide(landing.z, landing.z_exponent), a * b);
        let (pitch, radius) = (pitch * factor.norm(), Wide::from(MINIBROT_RADIUS));
        let is_in_sight = pitch * LEAST_PIXELS < Wide::ONE
            && centre.norm() < radius + pitch * FURTHEST_PIXELS
            && !factor.is_zero();

        let furthest = radius + centre.norm();
        let bend = f64::from(lap.strain_u) + 2.0 * (radius.log2() - a.norm().log2());
        let pull = f64::from(lap.strain_c) + furthest.log2() - factor.norm().log2();
        let rounding = furthest.log2() - COEFFICIENT_BITS as f64;
        let error = (bend.max(pull) + 2.0 * radius.log2()).max(rounding);
        let is_exact = error + (GUARD_BITS as f64) < pitch.log2();

        let is_countable =
            (2..=u64::from(u32::MAX) / LEAF_STEPS as u64).contains(&landing.iteration);
        (is_in_sight && is_exact && is_countable).then(|| Self {
            centre: centre.to_complex(),
            factor,
            period: landing.iteration as u32,
            radius: MINIBROT_RADIUS,
            exit: Some(Exit { z: WideComplex::ONE / a, slope: b }),
        })
    }
}
