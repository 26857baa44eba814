//! A project with all that follows from it, and the ways to edit its waypoints.

use super::values::Value;
use crate::error::Result;
use crate::explorer::navigation::Place;
use crate::export::Video;
use crate::export::video::{Audio, Dive, Landmarks, Project, Waypoint, Zoom};
use crate::numeric::Complex;
use crate::view::View;

/// Waypoints' times are whole multiples of a second over this, so that they read well in the file.
const TICKS_A_SECOND: f64 = 1000.0;
/// The least time between waypoints.
const MIN_GAP: f64 = 0.02;
/// A new hold lasts this long, and a new change takes as long to come, if there is room.
const USUAL_SECONDS: f64 = 2.0;
/// The track's curves have at most this many points.
const MAX_COURSE_POINTS: u32 = 2048;

/// It always describes a video that can be made.
#[derive(Clone)]
pub struct Script {
    project: Project,
    audio: Option<Audio>,
    landmarks: Landmarks,
    /// The project's request, checked.
    video: Video,
    dive: Dive,
    /// Times from the first frame's to the last's, each with log₂ of its zoom.
    course: Vec<[f64; 2]>,
}

impl Script {
    pub fn new(project: Project, audio: Option<Audio>, landmarks: Landmarks) -> Result<Self> {
        let video = project.request(audio.clone()).checked()?;
        let dive = video.paced_dive(&landmarks);
        let last = dive.frames() - 1;
        let steps = last.clamp(1, MAX_COURSE_POINTS);
        let point = |step: u32| {
            let frame = f64::from(step) * f64::from(last) / f64::from(steps);
            [frame / video.fps, dive.pose(frame).depth]
        };
        let course = (0..=steps).map(point).collect();
        Ok(Self { project, audio, landmarks, video, dive, course })
    }

