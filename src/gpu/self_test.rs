//! Finds a variant of the limb arithmetic that this adapter's driver leaves exact.

use super::device::Gpu;
use super::limbs::{OPAQUE, Variant, join, split};
use super::shader::{Shader, shader_struct};
use crate::error::Result;
use rug::Float;
use std::sync::{Arc, OnceLock};

/// An operation errs by at most two to this power, times the size of its operands.
pub const DOUBLE_ERROR: i32 = -45;
pub const QUAD_ERROR: i32 = -91;

const OPAQUE_WGSL: &str = "
    @group(0) @binding(0) var<storage, read> opaque_bits: vec2<u32>;
    fn opaque() -> vec2<u32> { return opaque_bits; }";
/// With a = 1 + 2⁻¹², only a fused multiply-add leaves anything.
const FMA_PROBE_WGSL: &str = "
    @group(0) @binding(0) var<storage, read_write> a: vec4<f32>;
    @compute @workgroup_size(1) fn main() { a.x = fma(a.x, a.y, -a.z); }";
const CASES: u32 = 64;

/// Two numbers of four limbs.
pub type Operands = [[f32; 4]; 2];

shader_struct! {
    /// Twin: `shaders/limbs/self_test.wesl`.
    struct Results {
        two_sum: [f32; 2],
        two_product: [f32; 2],
        double_sum: [f32; 2],
        double_product: [f32; 2],
        double_square: [f32; 2],
        double_dot: [f32; 2],
        double_chain: [f32; 2],
        padding: [f32; 2],
        quad_sum: [f32; 4],
        quad_chain: [f32; 4],
    }
}

#[derive(Default)]
struct Chosen(OnceLock<Option<Variant>>);

impl Gpu {
    /// The fastest variant that passes, or `None` if this adapter's floats cannot be trusted. The
    /// test runs when this is first asked.
    pub fn limb_variant(self: &Arc<Self>) -> Result<Option<Variant>> {
        let chosen = self.attachment::<Chosen>();
        if let Some(&variant) = chosen.0.get() {
            return Ok(variant);
        }
        let variant = self.first_exact_variant()?;
        Ok(*chosen.0.get_or_init(|| variant))
    }

    fn first_exact_variant(self: &Arc<Self>) -> Result<Option<Variant>> {
        let fuses = fuses_multiply_add(self)?;
        let cases = cases();
        for variant in Variant::CANDIDATES.into_iter().filter(|variant| fuses || !variant.fused) {
            if first_fault(self, variant, &cases)?.is_none() {
                return Ok(Some(variant));
            }
        }
        Ok(None)
    }
}

pub fn fma_probe_shader() -> Shader {
    Shader::new("fma_probe").module("fma_probe", FMA_PROBE_WGSL)
}

pub fn shader(variant: Variant) -> Shader {
    variant
        .apply(Shader::new("limbs/self_test"))
        .module("uniforms", OPAQUE_WGSL)
        .layout(Results::LAYOUT)
}

/// A small shader that saves compiling the large one for variants that are bound to fail.
pub fn fuses_multiply_add(gpu: &Arc<Gpu>) -> Result<bool> {
    let a = 1.0 + 2f32.powi(-12);
    let result = gpu.submit(|commands| {
        let buffer = commands.upload(&[a, a, a * a])?;
        commands.dispatch(&fma_probe_shader(), &[("a", &buffer)], [1, 1])?;
        commands.download::<f32>(&buffer, 1)
    })?;
    Ok(result.wait()?.read()? == [2f32.powi(-24)])
}

/// Names the first operation that disagrees with MPFR on any of `cases`.
pub fn first_fault(
    gpu: &Arc<Gpu>,
    variant: Variant,
    cases: &[Operands],
) -> Result<Option<&'static str>> {
    let results = gpu.submit(|commands| {
        let opaque = commands.upload(&OPAQUE)?;
        let operands = commands.upload(cases)?;
        let results = commands.scratch::<Results>(cases.len())?;
        let buffers = [("opaque_bits", &opaque), ("operands", &operands), ("results", &results)];
        commands.dispatch(&shader(variant), &buffers, [cases.len() as u32, 1])?;
        commands.download(&results, cases.len())
    })?;
    let results = results.wait()?.read()?;
    Ok(cases.iter().zip(&results).find_map(|(operands, results)| fault_in(operands, results)))
}

fn fault_in([left, right]: &Operands, got: &Results) -> Option<&'static str> {
    let operands = |limbs: usize| (join(&left[..limbs]), join(&right[..limbs]));
    let near = |limbs: &[f32], exact: Float, size: f32, error: i32| {
        (join(limbs) - exact).abs() <= f64::from(size) * 2f64.powi(error)
    };
    let x = left[0].abs();
    let y = right[0].abs();
    let double = |limbs: &[f32], exact: Float, size: f32| near(limbs, exact, size, DOUBLE_ERROR);
    let quad = |limbs: &[f32], exact: Float, size: f32| near(limbs, exact, size, QUAD_ERROR);
    let (a1, b1) = operands(1);
    let (a2, b2) = operands(2);
    let (a4, b4) = operands(4);
    let sum = a2.clone() + &b2;
    let difference = a2.clone() - &b2;
    let checks = [
        ("two-sum", join(&got.two_sum) == a1.clone() + &b1),
        ("two-product", join(&got.two_product) == a1 * b1),
        ("double-double sum", double(&got.double_sum, sum.clone(), x + y)),
        ("double-double product", double(&got.double_product, a2.clone() * &b2, x * y)),
        ("double-double square", double(&got.double_square, a2.clone().square(), x * x)),
        ("double-double dot", double(&got.double_dot, sum * &difference, x * x + y * y)),
        ("double-double chain", double(&got.double_chain, -difference * a2, x * (x + y))),
        ("quad-double sum", quad(&got.quad_sum, a4.clone() + &b4, x + y)),
        ("quad-double chain", quad(&got.quad_chain, (a4.clone() + &b4) * a4 - b4, x * (x + y) + y)),
    ];
    checks.into_iter().find(|(_, holds)| !holds).map(|(name, _)| name)
}

/// Square roots fill every limb. The pairs differ in size, or cancel to various depths.
fn cases() -> Vec<Operands> {
    let root = |number: u32| Float::with_val(128, f64::from(number) + 0.5).sqrt();
    let case = |index: u32| {
        let a = root(index) >> 2u32;
        let other = root(index + CASES);
        let b = match index % 3 {
            0 => other >> (index / 2),
            1 => -other >> (index / 8),
            _ => (other >> index) - &a,
        };
        [split(&a), split(&b)]
    };
    (0..CASES).map(case).collect()
}
