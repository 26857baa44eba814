//! Compiles compute shaders, once each, and binds buffers to them.

use super::Gpu;
use crate::control::lock;
use crate::error::Result;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// How a shader declares a buffer. Bindings are numbered from 0 in each group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Uniform,
    /// `var<storage, read>`
    Read,
    /// `var<storage, read_write>`
    Write,
}

pub struct Pipeline {
    pub compute: wgpu::ComputePipeline,
    layouts: Vec<wgpu::BindGroupLayout>,
}

/// Each source has a lock of its own, so that different shaders compile side by side.
#[derive(Default)]
struct Cache(Mutex<HashMap<String, Arc<Slot>>>);
type Slot = Mutex<Option<Arc<Pipeline>>>;

impl Gpu {
    /// The pipeline of a source that has one entry point. Its loops must all end, because they
    /// are compiled without wgpu's counters.
    pub fn pipeline(&self, source: &str, groups: &[&[Binding]]) -> Result<Arc<Pipeline>> {
        let slot = lock(&self.attachment::<Cache>().0).entry(source.into()).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(pipeline) = &*slot {
            return Ok(pipeline.clone());
        }
        let pipeline = self.guarded(|| Ok(self.compile(source, groups)))?;
        Ok(slot.insert(Arc::new(pipeline)).clone())
    }

    /// Binds whole buffers, in the order of their bindings.
    pub fn bind(
        &self,
        pipeline: &Pipeline,
        group: usize,
        buffers: &[&wgpu::Buffer],
    ) -> Result<wgpu::BindGroup> {
        let entry = |(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let entries: Vec<_> = (0..).zip(buffers.iter().copied()).map(entry).collect();
        let layout = &pipeline.layouts[group];
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        self.guarded(|| Ok(self.device.create_bind_group(&descriptor)))
    }

    /// Runs a shader of one bind group once, over a row of workgroups, without waiting for it.
    pub fn dispatch(
        &self,
        source: &str,
        buffers: &[(Binding, &wgpu::Buffer)],
        workgroups: u32,
    ) -> Result<()> {
        let (bindings, buffers): (Vec<_>, Vec<_>) = buffers.iter().copied().unzip();
        let pipeline = self.pipeline(source, &[&bindings])?;
        let group = self.bind(&pipeline, 0, &buffers)?;
        self.guarded(|| {
            self.submit(|encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&pipeline.compute);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(workgroups, 1, 1);
            });
            Ok(())
        })
    }

    fn compile(&self, source: &str, groups: &[&[Binding]]) -> Pipeline {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: only Hadal's own shaders come here, and each of their loops ends.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
        let layouts: Vec<_> = groups.iter().map(|bindings| self.group_layout(bindings)).collect();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: 0,
        });
        let compute = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Pipeline { compute, layouts }
    }

    fn group_layout(&self, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        let entry = |(binding, kind): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match kind {
                    Binding::Uniform => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage { read_only: *kind == Binding::Read },
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        })
    }
}
