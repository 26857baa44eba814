//! Computes a view's reference orbit to its end, taking what it can from an earlier one.

use super::capacity::Capacity;
use super::ending::{EndTest, Ending, Purpose, Span};
use super::exact::{FixedComplex, OrbitGpu};
use super::precise::{Checkpoint, PreciseOrbit};
use super::record::{
    LOG2_BRANCH_GRID, LOG2_TRUNK_FOOTPRINT, MIN_TRUNK, OrbitKey, OrbitParts, OrbitRecord,
};
use super::reference::{Reference, Transition};
use super::rounding::RoundedOrbit;
use super::tables::Tables;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::numeric::{ComplexExp, FloatExp};
use crate::view::Centre;
use rug::{Float, Integer};
use std::time::{Duration, Instant};

/// No value is stored more finely than two to this power of the footprint.
pub const LOG2_FINEST_UNIT: i64 = -48;
pub const VALUES_BETWEEN_REPORTS: usize = 1 << 12;
/// A checkpoint is taken after this time, or after one part in so many of the time so far.
const CHECKPOINT_TIME: Duration = Duration::from_millis(40);
const CHECKPOINT_PARTS: u32 = 16;
/// An unfinished orbit is saved after this time, or after so many times what saving it took.
const SAVE_TIME: Duration = Duration::from_secs(1);
const SAVE_PARTS: u32 = 50;
/// An orbit that took less time is quicker to compute again than to find in the cache.
const WORTHWHILE_TIME: Duration = Duration::from_millis(1);
/// An orbit of so many steps times bits is kept however quick the processor is, so that a second
/// run finds it on any machine.
const WORTHWHILE_WORK: u64 = 1 << 20;

/// A call to make once the orbit reaches this step.
#[derive(Clone, Copy)]
pub struct Milestone<'a> {
    pub step: u64,
    pub reached: &'a (dyn Fn() + Sync),
}

#[derive(Clone, Copy)]
pub struct OrbitRequest<'a> {
    pub key: &'a OrbitKey,
    pub span: Span,
    pub purpose: Purpose,
    /// It must have a [share](super::record::OrbitHeader::share) for the key.
    pub earlier: Option<OrbitParts<'a>>,
    /// It is given the unfinished orbit now and then, and when the work is cancelled.
    pub save: &'a (dyn Fn(OrbitParts<'_>) + Sync),
    pub milestone: Option<Milestone<'a>>,
    pub gpu: Option<&'a OrbitGpu>,
    pub control: &'a Control,
}

pub struct BuiltOrbit {
    pub reference: Reference,
    pub record: OrbitRecord,
    pub ending: Ending,
    /// The tables, if they had to be built in order to find the end.
    pub tables: Option<Tables>,
    /// Whether the earlier orbit saved any work.
    pub is_reused: bool,
    pub is_worth_saving: bool,
}

pub fn build(request: OrbitRequest<'_>) -> Result<BuiltOrbit> {
    let mut builder = OrbitBuilder::new(request);
    let ending = builder.run();
    let is_worth_saving = builder.is_worth_saving();
    builder.take_checkpoint();
    if !builder.is_on_branch {
        // The span ended before an earlier orbit's branch.
        builder.record.header.branch = None;
        builder.record.branch_checkpoints = Vec::new();
    }
    if is_worth_saving && matches!(ending, Err(Error::Cancelled)) {
        builder.save();
    }
    let OrbitBuilder { reference, record, is_reused, .. } = builder;
    let (ending, tables) = ending?;
    Ok(BuiltOrbit { reference, record, ending, tables, is_reused, is_worth_saving })
}

/// When computing began, and when the next checkpoint and the next save are due.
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

struct OrbitBuilder<'a> {
    request: OrbitRequest<'a>,
    reference: Reference,
    record: OrbitRecord,
    end_test: EndTest,
    is_on_branch: bool,
    is_reused: bool,
    /// The precise orbit of the trunk's centre, or of the view's once the branch has begun. It
    /// catches up only when `rounded` is in doubt.
    precise: Option<Box<PreciseOrbit>>,
    rounded: RoundedOrbit,
    computed: Option<Schedule>,
}

impl<'a> OrbitBuilder<'a> {
    fn new(request: OrbitRequest<'a>) -> Self {
        let record = match request.earlier {
            Some(earlier) => earlier.record.for_view(request.key),
            None => OrbitRecord::new(request.key),
        };
        Self {
            request,
            reference: Reference::default(),
            end_test: EndTest::new(request.span, request.key.pitch_exponent),
            is_on_branch: false,
            is_reused: request.earlier.is_some(),
            precise: None,
            rounded: RoundedOrbit::new(&record.header.trunk.centre),
            computed: None,
            record,
        }
    }

