//! Advice on errors of paths, pictures and videos.

use crate::error::{Error, PathError};

pub fn advice(error: &Error) -> Option<String> {
    matches!(error, Error::Path(PathError::Exists { .. })).then(|| "--force replaces it".to_owned())
}
