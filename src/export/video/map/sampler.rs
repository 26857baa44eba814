//! Gets strips: from their folder if it has them, and else by sampling on the dive's one orbit.

use super::strip::{Strip, StripLayout, Words};
use super::{Map, StripFolder, Tier};
use crate::control::{Control, lock};
use crate::engine::{Device, EngineKind, GpuTile, SampleStore, Summary, Tracing};
use crate::error::Result;
use crate::gpu::{Gpu, Shader, layout, rows_of};
use crate::render::{Attempt, DeviceChoice, EngineChoice, Plan, Renderer, Request, Scheduler};
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// A strip is sampled in bands of at most this many points, since a packed sample is half the size.
const GPU_BAND: usize = 1 << 23;

const GROUP_SIZE: usize = 64;

pub struct Sampler {
    pub map: Map,
    pub request: Request,
    /// Planned for the location, so its orbit serves every strip.
    pub deepest: Renderer,
    pub folder: Option<StripFolder>,
    /// The strips that this run has sampled, and those that it has found sound in the folder.
    sampled: Mutex<BTreeSet<(Tier, u32)>>,
    loaded: Mutex<BTreeSet<(Tier, u32)>>,
}

/// Twin: `shaders/video/pack.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Band {
    factors: [f32; 2],
    first_row: u32,
    points: u32,
}

pub fn pack_shader() -> Shader {
    (Shader::new("video/pack").constant("GROUP_SIZE", GROUP_SIZE))
        .layout(layout!(Band: factors, first_row, points))
        .layout(StripLayout::LAYOUT)
}

impl Sampler {
    pub const HOST_BAND: usize = 1 << 21;

