//! Errors of the explorer.

/// An error of the explorer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {}

impl WindowError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
