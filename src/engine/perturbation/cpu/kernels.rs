//! The perturbation step for a pack of points: choosing a BLA step, taking it, walking and
//! rebasing.
//! Twin: `shaders/perturbation/kernel.wesl`.
//!
//! All of a pack's points are at the same place in the orbit, so Z is broadcast and never gathered.
//! No lane affects another.

use super::super::{ScaledLattice, budget};
use super::lanes::*;
use super::pack::{Pack, PackState};
use super::walker::Walker;
use crate::engine::ESCAPE_RADIUS;
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{BlaStep, LOG2_INTERIOR_BOUND, SERIES_TERMS};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

const ESCAPE_SQUARED: f64 = ESCAPE_RADIUS * ESCAPE_RADIUS;

pub struct Kernels<'a> {
    pub lattice: &'a ScaledLattice<'a>,
    pub iterations: f64,
    pub detail: bool,
}

/// The extremes, over some points, of the log₂ N_u and log₂ N_c that their budgets allow.
#[derive(Clone, Copy)]
pub struct AllowedRange {
    max_u: f64,
    min_u: f64,
    min_c: f64,
}

impl AllowedRange {
    /// Whether any of the points might take this step.
    pub fn may_fit(self, bla: &BlaStep) -> bool {
        self.max_u > f64::from(bla.log2_nonlinearity_u)
    }

    pub fn all_fit(self, bla: &BlaStep) -> bool {
        self.min_u > f64::from(bla.log2_nonlinearity_u)
            && self.min_c > f64::from(bla.log2_nonlinearity_c)
    }
}

