//! Remembers which blocks have been computed, and decides what to compute next.

use super::blocks::{self, AREA, Block, SIDE, Sheet, Slots};
use super::goal::Goal;
use super::placement::Placement;
use crate::engine::{BlockSummary, Device, EngineKind, Tracing};
use crate::explorer::navigation::{Motion, Place, magnified};
use crate::render::{Plan, Renderer, SampleRequest};
use crate::view::{Frame, Size};
use std::sync::Arc;
use std::time::Instant;

/// A batch of antialiasing has this many times fewer pixels than one of first samples.
const ANTIALIASING_COST: usize = 4;
/// Each draft at rest has this many times the samples of the last.
const REFINEMENT: u64 = 9;
/// The most samples in a part of a sheet. It is coloured while the next part is computed.
const MAX_PART_SAMPLES: usize = 1 << 19;
/// Seconds for which a draft may stay on screen while the view moves on.
const DRAFT_SECONDS: f64 = 0.15;
/// Doublings of margin around a draft, which hide its edges during a pan or a turn.
const MARGIN: f64 = 0.15;
/// The surround is this many doublings wider than the view.
const SURROUND_DOUBLINGS: f64 = 2.0;
/// It has one sample for this many of the view's pixels.
const PIXELS_PER_SURROUND_SAMPLE: u64 = 12;

/// How a block was computed, which says whether another plan would give the same samples.
#[derive(Clone, Copy)]
struct BlockRecord {
    engine: (EngineKind, Device, bool),
    detail: bool,
    tracing: Tracing,
    limit: u64,
    highest_count: u64,
    /// How many of its pixels reached the limit.
    undecided: usize,
    is_antialiased: bool,
}

struct SheetRecord {
    sheet: Arc<Sheet>,
    records: Slots<BlockRecord>,
}

/// Blocks of one sheet that are computed together.
pub struct Batch {
    pub sheet: Arc<Sheet>,
    /// The sheet's frame, moved by `pan` pixels.
    pub frame: Frame,
    pub pan: [i32; 2],
    pub blocks: Vec<Block>,
    /// Whether the sheet covers the frame after this batch.
    pub completes: bool,
    /// Whether this batch covers the frame by itself.
    pub is_whole: bool,
    /// How much of the phase is done after this batch.
    pub fraction: f64,
}

/// Everything that the next batch depends on.
pub struct BatchInputs<'a> {
    pub goal: &'a Goal,
    pub asked_at: Instant,
    pub renderer: &'a Renderer,
    pub focus: [f64; 2],
    /// How many samples a batch should have.
    pub budget: usize,
}

pub struct Coverage {
    /// The sheet whose pixels are the screen's.
    fine: Option<SheetRecord>,
    /// The latest smaller sheet, and the frame that it stands in for.
    draft: Option<(SheetRecord, Frame)>,
    /// A wide, coarse sheet that fills the edges when the view next moves, and that view.
    surround: Option<(SheetRecord, Frame)>,
    sheets_made: u64,
    /// The most samples that the adapter can hold in one sheet.
    max_samples: u64,
}

impl Batch {
    /// Whether it lies in the middle of a long refinement, past the first tenth.
    pub fn is_midway(&self) -> bool {
        !self.completes && self.fraction > 0.1
    }
}

impl BatchInputs<'_> {
    fn part(&self) -> usize {
        self.budget.min(MAX_PART_SAMPLES)
    }
}

impl Coverage {
    pub fn new(max_samples: u64) -> Self {
        Self { fine: None, draft: None, surround: None, sheets_made: 0, max_samples }
    }

    /// The sheets that are still wanted, however long they have been hidden.
    pub fn kept_sheets(&self) -> Vec<u64> {
        let surround = self.surround.iter().map(|(held, _)| held);
        self.fine.iter().chain(surround).map(|held| held.sheet.number).collect()
    }

    /// The number of the sheet whose pixels are the screen's.
    pub fn fine_sheet(&self) -> Option<u64> {
        self.fine.as_ref().map(|held| held.sheet.number)
    }

