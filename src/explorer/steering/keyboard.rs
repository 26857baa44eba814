//! Takes the keys that are the explorer's, and leaves the rest for the panels.

use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, Dock, Held, Panel};
use crate::explorer::session::Session;
use crate::explorer::workspace::Quitting;
use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

#[derive(Default)]
pub struct Keyboard {
    down: Vec<Press>,
}

/// A key keeps the meaning that it went down with. It is known by its position, because what it
/// types changes when Shift or AltGr is let go first.
struct Press {
    position: Key,
    /// The key's command, or `None` if the key is left to the panels.
    command: Option<Command>,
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
        let mut is_typing = context.text_edit_focused();
        let mut left = Vec::new();
        let mut has_acted = false;
        for event in context.input_mut(|input| std::mem::take(&mut input.events)) {
            let follows_command = std::mem::take(&mut has_acted);
            match event {
                // The letter that opened a panel is not typed into it.
                Event::Text(_) if follows_command => continue,
                Event::Copy | Event::Cut if !is_typing => session.apply(Command::Copy, context),
                Event::Paste(text) if !is_typing => {
                    session.apply(Action::Paste(text), context);
                    continue;
                }
                Event::WindowFocused(false) => self.down.clear(),
                Event::Key { key: Key::Escape, pressed: true, .. } if abandon_drag() => continue,
                Event::Key { key, physical_key, pressed: false, .. } => {
                    self.held(physical_key.unwrap_or(key)).into_iter().for_each(Press::release);
                }
                Event::Key { key, physical_key, modifiers, .. } => {
                    let panels = session.workspace().panels().to_vec();
                    let keys = KeyboardShortcut::new(modifiers, key);
                    has_acted = self.press(keys, physical_key, is_typing, context, session);
                    if session.workspace().panels() != panels {
                        let is_new = |panel: &Panel| !panels.contains(panel);
                        is_typing = session.panel().filter(is_new).is_some_and(Panel::takes_text);
                    }
                }
                _ => {}
            }
            left.extend((!has_acted).then_some(event));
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
        is_typing: bool,
        context: &Context,
        session: &mut Session,
    ) -> bool {
        let KeyboardShortcut { modifiers, logical_key: key } = keys;
        if let Some(&mut Press { command, .. }) = self.held(position.unwrap_or(key)) {
            if let Some(command) = command.filter(|command| command.repeats()) {
                session.apply(command, context);
            }
            return command.is_some();
        }
        if session.workspace().rebinding().is_some() && !is_modifier(key) {
            session.apply(Action::Rebind(keys), context);
            // The key counts as down, so that its repeats do nothing.
            self.down.push(Press::new(position.unwrap_or(key), None));
            return true;
        }
        let command = session.settings().keys.command_of(key, position, modifiers);
        let command = command.filter(|&bound| is_ours(bound, keys, is_typing, context, session));
        self.down.push(Press::new(position.unwrap_or(key), command));
        match command {
            Some(Command::Held(Held::Preview)) => {
                session.apply(Action::Hold(Held::Preview, 0.0), context);
            }
            Some(Command::Held(_)) | None => {}
            Some(command) => session.apply(command, context),
        }
        command.is_some()
    }

    /// A tap within one frame still acts for that frame.
    fn hold(&mut self, context: &Context, session: &mut Session, seconds: f64) {
        session.apply(Action::EndPreview, context);
        for press in self.down.iter().filter(|press| press.is_new || !press.is_released) {
            if let Some(Command::Held(effect)) = press.command {
                session.apply(Action::Hold(effect, seconds), context);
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
    fn new(position: Key, command: Option<Command>) -> Self {
        Self { position, command, is_new: true, is_released: false }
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
    command: Command,
    KeyboardShortcut { modifiers, logical_key: key }: KeyboardShortcut,
    is_typing: bool,
    context: &Context,
    session: &Session,
) -> bool {
    let is_chord = |held: Modifiers| held.command && !held.alt;
    let is_in_menu = egui::Popup::is_any_open(context);
    let has_focus = is_in_menu || context.memory(|memory| memory.focused().is_some());
    let is_arrow = matches!(key, Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown);
    let works_widgets = is_arrow || matches!(key, Key::Space | Key::Enter | Key::Tab);
    match command {
        Command::Stop if key == Key::Escape => !is_in_menu,
        _ if session.workspace().quitting() == Quitting::Asking => command == Command::Quit,
        // Enter then belongs to the dialog.
        Command::CarryOutMorphs
            if session.panel().is_some_and(|panel| panel.dock() == Dock::Dialog) =>
        {
            false
        }
        Command::CarryOutMorphs | Command::DropMorph => {
            !is_typing && !is_in_menu && !session.previewed_morphs().is_empty()
        }
        Command::Undo | Command::Redo | Command::Copy | Command::Paste | Command::Held(_)
            if is_typing =>
        {
            false
        }
        _ if works_widgets && !is_chord(modifiers) => !has_focus && !is_typing,
        _ => !is_typing || is_chord(modifiers) || (Key::F1..=Key::F12).contains(&key),
    }
}
