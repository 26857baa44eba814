//! The history on disk: a file for each place, so that windows can share it and a crash loses at
//! most the last.

use super::files::{parse_location, stem_of, stored_in};
use super::{Library, change};
use crate::error::{Result, io_error};
use crate::formats::Location;
use crate::stored::{StoredFormat, read_text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

const FOLDER: &str = "history";
/// The second version gave places their names.
const FORMAT: StoredFormat = StoredFormat { name: "history", version: 2 };
/// TOML's integers are signed, and the next place needs a higher number.
const MAX_ID: u64 = (1 << 62) - 1;

/// One place in the history, which is a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub parent: Option<u64>,
    pub arrival: Arrival,
    /// The period of the minibrot that was aimed at, or else the lowest in view. It is 0 if there
    /// is none, and `None` until it has been looked for.
    pub period: Option<u64>,
    /// What the user calls it.
    pub name: Option<String>,
    pub location: Location,
}

/// How a place was reached from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arrival {
    Move,
    Jump,
    Morph,
}

#[derive(Serialize, Deserialize)]
struct StoredVisit {
    version: u32,
    parent: Option<u64>,
    arrival: Arrival,
    period: Option<u64>,
    name: Option<String>,
    /// A whole location file, which has a version of its own.
    location: String,
}

impl Library {
    /// The visits by number, and a line about each file that could not be read.
    pub fn history(&self) -> (BTreeMap<u64, Visit>, Vec<String>) {
        let mut visits = BTreeMap::new();
        let mut damaged = Vec::new();
        for path in stored_in(&self.path(FOLDER)).unwrap_or_default() {
            let Some(id) = stem_of(&path).parse().ok().filter(|&id| id <= MAX_ID) else {
                continue;
            };
            match read(&path) {
                Ok(visit) => visits.extend(visit.map(|visit| (id, visit))),
                Err(error) => damaged.push(error.to_string()),
            }
        }
        (visits, damaged)
    }

    /// Stores the visit of this number, or with `None` removes it. If its file is damaged or newer,
    /// that stays as it is and gives its error.
    pub fn save_visit(&self, id: u64, visit: Option<&Visit>) -> Result<()> {
        let path = self.path(FOLDER).join(format!("{id}.toml"));
        if path.exists() {
            read(&path)?;
        }
        let Some(&Visit { parent, arrival, period, ref name, ref location }) = visit else {
            return match std::fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                removed => removed.map_err(io_error("delete", &path)),
            };
        };
        let location = location.to_toml();
        let name = name.clone();
        let stored =
            StoredVisit { version: FORMAT.version, parent, arrival, period, name, location };
        let text = toml::to_string(&stored).expect("a visit is plain numbers and text");
        change::write(&path, text.as_bytes(), true)
    }
}

/// `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Visit>> {
    let Some(text) = read_text(path)? else {
        return Ok(None);
    };
    let StoredVisit { parent, arrival, period, name, location, .. } =
        FORMAT.parse_toml(&text).map_err(|cause| cause.at(path))?;
    let location = parse_location(path, &location)?.location;
    Ok(Some(Visit { parent, arrival, period, name, location }))
}
