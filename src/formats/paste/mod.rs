//! Coordinates as people write them in posts. `tokens` finds the numbers, `scanner` pairs them
//! with their labels, `parts` picks among them, and `reader` puts the location together.

pub mod parts;
pub mod reader;
pub mod scanner;
mod tokens;
