//! Cuts a picture into bands, and samples and colours them.

use super::file_kind::Band;
use super::still_job::{Frozen, Order};
use crate::colour::Painter;
use crate::control::Control;
use crate::engine::Tile;
use crate::error::Result;
use crate::render::Renderer;
use crate::view::{Grid, Jitter, Points, Rect};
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

/// Hands each band of `parts` to `sink` in order, while the next is being computed. Gives the time
/// spent on colour and in `sink`.
pub fn render(
    order: &Order,
    frozen: &Frozen,
    renderer: &Renderer,
    parts: &[u32],
    control: &Control,
    sink: &mut dyn FnMut(u32, Band) -> Result<()>,
) -> Result<Duration> {
    let Order { frame, colouring, .. } = order;
    let painter = (frozen.scale.as_ref())
        .map(|scale| Painter::new(colouring, scale, frame.size, frame.view.flip));
    let passes = passes(order, frozen.jitter_seed);
    let lattice = renderer.lattice(frame);
    let tiles = parts.iter().flat_map(|&part| {
        let centres = frame.grid(frozen.band(order.area, part));
        passes.iter().enumerate().map(move |(index, pass)| {
            ((part, index), Points::grid(lattice, Grid { jitter: pass.jitter, ..centres }))
        })
    });

    let (mut colours, mut centres) = (Vec::new(), Tile::default());
    let mut busy = Duration::ZERO;
    renderer.run(tiles.collect(), control, |(part, index), tile| {
        let began = Instant::now();
        if let Some(painter) = painter.as_ref().filter(|_| passes[index].painted) {
            if colours.is_empty() {
                colours = vec![[0.0; 3]; tile.samples.len()];
            }
            painter.accumulate(&tile, (order.samples as f32).recip(), &mut colours);
        }
        if passes[index].kept {
            centres = tile;
        }
        if index + 1 == passes.len() {
            let (colours, centres) = (std::mem::take(&mut colours), std::mem::take(&mut centres));
            sink(part, Band { rect: frozen.band(order.area, part), colours, centres })?;
        }
        busy += began.elapsed();
        Ok(())
    })?;
    Ok(busy)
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
