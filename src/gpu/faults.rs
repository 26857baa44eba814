//! Turns wgpu's errors, which it reports on the side or by panicking, into results.

use super::Gpu;
use crate::control::lock;
use crate::error::{Error, Result};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, OnceLock};
use wgpu::ErrorFilter;

const ADVICE: &str = "use --device cpu";

#[derive(Default)]
pub(super) struct Faults {
    lost: OnceLock<String>,
    /// The first error raised outside [`Gpu::guarded`] that has not been reported.
    stray: Mutex<Option<String>>,
}

impl Faults {
    pub(super) fn watch(device: &wgpu::Device) -> Arc<Self> {
        let faults = Arc::new(Self::default());
        let (on_loss, on_error) = (faults.clone(), faults.clone());
        device.set_device_lost_callback(move |_, why| _ = on_loss.lose(&why));
        device.on_uncaptured_error(Arc::new(move |error| {
            lock(&on_error.stray).get_or_insert_with(|| describe(&error));
        }));
        faults
    }

    fn lose(&self, why: &str) -> &str {
        let why = if why.is_empty() { "it was shut down" } else { why };
        self.lost.get_or_init(|| format!("the graphics device was lost ({why}); {ADVICE}"))
    }
}

impl Gpu {
    /// A lost device stays lost: open another, or move to the CPU.
    pub fn is_lost(&self) -> bool {
        self.faults.lost.get().is_some()
    }

    /// Fails if the device is lost, or if a call outside [`Self::guarded`] has failed.
    pub fn check(&self) -> Result<()> {
        let fault = self.faults.lost.get().cloned().or_else(|| lock(&self.faults.stray).take());
        fault.map_or(Ok(()), |fault| Err(Error::Gpu(fault)))
    }

    /// Fails if any wgpu call that `work` makes on this thread does.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        // Lack of memory comes first, because it is the cause of the errors that follow it.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        if outcome.is_err() || !errors.is_empty() {
            // wgpu announces some losses only when it is next polled.
            self.poll(wgpu::PollType::Poll)?;
        }
        self.check()?;
        errors.first().map_or(outcome, |error| Err(Error::Gpu(describe(error))))
    }

    /// Waits for one submission, or for all so far.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    /// For calls that panic when the driver has lost the device.
    pub fn unless_lost<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        let outcome = catch_quietly(call);
        outcome.ok_or_else(|| Error::Gpu(self.faults.lose("it stopped answering").into()))
    }

    fn poll(&self, how: wgpu::PollType) -> Result<()> {
        let status = self.unless_lost(|| self.device.poll(how))?;
        self.check()?;
        status.map(drop).map_err(|error| Error::Gpu(format!("the graphics device failed: {error}")))
    }
}

fn describe(error: &wgpu::Error) -> String {
    if matches!(error, wgpu::Error::OutOfMemory { .. }) {
        return format!(
            "the graphics adapter is out of memory, which other programs may hold; {ADVICE}"
        );
    }
    let text = error.to_string();
    let words: Vec<_> = text.split_whitespace().collect();
    format!("the graphics adapter refused the work ({}); {ADVICE}", words.join(" "))
}

/// A lost device is no bug of ours to print.
fn catch_quietly<T>(call: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !QUIET.get() {
                print(panic);
            }
        }));
    });
    QUIET.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    QUIET.set(false);
    outcome.ok()
}
