//! What happens to a pack at each place in the orbit. Twin: `shaders/perturbation/kernel.wgsl`.
//!
//! All of a pack's points are at the same place, so Z is broadcast and never gathered. No lane
//! affects another.

use super::super::{ROUNDING_OCTAVES, SHIFT_OCTAVES, ScaledLattice};
use super::lanes::*;
use super::pack::{Pack, State};
use crate::engine::ESCAPE_RADIUS;
use crate::numeric::Complex;
use crate::orbit::{INTERIOR_OCTAVES, Jump};
use fearless_simd::prelude::*;

const ESCAPE_SQUARED: f64 = ESCAPE_RADIUS * ESCAPE_RADIUS;

pub struct Kernels<'a> {
    pub lattice: &'a ScaledLattice,
    pub iterations: f64,
    pub detail: bool,
}

impl Kernels<'_> {
    /// Starts points whose offset columns hold their sites.
    #[inline(always)]
    pub fn start<S: Simd>(&self, simd: S, state: &mut State) {
        let lattice = self.lattice;
        let site = self.offset(simd, state).mantissa;
        let offset =
            site.times_plus(Pair::splat(simd, lattice.unit), Pair::splat(simd, lattice.origin));
        offset.re.store_array(&mut state.offset_re);
        offset.im.store_array(&mut state.offset_im);
        let pixels = offset.norm_squared().sqrt().mul_add(lattice.density, lattice.margin);
        (-log2(pixels) + SHIFT_OCTAVES).store_array(&mut state.tolerance);
        state.delta.store(WidePair::splat(simd, Complex::ZERO, Jump::LEAST_EXPONENT.into()));
        state.slope = state.delta;
        (state.gain, state.spent) = ([1.0; LANES], [1.0; LANES]);
        (state.gain_exponent, state.count) = ([0.0; LANES], [0.0; LANES]);
    }

    /// Finds how strained a jump from `place` may be, and returns the most for any of the points.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &Jump) -> f64 {
        let mut most = Real::splat(simd, f64::NEG_INFINITY);
        for Pack { state, live, .. } in packs {
            let u = first_step(state.delta.load(simd), reference(simd, place));
            let allowed = load(simd, &state.tolerance) - log2(load(simd, &state.spent));
            let allowed = allowed.max(ROUNDING_OCTAVES);
            let room_u = allowed - u.octaves();
            room_u.store_array(&mut state.room_u);
            (allowed - self.offset(simd, state).octaves()).store_array(&mut state.room_c);
            most = mask_of(simd, *live).select(most.max(room_u), most);
        }
        most.reduce_max()
    }

    /// Picks the points that may not take `jump`.
    #[inline(always)]
    pub fn pick_unfit<S: Simd>(&self, simd: S, packs: &mut [Pack], jump: &Jump) {
        for Pack { state, live, picked } in packs {
            let fits_u = load(simd, &state.room_u).simd_gt(f64::from(jump.strain_u));
            let fits_c = load(simd, &state.room_c).simd_gt(f64::from(jump.strain_c));
            *picked = *live & !lanes_of(fits_u & fits_c);
        }
    }

    #[inline(always)]
    pub fn jump<S: Simd>(&self, simd: S, packs: &mut [Pack], jump: &Jump) {
        let z = reference(simd, jump);
        let a = WidePair::splat(simd, jump.a, jump.a_exponent.into());
        let b = WidePair::splat(simd, jump.b, jump.b_exponent.into());
        for Pack { state, .. } in packs {
            let delta = state.delta.load(simd);
            let landed = a.times(first_step(delta, z)).plus(b.times(self.offset(simd, state)));
            state.delta.store(landed.normalised());
            if self.detail {
                let slope = z.plus(delta).doubled().times(state.slope.load(simd));
                state.slope.store(a.times(slope).plus(b.times(self.pixel(simd))));
            }
            let slack_u = load(simd, &state.room_u) - f64::from(jump.strain_u);
            let slack_c = load(simd, &state.room_c) - f64::from(jump.strain_c);
            (load(simd, &state.spent) + exp2(-slack_u.min(slack_c))).store_array(&mut state.spent);
            (load(simd, &state.gain) * jump.a.norm_squared()).store_array(&mut state.gain);
            (load(simd, &state.gain_exponent) + 2.0 * f64::from(jump.a_exponent))
                .store_array(&mut state.gain_exponent);
        }
    }

    /// Steps through `orbit`, which begins at index `start`, and on to the place after it. Picks and
    /// rebases the points that escape or near zero before that place.
    #[inline(always)]
    pub fn walk<S: Simd, const DETAIL: bool>(
        &self,
        simd: S,
        packs: &mut [Pack],
        orbit: &[Complex],
        start: u32,
    ) {
        for Pack { state, live, picked } in packs {
            let offset = self.offset(simd, state).bare();
            let mut delta = state.delta.load(simd).bare();
            state.delta.exponent = [0.0; LANES];
            let mut gain = load(simd, &state.gain);
            let (mut slope, mut pixel) = (delta, delta);
            if DETAIL {
                let (wide_slope, wide_pixel) = (state.slope.load(simd), self.pixel(simd));
                let scale = wide_slope.exponent.max(wide_pixel.exponent);
                (slope, pixel) = (wide_slope.in_units_of(scale), wide_pixel.in_units_of(scale));
                scale.store_array(&mut state.slope.exponent);
            }

            let mut walking = *live;
            let mut reference = Pair::splat(simd, orbit[0]);
            let mut z = reference.plus(delta);
            for taken in 1.. {
                if DETAIL {
                    slope = z.plus(z).times_plus(slope, pixel);
                }
                delta = reference.plus(reference).plus(delta).times_plus(delta, offset);
                let Some(&next) = orbit.get(taken) else { break };
                reference = Pair::splat(simd, next);
                z = reference.plus(delta);
                let size = z.norm_squared();
                gain *= size;
                let leaves = size.simd_lt(delta.norm_squared()) | size.simd_gt(ESCAPE_SQUARED);
                let leaving = lanes_of(leaves) & walking;
                if leaving != 0 {
                    let mask = mask_of(simd, leaving);
                    keep::<S, DETAIL>(state, mask, z, slope, gain, taken);
                    advance_count(simd, state, mask, start + taken as u32);
                    walking &= !leaving;
                    if walking == 0 {
                        break;
                    }
                }
            }
            keep::<S, DETAIL>(state, mask_of(simd, walking), delta, slope, gain, orbit.len() - 1);
            *picked = *live & !walking;
        }
    }

    /// Completes a jump or a walk to `place`. Picks and rebases the points that have escaped or
    /// are near zero there, or all of them at the orbit's end.
    #[inline(always)]
    pub fn arrive<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &Jump, ending: bool) {
        let reference = reference(simd, place);
        for Pack { state, live, picked } in packs {
            let wide_delta = state.delta.load(simd);
            let scale = wide_delta.exponent.max(reference.exponent);
            let delta = wide_delta.in_units_of(scale);
            let z = reference.in_units_of(scale).plus(delta);
            let size = z.norm_squared();

            let gain = load(simd, &state.gain) * size;
            let shift = log2(gain).floor();
            (gain * exp2(-shift)).store_array(&mut state.gain);
            (load(simd, &state.gain_exponent) + scale.mul_add(2.0, shift + 2.0))
                .store_array(&mut state.gain_exponent);
            if self.detail {
                state.slope.store(state.slope.load(simd).normalised());
            }

            let leaves = size.simd_lt(delta.norm_squared()) | escaped(size, scale);
            *picked = if ending { *live } else { *live & lanes_of(leaves) };
            if *picked != 0 {
                let mask = mask_of(simd, *picked);
                state.delta.store_mantissa_where(mask, z);
                store_where(mask, scale, &mut state.delta.exponent);
                advance_count(simd, state, mask, place.start);
            }
        }
    }

    /// Of a pack of rebased points, the lanes that have escaped, that are interior, and that have
    /// reached the limit. The first that holds for a lane counts.
    #[inline(always)]
    pub fn review<S: Simd>(&self, simd: S, state: &State) -> [LaneSet; 3] {
        let z = state.delta.load(simd);
        let count = load(simd, &state.count);
        let gain = log2(load(simd, &state.gain)) + load(simd, &state.gain_exponent);
        [
            lanes_of(
                escaped(z.mantissa.norm_squared(), z.exponent) & count.simd_le(self.iterations),
            ),
            lanes_of(log2(count).mul_add(4.0, gain).simd_lt(2.0 * INTERIOR_OCTAVES)),
            lanes_of(count.simd_ge(self.iterations)),
        ]
    }

    #[inline(always)]
    fn offset<S: Simd>(&self, simd: S, state: &State) -> WidePair<S> {
        WidePair {
            mantissa: Pair { re: load(simd, &state.offset_re), im: load(simd, &state.offset_im) },
            exponent: Real::splat(simd, self.lattice.exponent as f64),
        }
    }

    #[inline(always)]
    fn pixel<S: Simd>(&self, simd: S) -> WidePair<S> {
        WidePair::splat(simd, self.lattice.pixel.mantissa, self.lattice.pixel.exponent as f64)
    }
}

