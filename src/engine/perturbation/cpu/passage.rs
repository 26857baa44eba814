//! Takes points through a [`ParabolicPassage`] at once. Twin: `shaders/perturbation/passage.wesl`.
//!
//! `orbit/plane/passage/normal_form.rs` defines the time t. A point circles between the two cycles,
//! and each turn moves Im t towards zero, until it passes near enough to the passage's edge to
//! leave.

use super::super::renormalisation::{EXIT_ROUNDS, LOG2_MIN_V, PassageRules};
use super::functions::{exponential, logarithm, rough_logarithm};
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{Pack, PackState};
use super::renormalised::INTERIOR_EXPONENT;
use crate::numeric::Complex;
use crate::orbit::{MAX_ITERATIONS, PASSAGE_ORDERS, PassageRow, RenormalisedPlane};
use fearless_simd::prelude::*;
use std::f64::consts::{LN_2, PI, TAU};

/// The disc within which each of a pack's points enters the passage.
pub struct EntryDisc<S: Simd> {
    middle: ComplexLanes<S>,
    size_squared: Real<S>,
}

impl<S: Simd> EntryDisc<S> {
    #[inline(always)]
    pub fn holds(&self, w: ComplexLanes<S>) -> LaneMask<S> {
        (w - self.middle).norm_squared().simd_lt(self.size_squared)
    }
}

/// The normal form of each point.
struct PointForm<'a, S: Simd> {
    crossing: &'a PassageRules<'a>,
    parameter: ComplexLanes<S>,
    tau: ComplexLanes<S>,
    inverse_tau: ComplexLanes<S>,
    b: ComplexLanes<S>,
}

/// The time at some s, less `b·log s`.
struct Time<S: Simd> {
    value: ComplexLanes<S>,
    /// The derivatives of the whole time: by log s, and by τ, times τ².
    rate: ComplexLanes<S>,
    by_tau: ComplexLanes<S>,
}

impl<S: Simd> PointForm<'_, S> {
    /// The value and the derivative of H, φ or φ's inverse, whose `number` is 0, 1 or 2. It uses at
    /// most so many `orders` of the parameter, and for H twice as many terms.
    #[inline(always)]
    fn series(
        &self,
        number: usize,
        x: ComplexLanes<S>,
        orders: usize,
    ) -> (ComplexLanes<S>, ComplexLanes<S>) {
        let PassageRules { passage, row_orders, .. } = self.crossing;
        let first = PassageRow::Series as usize + passage.terms[..number].iter().sum::<usize>();
        let terms = passage.terms[number].min(if number == 0 { 2 * orders } else { usize::MAX });
        let [mut sum, mut derivative] = [ComplexLanes::splat(x.re.simd, Complex::ZERO); 2];
        for at in (first..first + terms).rev() {
            let row = &passage.rows[at][..row_orders[at].min(orders)];
            sum = sum.times_plus(x, coefficient(row, self.parameter));
            derivative = derivative.times_plus(x, sum);
        }
        (sum * x, derivative)
    }

    #[inline(always)]
    fn time(&self, s: ComplexLanes<S>, v: ComplexLanes<S>, orders: usize) -> Time<S> {
        let rise = self.tau * s;
        let weight = self.inverse_tau - self.b;
        let logarithm = logarithm(rise + 1.0, rise);
        let share = rise / (rise + 1.0);
        let (rest, derivative) = self.series(0, v, orders);
        Time {
            value: weight.times_plus(logarithm, rest),
            rate: weight.times_plus(share, self.b - v * derivative),
            by_tau: share - logarithm,
        }
    }
}

#[inline(always)]
fn coefficient<S: Simd>(row: &[Complex], parameter: ComplexLanes<S>) -> ComplexLanes<S> {
    let simd = parameter.re.simd;
    let mut sum = ComplexLanes::splat(simd, row[row.len() - 1]);
    for &term in row[..row.len() - 1].iter().rev() {
        sum = sum.times_plus(parameter, ComplexLanes::splat(simd, term));
    }
    sum
}

