//! The commands, and the keys that are bound to them.

mod actions;
mod keymap;
mod table;

pub use actions::{Action, Held, Panel};
pub use keymap::{Keymap, spell};
pub use table::{Command, Group, TABLE, commands};
