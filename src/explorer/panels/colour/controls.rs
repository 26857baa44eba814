//! The rows that the colour panel's forms are made of.

use crate::colour::Srgb;
use crate::explorer::panels::widgets::{self, choice, row};
use crate::explorer::wording::capitalised;
use egui::color_picker::{Alpha, color_picker_color32};
use egui::emath::Numeric;
use egui::{Button, Color32, DragValue, Response, Slider, SliderClamping, TextEdit, Ui, vec2};
use serde::Serialize;
use std::ops::RangeInclusive;

const PICKER_WIDTH: f32 = 170.0;

/// The word that files have for a choice.
pub fn word(choice: &impl Serialize) -> String {
    let word = match toml::Value::try_from(choice) {
        Ok(toml::Value::String(word)) => word,
        Ok(toml::Value::Table(table)) => table.keys().cloned().collect(),
        _ => String::new(),
    };
    capitalised(&word.replace('-', " "))
}

pub fn pick<T: PartialEq + Serialize>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    tip: &str,
) {
    choice(ui, label, value, options, word).on_hover_text(tip);
}

/// Values from a file may lie beyond a slider's ends, and are shown without being changed.
pub fn slide<T: Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    range: RangeInclusive<T>,
    tip: &str,
) {
    let low = range.start().to_f64();
    let high = range.end().to_f64();
    let slider = Slider::new(value, range).logarithmic(low > 0.0 && high >= 16.0 * low);
    row(ui, label, |ui| ui.add(slider.clamping(SliderClamping::Never).update_while_editing(false)))
        .on_hover_text(tip);
}

pub fn number<T: Numeric>(ui: &mut Ui, label: &str, value: &mut T, speed: f64, tip: &str) {
    row(ui, label, |ui| ui.add(DragValue::new(value).speed(speed).update_while_editing(false)))
        .on_hover_text(tip);
}

pub fn tick(ui: &mut Ui, label: &str, value: &mut bool, tip: &str) {
    row(ui, label, |ui| ui.checkbox(value, "")).on_hover_text(tip);
}

/// A box that turns a table of settings on, with its defaults, or off.
pub fn optional<'a, T: Default>(
    ui: &mut Ui,
    label: &str,
    table: &'a mut Option<T>,
    tip: &str,
) -> Option<&'a mut T> {
    let mut is_on = table.is_some();
    if ui.checkbox(&mut is_on, label).on_hover_text(tip).changed() {
        *table = is_on.then(T::default);
    }
    table.as_mut()
}

/// A swatch, and the colour in hexadecimal for the keyboard. The swatch unfolds a picker beneath
/// the row, where it covers nothing.
pub fn colour(ui: &mut Ui, label: &str, colour: &mut Srgb, tip: &str) {
    let id = ui.scope_id().with(("picker", label));
    let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let mut picked = Color32::from_rgb(colour.0[0], colour.0[1], colour.0[2]);
    row(ui, label, |ui| {
        let swatch = Button::new("").fill(picked).stroke((1.0, Color32::GRAY));
        let swatch = ui.add(swatch.min_size(vec2(40.0, 0.0)));
        is_open ^= widgets::named(swatch, &format!("Pick {label}"))
            .on_hover_text("Show or hide a picker")
            .clicked();
        hexadecimal(ui, label, colour)
    })
    .on_hover_text(tip);
    ui.data_mut(|data| data.insert_temp(id, is_open));
    if is_open {
        ui.label("");
        ui.vertical(|ui| {
            ui.spacing_mut().slider_width = PICKER_WIDTH;
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            ui.spacing_mut().button_padding.x = 3.0;
            if color_picker_color32(ui, &mut picked, Alpha::Opaque) {
                colour.0 = [picked.r(), picked.g(), picked.b()];
            }
        });
        ui.end_row();
    }
}

fn hexadecimal(ui: &mut Ui, label: &str, colour: &mut Srgb) -> Response {
    // What is being typed is not yet a colour.
    let id = ui.scope_id().with(label);
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| String::from(*colour));
    let field = ui
        .add(TextEdit::singleline(&mut text).font(egui::TextStyle::Monospace).desired_width(70.0));
    if field.changed() {
        let typed = Srgb::try_from(format!("#{}", text.trim().trim_start_matches('#')));
        *colour = typed.unwrap_or(*colour);
    }
    match field.has_focus() {
        true => ui.data_mut(|data| _ = data.insert_temp(id, text)),
        false => ui.data_mut(|data| data.remove::<String>(id)),
    }
    field
}
