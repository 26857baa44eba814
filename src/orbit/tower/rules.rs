//! Which points of a lattice may use each level and the jump, and with how many terms.
//!
//! An *exact* point is resolved by a level itself, and may use it from its start. Any other may do
//! so once it has *spread*: its pixel has grown by dz/dz₁ until the level's errors are a tiny part
//! of it. It goes back to the reference if its orbit contracts again, or if it comes so near zero
//! that the rounding of c would count. `docs/internals/tower.md` derives the bounds.

use super::bivariate::{Bivariate, Domain, ORDERS, ROWS};
use super::composer::{MAX_TOLERANCE, NEAR};
use super::jump::{Jump, JumpRow};
use super::level::{JULIA_RADIUS, Level};
use crate::numeric::{Complex, ComplexExp, FloatExp, power_of_two};
use std::ops::Range;

/// A frame uses the first level, and the deepest of the others up to this number in all.
pub const MAX_LEVELS: usize = 64;
/// A step with at most so many rows besides w² + c′ is much cheaper on a GPU.
pub const FEW_ROWS: usize = 4;
/// A point that has only spread leaves a level when |w| falls below this.
pub const MIN_NORM: f64 = 1.0 / 1024.0;
/// A series is cut short so as to serve the points within so many pixels. The tower stands in for
/// the orbit if it resolves those within half as many.
pub const SERVED_PIXELS: f64 = (1 << 17) as f64;

/// The shift, in pixels, that the rounding or the truncation of an exact point's step may cause.
const STEP_SHIFT: f64 = 1.0 / (1 << 12) as f64;
/// The same for a point that has spread, whose growth is checked only now and then.
const SPREAD_STEP_SHIFT: f64 = 1.0 / (1 << 16) as f64;
/// The shift that may come from the errors which all steps share.
const SYSTEMATIC_SHIFT: f64 = 1.0 / (1 << 10) as f64;
/// The shift that may come from rounding a point's gap and a passage's length, which is about two
/// roundings of the gap. With three systematic errors it stays below 0.007 pixel.
const GAP_ROUNDING_SHIFT: f64 = 1.0 / (1 << 8) as f64;
/// A chaotic point's c may be off by this much of a pixel, which changes no statistics.
const CHAOTIC_SHIFT: f64 = 1.0 / 16.0;
/// The truncation of a level that resolves no pixel. It asks for no more spread than the rounding
/// of two f32 limbs does.
const SPREAD_TOLERANCE: f64 = 1.0 / (1u64 << 40) as f64;
/// A level is in sight if its minibrot is at least so many pixels large, and at most so many from
/// the centre.
const MIN_PIXELS: f64 = 8.0;
pub const MAX_PIXELS_AWAY: f64 = (1 << 14) as f64;
/// What it costs to change level and come back, in plain steps, as measured on a CPU. A point
/// stays for many steps only in a level that holds its whole Julia set.
const CHANGE_COST: f64 = 256.0;
/// A level whose radius is below this share of its |c′| sends most points down several levels, and
/// they seldom come back. At the golden Siegel point, such levels gained nothing up to periods of
/// some thousands.
const HOLDING: f64 = 0.85;
const STRAY_COST: f64 = 8192.0;
/// A level is used only if it takes this many times more iterations for its cost than the last.
const MIN_GAIN: f64 = 1.4;
/// The cycles of the cardioid and of the largest bulb stay within this |w|, and their c′ too.
const COMPONENT_RADIUS: f64 = 1.25;
/// The margin of the formulas for those two. It covers the rounding of an f32, plus this multiple
/// of how far the step is from w² + c′. A term t·w⁴ moves their edges by at most 2|t|.
const INSIDE_MARGIN: f64 = 1e-5;
const MARGIN_IN_DISTORTIONS: f64 = 8.0;
const MAX_INSIDE_MARGIN: f64 = 1.0 / 32.0;
/// A proof of an attracting cycle leaves a margin of so many times the error of a step.
const ATTRACTION_IN_ERRORS: f64 = 256.0;
/// The centre is followed for so many steps, to see if all points leave the tower side by side.
const TRIAL_STEPS: usize = 256;
/// With a parameter below two to this power, a passage outlasts the highest limit.
const LOG2_MIN_PARAMETER: i64 = -52;
/// The error of a step in one f32, as a share of its terms.
const ROUGH_ERROR: f64 = f32::EPSILON as f64;
/// A jump about a Siegel disc takes a point at least 1/256 of the way to its edge. For a point that
/// is n pixels from where the cycle is neutral, that magnifies a pixel to 1/(256·n) of the disc. So
/// with no spread at all, ψ may err by the second number over n, which shifts it by 2⁻¹⁰ pixel. A
/// frame has points with an n of at least the first.
const SIEGEL_PIXELS: f64 = 512.0;
const SIEGEL_SHIFT: f64 = SYSTEMATIC_SHIFT / 256.0;

