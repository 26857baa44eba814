//! Kernels for points that need no reference. Twin: `shaders/perturbation/renormalised.wesl`.

use super::super::renormalisation::{LOG2_BUDGET_RESERVE, LOG2_MAX_BUDGET_USED, PlaneRules};
use super::super::{attracting_cycle, budget::LOG2_SHIFT_BUDGET};
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{Pack, PackState, each_lane};
use super::walker::Walker;
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{LEAF_STEPS, RenormalisedPlane};
use fearless_simd::prelude::*;

/// An exponent of |dz/dz₁|² that marks a point as interior at the next review.
pub const INTERIOR_EXPONENT: f64 = -1e9;

impl Kernels<'_> {
    /// Picks the rebased points that may go on in a plane, and gives them their w.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, simd: S, packs: &mut [Pack], into: &PlaneRules) {
        let plane = into.plane;
        let has_exact = into.exact_reach > 0.0;
        let dz_dc = plane.scale / plane.factor;
        for Pack { state, live, picked } in packs {
            let has_spread = state.log2_dz_dz1_squared(simd).simd_gt(into.min_tail_growth);
            *picked = 0;
            if !has_exact && *live & lanes_of(has_spread) == 0 {
                continue;
            }
            let size = state.delta.load(simd).log2_norm();
            let is_exact = self.is_within(simd, state, into.exact_reach);
            let is_tail = self.is_within(simd, state, into.tail_reach)
                & has_spread
                & size.simd_gt(into.entry[0]);
            *picked = *live & lanes_of((is_exact | is_tail) & size.simd_lt(into.entry[1]));
            if *picked == 0 {
                continue;
            }
            let mask = mask_of(simd, *picked);
            if plane.period > 1 {
                self.rescale(simd, state, mask, plane.scale, dz_dc);
            }
            set(&mut state.budget_used, mask, Real::splat(simd, 1.0));
            if !has_exact {
                continue;
            }
            let c = self.renormalised_c(simd, state, plane);
            let from_cusp = ComplexLanes { re: c.re - 0.25, ..c };
            let square = from_cusp.norm_squared();
            let cardioid = square * (square + from_cusp.re) - c.im * c.im * 0.25;
            let bulb = ComplexLanes { re: c.re + 1.0, ..c }.norm_squared() - 0.0625;
            let is_inside = mask & is_exact & cardioid.min(bulb).simd_lt(-into.inside_margin);
            set(&mut state.dz_dz1_exponent, is_inside, Real::splat(simd, INTERIOR_EXPONENT));
        }
    }

    /// Takes a few steps, or fewer up to the passage. Picks the points that must leave the plane. A
    /// `PLAIN` plane has no series and no passage.
    #[inline(always)]
    pub fn iterate_renormalised<S: Simd, const DETAIL: bool, const PLAIN: bool>(
        &self,
        simd: S,
        packs: &mut [Pack],
        within: &PlaneRules,
    ) {
        let plane = within.plane;
        let zero = Real::splat(simd, 0.0);
        let radius_squared = plane.radius * plane.radius;
        for Pack { state, live, picked } in packs {
            let c = self.renormalised_c(simd, state, plane);
            let is_exact = self.is_within(simd, state, within.exact_reach);
            let min_norm_squared = is_exact.select(zero, zero + within.min_norm * within.min_norm);
            let passage = within.crossing.as_ref().filter(|_| !PLAIN);
            let passage = passage.map(|crossing| self.entry_disc(simd, state, plane, crossing));
            let (mut now, pixel) = Walker::<S, DETAIL>::load(state, self.pixel(simd));
            let mut stopped = now;
            let mut walking = *live;
            for taken in 1..=LEAF_STEPS {
                let w = now.delta;
                let mut twice = w + w;
                if PLAIN || plane.terms.is_empty() {
                    now.delta = ComplexLanes {
                        re: w.re.mul_sub(w.re, w.im.mul_sub(w.im, c.re)),
                        im: twice.re.mul_add(w.im, c.im),
                    };
                } else {
                    let v = w * w;
                    let (factor, derivative) = series(&plane.terms, v);
                    now.delta = v.times_plus(factor, c);
                    now.dz_dz1_squared *= derivative.norm_squared();
                    twice = twice * derivative;
                }
                if DETAIL {
                    now.dz_dc = twice.times_plus(now.dz_dc, pixel);
                }
                let size = now.delta.norm_squared();
                now.dz_dz1_squared *= size;
                let mut stops = size.simd_gt(radius_squared) | size.simd_lt(min_norm_squared);
                if let Some(entry_disc) = &passage {
                    stops |= entry_disc.holds(now.delta);
                }
                let stopping = lanes_of(stops) & walking;
                if stopping != 0 {
                    stopped.take(stopping, now, taken);
                    walking &= !stopping;
                    if walking == 0 {
                        break;
                    }
                }
            }
            stopped.take(walking, now, LEAF_STEPS);
            stopped.store(state);
            let count = stopped.steps.mul_add(f64::from(plane.period), load(simd, &state.count));
            count.store_array(&mut state.count);
            let before = load(simd, &state.budget_used);
            let after = before + stopped.steps;
            after.store_array(&mut state.budget_used);

            let size = stopped.delta.norm_squared();
            let log2_growth = state.log2_dz_dz1_squared(simd);
            let mut leaves = size.simd_lt(min_norm_squared)
                | (!is_exact & log2_growth.simd_lt(within.min_tail_growth));
            if plane.period > 1 {
                leaves |= size.simd_gt(radius_squared);
            }
            *picked = *live & lanes_of(leaves);
            // An orbit that is attracted, however weakly, spreads no faster than this.
            let is_suspect = is_exact & log2_growth.simd_lt(log2(after) * 2.0);
            let suspects =
                walking & lanes_of(is_suspect & log2(after).floor().simd_gt(log2(before).floor()));
            if within.resolves && suspects != 0 {
                search(state, suspects, plane, [c.re, c.im, before].map(|lanes| lanes.to_array()));
            }
            if *picked != 0 {
                self.leave(simd, state, *picked, plane);
            }
        }
    }

    /// Gives points their z, and an error budget that suits how far they now seem to be from the
    /// reference. That distance is w² over its derivative by c.
    #[inline(always)]
    fn leave<S: Simd>(
        &self,
        simd: S,
        state: &mut PackState,
        lanes: LaneSet,
        plane: &RenormalisedPlane,
    ) {
        let mask = mask_of(simd, lanes);
        let log2_pixel = plane.factor.exponent + self.lattice.pixel.exponent;
        let log2_footprint = state.log2_dz_dz1_squared(simd).mul_add(0.5, log2_pixel as f64);
        let log2_pixels = state.delta.load(simd).log2_norm() * 2.0 - log2_footprint;
        let log2_used =
            load(simd, &state.tolerance) + log2_pixels + (LOG2_BUDGET_RESERVE - LOG2_SHIFT_BUDGET);
        set(&mut state.budget_used, mask, exp2(log2_used.clamp(0.0, LOG2_MAX_BUDGET_USED)));
        self.rescale(simd, state, mask, ComplexExp::ONE / plane.scale, plane.factor / plane.scale);
    }

    #[inline(always)]
    fn rescale<S: Simd>(
        &self,
        simd: S,
        state: &mut PackState,
        mask: LaneMask<S>,
        z: ComplexExp,
        dz_dc: ComplexExp,
    ) {
        for (columns, factor) in [(&mut state.delta, z), (&mut state.dz_dc, dz_dc)] {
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
        let reach = pixels / self.lattice.density;
        self.offset(simd, state).mantissa.norm_squared().simd_lt(reach * reach)
    }

    #[inline(always)]
    fn renormalised_c<S: Simd>(
        &self,
        simd: S,
        state: &PackState,
        plane: &RenormalisedPlane,
    ) -> ComplexLanes<S> {
        self.moved(simd, state, plane, plane.centre)
    }

    /// `from`, plus the points' offsets in the plane.
    #[inline(always)]
    pub fn moved<S: Simd>(
        &self,
        simd: S,
        state: &PackState,
        plane: &RenormalisedPlane,
        from: Complex,
    ) -> ComplexLanes<S> {
        let factor = ComplexLanes::splat(simd, plane.factor.in_units_of(-self.lattice.exponent));
        self.offset(simd, state).mantissa.times_plus(factor, ComplexLanes::splat(simd, from))
    }
}

