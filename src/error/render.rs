//! Errors of planning and sampling a picture.

use super::path::Bytes;

/// An error of planning and sampling a picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The iteration limit is zero or too high.
    #[error("iterations must be from 1 to {max}")]
    LimitOutOfRange {
        /// The highest limit.
        max: u64,
    },
    /// The GPU was asked for, with an engine that it does not have.
    #[error("this view needs the {engine} engine, which runs only on the CPU")]
    NeedsCpu {
        /// The engine's name.
        engine: String,
    },
    /// The CPU was asked for, with an engine that it does not have.
    #[error("this view needs the {engine} engine, which runs only on the GPU")]
    NeedsGpu {
        /// The engine's name.
        engine: String,
    },
    /// No graphics adapter has the name or the number that was asked for.
    #[error("no adapter matches {wanted:?}; there is {}", numbered(available))]
    UnknownAdapter {
        /// What was asked for.
        wanted: String,
        /// The adapters' names, in order.
        available: Vec<String>,
    },
    /// The work would not fit in memory, and was not started.
    #[error("{what} needs {} of memory, which is not available", Bytes(*bytes))]
    NotEnoughMemory {
        /// The work, such as "this video".
        what: &'static str,
        /// What it needs.
        bytes: u64,
    },
    /// A picture was asked for in memory that is too large for that.
    #[error("an image may have at most {max_pixels} pixels")]
    ImageTooLarge {
        /// The most pixels.
        max_pixels: u64,
    },
    /// The place to search near lies too far outside the picture.
    #[error("the place to search near must be within ±{max} half-heights each way")]
    SearchTooFar {
        /// The furthest that either part may be.
        max: f64,
    },
    /// The fraction of the way to a minibrot is out of range.
    #[error("a fraction is from 0 to 1")]
    FractionOutOfRange,
    /// The system refused to start threads.
    #[error("cannot start threads: {reason}")]
    NoThreads {
        /// What the system said.
        reason: String,
    },
    /// A new place was asked for that is too shallow or too deep.
    #[error("the zoom to discover must be from 1e{min} to 1e{max}")]
    DiscoveryOutOfRange {
        /// The least depth, in decades.
        min: f64,
        /// The greatest depth, in decades.
        max: f64,
    },
    /// The search for a new place came to a dead end.
    #[error("no way on was found from there; try another seed or place")]
    DeadEnd,
}

impl RenderError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::NoThreads { .. } | Self::DeadEnd)
    }
}

fn numbered(names: &[String]) -> String {
    Vec::from_iter((1..).zip(names).map(|(number, name)| format!("{number}: {name}"))).join(", ")
}