pub struct TowerRules<'a> {
    /// Each holds fewer points than the one before, both by z and by δc.
    pub levels: Vec<LevelRules<'a>>,
    /// A point takes the last one that serves it.
    pub jumps: Vec<JumpRules<'a>>,
    /// Whether points may start in the tower, rather than on the reference.
    pub starts_inside: bool,
}

pub struct LevelRules<'a> {
    pub level: &'a Level,
    /// Its index among all of the tower's levels.
    pub index: usize,
    /// What z and dz/dc are multiplied by on entering it, and on leaving it.
    pub inward: [ComplexExp; 2],
    pub outward: [ComplexExp; 2],
    /// The level's series without its w².
    pub rest: Bivariate,
    /// It holds the points within this |w|, and within so many pixels of the reference.
    pub radius: f64,
    pub reach: f64,
    /// The next level holds the points within this |w|.
    pub inner_radius: f64,
    /// log₂ of the greatest |z| that it holds, less a margin for the error of a quick logarithm.
    pub log2_radius: f64,
    /// log₂ of the |z| at which |w| is 1.
    log2_unit: f64,
    pub log2_pixel: f64,
    /// Points are exact within so many pixels.
    pub exact_reach: f64,
    /// log₂ of the |dz/dz₁|² from which a point has spread, and of that from which one f32 will do.
    pub min_growth: f64,
    pub rough_growth: f64,
    /// The orders of row 0 that show.
    pub centre_orders: usize,
    /// The other rows that show.
    pub terms: Terms,
    /// If it is given, the formulas of the cardioid and the largest bulb hold with this margin.
    pub inside_margin: Option<f64>,
    /// Whether its steps tell an exact point from its neighbours, even without a passage.
    pub resolves: bool,
    /// A cycle whose nearest point to zero is w has a component of about 4|w|² in size. An error in
    /// c moves its multiplier λ by that error over 4|w|²·|1 − λ|. So it attracts for certain only if
    /// that product, times 1 − |λ|², exceeds this.
    pub min_attraction: f64,
    /// The error of a step, less the part that grows with d.
    noise: f64,
}

/// How much of a series, from its linear term on, has to be evaluated.
#[derive(Clone, Copy)]
pub struct Terms {
    pub rows: usize,
    /// The rest are so small that f32 will do.
    pub precise_rows: usize,
    pub orders: usize,
}

pub struct JumpRules<'a> {
    pub jump: &'a Jump,
    /// Its level's index in [`TowerRules::levels`].
    pub level: usize,
    /// Points with a wider gap are iterated, and those with a narrower one never get through.
    pub widest: f64,
    pub narrowest: f64,
    /// log₂ of the least |dz/dz₁|² of a point that jumps.
    pub min_growth: f64,
    /// Points jump from within this distance of the cycle.
    pub entry_radius: f64,
    /// Newton's method has found a point's y once that changes by less than this share of itself.
    pub entry_precision: f64,
    /// The orders of the first rows that show.
    pub orders: usize,
    /// H and ψ.
    pub series: [Terms; 2],
}

