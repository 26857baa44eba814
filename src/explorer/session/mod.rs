//! What the user has chosen, and the work that they have started.
//!
//! The session is made of parts that each have one job and private fields. Panels read them through
//! `&Session`, and change them only by returning an `Action` for [`Session::apply`].

mod apply;
mod colours;
mod commands;
mod exports;
mod files;
mod frames;
mod julia;
mod library;
mod morphing;
mod movements;
mod snapshots;

use super::canvas::ShownSamples;
use super::colour_edits::ColourEdits;
use super::drawing::Drawing;
use super::exports::ExportQueue;
use super::julia::JuliaInset;
use super::keys::{Command, Panel};
use super::layout::WindowLayout;
use super::morphing::{Finder, MorphPreview};
use super::navigation::{Cursor, Navigator, Place, Viewpoint};
use super::notices::Notices;
use super::persistence::Persistence;
use super::readout::Readout;
use super::settings::Settings;
use super::tour::Tour;
use super::user_library::UserLibrary;
use super::workers::{Worker, Workers};
use super::workspace::Workspace;
use crate::colour::Colouring;
use crate::control::Control;
use crate::discover::MAX_MORPHS;
use crate::formats::Location;
use crate::library::Library;
use crate::render::{Choices, SampleRequest};
use crate::view::{Frame, Size, View};

/// What a window opens with.
#[derive(Clone)]
pub struct Start {
    /// With `None` it opens the last view, or the whole set for a new user.
    pub location: Option<Location>,
    /// These hold for this run, in place of the remembered ones.
    pub choices: Option<Choices>,
    pub library: Library,
}

pub struct Session {
    navigator: Navigator,
    cursor: Cursor,
    drawing: Drawing,
    colour_edits: ColourEdits,
    preview: MorphPreview,
    finder: Finder,
    julia: JuliaInset,
    readout: Readout,
    tour: Tour,
    library: UserLibrary,
    exports: ExportQueue,
    /// The picture that is being rendered for the clipboard.
    copying: Option<Worker<egui::ColorImage>>,
    workspace: Workspace,
    notices: Notices,
    persistence: Persistence,
    workers: Workers,
    /// The name of the graphics adapter that the canvas draws on.
    adapter: String,
}

impl Session {
    pub(super) fn new(start: Start, workers: Workers, shown_samples: ShownSamples) -> Self {
        let Start { location, choices, library } = start;
        let mut notices = Notices::default();
        let mut persistence = Persistence::new(&library, workers.wake.clone(), &mut notices);
        persistence.settings_mut().export.follow(location.as_ref().and_then(|it| it.picture));
        let settings = persistence.settings();

        let last_view = library.last_view().inspect_err(|error| {
            notices.warn(format!(
                "The last view cannot be read, so its file is left as it is: {error}"
            ));
        });
        let is_new_user = location.is_none() && matches!(last_view, Ok(None));
        let location = location.or(last_view.ok().flatten()).unwrap_or(View::home().into());
        let (visits, damaged) = library.history();
        if let Some(first) = damaged.first() {
            let count = damaged.len();
            notices.warn(format!("Damaged places left out of the history: {count}. {first}"));
        }
        let exports = ExportQueue::new(library.path("exports"), workers.clone(), &mut notices);
        let first_panels = [
            is_new_user.then_some(Panel::Bookmarks),
            settings.panels.also_open,
            settings.panels.open,
            (!exports.entries().is_empty()).then_some(Panel::Exports),
        ];
        let choices = choices.unwrap_or(settings.rendering.choices());

        let mut session = Self {
            navigator: Navigator::new(Viewpoint::of(location), visits),
            cursor: Cursor::default(),
            drawing: Drawing::new(choices, settings.rendering.antialias, shown_samples),
            colour_edits: ColourEdits::default(),
            preview: MorphPreview::default(),
            finder: Finder::default(),
            julia: JuliaInset::default(),
            readout: Readout::default(),
            tour: Tour::default(),
            library: UserLibrary::new(library, &mut notices),
            exports,
            copying: None,
            workspace: Workspace::default(),
            notices,
            persistence,
            adapter: workers.hardware.gpu().map(|gpu| gpu.name().into()).unwrap_or_default(),
            workers,
        };
        first_panels.into_iter().flatten().for_each(|panel| session.open_panel(panel));
        if is_new_user {
            session.tour.start();
        }
        session
    }

    pub fn navigator(&self) -> &Navigator {
        &self.navigator
    }

    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    pub fn drawing(&self) -> &Drawing {
        &self.drawing
    }

    pub fn colour_edits(&self) -> &ColourEdits {
        &self.colour_edits
    }

