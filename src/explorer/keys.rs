//! The one table of keys: it binds them, and the help shows it.

use egui::{Key, KeyboardShortcut, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    ZoomIn,
    ZoomOut,
    /// Into a box around the cursor.
    CloseIn,
    Centre,
    Upright,
    Flip,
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
    UndoBookmark,
    FindMinibrot,
    Morph,
    NextPalette,
    MoreDensity,
    LessDensity,
    Copy,
    /// The text itself arrives as a paste event.
    Paste,
    Toggle(Panel),
    HidePanels,
    FullScreen,
    Quit,
    /// Acts for as long as its key is down.
    Held(Held),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    FlyIn,
    FlyOut,
    /// Moves the view rightward and downward.
    Pan(i8, i8),
    /// Anticlockwise when positive.
    Turn(i8),
}

/// At most one is open at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    Bookmarks,
    AddBookmark,
    Colour,
    Rendering,
    Export,
    GoTo,
    Open,
    /// Takes a file's colours, and leaves the view alone.
    OpenColours,
    Save,
    Help,
    /// What the finder has found.
    Minibrot,
    /// The locations or gradients in a file that has several.
    Entries,
}

impl Panel {
    /// Whether it opens with the caret in a text field.
    pub fn takes_text(self) -> bool {
        use Panel::*;
        matches!(self, Bookmarks | AddBookmark | Export | GoTo | Open | OpenColours | Save)
    }
}

/// A line of the help.
pub struct Binding {
    pub keys: Vec<(KeyboardShortcut, Action)>,
    /// The same thing done with the pointer.
    pub gesture: Option<&'static str>,
    pub meaning: &'static str,
}

