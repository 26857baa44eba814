//! How a video's colours follow its counts.
//!
//! The colour scale is fitted at a few frames in each doubling, and glides between them. Alone,
//! that would make colours flow over the picture, so each look's palette is turned against the flow.
//! Where the scale leaps, as when a terrace of low counts leaves the picture, a glide would race
//! through the palette and flash. There the picture dissolves from one fit to a later one instead.

use crate::colour::{Colouring, Painter, Scale, srgb};
use crate::control::Control;
use crate::engine::Tile;
use crate::error::Result;
use crate::export::video::direction::{Dive, Pose, smoothstep};
use crate::export::video::map::Survey;
use crate::export::video::pixels::luma_of;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// The scale is fitted at frames that are this many doublings apart.
const FIT_SPACING: f64 = 0.25;
/// A palette that turned faster would make the whole picture pulse.
const MAX_TURNS_A_SECOND: f64 = 0.25;
/// A glide may change the mean luma by so many levels in a frame, or in this many doublings.
const MAX_LUMA_STEP: f64 = 3.5;
const STEP_DOUBLINGS: f64 = 0.05;
/// The luma is forecast for frames that are at least this many doublings apart.
const FORECAST_SPACING: f64 = 0.02;
/// Dissolves reach so many doublings each way from a leap, and each is about this long.
const DISSOLVE_MARGIN: f64 = 0.9;
const DISSOLVE_DOUBLINGS: f64 = 2.2;
/// So many fits are made together, since one is too small to keep many cores busy.
const AT_ONCE: usize = 32;
/// At most this many fits are kept. Later ones are made again
/// when they are needed, so that memory stays flat.
const MAX_KNOWN: usize = 4096;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ColourPlan {
    /// What is added to each look's offset, at each fit.
    pub offsets: Vec<Vec<f64>>,
    /// The first and the last fit of each dissolve, in order.
    pub dissolves: Vec<[usize; 2]>,
}

/// Fits the colour scale along a dive.
pub struct Fitter {
    pub dive: Dive,
    pub survey: Arc<Survey>,
    pub plan: ColourPlan,
    looks: Vec<Colouring>,
    /// The frames that are fitted.
    frames: Vec<u32>,
    /// The first scales, if the plan was made here.
    known: Vec<Option<Scale>>,
}

/// Some consecutive fits.
#[derive(Default)]
pub struct Fits {
    first: usize,
    scales: Vec<Option<Scale>>,
}

/// The two fits that a frame lies between.
pub struct Between {
    fits: [usize; 2],
    /// Their scales, which are `None` where nothing escapes.
    scales: [Option<Scale>; 2],
}

/// One look at one scale, with its share of a frame's colour.
pub struct LookShare {
    pub colouring: Colouring,
    pub scale: Scale,
    pub share: f64,
}

impl Fitter {
    /// Its plan is still to be [made](Self::make_plan) or given.
    pub fn new(dive: Dive, looks: Vec<Colouring>, survey: Arc<Survey>) -> Self {
        let frames = fitted_frames(&dive);
        let plan = ColourPlan::default();
        Self { dive, survey, plan, looks, frames, known: Vec::new() }
    }

    pub fn make_plan(&mut self, fps: f64, control: &Control) -> Result<()> {
        self.plan.offsets = self.offsets(fps, control)?;
        self.plan.dissolves = self.dissolves(&self.leaps(control)?);
        Ok(())
    }

    /// Finds the two fits around a frame. `fits` is a cache, which is refilled if it lacks them.
    pub fn between(&self, frame: u32, fits: &mut Fits, control: &Control) -> Result<Between> {
        let [from, to] = self.fits_around(frame);
        let count = self.frames.len();
        if from < fits.first || to >= fits.first + fits.scales.len() {
            let scales = self.scales(from..count.min(from + AT_ONCE).max(to + 1), control)?;
            *fits = Fits { first: from, scales };
        }
        let scales = [from, to].map(|number| fits.scales[number - fits.first].clone());
        Ok(Between { fits: [from, to], scales })
    }

