//! Swatches of the built-in palettes and the user's own.

use crate::colour::Palette;
use crate::explorer::panels::gradient_strip;
use crate::explorer::panels::widgets;
use crate::library::SavedColours;
use egui::{Color32, Ui, vec2};

const IN_A_ROW: usize = 6;
const HEIGHT: f32 = 26.0;
const MAX_ROWS: f32 = 4.5;

/// Names and palettes, with their shades once they have been seen.
#[derive(Default)]
pub struct Palettes(Vec<(String, Palette, Vec<Color32>)>);

impl Palettes {
    pub fn new(own: &[SavedColours]) -> Self {
        let built_in =
            Palette::names().filter_map(|name| Some((name.to_owned(), Palette::named(name)?)));
        let own = own.iter().map(|saved| (saved.name.clone(), saved.colouring.palette().clone()));
        Self(built_in.chain(own).map(|(name, palette)| (name, palette, Vec::new())).collect())
    }

    pub fn show(&mut self, ui: &mut Ui, chosen: &mut Palette) {
        let gap = ui.spacing().item_spacing;
        let rows = self.0.len().div_ceil(IN_A_ROW);
        let width = (ui.available_width() + gap.x) / IN_A_ROW as f32 - gap.x - 1.0;
        let height = (rows as f32).min(MAX_ROWS) * (HEIGHT + gap.y);
        let area = egui::ScrollArea::vertical().id_salt("palettes").max_height(height);
        area.min_scrolled_height(height).show_rows(ui, HEIGHT, rows, |ui, shown| {
            for swatches in self.0.chunks_mut(IN_A_ROW).take(shown.end).skip(shown.start) {
                ui.horizontal(|ui| {
                    for (name, palette, shades) in swatches {
                        if shades.is_empty() {
                            *shades = gradient_strip::shades(&palette.gradient(), true);
                        }
                        let button = egui::Button::selectable(palette == chosen, "");
                        let button = ui.add_sized(vec2(width, HEIGHT), button);
                        gradient_strip::paint(ui, button.rect.shrink(4.0), shades);
                        if widgets::named(button, name).on_hover_text(&*name).clicked() {
                            *chosen = palette.clone();
                        }
                    }
                });
            }
        });
    }
}
