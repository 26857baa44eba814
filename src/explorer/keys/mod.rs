//! The commands, and the keys that are bound to them.

mod commands;
mod keymap;
mod table;

pub use commands::{Command, Dock, Held, Panel};
pub use keymap::{Keymap, spell};
pub use table::{Group, MENUS, MenuItem, item_of, menu_items};
