//! Newton's method for a nucleus, at a precision that rises with the digits already found.
//!
//! A derivative of 53 bits gains only that many a pass, and a deep nucleus needs thousands. So the
//! slope between the last two passes takes over once it is as good, and the digits keep multiplying
//! at no extra cost.

use super::walk::Walk;
use super::{Disc, Minibrot};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Wide, WideComplex};
use crate::view::Centre;
use rug::Float;

const MAX_PASSES: u32 = 80;
/// The last step is this many bits below the minibrot's size.
const SETTLED_BITS: i64 = 48;
/// The secant is trusted when it matches the derivative to this many bits.
const AGREEMENT_BITS: i64 = 36;
/// A lower period whose nucleus is within 2^−this radii is the one being approached.
const DIVISOR_BITS: i64 = 20;
/// In radii from the disc's centre.
const STRAYED: f64 = 4.0;

#[derive(Clone)]
struct Point {
    re: Float,
    im: Float,
}

impl Point {
    fn wide(&self) -> WideComplex {
        WideComplex::from_floats(&self.re, &self.im)
    }

    fn from_wide(value: WideComplex) -> Self {
        Self { re: value.re().to_float(), im: value.im().to_float() }
    }

    /// Like the two below, at the precision of `self`.
    fn minus(&self, other: &Self) -> Self {
        Self { re: self.re.clone() - &other.re, im: self.im.clone() - &other.im }
    }

    fn times(&self, other: &Self) -> Self {
        let (re, im) = (|| self.re.clone(), || self.im.clone());
        Self { re: re() * &other.re - im() * &other.im, im: re() * &other.im + im() * &other.re }
    }

    fn over(&self, other: &Self) -> Self {
        let norm = other.re.clone().square() + other.im.clone().square();
        self.times(&Self { re: other.re.clone() / &norm, im: -other.im.clone() / &norm })
    }
}

/// One period of the orbit of `c`.
struct Pass {
    c: Point,
    z: Point,
    slope: WideComplex,
    size: Wide,
}

enum Outcome {
    Finished(Box<Pass>),
    Escaped,
    LowerPeriod(u64),
}

/// The minibrot that `start` leads to, if its nucleus is in the disc.
pub fn refine(
    start: &Centre,
    mut period: u64,
    disc: &Disc,
    control: &Control,
) -> Result<Option<Minibrot>> {
    let point = |centre: &Centre| {
        let (re, im) = centre.to_floats(Centre::precision_for(disc.radius));
        Point { re, im }
    };
    let (mut c, middle) = (point(start), point(&disc.centre));
    let mut last: Option<Box<Pass>> = None;
    let mut done = 0.0;
    for _ in 0..MAX_PASSES {
        // A pass moves the bar a fifth of the way that is left.
        let share = (1.0 - done) / 5.0;
        let report =
            |fraction: f64| control.report("refining the nucleus", done + share * fraction);
        let outcome = pass(&c, period, disc.radius, control, &report)?;
        done += share;
        let pass = match (outcome, &last) {
            (Outcome::Finished(pass), _) => pass,
            (Outcome::LowerPeriod(lower), _) => {
                (period, last) = (lower, None);
                continue;
            }
            (Outcome::Escaped, Some(last)) => {
                c = c.minus(&Point::from_wide(c.minus(&last.c).wide() * 0.5));
                continue;
            }
            (Outcome::Escaped, None) => break,
        };
        let step = step(&pass, last.as_deref());
        let length = step.wide().norm();
        c = c.minus(&step);

        let distance = c.minus(&middle).wide().norm();
        if distance > disc.radius * STRAYED || distance > disc.radius + length * 16.0 {
            break;
        }
        let scale = pass.size.min(disc.radius);
        let full = Centre::precision_for(scale);
        if c.re.prec() + 8 >= full && length.exponent < scale.exponent - SETTLED_BITS {
            let nucleus = Centre::from_floats(&c.re, &c.im, scale);
            return Ok(Some(Minibrot { nucleus, period, size: pass.size }));
        }
        // This step may have doubled the known bits, and the secant needs twice those again.
        let known = (disc.radius.exponent - length.exponent).clamp(0, full.into()) as u32;
        let precision = full.min(Centre::precision_for(disc.radius) + 4 * known).max(c.re.prec());
        c.re.set_prec(precision);
        c.im.set_prec(precision);
        last = Some(pass);
    }
    Ok(None)
}

fn pass(
    c: &Point,
    period: u64,
    radius: Wide,
    control: &Control,
    report: &dyn Fn(f64),
) -> Result<Outcome> {
    let near = radius * Wide::new(1.0, -DIVISOR_BITS);
    let mut walk = Walk::new(&c.re, &c.im);
    while walk.steps < period {
        if walk.steps > 0 && period.is_multiple_of(walk.steps) && walk.has_root_within(near) {
            return Ok(Outcome::LowerPeriod(walk.steps));
        }
        if walk.is_due_to_report() {
            control.check()?;
            report(walk.steps as f64 / period as f64);
        }
        walk.step();
        if walk.has_escaped() {
            return Ok(Outcome::Escaped);
        }
    }
    Ok(walk.size().map_or(Outcome::Escaped, |size| {
        let z = Point { re: walk.re, im: walk.im };
        Outcome::Finished(Box::new(Pass { c: c.clone(), z, slope: walk.slope, size }))
    }))
}

/// What to take from `pass.c`.
fn step(pass: &Pass, last: Option<&Pass>) -> Point {
    if let Some(last) = last {
        let (run, rise) = (pass.c.minus(&last.c), pass.z.minus(&last.z));
        let mismatch = rise.wide() - run.wide() * pass.slope;
        if !rise.wide().is_zero() && mismatch.exponent < rise.wide().exponent - AGREEMENT_BITS {
            return pass.z.times(&run).over(&rise);
        }
    }
    Point::from_wide(pass.z.wide() / pass.slope)
}
