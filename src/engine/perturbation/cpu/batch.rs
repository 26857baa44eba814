//! Takes a batch of points on until each is decided.
//!
//! Points wait in pools: at the orbit's start, in each plane, and at the parabolic passage. Each
//! round serves the fullest pool, so that the lanes stay filled.

use super::super::renormalisation::{MAX_PLANES, PlaneRules};
use super::lanes::{LANES, LaneSet};
use super::outcome::Escapes;
use super::pack::{Pack, PackState, each_lane};
use super::sweep::Sweeper;
use crate::engine::{Sample, Tile};
use crate::error::Result;
use crate::orbit::LEAF_STEPS;
use fearless_simd::dispatch;

/// After this many rounds, so few points waste most of the lanes, perhaps for very long.
const STRAGGLING_ROUNDS: u64 = 24;
const STRAGGLING_POINTS: u32 = 4;
/// What crossing a parabolic passage costs, in steps.
const PASSAGE_STEPS: usize = 512;

/// The pools after those of the planes.
const PASSAGE: usize = MAX_PLANES;
const REBASED: usize = MAX_PLANES + 1;

/// What becomes of the points that are not decided soon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stragglers {
    /// The last few get no status, so that they can start again with those of other batches.
    Leave,
    Finish,
    /// Those that reach the limit wait for a higher one.
    Keep,
}

pub struct PointBatch<'a> {
    pub sweeper: Sweeper<'a>,
    stragglers: Stragglers,
    pools: [Vec<Pack>; REBASED + 1],
    kept: [Vec<Pack>; REBASED + 1],
    escapes: Escapes,
}

impl<'a> PointBatch<'a> {
    pub fn new(sweeper: Sweeper<'a>, stragglers: Stragglers) -> Self {
        Self {
            sweeper,
            stragglers,
            pools: Default::default(),
            kept: Default::default(),
            escapes: Escapes::default(),
        }
    }

    /// Neighbouring sites should be near each other in the plane, so that they keep together.
    pub fn sample(&mut self, sites: &[[i32; 2]]) -> Result<Tile> {
        let Sweeper { level, kernels, spares, .. } = &mut self.sweeper;
        let mut tile = Tile::not_computed(sites.len(), kernels.detail);
        for (number, sites) in sites.chunks(LANES).enumerate() {
            let mut pack = spares.take();
            pack.live = ((1u32 << sites.len()) - 1) as u8;
            for (lane, site) in sites.iter().enumerate() {
                pack.state.offset_re[lane] = site[0].into();
                pack.state.offset_im[lane] = site[1].into();
                pack.state.index[lane] = (number * LANES + lane) as f64;
            }
            dispatch!(*level, simd => kernels.start(simd, &mut pack.state));
            self.pools[REBASED].push(pack);
        }
        self.enter(0, &mut tile);
        self.finish(&mut tile).map(|()| tile)
    }

    /// Takes the kept points that are still `wanted` on to a higher limit.
    pub fn resume(
        &mut self,
        limit: u64,
        wanted: impl Fn(usize) -> bool,
        tile: &mut Tile,
    ) -> Result<()> {
        self.sweeper.kernels.iterations = limit as f64;
        std::mem::swap(&mut self.pools, &mut self.kept);
        for pool in 0..self.pools.len() {
            for Pack { state, live, .. } in &mut self.pools[pool] {
                let unwanted = each_lane(*live).filter(|&lane| !wanted(state.index[lane] as usize));
                *live = unwanted.fold(*live, |live, lane| live & !(1 << lane));
            }
            self.retire(pool, 0, tile);
        }
        self.enter(0, tile);
        self.finish(tile)
    }

    fn finish(&mut self, tile: &mut Tile) -> Result<()> {
        let planes = &self.sweeper.kernels.lattice.planes;
        for rounds in 0.. {
            self.sweeper.control.check()?;
            let pool = (0..self.pools.len()).max_by_key(|&pool| self.pools[pool].len());
            let Some(pool) = pool.filter(|&pool| !self.pools[pool].is_empty()) else { break };
            self.sweeper.spares.compact(&mut self.pools[pool], 0);
            if rounds > STRAGGLING_ROUNDS && self.has_only_stragglers() {
                self.pools.iter_mut().for_each(Vec::clear);
            } else if pool == REBASED {
                self.sweeper.sweep(&mut self.pools[REBASED])?;
                self.retire(REBASED, 0, tile);
                self.enter(0, tile);
            } else if pool == PASSAGE {
                self.cross_passage(tile);
            } else {
                self.iterate(pool, &planes[pool], tile);
            }
        }
        dispatch!(self.sweeper.level, simd => self.escapes.complete(simd, tile));
        Ok(())
    }

