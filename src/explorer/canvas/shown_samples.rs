//! Reads back the very samples that the picture on screen is coloured from.

use super::compositor::{SheetTexture, in_sight};
use super::goal::Phase;
use super::placement::Placement;
use super::state::{CanvasState, Prepared, Shared};
use crate::control::Control;
use crate::engine::{Sample, Tile};
use crate::error::{Result, WindowError};
use crate::orbit::Orbit;
use crate::priority::Priority;
use crate::render::verify::{DEFAULT_BUDGET, Verdict, Verifier};
use crate::render::{Choices, Hardware, Renderer, SampleRequest};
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
    /// The verdict on the view's samples, and the frame that they are of.
    pub fn verify(&self, control: &Control) -> Result<(Frame, Verdict)> {
        let (frame, tile, prepared) = self.read_when_complete(control)?;
        let renderer = &prepared.renderer;
        let mut verifier = Verifier::new(&frame);
        verifier.observe(&renderer.centres(&frame), &tile.samples);
        Ok((frame, verifier.conclude(renderer, DEFAULT_BUDGET, control)?))
    }

    /// The view's samples, row by row, and the frame that they are of.
    pub fn read(&self, control: &Control) -> Result<(Frame, Tile)> {
        self.read_when_complete(control).map(|(frame, tile, _)| (frame, tile))
    }

    /// A renderer for single points of the picture, and its orbit. That is the picture's own if it
    /// has one, so this is quick.
    pub fn on_cpu(
        &self,
        frame: &Frame,
        limit: u64,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<(Renderer, Arc<Orbit>)> {
        let request = SampleRequest {
            iterations: Some(limit),
            detail: true,
            choices: Choices::PERTURBATION_ON_CPU,
            workload: 1,
            ..SampleRequest::new(frame.clone())
        };
        // The user is waiting, so this does not give way to antialiasing.
        let mut control = control.part();
        control.priority = Priority::Refinement;
        let prepared = self.0.state().prepared.clone();
        let renderer = match prepared {
            Some(prepared) => prepared.renderer.retarget(&request, &control),
            None => Renderer::new(&request, hardware, &control),
        }?;
        let orbit = renderer.orbit().expect("perturbation has an orbit");
        Ok((renderer, orbit))
    }

    /// Waits until every pixel of the view has its sample.
    fn read_when_complete(&self, control: &Control) -> Result<(Frame, Tile, Arc<Prepared>)> {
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
            let tile = complete.tile()?;
            let CompleteSheet { texture, frame, prepared, serial, .. } = complete;
            drop(texture);
            // A pan meanwhile may have overwritten some of them.
            if self.0.state().serial == serial {
                return Ok((frame, tile, prepared));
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
    fn tile(&self) -> Result<Tile> {
        let held = self.texture.samples.read()?;
        let width = self.texture.view.texture().width() as i32;
        let height = held.samples.len() as i32 / width;
        let index = |x: i32, y: i32| {
            let row = (y + self.pan[1]).rem_euclid(height);
            (row * width + (x + self.pan[0]).rem_euclid(width)) as usize
        };
        let size = self.frame.size;
        let row = |y| (0..size.width as i32).map(move |x| index(x, y));
        let indices = (0..size.height as i32).flat_map(row);
        // Some blocks may have had their turn under a higher limit already.
        let limit = self.prepared.iterations();
        let limited =
            |sample: Sample| if sample.count > limit { Sample::LIMIT_REACHED } else { sample };
        let (samples, details) =
            indices.map(|at| (limited(held.samples[at]), held.details[at])).unzip();
        Ok(Tile { samples, details, ..Tile::default() })
    }
}