impl Kernels<'_> {
    /// Starts points whose offset columns hold their sites.
    #[inline(always)]
    pub fn start<S: Simd>(&self, simd: S, state: &mut PackState) {
        let lattice = self.lattice;
        let site = self.offset(simd, state).mantissa;
        let [across, up, origin] = [lattice.steps.across, lattice.steps.up, lattice.origin];
        let offset = ComplexLanes {
            re: site.re.mul_add(across.re, site.im.mul_add(up.re, origin.re)),
            im: site.re.mul_add(across.im, site.im.mul_add(up.im, origin.im)),
        };
        offset.re.store_array(&mut state.offset_re);
        offset.im.store_array(&mut state.offset_im);
        let pixels = offset.norm_squared().sqrt().mul_add(lattice.density, lattice.margin);
        budget::tolerance(log2(pixels)).store_array(&mut state.tolerance);
        state.delta.store(ComplexExpLanes::splat(
            simd,
            Complex::ZERO,
            BlaStep::MIN_EXPONENT.into(),
        ));
        state.dz_dc = state.delta;
        state.dz_dz1_squared = [1.0; LANES];
        state.budget_used = [lattice.budget_used; LANES];
        state.dz_dz1_exponent = [0.0; LANES];
        state.count = [0.0; LANES];
        if lattice.tail > 0 {
            state.newer = Zeroable::zeroed();
            state.older = Zeroable::zeroed();
        }
        if let Some(julia) = &lattice.julia {
            let exponent = Real::splat(simd, lattice.exponent as f64);
            state.delta.store(ComplexExpLanes { mantissa: offset, exponent }.normalised());
            state.dz_dc.store(splat(simd, lattice.pixel));
            state.offset_re = [julia.c_offset.mantissa.re; LANES];
            state.offset_im = [julia.c_offset.mantissa.im; LANES];
            state.dz_dz1_exponent = [julia.first_growth; LANES];
            state.peak_growth = state.dz_dz1_exponent;
        }
    }

    /// Takes the exact first step from `place`, and finds how nonlinear a BLA step from there may
    /// be.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &BlaStep) -> AllowedRange {
        let mut max_u = Real::splat(simd, f64::NEG_INFINITY);
        let mut min_u = -max_u;
        let mut min_c = -max_u;
        let twice = reference(simd, place).doubled();
        for Pack { state, live, .. } in packs {
            let delta = state.delta.load(simd);
            let u = twice.plus(delta).times(delta);
            state.u.store(u);
            let log2_used = log2(load(simd, &state.budget_used));
            let allowed = budget::allowed(load(simd, &state.tolerance), log2_used);
            let allowed_u = allowed.by_u - u.log2_norm();
            let allowed_c = allowed.by_c - self.offset(simd, state).log2_norm();
            allowed_u.store_array(&mut state.allowed_u);
            allowed_c.store_array(&mut state.allowed_c);
            let live = mask_of(simd, *live);
            max_u = live.select(max_u.max(allowed_u), max_u);
            min_u = live.select(min_u.min(allowed_u), min_u);
            min_c = live.select(min_c.min(allowed_c), min_c);
        }
        AllowedRange {
            max_u: max_u.reduce_max(),
            min_u: min_u.reduce_min(),
            min_c: min_c.reduce_min(),
        }
    }

    /// Picks the points that may not take this BLA step.
    #[inline(always)]
    pub fn pick_unfit<S: Simd>(&self, simd: S, packs: &mut [Pack], bla: &BlaStep) {
        for Pack { state, live, picked } in packs {
            let fits_u = load(simd, &state.allowed_u).simd_gt(f64::from(bla.log2_nonlinearity_u));
            let fits_c = load(simd, &state.allowed_c).simd_gt(f64::from(bla.log2_nonlinearity_c));
            *picked = *live & !lanes_of(fits_u & fits_c);
        }
    }

    /// Takes a BLA step, for which the points have been [measured](Self::measure).
    #[inline(always)]
    pub fn take_bla_step<S: Simd>(&self, simd: S, packs: &mut [Pack], bla: &BlaStep) {
        let z = reference(simd, bla);
        let a = ComplexExpLanes::splat(simd, bla.a, bla.a_exponent.into());
        let b = ComplexExpLanes::splat(simd, bla.b, bla.b_exponent.into());
        let terms = bla.series.map(|[re, im]| Complex::new(re.into(), im.into()));
        let derivative_terms = std::array::from_fn(|at| terms[at] * (at + 2) as f64);
        let v_exponent = f64::from(bla.log2_nonlinearity_u.floor());
        for Pack { state, live, .. } in packs {
            let delta = state.delta.load(simd);
            let u = state.u.load(simd);
            let mut a_u = a.times(u);
            let mut derivative = a;
            // Where no lane's v shows beside 1, skipping the series changes no bit.
            let shows = (u.log2_norm() + v_exponent).simd_gt(-54.0);
            if lanes_of(shows) & *live != 0 {
                let scale = shows.select(exp2(u.exponent + v_exponent), Real::splat(simd, 0.0));
                let v = u.mantissa.scaled(scale);
                a_u.mantissa = a_u.mantissa * series(simd, &terms, v);
                derivative.mantissa = a.mantissa * series(simd, &derivative_terms, v);
            }
            state.delta.store(a_u.plus(b.times(self.offset(simd, state))).normalised());
            if self.detail {
                let dz_dc = z.plus(delta).doubled().times(state.dz_dc.load(simd));
                state.dz_dc.store(derivative.times(dz_dc).plus(b.times(self.pixel(simd))));
            }
            let slack = budget::slack(
                load(simd, &state.allowed_u) - f64::from(bla.log2_nonlinearity_u),
                load(simd, &state.allowed_c) - f64::from(bla.log2_nonlinearity_c),
            );
            (load(simd, &state.budget_used) + exp2(-slack)).store_array(&mut state.budget_used);
            (load(simd, &state.dz_dz1_squared) * derivative.mantissa.norm_squared())
                .store_array(&mut state.dz_dz1_squared);
            (load(simd, &state.dz_dz1_exponent) + 2.0 * f64::from(bla.a_exponent))
                .store_array(&mut state.dz_dz1_exponent);
        }
    }

    /// Takes single steps through `orbit`, which begins at iteration `start`, and on to the place
    /// after it. Picks and rebases the points that escape or come near zero before that place.
    #[inline(always)]
    pub fn walk<S: Simd, const DETAIL: bool>(
        &self,
        simd: S,
        packs: &mut [Pack],
        orbit: &[Complex],
        start: u64,
    ) {
        for Pack { state, live, picked } in packs {
            let offset = self.offset(simd, state).bare();
            let (mut now, pixel) = Walker::<S, DETAIL>::load(state, self.pixel(simd));
            let mut stopped = now;
            let mut walking = *live;
            let mut reference = ComplexLanes::splat(simd, orbit[0]);
            let mut z = reference + now.delta;
            for taken in 1.. {
                if DETAIL {
                    now.dz_dc = (z + z).times_plus(now.dz_dc, pixel);
                }
                now.delta = (reference + reference + now.delta).times_plus(now.delta, offset);
                let Some(&next) = orbit.get(taken) else { break };
                reference = ComplexLanes::splat(simd, next);
                z = reference + now.delta;
                let size = z.norm_squared();
                now.dz_dz1_squared *= size;
                let leaves = size.simd_lt(now.delta.norm_squared()) | size.simd_gt(ESCAPE_SQUARED);
                let leaving = lanes_of(leaves) & walking;
                if leaving != 0 {
                    stopped.take(leaving, Walker { delta: z, ..now }, taken);
                    walking &= !leaving;
                    if walking == 0 {
                        break;
                    }
                }
            }
            stopped.take(walking, now, orbit.len() - 1);
            stopped.store(state, mask_of(simd, LaneSet::MAX));
            *picked = *live & !walking;
            advance_count(state, mask_of(simd, *picked), stopped.steps + start as i64 as f64);
        }
    }

    /// Completes a BLA step or a walk to `place`. Picks and rebases the points that have escaped or
    /// are near zero there, or all of them at the orbit's end.
    #[inline(always)]
    pub fn arrive<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &BlaStep, ending: bool) {
        let reference = reference(simd, place);
        for Pack { state, live, picked } in packs {
            let own_delta = state.delta.load(simd);
            let scale = own_delta.exponent.max(reference.exponent);
            let delta = own_delta.in_units_of(scale);
            let z = reference.in_units_of(scale) + delta;
            let size = z.norm_squared();

            state.set_dz_dz1_squared(
                load(simd, &state.dz_dz1_squared) * size,
                scale.mul_add(2.0, 2.0),
            );
            if self.detail {
                state.dz_dc.store(state.dz_dc.load(simd).normalised());
            }

            let leaves = size.simd_lt(delta.norm_squared()) | escaped(size, scale);
            *picked = if ending { *live } else { *live & lanes_of(leaves) };
            let steps = Real::splat(simd, place.iteration as i64 as f64);
            if *picked == *live {
                state.delta.store(ComplexExpLanes { mantissa: z, exponent: scale });
                (load(simd, &state.count) + steps).store_array(&mut state.count);
            } else if *picked != 0 {
                let mask = mask_of(simd, *picked);
                state
                    .delta
                    .store(ComplexExpLanes { mantissa: z, exponent: scale }.or(mask, own_delta));
                advance_count(state, mask, steps);
            }
        }
    }

    /// Picks and rebases all the points, which have arrived at `place`.
    #[inline(always)]
    pub fn rebase<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &BlaStep) {
        for Pack { state, live, picked } in packs {
            state.delta.store(reference(simd, place).plus(state.delta.load(simd)));
            (load(simd, &state.count) + place.iteration as i64 as f64)
                .store_array(&mut state.count);
            *picked = *live;
        }
    }

    /// Makes `z` the newer checkpoint of those `lanes` whose last one is a whole tail ago. The older
    /// one is then always far enough from the end.
    #[inline(always)]
    pub fn keep_checkpoint<S: Simd>(
        &self,
        simd: S,
        state: &mut PackState,
        lanes: LaneSet,
        z: ComplexExpLanes<S>,
    ) {
        let count = load(simd, &state.count);
        let age = count - load(simd, &state.newer.iteration);
        let is_due = mask_of(simd, lanes) & age.simd_ge(f64::from(self.lattice.tail));
        state.older.copy(simd, is_due, &state.newer);
        state.newer.set(is_due, z, count, state.log2_dz_dz1_squared(simd));
    }

    /// Returns the lanes that have escaped, that are interior, and that have reached the limit. The
    /// first that holds for a lane counts. The points must be rebased or in the tower.
    #[inline(always)]
    pub fn review<S: Simd>(
        &self,
        simd: S,
        state: &mut PackState,
        is_in_tower: bool,
    ) -> [LaneSet; 3] {
        let z = state.delta.load(simd);
        let count = load(simd, &state.count);
        let growth = state.log2_dz_dz1_squared(simd);
        let is_interior = match &self.lattice.julia {
            None => {
                let steps = if is_in_tower { load(simd, &state.budget_used) } else { count };
                log2(steps).mul_add(4.0, growth).simd_lt(2.0 * LOG2_INTERIOR_BOUND)
            }
            Some(julia) => {
                let before_z = z.log2_norm().min(0.0).mul_add(-2.0, growth);
                let peak = load(simd, &state.peak_growth).max(before_z);
                peak.store_array(&mut state.peak_growth);
                let fall = log2(count.max(1.0)).mul_add(julia.count_power, growth - peak);
                fall.simd_lt(julia.interior_bound)
            }
        };
        let has_escaped = escaped(z.mantissa.norm_squared(), z.exponent);
        [
            lanes_of(has_escaped & count.simd_le(self.iterations)),
            lanes_of(is_interior),
            lanes_of(count.simd_ge(self.iterations)),
        ]
    }

    #[inline(always)]
    pub fn offset<S: Simd>(&self, simd: S, state: &PackState) -> ComplexExpLanes<S> {
        ComplexExpLanes {
            mantissa: ComplexLanes {
                re: load(simd, &state.offset_re),
                im: load(simd, &state.offset_im),
            },
            exponent: Real::splat(simd, self.lattice.offsets.exponent as f64),
        }
    }

    #[inline(always)]
    pub fn pixel<S: Simd>(&self, simd: S) -> ComplexExpLanes<S> {
        splat(simd, self.lattice.offsets.pixel)
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, value: ComplexExp) -> ComplexExpLanes<S> {
    ComplexExpLanes::splat(simd, value.mantissa, value.exponent as f64)
}

