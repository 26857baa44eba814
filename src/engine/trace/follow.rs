//! Follows one point along the reference orbit, and stops wherever a signal must see it.
//! Twin: `shaders/trace/follow.wesl`.
//!
//! It takes BLA steps under the same [error budget](budget) as the engine. But it may have to stop
//! inside a leaf or at a new minimum of |z|, so each point goes alone, and not in a pack.

use crate::engine::perturbation::{JuliaRules, budget};
use crate::engine::{Checkpoint, ESCAPE_RADIUS};
use crate::numeric::{Complex, ComplexExp, FloatExp, power_of_two};
use crate::orbit::{BlaStep, LEAF_STEPS, Orbit};
use crate::view::Lattice;

/// z² + c itself is used while its rounding is this many bits below a pixel.
const GUARD_BITS: i64 = 20;
/// From a checkpoint it is also used if the pixel has grown that large, for up to so many steps.
pub const MAX_PLAIN_STEPS: u64 = 256;
/// Inside a BLA step, log₂|z| is taken to be within this multiple of the larger of N_u·|u| and
/// N_c·|δc| from log₂|Z|. Each of those bounds its part of |δ / 2Z|, so |δ / Z| is at most about 4
/// times the larger, and moves log₂|z| by about 4 / ln 2 times.
pub const LOG2_Z_PER_NONLINEARITY: f64 = 8.0;
/// A minimum of log₂|z| counts as new only if it is lower by this share. An orbit that circles a
/// repelling cycle has thousands that nearly tie, and each would cost a walk.
pub const TIE: f64 = 1.0 / (1 << 21) as f64;
/// A floor that is above every |z|.
pub const HIGHEST: FloatExp = FloatExp { mantissa: 1.0, exponent: 30 };

/// What the points of a lattice share.
pub struct TracedLattice<'a> {
    orbit: &'a Orbit,
    lattice: Lattice,
    pitch: FloatExp,
    /// The [margin](budget::margin) of the error budget.
    pub margin: f64,
    pub budget_used: f64,
    /// log₂ of the |dz/dz₁|² from which a point needs no reference.
    pub plain_growth: f64,
    pub julia: Option<JuliaRules>,
}

/// What does not change while a point is followed.
pub struct TracedPoint<'a> {
    bla_table: &'a [BlaStep],
    steps: &'a [Complex],
    /// The pitch in c.
    pub pitch: FloatExp,
    /// In a Julia set, the entry at which the point starts and its δ there.
    first: Option<(usize, ComplexExp)>,
    offset: ComplexExp,
    log2_offset: f64,
    /// The [tolerance](budget::tolerance) of the error budget.
    tolerance: f64,
    pub c: Complex,
    budget_used: f64,
    plain_growth: f64,
    is_plain: bool,
}

/// How far a point has come.
#[derive(Clone, Copy)]
pub struct TraceState {
    pub iteration: u64,
    pub z: ComplexExp,
    /// The same with no exponent, so that a step of z² + c need not wait for one.
    pub bare_z: Complex,
    /// dz/dz₁, if it is asked for.
    pub dz_dz1: ComplexExp,
    delta: ComplexExp,
    /// The longest BLA step from here, or else the leaf of which some steps are `taken`.
    entry: usize,
    taken: u32,
    budget_used: f64,
}

/// Where a move must end. It takes one step in any case.
#[derive(Clone, Copy)]
pub struct Stops {
    /// The last iteration at which a BLA step may end.
    pub last_landing: u64,
    /// The last iteration to which a run of single steps may go.
    pub last_step: u64,
    /// A move stops at the first |z| below the floor, and single steps at the first above the
    /// ceiling.
    pub floor: FloatExp,
    pub ceiling: f64,
}

/// |z| at an `iteration` of one point, or where the point escapes if that is sooner.
pub fn modulus_at(orbit: &Orbit, lattice: Lattice, site: [i32; 2], iteration: u64) -> FloatExp {
    let point = TracedLattice::new(orbit, lattice, f64::MANTISSA_DIGITS.into()).of(site);
    let stops = Stops {
        last_landing: iteration,
        last_step: iteration,
        floor: FloatExp::ZERO,
        ceiling: ESCAPE_RADIUS,
    };
    let mut at = point.first_state();
    while at.iteration < iteration && !at.has_escaped() {
        point.advance::<false>(&mut at, &stops);
    }
    at.z.norm()
}

impl<'a> TracedLattice<'a> {
    /// `bits` is the precision of the arithmetic.
    pub fn new(orbit: &'a Orbit, lattice: Lattice, bits: i64) -> Self {
        let pitch = lattice.pitch();
        let julia = JuliaRules::of(orbit, &lattice);
        let margin = budget::margin(orbit, pitch, julia);
        let budget_used = budget::used_at_start(orbit, pitch);
        let c_pitch = julia.map_or(pitch, |julia| julia.c_pitch);
        let plain_growth = 2.0 * (GUARD_BITS - bits - c_pitch.exponent) as f64;
        Self { orbit, lattice, pitch, margin, budget_used, plain_growth, julia }
    }

