//! What the user has chosen, and the work that they have started.

use super::Wake;
use super::autosave::{Autosave, Saved};
use super::bookmarks::Bookmarks;
use super::canvas::{Goal, Phase, Placement, Report, ShownSamples};
use super::colour_edits::ColourEdits;
use super::exports::Exports;
use super::jobs::Jobs;
use super::keys::{Action, Held, Panel};
use super::layout::Layout;
use super::morphing::Morphing;
use super::navigation::{Navigator, Place, Stop};
use super::notices::Notices;
use super::opening::Entries;
use super::settings::{RenderingSettings, Settings};
use crate::colour::Colouring;
use crate::formats::{Location, Opened};
use crate::library::{Arrival, Library};
use crate::render::{Choices, Hardware, Request};
use crate::view::{Frame, Size, View};
use std::cell::RefCell;
use std::rc::Rc;

/// After a jump, the old picture stays only if it shows the new view at least this sharply.
const RECOGNISABLE: f64 = 8.0;

pub struct Start {
    /// `None` is the last view, or the whole set for a new user.
    pub location: Option<Location>,
    /// For this run, in place of the remembered ones.
    pub choices: Option<Choices>,
    pub library: Library,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quitting {
    No,
    /// Exports are unfinished, and the user is being asked.
    Asking,
    AfterExports,
    Now,
}

/// What was last handed over to be saved.
struct Remembered {
    location: Option<Location>,
    rendering: RenderingSettings,
    /// `None` if the file is damaged, and must be left alone.
    settings: Option<Settings>,
}

pub struct Session {
    pub navigator: Navigator,
    pub choices: Choices,
    pub antialias: bool,
    pub settings: Settings,
    pub layout: Layout,
    /// Of the frame, in physical pixels.
    pub size: Size,
    /// Where the pointer last was over the picture, or where keys have put it since.
    pub cursor: Option<Place>,
    pub is_cursor_keyed: bool,
    pub morphing: Morphing,
    /// Whether the key that previews a morph is down.
    pub is_previewing: bool,
    /// The command that the next key will be bound to.
    pub rebinding: Option<Action>,
    /// Until the menu bar has opened.
    pub wants_menu: bool,
    pub quitting: Quitting,
    pub exports: Exports,
    pub panel: Option<Panel>,
    pub panels_hidden: bool,
    pub report: Report,
    pub notices: Notices,
    pub bookmarks: Bookmarks,
    pub colour_edits: ColourEdits,
    pub library: Library,
    pub jobs: Jobs,
    pub entries: Option<Rc<Entries>>,
    /// A location whose scale is ambiguous, until the Go to panel takes it to show.
    pub unconfirmed: Option<Opened>,
    pub hardware: Hardware,
    pub(super) shown_samples: ShownSamples,
    pub wake: Wake,
    /// The request on which Esc stopped the work.
    stopped_on: Option<Request>,
    epoch: u64,
    autosave: Autosave,
    remembered: Remembered,
}

impl Session {
    pub(super) fn new(
        start: Start,
        hardware: Hardware,
        shown_samples: ShownSamples,
        wake: Wake,
    ) -> Self {
        let mut notices = Notices::default();
        let stored = Settings::load(&start.library).inspect_err(|error| {
            notices.warn(format!(
                "The usual settings serve, and none will be saved until this file is mended or \
                 removed: {error}"
            ));
        });
        let settings = stored.as_ref().cloned().unwrap_or_default();
        let known = start.location.map_or_else(|| start.library.last_view(), |it| Ok(Some(it)));
        let is_new_user = matches!(known, Ok(None));
        if is_new_user {
            let [fly, help] = [Action::Held(Held::FlyIn), Action::Toggle(Panel::Help)]
                .map(|action| settings.keys.name_of(action));
            notices.announce(format!(
                "Turn the wheel to zoom, drag to pan, hold {fly} to fly. {help} shows all keys"
            ));
        }
        let location = known.unwrap_or_else(|error| {
            notices.warn(format!("The last view could not be restored: {error}"));
            None
        });
        let (visits, damaged) = start.library.history();
        if let Some(first) = damaged.first() {
            notices.warn(format!(
                "Damaged places left out of the history: {}. {first}",
                damaged.len()
            ));
        }
        let exports = Exports::new(&start.library, &mut notices);
        let unfinished = (!exports.entries.is_empty()).then_some(Panel::Exports);
        let choices = start.choices.unwrap_or(settings.rendering.choices());
        let rendering = RenderingSettings::of(choices, settings.rendering.antialias);
        Self {
            navigator: Navigator::new(Stop::of(location.unwrap_or(View::home().into())), visits),
            choices,
            antialias: rendering.antialias,
            layout: Layout::default(),
            is_cursor_keyed: false,
            morphing: Morphing::default(),
            is_previewing: false,
            rebinding: None,
            wants_menu: false,
            quitting: Quitting::No,
            exports,
            size: Size { width: 1, height: 1 },
            cursor: None,
            panel: unfinished.or(settings.panels.open).or(is_new_user.then_some(Panel::Bookmarks)),
            settings,
            panels_hidden: false,
            report: Report::default(),
            bookmarks: Bookmarks::new(start.library.clone(), &mut notices),
            notices,
            colour_edits: ColourEdits::default(),
            library: start.library.clone(),
            jobs: Jobs::default(),
            entries: None,
            unconfirmed: None,
            hardware,
            shown_samples,
            autosave: Autosave::new(start.library, wake.clone()),
            wake,
            stopped_on: None,
            epoch: 0,
            remembered: Remembered { location: None, rendering, settings: stored.ok() },
        }
    }

