//! The folder beside an output that holds its checkpoints or shards.
//!
//! `OUTPUT.parts` holds `job.json`, which has a checksum, and numbered parts. Each part ends in a
//! checksum of the job, its number and its contents, so one that is damaged or from another job is
//! never used.

use super::shard::Shard;
use crate::control::{Control, lock};
use crate::error::creation_error;
use crate::error::{Error, Result, io_error};
use crate::files::{Draft, is_draft};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const MANIFEST_FILE: &str = "job.json";
const LOCK_FILE: &str = "lock";
const PART_SUFFIX: &str = ".part";
/// Parts are not kept between releases, whose pixels may differ.
const RELEASE: &str = env!("CARGO_PKG_VERSION");
const DAMAGED: &str = "a job that is damaged or from another release";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    release: String,
    shards: Option<u32>,
    settings: Value,
    plan: Value,
    checksum: u32,
}

pub struct PartFolder {
    pub output: PathBuf,
    pub overwrite: bool,
    pub shard: Option<Shard>,
    folder: PathBuf,
    lock: Option<File>,
    manifest: Option<Manifest>,
    /// Whether `manifest` is the one on disk. An earlier job's stays until this one has something
    /// to put in its place.
    is_saved: Mutex<bool>,
}

impl Manifest {
    fn true_checksum(&self) -> u32 {
        let fields = json!([self.release, self.shards, self.settings, self.plan]);
        crc32fast::hash(fields.to_string().as_bytes())
    }

    fn is_sound(&self) -> bool {
        self.release == RELEASE && self.checksum == self.true_checksum()
    }
}