/// A step of a single point.
pub struct TowerStep {
    pub z: ComplexExp,
    pub iterations: u64,
    /// log₂ of the factor by which it multiplies |dz/dz₁|².
    pub log2_growth: f64,
}

/// The lattice's pitch, and the rounding error of a step in the arithmetic at hand.
#[derive(Clone, Copy)]
struct Precision {
    pitch: FloatExp,
    rounding: f64,
}

impl<'a> TowerRules<'a> {
    /// `bits` is the precision of the arithmetic.
    pub(super) fn new(levels: &'a [Level], jumps: &'a [Jump], pitch: FloatExp, bits: i64) -> Self {
        let precision = Precision { pitch, rounding: power_of_two(-bits) };
        let mut chosen: Vec<LevelRules<'a>> = Vec::new();
        for (index, level) in levels.iter().enumerate() {
            let pixel = level.measure(pitch).to_f64();
            let is_in_sight =
                pixel * MIN_PIXELS < 1.0 && level.centre().norm() < NEAR + pixel * MAX_PIXELS_AWAY;
            if index > 0 && !is_in_sight {
                continue;
            }
            let own_jump = jumps.iter().rfind(|jump| jump.level == index);
            let rules = LevelRules { index, ..LevelRules::new(level, own_jump, precision) };
            // Any level pays that makes points exact. None does that would turn exact points away.
            let pays = |last: &LevelRules| {
                let is_exact = rules.exact_reach >= rules.reach.min(MAX_PIXELS_AWAY);
                let is_quicker = rules.efficiency() > MIN_GAIN * last.efficiency();
                if last.exact_reach > 0.0 { is_exact && is_quicker } else { is_exact || is_quicker }
            };
            if own_jump.is_some() || chosen.last().is_none_or(pays) {
                chosen.retain(|other| other.level.period == 1 || other.contains(&rules));
                chosen.push(rules);
            }
        }
        chosen.drain(1..1 + chosen.len().saturating_sub(MAX_LEVELS));
        for deeper in 1..chosen.len() {
            let log2_radius = chosen[deeper].log2_radius - chosen[deeper - 1].log2_unit;
            chosen[deeper - 1].inner_radius = log2_radius.exp2();
        }
        let jumps = jumps.iter().filter_map(|jump| {
            let level = chosen.iter().position(|rules| rules.index == jump.level)?;
            JumpRules::new(jump, level, &chosen[level], precision)
        });
        let jumps = jumps.collect();
        let mut rules = Self { levels: chosen, jumps, starts_inside: true };
        rules.starts_inside = !rules.is_left_side_by_side();
        rules
    }

    /// The rules for a Julia set that has this `sensitivity`, which are without the proofs that a
    /// point's c is in the Mandelbrot set.
    pub fn for_julia_set(mut self, sensitivity: FloatExp) -> Self {
        for rules in &mut self.jumps {
            // ψ errs in z and not in c, so its error is held to the point's own footprint.
            let log2_pixel = self.levels[rules.level].log2_pixel + sensitivity.log2();
            let error = rules.jump.error.unwrap_or(f64::EPSILON);
            rules.min_growth = 2.0 * ((error / STEP_SHIFT).log2() - log2_pixel);
        }
        for rules in &mut self.levels {
            rules.inside_margin = None;
            rules.resolves = false;
        }
        self
    }

    /// The step from `z` of a point at an `offset` of so many `pixels`, by the deepest level that
    /// holds it and takes at most the `longest` number of iterations. `None` if that level's errors
    /// are too great for the point, whose log₂|dz/dz₁|² is its `growth`.
    pub fn step(
        &self,
        z: ComplexExp,
        (offset, pixels): (ComplexExp, f64),
        growth: f64,
        longest: u64,
    ) -> Option<TowerStep> {
        let log2_z = z.norm().log2();
        let holds = |rules: &&LevelRules| {
            rules.level.period <= longest && log2_z < rules.log2_radius && pixels < rules.reach
        };
        let rules = self.levels.iter().rfind(holds)?;
        let has_spread = growth > rules.min_growth && log2_z > rules.log2_min_z();
        (pixels < rules.exact_reach || has_spread).then(|| {
            let Level { period, scale, factor, .. } = *rules.level;
            let w = (z * scale).to_complex();
            let [next, by_v] = rules.level.step_by_square(w * w, (offset * factor).to_complex());
            TowerStep {
                z: ComplexExp::from(next) / scale,
                iterations: period,
                log2_growth: (next * by_v * 2.0).norm_squared().log2(),
            }
        })
    }

