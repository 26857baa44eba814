//! The folder beside an output that holds its checkpoints or shards.
//!
//! `OUTPUT.parts` holds a manifest with the request and its plan, and a file for each finished
//! part. Each file names the manifest's checksum and itself, so that one from another job or under
//! another name is never used.

use super::shard::Shard;
use crate::control::{Control, lock};
use crate::error::{Error, ExportError, Result, ShardFault, StoredError, creation_error, io_error};
use crate::files::{Draft, Preflight, Role, is_draft, remove_abandoned_drafts};
use crate::platform;
use crate::stored::{self, BlockReader, StoredFormat};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const MANIFEST_FORMAT: StoredFormat = StoredFormat { name: "job", version: 1 };
const RECORD_FORMAT: StoredFormat = StoredFormat { name: "part", version: 1 };
/// Parts are not kept between releases, whose pixels may differ.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

const MANIFEST_FILE: &str = "job.json";
const LOCK_FILE: &str = "lock";

/// One of a job's numbered files.
#[derive(Clone, Copy)]
pub enum PartFile {
    /// What was found in a part, and a picture's encoded band.
    Part(u32),
    /// The frames of a part, as ffmpeg wrote them.
    Clip(u32),
    /// The verdict of the shard of this number.
    Verdict(u32),
    /// An empty file that vouches for a numbered picture: its index, and a checksum.
    Receipt(u32, u32),
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    release: String,
    shards: Option<u32>,
    request: Value,
    /// Anything outside the request that its parts depend on.
    circumstances: Value,
    plan: Value,
    checksum: u32,
}

pub struct PartFolder {
    /// The share that this process renders.
    pub shard: Option<Shard>,
    output: PathBuf,
    path: PathBuf,
    lock: Option<File>,
    manifest: Option<Manifest>,
    /// Whether `manifest` is the one on disk. An earlier job's stays until this one has something
    /// to put in its place.
    is_saved: Mutex<bool>,
}

impl PartFile {
    /// The files with these endings belong to the manifest, and go with it.
    const ENDINGS: [&str; 3] = [".part", ".clip", ".verdict"];
    /// A receipt stays true as long as its picture does, whatever happens to the manifest.
    const RECEIPT_ENDING: &str = ".receipt";

    pub fn name(self) -> String {
        let [part, clip, verdict] = Self::ENDINGS;
        match self {
            Self::Part(number) => format!("{number:06}{part}"),
            Self::Clip(number) => format!("{number:06}{clip}"),
            Self::Verdict(number) => format!("{number}{verdict}"),
            Self::Receipt(index, sum) => format!("{index:06}-{sum:08x}{}", Self::RECEIPT_ENDING),
        }
    }
}

impl Manifest {
    fn true_checksum(&self) -> u32 {
        let fields =
            json!([self.release, self.shards, self.request, self.circumstances, self.plan]);
        stored::checksum(fields.to_string().as_bytes())
    }

    fn is_sound(&self) -> bool {
        self.release == RELEASE && self.checksum == self.true_checksum()
    }

    fn is_same_job(&self, other: &Self) -> bool {
        self.shards == other.shards
            && self.request == other.request
            && self.circumstances == other.circumstances
    }
}

impl PartFolder {
    pub fn path_for(output: &Path) -> PathBuf {
        output.with_added_extension("parts")
    }

    /// Adds the folder of `output` to a preflight.
    pub fn claim(preflight: Preflight, output: &Path) -> Preflight {
        preflight.manages(Role::Parts, &Self::path_for(output), |_| true)
    }

    /// How much the folder of `output` holds in finished parts.
    pub fn stored_bytes(output: &Path) -> u64 {
        let files = Self::path_for(output).read_dir().into_iter().flatten().flatten();
        let parts = files.filter(|file| !file.file_name().to_str().is_some_and(is_draft));
        parts.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
    }

