//! The two reference orbits of a Julia set, which have the same c.
//!
//! A point starts on the orbit of the view's centre, and is rebased to the *critical* orbit, which
//! is that of zero. That one is a Mandelbrot view's reference orbit, with its cache, its repeats and
//! its tower. `docs/internals/julia.md` derives what it must be good for.

mod centre_orbit;

use super::builder::Milestone;
use super::ending::Purpose;
use super::reference::Reference;
use super::tower::{Places, Tower};
use super::{Ending, Orbit, Reuse, Span, bla_table};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, Decimal, FloatExp, power_of_two};
use crate::view::Centre;
use centre_orbit::{CentreOrbit, Course, LOG2_SERVED_PIXELS, Outcome};

/// The critical orbit is computed for a pitch that is finer than its points need by two to this
/// power. That covers its sensitivity, which is not known beforehand, and some zooming on.
const LOG2_SPARE_PITCH: i64 = -48;
/// The first guess allows the centre's orbit to come nearer to zero than it starts by two to this
/// power.
const LOG2_FIRST_GUESS: i64 = -12;
/// No footprint counts as larger than this, so that squaring one makes it smaller.
const MAX_FOOTPRINT: f64 = 1.0 / 16.0;
/// Where a return's derivative is a, the basin reaches about 1/|a| from zero. This share of that is
/// taken for certain.
const BASIN_SHARE: f64 = 1.0 / 16.0;
/// An orbit that ends near zero is attracted if its multiplier is below this.
const MAX_MULTIPLIER: f64 = 0.25;
/// Every multiple of ¼ outside the Mandelbrot set escapes long before this.
const MIN_PARABOLIC_STEPS: u64 = 1024;

/// What a Julia set's [`Orbit`] has besides a Mandelbrot view's.
pub struct JuliaOrbit {
    pub c: Centre,
    /// The root of the BLA tree of the centre's orbit, or its ending if it has no steps.
    pub first_entry: u32,
    /// How many times more a change of c does than the same change of z₁.
    pub sensitivity: FloatExp,
    /// The least footprint that a point has in its first step on the critical orbit.
    pub least_footprint: FloatExp,
    /// The critical orbit's [drift](Orbit::drift).
    pub critical_drift: FloatExp,
    /// It is `None` unless the set is known to have an interior.
    pub basin: Option<Basin>,
    pub(super) length: u64,
    pub(super) reach: u64,
}

/// The part of the interior that holds zero.
#[derive(Clone, Copy)]
pub struct Basin {
    /// No point that escapes comes nearer to zero than this.
    pub radius: FloatExp,
    /// Whether orbits that escape may pass through a parabolic passage.
    pub may_linger: bool,
}

impl Orbit {
    /// The orbits of a view of the Julia set of `c`.
    pub fn of_julia_set(
        c: &Centre,
        (centre, pitch, mut span): (&Centre, FloatExp, Span),
        milestone: Option<Milestone<'_>>,
        reuse: Reuse<'_>,
        control: &Control,
    ) -> Result<Self> {
        let start = centre.to_complex_exp().norm().min(FloatExp::ONE);
        let guess = start * power_of_two(LOG2_FIRST_GUESS - LOG2_SERVED_PIXELS);
        let mut nearest = guess.max(pitch).min(MAX_FOOTPRINT.into());
        loop {
            let c_pitch = nearest * nearest * power_of_two(LOG2_SPARE_PITCH);
            let (critical, prefixes) =
                Self::of_zero((c, c_pitch, span), Purpose::Julia, milestone, reuse, control)?;
            let prefixes = prefixes.expect("a Julia set's orbit gives its prefixes");
            let julia = JuliaOrbit::of(&critical, nearest * nearest);
            let course = Course { julia: &julia, centre, pitch, span, nearest };
            match centre_orbit::follow(course, prefixes, reuse.gpu, control)? {
                // Doubling the digits bounds the work that is done again.
                Outcome::Nearer(found) => nearest = found.min(nearest * nearest).max(pitch),
                Outcome::Ended(own) => {
                    let orbit = critical.joined(julia, *own, centre, pitch);
                    // A stored plan follows both orbits to its limit, and must get the same ones.
                    if span != Span::Open || orbit.length() <= orbit.reach() {
                        return Ok(orbit);
                    }
                    span = Span::UpTo(orbit.reach());
                }
            }
        }
    }

    /// Puts the centre's orbit after the critical one.
    fn joined(
        mut self,
        julia: JuliaOrbit,
        CentreOrbit { reference, ending }: CentreOrbit,
        centre: &Centre,
        pitch: FloatExp,
    ) -> Self {
        let first_step = self.steps.values.len() as u32;
        self.bla_table.extend(bla_table::build(&reference).into_iter().map(|mut bla| {
            bla.first_step += first_step;
            bla.next += if bla.is_ending() { 0 } else { julia.first_entry };
            bla
        }));
        let Reference { steps, last, .. } = reference;
        self.steps.values.extend(steps.values);
        let length = julia.length.max(last.iteration);
        let reach = julia.reach.min(ending.reach(last.iteration));
        let julia = Some(JuliaOrbit { length, reach, ..julia });
        Self { centre: centre.clone(), pitch, ending, julia, ..self }
    }
}

impl JuliaOrbit {
    /// The change of c that does as much as the least footprint.
    pub fn c_pitch(&self) -> FloatExp {
        self.least_footprint / self.sensitivity
    }

    /// All that the `critical` orbit alone says.
    fn of(critical: &Orbit, least_footprint: FloatExp) -> Self {
        let [whole_a, whole_b] = critical.bla_table[0].coefficients();
        let lows = Places { steps: &critical.steps, bla_table: &critical.bla_table }.record_lows();
        let largest_a = lows.iter().map(|low| low.a.norm()).fold(FloatExp::ONE, FloatExp::max);
        let largest_b = lows.iter().map(|low| low.b.norm()).fold(whole_b.norm(), FloatExp::max);

        let last = critical.steps.get(critical.steps.last_index());
        let is_attracted = match critical.ending {
            Ending::Returns { .. } => (whole_a * last).norm() * 2.0 < MAX_MULTIPLIER.into(),
            ending => ending == Ending::Attracted,
        };
        // An orbit takes too long to show that a cycle attracts very weakly.
        let Tower { levels, jumps, .. } = &critical.tower;
        let is_attracted = is_attracted
            || jumps.iter().any(|jump| jump.attracts(&levels[jump.level], Complex::ZERO));
        let is_parabolic = critical.ending == Ending::Unfinished
            && critical.length() >= MIN_PARABOLIC_STEPS
            && may_be_parabolic(&critical.centre);
        let radius = FloatExp::from(BASIN_SHARE) / largest_a;
        Self {
            c: critical.centre.clone(),
            first_entry: critical.bla_table.len() as u32,
            sensitivity: (largest_b / largest_a.max(whole_a.norm())).max(FloatExp::ONE),
            least_footprint,
            critical_drift: critical.drift(),
            basin: (is_attracted || is_parabolic)
                .then_some(Basin { radius, may_linger: !is_parabolic }),
            length: critical.length(),
            reach: critical.reach(),
        }
    }
}

/// At a parabolic parameter 4c is an algebraic integer (Bousch). So one that decimals can state is
/// a multiple of ¼ in both parts, as are ¼, −¾ and ¼ + ½i.
fn may_be_parabolic(c: &Centre) -> bool {
    let is_quarter = |part: &Decimal| part.places() <= 2 && (part.to_float(64) * 4u32).is_integer();
    is_quarter(&c.re) && is_quarter(&c.im)
}
