//! Composes the series of one level.
//!
//! A level's series is the difference δ from the reference after one period, for a start z² = v/a²
//! and an offset δc = d/(a·b). It is perturbed along the orbit as a point would be, in the
//! arithmetic of series. It takes a BLA step wherever that is exact to the last bits, or else a
//! step of a lower level, or else a single step. So a level that is nested on others takes a few
//! steps, however long its period. Along the stored orbit the series' constant is always the stored
//! Z, and so no error is amplified from one level to the next.

use super::bivariate::{Domain, ORDERS, ROWS, Row};
use super::expansion::Expansion;
use super::level::Level;
use super::places::{Place, Places, Return};
use crate::numeric::{Complex, ComplexExp, FloatExp, power_of_two};
use crate::orbit::ESCAPE_RADIUS;
use crate::orbit::bla::SERIES_TERMS;
use crate::orbit::bla_table::BlaStep;

/// A shorter period is quicker to iterate.
const MIN_PERIOD: u64 = 8;
/// A level's |a| exceeds that of the one before by at least this factor.
const MIN_GROWTH: f64 = 1.2;
/// A minibrot's Julia sets lie within |w| = 2. This leaves room for its distortion.
const MAX_RADIUS: f64 = 2.5;
/// A level with a smaller radius holds too few points to pay.
const MIN_RADIUS: f64 = 0.25;
/// With |c′| below this, the reference itself is near the level's minibrot or bulb.
pub const NEAR: f64 = 8.0;
/// No view that has the minibrot in sight has its centre further off than this. So far off, only a
/// minibrot whose distortion is below the second bound is within the series' reach.
const FAR: f64 = 4096.0;
const MAX_FAR_DISTORTION: f64 = 1.0 / 1024.0;
/// No pixel is so large that it allows a step a greater error than this.
pub const MAX_TOLERANCE: f64 = 1.0 / (1 << 22) as f64;
/// log₂ of the relative error that a BLA step or a lower level's step may add to the series.
pub const LOG2_STEP_ERROR: i64 = -48;
/// The same for each unit of d. It shifts a point that is 2²⁴ pixels away by 2⁻¹² pixel.
const LOG2_OFFSET_ERROR: i64 = -38;
/// A level is given up after so many complex products, which take a core about 0.1 s.
const MAX_PRODUCTS: usize = 1 << 28;
/// The products that stand for the rest of the work of a move.
const MOVE_PRODUCTS: usize = 1024;

/// Where the values of Z come from.
#[derive(Clone, Copy)]
pub enum Course<'a> {
    Stored(Places<'a>),
    /// From the steps of the lower levels whose errors shift c by no more than this.
    InTower {
        max_shift: FloatExp,
    },
}

/// The level of the `target` return, if that is of use and can be afforded.
pub fn level(course: Course<'_>, lower: &[Level], target: Return) -> Option<Level> {
    Composer::new(course, lower, target)?.finish()
}

/// A level's series on its way along the orbit.
struct Composer<'a> {
    course: Course<'a>,
    lower: &'a [Level],
    target: Return,
    /// δc for each unit of d.
    offset: ComplexExp,
    domain: Domain,
    iteration: u64,
    z: ComplexExp,
    /// Where that is in the stored orbit, if the course follows it.
    place: Place,
    /// z² − Z²
    square: Expansion,
    /// The series' relative error so far, and what each unit of |d| adds to it.
    shape_error: f64,
    offset_error: f64,
    products: usize,
}

/// A BLA step, with the errors that it would add.
struct BlaMove {
    entry: usize,
    iterations: u64,
    shape_error: f64,
    offset_error: f64,
}

impl<'a> Composer<'a> {
    fn new(course: Course<'a>, lower: &'a [Level], target: Return) -> Option<Self> {
        let Return { period, z, a, b, distortion, .. } = target;
        let below = &lower[lower.len() - 1];
        let factor = a * b;
        if period < MIN_PERIOD || factor.is_zero() || a.norm() < below.scale.norm() * MIN_GROWTH {
            return None;
        }
        let distance = (a * z).norm().to_f64();
        if distance > if distortion < MAX_FAR_DISTORTION { FAR } else { NEAR } {
            return None;
        }
        let domain = Domain {
            radius: MAX_RADIUS.min((a / below.scale).norm().to_f64() * below.domain.radius),
            reach: (NEAR + 2.0 * distance)
                .min((factor / below.factor).norm().to_f64() * below.domain.reach),
        };
        let zero = ComplexExp::ZERO;
        Some(Self {
            course,
            lower,
            target,
            offset: ComplexExp::ONE / factor,
            domain,
            iteration: 0,
            z: zero,
            place: Place::default(),
            square: Expansion::linear(zero, ComplexExp::ONE / (a * a), zero),
            shape_error: f64::EPSILON,
            offset_error: 0.0,
            products: 0,
        })
    }

