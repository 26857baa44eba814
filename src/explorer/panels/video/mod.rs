//! The export panel's page for a zoom video.

mod draft;
mod waypoints;

use super::path_field::PathField;
use super::widgets::{self, choice, form, row};
use crate::error::Result;
use crate::explorer::jobs::Job;
use crate::explorer::session::Session;
use crate::explorer::wording::{capitalised, magnitude};
use crate::export::Video;
use crate::export::video::{Audio, Codec, Container, Pace, Timeline};
use crate::files::write_atomically;
use crate::library::find_look;
use crate::view::{Size, View};
use clap::ValueEnum;
use draft::Draft;
use egui::{DragValue, Ui, vec2};

const DRAFT_HEIGHT: f32 = 170.0;

pub struct Form {
    /// Its location, size and output follow the window.
    video: Video,
    draft: Draft,
    /// In seconds.
    playhead: f64,
    is_playing: bool,
    hearing: Option<Job<Audio>>,
    file: PathField,
    sound_file: PathField,
    timeline_file: PathField,
    saved_timeline: PathField,
}

impl Default for Form {
    fn default() -> Self {
        let video =
            Video::new(View::home().into(), Size { width: 1, height: 1 }, Default::default());
        let [file, sound_file, timeline_file, saved_timeline] = Default::default();
        let (draft, playhead, is_playing, hearing) = Default::default();
        Self {
            video,
            draft,
            playhead,
            is_playing,
            hearing,
            file,
            sound_file,
            timeline_file,
            saved_timeline,
        }
    }
}

impl Form {
    pub fn prepare(&mut self) {
        self.file.suggest("hadal", Container::EXTENSIONS[0]);
        self.saved_timeline.suggest("timeline", "toml");
    }

    /// For while it is out of sight.
    pub fn rest(&mut self) {
        self.is_playing = false;
        self.draft.stop();
    }

