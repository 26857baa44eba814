//! The file that `--stats` writes.

use crate::error::{Error, Result};
use crate::export::Report;
use crate::files::{check_writable, write_atomically};
pub use crate::platform::peak_memory_kib;
use crate::view::Size;
use serde_json::{Value, json};
use std::path::Path;
use std::time::{Duration, Instant};

/// Earlier statistics are replaced freely, but any other file needs `--force`.
pub fn check_path(stats: &Path, output: &Path, force: bool) -> Result<()> {
    if std::path::absolute(stats).ok() == std::path::absolute(output).ok() {
        return Err(Error::Input("--stats and --output name the same file".into()));
    }
    let holds_stats = || {
        let file = std::io::BufReader::new(std::fs::File::open(stats).ok()?);
        serde_json::from_reader::<_, Value>(file).ok()?.get("total_ms").map(drop)
    };
    check_writable(stats, true)?;
    check_writable(stats, force || holds_stats().is_some())
}

/// `own` is an object of the fields that only this command has.
pub fn write(path: &Path, report: &Report, size: Size, began: Instant, own: Value) -> Result<()> {
    let Report { plan, totals, .. } = report;
    let mut stats = json!({
        "engine": plan.engine,
        "device": plan.device,
        "adapter": plan.adapter,
        "shader_f64": plan.shader_f64,
        "iterations": plan.task.iterations,
        "width": size.width,
        "height": size.height,
        "startup_ms": ms(totals.startup),
        "reference_ms": ms(totals.reference),
        "reference_cached": totals.reference_cached,
        "pixels_ms": ms(totals.pixels),
        "output_ms": ms(totals.output + totals.encoder + report.joining),
        "cross_checked": totals.cross_checked,
        "cross_check_ms": ms(totals.cross_check),
        "total_ms": ms(began.elapsed()),
        "peak_memory_mib": peak_memory_kib().map(|kib| kib.div_ceil(1024)),
    });
    for (name, value) in own.as_object().into_iter().flatten() {
        stats[name] = value.clone();
    }
    write_atomically(path, format!("{stats:#}\n").as_bytes(), true)
}

pub fn ms(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
