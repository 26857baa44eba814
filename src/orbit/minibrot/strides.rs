//! Linear maps that take a point over many steps of the centre's orbit at once (bilinear
//! approximation), in a binary tree that grows with the orbit.

use crate::numeric::{ComplexExp, FloatExp};
use rayon::prelude::*;

const LEAF_STEPS: usize = 16;
/// Stands for |z| = 0, and is below anything that an orbit can tell from it.
const TINY: FloatExp = FloatExp { mantissa: 1.0, exponent: -(1 << 24) };

/// `δ ← a·δ + b·δc`. With `s = |δ| + drive·|δc|`, each δ on the way is at most `s·strain` of the
/// centre's value there. While that is small, the error is as from moving the first δ by at most
/// `2·s²·strain`.
#[derive(Clone, Copy)]
pub struct Stride {
    pub steps: usize,
    pub a: ComplexExp,
    pub b: ComplexExp,
    /// |a|, but never zero.
    pub gain: FloatExp,
    pub drive: FloatExp,
    pub strain: FloatExp,
}

impl Stride {
    #[inline(always)]
    fn single(z: ComplexExp) -> Self {
        let a = z * 2.0;
        let gain = if a.is_zero() { TINY } else { a.norm() };
        Self {
            steps: 1,
            a,
            b: ComplexExp::ONE,
            gain,
            drive: FloatExp::ZERO,
            strain: FloatExp::ONE / gain,
        }
    }

    #[inline(always)]
    fn then(self, next: Self) -> Self {
        Self {
            steps: self.steps + next.steps,
            a: next.a * self.a,
            b: next.a * self.b + next.b,
            gain: self.gain * next.gain,
            drive: self.drive.max((self.b.norm() + next.drive) / self.gain),
            strain: self.strain + self.gain * next.strain,
        }
    }
}

/// The leaves, from z₁ on, and then their pairs, and so on.
#[derive(Default)]
pub struct Strides(Vec<Vec<Stride>>);

impl Strides {
    /// Adds those that now fit the orbit.
    pub fn extend(&mut self, orbit: &[ComplexExp]) {
        let leaves = (orbit.len() - 2) / LEAF_STEPS;
        if leaves == 0 {
            return;
        }
        self.0.resize(leaves.ilog2() as usize + 1, Vec::new());
        let fresh = &orbit[1..orbit.len() - 1][self.0[0].len() * LEAF_STEPS..];
        let leaf = |values: &[ComplexExp]| {
            values[1..]
                .iter()
                .fold(Stride::single(values[0]), |stride, &z| stride.then(Stride::single(z)))
        };
        self.0[0].par_extend(fresh.par_chunks_exact(LEAF_STEPS).with_min_len(256).map(leaf));
        for level in 1..self.0.len() {
            let [halves, wholes] = &mut self.0[level - 1..=level] else { unreachable!() };
            wholes.extend(
                halves[2 * wholes.len()..].chunks_exact(2).map(|pair| pair[0].then(pair[1])),
            );
        }
    }

    /// Those that start at `index`, the shortest first.
    #[inline(always)]
    pub fn starting_at(&self, index: usize) -> impl Iterator<Item = &Stride> {
        let offset = index.wrapping_sub(1);
        let levels = (offset.trailing_zeros() + 1).saturating_sub(LEAF_STEPS.ilog2());
        let levels = self.0.iter().take(levels as usize).enumerate();
        levels.map_while(move |(level, strides)| strides.get((offset / LEAF_STEPS) >> level))
    }
}
