//! Computes a spread of a GPU's samples again on the CPU, while the GPU works, and compares them.
//!
//! Both sides may be off by a hundredth of a pixel, so the bounds are wider than `verify`'s.

use super::accuracy::{distance, shift};
use super::prepared::PreparedPlan;
use crate::control::{Control, join, lock};
use crate::engine::perturbation::CpuPerturbation;
use crate::engine::{CpuEngine, Detail, Sample, Status, Task, Tile};
use crate::error::{Error, GpuError, Result};
use crate::numeric::ComplexExp;
use crate::view::Points;
use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

/// The share of a job's time that one core may spend here.
const TIME_SHARE: f64 = 0.03;
/// Points are recomputed in rounds. A plan's first round is waited for, and no other.
const ROUND: usize = 32;
pub const MAX_IN_SUBMISSION: usize = 8 * ROUND;
/// Only the latest findings count, so that a long good run cannot hide a fault.
const REMEMBERED: usize = 512;

/// In pixels: nearer to the set, a count is too chaotic to be compared by itself.
const MIN_DISTANCE: f64 = 0.05;
const MAX_SHIFT: f64 = 0.04;
/// The GPU is wrong when at least this many samples are, and more than one in so many.
const MIN_WRONG: (usize, usize) = (4, 20);
/// Chaotic counts differ both ways. It is also wrong when at least this many do, and fewer than one
/// in so many go one way: the sign test.
const MIN_LOPSIDED: (usize, usize) = (48, 10);
/// In lattice units, 1/32 of a pixel.
const NEIGHBOURS: [[i32; 2]; 4] = [[8, 0], [-8, 0], [0, 8], [0, -8]];

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Agrees,
    Wrong,
    /// Chaotic, and over a tenth apart.
    Higher,
    Lower,
    Inconclusive,
}

/// An offset and its true sample, which tells apart equal offsets from different references.
type Point = (ComplexExp, Sample);

#[derive(Default)]
pub struct CrossCheck(Mutex<Record>);

#[derive(Default)]
struct Record {
    findings: VecDeque<(Point, Finding)>,
    compared: u64,
    spent: Duration,
}

impl CrossCheck {
    /// How many samples have been compared, and the time that one core spent on them.
    pub fn totals(&self) -> (u64, Duration) {
        let record = lock(&self.0);
        (record.compared, record.spent)
    }

    /// Runs `on_gpu`, whose `claims` begin with the samples of `points`, and fails if they are
    /// wrong. The job has taken `job_time` so far.
    pub fn beside<T>(
        &self,
        prepared: &PreparedPlan,
        points: &Points,
        job_time: Duration,
        control: &Control,
        on_gpu: impl FnOnce() -> Result<T>,
        claims: impl FnOnce(&T) -> &Tile,
    ) -> Result<T> {
        let (own, began) = (&control.part(), Instant::now());
        let is_first = !prepared.is_cross_checked.load(Ordering::Relaxed);
        let has_time = || self.totals().1 < (job_time + began.elapsed()).mul_f64(TIME_SHARE);
        if !is_first && !has_time() {
            return on_gpu();
        }
        let pool = pool_for_checker()?;
        let check = |round: &Points| match &pool {
            Some(pool) => pool.install(|| recompute(prepared, round, own)),
            None => recompute(prepared, round, own),
        };
        let (outcome, truths) = std::thread::scope(|scope| {
            let (first_round, has_ended) = mpsc::channel::<()>();
            let checker = scope.spawn(|| {
                let (mut truths, mut awaited) = (Tile::default(), is_first.then_some(first_round));
                for round in points.split(ROUND) {
                    let began = Instant::now();
                    let found = (awaited.is_some() || has_time()).then(|| check(&round));
                    lock(&self.0).spent += began.elapsed();
                    match found {
                        Some(Ok(found)) => truths.append(found),
                        Some(Err(error)) if !own.is_cancelled() => return Err(error),
                        _ => break,
                    }
                    awaited = None;
                }
                Ok(truths)
            });
            let outcome = on_gpu().inspect(|_| _ = has_ended.recv());
            own.cancel();
            (outcome, join(checker))
        });
        let (outcome, truths) = (outcome?, truths?);
        control.check()?;
        let claims = claims(&outcome);
        for (index, truth) in truths.samples.into_iter().zip(truths.details).enumerate() {
            let claim = (claims.samples[index], claims.details.get(index).copied());
            let mut finding = compare(claim, truth, prepared.plan.task.iterations);
            if finding == Finding::Wrong && truth.0.is(Status::Interior) {
                // A chaotic point may fall by chance into a minibrot far smaller than a pixel.
                let [i, j] = points.site(index);
                let around =
                    Points::list(points.lattice, NEIGHBOURS.map(|[x, y]| [i + x, j + y]).into());
                if recompute(prepared, &around, control)?.samples != [Sample::INTERIOR; 4] {
                    finding = Finding::Inconclusive;
                }
            }
            lock(&self.0).add((points.offset(index), truth.0), finding);
        }
        prepared.is_cross_checked.store(true, Ordering::Relaxed);
        lock(&self.0).verdict().map(|()| outcome)
    }
}

