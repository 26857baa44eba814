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
    let is_chosen = cfg!(feature = "app") && has_user_chosen();
    adapters.sort_by_cached_key(|adapter| rank(adapter.get_info().device_type, is_chosen));
    adapters
}

/// The system lists first the adapter that the user has chosen, so then its order stands.
fn rank(kind: DeviceType, is_chosen: bool) -> u8 {
    match kind {
        DeviceType::Cpu => 3,
        _ if is_chosen => 0,
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
    }
}

/// Whether the user has told Mesa or NVIDIA's driver which adapter to use.
#[cfg(not(windows))]
fn has_user_chosen() -> bool {
    let names = ["DRI_PRIME", "MESA_VK_DEVICE_SELECT", "__NV_PRIME_RENDER_OFFLOAD"];
    names.into_iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Whether Windows' graphics settings have a choice for this program. They keep it in the registry,
/// under the program's path, and 0 there leaves the choice to Windows.
#[cfg(windows)]
fn has_user_chosen() -> bool {
    const KEY: &str = r"HKCU\Software\Microsoft\DirectX\UserGpuPreferences";
    static IS_CHOSEN: OnceLock<bool> = OnceLock::new();
    *IS_CHOSEN.get_or_init(|| {
        let mut query = crate::platform::helper("reg");
        query.args(["query", KEY, "/v"]).args(std::env::current_exe());
        query.output().is_ok_and(|output| {
            let text = String::from_utf8_lossy(&output.stdout);
            text.contains("GpuPreference=") && !text.contains("GpuPreference=0")
        })
    })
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
    fn the_systems_order_stands_once_the_user_has_chosen_but_software_comes_last() {
        let listed = [DeviceType::Cpu, DeviceType::IntegratedGpu, DeviceType::DiscreteGpu];
        let first = |is_chosen| listed.into_iter().min_by_key(|&kind| rank(kind, is_chosen));
        assert_eq!([false, true].map(first), [listed[2], listed[1]].map(Some));
    }

    #[test]
    fn an_adapter_is_found_by_number_or_by_part_of_its_name() {
        let names = ["NVIDIA GeForce RTX 4090".to_owned(), "llvmpipe (LLVM 15)".to_owned()];
        let found = ["1", "2", "4090", " LLVMpipe", "0", "4", "radeon"]
            .map(|wanted| position(&names, wanted).ok());
        assert_eq!(found, [Some(0), Some(1), Some(0), Some(1), None, None, None]);
    }
}
