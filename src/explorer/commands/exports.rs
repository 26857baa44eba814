//! Runs the queue of exports, one at a time.

use crate::error::{Error, Result};
use crate::explorer::exports::{Export, State};
use crate::explorer::jobs::Job;
use crate::explorer::session::{Quitting, Session};
use crate::export::{Still, Video};

impl Session {
    pub fn export(&mut self, still: Still) -> Result<()> {
        still.check()?;
        self.queue(Export::Still(still.into()))
    }

    pub fn export_video(&mut self, video: Video) -> Result<()> {
        video.check()?;
        self.queue(Export::Video(video.into()))
    }

    /// The export has its own copy of everything, so nothing done in the window can alter it.
    pub fn queue(&mut self, export: Export) -> Result<()> {
        let (output, name) = (export.output().to_owned(), export.name());
        self.exports.add(export, &mut self.notices)?;
        self.settings.export.remember_folder_of(&output);
        if self.jobs.export.is_some() {
            self.notices.say(format!("{name} is number {} in the queue", self.exports.due()));
        }
        self.advance_exports();
        Ok(())
    }

    /// Asking twice is an answer.
    pub fn ask_to_quit(&mut self) {
        let may_quit = self.exports.due() == 0 || self.quitting == Quitting::Asking;
        self.quitting = if may_quit { Quitting::Now } else { Quitting::Asking };
    }

    pub(super) fn advance_exports(&mut self) {
        let entries = &mut self.exports.entries;
        if let Some(outcome) = Job::collect(&mut self.jobs.export, &mut self.notices)
            && let Some(entry) = entries.iter_mut().find(|entry| entry.state == State::Running)
        {
            entry.forget();
            entry.state = match outcome {
                Ok(outcome) => {
                    self.notices.conclude(outcome.clone());
                    State::Finished(outcome)
                }
                Err(Error::Cancelled) => {
                    self.notices.say("Export stopped. The same export will resume it");
                    State::Halted("Stopped".into())
                }
                Err(error) => {
                    self.notices.warn(&error);
                    State::Halted(error.to_string())
                }
            };
            // Bad news must not vanish with the window.
            if self.quitting != Quitting::Now && !matches!(entry.state, State::Finished((_, true)))
            {
                self.quitting = Quitting::No;
            }
        }
        if self.jobs.export.is_some() {
            return;
        }
        if let Some(next) = entries.iter_mut().find(|entry| entry.state == State::Waiting) {
            next.state = State::Running;
            let (export, hardware) = (next.export.clone(), self.hardware.clone());
            self.jobs.export = Some(Job::spawn(&self.wake, move |it| export.run(&hardware, it)));
        } else if self.quitting != Quitting::No {
            self.quitting = Quitting::Now;
        }
    }
}
