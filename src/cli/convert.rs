//! `hadal convert`.

use super::frame_flags::LocationFlags;
use super::location::{Destination, LocationArg, needed};
use crate::error::Result;
use crate::formats::Format;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal convert ferns -o ferns.kfr
  hadal convert picture.png -o place.f3.toml
  hadal convert crab --look classic -o crab.toml
  hadal convert old.par --entry 3 -o place.toml
  hadal convert --re -0.75 --im 0.1 --zoom 1e3 -o - --format kfr")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    changes: LocationFlags,
    /// Where to write it; the name ends in .toml, .kfr or .f3.toml, or is - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The format, where the output's name does not give it [default: toml]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.changes.open_or(&args.location, || Err(needed()))?;
    Destination::new(&args.output, args.format, args.force)?.save(&location)
}
