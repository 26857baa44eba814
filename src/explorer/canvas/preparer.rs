//! The thread that keeps a renderer ready for the view, and for where it is heading.

use super::state::{ActiveWork, CancelWhen, Goal, Prepared, Shared};
use crate::control::Control;
use crate::error::Result;
use crate::explorer::navigation::magnified;
use crate::priority::Priority;
use crate::render::{Hardware, Renderer, Request};
use crate::view::Frame;
use std::sync::Arc;
use std::time::Instant;

/// How far ahead of a zoom to prepare, in doublings.
const LEAD: std::ops::RangeInclusive<f64> = 3.0..=8.0;
/// Zooming out, the engine and the iteration limit are chosen anew after this many doublings.
const LAG: f64 = 2.0;
/// A draft waits for its slowest pixel, so a zoom does without most of the automatic limit's
/// headroom.
const LIMIT_DIVISOR: u64 = 4;
const MIN_LOWERED_LIMIT: u64 = 1024;

pub fn run(shared: &Shared, hardware: &Hardware) {
    let (mut tried, mut slowest) = (0, 0.0);
    while let Some((serial, goal, previous)) = shared.wait_for(|state| {
        let goal = state.live_goal().filter(|_| state.serial != tried)?;
        Some((state.serial, goal, state.prepared.clone()))
    }) {
        tried = serial;
        if previous.as_ref().is_some_and(|previous| previous.epoch != goal.epoch) {
            slowest = 0.0;
        }
        let Some(frame) = next_frame(&goal, previous.as_deref(), slowest) else {
            continue;
        };
        let work = ActiveWork::new(frame.clone(), Priority::Refinement, CancelWhen::OutOfSight);
        let control = work.control.clone();
        {
            let mut state = shared.state();
            if state.closed || state.live_goal().is_none_or(|now| now.epoch != goal.epoch) {
                continue;
            }
            state.preparing = Some(work);
        }
        let began = Instant::now();
        let outcome = prepare(&goal, frame, previous.as_deref(), hardware, &control);
        slowest = began.elapsed().as_secs_f64().max(slowest);
        // A forced engine may refuse a depth that a zoom will never reach.
        if let (Err(error), None) = (&outcome, goal.motion) {
            shared.fail(serial, error);
        }
        shared.post(|state| {
            state.preparing = None;
            state.take_notices_of(&control);
            if let Ok(prepared) = outcome {
                state.prepared = Some(Arc::new(prepared));
            }
        });
    }
}

fn prepare(
    goal: &Goal,
    frame: Frame,
    previous: Option<&Prepared>,
    hardware: &Hardware,
    control: &Control,
) -> Result<Prepared> {
    let request = Request { frame, ..goal.request.clone() };
    let mut renderer = match previous {
        Some(previous) => previous.renderer.retarget(&request, control),
        None => Renderer::new(&request, hardware, control),
    }?;
    let has_lowered_limit =
        request.iterations.is_none() && goal.motion.is_some_and(|it| it.rate != 0.0);
    if has_lowered_limit {
        let limit_of = |renderer: &Renderer| renderer.plan().task.iterations;
        // It falls slowly, because the screen still shows the wider view, which may need more.
        let lately = previous.filter(|it| it.suits(goal)).map_or(0, |it| limit_of(&it.renderer));
        let limit = (limit_of(&renderer) / LIMIT_DIVISOR).max(lately / 2).max(MIN_LOWERED_LIMIT);
        let iterations = Some(limit);
        renderer = renderer.retarget(&Request { iterations, ..request.clone() }, control)?;
    }
    Ok(Prepared { renderer, request, epoch: goal.epoch, has_lowered_limit })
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
        let behind = (now.pitch() / in_hand.request.frame.pitch()).log2();
        return (behind > LAG || !in_hand.renderer.serves(now)).then(|| now.clone());
    }
    let lead = (3.0 * motion.rate * seconds).clamp(*LEAD.start(), *LEAD.end());
    let ahead = |doublings| Frame { view: magnified(&now.view, doublings, motion.anchor), ..*now };
    let due = ahead(lead - 1.0);
    let reached = in_hand.request.frame.pitch() > due.pitch();
    (reached || !in_hand.renderer.serves(&due)).then(|| ahead(lead))
}
