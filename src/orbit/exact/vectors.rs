//! What the SIMD kernels of the exact orbit share.

use crate::numeric::ComplexVector;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// The lanes in the widest kind of vector. Every length is a multiple of this.
pub const MAX_LANES: usize = 8;

/// A complex number in each lane of the widest vector that an instruction set has.
pub type Lanes<S> = ComplexVector<<S as Simd>::f64s>;

/// Repeats `body` for each index. Arrays of vectors stay in registers only while every index is a
/// constant, and the compiler does not unroll loops this large by itself. Cases left out by a
/// `const` condition cost no time to compile.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $body:block) => {$({
        const $index: usize = $value;
        $body
    })*};
}
pub(super) use unroll;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f64; MAX_LANES]);

/// Values that start on a cache line, so that no aligned vector lies across two.
pub struct Aligned(Vec<CacheLine>);

impl Aligned {
    pub fn zeros(length: usize) -> Self {
        Self(vec![CacheLine::zeroed(); length.div_ceil(MAX_LANES)])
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

/// Evaluates `kernel` in a function of its own, which may use the processor's vector instructions.
macro_rules! vectorized {
    ($simd:expr, $kernel:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || {
                $crate::orbit::exact::vectors::align_stack();
                $kernel
            },
        )
    };
}
pub(super) use vectorized;

/// Without an aligned local, the registers that are spilt lie across cache lines.
#[inline(always)]
pub fn align_stack() {
    black_box(&MaybeUninit::<CacheLine>::uninit());
}

/// Hides a loop's count from the compiler, which would unroll it and run out of registers.
#[inline(always)]
pub fn rolled(count: usize) -> usize {
    black_box(count).min(count)
}

/// Whether half a square that is `vectors` long needs the products of the vector at `place` with
/// the first or the second `half` of the vector at `row`.
pub const fn is_in_triangle(place: usize, row: usize, half: usize, vectors: usize) -> bool {
    place >= row + half && place + row < vectors
}

/// Adding this to a value within ±2⁵¹ rounds it to a whole number.
pub const ROUNDER: f64 = (3u64 << 51) as f64;
