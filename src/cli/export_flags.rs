//! The flags that `render` and `video` share.

use super::stats::StatsFlag;
use crate::export::Shard;

#[derive(clap::Args)]
pub struct ExportFlags {
    #[command(flatten)]
    pub stats: StatsFlag,
    /// Render only share I of N, from 1, for `hadal assemble` to join
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Replace the output if it exists
    #[arg(short, long)]
    pub force: bool,
}
