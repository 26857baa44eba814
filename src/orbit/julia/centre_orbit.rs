//! Follows the centre of a Julia set's view, until its points have parted from it.
//!
//! The footprint is the pitch times |dZ/dZ₀|. It falls when Z comes near zero, where the orbit
//! repeats the prefixes of the critical one.

use super::JuliaOrbit;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{ComplexExp, FloatExp, power_of_two};
use crate::orbit::builder::{LOG2_FINEST_UNIT, VALUES_BETWEEN_REPORTS};
use crate::orbit::capacity::Capacity;
use crate::orbit::ending::{EndTest, LOG2_RETURN_FOOTPRINTS};
use crate::orbit::exact::{FixedComplex, OrbitGpu};
use crate::orbit::precise::{Checkpoint, PreciseOrbit};
use crate::orbit::precision::bits_for;
use crate::orbit::reference::Reference;
use crate::orbit::rounding::RoundedOrbit;
use crate::orbit::{ESCAPE_RADIUS, Ending, Span};
use crate::view::Centre;

/// An orbit serves the points within two to this power of pixels.
pub const LOG2_SERVED_PIXELS: i64 = 21;

#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub julia: &'a JuliaOrbit,
    pub centre: &'a Centre,
    pub pitch: FloatExp,
    pub span: Span,
    /// The least footprint with which a point of this view, or of a coarser one, is expected to be
    /// rebased.
    pub nearest: FloatExp,
}

pub struct CentreOrbit {
    pub reference: Reference,
    pub ending: Ending,
}

pub enum Outcome {
    Ended(Box<CentreOrbit>),
    /// A point may be rebased with this footprint, for which the critical orbit is too coarse.
    Nearer(FloatExp),
}

/// `prefixes` are those of the critical orbit.
pub fn follow(
    course: Course<'_>,
    prefixes: Reference,
    gpu: Option<&OrbitGpu>,
    control: &Control,
) -> Result<Outcome> {
    let Course { julia, centre, pitch, span, nearest } = course;
    // One pass near zero is the most that a footprint loses, unless the points are attracted.
    let least = pitch * nearest;
    let finest = (least / julia.sensitivity).exponent;
    let start = FixedComplex::from_centre(centre, bits_for(finest));
    let mut rounded = RoundedOrbit::new(&julia.c);
    let z = rounded.set(&start, pitch.exponent + LOG2_FINEST_UNIT);
    let mut reference = prefixes.starting_at(z);
    let ended = |reference, ending| Ok(Outcome::Ended(Box::new(CentreOrbit { reference, ending })));
    if z.norm() <= pitch * power_of_two(LOG2_RETURN_FOOTPRINTS) {
        return ended(reference, Ending::Returns { distance: z.norm() });
    } else if z.norm() > ESCAPE_RADIUS.into() {
        return ended(reference, Ending::Escapes);
    }

    let mut precise = PreciseOrbit::new(&julia.c, finest, gpu);
    precise.resume(Checkpoint { iteration: 0, z: start, dz_dc_exponent: (pitch / least).exponent });
    let mut end_test = EndTest::new(span, pitch.exponent);
    let mut capacity = Capacity::without_forecasts(span);
    let mut dz_dz0 = FloatExp::ONE;
    let mut peak = FloatExp::ONE;
    loop {
        let last = reference.last;
        let transition = reference.transition_from(&last);
        let iteration = transition.iteration;
        dz_dz0 = dz_dz0 * last.z.norm() * transition.dz_dz1 * 2.0;
        peak = peak.max(dz_dz0);
        let footprint = pitch * dz_dz0;
        let unit = footprint.max(least).exponent + LOG2_FINEST_UNIT;
        let z = match transition.prefix.map_or_else(|| rounded.step(unit), |_| None) {
            Some(z) => z,
            None => {
                while precise.iteration() < iteration {
                    precise.advance(
                        iteration,
                        end_test.progress(),
                        &reference.prefixes,
                        control,
                    )?;
                }
                precise.set_dz_dc(ComplexExp::ONE * (footprint / least));
                precise.with_leading_bits(|z| rounded.set(z, unit))
            }
        };
        reference.push(transition, z);

        let rebased_at = footprint.max(z.norm() * power_of_two(-LOG2_SERVED_PIXELS));
        if rebased_at < nearest && nearest > pitch {
            return Ok(Outcome::Nearer(rebased_at));
        }
        // This is the points' own test for the interior, in the form of the Mandelbrot set's.
        let contraction = julia.basin.map_or(FloatExp::ONE, |basin| {
            let unneeded_margin = if basin.may_linger { 1.0 } else { (iteration as f64).powi(2) };
            dz_dz0 * z.norm() * 2.0 / (peak * basin.radius * unneeded_margin)
        });
        let values = reference.steps.last_index();
        let ending = end_test.ending(iteration, z, ComplexExp::ONE * dz_dz0, contraction);
        let gives_up = end_test.has_stalled(values) && end_test.gives_up(iteration);
        if let Some(ending) = ending.or(gives_up.then_some(Ending::Unfinished)) {
            return ended(reference, ending);
        }
        if values.is_multiple_of(VALUES_BETWEEN_REPORTS) {
            control.check()?;
            control.report("reference orbit", end_test.progress());
            capacity.check(&mut reference, &rounded, &end_test, control)?;
        }
    }
}
