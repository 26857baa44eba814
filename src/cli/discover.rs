//! `hadal discover`.

use super::location::{LocationArg, save};
use super::watch::watch;
use crate::discover::{depth_of, discover};
use crate::error::Result;
use crate::files::{Preflight, Role};
use crate::formats::{Format, Location, parse_zoom};
use crate::numeric::FloatExp;
use crate::render::Hardware;
use crate::view::View;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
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
    /// About how deep to go, from 10 to 1e5000
    #[arg(long, value_name = "Z", value_parser = parse_goal, default_value = "1e100")]
    zoom: FloatExp,
    /// Where to write the location; the name ends in .toml, .kfr or .f3.toml
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let start = args.location.open()?.unwrap_or(View::home().into());
    let format = Format::of_path(&args.output)?;
    Preflight::default().writes(Role::Output, &args.output, args.force).check()?;
    let hardware = Hardware::default();
    let way = watch(|control| discover(&start.view, args.zoom, args.seed, &hardware, control))?;
    let morphs = way.iter().filter(|step| step.period.is_some()).count();
    let end = way.last().expect("a way ends at its place").clone();
    // Only our own format has an automatic limit.
    let iterations = (format != Format::Hadal).then_some(end.iterations);
    let zoom = end.view.zoom.to_float_exp().to_float();
    save(&Location { view: end.view, iterations, ..start }, &args.output, args.force)?;
    super::print(format!("zoom {zoom:.4e}\nmorphs {morphs}"))
}

fn parse_goal(text: &str) -> Result<FloatExp> {
    let zoom = parse_zoom(text)?.to_float_exp();
    depth_of(zoom).map(|_| zoom)
}
