//! The true count of a point, from rug alone, and the measure by which a count is held to it.
//!
//! It shares no arithmetic with Hadal: even the point is placed from the view's digits.

use hadal::unsupported::view::{Centre, Frame, SUBPIXELS};
use rayon::prelude::*;
use rug::{Assign, Float};

/// Bits kept below the pixel pitch.
const GUARD_BITS: u32 = 96;
const SLOPE_BITS: u32 = 53;
/// A pixel is off when its shift is more than this many pixels.
pub const MAX_SHIFT: f64 = 0.01;
/// A count may err by this much anywhere: far from the set no small shift would explain it.
const COUNT_SLACK: f64 = 0.002;
/// Nearer to the set than this many pixels, counts are chaotic.
const MIN_DISTANCE: f64 = 0.005;

/// What direct iteration finds. If the point does not escape, the count is infinite and the rest
/// is zero.
#[derive(Clone, Copy, Debug)]
pub struct Truth {
    /// The smooth count.
    pub count: f64,
    /// `z·ln|z| / (dz/dc)`, in pixels along the frame's lattice.
    pub vector: [f64; 2],
    /// The argument of the final z, in turns from 0 to 1.
    pub angle: f64,
}

impl Truth {
    /// From the set, in pixels.
    pub fn distance(&self) -> f64 {
        self.vector[0].hypot(self.vector[1])
    }

    pub fn is_chaotic(&self) -> bool {
        self.count.is_finite() && self.distance() < MIN_DISTANCE
    }

    /// How many pixels the point would have to move to explain the smooth count `count`.
    pub fn shift(&self, count: f64) -> f64 {
        if !(count.is_finite() && self.count.is_finite()) {
            return if count == self.count { 0.0 } else { f64::INFINITY };
        }
        ((count - self.count).abs() - COUNT_SLACK).max(0.0) * self.distance() * 2f64.ln()
    }
}

/// The truth at each site, such as `frame.site(x, y)` or `points.site(index)`.
pub fn truths(frame: &Frame, sites: &[[i32; 2]], limit: u64) -> Vec<Truth> {
    let mut truths = at_sites(frame, sites, |start| iterate(start, limit));
    // The vector is the inverse of a gradient, to which the chain rule applies.
    let inverse = |[x, y]: [f64; 2]| [x, y].map(|part| part / (x * x + y * y));
    for truth in truths.iter_mut().filter(|truth| truth.distance() > 0.0) {
        if frame.view.stretch.ratio != 1.0 {
            truth.vector = inverse(stretched(frame, inverse(truth.vector)));
        }
    }
    truths
}

/// The view's stretch of a vector along the frame's lattice.
fn stretched(frame: &Frame, [x, y]: [f64; 2]) -> [f64; 2] {
    let stretch = frame.view.stretch;
    if stretch.ratio == 1.0 {
        return [x, y];
    }
    let (sin, cos) = (stretch.angle - frame.view.rotation).to_radians().sin_cos();
    let along = (x * cos + y * sin) * stretch.ratio.sqrt();
    let across = (y * cos - x * sin) / stretch.ratio.sqrt();
    [along * cos - across * sin, along * sin + across * cos]
}

/// Each site's z from z₀ on, until it is past `radius` or at the limit.
pub fn orbits(frame: &Frame, sites: &[[i32; 2]], limit: u64, radius: f64) -> Vec<Vec<[f64; 2]>> {
    at_sites(frame, sites, |Start { z: [mut re, mut im], c, .. }| {
        let mut square = Float::new(c[0].prec());
        let mut orbit = vec![[re.to_f64(), im.to_f64()]];
        while orbit.len() as u64 <= limit
            && orbit.last().is_some_and(|z| z[0].hypot(z[1]) <= radius)
        {
            square.assign(im.square_ref());
            im *= &re;
            im <<= 1;
            im += &c[1];
            re.square_mut();
            re -= &square;
            re += &c[0];
            orbit.push([re.to_f64(), im.to_f64()]);
        }
        orbit
    })
}

/// A point's z₀ and c, and how each changes with one pixel along the lattice's first axis.
struct Start {
    z: [Float; 2],
    c: [Float; 2],
    dz: [Float; 2],
    dc: [Float; 2],
}