pub struct Group {
    pub title: &'static str,
    pub bindings: Vec<Binding>,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const DIGITS: [Key; 9] = {
    use Key::*;
    [Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9]
};

pub static TABLE: std::sync::LazyLock<[Group; 4]> = std::sync::LazyLock::new(table);

#[rustfmt::skip]
fn table() -> [Group; 4] {
    use {Action::*, self::Held::*, Key as K};
    let bind = |meaning, keys: &[(Modifiers, Key, Action)]| Binding {
        keys: keys.iter().map(|&(held, key, action)| (KeyboardShortcut::new(held, key), action)).collect(),
        gesture: None,
        meaning,
    };
    let or = |gesture, binding| Binding { gesture: Some(gesture), ..binding };
    let digits = |held, action: fn(u8) -> Action| -> Vec<_> {
        DIGITS.into_iter().zip(1..).map(|(key, slot)| (held, key, action(slot))).collect()
    };
    [
        Group { title: "Moving", bindings: vec![
            or("wheel", bind("Zoom in at the cursor", &[(PLAIN, K::Plus, ZoomIn), (PLAIN, K::Equals, ZoomIn), (PLAIN, K::PageUp, ZoomIn)])),
            or("wheel", bind("Zoom out", &[(PLAIN, K::Minus, ZoomOut), (PLAIN, K::PageDown, ZoomOut)])),
            bind("Fly towards the cursor", &[(PLAIN, K::Space, Held(FlyIn))]),
            bind("Fly back out", &[(SHIFT, K::Space, Held(FlyOut))]),
            or("Shift+drag", bind("Zoom to a box", &[(PLAIN, K::Z, CloseIn)])),
            or("drag", bind("Pan", &[(PLAIN, K::ArrowLeft, Held(Pan(-1, 0))), (PLAIN, K::ArrowRight, Held(Pan(1, 0))), (PLAIN, K::ArrowUp, Held(Pan(0, -1))), (PLAIN, K::ArrowDown, Held(Pan(0, 1)))])),
            or("double-click", bind("Centre on the cursor", &[(PLAIN, K::X, Centre)])),
            or("right-drag", bind("Rotate", &[(PLAIN, K::Q, Held(Turn(1))), (PLAIN, K::E, Held(Turn(-1)))])),
            bind("Turn upright", &[(PLAIN, K::R, Upright)]),
            bind("Mirror", &[(PLAIN, K::F, Flip)]),
            bind("The whole set", &[(PLAIN, K::Home, Home)]),
            bind("Undo a move", &[(CTRL, K::Z, Undo)]),
            bind("Redo a move", &[(CTRL, K::Y, Redo), (CTRL | SHIFT, K::Z, Redo)]),
            or("right-click", bind("Find the minibrot at the cursor", &[(PLAIN, K::M, FindMinibrot)])),
            bind("Morph: go halfway to it", &[(SHIFT, K::M, Morph)]),
        ] },
        Group { title: "Bookmarks", bindings: vec![
            bind("Store a slot", &digits(CTRL, Store)),
            bind("Recall a slot", &digits(PLAIN, Recall)),
            bind("Add a named bookmark", &[(PLAIN, K::B, Toggle(Panel::AddBookmark))]),
            bind("Bookmarks and gallery", &[(CTRL, K::B, Toggle(Panel::Bookmarks))]),
            bind("Previous, next bookmark", &[(PLAIN, K::OpenBracket, PreviousBookmark), (PLAIN, K::CloseBracket, NextBookmark)]),
            bind("Undo a bookmark change", &[(CTRL, K::U, UndoBookmark)]),
        ] },
        Group { title: "Picture", bindings: vec![
            bind("Colour", &[(PLAIN, K::C, Toggle(Panel::Colour))]),
            bind("Next palette", &[(PLAIN, K::P, NextPalette)]),
            bind("Wider, narrower colour bands", &[(PLAIN, K::Comma, LessDensity), (PLAIN, K::Period, MoreDensity)]),
            bind("Double, halve the iterations", &[(PLAIN, K::I, MoreIterations), (SHIFT, K::I, FewerIterations)]),
            bind("Automatic iterations", &[(CTRL, K::I, AutomaticIterations)]),
            bind("Antialiasing on or off", &[(PLAIN, K::A, Antialias)]),
            bind("Engine and device", &[(PLAIN, K::D, Toggle(Panel::Rendering))]),
            bind("Verify the picture", &[(PLAIN, K::V, Verify)]),
            bind("Close a panel, or stop work", &[(PLAIN, K::Escape, Stop)]),
            bind("Draw again", &[(PLAIN, K::F5, Redraw)]),
        ] },
        Group { title: "Files and window", bindings: vec![
            or("drop", bind("Open a location or palette", &[(CTRL, K::O, Toggle(Panel::Open))])),
            bind("Save the location", &[(CTRL, K::S, Toggle(Panel::Save))]),
            bind("Export a picture or a video", &[(CTRL, K::E, Toggle(Panel::Export))]),
            bind("Go to coordinates", &[(CTRL, K::G, Toggle(Panel::GoTo))]),
            bind("Copy the location", &[(CTRL, K::C, Copy), (CTRL, K::X, Copy)]),
            bind("Paste a location", &[(CTRL, K::V, Paste)]),
            bind("These keys", &[(PLAIN, K::F1, Toggle(Panel::Help))]),
            bind("Hide the panels", &[(PLAIN, K::F10, HidePanels)]),
            bind("Full screen", &[(PLAIN, K::F11, FullScreen)]),
            bind("Quit", &[(CTRL, K::Q, Quit)]),
        ] },
    ]
}

pub fn all() -> impl Iterator<Item = (KeyboardShortcut, Action)> {
    TABLE.iter().flat_map(|group| &group.bindings).flat_map(|binding| binding.keys.iter().copied())
}

/// Shift and Alt are ignored where the table gives them no meaning, since some layouts need them
/// to type a digit or a bracket.
pub fn action_of(key: Key, modifiers: Modifiers) -> Option<Action> {
    all()
        .filter(|(keys, _)| keys.logical_key == key && modifiers.matches_logically(keys.modifiers))
        .max_by_key(|(keys, _)| keys.modifiers.shift)
        .map(|(_, action)| action)
}

/// The first key of an action, as this system names it.
pub fn name_of(action: Action) -> String {
    all().find(|&(_, bound)| bound == action).map(|(keys, _)| spell(keys)).unwrap_or_default()
}

impl Action {
    /// Whether a key that stays down should act again and again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::ZoomIn | Self::ZoomOut | Self::Undo | Self::Redo)
    }
}

impl Binding {
    pub fn label(&self) -> String {
        let mut names: Vec<String> = match self.keys.as_slice() {
            [(first, _), ..] if first.logical_key == Key::Num1 => {
                vec![format!("{}…9", spell(*first))]
            }
            [(first, _), ..] if first.logical_key == Key::ArrowLeft => vec!["arrows".into()],
            keys => keys.iter().map(|&(keys, _)| spell(keys)).collect(),
        };
        names.extend(self.gesture.map(String::from));
        names.join(" · ")
    }
}

fn spell(keys: KeyboardShortcut) -> String {
    let key = match keys.logical_key {
        Key::Escape => "Esc",
        Key::Comma => "comma",
        Key::Period => "full stop",
        key => key.symbol_or_name(),
    };
    match egui::ModifierNames::NAMES.format(&keys.modifiers, cfg!(target_os = "macos")) {
        held if held.is_empty() => key.into(),
        held => format!("{held}+{key}"),
    }
}
