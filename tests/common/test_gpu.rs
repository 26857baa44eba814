//! The real adapter behind a driver that makes it lesser, or faulty.

use hadal::unsupported::gpu::{Abilities, Driver, Gpu, GpuOptions, Wgpu};
use hadal::unsupported::orbit::BlaStep;
use hadal::unsupported::render::{AdapterRecords, Hardware};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// The kernel leaves out seven workgroups in eight.
    SkipsWorkgroups,
    /// The submission of this number, from 1, does nothing and seems to succeed.
    DropsSubmission(usize),
    /// The kernel's limbs are no better than one f32, though the self-test's are.
    CollapsesLimbs,
    CorruptsSkipTable,
    FailsSelfTest,
    /// The compiler is shown the numbers that the self-test hides its roundings behind.
    SeesThroughGuards,
    RefusesColourShaders,
    /// It passes for Direct3D 12 without DXC.
    HasOnlyFxc,
    /// The window keeps the samples of each block in reverse.
    MisplacesShownSamples,
    /// As fast math may: what overflows in the `single` kernel becomes zero.
    HealsOverflow,
    /// Each submission is held up, as by a present that waits for the display.
    WaitsBeforeSubmitting(Duration),
    /// The tracer does this to each `trace` that it has finished.
    SpoilsTraces(&'static str),
    /// The compiler misreads a piece of one shader.
    Rewrites {
        shader: &'static str,
        from: &'static str,
        to: &'static str,
    },
}

/// Each fault that gives wrong samples, with a zoom into seahorse valley at which it does.
pub const WRONG_SAMPLES: [(Fault, &str); 3] = [
    (Fault::SkipsWorkgroups, "1e6"),
    (Fault::CollapsesLimbs, "1e7"),
    (Fault::CorruptsSkipTable, "1e18"),
];
pub const VALLEY: [&str; 2] = [
    "-0.745310691558350801525847488684797152823081279399917",
    "0.112553176584675394358009415970581191254058120378466",
];

/// It has wgpu's default limits, with two more storage buffers, and no 64-bit types. `--device auto`
/// takes it even if it is software.
#[derive(Default)]
pub struct TestGpu {
    pub fault: Fault,
    pub limits: wgpu::Limits,
    pub submissions: Mutex<Vec<Instant>>,
    /// The names of the shaders that it has compiled.
    pub compiled: Mutex<Vec<String>>,
    /// A device to watch, and how many held it each time that another was opened.
    pub watched: Mutex<(Weak<Gpu>, Vec<usize>)>,
}

impl TestGpu {
    pub fn with(fault: Fault) -> Arc<Self> {
        Arc::new(Self { fault, ..Self::default() })
    }

    pub fn within(limits: wgpu::Limits) -> Arc<Self> {
        Arc::new(Self { limits, ..Self::default() })
    }

    /// With the GPU open, and no file of records.
    pub fn hardware(self: &Arc<Self>) -> Hardware {
        self.hardware_with(AdapterRecords::new(None))
    }

    pub fn hardware_with(self: &Arc<Self>, records: AdapterRecords) -> Hardware {
        let options = GpuOptions { driver: self.clone(), ..GpuOptions::default() };
        let hardware = Hardware::new(options, records);
        self.watched.lock().unwrap().0 = Arc::downgrade(&hardware.gpu().unwrap());
        hardware
    }

    /// Direct3D 12 can replace a lost device only when nothing holds it.
    #[track_caller]
    pub fn assert_reopened_after_release(&self) {
        let holders = self.watched.lock().unwrap().1.clone();
        assert!(holders.len() > 1 && holders.iter().all(|&count| count == 0), "{holders:?}");
    }
}

/// With no file of records, so that no test can mark the user's adapter as faulty.
pub fn hardware_on(gpu: &Arc<Gpu>) -> Hardware {
    Hardware::with_gpu(gpu.clone(), AdapterRecords::new(None))
}

