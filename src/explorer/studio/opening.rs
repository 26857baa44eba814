//! Which project the studio shows: the one for the explorer's place, or the one in a file.

use super::state::State;
use super::storage::{Storage, known_files};
use crate::error::Result;
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::export::video::Project;
use crate::formats::Location;
use crate::library::find_look;
use std::path::Path;

/// A project follows the explorer back out by at most this factor. Further out, the user has left.
const MAX_RETREAT: f64 = 16.0;

/// The project for the explorer's place. It is the first of these that there is: a project of that very
/// view, the last project if that is only a little further along the same dive, and a new one.
pub fn for_explorer(present: Option<State>, session: &Session) -> Result<State> {
    let location = session.location();
    let is_here = |project: &Project| project.video.location.view == location.view;
    let state = match present {
        Some(present) if is_here(present.project()) => Some(present),
        present => {
            let read =
                |path: std::path::PathBuf| Some((Project::read(&path, &find_look).ok()??, path));
            let known = Vec::from_iter(known_files(session).into_iter().filter_map(read));
            let here = known.iter().find(|(project, _)| is_here(project));
            let stored = here.or(known.first().filter(|_| present.is_none()));
            stored.map(|(project, path)| of_file(project.clone(), path)).transpose()?.or(present)
        }
    };
    if let Some(mut state) = state.filter(|state| leads_to(state.project(), &location)) {
        let mut project = state.project().clone();
        project.video.location = location;
        // A waypoint may be deeper than the new place.
        if state.adopt(project).is_ok() {
            return Ok(state);
        }
    }
    afresh(session.location(), session)
}

pub fn afresh(location: Location, session: &Session) -> Result<State> {
    let mut project = Project::new(location);
    let mut sized = project.clone();
    sized.video.size = session.settings().export.video_size;
    if sized.video.checked().is_ok() {
        project = sized;
    }
    State::new(project, Storage::unnamed(session))
}

/// The `project` that was read from `path`.
pub fn of_file(mut project: Project, path: &Path) -> Result<State> {
    // The explorer always spells the colouring out.
    project.video.location.colouring.get_or_insert_default();
    State::new(project, Storage::at(path))
}

fn leads_to(project: &Project, location: &Location) -> bool {
    let [own, new] = [&project.video.location.view, &location.view];
    let retreat = (own.zoom.to_float_exp() / new.zoom.to_float_exp()).to_f64();
    let Place { right, up } = Place::default().moved_between(new, own);
    own.julia == new.julia && retreat <= MAX_RETREAT && right.hypot(up) <= 2.0 * retreat.max(1.0)
}
