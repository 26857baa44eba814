//! Builds the BLA table: a binary tree of steps along the reference orbit.
//!
//! A BLA step begins with one exact iteration, so it can start where Z is near zero. Those are the
//! very places that it cannot pass, since its nonlinearity grows as 1/|Z|. So the tree is cut at
//! the minima of |Z|, the lowest first, which makes its levels follow the orbit's nested periods.

use super::bla::{BlaMap, LOG2_UNEVEN_CUT, SERIES_TERMS, ratio};
use super::reference::{Leaf, Reference};
use crate::gpu::shader_struct;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use rayon::prelude::*;

/// The orbit is cut into leaves in stretches of this many stored values, side by side.
const STRETCH_STEPS: usize = 1 << 14;
/// Below this depth the tree is only halved, which bounds its height.
const UNEVEN_DEPTH: usize = 48;
/// Smaller subtrees are not worth handing to another thread.
const PARALLEL_LEAVES: usize = 256;

shader_struct! {
    /// One entry of the BLA table: a [`BlaMap`] in compact form, and its place in the tree.
    /// Twin: `shaders/perturbation/step.wesl`.
    #[derive(Debug)]
    pub struct BlaStep {
        /// The mantissas of Z at the start, and of the map's two coefficients.
        pub z: Complex,
        pub a: Complex,
        pub b: Complex,
        /// c₁, c₂, …, for `v = u·2^⌊log2_nonlinearity_u⌋`. They make small corrections, so f32 is
        /// enough.
        pub series: [[f32; 2]; SERIES_TERMS],
        pub z_exponent: i32,
        pub a_exponent: i32,
        pub b_exponent: i32,
        /// The longest step from where this one ends. Unless this is a leaf, its first half is the
        /// entry after it, and its second half is that entry's `next`.
        pub next: u32,
        /// log₂ of the nonlinearity bounds N_u and N_c.
        pub log2_nonlinearity_u: f32,
        pub log2_nonlinearity_c: f32,
        /// The iteration at which the step starts.
        pub iteration: u64,
        /// Where a leaf's single steps start among the stored values, and how many they are. The
        /// repeat of a prefix has none: a point that cannot take it is rebased, and so follows the
        /// prefix itself.
        pub first_step: u32,
        pub steps: u32,
        /// A lower bound on log₂|Z| at the stored values strictly inside the step.
        pub log2_min_z: f32,
        pub padding: u32,
    }
}

impl BlaStep {
    /// Stands for the exponent of zero. Sums of a few still fit an i32.
    pub const MIN_EXPONENT: i32 = -(1 << 28);

    /// Whether this is the entry after a tree, which holds its orbit's last value.
    #[inline]
    pub fn is_ending(&self) -> bool {
        self.next == 0
    }

    /// The map's `a` and `b`.
    #[inline]
    pub fn coefficients(&self) -> [ComplexExp; 2] {
        [(self.a, self.a_exponent), (self.b, self.b_exponent)]
            .map(|(mantissa, exponent)| ComplexExp { mantissa, exponent: exponent.into() })
    }

    fn new(reference: &Reference, from: &Cut, map: &BlaMap, next: usize) -> Self {
        let Leaf { start, end, prefix } = from.leaf;
        let z = reference.steps.get(start as usize);
        let exponent = |value: ComplexExp| value.exponent.max(Self::MIN_EXPONENT.into()) as i32;
        let log2 = |bound: FloatExp| bound.log2().max(f64::from(4 * Self::MIN_EXPONENT)) as f32;
        let log2_nonlinearity_u = log2(map.nonlinearity_u);
        let unit = FloatExp::new(1.0, log2_nonlinearity_u.floor() as i64);
        let per_v = ratio(ComplexExp::ONE * map.nonlinearity_u, unit);
        Self {
            series: map
                .series
                .stretched(per_v)
                .corrections()
                .map(|term| [term.re as f32, term.im as f32]),
            z: z.mantissa,
            a: map.a.mantissa,
            b: map.b.mantissa,
            z_exponent: exponent(z),
            a_exponent: exponent(map.a),
            b_exponent: exponent(map.b),
            next: next as u32,
            log2_nonlinearity_u,
            log2_nonlinearity_c: log2(map.nonlinearity_c),
            iteration: from.iteration,
            first_step: start,
            steps: if prefix.is_some() { 0 } else { end - start },
            log2_min_z: 0.0,
            padding: 0,
        }
    }
}

