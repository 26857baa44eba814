//! Every rule for the iteration limit.
//!
//! A point that reaches the limit without escaping, and without a proof that it is interior, is
//! *undecided*. A higher limit decides more points, and costs more only at those points. So the
//! automatic limit rises until almost none is left or the cost is too high, and the other rules
//! adapt a known limit to a zoom, a morph or a video.

use super::cost;
use crate::engine::perturbation::Rising;
use crate::engine::{MAX_ITERATIONS, Sample, Status};
use crate::error::Result;
use crate::orbit::Orbit;

/// Above this share of a picture, the user is told of its undecided points.
pub const NOTABLE_UNDECIDED: f64 = 0.01;
/// Above this share of undecided points, the automatic limit has failed.
pub const MAX_UNDECIDED: f64 = 0.1;

/// Lower limits save no time that anyone would notice.
const MIN_LIMIT: u64 = 1024;
/// The limit that the probe starts with.
pub(super) const FIRST_LIMIT: u64 = 16 * MIN_LIMIT;
/// A limit is high enough when it leaves at most this many of a probe's thousand points undecided.
const MAX_UNDECIDED_POINTS: usize = 1;
/// The limit is this far above the counts seen, for the slower pixels between the probe's points.
const HEADROOM: u64 = 8;
/// The limit stops rising when a point has cost this many steps on average. A full-HD frame then
/// takes about eight minutes of one core.
const MAX_MEAN_STEPS: u64 = 200_000;
/// It then rises only if some of this many undecided points escape, within this many steps each.
const FOLLOWED_POINTS: usize = 32;
const MAX_FOLLOWED_STEPS: u64 = 4_000_000;
/// An orbit that has not ended is made this many times longer when the limit needs it. Its tables
/// are built again each time, which wastes a third of their cost in all.
const ORBIT_GROWTH: u64 = 4;
/// The automatic limit does not lengthen an orbit past this size: 2²⁶ single steps.
const MAX_AUTOMATIC_ORBIT_BYTES: u64 = 2 << 30;
/// An orbit in hand that stops short of this was cut at a limit that the user gave.
pub(super) const MIN_AUTOMATIC_REACH: u64 = 1 << 22;

/// What a probe says of the limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// A power of two if the orbit reaches that far, so that it holds still while the view moves.
    pub limit: u64,
    /// Whether it is the orbit's length, and not the cost, that keeps points undecided.
    pub needs_longer_orbit: bool,
    /// The shares of the probe that were proven interior, and that are undecided.
    pub interior: f64,
    pub undecided: f64,
}

/// Raises the limit of a `probe` that has been sampled up to [`FIRST_LIMIT`], as far as its orbit's
/// `reach` at most.
pub(super) fn estimate(reach: u64, probe: &mut Rising<'_>) -> Result<Estimate> {
    let ceiling = reach.min(MAX_ITERATIONS);
    let mut limit = FIRST_LIMIT.min(ceiling);
    let needs_longer_orbit = loop {
        let samples = probe.samples();
        let undecided = undecided_among(&samples);
        if let Some(spare) = MAX_UNDECIDED_POINTS.checked_sub(undecided.len()) {
            limit = with_headroom(limit, &samples, spare).min(ceiling);
            break false;
        }
        let is_costly = cost::in_steps(probe.work()) > MAX_MEAN_STEPS * samples.len() as u64;
        if is_costly || limit == ceiling {
            let (raised, is_affordable) = follow_some(probe, &undecided, limit, ceiling)?;
            limit = raised;
            break is_affordable && ceiling < MAX_ITERATIONS;
        }
        limit = ceiling.min(limit * 2);
        probe.raise(limit, |_| true)?;
    };
    let samples = probe.samples();
    Ok(Estimate {
        limit,
        needs_longer_orbit,
        interior: share_of(Status::Interior, &samples),
        undecided: share_of(Status::LimitReached, &samples),
    })
}

/// For `samples` that a `limit` has decided, of which the `spare` slowest may be left undecided.
fn with_headroom(limit: u64, samples: &[Sample], spare: usize) -> u64 {
    let mut counts: Vec<u64> = samples.iter().map(|sample| sample.count).collect();
    counts.sort_unstable_by(|a, b| b.cmp(a));
    // If the limit had to rise, it may be proofs of the interior that needed the time.
    let slowest = if limit > FIRST_LIMIT { limit } else { counts[spare.min(counts.len() - 1)] };
    let wanted = if slowest == 0 { limit } else { MIN_LIMIT.max(slowest * HEADROOM) };
    wanted.next_power_of_two()
}

