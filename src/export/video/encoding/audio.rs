//! A video's sound. It is added once, to the joined parts, and so cannot drift between them.

use super::codec::Container;
use super::ffmpeg;
use crate::error::{Error, Result, VideoError};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

/// Its length is counted in samples of this rate, since headers are often wrong.
const RATE: f64 = 4000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audio {
    /// It is absolute, since ffmpeg and `assemble` may run elsewhere.
    path: OsString,
    pub seconds: f64,
}

impl Audio {
    /// Decodes all of it, so that nothing in it can fail the video at its very end.
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::from(VideoError::UnusableAudio {
                path: path.to_owned(),
                reason: why.to_string(),
            })
        };
        let whole = std::path::absolute(path).map_err(|error| refuse(&error))?;
        if !std::fs::metadata(&whole).map_err(|error| refuse(&error))?.is_file() {
            return Err(refuse(&"it is not a plain file"));
        }
        let audio = Self { path: whole.into(), seconds: 0.0 };
        let mut command = ffmpeg::command("");
        let decode = format!("-map 0:a:0 -ac 1 -ar {RATE} -f u8 pipe:1");
        audio.give_to(&mut command).args(decode.split(' ')).stdout(Stdio::piped());
        match ffmpeg::outcome(&mut command, |_| Ok(()))? {
            Err(why) if !why.contains("matches no streams") => Err(refuse(&why)),
            Ok(samples) if !samples.is_empty() => {
                Ok(Self { seconds: samples.len() as f64 / RATE, ..audio })
            }
            _ => Err(refuse(&"it holds no sound")),
        }
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Makes it the next input of `command`.
    fn give_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.args(["-protocol_whitelist", "file", "-i"]).arg(ffmpeg::file_argument(self.path()))
    }

    /// Makes it the second input of `command`, cut or padded with silence to so many `seconds`.
    pub(in crate::export::video) fn add_to(
        &self,
        command: &mut Command,
        container: Container,
        seconds: f64,
    ) {
        let codec = container.audio_arguments();
        // Opus knows only some layouts, and AAC no rate above 96 kHz.
        let arguments = format!(
            "-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1 -af asetpts=N/SR/TB,\
            aformat=sample_rates=44100|48000:channel_layouts=mono|stereo|5.1,\
            apad=whole_dur={seconds:.6},atrim=end={seconds:.6} -c:a {codec}"
        );
        self.give_to(command).args(arguments.split_whitespace());
    }
}
