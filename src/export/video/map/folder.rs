//! The folder of `--strips`. Full strips lie at its top, the deepest first by name, where zoomasm
//! looks for them. The other tiers have folders of their own.

use super::exr::{StripFile, StripLabel, StripLookup};
use super::strip::Strip;
use super::{Map, Tier};
use crate::control::Control;
use crate::engine::Tracing;
use crate::error::{Result, VideoError, creation_error};
use crate::files::{Draft, Preflight, Role};
use crate::render::limit::NOTABLE_UNDECIDED;
use crate::view::View;
use std::fs::{self, File, TryLockError};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

const TIERS: [Tier; 3] = [Tier::Full, Tier::Coarse, Tier::Survey];
/// A strip's number has this many digits, which is enough for the deepest zoom.
const DIGITS: usize = 7;
const LOCK_PAUSE: Duration = Duration::from_millis(10);

pub struct StripFolder {
    path: PathBuf,
    map: Map,
    iterations: Option<u64>,
    tracing: Tracing,
    needs_angle: bool,
}

/// The right to make one strip, which other shards wait for.
pub struct StripLock {
    _lock: File,
    path: PathBuf,
}

impl StripFolder {
    /// Adds the folder at `path` to a preflight.
    pub fn claim(preflight: Preflight, path: &Path) -> Preflight {
        let is_own = |file: &Path| has_ending(file, "exr") || has_ending(file, "lock");
        let claim = |preflight: Preflight, tier| {
            preflight.manages(Role::Strips, &folder_of(path, tier), is_own)
        };
        TIERS.into_iter().fold(preflight, claim)
    }

    /// The map of the strips in `path` if it is as fine as the one `wanted`, and else that one.
    /// Refuses a folder that holds anything else's. It writes nothing.
    pub fn choose_map(path: &Path, wanted: Map) -> Result<Map> {
        let mut best = wanted;
        for path in strips_in(path)? {
            let map = match StripFile::open(&path) {
                StripLookup::Sound(file) => file.label.map,
                StripLookup::Damaged => continue,
                StripLookup::Foreign => return Err(VideoError::NotAStrip { path }.into()),
                StripLookup::Newer => return Err(VideoError::NewerStrip { path }.into()),
            };
            if !is_same_place(&map.view, &best.view) {
                let View { centre, zoom, .. } = &map.view;
                let [re, im] = [&centre.re, &centre.im].map(|part| part.to_float_exp().to_f64());
                return Err(
                    VideoError::StripOfOtherPlace { path, re, im, zoom: zoom.to_string() }.into()
                );
            }
            if map.rows >= best.rows {
                best = map;
            }
        }
        Ok(best)
    }

    /// A folder for the strips of `map` under this limit, with these signals. It writes nothing.
    pub fn new(
        path: &Path,
        map: &Map,
        iterations: Option<u64>,
        tracing: Tracing,
        needs_angle: bool,
    ) -> Self {
        Self { path: path.to_owned(), map: map.clone(), iterations, tracing, needs_angle }
    }

    /// Refuses to go on unless the strips of these `numbers` can be written, and fit. Each replaces
    /// any file of its name.
    pub fn check_room(&self, numbers: Range<u32>, bytes_of: impl Fn(Tier) -> u64) -> Result<()> {
        let needed_by = |tier: Tier| {
            let held = |number| self.path_of(tier, number).metadata().map_or(0, |file| file.len());
            let bytes = bytes_of(tier);
            numbers.clone().map(|number| bytes.saturating_sub(held(number))).sum::<u64>()
        };
        let needed = TIERS.map(needed_by).into_iter().sum();
        let mut preflight = Preflight::default().needs_room(Role::Strips, &self.path, needed);
        // A folder that has all its strips may be read-only.
        if needed > 0 && self.path.exists() {
            preflight = preflight.writes(Role::Strips, &self.path_of(Tier::Full, 0), true);
        }
        preflight.check()
    }

    /// Creates the folders. Any strips of a smaller map stay until larger ones take their place.
    pub fn create(&self, control: &Control) -> Result<()> {
        for folder in TIERS.map(|tier| folder_of(&self.path, tier)) {
            fs::create_dir_all(&folder).map_err(creation_error(&folder))?;
        }
        if self.smaller_strips()?.next().is_some() {
            let name = self.path.display();
            control.notify(format!("the strips in {name} are too small; making larger ones"));
        }
        Ok(())
    }

    /// Removes those strips of a smaller map that no larger one has replaced.
    pub fn remove_smaller_strips(&self) -> Result<()> {
        self.smaller_strips()?.for_each(|path| _ = fs::remove_file(path));
        Ok(())
    }

