//! The states that a project has been through.

use crate::export::video::Project;

const MAX_UNDOS: usize = 200;

pub struct UndoHistory {
    earlier: Vec<Project>,
    present: Project,
    later: Vec<Project>,
}

impl UndoHistory {
    pub fn new(present: Project) -> Self {
        Self { earlier: Vec::new(), present, later: Vec::new() }
    }

    /// Makes one step of all that has changed since the last call, such as a whole drag.
    pub fn record(&mut self, project: &Project) {
        if *project != self.present {
            self.earlier.push(std::mem::replace(&mut self.present, project.clone()));
            self.earlier.drain(..self.earlier.len().saturating_sub(MAX_UNDOS));
            self.later.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.later.is_empty()
    }

    pub fn undo(&mut self) -> Option<Project> {
        let restored = self.earlier.pop()?;
        self.later.push(std::mem::replace(&mut self.present, restored.clone()));
        Some(restored)
    }

    pub fn redo(&mut self) -> Option<Project> {
        let restored = self.later.pop()?;
        self.earlier.push(std::mem::replace(&mut self.present, restored.clone()));
        Some(restored)
    }
}