impl Kernels<'_> {
    #[inline(always)]
    pub fn entry_disc<S: Simd>(
        &self,
        simd: S,
        state: &PackState,
        plane: &RenormalisedPlane,
        crossing: &PassageRules,
    ) -> EntryDisc<S> {
        let passage = crossing.passage;
        let zero = Real::splat(simd, 0.0);
        let gap = self.moved(simd, state, plane, passage.gap);
        let is_served = gap.norm_squared().simd_le(crossing.widest * crossing.widest);
        EntryDisc {
            middle: ComplexLanes::splat(simd, passage.rows[PassageRow::Point as usize][0]),
            size_squared: is_served.select(zero + passage.size * passage.size, zero),
        }
    }

    #[inline(always)]
    pub fn pick_at_passage<S: Simd>(
        &self,
        simd: S,
        packs: &mut [Pack],
        plane: &RenormalisedPlane,
        crossing: &PassageRules,
    ) {
        for Pack { state, live, picked } in packs {
            let w = state.delta.load(simd).bare();
            *picked = *live & lanes_of(self.entry_disc(simd, state, plane, crossing).holds(w));
        }
    }

    #[inline(always)]
    pub fn cross_passage<S: Simd>(
        &self,
        simd: S,
        state: &mut PackState,
        plane: &RenormalisedPlane,
        crossing: &PassageRules,
    ) {
        let &PassageRules { passage, orders, .. } = crossing;
        let zero = Real::splat(simd, 0.0);
        let petals = passage.petals() as f64;
        let edge = passage.edge;
        let gap = self.moved(simd, state, plane, passage.gap);
        let mut parameter = gap * ComplexLanes::splat(simd, passage.unit.recip());
        if passage.is_cusp() {
            parameter = square_root(parameter);
        }
        let tau =
            parameter * coefficient(&passage.rows[PassageRow::Rate as usize][..orders], parameter);
        let point = coefficient(&passage.rows[PassageRow::Point as usize][..orders], parameter);
        let pole = coefficient(&passage.rows[PassageRow::Pole as usize][..orders], parameter);
        let b = coefficient(&passage.rows[PassageRow::B as usize][..orders], parameter);
        let form = PointForm { crossing, parameter, tau, inverse_tau: tau.recip(), b };

        // A point is interior if either of the two cycles attracts.
        let width = gap.norm_squared().sqrt();
        let doubt = width.recip().mul_add(passage.gap_error, crossing.margin);
        let margin = doubt * form.inverse_tau.norm_squared().sqrt();
        let is_stuck = width.simd_lt(crossing.narrowest);
        let is_interior =
            form.inverse_tau.re.simd_gt(margin) | (b.re - form.inverse_tau.re).simd_gt(margin);
        set(&mut state.dz_dz1_exponent, is_interior & !is_stuck, zero + INTERIOR_EXPONENT);

        let w = state.delta.load(simd).bare();
        let (true_y, inward_derivative) =
            form.series(1, (w - point) * passage.size.recip(), PASSAGE_ORDERS);
        let shift = log2(true_y.norm_squared()).mul_add(-0.5, LOG2_MIN_V / petals);
        let shift = shift.max(0.0).floor();
        let y = true_y.scaled(exp2(shift));
        let mut v = y;
        for _ in 1..passage.petals() {
            v = v * y;
        }
        let s = pole / v;
        let hidden = shift * (petals * LN_2);
        let entry = form.time(s, v, PASSAGE_ORDERS);

        // In the first half of a turn the time is counted from the entrance, and must be moved on.
        let sense = (zero + 1.0).copysign(tau.im);
        let is_first = ((tau * s).im * sense).simd_ge(0.0);
        let first = is_first.select(zero + 1.0, zero);
        let whole_turn = ComplexLanes { re: zero, im: sense * TAU };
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
        let time = ComplexLanes { re: time.re + steps, ..time };

        // The exit is found by Newton's method in log(−s / edge).
        let mut exit_log = rough_logarithm(time * -edge.recip());
        let mut exit = Time { ..entry };
        for round in 0..EXIT_ROUNDS {
            let s = exponential(exit_log) * -edge;
            exit = form.time(s, pole / s, 1 << round);
            exit_log = exit_log + (time - b.times_plus(exit_log, exit.value)) / exit.rate;
        }
        let half_turns = circles_both.select(turns.mul_add(2.0, first), first);
        let swept = exit_log - log_s + ComplexLanes { re: zero, im: half_turns * sense * PI };
        let exit_y = y * exponential(swept * -petals.recip());
        let (x, outward_derivative) = form.series(2, exit_y, PASSAGE_ORDERS);
        let exit_w = x * passage.size + point;

        let iterations = steps * (passage.steps() as f64 * f64::from(plane.period));
        let is_endless = is_stuck | iterations.simd_gt(MAX_ITERATIONS as f64);
        let crosses = steps.simd_gt(0.0) & !is_endless & !is_interior;
        let added =
            is_endless.select(zero + MAX_ITERATIONS as f64, crosses.select(iterations, zero));
        (load(simd, &state.count) + added).store_array(&mut state.count);
        state.delta.store(ComplexExpLanes { mantissa: exit_w.or(crosses, w), exponent: zero });

        // dw/dt at the exit, less a factor that dt/dw at the entrance cancels.
        let outward = outward_derivative * exit_y / exit.rate;
        let ratio = outward * entry.rate * inward_derivative / true_y;
        let dz_dz1_squared = ratio.norm_squared() * exit_w.norm_squared() / w.norm_squared();
        state.set_dz_dz1_squared(
            load(simd, &state.dz_dz1_squared) * crosses.select(dz_dz1_squared, zero + 1.0),
            zero,
        );
        if self.detail {
            // The passage's length changes with c, and so does the place of the cycle.
            let delay = entry.by_tau - exit.by_tau
                + ComplexLanes { re: -hidden, im: (turns + first) * sense * TAU };
            let speed =
                ComplexLanes::splat(simd, passage.rows[PassageRow::Point as usize][1]) * parameter;
            let late = outward * delay * form.inverse_tau * (-passage.size / petals);
            let by_c = (late + speed - speed * ratio) / (gap * passage.power() as f64);
            let dz_dc = state.dz_dc.load(simd);
            let pixel = self.pixel(simd);
            let carried =
                ComplexExpLanes { mantissa: dz_dc.mantissa * ratio, ..dz_dc }.normalised();
            let added = ComplexExpLanes { mantissa: pixel.mantissa * by_c, ..pixel }.normalised();
            state.dz_dc.store(carried.plus(added).or(crosses, dz_dc));
        }
    }
}

/// One of the two square roots.
#[inline(always)]
fn square_root<S: Simd>(z: ComplexLanes<S>) -> ComplexLanes<S> {
    let larger = ((z.norm_squared().sqrt() + z.re.abs()) * 0.5).sqrt();
    let smaller = z.im / (larger + larger);
    ComplexLanes { re: smaller, im: larger }
        .or(z.re.simd_lt(0.0), ComplexLanes { re: larger, im: smaller })
}
