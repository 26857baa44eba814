//! Finds the minibrot of lowest period in a disc.
//!
//! One precise orbit, of the disc's centre, gives the period and the first digits of the nucleus.
//! A few more give as many digits as are wanted.

mod cell;
mod centre;
mod component;
mod newton;
mod nucleus;
mod pace;
mod period;
mod point;
mod strides;
mod watch;

pub use newton::Root;
pub use pace::Pace;

use super::MAX_ITERATIONS;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::numeric::{ComplexExp, FloatExp};
use crate::user_folder::cache_folder;
use crate::view::{Centre, View};
use nucleus::Refinement;
use std::path::PathBuf;
use watch::Watch;

/// The nucleus is right to this many bits below the view that it is wanted for, which is far more
/// than a centre keeps.
const SPARE_BITS: i64 = 72;
/// The zoom at which the whole set fills the view.
const FRAMING_ZOOM: f64 = 0.8;
/// The share of the way to a minibrot at which the shape around it is doubled.
pub const DOUBLING: f64 = 0.5;
/// After a jump of [`DOUBLING`], the place `u` of the new picture shows what was at this times `u²`
/// from the nucleus in the old one, both in half-heights.
pub const DOUBLING_SCALE: f64 = 2.0 / FRAMING_ZOOM;

#[derive(Clone, Debug, PartialEq)]
pub struct Minibrot {
    /// With the digits that the search's fraction needs.
    pub nucleus: Centre,
    pub period: u64,
    /// Relative to the whole set.
    pub size: FloatExp,
}

/// Where a jump lands.
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    pub view: View,
    pub iterations: u64,
}

pub struct Search<'a> {
    pub view: &'a View,
    /// Of the disc, from the view's centre.
    pub offset: ComplexExp,
    pub radius: FloatExp,
    pub max_period: u64,
    /// The furthest [jump](Minibrot::jump) that the nucleus must serve.
    pub fraction: f64,
    /// The folder from which a search that was stopped goes on.
    pub checkpoints: Option<PathBuf>,
}

/// The highest period worth searching for under an iteration limit.
pub fn period_limit(iterations: u64) -> u64 {
    iterations.max(10_000_000)
}

/// In the user's cache folder, if there is one.
pub fn checkpoint_folder() -> Option<PathBuf> {
    Some(cache_folder().ok()?.join("searches"))
}

/// A [`Search`] for all the digits, which keeps no checkpoint.
pub fn find(
    view: &View,
    offset: ComplexExp,
    radius: FloatExp,
    max_period: u64,
    control: &Control,
) -> Result<Option<Minibrot>> {
    Search { view, offset, radius, max_period, fraction: 1.0, checkpoints: None }.run(control)
}

impl Search<'_> {
    /// `None` means that the disc holds no nucleus up to the highest period.
    pub fn run(&self, control: &Control) -> Result<Option<Minibrot>> {
        self.watched(control, |centre, watch| {
            let refinement = match watch.resume(nucleus::STAGE) {
                Some((resumed, _)) => Some(resumed),
                None => period::lowest(centre, self.radius, self.max_period, watch)?
                    .map(|root| Refinement::new(centre, root)),
            };
            refinement.map(|it| self.finish(it, watch)).transpose()
        })
    }

    /// The first half of [`Self::run`], which costs about one orbit whatever the fraction.
    pub fn locate(&self, control: &Control) -> Result<Option<Root>> {
        self.watched(control, |centre, watch| match watch.resume::<Refinement>(nucleus::STAGE) {
            Some((resumed, _)) => {
                watch.keep_checkpoint();
                Ok(Some(resumed.root))
            }
            None => period::lowest(centre, self.radius, self.max_period, watch),
        })
    }

    /// The second half, for the root that was located in this disc.
    pub fn refine(&self, root: Root, control: &Control) -> Result<Minibrot> {
        self.watched(control, |centre, watch| {
            let resumed = watch.resume(nucleus::STAGE).map(|(resumed, _)| resumed);
            self.finish(resumed.unwrap_or_else(|| Refinement::new(centre, root)), watch)
        })
    }

    fn watched<T: Send>(
        &self,
        control: &Control,
        work: impl FnOnce(&Centre, &mut Watch<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let Self { view, offset, radius, max_period, .. } = *self;
        let centre = view.centre.moved(offset, radius);
        let name = format!("{} {} {radius:?} {max_period}", centre.re, centre.im);
        let mut watch = Watch::new(&name, self.checkpoints.as_deref(), control);
        // In the shared pool, each of its many short rounds would queue behind a picture's tiles.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let pool = pool.build().map_err(|error| Error::Failed(error.to_string()))?;
        let found = pool.install(|| work(&centre, &mut watch))?;
        watch.finish();
        Ok(found)
    }

    fn finish(&self, refinement: Refinement, watch: &mut Watch<'_>) -> Result<Minibrot> {
        let (period, size) = (refinement.root.period, refinement.root.size);
        let scale = self
            .radius
            .min(FloatExp::from(FRAMING_ZOOM) / zoom_towards(size, self.view, self.fraction));
        let nucleus = refinement.finish(scale.exponent.min(0) - SPARE_BITS, watch)?;
        let (re, im) = nucleus.to_floats();
        Ok(Minibrot { nucleus: Centre::from_floats(&re, &im, scale), period, size })
    }
}

fn zoom_towards(size: FloatExp, from: &View, fraction: f64) -> FloatExp {
    let (start, end) = (from.zoom.to_wide(), FloatExp::from(FRAMING_ZOOM) / size);
    start * FloatExp::from_log2((end / start).log2() * fraction)
}

fn iterations_towards(period: u64, fraction: f64, iterations_now: u64) -> u64 {
    const PERIODS_AT_THE_EDGE: f64 = 200.0;
    // Each doubling of the shape costs its points one more period.
    let periods = (3.0 / (1.0 - fraction).max(0.0)).min(PERIODS_AT_THE_EDGE);
    iterations_now.saturating_add((period as f64 * periods) as u64).min(MAX_ITERATIONS)
}

impl Minibrot {
    /// Goes `fraction` of the way from `from` to the minibrot, in the logarithm of the zoom. At a
    /// half the shape around it is doubled, at three quarters fourfold, and at 1 it fills the view.
    pub fn jump(&self, from: &View, fraction: f64, iterations_now: u64) -> Destination {
        let zoom = zoom_towards(self.size, from, fraction);
        Destination {
            view: View { centre: self.nucleus.clone(), ..from.with_zoom(zoom) },
            iterations: iterations_towards(self.period, fraction, iterations_now),
        }
    }
}

impl Root {
    /// The zoom that a [jump](Minibrot::jump) will have.
    pub fn zoom(&self, from: &View, fraction: f64) -> FloatExp {
        zoom_towards(self.size, from, fraction)
    }

    /// The limit that a [jump](Minibrot::jump) will have.
    pub fn iterations(&self, fraction: f64, iterations_now: u64) -> u64 {
        iterations_towards(self.period, fraction, iterations_now)
    }

    /// The rotation at which [`DOUBLING_SCALE`] holds with no turn. Near the nucleus, the orbit at an
    /// offset δ does a period later what the orbit at δ² over the minibrot's complex size did.
    pub fn doubling_rotation(&self, from: &View) -> f64 {
        ((from.rotation + self.angle) / 2.0).rem_euclid(180.0)
    }
}
