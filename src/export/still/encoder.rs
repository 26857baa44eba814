//! Encodes a still's bands one by one, and writes the file around them.

use super::bands::Band;
use super::exr_channels::ExrChannels;
use super::file_kind::FileKind;
use super::npy;
use super::plan::StillPlan;
use super::request::Still;
use crate::error::Result;
use crate::export::png::{Pixels, Png};
use crate::view::Rect;
use std::fs::File;
use std::path::Path;

pub enum BandEncoder {
    Png(Box<Png>),
    Exr(Box<ExrChannels>),
    Npy(Rect),
}

impl BandEncoder {
    pub fn new(kind: FileKind, still: &Still, plan: &StillPlan) -> Self {
        let area = still.area();
        let location = plan.location(still);
        match kind {
            FileKind::Png => {
                Self::Png(Png { area, bit_depth: still.bit_depth, dpi: still.dpi, location }.into())
            }
            FileKind::Exr => {
                Self::Exr(ExrChannels::new(area, &location, plan.sampling.task.iterations).into())
            }
            FileKind::Npy => Self::Npy(area),
        }
    }

    /// A band's bytes, which depend on no other band. It uses all cores.
    pub fn encode(&self, band: &Band) -> Result<Vec<u8>> {
        match self {
            Self::Png(png) => png.encode(band.rect, Pixels::Linear(&band.colours)),
            Self::Exr(exr) => exr.encode(band),
            Self::Npy(_) => Ok(npy::encode(&band.centres.samples)),
        }
    }

    /// Takes all the encoded `bands`, from the top. Then a PNG records the `verdict`, if there is
    /// one. `path` is for messages.
    pub fn write(
        &self,
        file: &mut File,
        path: &Path,
        bands: impl Iterator<Item = Result<Vec<u8>>>,
        verdict: impl FnOnce() -> Option<String>,
    ) -> Result<()> {
        match self {
            Self::Png(png) => png.write(file, path, bands, verdict),
            Self::Exr(exr) => exr.write(file, path, bands),
            Self::Npy(area) => npy::write(file, path, *area, bands),
        }
    }
}
