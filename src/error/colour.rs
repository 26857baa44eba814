//! Errors of a look or a palette.

use super::Error;
use std::path::PathBuf;

/// An error of a look or a palette.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ColourError {
    /// The cause lies in one of the colouring's tables, such as "light" or "layer 2".
    #[error("{table}: {cause}")]
    InTable { table: String, cause: Box<Error> },
    /// A setting is infinite or NaN.
    #[error("{key} must be a finite number")]
    NotFinite { key: &'static str },
    /// A setting that may have either sign is too large, or is NaN.
    #[error("{key} must be a number up to {max:e}")]
    TooLarge { key: &'static str, max: f64 },
    /// A setting is outside its range.
    #[error("{key} must be from {min} to {max}")]
    OutOfRange { key: &'static str, min: f64, max: f64 },
    /// There are no layers, or too many.
    #[error("there must be 1 to {max} layers")]
    LayerCount { max: usize },
    /// A layer of waves has none or too many, or another layer has some.
    #[error("waves: the signal \"waves\" takes 1 to {max}, and others none")]
    WaveCount { max: usize },
    /// A mask's signal has no value where its layer paints.
    #[error("signal must be of the layer's side of the set's edge, and not waves")]
    UnsuitableMask,
    /// The transfer is not defined for the signal.
    #[error("transfer: this signal does not take that one")]
    UnsuitableTransfer,
    /// No built-in look has the name.
    #[error("there is no look {name:?}; the built-in ones are {}", built_in.join(", "))]
    UnknownLook { name: String, built_in: Vec<&'static str> },
    /// No built-in palette has the name.
    #[error("there is no palette {name:?}; the built-in ones are {}", built_in.join(", "))]
    UnknownPalette { name: String, built_in: Vec<&'static str> },
    /// A palette has no colours, or too many.
    #[error("a palette must have from 1 to {max} colours")]
    ColourCount { max: usize },
    /// A palette gives positions for only some of its colours.
    #[error("a palette must have one position for each colour, or none")]
    PositionCount,
    /// A palette's positions are out of order or out of range.
    #[error("a palette's positions must run in order from 0 to 1")]
    PositionOrder,
    /// A palette's opacities are too few, too many or out of range.
    #[error("a palette's opacities must be one for each colour, from 0 to 1, or none")]
    Opacities,
    /// A lock's list of quantiles is damaged.
    #[error("scale: each list must have {length} numbers")]
    MalformedScale { length: usize },
    /// A photograph's decoder refused it, for this reason.
    #[error("cannot draw a palette from {}: {reason}", path.display())]
    UnreadablePhotograph { path: PathBuf, reason: String },
    /// Text is not a colour in hexadecimal.
    #[error("a colour is written \"#rrggbb\"")]
    MalformedColour,
}

impl ColourError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        true
    }
}
