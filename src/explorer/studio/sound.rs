//! A sound's waveform and its beats.
//!
//! The beats are found as in Ellis's "Beat Tracking by Dynamic Programming" (2007): the tempo is the
//! strongest period of the onsets, and the beats are the strongest onsets that keep near to it.

use crate::error::Result;
use crate::export::video::Audio;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

/// The waveform and the onsets have this many steps in a second.
const STEPS_A_SECOND: usize = 200;
/// The steps between beats, from 200 to 50 a minute, and those of the likeliest tempo, which is 120.
const PERIODS: RangeInclusive<usize> = 60..=240;
const USUAL_PERIOD: f32 = 100.0;
/// What a beat loses for its squared logarithmic error in time, beside onsets of unit deviation.
const TIGHTNESS: f32 = 100.0;
/// An onset is the energy of so many steps, against that of as many before them.
const ONSET_STEPS: usize = 4;
/// Below this energy, which is 50 dB under the loudest, nothing counts as an onset.
const QUIET: f32 = 1e-5;
/// Sound has a beat if its onsets correlate by this much with those a period later.
const MIN_CORRELATION: f32 = 0.1;

pub struct Sound {
    pub audio: Audio,
    /// The times of the beats, in order.
    pub beats: Vec<f64>,
    /// The peak of each step, as a share of the loudest.
    peaks: Vec<f32>,
}

impl Sound {
    pub fn open(path: &Path) -> Result<Self> {
        let (audio, samples) = Audio::listen(path)?;
        Ok(Self::of(audio, &samples))
    }

    fn of(audio: Audio, samples: &[i16]) -> Self {
        let peak_of =
            |samples: &[i16]| samples.iter().map(|it| it.unsigned_abs()).max().unwrap_or(0);
        let loudest = f32::from(peak_of(samples).max(1));
        let peaks = steps_of(samples).map(|step| f32::from(peak_of(step)) / loudest).collect();
        Self { audio, beats: beats_of(&onsets_of(samples, loudest)), peaks }
    }

    /// The loudest that it gets within these `seconds`, from 0 to 1.
    pub fn peak(&self, seconds: Range<f64>) -> f32 {
        let [first, last] =
            [seconds.start, seconds.end].map(|it| (it * STEPS_A_SECOND as f64) as usize);
        self.peaks.iter().take(last + 1).skip(first).copied().fold(0.0, f32::max)
    }
}

fn steps_of(samples: &[i16]) -> impl Iterator<Item = &[i16]> {
    samples.chunks(Audio::RATE as usize / STEPS_A_SECOND)
}

/// How much louder each step makes the low notes and the high ones, with zero mean and unit deviation.
fn onsets_of(samples: &[i16], loudest: f32) -> Vec<f32> {
    // The mean of a millisecond keeps the bass, and the difference of two samples the treble.
    let energies = |step: &[i16]| {
        let levels = Vec::from_iter(step.iter().map(|&sample| f32::from(sample) / loudest));
        let low = levels.chunks(8).map(|some| (some.iter().sum::<f32>() / 8.0).powi(2) * 8.0);
        let high = levels.array_windows().map(|[one, next]| (next - one).powi(2));
        [low.sum::<f32>(), high.sum::<f32>()].map(|sum| sum / step.len() as f32)
    };
    let energies = Vec::from_iter(steps_of(samples).map(energies));
    let onset = |step: usize| {
        let level = |steps: Range<usize>, band: usize| {
            (QUIET + energies[steps].iter().map(|bands| bands[band]).sum::<f32>()).powf(0.25)
        };
        let before = step.saturating_sub(ONSET_STEPS)..step;
        let after = step..energies.len().min(step + ONSET_STEPS);
        (0..2).map(|band| (level(after.clone(), band) - level(before.clone(), band)).max(0.0)).sum()
    };
    let onsets: Vec<f32> = (0..energies.len()).map(onset).collect();
    let mean = onsets.iter().sum::<f32>() / onsets.len() as f32;
    let variance = onsets.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / onsets.len() as f32;
    onsets.iter().map(|onset| (onset - mean) / variance.sqrt().max(1e-6)).collect()
}

fn beats_of(onsets: &[f32]) -> Vec<f64> {
    let correlation = |period: usize| {
        let pairs = onsets.iter().zip(onsets.iter().skip(period));
        pairs.map(|(one, later)| one * later).sum::<f32>() / onsets.len() as f32
    };
    let likelihood = |period: usize| {
        correlation(period) * (-0.5 * (period as f32 / USUAL_PERIOD).log2().powi(2)).exp()
    };
    let period = best_of(PERIODS, likelihood).filter(|&it| correlation(it) > MIN_CORRELATION);
    let Some(period) = period else { return Vec::new() };

    // Each step gets the best score of any beats that end on it, and the beat before it among those.
    let costs = Vec::from_iter(
        (0..=2 * period).map(|gap| TIGHTNESS * (gap as f32 / period as f32).ln().powi(2)),
    );
    let mut scores = Vec::<f32>::new();
    let mut previous = Vec::new();
    for (step, onset) in onsets.iter().enumerate() {
        let gain = |before: usize| scores[before] - costs[step - before];
        let candidates = step.saturating_sub(2 * period)..step.saturating_sub(period / 2);
        let before = best_of(candidates, gain).filter(|&before| gain(before) > 0.0);
        scores.push(onset + before.map_or(0.0, gain));
        previous.push(before);
    }
    let last = best_of(0..scores.len(), |step| scores[step]);
    let steps = Vec::from_iter(std::iter::successors(last, |&step| previous[step]));
    steps.into_iter().rev().map(|step| step as f64 / STEPS_A_SECOND as f64).collect()
}

fn best_of(candidates: impl Iterator<Item = usize>, score: impl Fn(usize) -> f32) -> Option<usize> {
    let scored = candidates.map(|candidate| (candidate, score(candidate)));
    scored.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(candidate, _)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beats_in(wave: impl Fn(f64) -> f64) -> Vec<f64> {
        let sample = |at: u32| (8000.0 * wave(f64::from(at) / f64::from(Audio::RATE))) as i16;
        beats_of(&onsets_of(&Vec::from_iter((0..12 * Audio::RATE).map(sample)), 16000.0))
    }

    #[test]
    fn the_beats_are_the_drums_at_any_tempo_and_silence_has_none() {
        for tempo in [72.0, 100.0, 128.0, 150.0] {
            let period = 60.0 / tempo;
            let drum = |since: f64| (since * 400.0).sin() * (-since * 25.0).exp();
            let beats =
                beats_in(|time| drum((time + period - 0.3) % period) + 0.3 * (time * 2000.0).sin());
            let errors = beats
                .iter()
                .filter(|it| **it > 0.2)
                .map(|it| (it - 0.3 + period / 2.0) % period - period / 2.0);
            assert!(errors.map(f64::abs).all(|error| error < 0.02), "{tempo}: {beats:?}");
            assert!((beats.len() as f64 - 12.0 / period).abs() < 2.0, "{tempo}: {beats:?}");
        }
        assert_eq!(beats_in(|_| 0.0), [0.0; 0]);
    }
}
