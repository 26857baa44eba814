//! Follows a view's reference orbit to its end, taking what it can from an earlier one.

use super::capacity::Capacity;
use super::ending::{EndTest, Ending, Span};
use super::exact::FixedComplex;
use super::precise::{Checkpoint, PreciseOrbit};
use super::record::{GRID_OCTAVES, Kept, Key, MIN_TRUNK, Record, TRUNK_OCTAVES};
use super::reference::{Leg, Reference};
use super::rounding::RoundedOrbit;
use super::tables::Tables;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::numeric::{ComplexExp, FloatExp};
use crate::view::Centre;
use rug::{Float, Integer};
use std::time::{Duration, Instant};

/// No value is stored more finely than two to this power of the footprint.
const FINEST_OCTAVES: i64 = -48;
const VALUES_BETWEEN_REPORTS: usize = 1 << 12;
/// A checkpoint is taken after this time, or after one part in so many of the time so far.
const CHECKPOINT_TIME: Duration = Duration::from_millis(40);
const CHECKPOINT_PARTS: u32 = 16;
/// An unfinished orbit is saved after this time, or after so many times what saving it took.
const SAVE_TIME: Duration = Duration::from_secs(1);
const SAVE_PARTS: u32 = 50;
/// An orbit that took less is quicker to compute again than to find.
const WORTHWHILE_TIME: Duration = Duration::from_millis(1);
/// One of so many steps times bits is kept however quick the processor is.
const WORTHWHILE_WORK: u64 = 1 << 20;

/// Something to start if the orbit gets this long.
#[derive(Clone, Copy)]
pub struct Milestone<'a> {
    pub step: u64,
    pub reached: &'a (dyn Fn() + Sync),
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub key: &'a Key,
    pub span: Span,
    /// It must have a [share](super::record::Summary::share) for the key.
    pub earlier: Option<Kept<'a>>,
    /// Is given the unfinished orbit now and then, and when it is cancelled.
    pub save: &'a (dyn Fn(Kept<'_>) + Sync),
    pub milestone: Option<Milestone<'a>>,
    pub control: &'a Control,
}

pub struct Followed {
    pub reference: Reference,
    pub record: Record,
    pub ending: Ending,
    /// If finding the end needed them.
    pub tables: Option<Tables>,
    /// Whether the earlier orbit saved any work.
    pub is_reused: bool,
    pub is_worth_saving: bool,
}

pub fn follow(task: Task<'_>) -> Result<Followed> {
    let mut follower = Follower::new(task);
    let ending = follower.run();
    let is_worth_saving = follower.is_worth_saving();
    follower.take_checkpoint();
    if !follower.is_on_branch {
        // The span ended before an earlier orbit's branch.
        (follower.record.summary.branch, follower.record.branch_checkpoints) = (None, Vec::new());
    }
    if is_worth_saving && matches!(ending, Err(Error::Cancelled)) {
        follower.save();
    }
    let Follower { reference, record, is_reused, .. } = follower;
    let (ending, tables) = ending?;
    Ok(Followed { reference, record, ending, tables, is_reused, is_worth_saving })
}

/// When computing began, and when the next checkpoint and the next saving are due.
#[derive(Clone, Copy)]
struct Schedule {
    began: Instant,
    first_iteration: u64,
    checkpoint: Instant,
    save: Instant,
}

impl Schedule {
    fn new(first_iteration: u64) -> Self {
        let began = Instant::now();
        Self {
            began,
            first_iteration,
            checkpoint: began + CHECKPOINT_TIME,
            save: began + SAVE_TIME,
        }
    }
}

struct Follower<'a> {
    task: Task<'a>,
    reference: Reference,
    record: Record,
    end_test: EndTest,
    is_on_branch: bool,
    is_reused: bool,
    /// The orbit of the trunk's centre, or on the branch of the view's. It catches up only when
    /// `rounded` is in doubt.
    precise: Option<Box<PreciseOrbit>>,
    rounded: RoundedOrbit,
    computed: Option<Schedule>,
}

impl<'a> Follower<'a> {
    fn new(task: Task<'a>) -> Self {
        let record = match task.earlier {
            Some(earlier) => earlier.record.for_view(task.key),
            None => Record::new(task.key),
        };
        Self {
            task,
            reference: Reference::default(),
            end_test: EndTest::new(task.span, task.key.pitch_exponent),
            is_on_branch: false,
            is_reused: task.earlier.is_some(),
            precise: None,
            rounded: RoundedOrbit::new(&record.summary.trunk.centre),
            computed: None,
            record,
        }
    }

