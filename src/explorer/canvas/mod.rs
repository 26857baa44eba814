//! Keeps a picture of a moving view on the screen, without ever making its caller wait.
//!
//! The picture is a few *sheets*: images of the views just visited, each laid where it belongs in
//! the present one, the sharpest on top. Three threads work towards the latest [`Goal`]:
//!
//! - the `preparer` keeps a renderer ready, with its orbit, ahead of a zoom;
//! - the `sampler` computes batches sized to take a few frames each: a draft of the whole view,
//!   the full-size sheet outward from the cursor, a coarse surround for the next move to
//!   uncover, and jittered samples for antialiasing;
//! - `colouring` holds the samples on the GPU, and turns them into textures.
//!
//! All three sleep once the picture is finished.

mod batch_size;
mod blocks;
mod colouring;
mod compositor;
mod coverage;
mod placement;
mod preparer;
mod sampler;
mod sheet_buffers;
mod shown_samples;
mod state;

pub use compositor::{MAX_MORPHS, Shown};
pub use placement::Placement;
pub use shown_samples::ShownSamples;
pub use state::{Cycle, Goal, Phase, Report};

use super::Wake;
use super::navigation::Place;
use crate::error::Result;
use crate::gpu::Shader;
use crate::render::Hardware;
use crate::view::Frame;
use colouring::Message;
use compositor::Compositor;
use state::Shared;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

pub struct Canvas {
    shared: Arc<Shared>,
    colouring: SyncSender<Message>,
    /// `None` once it is closed.
    compositor: Option<Compositor>,
    threads: Vec<JoinHandle<()>>,
}

pub fn shaders() -> [Shader; 2] {
    [sheet_buffers::shader(), compositor::shader()]
}

impl Canvas {
    /// `format` is that of the textures that it will be drawn into.
    pub fn new(hardware: Hardware, format: wgpu::TextureFormat, wake: Wake) -> Result<Self> {
        let gpu = hardware.gpu()?;
        let compositor = Some(Compositor::new(gpu.clone(), format)?);
        let shared = Arc::new(Shared::new(wake));
        let (colouring, messages) = mpsc::sync_channel(1);
        let sampling_gpu = gpu.clone();
        let (first, second, third) = (shared.clone(), shared.clone(), shared.clone());
        let deliveries = colouring.clone();
        let threads = vec![
            std::thread::spawn(move || preparer::run(&first, &hardware)),
            std::thread::spawn(move || sampler::run(&second, &sampling_gpu, &deliveries)),
            std::thread::spawn(move || colouring::run(&third, gpu, &messages)),
        ];
        Ok(Self { shared, colouring, compositor, threads })
    }

    /// Replaces the goal, and drops any work that no longer serves it. `screen` is the frame to
    /// draw meanwhile, and `focus` the pixel from which refinement spreads.
    pub fn aim(&self, goal: Goal, screen: Frame, focus: [f64; 2]) {
        if self.shared.aim(goal, screen, focus) {
            // If the channel is full, the colouring thread is about to look at the goal anyway.
            let _ = self.colouring.try_send(Message::GoalChanged);
        }
    }

    pub fn report(&self) -> Report {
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
    ) -> Vec<Shown> {
        let state = self.shared.state();
        let Some((goal, screen)) = state.goal.clone().zip(state.screen.clone()) else {
            return Vec::new();
        };
        let mut layers = state.layers.clone();
        drop(state);
        layers.retain(|layer| layer.sheet.epoch == goal.epoch);
        self.compositor
            .as_ref()
            .map(|it| it.draw(pass, &layers, &screen, origin, morphs))
            .unwrap_or_default()
    }

    /// Ends the threads, and lets go of the device.
    pub fn close(&mut self) {
        self.shared.close();
        let _ = self.colouring.try_send(Message::GoalChanged);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        (self.compositor, self.shared.state().layers) = (None, Vec::new());
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.close();
    }
}
