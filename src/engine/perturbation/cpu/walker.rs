//! The part of a pack's state that single steps change, held in registers and without exponents.

use super::lanes::*;
use super::pack::State;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Walker<S: Simd, const DETAIL: bool> {
    pub delta: Pair<S>,
    pub slope: Pair<S>,
    /// Each step multiplies it by |z|². The factors of four are made up for at the end.
    pub gain: Real<S>,
    pub steps: Real<S>,
}

impl<S: Simd, const DETAIL: bool> Walker<S, DETAIL> {
    /// Also returns `pixel` in the scale of the slope.
    #[inline(always)]
    pub fn load(state: &mut State, pixel: WidePair<S>) -> (Self, Pair<S>) {
        let simd = pixel.exponent.simd;
        let slope = state.slope.load(simd);
        let scale = slope.exponent.max(pixel.exponent);
        if DETAIL {
            scale.store_array(&mut state.slope.exponent);
        }
        let walker = Self {
            delta: state.delta.load(simd).bare(),
            slope: slope.in_units_of(scale),
            gain: load(simd, &state.gain),
            steps: Real::splat(simd, 0.0),
        };
        (walker, pixel.in_units_of(scale))
    }

    /// Notes that `lanes` stopped as `now`, after `steps`.
    #[inline(always)]
    pub fn take(&mut self, lanes: LaneSet, now: Self, steps: usize) {
        let simd = self.gain.simd;
        let mask = mask_of(simd, lanes);
        self.delta = now.delta.or(mask, self.delta);
        if DETAIL {
            self.slope = now.slope.or(mask, self.slope);
        }
        self.gain = mask.select(now.gain, self.gain);
        self.steps = mask.select(Real::splat(simd, f64::from(steps as u32)), self.steps);
    }

    #[inline(always)]
    pub fn store(self, state: &mut State) {
        let simd = self.gain.simd;
        state.delta.store(WidePair { mantissa: self.delta, exponent: Real::splat(simd, 0.0) });
        if DETAIL {
            let exponent = load(simd, &state.slope.exponent);
            state.slope.store(WidePair { mantissa: self.slope, exponent }.normalised());
        }
        state.set_gain(self.gain, self.steps + self.steps);
    }
}
