//! Every variant of every shader, composed and validated with no GPU.

use hadal::unsupported::engine::direct::{self, RUNGS};
use hadal::unsupported::engine::fixed::{Multiplier, number::MOST_LIMBS};
use hadal::unsupported::engine::gpu_runner::Kernel;
use hadal::unsupported::engine::perturbation::{self, Arithmetic, Table};
use hadal::unsupported::engine::{Summary, trace};
use hadal::unsupported::explorer::canvas;
use hadal::unsupported::export::still;
use hadal::unsupported::export::video::{self, PixelFormat};
use hadal::unsupported::gpu::limbs::Variant;
use hadal::unsupported::gpu::{Layout, Shader, receipt_shader, self_test};
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

fn kernels(detail: bool) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for variant in Variant::CANDIDATES {
        kernels.extend(RUNGS.iter().map(|rung| direct::kernel(rung, variant, detail)));
    }
    for arithmetic in
        Variant::CANDIDATES.map(Arithmetic::Double).into_iter().chain([Arithmetic::F64])
    {
        // In one page each, and in two.
        for (items, has_gate) in [([10, 100], false), ([700, 5000], true)] {
            let pages = Table::source(items, 1 << 16).0;
            kernels.push(perturbation::kernel(arithmetic, pages, has_gate, detail));
        }
        kernels.push(trace::kernel(arithmetic, Table::source([10, 100], 1 << 16).0, detail));
    }
    for (limbs, is_unrolled) in [(5, true), (12, true), (9, false), (MOST_LIMBS, false)] {
        kernels.extend(
            [true, false].map(|has_i64| Multiplier { limbs, has_i64, is_unrolled }.kernel(detail)),
        );
    }
    kernels
}

fn variants() -> Vec<Shader> {
    let mut shaders = vec![receipt_shader(), Kernel::plan_shader(), self_test::fma_probe_shader()];
    shaders.extend(Variant::CANDIDATES.map(self_test::shader).into_iter().chain(canvas::shaders()));
    let formats = [PixelFormat::Rgb, PixelFormat::Yuv420, PixelFormat::Yuv422Ten];
    shaders.extend(formats.into_iter().flat_map(video::shaders));
    for detail in [false, true] {
        shaders.extend([Summary::shader, still::shader].map(|shader| shader(detail)));
        for kernel in kernels(detail) {
            shaders.extend([false, true].map(|in_storage| kernel.pass_shader(in_storage)));
        }
    }
    shaders
}

#[test]
fn every_variant_is_valid_and_agrees_with_rust_on_its_structs() {
    for shader in variants() {
        let (wgsl, module) = shader.compose().unwrap_or_else(|error| panic!("{error}"));
        let capabilities =
            Capabilities::default() | Capabilities::FLOAT64 | Capabilities::SHADER_INT64;
        if let Err(error) = Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
            panic!("{}: {}", shader.name, error.emit_to_string(&wgsl));
        }
        // In an indirect dispatch on Direct3D 12, wgpu leaves it at zero.
        assert!(!wgsl.contains("num_workgroups"), "{}", shader.name);
    }
}

#[test]
fn a_struct_that_differs_from_rusts_is_refused() {
    let with = |size, offsets| receipt_shader().layout(Layout { name: "Receipt", size, offsets });
    assert!(with(32, &[("ticks", 0), ("mark", 16)]).compose().is_ok());
    for wrong in [
        with(20, &[("ticks", 0), ("mark", 16)]),
        with(32, &[("ticks", 0), ("mark", 20)]),
        with(32, &[("mark", 0), ("ticks", 16)]),
        with(32, &[("ticks", 0)]),
    ] {
        assert!(wrong.compose().unwrap_err().to_string().contains("Receipt differs"));
    }
}
