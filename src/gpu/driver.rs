//! The calls by which compute work reaches the graphics driver, where tests can inject faults.

use std::time::Duration;
use wgpu::{Buffer, CommandBuffer, Device, Features, Queue};

/// What Hadal takes an adapter to be.
pub struct Abilities {
    pub info: wgpu::AdapterInfo,
    pub features: Features,
    pub limits: wgpu::Limits,
    /// Whether it is faster than the CPU, or `None` if that has to be measured. A software adapter
    /// never is.
    pub outruns_cpu: Option<bool>,
}

/// The methods call wgpu. An implementation that overrides some stands for a lesser or faulty GPU.
pub trait Driver: Send + Sync {
    fn abilities(&self, adapter: &wgpu::Adapter) -> Abilities {
        let info = adapter.get_info();
        let mut useful = Features::SHADER_F64 | Features::SHADER_INT64 | Features::PIPELINE_CACHE;
        // On Metal, timestamps that are resolved in their own submission are mostly stale (wgpu #9414).
        useful.set(Features::TIMESTAMP_QUERY, info.backend != wgpu::Backend::Metal);
        let outruns_cpu = (info.device_type == wgpu::DeviceType::Cpu).then_some(false);
        Abilities {
            info,
            features: adapter.features() & useful,
            limits: adapter.limits(),
            outruns_cpu,
        }
    }

    /// Compiles a shader without the counters by which wgpu would bound its loops.
    ///
    /// # Safety
    ///
    /// Every loop in `wgsl` must end. A driver may take an endless one as undefined behaviour.
    unsafe fn compile(&self, device: &Device, name: &str, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: the caller vouches for the loops, and all other checks stay on.
        unsafe { device.create_shader_module_trusted(descriptor, checks) }
    }

    fn upload(&self, queue: &Queue, _name: &str, buffer: &Buffer, bytes: &[u8]) {
        queue.write_buffer(buffer, 0, bytes);
    }

    fn submit(&self, queue: &Queue, commands: CommandBuffer) -> wgpu::SubmissionIndex {
        queue.submit([commands])
    }

    /// How long a kernel's submission took, which had room for so many operations.
    fn time(&self, _device: &Device, measured: Duration, _operations: f64) -> Duration {
        measured
    }
}

/// The real driver.
pub struct Wgpu;

impl Driver for Wgpu {}
