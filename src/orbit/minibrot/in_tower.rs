//! Searches a disc in the [tower](crate::orbit::Tower), where a step may stand for millions.
//!
//! The disc is cut into cells, and the cell that has taken the fewest iterations goes on. Each
//! carries z to the second order in c, and is cut into four once that order counts. This finds the
//! lowest period in practice, but unlike [`super::period`] it bounds no remainder, and so proves
//! nothing.

use super::newton::Root;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::{LOG2_INTERIOR_BOUND, LevelRules, Orbit, Span, TowerRules};
use crate::view::Centre;
use rayon::prelude::*;
use std::f64::consts::SQRT_2;

/// The disc's radius, in the pixels that the tower is made for.
const RADIUS_PIXELS: f64 = 256.0;
/// A cell may hold a nucleus if |z| is below this many radii of its image.
const DOUBT: f64 = 1.5;
/// It is cut once the second order exceeds the first share of the first, and the second of |z|.
const MAX_BEND: f64 = 0.25;
const NEGLIGIBLE_BEND: f64 = 1.0 / 1024.0;
/// Only cells on the rim get this small, around a nucleus that is just outside.
const MIN_HALF_SIDE: f64 = 1.0 / (1 << 16) as f64;
/// A level that is not exact serves a cell whose image in it has at least this radius.
const MIN_IMAGE: f64 = 1.0 / (1 << 26) as f64;
/// So many cells go on side by side, each by so many steps.
const CELLS_IN_ROUND: usize = 16;
const STEPS_IN_ROUND: usize = 1 << 12;
/// The search is given up after so many rounds of one cell, which take a core some seconds.
const MAX_ROUNDS: usize = 1 << 16;
const NEWTON_STEPS: usize = 24;
/// Newton's method has converged once it moves by less than this share of a cell.
const CONVERGED: f64 = 1.0 / (1 << 24) as f64;

/// The orbit of an offset δc, with its derivatives by c.
#[derive(Clone, Copy)]
struct Jet {
    offset: ComplexExp,
    iteration: u64,
    z: ComplexExp,
    by_c: ComplexExp,
    by_cc: ComplexExp,
    /// dz/dz₁
    by_start: ComplexExp,
}

/// A square of the c-plane, in radii of the disc.
struct Cell {
    middle: Complex,
    half_side: f64,
    jet: Jet,
}

enum Outcome {
    Open(Vec<Cell>),
    Found(Root),
}

struct TowerSearch<'a> {
    tower: TowerRules<'a>,
    radius: FloatExp,
}

/// The nucleus of the lowest period that was found, if the tower has levels that serve the disc.
pub fn lowest_in_tower(
    centre: &Centre,
    radius: FloatExp,
    max_period: u64,
    control: &Control,
) -> Result<Option<Root>> {
    let pitch = radius * RADIUS_PIXELS.recip();
    let orbit = Orbit::new(centre, pitch, Span::Open, control)?;
    let tower = orbit.tower.rules(pitch, f64::MANTISSA_DIGITS.into());
    if tower.levels.len() == 1 {
        return Ok(None);
    }
    let search = TowerSearch { tower, radius };
    let mut cells = vec![search.cell(Complex::ZERO, 1.0)];
    let mut best: Option<Root> = None;
    let mut rounds = 0;
    while !cells.is_empty() && rounds < MAX_ROUNDS {
        control.check()?;
        let last = best.map_or(max_period, |root| root.period - 1);
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.jet.iteration));
        let due = cells.split_off(cells.len().saturating_sub(CELLS_IN_ROUND));
        rounds += due.len();
        for outcome in
            Vec::from_par_iter(due.into_par_iter().map(|cell| search.advance(cell, last)))
        {
            match outcome {
                Outcome::Open(open) => cells.extend(open),
                Outcome::Found(root) if best.is_none_or(|best| root.period < best.period) => {
                    best = Some(root);
                }
                Outcome::Found(_) => {}
            }
        }
    }
    Ok(best)
}

