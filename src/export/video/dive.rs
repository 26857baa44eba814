//! The camera's path: where each frame of a video looks.

use crate::numeric::{Complex, Decimal, Wide, WideComplex};
use crate::view::{Frame, View};

/// The zoom takes this long to reach its speed, and as long to stop.
const EASING_SECONDS: f64 = 2.0;
/// In a short video each of the two takes at most this share.
const MOST_EASING: f64 = 0.2;
/// The target slides to the middle of the picture during this many doublings.
const PAN_DOUBLINGS: f64 = 4.0;
/// A pace that the eye can follow.
const USUAL_DOUBLINGS_A_SECOND: f64 = 2.0;

/// A zoom from the whole set down to one frame.
#[derive(Clone, Debug)]
pub struct Dive {
    end: Frame,
    frames: u32,
    /// The share of the time that each easing takes.
    easing: f64,
    doublings: f64,
    turn: f64,
    start: Pose,
}

/// A view, relative to the end of the dive.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    /// log₂ of the zoom.
    pub depth: f64,
    /// In degrees.
    rotation: f64,
    /// From the target to the picture's centre, in half-heights along the plane's axes.
    shift: Complex,
}

/// Takes a point of one picture to the same point in another.
#[derive(Clone, Copy, Debug)]
pub struct Similarity {
    pub origin: Complex,
    pub scale: Complex,
}

impl Dive {
    /// The picture turns by `turn` degrees on the way, and ends as `end` has it.
    pub fn new(end: Frame, frames: u32, fps: f64, turn: f64) -> Self {
        let easing = (EASING_SECONDS * fps / f64::from(frames)).min(MOST_EASING);
        let depth = Self::first_depth(&end);
        let offset = View::home().centre.offset_from(&end.view.centre, Wide::ONE).to_complex();
        let shift = offset * (depth.exp2() / 2.0);
        let start = Pose { depth, rotation: end.view.rotation - turn, shift };
        let doublings = end.view.zoom.to_wide().log2() - depth;
        Self { end, frames, easing, doublings, turn, start }
    }

    /// A length, in whole seconds, at which the dive to `end` is pleasant to watch.
    pub fn usual_seconds(end: &Frame) -> f64 {
        let doublings = end.view.zoom.to_wide().log2() - Self::first_depth(end);
        (doublings / USUAL_DOUBLINGS_A_SECOND + EASING_SECONDS).ceil()
    }

    /// Where the whole set fits, in an upright picture too.
    fn first_depth(end: &Frame) -> f64 {
        let narrowness = (f64::from(end.size.width) / f64::from(end.size.height)).min(1.0);
        let zoom = (View::home().zoom.to_wide() * narrowness).max(View::MIN_ZOOM.into());
        zoom.min(end.view.zoom.to_wide()).log2()
    }

    pub fn end(&self) -> &Frame {
        &self.end
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub fn doublings(&self) -> f64 {
        self.doublings
    }

    /// How much of the way lies behind a frame, from 0 to 1. The speed is even, and rises and falls
    /// at the ends as a smoothstep.
    pub fn progress(&self, index: u32) -> f64 {
        let last = self.frames - 1;
        if index >= last {
            return 1.0;
        }
        let covered = |time: f64| {
            let ramp = (time / self.easing).min(1.0);
            let eased = self.easing * ramp * ramp * ramp * (1.0 - ramp / 2.0);
            (eased + (time - self.easing).max(0.0)) / (1.0 - self.easing)
        };
        let time = f64::from(index) / f64::from(last);
        if time <= 0.5 { covered(time) } else { 1.0 - covered(1.0 - time) }
    }

    pub fn pose(&self, index: u32) -> Pose {
        let (progress, doublings) = (self.progress(index), self.doublings);
        let panned = smoothstep(progress * (doublings / PAN_DOUBLINGS).max(1.0));
        Pose {
            depth: self.start.depth + progress * doublings,
            rotation: self.start.rotation + progress * self.turn,
            shift: self.start.shift * (1.0 - panned),
        }
    }

    /// What frame `index`, from 0, shows.
    pub fn frame(&self, index: u32) -> Frame {
        if index + 1 >= self.frames {
            return self.end.clone();
        }
        let Pose { depth, rotation, shift } = self.pose(index);
        let zoom = Decimal::from_wide(Wide::from_log2(depth).max(View::MIN_ZOOM.into()));
        let view = View { zoom, rotation, ..self.end.view.clone() };
        Frame { view: view.moved(WideComplex::from(shift) * view.half_height()), ..self.end }
    }
}

impl Pose {
    /// From this picture to `other`, both in half-heights along their lattices' axes.
    pub fn seen_from(self, other: Self) -> Similarity {
        let turned = |degrees: f64| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            Complex::new(cos, sin)
        };
        let size = (other.depth - self.depth).exp2();
        Similarity {
            origin: (self.shift * size - other.shift) * turned(-other.rotation),
            scale: turned(self.rotation - other.rotation) * size,
        }
    }
}

/// From 0 to 1 as `share` goes from 0 to 1, with no slope at either end.
pub fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
