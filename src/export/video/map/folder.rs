//! The folder of `--strips`. Full strips lie at its top, the deepest first by name, where zoomasm
//! looks for them. The other tiers have folders of their own.

use super::exr::{Found, Label, StripFile};
use super::{Map, Tier};
use crate::control::Control;
use crate::engine::Tracing;
use crate::error::{Error, Result, creation_error, io_error};
use crate::files::{Draft, check_writable};
use crate::view::View;
use indicatif::HumanBytes;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TIERS: [Tier; 3] = [Tier::Full, Tier::Coarse, Tier::Survey];
/// Enough for the deepest zoom.
const DIGITS: usize = 7;
const CLAIM_PAUSE: Duration = Duration::from_millis(10);

pub struct StripFolder {
    path: PathBuf,
    map: Map,
    iterations: Option<u64>,
    tracing: Tracing,
}

/// The right to make one strip, which other shards wait for.
pub struct Claim {
    _lock: File,
    path: PathBuf,
}

impl StripFolder {
    /// The map of the strips in `path` if it is as fine as the one `wanted`, and else that one.
    /// Refuses a folder that holds anything else's. It writes nothing.
    pub fn choose_map(path: &Path, wanted: Map) -> Result<Map> {
        let mut best = wanted;
        for file in strips_in(path)? {
            let refusal = match StripFile::open(&file) {
                Found::Damaged => continue,
                Found::Foreign(what) => what.to_owned(),
                Found::Sound(found) if is_same_place(&found.label.map.view, &best.view) => {
                    best = if found.label.map.rows >= best.rows { found.label.map } else { best };
                    continue;
                }
                Found::Sound(found) => {
                    let View { centre, zoom, .. } = &found.label.map.view;
                    let [re, im] = [&centre.re, &centre.im].map(|it| it.to_wide().to_f64());
                    format!("a strip of another place (re {re}, im {im}, zoom {zoom})")
                }
            };
            let name = file.display();
            return Err(Error::Input(format!("{name} is {refusal}; give --strips another folder")));
        }
        Ok(best)
    }

    /// For strips of `map` under this limit, with these signals. Removes those of a smaller map.
    pub fn open(
        path: &Path,
        map: &Map,
        iterations: Option<u64>,
        tracing: Tracing,
        control: &Control,
    ) -> Result<Self> {
        let is_smaller = |file: &PathBuf| matches!(StripFile::open(file), Found::Sound(it) if it.label.map.rows < map.rows);
        let smaller: Vec<_> = strips_in(path)?.into_iter().filter(is_smaller).collect();
        for folder in TIERS.map(|tier| folder_of(path, tier)) {
            fs::create_dir_all(&folder).map_err(creation_error(&folder))?;
        }
        if !smaller.is_empty() {
            let name = path.display();
            control.notify(format!("the strips in {name} are too small; making larger ones"));
        }
        smaller.iter().for_each(|file| _ = fs::remove_file(file));
        Ok(Self { path: path.to_owned(), map: map.clone(), iterations, tracing })
    }

    /// Refuses to go on unless the disk has room for these strips, of so many bytes each.
    pub fn check_room(&self, strips: impl Iterator<Item = (Tier, u32, u64)>) -> Result<()> {
        let missing = |(tier, number, bytes): (Tier, u32, u64)| {
            bytes.saturating_sub(fs::metadata(self.path_of(tier, number)).map_or(0, |it| it.len()))
        };
        let needed: u64 = strips.map(missing).sum();
        if needed == 0 {
            return Ok(());
        }
        check_writable(&self.path_of(Tier::Full, 0), true)?;
        let free = fs4::available_space(&self.path).map_err(io_error("read", &self.path))?;
        if needed <= free {
            return Ok(());
        }
        let (needed, free, name) = (HumanBytes(needed), HumanBytes(free), self.path.display());
        Err(Error::Input(format!(
            "the strips need {needed} in {name}, which has {free} free; lower --size or --samples, \
             or leave out --strips"
        )))
    }

    /// The file of this strip, if it has what the video needs. Its rows are not yet checked.
    pub fn find(&self, tier: Tier, number: u32) -> Option<Box<StripFile>> {
        let Found::Sound(file) = StripFile::open(&self.path_of(tier, number)) else {
            return None;
        };
        let label = &file.label;
        let suits = (&label.map, label.tier, label.number) == (&self.map, tier, number)
            && label.asked_iterations == self.iterations
            && label.tracing.covers(self.tracing);
        suits.then_some(file)
    }

    pub fn has_file(&self, tier: Tier, number: u32) -> bool {
        self.path_of(tier, number).exists()
    }

    /// Waits while another process makes this strip. Where the file system has no locks, both do.
    pub fn claim(&self, tier: Tier, number: u32, control: &Control) -> Result<Claim> {
        let path = self.path_of(tier, number).with_extension("lock");
        let lock = File::create(&path).map_err(creation_error(&path))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            control.check()?;
            std::thread::sleep(CLAIM_PAUSE);
        }
        Ok(Claim { _lock: lock, path })
    }

    /// Does not wait for the disk: a strip that a power cut spoils fails its checksum.
    pub fn save(&self, tier: Tier, strip: &super::Strip, words: &[u32]) -> Result<()> {
        let (number, map) = (strip.layout.number, self.map.clone());
        let label = Label {
            map,
            tier,
            number,
            asked_iterations: self.iterations,
            iterations: strip.iterations,
            tracing: self.tracing,
            undecided: strip.undecided,
        };
        let path = self.path_of(tier, number);
        let mut draft = Draft::create(&path, true)?;
        label.write(words, draft.file(), &path)?;
        draft.publish()
    }

    pub fn discard(&self, tier: Tier, number: u32) {
        _ = fs::remove_file(self.path_of(tier, number));
    }

    pub fn path_of(&self, tier: Tier, number: u32) -> PathBuf {
        folder_of(&self.path, tier).join(format!("{number:0DIGITS$}.exr"))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

fn folder_of(path: &Path, tier: Tier) -> PathBuf {
    match tier {
        Tier::Full => path.to_owned(),
        Tier::Coarse => path.join("coarse"),
        Tier::Survey => path.join("survey"),
    }
}

/// Every EXR of every tier, in order.
fn strips_in(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in TIERS.map(|tier| folder_of(path, tier)).iter().filter(|it| it.exists()) {
        let refuse =
            |why| Error::Input(format!("cannot keep strips in {}: {why}", folder.display()));
        let paths = fs::read_dir(folder).map_err(refuse)?.flatten().map(|entry| entry.path());
        files.extend(
            paths.filter(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("exr"))),
        );
    }
    files.sort();
    Ok(files)
}

/// However the numbers are spelt.
fn is_same_place(one: &View, other: &View) -> bool {
    one.zoom.to_wide() == other.zoom.to_wide()
        && one.centre.offset_from(&other.centre, one.half_height()).is_zero()
}
