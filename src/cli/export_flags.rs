//! The flags that `render` and `video` share.

use super::stats;
use crate::error::Result;
use crate::export::Shard;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ExportFlags {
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
    pub fn check_stats_path(&self, output: &Path) -> Result<()> {
        self.stats.as_ref().map_or(Ok(()), |path| stats::check_path(path, output, self.force))
    }
}
