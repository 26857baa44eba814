//! The mean luma that frames should have so as not to flash, given what they would have.

use crate::export::video::flashes::Flashes;

/// A forecast swing may turn out this many times larger.
const SWING_MARGIN: f64 = 1.5;
/// Around a second with too many swings, each round allows only this share of the last one's change.
const TIGHTENING: f64 = 0.75;
const MAX_ROUNDS: usize = 8;

/// One frame's mean luma, in levels of 255.
#[derive(Clone, Copy)]
pub struct Forecast {
    pub frame: u32,
    pub luma: f64,
    /// How far it may differ from the forecast before it.
    pub allowance: f64,
}

/// The lumas nearest to the `forecasts` that keep to their allowances, and swing no more often than
/// is safe. Where the forecasts do so already, they are the very same.
pub fn steadied(mut forecasts: Vec<Forecast>, fps: f64) -> Vec<f64> {
    let mut lumas = limited(&forecasts);
    for _ in 0..MAX_ROUNDS {
        let ends = ends_of_unsafe_seconds(&forecasts, &lumas, fps);
        if ends.is_empty() {
            break;
        }
        for forecast in &mut forecasts {
            let next = ends.get(ends.partition_point(|&end| end < forecast.frame));
            if next.is_some_and(|end| f64::from(end - forecast.frame) <= fps) {
                forecast.allowance *= TIGHTENING;
            }
        }
        lumas = limited(&forecasts);
    }
    lumas
}

/// The mean of the lowest such curve that lies above the forecasts and the highest that lies below
/// them, which are McShane's and Whitney's envelopes. No other has a smaller greatest error.
fn limited(forecasts: &[Forecast]) -> Vec<f64> {
    let [above, below] = [1.0, -1.0].map(|sign: f64| {
        let mut envelope = Vec::from_iter(forecasts.iter().map(|forecast| sign * forecast.luma));
        for at in 1..forecasts.len() {
            envelope[at] = envelope[at].max(envelope[at - 1] - forecasts[at].allowance);
        }
        for at in (1..forecasts.len()).rev() {
            envelope[at - 1] = envelope[at - 1].max(envelope[at] - forecasts[at].allowance);
        }
        envelope
    });
    above.iter().zip(below).map(|(above, negated)| above.midpoint(-negated)).collect()
}

fn ends_of_unsafe_seconds(forecasts: &[Forecast], lumas: &[f64], fps: f64) -> Vec<u32> {
    let mut flashes = Flashes::default();
    let mut ends = Vec::new();
    for (pair, luma) in forecasts.windows(2).zip(lumas) {
        for frame in pair[0].frame..pair[1].frame {
            let swings = flashes.add(frame, SWING_MARGIN * luma, fps);
            ends.extend((swings > Flashes::MAX_SAFE_SWINGS).then_some(frame));
        }
    }
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steadied_of(luma: impl Fn(f64) -> f64) -> (Vec<f64>, Flashes) {
        let forecast = |frame: u32| Forecast { frame, luma: luma(frame.into()), allowance: 5.0 };
        let lumas = steadied((0..240).map(forecast).collect(), 60.0);
        let mut flashes = Flashes::default();
        (0..).zip(&lumas).for_each(|(frame, luma)| _ = flashes.add(frame, *luma, 60.0));
        (lumas, flashes)
    }

    #[test]
    fn a_leap_is_spread_over_the_fewest_frames_and_the_rest_are_untouched() {
        let (lumas, flashes) = steadied_of(|frame| if frame < 100.0 { 200.0 } else { 100.0 });
        assert_eq!((lumas[80], lumas[119], flashes.largest_step), (200.0, 100.0, 5.0));
    }

    #[test]
    fn a_flicker_is_damped_until_it_is_safe() {
        let (_, flashes) = steadied_of(|frame| 120.0 + 20.0 * (frame / 4.0).sin());
        assert!(flashes.most_swings <= 3, "{flashes:?}");
    }
}
