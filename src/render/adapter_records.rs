//! What has been learnt about each adapter and driver, kept in the per-user folder.

use crate::control::lock;
use crate::error::{Result, io_error};
use crate::files::write_atomically;
use crate::user_folder::user_folder;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

const FILE: &str = "adapters.json";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AdapterRecord {
    /// Whether its f64 beats two f32 limbs, once they have been timed.
    pub faster_in_f64: Option<bool>,
    pub gave_wrong_samples: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    adapters: BTreeMap<String, AdapterRecord>,
}

/// A file that is missing or damaged only means that its facts are learnt again.
pub struct AdapterRecords {
    folder: Option<PathBuf>,
    known: Mutex<BTreeMap<String, AdapterRecord>>,
}

impl AdapterRecords {
    /// With no `folder`, they last only as long as this value.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, known: Mutex::default() }
    }

    pub fn of_user() -> Self {
        Self::new(user_folder().ok())
    }

    pub fn get(&self, adapter: &wgpu::AdapterInfo) -> AdapterRecord {
        let key = key(adapter);
        let stored = || self.read().adapters.remove(&key).unwrap_or_default();
        *lock(&self.known).entry(key.clone()).or_insert_with(stored)
    }

    /// The change holds in this process even if it cannot be written.
    pub fn update(
        &self,
        adapter: &wgpu::AdapterInfo,
        change: impl Fn(&mut AdapterRecord),
    ) -> Result<()> {
        let (mut record, mut contents) = (self.get(adapter), self.read());
        change(&mut record);
        lock(&self.known).insert(key(adapter), record);
        change(contents.adapters.entry(key(adapter)).or_default());
        let Some(folder) = &self.folder else {
            return Ok(());
        };
        let text = format!("{:#}\n", serde_json::json!(Contents { version: VERSION, ..contents }));
        std::fs::create_dir_all(folder).map_err(io_error("create", folder))?;
        write_atomically(&folder.join(FILE), text.as_bytes(), true)
    }

    fn read(&self) -> Contents {
        let bytes = self.folder.as_ref().and_then(|folder| std::fs::read(folder.join(FILE)).ok());
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}

/// A new driver starts with a clean record.
fn key(wgpu::AdapterInfo { name, backend, driver, driver_info, .. }: &wgpu::AdapterInfo) -> String {
    format!("{name}, {backend}, {driver} {driver_info}")
}
