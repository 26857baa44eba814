//! The state of eight points, and the moving of points between such packs.

use super::lanes::*;
use crate::engine::Checkpoint;
use crate::numeric::{Complex, ComplexExp};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use std::ops::Range;

/// An exponent of |dz/dz₁|² that marks a point as interior at the next review.
pub const INTERIOR_EXPONENT: f64 = -1e9;
const COLUMNS: usize = 31;
/// Every point takes the first columns along. The others are taken only if they are in use.
const KEPT_COLUMNS: Range<usize> = 0..12;
const DZ_DC_COLUMNS: Range<usize> = 12..15;
const BLA_COLUMNS: Range<usize> = 15..20;
const CHECKPOINT_COLUMNS: Range<usize> = 20..30;
const JULIA_COLUMNS: Range<usize> = 30..COLUMNS;
/// A pack with so many points is not worth filling.
const FULL_ENOUGH: u32 = 7;

/// Twin: `PackState` in `shaders/perturbation/kernel.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct PackState {
    pub delta: ComplexExpColumns,
    /// δc, in the lattice's scale.
    pub offset_re: Column,
    pub offset_im: Column,
    /// |dz/dz₁|², which falls towards zero inside the set.
    pub dz_dz1_squared: Column,
    pub dz_dz1_exponent: Column,
    /// Iterations done before the last rebase.
    pub count: Column,
    /// The point's place in its batch.
    pub index: Column,
    /// The [tolerance](super::super::budget::tolerance) of the point's error budget.
    pub tolerance: Column,
    /// How much of that budget is used, from 1 up. In the tower it is instead one plus the steps
    /// really taken there.
    pub budget_used: Column,
    /// The index of the point's level, while it is in the tower.
    pub level: Column,
    /// dz/dc times a pixel. It is kept only for details.
    pub dz_dc: ComplexExpColumns,
    /// What the exact first step from here gives.
    pub u: ComplexExpColumns,
    /// The greatest log₂ N_u and log₂ N_c that a BLA step from here may have.
    pub allowed_u: Column,
    pub allowed_c: Column,
    /// The last two checkpoints, if any are kept.
    pub newer: CheckpointColumns,
    pub older: CheckpointColumns,
    /// In a Julia set, the highest log₂|dz/dz₁|² that a review has seen.
    pub peak_growth: Column,
}

/// A [`Checkpoint`] for each lane.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CheckpointColumns {
    z: ComplexExpColumns,
    pub iteration: Column,
    growth: Column,
}

impl CheckpointColumns {
    #[inline(always)]
    pub fn set<S: Simd>(
        &mut self,
        mask: LaneMask<S>,
        z: ComplexExpLanes<S>,
        iteration: Real<S>,
        growth: Real<S>,
    ) {
        self.z.store(z.or(mask, self.z.load(growth.simd)));
        set(&mut self.iteration, mask, iteration);
        set(&mut self.growth, mask, growth);
    }

    #[inline(always)]
    pub fn copy<S: Simd>(&mut self, simd: S, mask: LaneMask<S>, from: &Self) {
        self.set(mask, from.z.load(simd), load(simd, &from.iteration), load(simd, &from.growth));
    }

    pub fn get(&self, lane: usize) -> Checkpoint {
        let mantissa = Complex::new(self.z.re[lane], self.z.im[lane]);
        Checkpoint {
            z: ComplexExp::new(mantissa, self.z.exponent[lane] as i64),
            iteration: self.iteration[lane] as u64,
            growth: self.growth[lane],
        }
    }
}

impl PackState {
    #[inline(always)]
    pub fn log2_dz_dz1_squared<S: Simd>(&self, simd: S) -> Real<S> {
        log2(load(simd, &self.dz_dz1_squared)) + load(simd, &self.dz_dz1_exponent)
    }

    /// Stores a new mantissa for |dz/dz₁|², and raises its exponent by `rise`.
    #[inline(always)]
    pub fn set_dz_dz1_squared<S: Simd>(&mut self, dz_dz1_squared: Real<S>, rise: Real<S>) {
        let shift = log2(dz_dz1_squared).floor();
        (dz_dz1_squared * exp2(-shift)).store_array(&mut self.dz_dz1_squared);
        (load(dz_dz1_squared.simd, &self.dz_dz1_exponent) + rise + shift)
            .store_array(&mut self.dz_dz1_exponent);
    }
}

pub struct Pack {
    pub state: Box<PackState>,
    /// The lanes that hold a point. The others hold anything, and are ignored.
    pub live: LaneSet,
    /// The lanes that the last kernel picked out.
    pub picked: LaneSet,
}

/// The lanes of a set, lowest first.
pub fn each_lane(mut lanes: LaneSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = lanes.trailing_zeros() as usize;
        lanes &= lanes.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    })
}

