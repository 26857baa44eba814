//! Advice on errors of locations, looks and the library.

use crate::error::Error;

pub fn advice(_error: &Error) -> Option<String> {
    None
}