impl TowerSearch<'_> {
    fn cell(&self, middle: Complex, half_side: f64) -> Cell {
        Cell { middle, half_side, jet: Jet::new(ComplexExp::from(middle) * self.radius) }
    }

    /// Takes a cell some steps on, but not past the `last` iteration.
    fn advance(&self, mut cell: Cell, last: u64) -> Outcome {
        let radius = self.radius * (cell.half_side * SQRT_2);
        for _ in 0..STEPS_IN_ROUND {
            let goes_on = cell.jet.iteration < last && !cell.jet.is_settled(radius);
            let Some(jet) = goes_on.then(|| self.step(cell.jet, radius, u64::MAX)).flatten() else {
                return Outcome::Open(Vec::new());
            };
            cell.jet = jet;
            let size = jet.z.norm();
            let image = jet.by_c.norm() * radius;
            let bend = jet.by_cc.norm() * radius * radius * 0.5;
            if bend > image * MAX_BEND && bend > size * NEGLIGIBLE_BEND {
                return Outcome::Open(self.quarters(&cell));
            } else if size < image * DOUBT
                && jet.iteration <= last
                && let Some(root) = self.root(jet, radius)
            {
                return Outcome::Found(root);
            }
        }
        Outcome::Open(vec![cell])
    }

    /// The cell's quarters, as far as they touch the disc.
    fn quarters(&self, cell: &Cell) -> Vec<Cell> {
        let half = cell.half_side / 2.0;
        let gap = |part: f64| (part.abs() - half).max(0.0);
        let touches = |middle: &Complex| Complex::new(gap(middle.re), gap(middle.im)).norm() <= 1.0;
        let corners = [[half, half], [-half, half], [half, -half], [-half, -half]];
        let middles = corners.into_iter().map(|[re, im]| cell.middle + Complex::new(re, im));
        let kept = middles.filter(|middle| half >= MIN_HALF_SIDE && touches(middle));
        kept.map(|middle| self.cell(middle, half)).collect()
    }

    /// Steps by the deepest level that holds the orbits within a `radius` of this one, and takes at
    /// most the `longest` number of iterations. `None` if that level's errors would count.
    fn step(&self, jet: Jet, radius: FloatExp, longest: u64) -> Option<Jet> {
        let image = jet.by_c.norm() * radius;
        let log2_z = (jet.z.norm() + image).log2();
        let pixels = ((jet.offset.norm() + radius) / self.radius).to_f64() * RADIUS_PIXELS;
        let holds = |rules: &&LevelRules| {
            rules.level.period <= longest && log2_z < rules.log2_radius && pixels < rules.reach
        };
        let rules = self.tower.levels.iter().rfind(holds)?;
        let level = rules.level;
        (pixels < rules.exact_reach || (image * level.scale.norm()).to_f64() > MIN_IMAGE).then(
            || {
                let map = level.at((jet.offset * level.factor).to_complex());
                let w = (jet.z * level.scale).to_complex();
                let [next, by_w, by_ww] = map.step(w);
                let [by_offset, by_both] = map.slope(w);
                let bending = jet.by_c * level.scale * by_ww + level.factor * by_both * 2.0;
                Jet {
                    iteration: jet.iteration + level.period,
                    z: ComplexExp::from(next) / level.scale,
                    by_c: jet.by_c * by_w + rules.outward[1] * by_offset,
                    by_cc: jet.by_cc * by_w + jet.by_c * bending,
                    by_start: if jet.iteration == 0 { level.scale } else { jet.by_start * by_w },
                    ..jet
                }
            },
        )
    }

    /// The nucleus that Newton's method reaches from a cell of this `radius`, if it is in the disc.
    fn root(&self, mut jet: Jet, radius: FloatExp) -> Option<Root> {
        let period = jet.iteration;
        for _ in 0..NEWTON_STEPS {
            let change = jet.z / jet.by_c;
            let offset = jet.offset - change;
            if offset.norm() > self.radius + radius {
                return None;
            } else if change.norm() < radius * CONVERGED {
                let scale = jet.by_c * jet.by_start;
                let range = (jet.by_c.norm() / jet.by_cc.norm()).exponent - 2;
                let root = Root::new(period, offset, scale, [self.error().exponent, range]);
                return (offset.norm() <= self.radius).then_some(root);
            }
            jet = Jet::new(offset);
            while jet.iteration < period {
                jet = self.step(jet, radius * MAX_BEND.powi(2), period - jet.iteration)?;
            }
        }
        None
    }

    /// The shift of c that covers the errors of the exact levels.
    fn error(&self) -> FloatExp {
        let exact = self.tower.levels.iter().filter(|rules| rules.exact_reach > 0.0);
        let shifts = exact.map(|rules| rules.level.shift() * 4.0);
        shifts.fold(self.radius * CONVERGED, FloatExp::max)
    }
}

impl Jet {
    fn new(offset: ComplexExp) -> Self {
        let zero = ComplexExp::ZERO;
        Self { offset, iteration: 0, z: zero, by_c: zero, by_cc: zero, by_start: ComplexExp::ONE }
    }

    /// Whether the orbits within a `radius` have escaped, or have been attracted.
    fn is_settled(&self, radius: FloatExp) -> bool {
        let image = self.by_c.norm() * radius * DOUBT;
        let log2_growth =
            (self.by_start * self.z).exponent + 2 * i64::from(self.iteration.max(1).ilog2());
        self.z.norm() > image + FloatExp::from(2.0)
            || self.z.norm() > image && log2_growth < 3 * LOG2_INTERIOR_BOUND as i64
    }
}
