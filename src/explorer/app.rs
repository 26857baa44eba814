//! One frame of the explorer: input in, actions applied, and the canvas aimed.

use super::actions::Action;
use super::canvas::{Canvas, DrawnSheet};
use super::navigation::GESTURE_GAP;
use super::panels::Panels;
use super::session::{Session, Start};
use super::steering::Steering;
use super::workers::{Wake, Workers};
use crate::error::Result;
use crate::render::Hardware;
use std::time::Duration;

/// How often progress is redrawn while nothing else happens.
const PROGRESS_REFRESH: Duration = Duration::from_millis(150);

pub struct Explorer {
    session: Session,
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
        let workers = Workers { hardware, wake };
        let canvas = Canvas::new(&workers, format)?;
        let session = Session::new(start, workers, canvas.shown_samples());
        Ok(Self { session, canvas, steering: Steering::default(), panels: Panels::default() })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn apply(&mut self, action: impl Into<Action>, context: &egui::Context) {
        self.session.apply(action, context);
    }

    /// Takes one frame's input and lays out the panels. It never waits for rendering.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        let session = &mut self.session;
        let seconds = session.begin_frame(&self.canvas, ui.input(|input| input.time));
        session.lay_out(&context);
        let picture = self.steering.steer(ui, session, seconds);
        // A key may have opened a panel.
        session.lay_out(&context);
        for action in self.panels.show(ui, &picture, session) {
            session.apply(action, &context);
            context.request_repaint();
        }
        session.end_frame(&self.canvas, &context);

        if !session.navigator().is_still() {
            context.request_repaint();
        } else if !session.navigator().is_at_rest() {
            context.request_repaint_after_secs(GESTURE_GAP as f32);
        }
        if session.drawing().is_busy() || session.has_jobs() {
            context.request_repaint_after(PROGRESS_REFRESH);
        }
    }

    /// Does what must go on while no frame is drawn, as in a minimised window.
    pub fn tend(&mut self) {
        self.session.collect_exports();
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Vec<DrawnSheet> {
        let origin = self.session.layout().origin.into();
        self.canvas.draw(pass, origin, &self.session.previewed_morphs())
    }

    /// Lets go of a lost device.
    pub(super) fn close_canvas(&mut self) {
        self.canvas.close();
    }

    /// Carries on with a new device. Only the picture has to be computed again.
    pub(super) fn start_canvas(&mut self, format: wgpu::TextureFormat) -> Result<()> {
        self.canvas = Canvas::new(self.session.workers(), format)?;
        self.session.replace_canvas(&self.canvas);
        self.panels.forget_textures();
        Ok(())
    }
}
