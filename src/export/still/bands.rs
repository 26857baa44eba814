//! Samples, colours and encodes a picture's bands.

use super::accumulator::Accumulator;
use super::settings::{StillPlan, StillSettings};
use crate::colour::Painter;
use crate::engine::{SampleStore, Tile};
use crate::error::Result;
use crate::export::file_kind::Band;
use crate::export::overlap::{Sink, overlap};
use crate::render::verify::{Verdict, Verifier};
use crate::render::{Attempt, Renderer};
use crate::view::{Grid, Jitter, Points};

/// About this many samples are shown to the verifier, which selects among them.
const SHOWN: u64 = 1 << 16;

/// One sample in each pixel of a band.
#[derive(Clone, Copy)]
struct Pass {
    jitter: Option<Jitter>,
    painted: bool,
    /// Whether the file stores these samples.
    kept: bool,
}

#[derive(Clone, Copy)]
pub struct Bands<'a> {
    pub settings: &'a StillSettings,
    pub plan: &'a StillPlan,
    pub renderer: &'a Renderer,
    pub attempt: Attempt<'a>,
}

impl Bands<'_> {
    /// Encodes each `wanted` band for `sink` while the next is sampled. The verdict, if one is asked
    /// for, also covers the `stored` bands.
    pub fn render(
        &self,
        wanted: &[u32],
        stored: &[u32],
        sink: &mut Sink<'_, Vec<u8>>,
    ) -> Result<Option<Verdict>> {
        let Self { settings, plan, renderer, attempt } = *self;
        let (encoder, mut verifier) = (settings.encoder(plan), Verifier::new(&settings.frame));
        // A band is freed after it is handed on, since freeing that much takes milliseconds.
        let mut encode = |(part, sums, centres): (u32, Accumulator, Tile)| {
            let colours = attempt.on_cores(|| sums.into_host())?;
            let band = Band { rect: settings.band(plan, part), colours, centres };
            sink(attempt.on_cores(|| encoder.encode(&band))?)
        };
        overlap(
            0,
            |sink| self.sample(wanted, &mut verifier, sink),
            |bands| {
                let timed = |band: Result<_>| attempt.timed(|it| &mut it.output, || encode(band?));
                bands.into_iter().try_for_each(timed)
            },
        )?;
        let Some(budget) = settings.verify else {
            return Ok(None);
        };
        // Checkpoints hold only finished pixels, but the same plan gives the same samples again.
        for pass in self.passes() {
            for &part in stored {
                let shown = self.shown(&self.points(part, pass));
                verifier.observe(&shown, &renderer.submit_to_host(&shown, 0, attempt)?.0.samples);
            }
        }
        verifier.conclude(renderer, budget, attempt.control).map(Some)
    }

    fn sample(
        &self,
        parts: &[u32],
        verifier: &mut Verifier,
        sink: &mut Sink<'_, (u32, Accumulator, Tile)>,
    ) -> Result<()> {
        let (Self { renderer, attempt, .. }, passes) = (*self, self.passes());
        let StillSettings { kind, frame, colouring, samples, .. } = self.settings;
        let painter = (self.plan.scale.as_ref())
            .map(|scale| Painter::new(colouring, scale, frame.size, frame.view.flip));
        for (number, &part) in parts.iter().enumerate() {
            let (mut sums, mut centres) = (Accumulator::default(), Tile::default());
            for (index, &pass) in passes.iter().enumerate() {
                let done = (number * passes.len() + index) as f64;
                attempt.control.report("pixels", done / (parts.len() * passes.len()) as f64);
                let points = self.points(part, pass);
                let shown = self.shown(&points);
                let (store, summary) = match kind.has_counts() {
                    true => renderer
                        .submit_to_host(&points, shown.len(), attempt)
                        .map(|(tile, it)| (SampleStore::Host(tile), it)),
                    false => renderer.submit(&points, shown.len(), attempt),
                }?;
                attempt.count(&summary);
                verifier.observe(&shown, &summary.picks.samples);
                if let Some(painter) = painter.as_ref().filter(|_| pass.painted) {
                    let add = || {
                        sums.add(
                            &store,
                            painter,
                            (*samples as f32).recip(),
                            index + 1 == passes.len(),
                        )
                    };
                    attempt.timed(|it| &mut it.output, || attempt.on_cores(add))?;
                }
                if pass.kept {
                    centres = store.into_host()?;
                }
            }
            sink((part, sums, centres))?;
        }
        Ok(())
    }

    /// Those of the `points` that the verifier sees.
    fn shown(&self, points: &Points) -> Points {
        let StillSettings { area, samples, verify, .. } = self.settings;
        let all = u64::from(area.width) * u64::from(area.height) * u64::from(*samples);
        let count = verify.map_or(0, |_| points.len().div_ceil((all / SHOWN).max(1) as usize));
        points.select(&points.spread(count))
    }

    fn points(&self, part: u32, pass: Pass) -> Points {
        let frame = &self.settings.frame;
        let centres = frame.grid(self.settings.band(self.plan, part));
        Points::grid(self.renderer.lattice(frame), Grid { jitter: pass.jitter, ..centres })
    }

    fn passes(&self) -> Vec<Pass> {
        let (&StillSettings { kind, samples, .. }, seed) = (self.settings, self.plan.jitter_seed);
        let kept = kind.has_counts();
        if samples == 1 {
            return vec![Pass { jitter: None, painted: kind.has_colour(), kept }];
        }
        let jittered =
            |sample| Pass { jitter: Some(Jitter { seed, sample }), painted: true, kept: false };
        let centres = kept.then_some(Pass { jitter: None, painted: false, kept });
        (0..samples).map(jittered).chain(centres).collect()
    }
}
