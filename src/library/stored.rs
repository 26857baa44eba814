//! Reading and writing the explorer's own files in the per-user folder.

use super::{Library, change};
use crate::error::{Error, Result, io_error};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

impl Library {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// `None` if there is no such file. An error names the file.
    pub fn read<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let path = self.path(name);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(io_error("read", &path))?,
        };
        let parsed = parse(&encoding_rs::UTF_8.decode(&bytes).0);
        parsed.map(Some).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
    }

    /// Atomic, and creates the folder if need be.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        change::write(&self.path(name), text.as_bytes(), true)
    }
}

/// Refuses a file whose `version` is above `newest`, whatever else it holds.
pub fn from_versioned_toml<T: DeserializeOwned>(text: &str, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    let located = |error: toml::de::Error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        Error::Input(format!("line {line}: {}", error.message().replace(char::is_control, " ")))
    };
    match toml::from_str::<Versioned>(text).map_err(located)?.version {
        Some(version) if version > newest => {
            Err(Error::Input(format!("it is in format version {version}, from a newer Hadal")))
        }
        _ => toml::from_str(text).map_err(located),
    }
}

/// Microseconds since 1970.
pub fn timestamp() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}
