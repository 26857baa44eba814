//! A folder of orbits, shared between runs and between processes.
//!
//! Files only ever appear whole and are never changed, so nothing is locked. Any fault costs only
//! the time to compute the orbit again.

mod entry;

pub(super) use entry::Entry;

use super::exact::FixedComplex;
use super::record::{DEEPER_OCTAVES, Kept, Key, Share};
use crate::control::Control;
use crate::error::{Error, Result, io_error};
use crate::files::Draft;
use crate::user_folder::cache_folder;
use entry::Opened;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const DEFAULT_GIB: f64 = 4.0;
/// Keeps the folder quick to list.
const MAX_FILES: usize = 4096;
/// Centres that can share a trunk agree to far more bits than this.
const REGION_BITS: u32 = 64;
const EXTENSION: &str = ".orbit";

#[derive(Clone, Debug, PartialEq)]
pub struct OrbitCache {
    folder: PathBuf,
    most_bytes: u64,
}

impl OrbitCache {
    /// The folder is made when the first orbit is saved.
    pub fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self { folder, most_bytes }
    }

    /// In the user's cache folder, with as many GiB as `HADAL_CACHE_GIB` says, or else 4.
    pub fn of_user() -> Result<Self> {
        let gib = match std::env::var_os("HADAL_CACHE_GIB").filter(|text| !text.is_empty()) {
            None => DEFAULT_GIB,
            Some(text) => (text.to_string_lossy().trim().parse().ok())
                .filter(|gib| (0.0..f64::INFINITY).contains(gib))
                .ok_or_else(|| {
                    Error::Input(format!(
                        "HADAL_CACHE_GIB must be a number of GiB, such as 4 or 0.5, not {text:?}"
                    ))
                })?,
        };
        Ok(Self::new(cache_folder()?.join("orbits"), (gib * f64::from(1 << 30)) as u64))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn most_bytes(&self) -> u64 {
        self.most_bytes
    }

    /// The orbit that gives `key` the most, if that is more than `least`.
    pub(super) fn find(&self, key: &Key, least: Option<Share>, control: &Control) -> Option<Entry> {
        let mut parts = Vec::new();
        for path in self.candidates(key) {
            let Some(opened) = unless_damaged(Opened::new(&path), &path, control) else { continue };
            match opened.summary.share(key).filter(|&share| Some(share) > least) {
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
            let opened = Opened::new(&path).ok()?;
            opened.summary.share(key).and_then(|_| read(opened, &path, control))
        })
    }

    /// The key's own file, then those of its region from the nearest pitch, the finer ones first.
    fn candidates(&self, key: &Key) -> Vec<PathBuf> {
        let (region, own) = (region_of(key), self.path_of(key));
        let ranked = |path: PathBuf| {
            let name =
                path.file_name()?.to_str()?.strip_prefix(&region)?.strip_suffix(EXTENSION)?;
            let deeper =
                name.split_once('_')?.0.parse::<i64>().ok()?.checked_sub(key.pitch_exponent)?;
            (deeper <= DEEPER_OCTAVES)
                .then(|| (path != own, deeper > 0, deeper.unsigned_abs(), path))
        };
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let mut found: Vec<_> = files.filter_map(|file| ranked(file.path())).collect();
        found.sort();
        found.into_iter().map(|(.., path)| path).collect()
    }

    fn path_of(&self, key: &Key) -> PathBuf {
        let digits = crc32fast::hash(format!("{} {}", key.centre.re, key.centre.im).as_bytes());
        self.folder.join(format!(
            "{}{}_{digits:08x}{EXTENSION}",
            region_of(key),
            key.pitch_exponent
        ))
    }

    /// Does nothing if the orbit is larger than the whole cache, or a longer one is there.
    pub(super) fn save(&self, orbit: Kept<'_>) -> Result<()> {
        let summary = &orbit.record.summary;
        let path = self.path_of(&summary.key);
        let is_outdone = Opened::new(&path)
            .is_ok_and(|it| it.summary.key == summary.key && it.summary.length > summary.length);
        if is_outdone || size_of_val(&*orbit.steps.values) as u64 >= self.most_bytes {
            return Ok(());
        }
        std::fs::create_dir_all(&self.folder).map_err(io_error("create", &self.folder))?;
        // Not synchronised with the disk: the checksums catch what a power cut leaves.
        let mut draft = Draft::create(&path, true)?;
        entry::write(draft.file(), orbit).map_err(io_error("write", &path))?;
        mark_used(draft.path());
        draft.publish()?;
        self.trim();
        Ok(())
    }

    /// Removes the files that were used longest ago, drafts of killed processes among them.
    fn trim(&self) {
        let described = |file: std::fs::DirEntry| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        };
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = files.filter_map(described).collect();
        files.sort();
        let mut total = 0;
        for (count, (_, bytes, path)) in files.into_iter().rev().enumerate() {
            total += if bytes > self.most_bytes { 0 } else { bytes };
            if total.max(bytes) > self.most_bytes || count >= MAX_FILES {
                // Another process may have been quicker.
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

/// How the names of the files near a centre begin.
fn region_of(key: &Key) -> String {
    let FixedComplex { re, im, .. } = FixedComplex::from_centre(&key.centre, REGION_BITS);
    format!("{:08x}_", crc32fast::hash(format!("{re} {im}").as_bytes()))
}

fn read(opened: Opened, path: &Path, control: &Control) -> Option<Entry> {
    unless_damaged(opened.read(), path, control).inspect(|_| mark_used(path))
}

/// In a read-only cache the order of use does not matter.
fn mark_used(path: &Path) {
    let _ =
        File::options().write(true).open(path).and_then(|it| it.set_modified(SystemTime::now()));
}

fn unless_damaged<T>(outcome: io::Result<T>, path: &Path, control: &Control) -> Option<T> {
    let error = match outcome {
        Ok(read) => return Some(read),
        Err(error) => error,
    };
    if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) {
        let _ = std::fs::remove_file(path);
    }
    if error.kind() != ErrorKind::NotFound {
        control.notify(format!("cannot use the cached orbit {}: {error}", path.display()));
    }
    None
}
