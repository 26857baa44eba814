//! A picture in memory, made of the same bands as a file.

use super::bands::{Band, Bands, Census};
use super::file_kind::Channels;
use super::plan::StillPlan;
use super::request::Still;
use crate::control::Control;
use crate::engine::{Detail, Sample, Status};
use crate::error::Result;
use crate::export::header::to_8_bits;
use crate::export::report::Report;
use crate::formats::Location;
use crate::render::{Hardware, Job};
use crate::view::Size;
use std::time::Duration;

/// Its arrays run row by row from the top. Those that were not asked for are empty.
#[derive(Clone, Debug)]
pub struct Image {
    /// The size of the crop, or else of the frame.
    pub size: Size,
    /// Red, green and blue in 8-bit sRGB.
    pub rgb: Vec<u8>,
    /// The smooth counts at the pixels' centres, which are infinite where a point did not escape.
    pub counts: Vec<f64>,
    /// The estimated distances from there to the set, in pixels. They are zero where a point did
    /// not escape.
    pub distances: Vec<f32>,
    /// The location, with the iteration limit that was used.
    pub location: Location,
    pub report: Report,
}

#[derive(Default)]
struct Arrays {
    rgb: Vec<u8>,
    counts: Vec<f64>,
    distances: Vec<f32>,
    census: Census,
}

impl Still {
    /// Renders the picture in memory. It touches no file, and ignores the fields that concern one.
    pub fn render(
        &self,
        channels: Channels,
        hardware: &Hardware,
        control: &Control,
    ) -> Result<Image> {
        let still = &Self { shard: None, ..self.checked()? };
        let job = Job::new(hardware, still.choices);
        let (plan, renderer) = &StillPlan::prepare(still, channels, None, &job, control)?;
        let all = Vec::from_iter(0..plan.band_count(still));
        let (arrays, verdict) = job.run(control, |attempt| {
            let mut arrays = Arrays::default();
            let bands = Bands { still, channels, plan, renderer, attempt };
            let verdict = bands.render(&all, &[], |band| {
                attempt.on_cores(|| arrays.append(band, channels));
                Ok(())
            })?;
            Ok((arrays, verdict))
        })?;
        let Arrays { rgb, counts, distances, census } = arrays;
        let report = Report {
            size: still.size,
            plan: renderer.plan().clone(),
            totals: job.totals(),
            joining: Duration::ZERO,
            parts: all.len() as u32,
            parts_rendered: all.len() as u32,
            undecided: census.undecided(still, plan),
            count_range: census.count_range,
            verdict,
        };
        let size = Size { width: still.area().width, height: still.area().height };
        Ok(Image { size, rgb, counts, distances, location: plan.location(still), report })
    }
}

impl Arrays {
    fn append(&mut self, band: &Band, channels: Channels) {
        let Band { rect, colours, centres, census } = band;
        self.rgb.extend(to_8_bits(*rect, colours));
        if channels.counts {
            self.counts.extend(centres.samples.iter().map(|sample| sample.smooth_count()));
        }
        if channels.distances {
            self.distances.extend(centres.samples.iter().zip(&centres.details).map(distance_of));
        }
        self.census.add(*census);
    }
}

fn distance_of((sample, detail): (&Sample, &Detail)) -> f32 {
    let [x, y] = detail.distance;
    if sample.is(Status::Escaped) { x.hypot(y) } else { 0.0 }
}
