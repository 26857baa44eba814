//! The folder beside an output that holds its checkpoints or shards.
//!
//! `OUTPUT.parts` holds `job.json` and numbered parts. Each part ends in a checksum of the job,
//! its number and its contents, so one that is damaged or from another job is never used.

use super::Shard;
use crate::control::Control;
use crate::error::{Error, Result, io_error};
use crate::files::{Draft, creation_error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

const JOB_FILE: &str = "job.json";
const LOCK_FILE: &str = "lock";
const PART_SUFFIX: &str = ".part";
/// Parts are not kept between releases, whose pixels may differ.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Serialize, Deserialize)]
struct Job {
    release: String,
    shards: Option<u32>,
    /// What was asked for.
    order: Value,
    /// What was decided: the plan, the colour scale and the like.
    frozen: Value,
    parts: u32,
}

pub struct Store {
    output: PathBuf,
    folder: PathBuf,
    lock: File,
    shard: Option<Shard>,
    job: Option<Job>,
    /// The text of `job`, with which every checksum starts.
    job_text: Vec<u8>,
}

impl Store {
    /// Opens the store for one `shard` among others, or else for this process alone. A store in
    /// which no job was saved vanishes when dropped.
    pub fn open(output: &Path, shard: Option<Shard>) -> Result<Self> {
        let folder = Self::folder_of(output);
        let created = fs::create_dir(&folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) });
        let mut options = File::options();
        options.create(true).read(true).write(true);
        let lock = created
            .and_then(|()| options.open(folder.join(LOCK_FILE)))
            .map_err(|error| creation_error(output, error))?;
        // Some cluster file systems have no locks. The checksums still keep the result right.
        let locked = if shard.is_some() { lock.try_lock_shared() } else { lock.try_lock() };
        if let Err(TryLockError::WouldBlock) = locked {
            return Err(Error::Input(format!("another process is writing {}", output.display())));
        }
        let output = output.to_owned();
        let mut store = Self { output, folder, lock, shard, job: None, job_text: Vec::new() };
        if shard.is_none() {
            store.remove(|name| name.ends_with(Draft::SUFFIX));
        }
        store.read_job()?;
        Ok(store)
    }

    /// Opens a store whose shards are to be joined, once all their parts are there and sound.
    pub fn open_shards(output: &Path, control: &Control) -> Result<Self> {
        let folder = Self::folder_of(output);
        let none = || Error::Input(format!("there are no shards in {}", folder.display()));
        if !folder.is_dir() {
            return Err(none());
        }
        let store = Self::open(output, None)?;
        let job = store.job.as_ref().ok_or_else(none)?;
        job.shards.filter(|count| *count > 0).ok_or_else(none)?;
        if job.release != RELEASE {
            return Err(store.obstacle(&format!("shards from Hadal {}", job.release)));
        }
        let (damaged, missing): (Vec<u32>, Vec<u32>) =
            store.wanted(control)?.into_iter().partition(|&part| store.part_path(part).exists());
        store.refuse(&[
            ("missing or unfinished", missing),
            ("damaged or from another job", damaged),
        ])?;
        Ok(store)
    }

    /// Fails if any parts have one of these faults, and names the shards that made them.
    pub fn refuse(&self, faults: &[(&str, Vec<u32>)]) -> Result<()> {
        let count = self.job.as_ref().and_then(|job| job.shards).unwrap_or(1);
        let faults = faults.iter().filter(|(_, parts)| !parts.is_empty()).map(|(fault, parts)| {
            let shards: BTreeSet<_> =
                parts.iter().map(|&part| Shard::of_part(part, count).number()).collect();
            let names: Vec<_> = shards.iter().map(|number| format!("{number}/{count}")).collect();
            format!("{fault}: shard {}", names.join(", "))
        });
        match faults.collect::<Vec<_>>().join("; ") {
            faults if faults.is_empty() => Ok(()),
            faults => Err(Error::Input(format!("{faults}; render each again, then assemble"))),
        }
    }

    pub fn folder_of(output: &Path) -> PathBuf {
        output.with_added_extension("parts")
    }

    /// What an earlier run or another shard froze for this very order. Checkpoints of any other
    /// order are discarded; shards are too costly for that, and are an error.
    pub fn recall<Frozen: DeserializeOwned>(
        &mut self,
        order: &impl Serialize,
        control: &Control,
    ) -> Result<Option<Frozen>> {
        let Some(job) = &self.job else {
            return Ok(None);
        };
        let shards = self.shard.map(Shard::count);
        if job.release == RELEASE && job.shards == shards && job.order == to_value(order) {
            return self.frozen().map(Some);
        } else if job.shards.or(shards).is_some() {
            return Err(self.obstacle("the work of a different command"));
        }
        control.notify("the checkpoints are from a different command; starting afresh".into());
        self.clear();
        Ok(None)
    }

    /// Fixes the job, when there was none to [recall](Self::recall). Of shards that start together
    /// one wins, so work on with the value that comes back.
    pub fn freeze<Frozen: Serialize + DeserializeOwned>(
        &mut self,
        order: &impl Serialize,
        frozen: Frozen,
        parts: u32,
        control: &Control,
    ) -> Result<Frozen> {
        let job = Job {
            release: RELEASE.to_owned(),
            shards: self.shard.map(Shard::count),
            order: to_value(order),
            frozen: to_value(&frozen),
            parts,
        };
        self.job_text = format!("{:#}\n", to_value(&job)).into_bytes();
        self.job = Some(job);
        if self.shard.is_none() {
            return Ok(frozen);
        }
        let saved = self.save_job();
        self.read_job()?;
        match self.recall(order, control)? {
            Some(winner) => Ok(winner),
            None => saved.and(Err(self.obstacle("a damaged job"))),
        }
    }

    pub fn order<Order: DeserializeOwned>(&self) -> Result<Order> {
        self.read_field(|job| &job.order)
    }

    pub fn frozen<Frozen: DeserializeOwned>(&self) -> Result<Frozen> {
        self.read_field(|job| &job.frozen)
    }

    /// How many parts the whole job has.
    pub fn parts(&self) -> u32 {
        self.job.as_ref().map_or(0, |job| job.parts)
    }

    /// In order, the parts of this process's shard, or else all.
    pub fn share(&self) -> impl Iterator<Item = u32> {
        (0..self.parts()).filter(|part| self.shard.is_none_or(|own| own.owns(*part)))
    }

    /// The parts that this process owes: those of its share that are not here and sound.
    pub fn wanted(&self, control: &Control) -> Result<Vec<u32>> {
        let mut wanted = Vec::new();
        let resumed = self.is_saved();
        for part in self.share() {
            control.check()?;
            if !resumed || self.load(part).is_err() {
                wanted.push(part);
            }
        }
        Ok(wanted)
    }

    /// Whether anything is on disk that a later run could take up.
    pub fn is_saved(&self) -> bool {
        self.folder.join(JOB_FILE).exists()
    }

    /// Does not wait for the disk: a part that a power cut spoils fails its checksum.
    pub fn save(&self, part: u32, contents: &[u8]) -> Result<()> {
        if !self.is_saved() {
            self.save_job()?;
        }
        let path = self.part_path(part);
        let mut draft = Draft::create(&path, true)?;
        let pieces = [contents, &self.checksum(part, contents)];
        let written = pieces.iter().try_for_each(|piece| draft.file().write_all(piece));
        written.map_err(io_error("write", &path))?;
        draft.publish()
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

    /// A draft of the output. If the process is killed, the next run removes it.
    pub fn draft(&self, overwrite: bool) -> Result<Draft> {
        Draft::create_in(&self.folder, &self.output, overwrite)
    }

    /// Forgets the job and its parts, as when the output is complete.
    pub fn clear(&mut self) {
        self.job = None;
        self.remove(|name| name == JOB_FILE || name.ends_with(PART_SUFFIX));
    }

    fn read_job(&mut self) -> Result<()> {
        let path = self.folder.join(JOB_FILE);
        self.job = None;
        match fs::read(&path) {
            Ok(text) => self.job_text = text,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => return Err(io_error("read", &path)(error)),
        }
        let job = serde_json::from_slice(&self.job_text);
        self.job = Some(job.map_err(|_| self.obstacle("a damaged job"))?);
        Ok(())
    }

    /// [`Self::save`] does this with the first part.
    pub fn save_job(&self) -> Result<()> {
        crate::files::write_atomically(&self.folder.join(JOB_FILE), &self.job_text, false)
    }

    fn read_field<T: DeserializeOwned>(&self, field: fn(&Job) -> &Value) -> Result<T> {
        let value = self.job.as_ref().and_then(|job| T::deserialize(field(job)).ok());
        value.ok_or_else(|| self.obstacle("a damaged job"))
    }

    fn checksum(&self, part: u32, contents: &[u8]) -> [u8; 4] {
        let mut hasher = crc32fast::Hasher::new();
        [&self.job_text[..], &part.to_le_bytes(), contents].iter().for_each(|of| hasher.update(of));
        hasher.finalize().to_le_bytes()
    }

    /// The file starts with the part's contents.
    pub fn part_path(&self, part: u32) -> PathBuf {
        self.folder.join(format!("{part:06}{PART_SUFFIX}"))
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

impl Drop for Store {
    fn drop(&mut self) {
        let alone = self.shard.is_none() || self.lock.try_lock().is_ok();
        if alone && !self.is_saved() {
            self.remove(|name| name == LOCK_FILE);
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("jobs are plain data")
}