/// A thread of rayon's must not wait for work in the shared pool, whose every thread may be waiting.
fn pool_for_checker() -> Result<Option<rayon::ThreadPool>> {
    let build = |_| rayon::ThreadPoolBuilder::new().build();
    let pool = rayon::current_thread_index().map(build).transpose();
    pool.map_err(|error| Error::Failed(format!("cannot start the cross-check's threads: {error}")))
}

fn recompute(prepared: &PreparedPlan, points: &Points, control: &Control) -> Result<Tile> {
    let task = Task { detail: true, ..prepared.plan.task.clone() };
    CpuPerturbation::new(&task, prepared.orbit(control)?).sample(points, control)
}

fn compare(claim: (Sample, Option<Detail>), truth: (Sample, Detail), limit: u64) -> Finding {
    let ((claim, claimed_detail), (truth, detail)) = (claim, truth);
    let steps =
        |sample: Sample| if sample.is(Status::Escaped) { sample.count } else { limit } as f64;
    let lies_elsewhere = |claimed: Detail| {
        let [x, y] = [0, 1].map(|axis| claimed.distance[axis] - detail.distance[axis]);
        let is_near = f64::from(x.hypot(y)) <= 0.2 + 0.1 * distance(detail);
        !is_near
    };
    if truth.is(Status::Escaped) && distance(detail) >= MIN_DISTANCE {
        let is_off = shift(claim, truth, detail) > MAX_SHIFT;
        let is_wrong = is_off || claimed_detail.is_some_and(lies_elsewhere);
        if is_wrong { Finding::Wrong } else { Finding::Agrees }
    } else if !truth.is(Status::Escaped) && !claim.is(Status::Escaped) {
        Finding::Agrees
    } else if truth.is(Status::Interior) {
        Finding::Wrong
    } else {
        match steps(claim) / steps(truth) {
            ..0.9 => Finding::Lower,
            1.111.. => Finding::Higher,
            _ => Finding::Inconclusive,
        }
    }
}

impl Record {
    fn add(&mut self, point: Point, finding: Finding) {
        // A point that is sampled again is no new evidence, and would tip the sign test.
        self.findings.retain(|(earlier, _)| *earlier != point);
        self.findings.push_front((point, finding));
        self.findings.truncate(REMEMBERED);
        self.compared += 1;
    }

    fn verdict(&self) -> Result<()> {
        let [agree, wrong, higher, lower] =
            [Finding::Agrees, Finding::Wrong, Finding::Higher, Finding::Lower]
                .map(|kind| self.findings.iter().filter(|&&(_, finding)| finding == kind).count());
        let (rarer, apart) = (higher.min(lower), higher + lower);
        let wrong = if wrong >= MIN_WRONG.0 && wrong * MIN_WRONG.1 > wrong + agree {
            wrong
        } else if apart >= MIN_LOPSIDED.0 && rarer * MIN_LOPSIDED.1 < apart {
            apart
        } else {
            return Ok(());
        };
        Err(GpuError::WrongSamples { wrong, of: self.findings.len() }.into())
    }
}
