//! The thread that keeps a renderer ready for the view, and for where it is heading.

use super::compiler;
use super::goal::Goal;
use super::state::{ActiveWork, CancelWhen, LimitChange, Prepared, Shared};
use crate::control::Control;
use crate::error::Result;
use crate::explorer::navigation::magnified;
use crate::priority::Priority;
use crate::render::{Hardware, Renderer, SampleRequest, limit};
use crate::view::Frame;
use std::sync::Arc;
use std::time::Instant;

/// How far ahead of a zoom to prepare, in doublings.
const LEAD: std::ops::RangeInclusive<f64> = 3.0..=8.0;
/// Zooming out, the engine and the iteration limit are chosen anew after this many doublings.
const MAX_LAG: f64 = 2.0;

pub fn run(shared: &Shared, hardware: &Hardware) {
    let mut tried_serial = 0;
    let mut slowest_seconds = 0.0;
    while let Some((serial, goal, previous)) = shared.wait_for(|state| {
        let goal = state.live_goal().filter(|_| state.serial != tried_serial)?;
        Some((state.serial, goal, state.prepared.clone()))
    }) {
        tried_serial = serial;
        if previous.as_ref().is_some_and(|previous| previous.epoch != goal.epoch) {
            slowest_seconds = 0.0;
        }
        let Some(frame) = next_frame(&goal, previous.as_deref(), slowest_seconds) else {
            continue;
        };
        let work = ActiveWork::new(frame.clone(), Priority::Refinement, CancelWhen::OutOfSight);
        let control = work.control.clone();
        {
            let mut state = shared.state();
            if state.is_closed || state.live_goal().is_none_or(|now| now.epoch != goal.epoch) {
                continue;
            }
            state.preparing = Some(work);
        }
        let began = Instant::now();
        let outcome = prepare(&goal, frame, previous.as_deref(), hardware, &control);
        slowest_seconds = began.elapsed().as_secs_f64().max(slowest_seconds);
        // In motion an error is no failure: a forced engine may refuse a depth never to be reached.
        if let (Err(error), None) = (&outcome, goal.motion) {
            shared.fail(serial, error);
        }
        shared.post(|state| {
            state.preparing = None;
            state.notify(control.take_notices());
        });
        match outcome {
            Ok(prepared) if prepared.is_stand_in() => compiler::offer(shared, prepared),
            Ok(prepared) => shared.post(|state| {
                state.stand_in = None;
                state.prepared = Some(Arc::new(prepared));
            }),
            Err(_) => {}
        }
    }
}

fn prepare(
    goal: &Goal,
    frame: Frame,
    previous: Option<&Prepared>,
    hardware: &Hardware,
    control: &Control,
) -> Result<Prepared> {
    let request = SampleRequest { frame, ..goal.request.clone() };
    let choices = compiler::stand_in_choices(goal).unwrap_or(request.choices);
    let planned = SampleRequest { choices, ..request.clone() };
    let renderer = match previous {
        Some(previous) => previous.renderer.retarget(&planned, control),
        None => Renderer::new(&planned, hardware, control),
    }?;
    let prepared = Prepared { renderer, request, epoch: goal.epoch, limit: LimitChange::None };
    let is_zooming = goal.motion.is_some_and(|motion| motion.rate != 0.0);
    if goal.request.iterations.is_some() || !is_zooming {
        return Ok(prepared);
    }
    let previous_limit = previous.filter(|old| old.suits(goal)).map_or(0, Prepared::iterations);
    let iterations = Some(limit::while_zooming(prepared.iterations(), previous_limit));
    let lowered = SampleRequest { iterations, ..planned };
    let renderer = prepared.renderer.retarget(&lowered, control)?;
    Ok(Prepared { renderer, limit: LimitChange::Lowered, ..prepared })
}

/// The frame to prepare for, if the renderer in hand will not do. Preparing may take `seconds`.
fn next_frame(goal: &Goal, in_hand: Option<&Prepared>, seconds: f64) -> Option<Frame> {
    let now = &goal.request.frame;
    let Some(in_hand) = in_hand.filter(|prepared| prepared.suits(goal)) else {
        return Some(now.clone());
    };
    let Some(motion) = goal.motion else {
        return (!in_hand.is_exactly_for(goal)).then(|| now.clone());
    };
    if motion.rate <= 0.0 {
        let lag = (now.pitch() / in_hand.request.frame.pitch()).log2();
        return (lag > MAX_LAG || !in_hand.renderer.serves(now)).then(|| now.clone());
    }
    // The lead is three times as far as the zoom goes while a renderer is prepared.
    let lead = (3.0 * motion.rate * seconds).clamp(*LEAD.start(), *LEAD.end());
    let ahead = |doublings| Frame { view: magnified(&now.view, doublings, motion.anchor), ..*now };
    let due = ahead(lead - 1.0);
    let is_outrun = in_hand.request.frame.pitch() > due.pitch();
    (is_outrun || !in_hand.renderer.serves(&due)).then(|| ahead(lead))
}
