//! The commands for Julia sets, and what the inset is asked to show.

use super::Session;
use crate::explorer::julia::Subject;
use crate::explorer::keys::Command;
use crate::view::{Centre, Size, View};

/// The inset's height, as a share of the picture's, and its width over its height.
const INSET_SHARE: f64 = 0.3;
const INSET_ASPECT: f64 = 4.0 / 3.0;

impl Session {
    pub(super) fn toggle_julia_inset(&mut self) {
        if self.view().julia.is_none() {
            return self.julia.toggle();
        }
        let back = self.key(Command::EnterJulia);
        self.notices.say(format!("This is a Julia set. {back} goes back to the Mandelbrot set"));
    }

    /// Enters the Julia set of the point under the cursor, or leaves the one that is shown.
    pub(super) fn enter_or_leave_julia_set(&mut self) {
        let destination = match &self.view().julia {
            Some(c) => self.julia.way_back(c),
            None => match self.c_at_cursor() {
                Ok(c) => self.julia.enter(c, self.location()),
                Err(error) => return self.notices.warn(error.to_string()),
            },
        };
        self.jump(destination);
    }

    pub(super) fn follow_julia_inset(&mut self, context: &egui::Context) {
        let is_shown = self.julia.is_open() && self.view().julia.is_none();
        let Some(c) = is_shown.then(|| self.c_at_cursor().ok()).flatten() else {
            return self.julia.forget();
        };
        let Some(iterations) = self.iterations() else { return };
        let height = (INSET_SHARE * f64::from(self.layout().size.height)).ceil();
        let subject = Subject {
            c,
            beside: self.view().clone(),
            size: Size { width: (INSET_ASPECT * height).round() as u32, height: height as u32 },
            iterations,
            colouring: self.colouring(),
            choices: self.drawing.choices(),
        };
        let outcome = self.julia.follow(subject, self.drawing.epoch(), &self.workers, context);
        self.notices.warn_of_all(outcome.err());
    }

    /// Refuses a point that is too far out to have a Julia set worth drawing.
    fn c_at_cursor(&self) -> crate::error::Result<Centre> {
        let focus = self.focus();
        let c = self.view().moved(self.view().offset(focus.right, focus.up)).centre;
        View::whole_julia_set(c.clone()).checked().map(|_| c)
    }
}
