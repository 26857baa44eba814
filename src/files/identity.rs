//! Which file a path names, however it is spelt and whether or not it exists yet.

use crate::platform::{self, FileId};
use std::path::{Path, PathBuf};

/// Linux gives up on a chain of links at this length too.
const MAX_LINKS: usize = 40;

/// Two paths with equal identities name the same file or folder.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    /// The file itself, or else the nearest folder above it that exists.
    existing: Option<FileId>,
    /// The names that lead down from that folder. They are in lower case, since many drives ignore
    /// case.
    missing: Vec<String>,
}

impl Identity {
    pub fn of(path: &Path) -> Self {
        Self::within(path, MAX_LINKS)
    }

    /// A link may lead to a name inside itself, so only so many `links` are followed.
    fn within(path: &Path, links: usize) -> Self {
        if let Some(file) = platform::file_id(path) {
            return Self { existing: Some(file), missing: Vec::new() };
        }
        if let Some(target) = link_target(path).filter(|_| links > 0) {
            return Self::within(&target, links - 1);
        }
        let Some(name) = path.file_name() else {
            return Self { existing: None, missing: vec![path.to_string_lossy().into_owned()] };
        };
        let mut identity = Self::within(folder_of(path), links);
        identity.missing.push(name.to_string_lossy().to_lowercase());
        identity
    }
}

/// Whether two paths name one file, through any links or `..`. It need not exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    Identity::of(one) == Identity::of(other)
}

/// Where a write to `path` lands: at the end of any chain of symbolic links.
pub(super) fn follow_links(path: &Path) -> PathBuf {
    let chain = std::iter::successors(Some(path.to_owned()), |link| link_target(link));
    chain.take(MAX_LINKS).last().expect("the chain starts with the path")
}

fn link_target(link: &Path) -> Option<PathBuf> {
    link.read_link().ok().map(|target| folder_of(link).join(target))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn every_spelling_of_a_file_has_one_identity_before_and_after_it_exists() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        std::fs::create_dir_all(at("d/e")).unwrap();
        for (target, link) in [(".", "here"), ("d/e", "deep"), ("x", "alias"), ("loop/a", "loop")] {
            symlink(target, at(link)).unwrap();
        }
        for _ in 0..2 {
            for same in ["./x", "d/../x", "here/here/x", "deep/../../x", "alias", "here/alias"] {
                assert!(is_same_file(&at("x"), &at(same)), "{same}");
            }
            for other in ["y", "d/x", "deep/../x", "loop", "absent/x"] {
                assert!(!is_same_file(&at("x"), &at(other)), "{other}");
            }
            std::fs::write(at("x"), "").unwrap();
        }
        std::fs::hard_link(at("x"), at("y")).unwrap();
        assert!(is_same_file(&at("x"), &at("y")));
    }
}