    /// What a frame blends: one look at one scale, or up to two at two. `turns`
    /// are added to the offsets.
    pub fn blends(&self, frame: u32, between: &Between, turns: f64) -> Vec<LookShare> {
        let pose = self.dive.pose(frame);
        let Between { fits, scales } = between;
        let [behind, ahead] = fits.map(|number| pose.distance(&self.pose_of(number)));
        let share =
            if behind > 0.0 && fits[0] != fits[1] { behind / (behind + ahead) } else { 0.0 };
        // A stage has a scale, how far that is from the first fit to the second, and its share of the picture.
        let stages = match scales {
            [Some(from), Some(to)]
                if share > 0.0 && self.plan.dissolves.binary_search(fits).is_ok() =>
            {
                let share = smoothstep(share);
                vec![(from.clone(), 0.0, 1.0 - share), (to.clone(), 1.0, share)]
            }
            [Some(from), Some(to)] if share > 0.0 => vec![(from.glide(to, share), share, 1.0)],
            [from, to] => {
                vec![(from.as_ref().or(to.as_ref()).cloned().unwrap_or_default(), share, 1.0)]
            }
        };
        let mut blended = Vec::new();
        for (look, of_look) in self.dive.looks(frame) {
            let own = &self.looks[look];
            let [from, to] = fits.map(|fit| self.plan.offsets[look][fit]);
            for (scale, along, of_stage) in &stages {
                let offset = own.offset + from + (to - from) * along + turns;
                let colouring = Colouring { offset, ..own.clone() };
                blended.push(LookShare {
                    colouring,
                    scale: scale.clone(),
                    share: of_look * of_stage,
                });
            }
        }
        blended
    }

    fn pose_of(&self, fit: usize) -> Pose {
        self.dive.pose(self.frames[fit])
    }

    fn fits_around(&self, frame: u32) -> [usize; 2] {
        let before = self.frames.partition_point(|&fitted| fitted <= frame) - 1;
        let dissolves = &self.plan.dissolves;
        let dissolve = dissolves.get(dissolves.partition_point(|&[_, last]| last <= before));
        let glide = [before, (before + 1).min(self.frames.len() - 1)];
        dissolve.copied().filter(|&[first, _]| first <= before).unwrap_or(glide)
    }

    fn scales(&self, fits: Range<usize>, control: &Control) -> Result<Vec<Option<Scale>>> {
        if let Some(known) = self.known.get(fits.clone()) {
            return Ok(known.to_vec());
        }
        let poses = Vec::from_iter(fits.map(|fit| self.pose_of(fit)));
        let end = self.dive.end();
        self.survey.probe(end, &poses, control, |_, tile| Scale::fit(tile, end.size))
    }

    /// The turns that cancel each look's flow. They are zero at the deepest fit and whole at the
    /// first, so that both ends have the look's own colours.
    fn offsets(&mut self, fps: f64, control: &Control) -> Result<Vec<Vec<f64>>> {
        let count = self.frames.len();
        let mut before = None::<Scale>;
        let mut offsets = vec![Vec::<f64>::new(); self.looks.len()];
        for first in (0..count).step_by(AT_ONCE) {
            control.report("colours", first as f64 / count as f64 / 2.0);
            let scales = self.scales(first..count.min(first + AT_ONCE), control)?;
            for (number, scale) in (first..).zip(&scales) {
                let frames = self.frames[number] - self.frames[number.max(1) - 1];
                let max_turn = MAX_TURNS_A_SECOND * f64::from(frames.max(1)) / fps;
                for (look, offsets) in self.looks.iter().zip(&mut offsets) {
                    let drift = before
                        .as_ref()
                        .zip(scale.as_ref())
                        .map_or(0.0, |(from, to)| from.drift(to, look));
                    offsets.push(
                        offsets.last().unwrap_or(&0.0) - max_turn * (drift / max_turn).tanh(),
                    );
                }
                before.clone_from(scale);
            }
            if first < MAX_KNOWN {
                self.known.extend(scales);
            }
        }
        let depths = Vec::from_iter((0..count).map(|fit| self.pose_of(fit).depth));
        let deepest = (0..count).max_by(|&a, &b| depths[a].total_cmp(&depths[b])).unwrap_or(0);
        let descent = (depths[deepest] - depths[0]).max(f64::MIN_POSITIVE);
        for offsets in &mut offsets {
            let total = offsets[deepest];
            for (offset, depth) in offsets.iter_mut().zip(&depths) {
                let to_come = ((depths[deepest] - depth) / descent).min(1.0);
                *offset += (total - total.round()) * to_come - total;
            }
        }
        Ok(offsets)
    }

