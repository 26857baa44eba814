//! Runs exports in turn.

use super::export::Export;
use super::records::QueueRecord;
use crate::control::{Control, lock};
use crate::error::{Error, Result, WindowError};
use crate::explorer::notices::{Notices, Outcome};
use crate::explorer::workers::{Workers, catch_panic};
use crate::files::is_same_file;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

/// Finished exports leave the list once it is longer than this.
const MAX_LISTED: usize = 20;

#[derive(Clone)]
pub enum ExportState {
    Waiting,
    Running(Control),
    /// It waits, for this reason, until the user resumes it.
    Halted(String),
    Finished(Outcome),
}

/// An export as the queue lists it.
#[derive(Clone)]
pub struct QueuedExport {
    pub number: u64,
    pub export: Arc<Export>,
    pub state: ExportState,
    /// These stay with the export, because its notices may pass while nobody looks.
    pub warnings: Vec<String>,
}

/// Dropping the queue stops the running export, which the next start then offers to resume.
pub struct ExportQueue {
    shared: Arc<Mutex<Backlog>>,
    /// The folder of the records.
    folder: PathBuf,
    workers: Workers,
    runner: Option<JoinHandle<()>>,
}

/// What has happened since the window last looked.
pub struct QueueNews {
    pub has_bad_ending: bool,
    /// Whether no export waits or runs any longer.
    pub is_idle: bool,
}

#[derive(Default)]
struct Backlog {
    /// In the order of running.
    entries: Vec<(QueuedExport, Option<QueueRecord>)>,
    numbers_given: u64,
    unheard: Vec<Outcome>,
    has_bad_ending: bool,
    has_runner: bool,
    is_closing: bool,
}

impl QueuedExport {
    fn is_due(&self) -> bool {
        matches!(self.state, ExportState::Waiting | ExportState::Running(_))
    }
}

impl ExportQueue {
    /// The queue starts with the exports that earlier windows left unfinished, all halted.
    pub fn new(folder: PathBuf, workers: Workers, notices: &mut Notices) -> Self {
        let mut backlog = Backlog::default();
        for (export, record) in QueueRecord::take_abandoned(&folder, notices) {
            let state = ExportState::Halted("Unfinished when Hadal last ended".into());
            backlog.push(export, state, Some(record));
        }
        Self { shared: Arc::new(Mutex::new(backlog)), folder, workers, runner: None }
    }

    pub fn entries(&self) -> Vec<QueuedExport> {
        lock(&self.shared).listed().cloned().collect()
    }

    /// How many exports wait or run.
    pub fn due(&self) -> usize {
        lock(&self.shared).listed().filter(|entry| entry.is_due()).count()
    }

    pub fn running(&self) -> Option<Control> {
        lock(&self.shared).running().map(|(_, control)| control)
    }

    /// The export takes the place of any ended one of the same file.
    pub fn add(&mut self, export: Export, notices: &mut Notices) -> Result<()> {
        let mut backlog = lock(&self.shared);
        let is_same = |entry: &QueuedExport| is_same_file(entry.export.output(), export.output());
        if backlog.listed().any(|entry| entry.is_due() && is_same(entry)) {
            return Err(WindowError::AlreadyQueued(export.name().into()).into());
        }
        backlog.remove(usize::MAX, is_same);
        let surplus = backlog.entries.len().saturating_sub(MAX_LISTED);
        backlog.remove(surplus, |entry| matches!(entry.state, ExportState::Finished(_)));
        let record = QueueRecord::create(&self.folder, &export).inspect_err(|error| {
            notices.warn(format!("The next start will not offer to resume this export: {error}"));
        });
        backlog.push(export, ExportState::Waiting, record.ok());
        if !std::mem::replace(&mut backlog.has_runner, true) {
            let first = backlog.start_next();
            let shared = self.shared.clone();
            let workers = self.workers.clone();
            self.runner = Some(std::thread::spawn(move || run(first, &shared, &workers)));
        }
        Ok(())
    }

    /// An export that has begun to run meanwhile is stopped instead.
    pub fn remove(&mut self, number: u64) {
        let mut backlog = lock(&self.shared);
        match backlog.running().filter(|&(index, _)| backlog.entries[index].0.number == number) {
            Some((_, control)) => control.cancel(),
            None => backlog.remove(1, |entry| entry.number == number),
        }
    }

