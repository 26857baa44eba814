//! The table of keys.

use super::theme;
use crate::explorer::keys::{Group, TABLE};
use egui::{RichText, Ui, vec2};

pub const WIDTH: f32 = 780.0;

pub fn show(ui: &mut Ui) {
    let [moving, bookmarks, picture, files] = &*TABLE;
    let halves = [[moving, bookmarks], [picture, files]];
    let count = if ui.available_width() < WIDTH { 1 } else { 2 };
    ui.columns(count, |columns| {
        for (index, groups) in halves.into_iter().enumerate() {
            groups.into_iter().for_each(|group| list(&mut columns[index % count], group));
        }
    });
}

fn list(ui: &mut Ui, group: &Group) {
    ui.label(RichText::new(group.title).color(theme::ACCENT));
    let grid = egui::Grid::new(group.title).min_col_width(150.0).min_row_height(18.0);
    grid.spacing(vec2(12.0, 5.0)).show(ui, |ui| {
        for binding in &group.bindings {
            ui.label(binding.label());
            ui.weak(binding.meaning);
            ui.end_row();
        }
    });
    ui.add_space(6.0);
}
