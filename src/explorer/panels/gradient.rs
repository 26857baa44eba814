//! The gradient editor: a strip of the palette, with a handle for each colour.

use super::widgets;
use crate::colour::{Gradient, Palette, Srgb};
use egui::{Color32, Rect, Sense, Ui, pos2, vec2};

/// A palette from a file may have more colours than there is room for handles.
const MOST_HANDLES: usize = 32;
const HANDLE_RADIUS: f32 = 6.0;
const SHADES: usize = 128;

#[derive(Default)]
pub struct Editor {
    selected: usize,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, palette: &mut Palette) {
        let gradient = palette.gradient();
        let (before, shades) = (gradient.stops(), shades(&gradient));
        let mut stops = before.clone();
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 46.0), Sense::hover());
        let strip = whole.shrink2(vec2(HANDLE_RADIUS + 2.0, 0.0)).with_max_y(whole.top() + 28.0);
        paint(ui, strip, &shades);
        let colour_at = |position: f64| {
            let shade = shades[(position * SHADES as f64) as usize % SHADES];
            (position, Srgb([shade.r(), shade.g(), shade.b()]))
        };
        if stops.len() > MOST_HANDLES {
            if ui.button(format!("Reduce {} colours to 16, to edit them", stops.len())).clicked() {
                stops = (0..16).map(|step| colour_at(f64::from(step) / 16.0)).collect();
            }
        } else {
            let click = ui.interact(strip, ui.scope_id().with("strip"), Sense::click());
            let click = widgets::as_button(click, "Add a colour");
            if click.clicked() && stops.len() < MOST_HANDLES {
                let position = click.interact_pointer_pos().map_or(0.5, |it| along(strip, it.x));
                self.selected = stops.partition_point(|(other, _)| *other <= position);
                stops.insert(self.selected, colour_at(position));
            }
            self.handles(ui, strip, &mut stops);
            self.selected_stop(ui, &mut stops);
        }
        if stops != before {
            *palette = Palette::Custom(Gradient::from_stops(stops, gradient.blend));
        }
    }

    fn handles(&mut self, ui: &Ui, strip: Rect, stops: &mut [(f64, Srgb)]) {
        for index in 0..stops.len() {
            let (position, Srgb([red, green, blue])) = stops[index];
            let centre =
                pos2(strip.left() + strip.width() * position as f32, strip.bottom() + 10.0);
            let rect = Rect::from_center_size(centre, vec2(14.0, 18.0));
            let handle = ui.interact(rect, ui.scope_id().with(index), Sense::click_and_drag());
            let handle = widgets::as_button(handle, &format!("Colour {}", index + 1));
            if handle.is_pointer_button_down_on() || handle.clicked() {
                self.selected = index;
            }
            if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
                // Stops keep their order, so that the one being dragged keeps its number.
                let low = index.checked_sub(1).map_or(0.0, |before| stops[before].0 + 0.002);
                let high = stops.get(index + 1).map_or(1.0, |after| after.0) - 0.002;
                stops[index].0 = along(strip, pointer.x).min(high).max(low.min(position));
            }
            let ring =
                if index == self.selected { (2.0, Color32::WHITE) } else { (1.0, Color32::GRAY) };
            ui.painter().circle(centre, HANDLE_RADIUS, Color32::from_rgb(red, green, blue), ring);
        }
    }

    fn selected_stop(&mut self, ui: &mut Ui, stops: &mut Vec<(f64, Srgb)>) {
        self.selected = self.selected.min(stops.len() - 1);
        ui.horizontal(|ui| {
            widgets::named(
                ui.color_edit_button_srgb(&mut stops[self.selected].1.0),
                "Chosen colour",
            );
            if ui.add_enabled(stops.len() > 1, egui::Button::new("Remove")).clicked() {
                stops.remove(self.selected);
            }
            widgets::caption(ui, "Click the strip to add a colour");
        });
    }
}

pub fn shades(gradient: &Gradient) -> Vec<Color32> {
    let table = gradient.table();
    let shade = |entry: &[f32; 3]| {
        let [red, green, blue] = entry.map(|channel| (channel * 255.0).round() as u8);
        Color32::from_rgb(red, green, blue)
    };
    table.iter().step_by(table.len() / SHADES).map(shade).collect()
}

pub fn paint(ui: &Ui, rect: Rect, shades: &[Color32]) {
    let mut mesh = egui::Mesh::default();
    for (index, &shade) in (0..).zip(shades.iter().chain(shades.first())) {
        let x = rect.left() + rect.width() * index as f32 / shades.len() as f32;
        mesh.colored_vertex(pos2(x, rect.top()), shade);
        mesh.colored_vertex(pos2(x, rect.bottom()), shade);
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    ui.painter().add(mesh);
}

fn along(strip: Rect, x: f32) -> f64 {
    (f64::from((x - strip.left()) / strip.width()).clamp(0.0, 0.999) * 1000.0).round() / 1000.0
}
