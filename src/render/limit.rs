//! The automatic iteration limit.

use crate::engine::perturbation::Rising;
use crate::engine::{MAX_ITERATIONS, Sample, Status, Work};
use crate::error::Result;

/// Above this share of a picture, the user is told of its undecided samples.
pub const NOTABLE_UNDECIDED: f64 = 0.01;

const MIN_ITERATIONS: u64 = 1024;
/// The limit that the probe starts with.
pub const FIRST_ITERATIONS: u64 = 16 * MIN_ITERATIONS;
/// A limit is high enough when it leaves at most one point in this many undecided.
const STRAGGLERS: usize = 800;
/// The limit is this far above the counts seen, for the slower pixels between the probe's points.
const HEADROOM: u64 = 8;
/// The limit stops rising when a point has cost this many steps on average.
const MAX_STEPS: u64 = 200_000;
/// It then rises only if some of this many undecided points escape, within this many steps each.
const FOLLOWED: usize = 32;
const MAX_FOLLOWED_STEPS: u64 = 4_000_000;

/// A power of two, so that it holds still while the view changes a little. It may be as high as
/// the orbit's `reach`.
pub fn automatic(reach: u64, probe: &mut Rising<'_>) -> Result<u64> {
    let ceiling = reach.min(MAX_ITERATIONS);
    let mut limit = FIRST_ITERATIONS.min(ceiling);
    loop {
        let samples = probe.samples();
        let (allowed, undecided) = (samples.len() / STRAGGLERS, undecided_of(&samples));
        if undecided.len() <= allowed {
            let mut counts: Vec<u64> = samples.iter().map(|sample| sample.count).collect();
            counts.sort_unstable_by(|a, b| b.cmp(a));
            let highest = counts[allowed - undecided.len()];
            // The proofs of the interior need their time too, if they were slow or alone.
            let slowest = if limit > FIRST_ITERATIONS { limit } else { highest };
            let wanted = if slowest == 0 { limit } else { MIN_ITERATIONS.max(slowest * HEADROOM) };
            return Ok(wanted.next_power_of_two().min(ceiling));
        }
        if steps_of(probe.work()) > MAX_STEPS * samples.len() as u64 || limit == ceiling {
            let stride = undecided.len().div_ceil(FOLLOWED);
            let followed = undecided.into_iter().step_by(stride).collect();
            return follow(probe, followed, limit, ceiling);
        }
        limit = ceiling.min(limit * 2);
        probe.raise(limit, |_| true)?;
    }
}

/// Raises a costly `limit` as far as lets some of the `followed` points escape. Interior points
/// that cannot be proven would only make the picture slower.
fn follow(probe: &mut Rising<'_>, followed: Vec<usize>, limit: u64, ceiling: u64) -> Result<u64> {
    let budget = steps_of(probe.work()) + MAX_FOLLOWED_STEPS * followed.len() as u64;
    let mut tried = limit;
    while tried < ceiling && steps_of(probe.work()) < budget {
        tried = ceiling.min(tried * 2);
        probe.raise(tried, |at| followed.contains(&at))?;
    }
    let samples = probe.samples();
    let highest = followed.iter().map(|&at| samples[at].count).max().unwrap_or(0);
    Ok(limit.max((2 * highest).next_power_of_two().min(ceiling)))
}

fn undecided_of(samples: &[Sample]) -> Vec<usize> {
    (0..samples.len()).filter(|&at| samples[at].is(Status::LimitReached)).collect()
}

/// A jump costs about as much as eight steps.
fn steps_of(work: Work) -> u64 {
    work.steps + 8 * work.jumps
}
