//! The pages that name a file: the sound, the export, and the project's own.

use super::{clock, settings};
use crate::error::io_error;
use crate::explorer::actions::{Action, Submission};
use crate::explorer::exports::Export;
use crate::explorer::panels::path_field::{Destination, PathField};
use crate::explorer::panels::{queue, widgets};
use crate::explorer::session::Session;
use crate::explorer::studio::edit::{Edit, Page};
use crate::explorer::studio::state::State;
use crate::explorer::studio::storage::known_files;
use crate::explorer::wording::magnitude;
use crate::export::Video;
use crate::export::video::{Container, Project};
use crate::library::find_look;
use egui::Ui;
use std::path::{Path, PathBuf};

const MAX_RECENT: usize = 8;

#[derive(Default)]
pub struct FilePages {
    /// The field of the page that is open.
    field: PathField,
    /// The ending that the export's name was suggested with.
    ending: String,
    /// The projects to offer, each with a line about it.
    recent: Vec<(PathBuf, String)>,
}

impl FilePages {
    /// Fills in a page that has just been opened.
    pub fn prepare(&mut self, state: &State, session: &Session) {
        self.field = PathField::default();
        self.ending.clear();
        if matches!(state.page, Page::Export | Page::SaveAs) {
            session.settings().export.folder.iter().for_each(|folder| self.field.start_in(folder));
        }
        match state.page {
            Page::SaveAs => self.field.suggest("film", "toml"),
            Page::Open => {
                self.recent = known_files(session)
                    .into_iter()
                    .filter_map(described)
                    .take(MAX_RECENT)
                    .collect();
            }
            _ => {}
        }
    }

    pub fn sound(&mut self, ui: &mut Ui, state: &State, session: &Session) -> Vec<Edit> {
        let mut edits = Vec::new();
        if state.is_hearing() {
            ui.weak("Listening…");
        } else if let Some(path) = &state.project().audio {
            ui.label(name_of(path)).on_hover_text(path.display().to_string());
            match &state.sound {
                Some(sound) => {
                    let length = clock(sound.audio.seconds, 1);
                    widgets::caption(
                        ui,
                        format!("{length} long, with {} beats", sound.beats.len()),
                    );
                }
                None => widgets::fault(ui, Some("This file cannot be read")),
            }
            let remove = ui.button("Remove the sound").on_hover_text("The video keeps its length");
            edits.extend(remove.clicked().then_some(Edit::SetSound(None)));
        } else if let Some(path) =
            self.field.source(ui, session, "Or drop it here. The video takes its length")
        {
            edits.extend(self.is_there(&path).then_some(Edit::SetSound(Some(path))));
        }
        edits
    }

    pub fn export(&mut self, ui: &mut Ui, state: &State, session: &Session) -> Vec<Edit> {
        let mut edits = Vec::new();
        if !session.exports().entries().is_empty() {
            for action in queue::show(ui, session) {
                match action {
                    // Here a new export needs only a new name.
                    Action::OpenPanel(_) => self.ending.clear(),
                    action => edits.push(action.into()),
                }
            }
        }
        edits.extend(settings::encoding(ui, state));
        ui.separator();
        let project = state.project();
        let ending = project.video.output.extension().unwrap_or_default().to_string_lossy();
        if self.ending != ending {
            self.ending = ending.to_string();
            self.field.suggest("hadal", &ending);
        }
        if project.audio.is_some() && state.sound.is_none() {
            widgets::fault(ui, Some("The sound has not been read. Wait for it, or remove it"));
            return edits;
        }
        let endings = [&[&*ending], &Container::EXTENSIONS[..]].concat();
        if let Some(Destination { path, replace }) =
            self.field.destination(ui, session, "Start export", &endings)
        {
            let request = project.request(state.script.audio().cloned()).written_to(path);
            let video =
                Video { choices: session.drawing().choices(), overwrite: replace, ..request };
            let mut settings = session.settings().clone();
            settings.export.video_size = video.size;
            edits.extend(Action::settings_change(session.settings(), settings).map(Edit::from));
            edits.push(self.field.submit(Submission::Export(Export::Video(video.into()))).into());
        }
        edits
    }

    pub fn open(&mut self, ui: &mut Ui, session: &Session) -> Vec<Edit> {
        let chosen = self.field.source(ui, session, "A project, a timeline, a sound or a location");
        let chosen = chosen.filter(|path| self.is_there(path));
        let mut edits = Vec::from_iter(chosen.map(Edit::Open));
        if !self.recent.is_empty() {
            ui.separator();
        }
        for (path, about) in &self.recent {
            let button = egui::Button::new(name_of(path))
                .right_text(egui::RichText::new(about).weak())
                .truncate();
            let button = ui
                .add_sized([ui.available_width(), 24.0], button)
                .on_hover_text(path.display().to_string());
            edits.extend(button.clicked().then(|| Edit::Open(path.clone())));
        }
        edits
    }

    /// A name that is mistyped is told of at the field, where it can be mended.
    fn is_there(&mut self, path: &Path) -> bool {
        self.field.conclude(path.metadata().map(drop).map_err(io_error("open", path)));
        path.exists()
    }

    pub fn save_as(&mut self, ui: &mut Ui, session: &Session) -> Option<Edit> {
        widgets::caption(ui, "Your edits are saved there from now on. `hadal video` renders it");
        let Destination { path, replace } =
            self.field.destination(ui, session, "Save it", &["toml"])?;
        Some(Edit::SaveAs { path, replace })
    }
}

/// Gives `None` unless there is a project at `path`.
fn described(path: PathBuf) -> Option<(PathBuf, String)> {
    let Project { video, .. } = Project::read(&path, &find_look).ok()??;
    let zoom = magnitude(video.location.view.zoom.to_float_exp());
    Some((path, format!("{} to {zoom}", clock(video.length(), 0))))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
