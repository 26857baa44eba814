//! The picture as the window shows it, saved or copied by one key.

use super::Session;
use crate::error::Error;
use crate::explorer::exports::Export;
use crate::export::{Channels, Still};
use crate::formats::Samples;
use crate::user_folder::pictures_folder;
use egui::ColorImage;
use std::path::{Path, PathBuf};

impl Session {
    /// Queues a PNG under the next free number, in the folder of the last export.
    pub(super) fn save_snapshot(&mut self) {
        let remembered = self.settings().export.folder.clone().filter(|folder| folder.is_dir());
        let folder = remembered.or_else(pictures_folder).unwrap_or_default();
        let queued = self.exports.entries();
        let is_free = |path: &PathBuf| {
            !path.exists() && queued.iter().all(|entry| entry.export.output() != path)
        };
        let mut paths = (1u64..).map(|number| folder.join(format!("snapshot-{number}.png")));
        let still = Still { output: paths.find(is_free).unwrap_or_default(), ..self.snapshot() };
        let outcome = self.queue(Export::Still(Box::new(still)));
        self.notices.warn_of_all(outcome.err());
    }

    pub(super) fn copy_picture(&mut self) {
        let still = self.snapshot();
        self.copying = Some(self.workers.spawn(move |hardware, control| {
            let image = still.render(Channels::COLOUR, hardware, control)?;
            let size = [image.size.width, image.size.height].map(|side| side as usize);
            Ok(ColorImage::from_rgb(size, &image.rgb))
        }));
    }

    pub(super) fn collect_copy(&mut self, context: &egui::Context) {
        match self.notices.collect(&mut self.copying) {
            None | Some(Err(Error::Cancelled)) => {}
            Some(Ok(image)) => {
                context.copy_image(image);
                self.notices.announce("Copied the picture");
            }
            Some(Err(error)) => self.notices.warn(error),
        }
    }

    pub(super) fn launch(&mut self, path: &Path) {
        if let Err(error) = open::that_detached(path) {
            self.notices.warn(format!("Cannot open {}: {error}", path.display()));
        }
    }

    /// It is rendered anew, so that it is whole even if the window's is not, or moves on.
    fn snapshot(&self) -> Still {
        let size = self.layout().size;
        Still {
            samples: if self.drawing.antialias() { Samples::Auto } else { Samples::ONE },
            choices: self.drawing.choices(),
            ..Still::in_memory(self.location_for(size), size)
        }
    }
}
