//! The camera's path: where each frame of a video looks, and in which colours.

use super::adjustment::Adjustment;
use super::curve::MonotoneCubic;
use super::pace::{Arrivals, Landmarks};
use super::waypoint::{Waypoint, Zoom};
use super::{Direction, smoothstep};
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::view::{Frame, View};

/// The zoom takes this long to reach its speed, and as long to stop.
const EASING_SECONDS: f64 = 2.0;
/// In a short video each of the two takes at most this share.
const MAX_EASING: f64 = 0.2;
/// The target slides to the middle of the picture during this many doublings.
const SLIDE_DOUBLINGS: f64 = 4.0;
/// The target starts at most this many half-heights from the picture's centre, since the map is
/// coarser far from it.
const MAX_SHIFT: f64 = 1.25;
/// A turned location starts upright, and takes a doubling to turn by this many degrees.
const UPRIGHT_DEGREES_A_DOUBLING: f64 = 7.5;
/// A pace that the eye can follow.
const USUAL_DOUBLINGS_A_SECOND: f64 = 2.0;
/// A turn of this many degrees changes a picture about as much as a doubling does.
const DEGREES_LIKE_DOUBLING: f64 = 60.0;

#[derive(Clone, Debug)]
pub struct Dive {
    end: Frame,
    frames: u32,
    /// The number of frames before the hold.
    moving: u32,
    fps: f64,
    turn: f64,
    cycle: f64,
    /// log₂ of the first zoom, and of the location's.
    depths: [f64; 2],
    /// The [shift](Pose::shift) of the first frame.
    shift: Complex,
    /// The degrees that the picture turns from upright as it descends.
    tilt: f64,
    arrivals: Arrivals,
    /// It is constant unless the timeline leads the zoom.
    zooms: MonotoneCubic,
    rotations: MonotoneCubic,
    pans: [MonotoneCubic; 2],
    offsets: MonotoneCubic,
    exposures: MonotoneCubic,
    lights: MonotoneCubic,
    /// log₂ of the density's factor.
    densities: MonotoneCubic,
    /// The times at which the look changes, each with the number of the new look.
    looks: Vec<(f64, usize)>,
}

/// A view of the target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// log₂ of the zoom.
    pub depth: f64,
    /// The rotation in degrees.
    pub rotation: f64,
    /// The offset from the target to the picture's centre, in half-heights along the plane's axes
    /// and before the stretch.
    pub shift: Complex,
}

impl Dive {
    /// A dive at an even pace.
    pub fn new(end: Frame, frames: u32, fps: f64, direction: &Direction) -> Self {
        let Direction { hold, turn, cycle, timeline, .. } = direction;
        let track = |start: f64, value: &dyn Fn(&Waypoint) -> Option<f64>| {
            MonotoneCubic::new(
                start,
                timeline.waypoints.iter().filter_map(|point| Some((point.time, value(point)?))),
            )
        };
        let own = Pose::of(&end.view);
        let depths = [Self::first_depth(&end, direction), own.depth];
        let offset =
            end.view.whole_set().centre.offset_from(&end.view.centre, FloatExp::ONE).to_complex();
        let offset = end.view.stretch.inverse().matrix().apply(offset);
        let starts_whole = Self::first_zoom(direction).is_none() && depths[0] < depths[1];
        let shift = if starts_whole { offset * (depths[0].exp2() / 2.0) } else { Complex::ZERO };
        // Any other turn says by itself how the picture starts.
        let starts_upright = starts_whole && turn % 360.0 == 0.0;
        let upright =
            if starts_upright { 360.0 * (own.rotation / 360.0).round() } else { own.rotation };
        let has_rotations = timeline.waypoints.iter().any(|point| point.rotation.is_some());
        let first_rotation = if has_rotations { upright } else { own.rotation };
        Self {
            frames,
            moving: frames.saturating_sub((hold * fps).round() as u32).max(1),
            fps,
            turn: *turn,
            cycle: *cycle,
            depths,
            shift: shift * (MAX_SHIFT / shift.norm().max(MAX_SHIFT)),
            tilt: first_rotation - upright,
            arrivals: Arrivals::even(),
            zooms: track(depths[0], &|point| Some(point.zoom.as_ref()?.depth(&end.view))),
            rotations: track(first_rotation, &|point| point.rotation),
            pans: [0, 1].map(|axis| track(0.0, &|point| Some(point.pan?[axis]))),
            offsets: track(0.0, &|point| point.offset),
            exposures: track(0.0, &|point| point.exposure),
            lights: track(0.0, &|point| point.light),
            densities: track(0.0, &|point| point.density.map(f64::log2)),
            looks: timeline.look_changes(),
            end,
        }
    }

