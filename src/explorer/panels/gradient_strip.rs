//! A gradient, painted as a strip.

use crate::colour::Gradient;
use egui::{Color32, Rect, Ui, Vec2, pos2, vec2};

const SQUARE: f32 = 7.0;

pub fn shades(gradient: &Gradient, is_ring: bool) -> Vec<Color32> {
    let shade = |entry: [f32; 4]| {
        let [red, green, blue, alpha] = entry.map(|channel| (channel * 255.0).round() as u8);
        Color32::from_rgba_unmultiplied(red, green, blue, alpha)
    };
    gradient.entries(is_ring).into_iter().map(shade).collect()
}

/// Paints over a chequerboard, which shows through where the colours are not opaque.
pub fn paint(ui: &Ui, rect: Rect, shades: &[Color32]) {
    if shades.iter().any(|shade| !shade.is_opaque()) {
        chequer(ui, rect);
    }
    let mut mesh = egui::Mesh::default();
    let steps = (rect.width() as u32).max(1);
    for index in 0..=steps {
        let x = rect.left() + rect.width() * index as f32 / steps as f32;
        let shade = shades[(shades.len() - 1) * index as usize / steps as usize];
        mesh.colored_vertex(pos2(x, rect.top()), shade);
        mesh.colored_vertex(pos2(x, rect.bottom()), shade);
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    ui.painter().add(mesh);
}

fn chequer(ui: &Ui, rect: Rect) {
    for row in 0..(rect.height() / SQUARE).ceil() as u32 {
        for column in 0..(rect.width() / SQUARE).ceil() as u32 {
            let corner = rect.min + SQUARE * vec2(column as f32, row as f32);
            let square = Rect::from_min_size(corner, Vec2::splat(SQUARE)).intersect(rect);
            let grey = if (row + column) % 2 == 0 { 200 } else { 120 };
            ui.painter().rect_filled(square, 0, Color32::from_gray(grey));
        }
    }
}
