//! The export panel's page for a zoom video.

mod preview;
mod waypoints;

use super::panels::path_field::{Destination, PathField};
use super::panels::widgets::{self, choice, form, quantity, row};
use crate::explorer::actions::{Action, Submission};
use crate::explorer::exports::Export;
use crate::explorer::session::Session;
use crate::explorer::wording::{capitalised, magnitude};
use crate::explorer::workers::Worker;
use crate::export::Video;
use crate::export::video::{Audio, Codec, Container, Pace, Timeline};
use crate::library::find_look;
use crate::view::{Size, View};
use clap::ValueEnum;
use egui::{Ui, vec2};
use preview::VideoPreview;

const DRAFT_HEIGHT: f32 = 170.0;

pub struct VideoPage {
    /// Its location, size and output follow the window.
    video: Video,
    preview: VideoPreview,
    /// In seconds.
    playhead: f64,
    is_playing: bool,
    hearing: Option<Worker<Audio>>,
    file: PathField,
    sound_file: PathField,
    timeline_file: PathField,
    saved_timeline: PathField,
}

impl Default for VideoPage {
    fn default() -> Self {
        let video =
            Video::new(View::home().into(), Size { width: 1, height: 1 }, Default::default());
        Self {
            video,
            preview: VideoPreview::default(),
            playhead: 0.0,
            is_playing: false,
            hearing: None,
            file: PathField::default(),
            sound_file: PathField::default(),
            timeline_file: PathField::default(),
            saved_timeline: PathField::default(),
        }
    }
}

impl VideoPage {
    pub fn prepare(&mut self) {
        self.file.suggest("hadal", Container::EXTENSIONS[0]);
        self.saved_timeline.suggest("timeline", "toml");
    }

    /// Stops the work on the draft, while the page is out of sight.
    pub fn rest(&mut self) {
        self.is_playing = false;
        self.preview.stop();
    }

