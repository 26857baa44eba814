//! Bookmarks and the built-in gallery.

pub mod gallery;
