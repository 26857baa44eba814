//! Keeps a picture of a moving view on the screen, without ever making its caller wait.
//!
//! The picture is a few *sheets*: images of the views just visited, each laid where it belongs in
//! the present one, the sharpest on top. Three threads work towards the latest [`Goal`]:
//!
//! - the `preparer` keeps a renderer ready, with its orbit, ahead of a zoom;
//! - the `sampler` computes batches sized to take a few frames each: a draft of the whole view,
//!   the full-size sheet outward from the cursor, a coarse surround for the next move to
//!   uncover, and jittered samples for antialiasing;
//! - the `colourist` holds the samples on the GPU, and turns them into textures.
//!
//! All three sleep once the picture is finished.

mod agenda;
mod blocks;
mod board;
mod colourist;
mod compositor;
mod harvest;
mod pace;
mod placement;
mod preparer;
mod sampler;
mod store;

pub use board::{Goal, Phase, Report};
pub use compositor::Shown;
pub use placement::Placement;

use super::Wake;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::render::Hardware;
use crate::view::Frame;
use board::Shared;
use colourist::Message;
use compositor::Compositor;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

pub struct Canvas {
    shared: Arc<Shared>,
    colourist: SyncSender<Message>,
    compositor: Compositor,
    threads: Vec<JoinHandle<()>>,
}

impl Canvas {
    /// `format` is that of the textures that it will be drawn into.
    pub fn new(gpu: Arc<Gpu>, format: wgpu::TextureFormat, wake: Wake) -> Result<Self> {
        let compositor = Compositor::new(gpu.clone(), format)?;
        let shared = Arc::new(Shared::new(wake));
        let (colourist, messages) = mpsc::sync_channel(1);
        let hardware = Hardware::with_gpu(gpu.clone());
        let sampling_gpu = gpu.clone();
        let (first, second, third) = (shared.clone(), shared.clone(), shared.clone());
        let deliveries = colourist.clone();
        let threads = vec![
            std::thread::spawn(move || preparer::run(&first, &hardware)),
            std::thread::spawn(move || sampler::run(&second, &sampling_gpu, &deliveries)),
            std::thread::spawn(move || colourist::run(&third, gpu, &messages)),
        ];
        Ok(Self { shared, colourist, compositor, threads })
    }

    /// Replaces the goal, and drops any work that no longer serves it. `screen` is the frame to
    /// draw meanwhile, and `focus` the pixel from which refinement spreads.
    pub fn aim(&self, goal: Goal, screen: Frame, focus: [f64; 2]) {
        if self.shared.aim(goal, screen, focus) {
            // If the channel is full, the colourist is about to look at the goal anyway.
            let _ = self.colourist.try_send(Message::GoalChanged);
        }
    }

    pub fn report(&self) -> Report {
        self.shared.board().report()
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.board().notices)
    }

    /// Draws the picture over the whole of the pass's target, and says what it drew, top first.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Vec<Shown> {
        let board = self.shared.board();
        let Some((goal, screen)) = board.goal.clone().zip(board.screen.clone()) else {
            return Vec::new();
        };
        let mut layers = board.layers.clone();
        drop(board);
        layers.retain(|layer| layer.sheet.epoch == goal.epoch);
        self.compositor.draw(pass, &layers, &screen)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.shared.close();
        let _ = self.colourist.try_send(Message::GoalChanged);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