    /// Opens it for one `shard` among others, or else for this process alone. A folder in which no
    /// job was saved vanishes when it is dropped.
    pub fn open(output: &Path, shard: Option<Shard>) -> Result<Self> {
        let path = Self::path_for(output);
        create_folder(&path, output)?;
        let mut options = File::options();
        options.create(true).read(true).write(true);
        let lock = options.open(path.join(LOCK_FILE)).map_err(creation_error(output))?;
        // The lock only spares a second process its work. Some cluster drives have none that other
        // machines see, so nothing is removed on the strength of it.
        let locked = if shard.is_some() { lock.try_lock_shared() } else { lock.try_lock() };
        if let Err(TryLockError::WouldBlock) = locked {
            return Err(ExportError::Busy { path: output.to_owned() }.into());
        }
        remove_abandoned_drafts(&path);
        let mut folder = Self {
            shard,
            output: output.to_owned(),
            path,
            lock: Some(lock),
            manifest: None,
            is_saved: false.into(),
        };
        folder.adopt_manifest()?;
        Ok(folder)
    }

    /// Opens a folder whose shards are to be joined.
    pub fn open_shards(output: &Path) -> Result<Self> {
        let no_shards = || ExportError::NoShards { folder: Self::path_for(output) }.into();
        if !Self::path_for(output).is_dir() {
            return Err(no_shards());
        }
        let folder = Self::open(output, None)?;
        match folder.manifest.as_ref().filter(|manifest| manifest.shards.is_some()) {
            Some(manifest) if manifest.is_sound() => Ok(folder),
            Some(_) => Err(folder.damaged_job()),
            None => Err(no_shards()),
        }
    }

    /// Settles the job's plan. `prepare` is given the plan that an earlier run or another shard
    /// stored for the same request in the same circumstances, and makes one if there is none.
    ///
    /// The checkpoints of any other job will be replaced. Shards are too costly for that, so they
    /// are an error.
    pub fn settle_plan<Plan: Serialize + DeserializeOwned, Prepared>(
        &mut self,
        request: &impl Serialize,
        circumstances: &impl Serialize,
        control: &Control,
        prepare: impl Fn(Option<Plan>) -> Result<(Plan, Prepared)>,
    ) -> Result<(Plan, Prepared)> {
        let describe = |plan: Value| Manifest {
            version: MANIFEST_FORMAT.version,
            release: RELEASE.to_owned(),
            shards: self.shard.map(Shard::count),
            request: json!(request),
            circumstances: json!(circumstances),
            plan,
            checksum: 0,
        };
        let unplanned = describe(Value::Null);
        if self.holds(&unplanned)? {
            return prepare(Some(self.plan()?));
        }
        let (plan, prepared) = prepare(None)?;
        let mut own = describe(json!(plan));
        own.checksum = own.true_checksum();
        let own_checksum = own.checksum;
        if let Some(old) = self.manifest.replace(own) {
            let source = match old.is_sound() {
                true => "a different command",
                false => "a job that is damaged or from another release",
            };
            control.notify(format!("the checkpoints are from {source}; starting afresh"));
        }
        self.is_saved = false.into();
        if self.shard.is_some() {
            // Of shards that start together one saves its plan first, and the others follow it.
            let saved = self.save_manifest();
            self.adopt_manifest()?;
            if !self.holds(&unplanned)? {
                return saved.and(Err(self.damaged_job()));
            }
        }
        if self.job_checksum() == own_checksum {
            return Ok((plan, prepared));
        }
        drop(prepared);
        prepare(Some(self.plan()?))
    }

    pub fn request<Request: DeserializeOwned>(&self) -> Result<Request> {
        self.read_field(|manifest| &manifest.request)
    }

    pub fn plan<Plan: DeserializeOwned>(&self) -> Result<Plan> {
        self.read_field(|manifest| &manifest.plan)
    }

    /// How many shards share the job.
    pub fn shard_count(&self) -> u32 {
        self.manifest.as_ref().and_then(|manifest| manifest.shards).unwrap_or(1)
    }

