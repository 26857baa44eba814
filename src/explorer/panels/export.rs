//! The export dialog, with its preview of the framing.

use super::path_field::{Destination, PathField};
use super::widgets::{self, choice, form};
use crate::explorer::actions::{Action, Submission};
use crate::explorer::exports::Export;
use crate::explorer::keys::Command;
use crate::explorer::navigation::Place;
use crate::explorer::session::Session;
use crate::explorer::settings::ExportSettings;
use crate::explorer::theme;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::magnitude;
use crate::export::print::{PAPERS, Unit};
use crate::export::{FileKind, Still};
use crate::formats::{Dpi, Samples};
use crate::render::verify::DEFAULT_BUDGET;
use crate::view::{Rect, Size};
use egui::{Color32, DragValue, Painter, Ui, Vec2, vec2};

const PREVIEW_HEIGHT: f32 = 150.0;
const TEST_CROP_SIDE: u32 = 1024;
const SCREENS: [(&str, u32, u32); 4] =
    [("Full HD", 1920, 1080), ("4K", 3840, 2160), ("8K", 7680, 4320), ("Square", 4096, 4096)];
const SAMPLES: [Samples; 6] = [
    Samples::Auto,
    Samples::ONE,
    Samples::Fixed(4),
    Samples::Fixed(9),
    Samples::Fixed(16),
    Samples::Fixed(64),
];

pub struct ExportPanel {
    wants_crop: bool,
    /// The test crop's middle, in shares of the picture's width and height.
    crop_at: Vec2,
    file: PathField,
}

impl Default for ExportPanel {
    fn default() -> Self {
        Self { wants_crop: false, crop_at: Vec2::splat(0.5), file: PathField::default() }
    }
}

