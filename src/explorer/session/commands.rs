//! What each key does.

use super::Session;
use crate::engine::MAX_ITERATIONS;
use crate::explorer::actions::Movement;
use crate::explorer::colour_edits::Retrace;
use crate::explorer::keys::{Command, Dock, Held, Panel, menu_items, spell};
use crate::explorer::navigation::{Cursor, Navigator, Place};
use crate::explorer::settings::Settings;
use crate::explorer::wording::count;
use crate::explorer::workspace::Quitting;
use crate::view::{Stretch, View};
use egui::{Key, KeyboardShortcut, Modifiers, ViewportCommand};
use std::f64::consts::SQRT_2;

/// The side of the box that a key zooms into, as a share of the frame's.
const KEY_BOX: f64 = 0.25;
/// In window heights a second.
const PAN_RATE: f64 = 0.8;
/// In degrees a second.
const TURN_RATE: f64 = 60.0;
/// In half-heights a second.
const CURSOR_RATE: f64 = 0.9;
/// How long a menu holds a key for.
const NUDGE_SECONDS: f64 = 0.25;
const INTERFACE_SCALE_STEP: f64 = 0.125;
const STOP_EXPORT: &str = "Press Esc again to stop the export";

impl Session {
    pub(super) fn perform(&mut self, command: Command, context: &egui::Context) {
        let focus = self.focus();
        let view = self.view().clone();
        match command {
            Command::ZoomIn => self.make_movement(Movement::Glide(1.0, focus)),
            Command::ZoomOut => self.make_movement(Movement::Glide(-1.0, focus)),
            Command::CloseIn => self.make_movement(Movement::CloseIn(focus, KEY_BOX)),
            Command::Centre => self.make_movement(Movement::Centre(focus)),
            Command::Upright => self.navigator.look_at(View { rotation: 0.0, ..view }),
            Command::Flip => self.navigator.look_at(View { flip: !view.flip, ..view }),
            Command::Unstretch => self.navigator.look_at(View { stretch: Stretch::NONE, ..view }),
            Command::Home => self.jump(view.whole_set().into()),
            Command::Undo => self.retrace(Retrace::Undo),
            Command::Redo => self.retrace(Retrace::Redo),
            Command::Stop => self.escape(),
            Command::Redraw => self.drawing.restart(),
            Command::MoreIterations => self.change_iterations(|limit| limit.saturating_mul(2)),
            Command::FewerIterations => self.change_iterations(|limit| limit / 2),
            Command::AutomaticIterations => {
                self.navigator.limit_iterations(None);
                self.notices.say("Iterations are automatic");
            }
            Command::Antialias => {
                self.set_antialias(!self.drawing.antialias());
                let state = if self.drawing.antialias() { "on" } else { "off" };
                self.notices.say(format!("Antialiasing is {state}"));
            }
            Command::Verify => self.drawing.verify(&self.workers),
            Command::Recall(slot) => self.recall_slot(slot),
            Command::Store(slot) => self.store_slot(slot),
            Command::NextBookmark => self.step_bookmark(true),
            Command::PreviousBookmark => self.step_bookmark(false),
            Command::UndoLibraryChange => self.library.undo(&mut self.notices),
            Command::KeepMorph | Command::Held(Held::Preview) => self.keep_morph(),
            Command::DropMorph => self.preview.drop_last(),
            Command::CarryOutMorphs => self.carry_out_morphs(),
            Command::Mark(direction) => self.step_mark(direction > 0),
            Command::Discover => self.discover(),
            Command::Readout => self.persistence.settings_mut().panels.readout ^= true,
            Command::Tour if self.tour.lesson().is_some() => self.tour.end(),
            Command::Tour => self.tour.start(),
            Command::FindMinibrot => self.find_minibrot(),
            Command::Morph => self.morph(),
            Command::JuliaInset => self.toggle_julia_inset(),
            Command::EnterJulia => self.enter_or_leave_julia_set(),
            Command::NextLook => self.next_look(),
            Command::NextPalette => self.next_palette(),
            Command::MoreDensity => self.scale_density(SQRT_2),
            Command::LessDensity => self.scale_density(SQRT_2.recip()),
            Command::Copy => {
                context.copy_text(self.location().to_toml());
                self.notices.say("Copied the location");
            }
            Command::CopyPicture => self.copy_picture(),
            Command::Snapshot => self.save_snapshot(),
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Toggle(panel) if self.workspace.is_open(panel) => self.workspace.close(panel),
            Command::Toggle(panel) => self.open_panel(panel),
            Command::Studio => self.workspace.toggle_studio(),
            Command::HidePanels => self.workspace.toggle_bars(),
            Command::FullScreen => {
                let is_full = context.input(|input| input.viewport().fullscreen) == Some(true);
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
            }
            Command::Minimise => context.send_viewport_cmd(ViewportCommand::Minimized(true)),
            Command::OpenMenu => self.workspace.set_wants_menu(true),
            Command::SwitchFocus => context.memory_mut(|memory| match memory.focused() {
                Some(widget) => memory.surrender_focus(widget),
                None => memory.move_focus(egui::FocusDirection::Next),
            }),
            Command::Scale(steps) => self.scale_interface(steps),
            Command::Quit => self.ask_to_quit(),
            Command::Held(effect) => self.hold(effect, NUDGE_SECONDS),
        }
    }

