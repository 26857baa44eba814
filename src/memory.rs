//! Refuses work that would not fit in memory, before the system has to.

use crate::error::{Error, Result};

/// `what` is about to take so many more `bytes`, and `advice` says how it could take fewer.
pub fn check_available(what: &str, bytes: u64, advice: &str) -> Result<()> {
    let mut system = sysinfo::System::new().map_err(|error| Error::Failed(error.to_string()))?;
    system.refresh_memory();
    // A container's own count of what is free leaves out the cache that it could drop.
    let contained =
        system.cgroup_limits().map_or(u64::MAX, |it| it.total_memory.saturating_sub(it.rss));
    let available = (system.available_memory() + system.free_swap()).min(contained);
    // Asking for it, without touching it, finds any limit on this process.
    let is_granted =
        || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(bytes as usize).is_ok();
    if bytes <= available && is_granted() {
        return Ok(());
    }
    let size = indicatif::HumanBytes(bytes);
    Err(Error::Input(format!("{what} needs {size} of memory, which is not available; {advice}")))
}
