//! Encodes a still's bands one by one, and writes the file around them.

use super::bands::Band;
use super::exr_channels::ExrChannels;
use super::file_kind::FileKind;
use super::npy;
use crate::colour::Scale;
use crate::error::Result;
use crate::export::header::Header;
use crate::export::png::{Pixels, Png};
use crate::export::tiff;
#[cfg(feature = "app")]
use crate::export::{header::to_8_bits, jpeg};
use crate::view::Rect;
use std::fs::File;
use std::path::Path;

pub enum BandEncoder {
    Png(Png),
    #[cfg(feature = "app")]
    Jpeg(Header),
    Tiff(Header),
    Exr(Box<ExrChannels>),
    Npy(Rect),
}

impl BandEncoder {
    /// `scale` is the one that the colours were fitted to.
    pub fn new(kind: FileKind, header: Header, scale: Option<&Scale>) -> Self {
        match kind {
            FileKind::Png => Self::Png(Png(header)),
            #[cfg(feature = "app")]
            FileKind::Jpeg => Self::Jpeg(header),
            FileKind::Tiff => Self::Tiff(header),
            FileKind::Exr => Self::Exr(ExrChannels::new(&header, scale).into()),
            FileKind::Npy => Self::Npy(header.area),
        }
    }

    /// A band's bytes, which depend on no other band. It uses all cores.
    pub fn encode(&self, band: &Band) -> Result<Vec<u8>> {
        match self {
            Self::Png(png) => png.encode(band.rect, Pixels::Linear(&band.colours)),
            #[cfg(feature = "app")]
            Self::Jpeg(_) => Ok(to_8_bits(band.rect, &band.colours)),
            Self::Tiff(_) => Ok(tiff::encode(&band.colours)),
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
            #[cfg(feature = "app")]
            Self::Jpeg(header) => jpeg::write(header, file, path, bands),
            Self::Tiff(header) => tiff::write(header, file, path, bands),
            Self::Exr(exr) => exr.write(file, path, bands),
            Self::Npy(area) => npy::write(file, path, *area, bands),
        }
    }
}
