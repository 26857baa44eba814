//! Everything that the studio's views and keys can ask for.

use super::values::Value;
use crate::explorer::actions::Action;
use crate::export::video::{Project, Waypoint};
use std::path::PathBuf;

/// A change to the studio. "The waypoint" is the one at the playhead.
pub enum Edit {
    /// Moves the playhead to so many seconds.
    Seek(f64),
    /// Moves the playhead to the next of these marks, or with `false` to the one before.
    Skip(Marks, bool),
    TogglePlay,
    ToggleSnapping,
    /// Magnifies the track by a factor, about a time.
    MagnifyTrack(f64, f64),
    /// Moves along the track by so many seconds.
    ScrollTrack(f64),
    AddWaypoint,
    AddHold,
    /// Adds a hold at each morph that led to the location.
    AddMorphs,
    RemoveWaypoint,
    /// Moves the waypoint of this index to another time, and the playhead with it.
    MoveWaypoint(usize, f64),
    /// Moves the waypoint a step later, or with `false` earlier.
    NudgeTime(bool),
    /// Moves the waypoint a step deeper, or with `false` shallower.
    NudgeZoom(bool),
    /// Moves the picture's centre by so many half-heights rightward and upward on the screen.
    Pan([f64; 2]),
    /// Gives the waypoint one value as this other has it, and adds the waypoint if need be.
    Set(Value, Box<Waypoint>),
    SetLength(f64),
    SetSound(Option<PathBuf>),
    /// Takes all of a project's settings.
    Replace(Box<Project>),
    Undo,
    Redo,
    ShowPage(Page),
    /// Opens a project, a timeline, a sound or a location.
    Open(PathBuf),
    /// Goes on under another name. It may `replace` a file.
    SaveAs {
        path: PathBuf,
        replace: bool,
    },
    /// Starts a new project at the same location.
    StartAfresh,
    Session(Action),
}

/// The times that the playhead skips between.
#[derive(Clone, Copy)]
pub enum Marks {
    Waypoints,
    Landmarks,
    Beats,
}

/// What the side panel shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Page {
    #[default]
    Waypoint,
    Video,
    Sound,
    Export,
    Open,
    SaveAs,
    Keys,
}

impl<T: Into<Action>> From<T> for Edit {
    fn from(action: T) -> Self {
        Self::Session(action.into())
    }
}
