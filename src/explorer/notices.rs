//! Messages that show for a while, and then go.

use super::wording::capitalised;
use super::workers::Worker;
use crate::error::Result;

const MAX_NOTICES: usize = 5;
/// The most warnings that one notice lists.
const MAX_LINES: usize = 12;
const CONFIRMATION_SECONDS: f64 = 2.0;
const NEWS_SECONDS: f64 = 8.0;
/// A notice stays longer by the time that it takes to read, up to so many letters.
const SECONDS_PER_LETTER: f64 = 0.04;
const MAX_LETTERS: usize = 300;

#[derive(Clone, Debug)]
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    seconds: f64,
    shown_since: Option<f64>,
}

/// A line for the user on how some work has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub text: String,
    pub is_good: bool,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// The oldest comes first.
    pub fn current(&self) -> &[Notice] {
        &self.0
    }

    /// Confirms an action, in place of the last confirmation.
    pub fn say(&mut self, text: impl ToString) {
        self.0.retain(|notice| notice.is_warning);
        self.add(&text.to_string(), false, CONFIRMATION_SECONDS);
    }

    /// Tells of work that has ended, perhaps while the user looked away.
    pub fn announce(&mut self, text: impl ToString) {
        self.add(&text.to_string(), false, NEWS_SECONDS);
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.add(&text.to_string(), true, NEWS_SECONDS);
    }

    /// Many warnings share one notice, so that none pushes another off the screen unread.
    pub fn warn_of_all(&mut self, texts: impl IntoIterator<Item = impl ToString>) {
        let mut lines: Vec<_> =
            texts.into_iter().map(|text| capitalised(&text.to_string())).collect();
        if lines.len() < MAX_NOTICES - 1 {
            return lines.iter().for_each(|line| self.warn(line));
        }
        if let surplus @ 1.. = lines.len().saturating_sub(MAX_LINES) {
            lines.truncate(MAX_LINES);
            lines.push(format!("And {surplus} more"));
        }
        self.warn(lines.join("\n"));
    }

    pub fn conclude(&mut self, outcome: Outcome) {
        self.add(&outcome.text, !outcome.is_good, NEWS_SECONDS);
    }

    /// Shows a job's notices. Once the job has ended, empties its slot and returns its outcome.
    pub fn collect<T>(&mut self, slot: &mut Option<Worker<T>>) -> Option<Result<T>> {
        let job = slot.as_ref()?;
        let outcome = job.outcome();
        // What a stopped job says about resuming is meant for the command line.
        if !job.control().is_cancelled() {
            self.warn_of_all(job.control().take_notices());
        }
        outcome.inspect(|_| *slot = None)
    }

    pub fn dismiss(&mut self, text: &str) {
        self.0.retain(|notice| notice.text != text);
    }

    /// Drops the notices that have been shown for long enough by `now`, and returns the seconds
    /// until the next one goes.
    pub fn age(&mut self, now: f64) -> Option<f64> {
        let seconds_left =
            |notice: &mut Notice| *notice.shown_since.get_or_insert(now) + notice.seconds - now;
        self.0.retain_mut(|notice| seconds_left(notice) > 0.0);
        self.0.iter_mut().map(seconds_left).reduce(f64::min)
    }

    fn add(&mut self, text: &str, is_warning: bool, min_seconds: f64) {
        let text = capitalised(text);
        let letters = text.chars().count().min(MAX_LETTERS);
        let seconds = min_seconds + SECONDS_PER_LETTER * letters as f64;
        self.dismiss(&text);
        self.0.push(Notice { text, is_warning, seconds, shown_since: None });
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTICES));
    }
}
