//! Cuts a picture into bands, and samples and colours them.

use super::darkroom::Darkroom;
use super::file_kind::Band;
use super::order::{Frozen, Order};
use super::witness::Witness;
use crate::colour::Painter;
use crate::control::Control;
use crate::engine::{Device, Tile};
use crate::error::{Error, Result};
use crate::render::verify::Verdict;
use crate::render::{Hardware, Renderer};
use crate::view::{Grid, Jitter, Points, Rect};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Bounds the memory in flight, which is about 100 bytes for each pixel of a band.
const MOST_PIXELS: usize = 1 << 22;
const LEAST_PIXELS: usize = 1 << 14;
/// Keeps the folder of checkpoints small, unless memory forbids.
const MOST_BANDS: u32 = 2048;
/// Enough to even out the load.
const BANDS_FOR_EACH_SHARD: u32 = 8;

/// How many rows make a band that fills a device of this `capacity`.
pub fn rows_in_band(area: Rect, capacity: usize, shards: Option<u32>) -> u32 {
    let rows_holding = |pixels: usize| (pixels / area.width as usize).max(1) as u32;
    let rows = match shards {
        // Shards may be planned on unlike machines, so their bands ignore the device.
        Some(count) => (area.height / (count * BANDS_FOR_EACH_SHARD)).max(1),
        None => rows_holding(capacity.clamp(LEAST_PIXELS, MOST_PIXELS))
            .max(area.height.div_ceil(MOST_BANDS)),
    };
    rows.min(rows_holding(MOST_PIXELS))
}

/// One sample in each pixel of a band.
#[derive(Clone, Copy)]
struct Pass {
    jitter: Option<Jitter>,
    painted: bool,
    /// Whether the file stores these samples.
    kept: bool,
}

/// Takes each finished band with its number.
type Sink<'a> = dyn FnMut(u32, &Band) -> Result<()> + 'a;

/// The bands of one frozen picture.
#[derive(Clone, Copy)]
pub struct Bands<'a> {
    pub order: &'a Order,
    pub frozen: &'a Frozen,
    pub renderer: &'a Renderer,
    pub hardware: &'a Hardware,
    pub witness: Option<&'a Witness>,
}

impl Bands<'_> {
    /// Hands each band of `parts` to `sink` in order, while the next is being computed. Gives the
    /// time spent on colour and in `sink`.
    pub fn render(&self, parts: &[u32], control: &Control, sink: &mut Sink) -> Result<Duration> {
        let Order { kind, frame, colouring, .. } = self.order;
        let painter = (self.frozen.scale.as_ref())
            .map(|scale| Painter::new(colouring, scale, frame.size, frame.view.flip));
        let on_gpu = self.frozen.plan.device == Device::Gpu && !kind.has_counts();
        let mut done = 0;
        if let Some(painter) = painter.as_ref().filter(|_| on_gpu) {
            let mut counted = |part, band: &Band| sink(part, band).map(|()| done += 1);
            match self.paint_on_gpu(painter, parts, control, &mut counted) {
                // The other way needs less of the GPU, and survives its loss.
                Err(Error::Gpu(_)) => {}
                outcome => return outcome,
            }
        }
        self.paint_on_cpu(painter.as_ref(), &parts[done..], control, sink)
    }

    fn paint_on_gpu(
        &self,
        painter: &Painter,
        parts: &[u32],
        control: &Control,
        sink: &mut Sink,
    ) -> Result<Duration> {
        let Order { area, samples, .. } = self.order;
        let (gpu, first) = (self.hardware.gpu()?, self.frozen.band(*area, 0));
        let most_pixels = first.width as usize * first.height as usize;
        let darkroom = &Darkroom::new(&gpu, painter, most_pixels, *samples)?;
        let passes = passes(self.order, self.frozen.jitter_seed);
        let develop = |(number, &part): (usize, &u32)| {
            let mut pixels = 0;
            for (index, pass) in passes.iter().enumerate() {
                let done = (number * passes.len() + index) as f64;
                control.report("pixels", done / (parts.len() * passes.len()) as f64);
                let points = self.points(part, pass);
                pixels = points.len();
                self.renderer.sample_into(&points, darkroom.depot(), control)?;
                if let Some(witness) = self.witness {
                    witness.observe(&points, &darkroom.samples(pixels)?);
                }
                darkroom.expose(pixels)?;
            }
            darkroom.print(number, pixels)
        };
        std::thread::scope(|scope| {
            let (sender, prints) = mpsc::sync_channel(0);
            let mut developed = parts.iter().enumerate().map(develop);
            scope.spawn(move || _ = developed.try_for_each(|print| sender.send(print)));
            let mut busy = Duration::ZERO;
            for (&part, print) in parts.iter().zip(prints) {
                let (began, rect) = (Instant::now(), self.frozen.band(*area, part));
                let colours = darkroom.collect(print?)?;
                sink(part, &Band { rect, colours, centres: Tile::default() })?;
                busy += began.elapsed();
            }
            Ok(busy)
        })
    }

    fn paint_on_cpu(
        &self,
        painter: Option<&Painter>,
        parts: &[u32],
        control: &Control,
        sink: &mut Sink,
    ) -> Result<Duration> {
        let Order { area, samples, .. } = self.order;
        let passes = passes(self.order, self.frozen.jitter_seed);
        let tiles = parts.iter().flat_map(|&part| {
            let label = move |(index, pass)| ((part, index), self.points(part, pass));
            passes.iter().enumerate().map(label)
        });

        let mut band = Band { rect: *area, colours: Vec::new(), centres: Tile::default() };
        let mut busy = Duration::ZERO;
        self.renderer.run(tiles.collect(), control, |(part, index), tile| {
            let (began, pass) = (Instant::now(), &passes[index]);
            if let Some(witness) = self.witness {
                witness.observe(&self.points(part, pass), &tile.samples);
            }
            if let Some(painter) = painter.filter(|_| pass.painted) {
                band.colours.resize(tile.samples.len(), [0.0; 3]);
                painter.accumulate(&tile, (*samples as f32).recip(), &mut band.colours);
            }
            if pass.kept {
                band.centres = tile;
            }
            if index + 1 == passes.len() {
                band.rect = self.frozen.band(*area, part);
                sink(part, &band)?;
                band.colours.clear();
            }
            busy += began.elapsed();
            Ok(())
        })?;
        Ok(busy)
    }

    /// The verdict, if there is a witness, on the bands that were rendered and those of `stored`.
    pub fn verdict(&self, stored: &[u32], control: &Control) -> Result<Option<Verdict>> {
        let Some(witness) = self.witness else {
            return Ok(None);
        };
        for pass in passes(self.order, self.frozen.jitter_seed) {
            for &part in stored {
                witness.recall(&self.points(part, &pass), self.renderer, control)?;
            }
        }
        witness.conclude(self.renderer, control).map(Some)
    }

    fn points(&self, part: u32, pass: &Pass) -> Points {
        let Order { frame, area, .. } = self.order;
        let centres = frame.grid(self.frozen.band(*area, part));
        Points::grid(self.renderer.lattice(frame), Grid { jitter: pass.jitter, ..centres })
    }
}

fn passes(order: &Order, seed: u32) -> Vec<Pass> {
    let kept = order.kind.has_counts();
    if order.samples == 1 {
        return vec![Pass { jitter: None, painted: order.kind.has_colour(), kept }];
    }
    let jittered =
        |sample| Pass { jitter: Some(Jitter { seed, sample }), painted: true, kept: false };
    let centres = kept.then_some(Pass { jitter: None, painted: false, kept });
    (0..order.samples).map(jittered).chain(centres).collect()
}
