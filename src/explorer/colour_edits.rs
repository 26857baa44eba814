//! The undo history of changes of colour, which is apart from that of moves.

use super::canvas::ColourCycle;
use crate::colour::Colouring;
use crate::view::View;

const MAX_STEPS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Retrace {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct ColourEdits {
    past: Vec<Colouring>,
    future: Vec<Colouring>,
    /// The view of the latest edit, and the steps that were made in that view.
    latest: Option<(View, UndoDepth)>,
    is_dragging: bool,
    cycle: Option<ColourCycle>,
}

/// How many steps can be undone and redone.
#[derive(Clone, Copy, Default)]
struct UndoDepth {
    back: usize,
    forward: usize,
}

impl ColourEdits {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Whether the latest edit is part of a drag that goes on.
    pub fn is_dragging(&self) -> bool {
        self.is_dragging
    }

    pub fn cycle(&self) -> Option<ColourCycle> {
        self.cycle
    }

    /// Whether a step that was made in `view` can be retraced in this `direction`.
    pub fn has_step_in(&self, view: &View, direction: Retrace) -> bool {
        let steps = self.steps_in(view);
        0 < if direction == Retrace::Undo { steps.back } else { steps.forward }
    }

    /// Notes an edit that replaces the `old` colouring. All the edits of one drag are one step.
    pub fn record(&mut self, old: Colouring, view: &View, is_dragging: bool) {
        if !std::mem::replace(&mut self.is_dragging, is_dragging) {
            let steps = UndoDepth { back: self.steps_in(view).back + 1, forward: 0 };
            self.latest = Some((view.clone(), steps));
            self.future.clear();
            self.past.push(old);
            self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
        }
    }

    pub fn end_drag(&mut self) {
        self.is_dragging = false;
    }

    /// The colouring one step from the `present` one, if there is any.
    pub fn retrace(
        &mut self,
        direction: Retrace,
        present: Colouring,
        view: &View,
    ) -> Option<Colouring> {
        let UndoDepth { back, forward } = self.steps_in(view);
        let (from, to, steps) = match direction {
            Retrace::Undo => {
                let steps = UndoDepth { back: back.saturating_sub(1), forward: forward + 1 };
                (&mut self.past, &mut self.future, steps)
            }
            Retrace::Redo => {
                let steps = UndoDepth { back: back + 1, forward: forward.saturating_sub(1) };
                (&mut self.future, &mut self.past, steps)
            }
        };
        let colouring = from.pop()?;
        to.push(present);
        self.latest = Some((view.clone(), steps));
        Some(colouring)
    }

    /// From now on, Undo outside the colour panel is for moves again.
    pub fn leave_view(&mut self) {
        self.latest = None;
    }

    /// Returns the cycle that this one ends.
    pub fn replace_cycle(&mut self, cycle: Option<ColourCycle>) -> Option<ColourCycle> {
        std::mem::replace(&mut self.cycle, cycle)
    }

    fn steps_in(&self, view: &View) -> UndoDepth {
        let here = self.latest.as_ref().filter(|(own, _)| own == view);
        here.map(|&(_, steps)| steps).unwrap_or_default()
    }
}
