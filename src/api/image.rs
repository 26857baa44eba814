//! A picture in memory.

use super::error::Error;
use super::findings::Report;
use crate::view::Size;
use crate::{export, formats};
use std::path::Path;

/// A picture in 8-bit sRGB. Its arrays run row by row from the top, and two are equal if those are.
#[derive(Clone, Debug)]
pub struct Image {
    size: Size,
    rgb: Vec<u8>,
    counts: Vec<f64>,
    distances: Vec<f32>,
    location: formats::Location,
    report: Report,
    pub(super) notices: Vec<String>,
}

impl Image {
    pub(super) fn new(image: export::Image) -> Self {
        let export::Image { size, rgb, counts, distances, location, report } = image;
        let undecided = report.undecided.filter(|undecided| undecided.is_notable());
        let notices = undecided.iter().map(ToString::to_string).collect();
        Self { size, rgb, counts, distances, location, report: Report(report), notices }
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.size.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.size.height
    }

    /// Red, green and blue for each pixel.
    pub fn rgb(&self) -> &[u8] {
        &self.rgb
    }

    /// The smooth count at each pixel's centre, or nothing if it was not
    /// [asked for](crate::Request::with_counts).
    ///
    /// It is n + 1 − log₂ log₂|zₙ| for the first n with |zₙ| > 256, and infinite if there is none.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }

    /// The estimated distance in pixels from each pixel's centre to the set, or nothing if it was
    /// not [asked for](crate::Request::with_distances).
    ///
    /// It is |z|·ln|z| / |dz/dc|, and zero where the point did not escape.
    pub fn distances(&self) -> &[f32] {
        &self.distances
    }

    /// How it was made.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What its viewer should be told, one line each: that over a hundredth of it is undecided, and
    /// after [`Location::render`](crate::Location::render), any [notices](crate::Control::take_notices).
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Writes a PNG that opens as its location. A file of that name is replaced, but only by a
    /// complete one.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(export::write_png(path.as_ref(), self.size, &self.rgb, &self.location, true)?)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.size, &self.rgb, &self.counts, &self.distances)
            == (other.size, &other.rgb, &other.counts, &other.distances)
    }
}

/// No count or distance is ever NaN.
impl Eq for Image {}
