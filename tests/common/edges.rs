//! Views at the edges of bulbs and cardioids, of the whole set and of minibrots.

// The tests and the survey each use a part.
#![allow(dead_code)]

use hadal::unsupported::control::Control;
use hadal::unsupported::numeric::{Complex, ComplexExp, FloatExp};
use hadal::unsupported::orbit::minibrot;
use hadal::unsupported::view::{Centre, Frame, Size, View};
use rug::Float;
use std::ops::{Add, Mul, Sub};

const BITS: u32 = 400;

#[derive(Clone)]
struct Precise(Float, Float);

impl Precise {
    fn new(re: f64, im: f64) -> Self {
        Self(Float::with_val(BITS, re), Float::with_val(BITS, im))
    }

    fn recip(&self) -> Self {
        let size = self.0.clone().square() + self.1.clone().square();
        Self(self.0.clone() / &size, -self.1.clone() / size)
    }

    fn norm(&self) -> FloatExp {
        ComplexExp::from_floats(&self.0, &self.1).norm()
    }
}

impl Add<&Precise> for Precise {
    type Output = Self;
    fn add(self, other: &Self) -> Self {
        Self(self.0 + &other.0, self.1 + &other.1)
    }
}

impl Sub<&Precise> for Precise {
    type Output = Self;
    fn sub(self, other: &Self) -> Self {
        Self(self.0 - &other.0, self.1 - &other.1)
    }
}

impl Mul for &Precise {
    type Output = Precise;
    fn mul(self, Precise(c, d): Self) -> Precise {
        let Precise(a, b) = self;
        Precise(a.clone().mul_sub_mul(c, b, d), a.clone().mul_add_mul(d, b, c))
    }
}

/// A cardioid or a bulb.
#[derive(Clone)]
pub struct Component {
    nucleus: Precise,
    pub period: u64,
}

impl Component {
    pub fn cardioid() -> Self {
        Self { nucleus: Precise::new(0.0, 0.0), period: 1 }
    }

    pub fn largest_bulb() -> Self {
        Self { nucleus: Precise::new(-1.0, 0.0), period: 2 }
    }

    /// The minibrot of the lowest period in a view.
    pub fn within(re: &str, im: &str, zoom: &str) -> Self {
        let view = View::new(re, im, zoom).unwrap();
        let control = Control::default();
        let found = minibrot::find(&view, ComplexExp::ZERO, view.half_height(), 1000, &control);
        let found = found.unwrap().unwrap();
        let (re, im) = found.nucleus.to_floats(BITS);
        Self { nucleus: Precise(re, im), period: found.period }
    }

    /// The bulb of twice the period. Its nucleus is beyond its root by a third to a half of the root's
    /// distance from this nucleus.
    pub fn doubled(&self) -> Self {
        let root = self.point(&Precise::new(-1.0, 0.0));
        let beyond = &(root.clone() - &self.nucleus) * &Precise::new(0.45, 0.0);
        let near = Self { nucleus: root + &beyond, period: 2 * self.period };
        Self { nucleus: near.point(&Precise::new(0.0, 0.0)), ..near }
    }

    /// The c whose cycle has this multiplier, by Newton's method along a ray.
    fn point(&self, multiplier: &Precise) -> Precise {
        let mut z = Precise::new(0.0, 0.0);
        let mut c = self.nucleus.clone();
        let one = Precise::new(1.0, 0.0);
        for round in 1..=24 {
            let wanted = multiplier * &Precise::new(f64::from(round.min(12)) / 12.0, 0.0);
            let zero = Precise::new(0.0, 0.0);
            let start = [z.clone(), one.clone(), zero.clone(), zero.clone(), zero];
            let [value, dz, dzz, dc, dzc] =
                (0..self.period).fold(start, |[z, dz, dzz, dc, dzc], _| {
                    let twice = |it: Precise| it.clone() + &it;
                    let dzz = twice(&dzz * &z + &(&dz * &dz));
                    let dzc = twice(&dzc * &z + &(&dz * &dc));
                    [&z * &z + &c, twice(&dz * &z), dzz, twice(&dc * &z) + &one, dzc]
                });
            let miss = value - &z;
            let linear_error = dz.clone() - &one;
            let excess = dz - &wanted;
            let inverse = (&linear_error * &dzc - &(&dc * &dzz)).recip();
            z = z + &(&(&dc * &excess - &(&miss * &dzc)) * &inverse);
            c = c + &(&(&miss * &dzz - &(&linear_error * &excess)) * &inverse);
        }
        c
    }

    /// About the point whose multiplier is `e^(2πi·turns + beyond)`. The view's half-height stands
    /// for a change of `height` in that exponent.
    pub fn edge(&self, (top, bottom): (u32, u32), beyond: Complex, height: f64) -> Frame {
        let multiplier = |beyond: Complex| {
            let angle =
                Float::with_val(BITS, rug::float::Constant::Pi) * (2 * top) / bottom + beyond.im;
            let size = Float::with_val(BITS, beyond.re).exp();
            Precise(angle.clone().cos() * &size, angle.sin() * size)
        };
        let step = beyond.norm() / 16.0;
        let [c, other] =
            [beyond, beyond + Complex::ONE * step].map(|it| self.point(&multiplier(it)));
        let half_height = (other - &c).norm() * (height / step);
        let centre = Centre::from_floats(&c.0, &c.1, half_height);
        let view = View { centre, ..View::home().with_zoom(FloatExp::from(2.0) / half_height) };
        Frame { view, size: Size::new(96, 54).unwrap() }
    }
}
