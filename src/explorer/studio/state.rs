//! One project in the studio, and the one place where edits change it.

use super::edit::{Edit, Marks, Page};
use super::script::Script;
use super::sound::Sound;
use super::storage::Storage;
use super::transport::Transport;
use super::undo::UndoHistory;
use super::values::Value;
use crate::error::Result;
use crate::explorer::actions::Action;
use crate::explorer::session::Session;
use crate::explorer::wording::capitalised;
use crate::explorer::workers::Worker;
use crate::export::video::{Landmarks, Project, Waypoint, Zoom};
use crate::library::Arrival;
use crate::view::View;
use std::ops::Range;
use std::path::PathBuf;

/// Without snapping, a key moves a waypoint by so many seconds, or doublings.
const NUDGE_SECONDS: f64 = 0.1;
const NUDGE_DOUBLINGS: f64 = 0.25;
/// A mark that is nearer than this, in seconds or doublings, is the present one and not the next.
const SAME_MARK: f64 = 0.011;
/// The track shows at least so many seconds.
const MIN_SPAN: f64 = 1.0;

pub struct State {
    pub script: Script,
    pub history: UndoHistory,
    pub storage: Storage,
    pub transport: Transport,
    pub sound: Option<Sound>,
    pub page: Page,
    pub snaps: bool,
    /// The shares of the length at which the track begins and ends.
    span: Range<f64>,
    hearing: Option<Hearing>,
    /// The file that the sound is from, or is being read from, or could not be.
    heard: Option<PathBuf>,
    /// What the session is to do.
    actions: Vec<Action>,
}

/// The reading of a sound.
struct Hearing {
    worker: Worker<Sound>,
    /// The file, if the user has just chosen it. It then gives the video its length.
    chosen: Option<PathBuf>,
}

impl State {
    pub fn new(project: Project, storage: Storage) -> Result<Self> {
        Ok(Self {
            script: Script::new(project.clone(), None, Landmarks::default())?,
            history: UndoHistory::new(project),
            storage,
            transport: Transport::default(),
            sound: None,
            page: Page::default(),
            snaps: true,
            span: 0.0..1.0,
            hearing: None,
            heard: None,
            actions: Vec::new(),
        })
    }

    pub fn project(&self) -> &Project {
        self.script.project()
    }

    pub fn is_hearing(&self) -> bool {
        self.hearing.is_some()
    }

    pub fn beats(&self) -> &[f64] {
        self.sound.as_ref().map_or(&[], |sound| &sound.beats)
    }

    /// The seconds that the track shows.
    pub fn span(&self) -> Range<f64> {
        self.span.start * self.script.length()..self.span.end * self.script.length()
    }

    /// The index of the waypoint at the playhead.
    pub fn waypoint(&self) -> Option<usize> {
        self.script.waypoint_at(self.transport.playhead())
    }

    /// The times that the playhead snaps to, or the `waypoint` of this index. One that has a zoom takes
    /// the landmarks along with it.
    pub fn snap_times(&self, waypoint: Option<usize>) -> Vec<f64> {
        let mut times = self.beats().to_vec();
        match waypoint.map(|index| &self.script.waypoints()[index]) {
            Some(Waypoint { zoom: Some(_), .. }) => {}
            Some(_) => times.extend(self.times_of(Marks::Landmarks)),
            None => times.extend(
                [Marks::Landmarks, Marks::Waypoints].into_iter().flat_map(|it| self.times_of(it)),
            ),
        }
        times.retain(|_| self.snaps);
        times
    }

    /// The depths that a waypoint snaps to: the landmarks', and the other waypoints' for a hold.
    pub fn snap_depths(&self, waypoint: usize) -> Vec<f64> {
        let others =
            self.script.waypoints().iter().enumerate().filter(|(index, _)| *index != waypoint);
        let held = others
            .filter_map(|(_, other)| Some(other.zoom.as_ref()?.depth(self.script.location())));
        self.script.landmarks().peaks().into_iter().chain(held).filter(|_| self.snaps).collect()
    }

    /// The zoom of a depth. It is the very zoom of any waypoint at that depth, so that a hold is still.
    pub fn zoom_of(&self, depth: f64) -> Zoom {
        let location = self.script.location();
        let mut zooms =
            self.script.waypoints().iter().filter_map(|waypoint| waypoint.zoom.as_ref());
        let same = zooms.find(|zoom| zoom.depth(location) == depth);
        same.cloned().unwrap_or_else(|| Zoom::of_depth(depth, location))
    }

