//! Errors of a reference orbit or a search for a minibrot.

/// An error of a reference orbit or a search for a minibrot.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OrbitError {}

impl OrbitError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
