//! Small strips that stand for the whole dive, as a probe does for a frame.
//!
//! They are sampled on the CPU: no GPU would be filled, and all shards agree on them.

use super::sampler::{StripSampler, on_cpu};
use super::strip::Strip;
use super::{ASPECT, CORNER_STRIP, Map, Tier, turns_of};
use crate::control::{Control, lock};
use crate::engine::{Status, Tile};
use crate::error::Result;
use crate::export::video::direction::{Landmarks, Pose};
use crate::numeric::Complex;
use crate::render::{SampleRequest, limit, probe};
use crate::view::{Frame, SUBPIXELS, Size};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex};

/// A frame is read from this many strips. Further in lies a thousandth of it.
const STRIPS_IN_FRAME: u32 = 7;
/// At most this many strips are held. Others are sampled again when they are next needed, so
/// that memory stays flat.
const MAX_HELD: usize = 384;
/// However short the video, so many strips are read.
const MIN_READ: u32 = 64;
/// So many strips are sampled together.
const AT_ONCE: usize = 32;
/// A sample counts as detail if the set is nearer than this share of its radius.
const NEAR: f32 = 0.005;
/// The eye rests on the strip whose outer edge lies this many doublings beyond the half-height.
const SUBJECT_DOUBLINGS: f64 = 0.5;

pub struct Survey {
    pub sampler: Arc<StripSampler>,
    held: Mutex<BTreeMap<u32, Arc<Strip>>>,
}

/// The iteration limit of one strip.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StripLimit {
    pub iterations: u64,
    /// Whether it is so far above the counts that no higher one would change the picture.
    pub is_ample: bool,
}

/// What one strip says of the dive.
#[derive(Clone, Copy)]
struct StripReading {
    iterations: u64,
    /// It is zero if nothing escapes.
    highest_count: u64,
    /// About the share of it that lies close to the set's edge.
    detail: f64,
}

impl Survey {
    pub fn new(sampler: Arc<StripSampler>) -> Self {
        Self { sampler, held: Mutex::default() }
    }

    /// The limit of each of these strips, and the landmarks among them, for a video of so many
    /// `frames`.
    pub fn read(
        &self,
        numbers: Range<u32>,
        frames: u32,
        control: &Control,
    ) -> Result<(Vec<StripLimit>, Landmarks)> {
        // A few frames show little of a deep dive, so only some strips are read. Kept strips may
        // serve a longer video, so all of those are.
        let max_read = self.sampler.folder.as_ref().map_or(MIN_READ.max(4 * frames), |_| u32::MAX);
        let stride = (numbers.len() as u32 / max_read).max(1);
        let top = numbers.end - 1;
        let is_read =
            |&number: &u32| number <= CORNER_STRIP || (top - number).is_multiple_of(stride);
        let read = Vec::from_iter(numbers.clone().rev().filter(is_read));
        let mut found = Vec::new();
        for some in read.chunks(AT_ONCE) {
            control.report("survey", found.len() as f64 / read.len() as f64);
            let strips = self.strips(some.iter().copied().collect(), control)?;
            found.par_extend(some.par_iter().map(|number| reading_of(&strips[number])));
        }
        let reading = |number: &u32| {
            let next = read.partition_point(|other| other > number);
            let [inner, outer]: [StripReading; 2] =
                [found[next], found[next - usize::from(read[next] != *number)]];
            StripReading {
                iterations: inner.iterations.max(outer.iterations),
                highest_count: inner.highest_count.max(outer.highest_count),
                ..inner
            }
        };
        let numbers = Vec::from_iter(numbers.rev());
        let readings = Vec::from_iter(numbers.iter().map(reading));
        let limit_of = |(at, own): (usize, &StripReading)| {
            let nearby = &readings[at.max(1) - 1..readings.len().min(at + 3)];
            let highest = nearby.iter().map(|near| near.highest_count).max().unwrap_or(0);
            let ample = limit::ample(highest);
            let is_ample =
                own.highest_count > 0 && numbers[at] > CORNER_STRIP && ample <= own.iterations;
            StripLimit { iterations: if is_ample { ample } else { own.iterations }, is_ample }
        };
        let limits = readings.iter().enumerate().rev().map(limit_of).collect();
        let first_depth =
            self.sampler.map.altitude(0.0) - f64::from(numbers[0]) + SUBJECT_DOUBLINGS;
        let shown =
            readings.iter().zip(&numbers).take_while(|(_, number)| **number + 2 >= CORNER_STRIP);
        Ok((
            limits,
            Landmarks { first_depth, detail: shown.map(|(reading, _)| reading.detail).collect() },
        ))
    }

    /// Has `read` look at the probe of each pose, by its index, for frames like `end`. The
    /// location's own probe is that of its picture.
    pub fn probe<T: Send>(
        &self,
        end: &Frame,
        poses: &[Pose],
        control: &Control,
        read: impl Fn(usize, &Tile) -> T + Sync,
    ) -> Result<Vec<T>> {
        let map = &self.sampler.map;
        let size = end.size;
        let own = Pose::of(&end.view);
        let numbers = poses.iter().flat_map(|pose| strips_under(map, pose, size)).collect();
        let strips = self.strips(numbers, control)?;
        let probe = |(index, pose): (usize, &Pose)| {
            let tile = match *pose == own {
                true => self.sampler.on_cpu.probe(end, control)?,
                false => control.check().map(|()| probe_of(map, &strips, pose, size))?,
            };
            Ok(read(index, &tile))
        };
        poses.par_iter().enumerate().map(probe).collect()
    }