    fn finish(mut self) -> Option<Level> {
        loop {
            let delta = self.take_move()?;
            self.products += delta.cost() + MOVE_PRODUCTS;
            let is_hopeless = self.products > MAX_PRODUCTS
                || self.shape_error > MAX_TOLERANCE
                || !delta.series.terms[1][0].norm().is_normal();
            if is_hopeless {
                return None;
            }
            self.domain = delta.series.fit(MAX_TOLERANCE, self.domain);
            if self.domain.radius < MIN_RADIUS {
                return None;
            } else if self.iteration == self.target.period {
                return self.level(delta);
            }
            let zero = ComplexExp::ZERO;
            let twice = Expansion::linear(self.z * 2.0, zero, zero);
            self.square = twice.plus(&delta, self.domain).times(&delta);
        }
    }

    /// Goes on by the longest move that is accurate, and returns δ there.
    fn take_move(&mut self) -> Option<Expansion> {
        let spread = self.square.bound(self.domain);
        let Course::Stored(places) = self.course else { return self.take_lower_level(0, spread) };
        let bla = self.bla_move(places, spread);
        let longest = bla.as_ref().filter(|bla| bla.is_exact()).map_or(1, |bla| bla.iterations);
        let delta = self.take_lower_level(longest, spread).unwrap_or_else(|| {
            self.place.entry = bla.as_ref().map_or(self.place.entry, |bla| bla.entry);
            let entry = &places.bla_table[self.place.entry];
            // A repeat has no single steps, so its BLA step is taken whatever its error.
            match bla.filter(|bla| bla.is_exact() || entry.steps == 0) {
                Some(bla) => self.take_bla_step(entry, &bla),
                None => self.take_single_step(entry),
            }
        });
        self.iteration = places.iteration(self.place);
        self.z = places.z(self.place);
        Some(delta)
    }

    /// The longest exact BLA step from here that ends within the period, or else the leaf.
    /// `orbit/bla/map.rs` derives its errors.
    fn bla_move(&self, places: Places<'_>, spread: FloatExp) -> Option<BlaMove> {
        let table = places.bla_table;
        let log2_spread = spread.log2();
        let log2_offset = self.offset.norm().log2();
        let first = Some(self.place.entry).filter(|_| self.place.taken == 0)?;
        (first..).find_map(|entry| {
            let bla = &table[entry];
            let end = table[bla.next as usize].iteration;
            let v = (f64::from(bla.log2_nonlinearity_u) + log2_spread).exp2();
            let found = BlaMove {
                entry,
                iterations: end - bla.iteration,
                shape_error: match end <= self.target.period {
                    true => v * f64::from(f32::EPSILON) + v.powi(SERIES_TERMS as i32 + 1),
                    false => f64::INFINITY,
                },
                offset_error: (f64::from(bla.log2_nonlinearity_c) + log2_offset).exp2(),
            };
            (found.is_exact() || bla.next as usize == entry + 1).then_some(found)
        })
    }

    /// Steps by the deepest level that holds all of the domain and goes further than `longest`.
    fn take_lower_level(&mut self, longest: u64, spread: FloatExp) -> Option<Expansion> {
        let z = self.z;
        let radius = (z.norm() * z.norm() + spread).sqrt();
        let fitting = self.lower.iter().rev().take_while(|level| level.period > longest);
        let (level, landing) = fitting.into_iter().find_map(|level| {
            let needed = Domain {
                radius: (radius * level.scale.norm()).to_f64(),
                reach: level.measure(self.offset.norm()).to_f64() * self.domain.reach,
            };
            let holds = self.iteration + level.period <= self.target.period
                && needed.radius <= level.domain.radius
                && needed.reach <= level.domain.reach
                && level.series.row_truncation(needed) <= power_of_two(LOG2_STEP_ERROR);
            let landing = match holds.then_some(self.course)? {
                Course::Stored(places) => places.at(self.iteration + level.period)?,
                Course::InTower { max_shift } => {
                    (level.shift() <= max_shift).then_some(self.place)?
                }
            };
            Some((level, landing))
        })?;
        let ratio = level.factor * self.offset;
        let square_scale = level.scale * level.scale;
        let mut rows = level.series.terms[..level.series.rows].to_vec();
        shift(&mut rows, (z * z * square_scale).to_complex());
        let sum = self.square.clone().scaled(square_scale).put_into(&rows, ratio, self.domain);
        self.place = landing;
        self.iteration += level.period;
        self.z = ComplexExp::from(rows[0][0]) / level.scale;
        self.products += sum.cost() * rows.len();
        self.shape_error =
            self.shape_error.max(level.shape_error).max(power_of_two(LOG2_STEP_ERROR));
        self.offset_error += level.quadratic_error * ratio.norm().to_f64();
        Some(sum.scaled(ComplexExp::ONE / level.scale))
    }

