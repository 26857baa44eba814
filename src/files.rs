//! Writing a file so that its name only ever holds a complete one.

use crate::error::{Error, Result, io_error};
use crate::platform;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tempfile::{NamedTempFile, PathPersistError, TempPath};

/// Virus scanners and indexers hold a new file for a moment.
const RENAME_PATIENCE: Duration = Duration::from_secs(2);

/// Gives a file a name, which may be in use if the flag is set.
type Rename<'a> = &'a dyn Fn(TempPath, &Path, bool) -> Result<(), PathPersistError>;

/// Writes a whole file safely to disk. An existing one is refused unless `overwrite` is set.
pub fn write_atomically(path: &Path, contents: &[u8], overwrite: bool) -> Result<()> {
    let mut draft = Draft::create(path, overwrite)?;
    draft.file().write_all(contents).map_err(io_error("write", path))?;
    draft.sync()?;
    draft.publish()
}

/// Refuses a path that [`write_atomically`] could not write, so call it before long work.
pub fn check_writable(path: &Path, overwrite: bool) -> Result<()> {
    check_vacant(path, overwrite)?;
    // A file with no name, so that even a process killed just now leaves nothing.
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    tempfile::tempfile_in(folder).map(drop).map_err(|error| creation_error(path, error))
}

fn check_vacant(path: &Path, overwrite: bool) -> Result<()> {
    match std::fs::metadata(path) {
        Ok(found) if !found.is_file() => Err(refusal(path, "it is not a plain file")),
        Ok(_) if !overwrite => Err(already_exists(path)),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(refusal(path, error)),
        _ => Ok(()),
    }
}

/// A file under a temporary name. Dropped unpublished, it is removed.
pub struct Draft {
    temporary: NamedTempFile,
    path: PathBuf,
    overwrite: bool,
}

impl Draft {
    const PREFIX: &str = ".hadal-";
    pub const SUFFIX: &str = ".draft";

    /// Keeps the draft beside `path`, locked. Any there that are not locked were left by killed
    /// processes, and are removed.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let is_draft =
                |name: &str| name.starts_with(Self::PREFIX) && name.ends_with(Self::SUFFIX);
            if entry.file_name().to_str().is_some_and(is_draft)
                && let Ok(file) = File::options().write(true).open(entry.path())
                && file.try_lock().is_ok()
            {
                _ = std::fs::remove_file(entry.path());
            }
        }
        loop {
            let mut draft = Self::create_in(&folder, path, overwrite)?;
            // Another process may have taken it for a leftover before it was locked.
            if draft.file().lock().is_err() || draft.path().exists() {
                return Ok(draft);
            }
        }
    }

    /// Keeps the draft in `folder`, which must be on the same file system as `path`, and whose
    /// owner removes leftovers.
    pub fn create_in(folder: &Path, path: &Path, overwrite: bool) -> Result<Self> {
        check_vacant(path, overwrite)?;
        // Opened by hand, since the crate's own files are readable by their owner alone.
        let temporary = tempfile::Builder::new()
            .prefix(Self::PREFIX)
            .suffix(Self::SUFFIX)
            .make_in(folder, |name| File::create_new(name))
            .map_err(|error| creation_error(path, error))?;
        Ok(Self { temporary, path: path.to_owned(), overwrite })
    }

    pub fn file(&mut self) -> &mut File {
        self.temporary.as_file_mut()
    }

    /// The temporary name, for another program to write to.
    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    /// Waits until the contents would survive a power cut, as far as the drive can promise that.
    pub fn sync(&mut self) -> Result<()> {
        platform::sync(self.temporary.as_file()).map_err(io_error("write", &self.path))
    }

    /// Gives the file its name.
    pub fn publish(self) -> Result<()> {
        self.publish_by(&rename, false)
    }

    /// For work that took long. If the name cannot be had, the file gets another beside it, which
    /// the error gives.
    pub fn publish_or_set_aside(self) -> Result<()> {
        self.publish_by(&rename, true)
    }

    fn publish_by(self, rename: Rename<'_>, set_aside: bool) -> Result<()> {
        let Self { temporary, path, overwrite } = self;
        // It stays open, and so locked, until it has a name.
        let (_file, temporary) = temporary.into_parts();
        let Err(PathPersistError { error, path: temporary }) =
            rename_patiently(rename, temporary, &path, overwrite)
        else {
            return Ok(());
        };
        let error = match error.kind() {
            ErrorKind::AlreadyExists => already_exists(&path),
            _ => io_error("write", &path)(error),
        };
        let other = names_beside(&path).find(|name| !name.exists()).expect("the names never end");
        if set_aside && rename_patiently(rename, temporary, &other, false).is_ok() {
            return Err(Error::Failed(format!("{error}; it was saved as {}", other.display())));
        }
        Err(error)
    }
}

fn rename(from: TempPath, to: &Path, overwrite: bool) -> Result<(), PathPersistError> {
    if overwrite { from.persist(to) } else { from.persist_noclobber(to) }
}

