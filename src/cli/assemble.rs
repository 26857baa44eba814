//! `hadal assemble`.

use super::watch::watch;
use crate::error::Result;
use crate::export::assemble;
use crate::files::check_writable;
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
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    check_writable(&args.file, args.force)?;
    watch(|control| assemble(&args.file, args.force, control))
}
