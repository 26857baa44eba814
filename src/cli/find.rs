//! `hadal find`.

use super::location::{LocationArg, save};
use super::watch::watch;
use crate::error::{CommandError, Error, Result};
use crate::files::check_writable;
use crate::formats::{Format, Location, parse_finite};
use crate::orbit::minibrot::Search;
use crate::render::limit;
use std::path::PathBuf;

/// In half-heights: small enough to single out one feature of the picture.
const POINTED_RADIUS: f64 = 0.1;
/// In half-heights: the ends of the widest panorama.
const FARTHEST: f64 = 100.0;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hadal find seahorses -o minibrot.toml
  hadal find ammonites --at 0.55,-0.35 --fraction 0.5 -o morphed.toml")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// Where to write the minibrot's location; the name ends in .toml, .kfr or .f3.toml
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Search near this place only, in half-heights right of and above the centre
    #[arg(long, value_name = "X,Y", value_parser = parse_place, allow_hyphen_values = true)]
    at: Option<[f64; 2]>,
    /// How much of the way to zoom: 0.5 doubles the shape around it, and 1 frames the minibrot
    #[arg(long, value_name = "F", value_parser = parse_fraction, default_value = "1")]
    fraction: f64,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.location.require()?;
    if let Some(output) = &args.output {
        Format::of_path(output)?;
        check_writable(output, args.force)?;
    }
    let view = &location.view;
    let [right, up] = args.at.unwrap_or_default();
    let radius = view.half_height() * args.at.map_or(1.0, |_| POINTED_RADIUS);
    let iterations = location.iterations.unwrap_or_default();
    let search = Search {
        view,
        offset: view.offset(right, up),
        radius,
        max_period: limit::max_period(iterations),
        fraction: if args.output.is_some() { args.fraction } else { 0.0 },
    };
    let found = watch(|control| search.run(control))?;
    let found = found.ok_or(CommandError::NoMinibrot { max_period: search.max_period })?;
    if let Some(output) = &args.output {
        let view = found.view(view, args.fraction);
        let raised = |present| limit::after_morph(present, found.period, args.fraction);
        let iterations = location.iterations.map(raised);
        save(&Location { view, iterations, ..location }, output, args.force)?;
    }
    super::print(format!("period {}\nsize {:.4e}", found.period, found.size.to_float()))?;
    Ok(())
}

fn parse_place(text: &str) -> Result<[f64; 2]> {
    let fault = || Error::from(CommandError::BadPlace { max: FARTHEST });
    let (right, up) = text.split_once(',').ok_or_else(fault)?;
    let place = [parse_finite(right)?, parse_finite(up)?];
    place.iter().all(|part| part.abs() <= FARTHEST).then_some(place).ok_or_else(fault)
}

fn parse_fraction(text: &str) -> Result<f64> {
    let fraction = Some(parse_finite(text)?).filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction.ok_or_else(|| CommandError::BadFraction.into())
}
