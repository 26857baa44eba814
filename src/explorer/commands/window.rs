//! The commands that change the window and its keys.

use crate::explorer::keys::{commands, spell};
use crate::explorer::session::Session;
use crate::explorer::settings::Settings;
use egui::{Key, KeyboardShortcut, Modifiers};

const SCALE_STEP: f64 = 0.125;

impl Session {
    pub(super) fn scale_interface(&mut self, steps: i8) {
        let scale = &mut self.settings.interface_scale;
        let wanted = if steps == 0 { 1.0 } else { *scale + SCALE_STEP * f64::from(steps) };
        *scale = wanted.clamp(*Settings::SCALES.start(), *Settings::SCALES.end());
        self.notices.say(format!("Interface at {:.0}%", 100.0 * *scale));
    }

    /// Gives the pressed keys to the command that waits for them. Esc leaves it as it was, and
    /// Delete leaves it with none.
    pub(in crate::explorer) fn rebind(&mut self, pressed: KeyboardShortcut) {
        let KeyboardShortcut { modifiers: held, logical_key: key } = pressed;
        let Some(action) = self.rebinding.take().filter(|_| key != Key::Escape) else { return };
        // Away from macOS, one key is both Ctrl and the command key.
        let ctrl = held.ctrl && (held.mac_cmd || !held.command);
        let keys = KeyboardShortcut::new(Modifiers { ctrl, mac_cmd: false, ..held }, key);
        let bound = Vec::from_iter((key != Key::Delete || held.any()).then_some(keys));
        for loser in self.settings.keys.bind(action, &bound) {
            let names = commands().filter(|it| it.action == loser).map(|it| it.name.as_str());
            let name: String = names.collect();
            self.notices.warn(format!("{} was taken from “{name}”", spell(keys)));
        }
    }
}
