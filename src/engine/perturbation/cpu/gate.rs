//! Takes points through a [`Gate`] in one jump. Twin: `shaders/perturbation/gate.wesl`.
//!
//! `orbit/gate/normal_form.rs` defines the time t. A point circles between the two cycles, and
//! each turn moves Im t towards zero, until it passes near enough to the gate's edge to leave.

use super::super::renormalisation::{Crossing, EXIT_ROUNDS, MIN_V_OCTAVES};
use super::functions::{exponential, logarithm, rough_logarithm};
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{Pack, State};
use super::renormalised::NO_GAIN;
use crate::numeric::Complex;
use crate::orbit::{GATE_ORDERS, MAX_ITERATIONS, Plane, Row};
use fearless_simd::prelude::*;
use std::f64::consts::{LN_2, PI, TAU};

/// Where a pack's points enter the gate.
pub struct Mouth<S: Simd> {
    middle: Pair<S>,
    size_squared: Real<S>,
}

impl<S: Simd> Mouth<S> {
    #[inline(always)]
    pub fn holds(&self, w: Pair<S>) -> Mask<S> {
        (w - self.middle).norm_squared().simd_lt(self.size_squared)
    }
}

/// The normal form of each point.
struct Form<'a, S: Simd> {
    crossing: &'a Crossing<'a>,
    parameter: Pair<S>,
    tau: Pair<S>,
    inverse_tau: Pair<S>,
    b: Pair<S>,
}

/// The time at some s, less `b·log s`.
struct Time<S: Simd> {
    value: Pair<S>,
    /// The derivatives of the whole time: by log s, and by τ, times τ².
    rate: Pair<S>,
    by_tau: Pair<S>,
}

impl<S: Simd> Form<'_, S> {
    /// The series with this number, and its derivative, from at most so many `orders` of the
    /// parameter, and twice as many terms of H.
    #[inline(always)]
    fn series(&self, number: usize, x: Pair<S>, orders: usize) -> (Pair<S>, Pair<S>) {
        let Crossing { gate, row_orders, .. } = self.crossing;
        let first = Row::Series as usize + gate.terms[..number].iter().sum::<usize>();
        let terms = gate.terms[number].min(if number == 0 { 2 * orders } else { usize::MAX });
        let [mut sum, mut slope] = [Pair::splat(x.re.simd, Complex::ZERO); 2];
        for at in (first..first + terms).rev() {
            let row = &gate.rows[at][..row_orders[at].min(orders)];
            sum = sum.times_plus(x, coefficient(row, self.parameter));
            slope = slope.times_plus(x, sum);
        }
        (sum * x, slope)
    }

    #[inline(always)]
    fn time(&self, s: Pair<S>, v: Pair<S>, orders: usize) -> Time<S> {
        let (rise, weight) = (self.tau * s, self.inverse_tau - self.b);
        let (logarithm, share) = (logarithm(rise + 1.0, rise), rise / (rise + 1.0));
        let (rest, slope) = self.series(0, v, orders);
        Time {
            value: weight.times_plus(logarithm, rest),
            rate: weight.times_plus(share, self.b - v * slope),
            by_tau: share - logarithm,
        }
    }
}

#[inline(always)]
fn coefficient<S: Simd>(row: &[Complex], parameter: Pair<S>) -> Pair<S> {
    let simd = parameter.re.simd;
    let mut sum = Pair::splat(simd, row[row.len() - 1]);
    for &term in row[..row.len() - 1].iter().rev() {
        sum = sum.times_plus(parameter, Pair::splat(simd, term));
    }
    sum
}