    /// Refuses to assemble if any shards are at fault, and names them.
    pub fn refuse(&self, faults: impl Iterator<Item = (ShardFault, Shard)>) -> Result<()> {
        let faults = BTreeSet::from_iter(faults.map(|(fault, shard)| (fault, shard.number())));
        if faults.is_empty() {
            return Ok(());
        }
        let faults = Vec::from_iter(faults);
        Err(ExportError::IncompleteShards { faults, count: self.shard_count() }.into())
    }

    /// Whether this job is on disk, for a later run to take up.
    pub fn is_saved(&self) -> bool {
        *lock(&self.is_saved)
    }

    /// Puts this job in the place of any earlier one. [`Self::save`] does so with the first part.
    pub fn save_manifest(&self) -> Result<()> {
        let mut is_saved = lock(&self.is_saved);
        if *is_saved {
            return Ok(());
        }
        if self.shard.is_none() {
            if self.holds_foreign_shards() {
                return Err(ExportError::OtherJob { folder: self.path.clone() }.into());
            }
            self.remove_job();
        }
        let path = self.path.join(MANIFEST_FILE);
        let mut draft = self.draft(&path, false)?;
        let text = format!("{:#}\n", json!(self.manifest));
        draft.file().write_all(text.as_bytes()).map_err(io_error("write", &path))?;
        draft.sync()?;
        draft.publish()?;
        *is_saved = true;
        Ok(())
    }

    /// Stores what was found in a part, with any `contents`. It does not wait for the disk, since a
    /// file that a power cut spoils fails its checksum.
    pub fn save(&self, entry: PartFile, findings: &impl Serialize, contents: &[u8]) -> Result<()> {
        self.save_manifest()?;
        let path = self.path_of(entry);
        let label = json!((self.job_checksum(), entry.name(), findings)).to_string();
        let mut draft = self.draft(&path, true)?;
        let written = RECORD_FORMAT.write_blocks(draft.file(), &[label.as_bytes(), contents]);
        written.map_err(io_error("write", &path))?;
        draft.publish()
    }

    /// Reads back what [`Self::save`] stored.
    pub fn load<Findings: DeserializeOwned>(&self, entry: PartFile) -> Result<(Findings, Vec<u8>)> {
        let path = self.path_of(entry);
        let mut reader = BlockReader::open(&path, RECORD_FORMAT)?;
        let (job, name, findings): (u32, String, Findings) = reader.read_json()?;
        if job != self.job_checksum() || name != entry.name() {
            return Err(StoredError::Damaged.at(&path));
        }
        Ok((findings, reader.read()?))
    }

    /// The findings of a part, or why it must be made again.
    pub fn check_part<Findings: DeserializeOwned>(
        &self,
        part: u32,
    ) -> Result<Findings, ShardFault> {
        match self.load(PartFile::Part(part)) {
            Ok((findings, _)) => Ok(findings),
            Err(Error::Io { .. }) => Err(ShardFault::Missing),
            Err(_) => Err(ShardFault::Damaged),
        }
    }

    pub fn path_of(&self, entry: PartFile) -> PathBuf {
        self.path.join(entry.name())
    }

    /// A draft of `path`, inside the folder. If the process is killed, a later run removes it.
    pub fn draft(&self, path: &Path, overwrite: bool) -> Result<Draft> {
        // A shard that gave up on another machine may have removed the folder while it was empty.
        create_folder(&self.path, &self.output)?;
        Draft::create_in(&self.path, path, overwrite)
    }

    /// Removes these parts of this job.
    pub fn discard(&self, parts: &[u32]) {
        for &part in parts.iter().filter(|_| self.is_saved()) {
            _ = fs::remove_file(self.path_of(PartFile::Part(part)));
        }
    }

