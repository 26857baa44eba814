//! The steps that the explorer takes the session through in each frame.

use super::Session;
use crate::explorer::canvas::{Canvas, Goal};

impl Session {
    /// Takes in the canvas's news and the work that has ended. Returns the seconds that held keys
    /// should act for.
    pub(in crate::explorer) fn begin_frame(&mut self, canvas: &Canvas, now: f64) -> f64 {
        self.drawing.set_report(canvas.report());
        self.notices.warn_of_all(canvas.take_notices());
        self.drawing.collect_verdict(&mut self.notices);
        self.collect_findings();
        self.library.collect(&mut self.notices);
        self.collect_exports();
        let seconds = self.navigator.advance(now);
        self.preview.follow(&self.navigator);
        seconds
    }

    pub(in crate::explorer) fn lay_out(&mut self, context: &egui::Context) {
        self.workspace.lay_out(context, self.settings().panels);
    }

    /// Aims the canvas at what this frame's input has asked for, and saves what has changed.
    pub(in crate::explorer) fn end_frame(&mut self, canvas: &Canvas, context: &egui::Context) {
        self.collect_copy(context);
        self.follow_julia_inset(context);
        canvas.aim(self.goal(), self.screen(), self.focus().to_pixel(self.layout().size));
        self.drawing.set_report(canvas.report());
        if self.navigator.is_at_rest() {
            self.navigator.record();
        }
        let notices_drawn = self.notices.current().len();
        self.save_changes();
        if let Some(seconds) = self.notices.age(context.input(|input| input.time)) {
            context.request_repaint_after_secs(seconds as f32);
        }
        // This frame is laid out already, so only another one shows that a notice has gone.
        if self.notices.current().len() != notices_drawn {
            context.request_repaint();
        }
    }

    /// Carries on with a new canvas, after the device of the last one was lost.
    pub(in crate::explorer) fn replace_canvas(&mut self, canvas: &Canvas) {
        self.drawing.set_shown_samples(canvas.shown_samples());
        self.julia.forget();
        self.notices.warn("The graphics device was lost, and has been opened again");
    }

    pub(super) fn save_changes(&mut self) {
        self.persistence.settings_mut().panels.open =
            self.panel().filter(|panel| panel.is_remembered());
        self.persistence.save_changes(&mut self.navigator, &mut self.notices);
    }

    fn goal(&mut self) -> Goal {
        let mut request = self.request();
        self.drawing.resume_if_changed(&request);
        let motion = self.navigator.motion();
        // Without motion, the work goes straight to where an animation will end.
        if motion.is_some() {
            request.frame = self.screen();
        }
        let cycle = self.colour_edits.cycle();
        Goal {
            request,
            colouring: self.colouring(),
            motion,
            cycle,
            // Antialiasing averages colours, which a cycle changes at once.
            antialias: self.drawing.antialias() && cycle.is_none(),
            may_raise_limit: self.exports.due() == 0,
            is_stopped: self.drawing.is_stopped(),
            epoch: self.drawing.epoch(),
        }
    }
}
