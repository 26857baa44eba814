//! `hadal assemble`.

use super::stats::StatsFlag;
use super::watch::watch;
use crate::error::Result;
use crate::export::{Assembled, assemble};
use crate::files::Preflight;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  parallel hadal render poster.toml -o poster.png --size 32000x18000 --shard {}/4 ::: 1 2 3 4
  hadal assemble poster.png

  parallel hadal video place.toml -o dive.mp4 --shard {}/4 ::: 1 2 3 4
  hadal assemble dive.mp4")]
pub struct Args {
    /// The output that the shards were rendered for, with -o
    file: PathBuf,
    #[command(flatten)]
    stats: StatsFlag,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let conclusion = args.stats.begin(args.force);
    let others = conclusion.claim(Preflight::default());
    match watch(|control| assemble(&args.file, args.force, others, control))? {
        Assembled::Still(report) => conclusion.of_still(&report),
        Assembled::Video(report) => conclusion.of_video(&report),
    }
}
