//! An orbit and its BLA table on the device, in as many buffers as they need.

use super::arithmetic::Arithmetic;
use super::params::tower_rows;
use crate::control::lock;
use crate::engine::gpu_runner::OWN_BUFFERS;
use crate::error::{GpuError, Result};
use crate::gpu::Gpu;
use crate::orbit::{BlaStep, Orbit};
use bytemuck::Pod;
use std::sync::{Arc, Mutex, Weak};

/// The table's bindings come after the runner's own.
const FIRST_BINDING: usize = 8;

pub struct GpuBlaTable {
    pub buffers: Vec<(String, wgpu::Buffer)>,
    /// The module `pages`, which has the bindings, `bla_at` and `step_at`.
    pub source: String,
}

/// Each table is kept for as long as its orbit, since many plans share one.
#[derive(Default)]
struct Uploaded(Mutex<Vec<Upload>>);
type Upload = (Weak<Orbit>, Arithmetic, Arc<GpuBlaTable>);

impl GpuBlaTable {
    pub fn of(gpu: &Gpu, orbit: &Arc<Orbit>, arithmetic: Arithmetic) -> Result<Arc<Self>> {
        let uploaded = gpu.attachment::<Uploaded>();
        let weak = Arc::downgrade(orbit);
        let mut known = lock(&uploaded.0);
        known.retain(|(orbit, ..)| orbit.strong_count() > 0);
        let is_same = |(orbit, own, _): &&Upload| orbit.ptr_eq(&weak) && *own == arithmetic;
        if let Some((.., table)) = known.iter().find(is_same) {
            return Ok(table.clone());
        }
        drop(known);
        let page_bytes = gpu.largest_binding().min(1 << 30) as usize;
        let rows = tower_rows(&orbit.tower);
        let rows = rows.as_flattened();
        let counts = [orbit.bla_table.len(), orbit.steps().len() + rows.len()];
        let (source, pages) = Self::source(counts, page_bytes);
        if OWN_BUFFERS + pages > gpu.abilities.limits.max_storage_buffers_per_shader_stage as usize
        {
            return Err(GpuError::OrbitTooLong.into());
        }
        let bla_table = orbit.bla_table.iter().map(|bla| BlaStep {
            z: arithmetic.encode(bla.z),
            a: arithmetic.encode(bla.a),
            b: arithmetic.encode(bla.b),
            ..*bla
        });
        let steps = orbit.steps().iter().chain(rows).map(|&z| arithmetic.encode(z));
        let mut buffers = upload(gpu, "bla", bla_table, page_bytes)?;
        buffers.extend(upload(gpu, "step", steps, page_bytes)?);
        let table = Arc::new(Self { buffers, source });
        lock(&uploaded.0).push((weak, arithmetic, table.clone()));
        Ok(table)
    }

    /// The module `pages` for so many table entries and stored values, and its number of pages.
    pub fn source([entries, steps]: [usize; 2], page_bytes: usize) -> (String, usize) {
        let mut source =
            "import package::{arithmetic::Complex, perturbation::step::BlaStep};\n".to_owned();
        let mut binding = FIRST_BINDING;
        for (name, kind, count, size) in [
            ("bla", "BlaStep", entries, size_of::<BlaStep>()),
            ("step", "Complex", steps, size_of::<[f64; 2]>()),
        ] {
            let page_items = page_bytes / size;
            let mut reader = String::new();
            for (page, first) in (0..count).step_by(page_items).enumerate() {
                let end = first + page_items;
                let read = format!("return {name}s_{page}[index - {first}u];");
                reader +=
                    &if end < count { format!("if index < {end}u {{ {read} }}") } else { read };
                source += &format!(
                    "@group(0) @binding({binding}) var<storage, read> {name}s_{page}: array<{kind}>;"
                );
                binding += 1;
            }
            source += &format!("fn {name}_at(index: u32) -> {kind} {{ {reader} }}");
        }
        (source, binding - FIRST_BINDING)
    }
}

fn upload<T: Pod>(
    gpu: &Gpu,
    name: &str,
    mut items: impl Iterator<Item = T>,
    page_bytes: usize,
) -> Result<Vec<(String, wgpu::Buffer)>> {
    let page = |page: usize| {
        let items = Vec::from_iter(items.by_ref().take(page_bytes / size_of::<T>()));
        let name = format!("{name}s_{page}");
        (!items.is_empty()).then(|| gpu.upload(&name, &items).map(|buffer| (name, buffer)))
    };
    (0..).map_while(page).collect()
}
