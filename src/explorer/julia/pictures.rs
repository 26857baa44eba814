//! Makes the inset's pictures, one for each place of the cursor.
//!
//! The Julia set of the view's centre is planned once. Where its orbit is quick, each c gets its
//! own. Otherwise the points follow that one, with their c as one more perturbation.

use super::views::julia_view;
use crate::colour::{Colouring, Painter, Scale, Srgb};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::priority::Priority;
use crate::render::{Choices, EngineChoice, Hardware, Renderer, SampleRequest};
use crate::view::{Centre, Frame, Size, View};
use egui::{Color32, ColorImage};
use rayon::prelude::*;
use std::sync::mpsc::Receiver;

/// An orbit that takes less than this is computed for each picture.
const QUICK_ORBIT_SECONDS: f64 = 1e-3;
/// A plan serves views that are deeper or shallower by up to so many doublings, and a cursor within
/// so many half-heights of its centre.
const SERVED_DOUBLINGS: f64 = 3.0;
const SERVED_HALF_HEIGHTS: f64 = 8.0;
/// The colours are fitted to so many points.
const FITTED_POINTS: usize = 2048;

/// What a picture is to show.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub c: Centre,
    /// The view of the Mandelbrot set.
    pub beside: View,
    pub size: Size,
    pub iterations: u64,
    pub colouring: Colouring,
    pub choices: Choices,
}

pub struct Picture {
    pub image: ColorImage,
    pub view: View,
    pub beside: View,
    pub sensitivity: FloatExp,
}

/// The plan for the Julia set of a view's centre.
struct CentrePlan {
    subject: Subject,
    renderer: Renderer,
}

/// Shows the latest of the `wanted` subjects, until no more can come.
pub fn make(
    wanted: &Receiver<Subject>,
    show: impl Fn(Picture),
    hardware: &Hardware,
    control: &Control,
) -> Result<()> {
    // Background work would pause while the window draws.
    let mut control = control.part();
    control.priority = Priority::Refinement;
    let mut kept: Option<CentrePlan> = None;
    for first in wanted {
        let subject = wanted.try_iter().last().unwrap_or(first);
        let plan = match kept.take().filter(|plan| plan.serves(&subject)) {
            Some(plan) => plan,
            None => CentrePlan::new(&subject, hardware, &control)?,
        };
        show(plan.picture(subject, &control)?);
        kept = Some(plan);
    }
    Ok(())
}

impl Subject {
    fn request(&self, view: View) -> SampleRequest {
        SampleRequest {
            iterations: Some(self.iterations),
            detail: self.colouring.needs_detail(),
            tracing: self.colouring.tracing(),
            choices: Choices { engine: EngineChoice::Perturbation, ..self.choices },
            ..SampleRequest::new(Frame { view, size: self.size })
        }
    }
}

impl CentrePlan {
    fn new(subject: &Subject, hardware: &Hardware, control: &Control) -> Result<Self> {
        // The sensitivity is not known yet, and can only make the view coarser.
        let view = julia_view(&subject.beside, subject.beside.centre.clone(), FloatExp::ONE);
        let renderer = Renderer::new(&subject.request(view), hardware, control)?;
        Ok(Self { subject: subject.clone(), renderer })
    }

    fn serves(&self, subject: &Subject) -> bool {
        let planned = &self.subject.beside;
        let half_height = planned.half_height();
        let doublings = (subject.beside.half_height() / half_height).log2();
        let distance = subject.c.offset_from(&planned.centre, half_height).norm();
        doublings.abs() <= SERVED_DOUBLINGS
            && distance <= half_height * SERVED_HALF_HEIGHTS
            && subject.request(planned.clone()) == self.subject.request(planned.clone())
    }

    fn picture(&self, subject: Subject, control: &Control) -> Result<Picture> {
        let julia = self.renderer.plan().task.julia.as_ref();
        let sensitivity = julia.expect("the plan is a Julia set's").sensitivity;
        let request = subject.request(julia_view(&subject.beside, subject.c.clone(), sensitivity));
        let is_quick = self.renderer.orbit_seconds() < QUICK_ORBIT_SECONDS;
        let own = is_quick.then(|| self.renderer.retarget(&request, control)).transpose()?;
        let renderer = own.as_ref().unwrap_or(&self.renderer);
        let points = renderer.centres(&request.frame);
        let (tile, summary) = renderer
            .job
            .run(control, |attempt| renderer.submit_to_host(&points, FITTED_POINTS, attempt))?;

        let Frame { view, size } = request.frame;
        let scale = Scale::of_samples(&summary.picks, size);
        let painter = Painter::new(&subject.colouring.unlocked(), &scale, size, view.flip);
        let pixels = painter.paint_tile(&tile).into_par_iter().map(Srgb::from_linear);
        let pixels = pixels.map(|Srgb([red, green, blue])| Color32::from_rgb(red, green, blue));
        let image = ColorImage::new([size.width as usize, size.height as usize], pixels.collect());
        Ok(Picture { image, view, beside: subject.beside, sensitivity })
    }
}