    /// The next batch of first samples, or `None` if there is none that the renderer can do.
    pub fn next(&mut self, now: &BatchInputs<'_>) -> Option<Batch> {
        let frame = self.fine_frame(now.goal);
        let renderer = now.renderer;
        let pan = self.align(&frame, now.goal.epoch);
        self.draft.take_if(|(held, of)| *of != frame || held.sheet.epoch != now.goal.epoch);
        let is_empty = |&block: &Block| self.fine_record(block).is_none();
        let empty = (blocks::covering(frame.size, pan).filter(is_empty).count() * AREA) as u64;
        let is_served = renderer.serves(&frame);
        if !is_served || empty > now.budget as u64 {
            // The next frame of a zoom or a turn would make any finer work useless.
            let is_transient = now.goal.motion.is_some() && self.fine.is_none();
            if is_transient && self.draft.is_some() {
                return None;
            }
            let draft = self.next_draft(now, &frame, empty);
            if draft.is_some() || !is_served || is_transient {
                return draft;
            }
        }
        if self.fine.is_none() {
            self.fine = Some(self.new_sheet(frame.clone(), now));
        }
        let budget = if now.goal.motion.is_some() { now.budget } else { now.part() };
        self.fine.as_ref()?.missing(frame, pan, now, budget)
    }

    /// The next batch of the surround, once [`Self::next`] has none.
    pub fn next_around(&mut self, now: &BatchInputs<'_>) -> Option<Batch> {
        let frame = &now.goal.request.frame;
        self.surround.take_if(|(held, of)| of != frame || held.sheet.epoch != now.goal.epoch);
        let wide = Frame {
            view: magnified(&frame.view, -SURROUND_DOUBLINGS, Place::default()),
            size: shrunk(frame.size, frame.size.pixels().div_ceil(PIXELS_PER_SURROUND_SAMPLE)),
        };
        if !now.renderer.serves(&wide) {
            return None;
        }
        if self.surround.is_none() {
            self.surround = Some((self.new_sheet(wide.clone(), now), frame.clone()));
        }
        let batch = self.surround.as_ref()?.0.missing(wide, [0; 2], now, now.part())?;
        Some(Batch { is_whole: false, fraction: 0.0, ..batch })
    }

    /// The next rows of blocks to antialias, once [`Self::next`] has none. They make a rectangle,
    /// and spread from the focus.
    pub fn next_to_antialias(&mut self, now: &BatchInputs<'_>) -> Option<Batch> {
        let frame = self.fine_frame(now.goal);
        let pan = self.align(&frame, now.goal.epoch);
        let held = self.fine.as_ref()?;
        let all = Vec::from_iter(blocks::covering(frame.size, pan));
        let rows = Vec::from_iter(all.chunk_by(|one, other| one[1] == other[1]));
        let is_rough =
            |&block: &Block| held.records.get(block).is_some_and(|it| !it.is_antialiased);
        let is_due = |&row: &usize| rows[row].iter().any(is_rough);
        let focus =
            now.focus[1] / f64::from(now.goal.request.frame.size.height) * rows.len() as f64;
        let due = Vec::from_iter((0..rows.len()).filter(is_due));
        let nearest = *due.iter().min_by_key(|row| row.abs_diff(focus as usize))?;
        let wanted = (now.budget / (ANTIALIASING_COST * AREA * rows[0].len())).max(1);
        let above = (0..nearest).rev().take_while(is_due).take(wanted - 1).count();
        let taken = (nearest - above..rows.len()).take_while(is_due).take(wanted).count();
        Some(Batch {
            sheet: held.sheet.clone(),
            frame,
            pan,
            blocks: rows[nearest - above..][..taken].concat(),
            completes: true,
            is_whole: false,
            fraction: 1.0 - (due.len() - taken) as f64 / rows.len() as f64,
        })
    }

    pub fn record_antialiased(&mut self, batch: &Batch) {
        let Some(held) = &mut self.fine else { return };
        for &block in &batch.blocks {
            if let Some(&record) = held.records.get(block) {
                held.records.set(block, BlockRecord { is_antialiased: true, ..record });
            }
        }
    }

