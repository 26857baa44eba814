//! Finding minibrots, previewing morphs and carrying them out, and Discover.

use crate::control::Control;
use crate::discover::{self, Step, power_of_ten};
use crate::error::{Error, Result};
use crate::explorer::canvas::MAX_MORPHS;
use crate::explorer::jobs::{Finding, Job, Way};
use crate::explorer::keys::{Action, Panel};
use crate::explorer::morphing::{self, Found, Morphing};
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::wording::{count, magnitude};
use crate::library::{Arrival, timestamp};
use crate::orbit::minibrot::{DOUBLING, Minibrot};
use crate::view::View;

/// Discover goes at least this many times as deep as the view, so that there is room for a morph.
const DISCOVERY_DEEPENING: f64 = 1.6;
/// Few enough to type.
const SEEDS: u64 = 100_000;

impl Session {
    /// Opens the offer.
    pub fn find_minibrot(&mut self, at: Place) {
        let (view, iterations) = self.rest_for_search();
        self.search("Finding a minibrot".into(), move |control| {
            Ok(Found::near(view, at, iterations, control)?.map_or(Finding::Nothing, Finding::Offer))
        });
    }

    /// Goes this `share` of the way, once the nucleus has the digits for it.
    pub fn approach(&mut self, found: Found, share: f64) {
        let way = Way { from: self.rest_for_search().0, share, preview: None };
        let name = format!("Going to period {}", count(found.root.period));
        self.search(name, move |control| {
            Ok(Finding::Landing(found.refine(share, control)?, found, way))
        });
        self.panel.take_if(|panel| *panel == Panel::Minibrot);
    }

    /// `preview` has the chain that this morph belongs to, and its own place in that.
    pub fn morph(&mut self, at: Place, preview: Option<(Vec<Place>, usize)>) {
        let name = match &preview {
            Some((chain, index)) => format!("Morph {} of {}", index + 1, chain.len()),
            None => "Morphing".into(),
        };
        let (from, iterations) = self.rest_for_search();
        self.search(name, move |control| {
            let Some(found) = Found::near(from.clone(), at, iterations, control)? else {
                return Ok(Finding::Nothing);
            };
            let way = Way { from, share: DOUBLING, preview };
            Ok(Finding::Landing(found.refine(DOUBLING, control)?, found, way))
        });
    }

    /// What the picture shows: the kept morphs, and the one at the cursor while its key is down.
    pub fn previewed_morphs(&self) -> Vec<Place> {
        let kept = self.morphing.kept.iter().copied();
        kept.chain(self.is_previewing.then(|| self.focus())).take(MAX_MORPHS).collect()
    }

    pub fn keep_morph(&mut self) {
        if self.morphing.kept.len() == MAX_MORPHS {
            return self.notices.say(format!("A preview holds at most {MAX_MORPHS} morphs"));
        }
        let at = self.focus();
        self.morphing_here().kept.push(at);
    }

    pub(super) fn carry_out_morphs(&mut self) {
        let kept = std::mem::take(&mut self.morphing.kept);
        let chain = if kept.is_empty() { self.previewed_morphs() } else { kept };
        match chain.first() {
            Some(&first) => self.morph(first, Some((chain, 0))),
            None => {
                let key = self.key(Action::KeepMorph);
                self.notices.say(format!("No morph is in preview. {key} adds one at the cursor"));
            }
        }
    }

    /// Marks the minibrots in view, or puts the cursor on the next mark.
    pub(super) fn step_mark(&mut self, forward: bool) {
        let mut marks = self.morphing_here().marks();
        if marks.is_empty() && self.jobs.marking.is_none() {
            return self.start_marking();
        }
        if !forward {
            marks.reverse();
        }
        let last = marks.iter().position(|mark| Some(mark.place) == self.cursor);
        let Some(mark) = marks.get(last.map_or(0, |last| (last + 1) % marks.len())) else { return };
        (self.cursor, self.is_cursor_keyed) = (Some(mark.place), true);
        if self.morphing.kept.is_empty() {
            let (period, zoom) = (count(mark.period), magnitude(mark.zoom));
            self.notices.say(format!("Period {period}, filling the view at zoom {zoom}"));
        }
    }

    fn start_marking(&mut self) {
        let Some(limit) = self.iterations() else {
            return self.notices.say("The automatic limit is still being chosen");
        };
        let (view, reach) = (self.view().clone(), self.layout.reach());
        let (sender, marks) = std::sync::mpsc::channel();
        self.morphing.new_marks = Some(marks);
        let mark = move |control: &_| morphing::mark(&view, reach, limit, &sender, control);
        self.jobs.marking = Some(Job::spawn(&self.wake, mark));
    }