#[inline(always)]
fn reference<S: Simd>(simd: S, place: &BlaStep) -> ComplexExpLanes<S> {
    ComplexExpLanes::splat(simd, place.z, place.z_exponent.into())
}

#[inline(always)]
fn escaped<S: Simd>(norm_squared: Real<S>, exponent: Real<S>) -> LaneMask<S> {
    (norm_squared * exp2(exponent + exponent)).simd_gt(ESCAPE_SQUARED)
}

/// `1 + terms[0]·v + terms[1]·v² + …`
#[inline(always)]
fn series<S: Simd>(
    simd: S,
    terms: &[Complex; SERIES_TERMS],
    v: ComplexLanes<S>,
) -> ComplexLanes<S> {
    let mut sum = ComplexLanes::splat(simd, terms[SERIES_TERMS - 1]);
    for &term in terms[..SERIES_TERMS - 1].iter().rev() {
        sum = sum.times_plus(v, ComplexLanes::splat(simd, term));
    }
    sum.times_plus(v, ComplexLanes::splat(simd, Complex::ONE))
}

#[inline(always)]
fn advance_count<S: Simd>(state: &mut PackState, mask: LaneMask<S>, steps: Real<S>) {
    let steps = mask.select(steps, Real::splat(steps.simd, 0.0));
    (load(steps.simd, &state.count) + steps).store_array(&mut state.count);
}