    fn take_bla_step(&mut self, bla: &BlaStep, found: &BlaMove) -> Expansion {
        let [a, b] = bla.coefficients();
        let unit = ComplexExp::new(Complex::ONE, bla.log2_nonlinearity_u.floor() as i64);
        let mut rows = [Row::default(); SERIES_TERMS + 2];
        rows[0][1] = Complex::ONE;
        rows[1][0] = Complex::ONE;
        for (row, [re, im]) in rows[2..].iter_mut().zip(bla.series) {
            row[0] = Complex::new(re.into(), im.into());
        }
        self.place = Place { entry: bla.next as usize, taken: 0 };
        self.shape_error += found.shape_error;
        self.offset_error += found.offset_error;
        let ratio = b * self.offset * unit / a;
        self.square.clone().scaled(unit).put_into(&rows, ratio, self.domain).scaled(a / unit)
    }

    fn take_single_step(&mut self, leaf: &BlaStep) -> Expansion {
        self.place.taken += 1;
        if self.place.taken == leaf.steps {
            self.place = Place { entry: leaf.next as usize, taken: 0 };
        }
        let zero = ComplexExp::ZERO;
        Expansion::linear(zero, zero, self.offset).plus(&self.square, self.domain)
    }

    /// The linear terms are set from the target's, which have gathered less error.
    fn level(self, delta: Expansion) -> Option<Level> {
        let Return { period, z, a, b, error, .. } = self.target;
        let mut series = delta.series;
        let unit = series.terms[1][0].recip();
        series.terms = series.terms.map(|row| row.map(|term| term * unit));
        series.terms[0][0] = (a * z).to_complex();
        series.terms[0][1] = Complex::ONE;
        series.terms[1][0] = Complex::ONE;
        // A point that passed the escape radius within a step would get the wrong count.
        let highest = FloatExp::from(series.bound(0..ROWS, 0..ORDERS, self.domain)) / a.norm();
        let mut level = Level {
            period,
            scale: a,
            factor: a * b,
            series,
            domain: self.domain,
            constant_error: 0.0,
            // The errors are relative to v + d, and only points that are leaving have |v| above 4.
            linear_error: error + 4.0 * self.offset_error,
            quadratic_error: self.offset_error,
            shape_error: self.shape_error,
        };
        level.constant_error = self.shape_error
            + match self.course {
                Course::Stored(places) => {
                    calibrate(&mut level, places, error) * level.centre().norm()
                }
                Course::InTower { .. } => error,
            };
        (highest < FloatExp::from(ESCAPE_RADIUS / 2.0)).then_some(level)
    }
}

impl BlaMove {
    fn is_exact(&self) -> bool {
        self.shape_error <= power_of_two(LOG2_STEP_ERROR)
            && self.offset_error <= power_of_two(LOG2_OFFSET_ERROR)
    }
}

/// Expands rows about v = `origin`, by Horner's Taylor shift.
fn shift(rows: &mut [Row], origin: Complex) {
    for lowest in 0..rows.len() {
        for row in (lowest..rows.len() - 1).rev() {
            rows[row] =
                std::array::from_fn(|order| rows[row][order] + rows[row + 1][order] * origin);
        }
    }
}

/// Corrects the scale so that the second step lands on the stored Z, if that gives it a smaller
/// relative error than `error`. Returns the error that is left.
fn calibrate(level: &mut Level, places: Places<'_>, error: f64) -> f64 {
    let centre = level.centre();
    let domain = Domain { radius: centre.norm(), reach: 0.0 };
    let Some(second) = places.at(2 * level.period).filter(|_| domain.radius < level.domain.radius)
    else {
        return error;
    };
    let landing = (places.z(second) * level.scale).to_complex();
    let [predicted, derivative, _] = level.at(Complex::ZERO).step(centre);
    // The scale multiplies c′, the second step's start and its landing alike.
    let by_scale = centre + centre * derivative - landing;
    let doubt = level.shape_error * domain.radius + level.series.truncation(domain);
    if doubt >= error * by_scale.norm() {
        return error;
    }
    let correction = Complex::ONE + (landing - predicted) / by_scale;
    level.scale = level.scale * correction;
    level.factor = level.factor * correction;
    level.series.terms[0][0] = centre * correction;
    doubt / by_scale.norm()
}
