//! Computes a stretch of an orbit in segments, side by side.

use super::survey::Survey;
use crate::orbit::exact::{ExactOrbit, FixedComplex, Leading, digits};
use fearless_simd::Level;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone)]
pub struct Task {
    pub c: Arc<FixedComplex>,
    pub level: Level,
    pub segments: usize,
    /// No pass needs to keep more.
    pub most_bits: u32,
    pub z: FixedComplex,
    /// The block's errors must amount to no more than rounding `z` to these.
    pub bits: u32,
    pub most_steps: usize,
    pub abandoned: Arc<AtomicBool>,
}

impl Task {
    pub fn orbit(&self, z: &FixedComplex, bits: u32) -> Box<dyn ExactOrbit> {
        let mut orbit = digits::start(&self.c, bits, self.level);
        orbit.set_z(z);
        orbit
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }
}

pub struct Segment {
    pub start: FixedComplex,
    /// z after each step.
    pub values: Vec<Leading>,
}

pub struct Block {
    pub segments: Vec<Segment>,
    pub end: FixedComplex,
    /// What each step kept.
    pub bits: u32,
    /// log₂ of how much an error grows from the start to the end.
    pub growth: i64,
}

pub enum Outcome {
    Computed(Block),
    /// So many steps are better taken one by one.
    Serial(usize),
}

/// One run along a segment.
#[derive(Default)]
struct Shot {
    end: FixedComplex,
    values: Vec<Leading>,
}

pub fn compute(task: &Task) -> Outcome {
    let mut survey = Survey::new(task);
    // One step leads to what stopped the survey, and one away from it.
    let serial = Outcome::Serial(survey.steps + 2);
    if survey.marks.len() < task.segments || !survey.is_worthwhile() {
        return serial;
    }
    let lower = |&accuracy: &i64| Some((accuracy + survey.curvature + 1) / 2);
    let mut accuracies: Vec<i64> = std::iter::successors(Some(task.bits.into()), lower)
        .take_while(|&accuracy| accuracy > survey.accuracy)
        .collect();
    while let Some(accuracy) = accuracies.pop() {
        match improve(task, &mut survey, accuracy, accuracies.is_empty()) {
            Some(block) if accuracies.is_empty() => return Outcome::Computed(block),
            Some(_) => {}
            None => break,
        }
    }
    serial
}

/// One step of Newton's method for all the marks at once. Each segment is run from its mark, and
/// again from beside it for the derivative. `None` if a mark was further off than was foreseen.
fn improve(task: &Task, survey: &mut Survey, accuracy: i64, keeps_values: bool) -> Option<Block> {
    let bits = ((accuracy + survey.noise) as u32).min(task.most_bits);
    let known = (accuracy + survey.curvature + 1) / 2;
    let marks = &survey.marks;
    let nudge_bits: Vec<u32> = marks.iter().map(|mark| (known - mark.growth) as u32).collect();
    let shoot = |run: usize| {
        let (segment, is_nudged) = (run.div_ceil(2), run % 2 == 1);
        let nudge = FixedComplex { re: is_nudged.into(), im: 0.into(), bits: nudge_bits[segment] };
        let mut orbit = task.orbit(&(&marks[segment].z + &nudge), bits);
        let steps =
            marks.get(segment + 1).map_or(survey.steps, |next| next.step) - marks[segment].step;
        let keeps_values = keeps_values && !is_nudged;
        let mut values = Vec::with_capacity(if keeps_values { steps } else { 0 });
        for _ in (0..steps).take_while(|_| !task.is_abandoned()) {
            orbit.step(bits);
            values.extend(keeps_values.then(|| orbit.leading()));
        }
        Shot { end: orbit.z(), values }
    };
    // The first mark is exact, and needs no derivative.
    let runs = (0..2 * marks.len() - 1).into_par_iter().with_max_len(1);
    let mut shots = runs.map(shoot).collect::<Vec<_>>().into_iter();

    let Shot { mut end, values } = shots.next()?;
    let mut segments = vec![Segment { start: task.z.clone(), values }];
    for (mark, nudge_bits) in survey.marks.iter_mut().zip(nudge_bits).skip(1) {
        let (nudged, shot) = (shots.next()?, shots.next()?);
        let error = &end - &mark.z;
        if error.to_wide().exponent >= -i64::from(nudge_bits) || task.is_abandoned() {
            return None;
        }
        let mut slope = &nudged.end - &shot.end;
        slope.bits -= nudge_bits;
        mark.z = std::mem::replace(&mut end, &shot.end + &error.times(&slope, shot.end.bits));
        segments.push(Segment { start: mark.z.clone(), values: shot.values });
    }
    Some(Block { segments, end, bits, growth: survey.growth })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::View;

    /// The orbit's own tests would pass if every block were given up.
    #[test]
    fn blocks_are_computed_in_segments_up_to_each_deep_dip() {
        let text = include_str!("../../../../tests/fixtures/minibrot-1e533.toml");
        let place: toml::Table = text.parse().unwrap();
        let [re, im, zoom] = ["re", "im", "zoom"].map(|key| place[key].as_str().unwrap());
        let c = FixedComplex::from_centre(&View::new(re, im, zoom).unwrap().centre, 6000);
        let (level, bits, abandoned) = (Level::new(), 5000, Arc::default());
        let (z, c) = (c.clone(), Arc::new(c));
        let mut task =
            Task { c, level, segments: 4, most_bits: 6000, z, bits, most_steps: 4000, abandoned };
        let (mut parallel, mut serial) = (0, 0);
        while parallel + serial < 6909 {
            match compute(&task) {
                Outcome::Computed(block) => {
                    parallel += block.segments.iter().map(|it| it.values.len()).sum::<usize>();
                    task.z = block.end;
                }
                Outcome::Serial(steps) => {
                    let mut orbit = task.orbit(&task.z, bits);
                    (0..steps).for_each(|_| _ = orbit.step(bits));
                    (task.z, serial) = (orbit.z(), serial + steps);
                }
            }
        }
        assert!(serial > 0 && parallel > 4 * serial, "{parallel} against {serial}");
    }
}
