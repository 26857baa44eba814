//! Follows one point along the reference orbit, and halts wherever a signal must see it.
//! Twin: `shaders/trace/course.wesl`.

use crate::engine::ESCAPE_RADIUS;
use crate::engine::perturbation::{ERROR_POWER, ROUNDING_OCTAVES, SERIES_BITS};
use crate::engine::perturbation::{MIN_PIXELS, SHIFT_OCTAVES};
use crate::numeric::{Complex, ComplexExp, FloatExp, power_of_two};
use crate::orbit::{Jump, LEAF_STEPS, Orbit};
use crate::view::Lattice;

/// z² + c itself is used while its rounding is this many bits below a pixel.
const GUARD_BITS: i64 = 20;
/// Inside a jump, log₂|z| is within this multiple of the strain from log₂|Z|.
pub const OCTAVES_PER_STRAIN: f64 = 8.0;
/// A dip that is within this share of the floor's log₂ is no lower. An orbit that circles a
/// repelling cycle has thousands of such, which would each be walked.
pub const TIE: f64 = 1.0 / (1 << 21) as f64;
/// Above every |z|.
pub const HIGHEST: FloatExp = FloatExp { mantissa: 1.0, exponent: 30 };

/// What the points of a lattice share.
pub struct Courses<'a> {
    orbit: &'a Orbit,
    lattice: Lattice,
    pitch: FloatExp,
    /// Pixels added to each point's distance from the reference.
    pub margin: f64,
    /// Whether points need no reference.
    pub is_plain: bool,
}

pub struct Course<'a> {
    jumps: &'a [Jump],
    steps: &'a [Complex],
    pub pitch: FloatExp,
    offset: ComplexExp,
    offset_octaves: f64,
    /// log₂ of the relative error that the first jump may cause.
    tolerance: f64,
    pub c: Complex,
    is_plain: bool,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub iteration: u64,
    pub z: ComplexExp,
    /// dz/dz₁, if it is asked for.
    pub slope: ComplexExp,
    delta: ComplexExp,
    /// The longest jump from here, or else the leaf of which some steps are `taken`.
    entry: usize,
    taken: u32,
    /// One plus the allowances used.
    spent: f64,
}

/// Where a leg must end. It takes one step in any case.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub last_landing: u64,
    pub last_step: u64,
    /// It halts at the first |z| below this, and its single steps at the first above the ceiling.
    pub floor: FloatExp,
    pub ceiling: f64,
}

impl<'a> Courses<'a> {
    /// `bits` is the precision of the arithmetic.
    pub fn new(orbit: &'a Orbit, lattice: Lattice, bits: i64) -> Self {
        let pitch = lattice.pitch();
        let margin = MIN_PIXELS + (orbit.drift() / pitch).to_f64();
        Self { orbit, lattice, pitch, margin, is_plain: pitch.exponent >= GUARD_BITS - bits }
    }

    pub fn of(&self, site: [i32; 2]) -> Course<'a> {
        let Self { orbit, pitch, is_plain, .. } = *self;
        let (offset, steps) = (self.lattice.offset(site), orbit.steps());
        let pixels = (offset.norm() / pitch).to_f64() + self.margin;
        let (tolerance, c) = (SHIFT_OCTAVES - pixels.log2(), steps[1] + offset.to_complex());
        let (jumps, offset_octaves) = (&orbit.jumps[..], octaves(offset));
        Course { jumps, steps, pitch, offset, offset_octaves, tolerance, c, is_plain }
    }
}

impl Place {
    /// At iteration zero.
    pub fn new(z: ComplexExp) -> Self {
        Self { iteration: 0, z, slope: ComplexExp::ONE, delta: z, entry: 0, taken: 0, spent: 1.0 }
    }

    pub fn has_escaped(&self) -> bool {
        self.z.to_complex().norm_squared() > ESCAPE_RADIUS * ESCAPE_RADIUS
    }
}

