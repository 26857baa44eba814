//! The thread that keeps a renderer ready for the view, and for where it is heading.

use super::board::{Goal, Lapses, Prepared, Shared, Underway};
use crate::explorer::navigation::magnified;
use crate::render::{Hardware, Renderer, Request};
use crate::view::Frame;
use std::sync::Arc;
use std::time::Instant;

/// How far ahead of a zoom to prepare, in doublings.
const LEAD: std::ops::RangeInclusive<f64> = 2.0..=8.0;
/// Zooming out, the engine and the iteration limit are chosen anew after this many doublings.
const LAG: f64 = 2.0;

pub fn run(shared: &Shared, hardware: &Hardware) {
    let (mut tried, mut seconds) = (0, 0.0);
    while let Some((serial, goal, previous)) = shared.wait_for(|board| {
        let goal = board.live_goal().filter(|_| board.serial != tried)?;
        Some((board.serial, goal, board.prepared.clone()))
    }) {
        tried = serial;
        let Some(frame) = next_frame(&goal, previous.as_deref(), seconds) else {
            continue;
        };
        let work = Underway::new(frame.clone(), Lapses::OutOfSight);
        let control = work.control.clone();
        {
            let mut board = shared.board();
            if board.closed || board.live_goal().is_none_or(|now| now.epoch != goal.epoch) {
                continue;
            }
            board.preparing = Some(work);
        }
        let (request, began) = (Request { frame, ..goal.request.clone() }, Instant::now());
        let outcome = match &previous {
            Some(previous) => previous.renderer.retarget(&request, &control),
            None => Renderer::new(&request, hardware, &control),
        };
        seconds = began.elapsed().as_secs_f64();
        let outcome = outcome.map(|renderer| Prepared { renderer, request, epoch: goal.epoch });
        // A forced engine may refuse a depth that a zoom will never reach.
        if let (Err(error), None) = (&outcome, goal.motion) {
            shared.fail(serial, error);
        }
        shared.post(|board| {
            board.preparing = None;
            board.notices.extend(control.take_notices());
            if let Ok(prepared) = outcome {
                board.prepared = Some(Arc::new(prepared));
            }
        });
    }
}

/// The frame to prepare for, if the renderer in hand will not do. The last one took `seconds`.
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
    let reached = in_hand.request.frame.pitch() > ahead(lead / 2.0).pitch();
    (reached || !in_hand.renderer.serves(&ahead(lead / 2.0))).then(|| ahead(lead))
}
