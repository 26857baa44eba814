//! `hadal video`.

use super::engine_flags::EngineFlags;
use super::export_flags::ExportFlags;
use super::frame_flags::FrameFlags;
use super::location::LocationArg;
use super::watch::watch;
use crate::error::{Result, VideoError};
use crate::export::Video;
use crate::export::video::{Audio, Codec, Direction, Encoder, Pace, Preset, Project, Timeline};
use crate::export::video::{parse_fps, parse_shutter};
use crate::files::Role;
use crate::formats::parse_zoom;
use crate::library::find_look;
use crate::numeric::Decimal;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  hadal video seahorses -o dive.mp4
  hadal video film.toml
  hadal video place.kfr -o dive.mkv --size 3840x2160 --seconds 90 --rotate 360
  hadal video place.kfr -o dive.png --fps 30
  hadal video crab -o film.mp4 --strips strips --timeline waypoints.toml --audio song.mp3 --shutter 0.5

LOCATION may be a project, whose settings then take the place of the defaults.
A video that was interrupted resumes when the same command is given again."
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// The file to write through ffmpeg: .mp4, .mkv, .mov or .webm. NAME.png writes
    /// NAME-00001.png and on [default: for a project, its own name with its container's ending]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    frame: FrameFlags,
    /// The video's whole length [default: the audio's, the timeline's, or two doublings a second]
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    /// Frames a second [default: 60]
    #[arg(long, value_name = "N", value_parser = parse_fps)]
    fps: Option<f64>,
    /// Samples in each pixel, from 1 for a draft to 16 [default: 4]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,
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
    /// A TOML list of waypoints in time, each with a zoom, a pan, a look or other values
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Start at this zoom [default: on the whole set]
    #[arg(long, value_name = "ZOOM", value_parser = parse_zoom)]
    from: Option<Decimal>,
    /// Rest this long at the end
    #[arg(long, value_name = "SECONDS")]
    hold: Option<f64>,
    /// Turn the picture this far on the way down; clockwise if positive
    #[arg(long, value_name = "DEGREES")]
    rotate: Option<f64>,
    /// Turn the palette all the while
    #[arg(long, value_name = "TURNS_A_SECOND")]
    cycle: Option<f64>,
    /// How the time is shared among the depths, unless the timeline gives zooms [default: landmarks]
    #[arg(long, value_enum)]
    pace: Option<Pace>,
    /// Blur motion over this share of a frame's time, such as 0.5. Above 1 it is in degrees
    #[arg(long, value_name = "SHARE", value_parser = parse_shutter)]
    shutter: Option<f64>,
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
    /// Bits in each channel; ProRes always has 10 [default: 8]
    #[arg(long, value_name = "BITS", value_parser = ["8", "10"])]
    bit_depth: Option<String>,
    /// The encoder's rate factor, from 0 to 51: lower looks better and makes a larger file [default: 18]
    #[arg(long, value_name = "N")]
    crf: Option<u8>,
    /// How hard the encoder tries: slower ones look better for the file's size [default: fast]
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// What encodes [default: software]
    #[arg(long, value_enum, ignore_case = true)]
    encoder: Option<Encoder>,
}

pub fn run(args: Args) -> Result<()> {
    let conclusion = args.export.stats.begin(args.export.force);
    let path = args.location.location.as_deref();
    let project = path.map_or(Ok(None), |path| Project::read(path, &find_look))?;
    let location = args.frame.require(&args.location)?;
    let beside = project.as_ref().zip(path).map(|(project, path)| project.output_beside(path));
    let output = args.output.or(beside).ok_or(VideoError::NoOutput)?;
    let Project { video: own, audio } = project.unwrap_or_else(|| Project::new(location.clone()));

    let timeline_path = args.direction.timeline.as_deref();
    let inputs = args.frame.inputs(&args.location).reads(Role::Timeline, timeline_path);
    let timeline = timeline_path.map(|path| Timeline::read(path, &location.view, &find_look));
    let timeline = timeline.transpose()?;
    let audio = args.direction.audio.as_deref().or(audio.as_deref()).map(Audio::open);
    let video = Video {
        location,
        size: args.frame.size.unwrap_or(own.size),
        seconds: args.seconds.or(own.seconds),
        fps: args.fps.unwrap_or(own.fps),
        direction: args.direction.applied_to(own.direction.clone(), timeline),
        audio: audio.transpose()?,
        samples: args.samples.unwrap_or(own.samples),
        strips: args.strips,
        choices: args.engine.choices(),
        shard: args.export.shard,
        overwrite: args.export.force,
        ..args.encoding.applied_to(own.written_to(output))
    };
    video.check_with(conclusion.claim(inputs))?;
    conclusion.of_video(&watch(|control| video.export(&args.engine.hardware()?, control))?)
}

impl DirectionFlags {
    fn applied_to(self, own: Direction, timeline: Option<Timeline>) -> Direction {
        Direction {
            from: self.from.or(own.from),
            hold: self.hold.unwrap_or(own.hold),
            turn: self.rotate.unwrap_or(own.turn),
            cycle: self.cycle.unwrap_or(own.cycle),
            pace: self.pace.unwrap_or(own.pace),
            shutter: self.shutter.unwrap_or(own.shutter),
            timeline: timeline.unwrap_or(own.timeline),
        }
    }
}

impl EncodingFlags {
    fn applied_to(self, own: Video) -> Video {
        Video {
            codec: self.codec.or(own.codec),
            encoder: self.encoder.unwrap_or(own.encoder),
            preset: self.preset.unwrap_or(own.preset),
            ten_bits: self.bit_depth.map_or(own.ten_bits, |bits| bits == "10"),
            crf: self.crf.unwrap_or(own.crf),
            ..own
        }
    }
}
