//! How much a pixel's samples are likely to differ, judged from the centres around it.

use crate::colour::srgb;
use rayon::prelude::*;

/// A pixel's contrast depends on the centres up to so many pixels away.
pub const REACH: u32 = 2;
/// The fewest pixels that are worth handing to another core.
const MIN_RUN: usize = 1 << 13;

/// A rectangle of values, row by row. Past its edges, the nearest value stands in.
pub struct Plane<T> {
    pub values: Vec<T>,
    pub width: usize,
}

impl<T: Copy + Send + Sync> Plane<T> {
    /// Applies `filter` to each value's neighbourhood: three rows of three.
    fn filtered(&self, filter: impl Fn([[T; 3]; 3]) -> f32 + Sync) -> Plane<f32> {
        let width = self.width;
        let last_row = self.values.len() / width - 1;
        let mut values = vec![0.0; self.values.len()];
        let rows = values.par_chunks_mut(width).with_min_len(MIN_RUN.div_ceil(width));
        rows.enumerate().for_each(|(y, row)| {
            let line = |y: usize| &self.values[y * width..][..width];
            let lines = [line(y.saturating_sub(1)), line(y), line(last_row.min(y + 1))];
            for (x, value) in row.iter_mut().enumerate() {
                let left = x.saturating_sub(1);
                let right = (x + 1).min(width - 1);
                *value = filter(lines.map(|line| [line[left], line[x], line[right]]));
            }
        });
        Plane { values, width }
    }
}

/// How far each of the `colours` lies from the mean of its four neighbours, in 8-bit levels. An
/// even ramp, which one sample renders exactly, has none.
pub fn residuals(colours: &[[f32; 3]], width: usize) -> Plane<f32> {
    let values = colours.par_iter().with_min_len(MIN_RUN).map(|&colour| levels(colour)).collect();
    Plane { values, width }.filtered(|[[_, up, _], [left, own, right], [_, down, _]]| {
        distance(own, std::array::from_fn(|k| 0.25 * (up[k] + down[k] + left[k] + right[k])))
    })
}

/// The residuals under a binomial filter, since one alone says little of its pixel's variance.
pub fn contrasts(residuals: &Plane<f32>) -> Plane<f32> {
    let binomial = |[before, own, after]: [f32; 3]| 0.25 * (before + after) + 0.5 * own;
    residuals.filtered(|rows| binomial(rows.map(binomial)))
}

/// The 8-bit levels of a colour in linear light.
#[inline(always)]
pub fn levels(colour: [f32; 3]) -> [f32; 3] {
    colour.map(|light| 255.0 * srgb::encode(light))
}

#[inline(always)]
pub fn distance(one: [f32; 3], other: [f32; 3]) -> f32 {
    let [red, green, blue] = std::array::from_fn(|k| one[k] - other[k]);
    (red * red + green * green + blue * blue).sqrt()
}
