//! The studio, in which a video is directed. It takes the whole window.
//!
//! As in the explorer, the `views` and the `keys` only read, and return an [`Edit`]. The [`State`]
//! applies it to the project, and the [`Preview`] then works towards the frame at the playhead.

mod edit;
mod film;
mod keys;
mod opening;
mod preview;
mod script;
mod sound;
mod state;
mod storage;
mod transport;
mod undo;
mod values;
mod views;

use super::actions::Action;
use super::keys::Command;
use super::session::Session;
use super::wording::capitalised;
use crate::error::{Error, Result};
use crate::export::video::{Project, Timeline};
use crate::formats::{LOCATION_EXTENSIONS, Location, PALETTE_EXTENSIONS};
use crate::library::find_look;
use edit::{Edit, Page};
use preview::{Preview, Wanted};
use state::State;
use std::path::{Path, PathBuf};
use storage::Storage;
use views::Views;

#[derive(Default)]
pub struct Studio {
    state: Option<State>,
    /// It exists only while the studio is shown, since it holds much memory.
    preview: Option<Preview>,
    views: Views,
    /// The explorer's location when it was last looked at.
    seen: Option<Location>,
    /// The project's file as it was last added to the recent ones.
    listed: Option<PathBuf>,
    /// Whether the explorer's picture was stopped, to leave the hardware to the preview.
    has_stopped_picture: bool,
    had_focus: bool,
    actions: Vec<Action>,
}

impl Studio {
    /// Takes one frame's input and lays the studio out. It never waits for rendering.
    pub fn show(&mut self, ui: &mut egui::Ui, session: &Session) -> Vec<Action> {
        let context = ui.ctx().clone();
        if session.drawing().is_busy() {
            self.has_stopped_picture = true;
            self.actions.push(Action::StopDrawing);
        }
        if let Err(error) = self.follow_explorer(session) {
            self.warn(&error);
            self.actions.push(Command::Studio.into());
        }
        let dropped = ui.input(|input| input.raw.dropped_files.clone());
        let mut edits = Vec::from_iter(dropped.iter().map(|file| Edit::Open(file.path().into())));
        if let Some(state) = &mut self.state {
            let choices = session.drawing().choices();
            let preview =
                self.preview.get_or_insert_with(|| Preview::new(session.workers(), choices));
            edits.extend(keys::take(&context, state, session, self.had_focus));
            edits.extend(self.views.show(ui, state, preview, session));
            play(state, preview, self.views.picture_side(), &context);
        }
        self.had_focus = context.memory(|memory| memory.focused().is_some());
        for edit in edits {
            self.apply(edit, session).unwrap_or_else(|error| self.warn(&error));
            context.request_repaint();
        }
        self.tend(session)
    }

    /// Does what must go on while the studio is not shown. If it has just been left, the explorer takes
    /// up the project's location, which an undo may have changed.
    pub fn rest(&mut self, session: &Session) -> Vec<Action> {
        if let (Some(_), Some(state)) = (self.preview.take(), &mut self.state) {
            state.transport.pause();
            let location = state.project().video.location.clone();
            if location != session.location() {
                self.go_to(location);
            }
        }
        if std::mem::take(&mut self.has_stopped_picture) {
            self.actions.push(Command::Redraw.into());
        }
        self.tend(session)
    }

    /// Opens a file if it is a project, and says whether it was.
    pub fn open_project(&mut self, path: &Path) -> Result<bool> {
        let Some(project) = Project::read(path, &find_look)? else { return Ok(false) };
        self.replace_state(opening::of_file(project, path)?);
        Ok(true)
    }

    /// Lets go of a lost device.
    pub fn close_preview(&mut self) {
        self.preview.take().into_iter().for_each(Preview::cancel_and_wait);
    }

