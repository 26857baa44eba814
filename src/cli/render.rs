//! `hadal render`.

use super::engine_flags::EngineFlags;
use super::export_flags::ExportFlags;
use super::frame_flags::FrameFlags;
use super::location::LocationArg;
use super::verify::BudgetFlag;
use super::watch::watch;
use crate::api::Control;
use crate::error::{ExportError, Result};
use crate::export::print::{Dpi, PrintSize};
use crate::export::{BitDepth, FileKind, Still};
use crate::view::Rect;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    mut_arg("budget", |budget| budget.requires("verify")),
    after_help = "\
Examples:
  hadal render -o deep.png
  hadal render ferns -o poster.png --size 7680x4320 --samples 4 --palette ember
  hadal render crab -o detail.png --size 7680x4320 --crop 3000,2000,640,360 --verify
  hadal render poster.png -o counts.npy --size 640x360

An export that was interrupted resumes when the same command is given again."
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// The file to write: .png, .exr, or .npy for the smooth counts
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    frame: FrameFlags,
    /// Write only this part of the frame, measured from its top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_crop, allow_hyphen_values = true)]
    crop: Option<Rect>,
    /// Samples in each pixel, up to 256
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse_samples)]
    samples: u32,
    /// Bits in each channel of a PNG
    #[arg(long, value_enum, value_name = "BITS", default_value_t)]
    bit_depth: BitDepth,
    /// Dots to the inch, which a PNG records for printing
    #[arg(long, value_name = "N")]
    dpi: Option<Dpi>,
    /// The size on paper in place of --size, as in 60x40cm or 24x16in; at 300 dpi unless given
    #[arg(long, value_name = "WxH", conflicts_with = "size")]
    print_size: Option<PrintSize>,
    /// Check a spread of the picture's own samples by direct iteration, and record the verdict
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    budget: BudgetFlag,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let conclusion = args.export.stats.begin(args.export.force);
    let location = args.frame.open_or_default(&args.location)?;
    let dpi = args.dpi.or(args.print_size.map(|_| Dpi::USUAL));
    let printed = args.print_size.zip(dpi).map(|(paper, dpi)| paper.pixels(dpi)).transpose()?;
    let request = args.engine.request(location, printed.unwrap_or(args.frame.size));
    let mut request =
        request.with_samples(args.samples).with_overwriting(args.export.force).with_checkpoints();
    // The library's interface has no words for these.
    request.still = Still {
        dpi,
        crop: args.crop,
        bit_depth: args.bit_depth,
        verify: args.verify.then(|| args.budget.or_default()),
        shard: args.export.shard,
        output: args.output.clone(),
        ..request.still
    };
    request.still.check_with(conclusion.claim(args.frame.inputs(&args.location)))?;
    let kind = FileKind::of_path(&args.output)?;
    if kind == FileKind::Npy && args.samples > 1 {
        eprintln!("hadal: a .npy holds the counts at pixel centres, so --samples has no effect");
    }
    if kind != FileKind::Png && dpi.is_some() {
        eprintln!("hadal: only a .png records the dpi");
    }
    let context = args.engine.context()?;
    let report =
        watch(|control| context.export(&request, &args.output, &Control(control.clone())))?;
    conclusion.of_still(&report.0)
}

fn parse_samples(text: &str) -> Result<u32> {
    Still::check_samples(text.trim().parse().unwrap_or(0))
}

fn parse_crop(text: &str) -> Result<Rect> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) => Ok(Rect { x, y, width, height }),
        _ => Err(ExportError::MalformedCrop.into()),
    }
}
