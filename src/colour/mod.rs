//! Samples to pixels. No orbit is followed here: what a signal needs of one, an engine supplies.
//!
//! A [`Colouring`] is what the user chose, and a [`Scale`] is how the signals of one frame are
//! spread. Together they make a [`Painter`], which colours samples on the CPU or in a shader.

mod blend;
mod built_in;
mod colouring;
mod fit;
mod glide;
mod gradient_edits;
mod layer;
mod layer_painter;
mod light;
mod lighting;
mod lock;
mod locking;
pub mod looks;
mod mapping;
mod oklab;
mod painter;
mod palette;
#[cfg(feature = "app")]
pub mod photograph;
mod ranges;
mod scale;
mod signals;
pub mod srgb;
mod stored;
mod transfer;
mod vector_math;

pub use blend::Mode;
pub use colouring::Colouring;
pub use layer::{Channel, Layer, Mask, Signal, Wave};
pub use light::{Height, Light, Slopes};
pub use lock::Lock;
pub use painter::Painter;
pub use palette::{Blend, Gradient, Palette, Stop};
pub use scale::Scale;
pub use srgb::Srgb;
pub use transfer::{Curve, Differences, FixedTransfer, LogMap, LogMapCurve, Transfer};
