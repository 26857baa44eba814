//! Takes rebased points along the orbit together, until each is rebased again.
//!
//! A sweep walks the skip table in order. At each jump the points that may take it do, and wait at
//! its end for the others, which go through its two halves.

use super::Work;
use super::kernels::{Kernels, Room};
use super::lanes::LANES;
use super::pack::{Pack, Spares};
use crate::control::Control;
use crate::error::Result;
use crate::orbit::{Jump, Orbit};
use fearless_simd::{Level, dispatch};

pub struct Sweeper<'a> {
    pub level: Level,
    orbit: &'a Orbit,
    pub kernels: Kernels<'a>,
    pub control: &'a Control,
    /// A stack: the points at the current place, above those waiting further on.
    packs: Vec<Pack>,
    rebased: Vec<Pack>,
    unfit: Vec<Pack>,
    pub spares: Spares,
    pub work: Work,
}

impl<'a> Sweeper<'a> {
    pub fn new(level: Level, orbit: &'a Orbit, kernels: Kernels<'a>, control: &'a Control) -> Self {
        let ((packs, rebased, unfit, work), spares) =
            (Default::default(), Spares::new(kernels.detail));
        Self { level, orbit, kernels, control, packs, rebased, unfit, spares, work }
    }

    pub fn sweep(&mut self, packs: &mut Vec<Pack>) -> Result<()> {
        std::mem::swap(&mut self.packs, packs);
        self.cross(0, 0)?;
        self.arrive(&self.orbit.jumps[self.orbit.jumps.len() - 1], 0, true);
        std::mem::swap(packs, &mut self.rebased);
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
                self.spares.move_measured(&mut self.packs, from, &mut self.unfit);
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
            self.spares.compact(&mut self.packs, from);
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
}