/// Raises a costly `limit` as far as lets some of the `undecided` points escape. Interior points
/// that cannot be proven would only make the picture slower. Also says whether it could have
/// afforded to follow them past the `ceiling`.
fn follow_some(
    probe: &mut Rising<'_>,
    undecided: &[usize],
    limit: u64,
    ceiling: u64,
) -> Result<(u64, bool)> {
    let stride = undecided.len().div_ceil(FOLLOWED_POINTS);
    let followed: Vec<usize> = undecided.iter().copied().step_by(stride).collect();
    let budget = cost::in_steps(probe.work()) + MAX_FOLLOWED_STEPS * followed.len() as u64;
    let is_affordable = |probe: &Rising<'_>| cost::in_steps(probe.work()) < budget;
    let mut tried = limit;
    while tried < ceiling && is_affordable(probe) {
        tried = ceiling.min(tried * 2);
        probe.raise(tried, |at| followed.contains(&at))?;
    }
    let samples = probe.samples();
    let highest = followed.iter().map(|&at| samples[at].count).max().unwrap_or(0);
    let is_any_left = followed.iter().any(|&at| samples[at].is(Status::LimitReached));
    let raised = limit.max((2 * highest).next_power_of_two().min(ceiling));
    Ok((raised, is_any_left && is_affordable(probe)))
}

fn undecided_among(samples: &[Sample]) -> Vec<usize> {
    (0..samples.len()).filter(|&at| samples[at].is(Status::LimitReached)).collect()
}

pub(super) fn share_of(status: Status, samples: &[Sample]) -> f64 {
    samples.iter().filter(|sample| sample.is(status)).count() as f64 / samples.len().max(1) as f64
}

/// How far to follow an unfinished orbit next, unless that would take too much memory.
pub(super) fn longer_reach(orbit: &Orbit) -> Option<u64> {
    let fits = orbit.bytes() as u64 * ORBIT_GROWTH <= MAX_AUTOMATIC_ORBIT_BYTES;
    raised(orbit.reach(), ORBIT_GROWTH).filter(|_| fits)
}

/// `limit` times `factor`, or as near as is allowed. `None` if it is the highest already.
pub fn raised(limit: u64, factor: u64) -> Option<u64> {
    (limit < MAX_ITERATIONS).then(|| limit.saturating_mul(factor).min(MAX_ITERATIONS))
}

/// The next limit for a picture at rest that has this share `undecided`. Each round starts its
/// points again, so a factor of 4 wastes at most a third of the work.
pub fn raised_at_rest(limit: u64, undecided: f64) -> Option<u64> {
    raised(limit, 4).filter(|_| undecided > NOTABLE_UNDECIDED)
}

/// A draft waits for its slowest pixel, so a zoom does without most of the `automatic` limit's
/// headroom. It falls by at most half of the `previous` one, because the screen still shows the
/// wider view, which may need more.
pub fn while_zooming(automatic: u64, previous: u64) -> u64 {
    (automatic / 4).max(previous / 2).max(MIN_LIMIT)
}

/// A limit that no higher one would visibly improve on, in a part of a video whose `highest_count`
/// is known. A deep location's own may be in the billions, and on the way there a few points on the
/// set's edge would spend all of it.
pub fn ample(highest_count: u64) -> u64 {
    (highest_count * 64).max(1 << 16)
}

/// The limit of a place of which a small trial picture was made, with the `count` that all but a
/// thousandth of it stayed below.
pub fn after_trial(count: u64) -> u64 {
    (4 * count).max(4 * MIN_LIMIT)
}

/// The limit after going `fraction` of the way to a minibrot of this `period`, from a view whose
/// limit is `present`. Each doubling of the shape costs its points one more period, and the edge of
/// the minibrot itself takes some hundreds.
pub fn after_morph(present: u64, period: u64, fraction: f64) -> u64 {
    const PERIODS_AT_THE_EDGE: f64 = 200.0;
    let periods = (3.0 / (1.0 - fraction).max(0.0)).min(PERIODS_AT_THE_EDGE);
    present.saturating_add((period as f64 * periods) as u64).min(MAX_ITERATIONS)
}

/// The highest period worth searching for in a view with this `limit`.
pub fn max_period(limit: u64) -> u64 {
    limit.max(10_000_000)
}

/// How far `verify` follows a pixel, in a picture whose `slowest` escape is known. A chaotic pixel
/// may escape on either side of the `limit`, and shows itself only by escaping. But the interior
/// never does, so it is left well after the picture's last escape.
pub(super) fn horizon_of_check(limit: u64, slowest: u64) -> u64 {
    (2 * limit).min((16 * slowest).max(1_000_000))
}