    fn has_only_stragglers(&self) -> bool {
        let mut points = self.pools.iter().flatten().scan(0, |points, pack| {
            *points += pack.live.count_ones();
            Some(*points)
        });
        self.stragglers == Stragglers::Leave && points.all(|points| points <= STRAGGLING_POINTS)
    }

    /// Moves the rebased points from `from` on into the planes that take them.
    fn enter(&mut self, from: usize, tile: &mut Tile) {
        for (pool, plane) in self.sweeper.kernels.lattice.planes.iter().enumerate() {
            let Sweeper { level, kernels, spares, .. } = &mut self.sweeper;
            let [rebased, entered] =
                self.pools.get_disjoint_mut([REBASED, pool]).expect("two pools");
            let before = entered.len();
            dispatch!(*level, simd => kernels.enter(simd, &mut rebased[from..], plane));
            spares.move_picked(rebased, from, entered);
            if plane.exact_reach > 0.0 {
                self.retire(pool, before, tile);
            }
        }
    }

    fn iterate(&mut self, pool: usize, within: &PlaneRules, tile: &mut Tile) {
        let Sweeper { level, kernels, spares, work, .. } = &mut self.sweeper;
        let [packs, rebased] = self.pools.get_disjoint_mut([pool, REBASED]).expect("two pools");
        let terms = within.plane.terms.len();
        work.steps += (packs.len() * LANES * LEAF_STEPS * (1 + terms)) as u64;
        macro_rules! iterate {
            ($detail:literal, $plain:literal) => {
                dispatch!(*level, simd => kernels.iterate_renormalised::<_, $detail, $plain>(simd, packs, within))
            };
        }
        match (kernels.detail, terms == 0 && within.crossing.is_none()) {
            (false, false) => iterate!(false, false),
            (false, true) => iterate!(false, true),
            (true, false) => iterate!(true, false),
            (true, true) => iterate!(true, true),
        }
        let waiting = rebased.len();
        spares.move_picked(packs, 0, rebased);
        if rebased.len() > waiting {
            self.retire(REBASED, waiting, tile);
            self.enter(waiting, tile);
        }
        self.retire(pool, 0, tile);
        if let Some(crossing) = &within.crossing {
            let Sweeper { level, kernels, spares, .. } = &mut self.sweeper;
            let [packs, at_passage] =
                self.pools.get_disjoint_mut([pool, PASSAGE]).expect("two pools");
            dispatch!(*level, simd => kernels.pick_at_passage(simd, packs, within.plane, crossing));
            spares.move_picked(packs, 0, at_passage);
        }
    }

    fn cross_passage(&mut self, tile: &mut Tile) {
        let Sweeper { level, kernels, work, .. } = &mut self.sweeper;
        let mut planes = kernels.lattice.planes.iter().enumerate();
        let found =
            planes.find_map(|(pool, rules)| Some((pool, rules.plane, rules.crossing.as_ref()?)));
        let (pool, plane, crossing) = found.expect("points wait only at a passage");
        let [at_passage, packs] = self.pools.get_disjoint_mut([PASSAGE, pool]).expect("two pools");
        work.steps += (at_passage.len() * LANES * PASSAGE_STEPS) as u64;
        for pack in &mut *at_passage {
            dispatch!(*level, simd => kernels.cross_passage(simd, &mut pack.state, plane, crossing));
        }
        let before = packs.len();
        packs.append(at_passage);
        self.retire(pool, before, tile);
    }

    /// Writes the samples of a pool's points from `from` on that are decided, and frees their
    /// lanes.
    fn retire(&mut self, pool: usize, from: usize, tile: &mut Tile) {
        let Sweeper { level, kernels, spares, .. } = &mut self.sweeper;
        let packs = &mut self.pools[pool];
        let keeps = self.stragglers == Stragglers::Keep;
        dispatch!(*level, simd => for Pack { state, live, picked } in &mut packs[from..] {
            let [escaped, interior, exhausted] = kernels.review(simd, state, pool != REBASED);
            record(state, *live & exhausted, Sample::LIMIT_REACHED, tile);
            record(state, *live & interior, Sample::INTERIOR, tile);
            if *live & escaped != 0 {
                self.escapes.add(simd, state, *live & escaped, tile);
            }
            *live &= !(escaped | interior | if keeps { 0 } else { exhausted });
            *picked = *live & exhausted;
        });
        if keeps {
            spares.move_picked(packs, from, &mut self.kept[pool]);
        }
    }
}

#[inline(always)]
fn record(state: &PackState, lanes: LaneSet, sample: Sample, tile: &mut Tile) {
    each_lane(lanes).for_each(|lane| tile.samples[state.index[lane] as usize] = sample);
}
