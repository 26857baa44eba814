//! The playhead, and the sound that plays with it.

use crate::error::Result;
use crate::export::video::{Audio, Playback};

/// The playhead waits this long for the sound to begin.
const MAX_SOUND_WAIT: f64 = 1.0;
/// Each second, it makes up this many times its distance from the sound's clock, which is too uneven
/// to follow outright.
const PULL: f64 = 4.0;

#[derive(Default)]
pub struct Transport {
    /// In seconds.
    playhead: f64,
    run: Option<Run>,
    /// How many runs there have been.
    runs: u64,
    /// Once the sound has failed, no more is tried.
    is_silent: bool,
}

/// Playing from one place on.
#[derive(Default)]
struct Run {
    playback: Option<Playback>,
    /// When the pictures began to come, and when the playhead was last moved.
    times: Option<(f64, f64)>,
    has_been_heard: bool,
}

impl Transport {
    pub fn playhead(&self) -> f64 {
        self.playhead
    }

    /// While it plays, a number that changes whenever the playhead leaps.
    pub fn run(&self) -> Option<u64> {
        self.run.as_ref().map(|_| self.runs)
    }

    pub fn seek(&mut self, time: f64) {
        self.playhead = time;
        if self.run.is_some() {
            self.play();
        }
    }

    pub fn play(&mut self) {
        self.run = Some(Run::default());
        self.runs += 1;
    }

    pub fn pause(&mut self) {
        self.run = None;
    }

    /// Moves on to the window's time `now`, as far as `length`. It is called once pictures are coming.
    /// It fails if the sound cannot be played, and goes on in silence from then.
    pub fn advance(&mut self, now: f64, length: f64, audio: Option<&Audio>) -> Result<()> {
        let Some(run) = &mut self.run else { return Ok(()) };
        let audio = audio.filter(|audio| !self.is_silent && self.playhead < audio.seconds);
        let heard = run.listen(audio, self.playhead);
        let (began, before) = run.times.unwrap_or((now, now));
        run.times = Some((began, now));
        let passed = now - before;
        match heard {
            Ok(Some(clock)) => {
                let behind = clock - (self.playhead + passed);
                self.playhead += (passed + behind * (PULL * passed).min(1.0)).max(0.0);
            }
            Ok(None)
                if run.playback.is_some()
                    && !run.has_been_heard
                    && now - began < MAX_SOUND_WAIT => {}
            Ok(None) => self.playhead += passed,
            Err(_) => {
                run.playback = None;
                self.is_silent = true;
            }
        }
        if self.playhead >= length {
            self.playhead = length;
            self.pause();
        }
        heard.map(drop)
    }
}

impl Run {
    /// The time in the sound that is heard now. The first call starts it at the `playhead`.
    fn listen(&mut self, audio: Option<&Audio>, playhead: f64) -> Result<Option<f64>> {
        if let Some(audio) = audio.filter(|_| self.times.is_none()) {
            self.playback = Some(Playback::start(audio, playhead)?);
        }
        let clock = self.playback.as_ref().map_or(Ok(None), Playback::clock)?;
        self.has_been_heard |= clock.is_some();
        Ok(clock)
    }
}
