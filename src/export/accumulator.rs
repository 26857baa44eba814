//! Colours and averages a band's samples where they lie, so that only finished pixels cross from a
//! GPU. Twin: `shaders/accumulate.wesl`.

use super::gather::gather;
use crate::colour::Painter;
use crate::engine::{Detail, GpuTile, Sample, SampleStore, Tile};
use crate::error::Result;
use crate::gpu::{Commands, Download, Gpu, Pending, PooledBuffer, STORAGE, Shader};
use crate::gpu::{rows_of, shader_struct};
use crate::memory;
use crate::render::check_colours;
use rayon::prelude::*;
use std::sync::Arc;

const GROUP_SIZE: usize = 256;
/// So many of the sums that a GPU changes in a pass are checked.
const CHECKED_SUMS: usize = 32;
/// The pixels that one core takes at a time.
const RUN: usize = 1024;

type LinearRgb = [f32; 3];

/// The sums of a band's pixels.
#[derive(Default)]
pub enum Accumulator {
    #[default]
    Empty,
    OnHost(Vec<LinearRgb>),
    OnGpu(Box<GpuSums>),
}

pub struct GpuSums {
    gpu: Arc<Gpu>,
    buffer: PooledBuffer,
    len: usize,
    /// The latest submission that adds to them.
    latest: Option<Pending<Option<ColourCheck>>>,
}

/// How samples change the sums: each becomes `kept` times itself, plus `weight` times the colours
/// of its samples.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// The pixels that the samples are for, which may have several rows of one each. With `None`
    /// there is one sample for every pixel, and nothing of the sums is lost.
    pub pixels: Option<&'a [u32]>,
    pub kept: f32,
    pub weight: f32,
    /// Whether some of what a GPU does in it is compared with the CPU.
    pub is_checked: bool,
}

/// The finished pixels, which may still be on their way from a GPU.
pub enum Colours {
    Ready(Vec<LinearRgb>),
    Coming(Box<GpuSums>, Box<Pending<Download<LinearRgb>>>),
}

/// A few sums before and after a pass, and their samples, row by row.
struct ColourCheck {
    painter: Box<Painter>,
    kept: f32,
    weight: f32,
    /// `None` in the first pass, which must start from zero.
    before: Option<Download<LinearRgb>>,
    after: Download<LinearRgb>,
    samples: Download<Sample>,
    details: Option<Download<Detail>>,
}

shader_struct! {
    struct PassParams {
        columns: u32,
        rows: u32,
        is_listed: u32,
        kept: f32,
        weight: f32,
    }
}

pub fn shader(has_details: bool) -> Shader {
    Painter::shader("accumulate")
        .constant("DETAIL", has_details)
        .constant("GROUP_SIZE", GROUP_SIZE)
        .layout(PassParams::LAYOUT)
}

impl Pass<'_> {
    /// Gives every pixel the colour of one sample.
    pub const FIRST: Self = Self { pixels: None, kept: 1.0, weight: 1.0, is_checked: true };
}

impl Accumulator {
    /// It does not wait for a GPU. The first pass must be for every pixel.
    pub fn add(&mut self, store: &SampleStore, painter: &Painter, pass: Pass<'_>) -> Result<()> {
        match (&mut *self, store) {
            (Self::Empty, SampleStore::Gpu(tile)) => {
                let buffer = tile.gpu.pooled::<LinearRgb>(tile.len, STORAGE)?;
                let mut sums =
                    GpuSums { gpu: tile.gpu.clone(), buffer, len: tile.len, latest: None };
                sums.add(tile, painter, pass, true)?;
                *self = Self::OnGpu(sums.into());
            }
            (Self::OnGpu(sums), SampleStore::Gpu(tile)) => sums.add(tile, painter, pass, false)?,
            (_, SampleStore::Gpu(tile)) => self.add_on_host(&tile.read()?, painter, pass)?,
            (_, SampleStore::Host(tile)) => self.add_on_host(tile, painter, pass)?,
        }
        Ok(())
    }

    /// Shows the sums so far to `look`.
    pub fn peek<T>(&mut self, look: impl FnOnce(&[LinearRgb]) -> T) -> Result<T> {
        Ok(match self {
            Self::Empty => look(&[]),
            Self::OnHost(sums) => look(sums),
            Self::OnGpu(sums) => {
                let coming = sums.download()?;
                look(&sums.receive(coming)?)
            }
        })
    }

    /// Starts bringing the pixels to the host.
    pub fn finish(self) -> Result<Colours> {
        Ok(match self {
            Self::Empty => Colours::Ready(Vec::new()),
            Self::OnHost(sums) => Colours::Ready(sums),
            Self::OnGpu(sums) => {
                let coming = sums.download()?;
                Colours::Coming(sums, coming.into())
            }
        })
    }

    fn add_on_host(&mut self, tile: &Tile, painter: &Painter, pass: Pass<'_>) -> Result<()> {
        let mut sums = std::mem::take(self).finish()?.wait()?;
        if let Some(pixels) = pass.pixels {
            for (&pixel, added) in pixels.iter().zip(sum_rows(tile, pixels.len(), painter)) {
                let sum = &mut sums[pixel as usize];
                *sum = [0, 1, 2].map(|k| pass.kept * sum[k] + pass.weight * added[k]);
            }
        } else {
            if sums.is_empty() {
                sums = memory::zeroed(tile.samples.len());
            }
            painter.accumulate(tile, pass.weight, &mut sums);
        }
        *self = Self::OnHost(sums);
        Ok(())
    }
}

