//! `hadal find`.

use super::facts::{Facts, JsonFlag};
use super::location::{Destination, LocationArg};
use super::streams::{announce, print};
use super::watch::watch;
use crate::api::{Context, Control, Location, Search};
use crate::error::{CommandError, Result};
use crate::formats::parse_finite;
use crate::render::limit;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal find seahorses -o minibrot.toml
  hadal find ammonites --at 0.55,-0.35 --fraction 0.5 -o morphed.toml")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// Where to write the minibrot's location; a .toml, .kfr or .f3.toml, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Search near this place only, in half-heights right of and above the centre
    #[arg(long, value_name = "X,Y", value_parser = parse_place, allow_hyphen_values = true)]
    at: Option<[f64; 2]>,
    /// How much of the way to zoom: 0.5 doubles the shape around it, and 1 frames the minibrot
    #[arg(long, value_name = "F", value_parser = parse_finite, default_value = "1")]
    fraction: f64,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    printed: JsonFlag,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.location.require()?;
    let max_period = limit::max_period(location.iterations.unwrap_or(0));
    let mut search = Search::new(&Location::of(location)).with_fraction(args.fraction);
    if let Some([right, up]) = args.at {
        search = search.near(right, up);
    }
    let output = args.output.as_deref().map(|path| Destination::new(path, None, args.force));
    let output = output.transpose()?;
    let is_piped = output.as_ref().is_some_and(Destination::is_standard);
    if is_piped && args.printed.json {
        return Err(CommandError::OutputTaken("--json").into());
    } else if output.is_none() && !args.printed.json && (0.0..=1.0).contains(&args.fraction) {
        // With no location to write, the nucleus needs no more digits than the view has.
        search = search.with_fraction(0.0);
    }
    let found = watch(|control| Context::new().find(&search, &Control(control.clone())))?;
    let found = found.ok_or(CommandError::NoMinibrot { max_period })?;
    let location = &found.location().contents;
    output.map_or(Ok(()), |output| output.save(location))?;
    if !args.printed.json {
        return announce(format!("period {}\nsize {}", found.period(), found.size()), is_piped);
    }
    let facts = Facts::default().with("period", found.period()).with("size", found.size());
    print(format!("{:#}", facts.with_place(location).into_json()))
}

fn parse_place(text: &str) -> Result<[f64; 2]> {
    let (right, up) = text.split_once(',').ok_or(CommandError::BadPlace)?;
    Ok([parse_finite(right)?, parse_finite(up)?])
}
