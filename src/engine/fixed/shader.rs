//! Assembles the fixed-point kernel for a number of limbs, and runs it.

use super::FixedFormat;
use super::escape::{LOG_BITS, SURELY_INSIDE};
use super::number::{LIMB_BITS, LIMB_MASK};
use crate::engine::Task;
use crate::engine::gpu_runner::{GpuEngine, Kernel, KernelCost, TileInput};
use crate::engine::rough_exp::RoughExp;
use crate::error::Result;
use crate::gpu::{Gpu, Layout, Shader};
use bytemuck::{bytes_of, cast_slice};
use std::sync::Arc;

/// How a shader multiplies numbers of some length.
#[derive(Clone, Copy)]
pub struct Multiplier {
    pub limbs: usize,
    pub has_i64: bool,
    pub is_unrolled: bool,
}

pub fn on_gpu(task: &Task, gpu: Arc<Gpu>) -> Result<GpuEngine> {
    let format = FixedFormat::new(task)?;
    let kernel = Multiplier::new(&gpu, format.limbs).kernel(task.detail);
    let kernel = kernel.for_julia_set(task.julia.is_some());
    GpuEngine::new(gpu, kernel, Vec::new(), move |points| {
        let pixel = RoughExp::from(points.lattice.pixel());
        let lattice = format.lattice(points)?;
        Ok(TileInput::new(
            [bytes_of(&pixel), bytes_of(&[format.task.iterations, 0]), cast_slice(&lattice)]
                .concat(),
        ))
    })
}

impl Multiplier {
    /// Only limbs that no loop indexes stay in registers, but long code is slow to compile.
    pub fn new(gpu: &Gpu, limbs: usize) -> Self {
        let max_unrolled = match (gpu.is_software(), gpu.has_i64()) {
            (true, _) => 8,
            (false, true) => 40,
            (false, false) => 20,
        };
        Self { limbs, has_i64: gpu.has_i64(), is_unrolled: limbs <= max_unrolled }
    }

    /// Gives `shader` what `fixed/number` imports, and the module `products`.
    pub fn apply(self, shader: Shader) -> Shader {
        let column = if self.has_i64 { "fixed/column_i64" } else { "fixed/column_i32" };
        let shader = shader
            .constant("LIMBS", self.limbs)
            .unsigned("LIMB_BITS", LIMB_BITS)
            .constant("LIMB_MASK", LIMB_MASK)
            .constant("SURELY_INSIDE", SURELY_INSIDE)
            .unsigned("LOG_BITS", LOG_BITS)
            .module("column", Shader::file(column));
        match self.is_unrolled {
            true => shader.module("products", unrolled_products(self.limbs)),
            false => shader.module("products", Shader::file("fixed/products")),
        }
    }

    pub fn kernel(self, detail: bool) -> Kernel {
        let offsets = &[("pixel", 0), ("limit", 16), ("lattice", 32)];
        let params = Layout { name: "Params", size: 32 + 32 * (self.limbs + 1), offsets };
        let cost = KernelCost {
            operations_per_step: self.operations_per_step(),
            loop_turns_per_step: (self.limbs * (self.limbs + 24)) as u32,
            loop_turns_per_pass: 0,
            shortest_pass: 32,
        };
        Kernel { shader: self.apply(Kernel::shader("fixed/iterate")).layout(params), detail, cost }
    }

    /// The rough cost of a step, in f32 instructions.
    pub fn operations_per_step(self) -> u32 {
        let product = if self.has_i64 { 4 } else { 20 };
        let indexing = if self.is_unrolled { 0 } else { 20 };
        (self.limbs * (self.limbs + 8)) as u32 * (product + indexing)
    }
}

/// The sums of `shaders/fixed/products.wesl`, written out.
fn unrolled_products(limbs: usize) -> String {
    let product = |left: usize, right: usize| Some(format!("a[{left}], b[{right}]"));
    let square = |left: usize, right: usize| {
        let times = if left < right { "2 * " } else { "" };
        (left <= right).then(|| format!("{times}a[{left}], a[{right}]"))
    };
    format!(
        "import package::column::{{Column, carry, low_word, multiply_add}};
         import package::fixed::number::{{Fixed, low_limb}};
         fn fixed_multiply(a: Fixed, b: Fixed) -> Fixed {{\n{}}}\n\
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
