//! A search's progress, its cancelling, and the checkpoint from which it resumes.
//!
//! A checkpoint is a line that names the search and its stage, a line of JSON, the orbit's values
//! as they lie in memory, and a CRC-32. Any fault in it costs only time.

use crate::control::Control;
use crate::error::{Result, io_error};
use crate::files::Draft;
use crate::numeric::ComplexExp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A checkpoint is saved after this time, or after so many times what saving the last one took.
const SAVE_TIME: Duration = Duration::from_secs(1);
const SAVE_PARTS: u32 = 50;
/// Of searches that were never finished, only the latest are kept.
const MAX_FILES: usize = 4;

pub struct Watch<'a> {
    pub control: &'a Control,
    name: String,
    /// `None` if nothing is saved.
    path: Option<PathBuf>,
    /// What an earlier run left, after the name.
    earlier: Vec<u8>,
    next_save: Instant,
}

impl<'a> Watch<'a> {
    /// `search` is a line that tells this search from every other.
    pub fn new(search: &str, folder: Option<&Path>, control: &'a Control) -> Self {
        let name = format!("hadal {} {search} ", env!("CARGO_PKG_VERSION"));
        let file = format!("{:08x}.search", crc32fast::hash(name.as_bytes()));
        let path = folder.map(|folder| folder.join(file));
        let mut earlier = path.as_ref().and_then(|it| std::fs::read(it).ok()).unwrap_or_default();
        let sum = earlier.split_off(earlier.len().saturating_sub(4));
        let is_whole = sum == crc32fast::hash(&earlier).to_le_bytes();
        if !is_whole && !sum.is_empty() {
            control.notify("the search's checkpoint is damaged, so it starts again".into());
        }
        let earlier =
            earlier.strip_prefix(name.as_bytes()).filter(|_| is_whole).unwrap_or_default().to_vec();
        Self { control, name, path, earlier, next_save: Instant::now() + SAVE_TIME }
    }

    /// What was saved, if the earlier run was at this stage.
    pub fn resume<T: DeserializeOwned>(&mut self, stage: &str) -> Option<(T, Vec<ComplexExp>)> {
        let mut lines = self.earlier.splitn(3, |&byte| byte == b'\n');
        lines.next().filter(|&line| line == stage.as_bytes())?;
        let state = serde_json::from_slice(lines.next()?).ok()?;
        let values = lines.next()?.chunks_exact(size_of::<ComplexExp>());
        let values = values.map(bytemuck::pod_read_unaligned).collect();
        self.earlier = Vec::new();
        self.control.notify(format!("resuming a search that was {stage}"));
        Some((state, values))
    }

    /// Reports, and saves the state now and then. If the search is cancelled, saves it and fails.
    pub fn attend<T: Serialize>(
        &mut self,
        stage: &'static str,
        fraction: f64,
        values: &[ComplexExp],
        state: impl FnOnce() -> T,
    ) -> Result<()> {
        self.control.report(stage, fraction);
        let (now, carries_on) = (Instant::now(), self.control.check());
        let is_due = carries_on.is_err() || now >= self.next_save;
        if let Some(path) = self.path.as_ref().filter(|_| is_due) {
            let state = serde_json::to_string(&state()).expect("plain numbers and text");
            let head = format!("{}{stage}\n{state}\n", self.name);
            if let Err(error) = save(path, [head.as_bytes(), bytemuck::cast_slice(values)]) {
                self.control.notify(format!("this search will not be able to resume: {error}"));
                self.path = None;
            }
            self.next_save = Instant::now() + SAVE_TIME.max(now.elapsed() * SAVE_PARTS);
        }
        carries_on
    }

    /// Leaves it for a later stage of the same search.
    pub fn keep_checkpoint(&mut self) {
        self.path = None;
    }

    pub fn finish(self) {
        // Most searches are over before there is one.
        let _ = self.path.map(std::fs::remove_file);
    }
}

fn save(path: &Path, parts: [&[u8]; 2]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(io_error("create", folder))?;
    let (mut draft, mut sum) = (Draft::create(path, true)?, crc32fast::Hasher::new());
    for part in parts {
        sum.update(part);
        draft.file().write_all(part).map_err(io_error("write", path))?;
    }
    draft.file().write_all(&sum.finalize().to_le_bytes()).map_err(io_error("write", path))?;
    draft.publish()?;

    let dated =
        |file: std::fs::DirEntry| Some((file.metadata().ok()?.modified().ok()?, file.path()));
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(dated).collect();
    files.sort();
    for (_, old) in files.into_iter().rev().skip(MAX_FILES) {
        // Another process may have been quicker.
        let _ = std::fs::remove_file(old);
    }
    Ok(())
}
