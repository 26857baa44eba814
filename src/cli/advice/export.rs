//! Advice on errors of paths, pictures and videos.

use crate::error::Error;

pub fn advice(_error: &Error) -> Option<String> {
    None
}
