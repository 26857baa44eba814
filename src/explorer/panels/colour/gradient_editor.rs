//! The gradient editor: a strip of the palette, with a handle for each colour.

use super::controls::{self, pick, slide};
use super::spread::Spread;
use crate::colour::{Blend, Gradient, Layer, Palette, Srgb, Stop};
use crate::explorer::panels::gradient_strip::{paint, shades};
use crate::explorer::panels::widgets::{self, button, button_if, form, row};
use crate::explorer::theme;
use egui::{Color32, DragValue, Rect, Sense, Ui, pos2, vec2};
use std::ops::Range;

/// A longer palette is shown a page of this many colours at a time.
const MAX_HANDLES: usize = 20;
const HANDLE_RADIUS: f32 = 6.0;
const HISTOGRAM_HEIGHT: f32 = 30.0;
const BINS: usize = 64;
const BLENDS: [Blend; 5] =
    [Blend::Oklab, Blend::Linear, Blend::Steps, Blend::Cosine, Blend::CosineSteps];

#[derive(Default)]
pub struct GradientEditor {
    selected: usize,
    seed: u32,
}

impl GradientEditor {
    pub fn show(&mut self, ui: &mut Ui, layer: &mut Layer, spread: &Spread) {
        let before = layer.palette.gradient();
        let is_ring = layer.repeat;
        let mut stops = before.stops(is_ring);
        let mut blend = before.blend;
        self.selected = self.selected.min(stops.len() - 1);
        if let Some(place) = spread.clicked.filter(|_| spread.is_click_new) {
            self.selected = nearest_stop(&stops, place.into(), is_ring);
        }
        self.strip(ui, &before, is_ring, &mut stops, spread);
        form(ui, "stop", |ui| {
            self.selected_stop(ui, &mut stops);
            pick(ui, "Blend", &mut blend, BLENDS, "How one colour passes into the next");
        });
        let mut replacement = None;
        let mut folds = false;
        ui.horizontal_wrapped(|ui| {
            if button_if(
                ui,
                stops.len() < Gradient::MAX_COLOURS,
                "Duplicate",
                "Add a copy of this stop",
            ) {
                let own = stops[self.selected];
                let next = stops.get(self.selected + 1);
                let position = own.position.midpoint(next.map_or(1.0, |next| next.position));
                self.selected += 1;
                stops.insert(self.selected, Stop { position, ..own });
            }
            if button_if(ui, stops.len() > 1, "Remove", "Take this stop out") {
                stops.remove(self.selected);
            }
            if button(ui, "Reverse", "Run the palette the other way") {
                replacement = Some(before.reversed(is_ring));
            }
            if button_if(
                ui,
                !before.positions.is_empty(),
                "Spread evenly",
                "Give all stops the same spacing",
            ) {
                replacement = Some(Gradient { positions: Vec::new(), ..before.clone() });
            }
            let is_next = button(ui, "Random", "Make up a palette from the next seed");
            let label = ui.weak("Seed");
            self.seed = self.seed.wrapping_add(is_next.into());
            if ui
                .add(DragValue::new(&mut self.seed))
                .labelled_by(label.id)
                .on_hover_text("The same seed gives the same palette")
                .changed()
                || is_next
            {
                replacement = Some(Gradient::random(self.seed));
            }
            let repeats = before.repeats();
            folds = is_ring
                && repeats > 1
                && button(
                    ui,
                    &format!("Edit one of {repeats} repeats"),
                    "Keep one, and raise the density to match",
                );
        });
        if (&stops, blend) != (&before.stops(is_ring), before.blend) {
            // Even spacing stays implicit, as Kalles Fraktaler's files need it.
            let edited = Gradient::from_stops(stops, blend);
            let even = Gradient { positions: Vec::new(), ..edited.clone() };
            replacement =
                Some(if even.stops(is_ring) == edited.stops(is_ring) { even } else { edited });
        }
        if let Some(gradient) = replacement {
            layer.palette = Palette::Custom(gradient);
        } else if folds {
            layer.fold_repeats();
        }
    }

