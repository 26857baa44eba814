//! Kernels for points that need no reference. Twin: `shaders/perturbation/renormalised.wesl`.

use super::super::renormalisation::{Exit, INSIDE_MARGIN, Renormalisation};
use super::kernels::Kernels;
use super::lanes::*;
use super::pack::{Pack, State};
use super::walker::Walker;
use crate::orbit::LEAF_STEPS;
use fearless_simd::prelude::*;

impl Kernels<'_> {
    /// Picks the points that lie beyond a minibrot, and returns those that are plainly interior.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, simd: S, pack: &mut Pack, plane: &Renormalisation) -> LaneSet {
        let c = self.renormalised_c(simd, &pack.state, plane);
        let is_far = c.norm_squared().simd_gt(plane.radius * plane.radius);
        pack.picked = if plane.exit.is_some() { pack.live & lanes_of(is_far) } else { 0 };

        let from_cusp = Pair { re: c.re - 0.25, ..c };
        let square = from_cusp.norm_squared();
        let cardioid = square * (square + from_cusp.re) - c.im * c.im * 0.25;
        let bulb = Pair { re: c.re + 1.0, ..c }.norm_squared() - 0.0625;
        pack.live & lanes_of(cardioid.min(bulb).simd_lt(-INSIDE_MARGIN))
    }

    /// Takes a few steps. Picks the points that leave a minibrot, and gives them their z.
    #[inline(always)]
    pub fn iterate_renormalised<S: Simd, const DETAIL: bool>(
        &self,
        simd: S,
        packs: &mut [Pack],
        plane: &Renormalisation,
    ) {
        let radius_squared = plane.radius * plane.radius;
        for Pack { state, live, picked } in packs {
            let c = self.renormalised_c(simd, state, plane);
            let (mut now, pixel) = Walker::<S, DETAIL>::load(state, self.pixel(simd));
            let (mut stopped, mut walking) = (now, *live);
            for taken in 1..=LEAF_STEPS {
                let Pair { re, im } = now.delta;
                if DETAIL {
                    now.slope = now.delta.plus(now.delta).times_plus(now.slope, pixel);
                }
                now.delta = Pair {
                    re: re.mul_sub(re, im.mul_sub(im, c.re)),
                    im: (re + re).mul_add(im, c.im),
                };
                let size = now.delta.norm_squared();
                now.gain *= size;
                let leaving = lanes_of(size.simd_gt(radius_squared)) & walking;
                if leaving != 0 {
                    stopped.take(leaving, now, taken);
                    walking &= !leaving;
                    if walking == 0 {
                        break;
                    }
                }
            }
            stopped.take(walking, now, LEAF_STEPS);
            stopped.store(state);
            let count = stopped.steps.mul_add(f64::from(plane.period), load(simd, &state.count));
            count.store_array(&mut state.count);
            *picked = 0;
            if let Some(exit) = plane.exit.as_ref().filter(|_| walking != *live) {
                *picked = *live & !walking;
                leave(simd, state, *picked, exit);
            }
        }
    }

    #[inline(always)]
    fn renormalised_c<S: Simd>(&self, simd: S, state: &State, plane: &Renormalisation) -> Pair<S> {
        let factor = Pair::splat(simd, plane.factor.in_units_of(-self.lattice.exponent));
        self.offset(simd, state).mantissa.times_plus(factor, Pair::splat(simd, plane.centre))
    }
}

#[inline(always)]
fn leave<S: Simd>(simd: S, state: &mut State, lanes: LaneSet, exit: &Exit) {
    let mask = mask_of(simd, lanes);
    for (columns, factor) in [(&mut state.delta, exit.z), (&mut state.slope, exit.slope)] {
        let old = columns.load(simd);
        let new = old.times(WidePair::splat(simd, factor.mantissa, factor.exponent as f64));
        columns.store(new.or(mask, old));
    }
}