    /// The level in which all points in sight can start, if it has a passage or the tower
    /// `holds_centre`.
    pub(super) fn level_for_all(&self, holds_centre: bool) -> Option<&'a Level> {
        let rules = self.levels.iter().rfind(|rules| rules.reach >= SERVED_PIXELS / 2.0)?;
        let serves =
            rules.exact_reach >= SERVED_PIXELS / 2.0 && (holds_centre || self.has_passage(rules));
        (serves && self.starts_inside).then_some(rules.level)
    }

    fn has_passage(&self, level: &LevelRules) -> bool {
        self.jumps
            .iter()
            .any(|rules| rules.jump.level == level.index && rules.jump.passage.is_some())
    }

    /// Whether all points in sight would leave the tower before their orbits part. They would then
    /// have lost a reference that still serves them well.
    fn is_left_side_by_side(&self) -> bool {
        let deepest = &self.levels[self.levels.len() - 1];
        let log2_parted = -2.0 * (deepest.log2_pixel + MAX_PIXELS_AWAY.log2());
        let mut z = ComplexExp::ZERO;
        let mut growth = 0.0;
        for _ in
            (0..TRIAL_STEPS).take_while(|_| self.levels.len() > 1 && !self.has_passage(deepest))
        {
            if growth > log2_parted || z.norm().log2() >= self.levels[0].log2_radius {
                return false;
            }
            let Some(step) = self.step(z, (ComplexExp::ZERO, 0.0), growth, u64::MAX) else {
                return true;
            };
            z = step.z;
            growth += step.log2_growth;
        }
        false
    }
}