    /// With an `earlier` plan, it keeps to that plan's device and arithmetic.
    pub fn new(
        map: &Map,
        mut request: Request,
        earlier: Option<&Plan>,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<Self> {
        if let Some(plan) = earlier {
            keep_to(plan, &mut request);
        }
        let deepest = Renderer::in_job(scheduler, &request, None, control)?;
        keep_to(deepest.plan(), &mut request);
        let (sampled, loaded) = Default::default();
        Ok(Self { map: map.clone(), request, deepest, folder: None, sampled, loaded })
    }

    /// How many full strips this run has sampled.
    pub fn strips_rendered(&self) -> u32 {
        lock(&self.sampled).iter().filter(|(tier, _)| *tier == Tier::Full).count() as u32
    }

    pub fn layout(&self, tier: Tier, number: u32, limit: u64) -> StripLayout {
        let Request { detail, tracing, .. } = &self.request;
        let detail = *detail || tier == Tier::Survey;
        StripLayout::new(&self.map, tier, number, limit, detail, Tracing::is_needed(*tracing))
    }

    /// The engine is the cheapest that suits this strip.
    pub fn plan(
        &self,
        tier: Tier,
        number: u32,
        limit: u64,
        attempt: Attempt<'_>,
    ) -> Result<Renderer> {
        let frame = self.map.frame_around(tier, number);
        let request = Request { frame, iterations: Some(limit), ..self.request.clone() };
        Renderer::within(attempt, &request, &mut self.deepest.orbit())
    }

    /// On the `gpu`, if there is one. `limit` is for a strip that must be sampled.
    pub fn strip(
        &self,
        (tier, number): (Tier, u32),
        limit: u64,
        gpu: Option<&Arc<Gpu>>,
        attempt: Attempt<'_>,
    ) -> Result<Strip> {
        let load = || attempt.on_cores(|| self.load(tier, number, gpu));
        if let Some(strip) = load()? {
            return Ok(strip);
        }
        let claim = self.folder.as_ref().map(|it| it.claim(tier, number, attempt.control));
        let _claim = claim.transpose()?;
        match load()? {
            Some(made_meanwhile) => Ok(made_meanwhile),
            None => {
                self.make(tier, number, &self.plan(tier, number, limit, attempt)?, gpu, attempt)
            }
        }
    }

    /// Makes sure that the folder has this strip.
    pub fn keep(
        &self,
        key: (Tier, u32),
        limit: u64,
        gpu: Option<&Arc<Gpu>>,
        attempt: Attempt<'_>,
    ) -> Result<()> {
        let is_known = lock(&self.sampled).contains(&key) || lock(&self.loaded).contains(&key);
        let file = || self.folder.as_ref()?.find(key.0, key.1);
        if is_known || file().is_some_and(|file| attempt.on_cores(|| file.has_sound_rows())) {
            return Ok(());
        }
        self.strip(key, limit, gpu, attempt).map(drop)
    }

    /// Removes from the folder what this run sampled on a GPU that has since proved wrong.
    pub fn discard_sampled(&self) {
        for (tier, number) in lock(&self.sampled).extract_if(.., |(tier, _)| *tier != Tier::Survey)
        {
            self.folder.iter().for_each(|folder| folder.discard(tier, number));
        }
    }

    pub(super) fn load(
        &self,
        tier: Tier,
        number: u32,
        gpu: Option<&Arc<Gpu>>,
    ) -> Result<Option<Strip>> {
        let file = self.folder.as_ref().and_then(|folder| folder.find(tier, number));
        let strip = file.map_or(Ok(None), |file| file.load(gpu))?;
        lock(&self.loaded).extend(strip.as_ref().map(|_| (tier, number)));
        Ok(strip)
    }

    /// Samples a strip, and stores it if there is a folder.
    pub(super) fn make(
        &self,
        tier: Tier,
        number: u32,
        renderer: &Renderer,
        gpu: Option<&Arc<Gpu>>,
        attempt: Attempt<'_>,
    ) -> Result<Strip> {
        let Plan { task, engine, .. } = renderer.plan();
        let layout = self.layout(tier, number, task.iterations);
        let (factors, mut undecided) = (self.map.distance_factors(tier, number), 0.0);
        let most = gpu.map_or(Self::HOST_BAND, |gpu| GPU_BAND.min(GpuTile::capacity(gpu)));
        let bands = layout.rows.div_ceil((most / layout.columns()).max(1) as u32);
        let mut words = Words::new(&layout, gpu)?;
        for band in 0..bands {
            let rows = layout.rows * band / bands..layout.rows * (band + 1) / bands;
            let points = self.map.points(tier, number, rows.clone(), &task.reference);
            let summary: Summary = match &mut words {
                Words::Host(words) => {
                    let (tile, summary) = renderer.submit_to_host(&points, 0, attempt)?;
                    attempt.on_cores(|| layout.pack(&tile, rows.start, factors, words));
                    summary
                }
                Words::Gpu { gpu, words, layout } => {
                    let (store, summary) = renderer.submit(&points, 0, attempt)?;
                    let band = Band { factors, first_row: rows.start, points: points.len() as u32 };
                    pack_on_gpu(gpu, &store, band, [layout, words])?;
                    summary
                }
            };
            undecided += summary.blocks.iter().map(|it| f64::from(it.undecided)).sum::<f64>();
        }
        // The other engines prove nothing interior, so that all of the set is undecided for them.
        let points = self.map.size_of(tier).pixels() as f64;
        let undecided = if *engine == EngineKind::Perturbation { undecided / points } else { 0.0 };
        let strip = Strip { layout, words, iterations: task.iterations, undecided };
        if let Some(folder) = &self.folder {
            let is_first = lock(&self.sampled).iter().all(|(other, _)| *other != tier);
            if is_first && tier == Tier::Full && folder.has_file(tier, number) {
                attempt.control.notify(format!(
                    "{} is damaged, or has another limit or other signals; such strips are made again",
                    folder.path_of(tier, number).display()
                ));
            }
            attempt.on_cores(|| match &strip.words {
                Words::Host(words) => folder.save(tier, &strip, words),
                Words::Gpu { gpu, words, .. } => {
                    folder.save(tier, &strip, &gpu.read(words, layout.words())?)
                }
            })?;
        }
        lock(&self.sampled).insert((tier, number));
        Ok(strip)
    }
}

fn pack_on_gpu(
    gpu: &Arc<Gpu>,
    store: &SampleStore,
    band: Band,
    [layout, words]: [&wgpu::Buffer; 2],
) -> Result<()> {
    let packing = gpu.submit(|commands| {
        let (samples, details) = store.on_gpu(commands)?;
        let buffers = [
            ("strip", layout),
            ("band", &commands.upload(&[band])?),
            ("samples", &samples),
            ("details", &details.map_or_else(|| commands.scratch::<u32>(0), Ok)?),
            ("words", words),
        ];
        let groups = rows_of((band.points as usize).div_ceil(GROUP_SIZE));
        commands.dispatch(&pack_shader(), &buffers, groups)
    });
    packing?.wait()
}

/// Leaves the planner no choice that depends on the state of the machine.
fn keep_to(plan: &Plan, request: &mut Request) {
    let choices = &mut request.choices;
    // The direct ladder changes device with depth, by a fixed rule.
    if choices.engine != EngineChoice::Direct {
        let on_gpu = plan.device == Device::Gpu;
        choices.device = if on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
    }
    choices.no_f64 |= plan.engine == EngineKind::Perturbation && !plan.shader_f64;
}