/// Moves points between packs, and keeps the empty ones to save allocating them again.
pub struct Spares {
    empty: Vec<Pack>,
    detail: bool,
    has_checkpoints: bool,
    is_julia_set: bool,
}

impl Spares {
    pub fn new(detail: bool, has_checkpoints: bool, is_julia_set: bool) -> Self {
        Self { empty: Vec::new(), detail, has_checkpoints, is_julia_set }
    }

    pub fn take(&mut self) -> Pack {
        let fresh = || Pack { state: bytemuck::zeroed_box(), live: 0, picked: 0 };
        self.empty.pop().unwrap_or_else(fresh)
    }

    /// Moves the picked points of `packs[from..]` to new packs at the end of `destination`.
    pub fn move_picked(&mut self, packs: &mut Vec<Pack>, from: usize, destination: &mut Vec<Pack>) {
        self.split::<false>(packs, from, destination);
    }

    /// Does the same for points that have been measured for a BLA step.
    pub fn move_measured(
        &mut self,
        packs: &mut Vec<Pack>,
        from: usize,
        destination: &mut Vec<Pack>,
    ) {
        self.split::<true>(packs, from, destination);
    }

    /// When a pack's points go different ways, the fewer are copied to a pack that gathers such
    /// points.
    fn split<const MEASURED: bool>(
        &mut self,
        packs: &mut Vec<Pack>,
        from: usize,
        destination: &mut Vec<Pack>,
    ) {
        let [mut staying, mut going] = [None, None];
        for at in (from..packs.len()).rev() {
            let Pack { live, picked, .. } = packs[at];
            if live == 0 {
                self.empty.push(packs.swap_remove(at));
            } else if 2 * picked.count_ones() > live.count_ones() {
                let mut pack = packs.swap_remove(at);
                self.gather::<MEASURED>(&mut pack, live & !picked, &mut staying, packs);
                destination.push(pack);
            } else if picked != 0 {
                self.gather::<MEASURED>(&mut packs[at], picked, &mut going, destination);
            }
        }
        packs.extend(staying);
        destination.extend(going);
    }

    #[inline(always)]
    fn gather<const MEASURED: bool>(
        &mut self,
        source: &mut Pack,
        lanes: LaneSet,
        open: &mut Option<Pack>,
        full: &mut Vec<Pack>,
    ) {
        for lane in each_lane(lanes) {
            let target = open.get_or_insert_with(|| self.take());
            self.move_lane::<MEASURED>(source, lane, target);
            full.extend(open.take_if(|pack| pack.live == LaneSet::MAX));
        }
    }

    /// Gathers the points of the thinly filled packs of `packs[from..]` into fewer.
    pub fn compact(&mut self, packs: &mut Vec<Pack>, from: usize) {
        let mut open: Option<usize> = None;
        let mut at = from;
        while at < packs.len() {
            if packs[at].live.count_ones() < FULL_ENOUGH {
                if let Some(earlier) = open {
                    let (before, rest) = packs.split_at_mut(at);
                    let target = &mut before[earlier];
                    let source = &mut rest[0];
                    if target.live.count_ones() < source.live.count_ones() {
                        std::mem::swap(target, source);
                    }
                    for lane in each_lane(source.live).take(target.live.count_zeros() as usize) {
                        self.move_lane::<false>(source, lane, target);
                    }
                }
                if packs[at].live == 0 {
                    self.empty.push(packs.swap_remove(at));
                    open = open.filter(|&earlier| packs[earlier].live != LaneSet::MAX);
                    continue;
                }
                open = Some(at);
            }
            at += 1;
        }
    }

    /// Moves a point to the first free lane of `target`.
    #[inline(always)]
    fn move_lane<const MEASURED: bool>(&self, source: &mut Pack, lane: usize, target: &mut Pack) {
        let lane = lane % LANES;
        let hole = target.live.trailing_ones() as usize % LANES;
        source.live &= !(1 << lane);
        target.live |= 1 << hole;
        let from: &[Column; COLUMNS] = bytemuck::cast_ref(&*source.state);
        let to: &mut [Column; COLUMNS] = bytemuck::cast_mut(&mut *target.state);
        let mut copy = |columns: Range<usize>| columns.for_each(|at| to[at][hole] = from[at][lane]);
        copy(KEPT_COLUMNS);
        if self.detail {
            copy(DZ_DC_COLUMNS);
        }
        if self.has_checkpoints {
            copy(CHECKPOINT_COLUMNS);
        }
        if self.is_julia_set {
            copy(JULIA_COLUMNS);
        }
        if MEASURED {
            copy(BLA_COLUMNS);
        }
    }
}
