//! A small picture of a place, and what it says of the place's worth.

use crate::control::Control;
use crate::engine::Status;
use crate::error::Result;
use crate::render::{Choices, Hardware, Renderer, SampleRequest, limit};
use crate::view::{Frame, Size, View};

const SIZE: Size = Size { width: 96, height: 54 };
/// A point this many pixels from the set is on its edge.
const EDGE: f32 = 0.25;
/// The share of a picture that is best on the edge: less is bare, and more is noise.
const BEST_EDGE: f64 = 0.3;
const MIN_ON_EDGE: usize = 8;
/// Places to go on from are this many half-heights from the middle. A morph at the very middle
/// would only repeat the last one.
const REACH: std::ops::Range<f64> = 0.2..0.95;

/// A place on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub view: View,
    /// A limit that is ample for it.
    pub iterations: u64,
    /// Of the minibrot in its middle, if it is a morph.
    pub period: Option<u64>,
}

pub struct Trial {
    pub step: Step,
    /// Places on the edge to go on from, in half-heights rightward and upward. The highest
    /// counts come first.
    onward: Vec<[f64; 2]>,
    /// Shares of the picture.
    edge: f64,
    unescaped: f64,
    shapes: f64,
    median_count: u64,
}

impl Trial {
    pub fn render(
        view: View,
        iterations: Option<u64>,
        period: Option<u64>,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Self> {
        let frame = Frame { view, size: SIZE };
        let choices = Choices::PERTURBATION_ON_CPU;
        let request = SampleRequest {
            iterations,
            detail: true,
            choices,
            ..SampleRequest::new(frame.clone())
        };
        let tile = Renderer::new(&request, hardware, control)?.render(&frame, control)?;
        let mut counts = Vec::new();
        let mut edge = Vec::new();
        for (at, (sample, detail)) in (0..).zip(tile.samples.iter().zip(&tile.details)) {
            if sample.is(Status::Escaped) {
                counts.push(sample.count);
                let is_on_edge = detail.distance[0].hypot(detail.distance[1]) < EDGE;
                edge.extend(is_on_edge.then(|| (sample.count, place(at))));
            }
        }
        counts.sort_unstable();
        edge.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        let height =
            |count| counts.partition_point(|&it| it < count) as f64 / counts.len().max(1) as f64;
        let heights: Vec<_> = tile.samples.iter().map(|sample| height(sample.count)).collect();
        let share = |count: usize| count as f64 / tile.samples.len() as f64;
        let rank = |share: f64| *counts.get((counts.len() as f64 * share) as usize).unwrap_or(&0);
        let iterations = limit::after_trial(rank(0.999));
        Ok(Self {
            step: Step { view: frame.view, iterations, period },
            edge: share(edge.len()),
            unescaped: 1.0 - share(counts.len()),
            median_count: rank(0.5),
            shapes: shapes(&heights),
            onward: edge
                .into_iter()
                .map(|it| it.1)
                .filter(|[x, y]| REACH.contains(&x.hypot(*y)))
                .collect(),
        })
    }

    /// In decades.
    pub fn depth(&self) -> f64 {
        self.step.view.zoom.to_float_exp().log10()
    }

    pub fn has_edge(&self) -> bool {
        self.onward.len() >= MIN_ON_EDGE
    }

    /// `share`, from 0 up to 1, chooses among the places. High counts are likelier, since they
    /// mark the nodes of a shape.
    pub fn on_edge(&self, share: f64) -> [f64; 2] {
        self.onward[(share * share * self.onward.len() as f64) as usize]
    }

    /// Higher for a picture with both structure and room, that is not much slower than the last.
    pub fn merit(&self, last: &Self) -> f64 {
        let slowing = (self.median_count as f64 / last.median_count.max(1) as f64).max(3.0).ln();
        8.0 * self.shapes - (self.edge - BEST_EDGE).abs() - 2.0 * self.unescaped - 0.1 * slowing
    }
}

/// How much of a picture is shapes of a middling size, rather than noise or one smooth slope: the
/// mean difference between a small blur and a large one.
fn shapes(heights: &[f64]) -> f64 {
    const RADII: [u32; 2] = [1, 5];
    let blurred = |x: u32, y: u32, radius: u32| {
        let rows = (y - radius..=y + radius).map(|y| (y * SIZE.width + x) as usize);
        let row = |middle: usize| &heights[middle - radius as usize..=middle + radius as usize];
        rows.flat_map(row).sum::<f64>() / f64::from(2 * radius + 1).powi(2)
    };
    let inner = |side: u32| (RADII[1]..side - RADII[1]).step_by(2);
    let pixels = inner(SIZE.height).flat_map(|y| inner(SIZE.width).map(move |x| (x, y)));
    let differences: Vec<_> =
        pixels.map(|(x, y)| (blurred(x, y, RADII[0]) - blurred(x, y, RADII[1])).abs()).collect();
    differences.iter().sum::<f64>() / differences.len() as f64
}

fn place(pixel: u32) -> [f64; 2] {
    let [x, y] = [pixel % SIZE.width, pixel / SIZE.width].map(|at| f64::from(at) + 0.5);
    let half_height = f64::from(SIZE.height) / 2.0;
    [(x - f64::from(SIZE.width) / 2.0) / half_height, 1.0 - y / half_height]
}
