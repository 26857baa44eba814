//! Fits a colour scale and an iteration limit to each keyframe's probe.
//!
//! A probe is small, so it runs on the CPU: no GPU would be filled, and all shards agree on it.

use super::keyframes::Keyframes;
use super::settings::VideoSettings;
use crate::colour::Scale;
use crate::control::Control;
use crate::error::Result;
use crate::render::{Choices, Renderer, Request};
use rayon::prelude::*;

/// A keyframe's limit is never lowered below this, nor below this many times its highest count.
const LEAST_LOWERED_LIMIT: u64 = 1 << 16;
const HEADROOM: u64 = 64;
/// With less time than this between keyframes, colours that kept to their places would flash by.
const LEAST_STEADY_SECONDS: f64 = 0.2;
/// Later fits are made twice, so that memory stays flat.
const MOST_KNOWN: usize = 1024;
/// One probe is too small to keep many cores busy.
const AT_ONCE: usize = 32;

pub struct Fitter {
    request: Request,
    renderer: Renderer,
    /// The first keyframes' fits, if [`Self::offsets`] has made them.
    known: Vec<Fit>,
}

#[derive(Clone)]
pub struct Fit {
    /// `None` if nothing escapes.
    pub scale: Option<Scale>,
    pub iterations: u64,
}

impl Fitter {
    /// It shares the orbit of `deepest`, which was made for `request`.
    pub fn new(deepest: &Renderer, request: &Request, control: &Control) -> Result<Self> {
        let request = Request { choices: Choices::PERTURBATION_ON_CPU, ..request.clone() };
        Ok(Self { renderer: deepest.retarget(&request, control)?, request, known: Vec::new() })
    }

    /// It depends on no other keyframe.
    pub fn fit(&self, keyframes: &Keyframes, number: usize, control: &Control) -> Result<Fit> {
        if let Some(known) = self.known.get(number) {
            return Ok(known.clone());
        }
        let frame = keyframes.dive.frame(keyframes.all()[number].index);
        let request = Request { frame, ..self.request.clone() };
        let (renderer, frame) = (self.renderer.retarget(&request, control)?, &request.frame);
        let probed = renderer.probe(frame, control)?;
        let (scale, mut iterations) =
            (Scale::fit(&probed, frame.size), renderer.plan().task.iterations);

        // A deep location's limit may be in the billions. On the way there a few points on the
        // set's edge would spend them all, to change nothing that can be seen.
        if scale.is_some() && number + 1 < keyframes.all().len() {
            let highest =
                probed.samples.iter().fold(0, |highest, sample| sample.count.max(highest));
            iterations = iterations.min((highest * HEADROOM).max(LEAST_LOWERED_LIMIT));
        }
        Ok(Fit { scale, iterations })
    }

    /// How far to turn the palette at each keyframe, so that places keep their colours while the
    /// scale follows the counts. The first and the last are turned by whole turns only.
    pub fn offsets(
        &mut self,
        settings: &VideoSettings,
        keyframes: &Keyframes,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let all = keyframes.all();
        let (mut offsets, mut offset, mut before) = (Vec::new(), 0.0, None::<Scale>);
        for first in (0..all.len()).step_by(AT_ONCE) {
            control.report("colours", first as f64 / all.len() as f64);
            let numbers = first..all.len().min(first + AT_ONCE);
            let fit = |number| self.fit(keyframes, number, control);
            let fits: Vec<Fit> = numbers.clone().into_par_iter().map(fit).collect::<Result<_>>()?;
            for (number, fit) in numbers.zip(&fits) {
                if let (Some(before), Some(after)) = (&before, &fit.scale) {
                    let seconds =
                        f64::from(all[number].index - all[number - 1].index) / settings.fps;
                    let steadiness = (seconds / LEAST_STEADY_SECONDS).min(1.0).powi(2);
                    offset -= steadiness * before.drift(after, &settings.colouring);
                }
                offsets.push(offset);
                before.clone_from(&fit.scale);
            }
            if first < MOST_KNOWN {
                self.known.extend(fits);
            }
        }
        let excess = offset - offset.round();
        let share = |number: usize| keyframes.dive.progress(all[number].index);
        Ok(offsets.iter().enumerate().map(|(at, offset)| offset - excess * share(at)).collect())
    }
}
