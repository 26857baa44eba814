//! A small picture of a place, and where it offers to go on.

use super::morph::Located;
use super::place::Place;
use super::shape::Shape;
use crate::control::Control;
use crate::engine::Status;
use crate::error::Result;
use crate::orbit::minibrot::{DOUBLING, Minibrot};
use crate::render::{Choices, Hardware, Renderer, SampleRequest, limit};
use crate::view::{Frame, Size, View};
use std::ops::Range;

/// A point this many pixels from the set is on its edge.
const EDGE: f32 = 0.25;
const MIN_ON_EDGE: usize = 8;
/// Places to go on from are this many half-heights from the middle. A morph at the very middle
/// would only repeat the last one.
const REACH: Range<f64> = 0.2..0.95;
/// The shape is this share of the picture: the part with the highest counts.
const SHAPE_SHARE: f64 = 0.08;
/// A limit for a place of which nothing is known rises by this factor.
const LIMIT_GROWTH: u64 = 8;

/// A place on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub view: View,
    /// A limit that is ample for it.
    pub iterations: u64,
    /// The period of the minibrot in its middle, if it is a morph.
    pub period: Option<u64>,
}

/// A pixel that has escaped.
#[derive(Clone, Copy)]
pub struct Pixel {
    pub place: Place,
    pub count: u64,
    pub is_on_edge: bool,
}

pub struct Trial {
    pub step: Step,
    /// The lowest counts come first.
    pub escaped: Vec<Pixel>,
    /// The shares of the picture that have escaped, and that are undecided.
    escaped_share: f64,
    undecided_share: f64,
}

impl Step {
    /// In decades.
    pub fn depth(&self) -> f64 {
        self.view.zoom.to_float_exp().log10()
    }

    /// The place halfway to a minibrot in this one.
    pub(super) fn morphed(&self, located: &Located, refined: &Minibrot) -> Self {
        Self {
            view: located.morphed_view(refined),
            iterations: limit::after_morph(self.iterations, refined.period, DOUBLING),
            period: Some(refined.period),
        }
    }
}

impl Trial {
    /// The first size is enough to steer by, and the second to measure a shape.
    pub const ROUGH: Size = Size { width: 48, height: 28 };
    pub const FINE: Size = Size { width: 128, height: 72 };

    pub fn render(step: Step, size: Size, hardware: &Hardware, control: &Control) -> Result<Self> {
        let frame = Frame { view: step.view.clone(), size };
        let request = SampleRequest {
            iterations: Some(step.iterations),
            detail: true,
            choices: Choices::PERTURBATION_ON_CPU,
            ..SampleRequest::new(frame.clone())
        };
        let renderer = Renderer::new(&request, hardware, control)?;
        let tile = renderer.render(&frame, control)?;
        let mut escaped = Vec::new();
        let mut undecided = 0;
        for (at, (sample, detail)) in (0..).zip(tile.samples.iter().zip(&tile.details)) {
            undecided += usize::from(sample.is(Status::LimitReached));
            if sample.is(Status::Escaped) {
                let pixel = [at % size.width, at / size.width].map(|at| f64::from(at) + 0.5);
                escaped.push(Pixel {
                    place: Place::of_pixel(pixel, size),
                    count: sample.count,
                    is_on_edge: detail.distance[0].hypot(detail.distance[1]) < EDGE,
                });
            }
        }
        escaped.sort_by_key(|pixel| pixel.count);
        let high_count = escaped.get(escaped.len() * 99 / 100).map_or(0, |pixel| pixel.count);
        Ok(Self {
            step: Step { iterations: limit::after_trial(high_count), ..step },
            escaped_share: escaped.len() as f64 / size.pixels() as f64,
            undecided_share: undecided as f64 / size.pixels() as f64,
            escaped,
        })
    }

    /// A trial of a place whose counts are not known. The automatic limit would decide every pixel,
    /// which near a neutral cycle takes minutes. This one rises only until some of the picture has
    /// escaped, and no higher than the counts that places of this depth usually have.
    pub fn of_unknown(
        view: View,
        size: Size,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Self> {
        let mut step = Step { view, iterations: limit::after_trial(0), period: None };
        let highest = step.iterations as f64 * step.depth().max(1.0).powi(2);
        loop {
            let trial = Self::render(step.clone(), size, hardware, control)?;
            let wanted_share = if step.iterations as f64 * 64.0 < highest { 0.95 } else { 0.2 };
            let is_enough = trial.escaped_share > wanted_share || trial.undecided_share < 0.05;
            if is_enough || step.iterations as f64 > highest {
                return Ok(trial);
            }
            step.iterations *= LIMIT_GROWTH;
        }
    }

    /// The places on the edge to go on from, the lowest counts first.
    pub fn onward(&self) -> Vec<Place> {
        let is_onward = |pixel: &&Pixel| {
            pixel.is_on_edge && REACH.contains(&pixel.place.distance(Place::default()))
        };
        self.escaped.iter().filter(is_onward).map(|pixel| pixel.place).collect()
    }

    pub fn has_edge(&self) -> bool {
        self.onward().len() >= MIN_ON_EDGE
    }

    /// An embedded Julia set, and whatever is morphed from one, has higher counts than all around it.
    pub fn shape(&self) -> Option<Shape> {
        let pixels = (self.escaped.len() as f64 * SHAPE_SHARE) as usize;
        Shape::of(self.escaped.iter().rev().take(pixels).map(|pixel| pixel.place).collect())
    }
}
