//! The flags of every command that renders.

use crate::api::{Context, Location, Request};
use crate::error::Result;
use crate::formats;
use crate::gpu::GpuOptions;
use crate::orbit::OrbitCache;
use crate::render::{AdapterRecords, Choices, DeviceChoice, EngineChoice, Hardware};
use crate::user_folder::pipeline_folder;
use crate::view::Size;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineFlags {
    /// How to iterate; auto unless given
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<EngineChoice>,
    /// Where to iterate; auto unless given
    #[arg(long, value_enum, ignore_case = true)]
    device: Option<DeviceChoice>,
    /// Which GPU: its number in `hadal devices`, or part of its name
    #[arg(long, value_name = "NUMBER|NAME")]
    adapter: Option<String>,
    /// Use no f64 in shaders, as on Apple GPUs
    #[arg(long)]
    no_f64: bool,
    /// Neither read nor write the cache of reference orbits and compiled shaders
    #[arg(long)]
    no_cache: bool,
}

impl EngineFlags {
    pub fn choices(&self) -> Choices {
        let engine = self.engine.unwrap_or_default();
        let device = self.device.unwrap_or_default();
        Choices { engine, device, no_f64: self.no_f64, ..Choices::default() }
    }

    /// `None` if no flag makes a choice.
    pub fn given_choices(&self) -> Option<Choices> {
        (self.engine.is_some() || self.device.is_some() || self.no_f64).then(|| self.choices())
    }

    /// A picture that is to be made with these choices.
    pub fn request(&self, location: formats::Location, size: Size) -> Request {
        let Choices { engine, device, no_f64, .. } = self.choices();
        let request = Request::new(&Location::of(location), size.width, size.height);
        let mut request = request.with_engine(engine).with_device(device);
        request.still.choices.no_f64 = no_f64;
        request
    }

    pub fn context(&self) -> Result<Context> {
        Ok(Context { hardware: self.hardware()? })
    }

    pub fn hardware(&self) -> Result<Hardware> {
        let hardware = if self.no_cache { uncached_hardware() } else { usual_hardware()? };
        Ok(hardware.with_adapter(self.adapter.clone()))
    }
}

fn uncached_hardware() -> Hardware {
    Hardware::new(GpuOptions::default(), AdapterRecords::of_user())
}

/// The best adapter, with the user's records of it and caches.
pub fn usual_hardware() -> Result<Hardware> {
    let mut hardware = uncached_hardware();
    hardware.options.pipeline_folder = pipeline_folder().ok();
    match OrbitCache::of_user() {
        Ok(cache) => hardware.cache = Some(cache),
        Err(error) if error.is_bad_input() => return Err(error),
        Err(error) => eprintln!("hadal: orbits are not cached: {error}"),
    }
    Ok(hardware)
}
