//! Takes points over a [`Jump`]. Twin: `shaders/perturbation/jump.wesl`.
//!
//! `orbit/tower/jump/normal_form.rs` defines y, and a passage's time t. There a point circles
//! between the two cycles, and each turn moves Im t towards zero, until it passes near enough to
//! the passage's edge to leave.

use super::super::{ENTRY_ROUNDS, EXIT_ROUNDS, LOG_MIN_V};
use super::functions::{exponential, logarithm, polynomial, rough_logarithm};
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{INTERIOR_EXPONENT, Pack, PackState};
use crate::numeric::Complex;
use crate::orbit::{Jump, JumpRow, JumpRules, MAX_ITERATIONS};
use fearless_simd::prelude::*;
use std::f64::consts::{PI, TAU};

/// The disc from which each point jumps.
#[derive(Clone, Copy)]
pub struct JumpDisc<S: Simd> {
    index: Real<S>,
    middle: ComplexLanes<S>,
    /// The squared radius, which is zero if no jump serves the point.
    size: Real<S>,
}

impl<S: Simd> JumpDisc<S> {
    #[inline(always)]
    pub fn holds(&self, w: ComplexLanes<S>) -> LaneMask<S> {
        (w - self.middle).norm_squared().simd_lt(self.size)
    }

    /// `self` in the lanes of `mask`, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: LaneMask<S>, other: Self) -> Self {
        Self {
            index: mask.select(self.index, other.index),
            middle: self.middle.or(mask, other.middle),
            size: mask.select(self.size, other.size),
        }
    }
}

/// The normal form of each point.
struct PointForm<'a, S: Simd> {
    jump: &'a Jump,
    orders: usize,
    entry_precision: f64,
    parameter: ComplexLanes<S>,
    /// The terms of H and of ψ.
    series: [Vec<ComplexLanes<S>>; 2],
}

/// Where points leave, and after how many units of time.
struct Exit<S: Simd> {
    y: ComplexLanes<S>,
    steps: Real<S>,
    /// The derivatives of log y there: by log y at the entrance, and by the logarithm of the
    /// parameter, or in a linear form by the parameter itself.
    by_entry: ComplexLanes<S>,
    by_parameter: ComplexLanes<S>,
}

/// The time at some s, less `b·log s`.
struct Time<S: Simd> {
    value: ComplexLanes<S>,
    /// The derivatives of the whole time: by log s, and by τ, times τ².
    rate: ComplexLanes<S>,
    by_tau: ComplexLanes<S>,
}

