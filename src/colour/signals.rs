//! What layers and lights read of a block of samples. Twin: `shaders/colour/signals.wesl`.

use super::vector_math::{exp2, fract};
use crate::engine::{Detail, ESCAPE_RADIUS, Escape, Sample, Smoothing, Status};
use crate::gpu::{Shader, shader_struct};

/// Counts and angles are those of our own escape radius.
const OWN_RADIUS: u32 = 0;
/// They are those of a larger radius. Past ours z is only squared, so that needs no iterating.
const LARGER_RADIUS: u32 = 1;
/// They are those of a smaller radius, which the tracer found.
const TRACED_RADIUS: u32 = 2;

shader_struct! {
    /// Turns samples into [`Signals`], at the escape radius that the colouring asks for.
    #[derive(Debug)]
    pub struct SignalReader {
        escape: u32,
        is_linear: u32,
        /// log₂ of the escape radius, and log₂ of that.
        log2_radius: f32,
        radius_level: f32,
        /// Turns the lattice's second axis into the picture's upward one.
        upward: f32,
        padding: [f32; 3],
    }
}

/// The signals of a block of samples. Each is an array, so that the stages of painting are plain
/// loops.
pub struct Signals<'a, const N: usize> {
    pub samples: &'a [Sample],
    /// Empty if the samples have no details.
    pub details: &'a [Detail],
    /// 1 for a sample that escaped, and otherwise 0.
    pub escaped: [f32; N],
    /// What the smooth count and the whole count add to a sample's own.
    pub fraction: [f32; N],
    pub steps: [f32; N],
    pub angle: [f32; N],
    /// The distance vector, which points away from the set, and its length. All are in pixels.
    pub right: [f32; N],
    pub up: [f32; N],
    pub gap: [f32; N],
}

impl SignalReader {
    /// Gives a shader the layout and the constants of its twin.
    pub fn declare(shader: Shader) -> Shader {
        shader
            .constant("LARGER_RADIUS", LARGER_RADIUS)
            .constant("TRACED_RADIUS", TRACED_RADIUS)
            .layout(Self::LAYOUT)
    }

    pub fn new(escape: Option<Escape>, flip: bool) -> Self {
        let log2_radius = escape.map_or(ESCAPE_RADIUS, |escape| escape.radius).log2() as f32;
        Self {
            escape: match escape {
                None => OWN_RADIUS,
                Some(escape) if escape.radius < ESCAPE_RADIUS => TRACED_RADIUS,
                Some(_) => LARGER_RADIUS,
            },
            is_linear: escape.is_some_and(|escape| escape.smoothing == Smoothing::Linear).into(),
            log2_radius,
            radius_level: log2_radius.log2(),
            upward: if flip { -1.0 } else { 1.0 },
            padding: [0.0; 3],
        }
    }

    #[inline(always)]
    pub fn read<'a, const N: usize>(
        &self,
        samples: &'a [Sample],
        details: &'a [Detail],
    ) -> Signals<'a, N> {
        let [escaped, fraction, steps, angle, right, up, gap] = [[0.0; N]; 7];
        let mut signals =
            Signals { samples, details, escaped, fraction, steps, angle, right, up, gap };
        for (k, sample) in samples[..samples.len().min(N)].iter().enumerate() {
            signals.escaped[k] = sample.is(Status::Escaped).into();
            signals.fraction[k] = sample.fraction;
        }
        for (k, detail) in details[..details.len().min(N)].iter().enumerate() {
            let [x, y] = detail.distance;
            signals.right[k] = x;
            signals.up[k] = y * self.upward;
            signals.angle[k] = detail.angle;
            signals.gap[k] = (x * x + y * y).sqrt();
        }
        if self.escape == TRACED_RADIUS {
            for (k, detail) in details[..details.len().min(N)].iter().enumerate() {
                let (steps, overshoot, angle) = detail.trace.escape();
                signals.steps[k] = -steps;
                signals.fraction[k] = -steps - overshoot;
                signals.angle[k] = angle;
            }
        } else if self.escape == LARGER_RADIUS {
            for k in 0..N {
                // log₂ log₂|z| rises by one in each step.
                let level = 1.0 - signals.fraction[k] - self.radius_level;
                let steps = (1.0 + (-level).floor()).max(0.0);
                let log2_modulus = self.log2_radius * exp2(level + steps);
                let linear = (1.0 - exp2(self.log2_radius - log2_modulus))
                    / (1.0 - exp2(-0.5 * log2_modulus));
                signals.fraction[k] = if self.is_linear == 0 { -level } else { steps - linear };
                signals.steps[k] = steps;
                signals.angle[k] = fract(signals.angle[k] * exp2(steps));
            }
        }
        signals
    }
}

impl<const N: usize> Signals<'_, N> {
    /// A value of each sample's detail, or zero where there are no details.
    #[inline(always)]
    pub fn of_details(&self, value: impl Fn(&Detail) -> f32) -> [f32; N] {
        let mut values = [0.0; N];
        values.iter_mut().zip(self.details).for_each(|(slot, detail)| *slot = value(detail));
        values
    }
}
