//! `hadal [LOCATION]`, which opens the explorer.

use super::engine_flags::EngineFlags;
use super::location::LocationArg;
use crate::error::Result;
use crate::explorer::{Start, window};
use crate::library::Library;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn run(args: Args) -> Result<()> {
    let (location, library) = (args.location.open()?, Library::of_user()?);
    let start = Start { location, choices: args.engine.given_choices(), library };
    let hardware = args.engine.hardware()?;
    window::run(start, hardware.options, hardware.cache)
}
