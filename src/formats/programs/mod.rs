//! One file for each program's format: what its keys mean, and its defaults.

pub mod deep_drill;
pub mod fractadyne;
pub mod fractal_shark;
pub mod fractint;
pub mod fractint_colour;
pub mod fraktaler;
pub mod imagina;
pub mod kalles;
pub mod kalles_colour;
pub mod links;
pub mod mdz;
pub mod native;
pub mod rust_fractal;
pub mod super_fractal_thing;
pub mod ultra_fractal;
pub mod xaos;
