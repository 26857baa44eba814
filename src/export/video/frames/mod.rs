//! Makes any frames of a video from the strips of its map.

mod blend;
mod colours;
mod composition;
mod compositor;
mod cpu;
mod gpu;
mod needs;
mod renderer;
mod spot_check;
mod steadying;
mod strip_cache;

pub use composition::Geometry;
pub use compositor::{Measurements, VideoFrame};
pub use gpu::shaders;
pub use renderer::{FrameRenderer, VideoPlan};
pub use strip_cache::StripCache;
