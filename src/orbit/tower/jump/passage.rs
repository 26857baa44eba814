//! Makes the jump through a parabolic passage, and bounds its errors.

use super::cycle::{Jet, NeutralCycle, periodic_point};
use super::fit::{circle, sample};
use super::normal_form::{Conjugacy, NormalForm};
use super::power_series::{root_near, value};
use super::{Jump, Passage};
use crate::numeric::Complex;
use crate::orbit::tower::level::Level;
use std::f64::consts::TAU;

/// The circles of the parameter on which the normal form is sampled, the first that serves.
const SAMPLE_RADII: [f64; 3] = [1.0 / 32.0, 1.0 / 128.0, 1.0 / 512.0];
/// A passage of fewer steps is quicker to iterate.
const MIN_STEPS: f64 = 4096.0;
/// The series in v = y^q diverge, and more terms than the first number gain nothing at the edge.
/// With many petals they keep only the second, since each costs q terms of ψ.
const MAX_TIME_TERMS: usize = 15;
const MIN_TIME_TERMS: usize = 8;
const USUAL_OUTWARD_TERMS: usize = 48;
/// The bounds on a passage's edge, and on the parameter times that.
const EDGES: [f64; 2] = [12.0, 8192.0];
const MAX_CURVATURE: f64 = 0.15;
/// With this error in the time of a passage, no further edge is tried.
const SMALL_ERROR: f64 = 1.0 / (1u64 << 36) as f64;
/// With more than this, a smaller circle of samples is tried.
const FAIR_ERROR: f64 = 1.0 / (1u64 << 30) as f64;
/// With more than this, the passage is iterated.
const MAX_ERROR: f64 = 1.0 / (1u64 << 16) as f64;
/// The time is tested at so many points of a circle. It is a prime, so that few numbers of petals
/// line up with them.
const TESTED_POINTS: usize = 29;

pub fn at(level: &Level, neutral: &NeutralCycle) -> Option<Jump> {
    let cycle = neutral.parabolic(level)?;
    let period = neutral.period;
    let petals = cycle.petals;
    let map = level.at(cycle.offset);
    let jet = Jet::new(&map, cycle.point, period);
    // The parameter is scaled to equal τ at first, and it moves the cycle at this speed.
    let (unit, speed) = if petals == 1 {
        ((jet.by_c * jet.by_ww).recip() * -0.5, jet.by_ww.recip() * -1.0)
    } else {
        let [speed, rate] = jet.speeds();
        let unit = (rate * -((petals * petals) as f64)).recip();
        (unit, speed * unit)
    };
    let gap = cycle.offset * -1.0;
    let passage = Passage { cycle, edge: EDGES[0], error: f64::INFINITY, sensitivity: 0.0 };
    let mut jump = Jump {
        level: neutral.level,
        period,
        gap,
        // Both ends of the gap are rounded, even in a level whose steps have no error.
        gap_error: (8.0 + gap.norm() * 1024.0) * f64::EPSILON,
        linear_error: level.linear_error,
        unit,
        range: MAX_CURVATURE / passage.edge,
        rows: Vec::new(),
        time_terms: 0,
        size: 0.0,
        extent: 0.0,
        guess: Complex::ONE,
        error: None,
        passage: Some(passage),
    };
    let parameter = jump.parameter(gap).norm();
    let is_long = parameter * MIN_STEPS < TAU * jump.steps() as f64 && parameter < jump.range;
    if !is_long {
        return None;
    }
    let time_terms = (USUAL_OUTWARD_TERMS / petals).clamp(MIN_TIME_TERMS, MAX_TIME_TERMS);
    let conjugacy = Conjugacy::new(&map, cycle.point, period, petals, time_terms * petals + 1)?;
    jump.size = conjugacy.size;

    let error_of = |jump: &Jump| jump.passage.map_or(f64::INFINITY, |passage| passage.error);
    let mut best = jump.clone();
    for radius in SAMPLE_RADII.into_iter().take_while(|&radius| parameter < radius) {
        let form = |parameter: Complex| {
            let map = level.at(cycle.offset + jump.gap_at(parameter));
            let start = cycle.point + speed * parameter;
            let [point, _] = periodic_point(&map, start, period, level.domain.radius)?;
            let form = conjugacy.form(&map, point);
            Some(NormalForm { rate: form.rate / parameter, ..form })
        };
        let Some(forms) = sample(radius, form) else { continue };
        let trial = with_edge(jump.clone(), passage, level, forms, radius);
        if error_of(&trial) < error_of(&best) {
            best = trial;
        }
        if error_of(&best) < FAIR_ERROR {
            break;
        }
    }
    if error_of(&best) > MAX_ERROR || parameter > best.range {
        return None;
    }
    let way_in = follow_in(&mut best, level)?;
    Some(Jump { extent: way_in.max(best.extent_at_exit(&map)), ..best })
}

