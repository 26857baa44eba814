//! What the vector kernels share.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use std::ops::{Deref, DerefMut};

/// Lengths are whole vectors of the widest kind.
pub const MOST_LANES: usize = 8;

/// Repeats `body` for each index. Arrays of vectors stay in registers only while every index is a
/// constant, and the compiler does not unroll loops this large by itself.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $body:block) => {$({
        let $index: usize = $value;
        $body
    })*};
}
pub(super) use unroll;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f64; MOST_LANES]);

/// Values that start on a cache line, so that no aligned vector lies across two.
pub struct Aligned(Vec<CacheLine>);

impl Aligned {
    pub fn zeros(length: usize) -> Self {
        Self(vec![CacheLine::zeroed(); length.div_ceil(MOST_LANES)])
    }
}

impl Deref for Aligned {
    type Target = [f64];
    #[inline(always)]
    fn deref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f64], at: usize) -> S::f64s {
    S::f64s::from_slice(simd, &values[at..at + S::f64s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(vector: S::f64s, values: &mut [f64], at: usize) {
    vector.store_slice(&mut values[at..at + S::f64s::LEN]);
}

/// Cuts `values` into rows whose length the compiler knows, so that loops need no bounds checks.
#[inline(always)]
pub fn rows<T, const COUNT: usize>(mut values: &mut [T], length: usize) -> [&mut [T]; COUNT] {
    let mut rows = std::array::from_fn(|_| Default::default());
    for row in &mut rows {
        (*row, values) = values.split_at_mut(length);
    }
    rows
}

/// Runs `kernel` with the processor's vector instructions.
#[inline(always)]
pub fn vectorized<S: Simd, T>(simd: S, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(
        #[inline(always)]
        || {
            // Without an aligned local, the registers that are spilt lie across cache lines.
            std::hint::black_box(&std::mem::MaybeUninit::<CacheLine>::uninit());
            kernel()
        },
    )
}

/// Adding this to a value within ±2⁵¹ rounds it to a whole number.
pub const ROUNDER: f64 = (3u64 << 51) as f64;
