//! Errors of reading or writing a location file.

/// An error of reading or writing a location file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {}

impl FormatError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
