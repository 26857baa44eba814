//! How `render`, `video` and `assemble` end: their warnings, their exit code, and the file that
//! `--stats` writes.

use super::streams::{announce, is_standard, write_text};
use super::verify::require_pass;
use crate::error::{CommandError, ExportError, Result};
use crate::export::video::VideoReport;
use crate::export::{Report, Undecided};
use crate::files::{Preflight, Role};
pub use crate::platform::peak_memory_kib;
use crate::render::limit::MAX_UNDECIDED;
use serde_json::{Value, json};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct StatsFlag {
    /// Write the engine that ran and its timings as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

/// The end of one command.
pub struct Conclusion<'a> {
    path: Option<&'a Path>,
    force: bool,
    began: Instant,
    /// Whether a picture or the statistics go to standard output.
    is_piped: bool,
}

impl StatsFlag {
    /// Starts the command's clock.
    pub fn begin(&self, force: bool) -> Conclusion<'_> {
        let path = self.stats.as_deref();
        Conclusion { path, force, began: Instant::now(), is_piped: path.is_some_and(is_standard) }
    }
}

impl Conclusion<'_> {
    /// The same, for a picture that goes to standard output.
    pub fn piped(self) -> Result<Self> {
        match self.is_piped {
            true => Err(CommandError::OutputTaken("--stats -").into()),
            false => Ok(Self { is_piped: true, ..self }),
        }
    }

    /// Adds the file of statistics to a preflight.
    pub fn claim(&self, preflight: Preflight) -> Preflight {
        match self.path.filter(|path| !is_standard(path)) {
            Some(path) => preflight.writes(Role::Statistics, path, self.may_replace(path)),
            None => preflight,
        }
    }

    pub fn of_still(&self, report: &Report) -> Result<()> {
        self.conclude(report, still_statistics(report))
    }

    /// Writes the statistics of the pictures that were `written`, and counts the others.
    pub fn of_batch(
        &self,
        written: &[(PathBuf, Report)],
        kept: usize,
        failed: usize,
    ) -> Result<()> {
        let of_picture = |(output, report): &(PathBuf, Report)| {
            let mut stats = statistics(report, still_statistics(report));
            stats["output"] = output.to_string_lossy().into();
            stats
        };
        let pictures = Value::from_iter(written.iter().map(of_picture));
        self.write(json!({ "pictures": pictures, "kept": kept, "failed": failed }))
    }

    pub fn of_video(&self, report: &VideoReport) -> Result<()> {
        let VideoReport { export, frames, strips_rendered, flashes } = report;
        let own_stats = json!({
            "frames": frames,
            "strips_rendered": strips_rendered,
            "parts": export.parts,
            "parts_rendered": export.parts_rendered,
            "encoder_ms": ms(export.totals.encoder + export.joining),
            "largest_luma_step": flashes.largest_step,
            "most_luma_swings": flashes.most_swings,
        });
        self.conclude(export, own_stats)
    }

    /// Says all that was found, and then gives the first failure.
    fn conclude(&self, report: &Report, own_stats: Value) -> Result<()> {
        remarks_on(report).iter().for_each(|remark| eprintln!("hadal: {remark}"));
        let announced = report.verdict.iter().try_for_each(|it| announce(it, self.is_piped));
        self.write(statistics(report, own_stats))?;
        announced.and(verdict_on(report))
    }

    /// Adds the figures of the whole command.
    fn write(&self, mut stats: Value) -> Result<()> {
        let Some(path) = self.path else { return Ok(()) };
        stats["total_ms"] = ms(self.began.elapsed()).into();
        stats["peak_memory_mib"] = peak_memory_kib().map(|kib| kib.div_ceil(1024)).into();
        write_text(path, &format!("{stats:#}\n"), self.may_replace(path))
    }

    /// Earlier statistics are replaced freely, but any other file needs `--force`.
    fn may_replace(&self, path: &Path) -> bool {
        let read = |file| serde_json::from_reader::<_, Value>(BufReader::new(file)).ok();
        let holds_stats = || File::open(path).ok().and_then(read)?.get("total_ms").map(drop);
        self.force || !path.is_file() || holds_stats().is_some()
    }
}

/// The warnings of an export.
pub fn remarks_on(report: &Report) -> Vec<String> {
    let notable = report.undecided.filter(Undecided::is_notable);
    Vec::from_iter(notable.map(|undecided| format!("{undecided}; {}", advice_on(&undecided))))
}

/// Fails if an export that was written cannot be trusted.
pub fn verdict_on(report: &Report) -> Result<()> {
    report.verdict.as_ref().map_or(Ok(()), require_pass)?;
    if report.undecided.as_ref().is_some_and(Undecided::is_failure) {
        return Err(ExportError::Undecided { max_share: MAX_UNDECIDED }.into());
    }
    Ok(())
}

fn still_statistics(report: &Report) -> Value {
    json!({
        "bands": report.parts,
        "bands_rendered": report.parts_rendered,
        "lowest_count": report.count_range.map(|[lowest, _]| lowest),
        "highest_count": report.count_range.map(|[_, highest]| highest),
    })
}

/// `own_stats` is an object of the fields that only this kind of output has.
fn statistics(report: &Report, own_stats: Value) -> Value {
    let Report { size, plan, totals, .. } = report;
    let mut stats = json!({
        "engine": plan.engine,
        "device": plan.device,
        "adapter": plan.adapter,
        "shader_f64": plan.shader_f64,
        "iterations": plan.task.iterations,
        "width": size.width,
        "height": size.height,
        "undecided": report.undecided.map(|undecided| undecided.share),
        "verdict": report.verdict.as_ref().map(|verdict| verdict.outcome().to_string()),
        "startup_ms": ms(totals.startup),
        "reference_ms": ms(totals.reference),
        "reference_cached": totals.reference_cached,
        "pixels_ms": ms(totals.pixels),
        "output_ms": ms(totals.output + totals.encoder + report.joining),
        "cross_checked": totals.cross_checked,
        "cross_check_ms": ms(totals.cross_check),
    });
    for (name, value) in own_stats.as_object().into_iter().flatten() {
        stats[name] = value.clone();
    }
    stats
}

fn advice_on(undecided: &Undecided) -> String {
    match undecided.higher_limit() {
        // Pixels too fine for a parabolic passage need an orbit that may not fit in memory.
        Some(limit) if undecided.is_failure() => {
            format!("try --iterations {limit}, or a smaller --size")
        }
        Some(limit) => format!("try --iterations {limit}"),
        None => {
            "no limit is higher, so zoom out, or move away from the edge of the cardioid or bulb"
                .into()
        }
    }
}

/// A time in milliseconds, to the microsecond.
pub fn ms(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
