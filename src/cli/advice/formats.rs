//! Advice on errors of locations, looks and the library.

use crate::error::{Error, LibraryError};

pub fn advice(error: &Error) -> Option<String> {
    let is_taken = matches!(error, Error::Library(LibraryError::NameTaken { .. }));
    is_taken.then(|| "--force replaces it".into())
}
