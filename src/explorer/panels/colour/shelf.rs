//! The Library tab: the user's own looks and palettes.

use crate::colour::Colouring;
use crate::explorer::actions::{Action, LibraryAction};
use crate::explorer::keys::Command;
use crate::explorer::panels::path_field::FileDialog;
use crate::explorer::panels::widgets;
use crate::explorer::session::Session;
use crate::library::ColourKind;
use egui::{Button, Ui};

const KINDS: [ColourKind; 2] = [ColourKind::Look, ColourKind::Palette];

#[derive(Default)]
pub struct Shelf {
    name: String,
    folder: String,
    dialog: FileDialog,
}

impl Shelf {
    /// `layer` is the one whose palette would be kept.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, layer: usize) -> Vec<Action> {
        let mut actions = Vec::new();
        widgets::field(ui, "Name", &mut self.name, "A name for these colours")
            .on_hover_text("The name to keep them under");
        ui.horizontal_wrapped(|ui| {
            actions
                .extend(KINDS.into_iter().filter_map(|kind| self.keep(ui, session, kind, layer)));
        });
        ui.separator();
        actions.extend(self.import(ui, session));
        ui.separator();
        if let Some(name) = session.library().last_changed()
            && ui
                .add(Button::new(format!("Undo the change to “{name}”")).truncate())
                .on_hover_text("Bring back what it replaced or deleted")
                .clicked()
        {
            actions.push(Command::UndoLibraryChange.into());
        }
        for kind in KINDS {
            for saved in session.library().colours().of_kind(kind) {
                ui.horizontal(|ui| {
                    let button = ui.button("Delete");
                    if widgets::named(button, &format!("Delete {}", saved.name))
                        .on_hover_text("That can be undone")
                        .clicked()
                    {
                        actions.push(LibraryAction::DeleteColours(Box::new(saved.clone())).into());
                    }
                    ui.weak(kind.noun());
                    ui.add(egui::Label::new(&saved.name).truncate());
                });
            }
        }
        actions
    }

    /// The button that keeps the present colours, or says that it would replace others.
    fn keep(
        &self,
        ui: &mut Ui,
        session: &Session,
        kind: ColourKind,
        layer: usize,
    ) -> Option<Action> {
        let wanted = self.name.trim().to_lowercase();
        let known = session.library().colours().of_kind(kind);
        let replace = known.iter().any(|saved| saved.name.to_lowercase() == wanted);
        let verb = if replace { "Replace" } else { "Keep" };
        widgets::button(
            ui,
            &format!("{verb} the {}", kind.noun()),
            "In your library, under the name above",
        )
        .then(|| {
            let mut colouring = session.colouring();
            if let Some(layer) = colouring.layers.get(layer).filter(|_| kind == ColourKind::Palette)
            {
                colouring = Colouring::flat(layer.palette.clone());
            }
            let colouring = Box::new(colouring);
            LibraryAction::KeepColours { kind, name: self.name.clone(), colouring, replace }.into()
        })
    }

    /// With no folder typed, the system's dialog asks for one.
    fn import(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let mut folder = self.dialog.answer();
        let hint = "A folder of .kfp, .map and .ugr files";
        let field = widgets::field(ui, "Folder", &mut self.folder, hint)
            .on_hover_text("Leave it empty to browse for one");
        let is_free = !self.dialog.is_open() && !session.library().is_importing_colours();
        let is_clicked = widgets::button_if(
            ui,
            is_free,
            "Import a folder…",
            "Add all its palettes to your library",
        );
        self.dialog.explain_silence(ui);
        if is_free && (is_clicked || widgets::entered(&field)) {
            match self.folder.trim() {
                "" => self.dialog.open(session, rfd::AsyncFileDialog::new().pick_folder()),
                typed => folder = Some(typed.into()),
            }
        }
        Some(LibraryAction::ImportColours(folder?).into())
    }
}