/// Takes the nearest edge at which the time is accurate, and scales the series to it.
fn with_edge(
    mut jump: Jump,
    mut passage: Passage,
    level: &Level,
    forms: Vec<NormalForm>,
    radius: f64,
) -> Jump {
    jump.fit(&forms, radius);
    let form = jump.form_at(Complex::ZERO);
    let y_at = |s: f64| (form.pole.norm() / s).powf((passage.cycle.petals as f64).recip());
    let mut edge = EDGES[0].max(6.0 * form.b.norm()).max(2.0 * MAX_CURVATURE / radius);
    while edge < EDGES[1] && passage.error > SMALL_ERROR {
        let parameter = Complex::new(0.0, MAX_CURVATURE / edge);
        let error = error_at(&jump, &passage, level, y_at(0.75 * edge), parameter) * edge;
        if error < passage.error / 4.0 {
            passage.error = error;
            passage.edge = edge;
        }
        edge *= 1.25;
    }
    jump.rescale(forms, radius, [2.0 * passage.edge, passage.edge].map(y_at), f64::EPSILON);
    Jump { range: MAX_CURVATURE / passage.edge, passage: Some(passage), ..jump }
}

/// The greatest error in one unit of time, by iterating from a circle of y.
fn error_at(jump: &Jump, passage: &Passage, level: &Level, radius: f64, parameter: Complex) -> f64 {
    let form = jump.form_at(parameter);
    let map = level.at(passage.cycle.offset + jump.gap_at(parameter));
    let error = |y: Complex| {
        let start = form.point + value(&form.outward, y) * jump.size;
        let end = (0..jump.steps()).fold(start, |w, _| map.step(w)[0]);
        let after = root_near(&form.outward, (end - form.point) * jump.size.recip(), y);
        (form.time_between(y, after, passage.cycle.petals) - Complex::ONE).norm().abs()
    };
    circle(radius, TESTED_POINTS).map(error).max_by(f64::total_cmp).unwrap_or(f64::NAN)
}

/// Follows the orbit of zero to the passage, and sums its errors into the sensitivity. Returns its
/// greatest |w|, unless it does not get there.
fn follow_in(jump: &mut Jump, level: &Level) -> Option<f64> {
    let steps = jump.steps();
    let passage = jump.passage.as_mut()?;
    let map = level.at(Complex::ZERO);
    let mut w = Complex::ZERO;
    let mut error = 0.0;
    let mut extent: f64 = 0.0;
    for _ in 0..(256.0 * passage.edge) as usize * steps {
        let [next, slope, _] = map.step(w);
        w = next;
        error = error * slope.norm() + 1.0;
        extent = extent.max(w.norm());
        if (w - passage.cycle.point).norm() < jump.size {
            // The way out adds as much again.
            let per_distance = 2.0 * passage.edge * passage.cycle.petals as f64 / jump.size;
            passage.sensitivity = 2.0 * error * per_distance;
            return Some(extent);
        }
    }
    None
}

impl Jump {
    /// The error in the time of the centre's passage, with each step erring by `noise`.
    pub fn time_error(&self, noise: f64) -> f64 {
        self.passage.map_or(0.0, |passage| {
            let duration = TAU / self.parameter(self.gap).norm();
            passage.error
                + noise * passage.sensitivity
                + duration * (noise + self.gap_error / self.gap.norm())
        })
    }

    /// The greatest gap at which a crossing errs by less than a `shift` of d would change it. A
    /// passage magnifies that shift, so it resolves pixels that its level does not.
    pub fn exact_gap(&self, shift: f64, noise: f64) -> f64 {
        self.passage.filter(|_| self.gap_error <= shift).map_or(0.0, |passage| {
            let error = passage.error + noise * passage.sensitivity;
            let power = self.power() as f64;
            let parameter =
                (TAU * shift / (power * self.unit.norm() * error)).powf((power + 1.0).recip());
            self.gap_at(Complex::ONE * parameter).norm().min(self.widest_gap())
        })
    }
}