    /// The draft, and the means to move through it.
    pub fn player(&mut self, ui: &mut Ui, session: &Session, size: Size) {
        if session.navigator.is_still() {
            (self.video.location, self.video.size) = (session.location(), size);
        }
        let (length, seen) = (self.video.length(), self.draft.view_at(self.playhead));
        if self.is_playing && seen.is_some() {
            self.playhead += f64::from(ui.input(|input| input.stable_dt));
            self.is_playing = self.playhead < length;
            ui.ctx().request_repaint();
        }
        self.playhead = self.playhead.min(length);
        self.draft.show(&self.video, self.playhead, session, ui.ctx());

        let (room, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), DRAFT_HEIGHT), egui::Sense::hover());
        let shape = vec2(size.width as f32, size.height as f32);
        let rect =
            egui::Rect::from_center_size(room.center(), shape * (room.size() / shape).min_elem());
        widgets::picture(ui, rect, self.draft.texture.clone());
        ui.horizontal(|ui| {
            let verb = if self.is_playing { "Pause" } else { "Play" };
            if ui
                .add(
                    egui::Button::new(verb).min_size(vec2(widgets::button_width(ui, "Pause"), 0.0)),
                )
                .clicked()
            {
                self.is_playing ^= true;
                self.playhead %= length;
            }
            ui.spacing_mut().slider_width = (ui.available_width() - 92.0).max(40.0);
            let slider = egui::Slider::new(&mut self.playhead, 0.0..=length).show_value(false);
            widgets::named(ui.add(slider.smart_aim(false)), "Playhead");
            let time = number(&mut self.playhead, " s").speed(0.05).fixed_decimals(2);
            widgets::named(ui.add(time.range(0.0..=length)), "Time");
        });
        match (self.draft.view_at(self.playhead), self.draft.progress()) {
            (Some((view, is_shown)), _) => {
                let wait = if is_shown || self.is_playing { "Draft at" } else { "Drafting" };
                widgets::caption(ui, format!("{wait} zoom {}", magnitude(view.zoom.to_wide())));
            }
            (_, Some(progress)) => {
                widgets::caption(
                    ui,
                    format!("Preparing: {} {:.0}%", progress.stage, 100.0 * progress.fraction),
                );
                ui.ctx().request_repaint_after_secs(0.2);
            }
            _ => widgets::fault(ui, self.draft.fault.as_deref()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, size: Size) {
        form(ui, "video", |ui| self.main_rows(ui));
        let view = self.draft.view_at(self.playhead).map(|it| it.0);
        waypoints::show(ui, &mut self.video, &mut self.playhead, view.as_ref());
        let adds =
            ui.add_enabled(view.is_some(), egui::Button::new("Add a waypoint here")).clicked();
        if let Some(view) = view.filter(|_| adds) {
            waypoints::add(&mut self.video, self.playhead, view);
            self.is_playing = false;
        }
        ui.collapsing("Motion and encoding", |ui| form(ui, "more", |ui| self.other_rows(ui)));
        self.files(ui, session);
        ui.separator();
        widgets::caption(ui, "A .png name numbers the frames");
        if let Some((output, overwrite)) =
            self.file.destination(ui, &session.wake, "Start export", &Container::EXTENSIONS)
        {
            let (location, choices) = (session.location(), session.choices);
            let video = Video { location, size, choices, output, overwrite, ..self.video.clone() };
            self.file.conclude(session.export_video(video), session);
        }
    }

    fn main_rows(&mut self, ui: &mut Ui) {
        let (mut seconds, video) = (self.video.length(), &mut self.video);
        row(ui, "Length", |ui| {
            let length = number(&mut seconds, " s").range(0.1..=f64::from(Video::MAX_FRAMES));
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
        let (video, turns) = (&mut self.video, -Video::MAX_CYCLE..=Video::MAX_CYCLE);
        let direction = &mut video.direction;
        let turn = number(&mut direction.turn, "°").range(-Video::MAX_TURN..=Video::MAX_TURN);
        row(ui, "Rotation", |ui| ui.add(turn));
        row(ui, "Hold", |ui| {
            ui.add(number(&mut direction.hold, " s").speed(0.1).range(0.0..=3600.0))
        });
        let cycle = number(&mut direction.cycle, " turns a second").speed(0.005).max_decimals(3);
        row(ui, "Cycle", |ui| ui.add(cycle.range(turns)));
        choice(ui, "Motion blur", &mut direction.shutter, [0.0, 0.25, 0.5, 1.0], |share| {
            if *share == 0.0 { "None".into() } else { format!("{}° shutter", 360.0 * share) }
        });
        choice(ui, "Samples", &mut video.samples, [1, 4, 9, 16], |it| format!("{it} a pixel"));
        let codecs = std::iter::once(None).chain(Codec::value_variants().iter().copied().map(Some));
        choice(ui, "Codec", &mut video.codec, codecs, |codec| {
            codec.map_or("The file's usual".into(), |it| capitalised(&it.to_string()))
        });
        choice(ui, "Bit depth", &mut video.ten_bits, [false, true], |&is_ten| {
            if is_ten { "10 bits" } else { "8 bits" }.into()
        });
    }

    fn files(&mut self, ui: &mut Ui, session: &mut Session) {
        let (wake, fault) =
            (&session.wake, |outcome: Result<()>| outcome.err().map(|it| it.to_string()));
        if let Some(heard) = self.hearing.as_ref().and_then(Job::outcome) {
            let heard = heard.map(|audio| self.video.audio = Some(audio));
            (self.hearing, self.sound_file.fault) = (None, fault(heard));
        }
        ui.collapsing("Sound", |ui| match &self.video.audio {
            Some(Audio { seconds, .. }) => {
                widgets::caption(ui, format!("{seconds:.1} s of sound. The draft is silent"));
                let removes = ui.button("Remove the sound").clicked();
                self.video.audio.take_if(|_| removes);
            }
            None => {
                if let Some(path) =
                    self.sound_file.source(ui, wake, "Its length becomes the video's")
                {
                    self.hearing = Some(Job::spawn(wake, move |_| Audio::open(&path)));
                }
            }
        });
        let (location, timeline) = (&self.video.location.view, &mut self.video.direction.timeline);
        ui.collapsing("Open a timeline", |ui| {
            if let Some(path) = self.timeline_file.source(ui, wake, "It replaces the waypoints") {
                let read = Timeline::read(&path, location, &find_look);
                self.timeline_file.fault = fault(read.map(|it| *timeline = it));
            }
        });
        if !timeline.waypoints.is_empty() {
            ui.collapsing("Save the timeline", |ui| {
                if let Some((path, overwrite)) =
                    self.saved_timeline.destination(ui, wake, "Save it", &["toml"])
                {
                    match write_atomically(&path, timeline.to_toml().as_bytes(), overwrite) {
                        Ok(()) => session.notices.say(format!("Saved {}", path.display())),
                        failed => self.saved_timeline.fault = fault(failed),
                    }
                }
            });
        }
    }
}

fn number<'a>(value: &'a mut f64, unit: &str) -> DragValue<'a> {
    DragValue::new(value).suffix(unit.to_owned()).max_decimals(1).update_while_editing(false)
}
