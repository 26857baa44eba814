//! Writing a file so that its name only ever holds a complete one.

use super::identity::{folder_of, follow_links};
use super::leftovers;
use crate::error::{PathError, Result, creation_error, io_error};
use crate::platform;
use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use tempfile::{NamedTempFile, PathPersistError, TempPath};

/// Virus scanners and indexers hold a new file for a moment.
const RENAME_PATIENCE: Duration = Duration::from_secs(2);

/// The folders that this process has cleared of abandoned drafts. Each is listed only once.
static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Gives a file a name, which may be in use if the flag is set.
type Rename<'a> = &'a dyn Fn(TempPath, &Path, bool) -> Result<(), PathPersistError>;

/// Writes a whole file safely to disk. An existing one is refused unless `overwrite` is set.
pub fn write_atomically(path: &Path, contents: &[u8], overwrite: bool) -> Result<()> {
    let mut draft = Draft::create(path, overwrite)?;
    draft.file().write_all(contents).map_err(io_error("write", path))?;
    draft.sync()?;
    draft.publish()
}

/// Refuses a name that is taken, unless it is a plain file's and `overwrite` is set.
pub(super) fn check_vacant(path: &Path, overwrite: bool) -> Result<()> {
    match std::fs::metadata(path) {
        Ok(found) if !found.is_file() => Err(PathError::NotAFile { path: path.into() }.into()),
        Ok(_) if !overwrite => Err(PathError::Exists { path: path.into() }.into()),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(creation_error(path)(error)),
        _ => Ok(()),
    }
}

/// A file under a temporary name. It is removed if it is dropped unpublished.
///
/// If the name that it is meant for is a symbolic link, it replaces the link's target. It gets the
/// permissions of any file that it replaces, and is private until then.
pub struct Draft {
    temporary: NamedTempFile,
    path: PathBuf,
    overwrite: bool,
    replaced: Option<Metadata>,
}

impl Draft {
    /// Keeps the draft beside the file that it will become.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        let target = follow_links(path);
        let folder = folder_of(&target);
        if SWEPT.lock().is_ok_and(|mut swept| swept.insert(folder.to_owned())) {
            leftovers::remove_abandoned_drafts(folder);
        }
        Self::open(folder, &target, overwrite)
    }

    /// Keeps the draft in `folder`, which must be on the same drive as `path`, and whose owner
    /// removes leftovers.
    pub fn create_in(folder: &Path, path: &Path, overwrite: bool) -> Result<Self> {
        // A link may lead to another drive, which a rename cannot reach.
        if path.is_symlink() {
            return Self::create(path, overwrite);
        }
        Self::open(folder, path, overwrite)
    }

    fn open(folder: &Path, path: &Path, overwrite: bool) -> Result<Self> {
        check_vacant(path, overwrite)?;
        let replaced = path.metadata().ok();
        let temporary = tempfile::Builder::new()
            .prefix(&leftovers::own_prefix())
            .suffix(leftovers::SUFFIX)
            .make_in(folder, |name| platform::create_file(name, replaced.is_some()))
            .map_err(creation_error(path))?;
        Ok(Self { temporary, path: path.to_owned(), overwrite, replaced })
    }

    /// The open file, to write the contents to.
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

    /// Like [`Self::publish`], for work that took long. If the name cannot be had, the file gets
    /// another beside it, which the error gives.
    pub fn publish_or_set_aside(self) -> Result<()> {
        self.publish_by(&rename, true)
    }

    fn publish_by(self, rename: Rename<'_>, set_aside: bool) -> Result<()> {
        let Self { temporary, path, overwrite, replaced } = self;
        let (file, temporary) = temporary.into_parts();
        if let Some(replaced) = &replaced {
            platform::copy_permissions(replaced, &file);
        }
        let Err(PathPersistError { error, path: temporary }) =
            rename_patiently(rename, temporary, &path, overwrite)
        else {
            return Ok(());
        };
        let error = match error.kind() {
            ErrorKind::AlreadyExists => PathError::Exists { path: path.clone() }.into(),
            _ => io_error("write", &path)(error),
        };
        let other = names_beside(&path).find(|name| !name.exists()).expect("the names never end");
        if set_aside && rename_patiently(rename, temporary, &other, false).is_ok() {
            return Err(PathError::SetAside { cause: Box::new(error), path: other }.into());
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
            // Shares and exFAT have no exclusive rename, so the check just above has to suffice.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn a_file_is_replaced_only_on_request_and_only_when_complete() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        write_atomically(&path, b"first", false).unwrap();
        assert!(matches!(
            write_atomically(&path, b"second", false),
            Err(Error::Path(PathError::Exists { .. }))
        ));

        let mut abandoned = Draft::create(&path, true).unwrap();
        abandoned.file().write_all(b"half").unwrap();
        drop(abandoned);
        assert_eq!(std::fs::read(&path).unwrap(), b"first");

        write_atomically(&path, b"third", true).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"third");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_permissions_and_its_draft_is_private() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        let mode_of = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        std::fs::write(&path, "theirs").unwrap();
        for mode in [0o600, 0o640, 0o666, 0o444] {
            std::fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
            let draft = draft_of(&path, true);
            assert_eq!(mode_of(draft.path()), 0o600);
            draft.publish().unwrap();
            assert_eq!(mode_of(&path), mode);
        }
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
        assert!(matches!(
            late.publish_by(&share, false),
            Err(Error::Path(PathError::Exists { .. }))
        ));
        assert_eq!(
            [new, old].map(|path| std::fs::read_to_string(path).unwrap()),
            ["ours", "theirs"]
        );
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
        let read = || [&wanted, &second, &third].map(|path| std::fs::read_to_string(path).unwrap());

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