    pub fn record(&mut self, batch: &Batch, summaries: &[BlockSummary], plan: &Plan) {
        let coarse = self.draft.iter_mut().chain(&mut self.surround).map(|(held, _)| held);
        let mut sheets = self.fine.iter_mut().chain(coarse);
        let Some(held) = sheets.find(|held| held.sheet.number == batch.sheet.number) else {
            return;
        };
        held.records.slide(blocks::block_at(batch.pan));
        for (&block, summary) in batch.blocks.iter().zip(summaries) {
            held.records.set(block, BlockRecord::of(summary, plan));
        }
    }

    /// The share of the goal's samples that reached the iteration limit.
    pub fn undecided(&mut self, goal: &Goal) -> f64 {
        let frame = self.fine_frame(goal);
        let pan = self.align(&frame, goal.epoch);
        let covering = || blocks::covering(frame.size, pan);
        let records = covering().filter_map(|block| self.fine_record(block));
        let undecided: usize = records.map(|record| record.undecided).sum();
        undecided as f64 / (covering().count() * AREA) as f64
    }

    /// Antialiasing is averaged after colouring, so new colours start it again.
    pub fn forget_antialiasing(&mut self) {
        let records = self.fine.iter_mut().flat_map(|held| held.records.iter_mut());
        records.for_each(|(_, record)| record.is_antialiased = false);
    }

    fn fine_record(&self, block: Block) -> Option<&BlockRecord> {
        self.fine.as_ref()?.records.get(block)
    }

    /// The goal's frame, unless the adapter cannot hold so many samples.
    fn fine_frame(&self, goal: &Goal) -> Frame {
        let mut frame = goal.request.frame.clone();
        let held = |size| blocks::shape(size).iter().product::<i32>() as u64 * AREA as u64;
        while held(frame.size) > self.max_samples {
            frame.size = shrunk(frame.size, frame.size.pixels() / 2);
        }
        frame
    }

    /// The pan of the fine sheet that gives `frame`. The sheet is given up if there is none.
    fn align(&mut self, frame: &Frame, epoch: u64) -> [i32; 2] {
        let held = self.fine.as_ref().filter(|held| held.sheet.epoch == epoch);
        let pan = held.and_then(|held| Placement::of(&held.sheet.frame, frame)?.pan);
        self.fine.take_if(|_| pan.is_none());
        pan.unwrap_or_default()
    }

    /// The next batch of a draft, or `None` once a finer draft would not be worth its cost beside
    /// the `empty` pixels'.
    fn next_draft(&mut self, now: &BatchInputs<'_>, frame: &Frame, empty: u64) -> Option<Batch> {
        let renderer = now.renderer;
        let mut samples = (now.budget as u64).min(empty / 2);
        let mut budget = usize::MAX;
        let mut drafted = 0;
        if let Some((held, _)) = &self.draft {
            let own = held.sheet.frame.clone();
            drafted = own.size.pixels();
            let unfinished =
                renderer.serves(&own).then(|| held.missing(own, [0; 2], now, now.budget));
            if let Some(Some(batch)) = unfinished {
                return Some(batch);
            }
            samples = samples.max(drafted * REFINEMENT);
            budget = now.budget;
            if samples * 4 > empty {
                return None;
            }
        } else if now.goal.motion.is_none() {
            samples = samples.min(empty / REFINEMENT);
        }
        let draft = draft_frame(frame, now.goal.motion, samples, renderer);
        let draft = draft.filter(|draft| draft.size.pixels() > drafted)?;
        let held = self.new_sheet(draft.clone(), now);
        self.draft.insert((held, frame.clone())).0.missing(draft, [0; 2], now, budget)
    }

    fn new_sheet(&mut self, frame: Frame, now: &BatchInputs<'_>) -> SheetRecord {
        self.sheets_made += 1;
        let records = Slots::new(frame.size);
        let sheet = Sheet {
            number: self.sheets_made,
            frame,
            epoch: now.goal.epoch,
            asked_at: now.asked_at,
            is_made_in_motion: now.goal.motion.is_some(),
        };
        SheetRecord { sheet: Arc::new(sheet), records }
    }
}

