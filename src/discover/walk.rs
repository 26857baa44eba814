//! Finds a new place at a given depth, as an artist would.
//!
//! A morph doubles what is in view, so it makes a shape only out of a shape. The walk therefore has
//! three parts. It goes down to a minibrot, the *host*. Beside that it finds an embedded Julia set.
//! And it morphs that set a few times, much as a recipe would.
//!
//! Every choice comes from the seed and from counted work, never from a clock.

use super::morph::{Located, SearchDisc};
use super::place::Place;
use super::random::Random;
use super::recipe::{Recipe, RecipeMorph};
use super::shape::Shape;
use super::trial::{Step, Trial};
use crate::control::Control;
use crate::error::{Error, OrbitError, RenderError, Result};
use crate::numeric::FloatExp;
use crate::orbit::minibrot::{DOUBLING, Minibrot};
use crate::orbit::{Orbit, Span};
use crate::render::{Hardware, limit};
use crate::view::{Size, View};
use std::ops::{Range, RangeInclusive};

/// Of the zoom that is asked for, in decades.
pub const DEPTHS: RangeInclusive<f64> = 1.0..=5000.0;
/// A morph multiplies the depth by about this, and so does the way from a host to its Julia set.
const MORPH_GAIN: f64 = 1.5;
/// A place within this factor of the wanted depth has arrived. A morph seldom leaps over the range.
const NEAR_ENOUGH: f64 = 1.25;
/// No step may pass the wanted depth by more than this factor.
const MAX_OVERSHOOT: f64 = 1.45;
/// How many morphs the Julia set is to get, where the depth has room for them.
const LAST_MORPHS: Range<f64> = 2.0..4.5;
/// The decades by which a Julia set lies deeper than its host's depth alone would have it.
const JULIA_DECADES: f64 = 3.0;
/// A shallower minibrot is too little smaller than its surroundings for its Julia sets to stand out.
const MIN_HOST_DEPTH: f64 = 5.0;
/// Points beside the host that escape after so many of its periods have Julia sets that hang
/// together, and are still quick to draw.
const ESCAPE_PERIODS: Range<f64> = 14.0..60.0;
/// The radii that are searched there, in half-heights. They must be small enough to miss the host.
const JULIA_SEARCH_RADII: [f64; 2] = [0.002, 0.02];
/// The half-height of a view that holds any Julia set of z² + c.
const JULIA_HALF_HEIGHT: f64 = 1.9;
/// The way down to the host is by dives, and beyond this depth by morphs, which are longer.
const MIN_MORPHING_DEPTH: f64 = 16.0;
const DIVE_DECADES: f64 = 0.9;
/// How many places are tried for one step.
const TRIES: usize = 8;
/// The radius of their discs, in half-heights.
const SEARCH_RADIUS: f64 = 0.06;
/// The orbit for a search is made for pixels of this size, which is below that of its smallest disc.
const SEARCH_PITCH: f64 = 1e-7;
/// The morphs of one walk stray from their recipe by up to so many tips. Recipes alone give too few
/// kinds of shape.
const STRAYS: Range<f64> = 0.1..0.6;
/// So many decades go by chance alone, or low periods would lead every seed to the same antennae.
const UNCHOSEN: f64 = 3.0;
/// Where nothing else is found, this many dives end the search.
const MAX_DIVES: usize = 100;

struct Walk<'a> {
    /// In decades.
    goal: f64,
    random: Random,
    /// The morphs so far.
    way: Vec<Step>,
    dives: usize,
    hardware: &'a Hardware,
    whole: &'a Control,
    control: Control,
}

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
    let mut walk = Walk {
        goal: depth_of(zoom)?,
        random: Random(seed),
        way: Vec::new(),
        dives: 0,
        hardware,
        whole: control,
        control: control.part(),
    };
    control.report("finding the set's edge", 0.0);
    let start = walk.start(from)?;
    let shaped = walk.down_to_julia_set(start)?;
    walk.morph_to_goal(shaped)?;
    Ok(walk.way)
}

pub fn power_of_ten(exponent: f64) -> FloatExp {
    FloatExp::from_log2(exponent * std::f64::consts::LOG2_10)
}

