//! `hadal render`.

use super::engine_flags::EngineFlags;
use super::location::{LocationArg, warn};
use super::stats;
use super::verify::{announce, seconds};
use super::watch::watch;
use crate::colour::{Colouring, Palette};
use crate::error::{Error, Result};
use crate::export::{BitDepth, FileKind, Shard, Still};
use crate::formats::{Location, parse_iterations, read_palette};
use crate::render::verify::DEFAULT_BUDGET;
use crate::view::{Rect, Size};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  hadal render -o deep.png
  hadal render ferns -o poster.png --size 7680x4320 --samples 4 --palette ember
  hadal render ferns -o detail.png --size 7680x4320 --crop 3000,2000,640,360 --verify
  hadal render poster.png -o counts.npy --size 640x360

An export that was interrupted resumes when the same command is given again."
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// The file to write: .png, .exr, or .npy for the smooth counts
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The size of the frame, in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080")]
    size: Size,
    /// Write only this part of the frame, measured from its top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_crop, allow_hyphen_values = true)]
    crop: Option<Rect>,
    /// The iteration limit, in place of the location's
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<u64>,
    /// Samples in each pixel, up to 256
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse_samples)]
    samples: u32,
    /// Bits in each channel of a PNG
    #[arg(long, value_enum, value_name = "BITS", default_value_t)]
    bit_depth: BitDepth,
    #[arg(long, value_name = "NAME|FILE", help = palette_help())]
    palette: Option<PathBuf>,
    /// Check a spread of the picture's own samples by direct iteration, and record the verdict
    #[arg(long)]
    verify: bool,
    /// The most time to spend on --verify [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "verify")]
    budget: Option<Duration>,
    /// Write the engine that ran and its timings, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Render only share I of N, from 1, for `hadal assemble` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Replace the output if it exists
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let began = Instant::now();
    let mut location = args.location.open_or_default()?;
    location.iterations = args.iterations.or(location.iterations);
    if let Some(palette) = &args.palette {
        apply_palette(palette, &mut location)?;
    }
    let still = Still {
        crop: args.crop,
        samples: args.samples,
        bit_depth: args.bit_depth,
        choices: args.engine.choices(),
        verify: args.verify.then(|| args.budget.unwrap_or(DEFAULT_BUDGET)),
        shard: args.shard,
        overwrite: args.force,
        ..Still::new(location, args.size, args.output.clone())
    };
    if let Some(path) = &args.stats {
        stats::check_path(path, &args.output, args.force)?;
    }
    if !FileKind::of_path(&still.output)?.has_colour() && still.samples > 1 {
        eprintln!("hadal: a .npy holds the counts at pixel centres, so --samples has no effect");
    }
    let report = watch(|control| still.export(&args.engine.hardware(), control))?;
    if let Some(path) = &args.stats {
        let parts =
            serde_json::json!({ "bands": report.parts, "bands_rendered": report.parts_rendered });
        stats::write(path, &report, still.size, began, parts)?;
    }
    report.verdict.as_ref().map_or(Ok(()), announce)
}

pub fn palette_help() -> String {
    let names: Vec<_> = Palette::names().collect();
    format!("A file to take the colouring from, or one of {}", names.join(", "))
}

/// A built-in name changes only the palette; a file brings its whole colouring.
pub fn apply_palette(choice: &Path, location: &mut Location) -> Result<()> {
    let colouring = if choice.is_file() || choice.extension().is_some() {
        let opened = read_palette(choice)?;
        warn(choice, &opened.warnings);
        opened.colouring
    } else {
        let palette = Palette::BuiltIn(choice.to_string_lossy().to_lowercase());
        Colouring { palette, ..location.colouring.take().unwrap_or_default() }.checked()?
    };
    location.colouring = Some(colouring);
    Ok(())
}

fn parse_samples(text: &str) -> Result<u32> {
    Still::check_samples(text.trim().parse().unwrap_or(0))
}

fn parse_crop(text: &str) -> Result<Rect> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) => Ok(Rect { x, y, width, height }),
        _ => Err(Error::Input("a crop is written X,Y,W,H in pixels, as in 0,0,640,360".into())),
    }
}
