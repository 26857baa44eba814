//! Takes a batch of points along the orbit together, again and again, until each is decided.
//!
//! A sweep walks the skip table in order. At each jump the points that may take it do, and wait at
//! its end for the others, which go through its two halves. Rebased points wait for the next sweep.

use super::Work;
use super::kernels::Kernels;
use super::lanes::LANES;
use super::pack::{Pack, Spares, State, each_lane};
use crate::control::Control;
use crate::engine::{Detail, Sample, Tile};
use crate::error::Result;
use crate::numeric::{Complex, WideComplex, power_of_two};
use crate::orbit::{Jump, LEAF_STEPS, Orbit};
use fearless_simd::{Level, dispatch};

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
    pub fn sample(&mut self, sites: &[[i32; 2]]) -> Result<Tile> {
        let mut tile = Tile {
            samples: bytemuck::zeroed_vec(sites.len()),
            details: bytemuck::zeroed_vec(if self.kernels.detail { sites.len() } else { 0 }),
            ..Tile::default()
        };
        self.start(sites);
        while !self.packs.is_empty() {
            self.control.check()?;
            match self.kernels.lattice.shallow {
                Some(centre) => self.roam(centre),
                None => self.sweep()?,
            }
            self.retire(&mut tile);
            self.spares.compact(&mut self.packs, 0);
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

    fn roam(&mut self, centre: Complex) {
        let (kernels, packs) = (&self.kernels, &mut self.packs[..]);
        self.work.steps += (packs.len() * LANES * LEAF_STEPS) as u64;
        if kernels.detail {
            dispatch!(self.level, simd => kernels.roam::<_, true>(simd, packs, centre));
        } else {
            dispatch!(self.level, simd => kernels.roam::<_, false>(simd, packs, centre));
        }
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

    /// As [`Self::cross`], for points that are measured, with at most `room`.
    fn descend(&mut self, entry: usize, mut from: usize, room: f64) -> Result<()> {
        let jump = &self.orbit.jumps[entry];
        if room > f64::from(jump.strain_u) {
            let packs = &mut self.packs[from..];
            dispatch!(self.level, simd => self.kernels.pick_unfit(simd, packs, jump));
            self.spares.move_picked(&mut self.packs, from, &mut self.unfit);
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
            self.spares.compact(&mut self.packs, from);
            self.cross(second, from)?;
        }
        Ok(())
    }

    fn walk(&mut self, leaf: &Jump, from: usize) {
        let steps = &self.orbit.steps[leaf.start as usize..leaf.end as usize];
        let (kernels, packs) = (&self.kernels, &mut self.packs[from..]);
        self.work.steps += (packs.len() * LANES * steps.len()) as u64;
        if kernels.detail {
            dispatch!(self.level, simd => kernels.walk::<_, true>(simd, packs, steps, leaf.start));
        } else {
            dispatch!(self.level, simd => kernels.walk::<_, false>(simd, packs, steps, leaf.start));
        }
        self.spares.move_picked(&mut self.packs, from, &mut self.rebased);
    }

    fn arrive(&mut self, place: &Jump, from: usize, ending: bool) {
        let packs = &mut self.packs[from..];
        dispatch!(self.level, simd => self.kernels.arrive(simd, packs, place, ending));
        self.spares.move_picked(&mut self.packs, from, &mut self.rebased);
    }

    /// Writes the samples of the points that are decided, and frees their lanes.
    fn retire(&mut self, tile: &mut Tile) {
        for Pack { state, live, .. } in &mut self.packs {
            let [escaped, interior, exhausted] =
                dispatch!(self.level, simd => self.kernels.review(simd, state));
            let decided = *live & (escaped | interior | exhausted);
            *live &= !decided;
            for lane in each_lane(decided) {
                let index = state.index[lane] as usize;
                if escaped >> lane & 1 == 1 {
                    record_escape(state, lane, tile, index);
                } else if interior >> lane & 1 == 1 {
                    tile.samples[index] = Sample::INTERIOR;
                } else {
                    tile.samples[index] = Sample::LIMIT_REACHED;
                }
            }
        }
    }
}

fn record_escape(state: &State, lane: usize, tile: &mut Tile, index: usize) {
    let z = state.delta.mantissa(lane) * power_of_two(state.delta.exponent[lane] as i64);
    tile.samples[index] = Sample::escaped(state.count[lane] as u64, z);
    if let Some(detail) = tile.details.get_mut(index) {
        let slope = WideComplex::new(state.slope.mantissa(lane), state.slope.exponent[lane] as i64);
        *detail = Detail::new(z, slope);
    }
}