/// `1 + terms[0]·v + terms[1]·v² + …`, and the derivative of v times that.
#[inline(always)]
fn series<S: Simd>(terms: &[Complex], v: ComplexLanes<S>) -> (ComplexLanes<S>, ComplexLanes<S>) {
    let simd = v.re.simd;
    let mut sum = ComplexLanes::splat(simd, terms[terms.len() - 1]);
    let mut derivative = sum;
    for &term in terms[..terms.len() - 1].iter().rev().chain(&[Complex::ONE]) {
        sum = sum.times_plus(v, ComplexLanes::splat(simd, term));
        derivative = derivative.times_plus(v, sum);
    }
    (sum, derivative)
}

/// Marks as interior those of the `lanes` that are due for a search and have an attracting cycle.
#[cold]
fn search(
    state: &mut PackState,
    lanes: LaneSet,
    plane: &RenormalisedPlane,
    [re, im, before]: [Column; 3],
) {
    for lane in each_lane(lanes) {
        let c = Complex::new(re[lane], im[lane]);
        let steps = state.budget_used[lane] as u32;
        if attracting_cycle::is_due(before[lane] as u32, steps)
            && attracting_cycle::exists(plane, c, steps / attracting_cycle::SEARCH_PARTS)
        {
            state.dz_dz1_exponent[lane] = INTERIOR_EXPONENT;
        }
    }
}