fn rename_patiently(
    rename: Rename<'_>,
    mut from: TempPath,
    to: &Path,
    mut overwrite: bool,
) -> Result<(), PathPersistError> {
    let began = Instant::now();
    loop {
        let Err(failure) = rename(from, to, overwrite) else {
            return Ok(());
        };
        if !overwrite && to.exists() {
            return Err(PathPersistError { error: ErrorKind::AlreadyExists.into(), ..failure });
        } else if !overwrite && !platform::is_held_open(&failure.error) {
            // Shares and exFAT have no exclusive rename, so the look just now must do.
            overwrite = true;
        } else if platform::is_held_open(&failure.error) && began.elapsed() < RENAME_PATIENCE {
            std::thread::sleep(RENAME_PATIENCE / 40);
        } else {
            return Err(failure);
        }
        from = failure.path;
    }
}

/// `a-2.png`, `a-3.png` and so on for `a.png`.
pub fn names_beside(path: &Path) -> impl Iterator<Item = PathBuf> {
    (2u32..).map(|number| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    })
}

/// A place that cannot take a new file is the user's to change; a full disk is a failure.
pub fn creation_error(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => refusal(path, "its folder does not exist"),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => io_error("write", path)(error),
        _ => refusal(path, error),
    }
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot write {}: {why}", path.display()))
}

fn already_exists(path: &Path) -> Error {
    Error::Input(format!("{} already exists; --force replaces it", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_on_request_and_only_when_complete() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        write_atomically(&path, b"first", false).unwrap();
        assert!(matches!(write_atomically(&path, b"second", false), Err(Error::Input(_))));

        let mut abandoned = Draft::create(&path, true).unwrap();
        abandoned.file().write_all(b"half").unwrap();
        drop(abandoned);
        assert_eq!(std::fs::read(&path).unwrap(), b"first");

        write_atomically(&path, b"third", true).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"third");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn the_draft_of_a_killed_process_is_removed_and_a_live_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let live = Draft::create(&folder.path().join("live.txt"), false).unwrap();
        let left = folder.path().join(".hadal-a1b2c3.draft");
        std::fs::write(&left, "half").unwrap();
        write_atomically(&folder.path().join("a.txt"), b"whole", false).unwrap();
        assert!(!left.exists());
        live.publish().unwrap();
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        let draft = Draft::create(&path, false).unwrap();
        std::fs::write(&path, "theirs").unwrap();
        assert!(draft.publish().is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"theirs");
    }

    fn draft_of(path: &Path, overwrite: bool) -> Draft {
        let mut draft = Draft::create(path, overwrite).unwrap();
        draft.file().write_all(b"ours").unwrap();
        draft
    }

    #[test]
    fn a_drive_with_no_exclusive_rename_takes_new_files_and_keeps_old_ones() {
        let share = |path, to: &Path, overwrite| match overwrite {
            true => rename(path, to, true),
            false => Err(PathPersistError { error: ErrorKind::Unsupported.into(), path }),
        };
        let folder = tempfile::tempdir().unwrap();
        let [new, old] = ["new.txt", "old.txt"].map(|name| folder.path().join(name));
        draft_of(&new, false).publish_by(&share, false).unwrap();
        let late = draft_of(&old, false);
        std::fs::write(&old, "theirs").unwrap();
        assert!(matches!(late.publish_by(&share, false), Err(Error::Input(_))));
        assert_eq!([new, old].map(|it| std::fs::read_to_string(it).unwrap()), ["ours", "theirs"]);
    }

    #[test]
    fn a_name_that_is_held_for_a_moment_is_waited_for_and_otherwise_the_work_is_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        let [wanted, second, third] =
            ["a.b.png", "a.b-2.png", "a.b-3.png"].map(|name| folder.path().join(name));
        let refusals = std::cell::Cell::new(u32::MAX);
        let scanner = |path, to: &Path, overwrite| {
            if to == wanted && refusals.replace(refusals.get().saturating_sub(1)) > 0 {
                return Err(PathPersistError { error: ErrorKind::ResourceBusy.into(), path });
            }
            rename(path, to, overwrite)
        };
        [&wanted, &second].iter().for_each(|path| std::fs::write(path, "theirs").unwrap());
        let read = || [&wanted, &second, &third].map(|it| std::fs::read_to_string(it).unwrap());

        let error = draft_of(&wanted, true).publish_by(&scanner, true).unwrap_err().to_string();
        assert!(error.contains("saved as") && error.ends_with("a.b-3.png"), "{error}");
        assert_eq!(read(), ["theirs", "theirs", "ours"]);
        refusals.set(2);
        draft_of(&wanted, true).publish_by(&scanner, true).unwrap();
        assert_eq!(read(), ["ours", "theirs", "ours"]);
    }

    #[cfg(windows)]
    #[test]
    fn work_is_not_lost_while_a_viewer_has_the_old_file_open() {
        use std::os::windows::fs::OpenOptionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        std::fs::write(&path, "theirs").unwrap();
        let _viewer = File::options().read(true).share_mode(1).open(&path).unwrap();
        assert!(draft_of(&path, true).publish_or_set_aside().is_err());
        assert_eq!(std::fs::read(folder.path().join("a-2.png")).unwrap(), b"ours");
    }
}
