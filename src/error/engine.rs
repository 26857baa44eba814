//! Errors of an engine that cannot do the job.

/// An error of an engine that cannot do the job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {}

impl EngineError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
