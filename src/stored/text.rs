//! Text files, whose key `version` gives their format's version.

use super::StoredFormat;
use crate::error::{Error, Result, StoredError, io_error};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The version is read alone first, since a later release may have changed everything else.
#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

impl StoredFormat {
    /// Parses TOML of this version or an earlier one.
    pub fn parse_toml<T: DeserializeOwned>(self, text: &str) -> Result<T, StoredError> {
        let malformed = |error: toml::de::Error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            StoredError::Malformed {
                line: 1 + before.filter(|&byte| byte == b'\n').count(),
                message: error.message().replace(char::is_control, " "),
            }
        };
        let header: Header = toml::from_str(text).map_err(malformed)?;
        self.check_version(header.version.unwrap_or(1))?;
        toml::from_str(text).map_err(malformed)
    }

    /// Parses JSON of this version or an earlier one.
    pub fn parse_json<T: DeserializeOwned>(self, text: &str) -> Result<T, StoredError> {
        let malformed = |error: serde_json::Error| StoredError::Malformed {
            line: error.line(),
            message: error.to_string().replace(char::is_control, " "),
        };
        let header: Header = serde_json::from_str(text).map_err(malformed)?;
        self.check_version(header.version.unwrap_or(1))?;
        serde_json::from_str(text).map_err(malformed)
    }
}

/// The text of a file, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(io_error("read", path)(error)),
    }
}

/// What [`first_usable`] found.
#[derive(Debug)]
pub struct Usable<T> {
    /// The file that may be written.
    pub path: PathBuf,
    /// What it holds, or `None` if it does not exist yet.
    pub contents: Option<T>,
    /// Why the file before it was passed over. This is given only until `path` exists, so that the
    /// user is told once.
    pub passed_over: Option<Error>,
}

/// For a file that Hadal keeps rewriting. One that is damaged, unreadable or from a later release
/// must stay as it is, so `a-2.toml` then stands in for `a.toml`, and `a-3.toml` for that.
pub fn first_usable<T>(
    wanted: &Path,
    parse: impl Fn(&Path, &str) -> Result<T>,
) -> Result<Usable<T>> {
    let mut passed_over = None;
    for path in std::iter::once(wanted.to_owned()).chain(crate::files::names_beside(wanted)) {
        let read = read_text(&path).and_then(|text| text.map(|it| parse(&path, &it)).transpose());
        match read {
            Ok(None) => return Ok(Usable { path, contents: None, passed_over }),
            Ok(contents) => return Ok(Usable { path, contents, passed_over: None }),
            // The folder itself is at fault, so no other name would do better.
            Err(error) if path.symlink_metadata().is_err() => return Err(error),
            Err(error) => passed_over = Some(error),
        }
    }
    unreachable!("the names never end")
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: StoredFormat = StoredFormat { name: "test", version: 2 };

    #[test]
    fn damaged_and_newer_files_are_passed_over_and_reported_once() {
        let folder = tempfile::tempdir().unwrap();
        let [newer, damaged, third] =
            ["a.toml", "a-2.toml", "a-3.toml"].map(|name| folder.path().join(name));
        let parse = |path: &Path, text: &str| {
            FORMAT.parse_toml::<toml::Table>(text).map_err(|cause| cause.at(path))
        };
        std::fs::write(&newer, "version = 3").unwrap();
        std::fs::write(&damaged, "version = 2\nkey = ").unwrap();
        let found = first_usable(&newer, parse).unwrap();
        assert_eq!((&found.path, found.contents), (&third, None));
        assert!(found.passed_over.unwrap().to_string().contains("a-2.toml: line 2"));

        std::fs::write(&third, "key = 1").unwrap();
        let found = first_usable(&newer, parse).unwrap();
        assert_eq!(found.path, third);
        assert!(found.contents.is_some() && found.passed_over.is_none());
    }
}
