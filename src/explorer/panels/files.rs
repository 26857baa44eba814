//! Opening and saving locations, and copying folders of bookmarks.

use super::path_field::{Destination, PathField};
use super::widgets;
use crate::explorer::actions::{Action, LibraryAction, Submission};
use crate::explorer::session::Session;
use egui::{Button, Ui, vec2};
use std::path::PathBuf;

#[derive(Default)]
pub struct FilePanel(PathField);

impl FilePanel {
    pub fn for_saving() -> Self {
        let mut field = PathField::default();
        field.suggest("location", "toml");
        Self(field)
    }

    pub fn open(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let about = "Locations, pictures and palettes from Hadal, Kalles Fraktaler, Fraktaler 3, \
                     Ultra Fractal, Fractint, XaoS and others. You can also drop a file on the window.";
        let typed = self.0.source(ui, session, about);
        let path = recent(ui, &session.settings().recent_files).or(typed)?;
        Some(self.0.submit(Submission::Open(path)))
    }

    pub fn open_colours(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let about = "A palette, the colours of any saved location or picture, or a photograph to \
                     draw a palette from. The view stays.";
        let path = self.0.source(ui, session, about)?;
        Some(self.0.submit(Submission::OpenColours(path)))
    }

    pub fn save(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let about = "Its colours are saved with it. End the name in .kfr for Kalles Fraktaler, or \
                     .f3.toml for Fraktaler 3.";
        widgets::caption(ui, about);
        let Destination { path, replace } =
            self.0.destination(ui, session, "Save", &["toml", "kfr"])?;
        Some(self.0.submit(Submission::SaveLocation { path, replace }))
    }

    pub fn import_bookmarks(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let about = "Every location in the folder's files becomes a bookmark, whatever its format.";
        widgets::caption(ui, about);
        Some(LibraryAction::ImportBookmarks(self.0.folder(ui, session, "Import them")?).into())
    }

    pub fn export_bookmarks(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        widgets::caption(ui, "Each bookmark is copied as a location file. No file is replaced.");
        Some(LibraryAction::ExportBookmarks(self.0.folder(ui, session, "Export them")?).into())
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
