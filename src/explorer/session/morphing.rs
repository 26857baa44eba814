//! Finding minibrots, previewing morphs and carrying them out, and Discover.

use super::Session;
use crate::discover::{MAX_MORPHS, Recipe, Step};
use crate::error::{Error, Result, WindowError};
use crate::explorer::keys::{Command, Panel};
use crate::explorer::morphing::{ChainLink, Finder, Found, Landing, SearchResult};
use crate::explorer::morphing::{Marks, MorphChain, Origin};
use crate::explorer::navigation::Cursor;
use crate::explorer::wording::{count, magnitude};
use crate::library::Arrival;
use crate::orbit::minibrot::DOUBLING;
use crate::render::limit;

impl Session {
    pub(super) fn find_minibrot(&mut self) {
        let place = self.focus();
        self.search(|finder, origin| finder.find(place, origin));
    }

    pub(super) fn approach(&mut self, fraction: f64) {
        self.search(|finder, origin| finder.approach(fraction, origin));
        self.workspace.close(Panel::Minibrot);
    }

    /// Goes halfway to the minibrot that is on offer, or else to the one at the cursor.
    pub(super) fn morph(&mut self) {
        let place = self.focus();
        match self.workspace.is_open(Panel::Minibrot) {
            true => self.approach(DOUBLING),
            false => self.search(|finder, origin| finder.morph(place, origin)),
        }
    }

    pub(super) fn keep_morph(&mut self) {
        if self.preview.kept().len() == MAX_MORPHS {
            return self.notices.say(format!("A preview holds at most {MAX_MORPHS} morphs"));
        }
        self.navigator.halt();
        self.preview.keep(self.focus(), self.navigator.view());
    }

    /// The preview stays until the first morph has landed, so a search that fails loses nothing.
    pub(super) fn carry_out_morphs(&mut self) {
        let shown = self.navigator.shown();
        let at_cursor = MorphChain::new(shown.clone(), self.previewed_morphs());
        let chain = self.preview.chain().cloned().unwrap_or(at_cursor);
        if chain.places.is_empty() {
            let key = self.key(Command::KeepMorph);
            return self
                .notices
                .say(format!("No morph is in preview. {key} adds one at the cursor"));
        }
        let mut lens = self.preview.lens();
        lens.middle = chain.unmoved(lens.middle, &shown);
        self.search(|finder, origin| finder.start_chain(chain, lens, origin));
    }

    pub(super) fn preview_recipe(&mut self, recipe: Recipe) {
        self.search(|finder, origin| finder.lay_out(recipe, origin));
    }

    pub(super) fn save_recipe(&mut self, name: &str) -> Result<()> {
        let chain = self.preview.latest_chain().ok_or(WindowError::NoMorphs)?.clone();
        self.library.save_recipe(name, chain.view, chain.places, &self.workers)
    }

    /// Marks the minibrots in view, or puts the cursor on the next mark.
    pub(super) fn step_mark(&mut self, is_forward: bool) {
        self.navigator.halt();
        self.preview.follow(&self.navigator);
        let mut marks = self.preview.marks();
        if marks.is_empty() && self.preview.marking().is_none() {
            return self.start_marking();
        }
        if !is_forward {
            marks.reverse();
        }
        let last = marks.iter().position(|mark| Some(mark.place) == self.cursor.place());
        let Some(mark) = marks.get(last.map_or(0, |last| (last + 1) % marks.len())) else { return };
        self.cursor = Cursor::Keyed(mark.place);
        if self.preview.kept().is_empty() {
            let period = count(mark.period);
            let zoom = magnitude(mark.zoom);
            self.notices.say(format!("Period {period}, filling the view at zoom {zoom}"));
        }
    }

    pub(super) fn discover(&mut self) {
        let depth = self.settings().discover_depth;
        self.search(|finder, origin| finder.discover(depth, origin));
    }

