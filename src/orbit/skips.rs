//! The skip table: a binary tree of jumps along the reference orbit.
//!
//! A jump takes one exact step, `u = δ(2Z + δ)`, and the rest as a short series in u:
//! `δ ← a·u·(1 + c₁v + c₂v² + …) + b·δc`, where v is u times a power of two. Because the first step
//! is exact, a jump can start where Z is near zero, and those are the very places that it cannot
//! pass. So the tree is cut at the orbit's dips, the deepest first, which makes its levels follow
//! the nested periods.
//!
//! A jump's *strain* sums `|δₖ / 2Zₖ|` over the steps inside it, per unit of u or of δc. The series
//! is bounded by the geometric one in strain × |u|, so the first term left out bounds its error.

use super::reference::Reference;
use super::series::{SERIES_TERMS, Series};
use crate::numeric::{Complex, Wide, WideComplex};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

/// The longest leaf. A point that cannot take a leaf's jump takes its steps one by one.
pub const LEAF_STEPS: usize = 32;
/// With this little strain and shrinkage, a point that cannot jump a leaf has a δ so large that
/// even two f32 limbs hold it without an exponent.
const LEAF_STRAIN: f64 = (1u64 << 36) as f64;
const LEAF_SHRINKAGE: f64 = 1.0 / (1u64 << 16) as f64;
/// The orbit is cut into leaves in stretches of this length, side by side.
const STRETCH_STEPS: usize = 1 << 14;
/// How many octaves deeper a dip must be to be worth an uneven cut.
const UNEVEN_OCTAVES: f32 = 4.0;
/// Below this depth the tree is only halved, which bounds its height.
const UNEVEN_DEPTH: usize = 48;

/// Twin: `shaders/perturbation/table.wesl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Jump {
    /// The mantissas of Z at the start, and of the two coefficients.
    pub z: Complex,
    pub a: Complex,
    pub b: Complex,
    /// c₁, c₂, …, for `v = u·2^⌊strain_u⌋`.
    pub series: [[f32; 2]; SERIES_TERMS],
    pub z_exponent: i32,
    pub a_exponent: i32,
    pub b_exponent: i32,
    /// The index in the orbit at which the jump starts.
    pub start: u32,
    /// log₂ of the strains. The relative error is about `(2^strain_u·|u|)⁵ + 2^strain_c·|δc|`.
    pub strain_u: f32,
    pub strain_c: f32,
    /// The longest jump from where this one lands. The first half of this one, unless it is a
    /// leaf, is the entry after it.
    pub next: u32,
    pub end: u32,
}

impl Jump {
    /// Stands for the exponent of zero; sums of a few still fit an i32.
    pub const LEAST_EXPONENT: i32 = -(1 << 28);

    fn new(reference: &Reference, start: usize, end: usize, map: &Map, next: usize) -> Self {
        let z = reference.wide_step(start);
        let exponent = |value: WideComplex| value.exponent.max(Self::LEAST_EXPONENT.into()) as i32;
        let octaves = |strain: Wide| strain.log2().max(f64::from(4 * Self::LEAST_EXPONENT)) as f32;
        let strain_u = octaves(map.strain_u);
        let per_v = ratio(WideComplex::ONE * map.strain_u, Wide::new(1.0, strain_u.floor() as i64));
        Self {
            series: map.series.stretched(per_v).corrections(),
            z: z.mantissa,
            a: map.a.mantissa,
            b: map.b.mantissa,
            z_exponent: exponent(z),
            a_exponent: exponent(map.a),
            b_exponent: exponent(map.b),
            start: start as u32,
            strain_u,
            strain_c: octaves(map.strain_c),
            next: next as u32,
            end: end as u32,
        }
    }
}

/// A jump's coefficients, while the table is built.
struct Map {
    a: WideComplex,
    b: WideComplex,
    /// In `strain_u × u`, so that no coefficient exceeds 1.
    series: Series,
    strain_u: Wide,
    strain_c: Wide,
}

impl Map {
    /// The first step, then one from each of `inside`.
    fn leaf(inside: &[Complex]) -> Self {
        let (mut a, mut b, mut strain_u, mut strain_c) = (Complex::ONE, Complex::ONE, 0.0, 0.0);
        let mut series = Series::IDENTITY;
        for &z in inside {
            let factor = z * 2.0;
            let nearness = factor.norm_squared().recip();
            series = series.bent(a * factor.conjugate() * nearness);
            strain_u += (a.norm_squared() * nearness).sqrt();
            strain_c += (b.norm_squared() * nearness).sqrt();
            (a, b) = (factor * a, factor * b + Complex::ONE);
        }
        let (strain_u, strain_c) = (strain_u.into(), strain_c.into());
        let series = series.stretched(ratio(WideComplex::ONE, strain_u));
        Self { a: a.into(), b: b.into(), series, strain_u, strain_c }
    }

