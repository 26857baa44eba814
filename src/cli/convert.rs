//! `hadal convert`.

use super::colour_flags::ColourFlags;
use super::location::{LocationArg, needed, save};
use crate::error::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal convert ferns -o ferns.kfr
  hadal convert picture.png -o place.f3.toml
  hadal convert crab --look classic -o crab.toml
  hadal convert old.par --entry 3 -o place.toml")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[command(flatten)]
    colours: ColourFlags,
    /// Where to write it; the name ends in .toml, .kfr or .f3.toml
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    save(&args.colours.open_or(&args.location, || Err(needed()))?, &args.output, args.force)
}