    fn run(&mut self) -> Result<(Ending, Option<Tables>)> {
        let mut capacity = Capacity::new(self.task.span);
        loop {
            let last = self.reference.last;
            let leg = self.reference.leg_from(&last);
            let z = self.value_after(leg)?;
            self.reference.push(leg, z);
            let gain = self.reference.last.next_gain();
            let ending = self.end_test.ending(leg.iteration, z, leg.slope, gain);
            if self.end_test.has_stalled(self.reference.steps.last_index())
                && ending.is_none_or(|ending| ending == Ending::Unfinished)
            {
                let mut tables = Tables::new(&self.reference, self.task.key, self.task.control)?;
                if let Some(finest) = tables.end_at_gate(self.task.key.pitch()) {
                    return Ok((Ending::Parabolic { finest }, Some(tables)));
                }
            }
            if let Some(ending) = ending {
                return Ok((ending, None));
            }
            if self.reference.steps.last_index().is_multiple_of(VALUES_BETWEEN_REPORTS) {
                self.attend()?;
                let Self { reference, rounded, end_test, task, .. } = self;
                capacity.check(reference, rounded, end_test, task.control)?;
            }
        }
    }

    #[inline]
    fn value_after(&mut self, leg: Leg) -> Result<ComplexExp> {
        let footprint = leg.slope.exponent.max(0) + self.task.key.pitch_exponent;
        let ends_trunk = |z: ComplexExp| footprint - z.exponent > TRUNK_OCTAVES;
        let z = match self.earlier_value(leg) {
            Some(z) => {
                self.rounded.forget();
                z
            }
            None => self.computed_value(leg, footprint)?,
        };
        if self.is_on_branch {
            return Ok(z);
        }
        // The record has a branch already if the earlier orbit is this very view's.
        match self.record.summary.branch {
            Some(branch) => self.is_on_branch = leg.iteration == branch,
            None if ends_trunk(z) => return self.start_branch(leg, footprint),
            None => {}
        }
        Ok(z)
    }

    #[inline]
    fn earlier_value(&mut self, leg: Leg) -> Option<ComplexExp> {
        let Kept { record, steps } = self.task.earlier?;
        let index = self.reference.steps.last_index() + 1;
        let is_shared = self.record.summary.branch.is_some()
            || record.summary.branch.is_none_or(|branch| leg.iteration < branch);
        if !is_shared || index > steps.last_index() {
            self.task.earlier = None;
            return None;
        }
        Some(steps.wide(index))
    }

    #[inline]
    fn computed_value(&mut self, leg: Leg, footprint: i64) -> Result<ComplexExp> {
        self.computed.get_or_insert_with(|| Schedule::new(self.reference.last.iteration));
        if leg.lap.is_none()
            && let Some(z) = self.rounded.step(footprint + FINEST_OCTAVES)
        {
            return Ok(z);
        }
        let precise = self.caught_up(leg)?;
        let z = precise.with_leading_bits(|z| self.rounded.set(z, footprint + FINEST_OCTAVES));
        self.precise = Some(precise);
        Ok(z)
    }

    fn centre(&self) -> &Centre {
        if self.is_on_branch { &self.task.key.centre } else { &self.record.summary.trunk.centre }
    }

    fn checkpoints(&mut self) -> &mut Vec<Checkpoint> {
        let Record { trunk_checkpoints, branch_checkpoints, .. } = &mut self.record;
        if self.is_on_branch { branch_checkpoints } else { trunk_checkpoints }
    }

    /// Takes the precise orbit, once it is at the end of `leg`.
    fn caught_up(&mut self, leg: Leg) -> Result<Box<PreciseOrbit>> {
        let Task { key, control, .. } = self.task;
        self.computed.get_or_insert_with(|| Schedule::new(self.reference.last.iteration));
        if self.precise.is_none() {
            let mut precise = Box::new(PreciseOrbit::new(self.centre(), key.pitch_exponent));
            let latest = self.checkpoints().iter().rfind(|it| it.iteration <= leg.iteration);
            precise.resume(latest.cloned().unwrap_or_default());
            self.precise = Some(precise);
        }
        loop {
            let precise = self.precise.as_mut().expect("made above");
            let is_due = precise.advance(
                leg.iteration,
                self.end_test.progress(),
                &self.reference.laps,
                control,
            )?;
            if is_due {
                self.attend()?;
            }
            if let Some(mut precise) = self.precise.take_if(|it| it.iteration() == leg.iteration) {
                precise.set_slope(leg.slope);
                return Ok(precise);
            }
        }
    }