impl Kernels<'_> {
    /// The jump that each point would take from its level.
    #[inline(always)]
    pub fn jump_disc<S: Simd>(&self, simd: S, state: &PackState) -> JumpDisc<S> {
        let zero = Real::splat(simd, 0.0);
        let mut disc =
            JumpDisc { index: zero, middle: ComplexLanes { re: zero, im: zero }, size: zero };
        for (index, rules) in self.lattice.tower.jumps.iter().enumerate() {
            let is_served =
                self.gap(simd, state, rules).norm_squared().simd_le(rules.widest.powi(2))
                    & load(simd, &state.level).simd_eq(rules.level as f64)
                    & state.log2_dz_dz1_squared(simd).simd_gt(rules.min_growth);
            let middle = ComplexLanes::splat(simd, rules.jump.row(JumpRow::Point)[0]);
            let own = JumpDisc {
                index: zero + index as f64,
                middle,
                size: zero + rules.entry_radius.powi(2),
            };
            disc = own.or(is_served, disc);
        }
        disc
    }

    /// Picks the points that are in the disc of the jump with this `index`.
    #[inline(always)]
    pub fn pick_at_jump<S: Simd>(&self, simd: S, packs: &mut [Pack], index: usize) {
        for Pack { state, live, picked } in packs {
            let disc = self.jump_disc(simd, state);
            let is_due =
                disc.holds(state.delta.load(simd).bare()) & disc.index.simd_eq(index as f64);
            *picked = *live & lanes_of(is_due);
        }
    }

    #[inline(always)]
    pub fn jump<S: Simd>(&self, simd: S, Pack { state, live, .. }: &mut Pack, rules: &JumpRules) {
        let jump = rules.jump;
        let zero = Real::splat(simd, 0.0);
        let gap = self.gap(simd, state, rules);
        let form = PointForm::new(simd, rules, gap);
        let point = form.row(JumpRow::Point);
        let w = state.delta.load(simd).bare();
        let (y, inward, has_entered) = form.entrance((w - point) * jump.size.recip(), *live);
        let exit = match jump.passage {
            Some(passage) => form.cross_passage(y, passage.edge, self.lattice.lead(rules)),
            None => form.spiral_out(y),
        };
        let (x, outward) = polynomial(&form.series[1], exit.y);
        let exit_w = x * jump.size + point;

        let period = self.lattice.tower.levels[rules.level].level.period;
        let iterations = exit.steps * (jump.steps() as f64 * period as f64);
        let is_stuck = gap.norm_squared().simd_lt(rules.narrowest.powi(2));
        let is_endless = is_stuck | has_entered & iterations.simd_gt(MAX_ITERATIONS as f64);
        let jumps = has_entered & exit.steps.simd_gt(0.0) & !is_endless;
        let added = is_endless.select(zero + MAX_ITERATIONS as f64, jumps.select(iterations, zero));
        (load(simd, &state.count) + added).store_array(&mut state.count);
        state.delta.store(ComplexExpLanes { mantissa: exit_w.or(jumps, w), exponent: zero });

        let by_log_y = outward * exit.y;
        let ratio = by_log_y * exit.by_entry / (inward * y);
        let dz_dz1_squared = ratio.norm_squared() * exit_w.norm_squared() / w.norm_squared();
        let dz_dz1_squared = jumps.select(dz_dz1_squared, zero + 1.0);
        state.set_dz_dz1_squared(load(simd, &state.dz_dz1_squared) * dz_dz1_squared, zero);
        if self.lattice.julia.is_some() {
            // In a Julia set that has an interior, a point that never leaves is in it.
            set(&mut state.dz_dz1_exponent, is_endless, zero + INTERIOR_EXPONENT);
        }
        if self.lattice.tail > 0 {
            // The tracer cannot jump, so no earlier checkpoint may be left.
            let z = self.z_in_tower(simd, state);
            state.newer.set(jumps, z, load(simd, &state.count), state.log2_dz_dz1_squared(simd));
            state.older.copy(simd, jumps, &state.newer);
        }
        if self.detail {
            // The jump's length changes with c, and so does the place of the cycle.
            let mut speed = ComplexLanes::splat(simd, jump.row(JumpRow::Point)[1]);
            let mut unit = ComplexLanes::splat(simd, jump.unit);
            if jump.passage.is_some() {
                speed = speed * form.parameter;
                unit = gap * jump.power() as f64;
            }
            let by_c = (by_log_y * exit.by_parameter * jump.size + speed - speed * ratio) / unit;
            let dz_dc = state.dz_dc.load(simd);
            let pixel = self.pixel(simd);
            let carried =
                ComplexExpLanes { mantissa: dz_dc.mantissa * ratio, ..dz_dc }.normalised();
            let added = ComplexExpLanes { mantissa: pixel.mantissa * by_c, ..pixel }.normalised();
            state.dz_dc.store(carried.plus(added).or(jumps, dz_dc));
        }
    }

    #[inline(always)]
    fn gap<S: Simd>(&self, simd: S, state: &PackState, rules: &JumpRules) -> ComplexLanes<S> {
        let level = self.lattice.tower.levels[rules.level].level;
        ComplexLanes::splat(simd, rules.jump.gap) + self.offset_in(simd, state, level)
    }
}

impl<'a, S: Simd> PointForm<'a, S> {
    #[inline(always)]
    fn new(simd: S, rules: &JumpRules<'a>, gap: ComplexLanes<S>) -> Self {
        let jump = rules.jump;
        let mut parameter = gap * ComplexLanes::splat(simd, jump.unit.recip());
        if jump.power() == 2 {
            parameter = square_root(parameter);
        }
        let mut series = rules.series.map(|terms| Vec::with_capacity(terms.rows));
        for (number, rows) in jump.series().into_iter().enumerate() {
            for row in &jump.rows[rows] {
                series[number].push(coefficient(&row[..rules.series[number].orders], parameter));
            }
        }
        Self {
            jump,
            orders: rules.orders,
            entry_precision: rules.entry_precision,
            parameter,
            series,
        }
    }

    #[inline(always)]
    fn row(&self, row: JumpRow) -> ComplexLanes<S> {
        coefficient(&self.jump.row(row)[..self.orders], self.parameter)
    }

    /// Inverts ψ by Newton's method. Returns y, the derivative of ψ there, and where it converged.
    #[inline(always)]
    fn entrance(
        &self,
        x: ComplexLanes<S>,
        live: LaneSet,
    ) -> (ComplexLanes<S>, ComplexLanes<S>, LaneMask<S>) {
        let simd = x.re.simd;
        let mut y = x * ComplexLanes::splat(simd, self.jump.guess);
        let mut slope = y;
        let mut is_done = !mask_of(simd, live);
        for _ in 0..ENTRY_ROUNDS {
            let (value, derivative) = polynomial(&self.series[1], y);
            let change = (x - value) / derivative;
            // ψ diverges beyond |y| = 1.
            let next = y + change;
            y = y.or(is_done, next.scaled(next.norm_squared().max(1.0).sqrt().recip()));
            slope = slope.or(is_done, derivative);
            is_done |=
                change.norm_squared().simd_lt(y.norm_squared() * self.entry_precision.powi(2));
            if lanes_of(is_done) == LaneSet::MAX {
                break;
            }
        }
        (y, slope, is_done)
    }

