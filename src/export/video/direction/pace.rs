//! How a dive's time is shared among its depths.

use serde::{Deserialize, Serialize};

/// A doubling takes between these shares of the mean time, before they are scaled to the length.
const DWELL: [f64; 2] = [0.7, 1.6];
/// The speed changes over at least this many doublings, and this many seconds.
const SMOOTHING_DOUBLINGS: f64 = 1.5;
const SMOOTHING_SECONDS: f64 = 0.5;
const STEPS_IN_DOUBLING: f64 = 8.0;
/// No two peaks lie within this many doublings of each other.
const PEAK_REACH: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Pace {
    /// Slower where the picture is rich, and faster where it is empty
    #[default]
    Landmarks,
    /// The same speed all the way
    Even,
}

/// How rich the picture is along the dive, a doubling apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Landmarks {
    /// log₂ of the zoom at the first value. Each later one is a doubling deeper.
    pub first_depth: f64,
    /// About the share of each picture that lies close to the edge of the set.
    pub detail: Vec<f64>,
}

impl Landmarks {
    /// The depths at which the picture is richer than usual, and richer than anywhere near.
    pub fn peaks(&self) -> Vec<f64> {
        let mean = self.detail.iter().sum::<f64>() / self.detail.len() as f64;
        let is_peak = |&at: &usize| {
            let near = at.saturating_sub(PEAK_REACH)..self.detail.len().min(at + PEAK_REACH + 1);
            let richest = near.max_by(|&a, &b| self.detail[a].total_cmp(&self.detail[b]));
            richest == Some(at) && self.detail[at] > mean
        };
        (0..self.detail.len()).filter(is_peak).map(|at| self.first_depth + at as f64).collect()
    }
}

/// The dive is cut into even steps of depth. This holds the share of the time by which each step
/// is reached.
#[derive(Clone, Debug)]
pub struct Arrivals(Vec<f64>);

impl Arrivals {
    pub fn even() -> Self {
        Self(vec![0.0, 1.0])
    }

    pub fn new(landmarks: &Landmarks, first_depth: f64, doublings: f64, seconds: f64) -> Self {
        let detail = &landmarks.detail;
        let mean = detail.iter().sum::<f64>() / detail.len() as f64;
        if !mean.is_normal() || doublings <= 0.0 {
            return Self::even();
        }
        let dwell = |detail: &f64| (detail / mean).clamp(DWELL[0], DWELL[1]);
        let width = SMOOTHING_DOUBLINGS.max(SMOOTHING_SECONDS * doublings / seconds);
        let dwells = smoothed(detail.iter().map(dwell).collect(), width);

        let steps = (doublings * STEPS_IN_DOUBLING).ceil();
        let mut times = vec![0.0];
        for step in 0..steps as usize {
            let depth = first_depth + doublings * (step as f64 + 0.5) / steps;
            let place = (depth - landmarks.first_depth).clamp(0.0, (dwells.len() - 1) as f64);
            let [before, after] = [place.floor(), place.ceil()].map(|at| dwells[at as usize]);
            times.push(times[step] + before + (after - before) * place.fract());
        }
        let total = times[steps as usize];
        Self(times.iter().map(|time| time / total).collect())
    }

    /// The share of the depth that is reached in this share of the time.
    pub fn depth_at(&self, time: f64) -> f64 {
        let steps = self.0.len() - 1;
        let next = self.0.partition_point(|&at| at <= time).clamp(1, steps);
        let within = (time - self.0[next - 1]) / (self.0[next] - self.0[next - 1]);
        ((next - 1) as f64 + within) / steps as f64
    }
}

/// Applies a running mean twice, which makes a triangular filter. Each reaches `width` either way.
fn smoothed(mut values: Vec<f64>, width: f64) -> Vec<f64> {
    let reach = width as usize;
    let len = values.len();
    for _ in 0..2 {
        let mut sums = vec![0.0];
        values.iter().enumerate().for_each(|(at, value)| sums.push(sums[at] + value));
        let mean = |at: usize| {
            let first = at.saturating_sub(reach);
            let end = len.min(at + reach + 1);
            (sums[end] - sums[first]) / (end - first) as f64
        };
        values = (0..len).map(mean).collect();
    }
    values
}
