//! Plans a video: its orbit, the limits of its strips, its pace and its colours.

use super::colours::{ColourPlan, Fitter};
use super::composition::Geometry;
use super::needs::Needs;
use crate::colour::Colouring;
use crate::control::Control;
use crate::engine::Device;
use crate::error::Result;
use crate::export::shard::Shard;
use crate::export::video::direction::{Dive, Landmarks, Pace};
use crate::export::video::map::{Map, StripFolder, StripLimit, StripSampler, Survey, Tier};
use crate::export::video::request::Video;
use crate::render::{Job, Plan, SampleRequest};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A planned video, from which a [`FrameCompositor`](super::Compositor) makes frames.
pub struct FrameRenderer {
    /// The request, checked.
    pub(super) video: Video,
    pub(super) needs: Needs,
    pub(super) fitter: Fitter,
    pub sampler: Arc<StripSampler>,
    pub plan: VideoPlan,
}

/// Everything decided that bears on the frames.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VideoPlan {
    /// The plan for the location itself.
    pub sampling: Plan,
    /// The limit of each strip, from the innermost.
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
        let sampling = earlier.as_ref().map(|plan| &plan.sampling);
        let mut sampler = StripSampler::new(map, request, sampling, job, control)?;
        // Reserving room on the GPU takes time, so only kept strips are worth it this early.
        let on_gpu = job.run(control, |attempt| {
            Ok(sampler.deepest.plan().device == Device::Gpu
                && (video.strips.is_none()
                    || needs.fit_on(&attempt.job.hardware.gpu()?, &sampler)?))
        })?;
        needs.check_memory(video, &sampler, on_gpu)?;
        if let Some(path) = &video.strips {
            let SampleRequest { iterations, tracing, .. } = sampler.request;
            let folder = StripFolder::new(path, map, iterations, tracing);
            folder.check_room(needs.kept.clone(), |tier| sampler.strip_bytes(tier))?;
            folder.create(control)?;
            sampler.folder = Some(folder);
        }
        let survey = Survey::new(sampler.into(), control)?;
        Self::surveyed(video, needs, earlier, survey.into(), control)
    }

    /// Like [`Self::new`], but quicker if `video` only directs the same dive in another way.
    pub fn redirected(&self, video: &Video, control: &Control) -> Result<Self> {
        let video = &video.checked()?;
        let StripSampler { map, request, deepest, .. } = &*self.sampler;
        let is_same_dive = *map == video.map()?
            && self.video.end() == video.end()
            && self.video.location.iterations == video.location.iterations
            && self.video.choices == video.choices
            && self.video.strips == video.strips
            && request.detail >= needs_detail(video)
            && request.tracing.covers(video.tracing()?);
        if !is_same_dive {
            let job = Job::new(&deepest.job.hardware, video.choices);
            return Self::new(video, None, &job, control);
        }
        let needs = Needs::of(video, map, &video.dive());
        Self::surveyed(video, needs, None, self.fitter.survey.clone(), control)
    }

    /// The `needs` are those of an even pace.
    fn surveyed(
        video: &Video,
        needs: Needs,
        earlier: Option<VideoPlan>,
        survey: Arc<Survey>,
        control: &Control,
    ) -> Result<Self> {
        let sampler = &survey.sampler;
        let plan_with = |control: &Control| {
            let (limits, landmarks) = match &earlier {
                Some(plan) => (plan.limits.clone(), plan.landmarks.clone()),
                None => survey.read(needs.kept.clone(), video.frames(), control)?,
            };
            let dive = match video.direction.pace {
                Pace::Landmarks => video.dive().paced(&landmarks),
                Pace::Even => video.dive(),
            };
            let needs = Needs { kept: needs.kept.clone(), ..Needs::of(video, &sampler.map, &dive) };
            let mut fitter = Fitter::new(dive, video.looks(), survey.clone());
            match &earlier {
                Some(plan) => fitter.plan = plan.colours.clone(),
                None => fitter.make_plan(video.fps, control)?,
            }
            let plan = earlier.clone().unwrap_or_else(|| VideoPlan {
                sampling: sampler.deepest.plan().clone(),
                limits,
                landmarks,
                colours: fitter.plan.clone(),
            });
            Ok(Self { video: video.clone(), needs, fitter, sampler: sampler.clone(), plan })
        };
        let job = &sampler.deepest.job;
        job.run(control, |attempt| attempt.on_cores(|| plan_with(attempt.control)))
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
        limits[(strip.saturating_sub(self.needs.kept.start) as usize).min(limits.len() - 1)]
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

/// Strips that are kept always have distances and angles, for later looks.
fn needs_detail(video: &Video) -> bool {
    video.strips.is_some() || video.looks().iter().any(Colouring::needs_detail)
}
