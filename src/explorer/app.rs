//! One frame of the explorer: input in, actions applied, and the canvas aimed.

use super::actions::Action;
use super::canvas::{Canvas, DrawnSheet};
use super::keys::Command;
use super::navigation::GESTURE_GAP;
use super::panels::Panels;
use super::session::{Session, Start};
use super::steering::Steering;
use super::studio::Studio;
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
    studio: Studio,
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
        let (steering, panels, studio) = Default::default();
        Ok(Self { session, canvas, steering, panels, studio })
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
        let seconds = self.session.begin_frame(&self.canvas, ui.input(|input| input.time));
        self.session.lay_out(&context);
        self.open_dropped_project(&context);
        let was_in_studio = self.session.workspace().is_in_studio();
        let actions = match was_in_studio {
            true => self.studio.show(ui, &self.session),
            false => self.explore(ui, seconds),
        };
        let session = &mut self.session;
        for action in actions {
            session.apply(action, &context);
            context.request_repaint();
        }
        if session.workspace().is_in_studio() != was_in_studio {
            // The keys that are down now will be let go where the steering cannot see it.
            self.steering = Steering::default();
            context.memory_mut(|memory| memory.stop_text_input());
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

    fn explore(&mut self, ui: &mut egui::Ui, seconds: f64) -> Vec<Action> {
        let mut actions = self.studio.rest(&self.session);
        let picture = self.steering.steer(ui, &mut self.session, seconds);
        // A key may have opened a panel.
        self.session.lay_out(ui.ctx());
        actions.extend(self.panels.show(ui, &picture, &self.session));
        actions
    }

    /// A project that is dropped on the explorer opens in the studio.
    fn open_dropped_project(&mut self, context: &egui::Context) {
        let dropped = context.input(|input| input.raw.dropped_files.first().cloned());
        let Some(file) = dropped.filter(|_| !self.session.workspace().is_in_studio()) else {
            return;
        };
        let action = match self.studio.open_project(file.path()) {
            Ok(false) => return,
            Ok(true) => Command::Studio.into(),
            Err(error) => Action::Warn(error.to_string()),
        };
        context.input_mut(|input| input.raw.dropped_files.clear());
        self.session.apply(action, context);
    }

    /// Does what must go on while no frame is drawn, as in a minimised window.
    pub fn tend(&mut self) {
        self.session.collect_exports();
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Vec<DrawnSheet> {
        if self.session.workspace().is_in_studio() {
            return Vec::new();
        }
        let origin = self.session.layout().origin.into();
        self.canvas.draw(pass, origin, &self.session.previewed_morphs())
    }

    /// Lets go of a lost device.
    pub(super) fn close_canvas(&mut self) {
        self.studio.close_preview();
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
