//! Finds a new place at a given depth, as an artist would. It dives to a shape and morphs it, again
//! and again, and ends with a few morphs in a row. Each step is the best of some small trial pictures.
//!
//! Every choice comes from the seed and from counted work, never from a clock.

mod trial;

pub use trial::Step;

use crate::control::Control;
use crate::error::{Error, OrbitError, RenderError, Result};
use crate::numeric::FloatExp;
use crate::orbit::minibrot::{DOUBLING, Search};
use crate::render::{Hardware, limit};
use crate::view::View;
use std::ops::{Range, RangeInclusive};
use trial::Trial;

/// Of the zoom that is asked for, in decades.
pub const DEPTHS: RangeInclusive<f64> = 1.0..=5000.0;
/// A place within this factor of the wanted depth has arrived. A morph multiplies the depth by
/// about 1.5, and so seldom leaps over the range.
const NEAR_ENOUGH: f64 = 1.25;
const MORPH_GAIN: f64 = 1.5;
/// Dives before the first morph, and between later ones. Morphs alone end in the same few rings.
const FIRST_DIVES: Range<f64> = 6.0..14.0;
const LATER_DIVES: Range<f64> = 2.0..8.0;
const LAST_MORPHS: Range<f64> = 1.0..4.0;
const DIVE_DECADES: f64 = 0.9;
/// How many trials a dive or a morph chooses from, and how many places it may try for them.
const CHOICES: usize = 8;
const MAX_TRIES: usize = 24;
/// So many decades go by chance alone, or merit would lead every seed to the same antennae.
const UNCHOSEN: f64 = 3.0;
/// In half-heights.
const SEARCH_RADIUS: f64 = 0.06;
/// Where no morph can be found, this many dives in a row end the search.
const MAX_DIVES: usize = 100;

struct Walk<'a> {
    /// In decades.
    goal: f64,
    random: SplitMix64,
    hardware: &'a Hardware,
    control: Control,
}

/// Steele, Lea and Flood's generator, which no library's update can change.
struct SplitMix64(u64);

/// Refuses a depth that [`discover`] would refuse.
pub fn depth_of(zoom: FloatExp) -> Result<f64> {
    // 1e5000 is read a little above or below its value.
    let depth = (zoom.log10() * 1e6).round() / 1e6;
    let (min, max) = DEPTHS.into_inner();
    let fault = || RenderError::DiscoveryOutOfRange { min, max }.into();
    (zoom > FloatExp::ZERO && DEPTHS.contains(&depth)).then_some(depth).ok_or_else(fault)
}

/// The morphs on the way from a view, and last of all the new place.
pub fn discover(
    from: &View,
    zoom: FloatExp,
    seed: u64,
    hardware: &Hardware,
    control: &Control,
) -> Result<Vec<Step>> {
    from.check_mandelbrot("discovering a place")?;
    let goal = depth_of(zoom)?;
    let random = SplitMix64(seed);
    let mut walk = Walk { goal, random, hardware, control: control.part() };
    let last_morphs = walk.random.within(LAST_MORPHS).floor();
    control.report("finding the set's edge", 0.0);
    let mut here = walk.start(from)?;
    let mut way = Vec::new();
    let mut dives = 0;
    let mut wanted_dives = (walk.random.within(FIRST_DIVES) - here.depth()).max(0.0) as usize;
    while dives < MAX_DIVES {
        control.report("morphing", (here.depth() / goal).clamp(0.0, 1.0));
        let is_last_chance = (here.depth() + DIVE_DECADES) * NEAR_ENOUGH >= goal;
        let is_ripe = dives >= wanted_dives || is_last_chance;
        let morphed = if is_ripe { walk.best(&here, Walk::morph)? } else { None };
        dives = if morphed.is_some() { 0 } else { dives + 1 };
        if let Some(morphed) = &morphed {
            let morphs_left = (goal / morphed.depth()).log(MORPH_GAIN).round();
            let is_last_run = morphs_left < last_morphs;
            wanted_dives = if is_last_run { 0 } else { walk.random.within(LATER_DIVES) as usize };
        }
        let next = morphed.map_or_else(|| walk.best(&here, Walk::dive), |it| Ok(Some(it)))?;
        let Some(next) = next else { break };
        here = next;
        let has_arrived = here.depth() * NEAR_ENOUGH >= goal;
        if has_arrived || here.step.period.is_some() {
            way.push(here.step.clone());
        }
        if has_arrived {
            return Ok(way);
        }
    }
    Err(RenderError::DeadEnd.into())
}

