//! The one table of commands. The keys, the menus, the command list and the help all come from it.

use super::commands::{Command, Held, Panel};
use std::sync::LazyLock;

/// A command, with its names and its usual keys.
pub struct MenuItem {
    /// What the settings call it, in every release.
    pub id: String,
    pub name: String,
    pub command: Command,
    /// The keys as the settings spell them, with spaces between. `mac:` marks one that only macOS
    /// has.
    pub usual_keys: String,
}

pub struct Menu {
    pub title: &'static str,
    pub items: Vec<MenuItem>,
}

pub static MENUS: LazyLock<[Menu; 7]> = LazyLock::new(table);

pub fn menu_items() -> impl Iterator<Item = &'static MenuItem> {
    MENUS.iter().flat_map(|menu| &menu.items)
}

#[rustfmt::skip]
fn table() -> [Menu; 7] {
    use {Command::*, self::Held::*};
    let item = |id: &str, name: &str, command, keys: &str| {
        MenuItem { id: id.into(), name: name.into(), command, usual_keys: keys.into() }
    };
    let menu = |title, rows: &[(&str, &str, Command, &str)]| Menu {
        title,
        items: rows.iter().map(|&(id, name, command, keys)| item(id, name, command, keys)).collect(),
    };
    let recall = |n| item(&format!("recall-{n}"), &format!("Recall slot {n}"), Recall(n), &format!("{n}"));
    let store = |n| item(&format!("store-{n}"), &format!("Store slot {n}"), Store(n), &format!("Ctrl+{n}"));
    let slots = crate::library::SLOTS;
    [
        menu("File", &[
            ("open", "Open a location or palette…", Toggle(Panel::Open), "Ctrl+O"),
            ("save", "Save the location…", Toggle(Panel::Save), "Ctrl+S"),
            ("export", "Export a picture…", Toggle(Panel::Export), "Ctrl+E"),
            ("studio", "Make a video…", Studio, "Ctrl+Shift+E"),
            ("snapshot", "Save a snapshot", Snapshot, "S F12"),
            ("exports", "Queue of exports", Toggle(Panel::Exports), "Ctrl+J"),
            ("copy", "Copy the location", Copy, "Ctrl+C Ctrl+X"),
            ("copy-picture", "Copy the picture", CopyPicture, "Shift+C"),
            ("paste", "Paste a location", Paste, "Ctrl+V"),
            ("quit", "Quit", Quit, "Ctrl+Q mac:Cmd+W"),
        ]),
        menu("Move", &[
            ("undo", "Undo", Undo, "Ctrl+Z"),
            ("redo", "Redo", Redo, "Ctrl+Shift+Z Ctrl+Y"),
            ("home", "Go to the whole set", Home, "Home"),
            ("go-to", "Go to coordinates…", Toggle(Panel::GoTo), "Ctrl+G"),
            ("zoom-in", "Zoom in at the cursor", ZoomIn, "Plus Equals PageUp"),
            ("zoom-out", "Zoom out", ZoomOut, "Minus PageDown"),
            ("fly-in", "Fly towards the cursor", Held(FlyIn), "Space"),
            ("fly-out", "Fly back out", Held(FlyOut), "Shift+Space"),
            ("zoom-box", "Zoom to a box", CloseIn, "Z"),
            ("centre", "Centre on the cursor", Centre, "X"),
            ("pan-left", "Pan left", Held(Pan(-1, 0)), "Left"),
            ("pan-right", "Pan right", Held(Pan(1, 0)), "Right"),
            ("pan-up", "Pan up", Held(Pan(0, -1)), "Up"),
            ("pan-down", "Pan down", Held(Pan(0, 1)), "Down"),
            ("turn-left", "Rotate anticlockwise", Held(Turn(1)), "Q"),
            ("turn-right", "Rotate clockwise", Held(Turn(-1)), "E"),
            ("upright", "Turn upright", Upright, "R"),
            ("unstretch", "Remove the stretch", Unstretch, "Shift+R"),
            ("mirror", "Mirror", Flip, "F"),
        ]),
        menu("Morph", &[
            ("find", "Find the minibrot at the cursor", FindMinibrot, "M"),
            ("morph", "Morph: go halfway to it", Morph, "Shift+M"),
            ("preview", "Preview a morph at the cursor", Held(Preview), "J"),
            ("keep-morph", "Keep that morph in the preview", KeepMorph, "K"),
            ("drop-morph", "Drop the last morph kept", DropMorph, "Backspace"),
            ("carry-out", "Carry out the previewed morphs", CarryOutMorphs, "Enter"),
            ("next-mark", "Mark the minibrots, or the next one", Mark(1), "N"),
            ("previous-mark", "Previous marked minibrot", Mark(-1), "Shift+N"),
            ("discover", "Discover a new place", Discover, "G"),
            ("julia-inset", "Show the Julia set at the cursor", JuliaInset, "L"),
            ("enter-julia", "Enter that Julia set, or go back", EnterJulia, "Shift+L"),
            ("cursor-left", "Cursor left", Held(Cursor(-1, 0)), "Ctrl+Left"),
            ("cursor-right", "Cursor right", Held(Cursor(1, 0)), "Ctrl+Right"),
            ("cursor-up", "Cursor up", Held(Cursor(0, -1)), "Ctrl+Up"),
            ("cursor-down", "Cursor down", Held(Cursor(0, 1)), "Ctrl+Down"),
        ]),
        menu("Places", &[
            ("history", "History of places", Toggle(Panel::History), "H"),
            ("bookmarks", "Bookmarks and gallery", Toggle(Panel::Bookmarks), "Ctrl+B"),
            ("add-bookmark", "Add a named bookmark…", Toggle(Panel::AddBookmark), "B"),
            ("previous-bookmark", "Previous bookmark", PreviousBookmark, "["),
            ("next-bookmark", "Next bookmark", NextBookmark, "]"),
            ("undo-bookmark", "Undo a change to bookmarks or looks", UndoLibraryChange, "Ctrl+U"),
            ("import-bookmarks", "Import a folder of bookmarks…", Toggle(Panel::ImportBookmarks), ""),
            ("export-bookmarks", "Export the bookmarks to a folder…", Toggle(Panel::ExportBookmarks), ""),
        ]),
        Menu { title: "Slots", items: slots.clone().map(recall).chain(slots.map(store)).collect() },
        menu("View", &[
            ("colour", "Edit the colours", Toggle(Panel::Colour), "C"),
            ("next-look", "Next look", NextLook, "Shift+P"),
            ("next-palette", "Next palette", NextPalette, "P"),
            ("wider-bands", "Wider colour bands", LessDensity, "Comma"),
            ("narrower-bands", "Narrower colour bands", MoreDensity, "Period"),
            ("more-iterations", "Double the iterations", MoreIterations, "I"),
            ("fewer-iterations", "Halve the iterations", FewerIterations, "Shift+I"),
            ("automatic-iterations", "Automatic iterations", AutomaticIterations, "Ctrl+I"),
            ("antialias", "Antialiasing on or off", Antialias, "A"),
            ("engine", "Engine and device", Toggle(Panel::Rendering), "D"),
            ("verify", "Verify the picture", Verify, "V"),
            ("stop", "Close a panel, or stop work", Stop, "Esc"),
            ("redraw", "Draw again", Redraw, "F5"),
        ]),
        menu("Window", &[
            ("commands", "Search the commands…", Toggle(Panel::Commands), "Ctrl+K Ctrl+Shift+P"),
            ("keys", "Show and change the keys", Toggle(Panel::Help), "F1 mac:Cmd+?"),
            ("settings", "Change the settings", Toggle(Panel::Settings), "Ctrl+Comma"),
            ("switch-focus", "Keys to the panel or the picture", SwitchFocus, "F6"),
            ("menu", "Open the menu bar", OpenMenu, "F9"),
            ("hide-panels", "Hide the panels", HidePanels, "F10"),
            ("full-screen", "Full screen", FullScreen, "mac:Control+Cmd+F F11"),
            ("minimise", "Minimise", Minimise, "mac:Cmd+M"),
            ("larger", "Larger interface", Scale(1), "Ctrl+Plus Ctrl+Equals"),
            ("smaller", "Smaller interface", Scale(-1), "Ctrl+Minus"),
            ("usual-size", "Interface at its usual size", Scale(0), "Ctrl+0"),
        ]),
    ]
}
