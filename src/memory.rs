//! Refuses work that would not fit in memory, before the system has to.

use crate::error::{RenderError, Result};

/// `what` is about to take so many more `bytes`.
pub fn check_available(what: &'static str, bytes: u64) -> Result<()> {
    // Asking for it, without touching it, finds any limit on this process.
    let is_granted =
        || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(bytes as usize).is_ok();
    if available_bytes().is_none_or(|available| bytes <= available) && is_granted() {
        return Ok(());
    }
    Err(RenderError::NotEnoughMemory { what, bytes }.into())
}

/// `None` if the system does not say.
fn available_bytes() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    // A container's own count of what is free leaves out the cache that it could drop.
    let contained =
        system.cgroup_limits().map_or(u64::MAX, |it| it.total_memory.saturating_sub(it.rss));
    Some((system.available_memory() + system.free_swap()).min(contained))
}
