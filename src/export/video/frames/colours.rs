//! How a video's colours follow its counts.
//!
//! The colour scale is fitted at a few frames in each doubling, and glides between them, so that a
//! frame has nearly the colours of a still. Where the scale leaps, as when a terrace of low counts
//! leaves the picture, stills would flash. There the glide is made longer, and the exposure evens out
//! what is left.

use super::blend::Blend;
use super::steadying::{Forecast, steadied};
use crate::colour::{Colouring, Scale};
use crate::control::Control;
use crate::engine::Tile;
use crate::error::Result;
use crate::export::video::direction::{Adjustment, Dive, Pose};
use crate::export::video::flashes::Flashes;
use crate::export::video::map::Survey;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// The scale is fitted at frames that are this many doublings apart.
const FIT_SPACING: f64 = 0.125;
/// A glide of so many frames can flash. A shorter one has no frame between its fits.
const QUICK_GLIDES: Range<u32> = 2..20;
/// A glide across a leap begins and ends so many fits away from it.
const LEAP_MARGIN: usize = 1;
/// The mean luma may change by so many levels in a frame, or in this many doublings.
const MAX_LUMA_STEP: f64 = 4.5;
const STEP_DOUBLINGS: f64 = 0.05;
/// The luma is forecast for frames that are at least this many doublings apart.
const FORECAST_SPACING: f64 = 0.02;
/// Frames that are further apart than this show no motion for a flash to spoil.
const MAX_STEADIED_STEP: f64 = 0.25;
/// The exposure changes by at most this many stops.
const MAX_STOPS: f64 = 1.5;
/// So many fits or forecasts are made together, since one is too small to keep many cores busy.
const AT_ONCE: usize = 64;
/// At most this many fits are kept. Later ones are made again when they are needed, so that memory
/// stays flat.
const MAX_KNOWN: usize = 8192;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ColourPlan {
    /// The first and the last fit of each glide across a leap, in order.
    pub long_glides: Vec<[usize; 2]>,
    /// Frames in order, each with the stops that are added to its exposure. Those between them are
    /// interpolated.
    pub exposures: Vec<(u32, f64)>,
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
            control.report("colours", first as f64 / known as f64);
            scales.extend(self.scales(first..known.min(first + AT_ONCE), control)?);
        }
        self.known = scales;
        self.plan.long_glides = self.long_glides(control)?;
        self.plan.exposures = self.exposures(fps, control)?;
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

    /// What a frame is painted with.
    pub fn blend(&self, frame: u32, between: &Between) -> Blend {
        let own = self.dive.adjustment(frame);
        let exposure = own.exposure + self.stops_at(frame);
        self.undirected_blend(frame, between).adjusted(Adjustment { exposure, ..own })
    }

    /// The same without the user's adjustments, whose flashes are the user's to choose.
    fn undirected_blend(&self, frame: u32, Between { fits, scales }: &Between) -> Blend {
        let pose = self.dive.pose(frame);
        let [behind, ahead] = fits.map(|number| pose.distance(&self.pose_of(number)));
        let scale = match scales {
            [Some(from), Some(to)] if behind > 0.0 && fits[0] != fits[1] => {
                from.glide(to, behind / (behind + ahead))
            }
            [from, to] => from.as_ref().or(to.as_ref()).cloned().unwrap_or_default(),
        };
        let (look, fade) = self.dive.looks(frame);
        let fade = fade.map(|(next, share)| (self.looks[next].clone(), share));
        Blend { scale, look: self.looks[look].clone(), fade }
    }

    fn stops_at(&self, frame: u32) -> f64 {
        let exposures = &self.plan.exposures;
        let next = exposures.partition_point(|&(own, _)| own <= frame);
        match exposures.get(next.wrapping_sub(1)..next + 1) {
            Some(&[(begins, from), (ends, to)]) => {
                from + (to - from) * f64::from(frame - begins) / f64::from(ends - begins)
            }
            _ => 0.0,
        }
    }

    fn pose_of(&self, fit: usize) -> Pose {
        self.dive.pose(self.frames[fit])
    }

    fn fits_around(&self, frame: u32) -> [usize; 2] {
        let before = self.frames.partition_point(|&fitted| fitted <= frame) - 1;
        let long = &self.plan.long_glides;
        let long = long.get(long.partition_point(|&[_, last]| last <= before));
        let usual = [before, (before + 1).min(self.frames.len() - 1)];
        long.copied().filter(|&[first, _]| first <= before).unwrap_or(usual)
    }

    fn scales(&self, fits: Range<usize>, control: &Control) -> Result<Vec<Option<Scale>>> {
        if let Some(known) = self.known.get(fits.clone()) {
            return Ok(known.to_vec());
        }
        let poses = Vec::from_iter(fits.map(|fit| self.pose_of(fit)));
        let end = self.dive.end();
        self.survey.probe(end, &poses, control, |_, tile| Scale::fit(tile, end.size))
    }

    /// Has `read` look at each of the `frames` by its index among them, as the survey forecasts it.
    fn forecast<T: Send>(
        &self,
        frames: &[u32],
        control: &Control,
        read: impl Fn(usize, Blend, &Tile) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut fits = Fits::default();
        let mut found = Vec::new();
        for some in frames.chunks(AT_ONCE) {
            control.report("brightness", found.len() as f64 / frames.len() as f64);
            let betweens = some.iter().map(|&frame| self.between(frame, &mut fits, control));
            let betweens = betweens.collect::<Result<Vec<_>>>()?;
            let poses = Vec::from_iter(some.iter().map(|&frame| self.dive.pose(frame)));
            let first = found.len();
            let read = |at: usize, tile: &Tile| {
                read(first + at, self.undirected_blend(some[at], &betweens[at]), tile)
            };
            found.extend(self.survey.probe(self.dive.end(), &poses, control, read)?);
        }
        Ok(found)
    }

    fn lumas(&self, frames: &[u32], control: &Control) -> Result<Vec<f64>> {
        self.forecast(frames, control, |_, blend, tile| blend.mean_luma(tile, self.dive.end()))
    }

    /// Whether the camera rests at this frame, which then keeps the colours of its still.
    fn rests_at(&self, frame: u32) -> bool {
        self.dive.is_at_rest(frame) || self.dive.pose(frame) == self.dive.pose(frame + 1)
    }

    /// A leap is where the luma swings from one fit to the next, within a few frames.
    fn long_glides(&self, control: &Control) -> Result<Vec<[usize; 2]>> {
        let is_quick =
            |to: &usize| QUICK_GLIDES.contains(&(self.frames[*to] - self.frames[to - 1]));
        if !(1..self.frames.len()).any(|to| is_quick(&to)) {
            return Ok(Vec::new());
        }
        let lumas = self.lumas(&self.frames, control)?;
        let leaps = |to: &usize| (lumas[*to] - lumas[to - 1]).abs() > Flashes::SWING;
        let moves_on = |fit: &usize| !self.rests_at(self.frames[*fit]);
        let mut glides = Vec::<[usize; 2]>::new();
        for to in (1..self.frames.len()).filter(is_quick).filter(leaps) {
            let first = to - 1 - (0..to).rev().take(LEAP_MARGIN).take_while(moves_on).count();
            let last =
                to + (to..self.frames.len() - 1).take(LEAP_MARGIN).take_while(moves_on).count();
            match glides.last_mut() {
                Some([_, end]) if *end > first && moves_on(&(to - 1)) => *end = last,
                _ => glides.push([first, last]),
            }
        }
        Ok(glides)
    }

    fn exposures(&self, fps: f64, control: &Control) -> Result<Vec<(u32, f64)>> {
        let frames = forecast_frames(&self.dive);
        let lumas = self.lumas(&frames, control)?;
        let forecast = |at: usize| Forecast {
            frame: frames[at],
            luma: lumas[at],
            allowance: self.allowance(frames[at.max(1) - 1], frames[at]),
        };
        let wanted = steadied((0..frames.len()).map(forecast).collect(), fps);
        let differs =
            |at: &usize| (wanted[*at] - lumas[*at]).abs() > 0.25 && !self.rests_at(frames[*at]);
        let changed = Vec::from_iter((0..frames.len()).filter(differs));
        let solve = |number: usize, blend: Blend, tile: &Tile| {
            let at = changed[number];
            let luma_at = |stops: f64| {
                let adjustment = Adjustment { exposure: stops, ..Adjustment::NONE };
                blend.clone().adjusted(adjustment).mean_luma(tile, self.dive.end())
            };
            stops_for(wanted[at], lumas[at], luma_at)
        };
        let changed_frames = Vec::from_iter(changed.iter().map(|&at| frames[at]));
        let mut stops = vec![0.0; frames.len()];
        for (at, found) in changed.iter().zip(self.forecast(&changed_frames, control, solve)?) {
            stops[*at] = found;
        }
        let matters =
            |at: &usize| stops[at.max(&1) - 1..stops.len().min(at + 2)].iter().any(|it| *it != 0.0);
        Ok((0..frames.len()).filter(matters).map(|at| (frames[at], stops[at])).collect())
    }

    /// How far the luma may change between two frames. A change of look is the user's to choose.
    fn allowance(&self, from: u32, to: u32) -> f64 {
        let moved = self.dive.pose(from).distance(&self.dive.pose(to));
        let [(look, before), (later_look, after)] = [from, to].map(|frame| {
            let (look, fade) = self.dive.looks(frame);
            (look, fade.map_or(0.0, |(_, share)| share))
        });
        let faded = if look == later_look { after - before } else { 1.0 - before + after };
        let steps = (moved / STEP_DOUBLINGS).max((to - from).into());
        if moved > MAX_STEADIED_STEP {
            f64::INFINITY
        } else {
            MAX_LUMA_STEP * steps + 255.0 * faded.abs()
        }
    }
}

