//! `hadal render`.

use super::engine_flags::EngineFlags;
use super::location::{LocationArg, warn};
use super::watch::watch;
use crate::colour::{Colouring, Palette};
use crate::error::{Error, Result};
use crate::export::{BitDepth, FileKind, Report, Shard, Still};
use crate::files::{check_writable, write_atomically};
use crate::formats::{Location, parse_iterations, read_palette};
use crate::view::{Rect, Size};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal render -o deep.png
  hadal render place.kfr -o poster.png --size 7680x4320 --samples 4 --palette ember
  hadal render poster.png -o counts.npy --size 640x360

An export that was interrupted resumes when the same command is given again.")]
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
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_crop)]
    crop: Option<Rect>,
    /// The iteration limit, in place of the location's
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<u64>,
    /// Samples in each pixel, up to 256
    #[arg(long, value_name = "N", default_value_t = 1)]
    samples: u32,
    /// Bits in each channel of a PNG
    #[arg(long, value_enum, value_name = "BITS", default_value_t)]
    bit_depth: BitDepth,
    #[arg(long, value_name = "NAME|FILE", help = palette_help())]
    palette: Option<PathBuf>,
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
        shard: args.shard,
        overwrite: args.force,
        ..Still::new(location, args.size, args.output.clone())
    };
    if let Some(stats) = &args.stats {
        check_stats_path(stats, &args)?;
    }
    if !FileKind::of_path(&still.output)?.has_colour() && still.samples > 1 {
        eprintln!("hadal: a .npy holds the counts at pixel centres, so --samples has no effect");
    }
    let report = watch(|control| still.export(&args.engine.hardware(), control))?;
    let Some(stats) = &args.stats else {
        return Ok(());
    };
    write_atomically(stats, describe(&report, &still, began.elapsed()).as_bytes(), true)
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

fn parse_crop(text: &str) -> Result<Rect> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) => Ok(Rect { x, y, width, height }),
        _ => Err(Error::Input("a crop is written X,Y,W,H in pixels, as in 0,0,640,360".into())),
    }
}

/// Earlier statistics are replaced freely, but any other file needs `--force`.
fn check_stats_path(stats: &Path, args: &Args) -> Result<()> {
    if std::path::absolute(stats).ok() == std::path::absolute(&args.output).ok() {
        return Err(Error::Input("--stats and --output name the same file".into()));
    }
    let holds_stats = || {
        let file = std::io::BufReader::new(std::fs::File::open(stats).ok()?);
        serde_json::from_reader::<_, serde_json::Value>(file).ok()?.get("total_ms").map(drop)
    };
    check_writable(stats, true)?;
    check_writable(stats, args.force || holds_stats().is_some())
}

fn describe(report: &Report, still: &Still, total: Duration) -> String {
    let Report { plan, timings, .. } = report;
    let ms = |time: Duration| time.as_micros() as f64 / 1e3;
    let stats = serde_json::json!({
        "engine": plan.engine,
        "device": plan.device,
        "adapter": plan.adapter,
        "shader_f64": plan.shader_f64,
        "iterations": plan.task.iterations,
        "width": still.size.width,
        "height": still.size.height,
        "bands": report.parts,
        "bands_rendered": report.parts_rendered,
        "startup_ms": ms(timings.startup),
        "reference_ms": ms(timings.reference),
        "pixels_ms": ms(timings.pixels),
        "output_ms": ms(timings.readback + report.output),
        "total_ms": ms(total),
        "peak_memory_mib": peak_memory_kib().map(|kib| kib.div_ceil(1024)),
    });
    format!("{stats:#}\n")
}

/// Known only where there is a `/proc`.
fn peak_memory_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
