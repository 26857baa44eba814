//! The stack of layers, and the settings of the chosen one.

use super::controls::{button_if, number, optional, pick, slide, tick, word};
use super::gradient_editor::GradientEditor;
use super::palettes::Palettes;
use crate::colour::{Channel, Colouring, Curve, Layer, LogMap, LogMapCurve, Mode, Signal};
use crate::colour::{Palette, Transfer, Wave};
use crate::explorer::panels::widgets::form;
use egui::Ui;
use std::mem::discriminant;

const CHANNELS: [Channel; 3] = [Channel::Hue, Channel::Saturation, Channel::Lightness];

#[derive(Default)]
pub struct Layers {
    selected: usize,
    gradient: GradientEditor,
}

impl Layers {
    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn palette(&mut self, ui: &mut Ui, colouring: &mut Colouring, palettes: &mut Palettes) {
        self.list(ui, &colouring.layers);
        let layer = &mut colouring.layers[self.selected];
        ui.separator();
        if layer.signal == Signal::Waves {
            waves(ui, &mut layer.waves);
        } else {
            palettes.show(ui, &mut layer.palette);
            self.gradient.show(ui, layer);
        }
    }

    pub fn settings(&mut self, ui: &mut Ui, colouring: &mut Colouring) {
        self.list(ui, &colouring.layers);
        self.arrange(ui, &mut colouring.layers);
        let layer = &mut colouring.layers[self.selected];
        ui.separator();
        form(ui, "layer", |ui| {
            pick(ui, "Signal", &mut layer.signal, Signal::ALL);
            transfer(ui, "Transfer", layer.signal, &mut layer.transfer);
            slide(ui, "Turns", &mut layer.density, 0.03..=100.0);
            slide(ui, "Start", &mut layer.offset, -1.0..=1.0);
            slide(ui, "Phase", &mut layer.phase, -4.0..=4.0);
            tick(ui, "Repeat", &mut layer.repeat);
            pick(ui, "Mode", &mut layer.mode, Mode::ALL);
            slide(ui, "Opacity", &mut layer.opacity, 0.0..=1.0);
        });
        if layer.signal != Signal::Waves {
            layer.waves.clear();
        } else if layer.waves.is_empty() {
            let wave = |(channel, period)| Wave { channel, period, ..Wave::default() };
            layer.waves.extend(CHANNELS.into_iter().zip([1.0, 0.5, 0.125]).map(wave));
        }
        ui.separator();
        let signal = layer.signal;
        if let Some(mask) = optional(ui, "Mask", &mut layer.mask) {
            if !signal.masks().any(|allowed| allowed == mask.signal) {
                mask.signal = signal.masks().last().unwrap_or_default();
            }
            form(ui, "mask", |ui| {
                pick(ui, "Mask signal", &mut mask.signal, signal.masks());
                transfer(ui, "Mask transfer", mask.signal, &mut mask.transfer);
                slide(ui, "Hidden at", &mut mask.from, 0.0..=1.0);
                slide(ui, "Shown at", &mut mask.to, 0.0..=1.0);
            });
        }
    }

    /// The top layer is listed first.
    fn list(&mut self, ui: &mut Ui, layers: &[Layer]) {
        self.selected = self.selected.min(layers.len() - 1);
        for (index, layer) in layers.iter().enumerate().rev() {
            let signal = word(&layer.signal);
            let mode = word(&layer.mode).to_lowercase();
            let text = format!("{}  {signal}, {mode}, {:.0}%", index + 1, layer.opacity * 100.0);
            let button = egui::Button::selectable(index == self.selected, text).truncate();
            if ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0))).clicked() {
                self.selected = index;
            }
        }
    }

    fn arrange(&mut self, ui: &mut Ui, layers: &mut Vec<Layer>) {
        let at = self.selected;
        let has_room = layers.len() < Colouring::MAX_LAYERS;
        ui.horizontal_wrapped(|ui| {
            let fresh = button_if(ui, has_room, "Add").then(|| Layer {
                signal: Signal::Distance,
                mode: Mode::SoftLight,
                palette: Palette::named("ink").unwrap_or_default(),
                ..Layer::default()
            });
            let copy = button_if(ui, has_room, "Copy").then(|| layers[at].clone());
            if let Some(layer) = fresh.or(copy) {
                self.selected = at + 1;
                layers.insert(at + 1, layer);
            }
            for (text, other) in [("Raise", at + 1), ("Lower", at.wrapping_sub(1))] {
                if button_if(ui, other < layers.len(), text) {
                    self.selected = other;
                    layers.swap(at, other);
                }
            }
            if button_if(ui, layers.len() > 1, "Delete") {
                self.selected = at.saturating_sub(1);
                layers.remove(at);
            }
        });
    }
}

fn transfer(ui: &mut Ui, label: &str, signal: Signal, transfer: &mut Transfer) {
    if !signal.takes(*transfer) {
        *transfer = Transfer::Auto;
    }
    // The present one stands for its kind, so that choosing it again keeps its settings.
    let present = *transfer;
    let is_kind = |other: &Transfer| discriminant(other) == discriminant(&present);
    let others = [Transfer::fixed(Curve::Linear), Transfer::Logmap(LogMap::default())];
    let kinds = Transfer::FITTED.into_iter().chain(others).filter(|kind| signal.takes(*kind));
    pick(ui, label, transfer, kinds.map(|kind| if is_kind(&kind) { present } else { kind }));
    match transfer {
        Transfer::Fixed(fixed) if signal.is_count() => {
            pick(ui, "Curve", &mut fixed.curve, Curve::ALL);
            number(ui, "Shift", &mut fixed.shift, 0.1);
            number(ui, "Least", &mut fixed.least, 0.1);
            tick(ui, "Whole", &mut fixed.whole);
        }
        Transfer::Logmap(logmap) => {
            let curves = [LogMapCurve::Log, LogMapCurve::Old, LogMapCurve::Root];
            pick(ui, "Curve", &mut logmap.curve, curves);
            number(ui, "First count", &mut logmap.start, 1.0);
            number(ui, "Last count", &mut logmap.limit, 10.0);
            tick(ui, "Early", &mut logmap.early);
        }
        _ => {}
    }
}

fn waves(ui: &mut Ui, waves: &mut Vec<Wave>) {
    let mut removed = None;
    let count = waves.len();
    for (index, wave) in waves.iter_mut().enumerate() {
        ui.push_id(index, |ui| {
            form(ui, "wave", |ui| {
                pick(ui, &format!("Wave {}", index + 1), &mut wave.channel, CHANNELS);
                slide(ui, "Period", &mut wave.period, 0.001..=100.0);
                slide(ui, "Middle", &mut wave.middle, 0.0..=1.0);
                slide(ui, "Swing", &mut wave.swing, -1.0..=1.0);
            });
            if button_if(ui, count > 1, &format!("Remove wave {}", index + 1)) {
                removed = Some(index);
            }
        });
    }
    removed.into_iter().for_each(|index| _ = waves.remove(index));
    if button_if(ui, count < Layer::MAX_WAVES, "Add a wave") {
        waves.push(Wave::default());
    }
}
