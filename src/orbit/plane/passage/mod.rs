//! Parabolic passages: the narrows near a parabolic point, which take an orbit thousands of steps.
//!
//! In a Fatou coordinate (Douady and Lavaurs) each of those steps adds one, so a point can cross
//! all at once. The coordinate's coefficients are kept as polynomials in a *parameter* that is zero
//! at the parabolic point, so that one set of them serves every pixel. A point's *gap* is its c′
//! less the parabolic one.

mod calibration;
mod cycle;
mod normal_form;
mod power_series;

use super::RenormalisedPlane;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, FloatExp};
use crate::view::Centre;
use cycle::{Jet, ParabolicCycle, periodic_point};
use normal_form::NormalForm;
use power_series::value;
use rayon::prelude::*;
use std::f64::consts::TAU;

/// The terms of each polynomial. They come from so many samples on a circle, which must be smaller
/// the more petals there are.
pub const PASSAGE_ORDERS: usize = 8;
const SAMPLES: usize = 2 * PASSAGE_ORDERS;
const SAMPLE_RADII: [f64; 3] = [1.0 / 32.0, 1.0 / 128.0, 1.0 / 512.0];
/// A passage of fewer steps is quicker to iterate.
const MIN_STEPS: f64 = 4096.0;
/// With coarser pixels, too few would pass through it.
const MAX_PIXEL: f64 = 1.0 / (1 << 20) as f64;
/// The bounds on a passage's edge, and on the parameter times that.
const EDGES: [f64; 2] = [12.0, 8192.0];
const MAX_CURVATURE: f64 = 0.15;
/// With this error in the time of a passage, no further edge is tried.
const SMALL_ERROR: f64 = 1.0 / (1u64 << 36) as f64;
/// With more than this, a smaller circle of samples is tried.
const FAIR_ERROR: f64 = 1.0 / (1u64 << 30) as f64;
/// With more than this, the passage is iterated.
const MAX_ERROR: f64 = 1.0 / (1u64 << 16) as f64;

/// The first rows of [`ParabolicPassage::rows`]. The series of [`ParabolicPassage::terms`] follow.
#[derive(Clone, Copy)]
pub enum PassageRow {
    /// τ over the parameter.
    Rate,
    Point,
    Pole,
    B,
    Series,
}

#[derive(Clone)]
pub struct ParabolicPassage {
    cycle: ParabolicCycle,
    /// The centre's gap, and a bound on its error.
    pub gap: Complex,
    pub gap_error: f64,
    /// The relative error in how the gap changes with c.
    pub(super) linear_error: f64,
    /// A gap is this times the parameter, or at a cusp times its square.
    pub unit: Complex,
    /// Each row is a coefficient of the [`NormalForm`], as a polynomial in the parameter.
    pub rows: Vec<[Complex; PASSAGE_ORDERS]>,
    /// How many rows H, φ and φ's inverse have, each from its linear term on.
    pub terms: [usize; 3],
    /// Points enter within this distance of the parabolic point, which is also the unit of x.
    pub size: f64,
    /// They leave at about `s = −edge`.
    pub edge: f64,
    /// The error in the time of a passage, and what an error in each step near it adds to that.
    error: f64,
    sensitivity: f64,
}

impl ParabolicPassage {
    /// Gives a passage to the deepest of the `planes` in which the centre lingers.
    pub(in crate::orbit) fn find(
        planes: &mut [RenormalisedPlane],
        centre: &Centre,
        pitch: FloatExp,
        control: &Control,
    ) -> Result<()> {
        for plane in planes.iter_mut().filter(|plane| plane.measure(pitch).to_f64() < MAX_PIXEL) {
            let Some(mut passage) =
                ParabolicCycle::candidates(plane).find_map(|cycle| Self::at(plane, cycle))
            else {
                continue;
            };
            calibration::calibrate(&mut passage, plane, centre, pitch, control)?;
            plane.passage = passage.gap_error.is_finite().then_some(passage);
            break;
        }
        Ok(())
    }

