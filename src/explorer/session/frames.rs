//! The steps that the explorer takes the session through in each frame.

use super::Session;
use crate::explorer::canvas::{Canvas, Goal, Phase};
use crate::explorer::keys::{Command, Panel};
use crate::explorer::readout::{Question, Subject};
use crate::explorer::tour::Deeds;
use crate::library::Arrival;
use crate::render::stand_in_notice;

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
        self.readout.collect();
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
        canvas.set_lens(self.preview.shown_lens());
        self.drawing.set_report(canvas.report());
        self.readout.ask(self.question(), self.drawing.shown_samples(), &self.workers);
        self.follow_tour(context);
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
        let Ok(gpu) = self.workers.hardware.gpu() else { return };
        let lost = std::mem::replace(&mut self.adapter, gpu.name().into());
        self.notices.warn(match lost == self.adapter {
            true => "The graphics device was lost, and has been opened again".into(),
            false => stand_in_notice(&format!("{lost} was lost and did not return"), &gpu),
        });
    }

    pub(super) fn save_changes(&mut self) {
        let panels = self.workspace.panels().iter().rev().copied();
        let mut remembered = panels.filter(|panel| panel.is_remembered());
        let settings = &mut self.persistence.settings_mut().panels;
        settings.open = remembered.next();
        settings.also_open = remembered.next();
        self.persistence.save_changes(&mut self.navigator, &mut self.notices);
    }

    /// What the readout should find out. It waits for the picture, whose orbit it needs.
    fn question(&self) -> Option<Question> {
        let limit = self.drawing.planned_limit().filter(|_| self.navigator.is_still())?;
        let morphs = self.previewed_morphs();
        let is_shown = self.settings().panels.readout && !self.workspace.hides_panels();
        let subject = if !morphs.is_empty() {
            Subject::Morphs(morphs)
        } else if is_shown && self.drawing.report().phase != Phase::Drawing {
            Subject::Point(self.cursor.place()?)
        } else {
            return None;
        };
        Some(Question { frame: self.frame(), limit, subject })
    }

    fn follow_tour(&mut self, context: &egui::Context) {
        if self.tour.lesson().is_none() {
            return;
        }
        let history = self.navigator.history();
        let is_morph = |id: &u64| history.get(*id).is_some_and(|it| it.arrival == Arrival::Morph);
        let deeds = Deeds {
            doublings: self.view().zoom.to_float_exp().log2(),
            morph: Some(history.current()).filter(is_morph),
            colouring: self.colouring(),
            exports: self.exports.entries().len(),
        };
        if self.tour.follow(deeds) {
            context.request_repaint();
            if self.tour.lesson().is_none() {
                let help = self.key(Command::Toggle(Panel::Guide));
                self.notices.announce(format!("That was the tour. {help} has more"));
            }
        }
    }

    fn goal(&mut self) -> Goal {
        let mut request = self.request();
        self.drawing.resume_if_changed(&request);
        let motion = self.navigator.motion();
        // Without motion, the work goes straight to where an animation will end.
        if motion.is_some() {
            request.frame = self.screen();
        } else if let Some(source) =
            self.preview.magnified_source(self.view(), self.layout().reach())
        {
            request.frame.view = source;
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
