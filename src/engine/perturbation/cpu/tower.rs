//! Kernels for points in the tower, which need no reference.
//! Twin: `shaders/perturbation/tower.wesl`.
//!
//! Each lane has a level of its own, and holds its w there. The lanes step together in *runs*, each
//! by its own coefficients. A lane that goes beyond its level's bounds waits for the run's end, and
//! then changes level.

use super::super::{attracting_cycle, budget};
use super::functions::polynomial;
use super::jump::JumpDisc;
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{INTERIOR_EXPONENT, Pack, PackState, each_lane};
use super::walker::Walker;
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{ESCAPE_RADIUS, Level, LevelRules, MIN_NORM, ROWS};
use fearless_simd::prelude::*;

/// A point takes so many steps between two reviews.
const STEPS_IN_MOVE: f64 = 64.0;
/// What giving some lanes a level's coefficients costs, in plain steps, besides one for each.
const LOADING_STEPS: usize = 8;

/// What each lane's level makes of a step. A lane's rows beyond its own are zero.
pub struct LaneSteps<S: Simd> {
    /// The step is `w² + Σ rows[j]·w²ʲ`. The slopes are the rows' derivatives by d.
    rows: [ComplexLanes<S>; ROWS],
    slopes: [ComplexLanes<S>; ROWS],
    /// How many rows have been written, and how many each lane needs.
    filled: usize,
    needed: Real<S>,
    period: Real<S>,
    /// The bounds on |w|², and on log₂|dz/dz₁|².
    min_size: Real<S>,
    max_size: Real<S>,
    min_growth: Real<S>,
    jump: JumpDisc<S>,
}

