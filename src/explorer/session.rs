//! What the user has chosen, and the work that they have started.

use super::Wake;
use super::autosave::Autosave;
use super::bookmarks::Bookmarks;
use super::canvas::{Goal, Phase, Placement, Report, ShownSamples};
use super::jobs::Jobs;
use super::keys::{Action, Held, Panel, name_of};
use super::navigation::{Navigator, Place, Stop};
use super::notices::Notices;
use super::opening::Entries;
use crate::colour::Colouring;
use crate::formats::{Location, Opened};
use crate::library::Library;
use crate::render::{Choices, Hardware, Request};
use crate::view::{Frame, Size, View};
use std::cell::RefCell;

use std::rc::Rc;

/// After a jump, the old picture stays only if it shows the new view at least this sharply.
const RECOGNISABLE: f64 = 8.0;

pub struct Start {
    /// `None` is the last view, or the whole set for a new user.
    pub location: Option<Location>,
    pub choices: Choices,
    pub library: Library,
}

pub struct Session {
    pub navigator: Navigator,
    pub choices: Choices,
    pub antialias: bool,
    /// Of the window, in physical pixels.
    pub size: Size,
    /// Where the pointer last was over the picture.
    pub cursor: Option<Place>,
    pub panel: Option<Panel>,
    pub panels_hidden: bool,
    pub report: Report,
    pub notices: Notices,
    pub bookmarks: Bookmarks,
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
}

impl Session {
    pub(super) fn new(
        start: Start,
        hardware: Hardware,
        shown_samples: ShownSamples,
        wake: Wake,
    ) -> Self {
        let mut notices = Notices::default();
        let known = start.location.map_or_else(|| start.library.last_view(), |it| Ok(Some(it)));
        let is_new_user = matches!(known, Ok(None));
        if is_new_user {
            let [fly, help] = [Action::Held(Held::FlyIn), Action::Toggle(Panel::Help)].map(name_of);
            notices.announce(format!(
                "Turn the wheel to zoom, drag to pan, hold {fly} to fly. {help} shows all keys"
            ));
        }
        let location = known.unwrap_or_else(|error| {
            notices.warn(format!("The last view could not be restored: {error}"));
            None
        });
        let Location { view, iterations, colouring } = location.unwrap_or(View::home().into());
        let colouring = Rc::new(RefCell::new(colouring.unwrap_or_default()));
        Self {
            navigator: Navigator::new(Stop { view, iterations, colouring }),
            choices: start.choices,
            antialias: true,
            size: Size { width: 1, height: 1 },
            cursor: None,
            panel: is_new_user.then_some(Panel::Bookmarks),
            panels_hidden: false,
            report: Report::default(),
            bookmarks: Bookmarks::new(start.library.clone(), &mut notices),
            notices,
            jobs: Jobs::default(),
            entries: None,
            unconfirmed: None,
            hardware,
            shown_samples,
            autosave: Autosave::new(start.library, wake.clone()),
            wake,
            stopped_on: None,
            epoch: 0,
        }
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

    pub fn set_colouring(&mut self, colouring: Colouring) {
        self.navigator.stop().colouring.replace(colouring);
    }

    /// As [`Self::set_colouring`], but in a step that can be undone.
    pub fn replace_colouring(&mut self, colouring: Colouring) {
        self.jump(Location { colouring: Some(colouring), ..self.location() });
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
        self.leap(|navigator| navigator.go(Stop { view, iterations, colouring }));
    }

    /// Makes a move that may land anywhere.
    pub fn leap<T>(&mut self, step: impl FnOnce(&mut Navigator) -> T) -> T {
        let before = self.frame();
        let outcome = step(&mut self.navigator);
        if Placement::of(&before, &self.frame()).is_none_or(|old| old.magnification > RECOGNISABLE)
        {
            self.redraw();
        }
        outcome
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
            antialias: self.antialias,
            stopped: self.is_stopped(),
            epoch: self.epoch,
        }
    }

    pub(super) fn remember(&mut self) {
        if let Some(error) = self.autosave.offer(self.location()) {
            self.notices.warn(format!("This view will not return after a restart: {error}"));
        }
    }
}
