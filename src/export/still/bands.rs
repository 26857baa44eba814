//! Samples and colours a picture's bands, for a file or for memory.

use super::accumulator::Accumulator;
use super::file_kind::Channels;
use super::plan::StillPlan;
use super::request::Still;
use crate::colour::Painter;
use crate::engine::{SampleStore, Tile};
use crate::error::Result;
use crate::export::overlap::{Sink, overlap};
use crate::export::report::Undecided;
use crate::render::verify::{Verdict, Verifier};
use crate::render::{Attempt, Renderer};
use crate::view::{Grid, Jitter, Points, Rect};
use serde::{Deserialize, Serialize};

/// About this many samples are shown to the verifier, which selects among them.
const SHOWN_TO_VERIFIER: u64 = 1 << 16;
/// A direct engine proves nothing interior, so about this many of a picture's points are sampled
/// again to learn how many are truly undecided. The share then has a standard error under 0.2%.
const RESAMPLED_IN_PICTURE: usize = 1 << 16;
const MIN_RESAMPLED_IN_PASS: usize = 256;

/// Whole rows of the picture.
pub struct Band {
    /// Where it lies in the frame.
    pub rect: Rect,
    /// Its pixels in linear light, if colour is wanted.
    pub colours: Vec<[f32; 3]>,
    /// The samples at its pixels' centres, if counts or distances are wanted.
    pub centres: Tile,
    pub census: Census,
}

/// How many samples some bands have, and how many of those are undecided.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Census {
    samples: u64,
    undecided: u64,
    /// The lowest and the highest count of those that escaped.
    pub count_range: Option<[u64; 2]>,
}

/// One attempt at a picture's bands.
#[derive(Clone, Copy)]
pub struct Bands<'a> {
    pub still: &'a Still,
    pub channels: Channels,
    pub plan: &'a StillPlan,
    pub renderer: &'a Renderer,
    pub attempt: Attempt<'a>,
}

/// One sample in each pixel of a band.
#[derive(Clone, Copy)]
struct SamplePass {
    jitter: Option<Jitter>,
    is_painted: bool,
    /// Whether these samples are the band's centres.
    is_kept: bool,
}

impl Census {
    pub fn add(&mut self, other: Self) {
        self.samples += other.samples;
        self.undecided += other.undecided;
        let ranges = self.count_range.into_iter().chain(other.count_range);
        self.count_range = ranges.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]);
    }

    /// `None` if there are no samples.
    pub fn undecided(self, still: &Still, plan: &StillPlan) -> Option<Undecided> {
        let limit = plan.sampling.task.iterations;
        (self.samples > 0).then(|| Undecided {
            share: self.undecided as f64 / self.samples as f64,
            limit,
            is_automatic: still.location.iterations.is_none(),
            location_limit: limit,
            is_of_video: false,
            shard: still.shard,
        })
    }
}

