//! Safe writing. A [`Preflight`] checks all of a command's paths before any is touched, and a
//! [`Draft`] gives a file its name only once it is complete.

mod draft;
mod identity;
mod leftovers;
mod preflight;

pub use crate::error::Role;
pub use draft::{Draft, names_beside, write_atomically};
pub use identity::is_same_file;
pub use leftovers::{is_draft, remove_abandoned_drafts};
pub use preflight::{Preflight, free_space};
