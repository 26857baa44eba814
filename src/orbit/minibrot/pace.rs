//! How long a morph will take, from a few timed steps at the precisions that it needs.

use super::newton::Root;
use crate::orbit::exact::{self, FixedComplex};
use crate::view::View;
use fearless_simd::Level;
use std::time::{Duration, Instant};

const TIMED: Duration = Duration::from_millis(3);
/// The rounds of the refinement and then the reference orbit, in periods at full precision.
const PERIODS: f64 = 4.0;

/// The seconds for a period at the start of the way and at its end.
#[derive(Clone, Copy, Debug)]
pub struct Pace([f64; 2]);

impl Pace {
    pub fn measure(root: &Root, from: &View) -> Self {
        Self(
            [0.0, 1.0].map(|fraction| root.period as f64 * step_seconds(root.bits(from, fraction))),
        )
    }

    /// Until the destination's pixels can begin. It is rough: on more cores the nucleus comes
    /// sooner.
    pub fn estimate(self, fraction: f64) -> Duration {
        let [start, end] = self.0;
        Duration::from_secs_f64(PERIODS * (start + (end - start) * fraction))
    }
}

/// The quickest of several runs, since the window's own work may interrupt any one.
fn step_seconds(bits: u32) -> f64 {
    const STEPS: u32 = 16;
    // This orbit stays bounded, and its digits soon fill the precision.
    let c = View::new("-0.1", "0.6", "1").expect("a valid view").centre;
    let c = FixedComplex::from_centre(&c, bits);
    let mut orbit = exact::start_on_one_core(&c, bits, Level::new());
    let began = Instant::now();
    let mut quickest = Duration::MAX;
    loop {
        let run = Instant::now();
        (0..STEPS).for_each(|_| _ = orbit.step(bits));
        quickest = quickest.min(run.elapsed());
        if began.elapsed() > TIMED {
            return quickest.as_secs_f64() / f64::from(STEPS);
        }
    }
}
