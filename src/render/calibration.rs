//! Times an adapter against the processor, once. A GPU's f64 runs at anything from ½ to 1/64 of its
//! f32's rate, and a small GPU loses to a large processor.

use super::adapter_records::{AdapterRecord, AdapterRecords, Speeds};
use super::cost;
use crate::control::{Control, lock};
use crate::engine::perturbation::{self, Arithmetic, CpuPerturbation};
use crate::engine::{CpuEngine, Task, Tile};
use crate::error::{GpuError, Result};
use crate::gpu::Gpu;
use crate::orbit::{Orbit, Span};
use crate::view::{Frame, Points, Size, View};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Double-double must win clearly, so that a close race ends the same way on every machine.
const HANDICAP: f64 = 1.25;
const RUNS: usize = 3;
/// The frame's sizes, which grow until one takes long enough to time.
const HEIGHTS: [u32; 3] = [32, 128, 512];
const MIN_TIMED: Duration = Duration::from_millis(20);
/// A first opening can be far slower than those after it.
const MAX_OPENING_SECONDS: f64 = 0.5;

pub fn prefers_f64(gpu: &Arc<Gpu>, records: &AdapterRecords, control: &Control) -> Result<bool> {
    if !gpu.has_f64() || gpu.is_software() {
        return Ok(gpu.has_f64());
    } else if records.get(&gpu.abilities.info).faster_in_f64.is_none() {
        speeds(gpu, records, control)?;
    }
    Ok(records.get(&gpu.abilities.info).faster_in_f64 != Some(false))
}

/// The adapter's speeds on record, which are measured first if there are none.
pub fn speeds(gpu: &Arc<Gpu>, records: &AdapterRecords, control: &Control) -> Result<Speeds> {
    let adapter = &gpu.abilities.info;
    let (speeds, mut stored) = match records.get(adapter).speeds {
        Some(known) => (known, Ok(())),
        None => {
            let speeds = measure(gpu, &control.part())?;
            let note = |record: &mut AdapterRecord| {
                let in_f64 = speeds.threads_in_f64 * HANDICAP > speeds.threads_in_limbs;
                record.faster_in_f64.get_or_insert(in_f64);
                record.speeds = Some(speeds);
            };
            (speeds, records.update(adapter, control, note))
        }
    };
    if gpu.options.adapter.is_none() {
        stored = stored.and(records.set_usual(adapter, control));
    }
    if let Err(error) = stored {
        control.notify(format!("{error}; the GPU will be timed again next time"));
    }
    *lock(&gpu.pacing) = records.get(adapter).pacing();
    Ok(speeds)
}

fn measure(gpu: &Arc<Gpu>, control: &Control) -> Result<Speeds> {
    let trial = TimedFrame::new(control)?;
    let limbs = gpu.limb_variant()?.map(Arithmetic::Double);
    let on_gpu = |arithmetic: Option<_>| arithmetic.map(|it| trial.on_gpu(gpu, it)).transpose();
    let in_limbs = on_gpu(limbs)?;
    let in_f64 = on_gpu(gpu.has_f64().then_some(Arithmetic::F64))?;
    let point_seconds = in_limbs.or(in_f64).ok_or(GpuError::FailsSelfTest)?;
    let (on_cpu, counted) = trial.on_cpu()?;
    let thread_seconds = on_cpu * rayon::current_num_threads() as f64;
    let in_threads = |seconds: Option<f64>| seconds.map_or(0.0, |it| thread_seconds / it);
    Ok(Speeds {
        opening_seconds: gpu.opening.as_secs_f64().min(MAX_OPENING_SECONDS),
        thread_slowness: thread_seconds / cost::point_seconds(&counted),
        threads_in_f64: in_threads(in_f64),
        threads_in_limbs: in_threads(in_limbs),
        operations_per_second: cost::point_operations(&counted) / point_seconds,
    })
}

/// A frame to be timed. Its methods give the seconds for each point.
struct TimedFrame<'a> {
    view: View,
    task: Task,
    orbit: Arc<Orbit>,
    control: &'a Control,
}

impl<'a> TimedFrame<'a> {
    /// Any dense view will do that is too deep to iterate directly.
    fn new(control: &'a Control) -> Result<Self> {
        let view = View::new("-0.745310691558350801525847", "0.112553176584675394358009", "1e18")?;
        let pitch = Frame { view: view.clone(), size: Size::new(768, 512)? }.pitch();
        let task = Task {
            reference: view.centre.clone(),
            pitch,
            iterations: 4000,
            detail: false,
            julia: None,
        };
        let orbit = Orbit::new(&task.reference, pitch, Span::UpTo(task.iterations), control)?;
        Ok(Self { view, task, orbit: Arc::new(orbit), control })
    }

    fn on_gpu(&self, gpu: &Arc<Gpu>, arithmetic: Arithmetic) -> Result<f64> {
        let engine =
            perturbation::on_gpu(&self.task, self.orbit.clone(), gpu.clone(), arithmetic, 0)?;
        self.best(|points| engine.sample(points, self.control).map(|_| engine.take_busy_time()))
    }

    /// On every thread. The tile has the work that was counted.
    fn on_cpu(&self) -> Result<(f64, Tile)> {
        let engine = CpuPerturbation::new(&self.task, self.orbit.clone());
        let mut counted = Tile::default();
        let seconds = self.best(|points| {
            let began = Instant::now();
            counted = engine.sample(points, self.control)?;
            Ok(began.elapsed())
        })?;
        Ok((seconds, counted))
    }

    fn best(&self, mut sample: impl FnMut(&Points) -> Result<Duration>) -> Result<f64> {
        let mut best = f64::INFINITY;
        for height in HEIGHTS {
            let frame = Frame { view: self.view.clone(), size: Size::new(height * 3 / 2, height)? };
            let grid = frame.grid(frame.size.rect());
            let points = Points::grid(frame.lattice(&self.orbit.centre), grid);
            let least = |least: Duration, _| sample(&points).map(|time| least.min(time));
            let time = (0..RUNS).try_fold(Duration::MAX, least)?;
            best = best.min(time.as_secs_f64() / points.len() as f64);
            if time > MIN_TIMED {
                break;
            }
        }
        Ok(best)
    }
}
