//! Truncated power series of any length, the constant term first.

use crate::numeric::Complex;

pub fn value(series: &[Complex], x: Complex) -> Complex {
    series.iter().rfold(Complex::ZERO, |sum, &term| sum * x + term)
}

/// The x near `start` at which the series has the `wanted` value, by Newton's method.
pub fn root_near(series: &[Complex], wanted: Complex, start: Complex) -> Complex {
    const ROUNDS: usize = 8;
    let slope = derivative(series);
    (0..ROUNDS).fold(start, |x, _| x - (value(series, x) - wanted) / value(&slope, x))
}

pub fn constant(value: Complex, len: usize) -> Vec<Complex> {
    let mut series = vec![Complex::ZERO; len];
    series[0] = value;
    series
}

/// The coefficient of `x^power` in a product.
pub fn product_term(a: &[Complex], b: &[Complex], power: usize) -> Complex {
    a[..=power]
        .iter()
        .zip(b[..=power].iter().rev())
        .fold(Complex::ZERO, |sum, (&a, &b)| sum + a * b)
}

pub fn product(a: &[Complex], b: &[Complex]) -> Vec<Complex> {
    (0..a.len().min(b.len())).map(|power| product_term(a, b, power)).collect()
}

pub fn quotient(a: &[Complex], b: &[Complex]) -> Vec<Complex> {
    let mut result = vec![Complex::ZERO; a.len().min(b.len())];
    for power in 0..result.len() {
        result[power] = (a[power] - product_term(&result, b, power)) / b[0];
    }
    result
}

fn derivative(series: &[Complex]) -> Vec<Complex> {
    series.iter().enumerate().skip(1).map(|(power, &term)| term * power as f64).collect()
}

pub fn logarithm(series: &[Complex]) -> Vec<Complex> {
    let slope = quotient(&derivative(series), series);
    let rest = slope.iter().enumerate().map(|(power, &term)| term * (power as f64 + 1.0).recip());
    std::iter::once(series[0].ln()).chain(rest).collect()
}

/// `(f(x) − f(root)) / (x − root)`. It works down from the top, which is stable for a small root.
pub fn deflated(series: &[Complex], root: Complex) -> Vec<Complex> {
    let mut result = series[1..].to_vec();
    for power in (1..result.len()).rev() {
        result[power - 1] = result[power - 1] + result[power] * root;
    }
    result
}
