//! `hadal cache`.

use super::streams::print;
use crate::error::{Result, io_error};
use crate::orbit::OrbitCache;
use crate::user_folder::{cache_folder, pipeline_folder};
use std::io::ErrorKind;
use std::path::Path;

#[derive(clap::Args)]
#[command(after_help = "\
The orbits used longest ago are removed when all of them take more than 4 GiB, or as many GiB as
HADAL_CACHE_GIB says. Nothing in the cache changes a picture.")]
pub struct Args {
    /// Remove the orbits and the compiled shaders
    #[arg(long)]
    clear: bool,
}

pub fn run(args: Args) -> Result<()> {
    let cache = OrbitCache::of_user()?;
    // Under HADAL_HOME, the folder above this one may hold other things too.
    let folder = cache.folder();
    if args.clear {
        for folder in [folder, &pipeline_folder()?] {
            unless_missing(std::fs::remove_dir_all(folder)).map_err(io_error("clear", folder))?;
        }
    }
    let sizes = unless_missing(file_sizes(folder)).map_err(io_error("read", folder))?;
    let [total, max] = [sizes.iter().sum(), cache.max_bytes()].map(indicatif::HumanBytes);
    let lines = [
        format!("place     {}", cache_folder()?.display()),
        format!("orbits    {}", sizes.len()),
        format!("size      {total} of at most {max}"),
    ];
    print(lines.join("\n"))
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
