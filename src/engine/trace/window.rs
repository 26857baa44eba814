//! The signals of a point's last iterations: Jussi Härkönen's stripe average, and an orbit trap.
//! Twin: `shaders/trace/escaping.wesl`.
//!
//! Each iteration's terms are a long chain of roots and products. So iterations wait until there are
//! enough for plain loops, which the compiler turns into vector instructions.

use super::{TrapShape, Window};
use crate::numeric::ComplexExp;
use std::array::from_fn;

/// An iteration's nearness to the trap is a half at this distance.
pub const TRAP_WIDTH: f32 = 0.25;
const LANES: usize = 8;

type Lanes = [f32; LANES];

#[derive(Default)]
pub struct WindowSums {
    /// The iterations that wait. Those with an age of zero have no weight.
    waiting: usize,
    ages: Lanes,
    mantissas: [Lanes; 2],
    values: [Lanes; 2],
    weights: Lanes,
    stripes: Lanes,
    nearness: Lanes,
}

impl WindowSums {
    /// Takes in the `z` of an iteration that is `age` before the point's smooth count.
    #[inline]
    pub fn add(&mut self, window: &Window, age: f64, z: ComplexExp) {
        let lane = self.waiting % LANES;
        let value = z.to_complex();
        self.ages[lane] = age as f32;
        self.mantissas[0][lane] = z.mantissa.re as f32;
        self.mantissas[1][lane] = z.mantissa.im as f32;
        self.values[0][lane] = value.re as f32;
        self.values[1][lane] = value.im as f32;
        self.waiting += 1;
        if self.waiting == LANES {
            self.add_waiting(window);
        }
    }

    /// The stripe average and the distance from the trap, each from 0 to 1.
    pub fn signals(mut self, window: &Window) -> [f64; 2] {
        self.add_waiting(window);
        let weight: f32 = self.weights.iter().sum();
        let stripes = if weight > 0.0 { self.stripes.iter().sum::<f32>() / weight } else { 0.0 };
        [0.5 + 0.5 * stripes, 1.0 - self.nearness.into_iter().fold(0.0, f32::max)].map(f64::from)
    }

    fn add_waiting(&mut self, window: &Window) {
        let ages = std::mem::take(&mut self.ages);
        let length = window.iterations as f32;
        let weights: Lanes = from_fn(|k| eased(ages[k]) * eased(2.0 - 2.0 * ages[k] / length));
        let stripes = self.sines(window.stripes);
        let distances = self.distances(window);
        for k in 0..LANES {
            self.weights[k] += weights[k];
            self.stripes[k] += weights[k] * stripes[k];
            let nearness = weights[k] * TRAP_WIDTH / (TRAP_WIDTH + distances[k]);
            self.nearness[k] = self.nearness[k].max(nearness);
        }
        self.waiting = 0;
    }

    /// The sines of so many times the arguments.
    fn sines(&self, times: u32) -> Lanes {
        let [re, im] = self.mantissas;
        let norms: Lanes = from_fn(|k| (re[k] * re[k] + im[k] * im[k]).sqrt().max(1.0));
        let [cos, sin] = [re, im].map(|part| -> Lanes { from_fn(|k| part[k] / norms[k]) });
        let turned = |[x, y]: [Lanes; 2], _| {
            [from_fn(|k| x[k] * cos[k] - y[k] * sin[k]), from_fn(|k| x[k] * sin[k] + y[k] * cos[k])]
        };
        (1..times).fold([cos, sin], turned)[1]
    }

    fn distances(&self, window: &Window) -> Lanes {
        let away =
            |axis: usize| self.values[axis].map(|part| part - window.trap_centre[axis] as f32);
        let [x, y] = [away(0), away(1)];
        let norm = |k: usize| (x[k] * x[k] + y[k] * y[k]).sqrt();
        match window.trap {
            TrapShape::Point => from_fn(norm),
            TrapShape::Cross => from_fn(|k| x[k].abs().min(y[k].abs())),
            TrapShape::Ring => from_fn(|k| (norm(k) - window.trap_radius as f32).abs()),
        }
    }
}

#[inline]
fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
