//! Changes of colour, which never move the view.

use super::Session;
use crate::colour::{Colouring, Palette, looks};
use crate::explorer::actions::ColourAction;
use crate::explorer::canvas::ColourCycle;
use crate::explorer::colour_edits::Retrace;
use std::time::Instant;

impl Session {
    pub(super) fn change_colours(&mut self, action: ColourAction) {
        match action {
            ColourAction::Set(colouring) => self.set_colouring(*colouring),
            ColourAction::Drag(colouring) => self.edit_colouring(*colouring, true),
            ColourAction::EndDrag => self.colour_edits.end_drag(),
            ColourAction::Undo => self.retrace_colours(Retrace::Undo),
            ColourAction::Redo => self.retrace_colours(Retrace::Redo),
            ColourAction::Lock(true) => self.lock_colours(),
            ColourAction::Lock(false) => self.set_colouring(self.colouring().unlocked()),
            ColourAction::Cycle(speed) => self.cycle_colours(speed),
        }
    }

    /// Changes the colouring in one step of undo.
    pub(super) fn set_colouring(&mut self, colouring: Colouring) {
        self.colour_edits.end_drag();
        self.edit_colouring(colouring, false);
    }

    pub(super) fn retrace_colours(&mut self, direction: Retrace) {
        match self.colour_edits.retrace(direction, self.colouring(), self.navigator.view()) {
            Some(colouring) => self.navigator.recolour(colouring),
            None if direction == Retrace::Undo => self.notices.say("No change of colour to undo"),
            None => self.notices.say("No change of colour to redo"),
        }
    }

    pub(super) fn next_look(&mut self) {
        let present = self.colouring();
        let present_look = present.clone().unlocked();
        let later = looks::all().skip_while(|(_, look)| **look != present_look).nth(1);
        if let Some((name, look)) = later.or(looks::all().next()) {
            self.set_colouring(present.with_look(look.clone()));
            self.notices.say(format!("Look: {name}"));
        }
    }

    pub(super) fn next_palette(&mut self) {
        let colouring = self.colouring();
        let is_present = |name: &&str| Palette::named(name).as_ref() == Some(colouring.palette());
        let later = Palette::names().skip_while(|name| !is_present(name)).nth(1);
        let name = later.or(Palette::names().next()).unwrap_or_default();
        self.set_colouring(colouring.with_palette(Palette::named(name).unwrap_or_default()));
        self.notices.say(format!("Palette: {name}"));
    }

    pub(super) fn scale_density(&mut self, factor: f64) {
        let old = self.colouring();
        let density = old.density * factor;
        if let Ok(colouring) = (Colouring { density, ..old }).checked() {
            self.set_colouring(colouring);
            self.notices.say(format!("Colour density {density:.2}"));
        }
    }

    fn edit_colouring(&mut self, colouring: Colouring, is_dragging: bool) {
        let old = self.colouring();
        if old != colouring {
            self.colour_edits.record(old, self.navigator.view(), is_dragging);
            self.navigator.recolour(colouring);
        }
    }

    fn lock_colours(&mut self) {
        match &self.drawing.report().scale {
            Some(scale) => {
                self.set_colouring(self.colouring().locked_by_user(scale, &self.frame()))
            }
            None => self.notices.say("The colours are still being fitted"),
        }
    }

    /// The palette stays where a cycle that ends has brought it.
    fn cycle_colours(&mut self, speed: Option<f64>) {
        let cycle =
            speed.map(|turns_per_second| ColourCycle { turns_per_second, since: Instant::now() });
        if let Some(ended) = self.colour_edits.replace_cycle(cycle) {
            self.edit_colouring(ended.applied_to(self.colouring()), cycle.is_some());
        }
    }
}
