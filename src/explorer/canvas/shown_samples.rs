//! Verifies the very samples that the picture on screen is coloured from.

use super::compositor::in_sight;
use super::placement::Placement;
use super::state::{Phase, Shared};
use crate::control::Control;
use crate::engine::Sample;
use crate::error::{Error, Result};
use crate::render::verify::{DEFAULT_BUDGET, Verdict, Verifier};
use crate::view::Frame;
use std::sync::Arc;
use std::time::Duration;

const WAIT: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub struct ShownSamples(pub(super) Arc<Shared>);

impl ShownSamples {
    /// Waits until every pixel of the view has its sample, and says which frame that was.
    pub fn verify(&self, control: &Control) -> Result<(Frame, Verdict)> {
        control.report("waiting for the picture", 0.0);
        loop {
            std::thread::sleep(WAIT);
            control.check()?;
            let state = self.0.state();
            let is_drawn = state.phase != Phase::Drawing;
            if state.closed || state.goal.is_some() && state.live_goal().is_none() && !is_drawn {
                return Err(Error::Input("there is no finished picture to verify".into()));
            }
            let shown = state.goal.as_ref().filter(|_| is_drawn).and_then(|goal| {
                let layer = in_sight(&state.layers, &goal.request.frame).first()?.0.clone();
                let frame =
                    Frame { view: goal.request.frame.view.clone(), size: layer.sheet.frame.size };
                let pan = Placement::of(&layer.sheet.frame, &frame)?.pan?;
                Some((layer, frame, pan, state.prepared.clone()?, state.serial))
            });
            drop(state);
            let Some((layer, frame, pan, prepared, serial)) = shown else { continue };
            let (tile, width) = (&layer.samples, layer.texture.texture().width() as i32);
            let held: Vec<Sample> = tile.gpu.read(&tile.samples, tile.len)?;
            let height = tile.len as i32 / width;
            drop(layer);
            // A pan meanwhile may have overwritten some.
            if self.0.state().serial == serial {
                let at = |x: i32, y: i32| {
                    (y + pan[1]).rem_euclid(height) * width + (x + pan[0]).rem_euclid(width)
                };
                let row = |y| (0..frame.size.width as i32).map(move |x| at(x, y) as usize);
                let samples: Vec<_> =
                    (0..frame.size.height as i32).flat_map(row).map(|at| held[at]).collect();
                let (renderer, mut verifier) = (&prepared.renderer, Verifier::new(&frame));
                verifier.observe(&renderer.centres(&frame), &samples);
                return Ok((frame, verifier.conclude(renderer, DEFAULT_BUDGET, control)?));
            }
        }
    }
}
