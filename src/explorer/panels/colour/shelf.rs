//! The looks to choose from, and the library of the user's own looks and palettes.

use super::palettes::Palettes;
use super::previews::{self, Previews};
use crate::colour::{Colouring, looks};
use crate::error::Result;
use crate::explorer::jobs::Job;
use crate::explorer::panels::widgets;
use crate::explorer::session::Session;
use crate::library::{ColourKind, ColourListing, Imported};
use egui::{Ui, vec2};
use std::path::PathBuf;

const KINDS: [ColourKind; 2] = [ColourKind::Look, ColourKind::Palette];
const MIN_PREVIEW_WIDTH: f32 = 96.0;
const CAPTION_HEIGHT: f32 = 18.0;

#[derive(Default)]
pub struct Shelf {
    /// Of each kind. `None` until they are read.
    own: Option<[ColourListing; 2]>,
    pub palettes: Palettes,
    previews: Previews,
    name: String,
    folder: String,
    /// What has been refused once for its name, and may replace that one.
    in_the_way: Option<(ColourKind, String)>,
    import: Option<Job<Option<Imported>>>,
}

impl Shelf {
    /// The library is read again, since another window may have changed it.
    pub fn forget(&mut self) {
        (self.own, self.previews) = Default::default();
    }

    pub fn refresh(&mut self, session: &mut Session) {
        if let Some(outcome) = self.import.as_ref().and_then(Job::outcome) {
            self.import = None;
            self.forget();
            match outcome {
                Ok(Some(imported)) => {
                    imported.failures.first().into_iter().for_each(|it| session.notices.warn(it));
                    session.notices.say(imported.to_string());
                }
                Ok(None) => {}
                Err(error) => session.notices.warn(error),
            }
        }
        if self.own.is_none() {
            let own = KINDS.map(|kind| session.library.colours(kind));
            own.iter().flat_map(|it| it.damaged.first()).for_each(|it| session.notices.warn(it));
            self.palettes = Palettes::new(&own[1].saved);
            self.own = Some(own);
        }
    }

    pub fn looks(&mut self, ui: &mut Ui, session: &Session, chosen: &mut Colouring) {
        widgets::fault(ui, self.previews.follow(session));
        let own = self.own.iter().flat_map(|[looks, _]| &looks.saved);
        let mut all: Vec<(&str, &Colouring)> = looks::all().collect();
        all.extend(own.map(|it| (it.name.as_str(), &it.colouring)));
        let (gap, room) = (ui.spacing().item_spacing.x, ui.available_width());
        let in_a_row = ((room + gap) / (MIN_PREVIEW_WIDTH + gap)).floor().max(1.0);
        let width = (room + gap) / in_a_row - gap - 1.0;
        let height = width * previews::SIZE.height as f32 / previews::SIZE.width as f32;
        for row in all.chunks(in_a_row as usize) {
            ui.horizontal(|ui| {
                for &(name, look) in row {
                    let button = egui::Button::selectable(look == chosen, "");
                    let button = ui.add_sized(vec2(width, height + CAPTION_HEIGHT), button);
                    let (place, caption) =
                        button.rect.shrink(2.0).split_top_bottom_at_y(button.rect.top() + height);
                    if ui.is_rect_visible(place) {
                        widgets::picture(
                            ui,
                            place,
                            self.previews.get(ui.ctx(), session, (name, look)),
                        );
                        let (font, middle) =
                            (egui::FontId::proportional(12.0), egui::Align2::CENTER_CENTER);
                        ui.painter_at(caption).text(
                            caption.center(),
                            middle,
                            name,
                            font,
                            ui.visuals().text_color(),
                        );
                    }
                    if button.gained_focus() {
                        button.scroll_to_me(None);
                    }
                    if widgets::named(button, name).clicked() {
                        *chosen = look.clone();
                    }
                }
            });
        }
    }

    /// `layer` is the one whose palette is kept.
    pub fn library(&mut self, ui: &mut Ui, session: &mut Session, layer: usize) {
        let mut outcome = None;
        widgets::field(ui, "Name", &mut self.name, "A name for these colours");
        ui.horizontal_wrapped(|ui| {
            for kind in KINDS {
                let is_known = self.in_the_way == Some((kind, self.name.clone()));
                let verb = if is_known { "Replace" } else { "Keep" };
                if ui.button(format!("{verb} the {}", kind.noun())).clicked() {
                    outcome = Some(self.keep(session, kind, layer, is_known));
                }
            }
        });
        ui.separator();
        let field =
            widgets::field(ui, "Folder", &mut self.folder, "A folder of .kfp, .map and .ugr files");
        let button = ui.add_enabled(self.import.is_none(), egui::Button::new("Import a folder…"));
        if button.clicked() || widgets::entered(&field) {
            self.start_import(session);
        }
        ui.separator();
        for (kind, listing) in KINDS.into_iter().zip(self.own.iter().flatten()) {
            for saved in &listing.saved {
                ui.horizontal(|ui| {
                    let button = ui.button("Delete");
                    if widgets::named(button, &format!("Delete {}", saved.name)).clicked() {
                        // The colours are shown, so that a slip can be mended by keeping them again.
                        session.set_colouring(saved.colouring.clone());
                        self.name.clone_from(&saved.name);
                        let deleted = session.library.delete_colours(saved);
                        outcome = Some(
                            deleted
                                .map(|()| format!("Deleted {}; Keep brings it back", saved.name)),
                        );
                    }
                    ui.weak(kind.noun());
                    ui.add(egui::Label::new(&saved.name).truncate());
                });
            }
        }
        if let Some(outcome) = outcome {
            self.forget();
            match outcome {
                Ok(done) => session.notices.say(done),
                Err(error) => session.notices.warn(error),
            }
        }
    }

    fn keep(
        &mut self,
        session: &Session,
        kind: ColourKind,
        layer: usize,
        replace: bool,
    ) -> Result<String> {
        let mut colouring = session.colouring();
        if let Some(layer) = colouring.layers.get(layer).filter(|_| kind == ColourKind::Palette) {
            colouring = Colouring::flat(layer.palette.clone());
        }
        let saved = session.library.save_colours(kind, &self.name, &colouring, replace);
        let is_taken = saved.is_err() && session.library.colours(kind).find(&self.name).is_some();
        self.in_the_way = is_taken.then(|| (kind, self.name.clone()));
        saved.map(|()| format!("Kept the {} {}", kind.noun(), self.name.trim()))
    }

    /// With no folder typed, the system's dialog asks for one.
    fn start_import(&mut self, session: &Session) {
        let typed = Some(self.folder.trim()).filter(|it| !it.is_empty()).map(PathBuf::from);
        let dialog = typed.is_none().then(|| rfd::AsyncFileDialog::new().pick_folder());
        let library = session.library.clone();
        self.import = Some(Job::spawn(&session.wake, move |_| {
            let picked = dialog.and_then(pollster::block_on).map(|it| it.path().to_owned());
            typed.or(picked).map(|folder| library.import_colours(&folder)).transpose()
        }));
    }
}
