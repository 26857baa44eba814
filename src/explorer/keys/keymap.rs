//! Which keys each command has: the usual ones, unless the user has chosen others.

use super::commands::Command;
use super::table::{MenuItem, item_of, menu_items};
use egui::{Key, KeyboardShortcut, Modifiers};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const IS_MAC: bool = cfg!(target_os = "macos");

/// Keys as text, by command.
type StoredKeys = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredKeys", into = "StoredKeys")]
pub struct Keymap {
    /// No key is there twice.
    bindings: Vec<(KeyboardShortcut, Command)>,
}

impl Default for Keymap {
    fn default() -> Self {
        Self::usual(IS_MAC)
    }
}

impl Keymap {
    pub fn usual(is_mac: bool) -> Self {
        let of_item = |item: &'static MenuItem| {
            let texts = item.usual_keys.split_whitespace();
            let texts =
                texts.map(|text| if is_mac { text.trim_start_matches("mac:") } else { text });
            let texts = texts.filter(|text| !text.starts_with("mac:"));
            texts.map(|text| (parse(text).expect("a test reads the table"), item.command))
        };
        Self { bindings: menu_items().flat_map(of_item).collect() }
    }

    pub fn bindings(&self) -> &[(KeyboardShortcut, Command)] {
        &self.bindings
    }

    pub fn keys_of(&self, command: Command) -> Vec<KeyboardShortcut> {
        self.bindings.iter().filter(|(_, bound)| *bound == command).map(|&(keys, _)| keys).collect()
    }

    /// Gives a command these keys alone, and returns the commands that it took them from.
    pub fn bind(&mut self, command: Command, keys: &[KeyboardShortcut]) -> Vec<Command> {
        self.bindings.retain(|(_, bound)| *bound != command);
        let taken = self.bindings.extract_if(.., |(bound, _)| keys.contains(bound));
        let losers = taken.map(|(_, loser)| loser).collect();
        self.bindings.extend(keys.iter().map(|&keys| (keys, command)));
        losers
    }

    /// `key` is what the layout makes of the key that lies at `position` on a US keyboard.
    pub fn command_of(&self, key: Key, position: Option<Key>, held: Modifiers) -> Option<Command> {
        // On some layouts the digits' keys type other characters, which Ctrl does not mean.
        let digit = position.filter(|key| (Key::Num0..=Key::Num9).contains(key));
        let order = if held.command { [digit, Some(key)] } else { [Some(key), digit] };
        order.into_iter().flatten().find_map(|key| self.nearest(key, held))
    }

    /// Shift and Alt are ignored where no binding has them, since some layouts need them to type a
    /// digit or a bracket.
    fn nearest(&self, key: Key, held: Modifiers) -> Option<Command> {
        let matches = |(keys, _): &&(KeyboardShortcut, Command)| {
            keys.logical_key == key && held.matches_logically(keys.modifiers)
        };
        let modifier_count =
            |own: Modifiers| [own.shift, own.alt, own.ctrl].map(u8::from).iter().sum::<u8>();
        let matching = self.bindings.iter().filter(matches);
        matching.max_by_key(|(keys, _)| modifier_count(keys.modifiers)).map(|&(_, command)| command)
    }

    /// The first key of a command, as this system names it; empty if it has none.
    pub fn shortcut(&self, command: Command) -> String {
        self.keys_of(command).into_iter().next().map(spell).unwrap_or_default()
    }

    /// A command's first key for a hint, or else its name.
    pub fn name_of(&self, command: Command) -> String {
        match item_of(command) {
            Some(item) if self.keys_of(command).is_empty() => format!("“{}”", item.name),
            _ => self.shortcut(command),
        }
    }
}

impl TryFrom<StoredKeys> for Keymap {
    type Error = String;

    fn try_from(stored: StoredKeys) -> Result<Self, String> {
        let mut keymap = Self::default();
        let mut taken = Vec::new();
        for (id, texts) in &stored {
            let item = menu_items().find(|item| item.id == *id);
            let item = item.ok_or_else(|| format!("there is no command {id:?}"))?;
            let first = taken.len();
            for text in texts {
                let keys = parse(text).ok_or_else(|| format!("{text:?} is not a key"))?;
                if taken.contains(&keys) {
                    return Err(format!("{text:?} is bound twice"));
                }
                taken.push(keys);
            }
            keymap.bind(item.command, &taken[first..]);
        }
        Ok(keymap)
    }
}

/// Only what differs from the usual keys is stored, so that a later release's new ones arrive.
impl From<Keymap> for StoredKeys {
    fn from(keymap: Keymap) -> Self {
        let usual = Keymap::default();
        let text = |keys: KeyboardShortcut| held_keys(keys.modifiers) + keys.logical_key.name();
        let own = |item: &MenuItem| {
            let keys = keymap.keys_of(item.command);
            (keys != usual.keys_of(item.command))
                .then(|| (item.id.clone(), keys.into_iter().map(text).collect()))
        };
        menu_items().filter_map(own).collect()
    }
}

/// Ctrl and Cmd both mean the system's usual modifier. Control means the key of that name on macOS.
fn parse(text: &str) -> Option<KeyboardShortcut> {
    let mut held = Modifiers::NONE;
    let mut rest = text.trim();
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

/// A shortcut as this system names it.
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
    names.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect()
}
