//! Plans a video: its orbit, the limits of its strips, its pace and its colours.

use super::colours::{ColourPlan, Fitter};
use super::composition::Geometry;
use super::needs::Needs;
use crate::colour::Colouring;
use crate::control::Control;
use crate::engine::Device;
use crate::error::Result;
use crate::export::shard::Shard;
use crate::export::video::direction::{Dive, Landmarks};
use crate::export::video::map::{Map, StripFolder, StripLimit, StripSampler, Survey, Tier};
use crate::export::video::request::Video;
use crate::orbit::Orbit;
use crate::render::{Job, Plan, SampleRequest};
use crate::view::Size;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A planned video, from which a [`FrameCompositor`](super::Compositor) makes frames.
#[derive(Clone)]
pub struct FrameRenderer {
    /// The request, checked.
    pub(super) video: Video,
    pub(super) needs: Needs,
    pub(super) fitter: Arc<Fitter>,
    pub sampler: Arc<StripSampler>,
    pub plan: VideoPlan,
}

/// Everything decided that bears on the frames.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VideoPlan {
    /// The plan for the location itself.
    pub sampling: Plan,
    /// The limit of each strip, from the one of this number outward.
    pub first_strip: u32,
    pub limits: Vec<StripLimit>,
    pub landmarks: Landmarks,
    pub colours: ColourPlan,
}

impl FrameRenderer {
    /// With the plan of an `earlier` one for this request, it makes the frames that one would.
    pub fn new(
        video: &Video,
        earlier: Option<VideoPlan>,
        job: &Arc<Job>,
        control: &Control,
    ) -> Result<Self> {
        let video = video.checked()?;
        Self::on_map(&video, &video.map()?, earlier, job, control)
    }

    /// Like [`Self::new`], for a checked request whose map is known. Every refusal comes before the
    /// survey, which is the first thing to write to the folder of strips.
    pub(in crate::export::video) fn on_map(
        video: &Video,
        map: &Map,
        earlier: Option<VideoPlan>,
        job: &Arc<Job>,
        control: &Control,
    ) -> Result<Self> {
        let needs = Needs::of(video, map, &video.dive());
        let sampling = earlier.as_ref().map(|plan| &plan.sampling);
        let mut sampler = sampler_for(video, map, &needs, sampling, None, job, control)?;
        // Reserving room on the GPU takes time, so only kept strips are worth it this early.
        job.run(control, |attempt| {
            let is_on_gpu = sampler.deepest.plan().device == Device::Gpu;
            let mut gpu = is_on_gpu.then(|| attempt.job.hardware.gpu()).transpose()?;
            if let Some(open) = gpu.as_ref().filter(|_| video.strips.is_some())
                && !needs.fit_on(open, &sampler)?
            {
                gpu = None;
            }
            needs.check_memory(video, &sampler, gpu.as_deref())
        })?;
        if let Some(path) = &video.strips {
            let SampleRequest { iterations, tracing, .. } = sampler.request;
            let folder = StripFolder::new(path, map, iterations, tracing, sampler.channels.angle);
            folder.check_room(needs.kept.clone(), |tier| sampler.strip_bytes(tier))?;
            folder.create(control)?;
            sampler.folder = Some(folder);
        }
        let survey = Survey::new(sampler.into());
        let mut renderer = Self::surveyed(video, &needs, earlier.as_ref(), survey.into(), control)?;
        if earlier.is_none() {
            renderer = renderer.with_colour_plan(control)?;
        }
        Ok(renderer)
    }

    /// A renderer for a preview. It is quick, since it has no [colour plan](Self::with_colour_plan),
    /// and quicker still if `video` only directs the same dive as an `earlier` one in another way.
    pub fn draft(
        video: &Video,
        earlier: Option<&Self>,
        job: &Arc<Job>,
        control: &Control,
    ) -> Result<Self> {
        let video = &video.checked()?;
        let map = &video.map()?;
        let needs = Needs::of(video, map, &video.dive());
        let survey = match earlier {
            Some(earlier) if earlier.has_samples_for(video)? => earlier.fitter.survey.clone(),
            _ => {
                let orbit = earlier.and_then(|earlier| earlier.sampler.on_cpu.orbit());
                let sampler = sampler_for(video, map, &needs, None, orbit, job, control)?;
                Survey::new(sampler.into()).into()
            }
        };
        Self::surveyed(video, &needs, None, survey, control)
    }

    fn has_samples_for(&self, video: &Video) -> Result<bool> {
        let StripSampler { map, request, channels, .. } = &*self.sampler;
        Ok(*map == video.map()?
            && self.video.end() == video.end()
            && self.video.location.iterations == video.location.iterations
            && self.video.choices == video.choices
            && self.video.strips == video.strips
            && request.detail >= needs_detail(video)
            && channels.angle >= needs_angle(video)
            && request.tracing.covers(video.tracing()?))
    }

    /// The same renderer, once it has looked through the whole dive for where its colours would flash.
    pub fn with_colour_plan(&self, control: &Control) -> Result<Self> {
        let Self { video, sampler, .. } = self;
        let mut fitter =
            Fitter::new(self.dive().clone(), video.looks(), self.fitter.survey.clone());
        let job = &sampler.deepest.job;
        job.run(control, |attempt| {
            attempt.on_cores(|| fitter.make_plan(video.fps, attempt.control))
        })?;
        let plan = VideoPlan { colours: fitter.plan.clone(), ..self.plan.clone() };
        Ok(Self { fitter: fitter.into(), plan, ..self.clone() })
    }

