//! Hadal renders the Mandelbrot set at any depth, on the GPU or the CPU.
//!
//! ```
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("spiral.png");
//! use hadal::Location;
//!
//! // Or `Location::open("place.kfr")`.
//! let location = Location::new("0", "1", "1e500")?.with_iterations(5000);
//! let image = location.render(320, 180)?;
//! assert_eq!(image.rgb().len(), 320 * 180 * 3);
//! image.save_png(path)?;
//! # Ok::<(), hadal::Error>(())
//! ```
//!
//! What is documented here keeps working in every later release.

// Each module imports only from those above it.
mod error;

mod threads;

mod priority;

mod control;

mod platform;

mod files;

mod stored;

mod user_folder;

mod memory;

mod numeric;

mod view;

mod gpu;

mod orbit;

mod engine;

mod render;

mod discover;

mod colour;

mod formats;

mod export;

mod library;

mod explorer;

mod cli;

mod api;

pub use api::{Error, Image, Location};

/// The insides, for Hadal's own binary, tests and benchmarks. Any release may change them.
#[doc(hidden)]
pub mod unsupported {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(
        error, priority, control, numeric, view, gpu, orbit, engine, render, discover, colour,
        files, stored, threads, formats, export, library, explorer, cli
    );
    pub use crate::user_folder::cache_folder;
}
