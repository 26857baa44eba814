//! How many samples a pixel of some contrast gets, in one frame.
//!
//! A pixel of contrast c has a squared error of about c² / nᵃ after n samples. For a given total
//! error, the fewest samples are then needed with n in proportion to c to the power 2 / (1 + a), as
//! in Neyman's allocation. The total is that of n₀ samples in every pixel if a pixel of the typical
//! contrast Σc² / Σc gets about n₀.

use super::contrast::{REACH, contrasts, distance, levels, residuals};
use super::patterns;
use crate::colour::Painter;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::render::Renderer;
use crate::view::{Clusters, Frame, Points, SUBPIXELS};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// This is 2 / (1 + a). The patterns' a lies between 1, in noise, and 3, on smooth slopes.
const EXPONENT: f32 = 0.7;
/// The n₀ that matches 16 jittered samples is the first of these plus the second times the frame's
/// roughness. They are fitted to 21 places.
const TYPICAL_SAMPLES: [f32; 2] = [3.0, 30.0];
/// The roughness of white noise: a centre's variance about the mean of five is 4/5, and about the
/// mean of four others 5/4.
const MAX_ROUGHNESS: f32 = 0.64;
/// A frame that is flatter than this, in 8-bit levels, has no error that bytes could show.
const MIN_CONTRAST: f32 = 4.0;
/// The frame is measured in square patches of this side, one for so many of its pixels.
const PATCH_SIDE: usize = 2 * REACH as usize + 1;
const PIXELS_FOR_PATCH: u64 = 256;
const PATCHES: RangeInclusive<u64> = 1024..=4096;
/// The pattern of five samples, which a patch's middle pixel gets.
const TRIAL_PATTERN: usize = 2;

/// It is measured once for a whole frame, so that its parts meet without seams.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    /// The contrasts above which a pixel takes the next pattern.
    thresholds: [f32; patterns::COUNT - 1],
}

impl Allocation {
    pub fn measure(
        renderer: &Renderer,
        frame: &Frame,
        painter: &Painter,
        control: &Control,
    ) -> Result<Self> {
        let count =
            (frame.size.pixels() / PIXELS_FOR_PATCH).clamp(*PATCHES.start(), *PATCHES.end());
        let lattice = renderer.lattice(frame);
        let middles = Vec::from_iter(spread(frame, count));
        let paint = |points: Points| {
            Ok::<_, Error>(painter.paint_tile(&renderer.sample(&points, control)?))
        };
        let patches = paint(Points::list(lattice, middles.iter().flat_map(patch).collect()))?;
        let offsets = patterns::offsets(TRIAL_PATTERN);
        let trials = paint(Points::clusters(lattice, Clusters { centres: middles, offsets }))?;

        // The patches lie one under another, and each middle is out of the others' reach.
        let residuals = residuals(&patches, PATCH_SIDE);
        let contrasts = contrasts(&residuals);
        let mut contrast_sum = 0.0;
        let mut contrast_squares = 0.0;
        let mut residual_squares = 0.0;
        let mut error_squares = 0.0;
        for number in 0..count as usize {
            let middle = number * PATCH_SIDE.pow(2) + PATCH_SIDE.pow(2) / 2;
            let samples = trials[number..].iter().step_by(count as usize).chain([&patches[middle]]);
            let sum = samples.fold([0.0; 3], |sum, light| [0, 1, 2].map(|k| sum[k] + light[k]));
            let mean = sum.map(|sum| sum / patterns::samples(TRIAL_PATTERN) as f32);
            contrast_sum += contrasts.values[middle];
            contrast_squares += contrasts.values[middle].powi(2);
            residual_squares += residuals.values[middle].powi(2);
            error_squares += distance(levels(patches[middle]), levels(mean)).powi(2);
        }
        // The patterns gain most where a pixel varies little within, beside how its neighbours differ.
        let roughness = (error_squares / residual_squares).min(MAX_ROUGHNESS);
        Ok(Self::new((contrast_squares / contrast_sum).max(MIN_CONTRAST), roughness))
    }

    fn new(typical_contrast: f32, roughness: f32) -> Self {
        let [least, gain] = TYPICAL_SAMPLES;
        let threshold = |pattern: usize| {
            let halfway =
                ((patterns::samples(pattern) * patterns::samples(pattern + 1)) as f32).sqrt();
            typical_contrast * (halfway / (least + gain * roughness)).powf(EXPONENT.recip())
        };
        Self { thresholds: std::array::from_fn(threshold) }
    }

    pub(super) fn pattern(&self, contrast: f32) -> usize {
        self.thresholds.iter().filter(|&&threshold| contrast > threshold).count()
    }
}

/// The centres of so many of the frame's pixels, along Roberts's R2 sequence.
fn spread(frame: &Frame, count: u64) -> impl Iterator<Item = [i32; 2]> {
    let along = |number: u64, step: u64, side: u32| {
        (((number * step) % (1 << 32) * u64::from(side)) >> 32) as u32
    };
    (1..=count).map(move |number| {
        let x = along(number, 0xc13f_a9a9, frame.size.width);
        frame.site(x, along(number, 0x91e1_0da5, frame.size.height))
    })
}

fn patch(&[i, j]: &[i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    let steps = || (-(REACH as i32)..=REACH as i32).map(|step| step * SUBPIXELS);
    steps().flat_map(move |down| steps().map(move |across| [i + across, j + down]))
}
