//! Small pictures of locations, rendered in the background from the locations themselves. Those of
//! places in a list are also kept on disk.

use super::workers::{Worker, Workers};
use crate::control::Control;
use crate::error::Result;
use crate::export::{Channels, Still};
use crate::formats::Location;
use crate::library::Library;
use crate::render::{Choices, DeviceChoice, Hardware};
use crate::view::Size;
use egui::{ColorImage, TextureHandle};

const MAX_IN_MEMORY: usize = 200;

#[derive(Clone, PartialEq)]
struct Subject {
    location: Location,
    size: Size,
    is_kept: bool,
}

#[derive(Default)]
pub struct Thumbnails {
    /// The most recently used comes last. There is no texture where rendering failed.
    finished: Vec<(Subject, Option<TextureHandle>)>,
    /// What this frame has asked for and not got, in order.
    wanted: Vec<Subject>,
    /// Those of the last frame that the disk does not have.
    missing: Vec<Subject>,
    job: Option<(Subject, Worker<Vec<u8>>)>,
}

impl Thumbnails {
    /// A picture that is wanted only for the moment.
    pub fn get(&mut self, location: &Location, size: Size) -> Option<TextureHandle> {
        self.find(location, size, false)
    }

    /// A picture that will be wanted again in later runs.
    pub fn get_kept(&mut self, location: &Location, size: Size) -> Option<TextureHandle> {
        self.find(location, size, true)
    }

    fn find(&mut self, location: &Location, size: Size, is_kept: bool) -> Option<TextureHandle> {
        let is_wanted = |subject: &Subject| subject.location == *location && subject.size == size;
        let Some(index) = self.finished.iter().rposition(|(subject, _)| is_wanted(subject)) else {
            self.wanted.push(Subject { location: location.clone(), size, is_kept });
            return None;
        };
        self.finished[index..].rotate_left(1);
        self.finished.last()?.1.clone()
    }

    /// Ends a frame: reads the thumbnails that it asked for, or works on one of them and no other.
    pub fn work(&mut self, context: &egui::Context, library: &Library, workers: &Workers) {
        let mut wanted = std::mem::take(&mut self.wanted);
        if let Some(outcome) = self.job.as_ref().and_then(|(_, job)| job.outcome())
            && let Some((subject, _)) = self.job.take()
        {
            wanted.retain(|other| *other != subject);
            self.finish(subject, outcome.ok(), context);
        }
        let missing = std::mem::take(&mut self.missing);
        for subject in wanted {
            let may_be_stored = subject.is_kept && !missing.contains(&subject);
            match may_be_stored
                .then(|| library.thumbnail(&subject.location, subject.size))
                .flatten()
            {
                Some(rgb) => self.finish(subject, Some(rgb), context),
                None => self.missing.push(subject),
            }
        }
        self.job.take_if(|(subject, _)| !self.missing.contains(subject));
        if let (None, Some(subject)) = (&self.job, self.missing.first()) {
            let own = subject.clone();
            let library = library.clone();
            let job =
                workers.spawn(move |hardware, control| own.render(&library, hardware, control));
            self.job = Some((subject.clone(), job));
        }
    }

    fn finish(&mut self, subject: Subject, rgb: Option<Vec<u8>>, context: &egui::Context) {
        let size = [subject.size.width, subject.size.height].map(|side| side as usize);
        let load = |rgb: Vec<u8>| {
            context.load_texture("thumbnail", ColorImage::from_rgb(size, &rgb), Default::default())
        };
        self.finished.push((subject, rgb.map(load)));
        self.finished.drain(..self.finished.len().saturating_sub(MAX_IN_MEMORY));
        context.request_repaint();
    }

    pub fn clear(&mut self) {
        self.finished.clear();
    }
}

impl Subject {
    /// It takes one sample a pixel on the CPU, so that no setting can make it heavy.
    fn render(self, library: &Library, hardware: &Hardware, control: &Control) -> Result<Vec<u8>> {
        let Self { location, size, is_kept } = self;
        let choices = Choices { device: DeviceChoice::Cpu, ..Choices::default() };
        let still = Still { choices, ..Still::in_memory(location.clone(), size) };
        let rgb = still.render(Channels::COLOUR, hardware, control)?.rgb;
        if is_kept {
            // One that cannot be kept is rendered again in the next run.
            _ = library.keep_thumbnail(&location, size, &rgb);
        }
        Ok(rgb)
    }
}