impl ExportPanel {
    pub fn prepare(&mut self, session: &Session) {
        session.settings().export.folder.iter().for_each(|folder| self.file.start_in(folder));
        self.file.suggest("hadal", "png");
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: &Painter,
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Vec<Action> {
        self.show_framing(picture, session);
        let mut edited = session.settings().clone();
        self.preview(ui, session, thumbnails);
        let mut submissions = Vec::from_iter(self.still_form(ui, session, &mut edited.export));
        ui.separator();
        submissions.extend(
            widgets::button(ui, "Make a video…", "Direct a zoom to this place, in the studio")
                .then_some(Command::Studio.into()),
        );
        Action::settings_change(session.settings(), edited).into_iter().chain(submissions).collect()
    }

    fn still_form(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        choices: &mut ExportSettings,
    ) -> Option<Action> {
        form(ui, "export", |ui| {
            let mut size = choices.size();
            let dpi = choices.dpi.unwrap_or(Dpi::USUAL);
            if size_rows(ui, &mut size, session.layout().size, Some(dpi)) {
                choices.dpi = Some(dpi);
            }
            print_rows(ui, &mut size, choices);
            choices.set_size(size);
            choice(ui, "Samples", &mut choices.samples, SAMPLES, |samples| match samples {
                Samples::Auto => "Auto".into(),
                Samples::Fixed(count) => format!("{count} a pixel"),
            })
            .on_hover_text("More are smoother and slower; Auto spends them where they show");
            choice(ui, "Bit depth", &mut choices.sixteen_bits, [false, true], |&is_deep| {
                if is_deep { "16 bits" } else { "8 bits" }.into()
            })
            .on_hover_text("16 bits leave room for editing the colours later");
        });
        ui.checkbox(&mut choices.verify, "Verify its pixels")
            .on_hover_text("Check a spread of them against direct iteration");
        self.crop_rows(ui);
        ui.separator();
        widgets::caption(ui, "End the name in .png, .jpg, .tif, .exr or .npy");
        let Destination { path, replace } =
            self.file.destination(ui, session, "Start export", &FileKind::EXTENSIONS)?;
        let size = choices.size();
        let still = Still {
            crop: self.crop(size),
            samples: choices.samples,
            bit_depth: choices.bit_depth(),
            dpi: choices.dpi,
            choices: session.drawing().choices(),
            verify: choices.verify.then_some(DEFAULT_BUDGET),
            overwrite: replace,
            ..Still::new(session.location_for(size), size, path)
        };
        Some(self.file.submit(Submission::Export(Export::Still(Box::new(still)))))
    }

    fn crop_rows(&mut self, ui: &mut Ui) {
        ui.checkbox(&mut self.wants_crop, "Only a test crop, at full resolution")
            .on_hover_text("Try a part of a large picture first");
        if !self.wants_crop {
            return;
        }
        ui.horizontal(|ui| {
            for (axis, name) in ["Across", "Down"].into_iter().enumerate() {
                let label = ui.weak(name);
                let mut percent = 100.0 * self.crop_at[axis];
                let number = DragValue::new(&mut percent).range(0.0..=100.0).suffix("%");
                if ui
                    .add(number.max_decimals(1))
                    .labelled_by(label.id)
                    .on_hover_text("Where the crop's middle lies")
                    .changed()
                {
                    self.crop_at[axis] = percent / 100.0;
                }
            }
            widgets::caption(ui, "or click the preview");
        });
    }

    fn crop(&self, size: Size) -> Option<Rect> {
        let [(x, width), (y, height)] =
            [(size.width, self.crop_at.x), (size.height, self.crop_at.y)].map(|(whole, share)| {
                let side = whole.min(TEST_CROP_SIDE);
                let middle = (share * whole as f32).round();
                ((middle as u32).saturating_sub(side / 2).min(whole - side), side)
            });
        self.wants_crop.then_some(Rect { x, y, width, height })
    }

    /// Outlines the test crop. `whole` is where the export lies on the screen.
    fn outline_crop(&self, painter: &Painter, whole: egui::Rect, size: Size) {
        let Some(Rect { x, y, width, height }) = self.crop(size) else { return };
        let scaled =
            |x: u32, y: u32| vec2(x as f32, y as f32) * whole.height() / size.height as f32;
        let rect = egui::Rect::from_min_size(whole.min + scaled(x, y), scaled(width, height));
        for stroke in theme::OUTLINE {
            painter.rect_stroke(rect, 0.0, stroke, egui::StrokeKind::Middle);
        }
    }

    /// An export has the picture's height in the plane, and whatever width its shape gives it.
    fn show_framing(&self, picture: &Painter, session: &Session) {
        let choices = &session.settings().export;
        let size = choices.size();
        let seen = session.layout().picture;
        let [from, to] = [-1.0, 1.0].map(|sign| {
            session.layout().position(Place { right: sign * f64::from(aspect(size)), up: -sign })
        });
        for side in [seen.with_max_x(from.x), seen.with_min_x(to.x)] {
            picture.rect_filled(side, 0, Color32::from_black_alpha(190));
        }
        self.outline_crop(picture, egui::Rect::from_min_max(from, to), size);
    }

    fn preview(&mut self, ui: &mut Ui, session: &Session, thumbnails: &mut Thumbnails) {
        let size = session.settings().export.size();
        let room = vec2(ui.available_width(), PREVIEW_HEIGHT);
        let (room, response) = ui.allocate_exact_size(room, egui::Sense::CLICK | egui::Sense::DRAG);
        let role = egui::accesskit::Role::Image;
        response.widget_info(|| egui::WidgetInfo::labeled(role, true, "Preview"));
        let response = response.on_hover_text("How the export will be framed");
        let height = room.height().min(room.width() / aspect(size));
        let rect = egui::Rect::from_center_size(room.center(), vec2(height * aspect(size), height));
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| self.wants_crop) {
            self.crop_at = ((pointer - rect.min) / rect.size()).max(Vec2::ZERO).min(Vec2::ONE);
        }
        let [width, height] =
            [rect.width(), rect.height()].map(|side| (side * 1.5).max(1.0) as u32);
        let is_still = session.navigator().is_still();
        let texture =
            is_still.then(|| thumbnails.get(&session.location_for(size), Size { width, height }));
        widgets::picture(ui, rect, texture.flatten());
        self.outline_crop(ui.painter(), rect, size);
        let megapixels = size.pixels() as f64 / 1e6;
        let zoom = magnitude(session.view().zoom.to_float_exp());
        ui.vertical_centered(|ui| {
            widgets::caption(ui, format!("{megapixels:.1} megapixels at zoom {zoom}"))
        });
    }
}