    /// For a hint.
    pub fn key(&self, action: Action) -> String {
        self.settings.keys.name_of(action)
    }

    pub fn can_save_settings(&self) -> bool {
        self.remembered.settings.is_some()
    }

    pub(super) fn lay_out(&mut self, context: &egui::Context) {
        let (window, scale) = (context.viewport_rect(), context.pixels_per_point());
        let panel = self.panel.map(|_| self.settings.panels);
        self.layout = Layout::new(window, scale, !self.panels_hidden, panel);
        self.size = self.layout.size;
        self.rebinding.take_if(|_| self.panel != Some(Panel::Help));
    }

    pub fn view(&self) -> &View {
        self.navigator.view()
    }

    pub fn frame(&self) -> Frame {
        Frame { view: self.view().clone(), size: self.size }
    }

    /// The frame as it is shown at this moment of an animation.
    pub fn screen(&self) -> Frame {
        Frame { view: self.navigator.shown(), size: self.size }
    }

    pub fn colouring(&self) -> Colouring {
        self.navigator.stop().colouring.borrow().clone()
    }

    /// With no step to undo.
    pub(super) fn store_colouring(&mut self, colouring: Colouring) {
        self.navigator.stop().colouring.replace(colouring);
    }

    pub fn location(&self) -> Location {
        let Stop { view, iterations, .. } = self.navigator.stop().clone();
        Location { view, iterations, colouring: Some(self.colouring()) }
    }

    /// The limit in force, once it is known.
    pub fn iterations(&self) -> Option<u64> {
        let planned = self.report.plan.as_ref().map(|plan| plan.task.iterations);
        self.navigator.stop().iterations.or(planned)
    }

    /// The cursor, or else the middle.
    pub fn focus(&self) -> Place {
        self.cursor.unwrap_or_default()
    }

    /// A location without a colouring keeps the present one.
    pub fn jump(&mut self, location: Location) {
        let Location { view, iterations, colouring } = location;
        let kept = || self.navigator.stop().colouring.clone();
        let colouring = colouring.map_or_else(kept, |own| Rc::new(RefCell::new(own)));
        self.leap(|navigator| {
            navigator.go(Stop { view, iterations, colouring }, Arrival::Jump, None)
        });
    }

    /// Makes a move that may land anywhere.
    pub fn leap<T>(&mut self, step: impl FnOnce(&mut Navigator) -> T) -> T {
        let before = self.frame();
        let outcome = step(&mut self.navigator);
        if Placement::of(&before, &self.frame()).is_none_or(|old| old.magnification > RECOGNISABLE)
        {
            self.redraw();
            self.drop_keyed_cursor();
        }
        outcome
    }

    pub(super) fn drop_keyed_cursor(&mut self) {
        self.cursor.take_if(|_| std::mem::take(&mut self.is_cursor_keyed));
    }

    pub fn redraw(&mut self) {
        self.epoch += 1;
        self.stopped_on = None;
    }

    pub fn stop_drawing(&mut self) {
        self.navigator.halt();
        self.stopped_on = Some(self.request());
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped_on.is_some()
    }

    pub fn is_drawing(&self) -> bool {
        self.report.phase != Phase::Finished && self.report.failure.is_none() && !self.is_stopped()
    }

    pub fn request(&self) -> Request {
        Request {
            iterations: self.navigator.stop().iterations,
            detail: self.navigator.stop().colouring.borrow().needs_detail(),
            tracing: self.navigator.stop().colouring.borrow().tracing(),
            choices: self.choices,
            ..Request::new(self.frame())
        }
    }

    pub(super) fn goal(&mut self) -> Goal {
        let (mut request, motion) = (self.request(), self.navigator.motion());
        self.stopped_on.take_if(|stopped_on| *stopped_on != request);
        // Otherwise the work goes straight to where an animation will end.
        if motion.is_some() {
            request.frame = self.screen();
        }
        Goal {
            request,
            colouring: self.colouring(),
            motion,
            cycle: self.colour_edits.cycle,
            // Antialiasing averages colours, which a cycle changes at once.
            antialias: self.antialias && self.colour_edits.cycle.is_none(),
            stopped: self.is_stopped(),
            epoch: self.epoch,
        }
    }

    /// Saves what has changed.
    pub(super) fn remember(&mut self) {
        if self.navigator.is_at_rest() {
            self.navigator.record();
        }
        for (id, visit) in self.navigator.history.take_unsaved() {
            self.autosave.offer(Saved::Visit(id), move |it| it.save_visit(id, visit.as_ref()));
        }
        let location = self.location();
        if self.remembered.location.as_ref() != Some(&location) {
            self.remembered.location = Some(location.clone());
            self.autosave.offer(Saved::LastView, move |it| it.save_last_view(&location));
        }
        // Flags are for one run, so only a choice that is made in the window is kept.
        let rendering = RenderingSettings::of(self.choices, self.antialias);
        let before = std::mem::replace(&mut self.remembered.rendering, rendering);
        if before.choices() != self.choices {
            self.settings.rendering = rendering;
        }
        self.settings.rendering.antialias = self.antialias;
        self.settings.panels.open = self.panel.filter(|panel| panel.is_remembered());
        if let Some(saved) = self.remembered.settings.as_mut().filter(|it| **it != self.settings) {
            let settings = self.settings.clone();
            saved.clone_from(&settings);
            self.autosave.offer(Saved::Settings, move |it| settings.save(it));
        }
        if let Some(failure) = self.autosave.failure() {
            self.notices.warn(failure);
        }
    }
}

impl Drop for Session {
    /// Even a view that had not yet rested gets its place in the history.
    fn drop(&mut self) {
        self.navigator.record();
        self.remember();
    }
}
