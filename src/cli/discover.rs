//! `hadal discover`.

use super::location::{Destination, LocationArg};
use super::morph::save_end_of;
use super::watch::watch;
use crate::discover::{depth_of, discover};
use crate::error::Result;
use crate::render::Hardware;
use crate::view::View;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    mut_arg("zoom", |zoom| zoom.help("About how deep to go, from 10 to 1e5000").default_value("1e100")),
    after_help = "\
It starts from the whole set unless a LOCATION is given, and ends within a factor of 1.5 of the
zoom's exponent. The same command gives the same place.

Examples:
  hadal discover --seed 7 --zoom 1e200 -o found.toml
  hadal discover crab --seed 2 --zoom 1e100 -o morphed.kfr"
)]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// Chooses the way
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Where to write the location; a .toml, .kfr or .f3.toml, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(mut args: Args) -> Result<()> {
    let goal = args.location.place.zoom.take().expect("it has a default").to_float_exp();
    depth_of(goal)?;
    let start = args.location.open_or(|| Ok(View::home().into()))?;
    let output = Destination::new(&args.output, None, args.force)?;
    let hardware = Hardware::default();
    let way = watch(|control| discover(&start.view, goal, args.seed, &hardware, control))?;
    save_end_of(&way, start, &output)
}
