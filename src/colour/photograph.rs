//! A palette drawn from a photograph, by Lloyd's k-means in Oklab.

use super::{Blend, Gradient, Palette, Srgb, oklab};
use crate::error::{ColourError, Error, FormatError, Result};
use image::{GenericImageView, ImageReader};
use std::path::Path;

const COLOURS: usize = 8;
/// The photograph is looked at on a grid of so many points each way.
const GRID: u64 = 96;
const ROUNDS: usize = 16;
/// Chroma counts this many times as much as lightness, or most clusters would be shades of the
/// commonest hue.
const CHROMA_WEIGHT: f64 = 2.0;

type Oklab = [f64; 3];

/// Whether a file was refused only because it is a picture without a location.
pub fn is_photograph(error: &Error) -> bool {
    match error {
        Error::Format(FormatError::InFile { cause, .. }) => is_photograph(cause),
        Error::Format(FormatError::PictureWithoutLocation { .. }) => true,
        Error::Format(FormatError::PictureOfUnknownProgram(_)) => true,
        _ => false,
    }
}

/// A ring of the main colours of a JPEG or a PNG.
pub fn palette_of(path: &Path) -> Result<Palette> {
    let decode = || ImageReader::open(path)?.with_guessed_format()?.decode();
    let unreadable = |error: image::ImageError| ColourError::UnreadablePhotograph {
        path: path.into(),
        reason: error.to_string(),
    };
    let photograph = decode().map_err(unreadable)?;
    let along = |step: u64, side: u32| ((2 * step + 1) * u64::from(side) / (2 * GRID)) as u32;
    let point = |index: u64| {
        let x = along(index % GRID, photograph.width());
        let y = along(index / GRID, photograph.height());
        let [red, green, blue, _] = photograph.get_pixel(x, y).0;
        oklab::from_linear(Srgb([red, green, blue]).to_linear())
    };
    let points = Vec::from_iter((0..GRID * GRID).map(point));
    let colours = ring(clusters(&points)).into_iter().map(oklab::to_linear).map(Srgb::from_linear);
    Ok(Palette::Custom(Gradient::even(colours.collect(), Blend::Oklab)))
}

fn clusters(points: &[Oklab]) -> Vec<Oklab> {
    // Gonzalez's farthest-first start gives a small but vivid subject a cluster of its own.
    let mut means = vec![points[0]];
    while means.len() < COLOURS {
        let gaps = points.iter().map(|point| (nearest(&means, point).1, point));
        match gaps.max_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((gap, &farthest)) if gap > 0.0 => means.push(farthest),
            _ => break,
        }
    }
    for _ in 0..ROUNDS {
        let mut sums = vec![([0.0; 3], 0.0); means.len()];
        for point in points {
            let (sum, count) = &mut sums[nearest(&means, point).0];
            *sum = std::array::from_fn(|axis| sum[axis] + point[axis]);
            *count += 1.0;
        }
        sums.retain(|&(_, count)| count > 0.0);
        means = sums.into_iter().map(|(sum, count)| sum.map(|part| part / count)).collect();
    }
    means
}

/// The index of the mean that is nearest to `point`, and the square of its distance.
fn nearest(means: &[Oklab], point: &Oklab) -> (usize, f64) {
    let gap = |mean: &Oklab| {
        let [lightness, a, b] = std::array::from_fn(|axis| (mean[axis] - point[axis]).powi(2));
        lightness + CHROMA_WEIGHT.powi(2) * (a + b)
    };
    let gaps = means.iter().map(gap).enumerate();
    gaps.min_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
}

/// Orders colours as the built-in rings are: from dark to light through the cooler half, and back
/// through the warmer.
fn ring(mut colours: Vec<Oklab>) -> Vec<Oklab> {
    let warmth = |[_, a, b]: &Oklab| a + b;
    colours.sort_by(|one, other| warmth(one).total_cmp(&warmth(other)));
    let half = colours.len() / 2;
    colours[..half].sort_by(|one, other| one[0].total_cmp(&other[0]));
    colours[half..].sort_by(|one, other| other[0].total_cmp(&one[0]));
    colours
}
