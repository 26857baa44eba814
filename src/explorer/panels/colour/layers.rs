//! The stack of layers, and the settings of the chosen one.

use super::controls::{number, optional, pick, slide, tick, word};
use super::gradient_editor::GradientEditor;
use super::palettes::Palettes;
use super::previews::{Previews, Slot};
use super::spread::Spread;
use crate::colour::{Channel, Colouring, Curve, Layer, LogMap, LogMapCurve, Mode, Signal};
use crate::colour::{Palette, Transfer, Wave};
use crate::explorer::actions::Action;
use crate::explorer::keys::Panel;
use crate::explorer::panels::widgets::{self, button_if, form, row};
use crate::explorer::session::Session;
use egui::{Align, Atom, Button, Layout, Sense, TextEdit, Ui, Vec2, vec2};
use std::mem::discriminant;

const THUMBNAIL: Vec2 = vec2(50.0, 30.0);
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

    pub fn palette(
        &mut self,
        ui: &mut Ui,
        colouring: &mut Colouring,
        palettes: &mut Palettes,
        spread: &Spread,
    ) -> Option<Action> {
        let layer = &mut colouring.layers[self.selected];
        ui.separator();
        if layer.signal == Signal::Waves {
            waves(ui, &mut layer.waves);
            return None;
        }
        palettes.show(ui, &mut layer.palette);
        self.gradient.show(ui, layer, spread);
        // Colours that are loaded go to the first layer.
        let wants_photograph = self.selected == 0
            && widgets::button(ui, "From a photograph…", "Draw a palette from any picture");
        wants_photograph.then_some(Action::OpenPanel(Panel::OpenColours))
    }

    pub fn settings(&mut self, ui: &mut Ui, colouring: &mut Colouring) {
        self.arrange(ui, &mut colouring.layers);
        let layer = &mut colouring.layers[self.selected];
        ui.separator();
        form(ui, "layer", |ui| {
            row(ui, "Name", |ui| {
                ui.add(TextEdit::singleline(&mut layer.name).desired_width(170.0))
            })
            .on_hover_text("What the list calls this layer");
            pick(
                ui,
                "Signal",
                &mut layer.signal,
                Signal::ALL,
                "What this layer reads from each point",
            );
            transfer(
                ui,
                "Transfer",
                layer.signal,
                &mut layer.transfer,
                "How the signal is spread over the palette",
            );
            slide(
                ui,
                "Layer density",
                &mut layer.density,
                0.03..=100.0,
                "How often the palette repeats in this layer",
            );
            slide(ui, "Layer offset", &mut layer.offset, -1.0..=1.0, "Turns this layer's palette");
            slide(
                ui,
                "Phase",
                &mut layer.phase,
                -4.0..=4.0,
                "How much the final angle shifts the palette",
            );
            tick(
                ui,
                "Repeat",
                &mut layer.repeat,
                "Go round the palette, rather than stop at its ends",
            );
            pick(ui, "Mode", &mut layer.mode, Mode::ALL, "How this layer blends with those below");
            slide(ui, "Opacity", &mut layer.opacity, 0.0..=1.0, "How much of this layer shows");
        });
        if layer.signal != Signal::Waves {
            layer.waves.clear();
        } else if layer.waves.is_empty() {
            let wave = |(channel, period)| Wave { channel, period, ..Wave::default() };
            layer.waves.extend(CHANNELS.into_iter().zip([1.0, 0.5, 0.125]).map(wave));
        }
        ui.separator();
        let signal = layer.signal;
        if let Some(mask) =
            optional(ui, "Mask", &mut layer.mask, "Let another signal say where this layer shows")
        {
            if !signal.masks().any(|allowed| allowed == mask.signal) {
                mask.signal = signal.masks().last().unwrap_or_default();
            }
            form(ui, "mask", |ui| {
                pick(ui, "Mask signal", &mut mask.signal, signal.masks(), "What the mask reads");
                transfer(
                    ui,
                    "Mask transfer",
                    mask.signal,
                    &mut mask.transfer,
                    "How that signal is spread from 0 to 1",
                );
                slide(ui, "From", &mut mask.from, 0.0..=1.0, "Where the layer begins to show");
                slide(ui, "To", &mut mask.to, 0.0..=1.0, "Where it shows fully");
            });
        }
    }

    /// The top layer is listed first.
    pub fn list(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        previews: &mut Previews,
        colouring: &mut Colouring,
    ) {
        self.selected = self.selected.min(colouring.layers.len() - 1);
        widgets::fault(ui, previews.follow(session));
        for index in (0..colouring.layers.len()).rev() {
            let thumbnail =
                previews.get(ui.ctx(), session, Slot::Layer(index), &colouring.only_layer(index));
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                let (rect, _) = ui.allocate_exact_size(THUMBNAIL, Sense::hover());
                widgets::picture(ui, rect, thumbnail);
                self.row(ui, index, &mut colouring.layers[index]);
            });
        }
    }

    fn row(&mut self, ui: &mut Ui, index: usize, layer: &mut Layer) {
        let number = index + 1;
        let title = match layer.name.trim() {
            "" => format!("{}, {}", word(&layer.signal), word(&layer.mode).to_lowercase()),
            name => name.to_owned(),
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (verb, is_on, tip) in [
                ("Solo", &mut layer.solo, "Show this layer alone"),
                ("Hide", &mut layer.hidden, "Leave this layer out"),
            ] {
                widgets::named(ui.toggle_value(is_on, verb), &format!("{verb} layer {number}"))
                    .on_hover_text(tip);
            }
            let text = (format!("{number}  {title}"), Atom::grow());
            let button = Button::selectable(index == self.selected, text).truncate();
            if ui
                .add(button.min_size(vec2(ui.available_width(), 0.0)))
                .on_hover_text("Edit this layer")
                .clicked()
            {
                self.selected = index;
            }
        });
    }

    fn arrange(&mut self, ui: &mut Ui, layers: &mut Vec<Layer>) {
        let at = self.selected;
        let has_room = layers.len() < Colouring::MAX_LAYERS;
        ui.horizontal_wrapped(|ui| {
            let fresh =
                button_if(ui, has_room, "Add", "A new layer above this one").then(|| Layer {
                    signal: Signal::Distance,
                    mode: Mode::SoftLight,
                    palette: Palette::named("ink").unwrap_or_default(),
                    ..Layer::default()
                });
            let copy = button_if(ui, has_room, "Duplicate", "A copy above this one")
                .then(|| layers[at].clone());
            if let Some(layer) = fresh.or(copy) {
                self.selected = at + 1;
                layers.insert(at + 1, layer);
            }
            for (text, other) in [("Raise", at + 1), ("Lower", at.wrapping_sub(1))] {
                if button_if(ui, other < layers.len(), text, "Move this layer in the stack") {
                    self.selected = other;
                    layers.swap(at, other);
                }
            }
            if button_if(ui, layers.len() > 1, "Delete", "Remove this layer") {
                self.selected = at.saturating_sub(1);
                layers.remove(at);
            }
        });
    }
}