impl Course<'_> {
    /// Takes one leg: the longest jump that is accurate and within `bounds`, or some single steps.
    #[inline]
    pub fn advance<const SLOPE: bool>(&self, at: &mut Place, bounds: &Bounds) {
        let most = bounds.last_step.saturating_sub(at.iteration).clamp(1, LEAF_STEPS as u64) as u32;
        if self.is_plain {
            multiply_by_first_step::<SLOPE>(at);
            return self.iterate::<SLOPE>(at, bounds, most);
        }
        let u = (self.reference(at) + at.z) * at.delta;
        let slack = if at.taken == 0 { self.choose(at, u, bounds) } else { None };
        let jump = &self.jumps[at.entry];
        if slack.is_none() && jump.steps == 0 {
            // The repeat of a lap has no steps, so the point goes to the lap itself.
            (at.delta, at.entry) = (at.z, 0);
            return;
        }
        multiply_by_first_step::<SLOPE>(at);
        match slack {
            Some(slack) => {
                at.spent += f64::from((-slack as f32).exp2());
                self.take::<SLOPE>(at, jump, u);
            }
            None => self.walk::<SLOPE>(at, u, bounds, most.min(jump.steps - at.taken)),
        }
        at.z = self.reference(at) + at.delta;
        let own = at.z.in_units_of(at.delta.exponent).norm_squared();
        if own < at.delta.mantissa.norm_squared() || at.entry + 1 == self.jumps.len() {
            (at.delta, at.entry, at.taken) = (at.z, 0, 0);
        }
    }

    #[inline]
    fn reference(&self, at: &Place) -> ComplexExp {
        let jump = &self.jumps[at.entry];
        match at.taken {
            0 => ComplexExp::new(jump.z, jump.z_exponent.into()),
            taken => self.steps[(jump.first_step + taken) as usize].into(),
        }
    }

    /// Goes down the tree to a jump that may be taken, and returns by how many octaves it is more
    /// accurate than it must be. Failing that, it stays at a leaf.
    #[inline]
    fn choose(&self, at: &mut Place, u: ComplexExp, bounds: &Bounds) -> Option<f64> {
        let allowed = (self.tolerance - f64::from((at.spent as f32).log2())).max(ROUNDING_OCTAVES);
        let (size, floor) = (octaves(u), octaves(ComplexExp::ONE * bounds.floor));
        let floor = floor - TIE * (floor.abs() + 1.0);
        let room_u = (allowed / ERROR_POWER).min(allowed + SERIES_BITS);
        let longest = bounds.last_landing.saturating_sub(at.iteration);
        loop {
            let jump = &self.jumps[at.entry];
            let (bend, pull) =
                (size + f64::from(jump.strain_u), self.offset_octaves + f64::from(jump.strain_c));
            let slack = ((room_u - bend) * ERROR_POWER).min(allowed - pull);
            let stays_high = || {
                let strain = f64::from((bend.max(pull) as f32).exp2());
                f64::from(jump.lowest) - OCTAVES_PER_STRAIN * strain > floor
            };
            if slack > 0.0
                && self.jumps[jump.next as usize].iteration - jump.iteration <= longest
                && (bounds.floor.is_zero() || stays_high())
            {
                return Some(slack);
            } else if jump.next as usize == at.entry + 1 {
                return None;
            }
            at.entry += 1;
        }
    }

    #[inline]
    fn take<const SLOPE: bool>(&self, at: &mut Place, jump: &Jump, u: ComplexExp) {
        let v = u.mantissa * power_of_two(u.exponent + jump.strain_u.floor() as i64);
        let series = |weight: fn(usize) -> f64| {
            let term = |sum: Complex, (index, &[re, im]): (usize, &[f32; 2])| {
                (sum + Complex::new(re.into(), im.into()) * weight(index)) * v
            };
            Complex::ONE + jump.series.iter().enumerate().rfold(Complex::ZERO, term)
        };
        let [a, b] = [(jump.a, jump.a_exponent), (jump.b, jump.b_exponent)]
            .map(|(mantissa, exponent)| ComplexExp { mantissa, exponent: exponent.into() });
        let bent = ComplexExp { mantissa: u.mantissa * series(|_| 1.0), ..u };
        at.delta = a * bent + b * self.offset;
        if SLOPE {
            at.slope = at.slope * a * series(|index| index as f64 + 2.0);
        }
        at.entry = jump.next as usize;
        at.iteration += self.jumps[at.entry].iteration - jump.iteration;
    }

    /// A bound may force steps on a δ of any size, so they are taken in units of its own.
    #[inline]
    fn walk<const SLOPE: bool>(&self, at: &mut Place, u: ComplexExp, bounds: &Bounds, most: u32) {
        let (leaf, exponent) = (&self.jumps[at.entry], u.exponent.max(self.offset.exponent));
        let (scale, offset) = (power_of_two(exponent), self.offset.in_units_of(exponent));
        let (mut delta, mut slope) = (u.in_units_of(exponent) + offset, Complex::ONE);
        let ([floor, ceiling], mut taken) = (bounds.squares(), 1);
        for &reference in &self.steps[(leaf.first_step + at.taken) as usize..][1..most as usize] {
            let bare = delta * scale;
            let z = reference + bare;
            let size = z.norm_squared();
            if size < bare.norm_squared() || size < floor || size > ceiling {
                break;
            }
            if SLOPE {
                slope = slope * (z + z);
            }
            (delta, taken) = ((reference + z) * delta + offset, taken + 1);
        }
        if SLOPE {
            at.slope = at.slope * slope;
        }
        at.delta = ComplexExp::new(delta, exponent);
        at.iteration += u64::from(taken);
        at.taken += taken;
        if at.taken == leaf.steps {
            (at.entry, at.taken) = (leaf.next as usize, 0);
        }
    }

    #[inline]
    fn iterate<const SLOPE: bool>(&self, at: &mut Place, bounds: &Bounds, most: u32) {
        let step = |Complex { re, im }| Complex::new(re * re - im * im, (re + re) * im) + self.c;
        let (mut z, mut slope, mut taken) = (step(at.z.to_complex()), Complex::ONE, 1);
        let [floor, ceiling] = bounds.squares();
        while taken < most && (floor..=ceiling).contains(&z.norm_squared()) {
            if SLOPE {
                slope = slope * (z + z);
            }
            (z, taken) = (step(z), taken + 1);
        }
        if SLOPE {
            at.slope = at.slope * slope;
        }
        at.z = z.into();
        at.iteration += u64::from(taken);
    }
}

impl Bounds {
    #[inline]
    fn squares(&self) -> [f64; 2] {
        [self.floor.to_f64(), self.ceiling].map(|it| it * it)
    }
}

#[inline]
fn multiply_by_first_step<const SLOPE: bool>(at: &mut Place) {
    if SLOPE && at.iteration > 0 {
        at.slope = at.slope * at.z * 2.0;
    }
}

/// log₂ of the magnitude.
#[inline]
fn octaves(z: ComplexExp) -> f64 {
    0.5 * f64::from((z.mantissa.norm_squared() as f32).max(1.0).log2()) + z.exponent as f64
}
