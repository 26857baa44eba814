//! Which keys each command has: the usual ones, unless the user has chosen others.

use super::actions::Action;
use super::table::{Command, commands};
use egui::{Key, KeyboardShortcut, Modifiers};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const IS_MAC: bool = cfg!(target_os = "macos");

/// Keys as text, by command.
type Stored = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Keymap {
    /// No key is there twice.
    bindings: Vec<(KeyboardShortcut, Action)>,
}

impl Default for Keymap {
    fn default() -> Self {
        Self::usual(IS_MAC)
    }
}

impl Keymap {
    pub fn usual(is_mac: bool) -> Self {
        let of_command = |command: &'static Command| {
            let texts = command.usual_keys.split_whitespace();
            let texts =
                texts.map(|text| if is_mac { text.trim_start_matches("mac:") } else { text });
            let texts = texts.filter(|text| !text.starts_with("mac:"));
            texts.map(|text| (parse(text).expect("a test reads the table"), command.action))
        };
        Self { bindings: commands().flat_map(of_command).collect() }
    }

    pub fn bindings(&self) -> &[(KeyboardShortcut, Action)] {
        &self.bindings
    }

    pub fn keys_of(&self, action: Action) -> Vec<KeyboardShortcut> {
        self.bindings.iter().filter(|it| it.1 == action).map(|it| it.0).collect()
    }

    /// Gives an action these keys alone, and returns the actions that it took them from.
    pub fn bind(&mut self, action: Action, keys: &[KeyboardShortcut]) -> Vec<Action> {
        self.bindings.retain(|it| it.1 != action);
        let losers =
            self.bindings.extract_if(.., |it| keys.contains(&it.0)).map(|it| it.1).collect();
        self.bindings.extend(keys.iter().map(|&keys| (keys, action)));
        losers
    }

    /// `key` is what the layout makes of the key that lies at `position` on a US keyboard.
    pub fn action_of(&self, key: Key, position: Option<Key>, held: Modifiers) -> Option<Action> {
        // On some layouts the digits' keys type other characters, which Ctrl does not mean.
        let digit = position.filter(|key| (Key::Num0..=Key::Num9).contains(key));
        let order = if held.command { [digit, Some(key)] } else { [Some(key), digit] };
        order.into_iter().flatten().find_map(|key| self.nearest(key, held))
    }

    /// Shift and Alt are ignored where no binding has them, since some layouts need them to type a
    /// digit or a bracket.
    fn nearest(&self, key: Key, held: Modifiers) -> Option<Action> {
        let matches = |(keys, _): &&(KeyboardShortcut, Action)| {
            keys.logical_key == key && held.matches_logically(keys.modifiers)
        };
        let needs = |it: Modifiers| [it.shift, it.alt, it.ctrl].map(u8::from).iter().sum::<u8>();
        self.bindings.iter().filter(matches).max_by_key(|it| needs(it.0.modifiers)).map(|it| it.1)
    }

    /// The first key of an action, as this system names it; empty if it has none.
    pub fn shortcut(&self, action: Action) -> String {
        self.keys_of(action).into_iter().next().map(spell).unwrap_or_default()
    }

    /// For a hint: the first key, or else the command's name.
    pub fn name_of(&self, action: Action) -> String {
        match commands().find(|command| command.action == action) {
            Some(command) if self.keys_of(action).is_empty() => format!("“{}”", command.name),
            _ => self.shortcut(action),
        }
    }
}

impl TryFrom<Stored> for Keymap {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let (mut keymap, mut taken) = (Self::default(), Vec::new());
        for (id, texts) in &stored {
            let command = commands().find(|command| command.id == *id);
            let command = command.ok_or_else(|| format!("there is no command {id:?}"))?;
            let first = taken.len();
            for text in texts {
                let keys = parse(text).ok_or_else(|| format!("{text:?} is not a key"))?;
                if taken.contains(&keys) {
                    return Err(format!("{text:?} is bound twice"));
                }
                taken.push(keys);
            }
            keymap.bind(command.action, &taken[first..]);
        }
        Ok(keymap)
    }
}

/// Only what differs from the usual keys, so that a later release's new ones arrive.
impl From<Keymap> for Stored {
    fn from(keymap: Keymap) -> Self {
        let usual = Keymap::default();
        let text = |keys: KeyboardShortcut| held_keys(keys.modifiers) + keys.logical_key.name();
        let own = |command: &Command| {
            let keys = keymap.keys_of(command.action);
            (keys != usual.keys_of(command.action))
                .then(|| (command.id.clone(), keys.into_iter().map(text).collect()))
        };
        commands().filter_map(own).collect()
    }
}

/// Ctrl and Cmd both mean the system's usual one. Control is macOS's other.
fn parse(text: &str) -> Option<KeyboardShortcut> {
    let (mut held, mut rest) = (Modifiers::NONE, text.trim());
    while let Some((name, after)) = rest.split_once('+').filter(|(name, _)| !name.is_empty()) {
        held |= match name.trim().to_ascii_lowercase().as_str() {
            "ctrl" | "cmd" => Modifiers::COMMAND,
            "control" => Modifiers::CTRL,
            "alt" | "option" => Modifiers::ALT,
            "shift" => Modifiers::SHIFT,
            _ => return None,
        };
        rest = after.trim();
    }
    let in_any_case = || Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(rest));
    Some(KeyboardShortcut::new(held, Key::from_name(rest).or_else(in_any_case)?))
}

/// As this system names it.
pub fn spell(keys: KeyboardShortcut) -> String {
    let key = match keys.logical_key {
        Key::Escape => "Esc",
        Key::Comma => "comma",
        Key::Period => "full stop",
        key @ (Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown) => key.name(),
        key => key.symbol_or_name(),
    };
    held_keys(keys.modifiers) + key
}

fn held_keys(held: Modifiers) -> String {
    let names = [
        (held.ctrl, "Control+"),
        (held.command, if IS_MAC { "Cmd+" } else { "Ctrl+" }),
        (held.alt, if IS_MAC { "Option+" } else { "Alt+" }),
        (held.shift, "Shift+"),
    ];
    names.into_iter().filter(|it| it.0).map(|it| it.1).collect()
}
