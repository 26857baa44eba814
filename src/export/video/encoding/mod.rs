//! What ffmpeg is told, and how it is run.

mod audio;
mod codec;
pub mod ffmpeg;

pub use audio::Audio;
pub use codec::{Codec, Container, Encoder, Encoding, Preset};