    /// Whether a command that turns something on and off has it on. `None` for any other command.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        Some(match command {
            Command::Toggle(panel) if panel.dock() != Dock::Dialog => self.workspace.is_open(panel),
            Command::Flip => self.view().flip,
            Command::Antialias => self.drawing.antialias(),
            Command::AutomaticIterations => self.fixed_limit().is_none(),
            Command::Readout => self.settings().panels.readout,
            Command::Tour => self.tour.lesson().is_some(),
            Command::HidePanels => self.workspace.hides_panels(),
            _ => return None,
        })
    }

    pub(super) fn hold(&mut self, effect: Held, seconds: f64) {
        let focus = self.focus();
        let layout = *self.layout();
        let doublings = self.settings().flight_speed * seconds;
        match effect {
            Held::FlyIn => self.make_movement(Movement::Zoom(doublings, focus)),
            Held::FlyOut => self.make_movement(Movement::Zoom(-doublings, focus)),
            Held::Pan(right, down) => {
                let pixels = PAN_RATE * seconds * f64::from(layout.size.height);
                self.make_movement(Movement::Drag(
                    [right, down].map(|sign| -f64::from(sign) * pixels),
                ));
            }
            Held::Turn(sign) => self.navigator.turn(f64::from(sign) * TURN_RATE * seconds),
            Held::Cursor(right, down) => {
                let moved = |from: f64, sign: i8, reach: f64| {
                    (from + f64::from(sign) * CURSOR_RATE * seconds).clamp(-reach, reach)
                };
                self.cursor = Cursor::Keyed(Place {
                    right: moved(focus.right, right, layout.reach()),
                    up: moved(focus.up, -down, 1.0),
                });
            }
            Held::Preview => self.preview.set_key_down(true),
        }
    }

    /// Gives the pressed keys to the command that waits for them. Esc leaves it as it was, and
    /// Delete leaves it with none.
    pub(super) fn rebind(&mut self, pressed: KeyboardShortcut) {
        let KeyboardShortcut { modifiers: held, logical_key: key } = pressed;
        let command = self.workspace.rebinding();
        self.workspace.set_rebinding(None);
        let Some(command) = command.filter(|_| key != Key::Escape) else { return };
        // Away from macOS, one key is both Ctrl and the command key.
        let ctrl = held.ctrl && (held.mac_cmd || !held.command);
        let keys = KeyboardShortcut::new(Modifiers { ctrl, mac_cmd: false, ..held }, key);
        let bound = Vec::from_iter((key != Key::Delete || held.any()).then_some(keys));
        let losers = self.persistence.settings_mut().keys.bind(command, &bound);
        for item in menu_items().filter(|item| losers.contains(&item.command)) {
            self.notices.warn(format!("{} was taken from “{}”", spell(keys), item.name));
        }
    }

    /// Undo and Redo are for colours in their panel and straight after an edit, and else for moves.
    fn retrace(&mut self, direction: Retrace) {
        if self.panel() == Some(Panel::Colour)
            || self.colour_edits.has_step_in(self.view(), direction)
        {
            return self.retrace_colours(direction);
        }
        if direction == Retrace::Undo {
            self.colour_edits.leave_view();
            if !self.leap(Navigator::undo) {
                self.notices.say("Nothing to undo");
            }
        } else if !self.leap(Navigator::redo) {
            self.notices.say("Nothing to redo");
        }
    }

    /// Ends the nearest thing first, so that a stray key cannot end a long export.
    fn escape(&mut self) {
        if self.workspace.quitting() == Quitting::Asking {
            self.workspace.set_quitting(Quitting::No);
        } else if !self.brief_jobs().is_empty() {
            self.brief_jobs().iter().for_each(|(_, control)| control.cancel());
        } else if self.panel().is_some() {
            self.workspace.close_latest();
        } else if !self.preview.is_empty() || self.cursor.is_keyed() {
            self.preview.clear();
            self.drop_keyed_cursor();
        } else if self.tour.lesson().is_some() {
            self.tour.end();
        } else if self.drawing.is_busy() {
            self.stop_drawing();
            self.notices.say(format!("Stopped. Any move or {} goes on", self.key(Command::Redraw)));
        } else if let Some(export) = self.exports.running() {
            match self.notices.current().iter().any(|notice| notice.text == STOP_EXPORT) {
                true => export.cancel(),
                false => self.notices.say(STOP_EXPORT),
            }
        }
    }

    fn change_iterations(&mut self, change: fn(u64) -> u64) {
        let Some(present) = self.iterations() else {
            return self.notices.say("The automatic limit is still being chosen");
        };
        let limit = change(present).clamp(1, MAX_ITERATIONS);
        self.navigator.limit_iterations(Some(limit));
        let key = self.key(Command::AutomaticIterations);
        self.notices.say(format!("{} iterations. {key} makes them automatic", count(limit)));
    }

    fn scale_interface(&mut self, steps: i8) {
        let scale = &mut self.persistence.settings_mut().interface_scale;
        let wanted =
            if steps == 0 { 1.0 } else { *scale + INTERFACE_SCALE_STEP * f64::from(steps) };
        *scale = wanted.clamp(*Settings::SCALES.start(), *Settings::SCALES.end());
        self.notices.say(format!("Interface at {:.0}%", 100.0 * *scale));
    }
}