    fn run(&mut self) -> Result<(Ending, Option<Tables>)> {
        let mut capacity = Capacity::new(self.request.span);
        loop {
            let last = self.reference.last;
            let transition = self.reference.transition_from(&last);
            let z = self.value_after(transition)?;
            self.reference.push(transition, z);
            let dz_dz1 = self.reference.last.next_dz_dz1();
            let ending = self.end_test.ending(transition.iteration, z, transition.dz_dc, dz_dz1);
            if self.end_test.has_stalled(self.reference.steps.last_index())
                && ending.is_none_or(|ending| ending == Ending::Unfinished)
            {
                let OrbitRequest { key, purpose, control, .. } = self.request;
                if purpose == Purpose::Mandelbrot {
                    let found = Tables::ending_in_tower(&self.reference, key, control)?;
                    if let Some((ending, tables)) = found {
                        return Ok((ending, Some(tables)));
                    }
                } else if self.end_test.gives_up(transition.iteration) {
                    return Ok((Ending::Unfinished, None));
                }
            }
            if let Some(ending) = ending {
                return Ok((ending, None));
            }
            if self.reference.steps.last_index().is_multiple_of(VALUES_BETWEEN_REPORTS) {
                self.attend()?;
                let Self { reference, rounded, end_test, request, .. } = self;
                capacity.check(reference, rounded, end_test, request.control)?;
            }
        }
    }

    #[inline]
    fn value_after(&mut self, transition: Transition) -> Result<ComplexExp> {
        let footprint = transition.dz_dc.exponent.max(0) + self.request.key.pitch_exponent;
        let ends_trunk = |z: ComplexExp| footprint - z.exponent > LOG2_TRUNK_FOOTPRINT;
        let z = match self.earlier_value(transition) {
            Some(z) => {
                self.rounded.forget();
                z
            }
            None => self.computed_value(transition, footprint)?,
        };
        if self.is_on_branch {
            return Ok(z);
        }
        // The record has a branch already if the earlier orbit is this very view's.
        match self.record.header.branch {
            Some(branch) => self.is_on_branch = transition.iteration == branch,
            None if ends_trunk(z) => return self.start_branch(transition, footprint),
            None => {}
        }
        Ok(z)
    }

    #[inline]
    fn earlier_value(&mut self, transition: Transition) -> Option<ComplexExp> {
        let OrbitParts { record, steps } = self.request.earlier?;
        let index = self.reference.steps.last_index() + 1;
        let is_shared = self.record.header.branch.is_some()
            || record.header.branch.is_none_or(|branch| transition.iteration < branch);
        if !is_shared || index > steps.last_index() {
            self.request.earlier = None;
            return None;
        }
        Some(steps.get(index))
    }

    #[inline]
    fn computed_value(&mut self, transition: Transition, footprint: i64) -> Result<ComplexExp> {
        self.computed.get_or_insert_with(|| Schedule::new(self.reference.last.iteration));
        if transition.prefix.is_none()
            && let Some(z) = self.rounded.step(footprint + LOG2_FINEST_UNIT)
        {
            return Ok(z);
        }
        let precise = self.caught_up(transition)?;
        let z = precise.with_leading_bits(|z| self.rounded.set(z, footprint + LOG2_FINEST_UNIT));
        self.precise = Some(precise);
        Ok(z)
    }

    fn centre(&self) -> &Centre {
        if self.is_on_branch { &self.request.key.centre } else { &self.record.header.trunk.centre }
    }

    fn checkpoints(&mut self) -> &mut Vec<Checkpoint> {
        let OrbitRecord { trunk_checkpoints, branch_checkpoints, .. } = &mut self.record;
        if self.is_on_branch { branch_checkpoints } else { trunk_checkpoints }
    }

    /// Brings the precise orbit to the end of `transition`, and hands it to the caller.
    fn caught_up(&mut self, transition: Transition) -> Result<Box<PreciseOrbit>> {
        let OrbitRequest { key, gpu, control, .. } = self.request;
        self.computed.get_or_insert_with(|| Schedule::new(self.reference.last.iteration));
        if self.precise.is_none() {
            let mut precise = Box::new(PreciseOrbit::new(self.centre(), key.pitch_exponent, gpu));
            let latest = self
                .checkpoints()
                .iter()
                .rfind(|checkpoint| checkpoint.iteration <= transition.iteration);
            precise.resume(latest.cloned().unwrap_or_default());
            self.precise = Some(precise);
        }
        loop {
            let precise = self.precise.as_mut().expect("made above");
            let is_due = precise.advance(
                transition.iteration,
                self.end_test.progress(),
                &self.reference.prefixes,
                control,
            )?;
            if is_due {
                self.attend()?;
            }
            if let Some(mut precise) =
                self.precise.take_if(|precise| precise.iteration() == transition.iteration)
            {
                precise.set_dz_dc(transition.dz_dc);
                return Ok(precise);
            }
        }
    }

