//! The signals of a point that escapes. Twin: `shaders/trace/escaping.wesl`.
//!
//! Atom domains are Robert Munafo's.

use super::follow::{HIGHEST, Stops, TraceState, TracedPoint};
use super::window::WindowSums;
use super::{Escape, Smoothing, Tracing};
use crate::control::Control;
use crate::engine::{ESCAPE_RADIUS, Sample, Trace};
use crate::error::Result;
use crate::numeric::{Complex, FloatExp};

/// A point that has not escaped again after twice the iterations, plus this many, is given up.
pub const SPARE_STEPS: u64 = 1024;

#[derive(Default)]
struct TraceFindings {
    atom: u64,
    sums: WindowSums,
    /// The first iteration past the smaller escape radius, and z there.
    passed: Option<(u64, Complex)>,
    /// The sample that following the point again has given.
    ending: Option<Sample>,
}

pub fn trace(
    traced: &TracedPoint<'_>,
    start: TraceState,
    mut sample: Sample,
    tracing: Tracing,
    control: &Control,
) -> Result<Trace> {
    let mut found = follow(traced, start, sample, tracing, control)?;
    // Very near the set, rounding changes the count, and the last iterations were missed.
    let is_elsewhere = |own: &Sample| own.count.abs_diff(sample.count) > 1 && tracing.tail() > 0;
    if let Some(own) = found.ending.filter(is_elsewhere) {
        sample = own;
        found = follow(traced, start, own, tracing, control)?;
    }
    let window = tracing.window.map(|window| Trace::shares(found.sums.signals(&window)));
    let ending = tracing.escape.zip(found.passed).map(|(escape, (iteration, z))| {
        let steps = sample.count.saturating_sub(iteration);
        Trace::packed_escape(steps, overshoot(escape, z, traced.c), z.turns())
    });
    Ok(Trace {
        period: found.atom.try_into().unwrap_or(u32::MAX),
        window: window.unwrap_or_default(),
        ending: ending.unwrap_or_default(),
    })
}

fn follow(
    traced: &TracedPoint<'_>,
    start: TraceState,
    Sample { count, fraction, .. }: Sample,
    tracing: Tracing,
    control: &Control,
) -> Result<TraceFindings> {
    let mut at = start;
    let mut found = TraceFindings::default();
    let mut stops = Stops {
        last_landing: count.saturating_sub(tracing.tail().into()),
        last_step: count.saturating_sub(tracing.window_steps().into()),
        floor: if tracing.atom { HIGHEST } else { FloatExp::ZERO },
        ceiling: tracing.escape.map_or(ESCAPE_RADIUS, |escape| escape.radius),
    };
    for moves in 0u64.. {
        if moves.is_multiple_of(1 << 10) {
            control.check()?;
        }
        let before = at.iteration;
        traced.advance::<false>(&mut at, &stops);
        if at.iteration == before {
            continue;
        }
        let z = at.bare_z;
        if tracing.atom && at.z.norm() < stops.floor {
            stops.floor = at.z.norm();
            found.atom = at.iteration;
        }
        if found.passed.is_none() && z.norm_squared() > stops.ceiling * stops.ceiling {
            found.passed = Some((at.iteration, z));
            stops.ceiling = ESCAPE_RADIUS;
        }
        if let Some(window) = tracing.window.as_ref().filter(|_| at.iteration >= stops.last_step) {
            // The last iteration's age is below zero, so the signals have no steps between counts.
            let age = count as f64 - at.iteration as f64 + f64::from(fraction) + 2.0;
            found.sums.add(window, age, at.z);
        }
        if at.has_escaped() || at.iteration + start.iteration > 2 * count + SPARE_STEPS {
            found.ending = at.has_escaped().then(|| Sample::escaped(at.iteration, z));
            break;
        } else if at.iteration > count {
            stops.last_landing = u64::MAX;
            stops.last_step = u64::MAX;
        }
    }
    Ok(found)
}

fn overshoot(Escape { radius, smoothing }: Escape, z: Complex, c: Complex) -> f64 {
    match smoothing {
        Smoothing::Log => z.norm().log(radius).log2(),
        Smoothing::Linear => (z.norm() - radius) / (z.norm() - (z - c).norm().sqrt()),
    }
}
