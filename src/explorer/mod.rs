//! The explorer. Only `window` knows about winit: tests and benchmarks drive the rest without one.

mod autosave;
mod bookmarks;
pub mod canvas;
mod commands;
mod jobs;
pub mod keys;
pub mod navigation;
mod notices;
mod panels;
mod session;
mod stage;
mod steering;
mod thumbnails;
pub mod window;
mod wording;

pub use panels::theme::install as install_theme;
pub use session::{Session, Start};
pub use stage::Stage;

use crate::error::Result;
use crate::gpu::Gpu;
use canvas::{Canvas, Phase, Shown};
use panels::Panels;
use std::sync::Arc;
use std::time::Duration;
use steering::Steering;

/// Asks for another frame, from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// How often progress is redrawn while nothing else happens.
const PROGRESS_REFRESH: Duration = Duration::from_millis(150);

pub struct Explorer {
    pub session: Session,
    canvas: Canvas,
    steering: Steering,
    panels: Panels,
}

impl Explorer {
    /// `format` is that of the textures that it will be drawn into.
    pub fn new(
        start: Start,
        gpu: Arc<Gpu>,
        format: wgpu::TextureFormat,
        wake: Wake,
    ) -> Result<Self> {
        Ok(Self {
            canvas: Canvas::new(gpu.clone(), format, wake.clone())?,
            panels: Panels::new(wake.clone()),
            session: Session::new(start, gpu, wake),
            steering: Steering::default(),
        })
    }

    /// Takes one frame's input and lays out the panels. It never waits for rendering.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let session = &mut self.session;
        session.report = self.canvas.report();
        self.canvas.take_notices().into_iter().for_each(|notice| session.notices.warn(notice));
        session.collect_finished_work();
        let picture = self.steering.steer(ui, session);
        self.panels.show(ui, &picture, session);

        if !session.navigator.is_still() {
            ui.ctx().request_repaint();
        }
        self.canvas.aim(session.goal(), session.screen(), session.focus().to_pixel(session.size));
        session.report = self.canvas.report();
        session.remember();
        if session.is_drawing() || session.jobs.any() {
            ui.ctx().request_repaint_after(PROGRESS_REFRESH);
        }
    }

    /// Draws the fractal, which goes beneath the panels.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Vec<Shown> {
        self.canvas.draw(pass)
    }

    /// How far the picture of the last frame's view has got by now.
    pub fn phase(&self) -> Phase {
        self.canvas.report().phase
    }

    /// Carries on from a lost device. Only the picture has to be computed again.
    pub fn move_to(&mut self, gpu: Arc<Gpu>, format: wgpu::TextureFormat) -> Result<()> {
        self.canvas = Canvas::new(gpu.clone(), format, self.session.wake.clone())?;
        self.panels.forget_thumbnails();
        self.session.use_gpu(gpu);
        self.session.notices.warn("The graphics device was lost, and has been opened again");
        Ok(())
    }
}
