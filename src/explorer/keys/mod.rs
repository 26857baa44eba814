//! The commands, and the keys that are bound to them.

mod commands;
mod keymap;
mod table;

pub use commands::{Command, Held, Panel};
pub use keymap::{Keymap, spell};
pub use table::{MENUS, MenuItem, menu_items};
