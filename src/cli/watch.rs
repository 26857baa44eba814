//! Shows a job's progress and notices on stderr, and stops it on Ctrl+C.

use crate::control::Control;
use crate::error::Result;
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const BAR_STEPS: f64 = 10_000.0;
const REFRESH: Duration = Duration::from_millis(100);
/// The shell's convention for a process ended by Ctrl+C.
const INTERRUPTED: i32 = 130;

/// Ctrl+C cancels this, and so all of the command's work. A second one ends the process.
static COMMAND: LazyLock<Control> = LazyLock::new(|| {
    // Without the handler Ctrl+C ends the process at once, which loses nothing either.
    _ = ctrlc::set_handler(|| {
        if COMMAND.is_cancelled() {
            std::process::exit(INTERRUPTED);
        }
        COMMAND.cancel();
    });
    Control::default()
});

/// Runs some of a command's work. The bar shows only on a terminal.
pub fn watch<T>(work: impl FnOnce(&Control) -> Result<T>) -> Result<T> {
    let control = COMMAND.part();
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel();
        let control = &control;
        scope.spawn(move || show(control, &finished));
        work(control)
    })
}

fn show(control: &Control, finished: &Receiver<()>) {
    let style = ProgressStyle::with_template("{msg:16} {wide_bar} {percent:>3}%, {eta} left");
    let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style.expect("a valid template"));
    let mut working = true;
    while working {
        working = finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout);
        for notice in control.take_notices() {
            bar.suspend(|| eprintln!("hadal: {notice}"));
        }
        let progress = control.progress();
        bar.set_position((progress.fraction * BAR_STEPS) as u64);
        if progress.stage != bar.message() {
            bar.set_message(progress.stage);
            bar.reset_eta();
        }
    }
    bar.finish_and_clear();
}
