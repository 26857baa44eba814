//! Where a pixel's samples lie, for each number that it may get.
//!
//! Each pattern is the pixel's centre, and pairs of points opposite each other about it. So it
//! averages a linear ramp exactly. The pairs are Mak and Joseph's support points: they were moved
//! by gradient descent to the least energy distance from the pixel's square, with the distance
//! between points taken to the power 0.6. That is the best choice for a picture that is as rough
//! as a fractional Brownian surface.

/// One point of each pair, in lattice units.
#[rustfmt::skip]
const PAIRS: [&[[i32; 2]]; COUNT] = [
    &[],
    &[[75, 75]],
    &[[-77, 76], [76, 77]],
    &[[-88, 86], [-4, 82], [83, 91], [90, 4]],
    &[[-100, 95], [-60, 38], [-29, 92], [34, 101], [47, 39], [101, 89], [106, 4]],
    &[
        [-112, 82], [-79, 38], [-69, 105], [-32, 55], [-11, 107], [22, 52], [45, 98], [53, 12],
        [95, 57], [100, 107], [109, 5],
    ],
    &[
        [-110, 55], [-109, 110], [-93, 19], [-78, 89], [-56, 53], [-45, 13], [-42, 103], [-15, 53],
        [-1, 114], [20, 80], [24, 36], [53, 98], [63, 24], [81, 57], [91, 115], [113, 19], [113, 80],
    ],
    &[
        [-116, 19], [-114, 83], [-106, 114], [-103, 53], [-84, 19], [-70, 59], [-69, 90],
        [-62, 116], [-48, 32], [-35, 67], [-21, 116], [-14, 31], [-11, 90], [4, 63], [26, 116],
        [28, 43], [29, 11], [36, 90], [54, 60], [60, 2], [74, 116], [76, 28], [77, 85], [94, 52],
        [112, 109], [113, 19], [116, 71],
    ],
];

/// The patterns are numbered from 0, which is the centre alone.
pub const COUNT: usize = 8;

/// The number of samples in a pattern, with the centre.
pub fn samples(pattern: usize) -> usize {
    1 + 2 * PAIRS[pattern].len()
}

/// A pattern's points, without the centre.
pub fn offsets(pattern: usize) -> Vec<[i32; 2]> {
    PAIRS[pattern].iter().flat_map(|&[x, y]| [[x, y], [-x, -y]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Jitter, SUBPIXELS};

    /// The energy distance from the pixel's square, less a constant.
    fn energy(points: &[[i32; 2]]) -> f64 {
        let side = || (4 - SUBPIXELS / 2..SUBPIXELS / 2).step_by(8);
        let square = Vec::from_iter(side().flat_map(|x| side().map(move |y| [x, y])));
        let mean_gap = |others: &[[i32; 2]]| {
            let gap =
                |a: &[i32; 2], b: &[i32; 2]| f64::from(a[0] - b[0]).hypot((a[1] - b[1]).into());
            let gaps = points.iter().flat_map(|a| others.iter().map(move |b| gap(a, b).powf(0.6)));
            gaps.sum::<f64>() / (points.len() * others.len()) as f64
        };
        2.0 * mean_gap(&square) - mean_gap(points)
    }

    #[test]
    fn each_pattern_lies_in_its_pixel_and_covers_it_better_than_jitter() {
        for pattern in 0..COUNT {
            let points = [offsets(pattern), vec![[0, 0]]].concat();
            assert!(points.as_flattened().iter().all(|part| part.abs() < SUBPIXELS / 2));
            let jittered = |seed| {
                let site = |sample| Jitter { seed, sample }.apply([0, 0]);
                energy(&Vec::from_iter((0..samples(pattern) as u32).map(site)))
            };
            assert!(energy(&points) < (0..20).map(jittered).sum::<f64>() / 20.0, "{pattern}");
        }
    }
}
