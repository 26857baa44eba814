//! The window's icon: the set, glowing in deep water.

use crate::numeric::Complex;

pub const SIDE: u32 = 128;
const ITERATIONS: u32 = 48;

/// Rows of RGBA bytes.
pub fn pixels() -> Vec<u8> {
    let across = |index: u32| (f64::from(index) + 0.5) / f64::from(SIDE) * 2.0 - 1.0;
    (0..SIDE * SIDE).flat_map(|index| pixel(across(index % SIDE), across(index / SIDE))).collect()
}

fn pixel(x: f64, y: f64) -> [u8; 4] {
    let c = Complex::new(1.35 * x - 0.65, 1.35 * y);
    let orbit = std::iter::successors(Some(c), |&z| Some(z * z + c));
    let escape = (0..ITERATIONS).zip(orbit).find(|(_, z)| z.norm() > 16.0);
    let glow =
        escape.map_or(0.0, |(count, z)| (f64::from(count) + 1.0 - z.norm().ln().log2()) / 14.0);
    let glow = glow.clamp(0.0, 1.0);
    let inside_squircle = (1.0 - (x.powi(6) + y.powi(6)).powf(1.0 / 6.0)) * f64::from(SIDE) / 2.0;
    [0.02 + 0.7 * glow.powi(3), 0.05 + 0.9 * glow, 0.12 + 0.85 * glow.sqrt(), inside_squircle]
        .map(|channel| (channel * 255.0) as u8)
}