    /// Ends the trunk at the end of `leg`, and returns the branch's first value.
    fn start_branch(&mut self, leg: Leg, footprint: i64) -> Result<ComplexExp> {
        let key = self.task.key;
        self.task.earlier = None;
        let (mut precise, start) = loop {
            let mut precise = self.caught_up(leg)?;
            let end = precise.checkpoint();
            self.record.trunk_checkpoints.retain(|it| it.iteration < leg.iteration);
            self.record.trunk_checkpoints.push(end.clone());
            if let Some(z) = self.branch_start(&end.z, leg, footprint) {
                break (precise, Checkpoint { z, ..end });
            }
            // Only the view's own orbit can settle the rounding.
            (self.record, self.is_reused) = (Record::new(key), false);
        };
        if *precise.centre() != key.centre {
            *precise = PreciseOrbit::new(&key.centre, key.pitch_exponent);
        }
        self.rounded = RoundedOrbit::new(&key.centre);
        let z = self.rounded.set(&start.z, footprint + FINEST_OCTAVES);
        precise.resume(start.clone());
        (self.precise, self.is_on_branch) = (Some(precise), true);
        self.record.summary.branch = Some(leg.iteration);
        self.record.branch_checkpoints = vec![start];
        Ok(z)
    }

    /// From the trunk's last z. `None` if another trunk might give another start.
    fn branch_start(&self, z: &FixedComplex, leg: Leg, footprint: i64) -> Option<FixedComplex> {
        let (key, summary) = (self.task.key, &self.record.summary);
        let is_own = summary.trunk == *key;
        if leg.iteration < MIN_TRUNK {
            return is_own.then(|| z.clone());
        }
        let offset = key.centre.offset_from(&summary.trunk.centre, key.pitch());
        let error = summary.error(offset.norm(), leg.iteration) * leg.slope.norm();
        let (shift, bits) = (leg.slope * offset, -(footprint + GRID_OCTAVES).min(0));
        let error = if is_own { -1.0 } else { error.in_units_of(-bits) };
        let on_grid = |part: &Integer, shift: FloatExp| {
            let exact = Float::with_val(z.bits + bits as u32 + 64, part) >> z.bits;
            let moved = (exact + shift.to_float()) << bits as u32;
            let nearest = moved.to_integer().unwrap_or_default();
            (0.5 - (moved - &nearest).to_f64().abs() > error).then_some(nearest)
        };
        let (re, im) = (on_grid(&z.re, shift.re())?, on_grid(&z.im, shift.im())?);
        Some(FixedComplex { re, im, bits: bits as u32 })
    }

    /// Does what is due every so often.
    fn attend(&mut self) -> Result<()> {
        let Task { control, milestone, .. } = &mut self.task;
        control.check()?;
        control.report("reference orbit", self.end_test.progress());
        let ahead = self.precise.as_ref().map_or(0, |precise| precise.iteration());
        let step = ahead.max(self.reference.last.iteration);
        if let Some(milestone) = milestone.take_if(|it| it.step <= step) {
            (milestone.reached)();
        }
        let (Some(mut schedule), now) = (self.computed, Instant::now()) else { return Ok(()) };
        if now >= schedule.checkpoint.min(schedule.save) {
            self.take_checkpoint();
            schedule.checkpoint =
                now + CHECKPOINT_TIME.max((now - schedule.began) / CHECKPOINT_PARTS);
        }
        if now >= schedule.save {
            self.save();
            schedule.save = Instant::now() + SAVE_TIME.max(now.elapsed() * SAVE_PARTS);
        }
        self.computed = Some(schedule);
        Ok(())
    }

    fn is_worth_saving(&self) -> bool {
        self.computed.is_some_and(|Schedule { began, first_iteration, .. }| {
            let steps = self.reference.last.iteration - first_iteration;
            let work = steps.saturating_mul(self.task.key.pitch_exponent.unsigned_abs());
            work >= WORTHWHILE_WORK || began.elapsed() >= WORTHWHILE_TIME
        })
    }

    fn take_checkpoint(&mut self) {
        self.record.summary.length = self.reference.last.iteration;
        let Some(checkpoint) = self.precise.as_mut().map(|it| it.checkpoint()) else { return };
        // Of the branch only the start and the latest are of any use.
        self.record.branch_checkpoints.truncate(1);
        let checkpoints = self.checkpoints();
        if checkpoints.last().is_none_or(|last| last.iteration < checkpoint.iteration) {
            checkpoints.push(checkpoint);
        }
    }

    fn save(&self) {
        (self.task.save)(Kept { record: &self.record, steps: &self.reference.steps });
    }
}
