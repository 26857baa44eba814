//! Takes rebased points along the orbit together, until each is rebased again.
//!
//! A sweep goes through the BLA tree in order. At each entry the points that may take its step do,
//! and wait at its end for the others, which go through its two halves.

use super::Work;
use super::kernels::{AllowedRange, Kernels};
use super::lanes::LANES;
use super::pack::{Pack, Spares};
use crate::control::Control;
use crate::error::Result;
use crate::orbit::{BlaStep, Orbit};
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
        Self {
            level,
            orbit,
            spares: Spares::new(kernels.detail, kernels.lattice.tail > 0, orbit.julia.is_some()),
            kernels,
            control,
            packs: Vec::new(),
            rebased: Vec::new(),
            unfit: Vec::new(),
            work: Work::default(),
        }
    }

    /// Takes rebased points along the orbit of zero.
    pub fn sweep(&mut self, packs: &mut Vec<Pack>) -> Result<()> {
        std::mem::swap(&mut self.packs, packs);
        self.finish_tree(0, packs)
    }

    /// Takes a Julia set's new points along the orbit of its centre, whose tree is at `root`.
    pub fn sweep_from_centre(&mut self, root: usize, packs: &mut Vec<Pack>) -> Result<()> {
        std::mem::swap(&mut self.packs, packs);
        let start = &self.orbit.bla_table[root];
        self.arrive(start, 0, start.is_ending());
        self.spares.compact(&mut self.packs, 0);
        self.finish_tree(root, packs)
    }

    /// Takes the points at `root` through its tree, and moves all that are rebased to `rebased`.
    fn finish_tree(&mut self, root: usize, rebased: &mut Vec<Pack>) -> Result<()> {
        if !self.packs.is_empty() {
            self.cross(root, 0)?;
            let table = &self.orbit.bla_table;
            self.arrive(&table[table[root].next as usize], 0, true);
        }
        std::mem::swap(rebased, &mut self.rebased);
        Ok(())
    }

    /// Takes `packs[from..]` from the start of the table's `entry` to its end.
    fn cross(&mut self, entry: usize, from: usize) -> Result<()> {
        let packs = &mut self.packs[from..];
        let place = &self.orbit.bla_table[entry];
        let allowed = dispatch!(self.level, simd => self.kernels.measure(simd, packs, place));
        self.descend(entry, from, allowed)
    }

    /// Does the same as [`Self::cross`] for points that are already measured.
    fn descend(&mut self, entry: usize, mut from: usize, allowed: AllowedRange) -> Result<()> {
        let bla = &self.orbit.bla_table[entry];
        if allowed.may_fit(bla) {
            if !allowed.all_fit(bla) {
                let packs = &mut self.packs[from..];
                dispatch!(self.level, simd => self.kernels.pick_unfit(simd, packs, bla));
                self.spares.move_measured(&mut self.packs, from, &mut self.unfit);
            }
            let fit = &mut self.packs[from..];
            dispatch!(self.level, simd => self.kernels.take_bla_step(simd, fit, bla));
            self.work.bla_steps += (fit.len() * LANES) as u64;
            from = self.packs.len();
            if self.unfit.is_empty() {
                return Ok(());
            }
            self.packs.append(&mut self.unfit);
        }
        if bla.next as usize == entry + 1 {
            self.walk(bla, from);
            return self.control.check();
        }
        self.descend(entry + 1, from, allowed)?;
        let second = self.orbit.bla_table[entry + 1].next as usize;
        if self.packs.len() > from {
            self.arrive(&self.orbit.bla_table[second], from, false);
        }
        if self.packs.len() > from {
            self.spares.compact(&mut self.packs, from);
            self.cross(second, from)?;
        }
        Ok(())
    }

    /// The repeat of a prefix has no steps, so there the points start on the orbit again.
    fn walk(&mut self, leaf: &BlaStep, from: usize) {
        let steps = &self.orbit.steps()[leaf.first_step as usize..][..leaf.steps as usize];
        let kernels = &self.kernels;
        let packs = &mut self.packs[from..];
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

    fn arrive(&mut self, place: &BlaStep, from: usize, ending: bool) {
        let packs = &mut self.packs[from..];
        dispatch!(self.level, simd => self.kernels.arrive(simd, packs, place, ending));
        self.spares.move_picked(&mut self.packs, from, &mut self.rebased);
    }
}
