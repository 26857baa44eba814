//! The skip table: a binary tree of jumps along the reference orbit, each with its [`Map`].
//!
//! Because a jump's first step is exact, it can start where Z is near zero, and those are the very
//! places that it cannot pass. So the tree is cut at the orbit's dips, the deepest first, which
//! makes its levels follow the nested periods.

use super::leaves::UNEVEN_OCTAVES;
use super::map::{Map, ratio};
use super::reference::{Leaf, Reference};
use super::series::SERIES_TERMS;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// The orbit is cut into leaves in stretches of this many stored values, side by side.
const STRETCH_STEPS: usize = 1 << 14;
/// Below this depth the tree is only halved, which bounds its height.
const UNEVEN_DEPTH: usize = 48;
/// Smaller subtrees are not worth handing to another thread.
const PARALLEL_LEAVES: usize = 256;

/// Twin: `shaders/perturbation/table.wesl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Jump {
    /// The mantissas of Z at the start, and of the two coefficients.
    pub z: Complex,
    pub a: Complex,
    pub b: Complex,
    /// c₁, c₂, …, for `v = u·2^⌊strain_u⌋`. They are small corrections, so f32 is enough.
    pub series: [[f32; 2]; SERIES_TERMS],
    pub z_exponent: i32,
    pub a_exponent: i32,
    pub b_exponent: i32,
    /// The longest jump from where this one lands. The first half of this one, unless it is a
    /// leaf, is the entry after it.
    pub next: u32,
    /// log₂ of the strains. The relative error is about `(2^strain_u·|u|)⁵ + 2^strain_c·|δc|`.
    pub strain_u: f32,
    pub strain_c: f32,
    /// The iteration at which the jump starts.
    pub iteration: u64,
    /// Where a leaf's single steps start among the stored ones, and how many they are. The repeat
    /// of a lap has none: a point that cannot jump it is rebased, and follows the lap itself.
    pub first_step: u32,
    pub steps: u32,
    /// No more than log₂|Z| at any stored value inside the jump, its ends apart.
    pub lowest: f32,
    pub padding: u32,
}

impl Jump {
    /// Stands for the exponent of zero; sums of a few still fit an i32.
    pub const MIN_EXPONENT: i32 = -(1 << 28);

    fn new(reference: &Reference, from: &Cut, map: &Map, next: usize) -> Self {
        let Leaf { start, end, lap } = from.leaf;
        let z = reference.steps.wide(start as usize);
        let exponent = |value: ComplexExp| value.exponent.max(Self::MIN_EXPONENT.into()) as i32;
        let octaves =
            |strain: FloatExp| strain.log2().max(f64::from(4 * Self::MIN_EXPONENT)) as f32;
        let strain_u = octaves(map.strain_u);
        let per_v =
            ratio(ComplexExp::ONE * map.strain_u, FloatExp::new(1.0, strain_u.floor() as i64));
        Self {
            series: map
                .series
                .stretched(per_v)
                .corrections()
                .map(|it| [it.re as f32, it.im as f32]),
            z: z.mantissa,
            a: map.a.mantissa,
            b: map.b.mantissa,
            z_exponent: exponent(z),
            a_exponent: exponent(map.a),
            b_exponent: exponent(map.b),
            next: next as u32,
            strain_u,
            strain_c: octaves(map.strain_c),
            iteration: from.iteration,
            first_step: start,
            steps: if lap.is_some() { 0 } else { end - start },
            lowest: 0.0,
            padding: 0,
        }
    }
}

/// Where a leaf begins.
struct Cut {
    leaf: Leaf,
    iteration: u64,
    /// log₂|Z|.
    height: f32,
}

/// The tree in pre-order, then one entry that holds the last value. Also the whole maps of the
/// jumps from Z₀, which are its first entries.
pub fn table(reference: &Reference) -> (Vec<Jump>, Vec<Map>) {
    let last = reference.steps.last_index();
    let stretches = (0..last).into_par_iter().step_by(STRETCH_STEPS);
    let mut cuts: Vec<Cut> = stretches
        .flat_map_iter(|first| reference.leaves(first..last.min(first + STRETCH_STEPS)))
        .chain([Leaf { start: last as u32, end: last as u32, lap: None }])
        .map(|leaf| {
            let height = reference.steps.wide(leaf.start as usize).norm().log2() as f32;
            Cut { leaf, iteration: 0, height }
        })
        .collect();
    for at in 1..cuts.len() {
        cuts[at].iteration = cuts[at - 1].iteration + reference.iterations_in(cuts[at - 1].leaf);
    }
    let mut jumps = bytemuck::zeroed_vec(2 * cuts.len() - 2);
    let (ending, tree) = jumps.split_last_mut().expect("an orbit has at least one step");
    *ending = Jump::new(reference, &cuts[cuts.len() - 1], &Map::of_steps(&[]), 0);
    let mut from_zero = Vec::new();
    fill(reference, &cuts, tree, (0, 0), Some(&mut from_zero));
    from_zero.reverse();
    (jumps, from_zero)
}

/// Writes the subtree over `cuts` to `tree`, which begins at entry `first` of the table.
fn fill(
    reference: &Reference,
    cuts: &[Cut],
    tree: &mut [Jump],
    (first, depth): (usize, usize),
    mut from_zero: Option<&mut Vec<Map>>,
) -> Map {
    let map = if cuts.len() == 2 {
        reference.map_of(cuts[0].leaf)
    } else {
        let middle = if depth < UNEVEN_DEPTH { best_cut(cuts) } else { cuts.len() / 2 };
        let (left, right) = tree[1..].split_at_mut(2 * middle - 1);
        let (from_zero, depth) = (from_zero.as_deref_mut(), depth + 1);
        let left = || fill(reference, &cuts[..=middle], left, (first + 1, depth), from_zero);
        let mut right =
            || fill(reference, &cuts[middle..], right, (first + 2 * middle, depth), None);
        let (left, right) =
            if cuts.len() > PARALLEL_LEAVES { rayon::join(left, right) } else { (left(), right()) };
        left.then(reference.steps.wide(cuts[middle].leaf.start as usize), &right)
    };
    tree[0] = Jump::new(reference, &cuts[0], &map, first + tree.len());
    tree[0].lowest = lowest_inside(reference, cuts, tree);
    if let Some(maps) = from_zero {
        maps.push(map);
    }
    map
}

/// For [`Jump::lowest`], once the rest of `tree` is written.
fn lowest_inside(reference: &Reference, cuts: &[Cut], tree: &[Jump]) -> f32 {
    let lowest = match tree {
        [whole, left, ..] => {
            // A subtree's entries are one fewer than twice its leaves.
            let entries = tree.len() - (whole.next - left.next) as usize;
            cuts[entries / 2].height.min(left.lowest).min(tree[entries].lowest)
        }
        _ => {
            let Leaf { start, end, .. } = cuts[0].leaf;
            let inside = reference.steps.values[start as usize + 1..end as usize].iter();
            0.5 * inside.map(|z| z.norm_squared()).fold(f64::MAX, f64::min).log2() as f32
        }
    };
    lowest.next_down()
}

/// The deepest dip, preferring one near the middle.
fn best_cut(cuts: &[Cut]) -> usize {
    let half = (cuts.len() - 1) as f32 / 2.0;
    let cost = |at: usize| cuts[at].height + UNEVEN_OCTAVES * ((at as f32 - half) / half).abs();
    (1..cuts.len() - 1).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1)
}
