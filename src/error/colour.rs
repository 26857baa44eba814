//! Errors of a look or a palette.

/// An error of a look or a palette.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ColourError {}

impl ColourError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
