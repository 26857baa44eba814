//! Searches a disc through maps that take many iterations at once.
//!
//! The disc is cut into cells, and the cell in which the lowest period is still possible goes on. Each
//! carries z to the second order in c, and is cut into four once that order counts. This finds the
//! lowest period in practice, but unlike [`super::period`] it bounds no remainder, and so proves
//! nothing.

use super::newton::Root;
use super::period::Progress;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::LOG2_INTERIOR_BOUND;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

/// A cell may hold a nucleus if |z| is below this many radii of its image.
const DOUBT: f64 = 1.5;
/// It is cut once the second order exceeds the first share of the first, and the second of |z|.
const MAX_BEND: f64 = 0.25;
const NEGLIGIBLE_BEND: f64 = 1.0 / 1024.0;
/// Only cells on the rim get this small, around a nucleus that is just outside.
const MIN_HALF_SIDE: f64 = 1.0 / (1 << 16) as f64;
/// A cell goes on by so many steps before another has its turn.
const STEPS_IN_TURN: usize = 1 << 12;
const NEWTON_STEPS: usize = 24;
/// Newton's method has converged once it moves by less than this share of a cell.
pub const CONVERGED: f64 = 1.0 / (1 << 24) as f64;

/// The orbit of an offset δc from the disc's centre, with its derivatives by c.
#[derive(Clone, Copy)]
pub struct Jet<P> {
    pub offset: ComplexExp,
    pub iteration: u64,
    pub z: ComplexExp,
    pub by_c: ComplexExp,
    pub by_cc: ComplexExp,
    /// dz/dz₁
    pub by_start: ComplexExp,
    /// What else the maps need to go on.
    pub position: P,
}

/// A way to take the jets of one disc onward.
pub trait Maps: Sync {
    type Position: Copy + Default + Send;
    /// So many cells go on side by side.
    const CELLS_IN_ROUND: usize;
    /// Whether a search that is given up still gives the best nucleus that it has found.
    const SETTLES: bool;

    /// Takes at most the `longest` number of iterations, and passes none at which an orbit within a
    /// `radius` of this one is zero. `None` if no map is accurate enough.
    fn step(
        &self,
        jet: Jet<Self::Position>,
        radius: FloatExp,
        longest: u64,
    ) -> Option<Jet<Self::Position>>;

    /// The shift of c that covers the maps' errors.
    fn error(&self) -> FloatExp;
}

/// A square of the c-plane, in radii of the disc.
struct Cell<P> {
    middle: Complex,
    half_side: f64,
    /// No iteration before this is a period in it. A quarter starts its jet again, but knows as much
    /// as the whole did.
    cleared: u64,
    jet: Jet<P>,
}

enum Outcome<P> {
    Open(Vec<Cell<P>>),
    Found(Root),
    /// The maps could not follow the cell past this iteration.
    Lost(u64),
}

struct JetSearch<'a, M> {
    maps: &'a M,
    radius: FloatExp,
}

/// The cells that wait for their turn. That with the lowest possible period is first, and of equals
/// the latest, so that one cell is cut up to the end before the next.
struct Queue<P> {
    cells: BTreeMap<(u64, Reverse<usize>), Cell<P>>,
    pushed: usize,
}

impl<P> Queue<P> {
    fn push(&mut self, cell: Cell<P>) {
        self.pushed += 1;
        self.cells.insert((cell.cleared, Reverse(self.pushed)), cell);
    }

    /// Takes the first cell, unless it is clear beyond the `last` iteration.
    fn pop(&mut self, last: u64) -> Option<Cell<P>> {
        let first = self.cells.first_entry().filter(|first| first.get().cleared <= last)?;
        Some(first.remove())
    }
}

