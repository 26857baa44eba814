//! A plan with its reference orbit. It holds nothing of any device, so it outlives a lost one.

use super::request::Plan;
use crate::control::{Control, lock};
use crate::engine::{Device, EngineKind};
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::orbit::{Ending, Orbit, Span};
use crate::view::Centre;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

pub struct PreparedPlan {
    pub plan: Plan,
    /// What takes over if the GPU is given up. Points keep their offsets.
    pub on_cpu: Plan,
    orbit: Mutex<Option<Arc<Orbit>>>,
    /// The same orbit through its gate, if it ends there.
    traced_orbit: Mutex<Option<Arc<Orbit>>>,
    /// How many points fill the device that was used last.
    pub capacity: AtomicUsize,
    pub is_cross_checked: AtomicBool,
}

impl PreparedPlan {
    /// With `is_direct`, the user has asked for no perturbation.
    pub fn new(plan: Plan, orbit: Option<Arc<Orbit>>, is_direct: bool) -> Self {
        let engine = match plan.engine {
            EngineKind::Fixed | EngineKind::Mpfr => plan.engine,
            _ if is_direct => EngineKind::Mpfr,
            _ => EngineKind::Perturbation,
        };
        let on_cpu =
            Plan { engine, device: Device::Cpu, adapter: None, shader_f64: false, ..plan.clone() };
        let (traced_orbit, capacity, is_cross_checked) = Default::default();
        Self { plan, on_cpu, orbit: Mutex::new(orbit), traced_orbit, capacity, is_cross_checked }
    }

    /// The orbit that planning made or kept, if it needed one.
    pub fn known_orbit(&self) -> Option<Arc<Orbit>> {
        lock(&self.orbit).clone()
    }

    /// The orbit of the plan's reference point, computed now if it is not known.
    pub fn orbit(&self, control: &Control) -> Result<Arc<Orbit>> {
        self.orbit_from(
            |(centre, pitch, span)| Ok(Orbit::new(centre, pitch, span, control)?.into()),
        )
    }

    /// The same, but computed by `follow`.
    pub fn orbit_from(
        &self,
        follow: impl FnOnce((&Centre, FloatExp, Span)) -> Result<Arc<Orbit>>,
    ) -> Result<Arc<Orbit>> {
        let task = &self.plan.task;
        if let Some(orbit) = self.known_orbit().filter(|orbit| orbit.centre == task.reference) {
            return Ok(orbit);
        }
        let orbit = follow((&task.reference, task.pitch, Span::UpTo(task.iterations)))?;
        Ok(lock(&self.orbit).insert(orbit).clone())
    }

    /// The same for tracing, which takes every step of a passage.
    pub fn traced_orbit(
        &self,
        follow: impl Fn((&Centre, FloatExp, Span)) -> Result<Arc<Orbit>>,
    ) -> Result<Arc<Orbit>> {
        let orbit = self.orbit_from(&follow)?;
        if !matches!(orbit.ending, Ending::Parabolic { .. }) {
            return Ok(orbit);
        } else if let Some(known) = lock(&self.traced_orbit).clone() {
            return Ok(known);
        }
        let whole = follow((&orbit.centre, orbit.pitch, Span::Through(self.plan.task.iterations)))?;
        Ok(lock(&self.traced_orbit).insert(whole).clone())
    }
}
