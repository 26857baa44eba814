//! Work that runs in the background: finding minibrots, verifying and exporting.

use super::Wake;
use super::morphing::Found;
use super::navigation::Place;
use super::notices::Notices;
use crate::control::{Control, Progress};
use crate::discover::Step;
use crate::error::{Error, Result};
use crate::library::Transfer;
use crate::orbit::minibrot::Minibrot;
use crate::view::View;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::JoinHandle;

/// Dropping it cancels it.
pub struct Job<T> {
    pub control: Control,
    outcome: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
}

/// How a search has ended.
pub enum Finding {
    Nothing,
    Offer(Found),
    Landing(Minibrot, Found, Way),
    /// With its seed.
    Discovery(Vec<Step>, u64),
}

/// A jump that waits for its nucleus.
pub struct Way {
    pub from: View,
    pub share: f64,
    /// The previewed morphs that it is one of, and which.
    pub preview: Option<(Vec<Place>, usize)>,
}

/// A line for the user, and whether it is good news.
pub type Outcome = (String, bool);

#[derive(Default)]
pub struct Jobs {
    pub search: Option<Job<Finding>>,
    pub search_name: String,
    /// What the offer shows.
    pub found: Option<Found>,
    pub marking: Option<Job<()>>,
    pub verification: Option<Job<Outcome>>,
    /// Of bookmarks, with its verb in the past tense.
    pub transfer: Option<Job<(&'static str, Transfer)>>,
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

    /// Passes on a job's notices, and empties its slot once it has ended.
    pub fn collect(slot: &mut Option<Self>, notices: &mut Notices) -> Option<Result<T>> {
        let job = slot.as_ref()?;
        let outcome = job.outcome();
        // What a stopped job says about resuming is meant for the command line.
        for notice in job.control.take_notices().into_iter().filter(|_| !job.control.is_cancelled())
        {
            notices.warn(notice);
        }
        outcome.inspect(|_| *slot = None)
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
    pub fn running(&self) -> Vec<(String, Progress, Control)> {
        let export = self.export.iter().map(|job| ("Exporting", &job.control));
        let running = self.brief().chain(export);
        running.map(|(name, control)| (name.into(), control.progress(), control.clone())).collect()
    }

    /// All but an export.
    pub fn brief(&self) -> impl Iterator<Item = (&str, &Control)> {
        let controls = [
            (self.search_name.as_str(), self.search.as_ref().map(|job| &job.control)),
            ("Marking minibrots", self.marking.as_ref().map(|job| &job.control)),
            ("Verifying", self.verification.as_ref().map(|job| &job.control)),
            ("Copying bookmarks", self.transfer.as_ref().map(|job| &job.control)),
        ];
        controls.into_iter().filter_map(|(name, control)| Some((name, control?)))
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