fn transfer(ui: &mut Ui, label: &str, signal: Signal, transfer: &mut Transfer, tip: &str) {
    if !signal.takes(*transfer) {
        *transfer = Transfer::Auto;
    }
    // The present one stands for its kind, so that choosing it again keeps its settings.
    let present = *transfer;
    let is_kind = |other: &Transfer| discriminant(other) == discriminant(&present);
    let others = [Transfer::fixed(Curve::Linear), Transfer::Logmap(LogMap::default())];
    let kinds = Transfer::FITTED.into_iter().chain(others).filter(|kind| signal.takes(*kind));
    pick(ui, label, transfer, kinds.map(|kind| if is_kind(&kind) { present } else { kind }), tip);
    match transfer {
        Transfer::Fixed(fixed) if signal.is_count() => {
            pick(
                ui,
                "Curve",
                &mut fixed.curve,
                Curve::ALL,
                "The function that is applied to the count",
            );
            number(ui, "Shift", &mut fixed.shift, 0.1, "Added to the count first");
            number(ui, "Least", &mut fixed.least, 0.1, "The lowest value that the curve is given");
            tick(ui, "Whole", &mut fixed.whole, "Use whole counts, which gives flat bands");
        }
        Transfer::Logmap(logmap) => {
            let curves = [LogMapCurve::Log, LogMapCurve::Old, LogMapCurve::Root];
            pick(ui, "Curve", &mut logmap.curve, curves, "The kind of logarithmic map");
            number(ui, "Start", &mut logmap.start, 1.0, "The count at which the map begins");
            number(ui, "Limit", &mut logmap.limit, 10.0, "The count at which it ends");
            tick(ui, "Early", &mut logmap.early, "As early versions of Fractint had it");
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
                pick(
                    ui,
                    &format!("Wave {}", index + 1),
                    &mut wave.channel,
                    CHANNELS,
                    "What this wave varies",
                );
                slide(ui, "Period", &mut wave.period, 0.001..=100.0, "The length of one wave");
                slide(ui, "Middle", &mut wave.middle, 0.0..=1.0, "The value that it swings about");
                slide(ui, "Swing", &mut wave.swing, -1.0..=1.0, "How far it swings");
            });
            if button_if(ui, count > 1, &format!("Remove wave {}", index + 1), "Take this wave out")
            {
                removed = Some(index);
            }
        });
    }
    removed.into_iter().for_each(|index| _ = waves.remove(index));
    if button_if(ui, count < Layer::MAX_WAVES, "Add a wave", "Vary the colour by one more wave") {
        waves.push(Wave::default());
    }
}
