//! Builds the engine that a plan names.

use super::{Hardware, Plan, Timings};
use crate::engine::mpfr::Mpfr;
use crate::engine::perturbation::{Arithmetic, CpuPerturbation, GpuPerturbation, Table};
use crate::engine::{Device, Engine, EngineKind, direct, fixed};
use crate::error::{Error, Result};
use crate::orbit::Orbit;
use std::sync::Arc;
use std::time::Instant;

pub fn engine(
    plan: &Plan,
    orbit: Option<&Arc<Orbit>>,
    hardware: &Hardware,
    timings: &mut Timings,
) -> Result<Arc<dyn Engine>> {
    let (task, began) = (&plan.task, Instant::now());
    let mut upload = Default::default();
    let gpu = (plan.device == Device::Gpu).then(|| hardware.gpu()).transpose()?;
    let engine: Arc<dyn Engine> = match (plan.engine, orbit.cloned(), gpu) {
        (EngineKind::Perturbation, Some(orbit), None) => {
            Arc::new(CpuPerturbation::new(task, orbit))
        }
        (EngineKind::Perturbation, Some(orbit), Some(gpu)) => {
            let (arithmetic, began) = (Arithmetic::new(plan.shader_f64), Instant::now());
            Table::of(&gpu, &orbit, arithmetic)?;
            upload = began.elapsed();
            Arc::new(GpuPerturbation::new(task, orbit, gpu, arithmetic)?)
        }
        (EngineKind::Mpfr, _, None) => Arc::new(Mpfr::new(task)),
        (EngineKind::Fixed, _, gpu) => fixed::build(task, gpu)?.into(),
        (kind @ (EngineKind::Single | EngineKind::Double | EngineKind::Quad), _, Some(gpu)) => {
            direct::build(kind, task, gpu)?.into()
        }
        (kind, ..) => {
            let device = plan.device;
            return Err(Error::Input(format!("the {kind} engine does not run on the {device}")));
        }
    };
    timings.reference += upload;
    timings.startup += began.elapsed() - upload;
    Ok(engine)
}
