//! Verifies the very samples that the picture on screen is coloured from.

use super::compositor::{SheetTexture, in_sight};
use super::goal::Phase;
use super::placement::Placement;
use super::state::{CanvasState, Prepared, Shared};
use crate::control::Control;
use crate::engine::Sample;
use crate::error::{Result, WindowError};
use crate::render::verify::{DEFAULT_BUDGET, Verdict, Verifier};
use crate::view::Frame;
use std::sync::Arc;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A handle on the canvas's samples, for another thread.
#[derive(Clone)]
pub struct ShownSamples(pub(super) Arc<Shared>);

/// A sheet that has a sample for every pixel of `frame`.
struct CompleteSheet {
    texture: SheetTexture,
    frame: Frame,
    pan: [i32; 2],
    prepared: Arc<Prepared>,
    serial: u64,
}

impl ShownSamples {
    /// Waits until every pixel of the view has its sample, and says which frame that was.
    pub fn verify(&self, control: &Control) -> Result<(Frame, Verdict)> {
        control.report("waiting for the picture", 0.0);
        loop {
            std::thread::sleep(POLL_INTERVAL);
            control.check()?;
            let state = self.0.state();
            let is_halted = state.goal.is_some() && state.live_goal().is_none();
            if state.is_closed || is_halted && state.phase == Phase::Drawing {
                return Err(WindowError::NoPicture.into());
            }
            let complete = CompleteSheet::of(&state);
            drop(state);
            let Some(complete) = complete else { continue };
            let samples = complete.samples()?;
            let CompleteSheet { texture, frame, prepared, serial, .. } = complete;
            drop(texture);
            // A pan meanwhile may have overwritten some of them.
            if self.0.state().serial == serial {
                let renderer = &prepared.renderer;
                let mut verifier = Verifier::new(&frame);
                verifier.observe(&renderer.centres(&frame), &samples);
                return Ok((frame, verifier.conclude(renderer, DEFAULT_BUDGET, control)?));
            }
        }
    }
}

impl CompleteSheet {
    fn of(state: &CanvasState) -> Option<Self> {
        let wanted = &state.goal.as_ref().filter(|_| state.phase != Phase::Drawing)?.request.frame;
        let texture = in_sight(&state.textures, wanted).first()?.0.clone();
        let frame = Frame { view: wanted.view.clone(), size: texture.sheet.frame.size };
        let pan = Placement::of(&texture.sheet.frame, &frame)?.pan?;
        let prepared = state.completed_by.clone()?;
        Some(Self { texture, frame, pan, prepared, serial: state.serial })
    }

    /// The frame's samples, row by row.
    fn samples(&self) -> Result<Vec<Sample>> {
        let tile = &self.texture.samples;
        let held: Vec<Sample> = tile.gpu.read(&tile.samples, tile.len)?;
        let width = self.texture.view.texture().width() as i32;
        let height = tile.len as i32 / width;
        let limit = self.prepared.iterations();
        let sample_at = |x: i32, y: i32| {
            let row = (y + self.pan[1]).rem_euclid(height);
            let sample = held[(row * width + (x + self.pan[0]).rem_euclid(width)) as usize];
            // Some blocks may have had their turn under a higher limit already.
            if sample.count > limit { Sample::LIMIT_REACHED } else { sample }
        };
        let size = self.frame.size;
        let row = |y| (0..size.width as i32).map(move |x| sample_at(x, y));
        Ok((0..size.height as i32).flat_map(row).collect())
    }
}
