//! The thread that keeps the sheets on the GPU and their colours up to date.

use super::colour_check::ColourCheck;
use super::compositor::{SheetTexture, in_sight};
use super::coverage::Batch;
use super::goal::{Goal, Phase};
use super::sheet_buffers::{Payload, SheetBuffers};
use super::state::{CanvasState, Prepared, Shared};
use crate::colour::{Painter, Scale};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending};
use crate::view::{Frame, View};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long the colours take to follow a new scale.
pub const EASING: Duration = Duration::from_millis(250);
/// One frame of a 60 Hz display.
const EASING_STEP: Duration = Duration::from_millis(16);
/// The textures of dropped sheets are kept for new ones, which a flight makes in every frame.
const MAX_SPARES: usize = 3;
/// How often colours are checked against the CPU's while they change in every frame.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub enum ColouringMessage {
    GoalChanged,
    Samples(Box<Delivery>),
    /// The picture's final scale. If a sheet's number is given, its undecided samples are now
    /// marked.
    Scale {
        scale: Scale,
        epoch: u64,
        marked_sheet: Option<u64>,
    },
    Reached(PhaseStart),
}

/// A batch that has been computed for the goal of this `serial` number.
pub struct Delivery {
    pub serial: u64,
    pub batch: Batch,
    pub payload: Payload,
    /// Whether samples that reached the limit are painted unlike the interior.
    pub marks_undecided: bool,
    /// A new fit for the colours, if the batch gave one.
    pub scale: Option<Scale>,
    /// The numbers of the sheets that must not be dropped.
    pub kept_sheets: Vec<u64>,
}

/// The start of a phase of the work for the goal of this `serial` number.
#[derive(Clone)]
pub struct PhaseStart {
    pub serial: u64,
    pub phase: Phase,
    pub undecided: f64,
    /// The renderer that has just sampled every pixel, if one has.
    pub completed_by: Option<Arc<Prepared>>,
}

/// What the window is told once a message's pixels are coloured.
enum News {
    Progress { serial: u64, fraction: f64 },
    Reached(PhaseStart),
}

struct Easing {
    from: Scale,
    to: Scale,
    began: Instant,
}

struct SheetCache {
    /// The oldest comes first.
    sheets: Vec<SheetBuffers>,
    spares: Vec<SheetBuffers>,
    /// This is `None` until the first samples of an epoch arrive.
    scale: Option<Scale>,
    easing: Option<Easing>,
    epoch: u64,
    recolourings: u64,
    checked_at: Option<Instant>,
    gpu: Arc<Gpu>,
}

struct Changes {
    recolours: bool,
    delivery: Option<Box<Delivery>>,
}

struct Submitted {
    check: Option<ColourCheck>,
    /// A delivery's samples must not be reused before the commands that read them are submitted.
    _incoming: Option<Payload>,
}

pub fn run(shared: &Shared, gpu: &Arc<Gpu>, messages: &Receiver<ColouringMessage>) {
    let mut cache = SheetCache::new(gpu.clone());
    let mut is_cycling = false;
    loop {
        let is_changing = is_cycling || cache.easing.is_some();
        let patience = if is_changing { EASING_STEP } else { Duration::MAX };
        let message = match messages.recv_timeout(patience) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => ColouringMessage::GoalChanged,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let state = shared.state();
        let recolourings = state.recolourings;
        let aim = state.goal.clone().zip(state.screen.clone());
        let Some((goal, screen)) = aim.filter(|_| !state.is_closed) else {
            return;
        };
        drop(state);
        is_cycling = goal.cycle.is_some();
        let news = message.news();
        let kept_sheets = message.kept_sheets();
        let changes = cache.changes(message, &goal, recolourings);
        if changes.is_none() && news.is_none() {
            continue;
        }
        let colour = |changes| gpu.submit(|commands| cache.apply(commands, changes, &goal));
        let pending = changes.map(colour).transpose();
        if let Some(kept_sheets) = kept_sheets {
            cache.drop_hidden(&screen, kept_sheets);
        }
        let textures = if pending.is_ok() { cache.textures() } else { Vec::new() };
        shared.post(|state| {
            state.textures = textures;
            let target = cache.easing.as_ref().map(|easing| &easing.to);
            state.scale = target.or(cache.scale.as_ref()).cloned();
            news.into_iter().for_each(|news| news.tell(state));
        });
        // Waiting keeps uploads from piling up in front of the window's own drawing.
        if let Err(error) = pending.and_then(|pending| pending.map_or(Ok(()), conclude)) {
            // What the sampler has delivered is no longer all there, or cannot be trusted.
            cache.sheets.clear();
            shared.lose_picture(&error);
        }
    }
}

