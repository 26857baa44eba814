//! Small pictures of locations, rendered in the background from the locations themselves.

use super::workers::{Worker, Workers};
use crate::control::Control;
use crate::error::Result;
use crate::export::{Channels, Still};
use crate::formats::Location;
use crate::render::{Choices, DeviceChoice, Hardware};
use crate::view::Size;
use egui::{ColorImage, TextureHandle};

const MAX_KEPT: usize = 200;

#[derive(Clone, PartialEq)]
struct Subject {
    location: Location,
    size: Size,
}

#[derive(Default)]
pub struct Thumbnails {
    /// The most recently used comes last. There is no texture where rendering failed.
    finished: Vec<(Subject, Option<TextureHandle>)>,
    /// What this frame has asked for and not got, in order.
    wanted: Vec<Subject>,
    job: Option<(Subject, Worker<ColorImage>)>,
}

impl Thumbnails {
    pub fn get(&mut self, location: &Location, size: Size) -> Option<TextureHandle> {
        let is_wanted = |subject: &Subject| subject.location == *location && subject.size == size;
        let Some(index) = self.finished.iter().rposition(|(subject, _)| is_wanted(subject)) else {
            self.wanted.push(Subject { location: location.clone(), size });
            return None;
        };
        self.finished[index..].rotate_left(1);
        self.finished.last()?.1.clone()
    }

    /// Ends a frame: works on one of the thumbnails that it asked for, and on no other.
    pub fn work(&mut self, context: &egui::Context, workers: &Workers) {
        let mut wanted = std::mem::take(&mut self.wanted);
        if let Some(outcome) = self.job.as_ref().and_then(|(_, job)| job.outcome())
            && let Some((subject, _)) = self.job.take()
        {
            let load = |image| context.load_texture("thumbnail", image, Default::default());
            wanted.retain(|other| *other != subject);
            self.finished.push((subject, outcome.ok().map(load)));
            self.finished.drain(..self.finished.len().saturating_sub(MAX_KEPT));
            context.request_repaint();
        }
        self.job.take_if(|(subject, _)| !wanted.contains(subject));
        if let (None, Some(subject)) = (&self.job, wanted.first()) {
            let own = subject.clone();
            let job = workers.spawn(move |hardware, control| own.render(hardware, control));
            self.job = Some((subject.clone(), job));
        }
    }

    pub fn clear(&mut self) {
        self.finished.clear();
    }
}

impl Subject {
    /// It takes one sample a pixel on the CPU, so that no setting can make it heavy.
    fn render(self, hardware: &Hardware, control: &Control) -> Result<ColorImage> {
        let Self { location, size } = self;
        let choices = Choices { device: DeviceChoice::Cpu, ..Choices::default() };
        let still = Still { choices, ..Still::in_memory(location, size) };
        let image = still.render(Channels::COLOUR, hardware, control)?;
        Ok(ColorImage::from_rgb([size.width as usize, size.height as usize], &image.rgb))
    }
}
