//! Errors of exporting a video.

use super::Error;
use std::io;
use std::path::PathBuf;

/// An error of exporting a video.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum VideoError {
    /// The output's name gives no container.
    #[error("{} must end in one of .{}", path.display(), endings.join(", ."))]
    UnknownContainer { path: PathBuf, endings: &'static [&'static str] },
    /// Neither the command nor a project names the output.
    #[error("only a project can do without -o FILE")]
    NoOutput,
    /// A side of the frame is too long.
    #[error("a video's sides must be at most {max} pixels")]
    SideTooLong { max: u32 },
    /// Chroma is shared between pairs of pixels, so an encoder needs even sides.
    #[error("a video's sides must be even, and {width}x{height} has an odd one")]
    OddSide { width: u32, height: u32 },
    /// The frame rate is out of range.
    #[error("fps must be from 1 to {max}")]
    Fps { max: f64 },
    /// The length is out of range.
    #[error("seconds times fps must be from 1 to {max} frames")]
    FrameCount { max: u32 },
    /// The number of samples in a pixel is out of range.
    #[error("a video's samples must be from 1 to {max}")]
    Samples { max: u32 },
    /// A frame would take too many samples.
    #[error("a frame's pixels times samples must be at most {max}")]
    TooManyPoints { max: u64 },
    /// The encoder's rate factor is out of range.
    #[error("crf must be from 0 to {max}")]
    Crf { max: u8 },
    /// The turn on the way down is out of range.
    #[error("the rotation must be within {max} degrees")]
    Turn { max: f64 },
    /// The palette's speed is out of range.
    #[error("the cycle must be within {max} turns a second")]
    Cycle { max: f64 },
    /// The rest at the end is negative or not a number.
    #[error("the hold must be 0 or more seconds")]
    Hold,
    /// The rest at the end leaves no time for the dive.
    #[error("the hold must be shorter than the video, which lasts {seconds} s")]
    HoldTooLong { seconds: f64 },
    /// The motion blur is out of range.
    #[error("the shutter must be from 0 to 1 frame, or up to 360 degrees")]
    Shutter,
    /// The zoom to start at cannot be used.
    #[error("--from: {0}")]
    FirstZoom(Box<Error>),
    /// The zoom to start at is given twice.
    #[error("--from and the timeline both give the first zoom")]
    TwoFirstZooms,
    /// The reference orbit serves no zoom beyond the location's.
    #[error("{zoom} is deeper than the location, at {deepest}")]
    DeeperThanLocation { zoom: String, deepest: String },
    /// The container does not allow the codec.
    #[error("{} cannot hold {codec}, only {}", path.display(), allowed.join(", "))]
    CodecNotAllowed { path: PathBuf, codec: String, allowed: Vec<String> },
    /// The encoder that was named is for another codec.
    #[error("{encoder} does not encode {codec}")]
    WrongEncoder { encoder: String, codec: String },
    /// An encoding was chosen for numbered pictures.
    #[error("numbered PNGs have 8 bits, and neither a codec nor an encoder")]
    EncodingOfPictures,
    /// A timeline's file cannot be read as text.
    #[error("{}: {reason}", path.display())]
    UnreadableTimeline { path: PathBuf, reason: String },
    /// A line of a project or a timeline is at fault.
    #[error("{}: line {line}: {}", path.display(), cause.to_string().replace(char::is_control, " "))]
    TimelineLine { path: PathBuf, line: usize, cause: TimelineError },
    /// The waypoint of this number, from 1, is at fault.
    #[error("waypoint {number}: {cause}")]
    Waypoint { number: usize, cause: TimelineError },
    /// A timeline has too many different looks.
    #[error("a timeline may have at most {max} looks")]
    TooManyLooks { max: usize },
    /// A timeline's looks need different traces.
    #[error(
        "the timeline's looks differ in their orbit or escape settings, and one dive can be \
         sampled for only one of each"
    )]
    LooksDisagree,
    /// The file for the sound is missing, or does not decode.
    #[error("cannot use the audio {}: {reason}", path.display())]
    UnusableAudio { path: PathBuf, reason: String },
    /// The folder for the strips cannot be listed.
    #[error("cannot keep strips in {}: {source}", folder.display())]
    UnusableStripFolder { folder: PathBuf, source: io::Error },
    /// The folder for the strips holds another EXR.
    #[error("{} is not a strip that Hadal made", path.display())]
    NotAStrip { path: PathBuf },
    /// The folder holds a strip in a later format.
    #[error("{} is a strip from a later release of Hadal", path.display())]
    NewerStrip { path: PathBuf },
    /// The folder holds the strips of another dive.
    #[error("{} is a strip of another place or stretch (re {re}, im {im}, zoom {zoom})", path.display())]
    StripOfOtherPlace { path: PathBuf, re: f64, im: f64, zoom: String },
    /// ffmpeg is not installed, or cannot be run.
    #[error("cannot start ffmpeg: {0}")]
    NoFfmpeg(io::Error),
    /// ffmpeg ended with these messages.
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
    /// ffplay is not installed, or has no sound device.
    #[error("cannot play the sound, which needs ffplay and a sound device ({0})")]
    Silent(String),
    /// Every hardware encoder failed its trial.
    #[error("no hardware encoder for {codec} works here")]
    NoHardwareEncoder { codec: String },
}

/// What is wrong with one line or one waypoint of a project or a timeline.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum TimelineError {
    /// The text is not TOML.
    #[error("{0}")]
    Syntax(String),
    /// The file gives another version of the format.
    #[error("this Hadal reads version {known}")]
    Version { known: u32 },
    /// A key outside the waypoints is unknown.
    #[error("expected [[waypoint]], and found {0:?}")]
    UnknownSection(String),
    /// The file lists nothing.
    #[error("it has no [[waypoint]]")]
    Empty,
    /// A plain value stands where keys were expected.
    #[error("a {0} is a table")]
    NotATable(String),
    /// A key inside a waypoint is unknown.
    #[error(
        "{0}: a waypoint has time, zoom, rotation, pan, look, offset, exposure, light and density"
    )]
    UnknownKey(String),
    /// A key inside a project's `[video]` is unknown.
    #[error("{key}: [video] has {}", known.join(", "))]
    UnknownSetting { key: String, known: &'static [&'static str] },
    /// A key's value has another form.
    #[error("{key}: expected {expected}")]
    Expected { key: String, expected: String },
    /// A project describes a video that cannot be made.
    #[error("{0}")]
    Refused(Box<Error>),
    /// A key's value cannot be used.
    #[error("{key}: {cause}")]
    Value { key: String, cause: Box<Error> },
    /// The one key that a waypoint needs is missing.
    #[error("this waypoint has no time")]
    NoTime,
    /// The time is negative or not a number.
    #[error("the time must be 0 or more seconds")]
    Time,
    /// The waypoints are out of order.
    #[error("the times must rise, and {time} comes after {earlier}")]
    TimesFall { time: f64, earlier: f64 },
    /// A waypoint's number is out of range.
    #[error("{key} must be from {min} to {max}")]
    OutOfRange { key: &'static str, min: f64, max: f64 },
    /// The list is too long.
    #[error("there may be at most {max} waypoints")]
    TooManyWaypoints { max: usize },
}

impl VideoError {
    /// Whether the request or a file is at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(
            self,
            Self::NoFfmpeg(_) | Self::Ffmpeg(_) | Self::Silent(_) | Self::NoHardwareEncoder { .. }
        )
    }
}
