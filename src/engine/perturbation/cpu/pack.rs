//! The state of eight points, and the moving of points between such packs.

use super::lanes::*;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

const COLUMNS: usize = 16;

/// Twin: `State` in `shaders/perturbation/kernel.wgsl`.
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
    /// The greatest strains that a jump from here may have.
    pub room_u: Column,
    pub room_c: Column,
    /// dz/dc times a pixel; kept only for details.
    pub slope: WideColumns,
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
    pub fn compact(&mut self, packs: &mut Vec<Pack>, from: usize) {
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
                    pour(&mut rest[0], &mut before[earlier]);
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
fn pour(source: &mut Pack, target: &mut Pack) {
    let from: &[Column; COLUMNS] = bytemuck::cast_ref(&*source.state);
    let to: &mut [Column; COLUMNS] = bytemuck::cast_mut(&mut *target.state);
    for (lane, hole) in each_lane(source.live).zip(each_lane(!target.live)) {
        for (from, to) in from.iter().zip(to.iter_mut()) {
            to[hole] = from[lane];
        }
        source.live &= !(1 << lane);
        target.live |= 1 << hole;
    }
}