impl SheetRecord {
    /// Up to `budget` samples of the blocks that are absent, or that this plan would change.
    fn missing(
        &self,
        frame: Frame,
        pan: [i32; 2],
        now: &BatchInputs<'_>,
        budget: usize,
    ) -> Option<Batch> {
        let plan = now.renderer.plan();
        let request = &now.goal.request;
        let is_valid = |block| {
            self.records.get(block).is_some_and(|record| record.is_valid_for(plan, request))
        };
        let wanted: Vec<_> =
            blocks::covering(frame.size, pan).filter(|&at| !is_valid(at)).collect();
        (!wanted.is_empty()).then(|| self.batch(frame, pan, wanted, now, budget))
    }

    /// Up to `budget` samples of these `blocks`, the nearest to the focus first.
    fn batch(
        &self,
        frame: Frame,
        pan: [i32; 2],
        mut blocks: Vec<Block>,
        now: &BatchInputs<'_>,
        budget: usize,
    ) -> Batch {
        let wanted = blocks.len();
        let all = blocks::covering(frame.size, pan).count();
        let taken = budget.div_ceil(AREA);
        if taken < wanted {
            let scale =
                f64::from(frame.size.height) / f64::from(now.goal.request.frame.size.height);
            let focus = [0, 1].map(|axis| (now.focus[axis] * scale) as i32 + pan[axis] - SIDE / 2);
            blocks.select_nth_unstable_by_key(taken, |block| {
                (0..2).map(|axis| i64::from(block[axis] * SIDE - focus[axis]).pow(2)).sum::<i64>()
            });
            blocks.truncate(taken);
        }
        let done = (all - wanted + blocks.len()) as f64 / all as f64;
        let share = frame.size.pixels() as f64 / now.goal.request.frame.size.pixels() as f64;
        Batch {
            sheet: self.sheet.clone(),
            completes: blocks.len() == wanted,
            is_whole: blocks.len() == all,
            fraction: done * share,
            frame,
            pan,
            blocks,
        }
    }
}

impl BlockRecord {
    fn of(summary: &BlockSummary, plan: &Plan) -> Self {
        Self {
            engine: (plan.engine, plan.device, plan.shader_f64),
            detail: plan.task.detail,
            tracing: plan.tracing,
            limit: plan.task.iterations,
            highest_count: match summary.highest_count {
                u32::MAX => plan.task.iterations,
                exact => exact.into(),
            },
            undecided: summary.undecided as usize,
            is_antialiased: false,
        }
    }

    /// Whether sampling the block again under `plan` would change nothing.
    fn is_valid_for(&self, plan: &Plan, request: &SampleRequest) -> bool {
        let limit = plan.task.iterations;
        self.engine == (plan.engine, plan.device, plan.shader_f64)
            && (self.detail || !request.detail)
            && self.tracing.covers(request.tracing)
            && self.highest_count <= limit
            && (limit <= self.limit || self.undecided == 0)
    }
}

/// A frame of at most about so many `samples`, coarse enough for the renderer, and wide enough to
/// fill the screen for as long as it is shown.
fn draft_frame(
    frame: &Frame,
    motion: Option<Motion>,
    samples: u64,
    renderer: &Renderer,
) -> Option<Frame> {
    let view = match motion {
        Some(Motion { anchor, rate }) if rate < 0.0 => {
            magnified(&frame.view, (rate * DRAFT_SECONDS).max(-1.0), anchor)
        }
        Some(Motion { anchor, rate: 0.0 }) => magnified(&frame.view, -MARGIN, anchor),
        _ => frame.view.clone(),
    };
    let halvings = std::iter::successors(Some(samples.max(AREA as u64)), |more| Some(more / 2));
    halvings
        .take_while(|&samples| samples >= AREA as u64)
        .map(|samples| Frame { view: view.clone(), size: shrunk(frame.size, samples) })
        .find(|draft| renderer.serves(draft))
}

/// Sizes come from a short ladder, so that one draft's memory can serve the next.
fn shrunk(size: Size, samples: u64) -> Size {
    let halvings = (size.pixels() as f64 / samples as f64).log2().ceil().max(1.0);
    let height = (f64::from(size.height) * (-halvings / 2.0).exp2()).ceil() as u32;
    let width = (u64::from(size.width) * u64::from(height)).div_ceil(size.height.into());
    Size { width: width as u32, height }
}
