//! Keeps a picture of a moving view on the screen, without ever making its caller wait.
//!
//! The picture is a few *sheets*: images of the views just visited, each laid where it belongs in
//! the present one, the sharpest on top. Four threads work towards the latest [`Goal`]:
//!
//! - the `preparer` keeps a renderer ready, with its orbit, ahead of a zoom;
//! - the `compiler` takes it to the GPU, while the CPU stands in;
//! - the `sampler` computes batches sized to take a few frames each: a draft of the whole view,
//!   the full-size sheet outward from the cursor, a coarse surround for the next move to
//!   uncover, antialiasing, and undecided pixels under ever higher limits;
//! - `colouring` holds the samples on the GPU, and turns them into textures.
//!
//! They all sleep once the picture is finished.

mod antialiasing;
mod batch_size;
mod blocks;
mod colour_check;
mod colouring;
mod compiler;
mod compositor;
mod coverage;
mod goal;
mod placement;
mod preparer;
mod sampler;
mod sheet_buffers;
mod shown_samples;
mod state;

pub use compositor::DrawnSheet;
pub use goal::{CanvasReport, ColourCycle, Goal, Phase};
pub use placement::Placement;
pub use shown_samples::ShownSamples;

use super::navigation::{Lens, Place};
use super::workers::{Workers, catch_panic};
use crate::error::Result;
use crate::gpu::Shader;
use crate::view::Frame;
use colouring::ColouringMessage;
use compositor::Compositor;
use state::Shared;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

pub struct Canvas {
    shared: Arc<Shared>,
    colouring: SyncSender<ColouringMessage>,
    /// This is `None` once the canvas is closed.
    compositor: Option<Compositor>,
    threads: Vec<JoinHandle<()>>,
}

/// The canvas's shaders, for the test that composes every variant.
pub fn shaders() -> [Shader; 2] {
    [sheet_buffers::shader(), compositor::shader()]
}

impl Canvas {
    /// `format` is that of the textures that it will be drawn into.
    pub fn new(workers: &Workers, format: wgpu::TextureFormat) -> Result<Self> {
        let Workers { hardware, wake } = workers.clone();
        let gpu = hardware.gpu()?;
        let compositor = Some(Compositor::new(gpu.clone(), format)?);
        let shared = Arc::new(Shared::new(wake));
        let (colouring, messages) = mpsc::sync_channel(1);
        let sampling_gpu = gpu.clone();
        let deliveries = colouring.clone();
        let threads = vec![
            spawn(&shared, move |shared| preparer::run(shared, &hardware)),
            spawn(&shared, compiler::run),
            spawn(&shared, move |shared| sampler::run(shared, &sampling_gpu, &deliveries)),
            spawn(&shared, move |shared| colouring::run(shared, &gpu, &messages)),
        ];
        Ok(Self { shared, colouring, compositor, threads })
    }

    /// Replaces the goal, and drops any work that no longer serves it. `screen` is the frame to
    /// draw meanwhile, and `focus` the pixel from which refinement spreads.
    pub fn aim(&self, goal: Goal, screen: Frame, focus: [f64; 2]) {
        if self.shared.aim(goal, screen, focus) {
            // If the channel is full, the colouring thread is about to look at the goal anyway.
            let _ = self.colouring.try_send(ColouringMessage::GoalChanged);
        }
    }

    /// Sets the part of a morph's preview that is drawn.
    pub fn set_lens(&self, lens: Lens) {
        self.shared.state().lens = lens;
    }

    pub fn report(&self) -> CanvasReport {
        self.shared.state().report()
    }

    pub fn shown_samples(&self) -> ShownSamples {
        ShownSamples(self.shared.clone())
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.state().notices)
    }

    /// Draws the picture with its top left corner at the target's pixel `origin`, as the `morphs`
    /// would change it, and says what it drew, top first.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        origin: [f32; 2],
        morphs: &[Place],
    ) -> Vec<DrawnSheet> {
        let state = self.shared.state();
        let Some((goal, screen)) = state.goal.clone().zip(state.screen.clone()) else {
            return Vec::new();
        };
        let mut textures = state.textures.clone();
        let lens = state.lens;
        drop(state);
        textures.retain(|texture| texture.sheet.epoch == goal.epoch);
        let draw = |compositor: &Compositor| {
            compositor.draw(pass, &textures, &screen, origin, morphs, lens)
        };
        self.compositor.as_ref().map(draw).unwrap_or_default()
    }

    /// Ends the threads, and lets go of the device.
    pub fn close(&mut self) {
        self.shared.close();
        let _ = self.colouring.try_send(ColouringMessage::GoalChanged);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        self.compositor = None;
        let mut state = self.shared.state();
        state.textures.clear();
        state.completed_by = None;
    }
}

/// Runs one of the canvas's threads. A panic is shown in place of the picture, and the thread then
/// starts afresh, so that drawing again can succeed.
fn spawn(shared: &Arc<Shared>, run: impl Fn(&Shared) + Send + 'static) -> JoinHandle<()> {
    let shared = shared.clone();
    std::thread::spawn(move || {
        while let Err(error) = catch_panic(|| run(&shared)) {
            shared.lose_picture(&error);
        }
    })
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.close();
    }
}