impl Colours {
    /// The pixels in linear light.
    pub fn wait(self) -> Result<Vec<LinearRgb>> {
        match self {
            Self::Ready(colours) => Ok(colours),
            Self::Coming(mut sums, coming) => sums.receive(*coming),
        }
    }
}

/// The sum of the colours in each of a tile's columns.
fn sum_rows(tile: &Tile, columns: usize, painter: &Painter) -> Vec<LinearRgb> {
    let mut sums = vec![[0.0; 3]; columns];
    sums.par_chunks_mut(RUN).enumerate().for_each(|(run, sums)| {
        for start in (run * RUN..tile.samples.len()).step_by(columns) {
            let span = start..start + sums.len();
            let details = tile.details.get(span.clone()).unwrap_or_default();
            painter.add(&tile.samples[span], details, 1.0, sums);
        }
    });
    sums
}

impl GpuSums {
    fn add(
        &mut self,
        tile: &GpuTile,
        painter: &Painter,
        pass: Pass<'_>,
        is_first: bool,
    ) -> Result<()> {
        self.conclude_latest()?;
        let Pass { pixels, kept, weight, is_checked } = pass;
        let columns = pixels.map_or(tile.len, <[u32]>::len);
        let rows = tile.len / columns;
        let params = PassParams {
            columns: columns as u32,
            rows: rows as u32,
            is_listed: pixels.is_some().into(),
            kept,
            weight,
        };
        // Steps of the golden ratio keep the checked pixels out of line with each other.
        let golden =
            |number: usize| ((number as f64 * 0.618_034).fract() * columns as f64) as usize;
        let checked = (1..=CHECKED_SUMS).map(golden);
        let one = |at: usize| at..at + 1;
        let own_sums =
            checked.clone().map(|column| pixels.map_or(column, |it| it[column] as usize)).map(one);
        let own_samples = (0..rows)
            .flat_map(|row| checked.clone().map(move |column| row * columns + column))
            .map(one);
        let record = |commands: &mut Commands| {
            let mut before = None;
            if is_first {
                commands.encoder.clear_buffer(&self.buffer, 0, None);
            } else if is_checked {
                before = Some(gather(commands, &self.buffer, own_sums.clone())?);
            }
            let buffers = [
                ("this_pass", &commands.upload(&[params])?),
                ("painter", &commands.upload(&[*painter])?),
                ("samples", &tile.samples),
                ("details", &tile.details),
                ("pixels", &commands.upload(pixels.unwrap_or(&[0]))?),
                ("sums", &self.buffer),
            ];
            let groups = rows_of(columns.div_ceil(GROUP_SIZE));
            commands.dispatch(&shader(tile.has_details), &buffers, groups)?;
            if !is_checked {
                return Ok(None);
            }
            let after = gather(commands, &self.buffer, own_sums)?;
            let samples = gather(commands, &tile.samples, own_samples.clone())?;
            let details = tile.has_details.then(|| gather(commands, &tile.details, own_samples));
            let details = details.transpose()?;
            let painter = Box::new(*painter);
            Ok(Some(ColourCheck { painter, kept, weight, before, after, samples, details }))
        };
        self.latest = Some(self.gpu.submit(record)?);
        Ok(())
    }

    fn download(&self) -> Result<Pending<Download<LinearRgb>>> {
        self.gpu.submit(|commands| commands.download(&self.buffer, self.len))
    }

    fn receive(&mut self, coming: Pending<Download<LinearRgb>>) -> Result<Vec<LinearRgb>> {
        self.conclude_latest()?;
        coming.wait()?.read()
    }

    fn conclude_latest(&mut self) -> Result<()> {
        let check = self.latest.take().map(Pending::wait).transpose()?.flatten();
        check.map_or(Ok(()), ColourCheck::conclude)
    }
}

impl ColourCheck {
    /// Fails unless the mean colour that each sum has gained agrees with the CPU's.
    fn conclude(self) -> Result<()> {
        let Self { painter, kept, weight, before, after, samples, details } = self;
        let details = details.map_or(Ok(Vec::new()), Download::read)?;
        let tile = Tile { samples: samples.read()?, details, ..Tile::default() };
        let rows = (tile.samples.len() / CHECKED_SUMS) as f32;
        let before = before.map_or(Ok(vec![[0.0; 3]; CHECKED_SUMS]), Download::read)?;
        let gained = |(after, before): (LinearRgb, LinearRgb)| {
            [0, 1, 2].map(|k| (after[k] - kept * before[k]) / weight / rows)
        };
        let on_gpu = Vec::from_iter(after.read()?.into_iter().zip(before).map(gained));
        let sums = sum_rows(&tile, CHECKED_SUMS, &painter).into_iter();
        check_colours(&on_gpu, &Vec::from_iter(sums.map(|sum| sum.map(|light| light / rows))))
    }
}