/// The nucleus of the lowest period that was found in the disc of this `radius`. The search is given
/// up once cells have had `max_turns` in all.
pub fn lowest<M: Maps>(
    maps: &M,
    radius: FloatExp,
    max_period: u64,
    max_turns: usize,
    control: &Control,
) -> Result<Progress> {
    let search = JetSearch { maps, radius };
    let mut queue = Queue { cells: BTreeMap::new(), pushed: 0 };
    queue.push(search.cell(Complex::ZERO, 1.0, 0));
    let mut best: Option<Root> = None;
    let last_wanted = |best: Option<Root>| best.map_or(max_period, |root| root.period - 1);
    // The lowest period that a lost cell might have had.
    let mut lost_at = u64::MAX;
    let mut turns = 0;
    while turns < max_turns {
        control.check()?;
        let last = last_wanted(best);
        let due = Vec::from_iter((0..M::CELLS_IN_ROUND).map_while(|_| queue.pop(last)));
        if due.is_empty() {
            break;
        }
        turns += due.len();
        let outcomes = due.into_par_iter().rev().map(|cell| search.advance(cell, last));
        for outcome in Vec::from_par_iter(outcomes) {
            match outcome {
                Outcome::Open(open) => open.into_iter().for_each(|cell| queue.push(cell)),
                Outcome::Found(root) if root.period <= last_wanted(best) => best = Some(root),
                Outcome::Found(_) => {}
                Outcome::Lost(cleared) => lost_at = lost_at.min(cleared),
            }
        }
    }
    let cleared = queue.pop(last_wanted(best)).map_or(lost_at, |cell| cell.cleared.min(lost_at));
    let is_finished = cleared >= best.map_or(u64::MAX, |root| root.period);
    Ok(match best {
        Some(root) if is_finished || M::SETTLES => Progress::Found(root),
        None if is_finished => Progress::Empty,
        _ => Progress::Unfinished,
    })
}

impl<M: Maps> JetSearch<'_, M> {
    fn cell(&self, middle: Complex, half_side: f64, cleared: u64) -> Cell<M::Position> {
        Cell { middle, half_side, cleared, jet: Jet::new(ComplexExp::from(middle) * self.radius) }
    }

    /// Takes a cell some steps on, but not past the `last` iteration.
    fn advance(&self, mut cell: Cell<M::Position>, last: u64) -> Outcome<M::Position> {
        let radius = self.radius * (cell.half_side * SQRT_2);
        for _ in 0..STEPS_IN_TURN {
            if cell.jet.iteration >= last || cell.jet.is_settled(radius) {
                return Outcome::Open(Vec::new());
            }
            let Some(jet) = self.maps.step(cell.jet, radius, u64::MAX) else {
                return Outcome::Lost(cell.cleared);
            };
            cell.jet = jet;
            cell.cleared = cell.cleared.max(jet.iteration);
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
    fn quarters(&self, cell: &Cell<M::Position>) -> Vec<Cell<M::Position>> {
        let half = cell.half_side / 2.0;
        let gap = |part: f64| (part.abs() - half).max(0.0);
        let touches = |middle: &Complex| Complex::new(gap(middle.re), gap(middle.im)).norm() <= 1.0;
        let corners = [[half, half], [-half, half], [half, -half], [-half, -half]];
        let middles = corners.into_iter().map(|[re, im]| cell.middle + Complex::new(re, im));
        let kept = middles.filter(|middle| half >= MIN_HALF_SIDE && touches(middle));
        kept.map(|middle| self.cell(middle, half, cell.cleared)).collect()
    }

    /// The nucleus that Newton's method reaches from a cell of this `radius`, if it is in the disc.
    fn root(&self, mut jet: Jet<M::Position>, radius: FloatExp) -> Option<Root> {
        let period = jet.iteration;
        for _ in 0..NEWTON_STEPS {
            let change = jet.z / jet.by_c;
            let offset = jet.offset - change;
            if offset.norm() > self.radius + radius {
                return None;
            } else if change.norm() < radius * CONVERGED {
                // At period 1, z is linear in c everywhere.
                let range = (jet.by_c.norm() / jet.by_cc.norm().max(FloatExp::ONE)).exponent - 2;
                let errors = [self.maps.error().exponent, range];
                let root = Root::new(period, offset, [jet.by_c, jet.by_start], errors);
                return (offset.norm() <= self.radius).then_some(root);
            }
            jet = Jet::new(offset);
            while jet.iteration < period {
                jet = self.maps.step(jet, radius * MAX_BEND.powi(2), period - jet.iteration)?;
            }
        }
        None
    }
}

impl<P: Default> Jet<P> {
    fn new(offset: ComplexExp) -> Self {
        Self {
            offset,
            iteration: 0,
            z: ComplexExp::ZERO,
            by_c: ComplexExp::ZERO,
            by_cc: ComplexExp::ZERO,
            by_start: ComplexExp::ONE,
            position: P::default(),
        }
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
