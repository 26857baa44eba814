//! The calls that do work.

use super::control::Control;
use super::error::Error;
use super::findings::{Minibrot, Report, Verdict};
use super::image::Image;
use super::location::Location;
use super::request::{Request, Search};
use crate::error::{Error as Cause, RenderError};
use crate::export::{Still, request_for};
use crate::formats;
use crate::orbit::{OrbitCache, minibrot};
use crate::render::verify::verify;
use crate::render::{AdapterRecords, Hardware, Renderer, limit};
use crate::threads::Pool;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// An image is held whole in memory. An export streams larger ones.
const MAX_IMAGE_PIXELS: u64 = 1 << 27;
/// In half-heights: small enough to single out one feature of the picture.
const POINTED_RADIUS: f64 = 0.1;
/// In half-heights: the ends of the widest panorama.
const MAX_POINTED_OFFSET: f64 = 100.0;

/// Owns the GPU, the threads and any cache. Make one and keep it, since it opens the GPU only once,
/// when that first pays. Clones share all of these, and may be used from several threads.
#[derive(Clone, Default)]
pub struct Context {
    pub(crate) hardware: Hardware,
}

impl Context {
    /// Uses the best adapter and rayon's shared threads, and keeps nothing on disk.
    pub fn new() -> Self {
        Self::default()
    }

    /// Iterates on so many threads of its own, in place of rayon's shared ones.
    pub fn with_threads(mut self, threads: usize) -> Result<Self, Cause> {
        self.hardware.threads = Some(Arc::new(Pool::borrow(threads.max(1))?));
        Ok(self)
    }

    /// Uses the GPU with this part of a name, or of this number from 1.
    #[must_use]
    pub fn with_adapter(self, name: &str) -> Self {
        Self { hardware: self.hardware.with_adapter(Some(name.to_owned())) }
    }

    /// Keeps up to so many bytes of reference orbits in `folder`, and what it has measured of the
    /// GPU and compiled for it. Other processes may share the folder. Nothing there changes a picture.
    #[must_use]
    pub fn with_cache(mut self, folder: impl Into<PathBuf>, max_bytes: u64) -> Self {
        let folder = folder.into();
        self.hardware.cache = Some(OrbitCache::new(folder.join("orbits"), max_bytes));
        self.hardware.options.pipeline_folder = Some(folder.join("pipelines"));
        self.hardware.records = AdapterRecords::new(Some(folder)).into();
        self
    }

    /// Makes a picture of up to 2²⁷ pixels in memory.
    pub fn render(&self, request: &Request, control: &Control) -> Result<Image, Cause> {
        let Request { still, channels } = request;
        let area = still.crop.unwrap_or(still.size.rect());
        if u64::from(area.width) * u64::from(area.height) > MAX_IMAGE_PIXELS {
            return Err(RenderError::ImageTooLarge { max_pixels: MAX_IMAGE_PIXELS }.into());
        }
        still.render(*channels, &self.hardware, &control.0).map(Image::new)
    }

    /// Writes a picture of any size, in little memory. The path ends in `.png` or `.tif`, in `.exr`
    /// for colours, counts and distances, or in `.npy` for counts. All but the last open as their
    /// location. With the feature `app` it may also end in `.jpg`, which is held whole in memory.
    pub fn export(
        &self,
        request: &Request,
        path: impl AsRef<Path>,
        control: &Control,
    ) -> Result<Report, Cause> {
        let still = Still { output: path.as_ref().to_owned(), ..request.still.clone() };
        still.export(&self.hardware, &control.0).map(Report)
    }

    /// Samples the centre of every pixel of the whole frame, and then spends up to `budget` on
    /// checking a spread of them against direct iteration.
    pub fn verify(
        &self,
        request: &Request,
        budget: Duration,
        control: &Control,
    ) -> Result<Verdict, Cause> {
        let Still { location, size, choices, .. } = request.still.checked()?;
        let sampling = request_for(&location, size, choices);
        let renderer = Renderer::new(&sampling, &self.hardware, &control.0)?;
        verify(&renderer, &sampling.frame, budget, &control.0).map(Verdict)
    }

    /// Finds the minibrot of lowest period. `None` means that there is none up to the location's
    /// iteration limit, or up to a period of ten million if that is higher.
    pub fn find(&self, search: &Search, control: &Control) -> Result<Option<Minibrot>, Cause> {
        let Search { location, near, fraction } = search;
        let [right, up] = near.unwrap_or_default();
        if !(right.abs() <= MAX_POINTED_OFFSET && up.abs() <= MAX_POINTED_OFFSET) {
            return Err(RenderError::SearchTooFar { max: MAX_POINTED_OFFSET }.into());
        } else if !(0.0..=1.0).contains(fraction) {
            return Err(RenderError::FractionOutOfRange.into());
        }
        let formats::Location { view, iterations, colouring, .. } = &location.contents;
        let radius = view.half_height() * near.map_or(1.0, |_| POINTED_RADIUS);
        let max_period = limit::max_period(iterations.unwrap_or(0));
        let disc = minibrot::Search {
            fraction: *fraction,
            ..minibrot::Search::new(view, view.offset(right, up), radius, max_period)
        };
        let found = self.hardware.on_own_threads(|| disc.run(&control.0))?;
        Ok(found.map(|found| {
            let location = Location::of(formats::Location {
                view: found.view(view, *fraction),
                iterations: iterations.map(|now| limit::after_morph(now, found.period, *fraction)),
                colouring: colouring.clone(),
                picture: None,
            });
            Minibrot { period: found.period, size: found.size, location }
        }))
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Context").finish_non_exhaustive()
    }
}

impl Location {
    /// Renders up to 2²⁷ pixels, one sample each, with the fastest accurate engine and device. A
    /// [`Context`] offers more, and is quicker for many pictures.
    pub fn render(&self, width: u32, height: u32) -> Result<Image, Error> {
        // A GPU is timed only once in a process.
        static RECORDS: LazyLock<Arc<AdapterRecords>> =
            LazyLock::new(|| AdapterRecords::new(None).into());
        let mut context = Context::new();
        context.hardware.records = RECORDS.clone();
        let control = Control::new();
        let mut image = context.render(&Request::new(self, width, height), &control)?;
        image.notices.extend(control.take_notices());
        Ok(image)
    }
}
