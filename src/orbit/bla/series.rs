//! Short power series of the form `x + c₁x² + c₂x³ + …`.

use crate::numeric::Complex;

/// Terms kept after the linear one.
pub const SERIES_TERMS: usize = 4;

/// The coefficients of x, x², and so on. The first is 1.
#[derive(Clone, Copy)]
pub struct Series([Complex; SERIES_TERMS + 1]);

impl Series {
    pub const IDENTITY: Self = {
        let mut terms = [Complex::ZERO; SERIES_TERMS + 1];
        terms[0] = Complex::ONE;
        Self(terms)
    };

    /// `f + weight·f²`, which is what one step of the orbit makes of a difference f.
    #[inline]
    pub fn plus_square(self, weight: Complex) -> Self {
        let square = self.times(&self.0);
        Self(std::array::from_fn(|power| self.0[power] + weight * square[power]))
    }

    /// `f(factor·x) / factor`, which is the same map with x in another unit.
    pub fn stretched(mut self, factor: Complex) -> Self {
        let mut power = Complex::ONE;
        for term in &mut self.0[1..] {
            power = power * factor;
            *term = *term * power;
        }
        self
    }

    /// `outer(f(x))`.
    pub fn then(self, outer: Self) -> Self {
        let mut sum = self.0;
        let mut power = self.0;
        for coefficient in &outer.0[1..] {
            power = self.times(&power);
            sum = std::array::from_fn(|at| sum[at] + *coefficient * power[at]);
        }
        Self(sum)
    }

    /// `f(x) / x`.
    pub fn over_x(&self, x: Complex) -> Complex {
        self.0.iter().rfold(Complex::ZERO, |sum, &term| sum * x + term)
    }

    /// `f′(origin)`, and `(f(origin + x) − f(origin)) / f′(origin)`, by Horner's Taylor shift.
    pub fn around(mut self, origin: Complex) -> (Complex, Self) {
        for round in 0..=SERIES_TERMS {
            // The constant term is not kept, so the first two rounds both reach the linear one.
            for at in (round.saturating_sub(1)..SERIES_TERMS).rev() {
                self.0[at] = self.0[at] + self.0[at + 1] * origin;
            }
        }
        let derivative = self.0[0];
        let inverse = derivative.recip();
        self.0 = self.0.map(|term| term * inverse);
        self.0[0] = Complex::ONE;
        (derivative, self)
    }

    /// The terms after the linear one.
    pub fn corrections(self) -> [Complex; SERIES_TERMS] {
        std::array::from_fn(|at| self.0[at + 1])
    }

    #[inline]
    fn times(&self, other: &[Complex; SERIES_TERMS + 1]) -> [Complex; SERIES_TERMS + 1] {
        std::array::from_fn(|power| {
            (0..power).fold(Complex::ZERO, |sum, at| sum + self.0[at] * other[power - 1 - at])
        })
    }
}
