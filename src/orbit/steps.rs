//! The stored values of a reference orbit.

use crate::numeric::{Complex, WideComplex};

/// Values with a lower exponent are kept apart.
const LEAST_EXPONENT: i64 = -900;

/// Z₀ = 0, and then Z after each single step and after each skipped lap.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps {
    /// Zero stands for a value that is too small for an f64.
    pub values: Vec<Complex>,
    /// Those small values, by index.
    pub tiny: Vec<(usize, WideComplex)>,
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
    pub fn wide(&self, index: usize) -> WideComplex {
        if self.values[index] != Complex::ZERO {
            return self.values[index].into();
        }
        let found = self.tiny.binary_search_by_key(&index, |&(at, _)| at);
        found.map_or(WideComplex::ZERO, |found| self.tiny[found].1)
    }

    #[inline]
    pub fn push(&mut self, z: WideComplex) {
        let fits = z.exponent > LEAST_EXPONENT;
        if !fits && !z.is_zero() {
            self.tiny.push((self.values.len(), z));
        }
        self.values.push(if fits { z.to_complex() } else { Complex::ZERO });
    }
}
