//! Watching and stopping a call.

use crate::control::{self, Progress};

/// Lets another thread watch a call and stop it. Clones refer to the same call.
#[derive(Clone, Default)]
pub struct Control(pub(crate) control::Control);

impl Control {
    /// A control for a call that has not begun.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the call end soon with [`Cause::Cancelled`](crate::Cause::Cancelled).
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// How far the call has come.
    pub fn progress(&self) -> Progress {
        self.0.progress()
    }

    /// Takes the messages that have come since this was last called, one line each. They tell of
    /// whatever did not stop the work, such as a move from a faulty GPU to the CPU.
    pub fn take_notices(&self) -> Vec<String> {
        self.0.take_notices()
    }
}

impl std::fmt::Debug for Control {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Control").field(&self.progress()).finish()
    }
}
