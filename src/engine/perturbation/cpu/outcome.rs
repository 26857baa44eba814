//! The samples of a pack's escaped points, eight at a time. Scalar twin: `engine/sample.rs`.

use super::functions::{rough_log2, turns};
use super::lanes::*;
use super::pack::{PackState, each_lane};
use crate::engine::{Detail, Sample, Status, Tile};
use crate::numeric::Complex;
use fearless_simd::prelude::*;
use std::f64::consts::LN_2;

/// Escapes whose fractions are not known yet, so that all lanes can share that work.
#[derive(Default)]
pub struct Escapes {
    indices: Vec<usize>,
    /// Each point's final |z|².
    sizes: Vec<f64>,
}

impl Escapes {
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, state: &PackState, lanes: LaneSet, tile: &mut Tile) {
        let z = state.delta.load(simd).bare();
        let sizes = z.norm_squared().to_array();
        for lane in each_lane(lanes) {
            let index = state.index[lane] as i64 as usize;
            let count = state.count[lane] as i64 as u64;
            tile.samples[index] = Sample { count, fraction: 0.0, status: Status::Escaped as u32 };
            self.indices.push(index);
            self.sizes.push(sizes[lane]);
        }
        if tile.details.is_empty() {
            return;
        }
        let reach = z.scaled(rough_log2(z.norm_squared()) * (LN_2 / 2.0));
        let distance = distance(reach, state.dz_dc.load(simd));
        let re = distance.re.to_array();
        let im = distance.im.to_array();
        let angles = turns(z).to_array();
        for lane in each_lane(lanes) {
            tile.details[state.index[lane] as usize] = Detail {
                distance: [re[lane] as f32, im[lane] as f32],
                angle: angles[lane] as f32,
                ..Detail::default()
            };
        }
    }

    #[inline(always)]
    pub fn complete<S: Simd>(&mut self, simd: S, tile: &mut Tile) {
        self.sizes.resize(self.sizes.len().next_multiple_of(LANES), 2.0);
        for (sizes, indices) in self.sizes.as_chunks().0.iter().zip(self.indices.chunks(LANES)) {
            let fractions = (-rough_log2(rough_log2(load(simd, sizes))) + 2.0).to_array();
            for (&index, fraction) in indices.iter().zip(fractions) {
                tile.samples[index].fraction = fraction as f32;
            }
        }
        self.sizes.clear();
        self.indices.clear();
    }
}

/// `reach / dz_dc`, held within the range of a [`Detail`].
#[inline(always)]
fn distance<S: Simd>(reach: ComplexLanes<S>, dz_dc: ComplexExpLanes<S>) -> ComplexLanes<S> {
    let simd = reach.re.simd;
    let dz_dc = dz_dc.normalised();
    let flat = ComplexExpLanes::splat(simd, Complex::ONE, -999.0);
    let dz_dc = flat.or(dz_dc.mantissa.norm_squared().simd_eq(0.0), dz_dc);
    let inverse = ComplexLanes { im: -dz_dc.mantissa.im, ..dz_dc.mantissa };
    let mantissa = (reach * inverse).scaled(inverse.norm_squared().recip());
    let quotient = ComplexExpLanes { mantissa, exponent: -dz_dc.exponent }.normalised();
    let most = Detail::LOG2_MAX_DISTANCE as f64;
    ComplexExpLanes { exponent: quotient.exponent.clamp(-most, most), ..quotient }.bare()
}
