//! Work that runs in the background: finding minibrots, verifying and exporting.

use super::Wake;
use super::navigation::Place;
use crate::control::{Control, Progress};
use crate::error::{Error, Result};
use crate::orbit::minibrot::Minibrot;
use crate::view::View;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::JoinHandle;

/// The share of the way to a minibrot at which the shape around it is doubled.
pub const DOUBLING: f64 = 0.5;

/// Dropping it cancels it.
pub struct Job<T> {
    pub control: Control,
    outcome: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
}

/// A minibrot, and the view and the place from which it was found.
#[derive(Clone)]
pub struct Found {
    pub minibrot: Minibrot,
    pub from: View,
    pub at: Place,
    pub iterations: u64,
}

/// A line for the user, and whether it is good news.
pub type Outcome = (String, bool);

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
