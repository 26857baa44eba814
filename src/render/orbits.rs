//! The reference orbit of a plan that is being made, and the search for its automatic limit.

use super::forecast::Forecast;
use super::job::Attempt;
use super::limit::{self, Estimate, NOTABLE_UNDECIDED};
use super::prepared::WantedOrbit;
use super::probe;
use crate::engine::perturbation::{CpuPerturbation, Rising};
use crate::engine::{CpuEngine, MAX_ITERATIONS, Status, Task, Tile};
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::orbit::{Milestone, Orbit, Span};
use crate::view::{Frame, Points, View};
use std::sync::Arc;

/// An orbit further than this many pixels from a frame is replaced, because BLA steps get shorter.
const NEAR_PIXELS: f64 = (1 << 15) as f64;
/// Up to this distance it is still accurate.
pub const FAR_PIXELS: f64 = (1 << 21) as f64;

/// Whether `orbit` is precise enough for `frame` and within `pixels` of it.
pub fn orbit_serves(orbit: &Orbit, frame: &Frame, pixels: f64) -> bool {
    let pitch = frame.pitch();
    // Only a drift that has grown by zooming in counts: a new orbit would have the rest too.
    let drift = orbit.drift().min(orbit.pitch * (NEAR_PIXELS / 8.0));
    let is_outgrown = orbit.drift() > drift && pitch < orbit.pitch * 0.5;
    let distance = frame.view.centre.offset_from(&orbit.centre, pitch).norm() + drift;
    orbit.julia_c() == frame.view.julia.as_ref()
        && pitch >= orbit.finest_pitch()
        && !is_outgrown
        && distance / pitch <= FloatExp::from(pixels.min(orbit.furthest_pixels()))
}

/// Gives a frame its orbit, computing as little as it can.
pub struct OrbitSource<'a> {
    attempt: Attempt<'a>,
    frame: &'a Frame,
    /// The orbit that serves the frame, once there is one. It outlasts a failed attempt.
    current: &'a mut Option<Arc<Orbit>>,
    /// One that does not serve, though a new one may share its beginning.
    earlier: Option<Arc<Orbit>>,
    /// If it is given, and favours the GPU, that is opened beside an orbit that proves to be long.
    forecast: Option<Forecast>,
}

impl<'a> OrbitSource<'a> {
    /// Keeps the `current` orbit if it serves the frame up to the `limit`.
    pub fn new(
        attempt: Attempt<'a>,
        frame: &'a Frame,
        limit: Option<u64>,
        current: &'a mut Option<Arc<Orbit>>,
        forecast: Option<Forecast>,
    ) -> Self {
        let reach = limit.unwrap_or(limit::MIN_AUTOMATIC_REACH);
        let earlier = current
            .take_if(|orbit| !orbit_serves(orbit, frame, NEAR_PIXELS) || orbit.reach() < reach);
        Self { attempt, frame, current, earlier, forecast }
    }

    /// The frame's orbit. If there is none yet, it is followed for this `span`.
    pub fn orbit(&mut self, span: Span) -> Result<Arc<Orbit>> {
        if let Some(orbit) = &*self.current {
            return Ok(orbit.clone());
        }
        let pitch = self.frame.pitch();
        let open_gpu = || self.attempt.job.hardware.warm_up();
        let step = self.forecast.and_then(|forecast| forecast.steps_before_opening(pitch, span));
        let milestone = step.map(|step| Milestone { step, reached: &open_gpu });
        let earlier = self.earlier.take();
        let View { centre, julia, .. } = &self.frame.view;
        let wanted = WantedOrbit { julia: julia.as_ref(), centre, pitch, span };
        let orbit = self.attempt.orbit(wanted, earlier.as_deref(), milestone)?;
        Ok(self.current.insert(orbit).clone())
    }

    /// The frame's rough probe, sampled on the CPU, where work is counted.
    pub fn probe(&mut self, limit: u64) -> Result<Tile> {
        let orbit = self.orbit(Span::UpTo(limit))?;
        let points = probe_points(self.frame, &orbit);
        let engine = probe_engine(orbit, limit);
        self.attempt.on_cores(|| engine.sample(&points, &self.attempt.control.part()))
    }

    /// The automatic limit, which the frame's orbit then reaches.
    pub fn automatic_limit(&mut self) -> Result<u64> {
        let standard = probe::standard_frame(self.frame);
        // While exploring, the orbit in hand answers soonest.
        if self.current.is_some() {
            return Ok(self.estimate(&standard)?.limit);
        }
        let limit = match self.earlier {
            Some(_) => self.estimate(&standard)?.limit,
            None => self.limit_for_any_size(&standard)?,
        };
        // A stored plan follows its orbit up to the limit, and must come to the same end.
        let orbit = self.orbit(Span::Open)?;
        Ok(limit.max(orbit.length()).min(orbit.reach()).min(MAX_ITERATIONS))
    }

    /// The slowest points of a probe are chaotic, and finer pixels have fewer short cuts. So the
    /// limit comes from the view's standard `frame` and its own orbit, or a poster might get less
    /// than its preview.
    fn limit_for_any_size(&mut self, frame: &Frame) -> Result<u64> {
        let mut orbit = None;
        let mut source = OrbitSource { frame, current: &mut orbit, earlier: None, ..*self };
        let standard = source.estimate(frame)?;

        self.earlier = orbit;
        while self.orbit(Span::Open)?.reach() < standard.limit && self.lengthen()? {}
        let limit = standard.limit.min(self.orbit(Span::Open)?.reach());
        // Counts do not depend on the pitch, but proofs of the interior may come later.
        if standard.interior > NOTABLE_UNDECIDED {
            let undecided = limit::share_of(Status::LimitReached, &self.probe(limit)?.samples);
            if undecided > standard.undecided + NOTABLE_UNDECIDED {
                return Ok(limit.max(self.estimate(self.frame)?.limit));
            }
        }
        Ok(limit)
    }

    /// From the probe of `wanted`, which shows this view, unless its pixels are too fine for the orbit.
    fn estimate(&mut self, wanted: &Frame) -> Result<Estimate> {
        let control = &self.attempt.control.part();
        loop {
            let orbit = self.orbit(Span::Open)?;
            let reach = orbit.reach();
            let probed = if orbit_serves(&orbit, wanted, FAR_PIXELS) { wanted } else { self.frame };
            let points = probe_points(probed, &orbit);
            let engine = probe_engine(orbit, limit::FIRST_LIMIT.min(reach));
            let raise = |probe: &mut Rising<'_>| limit::estimate(reach, probe);
            let estimate = self.attempt.on_cores(|| engine.rising(&points, control, raise))?;
            drop(engine);
            if !(estimate.needs_longer_orbit && self.lengthen()?) {
                return Ok(estimate);
            }
        }
    }

    /// Follows an unfinished orbit further, and says whether that could be afforded.
    fn lengthen(&mut self) -> Result<bool> {
        let Some(reach) = self.current.as_deref().and_then(limit::longer_reach) else {
            return Ok(false);
        };
        self.earlier = self.current.take();
        self.orbit(Span::UpTo(reach)).map(|_| true)
    }
}

fn probe_points(frame: &Frame, orbit: &Orbit) -> Points {
    Points::grid(frame.lattice(&orbit.centre), probe::rough_grid(frame.size))
}

fn probe_engine(orbit: Arc<Orbit>, iterations: u64) -> CpuPerturbation {
    CpuPerturbation::new(&Task::along(&orbit, iterations), orbit)
}
