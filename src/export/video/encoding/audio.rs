//! A video's sound. It is added once, to the joined parts, and so cannot drift between them.

use super::ffmpeg;
use crate::error::{Error, Result, VideoError};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audio {
    /// It is absolute, since ffmpeg and `assemble` may run elsewhere.
    path: OsString,
    pub seconds: f64,
}

impl Audio {
    /// The samples in a second of the copy that [`Self::listen`] gives.
    pub const RATE: u32 = 8000;

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::listen(path)?.0)
    }

    /// Decodes all of it, since headers are often wrong about the length. Also gives a rough copy of
    /// the sound, in one channel.
    pub fn listen(path: &Path) -> Result<(Self, Vec<i16>)> {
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
        let mut command = audio.decoder(&format!("-ac 1 -ar {} -f s16le", Self::RATE));
        match ffmpeg::outcome(&mut command, |_| Ok(()))? {
            Err(why) if !why.contains("matches no streams") => Err(refuse(&why)),
            Ok(bytes) if !bytes.is_empty() => {
                let samples = bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair));
                let seconds = samples.len() as f64 / f64::from(Self::RATE);
                Ok((Self { seconds, ..audio }, samples.collect()))
            }
            _ => Err(refuse(&"it holds no sound")),
        }
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Many files that play everywhere have a stray tag or a wrong length. So they are decoded
    /// apart from the writing of the video, which must stop at any error.
    fn decoder(&self, output: &str) -> Command {
        let mut command = ffmpeg::lenient_command("-protocol_whitelist file -i");
        command.arg(ffmpeg::file_argument(self.path()));
        command.args(format!("-map 0:a:0 {output} pipe:1").split_whitespace());
        command.stdout(Stdio::piped());
        command
    }

    /// Writes it to another ffmpeg's `input` in the format `nut`, cut or padded with silence to so
    /// many `seconds`. It has none of its file's tags.
    pub(in crate::export::video) fn feed(
        &self,
        input: &mut ChildStdin,
        seconds: f64,
    ) -> io::Result<()> {
        // Opus knows only some layouts, and AAC no rate above 96 kHz.
        let output = format!(
            "-map_metadata -1 -map_chapters -1 -af asetpts=N/SR/TB,\
            aformat=sample_rates=44100|48000:channel_layouts=mono|stereo|5.1,\
            apad=whole_dur={seconds:.6},atrim=end={seconds:.6} -c:a pcm_s24le -f nut"
        );
        let mut decoder =
            self.decoder(&output).stdin(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let copied = io::copy(&mut decoder.stdout.take().expect("the output is piped"), input);
        let status = decoder.wait()?;
        let lost = || io::Error::other(format!("{} no longer decodes", self.path().display()));
        copied.and(status.success().then_some(()).ok_or_else(lost))
    }
}
