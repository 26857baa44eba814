//! Coordinates as people write them in posts.
//!
//! Programs differ in what they mean by a zoom, a size and an axis, and in how they name a formula.
//! So text that Hadal cannot account for in full may be of a program that it does not know, and is
//! refused. `appearance` refuses what is laid out as a program's file, `groups` and `tokens` find the
//! numbers, `scanner` pairs them with their labels, `parts` picks among them, and `reader` puts the location
//! together and refuses whatever is left over.

mod appearance;
mod groups;
mod parts;
pub mod reader;
pub mod scanner;
mod tokens;
