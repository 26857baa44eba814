//! The one table of commands. The keys, the menus, their tooltips, the command search and the help
//! all come from it.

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
    /// Its tooltip.
    pub about: &'static str,
    /// Other words by which users look for it.
    pub synonyms: &'static str,
}

/// Items that belong together.
pub struct Group {
    /// The title of the submenu that holds them, if one does.
    pub submenu: Option<&'static str>,
    pub items: Vec<MenuItem>,
}

pub struct Menu {
    pub title: &'static str,
    pub groups: Vec<Group>,
}

/// The fields of a [`MenuItem`], in order.
type Row<'a> = (&'a str, &'a str, Command, &'a str, &'static str, &'static str);

pub static MENUS: LazyLock<[Menu; 7]> = LazyLock::new(table);

impl Menu {
    pub fn items(&self) -> impl Iterator<Item = &MenuItem> {
        self.groups.iter().flat_map(|group| &group.items)
    }
}

pub fn menu_items() -> impl Iterator<Item = &'static MenuItem> {
    MENUS.iter().flat_map(Menu::items)
}

pub fn item_of(command: Command) -> Option<&'static MenuItem> {
    menu_items().find(|item| item.command == command)
}

fn item(&(id, name, command, keys, about, synonyms): &Row<'_>) -> MenuItem {
    MenuItem { id: id.into(), name: name.into(), command, usual_keys: keys.into(), about, synonyms }
}

fn group(rows: &[Row<'_>]) -> Group {
    Group { submenu: None, items: rows.iter().map(item).collect() }
}

fn submenu(title: &'static str, rows: &[Row<'_>]) -> Group {
    Group { submenu: Some(title), ..group(rows) }
}

