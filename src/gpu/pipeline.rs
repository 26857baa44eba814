//! Compiles compute shaders, once each, and binds buffers to them.

use super::device::Gpu;
use super::pipeline_files::PipelineFile;
use super::shader::{Shader, find_struct};
use crate::control::lock;
use crate::error::{Error, GpuError, Result};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use wgpu::{BindGroup, Buffer, naga};

/// A shader of one entry point and one bind group.
pub struct Pipeline {
    compute: wgpu::ComputePipeline,
    module: naga::Module,
}

/// Each shader has a lock of its own, so that different ones compile side by side.
#[derive(Default)]
struct Cache(Mutex<HashMap<Shader, Arc<PipelineSlot>>>);
/// A compiler's refusal is kept too, since it may take a minute to come to it.
type PipelineSlot = Mutex<Option<Result<Arc<Pipeline>, GpuError>>>;

impl Gpu {
    /// Composes and compiles a shader.
    pub fn compile(&self, shader: &Shader) -> Result<wgpu::ShaderModule> {
        self.compile_composed(shader.name, &shader.compose()?.0)
    }

    fn compile_composed(&self, name: &str, wgsl: &str) -> Result<wgpu::ShaderModule> {
        // SAFETY: it was composed from Hadal's own modules, each of whose loops ends.
        self.faults.guarded(|| Ok(unsafe { self.options.driver.compile(&self.device, name, wgsl) }))
    }

    /// The compute pipeline of a shader, which is compiled only once.
    pub fn pipeline(&self, shader: &Shader) -> Result<Arc<Pipeline>> {
        let slot = lock(&self.attachment::<Cache>().0).entry(shader.clone()).or_default().clone();
        let mut slot = lock(&slot);
        let known = match &*slot {
            Some(known) => known,
            None => slot.insert(match self.new_pipeline(shader) {
                Err(Error::Gpu(refusal @ GpuError::Refused(_))) => Err(refusal),
                compiled => Ok(compiled?.into()),
            }),
        };
        Ok(known.clone()?)
    }

    fn new_pipeline(&self, shader: &Shader) -> Result<Pipeline> {
        let (wgsl, module) = shader.compose()?;
        let compiled = self.compile_composed(shader.name, &wgsl)?;
        let file = self.faults.guarded(|| Ok(PipelineFile::open(self, &wgsl)))?;
        let compute = self.faults.guarded(|| {
            Ok(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.name),
                layout: None,
                module: &compiled,
                entry_point: None,
                // Each shader sets its workgroup's memory before it reads that.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: file.as_ref().map(|file| &file.cache),
            }))
        })?;
        if let Some(file) = file {
            file.save();
        }
        Ok(Pipeline { compute, module })
    }
}

impl Pipeline {
    /// The bytes in one of the shader's structs.
    pub fn size_of(&self, name: &str) -> usize {
        find_struct(&self.module, name).expect("the shader has this struct").1
    }

    /// Binds each buffer whole, to the variable of its name.
    pub fn bind(&self, gpu: &Gpu, buffers: &[(&str, &Buffer)]) -> Result<BindGroup> {
        let entries = self.module.global_variables.iter().filter_map(|(_, variable)| {
            let (_, buffer) = buffers.iter().find(|it| variable.name.as_deref() == Some(it.0))?;
            let binding = variable.binding?.binding;
            Some(wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        });
        gpu.faults.guarded(|| {
            Ok(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.compute.get_bind_group_layout(0),
                entries: &entries.collect::<Vec<_>>(),
            }))
        })
    }

    pub fn set(&self, pass: &mut wgpu::ComputePass<'_>, bindings: &BindGroup) {
        pass.set_pipeline(&self.compute);
        pass.set_bind_group(0, bindings, &[]);
    }
}