fn conclude(pending: Pending<Submitted>) -> Result<()> {
    pending.wait()?.check.map_or(Ok(()), ColourCheck::conclude)
}

impl ColouringMessage {
    fn news(&self) -> Option<News> {
        match self {
            Self::Samples(delivery) => {
                Some(News::Progress { serial: delivery.serial, fraction: delivery.batch.fraction })
            }
            Self::Reached(milestone) => Some(News::Reached(milestone.clone())),
            Self::GoalChanged | Self::Scale { .. } => None,
        }
    }

    fn kept_sheets(&self) -> Option<Vec<u64>> {
        let Self::Samples(delivery) = self else { return None };
        Some([&delivery.kept_sheets[..], &[delivery.batch.sheet.number]].concat())
    }
}

impl News {
    /// News of an earlier goal is dropped.
    fn tell(self, state: &mut CanvasState) {
        match self {
            Self::Progress { serial, fraction } if serial == state.serial => {
                state.fraction = fraction;
            }
            Self::Reached(milestone) if milestone.serial == state.serial => {
                state.phase = milestone.phase;
                state.fraction = 0.0;
                state.undecided = milestone.undecided;
                state.completed_by = milestone.completed_by.or(state.completed_by.take());
            }
            _ => {}
        }
    }
}

impl SheetCache {
    fn new(gpu: Arc<Gpu>) -> Self {
        Self {
            sheets: Vec::new(),
            spares: Vec::new(),
            scale: None,
            easing: None,
            epoch: 0,
            recolourings: 0,
            checked_at: None,
            gpu,
        }
    }

    /// What the message changes, or `None` if the picture stays as it is.
    fn changes(
        &mut self,
        message: ColouringMessage,
        goal: &Goal,
        recolourings: u64,
    ) -> Option<Changes> {
        if std::mem::replace(&mut self.epoch, goal.epoch) != goal.epoch {
            self.scale = None;
            self.easing = None;
            self.sheets.clear();
        }
        let mut recolours = std::mem::replace(&mut self.recolourings, recolourings) != recolourings;
        recolours |= goal.cycle.is_some();
        let mut delivery = None;
        let mut ends_easing = false;
        match message {
            ColouringMessage::Samples(mut new) if new.batch.sheet.epoch == self.epoch => {
                recolours |= new.scale.take().is_some_and(|scale| self.ease_to(scale));
                // Antialiasing averages colours, so they must be final.
                ends_easing = matches!(new.payload, Payload::Pixels { .. });
                let is_stale = matches!(new.payload, Payload::Pixels { recolourings: own, .. } if own != recolourings);
                delivery = Some(new).filter(|_| !is_stale);
            }
            ColouringMessage::Scale { scale, epoch, marked_sheet } if epoch == self.epoch => {
                for buffers in &mut self.sheets {
                    buffers.marks_undecided |= Some(buffers.sheet.number) == marked_sheet;
                }
                recolours |= self.ease_to(scale);
            }
            ColouringMessage::Reached(PhaseStart { phase: Phase::Finished, .. }) => {
                ends_easing = true;
                self.spares.clear();
            }
            ColouringMessage::GoalChanged if !recolours && goal.motion.is_some() => return None,
            _ => {}
        }
        recolours |= self.ease(ends_easing);
        (recolours || delivery.is_some()).then_some(Changes { recolours, delivery })
    }

