//! Carries a job on when its GPU fails: on a new device if it can, and else on the CPU.

use super::{Choices, DeviceChoice, EngineChoice, Plan, Renderer, assembly};
use crate::control::{Control, lock};
use crate::engine::{Device, Engine, EngineKind, Tile};
use crate::error::{Error, Result};
use crate::orbit::Orbit;
use crate::view::Points;
use std::sync::Arc;

/// A GPU that fails more often than this in one job is given up.
const MOST_RESTARTS: u32 = 3;

pub struct Running {
    pub engine: Arc<dyn Engine>,
    pub restarts: u32,
}

/// A GPU error's text, with what was done about it in place of the flag that it recommends.
pub(super) fn notice(why: &str, remedy: &str) -> String {
    let cause = why.split_once("; use --").map_or(why, |(cause, _)| cause);
    format!("{cause}; {remedy}")
}

impl Choices {
    /// Whether the user has left room for the CPU to take over from the GPU.
    pub(super) fn may_leave_gpu(self) -> bool {
        let needs_gpu =
            matches!(self.engine, EngineChoice::Single | EngineChoice::Double | EngineChoice::Quad);
        self.device == DeviceChoice::Auto && !needs_gpu
    }
}

impl Plan {
    /// The nearest plan that needs no GPU. Points keep their offsets.
    fn on_cpu(&self, orbit: Option<&Orbit>) -> Self {
        let engine = match self.engine {
            EngineKind::Fixed => EngineKind::Fixed,
            _ if orbit.is_some_and(|orbit| orbit.centre == self.task.reference) => {
                EngineKind::Perturbation
            }
            _ => EngineKind::Mpfr,
        };
        Self { engine, device: Device::Cpu, adapter: None, shader_f64: false, ..self.clone() }
    }
}

impl Renderer {
    pub(super) fn sample_despite_faults(&self, points: &Points, control: &Control) -> Result<Tile> {
        loop {
            control.check()?;
            let engine = lock(&self.running).engine.clone();
            match engine.sample(points, control) {
                Err(Error::Gpu(why)) => self.replace(&engine, why, control)?,
                outcome => return outcome,
            }
        }
    }

    fn replace(&self, failed: &Arc<dyn Engine>, why: String, control: &Control) -> Result<()> {
        let mut running = lock(&self.running);
        if !Arc::ptr_eq(&running.engine, failed) {
            return Ok(());
        }
        let orbit = self.orbit.as_ref();
        let build = |plan| assembly::engine(plan, orbit, &self.hardware, &mut lock(&self.timings));
        running.restarts += 1;
        let restarted = (running.restarts <= MOST_RESTARTS).then(|| build(&self.plan).ok());
        let on_cpu = self.plan.on_cpu(self.orbit.as_deref());
        running.engine = match restarted.flatten() {
            Some(engine) => {
                control.notify(notice(&why, "the GPU was restarted"));
                engine
            }
            None if self.may_leave_gpu => {
                control.notify(notice(&why, "carrying on with the CPU"));
                build(&on_cpu)?
            }
            None => return Err(Error::Gpu(why)),
        };
        Ok(())
    }
}