    fn strip(
        &mut self,
        ui: &mut Ui,
        gradient: &Gradient,
        is_ring: bool,
        stops: &mut Vec<Stop>,
        spread: &Spread,
    ) {
        let first = self.selected / MAX_HANDLES * MAX_HANDLES;
        let page = first..stops.len().min(first + MAX_HANDLES);
        let span = if first == 0 { 0.0 } else { stops[first - 1].position }
            ..stops.get(page.end).map_or(1.0, |stop| stop.position);
        let room = vec2(ui.available_width(), 48.0 + HISTOGRAM_HEIGHT);
        let (whole, _) = ui.allocate_exact_size(room, Sense::hover());
        let strip = whole.shrink2(vec2(HANDLE_RADIUS + 2.0, 0.0)).with_max_y(whole.top() + 28.0);
        let shades = shades(gradient, is_ring);
        let [start, end] =
            [span.start, span.end].map(|at| (at * (shades.len() - 1) as f64) as usize);
        paint(ui, strip, &shades[start..=end]);
        let width = (span.end - span.start).max(1e-9);
        let share_of = |&place: &f32| ((f64::from(place) - span.start) / width) as f32;
        let below = strip.with_min_y(whole.bottom() - HISTOGRAM_HEIGHT).with_max_y(whole.bottom());
        histogram(ui, below, spread.places.iter().map(share_of));
        if let Some(share @ 0.0..=1.0) = spread.clicked.as_ref().map(share_of) {
            for stroke in theme::OUTLINE {
                ui.painter().vline(strip.left() + strip.width() * share, whole.y_range(), stroke);
            }
        }
        let along = |x: f32| {
            let share = f64::from((x - strip.left()) / strip.width()).clamp(0.0, 1.0);
            span.start + width * (share * 1000.0).round() / 1000.0
        };
        for index in page {
            let Stop { position, colour: Srgb([red, green, blue]), .. } = stops[index];
            let x = strip.left() + strip.width() * ((position - span.start) / width) as f32;
            let centre = pos2(x, strip.bottom() + 10.0);
            let rect = Rect::from_center_size(centre, vec2(14.0, 18.0));
            let handle = ui.interact(rect, ui.scope_id().with(index), Sense::click_and_drag());
            let handle = widgets::as_button(handle, &format!("Colour {}", index + 1))
                .on_hover_text("Drag to move this stop");
            if handle.is_pointer_button_down_on() || handle.clicked() || handle.gained_focus() {
                self.selected = index;
            }
            if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
                let room = room_of(stops, index);
                stops[index].position = along(pointer.x).clamp(room.start, room.end);
            }
            let ring =
                if index == self.selected { (2.0, Color32::WHITE) } else { (1.0, Color32::GRAY) };
            ui.painter().circle(centre, HANDLE_RADIUS, Color32::from_rgb(red, green, blue), ring);
        }
        let click = ui.interact(strip, ui.scope_id().with("strip"), Sense::click());
        let click =
            widgets::as_button(click, "Add a colour").on_hover_text("Click to add a colour");
        if click.clicked() && stops.len() < Gradient::MAX_COLOURS {
            let position = along(click.interact_pointer_pos().unwrap_or(strip.center()).x);
            self.selected = stops.partition_point(|other| other.position <= position);
            stops.insert(self.selected, gradient.stop_at(position, is_ring));
        }
    }

    fn selected_stop(&mut self, ui: &mut Ui, stops: &mut [Stop]) {
        let mut number = self.selected + 1;
        row(ui, "Stop", |ui| {
            let field = ui.add(DragValue::new(&mut number).range(1..=stops.len()).speed(0.1));
            ui.weak(format!("of {}", stops.len()));
            field
        })
        .on_hover_text("Which stop is being edited");
        self.selected = number - 1;
        let room = room_of(stops, self.selected);
        let stop = &mut stops[self.selected];
        controls::colour(ui, "Colour", &mut stop.colour, "In hexadecimal");
        controls::number(
            ui,
            "Position",
            &mut stop.position,
            0.002,
            "Along the palette, from 0 to 1",
        );
        stop.position = stop.position.clamp(room.start, room.end);
        slide(ui, "Opacity", &mut stop.opacity, 0.0..=1.0, "Lower layers show through");
    }
}

/// Draws how many of the `shares` of the width fall in each bin. The heights are square roots, so
/// that one crowded bin does not flatten the rest.
fn histogram(ui: &Ui, rect: Rect, shares: impl Iterator<Item = f32>) {
    let mut counts = [0u32; BINS];
    for share in shares.filter(|share| (0.0..=1.0).contains(share)) {
        counts[((share * BINS as f32) as usize).min(BINS - 1)] += 1;
    }
    let highest = counts.into_iter().fold(1, u32::max) as f32;
    let width = rect.width() / BINS as f32;
    for (bin, count) in counts.into_iter().enumerate() {
        let height = rect.height() * (count as f32 / highest).sqrt();
        let corner = pos2(rect.left() + width * bin as f32, rect.bottom() - height);
        let bar = Rect::from_min_size(corner, vec2(width - 1.0, height));
        ui.painter().rect_filled(bar, 0, ui.visuals().weak_text_color());
    }
    let response = ui.interact(rect, ui.scope_id().with("histogram"), Sense::hover());
    response
        .on_hover_text("How much of the picture has each colour. Click the picture to find one");
}

fn nearest_stop(stops: &[Stop], place: f64, is_ring: bool) -> usize {
    let gap = |index: &usize| match (stops[*index].position - place).abs() {
        gap if is_ring => gap.min(1.0 - gap),
        gap => gap,
    };
    (0..stops.len()).min_by(|one, other| gap(one).total_cmp(&gap(other))).unwrap_or_default()
}

/// Stops keep their order, so that the one being moved keeps its number.
fn room_of(stops: &[Stop], index: usize) -> Range<f64> {
    let low = index.checked_sub(1).map_or(0.0, |before| stops[before].position);
    low..stops.get(index + 1).map_or(1.0, |after| after.position)
}
