//! Opening and saving locations, and copying folders of bookmarks.

use super::path_field::PathField;
use super::widgets;
use crate::error::Result;
use crate::explorer::session::Session;
use crate::files::write_atomically;
use crate::formats::Format;
use egui::{Button, Ui, vec2};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Form(PathField);

impl Form {
    pub fn for_saving() -> Self {
        let mut field = PathField::default();
        field.suggest("location", "toml");
        Self(field)
    }

    pub fn open(&mut self, ui: &mut Ui, session: &mut Session) {
        let about = "Locations, pictures and palettes from Hadal, Kalles Fraktaler, Fraktaler 3, \
                     Ultra Fractal, Fractint, XaoS and others. You can also drop a file on the window.";
        let typed = self.0.source(ui, &session.wake, about);
        if let Some(path) = recent(ui, &session.settings.recent_files).or(typed) {
            self.0.conclude(session.open(&path), session);
        }
    }

    pub fn import_bookmarks(&mut self, ui: &mut Ui, session: &mut Session) {
        widgets::caption(
            ui,
            "Every location in the folder's files becomes a bookmark, whatever its format.",
        );
        if let Some(folder) = self.0.folder(ui, &session.wake, "Import them") {
            session.import_bookmarks(folder);
        }
    }

    pub fn export_bookmarks(&mut self, ui: &mut Ui, session: &mut Session) {
        widgets::caption(ui, "Each bookmark is copied as a location file. No file is replaced.");
        if let Some(folder) = self.0.folder(ui, &session.wake, "Export them") {
            session.export_bookmarks(folder);
        }
    }

    pub fn open_colours(&mut self, ui: &mut Ui, session: &mut Session) {
        let about = "A palette, or the colours of any saved location or picture. The view stays.";
        if let Some(path) = self.0.source(ui, &session.wake, about) {
            self.0.conclude(session.open_palette(&path), session);
        }
    }

    pub fn save(&mut self, ui: &mut Ui, session: &mut Session) {
        widgets::caption(
            ui,
            "Its colours are saved with it. End the name in .kfr for Kalles Fraktaler, or .f3.toml for Fraktaler 3.",
        );
        if let Some((path, replace)) =
            self.0.destination(ui, &session.wake, "Save", &["toml", "kfr"])
        {
            self.0.conclude(save(session, &path, replace), session);
        }
    }
}

fn recent(ui: &mut Ui, files: &[PathBuf]) -> Option<PathBuf> {
    if !files.is_empty() {
        ui.separator();
        widgets::caption(ui, "Recent files");
    }
    let is_clicked = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let button = Button::new((name, egui::Atom::grow())).truncate();
        let button = ui.add(button.min_size(vec2(ui.available_width(), 0.0)));
        button.on_hover_text(path.display().to_string()).clicked()
    };
    files.iter().filter(is_clicked).last().cloned()
}

fn save(session: &mut Session, path: &Path, replace: bool) -> Result<()> {
    let (format, mut location) = (Format::of_path(path)?, session.location());
    if format != Format::Hadal {
        location.iterations = session.iterations();
    }
    let written = format.write(&location);
    write_atomically(path, written.text.as_bytes(), replace)?;
    session.settings.add_recent_file(path);
    session.notices.say(format!("Saved {}", path.display()));
    written.warnings.into_iter().for_each(|warning| session.notices.warn(warning));
    Ok(())
}