    /// The morphs that led to the explorer's present place, from the first.
    pub fn morphs(session: &Session) -> Vec<View> {
        let history = session.navigator().history();
        let visits =
            std::iter::successors(history.get(history.current()), |it| history.get(it.parent?));
        let morphs = visits.filter(|visit| visit.arrival == Arrival::Morph);
        let mut views = Vec::from_iter(morphs.map(|visit| visit.location.view.clone()));
        views.reverse();
        views
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.actions.push(Action::Warn(capitalised(&text.to_string())));
    }

    /// Takes a `project` that is not the user's edit, and so is not saved until they make one.
    pub fn adopt(&mut self, project: Project) -> Result<()> {
        self.script = self.script.with(project)?;
        self.seek_within(self.transport.playhead());
        Ok(())
    }

    pub fn set_landmarks(&mut self, landmarks: &Landmarks) {
        if self.script.landmarks() != landmarks {
            let audio = self.script.audio().cloned();
            let paced = Script::new(self.project().clone(), audio, landmarks.clone());
            self.script = paced.expect("the pace does not bear on whether a video can be made");
        }
    }

    /// The edits that concern files are the [`Studio`](super::Studio)'s.
    pub fn apply(&mut self, edit: Edit, session: &Session) {
        let playhead = self.transport.playhead();
        match edit {
            Edit::Seek(time) => self.seek_within(time),
            Edit::Skip(marks, is_forward) => {
                let next = next_of(&self.times_of(marks), playhead, is_forward);
                next.into_iter().for_each(|time| self.seek_within(time));
            }
            Edit::TogglePlay if self.transport.run().is_some() => self.transport.pause(),
            Edit::TogglePlay => {
                self.transport.seek(playhead % self.script.length());
                self.transport.play();
            }
            Edit::ToggleSnapping => self.snaps = !self.snaps,
            Edit::MagnifyTrack(factor, about) => {
                let about = about / self.script.length();
                let width = self.span.end - self.span.start;
                let new = (width / factor).max(MIN_SPAN / self.script.length()).min(1.0);
                self.show_span(about - (about - self.span.start) * new / width, new);
            }
            Edit::ScrollTrack(seconds) => {
                let start = self.span.start + seconds / self.script.length();
                self.show_span(start, self.span.end - self.span.start);
            }
            Edit::AddWaypoint => self.change_at(self.script.with_waypoint(playhead), playhead),
            Edit::AddHold => self.change_at(self.script.with_hold(playhead), playhead),
            Edit::AddMorphs => match self.script.with_holds_on(&Self::morphs(session)) {
                (_, 0) => self.warn("The history has no new morph that this dive passes"),
                (project, _) => self.change(project),
            },
            Edit::RemoveWaypoint => {
                let rest = self.waypoint().map(|index| self.script.without_waypoint(index));
                rest.into_iter().for_each(|project| self.change(project));
            }
            Edit::MoveWaypoint(index, time) => {
                let (project, time) = self.script.with_waypoint_moved(index, time);
                self.change_at(project, time);
            }
            Edit::NudgeTime(is_later) => {
                let Some(index) = self.waypoint() else { return };
                let stepped = playhead + if is_later { NUDGE_SECONDS } else { -NUDGE_SECONDS };
                let time = next_of(&self.snap_times(Some(index)), playhead, is_later);
                self.apply(Edit::MoveWaypoint(index, time.unwrap_or(stepped)), session);
            }
            Edit::NudgeZoom(is_deeper) => {
                let Some(index) = self.waypoint() else { return };
                let present = self.script.depth_at(playhead);
                let stepped = present + if is_deeper { NUDGE_DOUBLINGS } else { -NUDGE_DOUBLINGS };
                let depth = next_of(&self.snap_depths(index), present, is_deeper);
                let zoom = Some(self.zoom_of(depth.unwrap_or(stepped)));
                self.set(Value::Zoom, &Waypoint { zoom, ..Waypoint::default() });
            }
            Edit::Pan(by) => {
                let pan = Some(self.script.panned(playhead, by));
                self.set(Value::Pan, &Waypoint { pan, ..Waypoint::default() });
            }
            Edit::Set(value, source) => self.set(value, &source),
            Edit::SetLength(seconds) => self.change(self.script.with_length(seconds)),
            Edit::SetSound(Some(path)) => self.hear(path, true, session),
            Edit::SetSound(None) => {
                let project = self.script.with_length(self.script.length());
                self.change(Project { audio: None, ..project });
            }
            Edit::Replace(project) => self.change(*project),
            Edit::Undo | Edit::Redo => {
                self.history.record(self.script.project());
                let is_undo = matches!(edit, Edit::Undo);
                let restored = if is_undo { self.history.undo() } else { self.history.redo() };
                restored.into_iter().for_each(|project| self.change(project));
            }
            Edit::ShowPage(page) => self.page = page,
            Edit::Session(action) => self.actions.push(action),
            Edit::Open(_) | Edit::SaveAs { .. } | Edit::StartAfresh => {}
        }
    }

