//! Counts beyond 2³², too long to iterate directly, are held to the theory of the cusp instead.
//!
//! There one period acts as `w ← w + a·w² + b·δc`, which takes π/√(a·b·δc) periods to pass.

use crate::common::oracle::MAX_SHIFT;
use crate::{EVERY_WAY, frame, renderer};
use hadal::unsupported::control::Control;
use hadal::unsupported::numeric::{ComplexExp, FloatExp};
use hadal::unsupported::orbit::minibrot;
use hadal::unsupported::view::{Centre, View};
use rug::Float;

const BITS: u32 = 3600;
const PIXEL_IN_GAPS: f64 = 0.25;

/// One period from a real `z`, and its derivatives by z, zz, c and zc.
fn one_period(z: &Float, c: &Float, period: u64) -> [Float; 5] {
    let [one, zero] = [1, 0].map(|value| Float::with_val(BITS, value));
    let start = [z.clone(), one, zero.clone(), zero.clone(), zero];
    (0..period).fold(start, |[z, dz, dzz, dc, dzc], _| {
        let dzz = (dzz * &z + dz.clone().square()) * 2;
        let dzc = (dzc * &z + dz.clone() * &dc) * 2;
        [z.clone().square() + c, dz * &z * 2, dzz, dc * z * 2 + 1, dzc]
    })
}

/// The cusp of the minibrot at `nucleus`, and a·b there.
fn cusp(nucleus: Float, period: u64) -> (Float, Float) {
    let mut z = Float::new(BITS);
    let mut c = nucleus;
    for _ in 0..4 {
        let [value, dz, dzz, dc, dzc] = one_period(&z, &c, period);
        let miss = value - &z;
        let linear_error = dz - 1u32;
        let determinant = linear_error.clone() * &dzc - dc.clone() * &dzz;
        z -= (miss.clone() * dzc - dc * &linear_error) / &determinant;
        c -= (linear_error.square() - miss * dzz) / determinant;
    }
    let [_, dz, dzz, dc, _] = one_period(&z, &c, period);
    assert!((dz - 1u32).abs() < 1e-30);
    (c, dzz * dc / 2)
}

#[test]
fn counts_beyond_32_bits_are_right() {
    let view = View::new("-1.42", "0", "1e500").unwrap();
    let control = Control::default();
    let found = minibrot::find(&view, ComplexExp::ZERO, view.half_height(), 100_000, &control);
    let minibrot = found.unwrap().unwrap();
    let (cusp, scale) = cusp(minibrot.nucleus.to_floats(BITS).0, minibrot.period);

    let expected = 4.4e9;
    let gap = (minibrot.period as f64 * std::f64::consts::PI / expected).powi(2);
    // On the axis nothing escapes, and the way out is only about gap^1.5 wide.
    let re = cusp + gap / scale.clone();
    let im = gap.powi(2) / scale;
    let pitch = minibrot.size * (gap * PIXEL_IN_GAPS);
    let centre = Centre::from_floats(&re, &im, pitch * gap);
    let frame = frame(View { centre, ..view.with_zoom(FloatExp::from(4.0) / pitch) }, 1, 1);
    for choices in EVERY_WAY {
        let tile = renderer(&frame, 1 << 33, choices).render(&frame, &control).unwrap();
        let count = tile.samples[0].smooth_count();
        let shift = ((expected / count).powi(2) - 1.0).abs() / PIXEL_IN_GAPS;
        assert!(count > f64::from(u32::MAX) && shift < MAX_SHIFT, "{choices:?}: {count}");
    }
}