    fn smaller_strips(&self) -> Result<impl Iterator<Item = PathBuf>> {
        Ok(strips_in(&self.path)?.into_iter().filter(|path| self.is_smaller(path)))
    }

    fn is_smaller(&self, path: &Path) -> bool {
        matches!(StripFile::open(path), StripLookup::Sound(file) if file.label.map.rows < self.map.rows)
    }

    /// The file of this strip, if it has what the video needs. One that a lower `limit` left
    /// undecided does not. Its rows are not yet checked.
    pub fn find(&self, tier: Tier, number: u32, limit: u64) -> Option<Box<StripFile>> {
        let StripLookup::Sound(file) = StripFile::open(&self.path_of(tier, number)) else {
            return None;
        };
        let label = &file.label;
        let suits = (&label.map, label.tier, label.number) == (&self.map, tier, number)
            && label.asked_iterations == self.iterations
            && (label.iterations >= limit || label.undecided <= NOTABLE_UNDECIDED)
            && label.tracing.covers(self.tracing)
            && !(self.needs_angle && label.lacks_angle);
        suits.then_some(file)
    }

    /// Whether a file has this strip's name, other than one that is known to be too small.
    pub fn has_unexplained_file(&self, tier: Tier, number: u32) -> bool {
        let path = self.path_of(tier, number);
        path.exists() && !self.is_smaller(&path)
    }

    /// Waits while another process makes this strip. Where the file system has no locks, both do.
    pub fn lock(&self, tier: Tier, number: u32, control: &Control) -> Result<StripLock> {
        let path = self.path_of(tier, number).with_extension("lock");
        let lock = File::create(&path).map_err(creation_error(&path))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            control.check()?;
            std::thread::sleep(LOCK_PAUSE);
        }
        Ok(StripLock { _lock: lock, path })
    }

    /// Does not wait for the disk: a strip that a power cut spoils fails its checksum.
    pub fn save(&self, tier: Tier, strip: &Strip, words: &[u32]) -> Result<()> {
        let number = strip.layout.number;
        let map = self.map.clone();
        let label = StripLabel {
            map,
            tier,
            number,
            asked_iterations: self.iterations,
            iterations: strip.iterations,
            tracing: self.tracing,
            undecided: strip.undecided,
            has_halves: strip.layout.has_halves(),
            lacks_angle: !strip.layout.has_angle(),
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

impl Drop for StripLock {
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
    for folder in
        TIERS.map(|tier| folder_of(path, tier)).into_iter().filter(|folder| folder.exists())
    {
        let entries = fs::read_dir(&folder)
            .map_err(|source| VideoError::UnusableStripFolder { folder, source })?;
        files.extend(
            entries.flatten().map(|entry| entry.path()).filter(|file| has_ending(file, "exr")),
        );
    }
    files.sort();
    Ok(files)
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

/// Whether the set, the centre, the zoom and the stretch are the same, however their numbers are
/// spelt.
fn is_same_place(one: &View, other: &View) -> bool {
    let is_same_set = match (&one.julia, &other.julia) {
        (Some(c), Some(other)) => c.equals(other),
        (c, other) => c.is_none() && other.is_none(),
    };
    is_same_set
        && one.zoom.to_float_exp() == other.zoom.to_float_exp()
        && one.stretch == other.stretch
        && one.centre.offset_from(&other.centre, one.half_height()).is_zero()
}

#[cfg(test)]
mod tests {
    use super::super::strip::{Channels, StripLayout, Words};
    use super::*;

    #[test]
    fn a_strip_that_a_lower_automatic_limit_left_undecided_is_not_used() {
        let root = tempfile::tempdir().unwrap();
        let map = Map { view: View::home(), rows: 16 };
        let folder = StripFolder::new(root.path(), &map, None, Tracing::default(), false);
        let channels = Channels { distance: true, angle: false, trace: false, halves: true };
        let layout = StripLayout::new(&map, Tier::Full, 7, 1000, channels);
        for (undecided, serves_higher_limit) in [(0.0, true), (0.5, false)] {
            let strip =
                Strip { layout, words: Words::Host(Vec::new()), iterations: 1000, undecided };
            folder.save(Tier::Full, &strip, &vec![0; layout.words()]).unwrap();
            assert!(folder.find(Tier::Full, 7, 1000).is_some());
            assert_eq!(folder.find(Tier::Full, 7, 2000).is_some(), serves_higher_limit);
        }
    }
}
