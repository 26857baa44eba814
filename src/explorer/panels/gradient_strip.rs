//! A gradient, painted as a strip.

use crate::colour::Gradient;
use egui::{Color32, Rect, Ui, pos2};

pub fn shades(gradient: &Gradient, is_ring: bool) -> Vec<Color32> {
    let shade = |entry: [f32; 4]| {
        let [red, green, blue, alpha] = entry.map(|channel| (channel * 255.0).round() as u8);
        Color32::from_rgba_unmultiplied(red, green, blue, alpha)
    };
    gradient.entries(is_ring).into_iter().map(shade).collect()
}

/// Paints over a grey, which shows through where the colours are not opaque.
pub fn paint(ui: &Ui, rect: Rect, shades: &[Color32]) {
    ui.painter().rect_filled(rect, 0, Color32::from_gray(110));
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
