//! The export dialog, with its preview of the framing.

use super::files::PathField;
use super::widgets::{self, choice, form};
use super::{theme, video};
use crate::explorer::session::Session;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::magnitude;
use crate::export::{BitDepth, Still};
use crate::render::verify::DEFAULT_BUDGET;
use crate::view::{Rect, Size};
use egui::{Color32, DragValue, Ui, vec2};

const PREVIEW_HEIGHT: f32 = 150.0;
const TEST_CROP_SIDE: u32 = 1024;
const PRESETS: [(&str, u32, u32); 6] = [
    ("Full HD", 1920, 1080),
    ("4K", 3840, 2160),
    ("8K", 7680, 4320),
    ("Square", 4096, 4096),
    ("A2 at 300 dpi", 7016, 4961),
    ("A2 upright", 4961, 7016),
];

pub struct Form {
    size: Size,
    samples: u32,
    bit_depth: BitDepth,
    test_crop: bool,
    verify: bool,
    file: PathField,
    wants_video: bool,
    video: video::Form,
}

impl Default for Form {
    fn default() -> Self {
        Self {
            size: Size { width: 1920, height: 1080 },
            samples: 4,
            bit_depth: BitDepth::Eight,
            test_crop: false,
            verify: false,
            file: PathField::default(),
            wants_video: false,
            video: video::Form::default(),
        }
    }
}

impl Form {
    pub fn prepare(&mut self) {
        self.file.suggest("hadal", "png");
        self.video.prepare();
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: &egui::Painter,
        session: &mut Session,
        thumbnails: &mut Thumbnails,
    ) {
        self.show_framing(picture);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.wants_video, false, "Picture");
            ui.selectable_value(&mut self.wants_video, true, "Video");
        });
        self.preview(ui, session, thumbnails);
        form(ui, "size", |ui| self.size_rows(ui, session.size));
        if self.wants_video {
            return self.video.show(ui, session, self.size);
        }
        form(ui, "export", |ui| {
            choice(ui, "Samples", &mut self.samples, [1, 4, 9, 16, 64], |it| {
                format!("{it} a pixel")
            });
            let depths = [BitDepth::Eight, BitDepth::Sixteen];
            choice(ui, "Bit depth", &mut self.bit_depth, depths, |depth| {
                if *depth == BitDepth::Eight { "8 bits" } else { "16 bits" }.into()
            });
        });
        ui.checkbox(&mut self.test_crop, "Only a test crop from the middle");
        ui.checkbox(&mut self.verify, "Verify its pixels");
        ui.separator();
        let extensions = ["png", "exr", "npy"];
        if let Some((output, overwrite)) =
            self.file.destination(ui, &session.wake, "Start export", &extensions)
        {
            let still = Still {
                crop: self.test_crop.then(|| self.middle()),
                samples: self.samples,
                bit_depth: self.bit_depth,
                choices: session.choices,
                verify: self.verify.then_some(DEFAULT_BUDGET),
                overwrite,
                ..Still::new(session.location(), self.size, output)
            };
            self.file.conclude(session.export(still), session);
        }
    }

    fn size_rows(&mut self, ui: &mut Ui, window: Size) {
        let presets = PRESETS.map(|(name, width, height)| (name, Size { width, height }));
        let presets: Vec<_> = presets.into_iter().chain([("This window", window)]).collect();
        choice(ui, "Size", &mut self.size, presets.iter().map(|(_, size)| *size), |size| {
            presets
                .iter()
                .find(|(_, preset)| preset == size)
                .map_or("Custom", |(name, _)| name)
                .into()
        });
        ui.label("");
        ui.horizontal(|ui| {
            let side = |ui: &mut Ui, side, name| {
                let number = DragValue::new::<u32>(side).range(1..=Size::MAX_SIDE).speed(4);
                widgets::named(ui.add(number.update_while_editing(false)), name);
            };
            side(ui, &mut self.size.width, "Width");
            ui.weak("×");
            side(ui, &mut self.size.height, "Height");
        });
        ui.end_row();
    }

    fn aspect(&self) -> f32 {
        self.size.width as f32 / self.size.height as f32
    }

    fn middle(&self) -> Rect {
        let [width, height] =
            [self.size.width, self.size.height].map(|side| side.min(TEST_CROP_SIDE));
        Rect { x: (self.size.width - width) / 2, y: (self.size.height - height) / 2, width, height }
    }

    /// An export has the window's height in the plane, and whatever width its shape gives it.
    fn show_framing(&self, picture: &egui::Painter) {
        let screen = picture.ctx().viewport_rect();
        let margin = (screen.width() - screen.height() * self.aspect()).max(0.0) / 2.0;
        for side in
            [screen.with_max_x(screen.left() + margin), screen.with_min_x(screen.right() - margin)]
        {
            picture.rect_filled(side, 0, Color32::from_black_alpha(190));
        }
        if self.test_crop && !self.wants_video {
            let (crop, scale) = (self.middle(), screen.height() / self.size.height as f32);
            let size = vec2(crop.width as f32, crop.height as f32) * scale;
            let rect = egui::Rect::from_center_size(screen.center(), size);
            for stroke in theme::OUTLINE {
                picture.rect_stroke(rect, 0.0, stroke, egui::StrokeKind::Middle);
            }
        }
    }

    fn preview(&self, ui: &mut Ui, session: &Session, thumbnails: &mut Thumbnails) {
        let (room, _) = ui
            .allocate_exact_size(vec2(ui.available_width(), PREVIEW_HEIGHT), egui::Sense::hover());
        let height = room.height().min(room.width() / self.aspect());
        let rect =
            egui::Rect::from_center_size(room.center(), vec2(height * self.aspect(), height));
        let [width, height] =
            [rect.width(), rect.height()].map(|side| (side * 1.5).max(1.0) as u32);
        let still = session.navigator.is_still();
        let texture = still.then(|| thumbnails.get(&session.location(), Size { width, height }));
        widgets::picture(ui, rect, texture.flatten());
        let megapixels = self.size.pixels() as f64 / 1e6;
        let zoom = magnitude(session.view().zoom.to_wide());
        ui.vertical_centered(|ui| {
            widgets::caption(ui, format!("{megapixels:.1} megapixels at zoom {zoom}"))
        });
    }
}
