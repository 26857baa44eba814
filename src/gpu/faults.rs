//! Turns wgpu's errors, which it reports on the side or by panicking, into results.

use crate::control::lock;
use crate::error::{GpuError, Result};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, OnceLock};
use wgpu::{BufferDescriptor, BufferUsages, ErrorFilter, PollType};

const SHUT_DOWN: &str = "it was shut down";

/// Watches one device for errors and for its loss.
pub struct Faults {
    device: wgpu::Device,
    lost: Arc<OnceLock<GpuError>>,
    /// The first error raised outside [`Self::guarded`] that has not been reported.
    uncaptured: Arc<Mutex<Option<GpuError>>>,
}

impl Faults {
    pub(super) fn watch(device: &wgpu::Device) -> Self {
        let faults =
            Self { device: device.clone(), lost: Arc::default(), uncaptured: Arc::default() };
        let lost = faults.lost.clone();
        let uncaptured = faults.uncaptured.clone();
        device.set_device_lost_callback(move |_, why| {
            let why = if why.is_empty() { SHUT_DOWN.into() } else { why };
            lost.get_or_init(|| GpuError::Lost(why));
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            lock(&uncaptured).get_or_insert_with(|| classify(&error));
        }));
        faults
    }

    /// A lost device stays lost.
    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Gives up a device that wgpu still takes for sound.
    pub(super) fn lose(&self, why: &str) -> GpuError {
        self.lost.get_or_init(|| GpuError::Lost(why.into())).clone()
    }

    /// Fails if any wgpu call that `work` makes on this thread does.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let outcome = self.unless_lost(work);
        // Lack of memory comes first, because it is the cause of the errors that follow it.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.check(errors.first().map_or(outcome, |error| Err(classify(error).into())))
    }

    pub fn poll(&self, how: PollType) -> Result<()> {
        let status = self.unless_lost(|| Ok(self.device.poll(how)))?;
        self.check(status.map(drop).map_err(|error| GpuError::Refused(error.to_string()).into()))
    }

    pub fn check_not_lost(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |loss| Err(loss.clone().into()))
    }

    /// A loss comes before any other error, because it is their cause and a restart mends it.
    fn check<T>(&self, outcome: Result<T>) -> Result<T> {
        let uncaptured = lock(&self.uncaptured).take();
        let outcome = uncaptured.map_or(outcome, |fault| Err(fault.into()));
        if outcome.is_err() {
            self.look_for_loss();
        }
        self.check_not_lost().and(outcome)
    }

    /// wgpu and egui panic when they meet a lost device. Any other panic is a bug, and goes on.
    fn unless_lost<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.look_for_loss();
            Err(self.lost.get().cloned().unwrap_or_else(|| panic::resume_unwind(panic)).into())
        })
    }

    /// wgpu announces some losses only when it is next polled with nothing left to run.
    fn look_for_loss(&self) {
        if !self.is_lost() {
            let wait = || self.device.poll(PollType::wait_indefinitely());
            _ = panic::catch_unwind(AssertUnwindSafe(wait));
            // Another thread's poll may have taken the announcement, and not yet made it.
            if !self.reports_errors() {
                self.lose(SHUT_DOWN);
            }
        }
    }

    /// By WebGPU's rules a buffer with no usage is an error, but a lost device reports none.
    fn reports_errors(&self) -> bool {
        let size = 4;
        let usage = BufferUsages::empty();
        let useless = BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let scope = self.device.push_error_scope(ErrorFilter::Validation);
        _ = self.device.create_buffer(&useless);
        pollster::block_on(scope.pop()).is_some()
    }
}

fn classify(error: &wgpu::Error) -> GpuError {
    match error {
        wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
        _ => GpuError::Refused(Vec::from_iter(error.to_string().split_whitespace()).join(" ")),
    }
}
