//! Which points of a lattice are iterated in a [`RenormalisedPlane`], with no reference.
//!
//! An *exact* point is resolved by the plane itself, and starts there. Any other may go on there
//! as a *tail*, once its orbit has spread so far that the plane's errors move it by a tiny part of
//! a pixel. A tail goes back to the reference if it comes near zero, where the rounding of c would
//! count, or if its orbit contracts again.

use crate::numeric::{Complex, FloatExp};
use crate::orbit::{
    MAX_SYSTEMATIC_SHIFT, Orbit, PASSAGE_ORDERS, ParabolicPassage, RenormalisedPlane, rounding_of,
};

/// A frame uses the whole set's plane, and those of the deepest minibrots in sight.
pub const MAX_PLANES: usize = 4;
/// The shift, in pixels, that the rounding of one step of a tail may cause.
const TAIL_STEP_SHIFT: f64 = 1.0 / (1 << 16) as f64;
/// A tail's c′ may be off by this much of a pixel, which changes no statistics of the counts.
const TAIL_SHIFT: f64 = 1.0 / 16.0;
/// Tails need not be served further from the reference than so many pixels.
const TAIL_PIXELS: f64 = (1 << 15) as f64;
/// A tail leaves when |w| falls below this.
const MIN_TAIL_NORM: f64 = 1.0 / 1024.0;
/// A plane that every point leaves sooner saves less than coming back from it costs.
const MIN_STAY: u32 = 8;
/// Points enter a minibrot's plane within this |w|.
const ENTRY_RADIUS: f64 = 2.0;
/// The margin of the test for the cardioid and the largest bulb. It covers the rounding of an f32,
/// plus this multiple of a distorted minibrot's first term.
const INSIDE_MARGIN: f64 = 1e-5;
const MARGIN_IN_DISTORTIONS: f64 = 16.0;
/// A passage's polynomials are cut short so as to serve the points within so many pixels.
const CROSSING_PIXELS: f64 = (1 << 22) as f64;
/// The error of τ, in roundings.
const PASSAGE_ROUNDINGS: f64 = 256.0;
/// With a parameter below two to this power, a passage outlasts the highest limit.
const LOG2_MIN_PARAMETER: i64 = -52;
/// The rounds of Newton's method for the exit from a passage. Each doubles the digits.
pub const EXIT_ROUNDS: usize = 4;
/// In a passage, a v below two to this power is scaled up, which keeps it within an f32's range.
pub const LOG2_MIN_V: f64 = -48.0;
/// A point that comes back to the reference counts as having used at most two to this power of its
/// error budget.
pub const LOG2_MAX_BUDGET_USED: f64 = 40.0;
/// Its budget is cut by two to this power more than its distance requires, for the many BLA steps
/// that follow.
pub const LOG2_BUDGET_RESERVE: f64 = 4.0;

/// Which points of a lattice enter one plane, and when they leave.
pub struct PlaneRules<'a> {
    pub plane: &'a RenormalisedPlane,
    /// Points are exact within so many pixels of the reference.
    pub exact_reach: f64,
    /// Points may be tails within so many.
    pub tail_reach: f64,
    /// log₂ of the least |dz/dz₁|² of a tail.
    pub min_tail_growth: f64,
    /// The |w| below which a tail leaves.
    pub min_norm: f64,
    /// The bounds of log₂|z| at which points enter. The lower one is only for tails.
    pub entry: [f64; 2],
    pub inside_margin: f64,
    /// Whether c′ alone tells an exact point from its neighbours.
    pub resolves: bool,
    pub crossing: Option<PassageRules<'a>>,
}

/// Which points cross a parabolic passage at once, and how.
pub struct PassageRules<'a> {
    pub passage: &'a ParabolicPassage,
    /// Points with a wider gap iterate through it, and those with a narrower one never get through.
    pub widest: f64,
    pub narrowest: f64,
    /// How many terms of the polynomials show in the result: at most, and in each row.
    pub orders: usize,
    pub row_orders: Vec<usize>,
    /// The relative error of τ that rounding causes.
    pub margin: f64,
}