    fn strips(
        &self,
        numbers: BTreeSet<u32>,
        control: &Control,
    ) -> Result<BTreeMap<u32, Arc<Strip>>> {
        let strip = |number: u32| {
            let known = lock(&self.held).get(&number).cloned();
            let made = || self.load_or_sample(number, control).map(Arc::new);
            Ok((number, known.map_or_else(made, Ok)?))
        };
        let strips: BTreeMap<_, _> = numbers.into_par_iter().map(strip).collect::<Result<_>>()?;
        // Each pass over the dive starts with the outermost.
        let mut held = lock(&self.held);
        held.extend(strips.clone());
        let innermost_held = held.keys().rev().nth(MAX_HELD).copied().unwrap_or(0);
        held.retain(|number, _| *number >= innermost_held || strips.contains_key(number));
        Ok(strips)
    }

    fn load_or_sample(&self, number: u32, control: &Control) -> Result<Strip> {
        let sampler = &self.sampler;
        let tier = Tier::Survey;
        let location_limit = sampler.on_cpu.plan().task.iterations;
        if let Some(strip) = sampler.load(tier, number, location_limit, None)? {
            return Ok(strip);
        }
        let own_limit = (number <= CORNER_STRIP).then_some(location_limit);
        let frame = sampler.map.frame_around(tier, number);
        let iterations = sampler.request.iterations.or(own_limit);
        let request = SampleRequest { frame, iterations, ..on_cpu(&sampler.request) };
        let renderer = sampler.on_cpu.retarget(&request, control)?;
        renderer.job.run(control, |attempt| sampler.make(tier, number, &renderer, None, attempt))
    }
}

fn reading_of(strip: &Strip) -> StripReading {
    let layout = strip.layout;
    let mut highest_count = 0;
    let [mut near, mut escaped] = [0.0; 2];
    let in_radii = layout.distance_matrix(1.0, [[1.0, 0.0], [0.0, 1.0]]);
    let each = (f64::from(layout.rows) * layout.columns() as f64).recip();
    for row in (0..layout.rows as usize).map(|row| layout.row(strip.host_words(), row)) {
        for column in 0..layout.columns() {
            let sample = layout.sample(row, column);
            if sample.is(Status::Escaped) {
                let [x, y] = layout.detail(row, column, in_radii).distance;
                highest_count = sample.count.max(highest_count);
                near += each * f64::from(NEAR / (NEAR + (x * x + y * y).sqrt()));
                escaped += each;
            }
        }
    }
    // A minibrot that looms is a landmark too.
    let detail = near + 2.0 * escaped * (1.0 - escaped).max(0.0);
    StripReading { iterations: strip.iterations, highest_count, detail }
}

/// The strips that a frame of `size` is read from.
fn strips_under(map: &Map, pose: &Pose, size: Size) -> RangeInclusive<u32> {
    let corner = (f64::from(size.width) / f64::from(size.height)).hypot(1.0) + pose.shift.norm();
    let top = Map::strip_at(map.altitude(pose.depth) + corner.log2());
    top + 1 - STRIPS_IN_FRAME..=top
}

/// The samples that lie nearest to the points of a frame's probe.
fn probe_of(map: &Map, strips: &BTreeMap<u32, Arc<Strip>>, pose: &Pose, size: Size) -> Tile {
    let grid = probe::grid(size);
    let half = f64::from(size.height) / 2.0;
    let numbers = strips_under(map, pose, size);
    let rows = map.rows_of(Tier::Survey);
    let strips: Vec<&Strip> = numbers.clone().rev().map(|number| &*strips[&number]).collect();
    let depth = f64::from(*numbers.end()) - map.altitude(pose.depth);
    let turn = Complex::from_degrees(pose.rotation);
    let axes = map.distance_axes(pose.rotation);
    let unit = turn * (half * f64::from(SUBPIXELS)).recip();
    let [centre, across, up] =
        [pose.shift, unit, unit * Complex::new(0.0, 1.0)].map(|offset| map.seen(offset));
    let radius = |row: u32| (half * (depth - f64::from(row) / f64::from(rows)).exp2()) as f32;
    let matrix = |row: u32| strips[0].layout.distance_matrix(radius(row), axes);
    let matrices = Vec::from_iter((0..rows * STRIPS_IN_FRAME).map(matrix));
    let mut tile = Tile::default();
    for [i, j] in (0..grid.rows).flat_map(|y| (0..grid.columns).map(move |x| grid.site(x, y))) {
        let place = centre + across * f64::from(i) + up * f64::from(j);
        let right = place.re as f32;
        let down = place.im as f32;
        let doublings = depth as f32 - (right * right + down * down).log2() / 2.0;
        let row = ((doublings * rows as f32 + 0.5) as u32).min(rows * STRIPS_IN_FRAME - 1);
        let strip = strips[(row / rows) as usize];
        let layout = strip.layout;
        let columns = ASPECT * rows;
        let column = ((turns_of(right, down) * columns as f32 + 0.5) as u32 % columns) as usize;
        let words = layout.row(strip.host_words(), (row % rows) as usize);
        tile.samples.push(layout.sample(words, column));
        tile.details.push(layout.detail(words, column, matrices[row as usize]));
    }
    tile
}