/// Where a leaf begins.
struct Cut {
    leaf: Leaf,
    iteration: u64,
    log2_z: f32,
}

/// Returns the tree in pre-order, followed by one entry that holds the last value.
pub fn build(reference: &Reference) -> Vec<BlaStep> {
    let last = reference.steps.last_index();
    let stretches = (0..last).into_par_iter().step_by(STRETCH_STEPS);
    let mut cuts: Vec<Cut> = stretches
        .flat_map_iter(|first| reference.leaves(first..last.min(first + STRETCH_STEPS)))
        .chain([Leaf { start: last as u32, end: last as u32, prefix: None }])
        .map(|leaf| {
            let log2_z = reference.steps.get(leaf.start as usize).norm().log2() as f32;
            Cut { leaf, iteration: 0, log2_z }
        })
        .collect();
    for at in 1..cuts.len() {
        cuts[at].iteration = cuts[at - 1].iteration + reference.iterations_in(cuts[at - 1].leaf);
    }
    let mut bla_table = bytemuck::zeroed_vec((2 * cuts.len() - 2).max(1));
    let (ending, tree) = bla_table.split_last_mut().expect("an orbit has at least one value");
    *ending = BlaStep::new(reference, &cuts[cuts.len() - 1], &BlaMap::of_steps(&[]), 0);
    if !tree.is_empty() {
        fill(reference, &cuts, tree, (0, 0));
    }
    bla_table
}

/// Writes the subtree over `cuts` to `tree`, which begins at entry `first` of the table, and
/// returns the map of its root.
fn fill(
    reference: &Reference,
    cuts: &[Cut],
    tree: &mut [BlaStep],
    (first, depth): (usize, usize),
) -> BlaMap {
    let map = if cuts.len() == 2 {
        reference.map_of(cuts[0].leaf)
    } else {
        let middle = if depth < UNEVEN_DEPTH { best_cut(cuts) } else { cuts.len() / 2 };
        let (left, right) = tree[1..].split_at_mut(2 * middle - 1);
        let depth = depth + 1;
        let mut left = || fill(reference, &cuts[..=middle], left, (first + 1, depth));
        let mut right = || fill(reference, &cuts[middle..], right, (first + 2 * middle, depth));
        let (left, right) =
            if cuts.len() > PARALLEL_LEAVES { rayon::join(left, right) } else { (left(), right()) };
        left.then(reference.steps.get(cuts[middle].leaf.start as usize), &right)
    };
    tree[0] = BlaStep::new(reference, &cuts[0], &map, first + tree.len());
    tree[0].log2_min_z = log2_min_inside(reference, cuts, tree);
    map
}

/// Computes [`BlaStep::log2_min_z`] for the root of `tree`, once the rest of it is written.
fn log2_min_inside(reference: &Reference, cuts: &[Cut], tree: &[BlaStep]) -> f32 {
    let lowest = match tree {
        [whole, left, ..] => {
            // A subtree's entries are one fewer than twice its leaves.
            let entries = tree.len() - (whole.next - left.next) as usize;
            cuts[entries / 2].log2_z.min(left.log2_min_z).min(tree[entries].log2_min_z)
        }
        _ => {
            let Leaf { start, end, .. } = cuts[0].leaf;
            let inside = reference.steps.values[start as usize + 1..end as usize].iter();
            0.5 * inside.map(|z| z.norm_squared()).fold(f64::MAX, f64::min).log2() as f32
        }
    };
    lowest.next_down()
}

/// Chooses the cut with the lowest |Z|, preferring one near the middle.
fn best_cut(cuts: &[Cut]) -> usize {
    let half = (cuts.len() - 1) as f32 / 2.0;
    let cost = |at: usize| cuts[at].log2_z + LOG2_UNEVEN_CUT * ((at as f32 - half) / half).abs();
    (1..cuts.len() - 1).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1)
}
