//! Takes the keys that are the explorer's, and leaves the rest for the panels.

use crate::explorer::keys::{Action, Held, Panel};
use crate::explorer::session::{Quitting, Session};
use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

#[derive(Default)]
pub struct Keyboard {
    down: Vec<Press>,
    /// Whether a field has been typed into since it got the caret.
    has_typed: bool,
}

/// A key keeps the meaning that it went down with. It is known by its position, because what it
/// types changes when Shift or AltGr is let go first.
struct Press {
    position: Key,
    /// `None` if it is the panels'.
    action: Option<Action>,
    is_new: bool,
    is_released: bool,
}

impl Keyboard {
    /// `abandon_drag` returns whether there was one.
    pub fn steer(
        &mut self,
        context: &Context,
        session: &mut Session,
        seconds: f64,
        mut abandon_drag: impl FnMut() -> bool,
    ) {
        let mut typing = context.text_edit_focused();
        self.has_typed &= typing;
        let (mut left, mut acted) = (Vec::new(), false);
        for event in context.input_mut(|input| std::mem::take(&mut input.events)) {
            let follows_action = std::mem::take(&mut acted);
            match event {
                // The letter that opened a panel is not typed into it.
                Event::Text(_) if follows_action => continue,
                Event::Text(_) => self.has_typed |= typing,
                Event::Copy | Event::Cut if !typing => session.perform(Action::Copy, context),
                Event::Paste(text) if !typing => {
                    session.paste(&text);
                    continue;
                }
                Event::WindowFocused(false) => self.down.clear(),
                Event::Key { key: Key::Escape, pressed: true, .. } if abandon_drag() => continue,
                Event::Key { key, physical_key, pressed: false, .. } => {
                    self.held(physical_key.unwrap_or(key)).into_iter().for_each(Press::release);
                }
                Event::Key { key, physical_key, modifiers, .. } => {
                    let panel = session.panel;
                    let keys = KeyboardShortcut::new(modifiers, key);
                    acted = self.press(keys, physical_key, typing, context, session);
                    if session.panel != panel {
                        typing = session.panel.is_some_and(Panel::takes_text);
                    }
                }
                _ => {}
            }
            left.extend((!acted).then_some(event));
        }
        context.input_mut(|input| input.events = left);
        self.hold(context, session, seconds);
    }

    fn held(&mut self, position: Key) -> Option<&mut Press> {
        self.down.iter_mut().find(|press| press.position == position && !press.is_released)
    }

    /// Returns whether the key was ours.
    fn press(
        &mut self,
        keys: KeyboardShortcut,
        position: Option<Key>,
        typing: bool,
        context: &Context,
        session: &mut Session,
    ) -> bool {
        let KeyboardShortcut { modifiers, logical_key: key } = keys;
        if let Some(&mut Press { action, .. }) = self.held(position.unwrap_or(key)) {
            action
                .filter(|it| it.repeats())
                .into_iter()
                .for_each(|it| session.perform(it, context));
            return action.is_some();
        }
        if session.rebinding.is_some() && !is_modifier(key) {
            session.rebind(keys);
            // So that its repeats do nothing.
            self.down.push(Press::new(position.unwrap_or(key), None));
            return true;
        }
        // No search starts with a space, so a new user can fly off from the gallery.
        let searching = typing && session.panel == Some(Panel::Bookmarks);
        let flies = key == Key::Space && searching && !self.has_typed;
        let action = session.settings.keys.action_of(key, position, modifiers);
        let action = action.filter(|&it| flies || is_ours(it, keys, typing, context, session));
        self.down.push(Press::new(position.unwrap_or(key), action));
        match action {
            Some(Action::Held(effect)) => session.is_previewing |= effect == Held::Preview,
            Some(action) => session.perform(action, context),
            None => {}
        }
        action.is_some()
    }

    /// A tap within one frame still acts for that frame.
    fn hold(&mut self, context: &Context, session: &mut Session, seconds: f64) {
        session.is_previewing = false;
        for press in self.down.iter().filter(|press| press.is_new || !press.is_released) {
            if let Some(Action::Held(effect)) = press.action {
                session.hold(effect, seconds);
                if effect != Held::Preview || press.is_released {
                    context.request_repaint();
                }
            }
        }
        self.down.retain(|press| !press.is_released);
        self.down.iter_mut().for_each(|press| press.is_new = false);
    }
}

impl Press {
    fn new(position: Key, action: Option<Action>) -> Self {
        Self { position, action, is_new: true, is_released: false }
    }

    fn release(&mut self) {
        self.is_released = true;
    }
}

fn is_modifier(key: Key) -> bool {
    ["Shift", "Control", "Alt", "Super"].iter().any(|name| key.name().starts_with(name))
}

/// Whether a bound key is the explorer's rather than a widget's.
fn is_ours(
    action: Action,
    KeyboardShortcut { modifiers, logical_key: key }: KeyboardShortcut,
    typing: bool,
    context: &Context,
    session: &Session,
) -> bool {
    let is_chord = |held: Modifiers| held.command && !held.alt;
    let is_in_menu = egui::Popup::is_any_open(context);
    let has_focus = is_in_menu || context.memory(|memory| memory.focused().is_some());
    let is_arrow = matches!(key, Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown);
    let works_widgets = is_arrow || matches!(key, Key::Space | Key::Enter | Key::Tab);
    match action {
        Action::Stop if key == Key::Escape => !is_in_menu,
        _ if session.quitting == Quitting::Asking => action == Action::Quit,
        Action::CarryOutMorphs | Action::DropMorph => {
            !typing && !is_in_menu && !session.previewed_morphs().is_empty()
        }
        Action::Undo | Action::Redo | Action::Copy | Action::Paste | Action::Held(_) if typing => {
            false
        }
        _ if works_widgets && !is_chord(modifiers) => !has_focus && !typing,
        _ => !typing || is_chord(modifiers) || (Key::F1..=Key::F12).contains(&key),
    }
}
