//! What an engine finds out about a point.

use super::ESCAPE_RADIUS;
use crate::gpu::{Shader, shader_struct};
use crate::memory;
use crate::numeric::{Complex, ComplexExp};
use crate::view::{Lattice, Matrix};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Every sample starts with this status, and no renderer gives out one that still has it.
    NotComputed = 0,
    Escaped = 1,
    /// Caught by an attracting cycle: no iteration limit would let it escape.
    Interior = 2,
    LimitReached = 3,
}

shader_struct! {
    /// Twin: `shaders/sample.wesl`. An unescaped sample has a count and a fraction of zero.
    #[derive(Debug, PartialEq)]
    pub struct Sample {
        /// The first n at which |zₙ| exceeds the escape radius.
        pub count: u64,
        /// `1 − log₂ log₂|zₙ|`, which the smooth count adds. Near the set it is between −3 and −2.
        pub fraction: f32,
        /// A [`Status`].
        pub status: u32,
    }
}

impl Sample {
    pub const INTERIOR: Self = Self::unescaped(Status::Interior);
    pub const LIMIT_REACHED: Self = Self::unescaped(Status::LimitReached);

    /// Starts a shader that imports `package::sample`, with the constants that go with samples.
    pub fn shader(name: &'static str) -> Shader {
        Shader::new(name)
            .constant("ESCAPE_RADIUS", ESCAPE_RADIUS)
            .constant("LOG2_MAX_DISTANCE", Detail::LOG2_MAX_DISTANCE)
            .unsigned("NOT_COMPUTED", Status::NotComputed as u32)
            .unsigned("ESCAPED", Status::Escaped as u32)
            .unsigned("INTERIOR", Status::Interior as u32)
            .unsigned("LIMIT_REACHED", Status::LimitReached as u32)
            .unsigned("MAX_ESCAPE_STEPS", Trace::MAX_ESCAPE_STEPS)
            .unsigned("OVERSHOOT_BITS", Trace::OVERSHOOT_BITS)
            .unsigned("OVERSHOOT_MASK", Trace::OVERSHOOT_MASK.into())
            .constant("OVERSHOOT_UNITS", Trace::OVERSHOOT_UNITS)
    }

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

    /// The smooth count, which is infinite for a point that has not escaped.
    #[inline(always)]
    pub fn smooth_count(self) -> f64 {
        if self.is(Status::Escaped) {
            self.count as f64 + f64::from(self.fraction)
        } else {
            f64::INFINITY
        }
    }
}

shader_struct! {
    /// What costs extra to know about an escaped point. It is zero for other points.
    /// Twin: `shaders/sample.wesl`.
    #[derive(Debug, Default, PartialEq)]
    pub struct Detail {
        /// `z·ln|z| / (dz/dc)` in pixels along the lattice's axes. It points away from the set, and
        /// log₂ of its length is held within ±[`Self::LOG2_MAX_DISTANCE`].
        pub distance: [f32; 2],
        /// The argument of the final z, in turns from 0 to 1.
        pub angle: f32,
        /// It is zero unless the task asks for [tracing](super::Tracing). Unescaped points may have
        /// one too.
        pub trace: Trace,
    }
}

/// What following a point again has found. Twin: `shaders/sample.wesl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Trace {
    /// The period of the atom domain or of the attracting cycle, or zero if none was found. It
    /// saturates.
    pub period: u32,
    /// The stripe average and the trap, from 0 to 1.
    pub window: [u16; 2],
    /// The [escape](Self::escape), or else the [multiplier](Self::multiplier).
    pub ending: [u16; 2],
}

impl Trace {
    pub const MAX_ESCAPE_STEPS: u32 = 31;
    /// The overshoot is stored in so many bits below the steps, with so many units to 1.
    const OVERSHOOT_BITS: u32 = 11;
    const OVERSHOOT_MASK: u16 = (1 << Self::OVERSHOOT_BITS) - 1;
    const OVERSHOOT_UNITS: f32 = 1024.0;

    /// Packs two numbers from 0 to 1.
    pub(super) fn shares(values: [f64; 2]) -> [u16; 2] {
        values.map(|value| (value * 65535.0 + 0.5) as u16)
    }

    /// Packs what [`Self::escape`] returns.
    pub(super) fn packed_escape(steps: u64, overshoot: f64, turns: f64) -> [u16; 2] {
        let steps = steps.min(Self::MAX_ESCAPE_STEPS.into()) as u16;
        let units = (overshoot * f64::from(Self::OVERSHOOT_UNITS)) as u16;
        let [_, angle] = Self::shares([0.0, turns]);
        [steps << Self::OVERSHOOT_BITS | units.min(Self::OVERSHOOT_MASK), angle]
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
        let overshoot = (f32::from(count & Self::OVERSHOOT_MASK) + 0.5) / Self::OVERSHOOT_UNITS;
        (f32::from(count >> Self::OVERSHOOT_BITS), overshoot, f32::from(angle) / 65535.0)
    }

