//! The test for escape and the smooth count's fraction, in integers so that every device agrees.
//! Twin: `shaders/fixed/escape.wesl`.

use super::number::LIMB_BITS;

/// With both whole parts this small, z is inside the escape radius, since 181·√2 is below 256.
pub const SURELY_INSIDE: u32 = 180;
/// The bits after the point in a logarithm.
pub const LOG_BITS: u32 = 24;

/// `2 − log₂ log₂|z|²` once z has escaped, cut to as many bits as an f32 holds exactly.
#[inline]
pub fn escape_fraction(re: &[i32], im: &[i32]) -> Option<f32> {
    let top = re.len() - 1;
    let largest = re[top].unsigned_abs().max(im[top].unsigned_abs());
    if largest <= SURELY_INSIDE {
        return None;
    }
    let size = largest.ilog2() + 1;
    let lead =
        |part: &[i32]| i64::from((part[top] << (LIMB_BITS - size)) | (part[top - 1] >> size));
    // |z|² is norm × 2^(2·size − 28).
    let norm = ((lead(re).pow(2) + lead(im).pow(2)) >> LIMB_BITS) as i32;
    (size > 9 || norm > 1 << (44 - 2 * size)).then(|| {
        let log = integer_log2(norm) + ((2 * size as i32 - LIMB_BITS as i32) << LOG_BITS);
        let fraction = ((2 + LOG_BITS as i32) << LOG_BITS) - integer_log2(log);
        (fraction >> 2) as f32 / (1 << (LOG_BITS - 2)) as f32
    })
}

/// log₂ of a number from 1 to 2³⁰, with [`LOG_BITS`] after the point. Each squaring yields one bit.
fn integer_log2(number: i32) -> i32 {
    let mut log = number.ilog2() as i32;
    let mut mantissa = i64::from((number << (30 - log)) >> 2);
    for _ in 0..LOG_BITS {
        mantissa = (mantissa * mantissa) >> LIMB_BITS;
        let doubled = mantissa >> (LIMB_BITS + 1);
        mantissa >>= doubled;
        log = 2 * log + doubled as i32;
    }
    log
}