    fn at(plane: &RenormalisedPlane, cycle: ParabolicCycle) -> Option<Self> {
        let jet = Jet::new(plane, cycle.point, cycle.c, cycle.period);
        // The parameter is scaled to equal τ at first, and it moves the cycle at this speed.
        let (unit, speed) = if cycle.petals == 1 {
            ((jet.by_c * jet.by_ww).recip() * -0.5, jet.by_ww.recip() * -1.0)
        } else {
            let speed = jet.by_c / (Complex::ONE - jet.by_w);
            let rate = (jet.by_wc + jet.by_ww * speed) / jet.by_w;
            let unit = (rate * -((cycle.petals * cycle.petals) as f64)).recip();
            (unit, speed * unit)
        };
        let gap = plane.centre - cycle.c;
        let passage = Self {
            cycle,
            gap,
            // Both ends of the gap are rounded, even in a plane whose steps have no error.
            gap_error: 2.0 * plane.constant_error + (8.0 + gap.norm() * 1024.0) * f64::EPSILON,
            linear_error: plane.linear_error,
            unit,
            rows: Vec::new(),
            terms: [0; 3],
            size: 2.0 / jet.by_ww.norm(),
            edge: EDGES[0],
            error: f64::INFINITY,
            sensitivity: 0.0,
        };
        let parameter = passage.parameter(gap).norm();
        let is_long =
            parameter * MIN_STEPS < TAU * passage.steps() as f64 && parameter < passage.range();
        if !is_long || passage.steps() as u64 * u64::from(plane.period) > i32::MAX as u64 {
            return None;
        }
        let mut best = passage.clone();
        for radius in SAMPLE_RADII.into_iter().take_while(|&radius| parameter < radius) {
            let form = |sample: usize| {
                let parameter = sample_turn(sample) * radius;
                let c = cycle.c + passage.gap_at(parameter);
                let point = periodic_point(plane, cycle.point + speed * parameter, c, cycle.period);
                let form = NormalForm::new(plane, &cycle, point, c, passage.size);
                NormalForm { tau: form.tau / parameter, ..form }
            };
            let forms = Vec::from_par_iter((0..SAMPLES).into_par_iter().map(form));
            let mut trial = passage.clone();
            trial.fit(&forms, radius);
            trial.choose_edge(plane, forms, radius);
            if trial.error < best.error {
                best = trial;
            }
            if best.error < FAIR_ERROR {
                break;
            }
        }
        if best.error > MAX_ERROR || parameter > best.range() {
            return None;
        }
        Some(Self { sensitivity: best.sensitivity_in(plane)?, ..best })
    }

    /// Finds the polynomials from the samples, by a discrete Fourier transform.
    fn fit(&mut self, forms: &[NormalForm], radius: f64) {
        let flat = |form: &NormalForm| {
            let first = [form.tau, form.point, form.pole, form.b];
            [&first, &form.time[1..], &form.inward[1..], &form.outward[1..]].concat()
        };
        let samples = Vec::from_iter(forms.iter().map(flat));
        let form = &forms[0];
        let turns: [Complex; SAMPLES] = std::array::from_fn(sample_turn);
        let coefficient = |row: usize, order: usize| {
            let part = |at: usize| samples[at][row] * turns[at * order % SAMPLES].conjugate();
            let sum = (0..SAMPLES).fold(Complex::ZERO, |sum, at| sum + part(at));
            sum * (SAMPLES as f64 * radius.powi(order as i32)).recip()
        };
        let row = |row: usize| std::array::from_fn(|order| coefficient(row, order));
        self.rows = (0..samples[0].len()).map(row).collect();
        self.terms = [&form.time, &form.inward, &form.outward].map(|series| series.len() - 1);
    }

    /// Takes the nearest edge at which the time is accurate, and scales the series to it.
    fn choose_edge(&mut self, plane: &RenormalisedPlane, mut forms: Vec<NormalForm>, radius: f64) {
        let petals = self.cycle.petals;
        let form = self.form_at(Complex::ZERO);
        let y_at = |s: f64| (form.pole.norm() / s).powf((petals as f64).recip());
        let mut edge = EDGES[0].max(6.0 * form.b.norm()).max(2.0 * MAX_CURVATURE / radius);
        while edge < EDGES[1] && self.error > SMALL_ERROR {
            let error = self.error_at(plane, y_at(0.75 * edge), MAX_CURVATURE / edge) * edge;
            if error < self.error / 4.0 {
                self.error = error;
                self.edge = edge;
            }
            edge *= 1.25;
        }
        let entry = circle(y_at(2.0 * self.edge)).map(|y| value(&form.outward, y).norm());
        let x_unit = entry.fold(f64::INFINITY, f64::min);
        let y_unit = y_at(self.edge);
        for form in &mut forms {
            *form = form.clone().rescaled(x_unit, y_unit, petals);
        }
        // Terms that show in no sample only cost time.
        for series in [|form| &mut form.time, |form| &mut form.inward, |form| &mut form.outward]
            as [fn(&mut NormalForm) -> &mut Vec<Complex>; 3]
        {
            let shows = |term: &Complex| term.norm() > f64::EPSILON;
            let last =
                forms.iter_mut().filter_map(|form| series(form).iter().rposition(shows)).max();
            forms.iter_mut().for_each(|form| series(form).truncate(last.unwrap_or(1) + 1));
        }
        self.size *= x_unit;
        self.fit(&forms, radius);
    }

