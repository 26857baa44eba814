//! Gets strips: from their folder if it has them, and else by sampling on the dive's one orbit.

use super::folder::StripFolder;
use super::pack::{StripBand, Target};
use super::strip::{Channels, Strip, StripLayout, Words};
use super::{Map, Tier};
use crate::control::{Control, lock};
use crate::engine::{Device, EngineKind, GpuTile, Status};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::orbit::Orbit;
use crate::render::{
    Attempt, Choices, DeviceChoice, EngineChoice, Job, Plan, Renderer, SampleRequest,
};
use crate::view::{Points, Rect};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// A strip is sampled in bands of at most this many points, since a packed sample is half the size.
const GPU_BAND: usize = 1 << 23;
/// A direct engine proves nothing interior, so this many of a band's points are sampled again to
/// learn how many are truly undecided.
const MAX_RESAMPLED: usize = 1 << 11;
/// At a distance d from the set, the count takes d ln 2 to rise by one, and a half tells 2,048 steps
/// of that apart. Within this many of the last frame's half-heights, a step is under a pixel of
/// 1920×1080. A dive that ends further out would show the steps, and keeps 32 bits.
const MAX_DISTANCE_FOR_HALVES: f32 = 4.0;

pub struct StripSampler {
    pub map: Map,
    pub request: SampleRequest,
    /// It is planned for the location, so its orbit serves every strip.
    pub deepest: Renderer,
    /// The same by perturbation on the CPU, where all shards agree. Its samples have their detail.
    pub on_cpu: Renderer,
    pub channels: Channels,
    pub folder: Option<StripFolder>,
    /// The strips that this run has sampled, and those that it has found sound in the folder.
    sampled: Mutex<BTreeSet<(Tier, u32)>>,
    loaded: Mutex<BTreeSet<(Tier, u32)>>,
}

impl StripSampler {
    /// On the host a strip is sampled in bands of at most this many points.
    pub const HOST_BAND: usize = 1 << 21;

    /// With an `earlier` plan, it keeps to that plan's device and arithmetic. It keeps the `orbit`
    /// if that suits.
    pub fn new(
        map: &Map,
        mut request: SampleRequest,
        needs_angle: bool,
        earlier: Option<&Plan>,
        orbit: Option<Arc<Orbit>>,
        job: &Arc<Job>,
        control: &Control,
    ) -> Result<Self> {
        if let Some(plan) = earlier {
            keep_to(plan, &mut request);
        }
        let deepest = Renderer::in_job(job, &request, orbit, control)?;
        keep_to(deepest.plan(), &mut request);
        let on_cpu = deepest.retarget(&on_cpu(&request), control)?;
        let channels = Channels {
            distance: request.detail,
            angle: needs_angle,
            trace: request.tracing.is_needed(),
            halves: ends_near_set(&request, &on_cpu, control)?,
        };
        Ok(Self {
            map: map.clone(),
            request,
            deepest,
            on_cpu,
            channels,
            folder: None,
            sampled: Mutex::default(),
            loaded: Mutex::default(),
        })
    }

    /// How many full strips this run has sampled.
    pub fn strips_rendered(&self) -> u32 {
        lock(&self.sampled).iter().filter(|(tier, _)| *tier == Tier::Full).count() as u32
    }

    /// The size of the largest strip of a tier.
    pub fn strip_bytes(&self, tier: Tier) -> u64 {
        self.layout(tier, 0, self.deepest.plan().task.iterations).bytes()
    }

    fn layout(&self, tier: Tier, number: u32, limit: u64) -> StripLayout {
        let channels = match tier {
            Tier::Survey => {
                Channels { distance: true, angle: true, halves: false, ..self.channels }
            }
            _ => self.channels,
        };
        StripLayout::new(&self.map, tier, number, limit, channels)
    }

    /// Plans one strip, with the cheapest engine that suits it.
    pub fn plan(
        &self,
        tier: Tier,
        number: u32,
        limit: u64,
        attempt: Attempt<'_>,
    ) -> Result<Renderer> {
        let frame = self.map.frame_around(tier, number);
        let request = SampleRequest { frame, iterations: Some(limit), ..self.request.clone() };
        Renderer::within(attempt, &request, &mut self.deepest.orbit())
    }

