//! The automatic iteration limit.

use crate::engine::{MAX_ITERATIONS, Status, Tile};
use crate::error::Result;

const LEAST_ITERATIONS: u64 = 1024;
/// A limit is high enough when it leaves at most one point in this many undecided.
const STRAGGLERS: usize = 300;
/// The limit is this far above the counts seen, for the slower pixels between the probe's points.
const HEADROOM: u64 = 8;
/// The limit stops rising when a point costs this many steps on average.
const MOST_STEPS: u64 = 200_000;

/// A power of two, so that it holds still while the view changes a little. `probe` samples the
/// frame under a limit, which may be as high as the orbit's `reach`.
pub fn automatic(reach: u64, probe: impl Fn(u64) -> Result<Tile>) -> Result<u64> {
    let ceiling = reach.min(MAX_ITERATIONS);
    let mut limit = LEAST_ITERATIONS * HEADROOM;
    loop {
        limit = limit.min(ceiling);
        let Tile { samples, work, .. } = probe(limit)?;
        let allowed = samples.len() / STRAGGLERS;
        let undecided = samples.iter().filter(|sample| sample.is(Status::LimitReached)).count();
        let costly = work.steps + 8 * work.jumps > MOST_STEPS * samples.len() as u64;
        if undecided <= allowed {
            let mut counts: Vec<u64> = samples.iter().map(|sample| sample.count).collect();
            counts.sort_unstable_by(|a, b| b.cmp(a));
            let highest = counts[allowed - undecided];
            // With nothing escaping, the interior must still have time to prove itself.
            let wanted = if highest == 0 { limit } else { highest * HEADROOM };
            return Ok(wanted.max(LEAST_ITERATIONS).next_power_of_two().min(ceiling));
        }
        if costly || limit == ceiling {
            return Ok(limit);
        }
        limit *= HEADROOM;
    }
}
