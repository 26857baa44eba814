//! Stretch and skew: the part of a view's matrix that is neither a zoom, a turn nor a mirror image.
//!
//! By the polar decomposition, any invertible 2×2 matrix is those three followed by a stretch along
//! one direction of the plane. A skew is therefore a stretch with a turn.

use crate::numeric::Complex;
use serde::{Deserialize, Serialize};

/// Lengthens offsets along one direction of the plane and shortens them across it, so that areas
/// stay the same. Since it belongs to the plane, turning a view still turns its picture rigidly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    /// How many times further a pixel reaches along the direction than across it.
    pub ratio: f64,
    /// The direction, in degrees anticlockwise from the real axis.
    pub angle: f64,
}

impl Stretch {
    pub const NONE: Self = Self { ratio: 1.0, angle: 0.0 };
    /// The limit on the ratio and on its inverse. A stretched frame needs the precision of one that
    /// is so many times larger.
    pub const MAX_RATIO: f64 = 1e4;

    pub fn is_none(&self) -> bool {
        self.ratio == 1.0
    }

    /// The factor by which it lengthens most. It shortens most by the same factor.
    pub fn factor(self) -> f64 {
        self.ratio.max(self.ratio.recip()).sqrt()
    }

    pub fn inverse(self) -> Self {
        Self { ratio: self.ratio.recip(), ..self }
    }

    /// The same stretch, in axes that are turned anticlockwise by so many `degrees`.
    pub fn in_axes(self, degrees: f64) -> Self {
        Self { angle: self.angle - degrees, ..self }
    }

    pub fn matrix(self) -> Matrix {
        if self.is_none() {
            return Matrix::IDENTITY;
        }
        let along = self.ratio.sqrt();
        let direction = Complex::from_degrees(self.angle);
        let column = |axis: Complex| {
            let Complex { re, im } = axis * direction.conjugate();
            Complex::new(re * along, im / along) * direction
        };
        Matrix::IDENTITY.map(column)
    }
}

impl Default for Stretch {
    fn default() -> Self {
        Self::NONE
    }
}

/// A real 2×2 matrix that acts on complex numbers, given by what it makes of 1 and of i.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    pub across: Complex,
    pub up: Complex,
}

/// A matrix as `scale × stretch × rotation × flip`.
#[derive(Clone, Copy, Debug)]
pub struct PolarFactors {
    pub scale: f64,
    pub stretch: Stretch,
    /// In degrees.
    pub rotation: f64,
    pub flip: bool,
}

impl Matrix {
    pub const IDENTITY: Self = Self { across: Complex::ONE, up: Complex::new(0.0, 1.0) };

    #[inline(always)]
    pub fn apply(self, z: Complex) -> Complex {
        self.across * z.re + self.up * z.im
    }

    #[inline(always)]
    pub fn at_site(self, [i, j]: [i32; 2]) -> Complex {
        self.apply(Complex::new(i.into(), j.into()))
    }

    /// This matrix followed by a `linear` map.
    pub fn map(self, linear: impl Fn(Complex) -> Complex) -> Self {
        Self { across: linear(self.across), up: linear(self.up) }
    }

    /// Unless the matrix mirrors, it is `z ↦ p·z + q·z̄` with |p| > |q|. It turns by the argument
    /// of p, and its singular values are |p| ± |q|.
    pub fn polar_factors(self) -> PolarFactors {
        let flip = (self.up * self.across.conjugate()).im < 0.0;
        let up_turned_back = self.up * Complex::new(0.0, if flip { 1.0 } else { -1.0 });
        let p = (self.across + up_turned_back) * 0.5;
        let q = (self.across - up_turned_back) * 0.5;
        let longest = p.norm() + q.norm();
        let shortest = p.norm() - q.norm();
        let degrees = |z: Complex| z.im.atan2(z.re).to_degrees();
        PolarFactors {
            scale: (longest * shortest).sqrt(),
            stretch: Stretch { ratio: longest / shortest, angle: degrees(p * q) / 2.0 },
            rotation: degrees(p),
            flip,
        }
    }
}