    /// Shows what the exports have had to say.
    pub fn collect(&mut self, notices: &mut Notices) -> QueueNews {
        let mut backlog = lock(&self.shared);
        backlog.take_warnings();
        backlog.unheard.drain(..).for_each(|outcome| notices.conclude(outcome));
        let has_bad_ending = std::mem::take(&mut backlog.has_bad_ending);
        QueueNews { has_bad_ending, is_idle: !backlog.has_runner }
    }
}

impl Drop for ExportQueue {
    /// Waits until the running export has left its checkpoint in order.
    fn drop(&mut self) {
        lock(&self.shared).is_closing = true;
        self.running().iter().for_each(Control::cancel);
        _ = self.runner.take().map(JoinHandle::join);
    }
}

/// Runs exports until none is waiting.
fn run(mut next: Option<(Arc<Export>, Control)>, shared: &Mutex<Backlog>, workers: &Workers) {
    while let Some((export, control)) = next {
        let outcome = catch_panic(|| export.run(&workers.hardware, &control)).flatten();
        let mut backlog = lock(shared);
        backlog.end_running(outcome);
        next = backlog.start_next();
        drop(backlog);
        (workers.wake)();
    }
}

impl Backlog {
    fn listed(&self) -> impl Iterator<Item = &QueuedExport> {
        self.entries.iter().map(|(entry, _)| entry)
    }

    /// The index and the control of the export that runs.
    fn running(&self) -> Option<(usize, Control)> {
        self.listed().enumerate().find_map(|(index, entry)| match &entry.state {
            ExportState::Running(control) => Some((index, control.clone())),
            _ => None,
        })
    }

    fn push(&mut self, export: Export, state: ExportState, record: Option<QueueRecord>) {
        self.numbers_given += 1;
        let number = self.numbers_given;
        let entry = QueuedExport { number, export: Arc::new(export), state, warnings: Vec::new() };
        self.entries.push((entry, record));
    }

    /// Removes at most so many of the exports that are `unwanted`, with their records.
    fn remove(&mut self, max_count: usize, unwanted: impl Fn(&QueuedExport) -> bool) {
        let removed = self.entries.extract_if(.., |(entry, _)| unwanted(entry)).take(max_count);
        removed.filter_map(|(_, record)| record).for_each(QueueRecord::remove);
    }

    /// Marks the next export as running. If there is none, the runner is to end.
    fn start_next(&mut self) -> Option<(Arc<Export>, Control)> {
        let mut entries = self.entries.iter_mut().map(|(entry, _)| entry);
        let next = entries.find(|entry| matches!(entry.state, ExportState::Waiting));
        let next = next.filter(|_| !self.is_closing);
        self.has_runner = next.is_some();
        let next = next?;
        let control = Control::default();
        next.state = ExportState::Running(control.clone());
        Some((next.export.clone(), control))
    }

    fn take_warnings(&mut self) {
        // What a stopped export says about resuming is meant for the command line.
        if let Some((index, control)) = self.running().filter(|(_, own)| !own.is_cancelled()) {
            for text in control.take_notices() {
                self.entries[index].0.warnings.push(text.clone());
                self.unheard.push(Outcome { text, is_good: false });
            }
        }
    }

    fn end_running(&mut self, outcome: Result<Outcome>) {
        self.take_warnings();
        let Some((index, _)) = self.running() else { return };
        let (entry, record) = &mut self.entries[index];
        // An export that failed, or that was stopped by quitting, is offered at the next start.
        let is_settled = match &outcome {
            Ok(_) => true,
            Err(error) => matches!(error, Error::Cancelled) && !self.is_closing,
        };
        record.take_if(|_| is_settled).into_iter().for_each(QueueRecord::remove);
        self.has_bad_ending |= !outcome.as_ref().is_ok_and(|outcome| outcome.is_good);
        let news = match outcome {
            Ok(outcome) => {
                entry.state = ExportState::Finished(outcome.clone());
                outcome
            }
            Err(Error::Cancelled) => {
                entry.state = ExportState::Halted("Stopped".into());
                let text = "Export stopped. The same export will resume it".into();
                Outcome { text, is_good: true }
            }
            Err(error) => {
                entry.state = ExportState::Halted(error.to_string());
                Outcome { text: error.to_string(), is_good: false }
            }
        };
        self.unheard.push(news);
    }
}
