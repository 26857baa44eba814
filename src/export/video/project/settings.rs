//! A project's table `[video]`, whose keys are named as the command's flags are.

use super::Project;
use super::entry::{self, Entry, Fault};
use crate::error::{Error, Result, TimelineError, VideoError};
use crate::export::video::encoding::Container;
use crate::export::video::request::Video;
use crate::formats::{parse_degrees, parse_finite, parse_zoom};
use clap::ValueEnum;
use std::path::Path;
use toml::Value;

const VERSION: u32 = 1;
const KEYS: &[&str] = &[
    "version",
    "size",
    "fps",
    "seconds",
    "samples",
    "audio",
    "from",
    "hold",
    "rotate",
    "cycle",
    "pace",
    "shutter",
    "container",
    "codec",
    "bit_depth",
    "crf",
    "preset",
    "encoder",
];

/// A value above 1 is a shutter angle in degrees.
pub fn parse_shutter(text: &str) -> Result<f64> {
    parse_finite(text).map(|value| if value > 1.0 { value / 360.0 } else { value })
}

/// Parses a number, or a ratio such as `30000/1001`.
pub fn parse_fps(text: &str) -> Result<f64> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    Ok(parse_finite(frames)? / parse_finite(seconds)?)
}

/// The sound's path is taken from the project's `folder`.
pub fn read(entries: &[Entry<'_>], project: &mut Project, folder: &Path) -> Result<(), Fault> {
    // A later version may have changed every other key.
    let mut versions = entries.iter().filter(|entry| entry.key == "version");
    versions.try_for_each(|entry| entry.check_version(VERSION))?;
    let video = &mut project.video;
    for entry in entries {
        match entry.key.replace('-', "_").as_str() {
            "version" => {}
            "size" => video.size = entry.parse(str::parse)?,
            "fps" => video.fps = entry.parse(parse_fps)?,
            "seconds" => video.seconds = Some(entry.seconds()?),
            "samples" => video.samples = whole(entry)?,
            "audio" => project.audio = Some(folder.join(entry.word())),
            "from" => video.direction.from = Some(entry.parse(parse_zoom)?),
            "hold" => video.direction.hold = entry.seconds()?,
            "rotate" => video.direction.turn = entry.parse(parse_degrees)?,
            "cycle" => video.direction.cycle = entry.parse(parse_finite)?,
            "pace" => video.direction.pace = choice(entry)?,
            "shutter" => video.direction.shutter = entry.parse(parse_shutter)?,
            "container" => {
                let is_named = |known: &&str| known.eq_ignore_ascii_case(entry.word());
                let ending = Container::EXTENSIONS.into_iter().find(is_named);
                let unknown = || entry.is_not(one_of(&Container::EXTENSIONS));
                video.output.set_extension(ending.ok_or_else(unknown)?);
            }
            "codec" => video.codec = Some(choice(entry)?),
            "bit_depth" if ["8", "10"].contains(&entry.word()) => {
                video.ten_bits = entry.word() == "10";
            }
            "bit_depth" => return Err(entry.is_not("8 or 10")),
            "crf" => video.crf = whole(entry)?.try_into().unwrap_or(u8::MAX),
            "preset" => video.preset = choice(entry)?,
            "encoder" => video.encoder = choice(entry)?,
            key => {
                let cause = TimelineError::UnknownSetting { key: key.into(), known: KEYS };
                return Err(entry.fault(cause));
            }
        }
    }
    Ok(())
}

/// Refuses what the video itself would, at the key that is most to blame.
pub fn check(entries: &[Entry<'_>], project: &Project) -> Result<(), Fault> {
    let video = &project.video;
    let Err(error) = video.checked() else { return Ok(()) };
    let keys: &[&str] = match &error {
        // The sound has yet to give the length.
        Error::Video(VideoError::HoldTooLong { .. } | VideoError::FrameCount { .. })
            if project.audio.is_some() && video.seconds.is_none() =>
        {
            return Ok(());
        }
        Error::Video(VideoError::SideTooLong { .. } | VideoError::OddSide { .. }) => &["size"],
        Error::Video(VideoError::TooManyPoints { .. }) => &["samples", "size"],
        Error::Video(VideoError::Fps { .. }) => &["fps"],
        Error::Video(VideoError::FrameCount { .. }) => &["seconds", "fps"],
        Error::Video(VideoError::Samples { .. }) => &["samples"],
        Error::Video(VideoError::Crf { .. }) => &["crf"],
        Error::Video(VideoError::Turn { .. }) => &["rotate"],
        Error::Video(VideoError::Cycle { .. }) => &["cycle"],
        Error::Video(VideoError::Hold | VideoError::HoldTooLong { .. }) => &["hold"],
        Error::Video(VideoError::Shutter) => &["shutter"],
        Error::Video(VideoError::FirstZoom(_) | VideoError::TwoFirstZooms) => &["from"],
        Error::Video(VideoError::CodecNotAllowed { .. } | VideoError::EncodingOfPictures) => {
            &["codec", "container"]
        }
        Error::Video(VideoError::WrongEncoder { .. }) => &["encoder"],
        _ => &[],
    };
    let blamed = keys.iter().find_map(|key| entries.iter().find(|entry| entry.key == *key));
    let at = blamed.or(entries.iter().min_by_key(|entry| entry.at)).map_or(0, |entry| entry.at);
    Err(Fault { at, cause: TimelineError::Refused(error.into()) })
}

/// A sound that lies in the project's `folder` is named from there, so that the two can move together.
pub fn write(project: &Project, folder: &Path) -> String {
    let Video { size, seconds, fps, direction, samples, codec, crf, .. } = &project.video;
    let Video { encoder, preset, ten_bits, output, .. } = &project.video;
    let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
    let audio = project.audio.as_deref().map(|path| {
        let path = absolute(path);
        path.strip_prefix(absolute(folder)).unwrap_or(&path).to_string_lossy().into_owned()
    });
    let unless_zero = |value: f64| (value != 0.0).then_some(Value::from(value));
    let lines = entry::write([
        ("version", Some(VERSION.into())),
        ("size", Some(size.to_string().into())),
        ("fps", Some((*fps).into())),
        ("seconds", seconds.map(Value::from)),
        ("samples", Some((*samples).into())),
        ("audio", audio.map(Value::from)),
        ("from", direction.from.as_ref().map(|zoom| zoom.as_str().into())),
        ("hold", unless_zero(direction.hold)),
        ("rotate", unless_zero(direction.turn)),
        ("cycle", unless_zero(direction.cycle)),
        ("pace", Value::try_from(direction.pace).ok()),
        ("shutter", unless_zero(direction.shutter)),
        ("container", output.extension().map(|ending| ending.to_string_lossy().as_ref().into())),
        ("codec", codec.map(|codec| codec.to_string().into())),
        ("bit_depth", Some(if *ten_bits { 10 } else { 8 }.into())),
        ("crf", Some((*crf).into())),
        ("preset", Value::try_from(preset).ok()),
        ("encoder", Value::try_from(encoder).ok()),
    ]);
    format!("[video]\n{lines}")
}

fn whole(entry: &Entry<'_>) -> Result<u32, Fault> {
    entry.word().parse().map_err(|_| entry.is_not("a whole number"))
}

fn choice<T: ValueEnum>(entry: &Entry<'_>) -> Result<T, Fault> {
    T::from_str(entry.word(), true).map_err(|_| {
        let values = Vec::from_iter(T::value_variants().iter().filter_map(T::to_possible_value));
        entry.is_not(one_of(&Vec::from_iter(values.iter().map(|value| value.get_name()))))
    })
}

fn one_of(names: &[&str]) -> String {
    format!("one of {}", names.join(", "))
}
