//! The one interface through which work reaches the graphics driver.

use std::time::Duration;
use wgpu::{Buffer, CommandBuffer, Device, Features, Queue};

/// What Hadal takes an adapter to be.
pub struct Abilities {
    pub info: wgpu::AdapterInfo,
    pub features: Features,
    pub limits: wgpu::Limits,
    /// `None` if it has to be measured. A software adapter never beats the CPU's own engines.
    pub outruns_cpu: Option<bool>,
}

/// The methods call wgpu. An implementation that overrides some stands for a lesser or faulty GPU.
pub trait Driver: Send + Sync {
    fn abilities(&self, adapter: &wgpu::Adapter) -> Abilities {
        let useful = Features::SHADER_F64 | Features::SHADER_INT64 | Features::TIMESTAMP_QUERY;
        let info = adapter.get_info();
        let outruns_cpu = (info.device_type == wgpu::DeviceType::Cpu).then_some(false);
        Abilities {
            info,
            features: adapter.features() & useful,
            limits: adapter.limits(),
            outruns_cpu,
        }
    }

    /// The shader's loops must all end, because it is compiled without wgpu's counters.
    fn compile(&self, device: &Device, name: &str, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: only Hadal's own shaders come here, and each of their loops ends.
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

pub struct Wgpu;

impl Driver for Wgpu {}
