//! Hadal renders the Mandelbrot set at any depth, on the GPU or the CPU.

// Each module imports only from those above it.
mod error;

mod control;

mod files;

mod user_folder;

mod numeric;

mod view;

mod gpu;

mod orbit;

mod engine;

mod render;

mod colour;

mod formats;

mod export;

mod library;

mod explorer;

mod cli;

/// The insides, for Hadal's own binary, tests and benchmarks. Any release may change them.
#[doc(hidden)]
pub mod unsupported {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(
        error, control, numeric, view, gpu, orbit, engine, render, colour, files, formats, export,
        library, explorer, cli
    );
}
