//! The explorer. Only `window` knows about winit: tests and benchmarks drive the rest without one.
//!
//! `docs/internals/window.md` follows a key press from here to the screen.

pub mod actions;
mod app;
mod autosave;
pub mod canvas;
mod colour_edits;
mod drawing;
pub mod exports;
mod frame_loop;
mod julia;
pub mod keys;
mod layout;
mod morphing;
pub mod navigation;
mod notices;
mod panels;
mod persistence;
mod readout;
mod session;
pub mod settings;
mod steering;
mod studio;
mod theme;
mod thumbnails;
mod tour;
mod user_library;
pub mod window;
mod wording;
mod workers;
mod workspace;

pub use app::Explorer;
pub use frame_loop::FrameLoop;
pub use session::{Session, Start};
pub use theme::install as install_theme;
pub use workspace::Quitting;
