//! The flags that say how a picture or a video is written.

use super::stats::StatsFlag;
use crate::error::{ExportError, Result};
use crate::export::print::PrintSize;
use crate::export::{FileKind, Shard, Still};
use crate::formats::{BitDepth, Dpi, PictureSettings, Samples};
use crate::view::{Rect, Size};

// `render` and `video` share these.
#[derive(clap::Args)]
pub struct ExportFlags {
    #[command(flatten)]
    pub stats: StatsFlag,
    /// Render only share I of N, from 1, for `hadal assemble` to join
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Replace the output if it exists
    #[arg(short, long)]
    pub force: bool,
}

// Those that are absent keep what the location's picture remembers.
#[derive(clap::Args)]
pub struct PictureFlags {
    /// Write only this part of the frame, measured from its top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_crop, allow_hyphen_values = true)]
    crop: Option<Rect>,
    /// Samples in each pixel, up to 256, or auto for as many as each needs [default: the picture's own, or 1]
    #[arg(long, value_name = "N|auto")]
    samples: Option<Samples>,
    /// Bits in each channel of a PNG [default: the picture's own, or 8]
    #[arg(long, value_enum, value_name = "BITS")]
    bit_depth: Option<BitDepth>,
    /// Dots to the inch, which the picture records for printing
    #[arg(long, value_name = "N")]
    dpi: Option<Dpi>,
    /// The size on paper in place of --size, as in 60x40cm, A3 or letter-portrait; at 300 dpi
    /// unless given
    #[arg(long, value_name = "WxH|PAPER", conflicts_with = "size")]
    print_size: Option<PrintSize>,
}

impl PictureFlags {
    /// The `still` as its location's picture was made, but for these flags and any `size`.
    pub fn applied_to(&self, still: Still, size: Option<Size>) -> Result<Still> {
        let own = still.location.picture.unwrap_or_default();
        let dpi = self.dpi.or(own.dpi).or(self.print_size.map(|_| Dpi::USUAL));
        let printed = self.print_size.zip(dpi).map(|(paper, dpi)| paper.pixels(dpi)).transpose()?;
        let Size { width, height } = printed.or(size).unwrap_or(own.size());
        let samples = self.samples.unwrap_or(own.samples);
        let bit_depth = self.bit_depth.unwrap_or(own.bit_depth);
        let settings = PictureSettings { width, height, samples, bit_depth, dpi };
        Ok(Still { crop: self.crop, ..still.with_settings(settings) })
    }

    /// Says which of the flags mean nothing to a file of this kind.
    pub fn warn_of_unused(&self, kind: FileKind) {
        if kind == FileKind::Npy && self.samples.is_some_and(|samples| samples != Samples::ONE) {
            eprintln!(
                "hadal: a .npy holds the counts at pixel centres, so --samples has no effect"
            );
        }
        match (kind, self.bit_depth) {
            (FileKind::Png, _) | (_, None) => {}
            (FileKind::Jpeg, Some(BitDepth::Eight)) | (FileKind::Tiff, Some(BitDepth::Sixteen)) => {
            }
            _ => {
                eprintln!("hadal: only a .png has a choice of depth, so --bit-depth has no effect")
            }
        }
        if matches!(kind, FileKind::Exr | FileKind::Npy)
            && (self.dpi.is_some() || self.print_size.is_some())
        {
            eprintln!("hadal: only a .png, a .jpg or a .tif records the dpi for other programs");
        }
    }
}

fn parse_crop(text: &str) -> Result<Rect> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) => Ok(Rect { x, y, width, height }),
        _ => Err(ExportError::MalformedCrop.into()),
    }
}