fn aspect(size: Size) -> f32 {
    size.width as f32 / size.height as f32
}

/// With a `dpi`, papers are offered too. Returns whether one was chosen.
pub fn size_rows(ui: &mut Ui, size: &mut Size, window: Size, dpi: Option<Dpi>) -> bool {
    let screens = SCREENS.map(|(name, width, height)| (name, Size { width, height }));
    let papers = PAPERS.iter().filter_map(|&(name, paper)| Some((name, paper.pixels(dpi?).ok()?)));
    let presets = screens.into_iter().chain([("This window", window)]).chain(papers.clone());
    // A preset turns the same way as the size that it replaces.
    let turned = |Size { width, height }| Size { width: height, height: width };
    let is_portrait = size.width < size.height;
    let name = |size: &Size| {
        let preset = presets.clone().find(|&(_, own)| [own, turned(own)].contains(size));
        preset.map_or("Custom", |(name, _)| name)
    };
    let turn =
        |(_, own): (&str, Size)| if is_portrait && own != window { turned(own) } else { own };
    let before = *size;
    choice(ui, "Size", size, presets.clone().map(turn), |size| name(size).into())
        .on_hover_text("Usual screens and papers");
    let is_paper = *size != before && papers.map(turn).any(|paper| paper == *size);
    ui.weak("Pixels");
    ui.horizontal(|ui| {
        sides(ui, size, ["Width", "Height"], 1.0);
        if ui.button("Swap").on_hover_text("Between landscape and portrait").clicked() {
            *size = turned(*size);
        }
    });
    ui.end_row();
    is_paper
}

fn print_rows(ui: &mut Ui, size: &mut Size, choices: &mut ExportSettings) {
    let mut is_for_print = choices.dpi.is_some();
    let mut dots = choices.dpi.unwrap_or(Dpi::USUAL).get();
    ui.checkbox(&mut is_for_print, "For print")
        .on_hover_text("Give the size on paper, and record the resolution in the file");
    let number = DragValue::new(&mut dots).range(Dpi::RANGE).max_decimals(1).suffix(" dpi");
    widgets::named(
        ui.add_enabled(is_for_print, number.update_while_editing(false)),
        "Dots to the inch",
    )
    .on_hover_text("The resolution in print");
    ui.end_row();
    let dpi = Dpi::try_from(dots).ok().filter(|_| is_for_print);
    // When the resolution changes, the size on paper stays.
    if let Some((old, new)) = std::mem::replace(&mut choices.dpi, dpi).zip(dpi) {
        for side in [&mut size.width, &mut size.height] {
            *side = whole_pixels(f64::from(*side) * new.get() / old.get());
        }
    }
    if let Some(dpi) = dpi {
        ui.weak("On paper");
        let names = ["Width on paper", "Height on paper"];
        ui.horizontal(|ui| sides(ui, size, names, choices.unit.dots(dpi)));
        ui.end_row();
        choice(ui, "Unit", &mut choices.unit, Unit::ALL, |unit| unit.symbol().into())
            .on_hover_text("For the size on paper");
    }
}

/// The fields for the width and the height, in units of so many `pixels`.
fn sides(ui: &mut Ui, size: &mut Size, names: [&str; 2], pixels: f64) {
    let edit = |ui: &mut Ui, side: &mut u32, name| {
        let mut length = f64::from(*side) / pixels;
        let decimals = if pixels == 1.0 { 0 } else { 2 };
        let number = DragValue::new(&mut length).speed(4.0 / pixels).max_decimals(decimals);
        if widgets::named(ui.add(number.update_while_editing(false)), name)
            .on_hover_text(name)
            .changed()
        {
            *side = whole_pixels(length * pixels);
        }
    };
    edit(ui, &mut size.width, names[0]);
    ui.weak("×");
    edit(ui, &mut size.height, names[1]);
}

fn whole_pixels(length: f64) -> u32 {
    (length.round() as u32).clamp(1, Size::MAX_SIDE)
}