    /// Shows the draft, and the means to move through it.
    pub fn player(&mut self, ui: &mut Ui, session: &Session, size: Size) {
        if session.navigator().is_still() {
            self.video.location = session.location();
            self.video.size = size;
        }
        let length = self.video.length();
        let seen = self.preview.view_at(self.playhead);
        if self.is_playing && seen.is_some() {
            self.playhead += f64::from(ui.input(|input| input.stable_dt));
            self.is_playing = self.playhead < length;
            ui.ctx().request_repaint();
        }
        self.playhead = self.playhead.min(length);
        self.preview.show(&self.video, self.playhead, session, ui.ctx());

        let (room, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), DRAFT_HEIGHT), egui::Sense::hover());
        let shape = vec2(size.width as f32, size.height as f32);
        let rect =
            egui::Rect::from_center_size(room.center(), shape * (room.size() / shape).min_elem());
        widgets::picture(ui, rect, self.preview.texture());
        ui.horizontal(|ui| {
            let verb = if self.is_playing { "Pause" } else { "Play" };
            let width = widgets::button_width(ui, "Pause");
            if ui.add(egui::Button::new(verb).min_size(vec2(width, 0.0))).clicked() {
                self.is_playing ^= true;
                self.playhead %= length;
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 92.0).max(40.0);
            let slider = egui::Slider::new(&mut self.playhead, 0.0..=length).show_value(false);
            widgets::named(ui.add(slider.smart_aim(false)), "Playhead");
            let time = quantity(&mut self.playhead, " s").speed(0.05).fixed_decimals(2);
            widgets::named(ui.add(time.range(0.0..=length)), "Time");
        });
        match (self.preview.view_at(self.playhead), self.preview.progress()) {
            (Some((view, is_shown)), _) => {
                let wait = if is_shown || self.is_playing { "Draft at" } else { "Drafting" };
                widgets::caption(
                    ui,
                    format!("{wait} zoom {}", magnitude(view.zoom.to_float_exp())),
                );
            }
            (_, Some(progress)) => {
                widgets::caption(
                    ui,
                    format!("Preparing: {} {:.0}%", progress.stage, 100.0 * progress.fraction),
                );
                ui.ctx().request_repaint_after_secs(0.2);
            }
            _ => widgets::fault(ui, self.preview.fault()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, size: Size) -> Vec<Action> {
        form(ui, "video", |ui| self.main_rows(ui));
        let view = self.preview.view_at(self.playhead).map(|(view, _)| view);
        waypoints::show(ui, &mut self.video, &mut self.playhead, view.as_ref());
        let adds =
            ui.add_enabled(view.is_some(), egui::Button::new("Add a waypoint here")).clicked();
        if let Some(view) = view.filter(|_| adds) {
            waypoints::add(&mut self.video, self.playhead, view);
            self.is_playing = false;
        }
        ui.collapsing("Motion and encoding", |ui| form(ui, "more", |ui| self.other_rows(ui)));
        self.sound(ui, session);
        let mut actions = Vec::from_iter(self.timeline_files(ui, session));
        ui.separator();
        widgets::caption(ui, "A .png name numbers the frames");
        let destination =
            self.file.destination(ui, session, "Start export", &Container::EXTENSIONS);
        if let Some(Destination { path, replace }) = destination {
            let video = Video {
                location: session.location(),
                size,
                choices: session.drawing().choices(),
                output: path,
                overwrite: replace,
                ..self.video.clone()
            };
            actions.push(self.file.submit(Submission::Export(Export::Video(Box::new(video)))));
        }
        actions
    }

    fn main_rows(&mut self, ui: &mut Ui) {
        let mut seconds = self.video.length();
        let video = &mut self.video;
        row(ui, "Length", |ui| {
            let length = quantity(&mut seconds, " s").range(0.1..=f64::from(Video::MAX_FRAMES));
            let response = ui.add(length.clamp_existing_to_range(false));
            if response.changed() {
                video.seconds = Some(seconds);
            }
            if video.seconds.is_some() && ui.button("Automatic").clicked() {
                video.seconds = None;
            }
            response
        });
        choice(ui, "Frame rate", &mut video.fps, [24.0, 25.0, 30.0, 50.0, 60.0], |fps| {
            format!("{fps} a second")
        });
        choice(ui, "Pace", &mut video.direction.pace, [Pace::Landmarks, Pace::Even], |pace| {
            if *pace == Pace::Even { "Even" } else { "Slow at landmarks" }.into()
        });
    }

    fn other_rows(&mut self, ui: &mut Ui) {
        let video = &mut self.video;
        let turns = -Video::MAX_CYCLE..=Video::MAX_CYCLE;
        let direction = &mut video.direction;
        let turn = quantity(&mut direction.turn, "°").range(-Video::MAX_TURN..=Video::MAX_TURN);
        row(ui, "Rotation", |ui| ui.add(turn));
        row(ui, "Hold", |ui| {
            ui.add(quantity(&mut direction.hold, " s").speed(0.1).range(0.0..=3600.0))
        });
        let cycle = quantity(&mut direction.cycle, " turns a second").speed(0.005).max_decimals(3);
        row(ui, "Cycle", |ui| ui.add(cycle.range(turns)));
        choice(ui, "Motion blur", &mut direction.shutter, [0.0, 0.25, 0.5, 1.0], |share| {
            if *share == 0.0 { "None".into() } else { format!("{}° shutter", 360.0 * share) }
        });
        choice(ui, "Samples", &mut video.samples, [1, 4, 9, 16], |samples| {
            format!("{samples} a pixel")
        });
        let codecs = std::iter::once(None).chain(Codec::value_variants().iter().copied().map(Some));
        choice(ui, "Codec", &mut video.codec, codecs, |codec| {
            codec.map_or("The file's usual".into(), |codec| capitalised(&codec.to_string()))
        });
        choice(ui, "Bit depth", &mut video.ten_bits, [false, true], |&is_ten| {
            if is_ten { "10 bits" } else { "8 bits" }.into()
        });
    }

    fn sound(&mut self, ui: &mut Ui, session: &Session) {
        if let Some(heard) = self.hearing.as_ref().and_then(Worker::outcome) {
            self.hearing = None;
            self.sound_file.conclude(heard.map(|audio| self.video.audio = Some(audio)));
        }
        ui.collapsing("Sound", |ui| {
            if let Some(Audio { seconds, .. }) = &self.video.audio {
                widgets::caption(ui, format!("{seconds:.1} s of sound. The draft is silent"));
                let removes = ui.button("Remove the sound").clicked();
                self.video.audio.take_if(|_| removes);
            } else if let Some(path) =
                self.sound_file.source(ui, session, "Its length becomes the video's")
            {
                self.hearing = Some(session.workers().spawn(move |_, _| Audio::open(&path)));
            }
        });
    }

    fn timeline_files(&mut self, ui: &mut Ui, session: &Session) -> Option<Action> {
        let timeline = &mut self.video.direction.timeline;
        ui.collapsing("Open a timeline", |ui| {
            if let Some(path) = self.timeline_file.source(ui, session, "It replaces the waypoints")
            {
                let read = Timeline::read(&path, &self.video.location.view, &find_look);
                self.timeline_file.conclude(read.map(|read| *timeline = read));
            }
        });
        if timeline.waypoints.is_empty() {
            return None;
        }
        let save = |ui: &mut Ui| self.saved_timeline.destination(ui, session, "Save it", &["toml"]);
        let Destination { path, replace } =
            ui.collapsing("Save the timeline", save).body_returned??;
        let text = timeline.to_toml();
        Some(self.saved_timeline.submit(Submission::SaveText { path, text, replace }))
    }
}
