//! The names of drafts, and the removal of those that killed processes left.
//!
//! A lock cannot tell whether a draft's owner lives, since on some shared drives each machine sees
//! only its own locks. So a draft is named for its machine and its process.

use crate::platform;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

const PREFIX: &str = ".hadal-";
pub(super) const SUFFIX: &str = ".draft";
/// Another machine's processes cannot be seen, so its draft counts as abandoned only when nothing
/// has been written to it for this long.
const MAX_IDLE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

static MACHINE_PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("{PREFIX}{:08x}-", crc32fast::hash(&platform::machine_name())));

/// What the names of this process's drafts start with.
pub(super) fn own_prefix() -> String {
    format!("{}{}-", *MACHINE_PREFIX, std::process::id())
}

/// Whether a file of this name is a draft, whoever owns it.
pub fn is_draft(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

/// Removes the drafts in `folder` whose owners have certainly ended.
pub fn remove_abandoned_drafts(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.to_str().is_some_and(|name| is_draft(name) && is_abandoned(name, &entry.path())) {
            // Another process may have been quicker.
            _ = std::fs::remove_file(entry.path());
        }
    }
}

fn is_abandoned(name: &str, path: &Path) -> bool {
    let local_owner = || name.strip_prefix(&*MACHINE_PREFIX)?.split_once('-')?.0.parse().ok();
    let idle_time = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
    local_owner().is_some_and(|process| platform::has_let_go(process, path))
        || idle_time().is_some_and(|idle| idle > MAX_IDLE)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::fs::File;
    use std::time::SystemTime;

    #[test]
    fn only_the_drafts_of_ended_processes_and_long_idle_ones_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let mut ended = std::process::Command::new("true").spawn().unwrap();
        ended.wait().unwrap();
        let day = Duration::from_secs(24 * 60 * 60);
        let cases = [
            (format!("{}a.draft", own_prefix()), day, true),
            (format!("{}{}-a.draft", *MACHINE_PREFIX, ended.id()), day, false),
            (format!(".hadal-elsewhere-{}-a.draft", ended.id()), day, true),
            (".hadal-elsewhere-1-b.draft".into(), 8 * day, false),
            ("novel.draft".into(), 8 * day, true),
        ];
        for (name, age, _) in &cases {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::now() - *age).unwrap();
        }
        remove_abandoned_drafts(folder.path());
        for (name, _, stays) in cases {
            assert_eq!(folder.path().join(&name).exists(), stays, "{name}");
        }
    }
}