    /// The script of another `project`, with the same sound and landmarks.
    pub fn with(&self, project: Project) -> Result<Self> {
        let audio = self.audio.clone().filter(|_| project.audio == self.project.audio);
        Self::new(project, audio, self.landmarks.clone())
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn audio(&self) -> Option<&Audio> {
        self.audio.as_ref()
    }

    pub fn landmarks(&self) -> &Landmarks {
        &self.landmarks
    }

    pub fn video(&self) -> &Video {
        &self.video
    }

    pub fn dive(&self) -> &Dive {
        &self.dive
    }

    pub fn course(&self) -> &[[f64; 2]] {
        &self.course
    }

    pub fn location(&self) -> &View {
        &self.video.location.view
    }

    pub fn waypoints(&self) -> &[Waypoint] {
        &self.video.direction.timeline.waypoints
    }

    pub fn length(&self) -> f64 {
        self.video.length()
    }

    /// When the camera makes its last move.
    fn last_move(&self) -> f64 {
        self.length() - self.video.direction.hold
    }

    pub fn frame_at(&self, time: f64) -> u32 {
        ((time * self.video.fps).round() as u32).min(self.dive.frames() - 1)
    }

    /// log₂ of the zoom at a time.
    pub fn depth_at(&self, time: f64) -> f64 {
        self.dive.pose(time * self.video.fps).depth
    }

    /// The times at which the dive passes this depth.
    fn times_at(&self, depth: f64) -> impl Iterator<Item = f64> {
        self.course.array_windows().filter_map(move |&[[begins, from], [ends, to]]| {
            let passes = (from < depth) != (to < depth);
            passes.then(|| begins + (ends - begins) * (depth - from) / (to - from))
        })
    }

    /// The times at which the dive passes a landmark, in order.
    pub fn landmark_times(&self) -> Vec<f64> {
        let peaks = self.landmarks.peaks();
        let mut times = Vec::from_iter(peaks.into_iter().flat_map(|depth| self.times_at(depth)));
        times.sort_by(f64::total_cmp);
        times
    }

    /// The index of the waypoint at a time.
    pub fn waypoint_at(&self, time: f64) -> Option<usize> {
        index_at(self.waypoints(), time)
    }

    /// A waypoint with every value as the video has it at a time.
    pub fn values_at(&self, time: f64) -> Waypoint {
        let frame = self.frame_at(time);
        let adjustment = self.dive.waypoint_adjustment(frame);
        let look = match self.dive.looks(frame) {
            (_, Some((next, share))) if share > 0.5 => next,
            (present, _) => present,
        };
        let own =
            self.waypoint_at(time).map_or(Waypoint::at(time), |at| self.waypoints()[at].clone());
        Waypoint {
            time: own.time,
            zoom: own.zoom.or(Some(Zoom::of_depth(self.depth_at(time), self.location()))),
            rotation: own.rotation.or(Some(rounded(self.dive.waypoint_rotation(frame)))),
            pan: own.pan.or(Some(self.dive.pan(frame).map(rounded))),
            look: own.look.or(Some(self.video.direction.timeline.looks()[look].clone())),
            offset: own.offset.or(Some(rounded(adjustment.offset))),
            exposure: own.exposure.or(Some(rounded(adjustment.exposure))),
            light: own.light.or(Some(rounded(adjustment.light))),
            density: own.density.or(Some(rounded(adjustment.density))),
        }
    }

    /// The pan at a time, once the picture's centre has moved by so many half-heights on the screen.
    pub fn panned(&self, time: f64, [right, up]: [f64; 2]) -> [f64; 2] {
        let own = self.location();
        let turn = self.dive.pose(self.frame_at(time)).rotation - own.rotation;
        let moved =
            Complex::new(right, up) * Complex::from_degrees(if own.flip { -turn } else { turn });
        let [x, y] = self.values_at(time).pan.unwrap_or_default();
        [x + moved.re, y + moved.im].map(within_reach)
    }

    /// The project with a waypoint at this time, which keeps the zoom there.
    pub fn with_waypoint(&self, time: f64) -> Project {
        let mut project = self.project.clone();
        self.insert(&mut project, time);
        self.pin_zoom(&mut project, time);
        project
    }

    /// The project with one `value` at this time as `source` has it. A value that is new there comes
    /// in a short while, and a pan also goes again, so that the rest of the video stays as it was. The
    /// pan at the start of a hold is that of the whole hold.
    pub fn with_value(&self, time: f64, value: Value, source: &Waypoint) -> Project {
        let mut project = self.project.clone();
        let is_new = !value.is_in(self.insert(&mut project, time)) && value.is_in(source);
        let until = self.end_of_hold(time).filter(|_| value == Value::Pan).unwrap_or(time);
        if is_new && matches!(value, Value::Zoom | Value::Pan) {
            self.pin_zoom(&mut project, time);
        }
        if is_new && value != Value::Zoom {
            self.pin(&mut project, self.neighbour_of(time, -1.0), value);
        }
        if is_new && value == Value::Pan {
            self.pin(&mut project, self.neighbour_of(until, 1.0), value);
        }
        for time in [time, until] {
            value.copy(source, self.insert(&mut project, time));
        }
        project
    }

    /// If the camera comes to rest at a waypoint at this time, when it moves again.
    fn end_of_hold(&self, time: f64) -> Option<f64> {
        let (own, later) = self.waypoints()[self.waypoint_at(time)?..].split_first()?;
        let next = later.iter().find(|other| other.zoom.is_some() || other.pan.is_some())?;
        (own.zoom.is_some() && (&next.zoom, next.pan) == (&own.zoom, own.pan)).then_some(next.time)
    }

    /// The project with the camera at rest from this time on.
    pub fn with_hold(&self, time: f64) -> Project {
        let mut project = self.with_waypoint(time);
        let mut later = self.waypoints().iter().filter(|other| other.time > time + MIN_GAP);
        let next = later.find(|other| other.zoom.is_some());
        let room = next.map_or(self.last_move(), |next| next.time) - time;
        let seconds = USUAL_SECONDS.min(room / 2.0);
        if seconds < MIN_GAP {
            return project;
        }
        // The other values wait too, so that a pan which was about to go back does so afterwards.
        let waypoints = &mut project.video.direction.timeline.waypoints;
        for other in waypoints
            .iter_mut()
            .filter(|it| it.time > time + MIN_GAP && it.time < time + room - MIN_GAP / 2.0)
        {
            other.time = in_ticks(time + seconds + (other.time - time) * (1.0 - seconds / room));
        }
        let values = self.values_at(time);
        let pans = self.waypoints().iter().any(|waypoint| waypoint.pan.is_some());
        for time in [time, time + seconds] {
            let waypoint = self.insert(&mut project, time);
            waypoint.zoom.clone_from(&values.zoom);
            waypoint.pan = values.pan.filter(|_| pans);
        }
        project
    }

    /// The project with a hold on each of these `views` that the dive passes, and their number.
    pub fn with_holds_on(&self, views: &[View]) -> (Project, usize) {
        let stop = |view: &View| {
            let depth = view.zoom.to_float_exp().log2();
            let zoom = Zoom::of_depth(depth, self.location());
            let own = View { zoom: view.zoom.clone(), ..self.location().clone() };
            let Place { right, up } = Place::default().moved_between(view, &own);
            let is_passed = view.julia == own.julia
                && zoom != Zoom::Location
                && right.hypot(up) <= *Waypoint::PANS.end();
            let time = self.times_at(depth).next().filter(|_| is_passed)?;
            let is_known = self.waypoints().iter().any(|other| other.zoom.as_ref() == Some(&zoom));
            let pan = Some([right, up].map(within_reach));
            (!is_known).then(|| Waypoint { zoom: Some(zoom), pan, ..Waypoint::at(time) })
        };
        let stops = Vec::from_iter(views.iter().filter_map(stop));
        let zooms = self.waypoints().iter().filter(|waypoint| waypoint.zoom.is_some());
        let taken = zooms.chain(&stops).map(|other| other.time).chain([0.0, self.last_move()]);
        let mut project = self.project.clone();
        let mut held = 0;
        for stop in &stops {
            let gaps =
                taken.clone().map(|other| (other - stop.time).abs()).filter(|gap| *gap > 0.0);
            let half = (gaps.fold(f64::MAX, f64::min) / 4.0).min(USUAL_SECONDS / 2.0);
            if half < MIN_GAP {
                continue;
            }
            self.pin_zoom(&mut project, self.last_move());
            // The pan comes and goes within the same distance again.
            for side in [-1.9, 1.9] {
                self.pin(&mut project, Some(stop.time + side * half), Value::Pan);
            }
            for side in [-1.0, 1.0] {
                let waypoint = self.insert(&mut project, stop.time + side * half);
                [Value::Zoom, Value::Pan].into_iter().for_each(|value| value.copy(stop, waypoint));
            }
            held += 1;
        }
        (project, held)
    }

    pub fn without_waypoint(&self, index: usize) -> Project {
        let mut project = self.project.clone();
        project.video.seconds = Some(self.length());
        project.video.direction.timeline.waypoints.remove(index);
        project
    }

    /// The project with a waypoint as near to this time as its neighbours allow, and its time there.
    pub fn with_waypoint_moved(&self, index: usize, time: f64) -> (Project, f64) {
        let all = self.waypoints();
        let earliest = all[..index].last().map_or(0.0, |before| before.time + MIN_GAP);
        let latest = all.get(index + 1).map_or(self.length(), |after| after.time - MIN_GAP);
        let time = if earliest <= latest {
            in_ticks(time.clamp(earliest, latest))
        } else {
            all[index].time
        };
        let mut project = self.project.clone();
        project.video.seconds = Some(self.length());
        project.video.direction.timeline.waypoints[index].time = time;
        (project, time)
    }

    /// The project with another length. A waypoint at the end stays there, and the others keep their
    /// times unless the end would pass one.
    pub fn with_length(&self, seconds: f64) -> Project {
        let mut project = self.project.clone();
        project.video.seconds = Some(seconds);
        let new_end = seconds - self.video.direction.hold;
        let at_end = self.waypoint_at(self.last_move());
        let waypoints = &mut project.video.direction.timeline.waypoints;
        let others = waypoints.iter().enumerate().filter(|(index, _)| Some(*index) != at_end);
        let latest = others.map(|(_, waypoint)| waypoint.time).fold(0.0, f64::max);
        if latest + MIN_GAP > new_end {
            let factor = new_end / self.last_move().max(latest);
            waypoints.iter_mut().for_each(|waypoint| waypoint.time *= factor);
        } else if let Some(index) = at_end {
            waypoints[index].time = new_end;
        }
        project
    }

    /// The waypoint of a `project` at this time, which is added if need be.
    fn insert<'a>(&self, project: &'a mut Project, time: f64) -> &'a mut Waypoint {
        // The last waypoint would otherwise give the length.
        project.video.seconds = Some(self.length());
        let waypoints = &mut project.video.direction.timeline.waypoints;
        let index = index_at(waypoints, time).unwrap_or_else(|| {
            let index = waypoints.partition_point(|other| other.time < time);
            waypoints.insert(index, Waypoint::at(in_ticks(time)));
            index
        });
        &mut waypoints[index]
    }

    /// Makes a `value` stay as it is at this time, whatever other waypoints then say.
    fn pin(&self, project: &mut Project, time: Option<f64>, value: Value) {
        if let Some(time) = time {
            let waypoint = self.insert(project, time);
            if !value.is_in(waypoint) {
                value.copy(&self.values_at(time), waypoint);
            }
        }
    }

    /// The first zoom also pins the end, where the dive would otherwise stop short.
    fn pin_zoom(&self, project: &mut Project, time: f64) {
        if !self.waypoints().iter().any(|other| other.time > 0.0 && other.zoom.is_some()) {
            self.insert(project, self.last_move()).zoom = Some(Zoom::Location);
        }
        // With no first zoom, the video slides from the whole set to its target.
        self.pin(project, Some(time).filter(|time| *time >= MIN_GAP), Value::Zoom);
    }

    /// A time shortly before another, with `side` −1, or after it. It is a waypoint's if one is near.
    fn neighbour_of(&self, time: f64, side: f64) -> Option<f64> {
        let gaps = self.waypoints().iter().map(|other| side * (other.time - time));
        let gap = gaps.filter(|gap| *gap >= MIN_GAP / 2.0).fold(f64::MAX, f64::min);
        let gap = if gap <= 2.0 * USUAL_SECONDS { gap } else { USUAL_SECONDS };
        let neighbour = (time + side * gap).min(self.length());
        (neighbour > 0.0 && (neighbour - time).abs() >= MIN_GAP).then_some(neighbour)
    }
}

fn index_at(waypoints: &[Waypoint], time: f64) -> Option<usize> {
    let gap = |index: &usize| (waypoints[*index].time - time).abs();
    let near = (0..waypoints.len()).filter(|index| gap(index) < MIN_GAP / 2.0);
    near.min_by(|one, other| gap(one).total_cmp(&gap(other)))
}

fn in_ticks(time: f64) -> f64 {
    (time * TICKS_A_SECOND).round() / TICKS_A_SECOND
}

/// To four places, which is a twentieth of a pixel of a pan.
fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

fn within_reach(pan: f64) -> f64 {
    rounded(pan).clamp(*Waypoint::PANS.start(), *Waypoint::PANS.end())
}
