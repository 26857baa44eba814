//! Undo and redo.

use std::collections::VecDeque;

const DEPTH: usize = 1000;

pub struct History<T> {
    past: VecDeque<T>,
    future: Vec<T>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { past: VecDeque::new(), future: Vec::new() }
    }
}

impl<T: PartialEq> History<T> {
    /// Records the state that a new move starts from.
    pub fn leave(&mut self, state: T) {
        self.future.clear();
        if self.past.back() != Some(&state) {
            self.past.push_back(state);
        }
        if self.past.len() > DEPTH {
            self.past.pop_front();
        }
    }

    pub fn back(&mut self, present: &mut T) -> bool {
        // A gesture that ended where it began is no step.
        self.past.pop_back_if(|earlier| earlier == present);
        let earlier = self.past.pop_back();
        earlier.map(|earlier| self.future.push(std::mem::replace(present, earlier))).is_some()
    }

    pub fn forward(&mut self, present: &mut T) -> bool {
        let later = self.future.pop();
        later.map(|later| self.past.push_back(std::mem::replace(present, later))).is_some()
    }
}