impl Kernels<'_> {
    #[inline(always)]
    pub fn mouth<S: Simd>(
        &self,
        simd: S,
        state: &State,
        plane: &Plane,
        crossing: &Crossing,
    ) -> Mouth<S> {
        let (gate, zero) = (crossing.gate, Real::splat(simd, 0.0));
        let gap = self.moved(simd, state, plane, gate.gap);
        let is_served = gap.norm_squared().simd_le(crossing.widest * crossing.widest);
        Mouth {
            middle: Pair::splat(simd, gate.rows[Row::Point as usize][0]),
            size_squared: is_served.select(zero + gate.size * gate.size, zero),
        }
    }

    #[inline(always)]
    pub fn pick_at_gate<S: Simd>(
        &self,
        simd: S,
        packs: &mut [Pack],
        plane: &Plane,
        crossing: &Crossing,
    ) {
        for Pack { state, live, picked } in packs {
            let w = state.delta.load(simd).bare();
            *picked = *live & lanes_of(self.mouth(simd, state, plane, crossing).holds(w));
        }
    }

    #[inline(always)]
    pub fn cross_gate<S: Simd>(
        &self,
        simd: S,
        state: &mut State,
        plane: &Plane,
        crossing: &Crossing,
    ) {
        let (&Crossing { gate, orders, .. }, zero) = (crossing, Real::splat(simd, 0.0));
        let (petals, edge) = (gate.petals() as f64, gate.edge);
        let gap = self.moved(simd, state, plane, gate.gap);
        let mut parameter = gap * Pair::splat(simd, gate.unit.recip());
        if gate.is_cusp() {
            parameter = square_root(parameter);
        }
        let tau = parameter * coefficient(&gate.rows[Row::Rate as usize][..orders], parameter);
        let point = coefficient(&gate.rows[Row::Point as usize][..orders], parameter);
        let pole = coefficient(&gate.rows[Row::Pole as usize][..orders], parameter);
        let b = coefficient(&gate.rows[Row::B as usize][..orders], parameter);
        let form = Form { crossing, parameter, tau, inverse_tau: tau.recip(), b };

        // Either cycle may attract.
        let width = gap.norm_squared().sqrt();
        let doubt = width.recip().mul_add(gate.gap_error, crossing.margin);
        let margin = doubt * form.inverse_tau.norm_squared().sqrt();
        let is_stuck = width.simd_lt(crossing.narrowest);
        let is_interior =
            form.inverse_tau.re.simd_gt(margin) | (b.re - form.inverse_tau.re).simd_gt(margin);
        set(&mut state.gain_exponent, is_interior & !is_stuck, zero + NO_GAIN);

        let w = state.delta.load(simd).bare();
        let (true_y, inward_slope) = form.series(1, (w - point) * gate.size.recip(), GATE_ORDERS);
        let octaves = log2(true_y.norm_squared()).mul_add(-0.5, MIN_V_OCTAVES / petals);
        let octaves = octaves.max(0.0).floor();
        let y = true_y.scaled(exp2(octaves));
        let mut v = y;
        for _ in 1..gate.petals() {
            v = v * y;
        }
        let (s, hidden) = (pole / v, octaves * (petals * LN_2));
        let entry = form.time(s, v, GATE_ORDERS);

        // In the first half of a turn the time is counted from the entrance, and must be moved on.
        let sense = (zero + 1.0).copysign(tau.im);
        let is_first = ((tau * s).im * sense).simd_ge(0.0);
        let (first, whole_turn) =
            (is_first.select(zero + 1.0, zero), Pair { re: zero, im: sense * TAU });
        let facing = s.scaled(first.mul_add(2.0, -1.0)) * edge.recip();
        let log_s = logarithm(facing, facing + -1.0);
        let half_turn = whole_turn * (form.inverse_tau - b * 0.5);
        let time = b.times_plus(log_s, entry.value) + form.inverse_tau.scaled(hidden)
            - half_turn.scaled(first);

        let circles_both = (time.im * sense).simd_lt(0.0);
        let turn = whole_turn * form.inverse_tau.or(circles_both, form.inverse_tau - b);
        let progress = (turn.im * (zero + 1.0).copysign(time.im)).max(1e-30);
        let turns = ((time.im.abs() - edge) / progress).max(0.0).ceil();
        let time = time - turn.scaled(turns);
        let steps = (-time.re - edge).floor();
        let time = Pair { re: time.re + steps, ..time };

        // Newton's method in log(−s / edge).
        let mut exit_log = rough_logarithm(time * -edge.recip());
        let mut exit = Time { ..entry };
        for round in 0..EXIT_ROUNDS {
            let s = exponential(exit_log) * -edge;
            exit = form.time(s, pole / s, 1 << round);
            exit_log = exit_log + (time - b.times_plus(exit_log, exit.value)) / exit.rate;
        }
        let half_turns = circles_both.select(turns.mul_add(2.0, first), first);
        let swept = exit_log - log_s + Pair { re: zero, im: half_turns * sense * PI };
        let exit_y = y * exponential(swept * -petals.recip());
        let (x, outward_slope) = form.series(2, exit_y, GATE_ORDERS);
        let exit_w = x * gate.size + point;

        let iterations = steps * (gate.steps() as f64 * f64::from(plane.period));
        let is_endless = is_stuck | iterations.simd_gt(MAX_ITERATIONS as f64);
        let jumps = steps.simd_gt(0.0) & !is_endless & !is_interior;
        let added = is_endless.select(zero + MAX_ITERATIONS as f64, jumps.select(iterations, zero));
        (load(simd, &state.count) + added).store_array(&mut state.count);
        state.delta.store(WidePair { mantissa: exit_w.or(jumps, w), exponent: zero });

        // dw/dt at the exit, less a factor that dt/dw at the entrance cancels.
        let outward = outward_slope * exit_y / exit.rate;
        let ratio = outward * entry.rate * inward_slope / true_y;
        let gain = ratio.norm_squared() * exit_w.norm_squared() / w.norm_squared();
        state.set_gain(load(simd, &state.gain) * jumps.select(gain, zero + 1.0), zero);
        if self.detail {
            // The passage's length changes with c, and so does the place of the cycle.
            let delay = entry.by_tau - exit.by_tau
                + Pair { re: -hidden, im: (turns + first) * sense * TAU };
            let speed = Pair::splat(simd, gate.rows[Row::Point as usize][1]) * parameter;
            let late = outward * delay * form.inverse_tau * (-gate.size / petals);
            let by_c = (late + speed - speed * ratio) / (gap * gate.power() as f64);
            let (slope, pixel) = (state.slope.load(simd), self.pixel(simd));
            let carried = WidePair { mantissa: slope.mantissa * ratio, ..slope }.normalised();
            let added = WidePair { mantissa: pixel.mantissa * by_c, ..pixel }.normalised();
            state.slope.store(carried.plus(added).or(jumps, slope));
        }
    }
}

/// Either root.
#[inline(always)]
fn square_root<S: Simd>(z: Pair<S>) -> Pair<S> {
    let larger = ((z.norm_squared().sqrt() + z.re.abs()) * 0.5).sqrt();
    let smaller = z.im / (larger + larger);
    Pair { re: smaller, im: larger }.or(z.re.simd_lt(0.0), Pair { re: larger, im: smaller })
}
