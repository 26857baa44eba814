//! The thread that takes a renderer from the CPU to the faster device.
//!
//! That is usually immediate. But a kernel's first use takes a driver seconds to compile, and FXC
//! over a minute, and neither can be interrupted. The renderer on the CPU **stands in** meanwhile.

use super::goal::Goal;
use super::state::{ActiveWork, CancelWhen, Prepared, Shared};
use crate::priority::Priority;
use crate::render::{Choices, DeviceChoice, EngineChoice};
use std::sync::Arc;
use std::time::Duration;

/// A wait as short as this passes for immediate (Miller, 1968), and spares drawing twice.
const PATIENCE: Duration = Duration::from_millis(100);

/// What a stand-in is planned with, if the user's choices allow one.
pub fn stand_in_choices(goal: &Goal) -> Option<Choices> {
    let Choices { engine, device, .. } = goal.request.choices;
    let is_free = matches!(engine, EngineChoice::Auto | EngineChoice::Perturbation);
    let choices = Choices { is_stand_in: true, ..Choices::PERTURBATION_ON_CPU };
    (is_free && device == DeviceChoice::Auto).then_some(choices)
}

/// Hands a stand-in to this thread, and to the sampler too unless it is soon replaced.
pub fn offer(shared: &Shared, stand_in: Prepared) {
    let stand_in = Arc::new(stand_in);
    let mut patience = PATIENCE;
    shared.post(|state| {
        if state.stand_in.replace(stand_in).is_some() {
            patience = Duration::ZERO;
        }
    });
    shared.pause_while(patience, |state| state.stand_in.is_some());
    shared.post(|state| state.prepared = state.stand_in.clone().or(state.prepared.take()));
}

pub fn run(shared: &Shared) {
    while let Some((serial, stand_in, control)) = shared.wait_for(|state| {
        let goal = state.live_goal()?;
        let stand_in = state.stand_in.clone().filter(|stand_in| stand_in.suits(&goal))?;
        let frame = stand_in.request.frame.clone();
        let work = ActiveWork::new(frame, Priority::Refinement, CancelWhen::Never);
        Some((state.serial, stand_in, state.compiling.insert(work).control.clone()))
    }) {
        let outcome = stand_in.renderer.with_choices_of(&stand_in.request, &control);
        if let Err(error) = &outcome {
            shared.fail(serial, error);
        }
        shared.post(|state| {
            state.compiling = None;
            state.notify(control.take_notices());
            if let Ok(renderer) = outcome
                && state.stand_in.take_if(|latest| Arc::ptr_eq(latest, &stand_in)).is_some()
            {
                state.prepared = Some(Arc::new(stand_in.replaced_by(renderer)));
            }
        });
    }
}
