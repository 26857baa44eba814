//! What the window does when a graphics adapter fails it: try the next, and at last say why none
//! would do.

use crate::error::{Error, Result, WindowError};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Presenting fails now and then, as in a resize. It is given up once it has failed for this long
/// and this often without a break.
const PATIENCE: Duration = Duration::from_secs(5);
const MIN_TRIES: u32 = 10;

/// An adapter to try.
pub struct Candidate {
    /// What `--adapter` would call it.
    pub wanted: String,
    pub name: String,
}

pub struct Candidates {
    untried: VecDeque<Candidate>,
    /// The name of the one that was tried last.
    current: String,
    /// A line about each that has failed.
    failures: Vec<String>,
}

/// A run of frames that could not be presented: when it began, and its length.
#[derive(Default)]
pub struct FailedFrames(Option<(Instant, u32)>);

impl Candidates {
    /// The best comes first.
    pub fn new(candidates: impl IntoIterator<Item = Candidate>) -> Self {
        Self {
            untried: candidates.into_iter().collect(),
            current: String::new(),
            failures: Vec::new(),
        }
    }

    /// The first of those that are left that `open` succeeds on. An error that is not the adapter's
    /// would come again with the next, and so ends the search.
    pub fn open_next<T>(&mut self, mut open: impl FnMut(&str) -> Result<T>) -> Result<T> {
        while let Some(Candidate { wanted, name }) = self.untried.pop_front() {
            self.current = name;
            match open(&wanted) {
                Err(error) if is_adapters(&error) => self.give_up_current(&error),
                outcome => return outcome,
            }
        }
        Err(WindowError::NoAdapterWorks(self.failures.clone()).into())
    }

    pub fn give_up_current(&mut self, error: &Error) {
        self.failures.push(format!("{}: {error}", self.current));
    }

    /// Why the best adapter is not the one in use, if it is not.
    pub fn excuse(&self) -> Option<String> {
        (!self.failures.is_empty()).then(|| self.failures.join("; "))
    }
}

/// Whether another adapter might do better.
pub fn is_adapters(error: &Error) -> bool {
    matches!(
        error,
        Error::Gpu(_) | Error::Window(WindowError::CannotPresent(_) | WindowError::NoColourFormat)
    )
}

impl FailedFrames {
    /// Counts a frame that failed at `now` for this `reason`, and fails once that is one too many.
    pub fn add(&mut self, reason: &str, now: Instant) -> Result<()> {
        let (since, count) = self.0.get_or_insert((now, 0));
        *count += 1;
        match *count >= MIN_TRIES && now - *since >= PATIENCE {
            true => Err(WindowError::CannotPresent(reason.into()).into()),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::GpuError;

    fn laptop() -> Candidates {
        let candidate = |name: &str| Candidate { wanted: name.into(), name: name.into() };
        Candidates::new(["discrete", "integrated", "software"].map(candidate))
    }

    #[test]
    fn each_adapter_is_tried_in_turn_and_the_last_error_names_them_all() {
        let mut candidates = laptop();
        let open = |wanted: &str| match wanted {
            "discrete" => Err(GpuError::OutOfMemory.into()),
            "integrated" => Err(WindowError::CannotPresent("no swapchain".into()).into()),
            _ => Ok(wanted.to_owned()),
        };
        assert_eq!(candidates.open_next(open).unwrap(), "software");
        assert!(candidates.excuse().unwrap().contains("integrated: it cannot present"));
        candidates.give_up_current(&WindowError::CannotPresent("later".into()).into());
        let message = candidates.open_next(open).unwrap_err().to_string();
        assert!(["out of memory", "no swapchain", "later"].iter().all(|it| message.contains(it)));
    }

    #[test]
    fn a_fault_that_is_not_the_adapters_tries_no_other() {
        let mut candidates = laptop();
        let outcome = candidates.open_next::<()>(|_| Err(WindowError::NoDisplay.into()));
        assert!(matches!(outcome, Err(Error::Window(WindowError::NoDisplay))));
        assert_eq!((candidates.untried.len(), candidates.excuse()), (2, None));
    }

    #[test]
    fn a_swapchain_is_given_up_only_after_failing_both_long_and_often() {
        let began = Instant::now();
        let frames_until_given_up = |spacing: Duration| {
            let mut failed = FailedFrames::default();
            (0..10_000).position(|frame| failed.add("outdated", began + spacing * frame).is_err())
        };
        assert_eq!(frames_until_given_up(Duration::from_millis(10)), Some(500));
        assert_eq!(frames_until_given_up(Duration::from_secs(3600)), Some(9));
    }
}