impl<'a> PlaneRules<'a> {
    /// The rules of the planes that are worth using, the deepest first. `bits` is the precision of
    /// the arithmetic.
    pub fn all(orbit: &'a Orbit, pitch: FloatExp, bits: i64) -> Vec<Self> {
        let (whole, minibrots) = orbit.planes.split_last().expect("the whole set has a plane");
        let in_sight = minibrots.iter().filter(|plane| plane.is_in_sight(pitch));
        let useful = in_sight
            .map(|plane| (plane, plane.common_exit(pitch)))
            .filter(|(_, exit)| exit.is_none_or(|steps| steps >= MIN_STAY));
        let mut all: Vec<Self> = Vec::new();
        for (plane, exit) in useful.take(MAX_PLANES - 1).chain([(whole, None)]) {
            let deeper = all.last().map(|rules| (plane.scale / rules.plane.scale).norm().to_f64());
            let min_norm = MIN_TAIL_NORM.max(deeper.unwrap_or(0.0) * ENTRY_RADIUS);
            let mut within = Self::new(plane, min_norm, pitch, bits);
            // Points that leave side by side would lose a reference that still serves them well.
            if exit.is_some() {
                within.exact_reach = 0.0;
            }
            all.push(within);
        }
        all
    }

    fn new(plane: &'a RenormalisedPlane, min_norm: f64, pitch: FloatExp, bits: i64) -> Self {
        let pixel = plane.measure(pitch);
        let resolves = plane.resolves(pitch, bits);
        let noise = plane.constant_error + rounding_of(bits);
        let furthest = pixel.to_f64() * TAIL_PIXELS;
        let shift = (plane.linear_error + plane.quadratic_error * furthest) * furthest;
        let shift = noise.max(shift.min(pixel.to_f64() * TAIL_SHIFT));
        let crossing = plane.passage.as_ref().map(|passage| {
            let widest = if resolves { plane.exact_gap(pitch, bits) } else { passage.widest_gap() };
            PassageRules::new(
                passage,
                widest.min(passage.gap.norm() + pixel.to_f64() * CROSSING_PIXELS),
                bits,
            )
        });
        let error = rounding_of(bits)
            + plane.passage.as_ref().map_or(0.0, |passage| passage.time_error(noise));
        // A tail's pixel must have grown to this size.
        let footprint = (error.min(1.0) / TAIL_STEP_SHIFT).max(shift / MAX_SYSTEMATIC_SHIFT);
        let highest = if plane.period == 1 { plane.radius } else { ENTRY_RADIUS };
        let distortion = plane.terms.first().map_or(0.0, |term| term.norm());
        Self {
            plane,
            exact_reach: plane.exact_reach(pitch, bits),
            tail_reach: if error < 1.0 { plane.reach_within(pitch, shift) } else { 0.0 },
            min_tail_growth: 2.0 * (footprint.log2() - pixel.log2()).max(0.0),
            min_norm,
            entry: [min_norm, highest].map(|size| size.log2() - plane.scale.norm().log2()),
            inside_margin: INSIDE_MARGIN + MARGIN_IN_DISTORTIONS * distortion,
            resolves,
            crossing,
        }
    }
}

impl<'a> PassageRules<'a> {
    fn new(passage: &'a ParabolicPassage, widest: f64, bits: i64) -> Self {
        let unit = passage.unit.norm();
        let power = passage.power() as i64;
        let parameter = (widest / unit).powf((power as f64).recip());
        let orders = ((bits as f64 / -parameter.log2()).ceil() as usize).clamp(2, PASSAGE_ORDERS);
        let shown = |row: &[Complex; PASSAGE_ORDERS]| {
            let shows = |&order: &usize| {
                row[order].norm() * parameter.powi(order as i32) > rounding_of(bits)
            };
            (1..orders).rfind(shows).unwrap_or(0) + 1
        };
        Self {
            passage,
            widest,
            narrowest: FloatExp::new(unit, LOG2_MIN_PARAMETER * power).to_f64(),
            orders,
            row_orders: passage.rows.iter().map(shown).collect(),
            margin: PASSAGE_ROUNDINGS * rounding_of(bits),
        }
    }
}