    /// The magnitude of the cycle's multiplier, and its argument in turns.
    #[inline(always)]
    pub fn multiplier(self) -> (f32, f32) {
        (f32::from(self.ending[0]) / 65535.0, f32::from(self.ending[1]) / 65535.0)
    }
}

impl Detail {
    /// How z₀ and c change from one pixel to the next.
    pub fn first_derivatives(lattice: &Lattice, is_julia_set: bool) -> [ComplexExp; 2] {
        let pixel = lattice.pixel();
        if is_julia_set { [pixel, ComplexExp::ZERO] } else { [ComplexExp::ZERO, pixel] }
    }

    pub const LOG2_MAX_DISTANCE: i64 = 60;

    /// `dz_dc` is the derivative times the lattice's pixel.
    pub fn new(z: Complex, dz_dc: ComplexExp) -> Self {
        let angle = z.turns() as f32;
        let dz_dc = if dz_dc.is_zero() { ComplexExp::new(Complex::ONE, -999) } else { dz_dc };
        let mut distance = ComplexExp::from(z * z.norm().ln()) / dz_dc;
        distance.exponent =
            distance.exponent.clamp(-Self::LOG2_MAX_DISTANCE, Self::LOG2_MAX_DISTANCE);
        let Complex { re, im } = distance.to_complex();
        Self { distance: [re as f32, im as f32], angle, trace: Trace::default() }
    }

    /// Takes the distance to the pixels of a lattice with this `stretch`. The vector d is the
    /// inverse of a gradient, d/|d|², which a symmetric matrix multiplies as it does offsets.
    fn stretch_distance(&mut self, stretch: Matrix) {
        let distance = Complex::new(self.distance[0].into(), self.distance[1].into());
        if distance != Complex::ZERO {
            let gradient = stretch.apply(distance.recip().conjugate());
            let mut seen = ComplexExp::from(gradient.recip().conjugate());
            seen.exponent = seen.exponent.max(-Self::LOG2_MAX_DISTANCE);
            let Complex { re, im } = seen.to_complex();
            self.distance = [re as f32, im as f32];
        }
    }
}

/// Single steps and BLA steps, summed over all lanes. It is a measure of cost that is the same on
/// every run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub steps: u64,
    pub bla_steps: u64,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.bla_steps += other.bla_steps;
    }
}

/// A point of an orbit, from which the tracer takes it up. The zeroed one is the orbit's start.
/// Twin: `shaders/perturbation/checkpoint.wesl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Checkpoint {
    pub z: ComplexExp,
    pub iteration: u64,
    /// log₂|dz/dz₁|²
    pub growth: f64,
}

/// Samples in the order of their points.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    pub samples: Vec<Sample>,
    /// One for each sample, or none when the task did not ask for them.
    pub details: Vec<Detail>,
    /// One for each sample, only on the way from the engine to the tracer.
    pub checkpoints: Vec<Checkpoint>,
    /// It is counted only by perturbation on the CPU.
    pub work: Work,
}

impl Tile {
    pub fn not_computed(len: usize, has_details: bool) -> Self {
        let details = memory::zeroed(if has_details { len } else { 0 });
        Self { samples: memory::zeroed(len), details, ..Self::default() }
    }

    #[must_use]
    pub fn with_checkpoints(self, is_wanted: bool) -> Self {
        let len = if is_wanted { self.samples.len() } else { 0 };
        Self { checkpoints: memory::zeroed(len), ..self }
    }

    /// The tile as an engine on the CPU gives it out, with distances in the picture's pixels.
    #[must_use]
    pub fn seen_through(mut self, stretch: Matrix) -> Self {
        if stretch != Matrix::IDENTITY {
            self.details.iter_mut().for_each(|detail| detail.stretch_distance(stretch));
        }
        self
    }

    /// Puts the samples of `other` at these indices.
    pub fn scatter(&mut self, indices: &[usize], other: Self) {
        indices.iter().zip(other.samples).for_each(|(&at, sample)| self.samples[at] = sample);
        indices.iter().zip(other.details).for_each(|(&at, detail)| self.details[at] = detail);
        indices.iter().zip(other.checkpoints).for_each(|(&at, found)| self.checkpoints[at] = found);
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
        self.work += other.work;
    }
}
