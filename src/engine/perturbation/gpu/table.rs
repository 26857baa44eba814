//! An orbit and its skip table on the device, in as many buffers as they need.

use super::Arithmetic;
use crate::control::lock;
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::orbit::{Jump, Orbit};
use bytemuck::Pod;
use std::fmt::Write;
use std::sync::{Arc, Mutex, Weak};

/// The storage buffers that the tile runner binds for itself.
const RUNNER_BUFFERS: u32 = 4;

pub struct Table {
    orbit: Weak<Orbit>,
    arithmetic: Arithmetic,
    pub buffers: Vec<(Binding, wgpu::Buffer)>,
    /// The bindings, `jump_at` and `step_at`.
    pub source: String,
}

/// The explorer makes many engines from one orbit.
#[derive(Default)]
struct Latest(Mutex<Option<Arc<Table>>>);

impl Table {
    pub fn of(gpu: &Gpu, orbit: &Arc<Orbit>, arithmetic: Arithmetic) -> Result<Arc<Self>> {
        let (latest, weak) = (gpu.attachment::<Latest>(), Arc::downgrade(orbit));
        let mut latest = lock(&latest.0);
        latest.take_if(|table| !table.orbit.ptr_eq(&weak) || table.arithmetic != arithmetic);
        if let Some(table) = &*latest {
            return Ok(table.clone());
        }
        let mut table =
            Self { orbit: weak, arithmetic, buffers: Vec::new(), source: String::new() };
        table.add(gpu, "jump", "Jump", &orbit.jumps, |jump| Jump {
            z: arithmetic.encode(jump.z),
            a: arithmetic.encode(jump.a),
            b: arithmetic.encode(jump.b),
            ..*jump
        })?;
        table.add(gpu, "step", "Complex", &orbit.steps, |&z| arithmetic.encode(z))?;
        Ok(latest.insert(Arc::new(table)).clone())
    }

    /// Uploads `items` page by page, and writes the function `{name}_at` that reads them.
    fn add<T: Pod>(
        &mut self,
        gpu: &Gpu,
        name: &str,
        kind: &str,
        items: &[T],
        encode: impl Fn(&T) -> T,
    ) -> Result<()> {
        let page_items = gpu.largest_binding().min(1 << 30) as usize / size_of::<T>();
        let pages = items.len().div_ceil(page_items);
        let slots = gpu.device.limits().max_storage_buffers_per_shader_stage - RUNNER_BUFFERS;
        if self.buffers.len() + pages > slots as usize {
            let adapter = gpu.name();
            return Err(Error::Gpu(format!(
                "the orbit is too long for {adapter}; use --device cpu"
            )));
        }
        let mut reader = format!("fn {name}_at(index: u32) -> {kind} {{\n");
        for (page, items) in items.chunks(page_items).enumerate() {
            let (binding, first) = (self.buffers.len(), page * page_items);
            let encoded: Vec<T> = items.iter().map(&encode).collect();
            self.buffers.push((Binding::Read, gpu.upload(&encoded, wgpu::BufferUsages::STORAGE)?));
            let _ = writeln!(
                self.source,
                "@group(1) @binding({binding}) var<storage, read> {name}s_{page}: array<{kind}>;"
            );
            let read = format!("return {name}s_{page}[index - {first}u];");
            let _ = match page + 1 < pages {
                true => writeln!(reader, "if index < {}u {{ {read} }}", first + page_items),
                false => writeln!(reader, "{read}\n}}"),
            };
        }
        self.source += &reader;
        Ok(())
    }
}
