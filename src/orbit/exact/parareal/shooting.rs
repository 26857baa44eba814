//! Computes a slab in segments side by side.

use super::coarse::CoarsePass;
use super::request::SlabRequest;
use crate::orbit::exact::ahead::{Segment, Slab};
use crate::orbit::exact::{FixedComplex, Leading};

/// A slab ends with two steps at the full precision: one to whatever stopped its coarse pass, and
/// one away from that.
const CLOSING_STEPS: usize = 2;
/// An error grows by fewer bits than this in those steps.
const CLOSING_BITS: u32 = 16;

pub struct ShotSlab {
    pub slab: Slab,
    /// log₂ of how much an error grows from the start to the end.
    pub growth: i64,
    pub next_coarse: Option<CoarsePass>,
}

pub enum Outcome {
    Computed(ShotSlab),
    /// So many steps are better taken one by one.
    Serial(usize),
}

/// What one thread does in a step of Newton's method.
enum ThreadResult {
    /// The end of a run along a segment, and its values if they are kept.
    Shot(FixedComplex, Vec<Leading>),
    NextCoarsePass(Option<CoarsePass>),
}

/// Must run in a pool that has two threads for each segment.
pub fn compute(request: &SlabRequest, coarse: Option<CoarsePass>) -> Outcome {
    let mut coarse = coarse.unwrap_or_else(|| CoarsePass::new(request));
    let serial = Outcome::Serial(coarse.steps + CLOSING_STEPS);
    if !coarse.is_worthwhile(request) {
        return serial;
    }
    coarse.marks[0].z = request.z.clone();
    let goals: Vec<i64> =
        std::iter::successors(Some(request.bits.into()), |&goal| Some(coarse.needed_for(goal)))
            .take_while(|&goal| goal > coarse.accuracy)
            .collect();
    let mut slab: Option<ShotSlab> = None;
    for &goal in goals.iter().rev() {
        slab = improve(request, &mut coarse, goal, slab.map(|rougher| rougher.slab.end));
        if slab.is_none() {
            break;
        }
    }
    slab.map_or(serial, |slab| Outcome::Computed(closed(request, slab)))
}

/// Takes one step of Newton's method for all the marks at once. Each segment is run from its mark,
/// and again from beside it for the derivative. `None` if a mark was further off than was foreseen.
fn improve(
    request: &SlabRequest,
    coarse: &mut CoarsePass,
    goal: i64,
    rough_end: Option<FixedComplex>,
) -> Option<ShotSlab> {
    let bits = ((goal + coarse.noise) as u32).min(request.max_bits);
    let is_last = goal == i64::from(request.bits);
    let known = coarse.needed_for(goal);
    let marks = &coarse.marks;
    let nudge_bits: Vec<u32> = marks.iter().map(|mark| (known - mark.growth) as u32).collect();
    let work = rayon::broadcast(|thread| {
        let segment = thread.index() / 2;
        let is_nudged = thread.index() % 2 == 1;
        // The first mark is exact and needs no derivative, which leaves a thread to look ahead.
        if segment == 0 && is_nudged {
            let end = rough_end.as_ref().filter(|_| {
                is_last
                    && known - coarse.growth > i64::from(CoarsePass::bits(request) + CLOSING_BITS)
            });
            return ThreadResult::NextCoarsePass(
                end.map(|end| coarse_after(request, coarse.steps, end)),
            );
        }
        let nudge = FixedComplex { re: is_nudged.into(), im: 0.into(), bits: nudge_bits[segment] };
        let end = marks.get(segment + 1).map_or(coarse.steps, |next| next.step);
        let (end, values) = shoot(
            request,
            &(&marks[segment].z + &nudge),
            bits,
            end - marks[segment].step,
            is_last && !is_nudged,
        );
        ThreadResult::Shot(end, values)
    });

    let mut slab = Slab { segments: Vec::new(), end: request.z.clone() };
    let mut next_coarse = None;
    let mut work = work.into_iter();
    for (mark, nudge_bits) in coarse.marks.iter_mut().zip(nudge_bits) {
        let Some(ThreadResult::Shot(mut end, values)) = work.next() else { unreachable!() };
        let error = &slab.end - &mark.z;
        if error.to_complex_exp().exponent >= -i64::from(nudge_bits) || request.is_abandoned() {
            return None;
        }
        match work.next()? {
            ThreadResult::NextCoarsePass(next) => next_coarse = next,
            ThreadResult::Shot(nudged, _) => {
                let mut derivative = &nudged - &end;
                derivative.bits -= nudge_bits;
                end = &end + &error.times(&derivative, end.bits);
            }
        }
        mark.z = std::mem::replace(&mut slab.end, end);
        slab.segments.push(Segment { start: mark.z.clone(), bits, values });
    }
    Some(ShotSlab { slab, growth: coarse.growth, next_coarse })
}

