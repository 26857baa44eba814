//! The export dialog's page for a zoom video.

use super::path_field::PathField;
use super::widgets::{self, choice, form, row};
use crate::explorer::session::Session;
use crate::export::Video;
use crate::export::video::{Container, Dive};
use crate::view::{Frame, Size};
use egui::{DragValue, Ui};

pub struct Form {
    /// `None` follows the depth.
    seconds: Option<f64>,
    fps: f64,
    turn: f64,
    samples: u32,
    file: PathField,
}

impl Default for Form {
    fn default() -> Self {
        let (fps, samples) = (Video::USUAL_FPS, Video::USUAL_SAMPLES);
        Self { seconds: None, fps, turn: 0.0, samples, file: PathField::default() }
    }
}

impl Form {
    pub fn prepare(&mut self) {
        self.file.suggest("hadal", Container::EXTENSIONS[0]);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, size: Size) {
        let usual = Dive::usual_seconds(&Frame { view: session.view().clone(), size });
        let mut seconds = self.seconds.unwrap_or(usual);
        form(ui, "video", |ui| {
            let length = number(&mut seconds, " s").range(0.1..=f64::from(Video::MAX_FRAMES));
            if row(ui, "Length", |ui| ui.add(length)).changed() {
                self.seconds = Some(seconds);
            }
            choice(ui, "Frame rate", &mut self.fps, [24.0, 25.0, 30.0, 50.0, 60.0], |fps| {
                format!("{fps} a second")
            });
            let turn = number(&mut self.turn, "°").range(-Video::MAX_TURN..=Video::MAX_TURN);
            row(ui, "Rotation", |ui| ui.add(turn));
            choice(ui, "Samples", &mut self.samples, [1, 4, 9, 16], |it| format!("{it} a pixel"));
        });
        widgets::caption(
            ui,
            "From the whole set down to this view. A .png name numbers the frames",
        );
        ui.separator();
        if let Some((output, overwrite)) =
            self.file.destination(ui, &session.wake, "Start export", &Container::EXTENSIONS)
        {
            let Self { seconds, fps, turn, samples, .. } = *self;
            let (choices, usual) = (session.choices, Video::new(session.location(), size, output));
            let video = Video { seconds, fps, turn, samples, choices, overwrite, ..usual };
            self.file.conclude(session.export_video(video), session);
        }
    }
}

fn number<'a>(value: &'a mut f64, unit: &str) -> DragValue<'a> {
    DragValue::new(value).suffix(unit.to_owned()).max_decimals(1).update_while_editing(false)
}
