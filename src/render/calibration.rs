//! Whether an adapter's f64 beats double-double: it runs at anything from ½ to 1/64 of f32's rate.

use crate::control::Control;
use crate::engine::perturbation::{Arithmetic, GpuPerturbation};
use crate::engine::{Engine, Task};
use crate::error::Result;
use crate::files::write_atomically;
use crate::gpu::Gpu;
use crate::orbit::{Orbit, Span};
use crate::user_folder::user_folder;
use crate::view::{Frame, Points, Size, View};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// In the per-user folder. Deleting it makes Hadal measure again.
const FILE: &str = "faster-in-f64.json";
/// Double-double must win clearly, so that a close race ends the same way on every machine.
const HANDICAP: f64 = 1.25;
const RUNS: usize = 3;

#[derive(Default)]
struct Verdict(OnceLock<bool>);

pub fn prefers_f64(gpu: &Arc<Gpu>, control: &Control) -> Result<bool> {
    if !gpu.has_f64() || gpu.is_software() {
        return Ok(gpu.has_f64());
    }
    let verdict = gpu.attachment::<Verdict>();
    if let Some(&known) = verdict.0.get() {
        return Ok(known);
    }
    let folder = user_folder().ok();
    let stored = folder.as_ref().and_then(|folder| std::fs::read(folder.join(FILE)).ok());
    let mut known: BTreeMap<String, bool> =
        stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let adapter = format!("{}, {}", gpu.name(), gpu.info().backend);
    if !known.contains_key(&adapter) {
        known.insert(adapter.clone(), race(gpu, control)?);
        // If it cannot be remembered, it is only measured again next time.
        if let (Some(folder), Ok(bytes)) = (folder, serde_json::to_vec_pretty(&known)) {
            let _ = std::fs::create_dir_all(&folder);
            let _ = write_atomically(&folder.join(FILE), &bytes, true);
        }
    }
    Ok(*verdict.0.get_or_init(|| known[&adapter]))
}

fn race(gpu: &Arc<Gpu>, control: &Control) -> Result<bool> {
    if gpu.limb_variant()?.is_none() {
        return Ok(true);
    }
    // Any dense view will do that is too deep to iterate directly.
    let view = View::new("-0.7453106915583508015", "0.1125531765846753944", "1e12")?;
    let frame = Frame { view, size: Size::new(768, 512)? };
    let (reference, pitch) = (frame.view.centre.clone(), frame.pitch());
    let task = Task { reference, pitch, iterations: 4000, detail: false };
    let control = control.quiet();
    let orbit =
        Arc::new(Orbit::new(&task.reference, pitch, Span::UpTo(task.iterations), &control)?);
    let points = Points::grid(frame.lattice(&task.reference), frame.grid(frame.size.rect()));
    let time = |arithmetic: Arithmetic| -> Result<Duration> {
        let engine = GpuPerturbation::new(&task, orbit.clone(), gpu.clone(), arithmetic)?;
        let part = &points.split(engine.capacity())[0];
        (0..RUNS).try_fold(Duration::MAX, |best, _| {
            let began = Instant::now();
            let tile = engine.sample(part, &control)?;
            Ok(best.min(began.elapsed().saturating_sub(tile.readback)))
        })
    };
    Ok(time(Arithmetic::F64)? < time(Arithmetic::Double)?.mul_f64(HANDICAP))
}
