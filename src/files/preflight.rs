//! Checks all the paths that a command will touch, before it touches any.

use super::draft::check_vacant;
use super::identity::{Identity, folder_of, follow_links};
use crate::error::{PathError, Result, Role, creation_error};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// The files that a command reads and writes, and the room that it needs.
#[derive(Default)]
#[must_use = "nothing is checked until `check` is called"]
pub struct Preflight {
    claims: Vec<Claim>,
    needs: Vec<RoomNeeded>,
}

struct Claim {
    role: Role,
    path: PathBuf,
    access: Access,
}

#[derive(Clone, Copy)]
enum Access {
    Read,
    Write {
        overwrite: bool,
    },
    /// The command creates this folder, and may replace or remove the files that `is_own` accepts.
    Folder {
        is_own: fn(&Path) -> bool,
    },
}

struct RoomNeeded {
    role: Role,
    path: PathBuf,
    bytes: u64,
}

impl Preflight {
    /// Adds an input. A name that is no file, such as a bookmark's, is ignored.
    pub fn reads(self, role: Role, path: Option<&Path>) -> Self {
        match path.filter(|path| path.is_file()) {
            Some(path) => self.with(role, path, Access::Read),
            None => self,
        }
    }

    /// Adds a file to write, which may exist already only if `overwrite` is set.
    pub fn writes(self, role: Role, path: &Path, overwrite: bool) -> Self {
        self.with(role, path, Access::Write { overwrite })
    }

    /// Adds a folder that the command creates and manages. No other file of the command may lie in
    /// it under a name that `is_own` accepts.
    pub fn manages(mut self, role: Role, folder: &Path, is_own: fn(&Path) -> bool) -> Self {
        let is_missing = |above: &&Path| !above.as_os_str().is_empty() && !above.exists();
        for above in folder.ancestors().skip(1).take_while(is_missing) {
            self = self.with(role, above, Access::Folder { is_own: |_| false });
        }
        self.with(role, folder, Access::Folder { is_own })
    }

    /// Requires so many free `bytes` on the drive that holds `path`, or will hold it.
    pub fn needs_room(mut self, role: Role, path: &Path, bytes: u64) -> Self {
        self.needs.push(RoomNeeded { role, path: path.to_owned(), bytes });
        self
    }

    /// Refuses the command unless all its files are distinct, can be written and fit. It changes
    /// nothing on disk.
    pub fn check(&self) -> Result<()> {
        self.check_distinct()?;
        self.check_managed_folders()?;
        self.check_writable()?;
        self.needs.iter().try_for_each(RoomNeeded::check)
    }

    fn with(mut self, role: Role, path: &Path, access: Access) -> Self {
        self.claims.push(Claim { role, path: path.to_owned(), access });
        self
    }

    fn check_distinct(&self) -> Result<()> {
        let mut by_identity = HashMap::<Identity, Vec<&Claim>>::new();
        for claim in &self.claims {
            let earlier = by_identity.entry(Identity::of(&claim.path)).or_default();
            let clashes = |other: &&&Claim| !claim.may_share(other) && !other.may_share(claim);
            if let Some(other) = earlier.iter().find(clashes) {
                let roles = [claim.role, other.role];
                return Err(PathError::SameFile { path: claim.path.clone(), roles }.into());
            }
            earlier.push(claim);
        }
        Ok(())
    }

    fn check_managed_folders(&self) -> Result<()> {
        for folder in &self.claims {
            let Access::Folder { is_own } = folder.access else { continue };
            let identity = Identity::of(&folder.path);
            // Frames lie beside the output, and may be too many to look at again.
            let is_other = |claim: &&Claim| ![folder.role, Role::Frame].contains(&claim.role);
            for Claim { role, path, .. } in self.claims.iter().filter(is_other) {
                let target = follow_links(path);
                if is_own(&target) && Identity::of(folder_of(&target)) == identity {
                    let roles = [*role, folder.role];
                    return Err(PathError::InManagedFolder { path: path.clone(), roles }.into());
                }
            }
        }
        Ok(())
    }

    fn check_writable(&self) -> Result<()> {
        let mut tried_folders = BTreeSet::new();
        for Claim { path, access, .. } in &self.claims {
            let Access::Write { overwrite } = *access else { continue };
            check_vacant(path, overwrite)?;
            let target = follow_links(path);
            if tried_folders.insert(folder_of(&target).to_owned()) {
                // The file has no name, so that even a process killed just now leaves nothing.
                tempfile::tempfile_in(folder_of(&target)).map_err(creation_error(path))?;
            }
        }
        Ok(())
    }
}

impl Claim {
    /// Whether no harm comes of this being the same file as `other`.
    fn may_share(&self, other: &Self) -> bool {
        match (self.role, other.role) {
            // The new file holds the location and the colouring that it was made from.
            (Role::Output, Role::Location | Role::Colouring) => true,
            // Each hard link is replaced by a file of its own.
            (own, others) if own == others => !self.path.is_symlink() && !other.path.is_symlink(),
            _ => matches!((self.access, other.access), (Access::Read, Access::Read)),
        }
    }
}

impl RoomNeeded {
    fn check(&self) -> Result<()> {
        let Self { role, path, bytes: needed } = self;
        match free_space(path) {
            Some(free) if free < *needed => {
                let folder = if *role == Role::Strips { path } else { folder_of(path) }.to_owned();
                Err(PathError::NoRoom { role: *role, folder, needed: *needed, free }.into())
            }
            _ => Ok(()),
        }
    }
}

/// The free bytes on the drive that holds `path`, or will hold it. Some drives do not tell.
pub fn free_space(path: &Path) -> Option<u64> {
    let path = std::path::absolute(follow_links(path)).ok()?;
    let drive = fs4::statvfs(path.ancestors().find(|folder| folder.is_dir())?).ok()?;
    (drive.total_space() > 0).then(|| drive.available_space())
}
