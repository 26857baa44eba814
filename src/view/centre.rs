//! An exact point of the plane.

use crate::numeric::{ComplexExp, Decimal, FloatExp};
use rug::Float;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Centre {
    pub re: Decimal,
    pub im: Decimal,
}

/// Digits kept below a picture's scale: a ten-millionth of a pixel on the largest poster.
const SPARE_PLACES: f64 = 13.0;

impl Centre {
    /// The decimal places that a picture of height `scale` can show.
    pub fn places_for(scale: FloatExp) -> usize {
        (SPARE_PLACES - scale.log10()).max(SPARE_PLACES).ceil() as usize
    }

    /// Rounds to the digits that a picture of height `scale` can show.
    pub fn from_floats(re: &Float, im: &Float, scale: FloatExp) -> Self {
        let places = Self::places_for(scale);
        Self { re: Decimal::from_float(re, places), im: Decimal::from_float(im, places) }
    }

    /// The bits that hold a coordinate to far below `scale`.
    pub fn precision_for(scale: FloatExp) -> u32 {
        (96 - scale.exponent.min(0)) as u32
    }

    pub fn to_floats(&self, precision: u32) -> (Float, Float) {
        (self.re.to_float(precision), self.im.to_float(precision))
    }

    /// Whether it is the very same point as `other`, however their numbers are spelt.
    #[cfg(feature = "app")]
    pub fn equals(&self, other: &Self) -> bool {
        let parts = [&self.re, &self.im, &other.re, &other.im];
        let places = parts.iter().map(|part| part.places()).max().unwrap_or(0);
        self.offset_from(other, FloatExp::from_log2(-(places as f64) * std::f64::consts::LOG2_10))
            .is_zero()
    }

    pub fn to_complex_exp(&self) -> ComplexExp {
        ComplexExp::from_parts(self.re.to_float_exp(), self.im.to_float_exp())
    }

    /// Rounds the sum as [`Self::from_floats`] does. A zero offset keeps every digit.
    pub fn moved(&self, offset: ComplexExp, scale: FloatExp) -> Self {
        if offset.is_zero() {
            return self.clone();
        }
        let (re, im) = self.to_floats(Self::precision_for(scale));
        Self::from_floats(&(re + offset.re().to_float()), &(im + offset.im().to_float()), scale)
    }

    /// `self − origin`, accurate to far below `scale`.
    pub fn offset_from(&self, origin: &Self, scale: FloatExp) -> ComplexExp {
        if self == origin {
            return ComplexExp::ZERO;
        }
        let precision = Self::precision_for(scale);
        let (re, im) = self.to_floats(precision);
        let (from_re, from_im) = origin.to_floats(precision);
        ComplexExp::from_floats(&(re - from_re), &(im - from_im))
    }
}

/// The two parts, with a comma between them.
impl std::fmt::Display for Centre {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{},{}", self.re, self.im)
    }
}
