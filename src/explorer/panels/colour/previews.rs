//! Small pictures of the present view in any look. Looks that read the same signals share samples.

use crate::colour::{Colouring, Painter, Scale, Srgb};
use crate::control::Control;
use crate::engine::Tile;
use crate::error::Result;
use crate::explorer::session::Session;
use crate::explorer::workers::Worker;
use crate::render::{Choices, DeviceChoice, Hardware, Renderer, SampleRequest};
use crate::view::{Frame, Size};
use egui::{Color32, ColorImage, TextureHandle};
use std::collections::HashMap;
use std::sync::Arc;

pub const SIZE: Size = Size { width: 160, height: 96 };
/// Each preview takes about a millisecond of the window's thread.
const MAX_IN_A_FRAME: usize = 3;

#[derive(Default)]
pub struct Previews {
    /// The request for the view at rest, with no tracing.
    request: Option<SampleRequest>,
    sampled: Vec<Sampled>,
    job: Option<Worker<Sampled>>,
    failure: Option<String>,
    /// Each slot's picture, and its look if it is of the present view. The last one is shown until
    /// there is a new one.
    pictures: HashMap<Slot, (TextureHandle, Option<Colouring>)>,
    painted_in_frame: usize,
}

/// Where a preview is shown: at so many places down one of the panel's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Look(usize),
    Layer(usize),
}

struct Sampled {
    renderer: Arc<Renderer>,
    tile: Tile,
    scale: Scale,
}

impl Previews {
    /// Starts a frame. Returns why there are no pictures, if there is a reason.
    pub fn follow(&mut self, session: &Session) -> Option<&str> {
        // It runs on the CPU, so that no setting can make it heavy.
        let request = SampleRequest {
            iterations: session.fixed_limit(),
            detail: true,
            choices: Choices { device: DeviceChoice::Cpu, ..Choices::default() },
            ..SampleRequest::new(Frame { view: session.view().clone(), size: SIZE })
        };
        let request = session.navigator().is_still().then_some(request);
        if request != self.request {
            let mut pictures = std::mem::take(&mut self.pictures);
            pictures.values_mut().for_each(|(_, painted)| *painted = None);
            *self = Self { request, pictures, ..Self::default() };
        }
        if let Some(outcome) = self.job.as_ref().and_then(Worker::outcome) {
            self.job = None;
            match outcome {
                Ok(sampled) => self.sampled.push(sampled),
                Err(error) => self.failure = Some(error.to_string()),
            }
        }
        self.painted_in_frame = 0;
        self.failure.as_deref()
    }

    pub fn get(
        &mut self,
        context: &egui::Context,
        session: &Session,
        slot: Slot,
        look: &Colouring,
    ) -> Option<TextureHandle> {
        if self.pictures.get(&slot).is_none_or(|(_, painted)| painted.as_ref() != Some(look)) {
            let tracing = look.tracing();
            let serves = |sampled: &&Sampled| sampled.renderer.plan().tracing.covers(tracing);
            match self.sampled.iter().find(serves) {
                Some(_) if self.painted_in_frame == MAX_IN_A_FRAME => context.request_repaint(),
                Some(sampled) => {
                    let image = sampled.paint(look, session.view().flip);
                    let texture = context.load_texture("preview", image, Default::default());
                    self.pictures.insert(slot, (texture, Some(look.clone())));
                    self.painted_in_frame += 1;
                }
                None if self.job.is_some() || self.failure.is_some() => {}
                None => {
                    self.job = self.request.clone().map(|request| {
                        let request = SampleRequest { tracing, ..request };
                        let earlier = self.sampled.first().map(|sampled| sampled.renderer.clone());
                        session.workers().spawn(move |hardware, control| {
                            Sampled::new(&request, earlier, hardware, control)
                        })
                    });
                }
            }
        }
        self.pictures.get(&slot).map(|(texture, _)| texture.clone())
    }
}

impl Sampled {
    fn new(
        request: &SampleRequest,
        earlier: Option<Arc<Renderer>>,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Self> {
        let renderer = match earlier {
            Some(earlier) => earlier.retarget(request, control),
            None => Renderer::new(request, hardware, control),
        }?;
        let tile = renderer.render(&request.frame, control)?;
        let scale = Scale::fit(&tile, SIZE).unwrap_or_default();
        Ok(Self { renderer: renderer.into(), tile, scale })
    }

    fn paint(&self, look: &Colouring, flip: bool) -> ColorImage {
        let painter = Painter::new(look, &self.scale, SIZE, flip);
        let tile = &self.tile;
        // It paints on this thread, since the others may be busy with the view.
        let mut lights = vec![[0.0; 3]; tile.samples.len()];
        painter.add(&tile.samples, &tile.details, 1.0, &mut lights);
        let pixels = lights.into_iter().map(Srgb::from_linear);
        let pixels = pixels.map(|Srgb([red, green, blue])| Color32::from_rgb(red, green, blue));
        ColorImage::new([SIZE.width as usize, SIZE.height as usize], pixels.collect())
    }
}