    /// Empties the folder once the output is complete. No draft is of any use then, whoever owns it.
    pub fn finish(&self) {
        if !self.holds_foreign_shards() {
            self.remove_job();
            self.remove(|name| is_draft(name) || name.ends_with(PartFile::RECEIPT_ENDING));
        }
    }

    /// Whether the manifest is that of the `wanted` job. Shards in its way are an error.
    fn holds(&self, wanted: &Manifest) -> Result<bool> {
        match &self.manifest {
            None => Ok(false),
            Some(old) if old.is_sound() && old.is_same_job(wanted) => Ok(true),
            Some(old) if old.shards.is_none() && wanted.shards.is_none() => Ok(false),
            Some(old) if old.is_sound() => {
                Err(ExportError::OtherJob { folder: self.path.clone() }.into())
            }
            Some(_) => Err(self.damaged_job()),
        }
    }

    /// Whether shards have begun here since this unsharded job did, unseen by its lock.
    fn holds_foreign_shards(&self) -> bool {
        let is_sharded = |manifest: &Manifest| manifest.shards.is_some();
        !self.manifest.as_ref().is_some_and(is_sharded)
            && self.read_manifest().is_ok_and(|stored| stored.as_ref().is_some_and(is_sharded))
    }

    fn read_manifest(&self) -> Result<Option<Manifest>> {
        let Some(text) = stored::read_text(&self.path.join(MANIFEST_FILE))? else {
            return Ok(None);
        };
        // Any release's manifest says whether it is of shards. The rest lapses with the release.
        let fields: Value = MANIFEST_FORMAT.parse_json(&text).map_err(|_| self.damaged_job())?;
        let lapsed = || Manifest {
            version: 0,
            release: String::new(),
            shards: fields["shards"].as_u64().map(|count| count as u32),
            request: Value::Null,
            circumstances: Value::Null,
            plan: Value::Null,
            checksum: 0,
        };
        Ok(Some(Manifest::deserialize(&fields).unwrap_or_else(|_| lapsed())))
    }

    fn adopt_manifest(&mut self) -> Result<()> {
        self.manifest = self.read_manifest()?;
        self.is_saved = self.manifest.is_some().into();
        Ok(())
    }

    fn read_field<T: DeserializeOwned>(&self, field: fn(&Manifest) -> &Value) -> Result<T> {
        let read = |manifest| T::deserialize(field(manifest)).ok();
        self.manifest.as_ref().and_then(read).ok_or_else(|| self.damaged_job())
    }

    fn job_checksum(&self) -> u32 {
        self.manifest.as_ref().map_or(0, |manifest| manifest.checksum)
    }

    fn damaged_job(&self) -> Error {
        ExportError::DamagedJob { folder: self.path.clone() }.into()
    }

    fn remove_job(&self) {
        self.remove(|name| {
            name == MANIFEST_FILE || PartFile::ENDINGS.iter().any(|ending| name.ends_with(ending))
        });
    }

    /// Removes only by name, in case the user keeps something here. Leftovers do no harm.
    fn remove(&self, is_ours: fn(&str) -> bool) {
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_ours) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Drop for PartFolder {
    fn drop(&mut self) {
        // Windows cannot change a shared lock into an exclusive one.
        let locks_alone = |lock: &File| lock.unlock().is_ok() && lock.try_lock().is_ok();
        let seems_alone = self.shard.is_none() || self.lock.as_ref().is_some_and(locks_alone);
        if seems_alone && !self.path.join(MANIFEST_FILE).exists() {
            _ = fs::remove_file(self.path.join(LOCK_FILE));
            // On Windows a file stays in its folder until it is closed.
            self.lock = None;
            // This fails, and does no harm, if anything is left.
            _ = fs::remove_dir(&self.path);
        }
    }
}

fn create_folder(folder: &Path, output: &Path) -> Result<()> {
    match platform::create_folder_for(folder, output) {
        Err(error) if !folder.is_dir() => Err(creation_error(output)(error)),
        _ => Ok(()),
    }
}
