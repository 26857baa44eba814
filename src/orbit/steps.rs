//! The stored values of a reference orbit.

use crate::numeric::{Complex, ComplexExp};

/// Values with this exponent or a lower one are kept as floatexp.
const MIN_EXPONENT: i64 = -900;

/// Z₀ = 0, and then Z after each single step and after each repeat of a prefix.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps {
    /// Zero stands for a value that is too small for an f64.
    pub values: Vec<Complex>,
    /// Those small values, each with its index, in order.
    pub tiny: Vec<(usize, ComplexExp)>,
}

impl Default for Steps {
    fn default() -> Self {
        Self { values: vec![Complex::ZERO], tiny: Vec::new() }
    }
}

impl Steps {
    pub fn last_index(&self) -> usize {
        self.values.len() - 1
    }

    #[inline]
    pub fn get(&self, index: usize) -> ComplexExp {
        if self.values[index] != Complex::ZERO {
            return self.values[index].into();
        }
        let found = self.tiny.binary_search_by_key(&index, |&(at, _)| at);
        found.map_or(ComplexExp::ZERO, |found| self.tiny[found].1)
    }

    #[inline]
    pub fn push(&mut self, z: ComplexExp) {
        let fits = z.exponent > MIN_EXPONENT;
        if !fits && !z.is_zero() {
            self.tiny.push((self.values.len(), z));
        }
        self.values.push(if fits { z.to_complex() } else { Complex::ZERO });
    }
}
