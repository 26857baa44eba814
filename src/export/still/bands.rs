//! Samples and colours a picture's bands, for a file or for memory.

use super::file_kind::Channels;
use super::plan::StillPlan;
use super::request::Still;
use crate::colour::Painter;
use crate::engine::{SampleStore, Tile};
use crate::error::Result;
use crate::export::accumulator::{Accumulator, Colours, Pass};
use crate::export::adaptive::{Adaptive, Allocation, REACH};
use crate::export::overlap::{Sink, overlap};
use crate::export::report::Undecided;
use crate::formats::Samples;
use crate::render::verify::{Verdict, Verifier};
use crate::render::{Attempt, Renderer};
use crate::view::{Grid, Jitter, Layout, Points, Rect};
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

/// Takes in each submission of one band.
struct Tally<'a> {
    verifier: &'a mut Verifier,
    census: Census,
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
        let mut finish = |(band, colours): (Band, Colours)| {
            take(&Band { colours: attempt.on_cores(|| colours.wait())?, ..band })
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
        for jitter in self.jitters() {
            for &number in stored {
                let shown =
                    self.shown_to_verifier(&self.points(self.plan.band(still, number), jitter));
                verifier.observe(&shown, &renderer.submit_to_host(&shown, 0, attempt)?.0.samples);
            }
        }
        verifier.conclude(renderer, budget, attempt.control).map(Some)
    }

    /// Each band's colours may still be on their way from a GPU.
    fn sample(
        &self,
        numbers: &[u32],
        verifier: &mut Verifier,
        sink: &mut Sink<'_, (Band, Colours)>,
    ) -> Result<()> {
        let Self { still, plan, attempt, .. } = *self;
        let painter = (plan.scale.as_ref())
            .map(|scale| Painter::for_frame(&still.colouring(), scale, &still.frame()));
        for (bands_done, &number) in numbers.iter().enumerate() {
            let rect = plan.band(still, number);
            let mut tally = Tally { verifier, census: Census::default() };
            let mut submit = |points: &Points, done: f64| {
                attempt.control.report("pixels", (bands_done as f64 + done) / numbers.len() as f64);
                self.submit(points, &mut tally)
            };
            let mut centres = None;
            let colours = match (&painter, &plan.allocation) {
                (Some(painter), Some(allocation)) => {
                    Colours::Ready(self.adaptive_colours(rect, painter, allocation, &mut submit)?)
                }
                (Some(painter), None) => {
                    self.even_colours(rect, painter, &mut centres, &mut submit)?
                }
                (None, _) => Colours::Ready(Vec::new()),
            };
            if self.channels.keeps_centres() && centres.is_none() {
                centres =
                    Some(submit(&self.points(rect, None), f64::from(u8::from(painter.is_some())))?);
            }
            let centres = centres.map(SampleStore::into_host).transpose()?.unwrap_or_default();
            sink((Band { rect, colours: Vec::new(), centres, census: tally.census }, colours))?;
        }
        Ok(())
    }

    /// Gives every pixel the same number of samples. If those are the `centres`, and they are
    /// wanted, it keeps them.
    fn even_colours(
        &self,
        rect: Rect,
        painter: &Painter,
        centres: &mut Option<SampleStore>,
        mut submit: impl FnMut(&Points, f64) -> Result<SampleStore>,
    ) -> Result<Colours> {
        let attempt = self.attempt;
        let jitters = self.jitters();
        let weight = (jitters.len() as f32).recip();
        let mut sums = Accumulator::default();
        for (index, &jitter) in jitters.iter().enumerate() {
            let store = submit(&self.points(rect, jitter), index as f64 / jitters.len() as f64)?;
            let is_checked = index == 0 || index + 1 == jitters.len();
            let add = || sums.add(&store, painter, Pass { weight, is_checked, ..Pass::FIRST });
            attempt.timed(|totals| &mut totals.output, || attempt.on_cores(add))?;
            *centres = Some(store).filter(|_| jitter.is_none() && self.channels.keeps_centres());
        }
        sums.finish()
    }

    fn adaptive_colours(
        &self,
        rect: Rect,
        painter: &Painter,
        allocation: &Allocation,
        submit: impl FnMut(&Points, f64) -> Result<SampleStore>,
    ) -> Result<Vec<[f32; 3]>> {
        let Self { renderer, attempt, .. } = *self;
        let frame = self.still.frame();
        let x = rect.x.saturating_sub(REACH);
        let y = rect.y.saturating_sub(REACH);
        let width = frame.size.width.min(rect.x + rect.width + REACH) - x;
        let height = frame.size.height.min(rect.y + rect.height + REACH) - y;
        let grid = frame.grid(Rect { x, y, width, height });
        let lattice = renderer.lattice(&frame);
        let adaptive = Adaptive { renderer, painter, allocation, lattice, attempt };
        adaptive.colours(grid, Rect { x: rect.x - x, y: rect.y - y, ..rect }, submit)
    }

    fn submit(&self, points: &Points, tally: &mut Tally<'_>) -> Result<SampleStore> {
        let Self { still, plan, renderer, attempt, .. } = *self;
        let shown = self.shown_to_verifier(points);
        let (store, summary) = if self.channels.keeps_centres() {
            let (tile, summary) = renderer.submit_to_host(points, shown.len(), attempt)?;
            (SampleStore::Host(tile), summary)
        } else {
            renderer.submit(points, shown.len(), attempt)?
        };
        tally.verifier.observe(&shown, &summary.picks.samples);
        // Clusters crowd at the set's edge, so they say nothing of the picture's shares.
        if matches!(points.layout, Layout::Grid(_)) {
            let passes_in_picture = plan.band_count(still) as usize * self.jitters().len();
            let max_resampled =
                (RESAMPLED_IN_PICTURE / passes_in_picture).max(MIN_RESAMPLED_IN_PASS);
            let at_limit = summary.blocks.iter().map(|block| u64::from(block.undecided)).sum();
            let undecided = renderer.undecided(points, at_limit, max_resampled, attempt.control)?;
            let count_range = summary.count_range(&store)?;
            tally.census.add(Census { samples: points.len() as u64, undecided, count_range });
        }
        Ok(store)
    }

    fn shown_to_verifier(&self, points: &Points) -> Points {
        let all = self.still.pixels() * u64::from(self.plan.samples.usual_count());
        let stride = (all / SHOWN_TO_VERIFIER).max(1) as usize;
        let count = self.still.verify.map_or(0, |_| points.len().div_ceil(stride));
        points.select(&points.spread(count))
    }

    fn points(&self, rect: Rect, jitter: Option<Jitter>) -> Points {
        let frame = self.still.frame();
        Points::grid(self.renderer.lattice(&frame), Grid { jitter, ..frame.grid(rect) })
    }

    /// Where the samples lie that every pixel gets. `None` is its centre.
    fn jitters(&self) -> Vec<Option<Jitter>> {
        let seed = self.plan.jitter_seed;
        match self.plan.samples {
            Samples::Fixed(count @ 2..) => {
                (0..count).map(|sample| Some(Jitter { seed, sample })).collect()
            }
            _ => vec![None],
        }
    }
}
