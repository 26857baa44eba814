//! `hadal video`.

use super::engine_flags::EngineFlags;
use super::export_flags::ExportFlags;
use super::frame_flags::FrameFlags;
use super::location::LocationArg;
use super::stats;
use super::watch::watch;
use crate::error::Result;
use crate::export::Video;
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  hadal video seahorses -o dive.mp4
  hadal video place.kfr -o dive.mkv --size 3840x2160 --seconds 90 --rotate 360
  hadal video place.kfr -o dive.png --fps 30

A video that was interrupted resumes when the same command is given again."
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// The file to write through ffmpeg: .mp4, .mkv, .mov or .webm. NAME.png writes
    /// NAME-00001.png and on
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    frame: FrameFlags,
    /// The video's length [default: two doublings of the zoom a second]
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = Video::USUAL_FPS)]
    fps: f64,
    /// Turn the picture this far on the way down; clockwise if positive
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0)]
    rotate: f64,
    /// Samples in each pixel of a keyframe, up to 16
    #[arg(long, value_name = "N", default_value_t = Video::USUAL_SAMPLES)]
    samples: u32,
    /// The encoder's rate factor, from 0 to 51: lower looks better and makes a larger file
    #[arg(long, value_name = "N", default_value_t = Video::USUAL_CRF)]
    crf: u8,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let began = Instant::now();
    let location = args.frame.require(&args.location)?;
    args.export.check_stats_path(&args.output)?;
    let video = Video {
        seconds: args.seconds,
        fps: args.fps,
        turn: args.rotate,
        samples: args.samples,
        crf: args.crf,
        choices: args.engine.choices(),
        shard: args.export.shard,
        overwrite: args.export.force,
        ..Video::new(location, args.frame.size, args.output)
    };
    let report = watch(|control| video.export(&args.engine.hardware()?, control))?;
    let Some(path) = &args.export.stats else {
        return Ok(());
    };
    let own = serde_json::json!({
        "frames": report.frames,
        "keyframes": report.keyframes,
        "parts": report.job.parts,
        "parts_rendered": report.job.parts_rendered,
        "encoder_ms": stats::ms(report.job.totals.encoder + report.job.joining),
    });
    stats::write(path, &report.job, video.size, began, own)
}