    /// The same dive, slowing down at these landmarks.
    #[must_use]
    pub fn paced(self, landmarks: &Landmarks) -> Self {
        let [first, last] = self.depths;
        let seconds = f64::from(self.moving) / self.fps;
        Self { arrivals: Arrivals::new(landmarks, first, last - first, seconds), ..self }
    }

    /// A length, in whole seconds, at which the dive to `end` is pleasant to watch.
    pub fn usual_seconds(end: &Frame, direction: &Direction) -> f64 {
        (Self::doublings(end, direction) / USUAL_DOUBLINGS_A_SECOND + EASING_SECONDS).ceil()
    }

    /// The number of doublings from the first zoom to the location's.
    pub fn doublings(end: &Frame, direction: &Direction) -> f64 {
        end.view.zoom.to_float_exp().log2() - Self::first_depth(end, direction)
    }

    fn first_zoom(direction: &Direction) -> Option<Zoom> {
        let opening = direction.timeline.opening().and_then(|point| point.zoom.clone());
        opening.or_else(|| direction.from.clone().map(Zoom::At))
    }

    /// log₂ of the first zoom. If none is given, the whole set fits, even in an upright picture.
    fn first_depth(end: &Frame, direction: &Direction) -> f64 {
        let narrowness = (f64::from(end.size.width) / f64::from(end.size.height)).min(1.0);
        let whole =
            end.view.whole_set().zoom.to_float_exp() * (narrowness / end.view.stretch.factor());
        let whole = whole.max(View::MIN_ZOOM.into()).log2();
        let depth = Self::first_zoom(direction).map_or(whole, |zoom| zoom.depth(&end.view));
        depth.min(Zoom::Location.depth(&end.view))
    }

    pub fn end(&self) -> &Frame {
        &self.end
    }

    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Whether a frame is the first, or one in which the camera has made its last move.
    pub fn is_at_rest(&self, index: u32) -> bool {
        index == 0 || index + 1 >= self.moving
    }

    /// Goes from 0 to 1 over the frames that move. The speed is even, and rises and falls at the ends as
    /// a smoothstep.
    fn progress(&self, index: f64) -> f64 {
        let last = f64::from(self.moving - 1);
        if index >= last {
            return 1.0;
        }
        let easing = (EASING_SECONDS * self.fps / f64::from(self.moving)).min(MAX_EASING);
        let covered = |time: f64| {
            let ramp = (time / easing).min(1.0);
            let eased = easing * ramp * ramp * ramp * (1.0 - ramp / 2.0);
            (eased + (time - easing).max(0.0)) / (1.0 - easing)
        };
        let time = index / last;
        if time <= 0.5 { covered(time) } else { 1.0 - covered(1.0 - time) }
    }

    /// A frame's time on the timeline. The number of `frames` was rounded from a length, so the last
    /// one is put half a frame past their end, where it is sure to show the last waypoint.
    fn time(&self, index: f64, frames: u32) -> f64 {
        let is_last = index >= f64::from(frames - 1);
        (if is_last { f64::from(frames) + 0.5 } else { index }) / self.fps
    }

