//! Refuses work that would not fit in memory, before the system has to.

use crate::error::{RenderError, Result};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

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
    // A container's limit is on the root control group, and a Slurm job's on one of its own.
    let own = sysinfo::get_current_pid().ok().and_then(|process| {
        let nothing = ProcessRefreshKind::nothing();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, nothing);
        system.process(process)?.cgroup_limits()
    });
    // A group's own count of what is free leaves out the cache that it could drop.
    let groups = own.into_iter().chain(system.cgroup_limits());
    let contained =
        groups.map(|it| it.total_memory.saturating_sub(it.rss)).min().unwrap_or(u64::MAX);
    Some((system.available_memory() + system.free_swap()).min(contained))
}
