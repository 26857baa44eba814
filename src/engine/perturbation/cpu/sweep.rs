//! Takes a batch of points along the orbit together, again and again, until each is decided.
//!
//! A sweep walks the skip table in order. At each jump the points that may take it do, and wait at
//! its end for the others, which go through its two halves. Rebased points wait for the next sweep.

use super::super::renormalisation::Renormalisation;
use super::Work;
use super::kernels::{Kernels, Room};
use super::lanes::{LANES, LaneSet};
use super::outcome::record_escapes;
use super::pack::{Pack, Spares, State, each_lane};
use crate::control::Control;
use crate::engine::{Sample, Tile};
use crate::error::Result;
use crate::orbit::{Jump, LEAF_STEPS, Orbit};
use fearless_simd::{Level, dispatch};

/// After this many rounds, so few points waste most of the lanes, perhaps for very long.
const STRAGGLING_ROUNDS: u64 = 24;
const STRAGGLING_POINTS: u32 = 4;

/// What becomes of a batch's last few points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stragglers {
    /// They get no status, so that they can start again together with those of other batches.
    Leave,
    Finish,
}

pub struct Sweeper<'a> {
    level: Level,
    orbit: &'a Orbit,
    kernels: Kernels<'a>,
    control: &'a Control,
    /// A stack: the points at the current place, above those waiting further on.
    packs: Vec<Pack>,
    rebased: Vec<Pack>,
    unfit: Vec<Pack>,
    spares: Spares,
    pub work: Work,
}

impl<'a> Sweeper<'a> {
    pub fn new(level: Level, orbit: &'a Orbit, kernels: Kernels<'a>, control: &'a Control) -> Self {
        let (packs, rebased, unfit, spares, work) = Default::default();
        Self { level, orbit, kernels, control, packs, rebased, unfit, spares, work }
    }

    /// Neighbouring sites should be near each other in the plane, so that they keep together.
    pub fn sample(&mut self, sites: &[[i32; 2]], stragglers: Stragglers) -> Result<Tile> {
        let mut tile = Tile::not_computed(sites.len(), self.kernels.detail);
        self.start(sites);
        if let Some(plane) = &self.kernels.lattice.renormalisation {
            self.iterate_renormalised(plane, stragglers, &mut tile)?;
        }
        let mut rounds = 0;
        while self.begin_round(&mut rounds, stragglers)? {
            self.sweep()?;
            self.retire(&mut tile, 1);
        }
        Ok(tile)
    }

    fn start(&mut self, sites: &[[i32; 2]]) {
        for (number, sites) in sites.chunks(LANES).enumerate() {
            let mut pack = self.spares.take();
            pack.live = ((1u32 << sites.len()) - 1) as u8;
            for (lane, site) in sites.iter().enumerate() {
                pack.state.offset_re[lane] = site[0].into();
                pack.state.offset_im[lane] = site[1].into();
                pack.state.index[lane] = (number * LANES + lane) as f64;
            }
            dispatch!(self.level, simd => self.kernels.start(simd, &mut pack.state));
            self.packs.push(pack);
        }
    }

    /// Leaves only the points that must follow the reference.
    fn iterate_renormalised(
        &mut self,
        plane: &Renormalisation,
        stragglers: Stragglers,
        tile: &mut Tile,
    ) -> Result<()> {
        for pack in &mut self.packs {
            let interior = dispatch!(self.level, simd => self.kernels.enter(simd, pack, plane));
            record(&pack.state, interior, Sample::INTERIOR, tile);
            pack.live &= !interior;
        }
        self.spares.move_picked(&mut self.packs, 0, &mut self.rebased);
        let mut rounds = 0;
        while self.begin_round(&mut rounds, stragglers)? {
            let (kernels, packs) = (&self.kernels, &mut self.packs[..]);
            self.work.steps += (packs.len() * LANES * LEAF_STEPS) as u64;
            if kernels.detail {
                dispatch!(self.level, simd => kernels.iterate_renormalised::<_, true>(simd, packs, plane));
            } else {
                dispatch!(self.level, simd => kernels.iterate_renormalised::<_, false>(simd, packs, plane));
            }
            self.spares.move_picked(&mut self.packs, 0, &mut self.rebased);
            self.retire(tile, plane.period);
        }
        std::mem::swap(&mut self.packs, &mut self.rebased);
        Ok(())
    }

