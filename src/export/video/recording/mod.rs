//! Frames to files: through ffmpeg, or as numbered pictures.

mod clips;
mod pictures;
mod recorder;

pub use pictures::claim_pictures;
pub use recorder::Recorder;
