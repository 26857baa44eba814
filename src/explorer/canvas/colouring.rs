//! The thread that keeps the sheets on the GPU and their colours up to date.

use super::compositor::{Layer, in_sight};
use super::coverage::Batch;
use super::sheet_buffers::SheetBuffers;
use super::state::{Goal, Phase, Shared};
use crate::colour::{Painter, Scale};
use crate::engine::SampleStore;
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending};
use crate::view::Frame;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long the colours take to follow a new scale.
pub const EASING: Duration = Duration::from_millis(250);
const EASING_STEP: Duration = Duration::from_millis(16);
const MAX_SPARES: usize = 3;

pub enum Message {
    GoalChanged,
    Samples {
        serial: u64,
        batch: Box<Batch>,
        samples: SampleStore,
        scale: Option<Scale>,
        /// The sheets that must not be dropped.
        kept: Vec<u64>,
    },
    Scale {
        scale: Scale,
        epoch: u64,
    },
    Reached {
        serial: u64,
        phase: Phase,
        undecided: f64,
    },
}

struct SheetCache {
    /// Oldest first.
    sheets: Vec<SheetBuffers>,
    spares: Vec<SheetBuffers>,
    /// `None` until the first samples of an epoch arrive.
    scale: Option<Scale>,
    /// The scales that the colours are moving between, and since when.
    easing: Option<(Scale, Scale, Instant)>,
    epoch: u64,
    recolourings: u64,
    gpu: Arc<Gpu>,
}

struct Changes {
    recolour: bool,
    delivery: Option<(Box<Batch>, SampleStore)>,
}

pub fn run(shared: &Shared, gpu: Arc<Gpu>, messages: &Receiver<Message>) {
    let mut cache = SheetCache::new(gpu.clone());
    let mut is_cycling = false;
    loop {
        let is_changing = is_cycling || cache.easing.is_some();
        let patience = if is_changing { EASING_STEP } else { Duration::MAX };
        let message = match messages.recv_timeout(patience) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => Message::GoalChanged,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let state = shared.state();
        let recolourings = state.recolourings;
        let aim = state.goal.clone().zip(state.screen.clone());
        let Some((goal, screen)) = aim.filter(|_| !state.closed) else {
            return;
        };
        drop(state);
        is_cycling = goal.cycle.is_some();
        let progress = match &message {
            Message::Samples { serial, batch, .. } => Some((*serial, None, batch.fraction)),
            Message::Reached { serial, phase, undecided } => {
                Some((*serial, Some((*phase, *undecided)), 0.0))
            }
            _ => None,
        };
        let kept = match &message {
            Message::Samples { batch, kept, .. } => {
                Some([&kept[..], &[batch.sheet.number]].concat())
            }
            _ => None,
        };
        let changes = cache.changes(message, &goal, recolourings);
        if changes.is_none() && progress.is_none() {
            continue;
        }
        let colour = |changes| gpu.submit(|commands| cache.apply(commands, changes, &goal));
        let pending = changes.map(colour).transpose();
        kept.into_iter().for_each(|kept| cache.drop_hidden(&screen, kept));
        let layers = if pending.is_ok() { cache.layers() } else { Vec::new() };
        shared.post(|state| {
            state.layers = layers;
            state.scale =
                cache.easing.as_ref().map(|(_, to, _)| to).or(cache.scale.as_ref()).cloned();
            if let Some((_, reached, fraction)) = progress.filter(|&(of, ..)| of == state.serial) {
                (state.phase, state.undecided) = reached.unwrap_or((state.phase, state.undecided));
                state.fraction = fraction;
            }
        });
        // Waiting keeps uploads from piling up in front of the window's own drawing.
        if let Err(error) = pending.and_then(|pending| pending.map(Pending::wait).transpose()) {
            // What the sampler has delivered is no longer all there.
            cache.sheets.clear();
            shared.lose_picture(&error);
        }
    }
}

impl SheetCache {
    fn new(gpu: Arc<Gpu>) -> Self {
        let (sheets, spares) = (Vec::new(), Vec::new());
        Self { gpu, sheets, spares, scale: None, easing: None, epoch: 0, recolourings: 0 }
    }

