//! Zoom videos.
//!
//! A [`Dive`] says where each frame looks. The plane around its target is sampled once, as an
//! exponential [`Map`], and the [`FrameRenderer`] resamples all frames from that. Runs of frames are
//! the job's parts.

mod direction;
mod encoding;
mod file;
mod findings;
mod flashes;
mod frames;
mod map;
mod parts;
mod pixels;
mod project;
mod recording;
mod request;

pub use direction::{Direction, Dive, Landmarks, Look, Pace, Timeline, Waypoint, Zoom};
pub use encoding::{Audio, Codec, Container, Encoder, Playback, Preset};
pub use findings::VideoReport;
pub use flashes::Flashes;
pub use frames::{FrameRenderer, Geometry, StripCache, VideoFrame, shaders};
pub use map::{Map, Tier};
pub use parts::Parts;
pub use pixels::PixelFormat;
pub use project::{Project, parse_fps, parse_shutter};
pub use request::Video;
