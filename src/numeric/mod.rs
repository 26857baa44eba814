//! Number types: exact decimals, complex numbers and floatexp.

mod complex;
mod complex_vector;
mod decimal;
mod float_exp;

pub use complex::{Complex, ComplexExp};
pub use complex_vector::{ComplexVector, F64Vector};
pub use decimal::Decimal;
pub use float_exp::{FloatExp, power_of_two};
