//! Takes a batch of points on until each is decided.
//!
//! Points wait in pools: at the orbit's start, in the tower, and at its jumps. Each round
//! serves the fullest pool, so that the lanes stay filled.

use super::lanes::{LANES, LaneSet};
use super::outcome::Escapes;
use super::pack::{Pack, PackState, each_lane};
use super::sweep::Sweeper;
use crate::engine::{Sample, Tile};
use crate::error::Result;
use crate::orbit::MAX_JUMPS;
use fearless_simd::dispatch;

/// After this many rounds, so few points waste most of the lanes, perhaps for very long.
const STRAGGLING_ROUNDS: u64 = 24;
const STRAGGLING_POINTS: u32 = 4;
/// What a jump costs, in steps: for each term of its series, and for the rest.
const STEPS_IN_JUMP_TERM: usize = 6;
const JUMP_STEPS: usize = 256;

const TOWER: usize = 0;
const REBASED: usize = 1;
/// Each jump has a pool, from this one on.
const JUMPS: usize = 2;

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
    pools: [Vec<Pack>; JUMPS + MAX_JUMPS],
    kept: [Vec<Pack>; JUMPS + MAX_JUMPS],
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
        let mut tile = Tile::not_computed(sites.len(), kernels.detail)
            .with_checkpoints(kernels.lattice.tail > 0);
        for (number, sites) in sites.chunks(LANES).enumerate() {
            let mut pack = spares.take();
            pack.live = ((1u32 << sites.len()) - 1) as u8;
            for (lane, site) in sites.iter().enumerate() {
                pack.state.offset_re[lane] = site[0].into();
                pack.state.offset_im[lane] = site[1].into();
                pack.state.index[lane] = (number * LANES + lane) as f64;
            }
            let inside = dispatch!(*level, simd => {
                kernels.start(simd, &mut pack.state);
                kernels.inside(simd, &pack.state)
            });
            record(&pack.state, pack.live & inside, Sample::INTERIOR, &mut tile);
            pack.live &= !inside;
            self.pools[REBASED].push(pack);
        }
        if let Some(julia) = kernels.lattice.julia {
            self.sweeper.sweep_from_centre(julia.first_entry as usize, &mut self.pools[REBASED])?;
            self.retire(REBASED, 0, &mut tile);
            self.enter(0);
        } else if kernels.lattice.tower.starts_inside {
            self.enter(0);
        }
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
        self.enter(0);
        self.finish(tile)
    }

    fn finish(&mut self, tile: &mut Tile) -> Result<()> {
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
                self.enter(0);
            } else if pool >= JUMPS {
                self.jump(pool - JUMPS, tile);
            } else {
                self.climb(tile);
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

    /// Moves the rebased points from `from` on into the tower, if it takes them.
    fn enter(&mut self, from: usize) {
        let Sweeper { level, kernels, spares, .. } = &mut self.sweeper;
        let [in_tower, rebased, ..] = &mut self.pools;
        dispatch!(*level, simd => kernels.enter(simd, &mut rebased[from..]));
        spares.move_picked(rebased, from, in_tower);
    }

    fn climb(&mut self, tile: &mut Tile) {
        let Sweeper { level, kernels, spares, work, .. } = &mut self.sweeper;
        let [packs, rebased, ..] = &mut self.pools;
        let steps = match kernels.detail {
            true => dispatch!(*level, simd => kernels.climb::<_, true>(simd, packs)),
            false => dispatch!(*level, simd => kernels.climb::<_, false>(simd, packs)),
        };
        work.steps += (steps * LANES) as u64;
        let waiting = rebased.len();
        spares.move_picked(packs, 0, rebased);
        self.retire(REBASED, waiting, tile);
        self.retire(TOWER, 0, tile);

        let Sweeper { level, kernels, spares, .. } = &mut self.sweeper;
        let [packs, _, at_jumps @ ..] = &mut self.pools;
        for (index, at_jump) in at_jumps[..kernels.lattice.tower.jumps.len()].iter_mut().enumerate()
        {
            dispatch!(*level, simd => kernels.pick_at_jump(simd, packs, index));
            spares.move_picked(packs, 0, at_jump);
        }
    }

    fn jump(&mut self, index: usize, tile: &mut Tile) {
        let Sweeper { level, kernels, work, .. } = &mut self.sweeper;
        let rules = &kernels.lattice.tower.jumps[index];
        let [packs, _, at_jumps @ ..] = &mut self.pools;
        let at_jump = &mut at_jumps[index];
        let steps = JUMP_STEPS + STEPS_IN_JUMP_TERM * rules.jump.rows.len();
        work.steps += (at_jump.len() * LANES * steps) as u64;
        for pack in &mut *at_jump {
            dispatch!(*level, simd => kernels.jump(simd, pack, rules));
        }
        let before = packs.len();
        packs.append(at_jump);
        self.retire(TOWER, before, tile);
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
            if kernels.lattice.tail > 0 {
                let z = if pool == REBASED { state.delta.load(simd) } else { kernels.z_in_tower(simd, state) };
                kernels.keep_checkpoint(simd, state, *live, z);
                for lane in each_lane(*live & escaped) {
                    tile.checkpoints[state.index[lane] as usize] = state.older.get(lane);
                }
            }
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
