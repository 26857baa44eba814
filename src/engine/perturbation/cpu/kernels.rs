//! What happens to a pack at each place in the orbit. Twin: `shaders/perturbation/kernel.wesl`.
//!
//! All of a pack's points are at the same place, so Z is broadcast and never gathered. No lane
//! affects another.

use super::super::{ERROR_POWER, ROUNDING_OCTAVES, SERIES_BITS, SHIFT_OCTAVES, ScaledLattice};
use super::lanes::*;
use super::pack::{Pack, State};
use super::walker::Walker;
use crate::engine::ESCAPE_RADIUS;
use crate::numeric::Complex;
use crate::orbit::{INTERIOR_OCTAVES, Jump, SERIES_TERMS};
use fearless_simd::prelude::*;

const ESCAPE_SQUARED: f64 = ESCAPE_RADIUS * ESCAPE_RADIUS;

pub struct Kernels<'a> {
    pub lattice: &'a ScaledLattice<'a>,
    pub iterations: f64,
    pub detail: bool,
}

/// The extremes, over some points, of the strains that they allow.
#[derive(Clone, Copy)]
pub struct Room {
    most_u: f64,
    least_u: f64,
    least_c: f64,
}

impl Room {
    pub fn may_fit(self, jump: &Jump) -> bool {
        self.most_u > f64::from(jump.strain_u)
    }

