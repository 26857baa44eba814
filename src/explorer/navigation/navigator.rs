//! The present view, the gestures that move it, and their animation.

use super::history::{History, HistoryEdit, Viewpoint};
use super::moves::{magnified, turned, within_limits};
use crate::colour::Colouring;
use crate::discover::Place;
use crate::formats::Location;
use crate::library::{Arrival, Visit};
use crate::view::{Size, View};
use std::collections::BTreeMap;

/// An animated zoom covers all but 1/e of its remaining way in this many seconds.
const EASING_SECONDS: f64 = 0.07;
/// An animation ends when so few doublings are left.
const LAST_STEP: f64 = 0.004;
/// A wheel that turns again within this many seconds is spinning, and has no destination yet.
const SPIN_SECONDS: f64 = 0.09;
/// Moves of one kind that are less than this many seconds apart are undone together.
pub const GESTURE_GAP: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Gesture {
    Pan,
    Zoom,
    Turn,
}

/// Where a continuing move is going, so that the next orbit can be ready in time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub anchor: Place,
    /// In doublings a second, which are negative outward.
    pub rate: f64,
}

/// An animated zoom. The view is at its end already, and the screen is catching up.
#[derive(Clone, Copy)]
struct Glide {
    doublings_left: f64,
    anchor: Place,
    pushed_at: f64,
    is_spinning: bool,
}

pub struct Navigator {
    viewpoint: Viewpoint,
    history: History,
    glide: Option<Glide>,
    /// The latest gesture, and when it last moved the view.
    gesture: Option<(Gesture, f64)>,
    motion: Option<Motion>,
    /// The part of a pixel that drags have yet to move.
    remainder: [f64; 2],
    /// The time of this frame, in seconds.
    now: f64,
    /// The seconds that this frame stands for.
    elapsed: f64,
}

impl Navigator {
    pub fn new(viewpoint: Viewpoint, visits: BTreeMap<u64, Visit>) -> Self {
        Self {
            history: History::new(visits, &viewpoint),
            viewpoint,
            remainder: [0.0; 2],
            glide: None,
            gesture: None,
            motion: None,
            now: 0.0,
            elapsed: 0.0,
        }
    }

