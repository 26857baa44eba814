//! Opening files and pasting text.

use super::keys::Panel;
use super::session::Session;
use crate::error::Result;
use crate::formats::{Document, Listed, Opened};
use std::path::Path;
use std::rc::Rc;

/// A file or a paste with several entries, for the user to choose from.
pub struct Entries {
    pub document: Document,
    pub listed: Vec<Listed>,
    /// Choosing takes an entry's colours, and leaves the view alone.
    pub is_for_colours: bool,
}

impl Entries {
    pub fn title(&self) -> String {
        title(&self.document)
    }
}

impl Session {
    pub fn paste(&mut self, text: &str) {
        let outcome = Document::parse(text.as_bytes()).and_then(|it| self.open_document(it, false));
        if let Err(error) = outcome {
            self.notices.warn(format!("Nothing was pasted: {error}"));
        }
    }

    /// A palette recolours the view, and a file of several entries asks which.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        // Only its extension tells a `.kfp` from a `.kfr`.
        self.open_document(Document::read(path)?, has_extension(path, "kfp"))?;
        self.settings.add_recent_file(path);
        Ok(())
    }

    /// Takes the colours of a palette or a location file, in a step that can be undone.
    pub fn open_palette(&mut self, path: &Path) -> Result<()> {
        self.open_document(Document::read(path)?, true)
    }

    pub fn open_entry(&mut self, entries: &Entries, entry: &Listed) -> Result<()> {
        match entries.is_for_colours || entry.is_palette {
            true => self.take_colours(&entries.document, Some(entry)),
            false => self.go_to(&entries.document, Some(entry)),
        }
    }

    fn open_document(&mut self, document: Document, is_for_colours: bool) -> Result<()> {
        let (listed, is_for_colours) =
            (document.entries(), is_for_colours || document.is_palette());
        if listed.len() > 1 {
            self.entries = Some(Rc::new(Entries { document, listed, is_for_colours }));
            self.open_panel(Panel::Entries);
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
            self.unconfirmed = Some(opened);
            self.open_panel(Panel::GoTo);
            return Ok(());
        }
        let Opened { location, format, warnings, .. } = opened;
        self.jump(location);
        self.notices.say(match document.path() {
            Some(_) => format!("Opened {} ({format})", title(document)),
            None => format!("Pasted a location ({format})"),
        });
        warnings.into_iter().for_each(|warning| self.notices.warn(warning));
        Ok(())
    }

    fn take_colours(&mut self, document: &Document, entry: Option<&Listed>) -> Result<()> {
        let opened = document.palette(entry.into())?;
        let mut colouring = opened.colouring;
        // Such a file is only a list of colours, so the transfer and the lighting stay.
        if document
            .path()
            .is_some_and(|path| has_extension(path, "map") || has_extension(path, "ugr"))
        {
            colouring = self.colouring().with_palette(colouring.palette().clone());
        }
        self.set_colouring(colouring);
        let source = entry.map_or_else(|| title(document), |entry| entry.name.clone());
        self.notices.say(format!("Took the colours of {source}"));
        opened.warnings.into_iter().for_each(|warning| self.notices.warn(warning));
        Ok(())
    }
}

fn title(document: &Document) -> String {
    let name = document.path().and_then(Path::file_name);
    name.map_or("the pasted text".into(), |name| name.to_string_lossy().into_owned())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
