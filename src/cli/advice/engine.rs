//! Advice on errors of orbits and engines.

use crate::error::{EngineError, Error};

pub fn advice(error: &Error) -> Option<String> {
    let engine = match error {
        Error::Engine(EngineError::TooDeepForFloats { sufficient_engine, .. }) => sufficient_engine,
        Error::Engine(EngineError::TooDeepForFixedPoint { .. }) => "mpfr",
        _ => return None,
    };
    Some(format!("use --engine {engine} or auto"))
}
