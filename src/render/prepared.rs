//! A plan with its reference orbit. It holds nothing of any device, so it outlives a lost one.

use super::request::Plan;
use crate::control::{Control, lock};
use crate::engine::{Device, EngineKind};
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::orbit::{Ending, Milestone, Orbit, Reuse, Span};
use crate::view::Centre;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

/// What decides an orbit.
#[derive(Clone, Copy)]
pub struct WantedOrbit<'a> {
    /// The c of a Julia set.
    pub julia: Option<&'a Centre>,
    pub centre: &'a Centre,
    pub pitch: FloatExp,
    pub span: Span,
}

impl WantedOrbit<'_> {
    pub fn follow(
        self,
        milestone: Option<Milestone<'_>>,
        reuse: Reuse<'_>,
        control: &Control,
    ) -> Result<Orbit> {
        let Self { julia, centre, pitch, span } = self;
        match julia {
            Some(c) => Orbit::of_julia_set(c, (centre, pitch, span), milestone, reuse, control),
            None => Orbit::watched(centre, pitch, span, milestone, reuse, control),
        }
    }
}

pub struct PreparedPlan {
    pub plan: Plan,
    /// The plan that takes over if the GPU is given up. Points keep their offsets under it.
    pub on_cpu: Plan,
    orbit: Mutex<Option<Arc<Orbit>>>,
    /// The orbit that traces follow, once an engine has needed it.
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
        Self {
            plan,
            on_cpu,
            orbit: Mutex::new(orbit),
            traced_orbit: Mutex::default(),
            capacity: AtomicUsize::new(0),
            is_cross_checked: AtomicBool::new(false),
        }
    }

    /// The orbit that planning made or kept, if it needed one.
    pub fn known_orbit(&self) -> Option<Arc<Orbit>> {
        lock(&self.orbit).clone()
    }

    /// The orbit of the plan's reference point, computed now if it is not known.
    pub fn orbit(&self, control: &Control) -> Result<Arc<Orbit>> {
        self.orbit_from(|wanted| Ok(wanted.follow(None, Reuse::default(), control)?.into()))
    }

    /// The same orbit, computed by `follow` if it is not known.
    pub fn orbit_from(
        &self,
        follow: impl FnOnce(WantedOrbit<'_>) -> Result<Arc<Orbit>>,
    ) -> Result<Arc<Orbit>> {
        let task = &self.plan.task;
        if let Some(orbit) = self.known_orbit().filter(|orbit| orbit.centre == task.reference) {
            return Ok(orbit);
        }
        let orbit = follow(WantedOrbit {
            julia: task.julia.as_ref().map(|julia| &julia.c),
            centre: &task.reference,
            pitch: task.pitch,
            span: Span::UpTo(task.iterations),
        })?;
        Ok(lock(&self.orbit).insert(orbit).clone())
    }

    /// `None` if the plan traces nothing, or no engine has been built for it yet.
    pub fn known_traced_orbit(&self) -> Option<Arc<Orbit>> {
        lock(&self.traced_orbit).clone()
    }

    /// A trace from the start takes every step of a parabolic passage, so its orbit may not end at
    /// one.
    pub fn traced_orbit(
        &self,
        follow: impl Fn(WantedOrbit<'_>) -> Result<Arc<Orbit>>,
    ) -> Result<Arc<Orbit>> {
        if let Some(known) = self.known_traced_orbit() {
            return Ok(known);
        }
        let mut orbit = self.orbit_from(&follow)?;
        let has_passage = orbit.tower.jumps.iter().any(|jump| jump.passage.is_some());
        let is_from_start = self.plan.checkpoint_tail() == 0 || self.plan.tracing.cycle;
        if is_from_start && has_passage && matches!(orbit.ending, Ending::InTower { .. }) {
            let span = Span::Through(self.plan.task.iterations);
            orbit = follow(WantedOrbit {
                julia: None,
                centre: &orbit.centre,
                pitch: orbit.pitch,
                span,
            })?;
        }
        Ok(lock(&self.traced_orbit).insert(orbit).clone())
    }
}
