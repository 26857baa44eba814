//! What each key does.

mod bookmarks;
mod exports;
mod morphing;
mod moving;
mod window;

use super::jobs::Job;
use super::keys::{Action, Panel};
use super::navigation::{History, Stop};
use super::session::{Quitting, Session};
use super::wording::{count, magnitude};
use crate::colour::{Colouring, Palette};
use crate::engine::MAX_ITERATIONS;
use crate::error::Error;
use crate::orbit::minibrot::DOUBLING;
use crate::view::View;
use egui::ViewportCommand;
use std::f64::consts::SQRT_2;

/// The side of the box that a key zooms into, as a share of the frame's.
const KEY_BOX: f64 = 0.25;
const STOP_EXPORT: &str = "Press Esc again to stop the export";

impl Session {
    pub fn perform(&mut self, action: Action, context: &egui::Context) {
        let (focus, view) = (self.focus(), self.view().clone());
        match action {
            Action::ZoomIn => self.navigator.glide(1.0, focus),
            Action::ZoomOut => self.navigator.glide(-1.0, focus),
            Action::CloseIn => self.navigator.close_in(focus, KEY_BOX),
            Action::Centre => self.navigator.centre_on(focus),
            Action::Upright => self.navigator.look_at(View { rotation: 0.0, ..view }),
            Action::Flip => self.navigator.look_at(View { flip: !view.flip, ..view }),
            Action::Home => self.jump(View::home().into()),
            Action::Undo | Action::Redo if self.is_retracing_colours(action == Action::Undo) => {
                self.retrace_colours(action == Action::Undo);
            }
            Action::Undo => {
                self.colour_edits.leave_view();
                self.retrace(History::back, "Nothing to undo");
            }
            Action::Redo => self.retrace(History::forward, "Nothing to redo"),
            Action::Stop => self.escape(),
            Action::Redraw => self.redraw(),
            Action::MoreIterations => self.change_iterations(|now| now.saturating_mul(2)),
            Action::FewerIterations => self.change_iterations(|now| now / 2),
            Action::AutomaticIterations => {
                self.navigator.limit_iterations(None);
                self.notices.say("Iterations are automatic");
            }
            Action::Antialias => {
                self.antialias = !self.antialias;
                let state = if self.antialias { "on" } else { "off" };
                self.notices.say(format!("Antialiasing is {state}"));
            }
            Action::Verify => self.verify(),
            Action::Recall(slot) => self.recall_slot(slot),
            Action::Store(slot) => self.store_slot(slot),
            Action::NextBookmark => self.step_bookmark(true),
            Action::PreviousBookmark => self.step_bookmark(false),
            Action::UndoBookmark => self.undo_bookmark_change(),
            Action::KeepMorph => self.keep_morph(),
            Action::DropMorph => _ = self.morphing.kept.pop(),
            Action::CarryOutMorphs => self.carry_out_morphs(),
            Action::Mark(way) => self.step_mark(way > 0),
            Action::Discover => self.discover(),
            Action::FindMinibrot => self.find_minibrot(focus),
            Action::Morph => match self.jobs.found.clone() {
                Some(found) if self.panel == Some(Panel::Minibrot) => {
                    self.approach(found, DOUBLING)
                }
                _ => self.morph(focus, None),
            },
            Action::NextLook => self.next_look(),
            Action::NextPalette => self.next_palette(),
            Action::MoreDensity => self.scale_density(SQRT_2),
            Action::LessDensity => self.scale_density(SQRT_2.recip()),
            Action::Copy => {
                context.copy_text(self.location().to_toml());
                self.notices.say("Copied the location");
            }
            Action::Toggle(panel) if self.panel == Some(panel) && !self.panels_hidden => {
                self.panel = None;
            }
            Action::Toggle(panel) => self.open_panel(panel),
            Action::HidePanels => {
                self.panels_hidden = !self.panels_hidden;
                self.panel = None;
            }
            Action::FullScreen => {
                let full = context.input(|input| input.viewport().fullscreen).unwrap_or_default();
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!full));
            }
            Action::Minimise => context.send_viewport_cmd(ViewportCommand::Minimized(true)),
            Action::OpenMenu => (self.wants_menu, self.panels_hidden) = (true, false),
            Action::SwitchFocus => context.memory_mut(|memory| match memory.focused() {
                Some(widget) => memory.surrender_focus(widget),
                None => memory.move_focus(egui::FocusDirection::Next),
            }),
            Action::Scale(steps) => self.scale_interface(steps),
            Action::Quit => self.ask_to_quit(),
            Action::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::Held(effect) => self.nudge(effect),
        }
    }

    pub fn open_panel(&mut self, panel: Panel) {
        if panel == Panel::Bookmarks {
            self.bookmarks.refresh(&mut self.notices);
        }
        (self.panel, self.panels_hidden) = (Some(panel), false);
    }

    pub fn verify(&mut self) {
        let shown = self.shown_samples.clone();
        self.jobs.verification = Some(Job::spawn(&self.wake, move |control| {
            let (frame, verdict) = shown.verify(control)?;
            // The user may have moved on by now.
            let zoom = magnitude(frame.view.zoom.to_wide());
            Ok((format!("At zoom {zoom}, verification {verdict}"), verdict.passed()))
        }));
    }

    pub(super) fn collect_finished_work(&mut self) {
        match Job::collect(&mut self.jobs.verification, &mut self.notices) {
            None => {}
            Some(Ok(outcome)) => self.notices.conclude(outcome),
            Some(Err(Error::Cancelled)) => self.notices.say("Verification stopped"),
            Some(Err(error)) => self.notices.warn(error),
        }
        self.collect_findings();
        self.collect_transfer();
        self.advance_exports();
    }

    fn retrace(&mut self, step: fn(&mut History) -> Option<Stop>, otherwise: &str) {
        if !self.leap(|navigator| navigator.retrace(step)) {
            self.notices.say(otherwise);
        }
    }

    /// Ends the nearest thing first, so that a stray key cannot end a long export.
    fn escape(&mut self) {
        if self.quitting == Quitting::Asking {
            self.quitting = Quitting::No;
        } else if self.jobs.brief().next().is_some() {
            self.jobs.brief().for_each(|(_, control)| control.cancel());
        } else if self.panel.take().is_some() {
        } else if !self.morphing.is_empty() || self.is_cursor_keyed {
            self.clear_morphing();
            self.drop_keyed_cursor();
        } else if self.is_drawing() {
            self.stop_drawing();
            self.notices.say(format!("Stopped. Any move or {} goes on", self.key(Action::Redraw)));
        } else if let Some(export) = &self.jobs.export {
            match self.notices.current().iter().any(|notice| notice.text == STOP_EXPORT) {
                true => export.control.cancel(),
                false => self.notices.say(STOP_EXPORT),
            }
        }
    }

    fn change_iterations(&mut self, change: fn(u64) -> u64) {
        let Some(now) = self.iterations() else {
            return self.notices.say("The automatic limit is still being chosen");
        };
        let limit = change(now).clamp(1, MAX_ITERATIONS);
        self.navigator.limit_iterations(Some(limit));
        let key = self.key(Action::AutomaticIterations);
        self.notices.say(format!("{} iterations. {key} makes them automatic", count(limit)));
    }

    fn scale_density(&mut self, factor: f64) {
        let old = self.colouring();
        let density = old.density * factor;
        if let Ok(colouring) = (Colouring { density, ..old }).checked() {
            self.set_colouring(colouring);
            self.notices.say(format!("Colour density {density:.2}"));
        }
    }

    fn next_palette(&mut self) {
        let colouring = self.colouring();
        let is_current = |name: &&str| Palette::named(name).as_ref() == Some(colouring.palette());
        let mut later = Palette::names().skip_while(|name| !is_current(name)).skip(1);
        let name = later.next().or(Palette::names().next()).unwrap_or_default();
        self.choose_palette(Palette::named(name).unwrap_or_default());
        self.notices.say(format!("Palette: {name}"));
    }
}
