//! The command line: one file for each command.

mod advice;
mod assemble;
mod batch;
mod bookmarks;
mod cache;
mod colour_flags;
mod convert;
mod devices;
mod discover;
pub mod engine_flags;
mod explore;
mod export_flags;
mod facts;
mod find;
mod frame_flags;
mod info;
pub mod location;
mod looks;
mod machine_report;
mod morph;
mod recolour;
mod render;
pub mod stats;
mod streams;
mod verify;
mod video;
pub mod watch;

pub use advice::explain;

use crate::error::{CommandError, Error, LibraryError, Result};
use clap::{CommandFactory, Parser, Subcommand};
use std::path::Path;
use std::process::ExitCode;
use streams::print;

const BAD_INPUT: u8 = 2;

/// Explore and render the Mandelbrot set at any depth
#[derive(Parser)]
#[command(name = "hadal", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "\
Examples:
  hadal                                 open the explorer; F1 there lists the keys
  hadal ferns                           open it at a built-in location, a bookmark or a file
  hadal render -o deep.png              write a deep picture
  hadal convert deep.png -o deep.kfr    take the location from a picture
  hadal verify deep.kfr                 check a render against direct iteration

`hadal COMMAND --help` has more. The exit code is 0 when done, 2 for bad usage or input, and 1
for any other failure. HADAL_HOME overrides the per-user folders.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    explore: explore::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Write one location or many as pictures, or as NumPy arrays of counts
    Render(render::Args),
    /// Colour an EXR anew, without iterating
    Recolour(recolour::Args),
    /// Write any readable location as .toml, .kfr or .f3.toml
    Convert(convert::Args),
    /// Say what a location holds, how it was read, and what was left out
    Info(info::Args),
    /// Find the lowest-period minibrot in view
    Find(find::Args),
    /// Go to a new place at a given depth, by morphs that a seed chooses
    Discover(discover::Args),
    /// Repeat a recipe of morphs on a location
    Morph(morph::Args),
    /// Check a fast render against direct iteration
    Verify(verify::Args),
    /// Write a zoom from the whole set down to a location
    Video(video::Args),
    /// Join the shards of a picture or a video
    Assemble(assemble::Args),
    /// List your bookmarks, or add or remove one
    Bookmarks(bookmarks::Args),
    /// List the looks and palettes, or add to your own
    Looks(looks::Args),
    /// List the graphics adapters, and how each fares in the arithmetic self-test
    Devices(devices::Args),
    /// Show the place and the size of the cache of orbits, or clear it
    Cache(cache::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    if let Some(error) = std::env::args_os().nth(1).and_then(|word| mistyped(word.to_str()?)) {
        return exit_code(Err(error.into()));
    }
    let cli = match Cli::try_parse() {
        // A bad value gets one line, like any other bad input.
        Err(error) if error.kind() == clap::error::ErrorKind::ValueValidation => {
            eprintln!("{}", error.to_string().lines().next().unwrap_or_default());
            return BAD_INPUT.into();
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    exit_code(match cli.command {
        None => explore::run(cli.explore),
        Some(Command::Render(args)) => render::run(args),
        Some(Command::Recolour(args)) => recolour::run(args),
        Some(Command::Convert(args)) => convert::run(args),
        Some(Command::Info(args)) => info::run(args),
        Some(Command::Find(args)) => find::run(args),
        Some(Command::Discover(args)) => discover::run(args),
        Some(Command::Morph(args)) => morph::run(args),
        Some(Command::Verify(args)) => verify::run(args),
        Some(Command::Video(args)) => video::run(args),
        Some(Command::Assemble(args)) => assemble::run(args),
        Some(Command::Bookmarks(args)) => bookmarks::run(args),
        Some(Command::Looks(args)) => looks::run(args),
        Some(Command::Devices(args)) => devices::run(args),
        Some(Command::Cache(args)) => cache::run(args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hadal", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())
        }
    })
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("hadal: {}", explain(&error));
    if error.is_bad_input() { BAD_INPUT.into() } else { ExitCode::FAILURE }
}

/// The first word may be a LOCATION, so clap suggests no command for it.
fn mistyped(word: &str) -> Option<CommandError> {
    if word.starts_with('-') || word == "help" || Command::has_subcommand(word) {
        return None;
    }
    let typed = word.to_lowercase();
    let edits = |name: &&str| match typed.len() >= 3 && name.starts_with(&typed) {
        true => 1,
        false => strsim::osa_distance(&typed, name),
    };
    let cli = Cli::command();
    let nearest = cli.get_subcommands().map(clap::Command::get_name).min_by_key(edits)?;
    let is_unknown = || {
        let found = location::Source::of(Path::new(word));
        matches!(found, Err(Error::Library(LibraryError::LocationNotFound { .. })))
    };
    (edits(&nearest) <= nearest.len() / 3 && is_unknown())
        .then(|| CommandError::Mistyped { typed: word.into(), meant: nearest.into() })
}