impl<'a> LevelRules<'a> {
    fn new(level: &'a Level, jump: Option<&Jump>, precision: Precision) -> Self {
        let Precision { pitch, rounding } = precision;
        let measured = level.measure(pitch);
        let pixel = measured.to_f64().max(f64::MIN_POSITIVE);
        let in_pixels = |reach: f64| (FloatExp::from(reach.max(0.0)) / measured).to_f64().min(1e12);

        let mut tolerance = (pixel * STEP_SHIFT).min(MAX_TOLERANCE);
        if let Some(jump) = jump {
            // The level must hold all that the jump passes through.
            let needed = level.series.row_truncation(Domain { radius: jump.extent, reach: 0.0 });
            tolerance = tolerance.max(4.0 * rounding).max(8.0 * needed);
        } else if tolerance < rounding {
            tolerance = SPREAD_TOLERANCE;
        }
        let noise = rounding + level.constant_error;
        let by_passage = jump.map_or(0.0, |jump| {
            let within = level.reach_within(pixel * SYSTEMATIC_SHIFT, jump.linear_error);
            within.min(exact_gap(jump, level, precision) - jump.gap.norm())
        });
        let wanted = level.reach_within(pixel * CHAOTIC_SHIFT, level.linear_error).max(by_passage);
        let most_pixels = if level.period == 1 { f64::MAX } else { SERVED_PIXELS };
        let wanted = wanted.min(pixel * most_pixels * 1.001);
        let domain = level.series.fit(tolerance, Domain { reach: wanted, ..level.domain });

        let rest = level.without_square();
        let negligible = tolerance / 16.0;
        let mut rows = rest.rows_above(negligible, domain);
        // Where points have to spread anyway, they can as well spread a little further.
        if jump.is_none() && pixel * STEP_SHIFT < rounding {
            let with_few = rest.rows_above(MAX_TOLERANCE, domain) <= FEW_ROWS + 1;
            rows = if with_few { rows.min(FEW_ROWS + 1) } else { rows };
        }
        let orders = rest.orders_above(negligible, 1..rows, domain);
        let centre_orders = rest.orders_above(negligible, 0..1, domain).max(2);
        let truncation = rest.truncation(domain)
            + rest.bound(rows..ROWS, 0..ORDERS, domain)
            + rest.bound(1..rows, orders..ORDERS, domain)
            + rest.bound(0..1, centre_orders..ORDERS, domain);
        let precise_rows = rest.rows_above(tolerance / ROUGH_ERROR, domain).min(rows);

        let resolves = pixel * STEP_SHIFT >= rounding
            && pixel * SYSTEMATIC_SHIFT >= level.constant_error + truncation;
        let by_steps = level.reach_within(pixel * SYSTEMATIC_SHIFT, level.linear_error);
        let exact_reach = by_passage.max(if resolves { by_steps } else { 0.0 });
        let by_offset = |reach: f64| (level.linear_error + level.quadratic_error * reach) * reach;
        let shared = noise + truncation + by_offset(domain.reach);
        let error = rounding + jump.map_or(0.0, |jump| jump.time_error(noise));
        // A point has spread once its pixel has grown to this size.
        let footprint = (error / SPREAD_STEP_SHIFT).max(shared / SYSTEMATIC_SHIFT);
        let growth_to = |footprint: f64| 2.0 * (footprint.log2() - measured.log2()).max(0.0);

        let log2_unit = -level.scale.norm().log2();
        let centre = level.centre();
        let reach = domain.reach.min(centre.norm() + COMPONENT_RADIUS);
        let components = Domain { radius: COMPONENT_RADIUS, reach };
        let distortion = rest.bound(1..ROWS, 0..ORDERS, components)
            + rest.bound(0..1, 2..ORDERS, components)
            + level.constant_error
            + by_offset(reach);
        let cycles = Domain { radius: JULIA_RADIUS.min(domain.radius), reach };
        let cycle_error = noise + rest.truncation(cycles) + by_offset(reach);
        let margin = INSIDE_MARGIN + MARGIN_IN_DISTORTIONS * distortion;
        // Neither formula changes by more than 16 times the change of c′.
        let has_inside = domain.radius >= COMPONENT_RADIUS
            && margin < MAX_INSIDE_MARGIN
            && depth_outside(centre) + margin
                < 16.0 * pixel * SERVED_PIXELS * (1.0 + reach).powi(3);
        Self {
            level,
            index: 0,
            inward: [level.scale, level.scale / level.factor],
            outward: [ComplexExp::ONE / level.scale, level.factor / level.scale],
            inner_radius: 0.0,
            log2_radius: log2_unit + domain.radius.log2() - 0.05,
            radius: domain.radius,
            reach: in_pixels(domain.reach).min(most_pixels),
            log2_unit,
            log2_pixel: measured.log2(),
            exact_reach: in_pixels(exact_reach.min(domain.reach)),
            min_growth: if error < 1.0 { growth_to(footprint) } else { f64::MAX },
            rough_growth: match ROUGH_ERROR / pixel {
                ..=STEP_SHIFT => f64::MIN,
                shift if shift <= CHAOTIC_SHIFT => growth_to(shift * pixel / STEP_SHIFT.powi(2)),
                _ => f64::MAX,
            },
            centre_orders,
            terms: Terms { rows: rows - 1, precise_rows: precise_rows - 1, orders },
            inside_margin: has_inside.then_some(margin),
            resolves,
            min_attraction: ATTRACTION_IN_ERRORS * cycle_error,
            noise,
            rest,
        }
    }

    /// log₂ of the least |z| of a point that is not exact.
    #[inline(always)]
    pub fn log2_min_z(&self) -> f64 {
        self.log2_unit + MIN_NORM.log2()
    }

    fn contains(&self, deeper: &Self) -> bool {
        self.log2_radius > deeper.log2_radius && self.reach >= deeper.reach
    }