    /// Gets a strip, onto the `gpu` if there is one. A kept one may have another `limit`.
    pub fn strip(
        &self,
        (tier, number): (Tier, u32),
        limit: u64,
        gpu: Option<&Arc<Gpu>>,
        attempt: Attempt<'_>,
    ) -> Result<Strip> {
        let load = || attempt.on_cores(|| self.load(tier, number, limit, gpu));
        if let Some(strip) = load()? {
            return Ok(strip);
        }
        let locking = self.folder.as_ref().map(|folder| folder.lock(tier, number, attempt.control));
        let _lock = locking.transpose()?;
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
        let file = || self.folder.as_ref()?.find(key.0, key.1, limit);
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
        limit: u64,
        gpu: Option<&Arc<Gpu>>,
    ) -> Result<Option<Strip>> {
        let file = self.folder.as_ref().and_then(|folder| folder.find(tier, number, limit));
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
        let Plan { task, .. } = renderer.plan();
        let layout = self.layout(tier, number, task.iterations);
        let factors = self.map.distance_factors(tier, number);
        let mut undecided = 0;
        let max_points = gpu.map_or(Self::HOST_BAND, |gpu| GPU_BAND.min(GpuTile::capacity(gpu)));
        let bands = layout.rows.div_ceil((max_points / layout.columns()).max(1) as u32);
        let mut words = Words::new(&layout, gpu)?;
        for band in 0..bands {
            let rows = layout.rows * band / bands..layout.rows * (band + 1) / bands;
            let points = self.map.points(tier, number, rows.clone(), &task.reference);
            let summary = match &mut words {
                Words::Host(words) => {
                    let (tile, summary) = renderer.submit_to_host(&points, 0, attempt)?;
                    attempt.on_cores(|| layout.pack(&tile, rows.start, factors, words));
                    summary
                }
                Words::Gpu { gpu, words, layout: layout_buffer } => {
                    let (store, summary) = renderer.submit(&points, 0, attempt)?;
                    let band =
                        StripBand { factors, first_row: rows.start, points: points.len() as u32 };
                    let target = Target { gpu, layout: &layout, layout_buffer, words };
                    target.pack(band, &store, &points, &summary.picks)?;
                    summary
                }
            };
            let at_limit = summary.blocks.iter().map(|block| u64::from(block.undecided)).sum();
            undecided += renderer.undecided(&points, at_limit, MAX_RESAMPLED, attempt.control)?;
        }
        let undecided = undecided as f64 / self.map.size_of(tier).pixels() as f64;
        let strip = Strip { layout, words, iterations: task.iterations, undecided };
        if let Some(folder) = &self.folder {
            let is_first = lock(&self.sampled).iter().all(|(other, _)| *other != tier);
            if is_first && tier == Tier::Full && folder.has_unexplained_file(tier, number) {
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

/// The request that the survey is sampled by.
pub(super) fn on_cpu(request: &SampleRequest) -> SampleRequest {
    SampleRequest { choices: Choices::PERTURBATION_ON_CPU, detail: true, ..request.clone() }
}

/// Whether the target is near enough to the set for strips of halves.
fn ends_near_set(request: &SampleRequest, renderer: &Renderer, control: &Control) -> Result<bool> {
    let frame = &request.frame;
    let middle = Rect { x: frame.size.width / 2, y: frame.size.height / 2, width: 1, height: 1 };
    let tile =
        renderer.sample(&Points::grid(renderer.lattice(frame), frame.grid(middle)), control)?;
    let [x, y] = tile.details[0].distance;
    let half_heights = 2.0 * x.hypot(y) / frame.size.height as f32;
    Ok(!tile.samples[0].is(Status::Escaped) || half_heights < MAX_DISTANCE_FOR_HALVES)
}

/// Leaves the planner no choice that depends on the state of the machine.
fn keep_to(plan: &Plan, request: &mut SampleRequest) {
    let choices = &mut request.choices;
    // The direct ladder changes device with depth, by a fixed rule.
    if choices.engine != EngineChoice::Direct {
        let on_gpu = plan.device == Device::Gpu;
        choices.device = if on_gpu { DeviceChoice::Gpu } else { DeviceChoice::Cpu };
    }
    choices.no_f64 |= plan.engine == EngineKind::Perturbation && !plan.shader_f64;
}
