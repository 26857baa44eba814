//! A file's name, typed or picked in the system's dialog.

use super::widgets::{self, FirstFocus};
use crate::error::Result;
use crate::explorer::Wake;
use crate::explorer::jobs::Job;
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::formats::{LOCATION_EXTENSIONS, PALETTE_EXTENSIONS};
use egui::Ui;
use rfd::{AsyncFileDialog, FileHandle};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct PathField {
    text: String,
    /// The dialog's answer, which text may not be able to spell.
    picked: Option<PathBuf>,
    dialog: Option<Job<Option<PathBuf>>>,
    /// An existing file that the user is being asked about.
    in_the_way: Option<PathBuf>,
    pub fault: Option<String>,
    focus: FirstFocus,
}

/// What a [`PathField`] has been told to do.
#[derive(PartialEq)]
enum Told {
    Nothing,
    Browse,
    Enter,
    Picked,
}

impl PathField {
    /// Suggests a name that is free, in the folder that this field last named.
    pub fn suggest(&mut self, stem: &str, extension: &str) {
        let folder = self.path().parent().map(Path::to_owned).unwrap_or_default();
        let mut paths = (1..).map(|number| folder.join(format!("{stem}-{number}.{extension}")));
        let text = paths.find(|path| !path.exists()).unwrap_or_default().display().to_string();
        *self = Self { text, ..Self::default() };
    }

    /// Where the next name will be suggested, unless this field has named a folder of its own.
    pub fn start_in(&mut self, folder: &Path) {
        if self.text.is_empty() && folder.is_dir() {
            self.text = folder.join("name").display().to_string();
        }
    }

    fn show(&mut self, ui: &mut Ui, label: &str) -> Told {
        let mut told = Told::Nothing;
        if let Some(answer) = self.dialog.as_ref().and_then(Job::outcome) {
            self.dialog = None;
            if let Ok(Some(path)) = answer {
                (self.text, self.picked, told) =
                    (path.display().to_string(), Some(path), Told::Picked);
            }
        }
        ui.horizontal(|ui| {
            let browse = widgets::button_width(ui, "Browse…") + ui.spacing().item_spacing.x;
            let room = egui::vec2((ui.available_width() - browse).max(0.0), 26.0);
            let field =
                ui.allocate_ui(room, |ui| widgets::field(ui, label, &mut self.text, label)).inner;
            self.focus.give(&field);
            if field.changed() {
                (self.picked, self.in_the_way, self.fault) = (None, None, None);
            }
            if widgets::entered(&field) {
                told = if self.text.trim().is_empty() { Told::Browse } else { Told::Enter };
            }
            if ui.add_enabled(self.dialog.is_none(), egui::Button::new("Browse…")).clicked() {
                told = Told::Browse;
            }
        });
        widgets::fault(ui, self.fault.as_deref());
        told
    }

    fn browse(
        &mut self,
        wake: &Wake,
        dialog: impl Future<Output = Option<FileHandle>> + Send + 'static,
    ) {
        let answer = |_: &_| Ok(pollster::block_on(dialog).map(|file| file.path().to_owned()));
        self.dialog.get_or_insert_with(|| Job::spawn(wake, answer));
    }

    /// The field, and a button to open its file. Returns the file once the user has settled on one.
    pub fn source(&mut self, ui: &mut Ui, wake: &Wake, about: &str) -> Option<PathBuf> {
        let told = self.show(ui, "File");
        widgets::caption(ui, about);
        let (clicked, path) = (widgets::main_button(ui, "Open it").clicked(), self.path());
        if told == Told::Browse || (clicked && path.as_os_str().is_empty()) {
            self.browse(wake, opening_dialog().pick_file());
            return None;
        }
        (clicked || told != Told::Nothing).then_some(path)
    }

    /// The field, and a button that says `verb`. Returns the folder once the user has settled on one.
    pub fn folder(&mut self, ui: &mut Ui, wake: &Wake, verb: &str) -> Option<PathBuf> {
        let told = self.show(ui, "Folder");
        let (clicked, path) = (widgets::main_button(ui, verb).clicked(), self.path());
        if told == Told::Browse || (clicked && path.as_os_str().is_empty()) {
            self.browse(wake, AsyncFileDialog::new().pick_folder());
            return None;
        }
        (clicked || told != Told::Nothing).then_some(path)
    }

    /// The field, and a button that says `verb`. Once the user has settled on a file, returns it
    /// and whether they have agreed to replace it. A bare name gets the first of the `extensions`.
    pub fn destination(
        &mut self,
        ui: &mut Ui,
        wake: &Wake,
        verb: &str,
        extensions: &[&str],
    ) -> Option<(PathBuf, bool)> {
        let told = self.show(ui, "File");
        let mut path = self.path();
        if path
            .extension()
            .is_none_or(|own| !extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
        {
            path.add_extension(extensions[0]);
        }
        let path = std::path::absolute(&path).unwrap_or(path);
        if told == Told::Browse {
            let dialog = AsyncFileDialog::new().add_filter(extensions.join(", "), extensions);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let dialog = path.parent().into_iter().fold(dialog, AsyncFileDialog::set_directory);
            self.browse(wake, dialog.set_file_name(name).save_file());
        }
        if self.in_the_way.as_ref() == Some(&path) {
            widgets::fault(ui, Some(&format!("{} already exists", path.display())));
            return ui.button("Replace it").clicked().then_some((path, true));
        }
        widgets::caption(ui, path.display().to_string());
        let confirmed = widgets::main_button(ui, verb).clicked() || told == Told::Enter;
        if confirmed && path.is_file() {
            self.in_the_way = Some(path);
            return None;
        }
        confirmed.then_some((path, false))
    }

    /// Closes the panel, or shows why not.
    pub fn conclude(&mut self, outcome: Result<()>, session: &mut Session) {
        match outcome {
            Ok(()) => {
                _ = session.panel.take_if(|panel| ![Panel::Entries, Panel::GoTo].contains(panel))
            }
            Err(error) => self.fault = Some(error.to_string()),
        }
    }

    fn path(&self) -> PathBuf {
        let typed = Path::new(self.text.trim());
        let at_home = typed.strip_prefix("~").ok().zip(std::env::home_dir());
        self.picked
            .clone()
            .unwrap_or_else(|| at_home.map_or(typed.into(), |(rest, home)| home.join(rest)))
    }
}

fn opening_dialog() -> AsyncFileDialog {
    // macOS joins all filters into one list of extensions, in which `*` stands only for itself.
    if cfg!(target_os = "macos") {
        return AsyncFileDialog::new();
    }
    let extensions = [LOCATION_EXTENSIONS, PALETTE_EXTENSIONS].concat();
    let dialog = AsyncFileDialog::new().add_filter("Locations and palettes", &extensions);
    dialog.add_filter("All files", &["*"])
}
