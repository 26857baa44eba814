//! Correctly rounded values of an orbit, which do not depend on how the orbit was computed.
//!
//! Reading the exact orbit at every step would be slow. So steps are taken in double-double with a
//! bound on their error, and the exact orbit is read only when that leaves the rounding in doubt
//! (Ziv's strategy).
//!
//! If z is off by e, then z² is off by at most `e·(2|z| + e)`. The step's own roundings add to
//! that, in proportion to the size `|z|² + |c|` of its terms.

use super::exact::FixedComplex;
use crate::numeric::{Complex, ComplexExp, power_of_two};
use crate::view::Centre;
use rug::Integer;

/// Bits after the leading one that are read of an exact value.
const READ_BITS: i64 = 110;
/// Bounds the error of one step, relative to the size of its terms. A double-double product or sum
/// errs by a few times 2⁻¹⁰⁶, and this allows 32 times 2⁻¹⁰⁶ for the two of each in a part.
const STEP_ERROR: f64 = 1.0 / (1u128 << 101) as f64;
/// Moves the change of exponent off the powers of two, around which some orbits gather.
const EXPONENT_BIAS: f64 = 1.000_001;

/// The sum of a high and a far smaller low part.
#[derive(Clone, Copy, Default)]
struct DoubleDouble {
    high: f64,
    low: f64,
}

impl DoubleDouble {
    /// Knuth's two-sum.
    #[inline]
    fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let of_b = high - a;
        Self { high, low: (a - (high - of_b)) + (b - of_b) }
    }

    /// `value × 2^−shift`, which must be below 2^(`READ_BITS` + 2), in units of 2^`READ_BITS`.
    fn read(value: &Integer, shift: i64) -> Self {
        let top = Integer::from(value >> shift as i32).to_i128_wrapping();
        let high = top as f64;
        Self { high, low: (top - high as i128) as f64 }.scaled(power_of_two(-READ_BITS))
    }

    #[inline]
    fn scaled(self, power: f64) -> Self {
        Self { high: self.high * power, low: self.low * power }
    }

    /// Dekker's product, which needs no fused multiply-add.
    #[inline]
    fn times(self, other: Self) -> Self {
        let split = |value: f64| {
            let spread = value * f64::from((1 << 27) + 1);
            let upper = spread - (spread - value);
            (upper, value - upper)
        };
        let (a, b) = split(self.high);
        let (c, d) = split(other.high);
        let high = self.high * other.high;
        let residue = (a * c - high) + a * d + b * c + b * d;
        Self { high, low: residue + (self.high * other.low + self.low * other.high) }
    }

    /// The low part may be left larger than the high part's last bit.
    #[inline]
    fn plus(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self { low: sum.low + (self.low + other.low), ..sum }
    }

    /// The nearest whole number, and how far the value is from rounding to another.
    #[inline]
    fn rounded(self) -> (f64, f64) {
        const DROPS_FRACTION: f64 = (3u64 << 51) as f64;
        let whole = self.high as i64 as f64;
        let rest = (self.high - whole) + self.low;
        let carry = (rest + DROPS_FRACTION) - DROPS_FRACTION;
        (whole + carry, 0.5 - (rest - carry).abs())
    }
}

/// The orbit of one c, for as long after each exact value as double-double can follow it.
#[derive(Clone)]
pub struct RoundedOrbit {
    c: [DoubleDouble; 2],
    z: [DoubleDouble; 2],
    /// Bounds the error of z.
    error: f64,
}

impl RoundedOrbit {
    /// Starts at z = 0.
    pub fn new(centre: &Centre) -> Self {
        let (re, im) = centre.to_floats(128);
        let c = [re, im].map(|part| {
            let high = part.to_f64();
            DoubleDouble { high, low: (part - high).to_f64() }
        });
        Self { c, z: Default::default(), error: 0.0 }
    }

    /// Notes that the orbit has moved on by other means, so that z is unknown until it is set.
    pub fn forget(&mut self) {
        self.error = f64::INFINITY;
    }

    /// Takes a step without carrying the low parts, so that the high ones need not wait for them.
    #[inline(always)]
    fn loose_step(&mut self) {
        let [x, y] = self.z;
        let [re, im] = self.c;
        let size = x.high * x.high + y.high * y.high;
        let reach = size + re.high.abs() + im.high.abs();
        self.error = self.error * (2.0 * size.sqrt() + self.error) + STEP_ERROR * reach;
        self.z =
            [x.times(x).plus(y.times(y).scaled(-1.0)).plus(re), x.times(y).scaled(2.0).plus(im)];
    }

    #[inline(always)]
    fn carry(&mut self) {
        self.z = self.z.map(|part| DoubleDouble::sum(part.high, part.low));
    }

    /// Takes a few steps quickly, and shows each z roughly. Returns an estimate of the last one's
    /// error.
    #[inline]
    pub fn run(&mut self, steps: u64, mut show: impl FnMut(Complex)) -> f64 {
        for _ in 0..steps {
            self.loose_step();
            show(Complex::new(self.z[0].high, self.z[1].high));
        }
        // The products of two low parts were left out, and without carrying those have grown.
        self.error += steps as f64 * Complex::new(self.z[0].low, self.z[1].low).norm_squared();
        self.carry();
        self.error
    }

    /// Takes a step, and rounds as [`Self::set`] does. `None` if the result is in doubt.
    #[inline]
    pub fn step(&mut self, min_unit: i64) -> Option<ComplexExp> {
        if self.error == f64::INFINITY {
            return None;
        }
        self.loose_step();
        self.carry();
        let (z, margin) = round(self.z, 0, min_unit);
        (z.exponent > -READ_BITS && self.error < margin).then_some(z)
    }

    /// Goes on from `z`, and rounds it: both parts to the last bit of the larger, or to
    /// 2^`min_unit` if that is more.
    pub fn set(&mut self, z: &FixedComplex, min_unit: i64) -> ComplexExp {
        let length = i64::from(z.re.significant_bits().max(z.im.significant_bits()));
        let exponent = length - i64::from(z.bits);
        let parts = [&z.re, &z.im].map(|part| DoubleDouble::read(part, length - READ_BITS));
        self.z = parts.map(|part| part.scaled(power_of_two(exponent)));
        self.error = STEP_ERROR * power_of_two(exponent);
        round(parts, exponent, min_unit).0
    }
}

/// Rounds `z × 2^scale`, and also returns how far `z` is from rounding to another value.
#[inline]
fn round(z: [DoubleDouble; 2], scale: i64, min_unit: i64) -> (ComplexExp, f64) {
    let top = ComplexExp::from(Complex::new(z[0].high, z[1].high) * EXPONENT_BIAS);
    if top.is_zero() {
        return (top, 0.0);
    }
    let unit = (top.exponent + 1 - i64::from(f64::MANTISSA_DIGITS)).max(min_unit - scale);
    let [re, im] = z.map(|part| part.scaled(power_of_two(-unit)).rounded());
    let margin = if re.1 < im.1 { re.1 } else { im.1 };
    (ComplexExp::new(Complex::new(re.0, im.0), unit + scale), margin * power_of_two(unit))
}
