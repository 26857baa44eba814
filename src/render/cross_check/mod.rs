//! Computes a spread of a GPU's results again on the CPU, and compares them.
//!
//! Samples and their traces are recomputed while the GPU works. Colours are compared by whoever
//! made them, with [`check_colours`].

mod colours;
mod evidence;
mod samples;
mod traces;

pub use colours::check_colours;

use super::prepared::PreparedPlan;
use crate::control::{Control, join, lock};
use crate::engine::perturbation::CpuPerturbation;
use crate::engine::{CpuEngine, Detail, Sample, Status, Task, Tile, trace};
use crate::error::Result;
use crate::threads::Pool;
use crate::view::Points;
use evidence::{Evidence, Finding};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

/// The share of a job's time that may be spent here.
const TIME_SHARE: f64 = 0.03;
/// Points are recomputed in rounds. A plan's first round is waited for, and no other.
const ROUND_POINTS: usize = 32;
pub const MAX_CHECKED_POINTS: usize = 8 * ROUND_POINTS;
/// In lattice units, these lie 1/32 of a pixel from a point.
const NEIGHBOURS: [[i32; 2]; 4] = [[8, 0], [-8, 0], [0, 8], [0, -8]];

/// The cross-check of one job, which gathers evidence from all of its submissions.
#[derive(Default)]
pub struct CrossCheck(Mutex<Checks>);

#[derive(Default)]
struct Checks {
    counts: Evidence,
    traces: Evidence,
    compared: u64,
    spent: Duration,
}

impl CrossCheck {
    /// How many samples have been compared, and the time that was spent on them.
    pub fn totals(&self) -> (u64, Duration) {
        let findings = lock(&self.0);
        (findings.compared, findings.spent)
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
        let began = Instant::now();
        let is_first = !prepared.is_cross_checked.load(Ordering::Relaxed);
        let has_time = || self.totals().1 < (job_time + began.elapsed()).mul_f64(TIME_SHARE);
        if !is_first && !has_time() {
            return on_gpu();
        }
        // Every thread of the caller's pool may be waiting for a check, and background work must
        // not pause on the threads that the window needs.
        let pool = Pool::borrow(rayon::current_num_threads())?;
        let checking = &control.part();
        let (outcome, truths) = std::thread::scope(|scope| {
            let (first_round, first_round_ended) = mpsc::channel::<()>();
            let checker = scope.spawn(|| {
                let mut truths = Tile::default();
                let mut awaited = is_first.then_some(first_round);
                for round in points.split(ROUND_POINTS) {
                    if awaited.is_none() && !has_time() {
                        break;
                    }
                    let began = Instant::now();
                    let found = pool.install(|| recompute(prepared, &round, checking));
                    lock(&self.0).spent += began.elapsed();
                    match found {
                        Ok(found) => truths.append(found),
                        Err(_) if checking.is_cancelled() => break,
                        Err(error) => return Err(error),
                    }
                    awaited = None;
                }
                Ok(truths)
            });
            let outcome = on_gpu().inspect(|_| _ = first_round_ended.recv());
            checking.cancel();
            (outcome, join(checker))
        });
        let outcome = outcome?;
        let truths = truths?;
        control.check()?;
        let claims = claims(&outcome);
        pool.install(|| self.compare(prepared, points, claims, &truths, control))?;
        prepared.is_cross_checked.store(true, Ordering::Relaxed);
        Ok(outcome)
    }

    /// Fails once the evidence is against the GPU. The `truths` are of the first of the points.
    fn compare(
        &self,
        prepared: &PreparedPlan,
        points: &Points,
        claims: &Tile,
        truths: &Tile,
        control: &Control,
    ) -> Result<()> {
        let plan = &prepared.plan;
        for (index, (&sample, &detail)) in truths.samples.iter().zip(&truths.details).enumerate() {
            let truth = (sample, detail);
            let claim = (claims.samples[index], claims.details.get(index).copied());
            let mut of_count = samples::compare(claim, truth, plan.task.iterations);
            // A chaotic point may fall by chance into a minibrot far smaller than a pixel.
            if of_count == Finding::Wrong
                && sample.is(Status::Interior)
                && !is_amid_interior(prepared, points, index, control)?
            {
                of_count = Finding::Inconclusive;
            }
            let of_trace = match (claim, prepared.known_traced_orbit()) {
                ((claimed, Some(Detail { trace, .. })), Some(orbit)) => {
                    let site = points.site(index);
                    let modulus =
                        |at: u32| trace::modulus_at(&orbit, points.lattice, site, at.into());
                    traces::compare((claimed, trace), truth, plan.tracing, modulus)
                }
                _ => Finding::Inconclusive,
            };
            let point = (points.offset(index), sample);
            let mut findings = lock(&self.0);
            findings.counts.add(point, of_count);
            findings.traces.add(point, of_trace);
            findings.compared += 1;
        }
        let findings = lock(&self.0);
        Ok(findings.counts.verdict().and(findings.traces.verdict())?)
    }
}

fn recompute(prepared: &PreparedPlan, points: &Points, control: &Control) -> Result<Tile> {
    let task = Task { detail: true, ..prepared.plan.task.clone() };
    let engine = CpuPerturbation::new(&task, prepared.orbit(control)?);
    let engine = Box::new(engine.with_tail(prepared.plan.tracing.checkpoint_tail()));
    let Some(orbit) = prepared.known_traced_orbit() else {
        return engine.sample(points, control);
    };
    let tracing = prepared.plan.tracing;
    trace::Traced { engine, orbit, tracing, limit: task.iterations }.sample(points, control)
}

fn is_amid_interior(
    prepared: &PreparedPlan,
    points: &Points,
    index: usize,
    control: &Control,
) -> Result<bool> {
    let [i, j] = points.site(index);
    let around = Points::list(points.lattice, NEIGHBOURS.map(|[x, y]| [i + x, j + y]).into());
    Ok(recompute(prepared, &around, control)?.samples == [Sample::INTERIOR; 4])
}
