//! Small pictures of locations, rendered in the background from the locations themselves.

use super::Wake;
use super::jobs::Job;
use crate::control::Control;
use crate::error::Result;
use crate::export::render_image;
use crate::formats::Location;
use crate::render::{Choices, DeviceChoice, Hardware};
use crate::view::Size;
use egui::{ColorImage, TextureHandle};

const MAX_KEPT: usize = 200;

type Subject = (Location, Size);

pub struct Thumbnails {
    /// The most recently used last. `None` where rendering failed.
    finished: Vec<(Subject, Option<TextureHandle>)>,
    /// What this frame has asked for and not got, in order.
    wanted: Vec<Subject>,
    job: Option<(Subject, Job<ColorImage>)>,
    wake: Wake,
}

impl Thumbnails {
    pub fn new(wake: Wake) -> Self {
        Self { finished: Vec::new(), wanted: Vec::new(), job: None, wake }
    }

    pub fn get(&mut self, location: &Location, size: Size) -> Option<TextureHandle> {
        let is_it = |(own, own_size): &Subject| own == location && *own_size == size;
        let Some(index) = self.finished.iter().rposition(|(subject, _)| is_it(subject)) else {
            self.wanted.push((location.clone(), size));
            return None;
        };
        self.finished[index..].rotate_left(1);
        self.finished.last()?.1.clone()
    }

    /// Ends a frame: works on one of those that it asked for, and on no other.
    pub fn work(&mut self, context: &egui::Context, hardware: &Hardware) {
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
            let (own, hardware) = (subject.clone(), hardware.clone());
            let job = Job::spawn(&self.wake, move |control| render(&own, &hardware, control));
            self.job = Some((subject.clone(), job));
        }
    }

    pub fn clear(&mut self) {
        self.finished.clear();
    }
}

/// Always one sample a pixel on the CPU, so that no setting can make it heavy.
fn render(
    (location, size): &Subject,
    hardware: &Hardware,
    control: &Control,
) -> Result<ColorImage> {
    let choices = Choices { device: DeviceChoice::Cpu, ..Choices::default() };
    let bytes = render_image(location, *size, choices, hardware, control)?;
    Ok(ColorImage::from_rgb([size.width as usize, size.height as usize], &bytes))
}