    pub fn of(&self, site: [i32; 2]) -> TracedPoint<'a> {
        let Self { orbit, pitch, budget_used, plain_growth, julia, .. } = *self;
        let from_reference = self.lattice.offset(site);
        let offset = julia.map_or(from_reference, |_| self.lattice.c_offset);
        let steps = orbit.steps();
        let pixels = (from_reference.norm() / pitch).to_f64() + self.margin;
        TracedPoint {
            bla_table: &orbit.bla_table,
            steps,
            pitch: julia.map_or(pitch, |julia| julia.c_pitch),
            first: julia.map(|julia| (julia.first_entry as usize, from_reference)),
            offset,
            log2_offset: log2_norm(offset),
            tolerance: budget::tolerance(pixels.log2()),
            c: steps[1] + offset.to_complex(),
            budget_used,
            plain_growth,
            is_plain: plain_growth <= 0.0,
        }
    }
}

impl TraceState {
    pub fn has_escaped(&self) -> bool {
        self.bare_z.norm_squared() > ESCAPE_RADIUS * ESCAPE_RADIUS
    }
}

impl TracedPoint<'_> {
    /// The state of an orbit with this point's c that starts from `z`.
    pub fn start(&self, z: ComplexExp) -> TraceState {
        let budget_used = self.budget_used;
        TraceState {
            iteration: 0,
            z,
            bare_z: z.to_complex(),
            dz_dz1: ComplexExp::ONE,
            delta: z,
            entry: 0,
            taken: 0,
            budget_used,
        }
    }

    /// The point's own state at iteration zero.
    fn first_state(&self) -> TraceState {
        let Some((entry, delta)) = self.first else { return self.start(ComplexExp::ZERO) };
        let on_centre = TraceState { entry, ..self.start(delta) };
        let z = self.reference(&on_centre) + delta;
        let is_rebased = self.bla_table[entry].is_ending() || z.norm() < delta.norm();
        if is_rebased { self.start(z) } else { TraceState { entry, delta, ..self.start(z) } }
    }

    /// Takes up a point that escapes at `count`, rebased at a checkpoint.
    pub fn resumed(self, from: Checkpoint, count: u64) -> (Self, TraceState) {
        let mut start = self.first_state();
        if from.iteration > 0 {
            let log2_pixels = 2.0 * log2_norm(from.z) - 0.5 * from.growth - self.pitch.log2();
            let budget_used = budget::used_on_return(self.tolerance, log2_pixels).exp2();
            start = TraceState { iteration: from.iteration, budget_used, ..self.start(from.z) };
        }
        let has_spread =
            from.growth >= self.plain_growth && count - from.iteration <= MAX_PLAIN_STEPS;
        (Self { is_plain: self.is_plain || has_spread, ..self }, start)
    }

    /// Takes one move: the longest BLA step that is accurate and within `stops`, or some single
    /// steps.
    #[inline]
    pub fn advance<const DERIVATIVE: bool>(&self, at: &mut TraceState, stops: &Stops) {
        let most = stops.last_step.saturating_sub(at.iteration).clamp(1, LEAF_STEPS as u64) as u32;
        if self.is_plain {
            multiply_by_first_step::<DERIVATIVE>(at);
            return self.iterate::<DERIVATIVE>(at, stops, most);
        }
        let u = (self.reference(at) + at.z) * at.delta;
        let slack = if at.taken == 0 { self.choose(at, u, stops) } else { None };
        let bla = &self.bla_table[at.entry];
        if slack.is_none() && bla.steps == 0 {
            // The repeat of a prefix has no steps, so the point goes to the prefix itself.
            at.delta = at.z;
            at.entry = 0;
            return;
        }
        multiply_by_first_step::<DERIVATIVE>(at);
        match slack {
            Some(slack) => {
                at.budget_used += f64::from((-slack as f32).exp2());
                self.take::<DERIVATIVE>(at, bla, u);
            }
            None => self.walk::<DERIVATIVE>(at, u, stops, most.min(bla.steps - at.taken)),
        }
        at.z = self.reference(at) + at.delta;
        at.bare_z = at.z.to_complex();
        let own = at.z.in_units_of(at.delta.exponent).norm_squared();
        if own < at.delta.mantissa.norm_squared() || self.bla_table[at.entry].is_ending() {
            at.delta = at.z;
            at.entry = 0;
            at.taken = 0;
        }
    }

    #[inline]
    fn reference(&self, at: &TraceState) -> ComplexExp {
        let bla = &self.bla_table[at.entry];
        match at.taken {
            0 => ComplexExp::new(bla.z, bla.z_exponent.into()),
            taken => self.steps[(bla.first_step + taken) as usize].into(),
        }
    }

    /// Goes down the tree to a BLA step that may be taken, and returns its [slack](budget::slack).
    /// Failing that, it stays at a leaf.
    #[inline]
    fn choose(&self, at: &mut TraceState, u: ComplexExp, stops: &Stops) -> Option<f64> {
        let allowed = budget::allowed(self.tolerance, f64::from((at.budget_used as f32).log2()));
        let log2_u = log2_norm(u);
        let floor = log2_norm(ComplexExp::ONE * stops.floor);
        let floor = floor - TIE * (floor.abs() + 1.0);
        let longest = stops.last_landing.saturating_sub(at.iteration);
        loop {
            let bla = &self.bla_table[at.entry];
            let by_u = log2_u + f64::from(bla.log2_nonlinearity_u);
            let by_c = self.log2_offset + f64::from(bla.log2_nonlinearity_c);
            let slack = budget::slack(allowed.by_u - by_u, allowed.by_c - by_c);
            let stays_high = || {
                let nonlinearity = f64::from((by_u.max(by_c) as f32).exp2());
                f64::from(bla.log2_min_z) - LOG2_Z_PER_NONLINEARITY * nonlinearity > floor
            };
            if slack > 0.0
                && self.bla_table[bla.next as usize].iteration - bla.iteration <= longest
                && (stops.floor.is_zero() || stays_high())
            {
                return Some(slack);
            } else if bla.next as usize == at.entry + 1 {
                return None;
            }
            at.entry += 1;
        }
    }

    #[inline]
    fn take<const DERIVATIVE: bool>(&self, at: &mut TraceState, bla: &BlaStep, u: ComplexExp) {
        let v = u.mantissa * power_of_two(u.exponent + bla.log2_nonlinearity_u.floor() as i64);
        let series = |weight: fn(usize) -> f64| {
            let term = |sum: Complex, (index, &[re, im]): (usize, &[f32; 2])| {
                (sum + Complex::new(re.into(), im.into()) * weight(index)) * v
            };
            Complex::ONE + bla.series.iter().enumerate().rfold(Complex::ZERO, term)
        };
        let [a, b] = bla.coefficients();
        let corrected = ComplexExp { mantissa: u.mantissa * series(|_| 1.0), ..u };
        at.delta = a * corrected + b * self.offset;
        if DERIVATIVE {
            at.dz_dz1 = at.dz_dz1 * a * series(|index| index as f64 + 2.0);
        }
        at.entry = bla.next as usize;
        at.iteration += self.bla_table[at.entry].iteration - bla.iteration;
    }

    /// Takes up to `most` single steps. A signal may force them on a δ of any size, so they are
    /// taken in units of that size.
    #[inline]
    fn walk<const DERIVATIVE: bool>(
        &self,
        at: &mut TraceState,
        u: ComplexExp,
        stops: &Stops,
        most: u32,
    ) {
        let leaf = &self.bla_table[at.entry];
        let exponent = u.exponent.max(self.offset.exponent);
        let scale = power_of_two(exponent);
        let offset = self.offset.in_units_of(exponent);
        let mut delta = u.in_units_of(exponent) + offset;
        let mut dz_dz1 = Complex::ONE;
        let [floor, ceiling] = stops.squares();
        let mut taken = 1;
        for &reference in &self.steps[(leaf.first_step + at.taken) as usize..][1..most as usize] {
            let bare = delta * scale;
            let z = reference + bare;
            let size = z.norm_squared();
            if size < bare.norm_squared() || size < floor || size > ceiling {
                break;
            }
            if DERIVATIVE {
                dz_dz1 = dz_dz1 * (z + z);
            }
            delta = (reference + z) * delta + offset;
            taken += 1;
        }
        if DERIVATIVE {
            at.dz_dz1 = at.dz_dz1 * dz_dz1;
        }
        at.delta = ComplexExp::new(delta, exponent);
        at.iteration += u64::from(taken);
        at.taken += taken;
        if at.taken == leaf.steps {
            at.entry = leaf.next as usize;
            at.taken = 0;
        }
    }

    /// Takes up to `most` steps of z² + c itself.
    #[inline]
    fn iterate<const DERIVATIVE: bool>(&self, at: &mut TraceState, stops: &Stops, most: u32) {
        let step = |Complex { re, im }| Complex::new(re * re - im * im, (re + re) * im) + self.c;
        let mut z = step(at.bare_z);
        let mut dz_dz1 = Complex::ONE;
        let mut taken = 1;
        let [floor, ceiling] = stops.squares();
        while taken < most && (floor..=ceiling).contains(&z.norm_squared()) {
            if DERIVATIVE {
                dz_dz1 = dz_dz1 * (z + z);
            }
            z = step(z);
            taken += 1;
        }
        if DERIVATIVE {
            at.dz_dz1 = at.dz_dz1 * dz_dz1;
        }
        at.z = z.into();
        at.bare_z = z;
        at.iteration += u64::from(taken);
    }
}

impl Stops {
    #[inline]
    fn squares(&self) -> [f64; 2] {
        [self.floor.to_f64(), self.ceiling].map(|bound| bound * bound)
    }
}

#[inline]
fn multiply_by_first_step<const DERIVATIVE: bool>(at: &mut TraceState) {
    if DERIVATIVE && at.iteration > 0 {
        at.dz_dz1 = at.dz_dz1 * at.z * 2.0;
    }
}

#[inline]
fn log2_norm(z: ComplexExp) -> f64 {
    0.5 * f64::from((z.mantissa.norm_squared() as f32).max(1.0).log2()) + z.exponent as f64
}
