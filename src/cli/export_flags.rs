//! The flags that `render` and `video` share.

use super::location::warn;
use super::stats;
use crate::colour::{Colouring, Palette};
use crate::error::Result;
use crate::export::Shard;
use crate::formats::{Location, parse_iterations, read_palette};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ExportFlags {
    /// The iteration limit, in place of the location's
    #[arg(long, value_name = "N", value_parser = parse_iterations)]
    iterations: Option<u64>,
    #[arg(long, value_name = "NAME|FILE", help = palette_help())]
    palette: Option<PathBuf>,
    /// Write the engine that ran and its timings, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Render only share I of N, from 1, for `hadal assemble` to join
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Replace the output if it exists
    #[arg(short, long)]
    pub force: bool,
}

impl ExportFlags {
    /// The location with the limit and the palette that were asked for.
    pub fn applied_to(&self, mut location: Location) -> Result<Location> {
        location.iterations = self.iterations.or(location.iterations);
        if let Some(palette) = &self.palette {
            apply_palette(palette, &mut location)?;
        }
        Ok(location)
    }

    pub fn check_stats_path(&self, output: &Path) -> Result<()> {
        self.stats.as_ref().map_or(Ok(()), |path| stats::check_path(path, output, self.force))
    }
}

fn palette_help() -> String {
    let names: Vec<_> = Palette::names().collect();
    format!("A file to take the colouring from, or one of {}", names.join(", "))
}

/// A built-in name changes only the palette; a file brings its whole colouring.
fn apply_palette(choice: &Path, location: &mut Location) -> Result<()> {
    // The default palette has the program's own name, so a name comes before a file.
    let is_name = choice.to_str().and_then(Palette::named).is_some();
    let colouring = if !is_name && (choice.is_file() || choice.extension().is_some()) {
        let opened = read_palette(choice)?;
        warn(choice, &opened.warnings);
        opened.colouring
    } else {
        let palette = Palette::BuiltIn(choice.to_string_lossy().to_lowercase());
        Colouring { palette, ..location.colouring.take().unwrap_or_default() }.checked()?
    };
    location.colouring = Some(colouring);
    Ok(())
}
