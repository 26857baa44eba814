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
mod recording;
mod request;

pub use direction::{Direction, Dive, Look, Pace, Timeline, Waypoint};
pub use encoding::{Audio, Codec, Container, Encoder, Preset};
pub use findings::VideoReport;
pub use flashes::Flashes;
pub use frames::{FrameRenderer, Geometry, VideoFrame, shaders};
pub use map::{Map, Tier};
pub use parts::Parts;
pub use pixels::PixelFormat;
pub use request::Video;
