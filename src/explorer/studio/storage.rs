//! The project's file, which is saved in the background after every edit.

use crate::control::lock;
use crate::error::{Result, io_error};
use crate::explorer::session::Session;
use crate::explorer::workers::{Worker, Workers};
use crate::export::video::Project;
use crate::files::{names_beside, write_atomically};
use crate::library::files_in;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// The folder, in the user's own, of the projects that have not been given a name.
const FOLDER: &str = "videos";
const MAX_LISTED: usize = 50;

pub struct Storage {
    /// The worker replaces it once it has written the file.
    file: Arc<Mutex<ProjectFile>>,
    /// The latest edit, until it is known to be written.
    unsaved: Option<Project>,
    /// Whether no worker has been given that edit yet.
    is_due: bool,
    saving: Option<Worker<Option<String>>>,
    has_failed: bool,
}

#[derive(Clone)]
struct ProjectFile {
    path: PathBuf,
    /// What the file held when it was last read or written. `None` if it has yet to be made.
    contents: Option<Vec<u8>>,
}

/// The files that may hold projects: those opened lately, and then the unnamed ones from the newest.
pub fn known_files(session: &Session) -> Vec<PathBuf> {
    let mut unnamed =
        files_in(&session.library().folder().path(FOLDER), &["toml"]).unwrap_or_default();
    unnamed.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    let recent = &session.settings().recent_files;
    let others = unnamed.into_iter().rev().filter(|path| !recent.contains(path));
    recent.iter().cloned().chain(others).take(MAX_LISTED).collect()
}

impl Storage {
    /// For a new project, which gets its file with its first edit.
    pub fn unnamed(session: &Session) -> Self {
        Self::of(&session.library().folder().path(FOLDER).join("video.toml"), None)
    }

    /// For the project that has just been read from `path`.
    pub fn at(path: &Path) -> Self {
        Self::of(path, std::fs::read(path).ok())
    }

    /// Writes the `project` at `path`, where it may `replace` a file.
    pub fn created(path: &Path, replace: bool, project: &Project) -> Result<Self> {
        write_atomically(path, project.to_toml(path).as_bytes(), replace)?;
        Ok(Self::at(path))
    }

    fn of(path: &Path, contents: Option<Vec<u8>>) -> Self {
        let path = std::path::absolute(path).unwrap_or(path.to_owned());
        let file = Arc::new(Mutex::new(ProjectFile { path, contents }));
        Self { file, unsaved: None, is_due: false, saving: None, has_failed: false }
    }

    /// The file, once there is one.
    pub fn path(&self) -> Option<PathBuf> {
        let file = lock(&self.file);
        file.contents.as_ref().map(|_| file.path.clone())
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub fn offer(&mut self, project: &Project) {
        self.unsaved = Some(project.clone());
        self.is_due = true;
    }

    /// Takes in a save that has ended, and starts the next. Gives anything that the user must be told.
    pub fn work(&mut self, workers: &Workers) -> Option<String> {
        let mut warning = None;
        if let Some(outcome) = self.saving.as_ref().and_then(Worker::outcome) {
            self.saving = None;
            self.unsaved.take_if(|_| outcome.is_ok() && !self.is_due);
            let had_failed = std::mem::replace(&mut self.has_failed, outcome.is_err());
            warning = outcome.unwrap_or_else(|error| {
                (!had_failed).then(|| format!("The project is not being saved: {error}"))
            });
        }
        if let Some(project) = self.unsaved.clone().filter(|_| self.is_due && self.saving.is_none())
        {
            let file = self.file.clone();
            self.saving = Some(workers.spawn(move |_, _| save(&file, &project)));
            self.is_due = false;
        }
        warning
    }
}

/// A file that holds anything else than is expected stays, and a name beside it is taken. That is
/// told of.
fn save(shared: &Mutex<ProjectFile>, project: &Project) -> Result<Option<String>> {
    let old = lock(shared).clone();
    let is_own = old.contents.is_some() && std::fs::read(&old.path).ok() == old.contents;
    let mut names = std::iter::once(old.path.clone()).chain(names_beside(&old.path));
    let path = names.find(|path| is_own || !path.exists()).expect("the names never end");
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder).map_err(io_error("create", folder))?;
    let contents = project.to_toml(&path).into_bytes();
    write_atomically(&path, &contents, is_own)?;
    let warning = (old.contents.is_some() && old.path != path).then(|| {
        format!(
            "{} was changed elsewhere, so this project goes on as {}",
            old.path.display(),
            path.display()
        )
    });
    *lock(shared) = ProjectFile { path, contents: Some(contents) };
    Ok(warning)
}

impl Drop for Storage {
    /// The last edit must outlive the window.
    fn drop(&mut self) {
        self.saving.take().into_iter().for_each(Worker::cancel_and_wait);
        if let Some(project) = &self.unsaved {
            _ = save(&self.file, project);
        }
    }
}
