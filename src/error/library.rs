//! Errors of the user's bookmarks, looks and history.

/// An error of the user's bookmarks, looks and history.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {}

impl LibraryError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