    pub fn preview(&self) -> &MorphPreview {
        &self.preview
    }

    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    pub fn julia(&self) -> &JuliaInset {
        &self.julia
    }

    pub fn readout(&self) -> &Readout {
        &self.readout
    }

    pub fn tour(&self) -> &Tour {
        &self.tour
    }

    pub fn library(&self) -> &UserLibrary {
        &self.library
    }

    pub fn exports(&self) -> &ExportQueue {
        &self.exports
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn notices(&self) -> &Notices {
        &self.notices
    }

    pub fn workers(&self) -> &Workers {
        &self.workers
    }

    pub fn settings(&self) -> &Settings {
        self.persistence.settings()
    }

    pub fn can_save_settings(&self) -> bool {
        self.persistence.can_save_settings()
    }

    /// The name of a command's key, for a hint.
    pub fn key(&self, command: Command) -> String {
        self.settings().keys.name_of(command)
    }

    /// The panel that was opened last.
    pub fn panel(&self) -> Option<Panel> {
        self.workspace.panel()
    }

    pub fn layout(&self) -> &WindowLayout {
        self.workspace.layout()
    }

    pub fn view(&self) -> &View {
        self.navigator.view()
    }

    pub fn frame(&self) -> Frame {
        Frame { view: self.view().clone(), size: self.layout().size }
    }

    /// The frame as it is shown at this moment of an animation.
    pub fn screen(&self) -> Frame {
        Frame { view: self.navigator.shown(), size: self.layout().size }
    }

    pub fn colouring(&self) -> Colouring {
        self.navigator.viewpoint().colouring()
    }

    pub fn location(&self) -> Location {
        self.navigator.viewpoint().location()
    }

    /// The location for a picture of `size` that looks as the window does. A frame of another shape
    /// would have another fit, so it gets the window's. It also gets a limit that was raised at
    /// rest.
    pub fn location_for(&self, size: Size) -> Location {
        let frame = self.frame();
        let area = |one: Size, other: Size| u64::from(one.width) * u64::from(other.height);
        let is_other_shape = area(size, frame.size) != area(frame.size, size);
        let colouring = match self.drawing.report().scale.as_ref().filter(|_| is_other_shape) {
            Some(scale) => self.colouring().locked_to_view(scale, &frame),
            None => self.colouring(),
        };
        let iterations = self.fixed_limit().or(self.drawing.decisive_limit());
        Location { view: frame.view, iterations, colouring: Some(colouring), picture: None }
    }

    /// The iteration limit that the user has set, or `None` if it is automatic.
    pub fn fixed_limit(&self) -> Option<u64> {
        self.navigator.viewpoint().iterations
    }

    /// The iteration limit in force, once it is known.
    pub fn iterations(&self) -> Option<u64> {
        self.fixed_limit().or(self.drawing.planned_limit())
    }

    /// The cursor, or else the middle.
    pub fn focus(&self) -> Place {
        self.cursor.place().unwrap_or_default()
    }

    /// The morphs that the picture shows: those kept, and one at the cursor while its key is down.
    pub fn previewed_morphs(&self) -> Vec<Place> {
        let at_cursor =
            self.preview.is_key_down().then(|| self.preview.lens().in_preview(self.focus()));
        self.preview.kept().iter().copied().chain(at_cursor).take(MAX_MORPHS).collect()
    }

    /// The name and the control of each job that runs, but for an export.
    pub fn brief_jobs(&self) -> Vec<(&str, &Control)> {
        let named = |name, control: Option<_>| Some((name, control?));
        let jobs = [
            self.finder.search(),
            named("Marking minibrots", self.preview.marking()),
            named("Verifying", self.drawing.verification()),
            named("Copying the picture", self.copying.as_ref().map(Worker::control)),
            named("Copying bookmarks", self.library.transfer()),
            named("Saving the recipe", self.library.new_recipe()),
        ];
        jobs.into_iter().flatten().collect()
    }

    pub fn has_jobs(&self) -> bool {
        !self.brief_jobs().is_empty() || self.exports.due() > 0
    }

    fn request(&self) -> SampleRequest {
        let colouring = self.colouring();
        SampleRequest {
            iterations: self.fixed_limit(),
            detail: colouring.needs_detail(),
            tracing: colouring.tracing(),
            choices: self.drawing.choices(),
            ..SampleRequest::new(self.frame())
        }
    }
}

impl Drop for Session {
    /// Even a view that had not yet rested gets its place in the history.
    fn drop(&mut self) {
        self.navigator.record();
        self.save_changes();
    }
}
