//! Work that runs beside the window's thread, which never waits for it.

use crate::control::Control;
use crate::error::{Result, WindowError};
use crate::render::Hardware;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;

/// Asks the window for another frame, from any thread.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// What background work needs: the hardware, and a way to tell the window of a result.
#[derive(Clone)]
pub struct Workers {
    pub hardware: Hardware,
    pub wake: Wake,
}

/// Work on a thread of its own. Dropping the job cancels it.
pub struct Worker<T> {
    control: Control,
    outcome: Receiver<Result<T>>,
    thread: Option<JoinHandle<()>>,
}

impl Workers {
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Hardware, &Control) -> Result<T> + Send + 'static,
    ) -> Worker<T> {
        let Self { hardware, wake } = self.clone();
        let control = Control::default();
        let thread_control = control.clone();
        let (sender, outcome) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            // Nobody listens once the job has been dropped.
            _ = sender.send(catch_panic(|| work(&hardware, &thread_control)).flatten());
            wake();
        });
        Worker { control, outcome, thread: Some(thread) }
    }
}

impl<T> Worker<T> {
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The outcome, once and only once the work has ended.
    pub fn outcome(&self) -> Option<Result<T>> {
        self.outcome.try_recv().ok()
    }

    /// Cancels the work, and waits until it has let go of the GPU.
    pub fn cancel_and_wait(mut self) {
        self.control.cancel();
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// Turns a panic into an error, which the window can show. A user never sees standard error.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        WindowError::Crashed(message.into()).into()
    })
}
