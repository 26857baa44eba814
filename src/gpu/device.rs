//! An open device.

use super::adapters::{self, OPENING_OR_CLOSING};
use super::driver::{Abilities, Driver, Wgpu};
use super::faults::Faults;
use crate::control::lock;
use crate::error::{GpuError, Result};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Watchdogs reset a device after about two seconds.
pub const BATCH_BUDGET: Duration = Duration::from_millis(50);
/// A window draws through the same queue.
const WINDOW_BUDGET: Duration = Duration::from_millis(4);

/// Which device to open, and how.
#[derive(Clone)]
pub struct GpuOptions {
    /// A number from `hadal devices` or part of a name; `None` takes the best.
    pub adapter: Option<String>,
    pub beside_window: bool,
    pub driver: Arc<dyn Driver>,
    /// Where compiled pipelines are kept between runs.
    pub pipeline_folder: Option<PathBuf>,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self { adapter: None, beside_window: false, driver: Arc::new(Wgpu), pipeline_folder: None }
    }
}

/// What earlier work has shown about an adapter. It sizes submissions, and changes no sample.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pacing {
    pub operations_per_second: Option<f64>,
    pub longest_submission: Option<Duration>,
}

/// An open device.
///
/// Whatever holds one of its wgpu resources also holds its `Arc`, in a later field. So when that is
/// gone, no handle to the device is left, which Direct3D 12 needs before it replaces a lost device.
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub options: GpuOptions,
    pub abilities: Abilities,
    pub faults: Faults,
    pub pacing: Mutex<Pacing>,
    /// What finding and opening the adapter took.
    pub opening: Duration,
    attachments: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    _last_handles: LastHandles,
}

/// Dropped after the other handles, so that the device closes while no other opens or closes.
struct LastHandles(Option<(wgpu::Queue, wgpu::Device, wgpu::Adapter, wgpu::Instance)>);

impl Drop for LastHandles {
    fn drop(&mut self) {
        let _alone = lock(&OPENING_OR_CLOSING);
        self.0 = None;
    }
}

impl Gpu {
    pub fn open(options: GpuOptions) -> Result<Arc<Self>> {
        Self::open_since(Instant::now(), adapters::instance(), None, options)
    }

    /// Takes only an adapter that can draw to `surface`, which was made from `instance`.
    pub fn open_for(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        options: GpuOptions,
    ) -> Result<Arc<Self>> {
        Self::open_since(Instant::now(), instance, surface, options)
    }

    fn open_since(
        began: Instant,
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        options: GpuOptions,
    ) -> Result<Arc<Self>> {
        let _alone = lock(&OPENING_OR_CLOSING);
        // Bound after the lock, so that a failure closes it under the lock too.
        let instance = { instance };
        let adapter = adapters::choose(&instance, options.adapter.as_deref(), surface)?;
        let abilities = options.driver.abilities(&adapter);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: abilities.features,
            required_limits: abilities.limits.clone(),
            // Smaller blocks of memory are quicker to get.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
                let adapter = abilities.info.name.clone();
                GpuError::CannotOpen { adapter, reason: error.to_string() }
            })?;
        let faults = Faults::watch(&device);
        let attachments = Mutex::default();
        let handles = (queue.clone(), device.clone(), adapter.clone(), instance.clone());
        Ok(Arc::new(Self {
            instance,
            adapter,
            device,
            queue,
            options,
            abilities,
            faults,
            pacing: Mutex::default(),
            opening: began.elapsed(),
            attachments,
            _last_handles: LastHandles(Some(handles)),
        }))
    }

    pub fn name(&self) -> &str {
        &self.abilities.info.name
    }

    /// Whether the processor plays the part of a GPU, as with lavapipe and WARP.
    pub fn is_software(&self) -> bool {
        self.abilities.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn has_f64(&self) -> bool {
        self.abilities.features.contains(wgpu::Features::SHADER_F64)
    }

    pub fn has_i64(&self) -> bool {
        self.abilities.features.contains(wgpu::Features::SHADER_INT64)
    }

    /// Whether its shaders go through Direct3D's older compiler, which has no 64-bit integers.
    pub fn compiles_with_fxc(&self) -> bool {
        self.abilities.info.backend == wgpu::Backend::Dx12 && !self.has_i64()
    }

    /// How long one submission may keep the queue busy.
    pub fn dispatch_budget(&self) -> Duration {
        match (self.options.beside_window, self.is_software()) {
            (false, _) => BATCH_BUDGET,
            // A software adapter takes longer than a window's budget just to start a dispatch.
            (true, true) => BATCH_BUDGET / 2,
            (true, false) => WINDOW_BUDGET,
        }
    }

    /// The most bytes that one storage binding holds.
    pub fn largest_binding(&self) -> u64 {
        let limits = &self.abilities.limits;
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// This device's one `T`, for caches that must live and die with it.
    pub fn attachment<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut attachments = lock(&self.attachments);
        let entry = attachments.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        entry.clone().downcast().expect("attachments are filed under their own type")
    }
}
