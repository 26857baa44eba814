//! A folder of orbits, shared between runs and between processes.
//!
//! Files only ever appear whole and are never changed, so nothing is locked. Any fault costs only
//! the time to compute the orbit again.

mod entry;

pub(super) use entry::CachedOrbit;

use super::exact::FixedComplex;
use super::record::{LOG2_MAX_DEEPER, OrbitKey, OrbitParts, Share};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::stored::{Quota, checksum, mark_used};
use entry::OpenedEntry;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Keeps the folder quick to list.
const MAX_FILES: usize = 4096;
/// Centres that can share a trunk agree to far more bits than this.
const REGION_BITS: u32 = 64;
const EXTENSION: &str = ".orbit";

/// A folder in which reference orbits are kept between runs. No picture depends on what it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct OrbitCache {
    folder: PathBuf,
    max_bytes: u64,
}

impl OrbitCache {
    /// The folder is made when the first orbit is saved. Once its files take more than `max_bytes`,
    /// those used longest ago are removed, so it must hold nothing else.
    pub fn new(folder: PathBuf, max_bytes: u64) -> Self {
        Self { folder, max_bytes }
    }

    /// Where the orbits are kept.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The most that the orbits may take together.
    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Finds the orbit that gives `key` the greatest share, if that is more than `least`.
    pub(super) fn find(
        &self,
        key: &OrbitKey,
        least: Option<Share>,
        control: &Control,
    ) -> Option<CachedOrbit> {
        let mut parts = Vec::new();
        for path in self.candidates(key) {
            let Some(opened) = unless_damaged(OpenedEntry::new(&path), &path, control) else {
                continue;
            };
            match opened.header.share(key).filter(|&share| Some(share) > least) {
                Some(share @ Share::PartOfTrunk { .. }) => parts.push((share, path)),
                Some(_) => match read(opened, &path, control) {
                    None => {}
                    whole => return whole,
                },
                None => {}
            }
        }
        parts.sort();
        parts.into_iter().rev().find_map(|(_, path)| {
            let opened = OpenedEntry::new(&path).ok()?;
            opened.header.share(key).and_then(|_| read(opened, &path, control))
        })
    }

    /// The key's own file, then those of its region from the nearest pitch, the finer ones first.
    fn candidates(&self, key: &OrbitKey) -> Vec<PathBuf> {
        let region = region_of(key);
        let own = self.path_of(key);
        let ranked = |path: PathBuf| {
            let name =
                path.file_name()?.to_str()?.strip_prefix(&region)?.strip_suffix(EXTENSION)?;
            let deeper =
                name.split_once('_')?.0.parse::<i64>().ok()?.checked_sub(key.pitch_exponent)?;
            (deeper <= LOG2_MAX_DEEPER)
                .then(|| (path != own, deeper > 0, deeper.unsigned_abs(), path))
        };
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let mut found: Vec<_> = files.filter_map(|file| ranked(file.path())).collect();
        found.sort();
        found.into_iter().map(|(.., path)| path).collect()
    }

    fn path_of(&self, key: &OrbitKey) -> PathBuf {
        let digits = checksum(format!("{} {}", key.centre.re, key.centre.im).as_bytes());
        self.folder.join(format!(
            "{}{}_{digits:08x}{EXTENSION}",
            region_of(key),
            key.pitch_exponent
        ))
    }

    /// Does nothing if the orbit is larger than the whole cache, or a longer one is there.
    pub(super) fn save(&self, orbit: OrbitParts<'_>) -> Result<()> {
        let header = &orbit.record.header;
        let path = self.path_of(&header.key);
        let is_outdone = OpenedEntry::new(&path).is_ok_and(|known| {
            known.header.key == header.key && known.header.length > header.length
        });
        if is_outdone || size_of_val(&*orbit.steps.values) as u64 >= self.max_bytes {
            return Ok(());
        }
        let quota = Quota { max_bytes: self.max_bytes, max_files: MAX_FILES };
        quota.save(&path, |file| entry::write(file, orbit))
    }
}

/// How the names of the files near a centre begin.
fn region_of(key: &OrbitKey) -> String {
    let FixedComplex { re, im, .. } = FixedComplex::from_centre(&key.centre, REGION_BITS);
    format!("{:08x}_", checksum(format!("{re} {im}").as_bytes()))
}

fn read(opened: OpenedEntry, path: &Path, control: &Control) -> Option<CachedOrbit> {
    unless_damaged(opened.read(), path, control).inspect(|_| mark_used(path))
}

/// Removes a damaged file, and tells the user of any fault but that of a file that has gone.
fn unless_damaged<T>(outcome: Result<T>, path: &Path, control: &Control) -> Option<T> {
    let reason = match outcome {
        Ok(read) => return Some(read),
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => return None,
        Err(Error::Io { source, .. }) => source.to_string(),
        Err(Error::Stored { cause, .. }) => {
            _ = std::fs::remove_file(path);
            cause.to_string()
        }
        Err(error) => error.to_string(),
    };
    control.notify(format!("cannot use the cached orbit {}: {reason}", path.display()));
    None
}
