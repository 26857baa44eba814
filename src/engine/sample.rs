//! What an engine finds out about a point.

use crate::numeric::{Complex, ComplexExp};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// How every sample starts. None leaves the scheduler so.
    NotComputed = 0,
    Escaped = 1,
    /// Caught by an attracting cycle: no iteration limit would let it escape.
    Interior = 2,
    LimitReached = 3,
}

/// Twin: `shaders/sample.wesl`. An unescaped sample has a count and a fraction of zero.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    /// The first n at which |zₙ| exceeds the escape radius.
    pub count: u64,
    /// `1 − log₂ log₂|zₙ|`, which the smooth count adds: between −3 and −2 near the set.
    pub fraction: f32,
    /// A [`Status`].
    pub status: u32,
}

impl Sample {
    pub const INTERIOR: Self = Self::unescaped(Status::Interior);
    pub const LIMIT_REACHED: Self = Self::unescaped(Status::LimitReached);

    const fn unescaped(status: Status) -> Self {
        Self { count: 0, fraction: 0.0, status: status as u32 }
    }

    #[inline(always)]
    pub fn escaped(count: u64, z: Complex) -> Self {
        let fraction = 2.0 - (z.norm_squared() as f32).log2().log2();
        Self { count, fraction, status: Status::Escaped as u32 }
    }

    #[inline(always)]
    pub fn is(self, status: Status) -> bool {
        self.status == status as u32
    }

    /// Infinite when unescaped.
    #[inline(always)]
    pub fn smooth_count(self) -> f64 {
        if self.is(Status::Escaped) {
            self.count as f64 + f64::from(self.fraction)
        } else {
            f64::INFINITY
        }
    }
}

/// What costs extra to know about an escaped point; zero for others. Twin: `shaders/sample.wesl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Detail {
    /// `z·ln|z| / (dz/dc)` in pixels along the lattice's axes. It points away from the set, and
    /// its length is held within [`Self::DISTANCE_OCTAVES`] of one pixel.
    pub distance: [f32; 2],
    /// The argument of the final z, in turns from 0 to 1.
    pub angle: f32,
    /// Zero unless the task asks for [tracing](super::Tracing). Unescaped points may have one too.
    pub trace: Trace,
}

/// What following a point again has found. Twin: `shaders/sample.wesl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Trace {
    /// Of the atom domain, or of the attracting cycle; zero if none was found. It saturates.
    pub period: u32,
    /// The stripe average and the trap, from 0 to 1.
    pub window: [u16; 2],
    /// The [escape](Self::escape), or else the [multiplier](Self::multiplier).
    pub ending: [u16; 2],
}

impl Trace {
    pub const MAX_ESCAPE_STEPS: u32 = 31;

    /// Two numbers from 0 to 1.
    pub(super) fn shares(values: [f64; 2]) -> [u16; 2] {
        values.map(|value| (value * 65535.0 + 0.5) as u16)
    }

    /// See [`Self::escape`].
    pub(super) fn packed_escape(steps: u64, overshoot: f64, turns: f64) -> [u16; 2] {
        let steps = steps.min(Self::MAX_ESCAPE_STEPS.into()) as u16;
        [steps << 11 | ((overshoot * 1024.0) as u16).min(0x7ff), Self::shares([0.0, turns])[1]]
    }

    #[inline(always)]
    pub fn stripes(self) -> f32 {
        f32::from(self.window[0]) / 65535.0
    }

    #[inline(always)]
    pub fn trap(self) -> f32 {
        f32::from(self.window[1]) / 65535.0
    }

    /// The steps from a smaller escape radius to ours, up to 31; the overshoot of that radius, in
    /// 1024ths below 2; and the angle there, in turns.
    #[inline(always)]
    pub fn escape(self) -> (f32, f32, f32) {
        let [count, angle] = self.ending;
        let overshoot = (f32::from(count & 0x7ff) + 0.5) / 1024.0;
        (f32::from(count >> 11), overshoot, f32::from(angle) / 65535.0)
    }

    /// The magnitude of the cycle's multiplier, and its argument in turns.
    #[inline(always)]
    pub fn multiplier(self) -> (f32, f32) {
        (f32::from(self.ending[0]) / 65535.0, f32::from(self.ending[1]) / 65535.0)
    }
}

impl Detail {
    pub const DISTANCE_OCTAVES: i64 = 60;

    /// `slope` is dz/dc times the lattice's pixel.
    pub fn new(z: Complex, slope: ComplexExp) -> Self {
        let angle = z.turns() as f32;
        let slope = if slope.is_zero() { ComplexExp::new(Complex::ONE, -999) } else { slope };
        let mut distance = ComplexExp::from(z * z.norm().ln()) / slope;
        distance.exponent =
            distance.exponent.clamp(-Self::DISTANCE_OCTAVES, Self::DISTANCE_OCTAVES);
        let Complex { re, im } = distance.to_complex();
        Self { distance: [re as f32, im as f32], angle, trace: Trace::default() }
    }
}

/// Lane-steps and lane-jumps: a measure of cost that is the same on every run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub steps: u64,
    pub jumps: u64,
}

/// Samples in the order of their points.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    pub samples: Vec<Sample>,
    /// One for each sample, or none when the task did not ask for them.
    pub details: Vec<Detail>,
    /// Counted only by perturbation on the CPU.
    pub work: Work,
}

impl Tile {
    pub fn not_computed(len: usize, has_details: bool) -> Self {
        let details = bytemuck::zeroed_vec(if has_details { len } else { 0 });
        Self { samples: bytemuck::zeroed_vec(len), details, ..Self::default() }
    }

    /// Puts the samples of `other` at these indices.
    pub fn scatter(&mut self, indices: &[usize], other: Self) {
        indices.iter().zip(other.samples).for_each(|(&at, sample)| self.samples[at] = sample);
        indices.iter().zip(other.details).for_each(|(&at, detail)| self.details[at] = detail);
    }

    /// Makes room for `total` samples, and no more.
    pub fn reserve_for(&mut self, total: usize) {
        self.samples.reserve_exact(total - self.samples.len());
        if !self.details.is_empty() {
            self.details.reserve_exact(total - self.details.len());
        }
    }

    pub fn append(&mut self, mut other: Self) {
        if self.samples.capacity() == 0 {
            *self = other;
            return;
        }
        self.samples.append(&mut other.samples);
        self.details.append(&mut other.details);
        self.work.steps += other.work.steps;
        self.work.jumps += other.work.jumps;
    }
}
