//! The queue of exports. Each that is unfinished has a file, from which the next start resumes it.

use super::jobs::Outcome;
use super::notices::Notices;
use super::wording::count;
use crate::control::Control;
use crate::error::{Error, Result, io_error};
use crate::export::{Still, Video};
use crate::library::{Library, timestamp};
use crate::render::Hardware;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const MAX_FINISHED: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub enum Export {
    Still(Box<Still>),
    Video(Box<Video>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Waiting,
    Running,
    /// Until the user resumes it, and why.
    Halted(String),
    Finished(Outcome),
}

pub struct Entry {
    pub export: Export,
    pub state: State,
    /// Locked, so that another window does not take the export for an abandoned one.
    record: Option<(PathBuf, File)>,
}

pub struct Exports {
    /// In the order of running.
    pub entries: Vec<Entry>,
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    export: Export,
}

impl Export {
    pub fn output(&self) -> &Path {
        match self {
            Self::Still(still) => &still.output,
            Self::Video(video) => &video.output,
        }
    }

    pub fn name(&self) -> String {
        self.output().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn run(&self, hardware: &Hardware, control: &Control) -> Result<Outcome> {
        let output = self.output().display();
        Ok(match self {
            Self::Still(still) => match still.export(hardware, control)?.verdict {
                Some(it) => (format!("Exported {output}. Verification {it}"), it.passed()),
                None => (format!("Exported {output}"), true),
            },
            Self::Video(video) => {
                let frames = count(video.export(hardware, control)?.frames.into());
                (format!("Exported {frames} frames as {output}"), true)
            }
        })
    }
}

impl Entry {
    pub fn is_due(&self) -> bool {
        matches!(self.state, State::Waiting | State::Running)
    }

    /// It will not be offered at the next start.
    pub fn forget(&mut self) {
        if let Some((path, file)) = self.record.take() {
            drop(file);
            // At worst it is offered once more.
            let _ = std::fs::remove_file(path);
        }
    }
}

impl Exports {
    /// With those that earlier windows left unfinished.
    pub fn new(library: &Library, notices: &mut Notices) -> Self {
        let folder = library.path("exports");
        let files = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let mut paths: Vec<_> =
            files.filter(|it| it.extension() == Some("json".as_ref())).collect();
        paths.sort();
        let mut entries = Vec::new();
        for path in paths {
            let file = File::options().read(true).write(true).open(&path);
            let Some(file) = file.ok().filter(|file| file.try_lock().is_ok()) else { continue };
            match serde_json::from_reader(BufReader::new(&file)) {
                Ok(Record { version: VERSION, export }) => {
                    let state = State::Halted("Unfinished when Hadal last ended".into());
                    entries.push(Entry { export, state, record: Some((path, file)) });
                }
                _ => notices.warn(format!(
                    "{} is damaged or from another release, so its export must be started again",
                    path.display()
                )),
            }
        }
        Self { entries, folder }
    }

    pub fn due(&self) -> usize {
        self.entries.iter().filter(|entry| entry.is_due()).count()
    }

    /// It takes the place of any ended export of the same file.
    pub fn add(&mut self, export: Export, notices: &mut Notices) -> Result<()> {
        let is_same = |entry: &Entry| entry.export.output() == export.output();
        if self.entries.iter().any(|entry| entry.is_due() && is_same(entry)) {
            return Err(Error::Input(format!("{} is in the queue already", export.name())));
        }
        self.entries.extract_if(.., |entry| is_same(entry)).for_each(|mut entry| entry.forget());
        let is_finished = |entry: &mut Entry| matches!(entry.state, State::Finished(_));
        let surplus = self.entries.len().saturating_sub(MAX_FINISHED);
        self.entries.extract_if(.., is_finished).take(surplus).for_each(drop);
        let record = self.record(&export).inspect_err(|error| {
            notices.warn(format!("The next start will not offer to resume this export: {error}"));
        });
        self.entries.push(Entry { export, state: State::Waiting, record: record.ok() });
        Ok(())
    }

    fn record(&self, export: &Export) -> Result<(PathBuf, File)> {
        let path = self.folder.join(format!("{}.json", timestamp()));
        let write = || -> std::io::Result<File> {
            let text = serde_json::to_vec(&Record { version: VERSION, export: export.clone() })?;
            std::fs::create_dir_all(&self.folder)?;
            let mut file = File::create_new(&path)?;
            file.lock()?;
            file.write_all(&text).map(|()| file)
        };
        write().map_err(io_error("write", &path)).map(|file| (path, file))
    }
}
