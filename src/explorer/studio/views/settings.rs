//! The settings of the whole video: its picture and motion, and its encoding.

use super::choice;
use crate::explorer::panels::export::size_rows;
use crate::explorer::panels::widgets::{form, quantity, row};
use crate::explorer::session::Session;
use crate::explorer::studio::edit::Edit;
use crate::explorer::studio::state::State;
use crate::explorer::wording::capitalised;
use crate::export::Video;
use crate::export::video::{Codec, Container, Encoder, Pace, Preset, Project};
use clap::ValueEnum;
use egui::{DragValue, Ui};

const RATES: [f64; 8] = [23.976, 24.0, 25.0, 29.97, 30.0, 50.0, 59.94, 60.0];

pub fn video(ui: &mut Ui, state: &State, session: &Session) -> Vec<Edit> {
    let mut project = state.project().clone();
    let mut seconds = state.script.length();
    let Video { size, fps, direction, .. } = &mut project.video;
    form(ui, "video", |ui| {
        let before = *size;
        size_rows(ui, size, session.layout().size, None);
        if *size != before {
            // Encoders take no odd side.
            size.width = size.width.next_multiple_of(2);
            size.height = size.height.next_multiple_of(2);
        }
        let length =
            quantity(&mut seconds, " s").speed(0.1).range(0.1..=f64::from(Video::MAX_FRAMES));
        row(ui, "Length", |ui| ui.add(length.clamp_existing_to_range(false)))
            .on_hover_text("The whole video's. A waypoint at the end moves with it");
        choice(ui, ("Frame rate", "Frames in a second"), fps, RATES, |fps| {
            format!("{fps} a second")
        });
        let about =
            ("Pace", "How the time is shared among the depths, until a waypoint has a zoom");
        choice(ui, about, &mut direction.pace, [Pace::Landmarks, Pace::Even], |pace| {
            if *pace == Pace::Even { "Even" } else { "Slow at landmarks" }.into()
        });
        let turn = quantity(&mut direction.turn, "°").range(-Video::MAX_TURN..=Video::MAX_TURN);
        row(ui, "Turn", |ui| ui.add(turn))
            .on_hover_text("How far the picture turns on the way down");
        let hold = quantity(&mut direction.hold, " s").speed(0.1).range(0.0..=3600.0);
        row(ui, "Final rest", |ui| ui.add(hold))
            .on_hover_text("How long the camera rests at the end");
        let cycle = quantity(&mut direction.cycle, " turns a second").speed(0.005).max_decimals(3);
        row(ui, "Cycle", |ui| ui.add(cycle.range(-Video::MAX_CYCLE..=Video::MAX_CYCLE)))
            .on_hover_text("Turns the palette all the while");
        let about = ("Motion blur", "Only the export has it, and not the preview");
        choice(ui, about, &mut direction.shutter, [0.0, 0.25, 0.5, 1.0], |share| {
            if *share == 0.0 { "None".into() } else { format!("{}° shutter", 360.0 * share) }
        });
    });
    let length = (seconds != state.script.length()).then_some(Edit::SetLength(seconds));
    Vec::from_iter(replacement(project, state).or(length))
}

pub fn encoding(ui: &mut Ui, state: &State) -> Option<Edit> {
    let mut project = state.project().clone();
    let video = &mut project.video;
    let own_ending = video.output.extension().unwrap_or_default();
    let mut ending =
        Container::EXTENSIONS.into_iter().find(|known| own_ending == *known).unwrap_or_default();
    let codecs = Container::of_path(&video.output).map_or(&[][..], Container::codecs);
    form(ui, "encoding", |ui| {
        let about = ("Samples", "More are smoother, and take longer");
        choice(ui, about, &mut video.samples, [1, 4, 9, 16], |samples| {
            format!("{samples} a pixel")
        });
        choice(ui, ("Format", "The kind of file"), &mut ending, Container::EXTENSIONS, |&ending| {
            if ending == "png" { "Numbered PNGs".into() } else { ending.to_uppercase() }
        });
        let Some(&usual) = codecs.first() else { return };
        let mut codec = video.codec.unwrap_or(usual);
        choice(
            ui,
            ("Codec", "H.264 plays everywhere"),
            &mut codec,
            codecs.iter().copied(),
            name_of,
        );
        video.codec = video.codec.map(|_| codec).or((codec != usual).then_some(codec));
        let about = ("Bit depth", "Ten bits keep gradients smooth, and fewer players take them");
        choice(ui, about, &mut video.ten_bits, [false, true], |&is_ten| {
            if is_ten { "10 bits" } else { "8 bits" }.into()
        });
        let crf = DragValue::new(&mut video.crf).range(0..=Video::MAX_CRF).speed(0.1);
        row(ui, "Rate factor", |ui| ui.add(crf))
            .on_hover_text("Lower looks better, and makes a larger file");
        let about = ("Preset", "Slower ones look better for the file's size");
        choice(ui, about, &mut video.preset, Preset::value_variants().iter().copied(), |it| {
            format!("{it:?}")
        });
        let about = ("Encoder", "Hardware is quicker, and makes a larger file");
        choice(ui, about, &mut video.encoder, [Encoder::Software, Encoder::Hardware], |it| {
            capitalised(&it.to_string())
        });
    });
    let output = video.output.with_extension(ending);
    replacement(Project { video: project.video.written_to(output), ..project }, state)
}

fn name_of(codec: &Codec) -> String {
    match codec {
        Codec::H264 => "H.264".into(),
        Codec::Prores => "ProRes".into(),
        other => other.to_string().to_uppercase(),
    }
}

fn replacement(project: Project, state: &State) -> Option<Edit> {
    (project != *state.project()).then(|| Edit::Replace(project.into()))
}
