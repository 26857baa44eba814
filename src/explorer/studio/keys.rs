//! The studio's keys. Those that it shares with the explorer follow the user's keymap.

use super::edit::{Edit, Marks, Page};
use super::state::State;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::session::Session;
use crate::explorer::workspace::Quitting;
use egui::{Context, Event, Key, Modifiers};

/// A key pans by this many half-heights, and magnifies the track by this factor.
const PAN_STEP: f64 = 0.05;
const TRACK_STEP: f64 = 1.5;

/// These are left to a widget that has the focus.
const WIDGET_KEYS: [Key; 6] =
    [Key::Space, Key::Escape, Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown];

/// The keys as the side panel lists them.
pub const LISTED: [(&str, &str); 15] = [
    ("Space", "Play or pause"),
    ("Left, Right", "A frame; with Shift, a second"),
    ("Home, End", "The start, or the end"),
    ("Up, Down", "Previous or next waypoint"),
    ("K, L", "Previous or next landmark"),
    ("Comma, Period", "Previous or next beat"),
    ("W", "Add a waypoint"),
    ("H", "Add a hold"),
    ("M", "Add a hold on each morph"),
    ("Delete", "Remove the waypoint"),
    ("Alt+arrows", "Move the waypoint"),
    ("Ctrl+arrows", "Pan the camera"),
    ("S", "Snapping on or off"),
    ("Plus, Minus", "Magnify the track"),
    ("Escape", "Back to the explorer"),
];

/// Takes the keys that are the studio's, and leaves the rest for the widgets. `had_focus` says whether
/// a widget had the keys as the last frame ended, since Escape has taken them away by now.
pub fn take(context: &Context, state: &State, session: &Session, had_focus: bool) -> Vec<Edit> {
    let is_typing = context.text_edit_focused();
    let is_asking = session.workspace().quitting() == Quitting::Asking;
    let has_focus = had_focus || is_asking || egui::Popup::is_any_open(context);
    let mut edits = Vec::new();
    let mut keeps = |event: &Event| {
        let &Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else {
            return true;
        };
        let works_widgets = !modifiers.alt && !modifiers.command && WIDGET_KEYS.contains(&key);
        let command = session.settings().keys.command_of(key, physical_key, modifiers);
        let is_chord = modifiers.command || (Key::F1..=Key::F12).contains(&key);
        let shared =
            command.filter(|_| is_chord || !is_typing).and_then(|it| shared(it, is_typing));
        let is_free = !(is_typing || is_asking || has_focus && works_widgets);
        let edit = shared.or_else(|| own(key, modifiers, state).filter(|_| is_free));
        let is_taken = edit.is_some();
        edits.extend(edit.filter(|edit| !repeat || repeats(edit)));
        !is_taken
    };
    let mut events = context.input_mut(|input| std::mem::take(&mut input.events));
    events.retain(&mut keeps);
    context.input_mut(|input| input.events = events);
    edits
}

fn shared(command: Command, is_typing: bool) -> Option<Edit> {
    Some(match command {
        Command::Undo if !is_typing => Edit::Undo,
        Command::Redo if !is_typing => Edit::Redo,
        Command::Toggle(Panel::Open) => Edit::ShowPage(Page::Open),
        Command::Toggle(Panel::Save) => Edit::ShowPage(Page::SaveAs),
        Command::Toggle(Panel::Export | Panel::Exports) => Edit::ShowPage(Page::Export),
        Command::Toggle(Panel::Help) => Edit::ShowPage(Page::Keys),
        Command::Studio | Command::Quit => command.into(),
        _ => return None,
    })
}

fn own(key: Key, modifiers: Modifiers, state: &State) -> Option<Edit> {
    let playhead = state.transport.playhead();
    let step = if modifiers.shift { 1.0 } else { state.script.video().fps.recip() };
    Some(match key {
        Key::ArrowLeft if modifiers.command => Edit::Pan([-PAN_STEP, 0.0]),
        Key::ArrowRight if modifiers.command => Edit::Pan([PAN_STEP, 0.0]),
        Key::ArrowUp if modifiers.command => Edit::Pan([0.0, PAN_STEP]),
        Key::ArrowDown if modifiers.command => Edit::Pan([0.0, -PAN_STEP]),
        _ if modifiers.command => return None,
        Key::ArrowLeft | Key::ArrowRight if modifiers.alt => {
            Edit::NudgeTime(key == Key::ArrowRight)
        }
        Key::ArrowUp | Key::ArrowDown if modifiers.alt => Edit::NudgeZoom(key == Key::ArrowDown),
        Key::ArrowLeft => Edit::Seek(playhead - step),
        Key::ArrowRight => Edit::Seek(playhead + step),
        Key::ArrowUp | Key::ArrowDown => Edit::Skip(Marks::Waypoints, key == Key::ArrowDown),
        Key::K | Key::L => Edit::Skip(Marks::Landmarks, key == Key::L),
        Key::Comma | Key::Period => Edit::Skip(Marks::Beats, key == Key::Period),
        Key::Home => Edit::Seek(0.0),
        Key::End => Edit::Seek(state.script.length()),
        Key::Space => Edit::TogglePlay,
        Key::W => Edit::AddWaypoint,
        Key::H => Edit::AddHold,
        Key::M => Edit::AddMorphs,
        Key::S => Edit::ToggleSnapping,
        Key::Delete | Key::Backspace => Edit::RemoveWaypoint,
        Key::Plus | Key::Equals => Edit::MagnifyTrack(TRACK_STEP, playhead),
        Key::Minus => Edit::MagnifyTrack(TRACK_STEP.recip(), playhead),
        Key::Escape => Command::Studio.into(),
        _ => return None,
    })
}

/// Whether a key that is held down does this again and again.
fn repeats(edit: &Edit) -> bool {
    !matches!(edit, Edit::TogglePlay | Edit::ToggleSnapping | Edit::AddHold | Edit::Session(_))
}
