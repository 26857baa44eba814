//! Whether an adapter's f64 beats double-double: it runs at anything from ½ to 1/64 of f32's rate.

use super::adapter_records::AdapterRecords;
use crate::control::Control;
use crate::engine::Task;
use crate::engine::perturbation::{self, Arithmetic};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::orbit::{Orbit, Span};
use crate::view::{Frame, Points, Size, View};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Double-double must win clearly, so that a close race ends the same way on every machine.
const HANDICAP: f64 = 1.25;
const RUNS: usize = 3;

pub fn prefers_f64(gpu: &Arc<Gpu>, records: &AdapterRecords, control: &Control) -> Result<bool> {
    if !gpu.has_f64() || gpu.is_software() {
        return Ok(gpu.has_f64());
    } else if let Some(known) = records.get(&gpu.abilities.info).faster_in_f64 {
        return Ok(known);
    }
    let is_faster = race(gpu, control)?;
    // If it cannot be remembered, it is only measured again next time.
    _ = records.update(&gpu.abilities.info, |record| record.faster_in_f64 = Some(is_faster));
    Ok(is_faster)
}

fn race(gpu: &Arc<Gpu>, control: &Control) -> Result<bool> {
    let Some(variant) = gpu.limb_variant()? else {
        return Ok(true);
    };
    // Any dense view will do that is too deep to iterate directly.
    let view = View::new("-0.7453106915583508015", "0.1125531765846753944", "1e12")?;
    let frame = Frame { view, size: Size::new(768, 512)? };
    let (reference, pitch) = (frame.view.centre.clone(), frame.pitch());
    let task = Task { reference, pitch, iterations: 4000, detail: false };
    let control = control.part();
    let orbit =
        Arc::new(Orbit::new(&task.reference, pitch, Span::UpTo(task.iterations), &control)?);
    let points = Points::grid(frame.lattice(&task.reference), frame.grid(frame.size.rect()));
    let time = |arithmetic: Arithmetic| -> Result<Duration> {
        let engine = perturbation::on_gpu(&task, orbit.clone(), gpu.clone(), arithmetic)?;
        let part = &points.split(engine.capacity())[0];
        (0..RUNS).try_fold(Duration::MAX, |best, _| {
            let began = Instant::now();
            engine.sample(part, &control).map(|_| best.min(began.elapsed()))
        })
    };
    Ok(time(Arithmetic::F64)? < time(Arithmetic::Double(variant))?.mul_f64(HANDICAP))
}
