//! Runs any engine's kernel on the GPU.
//!
//! A tile is computed in passes. Each takes every unfinished point some steps further and lists
//! those that remain, so that the next has no idle lanes. Between two passes a one-thread shader
//! sizes the next, so a submission holds a chain of them, and most tiles need one round trip. The
//! host only says how much work a submission has time for. `shaders/runner/pass.wesl` says what a
//! kernel must define.

mod kernel;
mod pace;
mod tile_params;

pub use kernel::Kernel;
pub use pace::KernelCost;

use super::store::CHECKPOINT_BYTES;
use super::{GpuTile, KnownInterior, Sample, Summary};
use crate::control::{Control, join, lock};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pipeline, PooledBuffer, STORAGE, Shader};
use crate::view::{Clusters, Layout, Points};
use kernel::SLOTS_OFFSET;
use pace::{PASSES, PassState, Speed};
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tile_params::TileParams;
use wgpu::{Buffer, BufferUsages};

/// The storage buffers that the runner binds for itself, less the two of lavapipe's uniforms.
pub const OWN_BUFFERS: usize = 6;
/// The most points in a tile. A 1920×1080 frame fits.
const MAX_POINTS: usize = 1 << 21;
const MAX_STATE_BYTES: u64 = 384 << 20;
const MIN_POINTS: usize = 1024;
/// A full tile is small enough for a submission to take it this many steps.
const MIN_STEPS: f64 = 32.0;

/// What a kernel is told of a tile, besides its points.
pub struct TileInput {
    /// The bytes of its `Params`.
    pub params: Vec<u8>,
    /// The bytes of its `tile_table`, for what is too long for a uniform.
    pub table: Vec<u8>,
    /// A flag that the kernel must have for this tile. If it lacks it, it is compiled again.
    pub flag: Option<&'static str>,
}

impl TileInput {
    pub fn new(params: impl Into<Vec<u8>>) -> Self {
        Self { params: params.into(), table: vec![0; 16], flag: None }
    }
}

type InputWriter = Box<dyn Fn(&Points) -> Result<TileInput>>;

/// Any engine on the GPU. It is quick to make, once its device has compiled the kernel.
pub struct GpuEngine {
    kernel: Kernel,
    compiled: Arc<CompiledKernel>,
    tables: Vec<(String, Buffer)>,
    input: InputWriter,
    busy: Cell<Duration>,
    /// The points that this proves interior are not iterated.
    pub known_interior: Option<KnownInterior>,
    /// A second engine, which fills in the traces of each tile.
    pub tracer: Option<Box<GpuEngine>>,
    gpu: Arc<Gpu>,
}

#[derive(Default)]
struct CompiledKernels(Mutex<HashMap<Shader, Arc<CompiledKernel>>>);

struct CompiledKernel {
    plan: Arc<Pipeline>,
    pass: Arc<Pipeline>,
    speed: Mutex<Speed>,
    is_warm: AtomicBool,
}

/// The buffers that one tile is computed in, and the kernel that computes it.
struct TileBuffers {
    compiled: Arc<CompiledKernel>,
    work_list: PooledBuffer,
    tile: PooledBuffer,
    params: PooledBuffer,
    table: PooledBuffer,
    states: PooledBuffer,
    groups: PooledBuffer,
}

impl CompiledKernel {
    /// The kernel declares so many `tables` for itself.
    fn of(gpu: &Gpu, kernel: &Kernel, tables: usize) -> Result<Arc<Self>> {
        let max_buffers = gpu.abilities.limits.max_storage_buffers_per_shader_stage as usize;
        // Only Mesa's software driver gains by this.
        let is_lavapipe = gpu.is_software() && gpu.abilities.info.backend == wgpu::Backend::Vulkan;
        let shader = kernel.pass_shader(is_lavapipe && max_buffers >= OWN_BUFFERS + 2 + tables);
        let plan = gpu.pipeline(&Kernel::plan_shader())?;
        let pass = gpu.pipeline(&shader)?;
        let speed = Mutex::new(Speed::guess(gpu, kernel.cost));
        let fresh = Arc::new(CompiledKernel { plan, pass, speed, is_warm: false.into() });
        Ok(lock(&gpu.attachment::<CompiledKernels>().0).entry(shader).or_insert(fresh).clone())
    }
}