impl Kernels<'_> {
    /// The points that start in the cardioid or the largest bulb of some level.
    #[inline(always)]
    pub fn inside<S: Simd>(&self, simd: S, state: &PackState) -> LaneSet {
        let mut inside = 0;
        for rules in &self.lattice.tower.levels {
            let Some(margin) = rules.inside_margin else { continue };
            let centre = ComplexLanes::splat(simd, rules.level.centre());
            let c = centre + self.offset_in(simd, state, rules.level);
            let from_cusp = ComplexLanes { re: c.re - 0.25, ..c };
            let square = from_cusp.norm_squared();
            let cardioid = square * (square + from_cusp.re) - c.im * c.im * 0.25;
            let bulb = ComplexLanes { re: c.re + 1.0, ..c }.norm_squared() - 0.0625;
            let is_inside = cardioid.min(bulb).simd_lt(-margin);
            inside |= lanes_of(is_inside & self.is_within(simd, state, rules.reach));
        }
        inside
    }

    /// Picks the rebased points that may go on in the tower, and gives them their w.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, simd: S, packs: &mut [Pack]) {
        for Pack { state, live, picked } in packs {
            *picked = self.enter_levels(simd, state, *live);
            set(&mut state.budget_used, mask_of(simd, *picked), Real::splat(simd, 1.0));
        }
    }

    /// Takes each point a few steps on, or fewer up to the jump. Picks the points that must go back
    /// to the reference. Returns the cost, in plain steps of a pack.
    #[inline(always)]
    pub fn climb<S: Simd, const DETAIL: bool>(&self, simd: S, packs: &mut [Pack]) -> usize {
        let zero = Real::splat(simd, 0.0);
        let Some(first) = packs.first() else { return 0 };
        let zeros = [ComplexLanes::splat(simd, Complex::ZERO); ROWS];
        let mut steps = LaneSteps {
            rows: zeros,
            slopes: zeros,
            filled: 1,
            needed: zero,
            period: zero,
            min_size: zero,
            max_size: zero,
            min_growth: zero,
            jump: self.jump_disc(simd, &first.state),
        };
        let mut cost = 0;
        for Pack { state, live, picked } in packs {
            let before = load(simd, &state.budget_used);
            let mut left = zero + STEPS_IN_MOVE;
            let mut active = *live;
            let mut changed = *live;
            steps.filled = 1;
            *picked = 0;
            while active != 0 {
                cost += self.load_levels::<S, DETAIL>(simd, state, changed & active, &mut steps);
                let rows = mask_of(simd, active).select(steps.needed, zero).reduce_max() as usize;
                let (stopped, turns) = if rows == 1 && self.lattice.tower.jumps.is_empty() {
                    self.run::<S, DETAIL, true>(simd, state, &steps, (active, rows), &mut left)
                } else {
                    self.run::<S, DETAIL, false>(simd, state, &steps, (active, rows), &mut left)
                };
                cost += turns * rows;

                let size = state.delta.load(simd).mantissa.norm_squared();
                let is_base = load(simd, &state.level).simd_eq(0.0);
                let has_escaped = is_base & size.simd_gt(ESCAPE_RADIUS * ESCAPE_RADIUS);
                let has_contracted = state.log2_dz_dz1_squared(simd).simd_lt(steps.min_growth);
                let is_outside = size.simd_gt(steps.max_size) | size.simd_lt(steps.min_size);
                changed = stopped & lanes_of((is_outside | has_contracted) & !has_escaped);
                let refused = self.change_levels(simd, state, changed);
                *picked |= refused;
                active &= !stopped | changed & !refused & lanes_of(left.simd_gt(0.0));
            }
            self.search(simd, state, *live & !*picked & lanes_of(left.simd_eq(0.0)), before);
        }
        cost
    }

    /// Steps the `active` lanes, which need at most so many `rows`, until enough of them have
    /// stopped. Returns those, and the turns taken. A `PLAIN` run has one row and no jump.
    #[inline(always)]
    fn run<S: Simd, const DETAIL: bool, const PLAIN: bool>(
        &self,
        simd: S,
        state: &mut PackState,
        steps: &LaneSteps<S>,
        (active, rows): (LaneSet, usize),
        left: &mut Real<S>,
    ) -> (LaneSet, usize) {
        let (mut now, pixel) = Walker::<S, DETAIL>::load(state, self.pixel(simd));
        let mut stopped = now;
        let mut walking = active;
        let c = steps.rows[0];
        let by_centre = pixel * steps.slopes[0];
        // Plain steps are so cheap that it does not pay to change some lanes' levels early.
        let enough = if rows == 1 { 0 } else { active.count_ones() / 2 };
        let mut taken = 0;
        let most = mask_of(simd, active).select(*left, Real::splat(simd, f64::MAX)).reduce_min();
        while taken < most as usize {
            let w = now.delta;
            let mut twice = w + w;
            let mut by_offset = by_centre;
            now.delta = ComplexLanes {
                re: w.re.mul_sub(w.re, w.im.mul_sub(w.im, c.re)),
                im: twice.re.mul_add(w.im, c.im),
            };
            if !PLAIN && rows > 1 {
                let v = w * w;
                let (rest, derivative) = polynomial(&steps.rows[1..rows], v);
                now.delta = now.delta + rest;
                now.dz_dz1_squared *= (derivative + 1.0).norm_squared();
                if DETAIL {
                    twice = twice * (derivative + 1.0);
                    by_offset =
                        polynomial(&steps.slopes[1..rows], v).0.times_plus(pixel, by_centre);
                }
            }
            if DETAIL {
                now.dz_dc = twice.times_plus(now.dz_dc, by_offset);
            }
            taken += 1;
            let size = now.delta.norm_squared();
            now.dz_dz1_squared *= size;
            let mut stops = size.simd_gt(steps.max_size) | size.simd_lt(steps.min_size);
            if !PLAIN {
                stops |= steps.jump.holds(now.delta);
            }
            let stopping = lanes_of(stops) & walking;
            if stopping != 0 {
                stopped.take(stopping, now, taken);
                walking &= !stopping;
                if walking.count_ones() <= enough {
                    break;
                }
            }
        }
        stopped.take(walking, now, taken);
        let mask = mask_of(simd, active);
        stopped.store(state, mask);
        let count = stopped.steps.mul_add(steps.period, load(simd, &state.count));
        set(&mut state.count, mask, count);
        (load(simd, &state.budget_used) + stopped.steps).store_array(&mut state.budget_used);
        *left -= stopped.steps;
        (active & (!walking | lanes_of(left.simd_eq(0.0))), taken)
    }

    /// Gives `lanes` the coefficients and the bounds of their levels, and returns the cost.
    #[inline(always)]
    fn load_levels<S: Simd, const DETAIL: bool>(
        &self,
        simd: S,
        state: &PackState,
        mut lanes: LaneSet,
        steps: &mut LaneSteps<S>,
    ) -> usize {
        let tower = &self.lattice.tower;
        let zero = Real::splat(simd, 0.0);
        let nothing = ComplexLanes::splat(simd, Complex::ZERO);
        steps.jump = self.jump_disc(simd, state).or(mask_of(simd, lanes), steps.jump);
        let mut cost = 0;
        while let Some((index, mask)) = take_level(simd, state, &mut lanes) {
            let rules = &tower.levels[index];
            let rows = rules.terms.rows + 1;
            for row in steps.filled..rows {
                steps.rows[row] = nothing;
                steps.slopes[row] = nothing;
            }
            steps.filled = steps.filled.max(rows);
            let offset = self.offset_in(simd, state, rules.level);
            for (row, terms) in rules.rest.terms[..steps.filled].iter().enumerate() {
                let orders = if row == 0 { rules.centre_orders } else { rules.terms.orders };
                let [mut value, mut slope] = [nothing; 2];
                for &term in terms[..if row < rows { orders } else { 0 }].iter().rev() {
                    slope = slope.times_plus(offset, value);
                    value = value.times_plus(offset, ComplexLanes::splat(simd, term));
                }
                steps.rows[row] = value.or(mask, steps.rows[row]);
                if DETAIL {
                    steps.slopes[row] = slope.or(mask, steps.slopes[row]);
                }
            }
            cost += (LOADING_STEPS + rows * rules.terms.orders) / 2;

            let is_exact = self.is_within(simd, state, rules.exact_reach);
            let mut min_size = is_exact.select(zero, zero + MIN_NORM * MIN_NORM);
            if let Some(deeper) = tower.levels.get(index + 1) {
                let is_held = self.is_within(simd, state, deeper.reach);
                min_size = min_size.max(is_held.select(zero + rules.inner_radius.powi(2), zero));
            }
            let min_growth = is_exact.select(zero + f64::MIN, zero + rules.min_growth);
            steps.needed = mask.select(zero + rows as f64, steps.needed);
            steps.period = mask.select(zero + rules.level.period as f64, steps.period);
            steps.min_size = mask.select(min_size, steps.min_size);
            steps.max_size = mask.select(zero + rules.radius.powi(2), steps.max_size);
            steps.min_growth = mask.select(min_growth, steps.min_growth);
        }
        cost
    }

    /// Moves each of `lanes` from its z to the deepest level that holds it, if that admits it.
    /// Returns those that entered.
    #[inline(always)]
    fn enter_levels<S: Simd>(&self, simd: S, state: &mut PackState, mut lanes: LaneSet) -> LaneSet {
        let size = state.delta.load(simd).log2_norm();
        let growth = state.log2_dz_dz1_squared(simd);
        let mut entered = 0;
        for (index, rules) in self.lattice.tower.levels.iter().enumerate().rev() {
            let is_near = size.simd_lt(rules.log2_radius);
            let held = lanes & lanes_of(is_near & self.is_within(simd, state, rules.reach));
            if held == 0 {
                continue;
            }
            lanes &= !held;
            let has_spread = growth.simd_gt(rules.min_growth) & size.simd_gt(rules.log2_min_z());
            let is_exact = self.is_within(simd, state, rules.exact_reach);
            let admitted = held & lanes_of(is_exact | has_spread);
            if admitted != 0 {
                let mask = mask_of(simd, admitted);
                set(&mut state.level, mask, Real::splat(simd, index as f64));
                self.rescale(simd, state, mask, rules.inward);
                entered |= admitted;
            }
        }
        entered
    }

    /// Takes `lanes` out of their levels, and into others where they may. Returns the rest, which
    /// get an error budget that suits how far they now seem to be from the reference.
    #[inline(always)]
    fn change_levels<S: Simd>(&self, simd: S, state: &mut PackState, lanes: LaneSet) -> LaneSet {
        if lanes == 0 {
            return 0;
        }
        let log2_square = state.delta.load(simd).log2_norm() * 2.0;
        let mut log2_pixels = state.log2_dz_dz1_squared(simd).mul_add(-0.5, log2_square);
        let mut leaving = lanes;
        while let Some((index, mask)) = take_level(simd, state, &mut leaving) {
            let rules = &self.lattice.tower.levels[index];
            log2_pixels = mask.select(log2_pixels - rules.log2_pixel, log2_pixels);
            self.rescale(simd, state, mask, rules.outward);
        }
        if self.lattice.tail > 0 {
            self.keep_checkpoint(simd, state, lanes, state.delta.load(simd));
        }
        let refused = lanes & !self.enter_levels(simd, state, lanes);
        let used = exp2(budget::used_on_return(load(simd, &state.tolerance), log2_pixels));
        set(&mut state.budget_used, mask_of(simd, refused), used);
        refused
    }

    /// Marks as interior those of the `lanes` that are due for a search and have an attracting
    /// cycle. They had taken so many steps `before` this move.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, state: &mut PackState, lanes: LaneSet, before: Real<S>) {
        let log2_steps = log2(load(simd, &state.budget_used));
        // An orbit that is attracted, however weakly, spreads no faster than this.
        let is_suspect = state.log2_dz_dz1_squared(simd).simd_lt(log2_steps * 2.0);
        let suspects =
            lanes & lanes_of(is_suspect & log2_steps.floor().simd_gt(log2(before).floor()));
        if suspects != 0 {
            self.search_each(state, suspects, before.to_array());
        }
    }

    #[cold]
    fn search_each(&self, state: &mut PackState, lanes: LaneSet, before: Column) {
        for lane in each_lane(lanes) {
            let rules: &LevelRules = &self.lattice.tower.levels[state.level[lane] as usize];
            let offset = Complex::new(state.offset_re[lane], state.offset_im[lane]);
            let is_exact =
                rules.resolves && offset.norm() * self.lattice.density < rules.exact_reach;
            let offset = offset * rules.level.factor.in_units_of(-self.lattice.exponent);
            let steps = state.budget_used[lane] as u32;
            if is_exact
                && attracting_cycle::is_due(before[lane] as u32, steps)
                && attracting_cycle::exists(rules, offset, steps)
            {
                state.dz_dz1_exponent[lane] = INTERIOR_EXPONENT;
            }
        }
    }

    /// The z of points that are in the tower.
    #[inline(always)]
    pub fn z_in_tower<S: Simd>(&self, simd: S, state: &PackState) -> ComplexExpLanes<S> {
        let w = state.delta.load(simd);
        let mut z = w;
        let mut lanes = lanes_of(load(simd, &state.level).simd_gt(0.0));
        while let Some((index, mask)) = take_level(simd, state, &mut lanes) {
            let ComplexExp { mantissa, exponent } = self.lattice.tower.levels[index].outward[0];
            z = w.times(ComplexExpLanes::splat(simd, mantissa, exponent as f64)).or(mask, z);
        }
        z
    }

    /// Multiplies z and dz/dc by these `factors`.
    #[inline(always)]
    fn rescale<S: Simd>(
        &self,
        simd: S,
        state: &mut PackState,
        mask: LaneMask<S>,
        factors: [ComplexExp; 2],
    ) {
        for (columns, factor) in [(&mut state.delta, factors[0]), (&mut state.dz_dc, factors[1])] {
            let old = columns.load(simd);
            let factor = ComplexExpLanes::splat(simd, factor.mantissa, factor.exponent as f64);
            columns.store(old.times(factor).or(mask, old));
            if !self.detail {
                break;
            }
        }
    }

    #[inline(always)]
    fn is_within<S: Simd>(&self, simd: S, state: &PackState, pixels: f64) -> LaneMask<S> {
        let squared =
            self.offset(simd, state).mantissa.norm_squared() * self.lattice.offsets.density.powi(2);
        squared.simd_lt(pixels * pixels)
    }

    /// The points' offsets d in a level.
    #[inline(always)]
    pub fn offset_in<S: Simd>(&self, simd: S, state: &PackState, level: &Level) -> ComplexLanes<S> {
        let factor = level.factor.in_units_of(-self.lattice.offsets.exponent);
        self.offset(simd, state).mantissa * ComplexLanes::splat(simd, factor)
    }
}

/// The level of the first of `lanes`, and those that share it. They are removed from the set.
#[inline(always)]
fn take_level<S: Simd>(
    simd: S,
    state: &PackState,
    lanes: &mut LaneSet,
) -> Option<(usize, LaneMask<S>)> {
    let level = state.level[each_lane(*lanes).next()?];
    let sharing = *lanes & lanes_of(load(simd, &state.level).simd_eq(level));
    *lanes &= !sharing;
    Some((level as usize, mask_of(simd, sharing)))
}
