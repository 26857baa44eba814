//! The choice of engine, device and iteration limit.

use super::widgets::{self, choice, form, row};
use crate::engine::MAX_ITERATIONS;
use crate::explorer::actions::Action;
use crate::explorer::session::Session;
use crate::explorer::wording::count;
use crate::formats::parse_iterations;
use clap::ValueEnum;
use egui::Ui;

pub fn show(ui: &mut Ui, session: &Session) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut choices = session.drawing().choices();
    form(ui, "rendering", |ui| {
        value_choice(
            ui,
            "Engine",
            &mut choices.engine,
            "The arithmetic; auto takes the fastest that is accurate",
        );
        value_choice(ui, "Device", &mut choices.device, "Where to iterate; auto takes the faster");
        actions.extend(iterations(ui, session));
    });
    let mut antialias = session.drawing().antialias();
    if ui
        .checkbox(&mut antialias, "Antialias while idle")
        .on_hover_text("Smooth the picture once it has rested")
        .changed()
    {
        actions.push(Action::SetAntialias(antialias));
    }
    ui.checkbox(&mut choices.no_f64, "No f64 in shaders")
        .on_hover_text("Use pairs of f32, which some adapters run faster");
    if choices != session.drawing().choices() {
        actions.push(Action::SetChoices(choices));
    }
    let meaning = choices.engine.to_possible_value();
    widgets::caption(
        ui,
        meaning.and_then(|value| value.get_help().map(ToString::to_string)).unwrap_or_default(),
    );
    if let Ok(gpu) = session.workers().hardware.gpu() {
        widgets::caption(ui, format!("Graphics adapter: {}", gpu.name()));
    }
    actions
}

/// Offers the values of a command-line flag, under the same names.
fn value_choice<T: ValueEnum + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, tip: &str) {
    let name = |value: &T| {
        value.to_possible_value().map(|flag| flag.get_name().into()).unwrap_or_default()
    };
    choice(ui, label, value, T::value_variants().iter().cloned(), name).on_hover_text(tip);
}

fn iterations(ui: &mut Ui, session: &Session) -> Option<Action> {
    let before = session.iterations().unwrap_or(1000);
    let mut limit = before;
    let mut is_automatic = session.fixed_limit().is_none();
    let mut is_toggled = false;
    row(ui, "Iterations", |ui| {
        let number = egui::DragValue::new(&mut limit)
            .range(1..=MAX_ITERATIONS)
            .speed(before as f64 / 100.0)
            .update_while_editing(false)
            .custom_formatter(|limit, _| count(limit as u64))
            .custom_parser(|text| Some(parse_iterations(&text.replace(',', "")).ok()? as f64));
        let number = ui.add(number).on_hover_text("The most iterations that a pixel may take");
        is_toggled = ui
            .checkbox(&mut is_automatic, "Automatic")
            .on_hover_text("Let the limit follow the view")
            .changed();
        number
    });
    let fixed = (!(is_toggled && is_automatic)).then_some(limit);
    (is_toggled || limit != before).then_some(Action::LimitIterations(fixed))
}
