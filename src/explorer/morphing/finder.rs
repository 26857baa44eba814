//! The one search that may lead to a jump, and the minibrot that is on offer.

use super::chain::MorphChain;
use super::search::Found;
use crate::control::Control;
use crate::discover::{self, Recipe, Step, power_of_ten};
use crate::error::Result;
use crate::explorer::navigation::{Lens, Place};
use crate::explorer::notices::Notices;
use crate::explorer::wording::count;
use crate::explorer::workers::{Worker, Workers};
use crate::library::timestamp;
use crate::orbit::minibrot::{DOUBLING, Minibrot};
use crate::view::View;
use std::rc::Rc;

/// Discover goes at least this many times as deep as the view, so that there is room for a morph.
const DISCOVERY_DEEPENING: f64 = 1.6;
/// Seeds are below this, so that they are short enough to type.
const SEEDS: u64 = 100_000;

/// A new search cancels the one that runs.
#[derive(Default)]
pub struct Finder {
    job: Option<Worker<SearchResult>>,
    job_name: String,
    offer: Option<Rc<Found>>,
}

/// How a search has ended.
pub enum SearchResult {
    Nothing,
    Offer(Found),
    Landing(Box<Landing>),
    Discovery {
        steps: Vec<Step>,
        seed: u64,
    },
    /// A recipe's morphs, to be previewed.
    Chain(MorphChain),
}

/// A jump whose nucleus has all the digits that it needs.
pub struct Landing {
    pub minibrot: Minibrot,
    pub found: Found,
    /// How much of the way to go.
    pub fraction: f64,
    /// The window's view when the user asked for the jump.
    pub asked_in: View,
    pub link: Option<ChainLink>,
}

/// Which of a preview's morphs a jump carries out.
pub struct ChainLink {
    pub chain: MorphChain,
    /// How the last morph's picture is to be framed.
    pub lens: Lens,
    pub index: usize,
}

/// Where the window is when a search starts.
pub struct Origin<'a> {
    pub view: View,
    /// The iteration limit in force, or 0 if it is not known yet.
    pub iterations: u64,
    pub workers: &'a Workers,
}

impl Finder {
    /// What the search that runs is called, and its control.
    pub fn search(&self) -> Option<(&str, &Control)> {
        Some((&self.job_name, self.job.as_ref()?.control()))
    }

    pub fn offer(&self) -> Option<&Rc<Found>> {
        self.offer.as_ref()
    }

    pub fn set_offer(&mut self, found: Found) {
        self.offer = Some(Rc::new(found));
    }

    /// Looks for a minibrot to offer.
    pub fn find(&mut self, place: Place, Origin { view, iterations, workers }: Origin<'_>) {
        self.job_name = "Finding a minibrot".into();
        self.job = Some(workers.spawn(move |_, control| {
            let found = Found::near(&view, place, 1.0, iterations, control)?;
            Ok(found.map_or(SearchResult::Nothing, SearchResult::Offer))
        }));
    }

    /// Prepares a jump of this `fraction` of the way to the minibrot on offer.
    pub fn approach(&mut self, fraction: f64, Origin { view, workers, .. }: Origin<'_>) {
        let Some(found) = self.offer.as_deref().cloned() else { return };
        self.job_name = format!("Going to period {}", count(found.located.root.period));
        self.job =
            Some(workers.spawn(move |_, control| landing(found, fraction, view, None, control)));
    }

    /// Prepares a jump halfway to the minibrot near a place.
    pub fn morph(&mut self, place: Place, origin: Origin<'_>) {
        self.job_name = "Morphing".into();
        self.start_morph(origin.view.clone(), place, None, origin);
    }

    /// Prepares the first of a chain's morphs, in the view that it was kept in.
    pub fn start_chain(&mut self, chain: MorphChain, lens: Lens, origin: Origin<'_>) {
        self.follow_chain(chain.view.clone(), ChainLink { chain, lens, index: 0 }, origin);
    }

    /// Prepares a morph of a chain, if the chain is that long. Its place is one in `view`.
    pub fn follow_chain(&mut self, view: View, link: ChainLink, origin: Origin<'_>) {
        if let Some(&place) = link.chain.places.get(link.index) {
            self.job_name = format!("Morph {} of {}", link.index + 1, link.chain.places.len());
            self.start_morph(view, place, Some(link), origin);
        }
    }

    /// Looks for a new place whose zoom has about this exponent, or a higher one in a deep view.
    pub fn discover(&mut self, depth: f64, Origin { view, workers, .. }: Origin<'_>) {
        let deeper = DISCOVERY_DEEPENING * view.zoom.to_float_exp().log10();
        let depth = depth.max(deeper).min(*discover::DEPTHS.end()).round();
        let seed = timestamp() % SEEDS;
        self.job_name = format!("Discovering near 1e{depth}");
        self.job = Some(workers.spawn(move |hardware, control| {
            let steps = discover::discover(&view, power_of_ten(depth), seed, hardware, control)?;
            Ok(SearchResult::Discovery { steps, seed })
        }));
    }

    /// Works out where a recipe's morphs lie in the view.
    pub fn lay_out(&mut self, recipe: Recipe, Origin { view, workers, .. }: Origin<'_>) {
        self.job_name = format!("Measuring the shape for “{}”", recipe.name);
        self.job = Some(workers.spawn(move |hardware, control| {
            let places = recipe.places(&view, hardware, control)?;
            Ok(SearchResult::Chain(MorphChain::new(view, places)))
        }));
    }

    pub fn collect(&mut self, notices: &mut Notices) -> Option<Result<SearchResult>> {
        notices.collect(&mut self.job)
    }

    fn start_morph(
        &mut self,
        searched: View,
        place: Place,
        link: Option<ChainLink>,
        origin: Origin<'_>,
    ) {
        let Origin { view, iterations, workers } = origin;
        let magnification = link.as_ref().map_or(1.0, |link| link.chain.magnifications[link.index]);
        self.job = Some(workers.spawn(move |_, control| {
            match Found::near(&searched, place, magnification, iterations, control)? {
                Some(found) => landing(found, DOUBLING, view, link, control),
                None => Ok(SearchResult::Nothing),
            }
        }));
    }
}

fn landing(
    found: Found,
    fraction: f64,
    asked_in: View,
    link: Option<ChainLink>,
    control: &Control,
) -> Result<SearchResult> {
    let minibrot = found.located.refine(fraction, control)?;
    Ok(SearchResult::Landing(Box::new(Landing { minibrot, found, fraction, asked_in, link })))
}
