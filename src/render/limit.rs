//! The automatic iteration limit.

use crate::engine::{MAX_ITERATIONS, Status, Tile};
use crate::error::Result;
use crate::view::Points;

/// Above this share of a picture, the user is told of its undecided samples.
pub const NOTABLE_UNDECIDED: f64 = 0.01;

const LEAST_ITERATIONS: u64 = 1024;
/// A limit is high enough when it leaves at most one point in this many undecided.
const STRAGGLERS: usize = 300;
/// The limit is this far above the counts seen, for the slower pixels between the probe's points.
const HEADROOM: u64 = 8;
/// The limit stops rising when a point costs this many steps on average.
const MOST_STEPS: u64 = 200_000;
/// It then rises only if some of this many undecided points escape, within this many steps each.
const FOLLOWED: usize = 32;
const MOST_FOLLOWED_STEPS: u64 = 4_000_000;

/// A power of two, so that it holds still while the view changes a little. `sample` takes some
/// of the `probe` under a limit, which may be as high as the orbit's `reach`.
pub fn automatic(
    reach: u64,
    probe: &Points,
    sample: impl Fn(&Points, u64) -> Result<Tile>,
) -> Result<u64> {
    let ceiling = reach.min(MAX_ITERATIONS);
    let mut limit = LEAST_ITERATIONS * HEADROOM;
    loop {
        limit = limit.min(ceiling);
        let tile = sample(probe, limit)?;
        let samples = &tile.samples;
        let allowed = samples.len() / STRAGGLERS;
        let undecided = undecided_of(probe, &tile);
        if undecided.len() <= allowed {
            let mut counts: Vec<u64> = samples.iter().map(|sample| sample.count).collect();
            counts.sort_unstable_by(|a, b| b.cmp(a));
            let highest = counts[allowed - undecided.len()];
            // With nothing escaping, the interior must still have time to prove itself.
            let wanted = if highest == 0 { limit } else { highest * HEADROOM };
            return Ok(wanted.max(LEAST_ITERATIONS).next_power_of_two().min(ceiling));
        }
        if steps_for_each(&tile) > MOST_STEPS || limit == ceiling {
            return follow(undecided.select(&undecided.spread(FOLLOWED)), limit, ceiling, sample);
        }
        limit *= HEADROOM;
    }
}

/// Raises a costly `limit` as far as lets some of these undecided `points` escape. Interior points
/// that cannot be proven would only make the picture slower.
fn follow(
    mut points: Points,
    mut limit: u64,
    ceiling: u64,
    sample: impl Fn(&Points, u64) -> Result<Tile>,
) -> Result<u64> {
    let mut tried = limit;
    while !points.is_empty() && tried < ceiling {
        tried = ceiling.min(tried * HEADROOM);
        let tile = sample(&points, tried)?;
        let highest = tile.samples.iter().map(|sample| sample.count).max().unwrap_or(0);
        limit = limit.max((2 * highest).next_power_of_two().min(ceiling));
        if steps_for_each(&tile) > MOST_FOLLOWED_STEPS {
            break;
        }
        points = undecided_of(&points, &tile);
    }
    Ok(limit)
}

fn undecided_of(points: &Points, tile: &Tile) -> Points {
    let is_undecided = |&at: &u32| tile.samples[at as usize].is(Status::LimitReached);
    points.select(&(0..points.len() as u32).filter(is_undecided).collect::<Vec<u32>>())
}

/// A jump costs about as much as eight steps.
fn steps_for_each(Tile { samples, work, .. }: &Tile) -> u64 {
    (work.steps + 8 * work.jumps) / samples.len() as u64
}