    /// `None` if the picture stays as it is.
    fn changes(&mut self, message: Message, goal: &Goal, recolourings: u64) -> Option<Changes> {
        if std::mem::replace(&mut self.epoch, goal.epoch) != goal.epoch {
            (self.scale, self.easing) = (None, None);
            self.sheets.clear();
        }
        let mut stale = std::mem::replace(&mut self.recolourings, recolourings) != recolourings;
        stale |= goal.cycle.is_some();
        let (mut delivery, mut finishing) = (None, false);
        match message {
            Message::Samples { batch, samples, scale, .. } if batch.sheet.epoch == self.epoch => {
                stale |= scale.is_some_and(|scale| self.ease_to(scale));
                finishing = batch.extra.is_some();
                delivery = Some((batch, samples));
            }
            Message::Scale { scale, epoch } if epoch == self.epoch => stale |= self.ease_to(scale),
            Message::Reached { phase: Phase::Finished, .. } => {
                finishing = true;
                self.spares.clear();
            }
            Message::GoalChanged if !stale && goal.motion.is_some() => return None,
            _ => {}
        }
        stale |= self.ease(finishing);
        (stale || delivery.is_some()).then_some(Changes { recolour: stale, delivery })
    }

    /// Gives back a delivery's samples, which must not be reused before `commands` are submitted.
    fn apply(
        &mut self,
        commands: &mut Commands,
        Changes { recolour, delivery }: Changes,
        goal: &Goal,
    ) -> Result<Option<SampleStore>> {
        let scale = self.scale.clone().unwrap_or_default();
        let colouring =
            goal.cycle.into_iter().fold(goal.colouring.clone(), |it, by| by.applied_to(it));
        let painter = |frame: &Frame| Painter::new(&colouring, &scale, frame.size, frame.view.flip);
        for buffers in self.sheets.iter_mut().filter(|_| recolour) {
            buffers.recolour(commands, &painter(&buffers.sheet.frame))?;
        }
        let Some((batch, samples)) = delivery else {
            return Ok(None);
        };
        let known = self.sheets.iter().position(|it| it.sheet.number == batch.sheet.number);
        if known.is_none() {
            let spare = self.spares.iter().position(|spare| spare.can_hold(&batch.sheet));
            let spare = spare.map(|index| self.spares.remove(index));
            self.sheets.push(SheetBuffers::new(&self.gpu, commands, &batch.sheet, spare)?);
        }
        let index = known.unwrap_or(self.sheets.len() - 1);
        self.sheets[index].receive(commands, &painter(&batch.sheet.frame), &batch, &samples)?;
        Ok(Some(samples))
    }

    fn layers(&self) -> Vec<Layer> {
        self.sheets.iter().map(SheetBuffers::layer).collect()
    }

    /// Drops the sheets that are neither in sight nor `wanted`.
    fn drop_hidden(&mut self, screen: &Frame, mut wanted: Vec<u64>) {
        wanted.extend(in_sight(&self.layers(), screen).iter().map(|(layer, _)| layer.sheet.number));
        let hidden = self.sheets.extract_if(.., |it| !wanted.contains(&it.sheet.number));
        self.spares.extend(hidden);
        self.spares.drain(..self.spares.len().saturating_sub(MAX_SPARES));
    }

    /// Returns whether the scale changed at once.
    fn ease_to(&mut self, target: Scale) -> bool {
        // In software, each step of recolouring would hold up the pixels.
        let Some(from) = self.scale.clone().filter(|_| !self.gpu.is_software()) else {
            self.scale = Some(target);
            return true;
        };
        // A step is taken at once, since in flight every step has a new target.
        let began = Instant::now().checked_sub(EASING_STEP).unwrap_or_else(Instant::now);
        self.easing = Some((from, target, began));
        false
    }

    /// Returns whether the scale changed.
    fn ease(&mut self, at_once: bool) -> bool {
        let Some((from, to, began)) = &self.easing else {
            return false;
        };
        let left = if at_once { 0.0 } else { 1.0 - began.elapsed().div_duration_f64(EASING) };
        self.scale = Some(from.towards(to, 1.0 - left.max(0.0).powi(3)));
        self.easing.take_if(|_| left <= 0.0);
        true
    }
}
