//! Large allocations: refusing those that would not fit, before the system has to, and making the rest.

use crate::error::{RenderError, Result};
use bytemuck::Zeroable;
use rayon::prelude::*;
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

/// Zeros that are all about to be written. No page is touched, so the threads that fill them share
/// that work.
pub fn zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    let mut items = bytemuck::zeroed_vec(len);
    crate::platform::prefer_huge_pages(&mut items);
    items
}

/// The `parts` end to end, copied on all cores.
pub fn joined(parts: &[Vec<u8>]) -> Vec<u8> {
    let mut whole = zeroed(parts.iter().map(Vec::len).sum());
    let mut rest = &mut whole[..];
    let places = Vec::from_iter(parts.iter().flat_map(|part| rest.split_off_mut(..part.len())));
    places.into_par_iter().zip(parts).for_each(|(place, part)| place.copy_from_slice(part));
    whole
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
