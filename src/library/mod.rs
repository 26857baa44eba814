//! Bookmarks and the built-in gallery.
