//! What ffmpeg is told, and how it is run.

mod audio;
mod codec;
pub mod ffmpeg;
mod playback;

pub use audio::Audio;
pub use codec::{Codec, Container, Encoder, Encoding, Preset, exact_fps};
pub use playback::Playback;
