//! A prefix of the orbit at full precision, as a polynomial in the square of the z that it starts
//! from.
//!
//! The prefix is iterated from points on a small circle, and a discrete Fourier transform of where
//! they land gives the coefficients (Cauchy's integral, as in Lyness and Moler's method). So n
//! terms cost n runs, which can go side by side, where multiplying series out would cost n².

use super::exact::{FixedComplex, complex_product};
use rayon::prelude::*;
use rug::{Float, Integer};

type ComplexInteger = [Integer; 2];

/// Covers the rounding errors of a chain of products of roots of unity.
const ROOT_GUARD_BITS: u32 = 32;

pub struct Polynomial {
    /// The coefficients of the powers of `v = z² / 2^radius`, in units of 2^−bits, the constant
    /// first.
    coefficients: Vec<ComplexInteger>,
    radius: i64,
    bits: u32,
}

impl Polynomial {
    /// Samples `prefix` at `terms` points where |z²| is 2^`radius`, which must be even. It is given
    /// starts with `start_bits` after the point, and its results are good to `bits`.
    pub fn interpolate<E>(
        terms: usize,
        radius: i64,
        [start_bits, bits]: [u32; 2],
        prefix: impl FnOnce(Vec<FixedComplex>) -> Result<Vec<FixedComplex>, E>,
    ) -> Result<Self, E> {
        let root_bits = start_bits.max(bits) + ROOT_GUARD_BITS;
        let roots = roots_of_unity(2 * terms, root_bits);
        let start = |[re, im]: &ComplexInteger| FixedComplex {
            re: re.clone(),
            im: im.clone(),
            bits: (i64::from(root_bits) - radius / 2) as u32,
        };
        let ends = prefix(roots[..terms].iter().map(start).collect())?;
        let ends = ends.iter().map(|end| end.with_bits(bits)).map(|end| [end.re, end.im]).collect();
        let sums = transform(ends, &roots, root_bits);
        let coefficients = sums.into_iter().map(|sum| sum.map(|part| part / terms)).collect();
        Ok(Self { coefficients, radius, bits })
    }

    /// The prefix's end from `z`, with `bits` after the point. `log2_square` is log₂|z²|.
    /// Horner's rule keeps, at each term, only the bits that will show in the result.
    pub fn apply(&self, z: &FixedComplex, log2_square: f64, bits: u32) -> FixedComplex {
        let square = [
            Integer::from(&z.re + &z.im) * Integer::from(&z.re - &z.im),
            Integer::from(&z.re * &z.im) << 1,
        ];
        let square_bits = 2 * i64::from(z.bits) + self.radius;

        let mut sum: Option<(ComplexInteger, i64)> = None;
        for (power, coefficient) in self.coefficients.iter().enumerate().rev() {
            let kept = i64::from(bits) + (power as f64 * (log2_square - self.radius as f64)) as i64;
            let dropped = i64::from(self.bits) - kept;
            let term = shifted(coefficient, dropped);
            if let Some((higher, higher_bits)) = sum {
                let length = length_of(&higher);
                let v = shifted(&square, square_bits - (kept + length - higher_bits));
                sum = Some((plus(product(&higher, &v, length as u32), &term), kept));
            } else if power == 0 || dropped < length_of(coefficient) {
                sum = Some((term, kept));
            }
        }
        let ([re, im], _) = sum.expect("the constant term is always taken");
        FixedComplex { re, im, bits }
    }
}

fn shifted(value: &ComplexInteger, down: i64) -> ComplexInteger {
    value.each_ref().map(|part| Integer::from(part >> down as i32))
}

fn plus([a, b]: ComplexInteger, [c, d]: &ComplexInteger) -> ComplexInteger {
    [a + c, b + d]
}

fn length_of([re, im]: &ComplexInteger) -> i64 {
    re.significant_bits().max(im.significant_bits()).into()
}

/// `a·b / 2^shift`.
fn product(a: &ComplexInteger, b: &ComplexInteger, shift: u32) -> ComplexInteger {
    complex_product(a.each_ref(), b.each_ref()).map(|part| part >> shift)
}

/// The roots of unity, anticlockwise from 1. `count` is a power of two, or three times one.
fn roots_of_unity(count: usize, bits: u32) -> Vec<ComplexInteger> {
    // Halving the angle of a third or a half turn needs only square roots.
    let (mut order, cosine) = if count.is_multiple_of(3) { (3, -0.5) } else { (2, -1.0) };
    let mut cosine = Float::with_val(bits + ROOT_GUARD_BITS, cosine);
    while order < count {
        order *= 2;
        cosine = ((cosine + 1u32) / 2u32).sqrt();
    }
    let sine = (1u32 - cosine.clone().square()).sqrt();
    let first = [cosine, sine].map(|part| (part << bits).to_integer().unwrap_or_default());
    let one = [Integer::from(1) << bits, Integer::new()];
    let mut roots = vec![one];
    while roots.len() < count / 2 {
        roots.push(product(&roots[roots.len() - 1], &first, bits));
    }
    let opposite: Vec<ComplexInteger> =
        roots.iter().map(|root| root.clone().map(|part| -part)).collect();
    [roots, opposite].concat()
}

/// The discrete Fourier transform, by Cooley and Tukey. The count of `values` divides that of
/// `roots`.
fn transform(
    values: Vec<ComplexInteger>,
    roots: &[ComplexInteger],
    bits: u32,
) -> Vec<ComplexInteger> {
    let count = values.len();
    let turned = |value: &ComplexInteger, power: usize| match power % count {
        0 => value.clone(),
        power => product(value, &roots[roots.len() / count * (count - power)], bits),
    };
    if !count.is_multiple_of(2) {
        let term = |power: usize| {
            let turned = values.iter().enumerate().map(|(at, value)| turned(value, at * power));
            turned.fold(ComplexInteger::default(), |total, value| plus(total, &value))
        };
        return (0..count).map(term).collect();
    }
    let half = |first: usize| values.iter().skip(first).step_by(2).cloned().collect();
    let (even, odd) =
        rayon::join(|| transform(half(0), roots, bits), || transform(half(1), roots, bits));
    let butterfly = |(power, (even, odd)): (usize, (ComplexInteger, ComplexInteger))| {
        let odd = turned(&odd, power);
        (plus(even.clone(), &odd), plus(even, &odd.map(|part| -part)))
    };
    let (mut low, high): (Vec<_>, Vec<_>) =
        even.into_par_iter().zip(odd).enumerate().map(butterfly).unzip();
    low.extend(high);
    low
}
