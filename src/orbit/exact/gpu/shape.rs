//! The size of a transform, and its shaders.

use super::digits::{DIGIT_BITS, HEAD_DIGITS, Head};
use super::roots::{MAX_STAGES, PRIMES, inverse_of_first_prime, unscale};
use crate::gpu::Shader;

/// The coefficients that are left out disturb so many bits of the last digit.
const NOISY_BITS: u32 = 2;
/// A workgroup transforms so many columns, of which the last few only give it their carries.
const GROUP_COLUMNS: u32 = 8;
const CARRIED_COLUMNS: u32 = 3;
/// A smaller transform would have fewer threads in a row than there are digits in a head.
const MIN_STAGES: u32 = 8;

/// A transform is laid out in rows and columns, each short enough for one workgroup (Bailey's
/// four-step method). The digits of z fill the first half of the rows, the highest first.
#[derive(Clone, Copy)]
pub struct Shape {
    pub stages: u32,
}

impl Shape {
    /// The smallest that keeps so many `bits` after the point, if the primes allow one.
    pub fn holding(bits: u32) -> Option<Self> {
        (MIN_STAGES..=MAX_STAGES).map(|stages| Self { stages }).find(|it| it.kept_bits() >= bits)
    }

    pub fn digits(self) -> u32 {
        1 << (self.stages - 1)
    }

    pub fn fraction_bits(self) -> u32 {
        (self.digits() - 1) * DIGIT_BITS
    }

    pub fn kept_bits(self) -> u32 {
        self.fraction_bits() - NOISY_BITS
    }

    /// Columns are the shorter, since a workgroup takes several.
    fn rows(self) -> u32 {
        1 << (self.stages / 2 - 1)
    }

    fn columns(self) -> u32 {
        2 * self.digits() / self.rows()
    }

    /// The threads in a workgroup, in the pass over the columns and in that over the rows.
    fn threads(self) -> [u32; 2] {
        [GROUP_COLUMNS * self.rows() / 2, self.columns() / 2]
    }

    /// The workgroups of the same two passes.
    pub fn groups(self) -> [u32; 2] {
        [self.columns().div_ceil(GROUP_COLUMNS - CARRIED_COLUMNS), self.rows() + 1]
    }

    pub fn fits(self, limits: &wgpu::Limits) -> bool {
        self.threads().into_iter().all(|threads| {
            // Each thread has two values, and the search for the first digit needs a little more.
            let bytes = (2 * threads + 1) * size_of::<[i32; 4]>() as u32;
            threads <= limits.max_compute_invocations_per_workgroup
                && threads <= limits.max_compute_workgroup_size_x
                && bytes <= limits.max_compute_workgroup_storage_size
        })
    }

    /// The shaders of the same two passes.
    pub fn shaders(self) -> [Shader; 2] {
        let [column_threads, row_threads] = self.threads();
        let pass = |name: &'static str, length: u32, threads: u32| {
            Shader::new(name)
                .unsigned("STAGES", length.ilog2())
                .unsigned("THREADS", threads)
                .unsigned("COLUMNS", self.columns())
                .unsigned("DIGITS", self.digits())
                .constant("FIRST_PRIME", PRIMES[0])
                .constant("SECOND_PRIME", PRIMES[1])
                .unsigned("HEAD_DIGITS", HEAD_DIGITS as u32)
                .layout(Head::LAYOUT)
        };
        let [unscale_first, unscale_second] = unscale(self.stages);
        let columns = pass("orbit/columns", self.rows(), column_threads)
            .unsigned("GROUP_COLUMNS", GROUP_COLUMNS)
            .unsigned("CARRIED_COLUMNS", CARRIED_COLUMNS)
            .constant("UNSCALE_FIRST", unscale_first)
            .constant("UNSCALE_SECOND", unscale_second)
            .constant("INVERSE_OF_FIRST_PRIME", inverse_of_first_prime());
        let rows = pass("orbit/rows", self.columns(), row_threads).unsigned("ROWS", self.rows());
        [columns, rows]
    }
}
