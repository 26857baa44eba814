//! How the picture is to be computed, and how far that has got.

use super::canvas::{CanvasReport, Phase, ShownSamples};
use super::notices::{Notices, Outcome};
use super::wording::magnitude;
use super::workers::{Worker, Workers};
use crate::control::Control;
use crate::error::Error;
use crate::render::limit::NOTABLE_UNDECIDED;
use crate::render::{Choices, SampleRequest};

pub struct Drawing {
    choices: Choices,
    antialias: bool,
    report: CanvasReport,
    /// The request on which Esc stopped the work.
    stopped_on: Option<SampleRequest>,
    epoch: u64,
    shown_samples: ShownSamples,
    verification: Option<Worker<Outcome>>,
}

impl Drawing {
    pub fn new(choices: Choices, antialias: bool, shown_samples: ShownSamples) -> Self {
        Self {
            choices,
            antialias,
            report: CanvasReport::default(),
            stopped_on: None,
            epoch: 0,
            shown_samples,
            verification: None,
        }
    }

    pub fn choices(&self) -> Choices {
        self.choices
    }

    pub fn antialias(&self) -> bool {
        self.antialias
    }

    pub fn report(&self) -> &CanvasReport {
        &self.report
    }

    /// Counts the times that the picture has been discarded.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped_on.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.report.phase != Phase::Finished && self.report.failure.is_none() && !self.is_stopped()
    }

    /// The limit of the latest plan, once there is one.
    pub fn planned_limit(&self) -> Option<u64> {
        self.report.plan.as_ref().map(|plan| plan.task.iterations)
    }

    /// The limit that decided the picture, if it had to be raised above the automatic one.
    pub fn decisive_limit(&self) -> Option<u64> {
        let report = &self.report;
        let is_decided = report.phase == Phase::Finished && report.undecided <= NOTABLE_UNDECIDED;
        self.planned_limit().filter(|_| report.is_limit_raised && is_decided)
    }

    pub fn shown_samples(&self) -> &ShownSamples {
        &self.shown_samples
    }

    pub fn verification(&self) -> Option<&Control> {
        self.verification.as_ref().map(Worker::control)
    }

    pub fn set_choices(&mut self, choices: Choices) {
        self.choices = choices;
    }

    pub fn set_antialias(&mut self, antialias: bool) {
        self.antialias = antialias;
    }

    pub fn set_report(&mut self, report: CanvasReport) {
        self.report = report;
    }

    pub fn set_shown_samples(&mut self, shown_samples: ShownSamples) {
        self.shown_samples = shown_samples;
    }

    /// Discards the picture, and computes it again.
    pub fn restart(&mut self) {
        self.epoch += 1;
        self.stopped_on = None;
    }

    /// Stops the work for as long as the request stays this one.
    pub fn stop(&mut self, request: SampleRequest) {
        self.stopped_on = Some(request);
    }

    pub fn resume_if_changed(&mut self, request: &SampleRequest) {
        self.stopped_on.take_if(|stopped_on| stopped_on != request);
    }

    pub fn verify(&mut self, workers: &Workers) {
        let shown = self.shown_samples.clone();
        self.verification = Some(workers.spawn(move |_, control| {
            let (frame, verdict) = shown.verify(control)?;
            // The zoom is named because the user may have moved on by now.
            let zoom = magnitude(frame.view.zoom.to_float_exp());
            let text = format!("At zoom {zoom}, verification {verdict}");
            Ok(Outcome { text, is_good: verdict.passed() })
        }));
    }

    pub fn collect_verdict(&mut self, notices: &mut Notices) {
        match notices.collect(&mut self.verification) {
            None => {}
            Some(Ok(outcome)) => notices.conclude(outcome),
            Some(Err(Error::Cancelled)) => notices.say("Verification stopped"),
            Some(Err(error)) => notices.warn(error),
        }
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.verification.take().into_iter().for_each(Worker::cancel_and_wait);
    }
}