    pub(super) fn discover(&mut self) {
        let (from, hardware) = (self.rest_for_search().0, self.hardware.clone());
        let deeper = DISCOVERY_DEEPENING * from.zoom.to_wide().log10();
        let depth = self.settings.discover_depth.max(deeper).min(*discover::DEPTHS.end()).round();
        let seed = timestamp() % SEEDS;
        self.search(format!("Discovering near 1e{depth}"), move |control| {
            let way = discover::discover(&from, power_of_ten(depth), seed, &hardware, control)?;
            Ok(Finding::Discovery(way, seed))
        });
    }

    pub(super) fn collect_findings(&mut self) {
        let marked = Job::collect(&mut self.jobs.marking, &mut self.notices);
        self.morphing.collect_marks();
        match marked {
            Some(Ok(())) => self.notices.say(match self.morphing.marks().len() {
                0 => "No minibrot was found in view".into(),
                _ => format!("{} steps through the marked minibrots", self.key(Action::Mark(1))),
            }),
            Some(Err(Error::Cancelled)) | None => {}
            Some(Err(error)) => self.notices.warn(error),
        }
        match Job::collect(&mut self.jobs.search, &mut self.notices) {
            None => {}
            Some(Ok(Finding::Nothing)) => self.notices.say("No minibrot was found near that place"),
            Some(Ok(Finding::Offer(found))) => self.offer(found),
            // A jump would be a surprise after the user has moved on.
            Some(Ok(Finding::Landing(_, found, way))) if way.from != *self.view() => {
                self.notices.say("The view has moved since, so the jump waits for you");
                self.offer(found);
            }
            Some(Ok(Finding::Landing(minibrot, found, way))) => self.land(&minibrot, &found, way),
            Some(Ok(Finding::Discovery(way, seed))) => self.arrive(way, seed),
            Some(Err(Error::Cancelled)) => self.notices.say("Search stopped"),
            Some(Err(error)) => self.notices.warn(error),
        }
    }

    /// Drops the preview and the marks of a view that has been left.
    pub(in crate::explorer) fn follow_view(&mut self) {
        if self.morphing.view.as_ref().is_some_and(|view| view != self.view()) {
            self.clear_morphing();
        }
    }

    pub(super) fn clear_morphing(&mut self) {
        (self.morphing, self.jobs.marking) = (Morphing::default(), None);
    }

    fn morphing_here(&mut self) -> &mut Morphing {
        self.navigator.halt();
        self.follow_view();
        self.morphing.view = Some(self.view().clone());
        &mut self.morphing
    }

    fn rest_for_search(&mut self) -> (View, u64) {
        self.navigator.halt();
        self.jobs.marking = None;
        (self.view().clone(), self.iterations().unwrap_or_default())
    }

    fn search(
        &mut self,
        name: String,
        work: impl FnOnce(&Control) -> Result<Finding> + Send + 'static,
    ) {
        (self.jobs.search, self.jobs.search_name) = (Some(Job::spawn(&self.wake, work)), name);
    }

    fn offer(&mut self, found: Found) {
        self.jobs.found = Some(found);
        self.open_panel(Panel::Minibrot);
    }

    fn land(&mut self, minibrot: &Minibrot, found: &Found, Way { share, preview, .. }: Way) {
        let (from, fixed) = (&found.disc.view, self.navigator.stop().iterations);
        let mut jump = minibrot.jump(from, share, fixed.unwrap_or_default());
        if preview.is_some() {
            jump.view.rotation = found.root.doubling_rotation(from);
        }
        let (period, zoom) = (count(minibrot.period), magnitude(jump.view.zoom.to_wide()));
        self.notices.say(match share {
            1.0 => format!("At the minibrot of period {period}, at zoom {zoom}"),
            _ => format!("Morphed around period {period}, to zoom {zoom}"),
        });
        let arrival = if share < 1.0 { Arrival::Morph } else { Arrival::Jump };
        let (iterations, period) = (fixed.and(Some(jump.iterations)), Some(minibrot.period));
        self.leap(|navigator| navigator.land(jump.view, iterations, arrival, period));
        if let Some((chain, index)) = preview
            && let Some(&next) = chain.get(index + 1)
        {
            self.morph(next, Some((chain, index + 1)));
        }
    }

    /// Each morph on the way gets its place in the history.
    fn arrive(&mut self, way: Vec<Step>, seed: u64) {
        for Step { view, period, .. } in way {
            let arrival = if period.is_some() { Arrival::Morph } else { Arrival::Jump };
            self.leap(|navigator| navigator.land(view, None, arrival, period));
        }
        let zoom = magnitude(self.view().zoom.to_wide());
        self.notices.announce(format!("Discovered a place at zoom {zoom}, with seed {seed}"));
    }
}