/// Puts `code` at the start of a function's body.
#[track_caller]
fn prefixed(wgsl: &str, function: &str, code: &str) -> String {
    let start = wgsl.find(&format!("fn {function}(")).expect("the shader has the function");
    let body = start + wgsl[start..].find('{').unwrap() + 1;
    [&wgsl[..body], code, &wgsl[body..]].concat()
}

impl Driver for TestGpu {
    fn abilities(&self, adapter: &wgpu::Adapter) -> Abilities {
        let (watched, holders) = &mut *self.watched.lock().unwrap();
        holders.push(watched.strong_count());
        let mut real = Wgpu.abilities(adapter);
        if self.fault == Fault::HasOnlyFxc {
            real.info.backend = wgpu::Backend::Dx12;
        }
        let features = real.features & wgpu::Features::TIMESTAMP_QUERY;
        // Without two buffers for its uniforms, lavapipe compiles a kernel at every submission.
        let mut limits = self.limits.clone();
        limits.max_storage_buffers_per_shader_stage += 2;
        Abilities { features, limits, outruns_cpu: Some(true), ..real }
    }

    unsafe fn compile(&self, device: &wgpu::Device, name: &str, wgsl: &str) -> wgpu::ShaderModule {
        self.compiled.lock().unwrap().push(name.to_owned());
        let wgsl = match (self.fault, name) {
            (Fault::SkipsWorkgroups, "runner/pass") => {
                prefixed(wgsl, "group_number", "if group.x % 8u != 0u { return 1u << 24u; }")
            }
            (Fault::CollapsesLimbs, "runner/pass") | (Fault::FailsSelfTest, "limbs/self_test") => {
                prefixed(wgsl, "fast_two_sum", "if true { return vec2(a + b, 0.0); }")
            }
            (Fault::SeesThroughGuards, "limbs/self_test") => wgsl
                .replace("return opaque_bits;", "_ = opaque_bits; return vec2(0x3f800000u, 0u);"),
            (Fault::HealsOverflow, "runner/pass") => {
                let healed = "if max(abs(z.re), abs(z.im)) > 1e19 { return Complex(); }";
                prefixed(wgsl, "square_plus", healed)
            }
            (
                Fault::RefusesColourShaders,
                "accumulate" | "video/rings" | "window/colour_blocks",
            ) => prefixed(wgsl, "paint_with", "no_such_function();"),
            (Fault::MisplacesShownSamples, "window/colour_blocks") => {
                wgsl.replace("incoming_samples[index]", "incoming_samples[index ^ 255u]")
            }
            (Fault::SpoilsTraces(statement), "runner/pass") => {
                let stored = "(*point).trace = trace;";
                wgsl.replace(stored, &format!("if is_done {{ {statement} }} {stored}"))
            }
            (Fault::Rewrites { shader, from, to }, _) if name == shader => {
                assert!(wgsl.contains(from), "{name} has no {from:?}");
                wgsl.replace(from, to)
            }
            _ => wgsl.to_owned(),
        };
        // SAFETY: no fault changes when a loop ends.
        unsafe { Wgpu.compile(device, name, &wgsl) }
    }

    fn upload(&self, queue: &wgpu::Queue, name: &str, buffer: &wgpu::Buffer, bytes: &[u8]) {
        if self.fault != Fault::CorruptsSkipTable || !name.starts_with("blas_") {
            return Wgpu.upload(queue, name, buffer, bytes);
        }
        let mut table: Vec<BlaStep> = bytemuck::pod_collect_to_vec(bytes);
        table.iter_mut().for_each(|bla| bla.b_exponent += 1);
        Wgpu.upload(queue, name, buffer, bytemuck::cast_slice(&table));
    }

    fn submit(&self, queue: &wgpu::Queue, commands: wgpu::CommandBuffer) -> wgpu::SubmissionIndex {
        let mut submissions = self.submissions.lock().unwrap();
        submissions.push(Instant::now());
        match self.fault {
            Fault::DropsSubmission(number) if number == submissions.len() => {
                return queue.submit([]);
            }
            Fault::WaitsBeforeSubmitting(time) => std::thread::sleep(time),
            _ => {}
        }
        Wgpu.submit(queue, commands)
    }
}
