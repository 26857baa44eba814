//! The devices that a process may render on.

use crate::error::{Error, Result};
use crate::gpu::Gpu;
use std::sync::Arc;

/// Opens the GPU when it is first needed. Clones share it.
#[derive(Clone, Default)]
pub struct Hardware {
    pub adapter: Option<String>,
    gpu: Option<Arc<Gpu>>,
}

impl Hardware {
    /// `adapter` is a number from `hadal devices` or part of a name; `None` takes the best.
    pub fn new(adapter: Option<String>) -> Self {
        Self { adapter, gpu: None }
    }

    /// Renders on a device that is already open, such as the window's.
    pub fn with_gpu(gpu: Arc<Gpu>) -> Self {
        Self { adapter: None, gpu: Some(gpu) }
    }

    pub fn gpu(&self) -> Result<Arc<Gpu>> {
        self.gpu.clone().ok_or_else(|| Error::Gpu("no graphics adapter is open".into()))
    }
}