#[rustfmt::skip]
fn table() -> [Menu; 7] {
    use {Command::*, self::Held::*};
    let menu = |title, groups| Menu { title, groups };
    let slots = |title, verb: &str, command: fn(u8) -> Command, held: &str, about| {
        let slot = |n| item(&(
            &format!("{}-{n}", verb.to_lowercase()), &format!("{verb} slot {n}"), command(n),
            &format!("{held}{n}"), about, "bookmark number quick",
        ));
        Group { submenu: Some(title), items: crate::library::SLOTS.map(slot).collect() }
    };
    [
        menu("File", vec![
            group(&[
                ("open", "Open a location or palette…", Toggle(Panel::Open), "Ctrl+O",
                    "Open a file from Hadal or another program", "load import kfr par kalles fraktaler recent"),
                ("save", "Save the location…", Toggle(Panel::Save), "Ctrl+S",
                    "Write this place and its colours to a small file", "parameters kfr toml"),
            ]),
            group(&[
                ("snapshot", "Save a snapshot", Snapshot, "S F12",
                    "Save the picture at the window's size, with no questions", "screenshot capture photo image png"),
                ("export", "Export a picture…", Toggle(Panel::Export), "Ctrl+E",
                    "Render a picture of any size", "poster print image png jpeg tiff exr wallpaper save"),
                ("studio", "Make a video…", Studio, "Ctrl+Shift+E",
                    "Direct a zoom to this place, in the studio", "movie film animation mp4 export"),
                ("exports", "Queue of exports", Toggle(Panel::Exports), "Ctrl+J",
                    "Watch, stop or resume exports", "jobs progress"),
            ]),
            group(&[
                ("copy", "Copy the location", Copy, "Ctrl+C Ctrl+X",
                    "Put this place on the clipboard, as text", "share coordinates"),
                ("copy-picture", "Copy the picture", CopyPicture, "Shift+C",
                    "Put the picture on the clipboard", "screenshot image share"),
                ("paste", "Paste a location", Paste, "Ctrl+V",
                    "Go to the place on the clipboard, in any format", "link url coordinates"),
            ]),
            group(&[("quit", "Quit", Quit, "Ctrl+Q mac:Cmd+W", "Close Hadal; this view returns next time", "exit")]),
        ]),
        menu("Move", vec![
            group(&[
                ("undo", "Undo", Undo, "Ctrl+Z", "Take back the last move or change of colour", "previous"),
                ("redo", "Redo", Redo, "Ctrl+Shift+Z Ctrl+Y", "Make it again", "forward"),
            ]),
            group(&[
                ("home", "Go to the whole set", Home, "Home", "Start again from the top", "home reset"),
                ("go-to", "Go to coordinates…", Toggle(Panel::GoTo), "Ctrl+G",
                    "See or type the centre, the zoom, the rotation and the stretch", "position real imaginary skew"),
            ]),
            group(&[
                ("zoom-in", "Zoom in at the cursor", ZoomIn, "Plus Equals PageUp", "Twice as close", "magnify"),
                ("zoom-out", "Zoom out", ZoomOut, "Minus PageDown", "Twice as far", "wider"),
                ("fly-in", "Fly towards the cursor", Held(FlyIn), "Space", "Zoom in while the key is held", "dive autopilot"),
                ("fly-out", "Fly back out", Held(FlyOut), "Shift+Space", "Zoom out while the key is held", ""),
                ("zoom-box", "Zoom to a box", CloseIn, "Z", "Four times as close, around the cursor", "rectangle select"),
                ("centre", "Centre on the cursor", Centre, "X", "Bring that place to the middle", "center"),
            ]),
            submenu("Pan", &[
                ("pan-left", "Pan left", Held(Pan(-1, 0)), "Left", "Move the view while the key is held", "scroll"),
                ("pan-right", "Pan right", Held(Pan(1, 0)), "Right", "Move the view while the key is held", "scroll"),
                ("pan-up", "Pan up", Held(Pan(0, -1)), "Up", "Move the view while the key is held", "scroll"),
                ("pan-down", "Pan down", Held(Pan(0, 1)), "Down", "Move the view while the key is held", "scroll"),
            ]),
            submenu("Turn", &[
                ("turn-left", "Rotate anticlockwise", Held(Turn(1)), "Q", "Turn the picture while the key is held", "angle spin"),
                ("turn-right", "Rotate clockwise", Held(Turn(-1)), "E", "Turn the picture while the key is held", "angle spin"),
                ("upright", "Turn upright", Upright, "R", "Set the rotation to zero", "straighten reset"),
                ("unstretch", "Remove the stretch", Unstretch, "Shift+R", "Make the pixels square in the plane", "skew"),
                ("mirror", "Mirror", Flip, "F", "Let the imaginary axis point down", "flip reflect"),
            ]),
            submenu("Cursor", &[
                ("cursor-left", "Cursor left", Held(Cursor(-1, 0)), "Ctrl+Left", "Aim without a mouse", "pointer"),
                ("cursor-right", "Cursor right", Held(Cursor(1, 0)), "Ctrl+Right", "Aim without a mouse", "pointer"),
                ("cursor-up", "Cursor up", Held(Cursor(0, -1)), "Ctrl+Up", "Aim without a mouse", "pointer"),
                ("cursor-down", "Cursor down", Held(Cursor(0, 1)), "Ctrl+Down", "Aim without a mouse", "pointer"),
            ]),
        ]),
        menu("Morph", vec![
            group(&[
                ("discover", "Discover a new place", Discover, "G",
                    "Let Hadal dive and morph its way to a new shape", "random surprise explore automatic"),
                ("recipes", "Recipes of morphs", Toggle(Panel::Recipes), "Y",
                    "Grow a tree, a line or a cross from the shape in view", "repeat sequence macro"),
            ]),
            group(&[
                ("find", "Find the minibrot at the cursor", FindMinibrot, "M",
                    "Locate it, and go any part of the way there", "newton raphson nucleus period mini feature"),
                ("morph", "Morph: go halfway to it", Morph, "Shift+M",
                    "Double the shape in view about that point", "newton julia"),
                ("next-mark", "Mark the minibrots, or the next one", Mark(1), "N",
                    "Show the minibrots in view, with their periods", "nucleus nodes labels"),
                ("previous-mark", "Previous marked minibrot", Mark(-1), "Shift+N", "Put the cursor on it", ""),
            ]),
            group(&[
                ("preview", "Preview a morph at the cursor", Held(Preview), "J",
                    "See the doubled shape at once, while the key is held", "inflection julia"),
                ("keep-morph", "Keep that morph in the preview", KeepMorph, "K",
                    "Then point into the preview, and keep another", "inflection add"),
                ("drop-morph", "Drop the last morph kept", DropMorph, "Backspace", "Take it out of the preview", "remove"),
                ("carry-out", "Carry out the previewed morphs", CarryOutMorphs, "Enter",
                    "Go to the real place that the preview shows", "apply"),
                ("save-recipe", "Save the morphs as a recipe…", Toggle(Panel::SaveRecipe), "",
                    "Keep the previewed morphs, or the last carried out, for other places", "sequence macro"),
            ]),
            group(&[
                ("julia-inset", "Show the Julia set at the cursor", JuliaInset, "L",
                    "Keep it in a corner, live", "inset preview dynamic plane"),
                ("enter-julia", "Enter that Julia set, or go back", EnterJulia, "Shift+L",
                    "Explore it like any other place", "switch toggle mandelbrot"),
            ]),
        ]),
        menu("Places", vec![
            group(&[
                ("bookmarks", "Bookmarks and gallery", Toggle(Panel::Bookmarks), "Ctrl+B",
                    "Your places, and some to start from", "favourites favorites examples presets"),
                ("history", "History of places", Toggle(Panel::History), "H",
                    "Every place that you have visited, as a tree", "recent back"),
            ]),
            group(&[
                ("add-bookmark", "Add a named bookmark…", Toggle(Panel::AddBookmark), "B",
                    "Keep this place and its colours", "favourite favorite remember save"),
                ("previous-bookmark", "Previous bookmark", PreviousBookmark, "[", "Go to it", ""),
                ("next-bookmark", "Next bookmark", NextBookmark, "]", "Go to it", ""),
            ]),
            slots("Recall a slot", "Recall", Recall, "", "Go to the place in this slot"),
            slots("Store in a slot", "Store", Store, "Ctrl+", "Put this view in the slot, in place of what it holds"),
            group(&[
                ("undo-bookmark", "Undo a change to bookmarks or looks", UndoLibraryChange, "Ctrl+U",
                    "Bring back a bookmark, look, palette or recipe", "restore undelete"),
                ("import-bookmarks", "Import a folder of bookmarks…", Toggle(Panel::ImportBookmarks), "",
                    "Add every location in a folder", "load"),
                ("export-bookmarks", "Export the bookmarks to a folder…", Toggle(Panel::ExportBookmarks), "",
                    "Copy each as a location file", "backup"),
            ]),
        ]),
        menu("Picture", vec![
            group(&[
                ("colour", "Edit the colours", Toggle(Panel::Colour), "C",
                    "Looks, layers, palettes and lighting", "color light gradient shading slopes relief exposure contrast cycle"),
                ("next-look", "Next look", NextLook, "Shift+P", "Try another colouring, with its own light", "color style preset"),
                ("next-palette", "Next palette", NextPalette, "P", "Try other colours in the same look", "color gradient"),
                ("wider-bands", "Wider colour bands", LessDensity, "Comma", "Lower the density", "color"),
                ("narrower-bands", "Narrower colour bands", MoreDensity, "Period", "Raise the density", "color"),
            ]),
            group(&[
                ("antialias", "Antialiasing", Antialias, "A", "Smooth the picture while it rests", "supersampling quality"),
            ]),
            submenu("Iterations", &[
                ("automatic-iterations", "Automatic iterations", AutomaticIterations, "Ctrl+I",
                    "Let the limit follow the view", "maxiter"),
                ("more-iterations", "Double the iterations", MoreIterations, "I",
                    "Fix the limit at twice the present one", "maxiter more detail"),
                ("fewer-iterations", "Halve the iterations", FewerIterations, "Shift+I",
                    "Fix the limit at half the present one", "maxiter fewer"),
            ]),
            submenu("Computing", &[
                ("engine", "Engine and device", Toggle(Panel::Rendering), "D",
                    "Choose how the picture is computed", "gpu cpu perturbation precision adapter"),
                ("verify", "Verify the picture", Verify, "V", "Check it against direct iteration", "glitch accuracy correct"),
                ("redraw", "Draw again", Redraw, "F5", "Discard the picture and compute it anew", "refresh reload"),
                ("stop", "Close a panel, or stop work", Stop, "Esc", "End the nearest thing", "cancel abort"),
            ]),
        ]),
        menu("Window", vec![
            group(&[
                ("readout", "Readout under the cursor", Readout, "O",
                    "Show its coordinates, count, distance and minibrot", "inspect probe status period"),
                ("hide-panels", "Hide the panels", HidePanels, "F10", "Leave only the picture", "bars clean"),
                ("full-screen", "Full screen", FullScreen, "mac:Control+Cmd+F F11", "Fill the display", "fullscreen maximise"),
                ("minimise", "Minimise", Minimise, "mac:Cmd+M", "Exports go on meanwhile", "minimize"),
            ]),
            submenu("Size of the interface", &[
                ("larger", "Larger interface", Scale(1), "Ctrl+Plus Ctrl+Equals", "Enlarge text and controls", "font scale dpi"),
                ("smaller", "Smaller interface", Scale(-1), "Ctrl+Minus", "Shrink text and controls", "font scale dpi"),
                ("usual-size", "Interface at its usual size", Scale(0), "Ctrl+0", "As the system has it", "font scale dpi"),
            ]),
            submenu("Keyboard", &[
                ("switch-focus", "Keys to the panel or the picture", SwitchFocus, "F6", "Tab then moves within the panels", "focus"),
                ("menu", "Open the menu bar", OpenMenu, "F9", "The arrows then move through it", ""),
            ]),
            group(&[
                ("settings", "Change the settings", Toggle(Panel::Settings), "Ctrl+Comma",
                    "Speeds, panels, and the depth of discoveries", "preferences options"),
            ]),
        ]),
        menu("Help", vec![
            group(&[
                ("guide", "Help: how to…", Toggle(Panel::Guide), "Shift+F1",
                    "Short answers on zooming, morphing, colouring and exporting", "manual guide documentation"),
                ("tour", "Take the tour", Tour, "", "Four lessons, in about a minute", "tutorial introduction learn welcome"),
                ("keys", "Show and change the keys", Toggle(Panel::Help), "F1 mac:Cmd+?",
                    "Every command and gesture", "shortcuts hotkeys keyboard bindings mouse"),
                ("commands", "Search the commands…", Toggle(Panel::Commands), "Ctrl+K Ctrl+Shift+P",
                    "Find any command by what it does", ""),
            ]),
            group(&[("about", "About Hadal", Toggle(Panel::About), "", "The version, the licence and this machine", "license credits")]),
        ]),
    ]
}
