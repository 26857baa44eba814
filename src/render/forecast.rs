//! Whether a job is worth opening a GPU for.
//!
//! Times come from counted work and the speeds on record, never from this run's clock, so that a
//! plan does not vary with load.

use super::adapter_records::Speeds;
use crate::engine::Tile;
use crate::numeric::FloatExp;
use crate::orbit::{Orbit, Span};

/// Once an orbit has taken this long, the GPU is opened beside it.
const LONG_ORBIT_SECONDS: f64 = 0.03;
/// To load a shader and its buffers.
const LOADING_SECONDS: f64 = 0.05;
/// A job that takes this many openings looks at the adapter, which may have changed, in any case.
const OPENINGS_IN_LONG_JOB: f64 = 20.0;
/// Until an adapter has been measured, it is worth a look.
const ASSUMED: Speeds = Speeds {
    opening_seconds: 0.16,
    thread_slowness: 1.0,
    threads_in_f64: f64::INFINITY,
    threads_in_limbs: f64::INFINITY,
    operations_per_second: f64::INFINITY,
};

/// A recent x86 core's time for a point of a usual deep view, and for its parts.
const USUAL_POINT_SECONDS: f64 = 500e-9;
const STEP_SECONDS: f64 = 1.2e-9;
const JUMP_SECONDS: f64 = 15e-9;
const REST_OF_POINT_SECONDS: f64 = 30e-9;
/// An orbit's step, and what each bit of the pitch adds to it.
const ORBIT_STEP_SECONDS: f64 = 130e-9;
const BIT_SECONDS: f64 = 0.12e-9;

#[derive(Clone, Copy)]
pub struct Forecast {
    points: u64,
    point_seconds: f64,
    no_f64: bool,
    speeds: Speeds,
}

impl Forecast {
    /// A guess for before the orbit is known.
    pub fn usual(points: u64, no_f64: bool, speeds: Option<Speeds>) -> Self {
        let speeds = speeds.unwrap_or(ASSUMED);
        Self { points, point_seconds: USUAL_POINT_SECONDS, no_f64, speeds }
    }

    pub fn probed(self, probe: &Tile) -> Self {
        Self { point_seconds: point_seconds(probe), ..self }
    }

    pub fn with(self, speeds: Speeds) -> Self {
        Self { speeds, ..self }
    }

    /// Once it is open.
    pub fn gpu_is_faster(&self) -> bool {
        self.share_saved() > 0.0
    }

    pub fn favours_gpu(&self) -> bool {
        self.seconds_saved() > self.speeds.opening_seconds
    }

    pub fn is_long(&self) -> bool {
        self.cpu_seconds() > OPENINGS_IN_LONG_JOB * (self.speeds.opening_seconds + LOADING_SECONDS)
    }

    /// `None` if the job has no use even for an open GPU, or its orbit cannot hide the opening.
    pub fn steps_before_opening(&self, pitch: FloatExp, span: Span) -> Option<u64> {
        let steps_in = |seconds: f64| (seconds / orbit_step_seconds(pitch)).ceil() as u64;
        let opening = steps_in(self.speeds.opening_seconds);
        let is_short = matches!(span, Span::UpTo(limit) if limit < opening);
        (self.seconds_saved() > 0.0 && !is_short).then(|| steps_in(LONG_ORBIT_SECONDS))
    }

    /// Counts only as much of the opening as outlasts the orbit.
    pub fn favours_gpu_after(&self, orbit: &Orbit) -> bool {
        let hidden = orbit.length() as f64 * orbit_step_seconds(orbit.pitch) - LONG_ORBIT_SECONDS;
        self.seconds_saved() > (self.speeds.opening_seconds - hidden.max(0.0)).max(0.0)
    }

    /// By an open GPU.
    fn seconds_saved(&self) -> f64 {
        self.cpu_seconds() * self.share_saved() - LOADING_SECONDS
    }

    fn share_saved(&self) -> f64 {
        let in_f64 = if self.no_f64 { 0.0 } else { self.speeds.threads_in_f64 };
        1.0 - rayon::current_num_threads() as f64 / in_f64.max(self.speeds.threads_in_limbs)
    }

    fn cpu_seconds(&self) -> f64 {
        self.points as f64 * self.point_seconds * self.speeds.thread_slowness
            / rayon::current_num_threads() as f64
    }
}

/// From the work that the CPU counted on a `probe`.
pub fn point_seconds(probe: &Tile) -> f64 {
    let seconds = probe.work.steps as f64 * STEP_SECONDS + probe.work.jumps as f64 * JUMP_SECONDS;
    seconds / probe.samples.len() as f64 + REST_OF_POINT_SECONDS
}

fn orbit_step_seconds(pitch: FloatExp) -> f64 {
    ORBIT_STEP_SECONDS - pitch.exponent as f64 * BIT_SECONDS
}
