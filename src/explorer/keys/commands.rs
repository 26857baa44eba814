//! What a key, a menu or the command list can ask for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    ZoomIn,
    ZoomOut,
    /// Zooms into a box around the cursor.
    CloseIn,
    Centre,
    Upright,
    Flip,
    Unstretch,
    Home,
    Undo,
    Redo,
    Stop,
    Redraw,
    MoreIterations,
    FewerIterations,
    AutomaticIterations,
    Antialias,
    Verify,
    Recall(u8),
    Store(u8),
    NextBookmark,
    PreviousBookmark,
    UndoLibraryChange,
    FindMinibrot,
    Morph,
    /// Adds the morph at the cursor to the preview.
    KeepMorph,
    DropMorph,
    CarryOutMorphs,
    /// Marks the minibrots in view, or steps forward or back through the marks.
    Mark(i8),
    Discover,
    JuliaInset,
    /// Enters the Julia set at the cursor, or goes back from one.
    EnterJulia,
    /// Turns the readout under the cursor on or off.
    Readout,
    /// Starts the tour, or ends it.
    Tour,
    NextLook,
    NextPalette,
    MoreDensity,
    LessDensity,
    Copy,
    CopyPicture,
    Snapshot,
    /// The text itself arrives as a paste event.
    Paste,
    Toggle(Panel),
    /// Enters the video studio, or leaves it.
    Studio,
    OpenMenu,
    /// Moves the keys between the open panel and the picture.
    SwitchFocus,
    HidePanels,
    /// Makes the interface larger or smaller, or its usual size with 0.
    Scale(i8),
    FullScreen,
    Minimise,
    Quit,
    Held(Held),
}

/// What a key does for as long as it is down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    FlyIn,
    FlyOut,
    /// Moves the view rightward and downward.
    Pan(i8, i8),
    /// Turns the picture anticlockwise when positive.
    Turn(i8),
    /// Moves the cursor rightward and downward.
    Cursor(i8, i8),
    /// Shows what a morph at the cursor would make.
    Preview,
}

/// Where a panel lies. Each of these holds one at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dock {
    /// For lists to choose from, usually on the left.
    Lists,
    /// For controls, usually on the right.
    Controls,
    /// Over the middle of the window, for a short question.
    Dialog,
}

/// What can be open beside the picture, or over it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Panel {
    Bookmarks,
    AddBookmark,
    ImportBookmarks,
    ExportBookmarks,
    History,
    Colour,
    Rendering,
    Export,
    /// The queue of exports.
    Exports,
    GoTo,
    Open,
    /// Takes a file's colours, and leaves the view alone.
    OpenColours,
    Save,
    Commands,
    Settings,
    /// The keys.
    Help,
    /// How to do the usual things.
    Guide,
    About,
    Recipes,
    SaveRecipe,
    /// What the finder has found.
    Minibrot,
    /// The locations or gradients in a file that has several.
    Entries,
}

impl Command {
    /// Whether a key that stays down should act again and again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::ZoomIn | Self::ZoomOut | Self::Undo | Self::Redo)
    }
}

impl Panel {
    pub fn dock(self) -> Dock {
        use Panel::*;
        match self {
            Bookmarks | History | Recipes | Entries | Help | Guide => Dock::Lists,
            Colour | Rendering | Export | Exports | GoTo | Settings | Minibrot => Dock::Controls,
            AddBookmark | ImportBookmarks | ExportBookmarks | Open | OpenColours | Save
            | SaveRecipe | Commands | About => Dock::Dialog,
        }
    }

    /// Whether it opens with the caret in a text field.
    pub fn takes_text(self) -> bool {
        use Panel::*;
        let is_for_a_path =
            matches!(self, ImportBookmarks | ExportBookmarks | Export | Open | OpenColours | Save);
        is_for_a_path || matches!(self, Bookmarks | AddBookmark | SaveRecipe | GoTo | Commands)
    }

    /// Whether it opens with its first control focused. The others leave the keys to the picture.
    pub fn takes_focus(self) -> bool {
        use Panel::*;
        matches!(self, History | Recipes | Exports | Settings | Entries)
    }

    /// Whether it is a place to work in, and so opens again at the next start.
    pub fn is_remembered(self) -> bool {
        matches!(self, Self::History | Self::Recipes | Self::Colour | Self::Rendering)
    }
}