    fn follow_explorer(&mut self, session: &Session) -> Result<()> {
        let location = session.location();
        let is_jumping = self.actions.iter().any(|action| matches!(action, Action::Jump(_)));
        if !is_jumping && self.seen.as_ref() != Some(&location) {
            self.state = Some(opening::for_explorer(self.state.take(), session)?);
            self.preview = None;
            self.seen = Some(location);
        }
        Ok(())
    }

    fn apply(&mut self, edit: Edit, session: &Session) -> Result<()> {
        let Some(state) = &mut self.state else { return Ok(()) };
        match edit {
            Edit::Open(path) => self.open(path, session)?,
            Edit::SaveAs { path, replace } => {
                state.storage = Storage::created(&path, replace, state.project())?;
                state.page = Page::default();
            }
            Edit::StartAfresh => {
                let location = state.project().video.location.clone();
                self.replace_state(opening::afresh(location, session)?);
            }
            edit => state.apply(edit, session),
        }
        Ok(())
    }

    /// A file that is no project or timeline, and is not named as a location, is taken for a sound.
    fn open(&mut self, path: PathBuf, session: &Session) -> Result<()> {
        if self.open_project(&path)? {
            return Ok(());
        }
        let Some(state) = &mut self.state else { return Ok(()) };
        if Timeline::is_in(&path) {
            let mut project = state.project().clone();
            project.video.direction.timeline =
                Timeline::read(&path, state.script.location(), &find_look)?;
            project.video.seconds = None;
            state.apply(Edit::Replace(project.into()), session);
        } else if !has_ending_of_location(&path) {
            state.apply(Edit::SetSound(Some(path)), session);
        } else {
            self.actions.push(Action::OpenDropped(path));
        }
        state.page = Page::default();
        Ok(())
    }

    fn replace_state(&mut self, state: State) {
        self.go_to(state.project().video.location.clone());
        self.state = Some(state);
        self.preview = None;
    }

    fn go_to(&mut self, location: Location) {
        self.seen = Some(location.clone());
        self.actions.push(Action::Jump(location.into()));
    }

    fn warn(&mut self, error: &Error) {
        self.actions.push(Action::Warn(capitalised(&error.to_string())));
    }

    fn tend(&mut self, session: &Session) -> Vec<Action> {
        if let Some(state) = &mut self.state {
            self.actions.extend(state.tend(session));
            // Among the recent files it is found again after a restart.
            if let Some(path) =
                state.storage.path().filter(|path| Some(path) != self.listed.as_ref())
            {
                let mut settings = session.settings().clone();
                settings.add_recent_file(&path);
                self.actions.insert(0, Action::SetSettings(settings.into()));
                self.listed = Some(path);
            }
        }
        std::mem::take(&mut self.actions)
    }
}

/// Moves the playhead on, and has the preview follow it in a picture whose longer `side` is so many pixels.
fn play(state: &mut State, preview: &mut Preview, side: u32, context: &egui::Context) {
    let (now, is_dragging) = context.input(|input| (input.time, input.pointer.any_down()));
    if let Some(run) = state.transport.run() {
        if preview.fault().is_some() {
            state.transport.pause();
        } else if preview.is_playing(run) {
            let moved = state.transport.advance(now, state.script.length(), state.script.audio());
            moved.unwrap_or_else(|error| state.warn(error));
            state.follow_playhead();
        }
        context.request_repaint();
    }
    if !is_dragging {
        state.history.record(state.script.project());
    }
    let frame = state.script.frame_at(state.transport.playhead());
    let run = state.transport.run();
    preview.work_towards(
        &Wanted { video: state.script.video(), frame, run, side, is_dragging },
        context,
    );
    preview.landmarks().into_iter().for_each(|landmarks| state.set_landmarks(landmarks));
}

fn has_ending_of_location(path: &Path) -> bool {
    let own = path.extension().unwrap_or_default();
    LOCATION_EXTENSIONS
        .iter()
        .chain(PALETTE_EXTENSIONS)
        .any(|known| own.eq_ignore_ascii_case(known))
}