#[inline(always)]
fn reference<S: Simd>(simd: S, place: &Jump) -> WidePair<S> {
    WidePair::splat(simd, place.z, place.z_exponent.into())
}

#[inline(always)]
fn first_step<S: Simd>(delta: WidePair<S>, reference: WidePair<S>) -> WidePair<S> {
    reference.doubled().plus(delta).times(delta)
}

#[inline(always)]
fn escaped<S: Simd>(norm_squared: Real<S>, exponent: Real<S>) -> Mask<S> {
    (norm_squared * exp2(exponent + exponent)).simd_gt(ESCAPE_SQUARED)
}

#[inline(always)]
fn advance_count<S: Simd>(simd: S, state: &mut State, mask: Mask<S>, steps: u32) {
    store_where(mask, load(simd, &state.count) + f64::from(steps), &mut state.count);
}

/// Stores the end of a walk. `gain` has been multiplied by |z|², not |2z|², `factors` times.
#[inline(always)]
fn keep<S: Simd, const DETAIL: bool>(
    state: &mut State,
    mask: Mask<S>,
    delta: Pair<S>,
    slope: Pair<S>,
    gain: Real<S>,
    factors: usize,
) {
    state.delta.store_mantissa_where(mask, delta);
    if DETAIL {
        state.slope.store_mantissa_where(mask, slope);
    }
    let shift = log2(gain).floor();
    store_where(mask, gain * exp2(-shift), &mut state.gain);
    let exponent = load(gain.simd, &state.gain_exponent) + shift + 2.0 * factors as f64;
    store_where(mask, exponent, &mut state.gain_exponent);
}