    /// Whether any point is left to take further.
    fn begin_round(&mut self, rounds: &mut u64, stragglers: Stragglers) -> Result<bool> {
        self.control.check()?;
        self.compact(0);
        *rounds += 1;
        if let [last] = &self.packs[..]
            && stragglers == Stragglers::Leave
            && *rounds > STRAGGLING_ROUNDS
            && last.live.count_ones() <= STRAGGLING_POINTS
        {
            self.packs.clear();
        }
        Ok(!self.packs.is_empty())
    }

    fn compact(&mut self, from: usize) {
        let (spares, packs, detail) = (&mut self.spares, &mut self.packs, self.kernels.detail);
        dispatch!(self.level, simd => spares.compact(simd, packs, from, detail));
    }

    fn sweep(&mut self) -> Result<()> {
        self.cross(0, 0)?;
        self.arrive(&self.orbit.jumps[self.orbit.jumps.len() - 1], 0, true);
        std::mem::swap(&mut self.packs, &mut self.rebased);
        Ok(())
    }

    /// Takes `packs[from..]` from the start of jump `entry` to its end.
    fn cross(&mut self, entry: usize, from: usize) -> Result<()> {
        let (packs, place) = (&mut self.packs[from..], &self.orbit.jumps[entry]);
        let room = dispatch!(self.level, simd => self.kernels.measure(simd, packs, place));
        self.descend(entry, from, room)
    }

    /// As [`Self::cross`], for points that are measured, within `room`.
    fn descend(&mut self, entry: usize, mut from: usize, room: Room) -> Result<()> {
        let jump = &self.orbit.jumps[entry];
        if room.may_fit(jump) {
            if !room.all_fit(jump) {
                let packs = &mut self.packs[from..];
                dispatch!(self.level, simd => self.kernels.pick_unfit(simd, packs, jump));
                self.spares.move_picked(&mut self.packs, from, &mut self.unfit);
            }
            let fit = &mut self.packs[from..];
            dispatch!(self.level, simd => self.kernels.jump(simd, fit, jump));
            self.work.jumps += (fit.len() * LANES) as u64;
            from = self.packs.len();
            if self.unfit.is_empty() {
                return Ok(());
            }
            self.packs.append(&mut self.unfit);
        }
        if jump.next as usize == entry + 1 {
            self.walk(jump, from);
            return self.control.check();
        }
        self.descend(entry + 1, from, room)?;
        let second = self.orbit.jumps[entry + 1].next as usize;
        if self.packs.len() > from {
            self.arrive(&self.orbit.jumps[second], from, false);
        }
        if self.packs.len() > from {
            self.compact(from);
            self.cross(second, from)?;
        }
        Ok(())
    }

    /// The repeat of a lap has no steps, so there the points start on the orbit again.
    fn walk(&mut self, leaf: &Jump, from: usize) {
        let steps = &self.orbit.steps()[leaf.first_step as usize..][..leaf.steps as usize];
        let (kernels, packs) = (&self.kernels, &mut self.packs[from..]);
        self.work.steps += (packs.len() * LANES * steps.len()) as u64;
        let start = leaf.iteration;
        if steps.is_empty() {
            dispatch!(self.level, simd => kernels.rebase(simd, packs, leaf));
        } else if kernels.detail {
            dispatch!(self.level, simd => kernels.walk::<_, true>(simd, packs, steps, start));
        } else {
            dispatch!(self.level, simd => kernels.walk::<_, false>(simd, packs, steps, start));
        }
        self.spares.move_picked(&mut self.packs, from, &mut self.rebased);
    }

    fn arrive(&mut self, place: &Jump, from: usize, ending: bool) {
        let packs = &mut self.packs[from..];
        dispatch!(self.level, simd => self.kernels.arrive(simd, packs, place, ending));
        self.spares.move_picked(&mut self.packs, from, &mut self.rebased);
    }

    /// Writes the samples of the points that are decided, and frees their lanes.
    fn retire(&mut self, tile: &mut Tile, period: u32) {
        let (kernels, packs) = (&self.kernels, &mut self.packs[..]);
        dispatch!(self.level, simd => for Pack { state, live, .. } in packs {
            let [escaped, interior, exhausted] = kernels.review(simd, state, period);
            record(state, *live & exhausted, Sample::LIMIT_REACHED, tile);
            record(state, *live & interior, Sample::INTERIOR, tile);
            if *live & escaped != 0 {
                record_escapes(simd, state, *live & escaped, tile);
            }
            *live &= !(escaped | interior | exhausted);
        });
    }
}

#[inline(always)]
fn record(state: &State, lanes: LaneSet, sample: Sample, tile: &mut Tile) {
    each_lane(lanes).for_each(|lane| tile.samples[state.index[lane] as usize] = sample);
}