fn shoot(
    request: &SlabRequest,
    start: &FixedComplex,
    bits: u32,
    steps: usize,
    keeps_values: bool,
) -> (FixedComplex, Vec<Leading>) {
    let mut orbit = request.orbit(start, bits);
    let mut values = Vec::with_capacity(if keeps_values { steps } else { 0 });
    for _ in (0..steps).take_while(|_| !request.is_abandoned()) {
        orbit.step(bits);
        values.extend(keeps_values.then(|| orbit.leading()));
    }
    (orbit.z(), values)
}

/// The coarse pass of the next slab, from roughly where this one's segments end.
fn coarse_after(request: &SlabRequest, steps: usize, end: &FixedComplex) -> CoarsePass {
    let (z, _) =
        shoot(request, end, CoarsePass::bits(request) + CLOSING_BITS, CLOSING_STEPS, false);
    CoarsePass::new(&SlabRequest { z, streak: request.streak + steps, ..request.clone() })
}

fn closed(request: &SlabRequest, mut shot: ShotSlab) -> ShotSlab {
    let slab = &mut shot.slab;
    let (end, values) = shoot(request, &slab.end, request.max_bits, CLOSING_STEPS, true);
    let squared = values.iter().take(CLOSING_STEPS - 1).copied().map(Leading::to_complex_exp);
    let dz_dz1 = squared.fold(slab.end.to_complex_exp() * 2.0, |dz_dz1, z| dz_dz1 * z * 2.0);
    shot.growth += dz_dz1.exponent.max(-i64::from(request.max_bits));
    let start = std::mem::replace(&mut slab.end, end);
    slab.segments.push(Segment { start, bits: request.max_bits, values });
    shot
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::View;
    use fearless_simd::Level;
    use std::sync::Arc;

    /// The orbit's own tests would pass if every slab were given up.
    #[test]
    fn most_steps_are_computed_in_segments() {
        let text = include_str!("../../../../tests/fixtures/minibrot-1e533.toml");
        let place: toml::Table = text.parse().unwrap();
        let [re, im, zoom] = ["re", "im", "zoom"].map(|key| place[key].as_str().unwrap());
        let c = FixedComplex::from_centre(&View::new(re, im, zoom).unwrap().centre, 6000);
        let bits = 5000;
        let mut request = SlabRequest {
            z: c.clone(),
            c: Arc::new(c),
            level: Level::new(),
            segments: 4,
            max_bits: 6000,
            bits,
            streak: 1000,
            abandoned: Arc::default(),
        };
        let pool = crate::threads::Pool::borrow(8).unwrap();
        let mut parallel = 0;
        let mut serial = 0;
        let mut passes_ahead = 0;
        let mut coarse = None;
        while parallel + serial < 6909 {
            passes_ahead += usize::from(coarse.is_some());
            match pool.install(|| compute(&request, coarse.take())) {
                Outcome::Computed(ShotSlab { slab, next_coarse, .. }) => {
                    parallel +=
                        slab.segments.iter().map(|segment| segment.values.len()).sum::<usize>();
                    request.z = slab.end;
                    coarse = next_coarse;
                }
                Outcome::Serial(steps) => {
                    request.z = shoot(&request, &request.z, bits, steps, false).0;
                    serial += steps;
                }
            }
        }
        assert!(parallel > 4 * serial && passes_ahead > 2, "{parallel} {serial} {passes_ahead}");
    }
}
