//! The insides of stills and videos.

#[cfg(feature = "app")]
pub use crate::export::Video;
pub use crate::export::{Channels, Shard, Still, request_for, write_png};

pub mod still {
    pub use crate::export::accumulating_shader as shader;
}

#[cfg(feature = "app")]
pub mod video {
    pub use crate::export::video::{
        Audio, Codec, Dive, Flashes, FrameRenderer, Geometry, Look, Map, Pace, Parts, PixelFormat,
        Playback, Project, StripCache, Tier, Timeline, VideoFrame, Waypoint, Zoom, shaders,
    };
}
