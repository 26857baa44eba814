//! Perturbation, after K. I. Martin: each point is followed as its difference δ from one precise
//! orbit Z, by `δ ← (2Z + δ)·δ + δc`.
//!
//! A point takes the longest step of the BLA table that its [error budget](budget) permits, and
//! single steps where it permits none. When it comes nearer to zero than to Z, or Z ends, Zhuoran's
//! rebasing applies: δ becomes z, and the point starts again from Z₀ = 0. Points that the reference
//! no longer helps are iterated without it, in the [tower](TowerRules).

mod attracting_cycle;
pub(super) mod budget;
mod cpu;
mod gpu;
mod julia;

pub use cpu::{CpuPerturbation, Rising};
pub use gpu::{Arithmetic, GpuBlaTable, JuliaParams, kernel, on_gpu, table_shader};
pub use julia::JuliaRules;

use crate::numeric::{Complex, ComplexExp, FloatExp};
use crate::orbit::{BlaStep, JumpRules, Orbit, TowerRules};
use crate::view::{Lattice, Matrix, SUBPIXELS};

/// The most rounds of Newton's method for the entrance to a jump.
const ENTRY_ROUNDS: usize = 8;
/// The rounds for the exit from a passage. Each doubles the digits.
const EXIT_ROUNDS: usize = 4;
/// Beyond a passage, a point takes at least so many steps to reach the escape radius.
const MIN_ESCAPE_STEPS: f64 = 2.0;
/// In a passage, a v below e to this power is scaled up, which keeps it within an f32's range.
const LOG_MIN_V: f64 = -33.0;

/// A lattice in units of one power of two, so that the points' offsets need no exponent each.
struct ScaledLattice<'a> {
    origin: Complex,
    steps: Matrix,
    exponent: i64,
    /// The inverse of the pixel pitch.
    density: f64,
    /// The [margin](budget::margin) of the error budget.
    margin: f64,
    /// How much of its error budget a point starts with having used.
    budget_used: f64,
    pixel: ComplexExp,
    /// The exponent, the density and the pixel for the points' δc, which in a Julia set are not the sites.
    offsets: OffsetScale,
    julia: Option<JuliaRules>,
    tower: TowerRules<'a>,
    /// If it is not zero, each point keeps a checkpoint at least so many iterations before it
    /// escapes.
    tail: u32,
}

struct OffsetScale {
    exponent: i64,
    density: f64,
    pixel: ComplexExp,
}

impl<'a> ScaledLattice<'a> {
    /// `bits` is the precision of the arithmetic.
    fn new(lattice: &Lattice, orbit: &'a Orbit, bits: i64, tail: u32) -> Self {
        let ComplexExp { mantissa: unit, exponent } = lattice.unit;
        let density = (unit.norm() * f64::from(SUBPIXELS)).recip();
        let pixel = lattice.pixel();
        let julia = JuliaRules::of(orbit, lattice);
        let (offsets, tower) = match julia {
            None => {
                (OffsetScale { exponent, density, pixel }, orbit.tower.rules(lattice.pitch(), bits))
            }
            Some(JuliaRules {
                c_offset: ComplexExp { exponent, .. },
                c_pitch,
                sensitivity,
                ..
            }) => {
                let density = (FloatExp::new(1.0, exponent) / c_pitch).to_f64();
                let pixel =
                    ComplexExp { exponent: BlaStep::MIN_EXPONENT.into(), ..ComplexExp::ZERO };
                let tower = orbit.tower.rules(c_pitch, bits).for_julia_set(sensitivity);
                (OffsetScale { exponent, density, pixel }, tower)
            }
        };
        let mut scaled = Self {
            origin: lattice.origin.in_units_of(exponent),
            steps: lattice.steps(),
            exponent,
            density,
            margin: budget::margin(orbit, lattice.pitch(), julia),
            budget_used: budget::used_at_start(orbit, lattice.pitch()),
            pixel,
            offsets,
            julia,
            tower,
            tail,
        };
        for index in 0..scaled.tower.jumps.len() {
            scaled.tower.jumps[index].entry_radius =
                scaled.entry_radius(&scaled.tower.jumps[index]);
        }
        scaled
    }

    /// The units of time by which points leave a passage early, so that it ends before their tail.
    fn lead(&self, rules: &JumpRules) -> f64 {
        let iterations = rules.jump.steps() as u64 * self.tower.levels[rules.level].level.period;
        let edge = rules.jump.passage.map_or(0.0, |passage| passage.edge);
        (u64::from(self.tail).div_ceil(iterations) as f64 - edge - MIN_ESCAPE_STEPS).max(0.0)
    }

    /// The radius of the disc from which points jump. They must leave outside it, however early.
    fn entry_radius(&self, rules: &JumpRules) -> f64 {
        let share = rules.jump.passage.map_or(1.0, |passage| {
            let furthest_exit = (passage.edge + self.lead(rules)).hypot(passage.edge);
            // The whole disc begins at twice the edge, and |s| goes as a power of the radius.
            (2.0 * passage.edge / (1.25 * furthest_exit)).powf((rules.jump.petals() as f64).recip())
        });
        rules.jump.size * share.min(1.0)
    }
}