    /// The iterations that it takes for the cost of a plain step.
    fn efficiency(&self) -> f64 {
        let change = if self.radius >= JULIA_RADIUS {
            0.0
        } else if self.radius >= HOLDING * self.level.centre().norm() {
            CHANGE_COST
        } else {
            STRAY_COST
        };
        self.level.period as f64 / (1.0 + 2.0 * self.terms.rows as f64 + change)
    }
}

impl<'a> JumpRules<'a> {
    fn new(jump: &'a Jump, level: usize, rules: &LevelRules, precision: Precision) -> Option<Self> {
        let pixel = rules.log2_pixel.exp2();
        let mut widest = jump.widest_gap().min(jump.gap.norm() + pixel * SERVED_PIXELS);
        let mut narrowest = 0.0;
        let mut min_growth = f64::MIN;
        let tolerance = jump.error.unwrap_or(precision.rounding);
        if jump.passage.is_some() {
            if rules.resolves {
                widest = widest.min(exact_gap(jump, rules.level, precision));
            }
            let log2_gap = LOG2_MIN_PARAMETER * jump.power() as i64;
            narrowest = FloatExp::new(jump.unit.norm(), log2_gap).to_f64();
        } else {
            // This is the centre's distance from where the cycle is neutral, in d.
            let rate = jump.row(JumpRow::Rate);
            let distance = rate[0].re.abs() * (jump.unit / rate[1]).norm();
            if rules.noise > (pixel * CHAOTIC_SHIFT).max(distance * SYSTEMATIC_SHIFT) {
                return None;
            } else if tolerance * (distance / pixel).max(SIEGEL_PIXELS) > SIEGEL_SHIFT {
                min_growth = 2.0 * ((tolerance / STEP_SHIFT).log2() - rules.log2_pixel);
            }
        }
        let parameter = jump.parameter(Complex::ONE * widest).norm();
        let terms = |rows: Range<usize>, tolerance: f64| {
            let rows = &jump.rows[rows];
            let size =
                |row: usize, order: usize| rows[row][order].norm() * parameter.powi(order as i32);
            let shows =
                |&order: &usize| (0..rows.len()).any(|row| size(row, order) > tolerance / 8.0);
            let mut rough = 0.0;
            let is_precise = |&row: &usize| {
                rough += size(row, 0) * ROUGH_ERROR;
                rough > tolerance
            };
            Terms {
                rows: rows.len(),
                precise_rows: (0..rows.len()).rfind(is_precise).map_or(0, |row| row + 1),
                orders: (1..ORDERS).rfind(shows).unwrap_or(0) + 1,
            }
        };
        Some(Self {
            jump,
            level,
            widest,
            narrowest,
            min_growth,
            entry_radius: jump.size,
            // The last round squares the change, and ψ curves by up to its number of terms.
            entry_precision: (tolerance / jump.rows.len() as f64).sqrt().max(ROUGH_ERROR / 2.0),
            orders: terms(0..JumpRow::Series as usize, precision.rounding / 16.0).orders.max(2),
            series: jump.series().map(|rows| terms(rows, tolerance)),
        })
    }
}

/// The greatest gap at which crossing a passage shifts no point visibly.
fn exact_gap(jump: &Jump, level: &Level, Precision { pitch, rounding }: Precision) -> f64 {
    let pixel = level.measure(pitch).to_f64();
    let noise = rounding + level.constant_error + level.linear_error * pixel * SERVED_PIXELS / 2.0;
    let by_rounding = pixel * GAP_ROUNDING_SHIFT / (2.0 * rounding);
    jump.exact_gap(pixel * SYSTEMATIC_SHIFT, noise).min(by_rounding)
}

/// Is negative inside the cardioid and the largest bulb.
fn depth_outside(c: Complex) -> f64 {
    let square = (c - Complex::new(0.25, 0.0)).norm_squared();
    let cardioid = square * (square + c.re - 0.25) - c.im * c.im * 0.25;
    cardioid.min((c + Complex::ONE).norm_squared() - 0.0625)
}