impl Walk<'_> {
    /// Zooms out as far as leaves room for a morph, and on until the set's edge is in sight.
    fn start(&self, from: &View) -> Result<Trial> {
        let trial = |view| Trial::of_unknown(view, Trial::ROUGH, self.hardware, &self.control);
        let mut depth = from.zoom.to_float_exp().log10();
        if depth * NEAR_ENOUGH >= self.goal {
            depth = self.goal / MORPH_GAIN;
        }
        let mut retreat = DIVE_DECADES;
        while depth > 0.0 {
            let trial = trial(from.with_zoom(power_of_ten(depth)))?;
            if trial.has_edge() {
                return Ok(trial);
            }
            depth -= retreat;
            retreat *= 2.0;
        }
        trial(View::home())
    }

    /// Returns an embedded Julia set or, if the depth has no room for one, the last place reached.
    fn down_to_julia_set(&mut self, mut here: Trial) -> Result<Trial> {
        let goal = self.goal;
        let host_depth =
            |morphs: f64| (goal / MORPH_GAIN.powf(morphs) - JULIA_DECADES) / MORPH_GAIN;
        let wanted = host_depth(self.random.within(LAST_MORPHS)).max(MIN_HOST_DEPTH * NEAR_ENOUGH);
        let hosts = wanted / NEAR_ENOUGH..=host_depth(1.0) * NEAR_ENOUGH;
        // The minibrots in a view are about twice as deep as it is.
        while !hosts.is_empty() && 2.0 * here.step.depth() < *hosts.end() {
            let minibrots = self.minibrots_in(&here)?;
            for host in minibrots.iter().filter(|it| hosts.contains(&it.zoom(1.0).log10())) {
                if let Some(julia_set) = self.julia_set_beside(host)? {
                    return Ok(julia_set);
                }
            }
            let morphs = here.step.depth() + 2.0 * DIVE_DECADES..=wanted * NEAR_ENOUGH / 2.0;
            let is_morphable = |minibrot: &&Located| {
                here.step.depth() > MIN_MORPHING_DEPTH
                    && morphs.contains(&minibrot.zoom(DOUBLING).log10())
            };
            let morphed = match minibrots.iter().find(is_morphable) {
                Some(minibrot) => self.morph(&here.step, minibrot)?,
                None => None,
            };
            here = match morphed {
                Some(step) => self.trial(step, Trial::ROUGH)?,
                None => self.dive(&here)?,
            };
        }
        self.trial(here.step, Trial::FINE)
    }

    /// Some minibrots on the edge, the lowest periods first, since those keep the counts low.
    fn minibrots_in(&mut self, here: &Trial) -> Result<Vec<Located>> {
        let onward = here.onward();
        let orbit = self.orbit_of(&here.step)?;
        let mut found = Vec::new();
        for _ in 0..TRIES {
            let Some(middle) = self.random.pick(&onward) else { break };
            found.extend(disc_in(&here.step, middle).locate_in(&orbit, &self.control)?);
        }
        found.sort_by_key(|located| located.root.period);
        Ok(found)
    }

    /// The view around a nucleus whose orbit escapes from the `host`'s little Julia set, and later
    /// falls back on its middle. The orbits around that one fall all over the little Julia set, so
    /// the picture there is a copy of it.
    fn julia_set_beside(&mut self, host: &Located) -> Result<Option<Trial>> {
        let Some(minibrot) = self.refined(host, 1.0)? else { return Ok(None) };
        let period = minibrot.period;
        let iterations = (period as f64 * ESCAPE_PERIODS.end) as u64;
        let step = Step { view: minibrot.view(host.view(), 1.0), iterations, period: None };
        let beside = self.trial(step, Trial::FINE)?;
        let orbit = self.orbit_of(&beside.step)?;
        let mut pixels = beside.escaped.clone();
        pixels.retain(|pixel| ESCAPE_PERIODS.contains(&(pixel.count as f64 / period as f64)));
        for _ in 0..TRIES {
            let Some(pixel) = self.random.pick(&pixels) else { break };
            let disc = |radius| SearchDisc { radius, ..disc_in(&beside.step, pixel.place) };
            let locate = |disc: SearchDisc| disc.locate_in(&orbit, &self.control);
            let middle = Located::first(JULIA_SEARCH_RADII.map(disc), locate)?;
            // A multiple of the period belongs to the host itself.
            let Some(middle) = middle.filter(|it| it.root.period % period != 0) else { continue };
            // The host's size times its slope is the scale of z in its little Julia set.
            let half_height = host.root.size * host.root.slope / middle.root.slope;
            let zoom = FloatExp::from(2.0 / JULIA_HALF_HEIGHT) / half_height;
            let Some(nucleus) = self.refined(&middle, 1.0)? else { continue };
            let view = View { centre: nucleus.nucleus, ..beside.step.view.with_zoom(zoom) };
            let iterations = limit::after_morph(nucleus.period, period, 1.0);
            let step = Step { view, iterations, period: None };
            if step.depth() < self.goal {
                return self.trial(step, Trial::FINE).map(Some);
            }
        }
        Ok(None)
    }

    /// Follows a built-in recipe loosely, and frames what comes of it.
    fn morph_to_goal(&mut self, mut trial: Trial) -> Result<()> {
        let recipes = Recipe::built_in();
        let recipe = self.random.pick(&recipes.each_ref()).expect("there are recipes");
        let stray = self.random.within(STRAYS);
        let mut here = trial.step.clone();
        let mut shape = trial.shape();
        while here.depth() * NEAR_ENOUGH < self.goal {
            // A recipe's last morphs give its shape, so those are the ones that must fit in.
            let morphs_left = (self.goal / NEAR_ENOUGH / here.depth()).log(MORPH_GAIN).ceil();
            let morph =
                recipe.morphs[recipe.morphs.len().saturating_sub(morphs_left.max(1.0) as usize)];
            let morphed = match &shape {
                Some(shape) => self.morph_shape(&here, shape, morph, stray)?,
                None => None,
            };
            if let Some((step, about)) = morphed {
                here = step;
                shape = shape.map(|shape| shape.doubled(about));
            } else {
                trial = self.dive(&self.trial(here, Trial::ROUGH)?)?;
                here = trial.step.clone();
                shape = trial.shape();
            }
        }
        if let Some(shape) = shape.filter(|_| here.period.is_some()) {
            self.way.pop();
            here.view = shape.framed(&here.view);
        }
        self.way.push(here);
        Ok(())
    }

    /// Returns the morph, and the place that it is about.
    fn morph_shape(
        &mut self,
        here: &Step,
        shape: &Shape,
        morph: RecipeMorph,
        stray: f64,
    ) -> Result<Option<(Step, Place)>> {
        let orbit = self.orbit_of(here)?;
        let depths = here.depth() + DIVE_DECADES..=self.goal * MAX_OVERSHOOT;
        for _ in 0..TRIES {
            let [along, across] =
                [morph.along, morph.across].map(|part| part + self.random.within(-stray..stray));
            let middle = RecipeMorph { along, across, ..morph }.place_on(shape);
            let located = disc_in(here, middle).locate_in(&orbit, &self.control)?;
            let is_new = |located: &Located| {
                depths.contains(&located.zoom(DOUBLING).log10())
                    && located.place().distance(Place::default()) > SEARCH_RADIUS
            };
            if let Some(located) = located.filter(is_new)
                && let Some(step) = self.morph(here, &located)?
            {
                return Ok(Some((step, located.place())));
            }
        }
        Ok(None)
    }

    fn morph(&mut self, here: &Step, located: &Located) -> Result<Option<Step>> {
        let step = self.refined(located, DOUBLING)?.map(|refined| here.morphed(located, &refined));
        self.way.extend(step.clone());
        self.whole.report("morphing", here.depth() / self.goal);
        Ok(step)
    }

    /// Zooms in on the edge, and past the first decades on its quicker half.
    fn dive(&mut self, here: &Trial) -> Result<Trial> {
        self.dives += 1;
        let view = &here.step.view;
        let deeper =
            view.with_zoom(power_of_ten((here.step.depth() + DIVE_DECADES).min(self.goal)));
        let mut onward = here.onward();
        if here.step.depth() > UNCHOSEN {
            onward.truncate(onward.len().div_ceil(2));
        }
        for _ in (0..TRIES).take_while(|_| self.dives <= MAX_DIVES) {
            let Some(Place { right, up }) = self.random.pick(&onward) else { break };
            let view = deeper.moved(view.offset(right, up));
            let step = Step { view, period: None, ..here.step };
            let trial = self.trial(step, Trial::ROUGH)?;
            if trial.has_edge() {
                return Ok(trial);
            }
        }
        Err(RenderError::DeadEnd.into())
    }

    /// Another place will do as well as one whose nucleus cannot be refined.
    fn refined(&self, located: &Located, fraction: f64) -> Result<Option<Minibrot>> {
        match located.refine(fraction, &self.control) {
            Err(Error::Orbit(OrbitError::NucleusDiverged)) => Ok(None),
            minibrot => minibrot.map(Some),
        }
    }

    fn orbit_of(&self, step: &Step) -> Result<Orbit> {
        let pitch = step.view.half_height() * SEARCH_PITCH;
        Orbit::new(&step.view.centre, pitch, Span::Through(step.iterations), &self.control)
    }

    fn trial(&self, step: Step, size: Size) -> Result<Trial> {
        Trial::render(step, size, self.hardware, &self.control)
    }
}

fn disc_in(step: &Step, middle: Place) -> SearchDisc {
    SearchDisc {
        view: step.view.clone(),
        middle,
        radius: SEARCH_RADIUS,
        max_period: step.iterations,
    }
}
