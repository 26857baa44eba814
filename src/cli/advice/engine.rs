//! Advice on errors of orbits and engines.

use crate::error::Error;

pub fn advice(_error: &Error) -> Option<String> {
    None
}
