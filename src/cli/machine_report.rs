//! What `hadal devices --report` adds. It holds no path, and no name of a user or a computer.

use crate::control::Control;
use crate::error::Result;
use crate::export::request_for;
use crate::gpu::Gpu;
use crate::library::gallery;
use crate::render::verify::verify;
use crate::render::{AdapterRecords, Choices, DeviceChoice, Hardware, Renderer};
use crate::view::Size;
use gmp_mpfr_sys::{gmp, mpfr};
use std::sync::Arc;
use std::time::Duration;
use sysinfo::System;

/// One place that is iterated in the tower, and one that needs BLA steps.
const PLACES: [&str; 2] = ["seahorses", "anemone"];
const SIZE: Size = Size { width: 320, height: 180 };
const CHECKING_TIME: Duration = Duration::from_secs(2);

pub fn versions() -> String {
    let system = System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.into());
    let level = format!("{:?}", fearless_simd::Level::new());
    let vectors = level.split('(').next().unwrap_or_default();
    let gmp = [gmp::VERSION, gmp::VERSION_MINOR, gmp::VERSION_PATCHLEVEL];
    let mpfr = [mpfr::VERSION_MAJOR, mpfr::VERSION_MINOR, mpfr::VERSION_PATCHLEVEL];
    let [gmp, mpfr] = [gmp, mpfr].map(|[major, minor, patch]| format!("{major}.{minor}.{patch}"));
    let hadal = env!("CARGO_PKG_VERSION");
    let processor = std::env::consts::ARCH;
    format!(
        "Hadal {hadal}, with GMP {gmp} and MPFR {mpfr}\n{system}, on {processor} with {vectors}"
    )
}

/// Times and verifies a few frames in each arithmetic, on the GPU or else on the CPU. A failure is
/// part of the report.
pub fn trials(gpu: Option<&Arc<Gpu>>, control: &Control) -> Vec<(&'static str, String)> {
    let hardware = gpu.map_or_else(Hardware::default, |gpu| {
        Hardware::with_gpu(gpu.clone(), AdapterRecords::of_user())
    });
    let device = if gpu.is_some() { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
    let arithmetics = 1 + usize::from(gpu.is_some_and(|gpu| gpu.has_f64()));
    let mut facts = Vec::new();
    for no_f64 in [false, true].into_iter().take(arithmetics) {
        let choices = Choices { device, no_f64, ..Choices::PERTURBATION_ON_CPU };
        facts.extend(PLACES.map(|place| {
            let outcome = trial(place, choices, &hardware, control);
            (place, outcome.unwrap_or_else(|error| format!("FAILED: {error}")))
        }));
    }
    facts
}

fn trial(place: &str, choices: Choices, hardware: &Hardware, control: &Control) -> Result<String> {
    let location = gallery::find(place).expect("it is built in").location();
    let request = request_for(&location, SIZE, choices);
    let renderer = Renderer::new(&request, hardware, control)?;
    let frame = &request.frame;
    renderer.render(frame, control)?;
    let totals = renderer.job.totals();
    let [start, orbit, pixels] =
        [totals.startup, totals.reference, totals.pixels].map(super::stats::ms);
    let in_limbs = choices.device == DeviceChoice::Gpu && !renderer.plan().shader_f64;
    let arithmetic = if in_limbs { "two f32" } else { "f64" };
    let verdict = verify(&renderer, frame, CHECKING_TIME, control)?.to_string();
    let verdict = verdict.lines().next().unwrap_or_default();
    Ok(format!(
        "{arithmetic}: start {start:.0} ms, orbit {orbit:.1}, pixels {pixels:.1}; {verdict}"
    ))
}
