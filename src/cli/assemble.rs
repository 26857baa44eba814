//! `hadal assemble`.

use super::watch::watch;
use crate::error::Result;
use crate::export::{FileKind, Store, assemble_still};
use crate::files::check_writable;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  parallel hadal render poster.toml -o poster.png --size 32000x18000 --shard {}/4 ::: 1 2 3 4
  hadal assemble poster.png")]
pub struct Args {
    /// The output that the shards were rendered for, with -o
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    FileKind::of_path(&args.file)?;
    check_writable(&args.file, args.force)?;
    watch(|control| {
        let store = Store::open_shards(&args.file, control)?;
        assemble_still(store, &args.file, args.force, control)
    })
}