    /// The same frames in another `size` of the same shape, with so many `samples`. It keeps the
    /// sampler of an `earlier` one if that serves.
    pub fn resized(
        &self,
        size: Size,
        samples: u32,
        earlier: Option<&Self>,
        control: &Control,
    ) -> Result<Self> {
        let video = Video { size, samples, ..self.video.clone() }.checked()?;
        let map = &video.map()?;
        let needs = Needs::of(&video, map, self.dive());
        let sampler = match earlier {
            Some(earlier) if earlier.has_samples_for(&video)? => earlier.sampler.clone(),
            _ => {
                let job = &self.sampler.deepest.job;
                let orbit = self.sampler.on_cpu.orbit();
                sampler_for(&video, map, &needs, None, orbit, job, control)?.into()
            }
        };
        Ok(Self { video, needs, sampler, ..self.clone() })
    }

    /// The `needs` are those of an even pace. The colour plan is the `earlier` one's, or else empty.
    fn surveyed(
        video: &Video,
        needs: &Needs,
        earlier: Option<&VideoPlan>,
        survey: Arc<Survey>,
        control: &Control,
    ) -> Result<Self> {
        let sampler = &survey.sampler;
        let plan_with = |control: &Control| {
            let plan = match earlier {
                Some(plan) => plan.clone(),
                None => {
                    let (limits, landmarks) =
                        survey.read(needs.kept.clone(), video.frames(), control)?;
                    VideoPlan {
                        sampling: sampler.deepest.plan().clone(),
                        first_strip: needs.kept.start,
                        limits,
                        landmarks,
                        colours: ColourPlan::default(),
                    }
                }
            };
            let dive = video.paced_dive(&plan.landmarks);
            let needs = Needs { kept: needs.kept.clone(), ..Needs::of(video, &sampler.map, &dive) };
            let mut fitter = Fitter::new(dive, video.looks(), survey.clone());
            fitter.plan = plan.colours.clone();
            let fitter = fitter.into();
            Ok(Self { video: video.clone(), needs, fitter, sampler: sampler.clone(), plan })
        };
        let job = &sampler.deepest.job;
        job.run(control, |attempt| attempt.on_cores(|| plan_with(attempt.control)))
    }

    pub fn size(&self) -> Size {
        self.video.size
    }

    /// The camera's path, at the pace that was asked for.
    pub fn dive(&self) -> &Dive {
        &self.fitter.dive
    }

    /// Where the frame of this `index` lies in the map.
    pub fn geometry(&self, index: u32) -> Geometry {
        Geometry::of(&self.video, &self.sampler.map, self.dive(), index)
    }

    pub fn limit(&self, strip: u32) -> StripLimit {
        let limits = &self.plan.limits;
        limits[(strip.saturating_sub(self.plan.first_strip) as usize).min(limits.len() - 1)]
    }

    /// The strips that belong in the folder. A `shard` has a share of those that no frame shows.
    pub(super) fn strips_to_keep(&self, shard: Option<Shard>) -> Vec<(Tier, u32)> {
        let numbers = self.needs.kept.clone().rev().filter(|_| self.sampler.folder.is_some());
        let is_own = |&(tier, number): &(Tier, u32)| {
            shard.is_none_or(|shard| shard.owns(number) && !self.needs.shows(tier, number))
        };
        numbers
            .flat_map(|number| [(Tier::Full, number), (Tier::Coarse, number)])
            .filter(is_own)
            .collect()
    }
}

/// With an `earlier` plan it keeps to that, and it keeps the `orbit` if that suits.
fn sampler_for(
    video: &Video,
    map: &Map,
    needs: &Needs,
    earlier: Option<&Plan>,
    orbit: Option<Arc<Orbit>>,
    job: &Arc<Job>,
    control: &Control,
) -> Result<StripSampler> {
    let request = SampleRequest {
        iterations: video.location.iterations,
        detail: needs_detail(video),
        tracing: video.tracing()?,
        choices: video.choices,
        // On the CPU, resampling a pixel costs about as much as sampling a point.
        workload: needs.shown(Tier::Full).count() as u64 * map.size_of(Tier::Full).pixels()
            + video.size.pixels() * u64::from(video.frames()),
        ..SampleRequest::new(map.deepest_frame(video.size))
    };
    StripSampler::new(map, request, needs_angle(video), earlier, orbit, job, control)
}

fn needs_angle(video: &Video) -> bool {
    video.looks().iter().any(Colouring::needs_angle)
}

/// Strips that are kept always have distances, for later looks.
fn needs_detail(video: &Video) -> bool {
    video.strips.is_some() || video.looks().iter().any(Colouring::needs_detail)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::{DeviceChoice, Hardware};
    use crate::view::View;
    use wgpu::DeviceType::{DiscreteGpu, IntegratedGpu};

    #[test]
    fn strips_on_a_gpu_that_shares_the_hosts_memory_count_against_that() {
        let location = View::new("0", "1", "1e4").unwrap().into();
        let mut video = Video::new(location, Size { width: 3840, height: 2160 }, "a.png".into());
        video.choices.device = DeviceChoice::Cpu;
        let job = Job::new(&Hardware::default(), video.choices);
        let draft = FrameRenderer::draft(&video, None, &job, &Control::default()).unwrap();
        let bytes = |kind| draft.needs.host_bytes(&video, &draft.sampler, Some(kind));
        assert!(
            bytes(IntegratedGpu) > bytes(DiscreteGpu) + 5 * draft.sampler.strip_bytes(Tier::Full)
        );
    }
}
