//! Everything that the keys, the pointer and the panels can ask of the session.

use super::exports::Export;
use super::keys::{Command, Held, Panel};
use super::navigation::{HistoryEdit, Place};
use super::settings::Settings;
use super::workspace::Quitting;
use crate::colour::Colouring;
use crate::control::Control;
use crate::discover::Recipe;
use crate::formats::Location;
use crate::library::{Bookmark, ColourKind, SavedColours, SavedRecipe};
use crate::render::Choices;
use egui::KeyboardShortcut;
use std::path::PathBuf;

/// A change to the session. Only `Session::apply` makes one.
pub enum Action {
    /// Does what a key or a menu does.
    Command(Command),
    /// Does what a key does while it is down for so many seconds.
    Hold(Held, f64),
    /// Ends the preview of a morph at the cursor, unless its key is held again.
    EndPreview,
    /// Gives the cursor to the pointer, which is at this place or outside the window.
    PointAt(Option<Place>),
    Move(Movement),
    /// Goes to a location. One without a colouring keeps the present one.
    Jump(Box<Location>),
    /// Goes to the bookmark of this name.
    Visit(String, Box<Location>),
    /// Goes to the place of this number in the history.
    Revisit(u64),
    EditHistory(HistoryEdit),
    /// Previews a recipe's morphs on the shape in view.
    PreviewRecipe(Recipe),
    /// Goes this fraction of the way to the minibrot that is on offer.
    Approach(f64),
    /// Fixes the iteration limit, or with `None` makes it automatic.
    LimitIterations(Option<u64>),
    SetChoices(Choices),
    SetAntialias(bool),
    /// Stops the work on the picture until the view changes.
    StopDrawing,
    Colour(ColourAction),
    Library(LibraryAction),
    Submit(Submission),
    Paste(String),
    /// Opens a file that was dropped on the window.
    OpenDropped(PathBuf),
    /// Opens the entry at this index of the file whose entries are listed.
    OpenEntry(usize),
    /// Queues the halted export of this number again.
    ResumeExport(u64),
    RemoveExport(u64),
    /// Opens a file or a folder in the program that the system has for it.
    Launch(PathBuf),
    /// Stops the background work that has this control.
    Cancel(Control),
    OpenPanel(Panel),
    Close(Panel),
    /// Closes the panel that was opened last.
    ClosePanel,
    /// Goes on to the tour's next lesson.
    SkipLesson,
    /// Notes that the menu bar has opened, as a key asked.
    MenuOpened,
    /// Waits for the key that this command is to have.
    AwaitKey(Command),
    /// Gives these keys to the command that waits for them.
    Rebind(KeyboardShortcut),
    SetSettings(Box<Settings>),
    /// Answers the question before quitting.
    Quit(Quitting),
    Warn(String),
    /// Removes the notice with this text.
    Dismiss(String),
}

/// A gesture's change of view.
pub enum Movement {
    /// Zooms about a place by so many doublings, over the next frames.
    Glide(f64, Place),
    /// Zooms about a place by so many doublings, at once.
    Zoom(f64, Place),
    /// Drags the picture by so many pixels rightward and downward.
    Drag([f64; 2]),
    /// Turns the picture anticlockwise by so many degrees.
    Turn(f64),
    /// Zooms to the box between two corners.
    Enclose(Place, Place),
    /// Zooms to the box around a place that is this share of the frame's height.
    CloseIn(Place, f64),
    /// Brings a place to the middle.
    Centre(Place),
    /// Keeps the gesture open, as while a drag pauses with the button down.
    Linger,
}

pub enum ColourAction {
    /// Changes the colouring in one step of undo.
    Set(Box<Colouring>),
    /// Changes the colouring in the same step of undo as the rest of this drag.
    Drag(Box<Colouring>),
    EndDrag,
    Undo,
    Redo,
    /// Keeps the present fit wherever the view goes, or lets it follow the view again.
    Lock(bool),
    /// Cycles the palette at so many turns a second, or with `None` stops it where it is.
    Cycle(Option<f64>),
}

/// A change to the user's bookmarks, looks, palettes or recipes.
pub enum LibraryAction {
    DeleteBookmark(Box<Bookmark>),
    ImportBookmarks(PathBuf),
    ExportBookmarks(PathBuf),
    KeepColours { kind: ColourKind, name: String, colouring: Box<Colouring>, replace: bool },
    DeleteColours(Box<SavedColours>),
    ImportColours(PathBuf),
    DeleteRecipe(SavedRecipe),
}

/// A form's request. If it is refused, the form stays open and can read why from the workspace.
pub enum Submission {
    Open(PathBuf),
    /// Takes the colours of a palette or a location file, and leaves the view alone.
    OpenColours(PathBuf),
    SaveLocation {
        path: PathBuf,
        replace: bool,
    },
    SaveText {
        path: PathBuf,
        text: String,
        replace: bool,
    },
    Export(Export),
    AddBookmark {
        name: String,
        location: Box<Location>,
    },
    /// Saves the latest chain of morphs as a recipe of this name.
    SaveRecipe(String),
    RenameBookmark {
        bookmark: Box<Bookmark>,
        name: String,
    },
    TagBookmark {
        bookmark: Box<Bookmark>,
        tags: String,
    },
}

impl Action {
    /// The action that makes the `edited` settings the session's, if they differ from the
    /// `present`.
    pub fn settings_change(present: &Settings, edited: Settings) -> Option<Self> {
        (edited != *present).then(|| Self::SetSettings(Box::new(edited)))
    }
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<Movement> for Action {
    fn from(movement: Movement) -> Self {
        Self::Move(movement)
    }
}

impl From<ColourAction> for Action {
    fn from(action: ColourAction) -> Self {
        Self::Colour(action)
    }
}

impl From<LibraryAction> for Action {
    fn from(action: LibraryAction) -> Self {
        Self::Library(action)
    }
}

impl From<Submission> for Action {
    fn from(submission: Submission) -> Self {
        Self::Submit(submission)
    }
}
