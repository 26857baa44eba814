//! Lists the adapters and picks one.

use crate::control::lock;
use crate::error::{GpuError, RenderError, Result};
use std::sync::{Mutex, OnceLock};
use wgpu::DeviceType;

/// Held while an instance or a device opens or closes. NVIDIA's Vulkan driver hangs or crashes when
/// two threads do that at once.
pub(super) static OPENING_OR_CLOSING: Mutex<()> = Mutex::new(());
/// Never closed, so that the drivers stay loaded. NVIDIA's can crash the process if it is unloaded
/// with a lost device, while a job's threads go on.
static FIRST_INSTANCE: OnceLock<wgpu::Instance> = OnceLock::new();

/// An instance with no validation layers. In the application, `WGPU_BACKEND` narrows the graphics
/// APIs that it tries.
pub fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    if cfg!(feature = "app") {
        descriptor.backends = descriptor.backends.with_env();
    }
    descriptor.flags = wgpu::InstanceFlags::empty();
    let _alone = lock(&OPENING_OR_CLOSING);
    let instance = wgpu::Instance::new(descriptor);
    FIRST_INSTANCE.get_or_init(|| instance.clone());
    instance
}

/// The adapters, with the best first. Users number them from 1.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_cached_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

pub(super) fn choose(
    instance: &wgpu::Instance,
    wanted: Option<&str>,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter> {
    let mut adapters = adapters(instance);
    if adapters.is_empty() {
        return Err(GpuError::NoAdapter.into());
    }
    if let Some(wanted) = wanted {
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        adapters = vec![adapters.swap_remove(position(&names, wanted)?)];
    }
    adapters
        .into_iter()
        .find(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)))
        .ok_or_else(|| GpuError::CannotPresent.into())
}

/// A single digit is a place in the list; more, such as 4090, may be part of a name.
fn position(names: &[String], wanted: &str) -> Result<usize> {
    let part = wanted.trim().to_lowercase();
    let found = match part.parse::<usize>() {
        Ok(number) if number <= names.len().max(9) => {
            number.checked_sub(1).filter(|&index| index < names.len())
        }
        _ => names.iter().position(|name| name.to_lowercase().contains(&part)),
    };
    found.ok_or_else(|| {
        RenderError::UnknownAdapter { wanted: wanted.to_owned(), available: names.to_vec() }.into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_is_found_by_number_or_by_part_of_its_name() {
        let names = ["NVIDIA GeForce RTX 4090".to_owned(), "llvmpipe (LLVM 15)".to_owned()];
        let found = ["1", "2", "4090", " LLVMpipe", "0", "4", "radeon"]
            .map(|wanted| position(&names, wanted).ok());
        assert_eq!(found, [Some(0), Some(1), Some(0), Some(1), None, None, None]);
    }
}
