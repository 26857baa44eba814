//! Which points of a lattice are iterated in a [`Plane`], with no reference.
//!
//! An *exact* point is resolved by the plane itself, and starts there. Any other may go on there
//! as a *tail*, once its orbit has spread so far that the plane's errors move it by a tiny part of
//! a pixel. A tail goes back to the reference if it dips near zero, where the rounding of c would
//! count, or if its orbit contracts again.

use crate::numeric::{Complex, FloatExp};
use crate::orbit::{GATE_ORDERS, Gate, Orbit, Plane, WHOLE_SHIFT, rounding_of};

/// The whole set's, and the deepest minibrots'.
pub const MAX_PLANES: usize = 4;
/// In pixels: the shift that the rounding of one step of a tail may cause.
const TAIL_STEP_SHIFT: f64 = 1.0 / (1 << 16) as f64;
/// A tail's c′ may be off by this much of a pixel, which changes no statistics of the counts. It
/// need not be further from the reference than this.
const TAIL_SHIFT: f64 = 1.0 / 16.0;
const TAIL_PIXELS: f64 = (1 << 15) as f64;
/// A tail leaves when |w| falls below this.
const MIN_DIP: f64 = 1.0 / 1024.0;
/// A plane that every point leaves sooner saves less than coming back from it costs.
const MIN_STAY: u32 = 8;
/// Points enter a minibrot's plane within this |w|.
const ENTRY_RADIUS: f64 = 2.0;
/// Keeps the test for the cardioid and the largest bulb safe in f32, and in a bent minibrot.
const INSIDE_MARGIN: f64 = 1e-5;
const MARGIN_IN_BENDS: f64 = 16.0;
/// A gate's polynomials are cut short for points within so many pixels.
const CROSSING_PIXELS: f64 = (1 << 22) as f64;
/// The error of τ, in roundings.
const GATE_ROUNDINGS: f64 = 256.0;
/// With a parameter below two to this power, a passage outlasts the highest limit.
const MIN_PARAMETER_OCTAVES: i64 = -52;
/// Each of Newton's steps doubles the digits of the exit from a gate.
pub const EXIT_ROUNDS: usize = 4;
/// In a gate a smaller v is scaled up, which keeps it within an f32's range.
pub const MIN_V_OCTAVES: f64 = -48.0;
/// Back on the reference, a point's allowance is cut by two to at most this power.
pub const MAX_SPENT_OCTAVES: f64 = 40.0;
/// Leaves room for the many jumps that follow.
pub const SPARE_OCTAVES: f64 = 4.0;

pub struct Renormalisation<'a> {
    pub plane: &'a Plane,
    /// In pixels from the reference.
    pub exact_reach: f64,
    pub tail_reach: f64,
    /// log₂ of the least gain of a tail.
    pub tail_gain: f64,
    /// The |w| at which a tail leaves.
    pub dip: f64,
    /// The bounds of log₂|z| at which points enter. The lower one is only for tails.
    pub entry: [f64; 2],
    pub inside_margin: f64,
    /// Whether c′ alone tells an exact point from its neighbours.
    pub resolves: bool,
    pub crossing: Option<Crossing<'a>>,
}

/// Which points cross a gate, and how.
pub struct Crossing<'a> {
    pub gate: &'a Gate,
    /// Points with a wider gap iterate through it, and those with a narrower one never get through.
    pub widest: f64,
    pub narrowest: f64,
    /// The terms of the polynomials that show: at most, and in each row.
    pub orders: usize,
    pub row_orders: Vec<usize>,
    /// The relative error of τ that rounding causes.
    pub margin: f64,
}

impl<'a> Renormalisation<'a> {
    /// The deepest first. `bits` is the precision of the arithmetic.
    pub fn all(orbit: &'a Orbit, pitch: FloatExp, bits: i64) -> Vec<Self> {
        let (whole, minibrots) = orbit.planes.split_last().expect("the whole set has a plane");
        let in_sight = minibrots.iter().filter(|plane| plane.is_in_sight(pitch));
        let useful = in_sight
            .map(|plane| (plane, plane.common_exit(pitch)))
            .filter(|(_, exit)| exit.is_none_or(|steps| steps >= MIN_STAY));
        let mut all: Vec<Self> = Vec::new();
        for (plane, exit) in useful.take(MAX_PLANES - 1).chain([(whole, None)]) {
            let deeper = all.last().map(|it| (plane.scale / it.plane.scale).norm().to_f64());
            let dip = MIN_DIP.max(deeper.unwrap_or(0.0) * ENTRY_RADIUS);
            let mut within = Self::new(plane, dip, pitch, bits);
            // Points that leave side by side would lose a reference that still serves them well.
            if exit.is_some() {
                within.exact_reach = 0.0;
            }
            all.push(within);
        }
        all
    }

    fn new(plane: &'a Plane, dip: f64, pitch: FloatExp, bits: i64) -> Self {
        let (pixel, resolves) = (plane.measure(pitch), plane.resolves(pitch, bits));
        let noise = plane.error + rounding_of(bits);
        let furthest = pixel.to_f64() * TAIL_PIXELS;
        let shift = (plane.tilt + plane.pull * furthest) * furthest;
        let shift = noise.max(shift.min(pixel.to_f64() * TAIL_SHIFT));
        let crossing = plane.gate.as_ref().map(|gate| {
            let widest = if resolves { plane.exact_gap(pitch, bits) } else { gate.widest_gap() };
            Crossing::new(
                gate,
                widest.min(gate.gap.norm() + pixel.to_f64() * CROSSING_PIXELS),
                bits,
            )
        });
        let error = rounding_of(bits) + plane.gate.as_ref().map_or(0.0, |it| it.time_error(noise));
        // How large a pixel must have grown.
        let footprint = (error.min(1.0) / TAIL_STEP_SHIFT).max(shift / WHOLE_SHIFT);
        let highest = if plane.period == 1 { plane.radius } else { ENTRY_RADIUS };
        let bend = plane.terms.first().map_or(0.0, |term| term.norm());
        Self {
            plane,
            exact_reach: plane.exact_reach(pitch, bits),
            tail_reach: if error < 1.0 { plane.reach_within(pitch, shift) } else { 0.0 },
            tail_gain: 2.0 * (footprint.log2() - pixel.log2()).max(0.0),
            dip,
            entry: [dip, highest].map(|size| size.log2() - plane.scale.norm().log2()),
            inside_margin: INSIDE_MARGIN + MARGIN_IN_BENDS * bend,
            resolves,
            crossing,
        }
    }
}

impl<'a> Crossing<'a> {
    fn new(gate: &'a Gate, widest: f64, bits: i64) -> Self {
        let (unit, power) = (gate.unit.norm(), gate.power() as i64);
        let parameter = (widest / unit).powf((power as f64).recip());
        let orders = ((bits as f64 / -parameter.log2()).ceil() as usize).clamp(2, GATE_ORDERS);
        let shown = |row: &[Complex; GATE_ORDERS]| {
            let shows = |&order: &usize| {
                row[order].norm() * parameter.powi(order as i32) > rounding_of(bits)
            };
            (1..orders).rfind(shows).unwrap_or(0) + 1
        };
        Self {
            gate,
            widest,
            narrowest: FloatExp::new(unit, MIN_PARAMETER_OCTAVES * power).to_f64(),
            orders,
            row_orders: gate.rows.iter().map(shown).collect(),
            margin: GATE_ROUNDINGS * rounding_of(bits),
        }
    }
}
