//! Errors of a centre, a zoom or a size.

/// An error of a centre, a zoom or a size.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {}

impl ViewError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