    pub fn viewpoint(&self) -> &Viewpoint {
        &self.viewpoint
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn view(&self) -> &View {
        &self.viewpoint.view
    }

    /// What the screen shows, which lags behind the view during an animation.
    pub fn shown(&self) -> View {
        let behind = |glide: Glide| magnified(self.view(), -glide.doublings_left, glide.anchor);
        self.glide.map_or_else(|| self.view().clone(), behind)
    }

    /// How the view is moving, or `None` once it is known where the view will come to rest.
    pub fn motion(&self) -> Option<Motion> {
        let spin = self
            .glide
            .filter(|glide| glide.is_spinning && self.now - glide.pushed_at < SPIN_SECONDS);
        self.motion.or(spin.map(|glide| Motion {
            anchor: glide.anchor,
            rate: glide.doublings_left / EASING_SECONDS,
        }))
    }

    pub fn is_still(&self) -> bool {
        self.motion.is_none() && self.glide.is_none()
    }

    /// Whether the view has rested for long enough to have its place in the history.
    pub fn is_at_rest(&self) -> bool {
        self.is_still() && self.gesture.is_none_or(|(_, at)| self.now - at >= GESTURE_GAP)
    }

    /// Gives the present view its place in the history, or its place the present colours.
    pub fn record(&mut self) {
        self.history.record(&self.viewpoint, Arrival::Move, None);
    }

    /// Begins a frame at `now` seconds, and returns the seconds that held keys should act for.
    pub fn advance(&mut self, now: f64) -> f64 {
        // The first frame after a rest, or after a stall, must not leap.
        let longest = if self.is_still() { 1.0 / 60.0 } else { 0.25 };
        self.elapsed = (now - self.now).clamp(0.0, longest);
        self.now = now;
        self.motion = None;
        if let Some(glide) = &mut self.glide {
            glide.doublings_left *= (-self.elapsed / EASING_SECONDS).exp();
        }
        self.glide.take_if(|glide| glide.doublings_left.abs() < LAST_STEP);
        self.elapsed
    }

    /// Zooms smoothly, over the next frames.
    pub fn glide(&mut self, doublings: f64, anchor: Place) {
        self.begin(Gesture::Zoom);
        let from = self.shown();
        let earlier = self.glide;
        self.viewpoint.view = match earlier {
            Some(glide) if glide.anchor != anchor => {
                magnified(&from, glide.doublings_left + doublings, anchor)
            }
            _ => magnified(self.view(), doublings, anchor),
        };
        self.glide = Some(Glide {
            // The zoom may have met its limit.
            doublings_left: (self.view().zoom.to_float_exp() / from.zoom.to_float_exp()).log2(),
            anchor,
            pushed_at: self.now,
            is_spinning: earlier.is_some_and(|glide| self.now - glide.pushed_at < SPIN_SECONDS),
        });
    }

    /// Ends an animation where it is.
    pub fn halt(&mut self) {
        self.viewpoint.view = self.shown();
        self.glide = None;
    }

    pub fn zoom(&mut self, doublings: f64, anchor: Place) {
        self.begin(Gesture::Zoom);
        self.viewpoint.view = magnified(self.view(), doublings, anchor);
        self.motion = Some(Motion { anchor, rate: doublings / self.elapsed.max(1e-3) });
    }

    /// Drags the picture by whole pixels, so that those already computed stay valid.
    pub fn drag(&mut self, pixels: [f64; 2], size: Size) {
        let wanted = [0, 1].map(|axis| self.remainder[axis] + pixels[axis]);
        let [right, down] = wanted.map(f64::round);
        self.remainder = [wanted[0] - right, wanted[1] - down];
        if [right, down] == [0.0; 2] {
            return;
        }
        self.begin(Gesture::Pan);
        let pixel = 2.0 / f64::from(size.height);
        let offset = self.view().offset(-right * pixel, down * pixel);
        self.viewpoint.view = within_limits(self.view().moved(offset), self.view());
        self.motion.get_or_insert_default();
    }

    /// Turns the picture anticlockwise about its centre.
    pub fn turn(&mut self, degrees: f64) {
        self.begin(Gesture::Turn);
        self.viewpoint.view = turned(self.view(), degrees);
        self.motion.get_or_insert_default();
    }

    /// Glides to the box around `middle` that is this `share` of the frame's height.
    pub fn close_in(&mut self, middle: Place, share: f64) {
        self.halt();
        // The one point that the box and the frame have at the same place.
        let anchor = Place { right: middle.right / (1.0 - share), up: middle.up / (1.0 - share) };
        self.gesture = None;
        self.glide(-share.log2(), anchor);
        self.gesture = None;
    }

    pub fn centre_on(&mut self, place: Place) {
        self.halt();
        let moved = self.view().moved(self.view().offset(place.right, place.up));
        self.look_at(within_limits(moved, self.view()));
    }

    pub fn look_at(&mut self, view: View) {
        self.land(view, self.viewpoint.iterations, Arrival::Move, None);
    }

    pub fn limit_iterations(&mut self, iterations: Option<u64>) {
        self.land(self.view().clone(), iterations, Arrival::Move, None);
    }

    /// Takes one step, in the present colours. `period` is that of the minibrot in the middle.
    pub fn land(
        &mut self,
        view: View,
        iterations: Option<u64>,
        arrival: Arrival,
        period: Option<u64>,
    ) {
        self.go(Viewpoint { view, iterations, ..self.viewpoint.clone() }, arrival, period);
    }

    /// Goes to a location in one step. One without a colouring keeps the present one.
    pub fn jump(&mut self, location: Location) {
        let kept = location.colouring.is_none().then(|| self.viewpoint.colouring.clone());
        let mut destination = Viewpoint::of(location);
        destination.colouring = kept.unwrap_or(destination.colouring);
        self.go(destination, Arrival::Jump, None);
    }

    /// Changes the colours of this view, and of all the views since the last jump.
    pub fn recolour(&mut self, colouring: Colouring) {
        self.viewpoint.colouring.replace(colouring);
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> bool {
        self.retrace(History::back)
    }

    /// Returns whether there was a step to redo.
    pub fn redo(&mut self) -> bool {
        self.retrace(History::forward)
    }

    /// Returns whether the history has a place of this number.
    pub fn revisit(&mut self, id: u64) -> bool {
        self.retrace(|history| history.revisit(id))
    }

    pub fn edit_history(&mut self, edit: HistoryEdit) {
        self.history.edit(edit);
    }

    pub fn take_unsaved_visits(&mut self) -> Vec<(u64, Option<Visit>)> {
        self.history.take_unsaved()
    }

    /// Takes one step, which gets its own place in the history.
    fn go(&mut self, destination: Viewpoint, arrival: Arrival, period: Option<u64>) {
        self.end_gesture();
        if destination != self.viewpoint {
            self.viewpoint = destination;
            self.history.record(&self.viewpoint, arrival, period);
        }
    }

    fn retrace(&mut self, step: impl FnOnce(&mut History) -> Option<Viewpoint>) -> bool {
        self.end_gesture();
        step(&mut self.history).map(|destination| self.viewpoint = destination).is_some()
    }

    fn end_gesture(&mut self) {
        self.glide = None;
        self.gesture = None;
        self.record();
    }

    /// Keeps the current gesture open, as while a drag pauses with the button down.
    pub fn linger(&mut self) {
        self.gesture = self.gesture.map(|(gesture, _)| (gesture, self.now));
    }

    fn begin(&mut self, gesture: Gesture) {
        // Steering during a zoom belongs to that zoom.
        let continues = self.gesture.is_some_and(|(last, at)| {
            let pause = self.now - at;
            pause < GESTURE_GAP && (last == gesture || self.motion.is_some())
        });
        if !continues {
            self.record();
        }
        if !(continues && self.motion.is_some()) {
            self.gesture = Some((gesture, self.now));
        }
        self.linger();
    }
}