    /// This jump, then `second`, which starts from `z`.
    fn then(&self, z: WideComplex, second: &Self) -> Self {
        let factor = z * 2.0;
        let strain = Wide::ONE / factor.norm() + factor.norm() * second.strain_u;
        let strain_u = self.strain_u + self.a.norm() * strain;
        let first = self.series.stretched(ratio(WideComplex::ONE * self.strain_u, strain_u));
        let last = second.series.stretched(ratio(factor * self.a * second.strain_u, strain_u));
        let onward = second.a * factor;
        Self {
            a: onward * self.a,
            b: onward * self.b + second.b,
            series: first.bent(ratio(self.a / factor, strain_u)).then(last),
            strain_u,
            strain_c: self.strain_c + self.b.norm() * strain + second.strain_c,
        }
    }
}

/// `part / strain`; zero for a jump of one step, which has no strain and no series.
fn ratio(part: WideComplex, strain: Wide) -> Complex {
    if strain.is_zero() { Complex::ZERO } else { (part * (Wide::ONE / strain)).to_complex() }
}

/// Where one leaf ends and the next begins.
struct Cut {
    index: usize,
    /// log₂|Z|.
    height: f32,
}

pub fn table(reference: &Reference) -> Vec<Jump> {
    let last = reference.steps.len() - 1;
    let leaf_ends = |first: usize| {
        let steps = &reference.steps[..=last.min(first + STRETCH_STEPS)];
        let after = move |&start: &usize| (start + 1 < steps.len()).then(|| leaf_end(steps, start));
        std::iter::successors(Some(first), after).skip(1)
    };
    let stretches = (0..last).into_par_iter().step_by(STRETCH_STEPS);
    let cuts: Vec<Cut> = rayon::iter::once(0)
        .chain(stretches.flat_map_iter(leaf_ends))
        .map(|index| Cut { index, height: reference.wide_step(index).norm().log2() as f32 })
        .collect();
    let mut jumps = vec![Jump::zeroed(); 2 * cuts.len() - 2];
    let (ending, tree) = jumps.split_last_mut().expect("an orbit has at least one step");
    *ending = Jump::new(reference, last, last, &Map::leaf(&[]), 0);
    fill(reference, &cuts, tree, 0, 0);
    jumps
}

/// Goes as far as a leaf may, then back to the best dip.
fn leaf_end(steps: &[Complex], start: usize) -> usize {
    let (mut growth, mut strain) = (1.0, 0.0);
    let (mut furthest, last) = (start + 1, (start + LEAF_STEPS).min(steps.len() - 1));
    while furthest < last {
        let factor = 2.0 * steps[furthest].norm();
        strain += growth / factor;
        growth *= factor;
        if strain > LEAF_STRAIN || growth < LEAF_SHRINKAGE {
            break;
        }
        furthest += 1;
    }
    if furthest == steps.len() - 1 {
        return furthest;
    }
    let late = furthest - (furthest - start) / 4;
    let penalty = f64::from(2.0 * UNEVEN_OCTAVES).exp2();
    let cost = |end: usize| steps[end].norm_squared() * if end < late { penalty } else { 1.0 };
    (start + 1..=furthest).rev().min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(furthest)
}

/// Writes the subtree over `cuts` to `tree`, which begins at entry `first` of the table.
fn fill(reference: &Reference, cuts: &[Cut], tree: &mut [Jump], first: usize, depth: usize) -> Map {
    let (start, end) = (cuts[0].index, cuts[cuts.len() - 1].index);
    let map = if cuts.len() == 2 {
        Map::leaf(&reference.steps[start + 1..end])
    } else {
        let middle = if depth < UNEVEN_DEPTH { best_cut(cuts) } else { cuts.len() / 2 };
        let (left, right) = tree[1..].split_at_mut(2 * middle - 1);
        let mut left = || fill(reference, &cuts[..=middle], left, first + 1, depth + 1);
        let mut right = || fill(reference, &cuts[middle..], right, first + 2 * middle, depth + 1);
        let (left, right) =
            if cuts.len() > 1024 { rayon::join(left, right) } else { (left(), right()) };
        left.then(reference.wide_step(cuts[middle].index), &right)
    };
    tree[0] = Jump::new(reference, start, end, &map, first + tree.len());
    map
}

/// The deepest dip, preferring one near the middle.
fn best_cut(cuts: &[Cut]) -> usize {
    let half = (cuts.len() - 1) as f32 / 2.0;
    let cost = |at: usize| cuts[at].height + UNEVEN_OCTAVES * ((at as f32 - half) / half).abs();
    (1..cuts.len() - 1).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1)
}
