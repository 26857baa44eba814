//! A video's sound. It is added once, to the joined parts, and so cannot drift between them.

use super::{Container, ffmpeg};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

/// Its length is counted in samples of this rate, since headers are often wrong.
const RATE: f64 = 4000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audio {
    /// Absolute, since ffmpeg and `assemble` may run elsewhere.
    path: OsString,
    pub seconds: f64,
}

impl Audio {
    /// Decodes all of it, so that nothing in it can fail the video at its very end.
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::Input(format!("cannot use the audio {}: {why}", path.display()))
        };
        let whole = std::path::absolute(path).map_err(|error| refuse(&error))?;
        if !std::fs::metadata(&whole).map_err(|error| refuse(&error))?.is_file() {
            return Err(refuse(&"it is not a plain file"));
        }
        let (audio, mut command) = (Self { path: whole.into(), seconds: 0.0 }, ffmpeg::command(""));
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

    /// As an input, whose name cannot be read as an option or a protocol.
    fn give_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let name = OsString::from_iter(["file:".as_ref(), self.path.as_os_str()]);
        command.args(["-protocol_whitelist", "file", "-i"]).arg(name)
    }

    /// As the second input, cut or padded with silence to so many `seconds`.
    pub(super) fn add_to(&self, command: &mut Command, container: Container, seconds: f64) {
        let [_, codec] = container.arguments();
        // Opus knows only some layouts, and AAC no rate above 96 kHz.
        let arguments = format!(
            "-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1 -af asetpts=N/SR/TB,\
            aformat=sample_rates=44100|48000:channel_layouts=mono|stereo|5.1,\
            apad=whole_dur={seconds:.6},atrim=end={seconds:.6} -c:a {codec}"
        );
        self.give_to(command).args(arguments.split_whitespace());
    }
}
