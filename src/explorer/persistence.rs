//! The settings, and the saving of whatever should return at the next start.

use super::autosave::{Autosave, SavedFile};
use super::navigation::Navigator;
use super::notices::Notices;
use super::settings::Settings;
use super::workers::Wake;
use crate::formats::Location;
use crate::library::Library;

pub struct Persistence {
    settings: Settings,
    /// The settings that were last handed over to be saved, or `None` if their file is damaged.
    saved_settings: Option<Settings>,
    saved_location: Option<Location>,
    autosave: Autosave,
}

impl Persistence {
    pub fn new(library: &Library, wake: Wake, notices: &mut Notices) -> Self {
        let stored = Settings::load(library).inspect_err(|error| {
            notices.warn(format!(
                "The usual settings serve, and none will be saved until this file is mended or \
                 removed: {error}"
            ));
        });
        Self {
            settings: stored.as_ref().cloned().unwrap_or_default(),
            saved_settings: stored.ok(),
            saved_location: None,
            autosave: Autosave::new(library.clone(), wake),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    pub fn can_save_settings(&self) -> bool {
        self.saved_settings.is_some()
    }

    /// Hands whatever has changed to the thread that saves it, and shows that thread's failures.
    pub fn save_changes(&mut self, navigator: &mut Navigator, notices: &mut Notices) {
        for (id, visit) in navigator.take_unsaved_visits() {
            let save = move |library: &Library| library.save_visit(id, visit.as_ref());
            self.autosave.offer(SavedFile::Visit(id), save);
        }
        let location = navigator.viewpoint().location();
        if self.saved_location.as_ref() != Some(&location) {
            self.saved_location = Some(location.clone());
            let save = move |library: &Library| library.save_last_view(&location);
            self.autosave.offer(SavedFile::LastView, save);
        }
        if let Some(saved) = self.saved_settings.as_mut().filter(|saved| **saved != self.settings) {
            let settings = self.settings.clone();
            saved.clone_from(&settings);
            self.autosave.offer(SavedFile::Settings, move |library| settings.save(library));
        }
        notices.warn_of_all(self.autosave.failure());
    }
}
