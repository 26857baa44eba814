//! Opening files, pasting text and saving.

use super::Session;
use crate::colour::photograph::{is_photograph, palette_of};
use crate::error::Result;
use crate::explorer::workspace::{Entries, title_of};
use crate::files::write_atomically;
use crate::formats::{Document, Format, Listed, Opened};
use std::path::Path;

impl Session {
    pub(super) fn paste(&mut self, text: &str) {
        let document = Document::parse(text.as_bytes());
        if let Err(error) = document.and_then(|document| self.open_document(document, false)) {
            self.notices.warn(format!("Nothing was pasted: {error}"));
        }
    }

    /// A palette recolours the view, and a file of several entries asks which.
    pub(super) fn open(&mut self, path: &Path) -> Result<()> {
        // Only its extension tells a `.kfp` from a `.kfr`.
        self.open_document(Document::read(path)?, has_extension(path, "kfp"))?;
        self.persistence.settings_mut().add_recent_file(path);
        Ok(())
    }

    pub(super) fn open_colours(&mut self, path: &Path) -> Result<()> {
        match Document::read(path) {
            Err(error) if is_photograph(&error) => {
                self.set_colouring(self.colouring().with_palette(palette_of(path)?));
                self.notices.say(format!("Drew a palette from {}", path.display()));
                Ok(())
            }
            document => self.open_document(document?, true),
        }
    }

    pub(super) fn open_entry(&mut self, index: usize) -> Result<()> {
        let Some(entries) = self.workspace.entries().cloned() else { return Ok(()) };
        match entries.listed.get(index) {
            Some(entry) if entries.is_for_colours || entry.is_palette => {
                self.take_colours(&entries.document, Some(entry))
            }
            Some(entry) => self.go_to(&entries.document, Some(entry)),
            None => Ok(()),
        }
    }

    pub(super) fn save_location(&mut self, path: &Path, replace: bool) -> Result<()> {
        let format = Format::of_path(path)?;
        let mut location = self.location();
        format.check_holds(&location.view)?;
        if !format.has_automatic_limit() {
            location.iterations = self.iterations();
        }
        let written = format.write(&location);
        self.save_text(path, &written.text, replace)?;
        self.persistence.settings_mut().add_recent_file(path);
        self.notices.warn_of_all(written.warnings);
        Ok(())
    }

    pub(super) fn save_text(&mut self, path: &Path, text: &str, replace: bool) -> Result<()> {
        write_atomically(path, text.as_bytes(), replace)?;
        self.notices.say(format!("Saved {}", path.display()));
        Ok(())
    }

    fn open_document(&mut self, document: Document, is_for_colours: bool) -> Result<()> {
        let listed = document.entries();
        let is_for_colours = is_for_colours || document.is_palette();
        if listed.len() > 1 {
            self.workspace.list_entries(Entries { document, listed, is_for_colours });
            Ok(())
        } else if is_for_colours {
            self.take_colours(&document, None)
        } else {
            self.go_to(&document, None)
        }
    }

    /// Where the scale is ambiguous, shows how it was read and waits for the user.
    fn go_to(&mut self, document: &Document, entry: Option<&Listed>) -> Result<()> {
        let opened = document.location(entry.into())?;
        if opened.is_scale_ambiguous {
            self.workspace.ask_to_confirm(opened);
            return Ok(());
        }
        let Opened { location, format, warnings, .. } = opened;
        self.jump(location);
        self.notices.say(match document.path() {
            Some(_) => format!("Opened {} ({format})", title_of(document)),
            None => format!("Pasted a location ({format})"),
        });
        self.notices.warn_of_all(warnings);
        Ok(())
    }

    fn take_colours(&mut self, document: &Document, entry: Option<&Listed>) -> Result<()> {
        let opened = document.palette(entry.into())?;
        let is_list = |path| has_extension(path, "map") || has_extension(path, "ugr");
        // A plain list of colours leaves the transfer and the lighting as they are.
        self.set_colouring(match document.path().is_some_and(is_list) {
            true => self.colouring().with_palette(opened.colouring.palette().clone()),
            false => self.colouring().with_look(opened.colouring),
        });
        let source = entry.map_or_else(|| title_of(document), |entry| entry.name.clone());
        self.notices.say(format!("Took the colours of {source}"));
        self.notices.warn_of_all(opened.warnings);
        Ok(())
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