    /// In a linear form, each period multiplies y by λ.
    #[inline(always)]
    fn spiral_out(&self, y: ComplexLanes<S>) -> Exit<S> {
        let simd = y.re.simd;
        let rate = self.row(JumpRow::Rate);
        let steps = (-rough_logarithm(y).re / rate.re.max(1e-30)).floor();
        Exit {
            y: y * exponential(rate.scaled(steps)),
            steps,
            by_entry: ComplexLanes::splat(simd, Complex::ONE),
            by_parameter: ComplexLanes::splat(simd, self.jump.row(JumpRow::Rate)[1]).scaled(steps),
        }
    }

    #[inline(always)]
    fn cross_passage(&self, y: ComplexLanes<S>, edge: f64, lead: f64) -> Exit<S> {
        let zero = Real::splat(y.re.simd, 0.0);
        let petals = self.jump.petals() as f64;
        let tau = self.parameter * self.row(JumpRow::Rate);
        let inverse_tau = tau.recip();
        let pole = self.row(JumpRow::Pole);
        let b = self.row(JumpRow::B);
        let weight = inverse_tau - b;

        // A tiny v is scaled up, and the time that this hides is added back.
        let log_v = logarithm(y, y + -1.0) * petals;
        let hidden = (-log_v.re + LOG_MIN_V).max(0.0);
        let log_v = ComplexLanes { re: log_v.re + hidden, ..log_v };
        let v = exponential(log_v);
        let s = pole / v;
        let entry = self.time([tau, weight, b], s, v);

        // In the first half of a turn the time is counted from the entrance, and must be moved on.
        let sense = (zero + 1.0).copysign(tau.im);
        let is_first = ((tau * s).im * sense).simd_ge(0.0);
        let first = is_first.select(zero + 1.0, zero);
        let whole_turn = ComplexLanes { re: zero, im: sense * TAU };
        let facing = s.scaled(first.mul_add(2.0, -1.0)) * edge.recip();
        let log_s = logarithm(facing, facing + -1.0);
        let half_turn = whole_turn * (inverse_tau - b * 0.5);
        let time =
            b.times_plus(log_s, entry.value) + inverse_tau.scaled(hidden) - half_turn.scaled(first);

        let circles_both = (time.im * sense).simd_lt(0.0);
        let turn = whole_turn * inverse_tau.or(circles_both, weight);
        let progress = (turn.im * (zero + 1.0).copysign(time.im)).max(1e-30);
        let turns = ((time.im.abs() - edge) / progress).max(0.0).ceil();
        let time = time - turn.scaled(turns);
        let steps = (-time.re - (edge + lead)).floor();
        let time = ComplexLanes { re: time.re + steps, ..time };

        // The exit is found by Newton's method in log(−s / edge).
        let mut exit_log = rough_logarithm(time * -edge.recip());
        let mut exit = Time { ..entry };
        for _ in 0..EXIT_ROUNDS {
            let s = exponential(exit_log) * -edge;
            exit = self.time([tau, weight, b], s, pole / s);
            exit_log = exit_log + (time - b.times_plus(exit_log, exit.value)) / exit.rate;
        }
        let half_turns = circles_both.select(turns.mul_add(2.0, first), first);
        let swept = exit_log - log_s + ComplexLanes { re: zero, im: half_turns * sense * PI };
        let delay = entry.by_tau - exit.by_tau
            + ComplexLanes { re: -hidden, im: (turns + first) * sense * TAU };
        Exit {
            y: exponential((log_v - swept) * petals.recip()),
            steps,
            by_entry: entry.rate / exit.rate,
            by_parameter: delay * inverse_tau / exit.rate * -petals.recip(),
        }
    }

    /// The `weight` is 1/τ − b.
    #[inline(always)]
    fn time(
        &self,
        [tau, weight, b]: [ComplexLanes<S>; 3],
        s: ComplexLanes<S>,
        v: ComplexLanes<S>,
    ) -> Time<S> {
        let rise = tau * s;
        let logarithm = logarithm(rise + 1.0, rise);
        let share = rise / (rise + 1.0);
        let (rest, derivative) = polynomial(&self.series[0], v);
        Time {
            value: weight.times_plus(logarithm, rest),
            rate: weight.times_plus(share, b - v * derivative),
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

/// One of the two square roots.
#[inline(always)]
fn square_root<S: Simd>(z: ComplexLanes<S>) -> ComplexLanes<S> {
    let larger = ((z.norm_squared().sqrt() + z.re.abs()) * 0.5).sqrt();
    let smaller = z.im / (larger + larger);
    ComplexLanes { re: smaller, im: larger }
        .or(z.re.simd_lt(0.0), ComplexLanes { re: larger, im: smaller })
}
