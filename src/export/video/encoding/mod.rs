//! Frames to files: through ffmpeg, or as numbered PNGs.

mod audio;
mod codec;
mod ffmpeg;
mod parts;
mod pictures;
mod recorder;

pub use audio::Audio;
pub use codec::{Codec, Container, Encoder, Encoding, Preset};
pub use parts::EncodedParts;
pub use pictures::Pictures;
pub use recorder::Recorder;