    /// Ends the trunk at the end of `transition`, and returns the branch's first value.
    fn start_branch(&mut self, transition: Transition, footprint: i64) -> Result<ComplexExp> {
        let key = self.request.key;
        self.request.earlier = None;
        let (mut precise, start) = loop {
            let mut precise = self.caught_up(transition)?;
            let end = precise.checkpoint();
            self.record
                .trunk_checkpoints
                .retain(|checkpoint| checkpoint.iteration < transition.iteration);
            self.record.trunk_checkpoints.push(end.clone());
            if let Some(z) = self.branch_start(&end.z, transition, footprint) {
                break (precise, Checkpoint { z, ..end });
            }
            // Only the view's own orbit can settle the rounding.
            self.record = OrbitRecord::new(key);
            self.is_reused = false;
        };
        if *precise.centre() != key.centre {
            *precise = PreciseOrbit::new(&key.centre, key.pitch_exponent, self.request.gpu);
        }
        self.rounded = RoundedOrbit::new(&key.centre);
        let z = self.rounded.set(&start.z, footprint + LOG2_FINEST_UNIT);
        precise.resume(start.clone());
        self.precise = Some(precise);
        self.is_on_branch = true;
        self.record.header.branch = Some(transition.iteration);
        self.record.branch_checkpoints = vec![start];
        Ok(z)
    }

    /// Computes the branch's start from the trunk's last `z`. It is `None` if another trunk might
    /// round to another start.
    fn branch_start(
        &self,
        z: &FixedComplex,
        transition: Transition,
        footprint: i64,
    ) -> Option<FixedComplex> {
        let key = self.request.key;
        let header = &self.record.header;
        let is_own = header.trunk == *key;
        if transition.iteration < MIN_TRUNK {
            return is_own.then(|| z.clone());
        }
        let offset = key.centre.offset_from(&header.trunk.centre, key.pitch());
        let error = header.error(offset.norm(), transition.iteration) * transition.dz_dc.norm();
        let shift = transition.dz_dc * offset;
        let bits = -(footprint + LOG2_BRANCH_GRID).min(0);
        let error = if is_own { -1.0 } else { error.in_units_of(-bits) };
        let on_grid = |part: &Integer, shift: FloatExp| {
            let exact = Float::with_val(z.bits + bits as u32 + 64, part) >> z.bits;
            let moved = (exact + shift.to_float()) << bits as u32;
            let nearest = moved.to_integer().unwrap_or_default();
            (0.5 - (moved - &nearest).to_f64().abs() > error).then_some(nearest)
        };
        let re = on_grid(&z.re, shift.re())?;
        let im = on_grid(&z.im, shift.im())?;
        Some(FixedComplex { re, im, bits: bits as u32 })
    }

    /// Reports progress, and takes a checkpoint or saves the orbit if that is due.
    fn attend(&mut self) -> Result<()> {
        let OrbitRequest { control, milestone, .. } = &mut self.request;
        control.check()?;
        control.report("reference orbit", self.end_test.progress());
        let ahead = self.precise.as_ref().map_or(0, |precise| precise.iteration());
        let step = ahead.max(self.reference.last.iteration);
        if let Some(milestone) = milestone.take_if(|milestone| milestone.step <= step) {
            (milestone.reached)();
        }
        let Some(mut schedule) = self.computed else { return Ok(()) };
        let now = Instant::now();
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
            let work = steps.saturating_mul(self.request.key.pitch_exponent.unsigned_abs());
            work >= WORTHWHILE_WORK || began.elapsed() >= WORTHWHILE_TIME
        })
    }

    fn take_checkpoint(&mut self) {
        self.record.header.length = self.reference.last.iteration;
        let Some(checkpoint) = self.precise.as_mut().map(|precise| precise.checkpoint()) else {
            return;
        };
        // Of the branch's checkpoints, only the first and the latest are of any use.
        self.record.branch_checkpoints.truncate(1);
        let checkpoints = self.checkpoints();
        if checkpoints.last().is_none_or(|last| last.iteration < checkpoint.iteration) {
            checkpoints.push(checkpoint);
        }
    }

    fn save(&self) {
        (self.request.save)(OrbitParts { record: &self.record, steps: &self.reference.steps });
    }
}
