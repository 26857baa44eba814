//! Fits a jump's rows to normal forms that were computed on a circle of its parameter.

use super::Jump;
use super::normal_form::NormalForm;
use super::power_series::value;
use crate::numeric::Complex;
use crate::orbit::tower::bivariate::ORDERS;
use crate::orbit::tower::level::StepMap;
use rayon::prelude::*;
use std::f64::consts::TAU;

pub const SAMPLES: usize = 2 * ORDERS;
/// A circle of y is examined at so many points for each term of ψ, and at least at the second
/// number. That is a prime, so that no number of petals lines up with them.
const POINTS_PER_TERM: usize = 2;
const MIN_POINTS: usize = 131;

/// The forms at the parameters of a circle, if each of them exists.
pub fn sample(
    radius: f64,
    form: impl Fn(Complex) -> Option<NormalForm> + Sync,
) -> Option<Vec<NormalForm>> {
    (0..SAMPLES).into_par_iter().map(|at| form(sample_turn(at) * radius)).collect()
}

/// The discrete Fourier transform of each row over the samples. Term k is the coefficient of the
/// kth power of the parameter, times that power of the circle's radius.
pub fn spectra(forms: &[NormalForm]) -> Vec<[Complex; SAMPLES]> {
    let samples = Vec::from_iter(forms.iter().map(NormalForm::rows));
    let turns: [Complex; SAMPLES] = std::array::from_fn(sample_turn);
    let term = |row: usize, order: usize| {
        let part = |at: usize| samples[at][row] * turns[at * order % SAMPLES].conjugate();
        (0..SAMPLES).fold(Complex::ZERO, |sum, at| sum + part(at)) * (SAMPLES as f64).recip()
    };
    (0..samples[0].len()).map(|row| std::array::from_fn(|order| term(row, order))).collect()
}

fn sample_turn(sample: usize) -> Complex {
    Complex::from_degrees(360.0 * sample as f64 / SAMPLES as f64)
}

pub fn circle(radius: f64, count: usize) -> impl Iterator<Item = Complex> {
    (0..count).map(move |at| Complex::new(0.0, TAU * at as f64 / count as f64).exp() * radius)
}

impl Jump {
    pub(super) fn fit(&mut self, forms: &[NormalForm], radius: f64) {
        let row = |spectrum: [Complex; SAMPLES]| {
            std::array::from_fn(|order| spectrum[order] * radius.powi(-(order as i32)))
        };
        self.rows = spectra(forms).into_iter().map(row).collect();
        self.time_terms = forms[0].time.len() - 1;
    }

    pub(super) fn form_at(&self, parameter: Complex) -> NormalForm {
        let rows = Vec::from_iter(self.rows.iter().map(|row| value(row, parameter)));
        let form = NormalForm::from_rows(&rows, self.time_terms);
        let factor = if self.passage.is_some() { parameter } else { Complex::ONE };
        NormalForm { rate: form.rate * factor, ..form }
    }

    /// Fits the `forms` again, with y in units of `exit`. The unit of x becomes the radius of the
    /// largest disc that ψ fills from within |y| = `entry`. An orbit turns about the cycle, and so
    /// meets that disc soon after it is within that |y|. Terms below `negligible` are dropped.
    pub(super) fn rescale(
        &mut self,
        mut forms: Vec<NormalForm>,
        radius: f64,
        [entry, exit]: [f64; 2],
        negligible: f64,
    ) {
        let outward = self.form_at(Complex::ZERO).outward;
        let points = circle(entry, MIN_POINTS.max(POINTS_PER_TERM * outward.len()));
        let pairs = points.map(|y| [y, value(&outward, y)]);
        let nearest = pairs.min_by(|a, b| a[1].norm().total_cmp(&b[1].norm()));
        let [y, x] = nearest.expect("a circle has points");
        for form in &mut forms {
            form.rescale(x.norm(), exit, self.petals());
        }
        for series in [|form| &mut form.time, |form| &mut form.outward]
            as [fn(&mut NormalForm) -> &mut Vec<Complex>; 2]
        {
            let shows = |term: &Complex| term.norm() > negligible;
            let last =
                forms.iter_mut().filter_map(|form| series(form).iter().rposition(shows)).max();
            forms.iter_mut().for_each(|form| series(form).truncate(last.unwrap_or(1) + 1));
        }
        self.size *= x.norm();
        self.guess = y / x * (x.norm() / exit);
        self.fit(&forms, radius);
    }

    /// The greatest |w| that one period reaches from where points leave.
    pub(super) fn extent_at_exit(&self, map: &StepMap) -> f64 {
        let form = self.form_at(Complex::ZERO);
        let orbit = |y: Complex| {
            let start = form.point + value(&form.outward, y) * self.size;
            std::iter::successors(Some(start), |&w| Some(map.step(w)[0])).take(self.period)
        };
        let sizes = circle(1.0, MIN_POINTS).flat_map(orbit).map(Complex::norm);
        sizes.max_by(f64::total_cmp).unwrap_or(f64::NAN)
    }
}