    pub(super) fn collect_findings(&mut self) {
        match self.preview.collect_marks(&mut self.notices) {
            None | Some(Err(Error::Cancelled)) => {}
            Some(Err(error)) => self.notices.warn(error),
            Some(Ok(())) => self.notices.say(match self.preview.marks().len() {
                0 => "No minibrot was found in view".into(),
                _ => format!("{} steps through the marked minibrots", self.key(Command::Mark(1))),
            }),
        }
        match self.finder.collect(&mut self.notices) {
            None => {}
            Some(Err(Error::Cancelled)) => self.notices.say("Search stopped"),
            Some(Err(error)) => self.notices.warn(error),
            Some(Ok(SearchResult::Nothing)) => {
                self.notices.say("No minibrot was found near that place")
            }
            Some(Ok(SearchResult::Offer(found))) => self.offer(found),
            // A jump would be a surprise after the user has moved on.
            Some(Ok(SearchResult::Landing(landing))) if landing.asked_in != *self.view() => {
                self.notices.say("The view has moved since, so the jump waits for you");
                self.offer(landing.found);
            }
            Some(Ok(SearchResult::Landing(landing))) => self.land(*landing),
            Some(Ok(SearchResult::Discovery { steps, seed })) => self.arrive(steps, seed),
            Some(Ok(SearchResult::Chain(chain))) => self.preview.set_chain(chain),
        }
    }

    fn start_marking(&mut self) {
        let Some(limit) = self.iterations() else {
            return self.notices.say("The automatic limit is still being chosen");
        };
        let shown = self.drawing.shown_samples().clone();
        let marks = Marks::start(self.frame(), self.layout().reach(), limit, shown, &self.workers);
        self.preview.set_marks(marks);
    }

    /// Brings the view to rest, and starts a search from there.
    fn search(&mut self, start: impl FnOnce(&mut Finder, Origin<'_>)) {
        self.navigator.halt();
        self.preview.stop_marking();
        let view = self.view().clone();
        let iterations = self.iterations().unwrap_or_default();
        start(&mut self.finder, Origin { view, iterations, workers: &self.workers });
    }

    fn offer(&mut self, found: Found) {
        self.finder.set_offer(found);
        self.open_panel(Panel::Minibrot);
    }

    fn land(&mut self, Landing { minibrot, found, fraction, link, .. }: Landing) {
        let mut view = minibrot.view(found.located.view(), fraction);
        if let Some(ChainLink { chain, lens, index }) = &link {
            view = found.located.morphed_view(&minibrot);
            if index + 1 == chain.places.len() {
                view = lens.applied_to(view);
            }
            self.preview.clear();
            self.preview.set_carried_out(chain.clone());
        }
        let period = count(minibrot.period);
        let zoom = magnitude(view.zoom.to_float_exp());
        let (arrival, news) = match fraction < 1.0 {
            true => (Arrival::Morph, format!("Morphed around period {period}, to zoom {zoom}")),
            false => (Arrival::Jump, format!("At the minibrot of period {period}, at zoom {zoom}")),
        };
        self.notices.say(news);
        let raised = |present| limit::after_morph(present, minibrot.period, fraction);
        let iterations = self.fixed_limit().map(raised);
        self.leap(|navigator| navigator.land(view, iterations, arrival, Some(minibrot.period)));
        if let Some(link) = link {
            let next = ChainLink { index: link.index + 1, ..link };
            self.search(|finder, origin| finder.follow_chain(origin.view.clone(), next, origin));
        }
    }

    /// Each morph on the way gets its place in the history.
    fn arrive(&mut self, steps: Vec<Step>, seed: u64) {
        for Step { view, period, .. } in steps {
            let arrival = if period.is_some() { Arrival::Morph } else { Arrival::Jump };
            self.leap(|navigator| navigator.land(view, None, arrival, period));
        }
        let zoom = magnitude(self.view().zoom.to_float_exp());
        self.notices.announce(format!("Discovered a place at zoom {zoom}, with seed {seed}"));
    }
}