impl Walk<'_> {
    /// Zooms out as far as leaves room for a morph, and on until the set's edge is in sight.
    fn start(&self, from: &View) -> Result<Trial> {
        let mut depth = from.zoom.to_float_exp().log10();
        if depth * NEAR_ENOUGH >= self.goal {
            depth = self.goal / MORPH_GAIN;
        }
        let mut retreat = DIVE_DECADES;
        while depth > 0.0 {
            let trial = self.trial(from.with_zoom(power_of_ten(depth)), None, None)?;
            if trial.has_edge() {
                return Ok(trial);
            }
            depth -= retreat;
            retreat *= 2.0;
        }
        self.trial(View::home(), Some(limit::after_trial(0)), None)
    }

    fn best(
        &mut self,
        here: &Trial,
        step: fn(&Self, &Trial, [f64; 2]) -> Result<Option<Trial>>,
    ) -> Result<Option<Trial>> {
        let mut trials = Vec::new();
        let choices = if here.depth() < UNCHOSEN { 1 } else { CHOICES };
        for _ in 0..MAX_TRIES {
            let place = here.on_edge(self.random.share());
            trials.extend(step(self, here, place)?.filter(Trial::has_edge));
            if trials.len() == choices {
                break;
            }
        }
        let merit = |trial: &Trial| trial.merit(here);
        Ok(trials.into_iter().max_by(|one, other| merit(one).total_cmp(&merit(other))))
    }

    fn dive(&self, here: &Trial, [right, up]: [f64; 2]) -> Result<Option<Trial>> {
        let view = &here.step.view;
        let depth = (here.depth() + DIVE_DECADES).min(self.goal);
        let deeper = view.with_zoom(power_of_ten(depth)).moved(view.offset(right, up));
        self.trial(deeper, Some(here.step.iterations), None).map(Some)
    }

    fn morph(&self, here: &Trial, [right, up]: [f64; 2]) -> Result<Option<Trial>> {
        let Step { view, iterations, .. } = &here.step;
        let search = Search {
            view,
            offset: view.offset(right, up),
            radius: view.half_height() * SEARCH_RADIUS,
            max_period: *iterations,
            fraction: DOUBLING,
        };
        let gains = here.depth() + 2.0 * DIVE_DECADES..=self.goal * NEAR_ENOUGH;
        let root = search.locate(&self.control)?;
        let Some(root) = root.filter(|root| gains.contains(&root.zoom(view, DOUBLING).log10()))
        else {
            return Ok(None);
        };
        let minibrot = match search.refine(root, &self.control) {
            // Another place will do as well as one whose nucleus cannot be refined.
            Err(Error::Orbit(OrbitError::NucleusDiverged)) => return Ok(None),
            minibrot => minibrot?,
        };
        let iterations = limit::after_morph(*iterations, root.period, DOUBLING);
        self.trial(minibrot.view(view, DOUBLING), Some(iterations), Some(root.period)).map(Some)
    }

    fn trial(&self, view: View, iterations: Option<u64>, period: Option<u64>) -> Result<Trial> {
        Trial::render(view, iterations, period, self.hardware, &self.control)
    }
}

impl SplitMix64 {
    fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + self.share() * (range.end - range.start)
    }

    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
}

pub fn power_of_ten(exponent: f64) -> FloatExp {
    FloatExp::from_log2(exponent * std::f64::consts::LOG2_10)
}
