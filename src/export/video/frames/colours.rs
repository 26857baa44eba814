//! How a video's colours follow its counts.
//!
//! The colour scale is fitted at a few frames in each doubling, and glides between them, so that
//! a frame has nearly the colours of a still.
//! Where the scale leaps, as when a terrace of low counts leaves the picture, a glide would race
//! through the palette and flash. There the picture dissolves from one fit to a later one instead.

use super::matte::matte;
use crate::colour::{Colouring, Painter, Scale, srgb};
use crate::control::Control;
use crate::engine::Tile;
use crate::error::Result;
use crate::export::video::direction::{Dive, Pose, smoothstep};
use crate::export::video::map::Survey;
use crate::export::video::pixels::luma_of;
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// The scale is fitted at frames that are this many doublings apart.
const FIT_SPACING: f64 = 0.25;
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
    /// Whether it is the look that a fade leads to.
    pub is_next: bool,
}

/// What a frame is painted with.
pub struct Blend {
    /// One look at one scale, or up to two at two.
    pub looks: Vec<LookShare>,
    /// In a fade, how far that has come and the scale that its [`matte`] is painted at.
    fade: Option<(f64, Scale)>,
}

impl Blend {
    /// The painters for frames of `size`, each with its [shares](super::Geometry::shares).
    pub fn painters(&self, size: Size, flip: bool) -> Vec<(Painter, [f32; 2])> {
        let painter =
            |colouring: &Colouring, scale: &Scale| Painter::new(colouring, scale, size, flip);
        let matte =
            self.fade.iter().map(|(share, scale)| (painter(&matte(*share), scale), [0.0; 2]));
        let looks = self.looks.iter().map(|look| {
            let share = look.share as f32;
            let shares = match (&self.fade, look.is_next) {
                (None, _) => [share; 2],
                (_, false) => [share, 0.0],
                (_, true) => [0.0, share],
            };
            (painter(&look.colouring, &look.scale), shares)
        });
        matte.chain(looks).collect()
    }

    /// The look that the frame has most of.
    pub fn main_look(&self) -> &Colouring {
        let shows_next = self.fade.as_ref().is_some_and(|(share, _)| *share > 0.5);
        &self.looks[if shows_next { self.looks.len() - 1 } else { 0 }].colouring
    }
}

impl Fitter {
    /// Its plan is still to be [made](Self::make_plan) or given.
    pub fn new(dive: Dive, looks: Vec<Colouring>, survey: Arc<Survey>) -> Self {
        let frames = fitted_frames(&dive);
        let plan = ColourPlan::default();
        Self { dive, survey, plan, looks, frames, known: Vec::new() }
    }

    pub fn make_plan(&mut self, fps: f64, control: &Control) -> Result<()> {
        let known = self.frames.len().min(MAX_KNOWN);
        let mut scales = Vec::new();
        for first in (0..known).step_by(AT_ONCE) {
            control.report("colours", first as f64 / known as f64 / 2.0);
            scales.extend(self.scales(first..known.min(first + AT_ONCE), control)?);
        }
        self.known = scales;
        let _ = fps;
        self.plan.dissolves = self.dissolves(&self.leaps(control)?);
        Ok(())
    }

    /// Finds the two fits around a frame. `fits` is a cache, which is refilled if it lacks them.
    pub fn between(&self, frame: u32, fits: &mut Fits, control: &Control) -> Result<Between> {
        let [from, to] = self.fits_around(frame);
        let count = self.frames.len();
        if from < fits.first || to >= fits.first + fits.scales.len() {
            // A preview may want only the one frame.
            let ahead = if fits.scales.is_empty() { 0 } else { AT_ONCE };
            let scales = self.scales(from..count.min(from + ahead).max(to + 1), control)?;
            *fits = Fits { first: from, scales };
        }
        let scales = [from, to].map(|number| fits.scales[number - fits.first].clone());
        Ok(Between { fits: [from, to], scales })
    }

    pub fn blend(&self, frame: u32, between: &Between) -> Blend {
        let pose = self.dive.pose(frame);
        let Between { fits, scales } = between;
        let [behind, ahead] = fits.map(|number| pose.distance(&self.pose_of(number)));
        let share =
            if behind > 0.0 && fits[0] != fits[1] { behind / (behind + ahead) } else { 0.0 };
        let glided = match scales {
            [Some(from), Some(to)] if share > 0.0 => from.glide(to, share),
            [from, to] => from.as_ref().or(to.as_ref()).cloned().unwrap_or_default(),
        };
        // A stage is a scale with its share of the picture.
        let stages = match scales {
            [Some(from), Some(to)]
                if share > 0.0 && self.plan.dissolves.binary_search(fits).is_ok() =>
            {
                vec![(from, 1.0 - smoothstep(share)), (to, smoothstep(share))]
            }
            _ => vec![(&glided, 1.0)],
        };
        let adjustment = self.dive.adjustment(frame);
        let (present, fade) = self.dive.looks(frame);
        let mut looks = Vec::new();
        for look in std::iter::once(present).chain(fade.map(|(next, _)| next)) {
            looks.extend(stages.iter().map(|&(scale, share)| LookShare {
                colouring: adjustment.applied_to(&self.looks[look]),
                scale: scale.clone(),
                share,
                is_next: look != present,
            }));
        }
        Blend { looks, fade: fade.map(|(_, share)| (share, glided)) }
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
                let flashes = (lumas[at] - lumas[at - 1]).abs()
                    > knob("MAX_LUMA_STEP", MAX_LUMA_STEP) * steps;
                leaps.extend(flashes.then_some(frames[at - 1].1.fits[0]));
            }
        }
        Ok(leaps)
    }

    fn mean_luma(&self, frame: u32, between: &Between, tile: &Tile) -> f64 {
        let end = self.dive.end();
        let mut pixels = vec![[0.0; 3]; tile.samples.len()];
        let Blend { looks, fade } = self.blend(frame, between);
        let next_share = fade.map_or(0.0, |(share, _)| share);
        for LookShare { colouring, scale, share, is_next } in looks {
            let share = share * if is_next { next_share } else { 1.0 - next_share };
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
            let is_behind = |&leap: &usize| {
                travelled[leap + 1] + knob("DISSOLVE_MARGIN", DISSOLVE_MARGIN) <= travelled[*from]
            };
            let next = leaps.get(leaps.partition_point(is_behind));
            next.is_some_and(|&leap| {
                travelled[leap] - knob("DISSOLVE_MARGIN", DISSOLVE_MARGIN) < travelled[from + 1]
            })
        };
        let goes_on = |from: &usize, next: &usize| {
            from + 1 == *next && self.pose_of(*next) != self.dive.pose(self.frames[*next] + 1)
        };
        let mut dissolves = Vec::new();
        for run in Vec::from_iter((0..self.frames.len() - 1).filter(is_near_leap)).chunk_by(goes_on)
        {
            let length = travelled[run[run.len() - 1] + 1] - travelled[run[0]];
            let count = ((length / knob("DISSOLVE_DOUBLINGS", DISSOLVE_DOUBLINGS)).round()
                as usize)
                .clamp(1, run.len());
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
        if rests && is_movable && distance < knob("FIT_SPACING", FIT_SPACING) / 2.0 {
            // So short a glide would be hurried.
            frames.pop();
        }
        if rests || distance >= knob("FIT_SPACING", FIT_SPACING) {
            frames.push(frame);
            fitted = pose;
            is_movable = !rests;
        }
    }
    frames
}

fn knob(name: &str, usual: f64) -> f64 {
    std::env::var(name).map_or(usual, |it| it.parse().unwrap())
}
