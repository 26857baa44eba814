//! Changes of colour, which have an undo of their own and never move the view.

use super::canvas::Cycle;
use super::keys::Panel;
use super::session::Session;
use crate::colour::{Colouring, Palette, looks};
use crate::formats::Location;
use crate::view::{Size, View};
use std::time::Instant;

const MAX_STEPS: usize = 200;

#[derive(Default)]
pub struct ColourEdits {
    past: Vec<Colouring>,
    future: Vec<Colouring>,
    /// The view of the latest edit, and how many steps back and forward were made in that view.
    latest: Option<(View, usize, usize)>,
    /// Whether the latest edit is part of a drag that goes on.
    is_open: bool,
    pub cycle: Option<Cycle>,
}

impl ColourEdits {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn end_drag(&mut self) {
        self.is_open = false;
    }

    /// From now on, Undo outside the panel is for moves again.
    pub fn leave_view(&mut self) {
        self.latest = None;
    }

    fn steps_in(&self, view: &View) -> (usize, usize) {
        let here = self.latest.as_ref().filter(|(own, ..)| own == view);
        here.map_or((0, 0), |&(_, back, forward)| (back, forward))
    }
}

impl Session {
    /// In a step that can be undone.
    pub fn set_colouring(&mut self, colouring: Colouring) {
        self.colour_edits.end_drag();
        self.drag_colouring(colouring, false);
    }

    /// All the changes of one drag are one step.
    pub fn drag_colouring(&mut self, colouring: Colouring, goes_on: bool) {
        let (old, view) = (self.colouring(), self.view().clone());
        let (edits, is_change) = (&mut self.colour_edits, old != colouring);
        if is_change && !edits.is_open {
            edits.latest = Some((view.clone(), edits.steps_in(&view).0 + 1, 0));
            edits.future.clear();
            edits.past.push(old);
            edits.past.drain(..edits.past.len().saturating_sub(MAX_STEPS));
        }
        edits.is_open = goes_on && (edits.is_open || is_change);
        self.store_colouring(colouring);
    }

    /// Whether Undo, or else Redo, is meant for colours: in their panel, or straight after an edit.
    pub fn is_retracing_colours(&self, is_undo: bool) -> bool {
        let (back, forward) = self.colour_edits.steps_in(self.view());
        self.panel == Some(Panel::Colour) || if is_undo { back } else { forward } > 0
    }

    pub fn retrace_colours(&mut self, is_undo: bool) {
        let (present, view) = (self.colouring(), self.view().clone());
        let (back, forward) = self.colour_edits.steps_in(&view);
        let ColourEdits { past, future, latest, .. } = &mut self.colour_edits;
        let (from, to) = if is_undo { (past, future) } else { (future, past) };
        let Some(colouring) = from.pop() else {
            let verb = if is_undo { "undo" } else { "redo" };
            return self.notices.say(format!("No change of colour to {verb}"));
        };
        to.push(present);
        *latest = Some(match is_undo {
            true => (view, back.saturating_sub(1), forward + 1),
            false => (view, back + 1, forward.saturating_sub(1)),
        });
        self.store_colouring(colouring);
    }

    pub fn choose_palette(&mut self, palette: Palette) {
        self.set_colouring(self.colouring().with_palette(palette));
    }

    pub fn next_look(&mut self) {
        let present = self.colouring();
        let later = looks::all().skip_while(|(_, look)| **look != present).nth(1);
        if let Some((name, look)) = later.or(looks::all().next()) {
            self.set_colouring(look.clone());
            self.notices.say(format!("Look: {name}"));
        }
    }

    /// Keeps the present fit wherever the view goes, or lets it follow the view again.
    pub fn lock_colours(&mut self, is_locked: bool) {
        let colouring = match (&self.report.scale, is_locked) {
            (_, false) => Colouring { lock: None, ..self.colouring() },
            (Some(scale), true) => self.colouring().locked(scale, self.size),
            (None, true) => return self.notices.say("The colours are still being fitted"),
        };
        self.set_colouring(colouring);
    }

    /// In turns a second. The palette stays where the cycle has brought it.
    pub fn cycle_colours(&mut self, speed: Option<f64>) {
        let cycle = speed.map(|speed| Cycle { speed, since: Instant::now() });
        if let Some(ended) = std::mem::replace(&mut self.colour_edits.cycle, cycle) {
            self.drag_colouring(ended.applied_to(self.colouring()), speed.is_some());
        }
    }

    /// For an export of `size`, with the colours that the window shows. A frame of another shape
    /// would have another fit, so it gets the window's.
    pub fn location_for(&self, size: Size) -> Location {
        let across = |a: Size, b: Size| u64::from(a.width) * u64::from(b.height);
        let is_other_shape = across(size, self.size) != across(self.size, size);
        let colouring = match self.report.scale.as_ref().filter(|_| is_other_shape) {
            Some(scale) => self.colouring().locked(scale, self.size),
            None => self.colouring(),
        };
        Location { colouring: Some(colouring), ..self.location() }
    }
}
