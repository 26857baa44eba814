//! Errors of a place to write to.

/// An error of a place to write to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {}

impl PathError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
