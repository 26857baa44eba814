//! Kernels for points that need no reference. Twin: `shaders/perturbation/renormalised.wesl`.

use super::super::renormalisation::{MAX_SPENT_OCTAVES, Renormalisation, SPARE_OCTAVES};
use super::super::{SHIFT_OCTAVES, attracting_cycle};
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{Pack, State, each_lane};
use super::walker::Walker;
use crate::numeric::{Complex, ComplexExp};
use crate::orbit::{LEAF_STEPS, Plane};
use fearless_simd::prelude::*;

/// Marks a point as interior for the next review.
pub const NO_GAIN: f64 = -1e9;

impl Kernels<'_> {
    /// Picks the rebased points that may go on in a plane, and gives them their w.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, simd: S, packs: &mut [Pack], into: &Renormalisation) {
        let (plane, has_exact) = (into.plane, into.exact_reach > 0.0);
        let slope = plane.scale / plane.factor;
        for Pack { state, live, picked } in packs {
            let has_spread = state.gain_octaves(simd).simd_gt(into.tail_gain);
            *picked = 0;
            if !has_exact && *live & lanes_of(has_spread) == 0 {
                continue;
            }
            let size = state.delta.load(simd).octaves();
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
                self.rescale(simd, state, mask, plane.scale, slope);
            }
            set(&mut state.spent, mask, Real::splat(simd, 1.0));
            if !has_exact {
                continue;
            }
            let c = self.renormalised_c(simd, state, plane);
            let from_cusp = Pair { re: c.re - 0.25, ..c };
            let square = from_cusp.norm_squared();
            let cardioid = square * (square + from_cusp.re) - c.im * c.im * 0.25;
            let bulb = Pair { re: c.re + 1.0, ..c }.norm_squared() - 0.0625;
            let is_inside = mask & is_exact & cardioid.min(bulb).simd_lt(-into.inside_margin);
            set(&mut state.gain_exponent, is_inside, Real::splat(simd, NO_GAIN));
        }
    }

    /// Takes a few steps, or fewer up to the gate. Picks the points that must leave the plane. A
    /// `PLAIN` plane has no series and no gate.
    #[inline(always)]
    pub fn iterate_renormalised<S: Simd, const DETAIL: bool, const PLAIN: bool>(
        &self,
        simd: S,
        packs: &mut [Pack],
        within: &Renormalisation,
    ) {
        let (plane, zero) = (within.plane, Real::splat(simd, 0.0));
        let radius_squared = plane.radius * plane.radius;
        for Pack { state, live, picked } in packs {
            let c = self.renormalised_c(simd, state, plane);
            let is_exact = self.is_within(simd, state, within.exact_reach);
            let dip_squared = is_exact.select(zero, zero + within.dip * within.dip);
            let gate = within.crossing.as_ref().filter(|_| !PLAIN);
            let gate = gate.map(|crossing| self.mouth(simd, state, plane, crossing));
            let (mut now, pixel) = Walker::<S, DETAIL>::load(state, self.pixel(simd));
            let (mut stopped, mut walking) = (now, *live);
            for taken in 1..=LEAF_STEPS {
                let w = now.delta;
                let mut twice = w.plus(w);
                if PLAIN || plane.terms.is_empty() {
                    now.delta = Pair {
                        re: w.re.mul_sub(w.re, w.im.mul_sub(w.im, c.re)),
                        im: twice.re.mul_add(w.im, c.im),
                    };
                } else {
                    let v = w.times(w);
                    let (bend, slope) = bent(&plane.terms, v);
                    now.delta = v.times_plus(bend, c);
                    now.gain *= slope.norm_squared();
                    twice = twice.times(slope);
                }
                if DETAIL {
                    now.slope = twice.times_plus(now.slope, pixel);
                }
                let size = now.delta.norm_squared();
                now.gain *= size;
                let mut stops = size.simd_gt(radius_squared) | size.simd_lt(dip_squared);
                if let Some(mouth) = &gate {
                    stops |= mouth.holds(now.delta);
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
            let before = load(simd, &state.spent);
            let after = before + stopped.steps;
            after.store_array(&mut state.spent);

            let (size, gain) = (stopped.delta.norm_squared(), state.gain_octaves(simd));
            let mut leaves =
                size.simd_lt(dip_squared) | (!is_exact & gain.simd_lt(within.tail_gain));
            if plane.period > 1 {
                leaves |= size.simd_gt(radius_squared);
            }
            *picked = *live & lanes_of(leaves);
            // An orbit that is attracted, however weakly, spreads no faster than this.
            let is_suspect = is_exact & gain.simd_lt(log2(after) * 2.0);
            let suspects =
                walking & lanes_of(is_suspect & log2(after).floor().simd_gt(log2(before).floor()));
            if within.resolves && suspects != 0 {
                search(state, suspects, plane, [c.re, c.im, before].map(|it| it.to_array()));
            }
            if *picked != 0 {
                self.leave(simd, state, *picked, plane);
            }
        }
    }

    /// Gives points their z, and an allowance that suits how far they now seem to be from the
    /// reference: z² over its slope.
    #[inline(always)]
    fn leave<S: Simd>(&self, simd: S, state: &mut State, lanes: LaneSet, plane: &Plane) {
        let mask = mask_of(simd, lanes);
        let pixel = plane.factor.exponent + self.lattice.pixel.exponent;
        let slope = state.gain_octaves(simd).mul_add(0.5, pixel as f64);
        let pixels = state.delta.load(simd).octaves() * 2.0 - slope;
        let spent = load(simd, &state.tolerance) + pixels + (SPARE_OCTAVES - SHIFT_OCTAVES);
        set(&mut state.spent, mask, exp2(spent.clamp(0.0, MAX_SPENT_OCTAVES)));
        self.rescale(simd, state, mask, ComplexExp::ONE / plane.scale, plane.factor / plane.scale);
    }

    #[inline(always)]
    fn rescale<S: Simd>(
        &self,
        simd: S,
        state: &mut State,
        mask: Mask<S>,
        z: ComplexExp,
        slope: ComplexExp,
    ) {
        for (columns, factor) in [(&mut state.delta, z), (&mut state.slope, slope)] {
            let old = columns.load(simd);
            let factor = WidePair::splat(simd, factor.mantissa, factor.exponent as f64);
            columns.store(old.times(factor).or(mask, old));
            if !self.detail {
                break;
            }
        }
    }

    #[inline(always)]
    fn is_within<S: Simd>(&self, simd: S, state: &State, pixels: f64) -> Mask<S> {
        let reach = pixels / self.lattice.density;
        self.offset(simd, state).mantissa.norm_squared().simd_lt(reach * reach)
    }

    #[inline(always)]
    fn renormalised_c<S: Simd>(&self, simd: S, state: &State, plane: &Plane) -> Pair<S> {
        self.moved(simd, state, plane, plane.centre)
    }

    /// `from`, plus the points' offsets in the plane.
    #[inline(always)]
    pub fn moved<S: Simd>(&self, simd: S, state: &State, plane: &Plane, from: Complex) -> Pair<S> {
        let factor = Pair::splat(simd, plane.factor.in_units_of(-self.lattice.exponent));
        self.offset(simd, state).mantissa.times_plus(factor, Pair::splat(simd, from))
    }
}

/// `1 + terms[0]·v + terms[1]·v² + …`, and the derivative of v times that.
#[inline(always)]
fn bent<S: Simd>(terms: &[Complex], v: Pair<S>) -> (Pair<S>, Pair<S>) {
    let simd = v.re.simd;
    let mut bend = Pair::splat(simd, terms[terms.len() - 1]);
    let mut slope = bend;
    for &term in terms[..terms.len() - 1].iter().rev().chain(&[Complex::ONE]) {
        bend = bend.times_plus(v, Pair::splat(simd, term));
        slope = slope.times_plus(v, bend);
    }
    (bend, slope)
}

#[cold]
fn search(state: &mut State, lanes: LaneSet, plane: &Plane, [re, im, before]: [Column; 3]) {
    for lane in each_lane(lanes) {
        let (c, steps) = (Complex::new(re[lane], im[lane]), state.spent[lane] as u32);
        if attracting_cycle::is_due(before[lane] as u32, steps)
            && attracting_cycle::exists(plane, c, steps / attracting_cycle::SEARCH_PARTS)
        {
            state.gain_exponent[lane] = NO_GAIN;
        }
    }
}
