//! The device, its buffers, shaders and submissions, and the self-test of its arithmetic.

mod adapters;
mod buffers;
mod commands;
mod device;
mod driver;
mod faults;
pub mod limbs;
mod pipeline;
mod pipeline_files;
pub mod self_test;
mod shader;

pub use adapters::{adapters, instance};
pub use buffers::{PooledBuffer, STORAGE};
pub use commands::{Commands, Download, Pending, receipt_shader, rows_of};
pub use device::{BATCH_BUDGET, Gpu, GpuOptions, Pacing};
pub use driver::{Abilities, Driver, Wgpu};
pub use pipeline::Pipeline;
pub(crate) use shader::shader_struct;
pub use shader::{Layout, Shader};
