//! The part of a pack's state that single steps change, held in registers and without exponents.

use super::lanes::*;
use super::pack::PackState;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Walker<S: Simd, const DETAIL: bool> {
    pub delta: ComplexLanes<S>,
    pub dz_dc: ComplexLanes<S>,
    pub dz_dc_exponent: Real<S>,
    /// |dz/dz₁|². Each step multiplies it by |z|², and the factors of four are made up for at the
    /// end.
    pub dz_dz1_squared: Real<S>,
    pub steps: Real<S>,
}

impl<S: Simd, const DETAIL: bool> Walker<S, DETAIL> {
    /// Also returns `pixel` in the scale of dz/dc.
    #[inline(always)]
    pub fn load(state: &PackState, pixel: ComplexExpLanes<S>) -> (Self, ComplexLanes<S>) {
        let simd = pixel.exponent.simd;
        let dz_dc = state.dz_dc.load(simd);
        let scale = dz_dc.exponent.max(pixel.exponent);
        let walker = Self {
            delta: state.delta.load(simd).bare(),
            dz_dc: dz_dc.in_units_of(scale),
            dz_dc_exponent: scale,
            dz_dz1_squared: load(simd, &state.dz_dz1_squared),
            steps: Real::splat(simd, 0.0),
        };
        (walker, pixel.in_units_of(scale))
    }

    /// Notes that `lanes` stopped as `now`, after `steps`.
    #[inline(always)]
    pub fn take(&mut self, lanes: LaneSet, now: Self, steps: usize) {
        let simd = self.dz_dz1_squared.simd;
        let mask = mask_of(simd, lanes);
        self.delta = now.delta.or(mask, self.delta);
        if DETAIL {
            self.dz_dc = now.dz_dc.or(mask, self.dz_dc);
        }
        self.dz_dz1_squared = mask.select(now.dz_dz1_squared, self.dz_dz1_squared);
        self.steps = mask.select(Real::splat(simd, f64::from(steps as u32)), self.steps);
    }

    /// Writes the lanes of `mask`. The others must have taken no steps.
    #[inline(always)]
    pub fn store(self, state: &mut PackState, mask: LaneMask<S>) {
        let simd = self.dz_dz1_squared.simd;
        let delta = ComplexExpLanes { mantissa: self.delta, exponent: Real::splat(simd, 0.0) };
        state.delta.store(delta.or(mask, state.delta.load(simd)));
        if DETAIL {
            let dz_dc = ComplexExpLanes { mantissa: self.dz_dc, exponent: self.dz_dc_exponent };
            state.dz_dc.store(dz_dc.normalised().or(mask, state.dz_dc.load(simd)));
        }
        state.set_dz_dz1_squared(self.dz_dz1_squared, self.steps + self.steps);
    }
}
