//! Errors of exporting a picture.

/// An error of exporting a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {}

impl ExportError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
