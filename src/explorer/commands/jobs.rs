//! Starts background work, and reports how it ended.

use crate::control::Control;
use crate::error::{Error, Result};
use crate::explorer::jobs::{Found, Job, Outcome};
use crate::explorer::keys::Panel;
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::wording::{capitalised, count, magnitude};
use crate::export::{Still, Video};
use crate::formats::Location;
use crate::orbit::minibrot::{self, Search};
use crate::render::Hardware;
use crate::view::View;

/// The radii around the cursor that are searched in turn, in half-heights.
const SEARCH_RADII: [f64; 2] = [0.025, 0.12];

impl Session {
    /// With a `share`, goes that much of the way there as soon as it is found.
    pub fn find_minibrot(&mut self, at: Place, share: Option<f64>) {
        self.navigator.halt();
        let (from, iterations) = (self.view().clone(), self.iterations().unwrap_or_default());
        self.search(from, at, iterations, share);
    }

    fn search(&mut self, from: View, at: Place, iterations: u64, share: Option<f64>) {
        let fraction = share.unwrap_or(1.0);
        let job = Job::spawn(&self.wake, move |control| {
            for radius in SEARCH_RADII.map(|radius| from.half_height() * radius) {
                let search = Search {
                    view: &from,
                    offset: from.offset(at.right, at.up),
                    radius,
                    max_period: minibrot::period_limit(iterations),
                    fraction,
                    checkpoints: minibrot::checkpoint_folder(),
                };
                if let Some(minibrot) = search.run(control)? {
                    return Ok(Some(Found { minibrot, from, at, iterations }));
                }
            }
            Ok(None)
        });
        self.jobs.search = Some((job, share));
    }

    pub fn approach(&mut self, found: &Found, share: f64) {
        let jump = found.minibrot.jump(&found.from, share, found.iterations);
        let iterations = self.navigator.stop().iterations.map(|_| jump.iterations);
        let (period, zoom) = (count(found.minibrot.period), magnitude(jump.view.zoom.to_wide()));
        let way = if share < 1.0 { "On the way to" } else { "At" };
        self.notices.say(format!("{way} a minibrot of period {period}, at zoom {zoom}"));
        self.jump(Location { view: jump.view, iterations, colouring: None });
        self.panel.take_if(|panel| *panel == Panel::Minibrot);
    }

    pub fn verify(&mut self) {
        let shown = self.shown_samples.clone();
        self.jobs.verification = Some(Job::spawn(&self.wake, move |control| {
            let (frame, verdict) = shown.verify(control)?;
            // The user may have moved on by now.
            let zoom = magnitude(frame.view.zoom.to_wide());
            Ok((format!("At zoom {zoom}, verification {verdict}"), verdict.passed()))
        }));
    }

    pub fn export(&mut self, still: Still) -> Result<()> {
        still.check()?;
        self.start_export(move |hardware, control| {
            let done = format!("Exported {}", still.output.display());
            Ok(match still.export(hardware, control)?.verdict {
                Some(verdict) => (format!("{done}. Verification {verdict}"), verdict.passed()),
                None => (done, true),
            })
        })
    }

    pub fn export_video(&mut self, video: Video) -> Result<()> {
        video.check()?;
        self.start_export(move |hardware, control| {
            let frames = count(video.export(hardware, control)?.frames.into());
            Ok((format!("Exported {frames} frames as {}", video.output.display()), true))
        })
    }

    /// The job has its own copy of everything, so nothing done in the window can alter it.
    fn start_export(
        &mut self,
        work: impl FnOnce(&Hardware, &Control) -> Result<Outcome> + Send + 'static,
    ) -> Result<()> {
        if self.jobs.export.is_some() {
            return Err(Error::Input("another export is still running".into()));
        }
        let hardware = self.hardware.clone();
        self.jobs.export = Some(Job::spawn(&self.wake, move |control| work(&hardware, control)));
        Ok(())
    }

    pub(in crate::explorer) fn collect_finished_work(&mut self) {
        let endings = [
            (&mut self.jobs.verification, "Verification stopped"),
            (&mut self.jobs.export, "Export stopped. The same export will resume it"),
        ];
        for (slot, stopped) in endings {
            let Some(job) = slot else { continue };
            let outcome = job.outcome();
            // What a stopped job says about resuming is meant for the command line.
            if !job.control.is_cancelled() {
                job.control.take_notices().into_iter().for_each(|it| self.notices.warn(it));
            }
            match outcome {
                None => continue,
                Some(Ok((text, true))) => self.notices.announce(text),
                Some(Ok((text, false))) => self.notices.warn(text),
                Some(Err(Error::Cancelled)) => self.notices.say(stopped),
                Some(Err(error)) => self.notices.warn(error),
            }
            *slot = None;
        }
        let search = self.jobs.search.as_ref();
        for notice in search.iter().flat_map(|(job, _)| job.control.take_notices()) {
            self.notices.say(capitalised(&notice));
        }
        let Some((outcome, share)) = search.and_then(|(job, share)| Some((job.outcome()?, *share)))
        else {
            return;
        };
        self.jobs.search = None;
        match (outcome, share) {
            // A jump would be a surprise after the user has moved on.
            (Ok(Some(found)), Some(share)) if found.from == *self.view() => {
                self.approach(&found, share);
            }
            // The panel offers the whole way, for which a morph's nucleus has too few digits.
            (Ok(Some(found)), Some(_)) => self.search(found.from, found.at, found.iterations, None),
            (Ok(Some(found)), None) => {
                self.jobs.found = Some(found);
                self.open_panel(Panel::Minibrot);
            }
            (Ok(None), _) => self.notices.say("No minibrot was found near the cursor"),
            (Err(Error::Cancelled), _) => self.notices.say("Search stopped"),
            (Err(error), _) => self.notices.warn(error),
        }
    }
}
