//! Errors of planning and sampling a picture.

/// An error of planning and sampling a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The system refused to start threads.
    #[error("cannot start threads: {reason}")]
    NoThreads {
        /// What the system said.
        reason: String,
    },
}

impl RenderError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        false
    }
}
