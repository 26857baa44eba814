//! A file's name, typed or picked in the system's dialog.

use super::widgets::{self, FirstFocus};
use crate::error::Result;
use crate::explorer::actions::{Action, Submission};
use crate::explorer::session::Session;
use crate::explorer::workers::Worker;
use crate::formats::{LOCATION_EXTENSIONS, PALETTE_EXTENSIONS};
use crate::user_folder::output_folder;
use egui::Ui;
use rfd::{AsyncFileDialog, FileHandle};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct PathField {
    text: String,
    /// The dialog's answer, which text may not be able to spell.
    picked: Option<PathBuf>,
    /// The folder that a relative path starts from.
    base: OnceCell<PathBuf>,
    dialog: FileDialog,
    /// An existing file that the user is being asked about.
    in_the_way: Option<PathBuf>,
    /// Whether the last frame made a submission with this field's path.
    has_submitted: bool,
    fault: Option<String>,
    focus: FirstFocus,
}

/// A file to write, and whether the user has agreed to replace it.
pub struct Destination {
    pub path: PathBuf,
    pub replace: bool,
}

/// The system's dialog, which is waited for in the background.
#[derive(Default)]
pub struct FileDialog {
    job: Option<Worker<Option<PathBuf>>>,
    /// Whether the last one gave no path.
    was_unanswered: bool,
}

/// What a [`PathField`] has been told to do.
#[derive(PartialEq)]
enum Told {
    Nothing,
    Browse,
    Enter,
    Picked,
}

impl FileDialog {
    pub fn is_open(&self) -> bool {
        self.job.is_some()
    }

    pub fn open(
        &mut self,
        session: &Session,
        dialog: impl Future<Output = Option<FileHandle>> + Send + 'static,
    ) {
        let answer = || pollster::block_on(dialog).map(|file| file.path().to_owned());
        self.was_unanswered = false;
        self.job.get_or_insert_with(|| session.workers().spawn(|_, _| Ok(answer())));
    }

    /// The path that the user has just picked.
    pub fn answer(&mut self) -> Option<PathBuf> {
        let outcome = self.job.as_ref()?.outcome()?;
        let path = outcome.ok().flatten();
        *self = Self { job: None, was_unanswered: path.is_none() };
        path
    }

    /// A Linux desktop may have no dialog to show, and rfd then answers as if the user had cancelled.
    pub fn explain_silence(&self, ui: &mut Ui) {
        if self.was_unanswered && cfg!(all(unix, not(target_vendor = "apple"))) {
            let text = "Nothing was chosen. If no dialog opened, type the path, or install \
                        xdg-desktop-portal or zenity.";
            widgets::fault(ui, Some(text));
        }
    }
}

impl PathField {
    /// Suggests a name that is free, in the folder that this field last named.
    pub fn suggest(&mut self, stem: &str, extension: &str) {
        let folder = self.path().parent().map_or_else(output_folder, Path::to_owned);
        let mut paths = (1..).map(|number| folder.join(format!("{stem}-{number}.{extension}")));
        let text = paths.find(|path| !path.exists()).unwrap_or_default().display().to_string();
        *self = Self { text, ..Self::default() };
    }

    /// Sets the folder in which the next name will be suggested, unless this field has named a
    /// folder of its own.
    pub fn start_in(&mut self, folder: &Path) {
        if self.text.is_empty() && folder.is_dir() {
            self.text = folder.join("name").display().to_string();
        }
    }

    /// The action for a submission. If that is refused, the field shows why.
    pub fn submit(&mut self, submission: Submission) -> Action {
        self.has_submitted = true;
        submission.into()
    }

    /// Shows the error of something that the panel itself has done with the path, if there is one.
    pub fn conclude(&mut self, outcome: Result<()>) {
        self.fault = outcome.err().map(|error| error.to_string());
    }

