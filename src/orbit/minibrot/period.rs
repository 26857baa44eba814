//! The lowest period in a disc, by branch and bound.
//!
//! All cells advance together. Where one cannot exclude a nucleus at the earliest such step, either
//! Newton's method finds one in the disc, or the cell is cut into four, whose bounds are tighter.

use super::cell::{Cell, CellState};
use super::centre::{CentreIterator, CentreOrbit};
use super::component::Component;
use super::newton::{self, Root};
use crate::control::Control;
use crate::error::Result;
use crate::numeric::FloatExp;
use crate::view::Centre;
use rayon::prelude::*;

const STAGE: &str = "finding the period";
/// Cells advance by one part in this many of the steps so far, or by this many steps.
const LEAD: u64 = 64;
/// The moves of all cells between two reports. They take a few hundredths of a second.
const MOVES: usize = 1 << 20;

pub struct PeriodSearch<'a> {
    max_period: u64,
    /// The furthest that cells have been sent.
    front: u64,
    iterator: CentreIterator,
    centre: CentreOrbit,
    cells: Vec<Cell>,
    component: Option<Component>,
    /// The step at which the centre has been nearest to zero, and the next to compare with it.
    nearest_return: usize,
    next_return: usize,
    /// The moves that all cells have taken.
    moves: u64,
    control: &'a Control,
}

/// How far a search of a disc has come.
pub enum Progress {
    /// Of several nuclei with the lowest period, this is one near the centre.
    Found(Root),
    /// The disc holds none up to the highest period.
    Empty,
    Unfinished,
}

impl Progress {
    pub fn root(self) -> Option<Root> {
        if let Self::Found(root) = self { Some(root) } else { None }
    }
}

impl<'a> PeriodSearch<'a> {
    pub fn new(centre: &Centre, radius: FloatExp, max_period: u64, control: &'a Control) -> Self {
        let (iterator, centre) = CentreIterator::start(centre, radius);
        Self {
            max_period,
            front: 0,
            iterator,
            cells: vec![Cell::whole(&centre)],
            centre,
            component: None,
            nearest_return: 1,
            next_return: 1,
            moves: 0,
            control,
        }
    }

    /// Goes on until its cells have taken about so many moves in all.
    pub fn run(&mut self, max_moves: u64) -> Result<Progress> {
        while self.moves + self.centre.values.len() as u64 <= max_moves {
            let earliest = |state| {
                let cells = self.cells.iter().filter(|cell| cell.state == state);
                cells.map(|cell| cell.point.steps).min().filter(|&step| step <= self.max_period)
            };
            match (earliest(CellState::Clear), earliest(CellState::Doubtful)) {
                (None, None) => return Ok(Progress::Empty),
                (Some(clear), None) => {
                    self.advance(self.lead(clear))?;
                    self.look_for_component(clear);
                }
                (Some(clear), Some(doubtful)) if clear <= doubtful => self.advance(doubtful)?,
                (_, Some(period)) => {
                    if let Some(root) = self.settle(period)? {
                        return Ok(Progress::Found(root));
                    }
                }
            }
        }
        Ok(Progress::Unfinished)
    }

    /// How far cells go when none is in doubt. New ones catch up with the rest at once.
    fn lead(&self, step: u64) -> u64 {
        (step + LEAD.max(step / LEAD)).max(self.front).min(self.max_period)
    }

    fn advance(&mut self, last: u64) -> Result<()> {
        let is_due = |cell: &Cell| cell.state == CellState::Clear && cell.point.steps <= last;
        let due = || self.cells.iter().filter(|cell| is_due(cell)).map(|cell| &cell.point);
        let moves = MOVES.div_ceil(due().count());
        self.extend(
            due().map(|point| point.index as u64 + last + 1 - point.steps).max().unwrap_or(0),
        )?;
        let due: Vec<_> = self.cells.iter_mut().filter(|cell| is_due(cell)).collect();
        let taken = due.into_par_iter().map(|cell| cell.advance(last, moves, &self.centre));
        self.moves += taken.sum::<usize>() as u64;
        self.cells.retain(|cell| cell.state != CellState::Empty);
        self.front = self.front.max(last);
        self.attend()
    }

    /// Finds a root in the cells that are in doubt at this step, or else cuts them up.
    fn settle(&mut self, period: u64) -> Result<Option<Root>> {
        let is_due = |cell: &Cell| cell.state == CellState::Doubtful && cell.point.steps == period;
        let due = self.cells.iter().filter(|cell| is_due(cell));
        let mut starts: Vec<_> =
            due.filter_map(|cell| cell.likely_root(self.centre.radius)).collect();
        starts.sort_by(|a, b| a.norm().total_cmp(&b.norm()));
        for start in starts {
            self.extend(period)?;
            if let Some(root) = newton::root(start, period, &self.centre, self.control)? {
                return Ok(Some(root));
            }
        }
        let due: Vec<_> = self.cells.extract_if(.., |cell| is_due(cell)).collect();
        self.look_for_component(period);
        self.add(due.iter().flat_map(|cell| cell.quarters(&self.centre)).collect());
        Ok(None)
    }

    /// Adds those of the `cells` that are not inside the component.
    fn add(&mut self, cells: Vec<Cell>) {
        let component = self.component;
        let centre = &self.centre;
        let is_inside = |cell: &Cell| {
            component
                .is_some_and(|component| component.holds(cell.point.offset, cell.radius, centre))
        };
        self.cells.extend(cells.into_iter().filter(|cell| !is_inside(cell)));
    }

    /// Looks for the component that holds the centre. Its period is a step at which the centre
    /// comes nearer to zero than ever before. Only steps before `cleared` are tried, so that its
    /// nucleus is known to be outside the disc.
    fn look_for_component(&mut self, cleared: u64) {
        let values = &self.centre.values;
        while self.component.is_none() && self.next_return < values.len().min(cleared as usize) {
            let z = values[self.next_return];
            let nearest = values[self.nearest_return];
            let is_nearer = z.exponent <= nearest.exponent + 1 && z.norm() < nearest.norm();
            if is_nearer || self.next_return == 1 {
                self.nearest_return = self.next_return;
                self.component = Component::of_period(self.next_return as u64, &self.centre);
                if self.component.is_some() {
                    let cells = std::mem::take(&mut self.cells);
                    return self.add(cells);
                }
            }
            self.next_return += 1;
        }
    }

    fn extend(&mut self, last: u64) -> Result<()> {
        while !self.iterator.extend(&mut self.centre, last)? {
            self.attend()?;
        }
        Ok(())
    }

    /// Reports progress, and fails if the search is cancelled.
    fn attend(&self) -> Result<()> {
        // The nuclei that the centre passes come ever nearer, until one is in the disc.
        let depth = self.iterator.nearest as f64 / self.centre.radius.exponent.min(-1) as f64;
        let fraction = depth.max(self.front as f64 / self.max_period as f64).min(1.0);
        self.control.report(STAGE, fraction);
        self.control.check()
    }
}
