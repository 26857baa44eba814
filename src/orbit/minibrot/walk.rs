//! A precise orbit, with its derivatives to f64's precision.

use crate::numeric::{Wide, WideComplex};
use rug::{Assign, Float};

/// From past 2^this, Newton's method would take too many steps to come back.
const ESCAPE_EXPONENT: i64 = 12;
/// Outside the set, even a crawl of 10¹⁵ steps through a cusp contracts by less than 2^this.
const ATTRACTED_EXPONENT: i64 = -200;
/// A millisecond or so of work, as steps times bits.
const REPORT_EVERY: u64 = 1 << 20;

pub struct Walk<'a> {
    c: (&'a Float, &'a Float),
    pub re: Float,
    pub im: Float,
    scratch: Float,
    pub steps: u64,
    pub z: WideComplex,
    /// dz/dc.
    pub slope: WideComplex,
    /// dz/dz₁.
    multiplier: WideComplex,
    report_mask: u64,
}

impl<'a> Walk<'a> {
    /// Works at the precision of `re`.
    pub fn new(re: &'a Float, im: &'a Float) -> Self {
        let zero = || Float::new(re.prec());
        Self {
            c: (re, im),
            re: zero(),
            im: zero(),
            scratch: zero(),
            steps: 0,
            z: WideComplex::ZERO,
            slope: WideComplex::ZERO,
            multiplier: WideComplex::ONE,
            report_mask: (REPORT_EVERY / u64::from(re.prec())).next_power_of_two() - 1,
        }
    }

    pub fn step(&mut self) {
        let twice = self.z * 2.0;
        self.slope = self.slope * twice + WideComplex::ONE;
        if self.steps > 0 {
            self.multiplier = self.multiplier * twice;
        }
        // Two multiplications: (x + y)(x − y) and 2xy, with x + y as x − y + 2y.
        self.scratch.assign(&self.re - &self.im);
        self.im <<= 1u32;
        std::mem::swap(&mut self.re, &mut self.scratch);
        self.scratch *= &self.im;
        self.im += &self.re;
        self.re *= &self.im;
        self.re += self.c.0;
        self.im.assign(&self.scratch + self.c.1);
        self.z = WideComplex::from_floats(&self.re, &self.im);
        self.steps += 1;
    }

    pub fn is_due_to_report(&self) -> bool {
        self.steps & self.report_mask == 0
    }

    pub fn has_escaped(&self) -> bool {
        self.z.exponent >= ESCAPE_EXPONENT
    }

    pub fn is_attracted(&self) -> bool {
        self.multiplier.exponent < ATTRACTED_EXPONENT
    }

    /// Whether, to first order, moving c by at most `distance` makes z zero.
    pub fn has_root_within(&self, distance: Wide) -> bool {
        self.z.norm() < self.slope.norm() * distance
    }

    /// The size of the minibrot, when c is near a nucleus whose period is the steps taken.
    pub fn size(&self) -> Option<Wide> {
        let scale = (self.slope * self.multiplier).norm();
        (!scale.is_zero()).then(|| Wide::ONE / scale)
    }
}
