//! Samples to pixels. Nothing here iterates.
//!
//! A [`Colouring`] is what the user chose, and a [`Scale`] is how the counts of one frame are
//! spread. Together they make a [`Painter`], which colours samples on the CPU or in a shader.

mod built_in;
mod colouring;
mod glide;
mod oklab;
mod painter;
mod palette;
mod scale;
pub mod srgb;
mod transfer;

pub use colouring::{Colouring, Curve, FixedTransfer, Transfer};
pub use painter::Painter;
pub use palette::{Blend, Gradient, Palette};
pub use scale::Scale;
pub use srgb::Srgb;
