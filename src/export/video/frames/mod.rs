//! Makes any frames of a video from the strips of its map.

mod colours;
mod composition;
mod compositor;
mod cpu;
mod flashes;
mod gpu;
mod needs;
mod pixels;

pub use colours::ColourPlan;
pub use composition::Geometry;
pub use compositor::{Compositor, VideoFrame};
pub use flashes::Flashes;
pub use gpu::shaders;
pub use pixels::PixelFormat;

use super::direction::{Dive, Pace};
use super::map::{Limit, Sampler, StripFolder, Survey, Tier};
use super::settings::{VideoPlan, VideoSettings};
use crate::colour::Colouring;
use crate::control::{Control, lock};
use crate::engine::Device;
use crate::error::Result;
use crate::export::Shard;
use crate::render::{Attempt, Renderer, Request, Scheduler};
use colours::Fitter;
use needs::Needs;
use std::sync::{Arc, Mutex};

pub struct FrameRenderer {
    settings: VideoSettings,
    needs: Needs,
    fitter: Fitter,
    pub sampler: Arc<Sampler>,
    pub plan: VideoPlan,
    findings: Mutex<Findings>,
}

/// What was measured in the frames that this run has made.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub flashes: Flashes,
    /// The largest share of a frame that ran out of iterations, and the limit there.
    pub undecided: (f64, u64),
}

impl FrameRenderer {
    /// With the plan of an `earlier` one for these settings, it makes the pictures that one would.
    pub fn new(
        settings: &VideoSettings,
        earlier: Option<VideoPlan>,
        scheduler: &Arc<Scheduler>,
        control: &Control,
    ) -> Result<Self> {
        let (map, needs) = (&settings.map, Needs::of(settings, &settings.dive()));
        let request = Request {
            iterations: settings.iterations,
            detail: needs_detail(settings),
            tracing: settings.tracing()?,
            choices: settings.choices,
            // On the CPU, resampling a pixel costs about as much as sampling a point.
            workload: needs.shown(Tier::Full).count() as u64 * map.size_of(Tier::Full).pixels()
                + settings.end.size.pixels() * u64::from(settings.frames),
            ..Request::new(map.deepest_frame(settings.end.size))
        };
        let sampling = earlier.as_ref().map(|plan| &plan.sampling);
        let mut sampler = Sampler::new(map, request, sampling, scheduler, control)?;
        needs.check_memory(settings, &sampler, sampler.deepest.plan().device == Device::Gpu)?;
        if let Some(path) = &settings.strips {
            let Request { iterations, tracing, .. } = sampler.request;
            let folder = StripFolder::open(path, map, iterations, tracing, control)?;
            folder.check_room([Tier::Full, Tier::Coarse, Tier::Survey].into_iter().flat_map(
                |tier| {
                    let bytes =
                        sampler.layout(tier, 0, sampler.deepest.plan().task.iterations).bytes();
                    needs.kept.clone().map(move |number| (tier, number, bytes))
                },
            ))?;
            sampler.folder = Some(folder);
        }
        Self::surveyed(
            settings,
            needs,
            earlier,
            Survey::new(sampler.into(), control)?.into(),
            control,
        )
    }

    /// As [`Self::new`], but quicker if the `settings` only direct the same dive in another way.
    pub fn redirected(&self, settings: &VideoSettings, control: &Control) -> Result<Self> {
        let (own, Sampler { request, deepest, .. }) = (&self.settings, &*self.sampler);
        let serves = (&own.map, &own.end, own.iterations)
            == (&settings.map, &settings.end, settings.iterations)
            && (own.choices, &own.strips) == (settings.choices, &settings.strips)
            && request.detail >= needs_detail(settings)
            && request.tracing.covers(settings.tracing()?);
        if !serves {
            let scheduler = Scheduler::new(&deepest.scheduler.hardware, settings.choices);
            return Self::new(settings, None, &scheduler, control);
        }
        let needs = Needs::of(settings, &settings.dive());
        Self::surveyed(settings, needs, None, self.fitter.survey.clone(), control)
    }

    /// The `needs` are those of an even pace.
    fn surveyed(
        settings: &VideoSettings,
        needs: Needs,
        earlier: Option<VideoPlan>,
        survey: Arc<Survey>,
        control: &Control,
    ) -> Result<Self> {
        let sampler = survey.sampler.clone();
        sampler.deepest.scheduler.run(control, |attempt| {
            attempt.on_cores(|| {
                let (limits, landmarks) = match &earlier {
                    Some(plan) => (plan.limits.clone(), plan.landmarks.clone()),
                    None => survey.read(needs.kept.clone(), settings.frames, attempt.control)?,
                };
                let dive = match settings.direction.pace {
                    Pace::Landmarks => settings.dive().paced(&landmarks),
                    Pace::Even => settings.dive(),
                };
                let needs = Needs { kept: needs.kept.clone(), ..Needs::of(settings, &dive) };
                let mut fitter = Fitter::new(dive, settings.looks(), survey.clone());
                match &earlier {
                    Some(plan) => fitter.plan = plan.colours.clone(),
                    None => fitter.make_plan(settings.fps, attempt.control)?,
                }
                let (sampling, colours) = (sampler.deepest.plan().clone(), fitter.plan.clone());
                let plan =
                    earlier.clone().unwrap_or(VideoPlan { sampling, limits, landmarks, colours });
                let (settings, sampler) = (settings.clone(), sampler.clone());
                Ok(Self { settings, needs, fitter, sampler, plan, findings: Mutex::default() })
            })
        })
    }

    pub fn dive(&self) -> &Dive {
        &self.fitter.dive
    }

    pub fn findings(&self) -> Findings {
        lock(&self.findings).clone()
    }

    pub fn limit(&self, strip: u32) -> Limit {
        let limits = &self.plan.limits;
        limits[(strip.saturating_sub(self.needs.kept.start) as usize).min(limits.len() - 1)]
    }

    pub fn compositor<'a>(&'a self, attempt: Attempt<'a>) -> Result<Compositor<'a>> {
        Compositor::new(self, attempt)
    }

    /// The strips that belong in the folder. A `shard` has a share of those that no frame shows.
    fn to_keep(&self, shard: Option<Shard>) -> Vec<(Tier, u32)> {
        let numbers = self.needs.kept.clone().rev().filter(|_| self.sampler.folder.is_some());
        let is_own = |&(tier, number): &(Tier, u32)| {
            shard.is_none_or(|shard| shard.owns(number) && !self.needs.shows(tier, number))
        };
        numbers.flat_map(|it| [(Tier::Full, it), (Tier::Coarse, it)]).filter(is_own).collect()
    }
}

impl AsRef<Renderer> for FrameRenderer {
    fn as_ref(&self) -> &Renderer {
        &self.sampler.deepest
    }
}

/// Strips that are kept have it for later looks.
fn needs_detail(settings: &VideoSettings) -> bool {
    settings.strips.is_some() || settings.looks().iter().any(Colouring::needs_detail)
}
