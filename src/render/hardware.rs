//! The devices that a process may render on.

use crate::control::lock;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

/// Opens the GPU when it is first needed, and again if it is lost. Clones share it.
#[derive(Clone, Default)]
pub struct Hardware {
    adapter: Option<String>,
    slot: Arc<Mutex<Slot>>,
}

#[derive(Default)]
struct Slot {
    gpu: Option<Arc<Gpu>>,
    opening: Option<JoinHandle<Result<Gpu>>>,
}

impl Drop for Slot {
    /// Drivers can crash if the process ends while they start.
    fn drop(&mut self) {
        self.opening.take().map(JoinHandle::join);
    }
}

impl Hardware {
    /// `adapter` is a number from `hadal devices` or part of a name; `None` takes the best.
    pub fn new(adapter: Option<String>) -> Self {
        Self { adapter, slot: Arc::default() }
    }

    /// Renders on a device that is already open, such as the window's.
    pub fn with_gpu(gpu: Arc<Gpu>) -> Self {
        Self { adapter: None, slot: Arc::new(Mutex::new(Slot { gpu: Some(gpu), opening: None })) }
    }

    /// The adapter that was asked for, if any.
    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// Whether the GPU is at hand, or was asked for by name, so that opening it is no objection.
    pub(super) fn gpu_is_settled(&self) -> bool {
        self.adapter.is_some() || lock(&self.slot).gpu.is_some()
    }

    /// Starts opening the GPU in the background.
    pub(super) fn warm_up(&self) {
        let mut slot = lock(&self.slot);
        if slot.gpu.is_none() && slot.opening.is_none() {
            let adapter = self.adapter.clone();
            slot.opening = Some(std::thread::spawn(move || Gpu::open(adapter.as_deref())));
        }
    }

    pub fn gpu(&self) -> Result<Arc<Gpu>> {
        let mut slot = lock(&self.slot);
        let opened = match (slot.opening.take(), &slot.gpu) {
            (_, Some(gpu)) if !gpu.is_lost() => return Ok(gpu.clone()),
            (_, Some(lost)) => {
                let mut gpu = Gpu::open(self.adapter.as_deref().or(Some(lost.name())))?;
                gpu.dispatch_budget = lost.dispatch_budget;
                gpu
            }
            (Some(opening), None) => opening
                .join()
                .map_err(|_| Error::Gpu("the graphics driver failed to start".into()))??,
            (None, None) => Gpu::open(self.adapter.as_deref())?,
        };
        Ok(slot.gpu.insert(Arc::new(opened)).clone())
    }
}
