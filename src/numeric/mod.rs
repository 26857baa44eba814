//! Number types: exact decimals, and floats with a wide exponent.

mod complex;
mod decimal;
mod wide;

pub use complex::{Complex, WideComplex};
pub use decimal::Decimal;
pub use wide::{Wide, power_of_two};
