//! `hadal cache`.

use crate::error::{Result, io_error};
use crate::orbit::{OrbitCache, minibrot};
use crate::user_folder::cache_folder;
use std::io::ErrorKind;
use std::path::Path;

#[derive(clap::Args)]
#[command(after_help = "\
The orbits used longest ago are removed when all of them take more than 4 GiB, or as many GiB as
HADAL_CACHE_GIB says. Nothing in the cache changes a picture.")]
pub struct Args {
    /// Remove the orbits, and the checkpoints of unfinished searches
    #[arg(long)]
    clear: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (orbits, searches) = (OrbitCache::of_user()?, minibrot::checkpoint_folder());
    // Only these: under HADAL_HOME, a folder named "cache" may hold other things too.
    let folders = [Some(orbits.folder()), searches.as_deref()];
    let mut lines = vec![format!("place     {}", cache_folder()?.display())];
    let mut total = 0;
    for (label, folder) in ["orbits", "searches"].into_iter().zip(folders) {
        let Some(folder) = folder else { continue };
        if args.clear {
            unless_missing(std::fs::remove_dir_all(folder)).map_err(io_error("clear", folder))?;
        }
        let sizes = unless_missing(file_sizes(folder)).map_err(io_error("read", folder))?;
        total += sizes.iter().sum::<u64>();
        lines.push(format!("{label:9} {}", sizes.len()));
    }
    let [total, most] = [total, orbits.most_bytes()].map(indicatif::HumanBytes);
    lines.push(format!("size      {total} of at most {most}"));
    super::print(lines.join("\n"))
}

fn file_sizes(folder: &Path) -> std::io::Result<Vec<u64>> {
    // Another process may remove a file meanwhile.
    Ok(folder.read_dir()?.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).collect())
}

fn unless_missing<T: Default>(outcome: std::io::Result<T>) -> std::io::Result<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        outcome => outcome,
    }
}
