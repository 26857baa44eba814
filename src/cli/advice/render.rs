//! Advice on errors of the GPU and of planning.

use crate::error::{Error, GpuError};

pub fn advice(error: &Error) -> Option<String> {
    let advice = match error {
        Error::Gpu(GpuError::NoAdapter) => "install a Vulkan, Metal or Direct3D 12 driver",
        Error::Gpu(GpuError::FailsSelfTest) => "use --engine fixed, or --device cpu",
        Error::Gpu(GpuError::CannotPresent) => "see `hadal devices`",
        Error::Gpu(_) => "use --device cpu",
        _ => return None,
    };
    Some(advice.to_owned())
}
