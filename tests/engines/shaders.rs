//! Every variant of every shader, composed, validated and translated with no GPU.

use hadal::unsupported::engine::direct::{self, RUNGS};
use hadal::unsupported::engine::fixed::{Multiplier, number::MAX_LIMBS};
use hadal::unsupported::engine::gpu_runner::Kernel;
use hadal::unsupported::engine::perturbation::{self, Arithmetic, GpuBlaTable};
use hadal::unsupported::engine::{Summary, trace};
use hadal::unsupported::explorer::canvas;
use hadal::unsupported::export::still;
use hadal::unsupported::export::video::{self, PixelFormat};
use hadal::unsupported::gpu::limbs::Variant;
use hadal::unsupported::gpu::{
    Driver, Gpu, GpuOptions, Layout, Shader, Wgpu, receipt_shader, self_test,
};
use hadal::unsupported::orbit::exact::Shape;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ResourceBinding, Scalar, ShaderStage, TypeInner};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

fn kernels(detail: bool) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for variant in Variant::CANDIDATES {
        kernels.extend(RUNGS.iter().map(|rung| direct::kernel(rung, variant, detail)));
    }
    for arithmetic in
        Variant::CANDIDATES.map(Arithmetic::Double).into_iter().chain([Arithmetic::F64])
    {
        // In one page each, and in two.
        for (items, petals) in [([10, 100], None), ([700, 100], Some(0)), ([10, 5000], Some(2))] {
            let pages = GpuBlaTable::source(items, 1 << 16).0;
            kernels.push(perturbation::kernel(arithmetic, pages, petals, detail));
        }
        let pages = GpuBlaTable::source([10, 100], 1 << 16).0;
        let mut with_checkpoints = perturbation::kernel(arithmetic, pages.clone(), None, detail);
        with_checkpoints.shader =
            with_checkpoints.shader.flag("CHECKPOINTS", true).flag("MANY_TERMS", true);
        kernels.extend([with_checkpoints, trace::kernel(arithmetic, pages, detail, !detail)]);
    }
    for (limbs, is_unrolled) in [(5, true), (12, true), (9, false), (MAX_LIMBS, false)] {
        kernels.extend(
            [true, false].map(|has_i64| Multiplier { limbs, has_i64, is_unrolled }.kernel(detail)),
        );
    }
    let variant = Variant::CANDIDATES[0];
    let pages = || GpuBlaTable::source([10, 100], 1 << 16).0;
    let mut of_julia_sets = vec![
        direct::kernel(&RUNGS[1], variant, detail),
        Multiplier { limbs: 5, has_i64: false, is_unrolled: true }.kernel(detail),
    ];
    for arithmetic in [Arithmetic::Double(variant), Arithmetic::F64] {
        of_julia_sets.push(perturbation::kernel(arithmetic, pages(), None, detail));
        of_julia_sets.push(trace::kernel(arithmetic, pages(), detail, !detail));
    }
    kernels.extend(of_julia_sets.into_iter().map(|kernel| kernel.for_julia_set(true)));
    kernels
}

fn variants() -> Vec<Shader> {
    let mut shaders = vec![receipt_shader(), Kernel::plan_shader(), self_test::fma_probe_shader()];
    shaders.extend(Variant::CANDIDATES.map(self_test::shader).into_iter().chain(canvas::shaders()));
    let formats = [PixelFormat::Rgb, PixelFormat::Yuv420, PixelFormat::Yuv422Ten];
    shaders.extend(formats.into_iter().flat_map(video::shaders));
    shaders.extend([8, 14].into_iter().flat_map(|stages| Shape { stages }.shaders()));
    for detail in [false, true] {
        shaders.extend([Summary::shader, still::shader].map(|shader| shader(detail)));
        for kernel in kernels(detail) {
            shaders.extend([false, true].map(|in_storage| kernel.pass_shader(in_storage)));
        }
    }
    shaders
}

fn uses(module: &Module, scalars: &[Scalar]) -> bool {
    let is_used = |inner: &TypeInner| inner.scalar().is_some_and(|it| scalars.contains(&it));
    module.types.iter().any(|(_, kind)| is_used(&kind.inner))
}

