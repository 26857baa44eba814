//! The thread that keeps the sheets on the GPU and their colours up to date.

use super::agenda::Batch;
use super::board::{Goal, Phase, Shared};
use super::compositor::{Layer, in_sight};
use super::harvest::Harvest;
use super::store::{Store, Workshop};
use crate::colour::{Painter, Scale};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::view::Frame;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long the colours take to follow a new scale.
pub const EASING: Duration = Duration::from_millis(250);
const EASING_STEP: Duration = Duration::from_millis(16);
const MOST_SPARES: usize = 3;

pub enum Message {
    GoalChanged,
    Samples {
        serial: u64,
        batch: Box<Batch>,
        harvest: Harvest,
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

struct Colourist {
    workshop: Workshop,
    /// Oldest first.
    stores: Vec<Store>,
    spares: Vec<Store>,
    /// `None` until the first samples of an epoch arrive.
    scale: Option<Scale>,
    /// The scales that the colours are moving between, and since when.
    easing: Option<(Scale, Scale, Instant)>,
    epoch: u64,
    recolourings: u64,
}

pub fn run(shared: &Shared, gpu: Arc<Gpu>, messages: &Receiver<Message>) {
    let mut colourist = match Workshop::new(gpu) {
        Ok(workshop) => Colourist::new(workshop),
        Err(error) => return shared.post(|board| board.notices.push(error.to_string())),
    };
    loop {
        let patience = if colourist.easing.is_some() { EASING_STEP } else { Duration::MAX };
        let message = match messages.recv_timeout(patience) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => Message::GoalChanged,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let board = shared.board();
        let (serial, recolourings) = (board.serial, board.recolourings);
        let aim = board.goal.clone().zip(board.screen.clone());
        let Some((goal, screen)) = aim.filter(|_| !board.closed) else {
            return;
        };
        drop(board);
        let progress = match &message {
            Message::Samples { serial, batch, .. } => Some((*serial, None, batch.fraction)),
            Message::Reached { serial, phase, undecided } => {
                Some((*serial, Some((*phase, *undecided)), 0.0))
            }
            _ => None,
        };
        match colourist.handle(message, &goal, &screen, recolourings) {
            Ok(false) if progress.is_none() => continue,
            Ok(_) => {}
            Err(error) => {
                // What the sampler has delivered is no longer all there.
                colourist.stores.clear();
                shared.lose_picture(&error);
            }
        }
        let layers = colourist.layers();
        shared.post(|board| {
            board.layers = layers;
            if let Some((_, reached, fraction)) = progress.filter(|&(of, ..)| of == board.serial) {
                (board.phase, board.undecided) = reached.unwrap_or((board.phase, board.undecided));
                board.fraction = fraction;
            }
        });
        // Waiting keeps uploads from piling up in front of the window's own drawing.
        if let Err(error) = colourist.workshop.gpu.wait(colourist.workshop.submitted.take()) {
            shared.fail(serial, &error);
        }
    }
}

impl Colourist {
    fn new(workshop: Workshop) -> Self {
        let (stores, spares) = (Vec::new(), Vec::new());
        Self { workshop, stores, spares, scale: None, easing: None, epoch: 0, recolourings: 0 }
    }

    /// Returns whether the picture changed.
    fn handle(
        &mut self,
        message: Message,
        goal: &Goal,
        screen: &Frame,
        recolourings: u64,
    ) -> Result<bool> {
        if std::mem::replace(&mut self.epoch, goal.epoch) != goal.epoch {
            (self.scale, self.easing) = (None, None);
            self.stores.clear();
        }
        let mut stale = std::mem::replace(&mut self.recolourings, recolourings) != recolourings;
        let (mut delivery, mut finishing) = (None, false);
        match message {
            Message::Samples { batch, harvest, scale, kept, .. }
                if batch.sheet.epoch == self.epoch =>
            {
                stale |= scale.is_some_and(|scale| self.ease_to(scale));
                finishing = batch.extra.is_some();
                delivery = Some((batch, harvest, kept));
            }
            Message::Scale { scale, epoch } if epoch == self.epoch => stale |= self.ease_to(scale),
            Message::Reached { phase: Phase::Finished, .. } => {
                finishing = true;
                self.spares.clear();
            }
            Message::GoalChanged if !stale && goal.motion.is_some() => return Ok(false),
            _ => {}
        }
        stale |= self.ease(finishing);
        let scale = self.scale.clone().unwrap_or_default();
        let painter =
            |frame: &Frame| Painter::new(&goal.colouring, &scale, frame.size, frame.view.flip);
        for store in self.stores.iter_mut().filter(|_| stale) {
            store.recolour(&mut self.workshop, &painter(&store.sheet.frame))?;
        }
        let Some((batch, harvest, mut kept)) = delivery else {
            return Ok(stale);
        };
        let known = self.stores.iter().position(|store| store.sheet.number == batch.sheet.number);
        if known.is_none() {
            let spare = self.spares.iter().position(|spare| spare.can_hold(&batch.sheet));
            let spare = spare.map(|index| self.spares.remove(index));
            let painter = painter(&batch.sheet.frame);
            self.stores.push(Store::new(&mut self.workshop, &batch.sheet, &painter, spare)?);
        }
        let index = known.unwrap_or(self.stores.len() - 1);
        self.stores[index].receive(&mut self.workshop, &batch, &harvest)?;
        kept.push(batch.sheet.number);
        self.drop_hidden(screen, kept);
        Ok(true)
    }

    fn layers(&self) -> Vec<Layer> {
        self.stores.iter().map(Store::layer).collect()
    }

    /// Drops the sheets that are neither in sight nor `wanted`.
    fn drop_hidden(&mut self, screen: &Frame, mut wanted: Vec<u64>) {
        wanted.extend(in_sight(&self.layers(), screen).iter().map(|(layer, _)| layer.sheet.number));
        let hidden = self.stores.extract_if(.., |store| !wanted.contains(&store.sheet.number));
        self.spares.extend(hidden);
        self.spares.drain(..self.spares.len().saturating_sub(MOST_SPARES));
    }

    /// Returns whether the scale changed at once.
    fn ease_to(&mut self, target: Scale) -> bool {
        // In software, each step of recolouring would hold up the pixels.
        let Some(from) = self.scale.clone().filter(|_| !self.workshop.gpu.is_software()) else {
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
