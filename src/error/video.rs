//! Errors of exporting a video.

/// An error of exporting a video.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VideoError {}

impl VideoError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
