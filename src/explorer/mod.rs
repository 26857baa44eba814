//! The explorer. Only `window` knows about winit: tests and benchmarks drive the rest without one.

mod autosave;
mod bookmarks;
pub mod canvas;
mod colour_edits;
mod commands;
pub mod exports;
mod frame_loop;
mod jobs;
pub mod keys;
mod layout;
mod morphing;
pub mod navigation;
mod notices;
mod opening;
mod panels;
mod session;
pub mod settings;
mod steering;
mod thumbnails;
pub mod window;
mod wording;

pub use frame_loop::FrameLoop;
pub use panels::theme::install as install_theme;
pub use session::{Quitting, Session, Start};

use crate::error::Result;
use crate::render::Hardware;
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
        hardware: Hardware,
        format: wgpu::TextureFormat,
        wake: Wake,
    ) -> Result<Self> {
        let canvas = Canvas::new(hardware.clone(), format, wake.clone())?;
        Ok(Self {
            panels: Panels::new(wake.clone()),
            session: Session::new(start, hardware, canvas.shown_samples(), wake),
            canvas,
            steering: Steering::default(),
        })
    }

    /// Takes one frame's input and lays out the panels. It never waits for rendering.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let session = &mut self.session;
        session.report = self.canvas.report();
        self.canvas.take_notices().into_iter().for_each(|notice| session.notices.warn(notice));
        session.collect_finished_work();
        session.lay_out(ui.ctx());
        let picture = self.steering.steer(ui, session);
        // A key may have opened a panel.
        session.lay_out(ui.ctx());
        session.follow_view();
        self.panels.show(ui, &picture, session);

        if !session.navigator.is_still() {
            ui.ctx().request_repaint();
        } else if !session.navigator.is_at_rest() {
            ui.ctx().request_repaint_after_secs(navigation::GESTURE_GAP as f32);
        }
        self.canvas.aim(session.goal(), session.screen(), session.focus().to_pixel(session.size));
        session.report = self.canvas.report();
        session.remember();
        if session.is_drawing() || session.jobs.any() {
            ui.ctx().request_repaint_after(PROGRESS_REFRESH);
        }
    }

    /// How far the picture of the last frame's view has got by now.
    pub fn phase(&self) -> Phase {
        self.canvas.report().phase
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Vec<Shown> {
        self.canvas.draw(pass, self.session.layout.origin.into(), &self.session.previewed_morphs())
    }

    /// Carries on from a lost device. Only the picture has to be computed again.
    fn start_canvas(&mut self, format: wgpu::TextureFormat) -> Result<()> {
        let session = &mut self.session;
        self.canvas = Canvas::new(session.hardware.clone(), format, session.wake.clone())?;
        session.shown_samples = self.canvas.shown_samples();
        session.notices.warn("The graphics device was lost, and has been opened again");
        self.panels.forget_thumbnails();
        Ok(())
    }
}
