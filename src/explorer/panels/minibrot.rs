//! What the finder has found, and how far to go towards it.

use super::overlay::cross_hairs;
use super::widgets::{self, form, row};
use crate::explorer::keys::Action;
use crate::explorer::session::Session;
use crate::explorer::wording::{count, magnitude};
use crate::orbit::minibrot::DOUBLING;
use egui::{Button, Key, Slider, Ui, vec2};
use indicatif::HumanDuration;

const WAYS: [(f64, &str); 3] = [
    (DOUBLING, "Halfway: the shape doubled"),
    (0.75, "Three quarters: fourfold"),
    (1.0, "All the way"),
];

pub fn show(ui: &mut Ui, picture: &egui::Painter, session: &mut Session) {
    let Some(mut found) = session.jobs.found.take() else { return };
    let nucleus = session.layout.position(found.place_in(&session.screen().view));
    if session.layout.picture.contains(nucleus) {
        cross_hairs(picture, nucleus);
    }
    let (root, from, mut is_sliding) = (found.root, &found.disc.view, false);
    let zoom = |fraction| magnitude(root.zoom(from, fraction));
    form(ui, "minibrot", |ui| {
        row(ui, "Period", |ui| ui.label(count(root.period)));
        row(ui, "Size", |ui| ui.label(magnitude(root.size)));
        let slider = Slider::new(&mut found.fraction, 0.0..=1.0).max_decimals(6);
        is_sliding = row(ui, "Fraction", |ui| ui.add(slider)).has_focus();
        row(ui, "Destination", |ui| ui.label(format!("zoom {}", zoom(found.fraction))));
        let limit = session.navigator.stop().iterations;
        let limit = limit.map(|now| count(root.iterations(found.fraction, now)));
        row(ui, "Iterations", |ui| ui.label(limit.unwrap_or("automatic".into())));
        let time = match found.pace.estimate(found.fraction) {
            time if time.as_secs() == 0 => "under a second".into(),
            time => format!("about {}", HumanDuration(time)),
        };
        row(ui, "Time", |ui| ui.label(time)).on_hover_text("Until the picture can begin");
    });
    let is_free = is_sliding || ui.memory(|memory| memory.focused().is_none());
    let entered = is_free && ui.input(|input| input.key_pressed(Key::Enter));
    let goes = widgets::main_button(ui, "Go that far").clicked() || entered;
    let mut chosen = goes.then_some(found.fraction);
    ui.separator();
    for (fraction, text) in WAYS {
        let button = Button::new(text).shortcut_text(zoom(fraction));
        let button = ui.add(button.min_size(vec2(ui.available_width(), 28.0)));
        chosen = chosen.or(widgets::named(button, text).clicked().then_some(fraction));
    }
    let halfway = session.key(Action::Morph);
    widgets::caption(ui, format!("Enter goes as far as the fraction · {halfway} goes halfway"));
    session.jobs.found = Some(found.clone());
    if let Some(fraction) = chosen {
        session.approach(found, fraction);
    }
}
