//! The choice of engine, device and iteration limit.

use super::widgets::{self, choice, form, row};
use crate::engine::MAX_ITERATIONS;
use crate::explorer::session::Session;
use crate::explorer::wording::count;
use crate::formats::parse_iterations;
use clap::ValueEnum;
use egui::Ui;

pub fn show(ui: &mut Ui, session: &mut Session) {
    form(ui, "rendering", |ui| {
        value_choice(ui, "Engine", &mut session.choices.engine);
        value_choice(ui, "Device", &mut session.choices.device);
        iterations(ui, session);
    });
    ui.checkbox(&mut session.antialias, "Antialias while idle");
    ui.checkbox(&mut session.choices.no_f64, "No f64 in shaders");
    let meaning = session.choices.engine.to_possible_value();
    widgets::caption(
        ui,
        meaning.and_then(|it| it.get_help().map(ToString::to_string)).unwrap_or_default(),
    );
    if let Ok(gpu) = session.hardware.gpu() {
        widgets::caption(ui, format!("Graphics adapter: {}", gpu.name()));
    }
}

/// Offers the values of a command-line flag, under the same names.
fn value_choice<T: ValueEnum + PartialEq>(ui: &mut Ui, label: &str, value: &mut T) {
    let name =
        |value: &T| value.to_possible_value().map(|it| it.get_name().into()).unwrap_or_default();
    choice(ui, label, value, T::value_variants().iter().cloned(), name);
}

fn iterations(ui: &mut Ui, session: &mut Session) {
    let before = session.iterations().unwrap_or(1000);
    let (mut limit, mut automatic) = (before, session.navigator.stop().iterations.is_none());
    let mut toggled = false;
    row(ui, "Iterations", |ui| {
        let number = egui::DragValue::new(&mut limit)
            .range(1..=MAX_ITERATIONS)
            .speed(before as f64 / 100.0)
            .update_while_editing(false)
            .custom_formatter(|limit, _| count(limit as u64))
            .custom_parser(|text| Some(parse_iterations(&text.replace(',', "")).ok()? as f64));
        let number = ui.add(number);
        toggled = ui.checkbox(&mut automatic, "Automatic").changed();
        number
    });
    if toggled || limit != before {
        session.navigator.limit_iterations((!(toggled && automatic)).then_some(limit));
    }
}