    /// Takes in the work that has ended, and gives what the session is to do.
    pub fn tend(&mut self, session: &Session) -> Vec<Action> {
        if let Some(outcome) = self.hearing.as_ref().and_then(|it| it.worker.outcome()) {
            let chosen = self.hearing.take().and_then(|hearing| hearing.chosen);
            let taken = outcome.and_then(|sound| self.take_sound(sound, chosen));
            taken.unwrap_or_else(|error| self.warn(error));
        }
        if self.heard != self.project().audio {
            self.heard = self.project().audio.clone();
            self.sound = None;
            self.hearing = None;
            self.heard.clone().into_iter().for_each(|path| self.hear(path, false, session));
        }
        let warning = self.storage.work(session.workers());
        warning.into_iter().for_each(|warning| self.warn(warning));
        std::mem::take(&mut self.actions)
    }

    /// Scrolls the track to the playhead, if that has left it.
    pub fn follow_playhead(&mut self) {
        let share = self.transport.playhead() / self.script.length();
        let width = self.span.end - self.span.start;
        if !(self.span.start..=self.span.end).contains(&share) {
            self.show_span(share - width / 10.0, width);
        }
    }

    fn hear(&mut self, path: PathBuf, is_chosen: bool, session: &Session) {
        let chosen = is_chosen.then(|| std::path::absolute(&path).unwrap_or(path.clone()));
        let worker = session.workers().spawn(move |_, _| Sound::open(&path));
        self.hearing = Some(Hearing { worker, chosen });
    }

    fn take_sound(&mut self, sound: Sound, chosen: Option<PathBuf>) -> Result<()> {
        let project = match &chosen {
            Some(_) => {
                Project { audio: chosen.clone(), ..self.script.with_length(sound.audio.seconds) }
            }
            None => self.project().clone(),
        };
        self.script =
            Script::new(project, Some(sound.audio.clone()), self.script.landmarks().clone())?;
        if chosen.is_some() {
            self.heard = chosen;
            self.storage.offer(self.script.project());
        }
        self.sound = Some(sound);
        self.seek_within(self.transport.playhead());
        Ok(())
    }

    fn times_of(&self, marks: Marks) -> Vec<f64> {
        match marks {
            Marks::Waypoints => self.script.waypoints().iter().map(|it| it.time).collect(),
            Marks::Landmarks => self.script.landmark_times(),
            Marks::Beats => self.beats().to_vec(),
        }
    }

    fn seek_within(&mut self, time: f64) {
        self.transport.seek(time.clamp(0.0, self.script.length()));
        self.follow_playhead();
    }

    fn show_span(&mut self, start: f64, width: f64) {
        let start = start.min(1.0 - width).max(0.0);
        self.span = start..start + width;
    }

    fn set(&mut self, value: Value, source: &Waypoint) {
        let playhead = self.transport.playhead();
        self.change_at(self.script.with_value(playhead, value, source), playhead);
    }

    /// An edit of the waypoint at a `time`, where the playhead then rests.
    fn change_at(&mut self, project: Project, time: f64) {
        self.transport.pause();
        self.change(project);
        let waypoint = self.script.waypoint_at(time).map(|index| &self.script.waypoints()[index]);
        self.seek_within(waypoint.map_or(time, |waypoint| waypoint.time));
    }

    /// An edit that would leave a video which cannot be made is refused.
    fn change(&mut self, project: Project) {
        if project != *self.project() {
            match self.adopt(project) {
                Ok(()) => self.storage.offer(self.script.project()),
                Err(error) => self.warn(error),
            }
        }
    }
}

/// The nearest of the `marks` after the `present` one, or before it.
fn next_of(marks: &[f64], present: f64, is_forward: bool) -> Option<f64> {
    let ahead = |mark: &f64| if is_forward { mark - present } else { present - mark };
    let later = marks.iter().copied().filter(|mark| ahead(mark) > SAME_MARK);
    later.min_by(|one, other| ahead(one).total_cmp(&ahead(other)))
}
