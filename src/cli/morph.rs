//! `hadal morph`.

use super::location::{Destination, LocationArg};
use super::streams::announce;
use super::watch::watch;
use crate::discover::{Recipe, Step};
use crate::error::{LibraryError, Result};
use crate::formats::{Format, Location};
use crate::library::{Library, read_recipe};
use crate::render::Hardware;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
The LOCATION should show one shape around its middle, such as an embedded Julia set. Each morph goes
about 1.5 times as deep.

Examples:
  hadal morph crab --recipe tree -o tree.toml
  hadal morph found.toml --recipe mine.toml -o again.kfr")]
pub struct Args {
    #[command(flatten)]
    location: LocationArg,
    /// tree, line, cross, one that you have saved in the explorer, or a file
    #[arg(long, value_name = "RECIPE")]
    recipe: PathBuf,
    /// Where to write the location; a .toml, .kfr or .f3.toml, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let recipe = find_recipe(&args.recipe)?;
    let start = args.location.require()?;
    let output = Destination::new(&args.output, None, args.force)?;
    let way = watch(|control| recipe.repeat(&start.view, &Hardware::default(), control))?;
    save_end_of(&way, start, &output)
}

/// Writes the last place of a `way`, in the colours of its `start`, and says how deep it is.
pub fn save_end_of(way: &[Step], start: Location, output: &Destination<'_>) -> Result<()> {
    let morphs = way.iter().filter(|step| step.period.is_some()).count();
    let end = way.last().expect("a way ends at its place").clone();
    // Only our own format has an automatic limit.
    let iterations = (output.format != Format::Hadal).then_some(end.iterations);
    let zoom = end.view.zoom.to_float_exp().to_float();
    output.save(&Location { view: end.view, iterations, ..start })?;
    announce(format!("zoom {zoom:.4e}\nmorphs {morphs}"), output.is_standard())
}

/// A file comes before a name.
fn find_recipe(name: &Path) -> Result<Recipe> {
    if name.is_file()
        && let Some(recipe) = read_recipe(name)?
    {
        return Ok(recipe);
    }
    let listing = Library::of_user()?.recipes();
    listing.named(&name.to_string_lossy()).cloned().ok_or_else(|| {
        listing.damaged.iter().for_each(|line| eprintln!("hadal: warning: {line}"));
        let known = listing.recipes.iter().map(|saved| saved.recipe.name.clone()).collect();
        LibraryError::RecipeNotFound { name: name.into(), known }.into()
    })
}
