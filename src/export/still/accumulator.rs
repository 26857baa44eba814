//! Colours and averages a band's samples where they lie, so that only finished pixels cross from a
//! GPU. Twin: `shaders/accumulate.wesl`.

use crate::colour::Painter;
use crate::engine::{GpuTile, SampleStore, Tile};
use crate::error::Result;
use crate::export::gather::gather;
use crate::gpu::{Download, Pending, PooledBuffer, STORAGE, Shader, rows_of, shader_struct};
use crate::render::check_colours;
use crate::view::Points;

const GROUP_SIZE: usize = 256;
/// So many of the colours that a GPU adds in a band's first and last passes are checked.
const CHECKED_COLOURS: usize = 32;

type LinearRgb = [f32; 3];

/// The sums of a band's pixels. All its samples must lie on the same device.
pub struct Accumulator {
    /// How many passes make up the band, and how many of them have been added.
    passes: u32,
    added: u32,
    on_host: Vec<LinearRgb>,
    /// The sums, and the latest submission that adds to them.
    on_gpu: Option<(PooledBuffer, Pending<Readback>)>,
}

/// What comes back from one pass on a GPU.
struct Readback {
    check: Option<ColourCheck>,
    /// All the sums, after the last pass.
    sums: Option<Download<LinearRgb>>,
}

/// A few sums before and after a pass, and the colours that the CPU gives their samples.
struct ColourCheck {
    /// `None` in the first pass, which must start from zero.
    before: Option<Download<LinearRgb>>,
    after: Download<LinearRgb>,
    weight: f32,
    expected: Vec<LinearRgb>,
}

shader_struct! {
    struct Pass {
        pixels: u32,
        weight: f32,
    }
}

pub fn shader(has_details: bool) -> Shader {
    Painter::shader("accumulate")
        .constant("DETAIL", has_details)
        .constant("GROUP_SIZE", GROUP_SIZE)
        .layout(Pass::LAYOUT)
}

impl Accumulator {
    pub fn new(passes: u32) -> Self {
        Self { passes, added: 0, on_host: Vec::new(), on_gpu: None }
    }

    /// Adds one sample's colour to each pixel, without waiting for a GPU. `picks` are the host's
    /// copies of the first samples in the spread of the `points`.
    pub fn add(
        &mut self,
        store: &SampleStore,
        points: &Points,
        picks: &Tile,
        painter: &Painter,
    ) -> Result<()> {
        let weight = (self.passes as f32).recip();
        self.added += 1;
        let GpuTile { gpu, samples, details, has_details, len } = match store {
            SampleStore::Gpu(tile) => tile,
            SampleStore::Host(tile) => {
                self.on_host.resize(tile.samples.len(), [0.0; 3]);
                painter.accumulate(tile, weight, &mut self.on_host);
                return Ok(());
            }
        };
        let is_first = self.added == 1;
        let is_last = self.added == self.passes;
        let sums = match self.on_gpu.take() {
            Some((sums, earlier)) => earlier.wait()?.checked().map(|_| sums)?,
            None => gpu.pooled::<LinearRgb>(*len, STORAGE)?,
        };
        let checked = points.spread(CHECKED_COLOURS.min(picks.samples.len()));
        let checked = checked.iter().map(|&pixel| pixel as usize..pixel as usize + 1);
        let pending = gpu.submit(|commands| {
            let mut before = None;
            if is_first {
                commands.encoder.clear_buffer(&sums, 0, None);
            } else if is_last {
                before = Some(gather(commands, &sums, checked.clone())?);
            }
            let buffers = [
                ("this_pass", &commands.upload(&[Pass { pixels: *len as u32, weight }])?),
                ("painter", &commands.upload(&[*painter])?),
                ("samples", samples),
                ("details", details),
                ("sums", &sums),
            ];
            commands.dispatch(
                &shader(*has_details),
                &buffers,
                rows_of(len.div_ceil(GROUP_SIZE)),
            )?;
            let mut check = None;
            if is_first || is_last {
                let mut expected = vec![[0.0; 3]; checked.len()];
                painter.add(&picks.samples, &picks.details, 1.0, &mut expected);
                let after = gather(commands, &sums, checked)?;
                check = Some(ColourCheck { before, after, weight, expected });
            }
            let sums = is_last.then(|| commands.download(&sums, *len)).transpose()?;
            Ok(Readback { check, sums })
        })?;
        self.on_gpu = Some((sums, pending));
        Ok(())
    }

    /// The pixels in linear light.
    pub fn into_host(self) -> Result<Vec<LinearRgb>> {
        let Some((_sums, last_pass)) = self.on_gpu else {
            return Ok(self.on_host);
        };
        last_pass.wait()?.checked()?.expect("all the passes were added").read()
    }
}

impl Readback {
    /// The sums, if the pass agrees with the CPU.
    fn checked(self) -> Result<Option<Download<LinearRgb>>> {
        if let Some(ColourCheck { before, after, weight, expected }) = self.check {
            let before = before.map_or(Ok(vec![[0.0; 3]; expected.len()]), Download::read)?;
            let added = |(after, before): (LinearRgb, LinearRgb)| {
                [0, 1, 2].map(|channel| (after[channel] - before[channel]) / weight)
            };
            check_colours(
                &Vec::from_iter(after.read()?.into_iter().zip(before).map(added)),
                &expected,
            )?;
        }
        Ok(self.sums)
    }
}
