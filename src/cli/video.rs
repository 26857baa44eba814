//! `hadal video`.

use super::engine_flags::EngineFlags;
use super::export_flags::ExportFlags;
use super::frame_flags::FrameFlags;
use super::location::LocationArg;
use super::watch::watch;
use crate::error::Result;
use crate::export::Video;
use crate::export::video::{Audio, Codec, Direction, Encoder, Pace, Preset, Timeline};
use crate::files::Role;
use crate::formats::{parse_finite, parse_zoom};
use crate::library::find_look;
use crate::numeric::Decimal;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  hadal video seahorses -o dive.mp4
  hadal video place.kfr -o dive.mkv --size 3840x2160 --seconds 90 --rotate 360
  hadal video place.kfr -o dive.png --fps 30
  hadal video crab -o film.mp4 --strips strips --timeline film.toml --audio song.mp3 --shutter 0.5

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
    /// The video's whole length [default: the audio's, the timeline's, or two doublings a second]
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = Video::USUAL_FPS)]
    fps: f64,
    /// Samples in each pixel, from 1 for a draft to 16
    #[arg(long, value_name = "N", default_value_t = Video::USUAL_SAMPLES)]
    samples: u32,
    /// Keep the samples here as EXR strips, and use those that are here already
    #[arg(long, value_name = "FOLDER")]
    strips: Option<PathBuf>,
    #[command(flatten)]
    export: ExportFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    direction: DirectionFlags,
    #[command(flatten)]
    encoding: EncodingFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Direction")]
struct DirectionFlags {
    /// A TOML list of waypoints in time, each with any of zoom, rotation, look and offset
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Start at this zoom [default: on the whole set]
    #[arg(long, value_name = "ZOOM", value_parser = parse_zoom)]
    from: Option<Decimal>,
    /// Rest this long at the end
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    hold: f64,
    /// Turn the picture this far on the way down; clockwise if positive
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0)]
    rotate: f64,
    /// Turn the palette all the while
    #[arg(long, value_name = "TURNS_A_SECOND", default_value_t = 0.0)]
    cycle: f64,
    /// How the time is shared among the depths, unless the timeline gives zooms
    #[arg(long, value_enum, default_value_t)]
    pace: Pace,
    /// Blur motion over this share of a frame's time, such as 0.5. Above 1 it is in degrees
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = parse_shutter)]
    shutter: f64,
    /// Add this sound, whose length is then the video's
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Encoding")]
struct EncodingFlags {
    /// [default: vp9 in .webm, and else h264]
    #[arg(long, value_enum, ignore_case = true)]
    codec: Option<Codec>,
    /// Bits in each channel; ProRes always has 10
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = ["8", "10"])]
    bit_depth: String,
    /// The encoder's rate factor, from 0 to 51: lower looks better and makes a larger file
    #[arg(long, value_name = "N", default_value_t = Video::USUAL_CRF)]
    crf: u8,
    /// How hard the encoder tries: slower ones look better for the file's size
    #[arg(long, value_enum, default_value_t)]
    preset: Preset,
    /// What encodes
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    encoder: Encoder,
}

pub fn run(args: Args) -> Result<()> {
    let conclusion = args.export.stats.begin(args.export.force);
    let location = args.frame.require(&args.location)?;
    let DirectionFlags { timeline, from, hold, rotate, cycle, pace, shutter, audio } =
        args.direction;
    let inputs = args.frame.inputs(&args.location).reads(Role::Timeline, timeline.as_deref());
    let timeline = timeline.map(|path| Timeline::read(&path, &location.view, &find_look));
    let timeline = timeline.transpose()?.unwrap_or_default();
    let EncodingFlags { codec, bit_depth, crf, preset, encoder } = args.encoding;
    let video = Video {
        seconds: args.seconds,
        fps: args.fps,
        direction: Direction { from, hold, turn: rotate, cycle, pace, shutter, timeline },
        audio: audio.as_deref().map(Audio::open).transpose()?,
        samples: args.samples,
        strips: args.strips,
        codec,
        encoder,
        preset,
        ten_bits: bit_depth == "10",
        crf,
        choices: args.engine.choices(),
        shard: args.export.shard,
        overwrite: args.export.force,
        ..Video::new(location, args.frame.size(), args.output)
    };
    video.check_with(conclusion.claim(inputs))?;
    conclusion.of_video(&watch(|control| video.export(&args.engine.hardware()?, control))?)
}

/// A value above 1 is a shutter angle in degrees.
fn parse_shutter(text: &str) -> Result<f64> {
    parse_finite(text).map(|value| if value > 1.0 { value / 360.0 } else { value })
}