    fn show(&mut self, ui: &mut Ui, session: &Session, label: &str) -> Told {
        if std::mem::take(&mut self.has_submitted) {
            self.fault = session.workspace().refusal().map(String::from);
        }
        let mut told = Told::Nothing;
        if let Some(path) = self.dialog.answer() {
            self.text = path.display().to_string();
            self.picked = Some(path);
            told = Told::Picked;
        }
        ui.horizontal(|ui| {
            let browse = widgets::button_width(ui, "Browse…") + ui.spacing().item_spacing.x;
            let room = egui::vec2((ui.available_width() - browse).max(0.0), 26.0);
            let field =
                ui.allocate_ui(room, |ui| widgets::field(ui, label, &mut self.text, label)).inner;
            let field = field.on_hover_text("Type a path; ~ stands for your home folder");
            self.focus.give(&field);
            if field.changed() {
                self.picked = None;
                self.in_the_way = None;
                self.fault = None;
            }
            if widgets::entered(&field) {
                told = if self.text.trim().is_empty() { Told::Browse } else { Told::Enter };
            }
            if widgets::button_if(
                ui,
                !self.dialog.is_open(),
                "Browse…",
                "Choose in the system's dialog",
            ) {
                told = Told::Browse;
            }
        });
        widgets::fault(ui, self.fault.as_deref());
        self.dialog.explain_silence(ui);
        told
    }

    /// The field, and a button to open its file. Returns the file once the user has settled on one.
    pub fn source(&mut self, ui: &mut Ui, session: &Session, about: &str) -> Option<PathBuf> {
        let told = self.show(ui, session, "File");
        widgets::caption(ui, about);
        let clicked =
            widgets::main_button(ui, "Open it").on_hover_text("Read the file (Enter)").clicked();
        let path = self.path();
        if told == Told::Browse || (clicked && path.as_os_str().is_empty()) {
            self.dialog.open(session, opening_dialog().pick_file());
            return None;
        }
        (clicked || told != Told::Nothing).then_some(path)
    }

    /// The field, and a button that says `verb`. Returns the folder once the user has settled on
    /// one.
    pub fn folder(&mut self, ui: &mut Ui, session: &Session, verb: &str) -> Option<PathBuf> {
        let told = self.show(ui, session, "Folder");
        let clicked =
            widgets::main_button(ui, verb).on_hover_text("Use this folder (Enter)").clicked();
        let path = self.path();
        if told == Told::Browse || (clicked && path.as_os_str().is_empty()) {
            self.dialog.open(session, AsyncFileDialog::new().pick_folder());
            return None;
        }
        (clicked || told != Told::Nothing).then_some(path)
    }

    /// The field, and a button that says `verb`. Returns the file once the user has settled on
    /// one. A bare name gets the first of the `extensions`.
    pub fn destination(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        verb: &str,
        extensions: &[&str],
    ) -> Option<Destination> {
        let told = self.show(ui, session, "File");
        let mut path = self.path();
        let own = path.extension().unwrap_or_default();
        if !extensions.iter().any(|known| own.eq_ignore_ascii_case(known)) {
            path.add_extension(extensions[0]);
        }
        let path = std::path::absolute(&path).unwrap_or(path);
        if told == Told::Browse {
            let dialog = AsyncFileDialog::new().add_filter(extensions.join(", "), extensions);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let dialog = path.parent().into_iter().fold(dialog, AsyncFileDialog::set_directory);
            self.dialog.open(session, dialog.set_file_name(name).save_file());
        }
        if self.in_the_way.as_ref() == Some(&path) {
            widgets::fault(ui, Some(&format!("{} already exists", path.display())));
            return widgets::button(ui, "Replace it", "The file that is there now will be lost")
                .then_some(Destination { path, replace: true });
        }
        if path != Path::new(&self.text) {
            widgets::caption(ui, path.display().to_string());
        }
        let is_confirmed =
            widgets::main_button(ui, verb).on_hover_text("Write this file (Enter)").clicked()
                || told == Told::Enter;
        if is_confirmed && path.is_file() {
            self.in_the_way = Some(path);
            return None;
        }
        is_confirmed.then_some(Destination { path, replace: false })
    }

    fn path(&self) -> PathBuf {
        let typed = Path::new(self.text.trim());
        let at_home = typed.strip_prefix("~").ok().zip(std::env::home_dir());
        match (&self.picked, at_home) {
            (Some(picked), _) => picked.clone(),
            (_, Some((rest, home))) => home.join(rest),
            _ if typed.as_os_str().is_empty() => PathBuf::new(),
            _ => self.base.get_or_init(output_folder).join(typed),
        }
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