impl PartFolder {
    /// Opens it for one `shard` among others, or else for this process alone. A folder in which no
    /// job was saved vanishes when dropped.
    pub fn open(output: &Path, overwrite: bool, shard: Option<Shard>) -> Result<Self> {
        let folder = Self::path_for(output);
        let created = fs::create_dir(&folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) });
        let mut options = File::options();
        options.create(true).read(true).write(true);
        let lock = created
            .and_then(|()| options.open(folder.join(LOCK_FILE)))
            .map_err(creation_error(output))?;
        // Some cluster file systems have no locks. The checksums still keep the result right.
        let locked = if shard.is_some() { lock.try_lock_shared() } else { lock.try_lock() };
        if let Err(TryLockError::WouldBlock) = locked {
            return Err(Error::Input(format!("another process is writing {}", output.display())));
        }
        let (output, manifest, is_saved) = (output.to_owned(), None, false.into());
        let lock = Some(lock);
        let mut opened = Self { output, overwrite, shard, folder, lock, manifest, is_saved };
        if shard.is_none() {
            opened.remove(is_draft);
        }
        opened.read_manifest().map(|()| opened)
    }

    /// Opens a folder whose shards are to be joined.
    pub fn open_shards(output: &Path, overwrite: bool) -> Result<Self> {
        let folder = Self::path_for(output);
        let none = || Error::Input(format!("there are no shards in {}", folder.display()));
        let opened =
            folder.is_dir().then(|| Self::open(output, overwrite, None)).ok_or_else(none)??;
        match opened.manifest.as_ref().filter(|manifest| manifest.shards.is_some()) {
            Some(manifest) if manifest.is_sound() => Ok(opened),
            Some(_) => Err(opened.obstacle(DAMAGED)),
            None => Err(none()),
        }
    }

    pub fn path_for(output: &Path) -> PathBuf {
        output.with_added_extension("parts")
    }

    /// The plan that an earlier run or another shard made for these very settings. Checkpoints of
    /// any other job will be replaced; shards are too costly for that, and are an error.
    pub fn recall<Plan: DeserializeOwned>(
        &self,
        settings: &impl Serialize,
    ) -> Result<Option<Plan>> {
        let (Some(old), shards) = (&self.manifest, self.shard.map(Shard::count)) else {
            return Ok(None);
        };
        if old.is_sound() && old.shards == shards && old.settings == json!(settings) {
            self.plan().map(Some)
        } else if old.shards.or(shards).is_some() {
            Err(self.obstacle(if old.is_sound() {
                "the work of a different command"
            } else {
                DAMAGED
            }))
        } else {
            Ok(None)
        }
    }

    /// Fixes the job, when there was none to [recall](Self::recall). Of shards that start together
    /// one wins, so work on with the plan that comes back.
    pub fn begin<Plan: Serialize + DeserializeOwned>(
        &mut self,
        settings: &impl Serialize,
        plan: &Plan,
        control: &Control,
    ) -> Result<Plan> {
        let (release, shards) = (RELEASE.to_owned(), self.shard.map(Shard::count));
        let new =
            Manifest { release, shards, settings: json!(settings), plan: json!(plan), checksum: 0 };
        if let Some(old) = self.manifest.replace(Manifest { checksum: new.true_checksum(), ..new })
        {
            let what = if old.is_sound() { "a different command" } else { DAMAGED };
            control.notify(format!("the checkpoints are from {what}; starting afresh"));
        }
        self.is_saved = false.into();
        if self.shard.is_none() {
            return self.plan();
        }
        let saved = self.save_manifest();
        self.read_manifest()?;
        self.recall(settings)?.map_or_else(|| saved.and(Err(self.obstacle(DAMAGED))), Ok)
    }

    pub fn settings<Settings: DeserializeOwned>(&self) -> Result<Settings> {
        self.read_field(|manifest| &manifest.settings)
    }

    pub fn plan<Plan: DeserializeOwned>(&self) -> Result<Plan> {
        self.read_field(|manifest| &manifest.plan)
    }

    /// In order, those of so many `parts` that are this process's shard, or else all.
    pub fn share(&self, parts: u32, shard_of: impl Fn(u32, u32) -> Shard) -> Vec<u32> {
        let is_own = |part| self.shard.is_none_or(|own| shard_of(part, own.count()) == own);
        (0..parts).filter(|&part| is_own(part)).collect()
    }

    /// Fails if any parts are `unfinished`, and names the shards that make them.
    pub fn refuse(&self, unfinished: &[u32], shard_of: impl Fn(u32, u32) -> Shard) -> Result<()> {
        let count = self.manifest.as_ref().and_then(|manifest| manifest.shards).unwrap_or(1);
        let fault_of = |part: u32| match self.load(part) {
            Ok(_) => "frames are missing or damaged",
            Err(Error::Io { .. }) => "missing or unfinished",
            Err(_) => "damaged or from another job",
        };
        let faults: BTreeSet<_> = unfinished
            .iter()
            .map(|&part| (fault_of(part), shard_of(part, count).number()))
            .collect();
        let describe = |alike: &[(&str, u32)]| {
            let names: Vec<_> =
                alike.iter().map(|(_, number)| format!("{number}/{count}")).collect();
            format!("{}: shard {}; ", alike[0].0, names.join(", "))
        };
        let faults = Vec::from_iter(faults);
        match faults.chunk_by(|one, other| one.0 == other.0).rev().map(describe).collect::<String>()
        {
            text if text.is_empty() => Ok(()),
            text => Err(Error::Input(text + "render each again, then assemble")),
        }
    }

    /// Whether this job is on disk, for a later run to take up.
    pub fn is_saved(&self) -> bool {
        *lock(&self.is_saved)
    }

    /// Whether any job is, such as one that another shard has just begun.
    pub fn holds_job(&self) -> bool {
        self.folder.join(MANIFEST_FILE).exists()
    }

    /// Puts this job in the place of any earlier one. [`Self::save`] does so with the first part.
    pub fn save_manifest(&self) -> Result<()> {
        let mut is_saved = lock(&self.is_saved);
        if !*is_saved {
            if self.shard.is_none() {
                self.clear();
            }
            let text = format!("{:#}\n", json!(self.manifest));
            let mut draft =
                self.write(&self.folder.join(MANIFEST_FILE), &[text.as_bytes()], false)?;
            draft.sync().and_then(|()| draft.publish())?;
            *is_saved = true;
        }
        Ok(())
    }

    /// Does not wait for the disk: a part that a power cut spoils fails its checksum.
    pub fn save(&self, part: u32, contents: &[u8]) -> Result<()> {
        self.save_manifest()?;
        self.write(&self.part_path(part), &[contents, &self.checksum(part, contents)], true)?
            .publish()
    }

    pub fn load(&self, part: u32) -> Result<Vec<u8>> {
        let path = self.part_path(part);
        let mut contents = fs::read(&path).map_err(io_error("read", &path))?;
        let checksum = contents.split_off(contents.len().saturating_sub(size_of::<u32>()));
        if checksum != self.checksum(part, &contents) {
            return Err(Error::Failed(format!("{} is damaged", path.display())));
        }
        Ok(contents)
    }

    /// The file starts with the part's contents.
    pub fn part_path(&self, part: u32) -> PathBuf {
        self.folder.join(format!("{part:06}{PART_SUFFIX}"))
    }

    /// A draft of `path`. If the process is killed, the next run removes it.
    pub fn draft(&self, path: &Path, overwrite: bool) -> Result<Draft> {
        Draft::create_in(&self.folder, path, overwrite)
    }

    /// Removes these parts of this job.
    pub fn discard(&self, parts: &[u32]) {
        for &part in parts.iter().filter(|_| self.is_saved()) {
            _ = fs::remove_file(self.part_path(part));
        }
    }

    /// Empties the folder once the output is complete. A killed run's ffmpeg outlives it, and may
    /// have made its draft again since the folder was opened.
    pub fn finish(&self) {
        self.clear();
        self.remove(is_draft);
    }

    /// Removes the job on disk and its parts.
    fn clear(&self) {
        self.remove(|name| name == MANIFEST_FILE || name.ends_with(PART_SUFFIX));
    }

    fn write(&self, path: &Path, pieces: &[&[u8]], overwrite: bool) -> Result<Draft> {
        let mut draft = self.draft(path, overwrite)?;
        let written = pieces.iter().try_for_each(|piece| draft.file().write_all(piece));
        written.map(|()| draft).map_err(io_error("write", path))
    }

    fn read_manifest(&mut self) -> Result<()> {
        let path = self.folder.join(MANIFEST_FILE);
        self.manifest = match fs::read(&path) {
            Ok(text) => Some(serde_json::from_slice(&text).map_err(|_| self.obstacle(DAMAGED))?),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(io_error("read", &path)(error)),
        };
        self.is_saved = self.manifest.is_some().into();
        Ok(())
    }

    fn read_field<T: DeserializeOwned>(&self, field: fn(&Manifest) -> &Value) -> Result<T> {
        let value =
            self.manifest.as_ref().and_then(|manifest| T::deserialize(field(manifest)).ok());
        value.ok_or_else(|| self.obstacle(DAMAGED))
    }

    fn checksum(&self, part: u32, contents: &[u8]) -> [u8; 4] {
        let job = self.manifest.as_ref().map_or(0, |manifest| manifest.checksum);
        let mut hasher = crc32fast::Hasher::new_with_initial(job);
        [&part.to_le_bytes(), contents].iter().for_each(|bytes| hasher.update(bytes));
        hasher.finalize().to_le_bytes()
    }

    fn obstacle(&self, what: &str) -> Error {
        Error::Input(format!("{} holds {what}; remove it to start afresh", self.folder.display()))
    }

    /// Removes only by name, in case the user keeps something here. Leftovers do no harm.
    fn remove(&self, is_ours: fn(&str) -> bool) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_ours) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Drop for PartFolder {
    fn drop(&mut self) {
        // Windows cannot change a shared lock into an exclusive one.
        let locks_alone = |lock: &File| lock.unlock().is_ok() && lock.try_lock().is_ok();
        let alone = self.shard.is_none() || self.lock.as_ref().is_some_and(locks_alone);
        if alone && !self.holds_job() {
            self.remove(|name| name == LOCK_FILE);
            // There a file may also stay in its folder until it is closed.
            self.lock = None;
            let _ = fs::remove_dir(&self.folder);
        }
    }
}