fn at_sites<T: Send>(
    frame: &Frame,
    sites: &[[i32; 2]],
    find: impl Fn(Start) -> T + Sync,
) -> Vec<T> {
    let number = |digits: String, bits| Float::with_val(bits, Float::parse(digits).unwrap());
    let zoom = |bits| number(frame.view.zoom.to_string(), bits);
    let bits = GUARD_BITS + (zoom(64) * frame.size.height).get_exp().unwrap().max(0) as u32;
    // Near zero a Julia set squares its pixels, and a parabolic passage takes more bits again.
    let bits = if frame.view.julia.is_some() { 2 * bits } else { bits };
    let pitch: Float = 4 / (zoom(bits) * frame.size.height);
    let turn =
        |part: fn(Float, u32) -> Float| part(Float::with_val(bits, frame.view.rotation), 360);
    let pixel = [turn(Float::cos_u) * &pitch, turn(Float::sin_u) * &pitch];
    let parts = |of: &Centre| [&of.re, &of.im].map(|part| number(part.to_string(), bits));
    let [re, im] = parts(&frame.view.centre);
    let julia = frame.view.julia.as_ref().map(parts);
    let zero = || [Float::new(bits), Float::new(bits)];
    let truth = |site: &[i32; 2]| {
        let [x, y] = stretched(frame, site.map(|units| f64::from(units) / f64::from(SUBPIXELS)));
        let [across, up] = pixel.clone();
        let point = [across.clone() * x - up.clone() * y + &re, across * y + up * x + &im];
        find(match julia.clone() {
            Some(c) => Start { z: point, c, dz: pixel.clone(), dc: zero() },
            None => Start { z: zero(), c: point, dz: zero(), dc: pixel.clone() },
        })
    };
    sites.par_iter().map(truth).collect()
}

fn iterate(Start { z: [mut re, mut im], c, dz, dc }: Start, limit: u64) -> Truth {
    let [mut re_squared, mut im_squared] = [&re, &im].map(|part| part.clone().square());
    let rough = |part: Float| Float::with_val(SLOPE_BITS, part);
    let [mut slope_re, mut slope_im] = dz.map(rough);
    let pixel = dc.map(rough);
    let [mut near_re, mut near_im, mut term, mut next] = [(); 4].map(|()| Float::new(SLOPE_BITS));
    if re.to_f64().hypot(im.to_f64()) > 256.0 {
        return escaped(0, [re.to_f64(), im.to_f64()], [slope_re, slope_im]);
    }
    for n in 1..=limit {
        near_re.assign(&re << 1);
        near_im.assign(&im << 1);
        next.assign(&near_re * &slope_re);
        term.assign(&near_im * &slope_im);
        next -= &term;
        term.assign(&near_im * &slope_re);
        slope_im *= &near_re;
        slope_im += &term;
        slope_im += &pixel[1];
        slope_re.assign(&next + &pixel[0]);

        im *= &re;
        im <<= 1;
        im += &c[1];
        re.assign(&re_squared - &im_squared);
        re += &c[0];
        re_squared.assign(re.square_ref());
        im_squared.assign(im.square_ref());
        if re_squared.get_exp().max(im_squared.get_exp()) > Some(15) {
            let z = [re.to_f64(), im.to_f64()];
            if z[0].hypot(z[1]) > 256.0 {
                return escaped(n, z, [slope_re, slope_im]);
            }
        }
    }
    Truth { count: f64::INFINITY, vector: [0.0; 2], angle: 0.0 }
}

fn escaped(n: u64, [re, im]: [f64; 2], [a, b]: [Float; 2]) -> Truth {
    let size = re.hypot(im);
    let scale = size.ln() / (a.clone().square() + b.clone().square());
    let vector = [a.clone() * re + b.clone() * im, a * im - b * re];
    Truth {
        count: n as f64 + 1.0 - size.log2().log2(),
        vector: vector.map(|part| (part * &scale).to_f64()),
        angle: (im.atan2(re) / std::f64::consts::TAU).rem_euclid(1.0),
    }
}

/// How a set of smooth counts fares. Chaotic points are left out.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub checked: usize,
    pub off: usize,
    /// In pixels; infinite if some point escapes on one side only.
    pub worst_shift: f64,
}

impl Score {
    pub fn new(counts: impl IntoIterator<Item = f64>, truths: &[Truth]) -> Self {
        let counts: Vec<f64> = counts.into_iter().collect();
        assert_eq!(counts.len(), truths.len(), "each count needs its truth");
        assert!(!counts.iter().any(|count| count.is_nan()), "a count is NaN");
        let usable = counts.iter().zip(truths).filter(|(_, truth)| !truth.is_chaotic());
        let shifts: Vec<f64> = usable.map(|(&count, truth)| truth.shift(count)).collect();
        Self {
            checked: shifts.len(),
            off: shifts.iter().filter(|&&shift| shift > MAX_SHIFT).count(),
            worst_shift: shifts.iter().copied().fold(0.0, f64::max),
        }
    }

    /// One point and one in a hundred may be off, since the distance is only an estimate. Among
    /// fewer than twenty, none may.
    pub fn holds(&self) -> bool {
        self.off <= usize::from(self.checked >= 20) + self.checked / 100
    }
}

/// Fails unless the counts hold, and enough of the points are usable for that to mean something.
#[track_caller]
pub fn assert_accurate(what: &str, counts: impl IntoIterator<Item = f64>, truths: &[Truth]) {
    let score = Score::new(counts, truths);
    assert!(
        score.checked >= 4.max(truths.len() / 10),
        "{what}: too many chaotic points: {score:?}"
    );
    assert!(score.holds(), "{what}: {score:?}");
}
