//! The state of eight points, and the moving of points between such packs.

use super::lanes::*;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use std::ops::Range;

const COLUMNS: usize = 19;
/// The first columns, which every point takes along; then those of its slope, and of a jump.
const KEPT_COLUMNS: Range<usize> = 0..11;
const SLOPE_COLUMNS: Range<usize> = 11..14;
const JUMP_COLUMNS: Range<usize> = 14..COLUMNS;
/// A pack with so many points is not worth filling.
const FULL_ENOUGH: u32 = 7;

/// Twin: `State` in `shaders/perturbation/kernel.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct State {
    pub delta: WideColumns,
    /// δc, in the lattice's scale.
    pub offset_re: Column,
    pub offset_im: Column,
    /// |dz/dz₁|², which falls towards zero inside the set.
    pub gain: Column,
    pub gain_exponent: Column,
    /// Iterations done before the last rebase.
    pub count: Column,
    /// The point's place in its batch.
    pub index: Column,
    /// log₂ of the relative error that the point's first jump may have.
    pub tolerance: Column,
    /// One plus the allowances used; in a plane, one plus the steps really taken there.
    pub spent: Column,
    /// dz/dc times a pixel; kept only for details.
    pub slope: WideColumns,
    /// What the first step of a jump from here gives.
    pub u: WideColumns,
    /// The greatest strains that a jump from here may have.
    pub room_u: Column,
    pub room_c: Column,
}

impl State {
    #[inline(always)]
    pub fn gain_octaves<S: Simd>(&self, simd: S) -> Real<S> {
        log2(load(simd, &self.gain)) + load(simd, &self.gain_exponent)
    }

    /// Stores a new mantissa for the gain, and raises its exponent by `octaves`.
    #[inline(always)]
    pub fn set_gain<S: Simd>(&mut self, gain: Real<S>, octaves: Real<S>) {
        let shift = log2(gain).floor();
        (gain * exp2(-shift)).store_array(&mut self.gain);
        (load(gain.simd, &self.gain_exponent) + octaves + shift)
            .store_array(&mut self.gain_exponent);
    }
}

pub struct Pack {
    pub state: Box<State>,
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
}

impl Spares {
    pub fn new(detail: bool) -> Self {
        Self { empty: Vec::new(), detail }
    }

    pub fn take(&mut self) -> Pack {
        let fresh = || Pack { state: bytemuck::zeroed_box(), live: 0, picked: 0 };
        self.empty.pop().unwrap_or_else(fresh)
    }

    /// Moves the picked points of `packs[from..]` to new packs at the end of `destination`.
    pub fn move_picked(&mut self, packs: &mut Vec<Pack>, from: usize, destination: &mut Vec<Pack>) {
        self.split::<false>(packs, from, destination);
    }

    /// The same, for points that have been measured for a jump.
    pub fn move_measured(
        &mut self,
        packs: &mut Vec<Pack>,
        from: usize,
        destination: &mut Vec<Pack>,
    ) {
        self.split::<true>(packs, from, destination);
    }

    /// Of a pack that parts, the smaller part is copied to a pack that gathers such parts.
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
                    let (target, source) = (&mut before[earlier], &mut rest[0]);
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

    /// To the first free lane of `target`.
    #[inline(always)]
    fn move_lane<const MEASURED: bool>(&self, source: &mut Pack, lane: usize, target: &mut Pack) {
        let (lane, hole) = (lane % LANES, target.live.trailing_ones() as usize % LANES);
        (source.live, target.live) = (source.live & !(1 << lane), target.live | 1 << hole);
        let from: &[Column; COLUMNS] = bytemuck::cast_ref(&*source.state);
        let to: &mut [Column; COLUMNS] = bytemuck::cast_mut(&mut *target.state);
        let mut copy = |columns: Range<usize>| columns.for_each(|at| to[at][hole] = from[at][lane]);
        copy(KEPT_COLUMNS);
        if self.detail {
            copy(SLOPE_COLUMNS);
        }
        if MEASURED {
            copy(JUMP_COLUMNS);
        }
    }
}