    fn apply(
        &mut self,
        commands: &mut Commands,
        Changes { recolours, delivery }: Changes,
        goal: &Goal,
    ) -> Result<Submitted> {
        let scale = self.scale.clone().unwrap_or_default();
        let colouring = goal.present_colouring();
        let painter_for = |buffers: &SheetBuffers| {
            // Every sheet stands in for the goal's view, so an automatic lock holds for all.
            let own = &buffers.sheet.frame;
            let view = View { flip: own.view.flip, ..goal.request.frame.view.clone() };
            let painter = Painter::for_frame(&colouring, &scale, &Frame { view, size: own.size });
            if buffers.marks_undecided { painter.marking_undecided() } else { painter }
        };
        for buffers in self.sheets.iter_mut().filter(|_| recolours) {
            buffers.recolour(commands, &painter_for(buffers))?;
        }
        let mut coloured = self.sheets.len().checked_sub(1);
        let mut incoming = None;
        if let Some(delivery) = delivery {
            let Delivery { batch, payload, marks_undecided, .. } = *delivery;
            let index = *coloured.insert(self.index_for(commands, &batch)?);
            let buffers = &mut self.sheets[index];
            buffers.marks_undecided = marks_undecided;
            buffers.receive(commands, &painter_for(buffers), &batch, &payload)?;
            incoming = Some(payload);
        }
        let mut check = None;
        if let Some(index) = coloured.filter(|_| self.is_check_due(goal)) {
            self.checked_at = Some(Instant::now());
            check = self.sheets[index].check(commands, &painter_for(&self.sheets[index]))?;
        }
        Ok(Submitted { check, _incoming: incoming })
    }

    /// Colours that stay on the screen are always checked, and passing ones now and then.
    fn is_check_due(&self, goal: &Goal) -> bool {
        let is_passing = goal.motion.is_some() || goal.cycle.is_some() || self.easing.is_some();
        !is_passing || self.checked_at.is_none_or(|then| then.elapsed() >= CHECK_INTERVAL)
    }

    /// The index of the batch's sheet, whose buffers are made if it is new.
    fn index_for(&mut self, commands: &mut Commands, batch: &Batch) -> Result<usize> {
        let known = self.sheets.iter().position(|held| held.sheet.number == batch.sheet.number);
        if known.is_none() {
            let spare = self.spares.iter().position(|spare| spare.can_hold(&batch.sheet));
            let spare = spare.map(|index| self.spares.remove(index));
            self.sheets.push(SheetBuffers::new(&self.gpu, commands, &batch.sheet, spare)?);
        }
        Ok(known.unwrap_or(self.sheets.len() - 1))
    }

    fn textures(&self) -> Vec<SheetTexture> {
        self.sheets.iter().map(SheetBuffers::texture).collect()
    }

    /// Drops the sheets that are neither in sight nor `wanted`.
    fn drop_hidden(&mut self, screen: &Frame, mut wanted: Vec<u64>) {
        wanted.extend(in_sight(&self.textures(), screen).iter().map(|(seen, _)| seen.sheet.number));
        let hidden = self.sheets.extract_if(.., |held| !wanted.contains(&held.sheet.number));
        self.spares.extend(hidden);
        self.spares.drain(..self.spares.len().saturating_sub(MAX_SPARES));
    }

    /// Starts easing the colours to a new scale. Returns whether it was taken at once instead.
    fn ease_to(&mut self, to: Scale) -> bool {
        // On a software adapter, each step of recolouring would hold up the pixels.
        let Some(from) = self.scale.clone().filter(|_| !self.gpu.is_software()) else {
            self.scale = Some(to);
            return true;
        };
        // A step is taken at once, since in flight every step has a new target.
        let began = Instant::now().checked_sub(EASING_STEP).unwrap_or_else(Instant::now);
        self.easing = Some(Easing { from, to, began });
        false
    }

    /// Takes a step along a cubic ease-out. Returns whether the scale changed.
    fn ease(&mut self, to_the_end: bool) -> bool {
        let Some(Easing { from, to, began }) = &self.easing else {
            return false;
        };
        let left = if to_the_end { 0.0 } else { 1.0 - began.elapsed().div_duration_f64(EASING) };
        self.scale = Some(from.towards(to, 1.0 - left.max(0.0).powi(3)));
        self.easing.take_if(|_| left <= 0.0);
        true
    }
}