/// As wgpu would for Direct3D 12 and Metal. Neither has f64, and Direct3D's older compiler, which
/// comes with Windows, has no 64-bit integers. The HLSL is left for `scripts/check-platforms`.
fn translate(name: &str, module: &Module, info: &ModuleInfo) {
    let has_i64 = uses(module, &[Scalar::I64, Scalar::U64]);
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let bindings = Vec::from_iter(bindings).into_iter();
    let target = |ResourceBinding { group, binding }| hlsl::BindTarget {
        space: group as u8,
        register: binding,
        ..Default::default()
    };
    let models = [("dxc", hlsl::ShaderModel::V6_0), ("fxc", hlsl::ShaderModel::V5_1)];
    for (compiler, shader_model) in models.into_iter().take(if has_i64 { 1 } else { 2 }) {
        let options = hlsl::Options {
            shader_model,
            force_loop_bounding: false,
            binding_map: bindings.clone().map(|binding| (binding, target(binding))).collect(),
            ..Default::default()
        };
        let mut text = String::new();
        let written = hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(module, info, None)
            .unwrap_or_else(|error| panic!("{name}, to HLSL: {error}"));
        // naga names these helpers by their type, so two aliases of one type make two of a name.
        let zeros = text.lines().filter(|line| line.contains(" ZeroValue") && line.ends_with('{'));
        let zeros = Vec::from_iter(zeros.filter(|line| !line.starts_with(' ')));
        assert_eq!(zeros.len(), HashSet::<_>::from_iter(&zeros).len(), "{name}: {zeros:?}");
        for (entry, written_name) in module.entry_points.iter().zip(written.entry_point_names) {
            let stage = match entry.stage {
                ShaderStage::Vertex => "vs",
                ShaderStage::Fragment => "ps",
                _ => "cs",
            };
            let file = format!("{name}.{}.{stage}.{compiler}", written_name.unwrap());
            std::fs::write(hlsl_folder().join(file), &text).unwrap();
        }
    }

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, written) = msl::write_string(module, info, &options, &Default::default())
        .unwrap_or_else(|error| panic!("{name}, to MSL: {error}"));
    assert!(written.entry_point_names.iter().all(Result::is_ok), "{name}");
}

fn hlsl_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("hlsl")
}

/// The variants that bind their uniforms as storage are used only where there is room.
fn assert_within_default_limits(name: &str, module: &Module, info: &ModuleInfo) {
    let limits = wgpu::Limits::default();
    for (index, entry) in module.entry_points.iter().enumerate() {
        let mut storage = 0;
        let mut uniforms = 0;
        let mut shared_bytes = 0;
        for (handle, variable) in module.global_variables.iter() {
            let bytes = module.types[variable.ty].inner.size(module.to_ctx());
            let is_stand_in = variable.name.as_ref().is_some_and(|it| it.starts_with("stored_"));
            match variable.space {
                _ if info.get_entry_point(index)[handle].is_empty() || is_stand_in => {}
                AddressSpace::Storage { .. } => storage += 1,
                AddressSpace::WorkGroup => shared_bytes += bytes,
                AddressSpace::Uniform => {
                    assert!(u64::from(bytes) <= limits.max_uniform_buffer_binding_size, "{name}");
                    uniforms += 1;
                }
                _ => {}
            }
        }
        let threads = entry.workgroup_size.iter().product::<u32>();
        for (what, count, most) in [
            ("storage buffers", storage, limits.max_storage_buffers_per_shader_stage),
            ("uniform buffers", uniforms, limits.max_uniform_buffers_per_shader_stage),
            ("shared bytes", shared_bytes, limits.max_compute_workgroup_storage_size),
            ("threads", threads, limits.max_compute_invocations_per_workgroup),
        ] {
            assert!(count <= most, "{name} has {count} {what}");
        }
    }
}

#[test]
fn every_variant_is_valid_portable_and_agrees_with_rust_on_its_structs() {
    _ = std::fs::remove_dir_all(hlsl_folder());
    std::fs::create_dir_all(hlsl_folder()).unwrap();
    for (number, shader) in variants().into_iter().enumerate() {
        let (wgsl, module) = shader.compose().unwrap_or_else(|error| panic!("{error}"));
        let capabilities =
            Capabilities::default() | Capabilities::FLOAT64 | Capabilities::SHADER_INT64;
        let info = Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}: {}", shader.name, error.emit_to_string(&wgsl)));
        // In an indirect dispatch on Direct3D 12, wgpu leaves it at zero.
        assert!(!wgsl.contains("num_workgroups"), "{}", shader.name);
        assert_within_default_limits(shader.name, &module, &info);
        if !uses(&module, &[Scalar::F64]) && !shader.has_flag("UNIFORMS_IN_STORAGE") {
            translate(&format!("{number:03}-{}", shader.name.replace('/', "-")), &module, &info);
        }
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

/// Refuses every shader, and counts them.
#[derive(Default)]
struct RefusingCompiler(AtomicUsize);

impl Driver for RefusingCompiler {
    unsafe fn compile(&self, device: &wgpu::Device, name: &str, _: &str) -> wgpu::ShaderModule {
        self.0.fetch_add(1, Ordering::Relaxed);
        // SAFETY: there is no loop.
        unsafe { Wgpu.compile(device, name, "not a shader") }
    }
}

#[test]
fn a_shader_that_the_compiler_refuses_is_not_compiled_again() {
    let compiler = Arc::<RefusingCompiler>::default();
    let gpu = Gpu::open(GpuOptions { driver: compiler.clone(), ..GpuOptions::default() }).unwrap();
    assert!((0..3).all(|_| gpu.pipeline(&receipt_shader()).is_err()));
    assert_eq!(compiler.0.load(Ordering::Relaxed), 1);
}
