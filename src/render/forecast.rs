//! Whether a job is worth opening a GPU for.
//!
//! Times come from counted work and never from a clock, so that a plan does not vary with load.
//! The rates are those of a recent x86 core and a discrete GPU.

use crate::engine::Tile;
use crate::numeric::Wide;
use crate::orbit::{Orbit, Span};

/// Once an orbit has taken this long, the GPU is opened beside it.
const LONG_ORBIT_SECONDS: f64 = 0.03;
/// To open the adapter, and then to load a shader and its buffers.
const OPENING_SECONDS: f64 = 0.16;
const LOADING_SECONDS: f64 = 0.05;

/// One core's time for a point of a usual deep view.
const USUAL_POINT_SECONDS: f64 = 500e-9;
const STEP_SECONDS: f64 = 1.2e-9;
const JUMP_SECONDS: f64 = 15e-9;
const REST_OF_POINT_SECONDS: f64 = 30e-9;
/// An orbit's step, and what each bit of the pitch adds to it.
const ORBIT_STEP_SECONDS: f64 = 130e-9;
const BIT_SECONDS: f64 = 0.12e-9;

pub struct Forecast {
    points: u64,
    point_seconds: f64,
}

impl Forecast {
    /// A guess for before the orbit is known.
    pub fn usual(points: u64) -> Self {
        Self { points, point_seconds: USUAL_POINT_SECONDS }
    }

    /// From the work that the CPU counted on a `probe`.
    pub fn probed(self, probe: &Tile) -> Self {
        let seconds =
            probe.work.steps as f64 * STEP_SECONDS + probe.work.jumps as f64 * JUMP_SECONDS;
        Self { point_seconds: seconds / probe.samples.len() as f64 + REST_OF_POINT_SECONDS, ..self }
    }

    pub fn favours_gpu(&self) -> bool {
        self.cpu_seconds() > OPENING_SECONDS + LOADING_SECONDS
    }

    /// `None` if the job has no use even for an open GPU, or its orbit cannot hide the opening.
    pub fn steps_before_opening(&self, pitch: Wide, span: Span) -> Option<u64> {
        let steps_in = |seconds: f64| (seconds / orbit_step_seconds(pitch)).ceil() as u64;
        let is_short = matches!(span, Span::UpTo(limit) if limit < steps_in(OPENING_SECONDS));
        (self.cpu_seconds() > LOADING_SECONDS && !is_short).then(|| steps_in(LONG_ORBIT_SECONDS))
    }

    /// Counts only as much of the opening as outlasts the orbit.
    pub fn favours_gpu_after(&self, orbit: &Orbit) -> bool {
        let hidden = orbit.length() as f64 * orbit_step_seconds(orbit.pitch) - LONG_ORBIT_SECONDS;
        self.cpu_seconds() > OPENING_SECONDS - hidden.clamp(0.0, OPENING_SECONDS) + LOADING_SECONDS
    }

    fn cpu_seconds(&self) -> f64 {
        self.points as f64 * self.point_seconds / rayon::current_num_threads() as f64
    }
}

fn orbit_step_seconds(pitch: Wide) -> f64 {
    ORBIT_STEP_SECONDS - pitch.exponent as f64 * BIT_SECONDS
}
