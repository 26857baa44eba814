//! Follows the centre's orbit for as long, and as precisely, as the view needs.
//!
//! Both depend on the *footprint*: the pixel pitch times |dZ/dc|, which is how far apart the
//! orbits of neighbouring pixels are at that step. An error far below it moves no pixel.

use super::{ESCAPE_RADIUS, INTERIOR_OCTAVES, exact};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::numeric::{Complex, Wide, WideComplex};
use crate::view::Centre;
use fearless_simd::Level;

/// About 7 GB with its table.
pub const MAX_ORBIT_STEPS: u64 = 1 << 28;

/// Bits below the footprint, enough for the errors of the longest orbit to add up.
const GUARD_BITS: i64 = 40;
/// More bits, which let the explorer zoom on without a new orbit.
pub const SPARE_BITS: i64 = 16;
/// The orbit may end once it is within two to this power of footprints from zero.
const RETURN_OCTAVES: i64 = 11;
/// The same, for an orbit that circles without coming nearer; 46-bit deltas allow no more.
const LINGERING_OCTAVES: i64 = 34;
/// Shorter orbits are cheap enough to be left to linger.
const LINGERING_STEPS: u64 = 1 << 18;
/// An open-ended orbit that is still hardly spreading after this many steps is given up.
const PATIENCE_STEPS: u64 = 1 << 22;
const STEPS_BETWEEN_REPORTS: u64 = 64;

/// How far to follow an orbit that does not end by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    UpTo(u64),
    /// For an automatic iteration limit.
    Open,
}

/// Something to start if the orbit gets this long.
#[derive(Clone, Copy)]
pub struct Milestone<'a> {
    pub step: u64,
    pub reached: &'a (dyn Fn() + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Escapes,
    /// It came back near zero, so points can start on it again. It would have hit zero from about
    /// `distance` away.
    Returns {
        distance: Wide,
    },
    /// It fell into an attracting cycle, and so has any point that still follows it.
    Attracted,
    Unfinished,
}

pub struct Reference {
    pub steps: Vec<Complex>,
    /// The steps that are too small for an f64, by index.
    tiny: Vec<(usize, WideComplex)>,
    pub ending: Ending,
}

impl Reference {
    pub fn wide_step(&self, index: usize) -> WideComplex {
        match self.tiny.binary_search_by_key(&index, |&(at, _)| at) {
            Ok(found) => self.tiny[found].1,
            Err(_) => self.steps[index].into(),
        }
    }

    fn push(&mut self, z: WideComplex) -> Result<()> {
        if self.steps.len() as u64 > MAX_ORBIT_STEPS || self.steps.try_reserve(1).is_err() {
            return Err(Error::Failed(format!(
                "the reference orbit does not fit in memory after {} steps; set a lower iteration limit",
                self.steps.len() - 1
            )));
        }
        let fits = z.exponent > -900;
        if !fits {
            self.tiny.push((self.steps.len(), z));
        }
        self.steps.push(if fits { z.to_complex() } else { Complex::ZERO });
        Ok(())
    }
}

pub fn follow(
    centre: &Centre,
    pitch: Wide,
    span: Span,
    milestone: Option<Milestone<'_>>,
    control: &Control,
) -> Result<Reference> {
    exact::with_threads(bits_for(pitch.exponent), || {
        follow_here(centre, pitch, span, milestone, control)
    })?
}

/// The precision that serves a footprint of two to this power.
fn bits_for(exponent: i64) -> u32 {
    (GUARD_BITS + SPARE_BITS - exponent.min(0)) as u32
}

fn follow_here(
    centre: &Centre,
    pitch: Wide,
    span: Span,
    milestone: Option<Milestone<'_>>,
    control: &Control,
) -> Result<Reference> {
    let mut exact = exact::start(centre, bits_for(pitch.exponent), Level::new());
    let mut reference =
        Reference { steps: vec![Complex::ZERO], tiny: Vec::new(), ending: Ending::Unfinished };
    let pixel = WideComplex::ONE * pitch;
    let (mut z, mut footprint, mut gain_squared) =
        (WideComplex::ZERO, WideComplex::ZERO, Wide::ONE);
    let mut returns = Returns::default();
    let mut widest = pitch.exponent;

    for step in 1u64.. {
        footprint = footprint * doubled(z) + pixel;
        z = exact.step(bits_for(footprint.exponent.max(pitch.exponent)));
        reference.push(z)?;
        gain_squared = gain_squared * Wide::new(z.mantissa.norm_squared(), 2 * z.exponent + 2);
        widest = widest.max(footprint.exponent);

        let octaves = i64::from(step.ilog2());
        reference.ending = if z.to_complex().norm_squared() > ESCAPE_RADIUS * ESCAPE_RADIUS {
            Ending::Escapes
        } else if !footprint.is_zero() && returns.ends(step, z.exponent - footprint.exponent) {
            Ending::Returns { distance: z.norm() / footprint.norm() * pitch }
        } else if gain_squared.exponent / 2 + 2 * octaves < 3 * INTERIOR_OCTAVES as i64 {
            Ending::Attracted
        } else {
            Ending::Unfinished
        };
        let spent = match span {
            Span::UpTo(limit) => step >= limit,
            Span::Open => step >= PATIENCE_STEPS && widest - pitch.exponent < 3 * octaves,
        };
        if spent || reference.ending != Ending::Unfinished {
            break;
        }
        if let Some(milestone) = milestone.filter(|milestone| milestone.step == step) {
            (milestone.reached)();
        }
        if step % STEPS_BETWEEN_REPORTS == 0 {
            control.check()?;
            control.report("reference orbit", 1.0 - widest as f64 / pitch.exponent as f64);
        }
    }
    reference.steps.shrink_to_fit();
    Ok(reference)
}

fn doubled(z: WideComplex) -> WideComplex {
    WideComplex { exponent: z.exponent + 1, ..z }
}

/// Decides when the orbit has come near enough to zero to end.
struct Returns {
    nearest: i64,
    count: u64,
    first_usable: Option<u64>,
}

impl Default for Returns {
    fn default() -> Self {
        Self { nearest: LINGERING_OCTAVES + 16, count: 0, first_usable: None }
    }
}

impl Returns {
    /// `octaves` is log₂ of |Z| in footprints.
    fn ends(&mut self, step: u64, octaves: i64) -> bool {
        if octaves <= RETURN_OCTAVES {
            return true;
        }
        if octaves > self.nearest + 1 {
            return false;
        }
        self.nearest = self.nearest.min(octaves);
        self.count += 1;
        // Near a cusp every lap repeats the same rounding error, so the laps count against it.
        if octaves + i64::from(self.count.ilog2()) <= LINGERING_OCTAVES {
            self.first_usable.get_or_insert(step);
        }
        // A nearer return may yet come, and is worth some wait.
        let last = |first: u64| (8 * first).clamp(LINGERING_STEPS, first + PATIENCE_STEPS);
        self.first_usable.is_some_and(|first| step >= last(first))
    }
}
