//! Checks a picture's samples against direct iteration.

mod direct;
mod selection;
mod tally;
mod verdict;
mod verifier;

pub use verdict::{Doubt, HigherLimit, Outcome, Verdict};
pub use verifier::{DEFAULT_BUDGET, Verifier, verify};
