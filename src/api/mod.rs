//! What the library offers to other programs, and what the command line is written on. All of it
//! stays supported, so it is small.

mod context;
mod control;
mod error;
mod findings;
mod image;
mod location;
mod request;

pub use context::Context;
pub use control::Control;
pub use error::Error;
pub use findings::{Minibrot, Report, Verdict};
pub use image::Image;
pub use location::Location;
pub use request::{Request, Search};
