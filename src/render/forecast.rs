//! Whether a job is worth opening a GPU for.
//!
//! Times come from counted work and the speeds on record, never from this run's clock, so that a
//! plan does not vary with load.

use super::adapter_records::Speeds;
use super::cost::{
    GPU_LOADING_SECONDS, GPU_OPENING_SECONDS, USUAL_POINT_SECONDS, orbit_step_seconds,
    point_seconds,
};
use crate::engine::Tile;
use crate::numeric::FloatExp;
use crate::orbit::{Orbit, Span};

/// Once an orbit has taken this long, the GPU is opened beside it.
const LONG_ORBIT_SECONDS: f64 = 0.03;
/// A job that takes this many openings looks at the adapter, which may have changed, in any case.
const OPENINGS_IN_LONG_JOB: f64 = 20.0;
/// Until an adapter has been measured, it is worth a look.
const ASSUMED: Speeds = Speeds {
    opening_seconds: GPU_OPENING_SECONDS,
    thread_slowness: 1.0,
    threads_in_f64: f64::INFINITY,
    threads_in_limbs: f64::INFINITY,
    operations_per_second: f64::INFINITY,
};

/// The expected cost of one job.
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

    /// With the cost of a point taken from a `probe` of the frame.
    pub fn probed(self, probe: &Tile) -> Self {
        Self { point_seconds: point_seconds(probe), ..self }
    }

    pub fn with(self, speeds: Speeds) -> Self {
        Self { speeds, ..self }
    }

    /// Whether the GPU is the faster once it is open.
    pub fn gpu_is_faster(&self) -> bool {
        self.share_saved() > 0.0
    }

    /// Whether the GPU repays its opening.
    pub fn favours_gpu(&self) -> bool {
        self.seconds_saved() > self.speeds.opening_seconds
    }

    pub fn is_long(&self) -> bool {
        self.cpu_seconds()
            > OPENINGS_IN_LONG_JOB * (self.speeds.opening_seconds + GPU_LOADING_SECONDS)
    }

    /// After how many steps of the orbit to open the GPU. `None` if the job has no use even
    /// for an open GPU, or its orbit cannot hide the opening.
    pub fn steps_before_opening(&self, pitch: FloatExp, span: Span) -> Option<u64> {
        let steps_in = |seconds: f64| (seconds / orbit_step_seconds(pitch)).ceil() as u64;
        let opening = steps_in(self.speeds.opening_seconds);
        let is_short = matches!(span, Span::UpTo(limit) if limit < opening);
        (self.seconds_saved() > 0.0 && !is_short).then(|| steps_in(LONG_ORBIT_SECONDS))
    }

    /// Counts only as much of the opening as outlasts the orbit, whose repeats may take no time.
    pub fn favours_gpu_after(&self, orbit: &Orbit) -> bool {
        let hidden =
            orbit.steps().len() as f64 * orbit_step_seconds(orbit.pitch) - LONG_ORBIT_SECONDS;
        self.seconds_saved() > (self.speeds.opening_seconds - hidden.max(0.0)).max(0.0)
    }

    /// What a GPU that is already open would save.
    fn seconds_saved(&self) -> f64 {
        self.cpu_seconds() * self.share_saved() - GPU_LOADING_SECONDS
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
