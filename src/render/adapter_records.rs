//! What has been learnt about each adapter and driver, kept in the per-user folder.

use crate::control::{Control, lock};
use crate::error::{Result, io_error};
use crate::files::write_atomically;
use crate::gpu::{BATCH_BUDGET, Pacing};
use crate::stored::{StoredFormat, Usable, first_usable};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

const FILE: &str = "adapters.json";
const FORMAT: StoredFormat = StoredFormat { name: "adapters", version: 2 };
/// Shorter submissions would be mostly round trips.
const MIN_SUBMISSION_MS: u64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AdapterRecord {
    /// Whether its f64 beats two f32 limbs, once they have been timed.
    pub faster_in_f64: Option<bool>,
    pub gave_wrong_samples: bool,
    pub speeds: Option<Speeds>,
    /// Set once the device has been lost.
    pub longest_submission_ms: Option<u64>,
}

/// An adapter and the processor beside it, timed on one frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speeds {
    pub opening_seconds: f64,
    /// A thread's time, over what the forecast's rates give.
    pub thread_slowness: f64,
    /// How many of the processor's threads the adapter is worth. Zero if it lacks the arithmetic.
    pub threads_in_f64: f64,
    pub threads_in_limbs: f64,
    pub operations_per_second: f64,
}

impl AdapterRecord {
    pub fn pacing(&self) -> Pacing {
        Pacing {
            operations_per_second: self.speeds.map(|it| it.operations_per_second),
            longest_submission: self
                .longest_submission_ms
                .map(|ms| Duration::from_millis(ms.max(1))),
        }
    }

    /// After a loss, which a watchdog with little patience may have caused.
    pub fn shorten_submissions(&mut self) {
        let longest = self.longest_submission_ms.unwrap_or(BATCH_BUDGET.as_millis() as u64);
        self.longest_submission_ms = Some((longest / 4).max(MIN_SUBMISSION_MS));
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    /// The adapter that was last opened when none was named.
    usual: Option<String>,
    adapters: BTreeMap<String, AdapterRecord>,
}

/// A file that is damaged or from a later release is left as it is, and its facts are learnt again.
pub struct AdapterRecords {
    folder: Option<PathBuf>,
    /// Read once, so that another process cannot change the plans of this one midway.
    known: Mutex<Option<Contents>>,
}

impl AdapterRecords {
    /// With no `folder`, they last only as long as this value.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, known: Mutex::default() }
    }

    pub fn get(&self, adapter: &wgpu::AdapterInfo) -> AdapterRecord {
        self.with_known(|known| known.adapters.get(&key(adapter)).copied().unwrap_or_default())
    }

    /// What to expect before any adapter is open.
    pub fn usual_speeds(&self) -> Option<Speeds> {
        self.with_known(|known| known.adapters.get(known.usual.as_ref()?)?.speeds)
    }

    pub fn set_usual(&self, adapter: &wgpu::AdapterInfo, control: &Control) -> Result<()> {
        let usual = Some(key(adapter));
        if self.with_known(|known| known.usual == usual) {
            return Ok(());
        }
        self.change(control, |contents| contents.usual.clone_from(&usual))
    }

    pub fn update(
        &self,
        adapter: &wgpu::AdapterInfo,
        control: &Control,
        change: impl Fn(&mut AdapterRecord),
    ) -> Result<()> {
        self.change(control, |contents| change(contents.adapters.entry(key(adapter)).or_default()))
    }

    /// The change holds in this process even if it cannot be written.
    fn change(&self, control: &Control, change: impl Fn(&mut Contents)) -> Result<()> {
        self.with_known(&change);
        let Some(folder) = &self.folder else {
            return Ok(());
        };
        std::fs::create_dir_all(folder).map_err(io_error("create", folder))?;
        // It is read again, since another process may have added to it.
        let found = read(folder)?;
        let mut contents =
            Contents { version: FORMAT.version, ..found.contents.unwrap_or_default() };
        change(&mut contents);
        let text = format!("{:#}\n", serde_json::json!(contents));
        write_atomically(&found.path, text.as_bytes(), true)?;
        if let Some(error) = found.passed_over {
            control.notify(format!("{error}; it is kept, and {} is used", found.path.display()));
        }
        Ok(())
    }

    fn with_known<T>(&self, look: impl FnOnce(&mut Contents) -> T) -> T {
        let stored = || read(self.folder.as_ref()?).ok()?.contents;
        look(lock(&self.known).get_or_insert_with(|| stored().unwrap_or_default()))
    }
}

fn read(folder: &Path) -> Result<Usable<Contents>> {
    let parse = |path: &Path, text: &str| FORMAT.parse_json(text).map_err(|cause| cause.at(path));
    first_usable(&folder.join(FILE), parse)
}

/// A new driver starts with a clean record.
fn key(wgpu::AdapterInfo { name, backend, driver, driver_info, .. }: &wgpu::AdapterInfo) -> String {
    format!("{name}, {backend}, {driver} {driver_info}")
}
