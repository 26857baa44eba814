//! The state of eight points, and the moving of points between such packs.

use super::lanes::*;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

const COLUMNS: usize = 19;
/// The first columns, which a point takes along; with details, three more.
const KEPT_COLUMNS: usize = 11;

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
    /// One plus the allowances used.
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

/// Empty packs, kept to save allocating them again.
#[derive(Default)]
pub struct Spares(Vec<Pack>);

impl Spares {
    pub fn take(&mut self) -> Pack {
        self.0.pop().unwrap_or_else(|| Pack { state: bytemuck::zeroed_box(), live: 0, picked: 0 })
    }

    /// Moves the picked points of `packs[from..]` to `destination`.
    pub fn move_picked(&mut self, packs: &mut Vec<Pack>, from: usize, destination: &mut Vec<Pack>) {
        for at in (from..packs.len()).rev() {
            let pack = &mut packs[at];
            if pack.picked == pack.live {
                destination.push(packs.swap_remove(at));
            } else if pack.picked != 0 {
                let mut copy = self.take();
                *copy.state = *pack.state;
                copy.live = pack.picked;
                pack.live &= !pack.picked;
                destination.push(copy);
            }
        }
    }

    /// Gathers the points of the thinly filled packs of `packs[from..]` into fewer.
    #[inline(always)]
    pub fn compact<S: Simd>(&mut self, simd: S, packs: &mut Vec<Pack>, from: usize, detail: bool) {
        let columns = KEPT_COLUMNS + if detail { 3 } else { 0 };
        const FULL_ENOUGH: u32 = 7;
        let mut open: Option<usize> = None;
        let mut at = from;
        while at < packs.len() {
            if packs[at].live.count_ones() < FULL_ENOUGH {
                if let Some(earlier) = open {
                    let (before, rest) = packs.split_at_mut(at);
                    if before[earlier].live.count_ones() < rest[0].live.count_ones() {
                        std::mem::swap(&mut before[earlier], &mut rest[0]);
                    }
                    pour(simd, &mut rest[0], &mut before[earlier], columns);
                }
                if packs[at].live == 0 {
                    self.0.push(packs.swap_remove(at));
                    open = open.filter(|&earlier| packs[earlier].live != LaneSet::MAX);
                    continue;
                }
                open = Some(at);
            }
            at += 1;
        }
    }
}

/// Moves as many points as fit.
#[inline(always)]
fn pour<S: Simd>(simd: S, source: &mut Pack, target: &mut Pack, columns: usize) {
    let (mut leaving, mut holes): (LaneSet, LaneSet) = (0, 0);
    for (lane, hole) in each_lane(source.live).zip(each_lane(!target.live)) {
        (leaving, holes) = (leaving | 1 << lane, holes | 1 << hole);
    }
    if leaving == 0 {
        return;
    }
    (source.live, target.live) = (source.live & !leaving, target.live | holes);
    let from: &[Column; COLUMNS] = bytemuck::cast_ref(&*source.state);
    let to: &mut [Column; COLUMNS] = bytemuck::cast_mut(&mut *target.state);
    let (leaving, holes) = (mask_of(simd, leaving), mask_of(simd, holes));
    for (from, to) in from[..columns].iter().zip(to) {
        load(simd, from).compress(leaving).expand_merge(holes, load(simd, to)).store_array(to);
    }
}
