//! The history on disk: a file for each place, so that windows can share it and a crash loses at
//! most the last.

use super::{Library, from_versioned_toml};
use crate::error::{Result, io_error};
use crate::formats::{Location, parse_location};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;

const FOLDER: &str = "history";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub parent: Option<u64>,
    pub arrival: Arrival,
    /// Of the minibrot that was aimed at, or else the lowest in view: 0 if there is none, and
    /// `None` until it has been looked for.
    pub period: Option<u64>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arrival {
    Move,
    Jump,
    Morph,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    parent: Option<u64>,
    arrival: Arrival,
    period: Option<u64>,
    /// A whole location file, which has a version of its own.
    location: String,
}

impl Library {
    /// By number, and a line about each file that could not be read.
    pub fn history(&self) -> (BTreeMap<u64, Visit>, Vec<String>) {
        let (mut visits, mut damaged) = (BTreeMap::new(), Vec::new());
        let number = |file: std::fs::DirEntry| {
            file.file_name().to_str()?.strip_suffix(".toml")?.parse::<u64>().ok()
        };
        let files = self.path(FOLDER).read_dir().into_iter().flatten().flatten();
        // TOML's integers are signed, and the next place needs a higher number.
        for id in files.filter_map(number).filter(|&id| id < 1 << 62) {
            match self.read(&file_of(id), parse) {
                Ok(visit) => visits.extend(visit.map(|visit| (id, visit))),
                Err(error) => damaged.push(error.to_string()),
            }
        }
        (visits, damaged)
    }

    /// `None` removes it.
    pub fn save_visit(&self, id: u64, visit: Option<&Visit>) -> Result<()> {
        let Some(&Visit { parent, arrival, period, ref location }) = visit else {
            let path = self.path(&file_of(id));
            return match std::fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                removed => removed.map_err(io_error("delete", &path)),
            };
        };
        let location = location.to_toml();
        let stored = Stored { version: VERSION, parent, arrival, period, location };
        self.write(&file_of(id), &toml::to_string(&stored).expect("plain numbers and text"))
    }
}

fn file_of(id: u64) -> String {
    format!("{FOLDER}/{id}.toml")
}

fn parse(text: &str) -> Result<Visit> {
    let Stored { parent, arrival, period, location, .. } = from_versioned_toml(text, VERSION)?;
    let location = parse_location(location.as_bytes(), None)?.location;
    Ok(Visit { parent, arrival, period, location })
}
