//! Hadal renders the Mandelbrot set at any depth, on the GPU or the CPU.
//!
//! A [`Location`] is a place, and makes a plain picture by itself:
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
//! A [`Context`] owns the GPU, the threads and any cache. It renders, exports and verifies a
//! [`Request`], and finds minibrots. Another thread can watch and cancel it through a [`Control`].
//!
//! ```
//! use hadal::{Context, Control, Location, Request};
//!
//! let location = Location::new("-0.745", "0.113", "200")?.with_look("gilt")?;
//! let request = Request::new(&location, 64, 36).with_samples(4).with_counts();
//! let image = Context::new().render(&request, &Control::new())?;
//! assert_eq!(image.counts().len(), 64 * 36);
//! # Ok::<(), hadal::Error>(())
//! ```
//!
//! The default feature, `app`, is the window and the command line. Without it Hadal reads no
//! environment variable, and writes only what its caller names.
//!
//! What is documented here keeps working in every later release.

// The application uses parts of the renderer that the library's interface does not.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

// Each module imports only from those above it.
mod error;

mod threads;

mod priority;

mod control;

mod platform;

mod files;

mod stored;

mod memory;

mod numeric;

mod view;

mod gpu;

mod orbit;

mod engine;

mod colour;

mod render;

mod formats;

mod export;

mod api;

#[cfg(feature = "app")]
mod discover;

#[cfg(feature = "app")]
mod user_folder;

#[cfg(feature = "app")]
mod library;

#[cfg(feature = "app")]
mod explorer;

#[cfg(feature = "app")]
mod cli;

#[doc(hidden)]
pub mod unsupported;

pub use api::{
    Context, Control, Error, Image, Location, Minibrot, Report, Request, Search, Verdict,
};
pub use control::Progress;
pub use error::Error as Cause;
pub use render::verify::{Doubt, Outcome};
pub use render::{DeviceChoice as Device, EngineChoice as Engine};

/// The details of each [`Cause`]. A later release may add to them.
pub mod cause {
    pub use crate::error::{
        ColourError, EngineError, ExportError, FormatError, GpuError, NumberError, OrbitError,
        PathError, RenderError, StoredError, ViewError,
    };
}
