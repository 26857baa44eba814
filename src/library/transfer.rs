//! Importing and exporting a folder of bookmarks.

use super::Library;
use super::bookmarks::{Bookmark, MAX_NAME_CHARS, stem_of};
use super::change::Change;
use crate::control::Control;
use crate::error::{Error, Result, io_error};
use crate::files::write_atomically;
use crate::formats::{Document, LOCATION_EXTENSIONS, Listed};
use std::path::{Path, PathBuf};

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
        let files = folder.read_dir().map_err(io_error("read", folder))?.flatten();
        let mut paths: Vec<_> = files.map(|file| file.path()).filter(|it| may_hold(it)).collect();
        paths.sort();
        let (mut known, mut transfer) = (self.listing().bookmarks, Transfer::default());
        let mut changes = Vec::new();
        for (done, path) in paths.iter().enumerate().take_while(|_| !control.is_cancelled()) {
            control.report("importing", done as f64 / paths.len() as f64);
            for bookmark in bookmarks_in(path, &mut transfer.faults) {
                // It may have been given a number when it came before.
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
            let holds_it = |copy: &PathBuf| std::fs::read(copy).is_ok_and(|there| there == bytes);
            let endings = std::iter::once(String::new()).chain((2..).map(|it| format!("-{it}")));
            let mut copies = endings.map(|it| folder.join(format!("{}{it}.toml", stem_of(path))));
            match copies.find(|copy| !copy.exists() || holds_it(copy)).filter(|it| !it.exists()) {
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

fn may_hold(path: &Path) -> bool {
    let is_known =
        |own: &std::ffi::OsStr| LOCATION_EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it));
    path.is_file() && path.extension().is_some_and(is_known) && !stem_of(path).starts_with('.')
}

fn bookmarks_in(path: &Path, faults: &mut Vec<String>) -> Vec<Bookmark> {
    let mut warnings = Vec::new();
    let mut note = |error: Error| faults.push(error.to_string());
    let Ok(document) = Document::read(path).map_err(&mut note) else { return Vec::new() };
    let listed = document.entries();
    let mut entries: Vec<_> = listed.iter().filter(|it| !it.is_palette).map(Some).collect();
    entries.extend(listed.is_empty().then_some(None));
    let open = |entry: Option<&Listed>| {
        let mut opened = document.location(entry.into()).map_err(&mut note).ok()?;
        warnings.extend(opened.warnings.drain(..).map(|it| format!("{}: {it}", path.display())));
        opened.name = opened.name.or(entry.map(|entry| entry.name.clone()));
        let bookmark = Bookmark::of(opened, path.into());
        let name = bookmark.name.trim().chars().take(MAX_NAME_CHARS).collect();
        Some(Bookmark { name, ..bookmark })
    };
    let bookmarks = entries.into_iter().filter_map(open).collect();
    faults.append(&mut warnings);
    bookmarks
}
