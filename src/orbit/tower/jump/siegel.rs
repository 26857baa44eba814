//! The jumps about a cycle whose map is conjugate to `y ← λ·y` (Koenigs and Siegel).
//!
//! There n periods multiply y by λⁿ, so a point goes straight to where |y| reaches 1. ψ converges
//! up to the edge of the Siegel disc, and what is left between |y| = 1 and that edge has to be
//! iterated. So the less accuracy a point needs, the sooner it is through. There is one jump for
//! any point, and one that reaches several times nearer to the edge, for chaotic points.

use super::cycle::{Jet, NeutralCycle, periodic_point};
use super::fit::{sample, spectra};
use super::normal_form::{Conjugacy, NormalForm};
use super::{Jump, JumpRow};
use crate::numeric::Complex;
use crate::orbit::tower::level::Level;

/// With a faster drift, a jump costs as much as the steps that it saves.
const MAX_DRIFT: f64 = 1.0 / 4096.0;
/// The polynomials serve the points within so many pixels of the centre.
const PIXELS: f64 = (1 << 13) as f64;
/// With finer pixels they serve this much of the drift, so that rounding does not swamp their fit.
const MIN_RANGE_IN_DRIFTS: f64 = 1.0 / 1024.0;
const MIN_TERMS: usize = 32;
/// Points enter at a |y| that is lower than the exit's by this over the number of terms.
const ENTRY_MARGIN: f64 = 2.0;

/// How accurate one of the two jumps is.
struct Accuracy {
    /// The greatest error of ψ, at a share of the way from the cycle to the disc's edge.
    error: fn(f64) -> f64,
    /// The share of the parameter's range on which that holds, and the orders that ψ keeps.
    range: f64,
    orders: usize,
    /// The most terms, as far as a software driver's loops can take them.
    max_terms: usize,
}

/// `docs/internals/tower.md` says which points can afford each.
const ACCURACIES: [Accuracy; 2] = [
    Accuracy { error: |_| 1.0 / (1 << 28) as f64, range: 1.0, orders: 4, max_terms: 1024 },
    // At the golden mean, a depth x from the edge in y is at least about x^1.25 in z.
    Accuracy {
        error: |share| (1.0 - share).powf(1.25).min(1.0 / 256.0) / 16.0,
        range: 1.0 / 8.0,
        orders: 1,
        max_terms: 2048,
    },
];

pub fn at(level: &Level, cycle: &NeutralCycle, pixel: f64) -> Vec<Jump> {
    let Some(accurate) = jump(level, cycle, pixel, &ACCURACIES[0]) else { return Vec::new() };
    let rough = jump(level, cycle, pixel, &ACCURACIES[1]).map(|mut rough| {
        // Its own fit of the multiplier and the cycle holds on only a part of the range.
        let first = JumpRow::Series as usize;
        rough.rows[..first].copy_from_slice(&accurate.rows[..first]);
        rough
    });
    let rough = rough.filter(|rough| rough.size > accurate.size);
    [accurate].into_iter().chain(rough).collect()
}

fn jump(level: &Level, cycle: &NeutralCycle, pixel: f64, accuracy: &Accuracy) -> Option<Jump> {
    let &NeutralCycle { period, point, drift, .. } = cycle;
    let map = level.at(Complex::ZERO);
    let jet = Jet::new(&map, point, period);
    let [speed, rate] = jet.speeds();
    let range = (PIXELS * pixel).max(MIN_RANGE_IN_DRIFTS * drift / rate.norm());
    // The parameter must keep well away from a cusp, where the cycle branches.
    let is_smooth = 16.0 * range * rate.norm() < (Complex::ONE - jet.by_w).norm();
    if drift > MAX_DRIFT || range > level.domain.reach || !is_smooth {
        return None;
    }
    // With n terms a jump costs about 12·n products, and leaves up to 12/(n·drift) periods before
    // the disc's edge.
    let products = period * (map.coefficients().len() - 1);
    let wanted = ((products as f64 / drift).sqrt() as usize).clamp(MIN_TERMS, accuracy.max_terms);
    let conjugacy = Conjugacy::new(&map, point, period, 0, wanted)?;
    let forms = sample(accuracy.range, |parameter| {
        let map = level.at(parameter * range);
        let start = point + speed * parameter * range;
        let [point, multiplier] = periodic_point(&map, start, period, level.domain.radius)?;
        let rate = cycle.log_multiplier + (multiplier / jet.by_w).ln();
        Some(NormalForm { rate, ..conjugacy.form(&map, point) })
    })?;
    let (exit, error) = exit_radius(&forms, accuracy)?;
    let mut jump = Jump {
        level: cycle.level,
        period,
        gap: Complex::ZERO,
        gap_error: 8.0 * f64::EPSILON / (Complex::ONE - jet.by_w).norm().min(1.0),
        linear_error: level.linear_error,
        unit: Complex::ONE * range,
        range: 1.0,
        rows: Vec::new(),
        time_terms: 0,
        size: conjugacy.size,
        extent: 0.0,
        guess: Complex::ONE,
        error: Some(error),
        passage: None,
    };
    jump.fit(&forms, accuracy.range);
    let entry = exit * (1.0 - ENTRY_MARGIN / conjugacy.terms as f64);
    jump.rescale(forms, accuracy.range, [entry, exit], error / 256.0);
    let [_, outward] = jump.series();
    for row in &mut jump.rows[outward] {
        row[accuracy.orders..].fill(Complex::ZERO);
    }
    Some(Jump { extent: jump.extent_at_exit(&map), ..jump })
}

/// The greatest |y| at which ψ is accurate enough, and the error that it is allowed there. Each term
/// errs by the orders that it leaves out, which also show a resonance within the circle of samples.
/// The last eighth of the terms stands for all the higher ones.
fn exit_radius(forms: &[NormalForm], accuracy: &Accuracy) -> Option<(f64, f64)> {
    let spectra = spectra(forms);
    let outward = &spectra[JumpRow::Series as usize..];
    let errors = Vec::from_iter(outward.iter().enumerate().map(|(at, spectrum)| {
        let first = if at >= outward.len() * 7 / 8 { 0 } else { accuracy.orders };
        spectrum[first..].iter().map(|term| term.norm()).sum::<f64>()
    }));
    // By Cauchy's root test on the later terms, which fall as a power besides, the edge is here.
    let later = forms[0].outward.iter().enumerate().skip(outward.len() / 2);
    let roots =
        later.map(|(power, term)| (term.norm() * power as f64).powf(-(power as f64).recip()));
    let edge = roots.fold(f64::MAX, f64::min);
    let is_accurate = |y: f64| {
        errors.iter().rfold(0.0, |sum, error| sum * y + error) <= (accuracy.error)(y / edge)
    };
    let mut bounds = [edge / 256.0, edge];
    for _ in 0..20 {
        let middle = (bounds[0] + bounds[1]) / 2.0;
        bounds[usize::from(!is_accurate(middle))] = middle;
    }
    is_accurate(bounds[0]).then(|| (bounds[0], (accuracy.error)(bounds[0] / edge)))
}