    /// The fits from which a glide to the next would flash, as the survey forecasts it.
    fn leaps(&self, control: &Control) -> Result<Vec<usize>> {
        let end = self.dive.end();
        let mut fits = Fits::default();
        let mut leaps = Vec::new();
        let glides = (1..self.frames.len()).filter(|&to| self.frames[to] - self.frames[to - 1] > 1);
        for some in Vec::from_iter(glides).chunks(AT_ONCE) {
            control.report("colours", 0.5 + some[0] as f64 / self.frames.len() as f64 / 2.0);
            let mut frames = Vec::new();
            let mut poses = Vec::<Pose>::new();
            for &to in some {
                let first = self.frames[to - 1];
                let last = self.frames[to];
                for (frame, pose) in (first..=last).map(|frame| (frame, self.dive.pose(frame))) {
                    let spacing =
                        if frame == first || frame == last { 0.0 } else { FORECAST_SPACING };
                    if poses.last().is_none_or(|last| last.distance(&pose) > spacing) {
                        frames.push((frame, self.between(frame, &mut fits, control)?));
                        poses.push(pose);
                    }
                }
            }
            let luma = |at: usize, tile: &Tile| self.mean_luma(frames[at].0, &frames[at].1, tile);
            let lumas = self.survey.probe(end, &poses, control, luma)?;
            for at in 1..frames.len() {
                let steps = poses[at].distance(&poses[at - 1]) / STEP_DOUBLINGS;
                let steps = steps.max((frames[at].0 - frames[at - 1].0).into());
                let flashes = (lumas[at] - lumas[at - 1]).abs() > MAX_LUMA_STEP * steps;
                leaps.extend(flashes.then_some(frames[at - 1].1.fits[0]));
            }
        }
        Ok(leaps)
    }

    fn mean_luma(&self, frame: u32, between: &Between, tile: &Tile) -> f64 {
        let end = self.dive.end();
        let mut pixels = vec![[0.0; 3]; tile.samples.len()];
        for LookShare { colouring, scale, share } in self.blends(frame, between, 0.0) {
            let painter = Painter::new(&colouring, &scale, end.size, end.view.flip);
            painter.add(&tile.samples, &tile.details, share as f32, &mut pixels);
        }
        let lumas = pixels.iter().map(|pixel| f64::from(luma_of(pixel.map(srgb::encode))));
        255.0 * lumas.sum::<f64>() / pixels.len() as f64
    }

    /// Covers the `leaps` with dissolves. None passes a fit at which
    /// the camera rests, which keeps its own colours.
    fn dissolves(&self, leaps: &[usize]) -> Vec<[usize; 2]> {
        let mut travelled = vec![0.0];
        for to in 1..self.frames.len() {
            travelled.push(travelled[to - 1] + self.pose_of(to).distance(&self.pose_of(to - 1)));
        }
        let is_near_leap = |from: &usize| {
            let is_behind =
                |&leap: &usize| travelled[leap + 1] + DISSOLVE_MARGIN <= travelled[*from];
            let next = leaps.get(leaps.partition_point(is_behind));
            next.is_some_and(|&leap| travelled[leap] - DISSOLVE_MARGIN < travelled[from + 1])
        };
        let goes_on = |from: &usize, next: &usize| {
            from + 1 == *next && self.pose_of(*next) != self.dive.pose(self.frames[*next] + 1)
        };
        let mut dissolves = Vec::new();
        for run in Vec::from_iter((0..self.frames.len() - 1).filter(is_near_leap)).chunk_by(goes_on)
        {
            let length = travelled[run[run.len() - 1] + 1] - travelled[run[0]];
            let count = ((length / DISSOLVE_DOUBLINGS).round() as usize).clamp(1, run.len());
            let fit = |piece: usize| run[0] + run.len() * piece / count;
            dissolves.extend((0..count).map(|piece| [fit(piece), fit(piece + 1)]));
        }
        dissolves
    }
}

/// The frames to fit: the first, the last, any where
/// the camera comes to rest, and enough between them.
fn fitted_frames(dive: &Dive) -> Vec<u32> {
    let mut frames = vec![0];
    let mut fitted = dive.pose(0);
    let mut is_movable = false;
    for frame in 1..dive.frames() {
        let pose = dive.pose(frame);
        let distance = pose.distance(&fitted);
        let rests = distance > 0.0 && (frame + 1 == dive.frames() || pose == dive.pose(frame + 1));
        if rests && is_movable && distance < FIT_SPACING / 2.0 {
            // So short a glide would be hurried.
            frames.pop();
        }
        if rests || distance >= FIT_SPACING {
            frames.push(frame);
            fitted = pose;
            is_movable = !rests;
        }
    }
    frames
}
