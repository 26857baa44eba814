//! The flags of every command that renders.

use crate::error::Result;
use crate::orbit::OrbitCache;
use crate::render::{Choices, DeviceChoice, EngineChoice, Hardware};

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
    /// Neither read nor write the cache of reference orbits
    #[arg(long)]
    no_cache: bool,
}

impl EngineFlags {
    pub fn choices(&self) -> Choices {
        let (engine, device) = (self.engine.unwrap_or_default(), self.device.unwrap_or_default());
        Choices { engine, device, no_f64: self.no_f64 }
    }

    /// `None` if no flag makes a choice.
    pub fn given_choices(&self) -> Option<Choices> {
        (self.engine.is_some() || self.device.is_some() || self.no_f64).then(|| self.choices())
    }

    pub fn hardware(&self) -> Result<Hardware> {
        let mut hardware = if self.no_cache { Hardware::default() } else { usual_hardware()? };
        hardware.options.adapter.clone_from(&self.adapter);
        Ok(hardware)
    }
}

/// The best adapter, with the user's records of it and cache of orbits.
pub fn usual_hardware() -> Result<Hardware> {
    let mut hardware = Hardware::default();
    match OrbitCache::of_user() {
        Ok(cache) => hardware.cache = Some(cache),
        Err(error) if error.is_bad_input() => return Err(error),
        Err(error) => eprintln!("hadal: orbits are not cached: {error}"),
    }
    Ok(hardware)
}
