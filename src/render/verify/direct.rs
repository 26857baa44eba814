//! Chooses what iterates a picture's pixels directly.

use crate::control::Control;
use crate::engine::{Device, EngineKind, Sample, Status, Task, fixed};
use crate::error::Result;
use crate::render::{Choices, Job, Plan, Renderer, cost};
use std::time::Duration;

/// Fixed point on the GPU where that is quicker, and otherwise MPFR. Where there is a choice, it
/// is not the engine that made the `samples`.
pub fn renderer_for(
    checked: &Renderer,
    task: Task,
    samples: &[Sample],
    budget: Duration,
    control: &Control,
) -> Result<Renderer> {
    let used = checked.plan().engine;
    let fixed_serves = used != EngineKind::Fixed && fixed::check_depth(&task).is_ok();
    let (engine, device) = if fixed_serves && gpu_is_quicker(checked, &task, samples, budget) {
        (EngineKind::Fixed, Device::Gpu)
    } else if fixed_serves && used == EngineKind::Mpfr {
        (EngineKind::Fixed, Device::Cpu)
    } else {
        (EngineKind::Mpfr, Device::Cpu)
    };
    let job = Job::new(&checked.job.hardware, Choices::default());
    Renderer::from_plan(
        Plan { engine, device, task, tracing: Default::default(), ..checked.plan().clone() },
        &job,
        control,
    )
}

/// A GPU takes every point at once, but is slower than a core at any one of them.
fn gpu_is_quicker(renderer: &Renderer, task: &Task, samples: &[Sample], budget: Duration) -> bool {
    let steps = samples.iter().map(
        |sample| if sample.is(Status::Escaped) { sample.count } else { task.iterations } as f64,
    );
    let limbs = fixed::limbs_for(task);
    let step_seconds = cost::mpfr_step_seconds(limbs);
    let on_cpu = steps.clone().sum::<f64>() * step_seconds / rayon::current_num_threads() as f64;
    let opening = match renderer.plan().device {
        Device::Gpu => 0.0,
        Device::Cpu if renderer.job.choices.may_leave_gpu() => cost::GPU_FIXED_POINT_START_SECONDS,
        Device::Cpu => return false,
    };
    // Its one batch is lost if it runs out of time, so it must fit the budget easily.
    let to_beat = on_cpu.min(budget.as_secs_f64() / 2.0) - opening;
    to_beat > 0.0
        && renderer.job.hardware.gpu().is_ok_and(|gpu| {
            let operations = f64::from(fixed::Multiplier::new(&gpu, limbs).operations_per_step());
            let on_gpu = steps.fold(0.0, f64::max) * operations * cost::GPU_OPERATION_SECONDS;
            gpu.abilities.outruns_cpu != Some(false) && on_gpu < to_beat
        })
}
