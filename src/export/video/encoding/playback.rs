//! Plays a video's sound through ffplay, which comes with ffmpeg and knows every system's devices.

use super::audio::Audio;
use super::ffmpeg;
use crate::control::lock;
use crate::error::{Result, VideoError};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Sound that is playing. Dropping it stops the sound.
pub struct Playback {
    player: Child,
    heard: Arc<Mutex<Heard>>,
}

/// What the player has said so far.
#[derive(Default)]
struct Heard {
    /// The time in the sound that it last reported, and when.
    clock: Option<(f64, Instant)>,
    complaint: Option<String>,
    has_ended: bool,
}

impl Playback {
    /// Starts to play from so many `seconds` in.
    pub fn start(audio: &Audio, seconds: f64) -> Result<Self> {
        // A seek in an MP3 is only a guess, so the samples are counted, as they are for the video.
        let arguments = format!(
            "-nodisp -vn -autoexit -stats -loglevel error -protocol_whitelist file \
             -af asetpts=N/SR/TB,atrim=start={seconds:.4} -i"
        );
        let mut command = crate::platform::helper("ffplay");
        command.args(arguments.split_whitespace()).arg(ffmpeg::file_argument(audio.path()));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let missing = |error| VideoError::Silent(format!("ffplay does not start: {error}"));
        let mut player = command.spawn().map_err(missing)?;
        let messages = player.stderr.take().expect("the messages are piped");
        let heard = Arc::<Mutex<Heard>>::default();
        let shared = heard.clone();
        std::thread::spawn(move || follow(messages, &shared));
        Ok(Self { player, heard })
    }

    /// The time in the sound that is being heard now, or `None` before it begins and after it ends.
    /// It fails if the player has ended without playing, as on a machine with no sound device.
    pub fn clock(&self) -> Result<Option<f64>> {
        match &*lock(&self.heard) {
            Heard { clock: None, has_ended: true, complaint: Some(why) } => {
                Err(VideoError::Silent(why.clone()).into())
            }
            Heard { clock: Some((time, at)), has_ended: false, .. } => {
                Ok(Some(time + at.elapsed().as_secs_f64()))
            }
            _ => Ok(None),
        }
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        _ = self.player.kill();
        _ = self.player.wait();
    }
}

/// About 30 times a second, ffplay writes a line of status that begins with its clock.
fn follow(messages: impl Read, heard: &Mutex<Heard>) {
    for chunk in BufReader::new(messages).split(b'\r').map_while(|chunk| chunk.ok()) {
        let mut heard = lock(heard);
        for line in String::from_utf8_lossy(&chunk).lines().map(str::trim) {
            match line.split(' ').next().unwrap_or_default().parse::<f64>() {
                Ok(time) if time.is_finite() => heard.clock = Some((time, Instant::now())),
                Err(_) if !line.is_empty() => _ = heard.complaint.get_or_insert(line.into()),
                _ => {}
            }
        }
    }
    lock(heard).has_ended = true;
}
