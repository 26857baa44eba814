//! The adapter, shader assembly and the self-test.

mod adapters;
mod buffers;
mod faults;
pub mod limbs;
mod pipeline;
pub mod self_test;

pub use adapters::{adapters, instance};
pub use pipeline::{Binding, Pipeline};

use crate::control::lock;
use crate::error::{Error, Result};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Watchdogs reset a device after about two seconds.
const BATCH_BUDGET: Duration = Duration::from_millis(50);
/// A window draws through the same queue.
const WINDOW_BUDGET: Duration = Duration::from_millis(4);

/// An open device. It may be shared between threads.
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// How long one submission may keep the queue busy.
    pub dispatch_budget: Duration,
    /// Whether `--device auto` may choose it. A software adapter never beats the CPU's own engines.
    pub outruns_cpu: bool,
    info: wgpu::AdapterInfo,
    faults: Arc<faults::Faults>,
    attachments: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Gpu {
    /// `adapter` is a number from `hadal devices` or part of a name; `None` takes the best.
    pub fn open(adapter: Option<&str>) -> Result<Self> {
        let instance = instance();
        let adapter = adapters::choose(&instance, adapter, None)?;
        Self::on_adapter(instance, adapter)
    }

    /// Opens an adapter that can draw to `surface`, which was made from [`instance`].
    pub fn open_for_surface(
        instance: wgpu::Instance,
        surface: &wgpu::Surface<'_>,
        adapter: Option<&str>,
    ) -> Result<Self> {
        let adapter = adapters::choose(&instance, adapter, Some(surface))?;
        let gpu = Self::on_adapter(instance, adapter)?;
        // A software adapter takes longer than a window's budget just to start a dispatch.
        let dispatch_budget = if gpu.is_software() { BATCH_BUDGET / 2 } else { WINDOW_BUDGET };
        Ok(Self { dispatch_budget, ..gpu })
    }

    /// For tests of lesser adapters: the best one, held to `limits` and without 64-bit types.
    pub fn open_within(limits: wgpu::Limits) -> Result<Self> {
        let instance = instance();
        let adapter = adapters::choose(&instance, None, None)?;
        Self::request(instance, adapter, wgpu::Features::empty(), limits)
    }

    /// Opens one of [`adapters`] with its own limits. It also replaces a device that was lost.
    pub fn on_adapter(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        let useful = wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
        let (features, limits) = (adapter.features() & useful, adapter.limits());
        Self::request(instance, adapter, features, limits)
    }

    fn request(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        required_features: wgpu::Features,
        required_limits: wgpu::Limits,
    ) -> Result<Self> {
        let info = adapter.get_info();
        let descriptor = wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            // Smaller blocks of memory are quicker to get.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Gpu(format!("cannot open {}: {error}", info.name)))?;
        Ok(Self {
            faults: faults::Faults::watch(&device),
            instance,
            adapter,
            device,
            queue,
            dispatch_budget: BATCH_BUDGET,
            outruns_cpu: info.device_type != wgpu::DeviceType::Cpu,
            info,
            attachments: Mutex::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn info(&self) -> &wgpu::AdapterInfo {
        &self.info
    }

    /// Whether the processor plays the part of a GPU, as with lavapipe and WARP.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn has_f64(&self) -> bool {
        self.device.features().contains(wgpu::Features::SHADER_F64)
    }

    pub fn has_i64(&self) -> bool {
        self.device.features().contains(wgpu::Features::SHADER_INT64)
    }

    /// The most bytes that one storage binding holds.
    pub fn largest_binding(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// This device's one `T`, for caches that must live and die with it.
    pub fn attachment<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut attachments = lock(&self.attachments);
        let entry = attachments.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        entry.clone().downcast().expect("attachments are filed under their own type")
    }
}
