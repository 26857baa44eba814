//! Each program's format: what its keys mean, and its defaults. Most are described as a
//! [`program::Program`].

pub mod fractadyne;
pub mod fractal_shark;
pub mod fractint;
pub mod fractint_colour;
pub mod fraktaler;
pub mod imagina;
pub mod kalles;
pub mod kalles_colour;
pub mod links;
pub mod manpwin;
pub mod mdz;
pub mod native;
pub mod program;
pub mod rust_fractal;
pub mod simple;
pub mod ultra_fractal;
pub mod xaos;