impl Bands<'_> {
    /// Hands each of the `wanted` bands to `take` while the next is sampled. The verdict, if one is
    /// asked for, also covers the `stored` bands.
    pub fn render(
        &self,
        wanted: &[u32],
        stored: &[u32],
        mut take: impl FnMut(&Band) -> Result<()>,
    ) -> Result<Option<Verdict>> {
        let Self { still, renderer, attempt, .. } = *self;
        let mut verifier = Verifier::new(&still.frame());
        // A band is freed only after it is handed on, since freeing that much takes milliseconds.
        let mut finish = |(band, sums): (Band, Accumulator)| {
            take(&Band { colours: attempt.on_cores(|| sums.into_host())?, ..band })
        };
        overlap(
            0,
            |sink| self.sample(wanted, &mut verifier, sink),
            |bands| {
                bands.into_iter().try_for_each(|band| {
                    attempt.timed(|totals| &mut totals.output, || finish(band?))
                })
            },
        )?;
        let Some(budget) = still.verify else {
            return Ok(None);
        };
        // Checkpoints hold only finished pixels, but the same plan gives the same samples again.
        for pass in self.passes() {
            for &number in stored {
                let shown = self.shown_to_verifier(&self.points(number, pass));
                verifier.observe(&shown, &renderer.submit_to_host(&shown, 0, attempt)?.0.samples);
            }
        }
        verifier.conclude(renderer, budget, attempt.control).map(Some)
    }

    /// Each band comes with its colours still in their accumulator.
    fn sample(
        &self,
        numbers: &[u32],
        verifier: &mut Verifier,
        sink: &mut Sink<'_, (Band, Accumulator)>,
    ) -> Result<()> {
        let Self { still, plan, renderer, attempt, .. } = *self;
        let passes = self.passes();
        let painter = (plan.scale.as_ref())
            .map(|scale| Painter::for_frame(&still.colouring(), scale, &still.frame()));
        let passes_in_picture = plan.band_count(still) as usize * passes.len();
        let max_resampled = (RESAMPLED_IN_PICTURE / passes_in_picture).max(MIN_RESAMPLED_IN_PASS);
        for (bands_done, &number) in numbers.iter().enumerate() {
            let mut sums = Accumulator::new(plan.samples);
            let mut centres = Tile::default();
            let mut census = Census::default();
            for (index, &pass) in passes.iter().enumerate() {
                let passes_done = (bands_done * passes.len() + index) as f64;
                attempt
                    .control
                    .report("pixels", passes_done / (numbers.len() * passes.len()) as f64);
                let points = self.points(number, pass);
                let shown = self.shown_to_verifier(&points);
                let (store, summary) = if self.channels.keeps_centres() {
                    let (tile, summary) = renderer.submit_to_host(&points, shown.len(), attempt)?;
                    (SampleStore::Host(tile), summary)
                } else {
                    renderer.submit(&points, shown.len(), attempt)?
                };
                let at_limit = summary.blocks.iter().map(|block| u64::from(block.undecided)).sum();
                let undecided =
                    renderer.undecided(&points, at_limit, max_resampled, attempt.control)?;
                let count_range = summary.count_range(&store)?;
                census.add(Census { samples: points.len() as u64, undecided, count_range });
                verifier.observe(&shown, &summary.picks.samples);
                if let Some(painter) = painter.as_ref().filter(|_| pass.is_painted) {
                    let add = || sums.add(&store, &points, &summary.picks, painter);
                    attempt.timed(|totals| &mut totals.output, || attempt.on_cores(add))?;
                }
                if pass.is_kept {
                    centres = store.into_host()?;
                }
            }
            let rect = plan.band(still, number);
            sink((Band { rect, colours: Vec::new(), centres, census }, sums))?;
        }
        Ok(())
    }

    fn shown_to_verifier(&self, points: &Points) -> Points {
        let all = self.still.pixels() * u64::from(self.plan.samples);
        let stride = (all / SHOWN_TO_VERIFIER).max(1) as usize;
        let count = self.still.verify.map_or(0, |_| points.len().div_ceil(stride));
        points.select(&points.spread(count))
    }

    fn points(&self, number: u32, pass: SamplePass) -> Points {
        let frame = self.still.frame();
        let centres = frame.grid(self.plan.band(self.still, number));
        Points::grid(self.renderer.lattice(&frame), Grid { jitter: pass.jitter, ..centres })
    }

    fn passes(&self) -> Vec<SamplePass> {
        let StillPlan { samples, jitter_seed: seed, .. } = *self.plan;
        let is_kept = self.channels.keeps_centres();
        if samples == 1 {
            return vec![SamplePass { jitter: None, is_painted: self.channels.colour, is_kept }];
        }
        let jittered = |sample| SamplePass {
            jitter: Some(Jitter { seed, sample }),
            is_painted: true,
            is_kept: false,
        };
        let centres = is_kept.then_some(SamplePass { jitter: None, is_painted: false, is_kept });
        (0..samples).map(jittered).chain(centres).collect()
    }
}