impl GpuEngine {
    /// `tables` are the buffers that the kernel declares for itself, by name.
    pub fn new(
        gpu: Arc<Gpu>,
        kernel: Kernel,
        tables: Vec<(String, Buffer)>,
        input: impl Fn(&Points) -> Result<TileInput> + 'static,
    ) -> Result<Self> {
        let compiled = CompiledKernel::of(&gpu, &kernel, tables.len())?;
        Ok(Self {
            gpu,
            kernel,
            compiled,
            tables,
            input: Box::new(input),
            busy: Cell::default(),
            known_interior: None,
            tracer: None,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The device's own time since this was last asked.
    pub fn take_busy_time(&self) -> Duration {
        self.busy.take()
    }

    /// The points in one tile; that many keep the whole device busy.
    pub fn capacity(&self) -> usize {
        let bytes = self.gpu.largest_binding().min(MAX_STATE_BYTES) as usize;
        let by_time = self.guess().together * self.gpu.dispatch_budget().as_secs_f64() / MIN_STEPS;
        let by_memory = bytes / self.compiled.pass.size_of("State");
        (by_time as usize).clamp(MIN_POINTS, MAX_POINTS).min(by_memory).max(1)
    }

    /// Has the driver allocate, clear and load everything for a job of so many `points` now, rather
    /// than during its first tile.
    pub fn warm_up(&self, points: u64) -> Result<()> {
        if !self.compiled.is_warm.load(Ordering::Relaxed) {
            let gpu = &self.gpu;
            let detail = self.kernel.detail;
            let len = points.min(self.capacity() as u64) as usize;
            std::thread::scope(|scope| {
                let summary = scope.spawn(|| gpu.pipeline(&Summary::shader(detail)));
                let target = Self::target(gpu, &self.kernel, len)?;
                let nothing = PassState::new(gpu, self.kernel.cost, 0);
                let params = vec![0; self.compiled.pass.size_of("Params")];
                let input = TileInput { params, table: vec![0; 4096], flag: None };
                self.submit(&self.workspace(len, &input)?, &target, nothing, |_| Ok(()))?;
                join(summary)
            })?;
            self.compiled.is_warm.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Samples up to [`GpuTile::capacity`] points. It returns soon after `control` is cancelled.
    pub fn sample(&self, points: &Points, control: &Control) -> Result<GpuTile> {
        let mut target = Self::target(&self.gpu, &self.kernel, points.len())?;
        let tracer = self.tracer.as_deref().map(|tracer| (tracer, false));
        for (engine, is_fresh) in std::iter::once((self, true)).chain(tracer) {
            let mut first = 0;
            for tile in points.split(engine.capacity()) {
                engine.sample_tile(&tile, (&target, first), is_fresh, control)?;
                first += tile.len();
            }
        }
        target.checkpoints = None;
        Ok(target)
    }

    fn target(gpu: &Arc<Gpu>, kernel: &Kernel, len: usize) -> Result<GpuTile> {
        let checkpoints = || gpu.pooled::<[u8; CHECKPOINT_BYTES]>(len, STORAGE);
        let checkpoints = kernel.shader.has_flag("CHECKPOINTS").then(checkpoints).transpose()?;
        Ok(GpuTile { checkpoints, ..GpuTile::new(gpu, len, kernel.detail)? })
    }

    fn sample_tile(
        &self,
        points: &Points,
        (target, first): (&GpuTile, usize),
        is_fresh: bool,
        control: &Control,
    ) -> Result<()> {
        let mask =
            self.known_interior.as_ref().and_then(|known| known.test_for(points)?.mask(points));
        let tile = TileParams::new(points, first, mask.is_some());
        let input = (self.input)(points)?;
        let space = self.workspace(points.len(), &input)?;
        let compiled = &space.compiled;
        let set_up = |commands: &mut Commands| {
            // Every sample starts as not computed.
            let [start, size] =
                [first, points.len()].map(|count| (count * size_of::<Sample>()) as u64);
            if is_fresh {
                commands.encoder.clear_buffer(&target.samples, start, Some(size));
            }
            let lists = match &points.layout {
                Layout::Grid(_) => &[][..],
                Layout::List(sites) => sites.as_flattened(),
                Layout::Polar(polar) => &[polar.directions.as_flattened(), &polar.radii].concat(),
                Layout::Clusters(Clusters { centres, offsets }) => {
                    &[centres.as_flattened(), offsets.as_flattened()].concat()
                }
            };
            let offset = SLOTS_OFFSET + size_of::<[u32; 2]>() * points.len();
            commands.write(&space.work_list, offset as u64, lists)?;
            if let Some(mask) = &mask {
                commands.write(&space.work_list, SLOTS_OFFSET as u64, mask)?;
            }
            commands.write(&space.tile, 0, &[tile])?;
            commands.write(&space.table, 0, &input.table)?;
            commands.write(&space.params, 0, &input.params)
        };
        let longest = lock(&self.gpu.pacing).longest_submission.unwrap_or(Duration::MAX);
        let mut set_up = Some(set_up);
        let budget = self.gpu.dispatch_budget().min(longest);
        let mut state = PassState::new(&self.gpu, self.kernel.cost, tile.threads());
        while state.live > 0 {
            control.check()?;
            let allowed = lock(&compiled.speed).allow(self.guess(), state, budget);
            let before = |commands: &mut _| set_up.take().map_or(Ok(()), |set_up| set_up(commands));
            let (done, took) = self.submit(&space, target, allowed, before)?;
            lock(&compiled.speed).learn(self.guess(), &done, took, budget);
            state = done;
        }
        Ok(())
    }

    fn guess(&self) -> Speed {
        Speed::guess(&self.gpu, self.kernel.cost)
    }

    fn workspace(&self, points: usize, input: &TileInput) -> Result<TileBuffers> {
        let bytes = |count: usize, usage| self.gpu.pooled::<u8>(count, STORAGE | usage);
        let compiled = match input.flag.filter(|flag| !self.kernel.shader.has_flag(flag)) {
            Some(flag) => {
                let kernel =
                    Kernel { shader: self.kernel.shader.clone().flag(flag, true), ..self.kernel };
                CompiledKernel::of(&self.gpu, &kernel, self.tables.len())?
            }
            None => self.compiled.clone(),
        };
        Ok(TileBuffers {
            compiled,
            // Two lists of indices, and a site, for each point. One circle also has its radius.
            work_list: bytes(SLOTS_OFFSET + (points + 1) * size_of::<[u32; 4]>(), STORAGE)?,
            tile: bytes(size_of::<TileParams>(), BufferUsages::UNIFORM)?,
            params: bytes(input.params.len(), BufferUsages::UNIFORM)?,
            table: bytes(input.table.len(), STORAGE)?,
            states: bytes(points * self.compiled.pass.size_of("State"), STORAGE)?,
            groups: bytes(size_of::<[u32; 3]>(), BufferUsages::INDIRECT)?,
        })
    }

    /// Runs one chain of passes, after what `before` records.
    fn submit(
        &self,
        space: &TileBuffers,
        target: &GpuTile,
        state: PassState,
        before: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<(PassState, Duration)> {
        let mut buffers: Vec<(&str, &Buffer)> = vec![
            ("work_list", &space.work_list),
            ("groups", &space.groups),
            ("tile", &space.tile),
            ("stored_tile", &space.tile),
            ("params", &space.params),
            ("stored_params", &space.params),
            ("tile_table", &space.table),
            ("states", &space.states),
            ("samples", &target.samples),
            ("details", &target.details),
        ];
        buffers.extend(target.checkpoints.as_deref().map(|buffer| ("checkpoints", buffer)));
        buffers.extend(self.tables.iter().map(|(name, buffer)| (name.as_str(), buffer)));
        let CompiledKernel { plan, pass, .. } = &*space.compiled;
        let bindings = [plan.bind(&self.gpu, &buffers)?, pass.bind(&self.gpu, &buffers)?];
        let pending = self.gpu.submit(|commands| {
            before(commands)?;
            commands.write(&space.work_list, 0, &[state])?;
            commands.timed(|chain| {
                for passes_left in (0..=PASSES).rev() {
                    plan.set(chain, &bindings[0]);
                    chain.dispatch_workgroups(1, 1, 1);
                    if passes_left > 0 {
                        pass.set(chain, &bindings[1]);
                        chain.dispatch_workgroups_indirect(&space.groups, 0);
                    }
                }
            })?;
            commands.download(&space.work_list, 1)
        })?;
        let (done, took) = pending.wait_timed()?;
        let done: PassState = done.read()?[0];
        let operations = done.operations(self.kernel.cost);
        let took = self.gpu.options.driver.time(&self.gpu.device, took, operations);
        self.busy.update(|busy| busy + took);
        Ok((done, took))
    }
}
