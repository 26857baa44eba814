//! Finds the minibrot of lowest period in a disc.
//!
//! The disc's image under n steps is roughly a disc of radius r·|dz/dc| around zₙ. Each n at which
//! that reaches 0 is a candidate period, and Newton's method then looks for its nucleus.

mod newton;
mod walk;

use super::MAX_ITERATIONS;
use crate::control::Control;
use crate::error::Result;
use crate::numeric::{Complex, Wide, WideComplex};
use crate::view::{Centre, View};
use walk::Walk;

/// The image is only roughly a disc, so periods that seem to be this many radii away are tried.
const REACH: f64 = 2.0;
/// Once the image has wrapped around 0 every period is a candidate, and few are worth trying.
const MAX_CANDIDATES: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Minibrot {
    pub nucleus: Centre,
    pub period: u64,
    /// Relative to the whole set.
    pub size: Wide,
}

/// Where a jump lands.
#[derive(Clone, Debug, PartialEq)]
pub struct Jump {
    pub view: View,
    pub iterations: u64,
}

struct Disc {
    centre: Centre,
    radius: Wide,
}

/// The highest period worth searching for under an iteration limit.
pub fn period_limit(iterations: u64) -> u64 {
    iterations.max(10_000_000)
}

/// Searches within `radius` of the point at `offset` from the view's centre. `None` means that no
/// nucleus was found there.
pub fn find(
    view: &View,
    offset: WideComplex,
    radius: Wide,
    max_period: u64,
    control: &Control,
) -> Result<Option<Minibrot>> {
    let disc = Disc { centre: view.centre.moved(offset, radius), radius };
    let mut best = search(&disc, &disc, max_period, control)?;
    // The middle may escape, or lead elsewhere, before it sees a lower period near the rim.
    for eighth in 0..8 {
        let offset = WideComplex::from(Complex::from_degrees(45.0 * f64::from(eighth))) * radius;
        let part = Disc { centre: disc.centre.moved(offset * 0.8, radius), radius: radius * 0.5 };
        let max_period = best.as_ref().map_or(max_period, |best| best.period - 1);
        best = search(&part, &disc, max_period, control)?.or(best);
    }
    Ok(best)
}

/// Takes candidates from `part`, and accepts a nucleus anywhere in `whole`.
fn search(
    part: &Disc,
    whole: &Disc,
    max_period: u64,
    control: &Control,
) -> Result<Option<Minibrot>> {
    let (re, im) = part.centre.to_floats(Centre::precision_for(part.radius));
    let mut walk = Walk::new(&re, &im);
    let mut candidates = 0;
    while walk.steps < max_period && candidates < MAX_CANDIDATES {
        if walk.is_due_to_report() {
            control.check()?;
            // Most periods are far below the limit, so the bar follows their digits.
            control.report(
                "finding the period",
                (walk.steps as f64).ln_1p() / (max_period as f64).ln_1p(),
            );
        }
        walk.step();
        if walk.has_escaped() {
            break;
        }
        if walk.has_root_within(part.radius * REACH) {
            candidates += 1;
            let found = newton::refine(&part.centre, walk.steps, whole, control)?;
            if found.is_some() {
                return Ok(found);
            }
        }
        if walk.is_attracted() {
            break;
        }
    }
    Ok(None)
}

impl Minibrot {
    /// Goes `fraction` of the way from `from` to the minibrot, in the logarithm of the zoom. At a
    /// half the shape around it is doubled, at three quarters fourfold, and at 1 it fills the view.
    pub fn jump(&self, from: &View, fraction: f64, iterations_now: u64) -> Jump {
        const FRAMING_ZOOM: f64 = 0.8;
        const PERIODS_AT_THE_EDGE: f64 = 200.0;
        let (start, end) = (from.zoom.to_wide(), Wide::from(FRAMING_ZOOM) / self.size);
        let zoom = start * Wide::from_log2((end / start).log2() * fraction);
        // Each doubling of the shape costs its points one more period.
        let periods = (3.0 / (1.0 - fraction).max(0.0)).min(PERIODS_AT_THE_EDGE);
        let iterations = iterations_now.saturating_add((self.period as f64 * periods) as u64);
        Jump {
            view: View { centre: self.nucleus.clone(), ..from.with_zoom(zoom) },
            iterations: iterations.min(MAX_ITERATIONS),
        }
    }
}
