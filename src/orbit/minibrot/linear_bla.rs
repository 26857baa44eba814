//! Plain bilinear approximation along the centre's orbit, in a binary tree that grows with the
//! orbit. Unlike the renderer's BLA table, it can be used before the orbit has ended.

use crate::numeric::{ComplexExp, FloatExp};
use rayon::prelude::*;

const LEAF_STEPS: usize = 16;
/// Stands for |z| = 0, and is below anything that an orbit can tell from it.
const TINY: FloatExp = FloatExp { mantissa: 1.0, exponent: -(1 << 24) };

/// The map `δ ← a·δ + b·δc`.
///
/// Let aₖ and bₖ be its coefficients up to step k, and `s = |δ| + offset_weight·|δc|`. Then |δₖ| is
/// at most |aₖ|·s. Leaving out δₖ² has the same effect as moving the first δ by δₖ² / aₖ₊₁, which
/// is at most `s²·|aₖ / 2Zₖ|`. The sum of those is `s²·nonlinearity`. While that is far below s,
/// twice as much also covers the errors' own effect on δₖ.
#[derive(Clone, Copy)]
pub struct LinearBla {
    pub steps: usize,
    pub a: ComplexExp,
    pub b: ComplexExp,
    /// |a|, but never zero.
    pub a_norm: FloatExp,
    /// The greatest |bₖ / aₖ|.
    pub offset_weight: FloatExp,
    /// `Σ|aₖ / 2Zₖ|`.
    pub nonlinearity: FloatExp,
}

impl LinearBla {
    #[inline(always)]
    fn single(z: ComplexExp) -> Self {
        let a = z * 2.0;
        let a_norm = if a.is_zero() { TINY } else { a.norm() };
        Self {
            steps: 1,
            a,
            b: ComplexExp::ONE,
            a_norm,
            offset_weight: FloatExp::ZERO,
            nonlinearity: FloatExp::ONE / a_norm,
        }
    }

    #[inline(always)]
    fn then(self, next: Self) -> Self {
        Self {
            steps: self.steps + next.steps,
            a: next.a * self.a,
            b: next.a * self.b + next.b,
            a_norm: self.a_norm * next.a_norm,
            offset_weight: self
                .offset_weight
                .max((self.b.norm() + next.offset_weight) / self.a_norm),
            nonlinearity: self.nonlinearity + self.a_norm * next.nonlinearity,
        }
    }
}

/// The levels of the tree: the leaves, from z₁ on, and then their pairs, and so on.
#[derive(Default)]
pub struct LinearBlaTable(Vec<Vec<LinearBla>>);

impl LinearBlaTable {
    /// Adds the steps that now fit the orbit.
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
                .fold(LinearBla::single(values[0]), |bla, &z| bla.then(LinearBla::single(z)))
        };
        self.0[0].par_extend(fresh.par_chunks_exact(LEAF_STEPS).with_min_len(256).map(leaf));
        for level in 1..self.0.len() {
            let [halves, wholes] = &mut self.0[level - 1..=level] else { unreachable!() };
            wholes.extend(
                halves[2 * wholes.len()..].chunks_exact(2).map(|pair| pair[0].then(pair[1])),
            );
        }
    }

    /// The steps that start at `index`, the shortest first.
    #[inline(always)]
    pub fn starting_at(&self, index: usize) -> impl Iterator<Item = &LinearBla> {
        let offset = index.wrapping_sub(1);
        let levels = (offset.trailing_zeros() + 1).saturating_sub(LEAF_STEPS.ilog2());
        let levels = self.0.iter().take(levels as usize).enumerate();
        levels.map_while(move |(level, steps)| steps.get((offset / LEAF_STEPS) >> level))
    }
}