    /// The greatest error in one unit of time, by iterating from a circle of y.
    fn error_at(&self, plane: &RenormalisedPlane, radius: f64, parameter: f64) -> f64 {
        let parameter = Complex::new(0.0, parameter);
        let form = self.form_at(parameter);
        let c = self.cycle.c + self.gap_at(parameter);
        let error = |y: Complex| {
            let start = form.point + value(&form.outward, y) * self.size;
            let end = (0..self.steps()).fold(start, |w, _| plane.step(w, c)[0]);
            let after = value(&form.inward, (end - form.point) * self.size.recip());
            (form.time_between(y, after, self.cycle.petals) - Complex::ONE).norm()
        };
        circle(radius).map(error).max_by(f64::total_cmp).map_or(f64::NAN, f64::abs)
    }

    /// Follows the orbit of zero to the passage, summing its errors. `None` if it does not get
    /// there.
    fn sensitivity_in(&self, plane: &RenormalisedPlane) -> Option<f64> {
        let mut w = Complex::ZERO;
        let mut error = 0.0;
        for _ in 0..(64.0 * self.edge) as usize * self.steps() {
            let [next, slope, _] = plane.step(w, plane.centre);
            w = next;
            error = error * slope.norm() + 1.0;
            if (w - self.cycle.point).norm() < self.size {
                // The way out adds as much again.
                return Some(2.0 * error * 2.0 * self.edge * self.cycle.petals as f64 / self.size);
            }
        }
        None
    }

    fn form_at(&self, parameter: Complex) -> NormalForm {
        let mut values = self.rows.iter().map(|row| value(row, parameter));
        let [rate, point, pole, b] = [(); 4].map(|()| values.next().unwrap_or_default());
        let [time, inward, outward] = (self.terms)
            .map(|count| [Complex::ZERO].into_iter().chain(values.by_ref().take(count)).collect());
        NormalForm { tau: rate * parameter, point, pole, b, time, inward, outward }
    }

    /// How far the cycle's point is from the parabolic one.
    fn drift(&self, parameter: Complex) -> Complex {
        value(&self.rows[PassageRow::Point as usize][1..], parameter) * parameter
    }

    pub fn parameter(&self, gap: Complex) -> Complex {
        if self.is_cusp() { (gap / self.unit).sqrt() } else { gap / self.unit }
    }

    fn gap_at(&self, parameter: Complex) -> Complex {
        self.unit * parameter.powi(self.power())
    }

    /// The power of the parameter to which the gap is proportional.
    pub fn power(&self) -> usize {
        if self.is_cusp() { 2 } else { 1 }
    }

    pub fn is_cusp(&self) -> bool {
        self.cycle.petals == 1
    }

    pub fn petals(&self) -> usize {
        self.cycle.petals
    }

    /// The plane's steps in one unit of time.
    pub fn steps(&self) -> usize {
        self.cycle.period * self.cycle.petals
    }

    /// The greatest parameter that the polynomials serve.
    fn range(&self) -> f64 {
        MAX_CURVATURE / self.edge
    }

    /// The greatest gap at which the passage can be used at all.
    pub fn widest_gap(&self) -> f64 {
        self.gap_at(Complex::ONE * self.range()).norm()
    }

    /// The error in the time of the centre's passage, with each step erring by `noise`.
    pub fn time_error(&self, noise: f64) -> f64 {
        let duration = TAU / self.parameter(self.gap).norm();
        self.error
            + noise * self.sensitivity
            + duration * (noise + self.gap_error / self.gap.norm())
    }

    /// The greatest gap at which a crossing errs by less than a `shift` of c′ would change it. The
    /// passage magnifies that shift, so it resolves pixels that its plane does not.
    pub fn exact_gap(&self, shift: f64, noise: f64) -> f64 {
        if self.gap_error > shift {
            return 0.0;
        }
        let error = self.error + noise * self.sensitivity;
        let power = self.power() as f64;
        let parameter =
            (TAU * shift / (power * self.unit.norm() * error)).powf((power + 1.0).recip());
        self.gap_at(Complex::ONE * parameter).norm().min(self.widest_gap())
    }
}

fn sample_turn(sample: usize) -> Complex {
    Complex::from_degrees(360.0 * sample as f64 / SAMPLES as f64)
}

/// Points on a circle, of a prime count so that no number of petals lines up with them.
fn circle(radius: f64) -> impl Iterator<Item = Complex> {
    (0..29).map(move |at| Complex::new(0.0, TAU * f64::from(at) / 29.0).exp() * radius)
}
