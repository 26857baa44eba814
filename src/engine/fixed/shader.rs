//! Assembles the fixed-point kernel for a number of limbs, and runs it.

use super::Format;
use crate::control::Control;
use crate::engine::gpu_runner::{Kernel, Runner};
use crate::engine::slope::{SLOPE_WGSL, Scaled};
use crate::engine::{Engine, Tile};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::view::Points;
use bytemuck::{bytes_of, cast_slice};
use std::sync::Arc;

const COLUMN_I64_WGSL: &str = include_str!("../../../shaders/fixed/column_i64.wgsl");
const COLUMN_I32_WGSL: &str = include_str!("../../../shaders/fixed/column_i32.wgsl");
const NUMBER_WGSL: &str = include_str!("../../../shaders/fixed/number.wgsl");
const PRODUCTS_WGSL: &str = include_str!("../../../shaders/fixed/products.wgsl");
const ITERATE_WGSL: &str = concat!(
    include_str!("../../../shaders/fixed/escape.wgsl"),
    include_str!("../../../shaders/fixed/iterate.wgsl"),
);

pub struct GpuFixed {
    format: Format,
    runner: Runner,
}

impl GpuFixed {
    pub fn new(format: Format, gpu: Arc<Gpu>) -> Result<Self> {
        let limbs = format.limbs as u32;
        let kernel = Kernel {
            source: [&arithmetic_wgsl(&gpu, format.limbs), SLOPE_WGSL, ITERATE_WGSL].concat(),
            buffers: Vec::new(),
            detail: format.detail,
            operations_per_step: operations_per_step(&gpu, format.limbs),
            loop_turns_per_step: limbs * (limbs + 24),
            shortest_pass: 32,
        };
        Ok(Self { runner: Runner::new(gpu, &kernel)?, format })
    }
}

impl Engine for GpuFixed {
    fn capacity(&self) -> usize {
        self.runner.capacity()
    }

    fn sample(&self, points: &Points, control: &Control) -> Result<Tile> {
        let (pixel, lattice) = (Scaled::from(points.lattice.pixel()), self.format.lattice(points)?);
        let padded_limit = [self.format.limit, 0];
        // Twin: `Params` in `shaders/fixed/iterate.wgsl`.
        let params = [bytes_of(&pixel), bytes_of(&padded_limit), cast_slice(&lattice)].concat();
        self.runner.run(points, &params, control)
    }
}

/// `Fixed` and its operations.
pub fn arithmetic_wgsl(gpu: &Gpu, limbs: usize) -> String {
    let column = if gpu.has_i64() { COLUMN_I64_WGSL } else { COLUMN_I32_WGSL };
    let products =
        if unrolls(gpu, limbs) { unrolled_products(limbs) } else { PRODUCTS_WGSL.into() };
    format!("const LIMBS = {limbs};\n{column}{NUMBER_WGSL}{products}")
}

/// Roughly, in f32 instructions.
pub fn operations_per_step(gpu: &Gpu, limbs: usize) -> u32 {
    let product = if gpu.has_i64() { 4 } else { 20 };
    let indexing = if unrolls(gpu, limbs) { 0 } else { 20 };
    (limbs * (limbs + 8)) as u32 * (product + indexing)
}

/// Only limbs that no loop indexes stay in registers, but long code is slow to compile.
fn unrolls(gpu: &Gpu, limbs: usize) -> bool {
    let most = match (gpu.is_software(), gpu.has_i64()) {
        (true, _) => 8,
        (false, true) => 40,
        (false, false) => 20,
    };
    limbs <= most
}

/// The sums of `shaders/fixed/products.wgsl`, written out.
fn unrolled_products(limbs: usize) -> String {
    let product = |left: usize, right: usize| Some(format!("a[{left}], b[{right}]"));
    let square = |left: usize, right: usize| {
        let times = if left < right { "2 * " } else { "" };
        (left <= right).then(|| format!("{times}a[{left}], a[{right}]"))
    };
    format!(
        "fn fixed_multiply(a: Fixed, b: Fixed) -> Fixed {{\n{}}}\n\
         fn fixed_square(a: Fixed) -> Fixed {{\n{}}}\n",
        unrolled_columns(limbs, &product),
        unrolled_columns(limbs, &square),
    )
}

fn unrolled_columns(limbs: usize, factors: &dyn Fn(usize, usize) -> Option<String>) -> String {
    let top = limbs - 1;
    let mut code = String::from("var result: Fixed;\nvar column = Column();\n");
    for place in top - 1..=2 * top {
        let limb = place.saturating_sub(top);
        for pair in (limb..=place.min(top)).filter_map(|at| factors(at, place - at)) {
            code += &format!("column = multiply_add(column, {pair});\n");
        }
        let cut = if limb == top { "low_word" } else { "low_limb" };
        code += &format!("result[{limb}] = {cut}(column);\ncolumn = carry(column);\n");
    }
    code + "return result;\n"
}