    pub fn all_fit(self, jump: &Jump) -> bool {
        self.least_u > f64::from(jump.strain_u) && self.least_c > f64::from(jump.strain_c)
    }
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
        state.delta.store(WidePair::splat(simd, Complex::ZERO, Jump::MIN_EXPONENT.into()));
        state.slope = state.delta;
        (state.gain, state.spent) = ([1.0; LANES], [lattice.spent; LANES]);
        (state.gain_exponent, state.count) = ([0.0; LANES], [0.0; LANES]);
    }

    /// Finds how strained a jump from `place` may be.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &Jump) -> Room {
        let mut most = Real::splat(simd, f64::NEG_INFINITY);
        let (mut least_u, mut least_c) = (-most, -most);
        let twice = reference(simd, place).doubled();
        for Pack { state, live, .. } in packs {
            let delta = state.delta.load(simd);
            let u = twice.plus(delta).times(delta);
            state.u.store(u);
            let allowed = load(simd, &state.tolerance) - log2(load(simd, &state.spent));
            let allowed = allowed.max(ROUNDING_OCTAVES);
            let room_u = (allowed * ERROR_POWER.recip()).min(allowed + SERIES_BITS) - u.octaves();
            let room_c = allowed - self.offset(simd, state).octaves();
            room_u.store_array(&mut state.room_u);
            room_c.store_array(&mut state.room_c);
            let live = mask_of(simd, *live);
            most = live.select(most.max(room_u), most);
            least_u = live.select(least_u.min(room_u), least_u);
            least_c = live.select(least_c.min(room_c), least_c);
        }
        Room {
            most_u: most.reduce_max(),
            least_u: least_u.reduce_min(),
            least_c: least_c.reduce_min(),
        }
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
        let terms = jump.series.map(|[re, im]| Complex::new(re.into(), im.into()));
        let slope_terms = std::array::from_fn(|at| terms[at] * (at + 2) as f64);
        let v_exponent = f64::from(jump.strain_u.floor());
        for Pack { state, live, .. } in packs {
            let (delta, u) = (state.delta.load(simd), state.u.load(simd));
            let (mut a_u, mut derivative) = (a.times(u), a);
            // Where no lane's v shows beside 1, skipping the series changes no bit.
            let v_octaves = u.octaves() + v_exponent;
            let shows = v_octaves.simd_gt(-54.0);
            if lanes_of(shows) & *live != 0 {
                let scale = shows.select(exp2(u.exponent + v_exponent), Real::splat(simd, 0.0));
                let v = u.mantissa.scaled(scale);
                a_u.mantissa = a_u.mantissa.times(series(simd, &terms, v));
                derivative.mantissa = a.mantissa.times(series(simd, &slope_terms, v));
            }
            state.delta.store(a_u.plus(b.times(self.offset(simd, state))).normalised());
            if self.detail {
                let slope = z.plus(delta).doubled().times(state.slope.load(simd));
                state.slope.store(derivative.times(slope).plus(b.times(self.pixel(simd))));
            }
            let slack_u = (load(simd, &state.room_u) - f64::from(jump.strain_u)) * ERROR_POWER;
            let slack_c = load(simd, &state.room_c) - f64::from(jump.strain_c);
            (load(simd, &state.spent) + exp2(-slack_u.min(slack_c))).store_array(&mut state.spent);
            (load(simd, &state.gain) * derivative.mantissa.norm_squared())
                .store_array(&mut state.gain);
            (load(simd, &state.gain_exponent) + 2.0 * f64::from(jump.a_exponent))
                .store_array(&mut state.gain_exponent);
        }
    }

    /// Steps through `orbit`, which begins at iteration `start`, and on to the place after it. Picks and
    /// rebases the points that escape or near zero before that place.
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
            let (mut stopped, mut walking) = (now, *live);
            let mut reference = Pair::splat(simd, orbit[0]);
            let mut z = reference.plus(now.delta);
            for taken in 1.. {
                if DETAIL {
                    now.slope = z.plus(z).times_plus(now.slope, pixel);
                }
                now.delta = reference.plus(reference).plus(now.delta).times_plus(now.delta, offset);
                let Some(&next) = orbit.get(taken) else { break };
                reference = Pair::splat(simd, next);
                z = reference.plus(now.delta);
                let size = z.norm_squared();
                now.gain *= size;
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
            stopped.store(state);
            *picked = *live & !walking;
            advance_count(state, mask_of(simd, *picked), stopped.steps + start as i64 as f64);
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

            state.set_gain(load(simd, &state.gain) * size, scale.mul_add(2.0, 2.0));
            if self.detail {
                state.slope.store(state.slope.load(simd).normalised());
            }

            let leaves = size.simd_lt(delta.norm_squared()) | escaped(size, scale);
            *picked = if ending { *live } else { *live & lanes_of(leaves) };
            let steps = Real::splat(simd, place.iteration as i64 as f64);
            if *picked == *live {
                state.delta.store(WidePair { mantissa: z, exponent: scale });
                (load(simd, &state.count) + steps).store_array(&mut state.count);
            } else if *picked != 0 {
                let mask = mask_of(simd, *picked);
                state.delta.store(WidePair { mantissa: z, exponent: scale }.or(mask, wide_delta));
                advance_count(state, mask, steps);
            }
        }
    }

    /// Picks and rebases all the points, which have arrived at `place`.
    #[inline(always)]
    pub fn rebase<S: Simd>(&self, simd: S, packs: &mut [Pack], place: &Jump) {
        for Pack { state, live, picked } in packs {
            state.delta.store(reference(simd, place).plus(state.delta.load(simd)));
            (load(simd, &state.count) + place.iteration as i64 as f64)
                .store_array(&mut state.count);
            *picked = *live;
        }
    }

    /// Of a pack of rebased points, or of points in a plane, the lanes that have escaped, that are
    /// interior, and that have reached the limit. The first that holds for a lane counts.
    #[inline(always)]
    pub fn review<S: Simd>(&self, simd: S, state: &State, is_in_plane: bool) -> [LaneSet; 3] {
        let z = state.delta.load(simd);
        let count = load(simd, &state.count);
        let steps = if is_in_plane { load(simd, &state.spent) } else { count };
        [
            lanes_of(
                escaped(z.mantissa.norm_squared(), z.exponent) & count.simd_le(self.iterations),
            ),
            lanes_of(
                log2(steps).mul_add(4.0, state.gain_octaves(simd)).simd_lt(2.0 * INTERIOR_OCTAVES),
            ),
            lanes_of(count.simd_ge(self.iterations)),
        ]
    }

    #[inline(always)]
    pub fn offset<S: Simd>(&self, simd: S, state: &State) -> WidePair<S> {
        WidePair {
            mantissa: Pair { re: load(simd, &state.offset_re), im: load(simd, &state.offset_im) },
            exponent: Real::splat(simd, self.lattice.exponent as f64),
        }
    }

    #[inline(always)]
    pub fn pixel<S: Simd>(&self, simd: S) -> WidePair<S> {
        WidePair::splat(simd, self.lattice.pixel.mantissa, self.lattice.pixel.exponent as f64)
    }
}

#[inline(always)]
fn reference<S: Simd>(simd: S, place: &Jump) -> WidePair<S> {
    WidePair::splat(simd, place.z, place.z_exponent.into())
}

#[inline(always)]
fn escaped<S: Simd>(norm_squared: Real<S>, exponent: Real<S>) -> Mask<S> {
    (norm_squared * exp2(exponent + exponent)).simd_gt(ESCAPE_SQUARED)
}

/// `1 + terms[0]·v + terms[1]·v² + …`
#[inline(always)]
fn series<S: Simd>(simd: S, terms: &[Complex; SERIES_TERMS], v: Pair<S>) -> Pair<S> {
    let mut sum = Pair::splat(simd, terms[SERIES_TERMS - 1]);
    for &term in terms[..SERIES_TERMS - 1].iter().rev() {
        sum = sum.times_plus(v, Pair::splat(simd, term));
    }
    sum.times_plus(v, Pair::splat(simd, Complex::ONE))
}

#[inline(always)]
fn advance_count<S: Simd>(state: &mut State, mask: Mask<S>, steps: Real<S>) {
    let steps = mask.select(steps, Real::splat(steps.simd, 0.0));
    (load(steps.simd, &state.count) + steps).store_array(&mut state.count);
}