    /// `index` counts frames from 0, and may lie between two.
    pub fn pose(&self, index: impl Into<f64>) -> Pose {
        let index = index.into();
        let [first, last] = self.depths;
        let progress = self.progress(index);
        let time = self.time(index, self.moving);
        let depth = match self.zooms.is_constant() {
            true => last - (1.0 - self.arrivals.depth_at(progress)) * (last - first),
            false => self.zooms.at(time),
        };
        let descent = depth - first;
        // What is left of a change that takes so many doublings.
        let left_of = |doublings: f64| match descent > 0.0 {
            true => 1.0 - smoothstep(descent / doublings.min(last - first)),
            false => 1.0,
        };
        let slide = self.shift * (left_of(SLIDE_DOUBLINGS) * descent.min(0.0).exp2());
        let tilting = SLIDE_DOUBLINGS.max(self.tilt.abs() / UPRIGHT_DEGREES_A_DOUBLING);
        let to_turn = (1.0 - progress) * self.turn + left_of(tilting) * self.tilt;
        let [right, up] = self.pan(index);
        let own = &self.end.view;
        let pan = Complex::new(right, if own.flip { -up } else { up });
        let shift = slide + pan * Complex::from_degrees(own.rotation);
        Pose { depth, rotation: self.rotations.at(time) - to_turn, shift }
    }

    /// The pan of a frame, as a [`Waypoint`] gives it.
    pub fn pan(&self, index: impl Into<f64>) -> [f64; 2] {
        let time = self.time(index.into(), self.moving);
        self.pans.each_ref().map(|pans| pans.at(time))
    }

    /// The rotation that a [`Waypoint`] must give for a frame to stay as it is.
    pub fn waypoint_rotation(&self, index: u32) -> f64 {
        self.pose(index).rotation + (1.0 - self.progress(index.into())) * self.turn
    }

    /// What frame `index`, from 0, shows.
    pub fn frame(&self, index: u32) -> Frame {
        let Pose { depth, rotation, shift } = self.pose(index);
        let mut view = View { rotation, ..self.end.view.clone() };
        if depth != self.depths[1] {
            view = view.with_zoom(FloatExp::from_log2(depth));
        }
        let shift = view.stretch.matrix().apply(shift);
        Frame { view: view.moved(ComplexExp::from(shift) * view.half_height()), ..self.end }
    }

    /// What the timeline and the cycle do to the looks in this frame.
    pub fn adjustment(&self, index: u32) -> Adjustment {
        let to_come = f64::from(self.frames - 1 - index) / self.fps;
        let own = self.waypoint_adjustment(index);
        Adjustment { offset: own.offset - self.cycle * to_come, ..own }
    }

    /// What the timeline alone does to them.
    pub fn waypoint_adjustment(&self, index: u32) -> Adjustment {
        let time = self.time(index.into(), self.frames);
        Adjustment {
            offset: self.offsets.at(time),
            exposure: self.exposures.at(time),
            light: self.lights.at(time),
            density: self.densities.at(time).exp2(),
        }
    }

    /// The number of a frame's look and, in a fade, that of the next with its share of the picture.
    pub fn looks(&self, index: u32) -> (usize, Option<(usize, f64)>) {
        let time = self.time(index.into(), self.frames);
        let next = self.looks.partition_point(|(at, _)| *at <= time);
        let (began, from) = self.looks[next - 1];
        match self.looks.get(next) {
            Some(&(ends, to)) if to != from && time > began => {
                (from, Some((to, smoothstep((time - began) / (ends - began)))))
            }
            _ => (from, None),
        }
    }
}

impl Pose {
    /// The pose in which the camera shows `view` itself.
    pub fn of(view: &View) -> Self {
        Self {
            depth: view.zoom.to_float_exp().log2(),
            rotation: view.rotation,
            shift: Complex::ZERO,
        }
    }

    /// How unlike the two pictures are, in doublings.
    pub fn distance(&self, other: &Self) -> f64 {
        let turned = (self.rotation - other.rotation) / DEGREES_LIKE_DOUBLING;
        (self.depth - other.depth).hypot(turned).hypot((self.shift - other.shift).norm())
    }
}
