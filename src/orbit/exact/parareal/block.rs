//! Computes a stretch of an orbit in segments, side by side.

use super::survey::Survey;
use super::task::Task;
use crate::orbit::exact::{FixedComplex, Leading};

/// A block ends with two steps at the full precision: one to whatever stopped its survey, and one
/// away from that.
const CLOSING_STEPS: usize = 2;
/// An error grows by fewer in those.
const CLOSING_BITS: u32 = 16;

pub struct Segment {
    pub start: FixedComplex,
    /// What each step kept.
    pub bits: u32,
    /// z after each step.
    pub values: Vec<Leading>,
}

pub struct Block {
    pub segments: Vec<Segment>,
    pub end: FixedComplex,
    /// log₂ of how much an error grows from the start to the end.
    pub growth: i64,
    pub next_survey: Option<Survey>,
}

pub enum Outcome {
    Computed(Block),
    /// So many steps are better taken one by one.
    Serial(usize),
}

/// What one thread does in a step of Newton's method.
enum Work {
    /// The end of a run along a segment, and its values if they are kept.
    Shot(FixedComplex, Vec<Leading>),
    NextSurvey(Option<Survey>),
}

/// Must run in a pool of two threads for each segment.
pub fn compute(task: &Task, survey: Option<Survey>) -> Outcome {
    let mut survey = survey.unwrap_or_else(|| Survey::new(task));
    let serial = Outcome::Serial(survey.steps + CLOSING_STEPS);
    if !survey.is_worthwhile(task) {
        return serial;
    }
    survey.marks[0].z = task.z.clone();
    let goals: Vec<i64> =
        std::iter::successors(Some(task.bits.into()), |&goal| Some(survey.needed_for(goal)))
            .take_while(|&goal| goal > survey.accuracy)
            .collect();
    let mut block: Option<Block> = None;
    for &goal in goals.iter().rev() {
        block = improve(task, &mut survey, goal, block.map(|rougher| rougher.end));
        if block.is_none() {
            break;
        }
    }
    block.map_or(serial, |block| Outcome::Computed(closed(task, block)))
}

/// One step of Newton's method for all the marks at once. Each segment is run from its mark, and
/// again from beside it for the derivative. `None` if a mark was further off than was foreseen.
fn improve(
    task: &Task,
    survey: &mut Survey,
    goal: i64,
    rough_end: Option<FixedComplex>,
) -> Option<Block> {
    let (bits, is_last) =
        (((goal + survey.noise) as u32).min(task.most_bits), goal == i64::from(task.bits));
    let (known, marks) = (survey.needed_for(goal), &survey.marks);
    let nudge_bits: Vec<u32> = marks.iter().map(|mark| (known - mark.growth) as u32).collect();
    let work = rayon::broadcast(|thread| {
        let (segment, is_nudged) = (thread.index() / 2, thread.index() % 2 == 1);
        // The first mark is exact and needs no derivative, which leaves a thread to look ahead.
        if segment == 0 && is_nudged {
            let end = rough_end.as_ref().filter(|_| {
                is_last && known - survey.growth > i64::from(Survey::bits(task) + CLOSING_BITS)
            });
            return Work::NextSurvey(end.map(|end| survey_after(task, survey.steps, end)));
        }
        let nudge = FixedComplex { re: is_nudged.into(), im: 0.into(), bits: nudge_bits[segment] };
        let end = marks.get(segment + 1).map_or(survey.steps, |next| next.step);
        let (end, values) = shoot(
            task,
            &(&marks[segment].z + &nudge),
            bits,
            end - marks[segment].step,
            is_last && !is_nudged,
        );
        Work::Shot(end, values)
    });

    let mut block = Block {
        segments: Vec::new(),
        end: task.z.clone(),
        growth: survey.growth,
        next_survey: None,
    };
    let mut work = work.into_iter();
    for (mark, nudge_bits) in survey.marks.iter_mut().zip(nudge_bits) {
        let Some(Work::Shot(mut end, values)) = work.next() else { unreachable!() };
        let error = &block.end - &mark.z;
        if error.to_wide().exponent >= -i64::from(nudge_bits) || task.is_abandoned() {
            return None;
        }
        match work.next()? {
            Work::NextSurvey(next) => block.next_survey = next,
            Work::Shot(nudged, _) => {
                let mut slope = &nudged - &end;
                slope.bits -= nudge_bits;
                end = &end + &error.times(&slope, end.bits);
            }
        }
        mark.z = std::mem::replace(&mut block.end, end);
        block.segments.push(Segment { start: mark.z.clone(), bits, values });
    }
    Some(block)
}

fn shoot(
    task: &Task,
    start: &FixedComplex,
    bits: u32,
    steps: usize,
    keeps_values: bool,
) -> (FixedComplex, Vec<Leading>) {
    let mut orbit = task.orbit(start, bits);
    let mut values = Vec::with_capacity(if keeps_values { steps } else { 0 });
    for _ in (0..steps).take_while(|_| !task.is_abandoned()) {
        orbit.step(bits);
        values.extend(keeps_values.then(|| orbit.leading()));
    }
    (orbit.z(), values)
}

/// Of the next block, from roughly where this one's segments end.
fn survey_after(task: &Task, steps: usize, end: &FixedComplex) -> Survey {
    let (z, _) = shoot(task, end, Survey::bits(task) + CLOSING_BITS, CLOSING_STEPS, false);
    Survey::new(&Task { z, streak: task.streak + steps, ..task.clone() })
}

fn closed(task: &Task, mut block: Block) -> Block {
    let (end, values) = shoot(task, &block.end, task.most_bits, CLOSING_STEPS, true);
    let squared = values.iter().take(CLOSING_STEPS - 1).map(Leading::to_wide);
    let gain = squared.fold(block.end.to_wide() * 2.0, |gain, z| gain * z * 2.0);
    block.growth += gain.exponent.max(-i64::from(task.most_bits));
    let start = std::mem::replace(&mut block.end, end);
    block.segments.push(Segment { start, bits: task.most_bits, values });
    block
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::View;
    use fearless_simd::Level;
    use std::sync::Arc;

    /// The orbit's own tests would pass if every block were given up.
    #[test]
    fn most_steps_are_computed_in_segments() {
        let text = include_str!("../../../../tests/fixtures/minibrot-1e533.toml");
        let place: toml::Table = text.parse().unwrap();
        let [re, im, zoom] = ["re", "im", "zoom"].map(|key| place[key].as_str().unwrap());
        let c = FixedComplex::from_centre(&View::new(re, im, zoom).unwrap().centre, 6000);
        let (level, bits, abandoned) = (Level::new(), 5000, Arc::default());
        let (z, c) = (c.clone(), Arc::new(c));
        let mut task =
            Task { c, level, segments: 4, most_bits: 6000, z, bits, streak: 1000, abandoned };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        let (mut parallel, mut serial, mut surveyed_ahead, mut survey) = (0, 0, 0, None);
        while parallel + serial < 6909 {
            surveyed_ahead += usize::from(survey.is_some());
            match pool.install(|| compute(&task, survey.take())) {
                Outcome::Computed(block) => {
                    parallel += block.segments.iter().map(|it| it.values.len()).sum::<usize>();
                    (task.z, survey) = (block.end, block.next_survey);
                }
                Outcome::Serial(steps) => {
                    (task.z, serial) =
                        (shoot(&task, &task.z, bits, steps, false).0, serial + steps);
                }
            }
        }
        assert!(
            parallel > 4 * serial && surveyed_ahead > 2,
            "{parallel} {serial} {surveyed_ahead}"
        );
    }
}
