//! Perturbation in WGSL, in f64 or in double-double.

mod table;

pub use table::Table;

use super::roaming::{Exit, INSIDE_MARGIN, Roaming};
use super::{ERROR_POWER, ROUNDING_OCTAVES, SERIES_BITS, SHIFT_OCTAVES, ScaledLattice};
use crate::control::Control;
use crate::engine::gpu_runner::{Kernel, Runner};
use crate::engine::slope::{SLOPE_WGSL, Scaled};
use crate::engine::{Depot, Engine, Task, Tile};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::limbs::DOUBLE_WGSL;
use crate::numeric::Complex;
use crate::orbit::{INTERIOR_OCTAVES, LEAF_STEPS, Orbit};
use crate::view::Points;
use bytemuck::{Pod, Zeroable};
use std::sync::Arc;

const KERNEL_WGSL: &str = concat!(
    include_str!("../../../../shaders/perturbation/wide.wgsl"),
    include_str!("../../../../shaders/perturbation/table.wgsl"),
    include_str!("../../../../shaders/perturbation/kernel.wgsl"),
    include_str!("../../../../shaders/perturbation/roam.wgsl"),
);
/// A leg may search the whole height of the skip table, and then walk a leaf.
const LOOP_TURNS_PER_LEG: u32 = 128;
/// Most points of a deep view are done within this many legs.
const LEGS_IN_FIRST_PASS: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    F64,
    /// Two f32 limbs.
    Double,
}

impl Arithmetic {
    pub fn new(shader_f64: bool) -> Self {
        if shader_f64 { Self::F64 } else { Self::Double }
    }

    fn bits(self) -> i64 {
        if self == Self::F64 { 53 } else { 46 }
    }

    /// The same sixteen bytes, as the shader reads them.
    fn encode(self, z: Complex) -> Complex {
        let limbs = |part: f64| [part as f32, (part - f64::from(part as f32)) as f32];
        if self == Self::F64 { z } else { bytemuck::cast([limbs(z.re), limbs(z.im)]) }
    }

    fn source(self, gpu: &Gpu) -> Result<String> {
        let lacks = |what: &str| Error::Gpu(format!("{} {what}; use --device cpu", gpu.name()));
        match self {
            Self::F64 if gpu.has_f64() => {
                Ok(include_str!("../../../../shaders/perturbation/f64.wgsl").into())
            }
            Self::F64 => Err(lacks("has no f64")),
            Self::Double => {
                let variant = gpu.limb_variant()?;
                let variant = variant.ok_or_else(|| lacks("fails the floating-point self-test"))?;
                let complex = include_str!("../../../../shaders/perturbation/double.wgsl");
                Ok([&variant.source(), DOUBLE_WGSL, complex].concat())
            }
        }
    }
}

/// Twin: `shaders/perturbation/kernel.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    origin: Complex,
    unit: Complex,
    centre: Complex,
    factor: Complex,
    exit: Complex,
    exit_slope: Scaled,
    pixel: Scaled,
    limit: u64,
    exponent: i32,
    density: f32,
    margin: f32,
    ending: u32,
    /// Zero if no point roams.
    period: u32,
    radius_squared: f32,
    factor_exponent: i32,
    exit_exponent: i32,
    padding: [u32; 2],
}

pub struct GpuPerturbation {
    runner: Runner,
    orbit: Arc<Orbit>,
    arithmetic: Arithmetic,
    iterations: u64,
}

impl GpuPerturbation {
    pub fn new(
        task: &Task,
        orbit: Arc<Orbit>,
        gpu: Arc<Gpu>,
        arithmetic: Arithmetic,
    ) -> Result<Self> {
        let table = Table::of(&gpu, &orbit, arithmetic)?;
        let constants = format!(
            "const LEAF_STEPS = {LEAF_STEPS}u;
            const INTERIOR_OCTAVES = {INTERIOR_OCTAVES:?};
            const INSIDE_MARGIN = {INSIDE_MARGIN:?};
            const SHIFT_OCTAVES = {SHIFT_OCTAVES:?};
            const ROUNDING_OCTAVES = {ROUNDING_OCTAVES:?};
            const ERROR_POWER = {ERROR_POWER:?};
            const SERIES_BITS = {SERIES_BITS:?};\n"
        );
        let source = arithmetic.source(&gpu)?;
        let kernel = Kernel {
            source: [&constants, &source, SLOPE_WGSL, &table.source, KERNEL_WGSL].concat(),
            buffers: table.buffers.clone(),
            detail: task.detail,
            operations_per_step: 700,
            loop_turns_per_step: LOOP_TURNS_PER_LEG,
            shortest_pass: LEGS_IN_FIRST_PASS,
        };
        Ok(Self {
            runner: Runner::new(gpu, &kernel)?,
            orbit,
            arithmetic,
            iterations: task.iterations,
        })
    }

    fn params(&self, points: &Points) -> Params {
        let lattice = ScaledLattice::new(&points.lattice, &self.orbit, self.arithmetic.bits());
        let mut params = Params {
            origin: self.arithmetic.encode(lattice.origin),
            unit: self.arithmetic.encode(lattice.unit),
            pixel: lattice.pixel.into(),
            limit: self.iterations,
            exponent: lattice.exponent as i32,
            density: lattice.density as f32,
            margin: lattice.margin as f32,
            ending: self.orbit.jumps.len() as u32 - 1,
            ..Params::zeroed()
        };
        if let Some(Roaming { centre, factor, period, radius, exit }) = lattice.roaming {
            params.centre = self.arithmetic.encode(centre);
            params.factor = self.arithmetic.encode(factor.mantissa);
            params.factor_exponent = factor.exponent as i32;
            (params.period, params.radius_squared) = (period, (radius * radius) as f32);
            if let Some(Exit { z, slope }) = exit {
                params.exit = self.arithmetic.encode(z.mantissa);
                (params.exit_exponent, params.exit_slope) = (z.exponent as i32, slope.into());
            }
        }
        params
    }
}

impl Engine for GpuPerturbation {
    fn capacity(&self) -> usize {
        self.runner.capacity()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        self.runner.run(points, bytemuck::bytes_of(&self.params(points)), control)
    }

    fn sample_into(&self, points: &Points, depot: Depot<'_>, control: &Control) -> Result<()> {
        self.runner.run_into(points, bytemuck::bytes_of(&self.params(points)), depot, control)
    }
}
