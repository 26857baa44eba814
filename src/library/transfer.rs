//! Importing and exporting a folder of bookmarks.

use super::Library;
use super::bookmarks::Bookmark;
use super::change::Change;
use super::files::{files_in, stem_of};
use super::names::{MAX_NAME_CHARS, numbered};
use crate::control::Control;
use crate::error::{Error, Result, io_error};
use crate::files::write_atomically;
use crate::formats::{Document, LOCATION_EXTENSIONS, Listed};
use std::path::{Path, PathBuf};

/// What an import or an export did.
#[derive(Default)]
pub struct Transfer {
    pub copied: usize,
    /// How many were there already.
    pub skipped: usize,
    /// A line about each file that was left out, wholly or in part.
    pub faults: Vec<String>,
    /// What undoes an import.
    pub change: Option<Change>,
}

impl Library {
    /// Takes every location in the folder's files, in any format. If it is cancelled, it gives what
    /// it has taken so far.
    pub fn import(&self, folder: &Path, control: &Control) -> Result<Transfer> {
        let mut paths = files_in(folder, LOCATION_EXTENSIONS).map_err(io_error("read", folder))?;
        paths.retain(|path| path.is_file());
        let mut known = self.listing().bookmarks;
        let mut transfer = Transfer::default();
        let mut changes = Vec::new();
        for (done, path) in paths.iter().enumerate().take_while(|_| !control.is_cancelled()) {
            control.report("importing", done as f64 / paths.len() as f64);
            for bookmark in bookmarks_in(path, &mut transfer.faults) {
                // An earlier import may have added a number to its name.
                let is_same = |other: &Bookmark| {
                    other.location == bookmark.location && other.name.starts_with(&bookmark.name)
                };
                if known.iter().any(is_same) {
                    transfer.skipped += 1;
                    continue;
                }
                match self.create(&bookmark, &known, None) {
                    Ok(change) => {
                        known.push(Bookmark { name: change.name.clone(), ..bookmark });
                        changes.push(change);
                    }
                    Err(error) => transfer.faults.push(error.to_string()),
                }
            }
        }
        transfer.copied = changes.len();
        transfer.change = Change::joined(folder.display().to_string(), changes);
        Ok(transfer)
    }

    /// Copies each bookmark's file. It replaces nothing: a name that is taken gets a number.
    pub fn export(&self, folder: &Path, control: &Control) -> Result<Transfer> {
        std::fs::create_dir_all(folder).map_err(io_error("create", folder))?;
        let listing = self.listing();
        let mut transfer = Transfer { faults: listing.damaged, ..Transfer::default() };
        for (done, Bookmark { path, .. }) in listing.bookmarks.iter().enumerate() {
            control.check()?;
            control.report("exporting", done as f64 / listing.bookmarks.len() as f64);
            let bytes = std::fs::read(path).map_err(io_error("read", path))?;
            let is_same = |copy: &PathBuf| std::fs::read(copy).is_ok_and(|there| there == bytes);
            let place = numbered(&stem_of(path), '-')
                .map(|stem| folder.join(format!("{stem}.toml")))
                .find(|copy| !copy.exists() || is_same(copy));
            match place.filter(|copy| !copy.exists()) {
                Some(copy) => {
                    write_atomically(&copy, &bytes, false)?;
                    transfer.copied += 1;
                }
                None => transfer.skipped += 1,
            }
        }
        Ok(transfer)
    }
}

fn bookmarks_in(path: &Path, faults: &mut Vec<String>) -> Vec<Bookmark> {
    let mut warnings = Vec::new();
    let mut note = |error: Error| faults.push(error.to_string());
    let Ok(document) = Document::read(path).map_err(&mut note) else { return Vec::new() };
    let listed = document.entries();
    let mut entries: Vec<_> = listed.iter().filter(|entry| !entry.is_palette).map(Some).collect();
    entries.extend(listed.is_empty().then_some(None));
    let open = |entry: Option<&Listed>| {
        let mut opened = document.location(entry.into()).map_err(&mut note).ok()?;
        warnings
            .extend(opened.warnings.drain(..).map(|line| format!("{}: {line}", path.display())));
        opened.name = opened.name.or(entry.map(|entry| entry.name.clone()));
        let bookmark = Bookmark::of(opened, path.into());
        let name = bookmark.name.trim().chars().take(MAX_NAME_CHARS).collect();
        Some(Bookmark { name, ..bookmark })
    };
    let bookmarks = entries.into_iter().filter_map(open).collect();
    faults.append(&mut warnings);
    bookmarks
}