/// The exposure that takes a frame from its `own` luma to the one `wanted`, by the secant method.
fn stops_for(wanted: f64, own: f64, luma_at: impl Fn(f64) -> f64) -> f64 {
    let held = |stops: f64| stops.clamp(-MAX_STOPS, MAX_STOPS);
    // Luma is about the 2.2th root of the light.
    let mut stops = held(2.2 * ((wanted + 1.0) / (own + 1.0)).log2());
    for _ in 0..2 {
        let reached = (luma_at(stops) - own) / (wanted - own);
        stops = held(stops / reached.max(0.25));
    }
    stops
}

/// The frames to fit: the first, the last, any where the camera comes to rest, and enough between
/// them.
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

/// The frames whose luma is forecast. A rest has its first frame and its last among them.
fn forecast_frames(dive: &Dive) -> Vec<u32> {
    let mut frames = Vec::new();
    let mut latest = dive.pose(0);
    for frame in 0..dive.frames() {
        let pose = dive.pose(frame);
        let [before, after] = [frame.max(1) - 1, (frame + 1).min(dive.frames() - 1)]
            .map(|other| pose.distance(&dive.pose(other)));
        let is_edge_of_rest = (before == 0.0) != (after == 0.0);
        let is_steadied =
            [before, after].iter().any(|step| *step > 0.0 && *step <= MAX_STEADIED_STEP);
        if is_steadied && (is_edge_of_rest || pose.distance(&latest) > FORECAST_SPACING) {
            frames.push(frame);
            latest = pose;
        }
    }
    frames
}
