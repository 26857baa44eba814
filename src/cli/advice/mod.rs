//! What to type after an error. The renderer gives only causes, since it knows nothing of flags.

mod engine;
mod export;
mod formats;
mod render;

use crate::error::Error;

/// The error's own text, followed by advice if there is any.
pub fn explain(error: &Error) -> String {
    let advisers = [render::advice, engine::advice, export::advice, formats::advice];
    match advisers.iter().find_map(|advice| advice(error)) {
        Some(advice) => format!("{error}; {advice}"),
        None => error.to_string(),
    }
}
