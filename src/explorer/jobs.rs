//! Work that runs in the background: finding minibrots, verifying and exporting.

use super::Wake;
use super::keys::Panel;
use super::navigation::Place;
use super::session::Session;
use super::wording::{count, magnitude};
use crate::control::{Control, Progress};
use crate::error::{Error, Result};
use crate::export::{Still, Video};
use crate::formats::Location;
use crate::orbit::minibrot::{self, Minibrot};
use crate::render::{Hardware, Renderer, verify};
use crate::view::View;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::JoinHandle;

/// The radii around the cursor that are searched in turn, in half-heights.
const SEARCH_RADII: [f64; 2] = [0.025, 0.12];
/// The share of the way to a minibrot at which the shape around it is doubled.
pub const DOUBLING: f64 = 0.5;

/// Dropping it cancels it.
pub struct Job<T> {
    pub control: Control,
    outcome: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
}

/// A minibrot, and the view from which it was found.
#[derive(Clone)]
pub struct Found {
    pub minibrot: Minibrot,
    pub from: View,
    iterations: u64,
}

/// A line for the user, and whether it is good news.
type Outcome = (String, bool);

#[derive(Default)]
pub struct Jobs {
    /// With the share of the way to go as soon as it is found.
    pub search: Option<(Job<Option<Found>>, Option<f64>)>,
    pub found: Option<Found>,
    pub verification: Option<Job<Outcome>>,
    pub export: Option<Job<Outcome>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(wake: &Wake, work: impl FnOnce(&Control) -> Result<T> + Send + 'static) -> Self {
        let (control, wake) = (Control::default(), wake.clone());
        let (own, (sender, outcome)) = (control.clone(), mpsc::channel());
        let thread = std::thread::spawn(move || {
            let _ = sender.send(work(&own));
            wake();
        });
        Self { control, outcome, thread: Some(thread) }
    }

    /// `None` while it runs.
    pub fn outcome(&self) -> Option<Result<T>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::Failed("the work crashed".into()))),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl Jobs {
    pub fn any(&self) -> bool {
        !self.running().is_empty()
    }

    /// What each is called, its progress, and the means to stop it.
    pub fn running(&self) -> Vec<(&'static str, Progress, Control)> {
        let controls = [
            ("Finding a minibrot", self.search.as_ref().map(|(job, _)| &job.control)),
            ("Verifying", self.verification.as_ref().map(|job| &job.control)),
            ("Exporting", self.export.as_ref().map(|job| &job.control)),
        ];
        let running = controls.into_iter().filter_map(|(name, control)| Some((name, control?)));
        running.map(|(name, control)| (name, control.progress(), control.clone())).collect()
    }
}

impl Drop for Jobs {
    /// Lets an export leave its checkpoint in order, and the GPU fall idle.
    fn drop(&mut self) {
        for job in self.export.iter_mut().chain(&mut self.verification) {
            job.control.cancel();
            let _ = job.thread.take().map(JoinHandle::join);
        }
    }
}

impl Session {
    /// With a `share`, goes that much of the way there as soon as it is found.
    pub fn find_minibrot(&mut self, at: Place, share: Option<f64>) {
        self.navigator.halt();
        let (from, iterations) = (self.view().clone(), self.iterations().unwrap_or_default());
        let job = Job::spawn(&self.wake, move |control| {
            let (offset, limit) =
                (from.offset(at.right, at.up), minibrot::period_limit(iterations));
            for radius in SEARCH_RADII.map(|radius| from.half_height() * radius) {
                if let Some(minibrot) = minibrot::find(&from, offset, radius, limit, control)? {
                    return Ok(Some(Found { minibrot, from, iterations }));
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
        let (request, hardware) = (self.request(), self.hardware.clone());
        self.jobs.verification = Some(Job::spawn(&self.wake, move |control| {
            let renderer = Renderer::new(&request, &hardware, control)?;
            let verdict =
                verify::verify(&renderer, &request.frame, verify::DEFAULT_BUDGET, control)?;
            // The user may have moved on by now.
            let zoom = magnitude(request.frame.view.zoom.to_wide());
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

    pub(super) fn collect_finished_work(&mut self) {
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
            (Ok(Some(found)), _) => {
                self.jobs.found = Some(found);
                self.open_panel(Panel::Minibrot);
            }
            (Ok(None), _) => self.notices.say("No minibrot was found near the cursor"),
            (Err(Error::Cancelled), _) => self.notices.say("Search stopped"),
            (Err(error), _) => self.notices.warn(error),
        }
    }
}
