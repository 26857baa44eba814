//! The colour controls, which act at once.

use super::gradient::{self, Editor};
use super::widgets::{self, choice, form, row};
use crate::colour::{Colouring, Palette, Transfer};
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use egui::{Slider, SliderClamping, Ui, vec2};
use std::sync::LazyLock;

const SWATCHES_IN_A_ROW: usize = 6;

static SWATCHES: LazyLock<Vec<(&str, Palette, Vec<egui::Color32>)>> = LazyLock::new(|| {
    let palettes = Palette::names().filter_map(|name| Some((name, Palette::named(name)?)));
    palettes.map(|(name, it)| (name, it.clone(), gradient::shades(&it.gradient()))).collect()
});

pub fn show(ui: &mut Ui, session: &mut Session, editor: &mut Editor) {
    swatches(ui, session);
    if let Some(entries) = session.entries.as_ref().filter(|entries| entries.is_for_colours)
        && ui
            .add(egui::Button::new(format!("Palettes of {}…", entries.title())).truncate())
            .clicked()
    {
        session.open_panel(Panel::Entries);
    }
    let mut colouring = session.colouring();
    ui.add_space(4.0);
    editor.show(ui, &mut colouring.palette);
    ui.separator();
    form(ui, "colouring", |ui| {
        choice(ui, "Transfer", &mut colouring.transfer, Transfer::FITTED, |it| it.label().into());
        // Values from a file may lie beyond a slider's ends, and are shown without being changed.
        let mut slide = |label, slider: Slider<'_>| {
            row(ui, label, |ui| ui.add(slider.clamping(SliderClamping::Never)));
        };
        slide("Density", Slider::new(&mut colouring.density, 0.03..=30.0).logarithmic(true));
        slide("Offset", Slider::new(&mut colouring.offset, 0.0..=1.0));
        slide("Filaments", Slider::new(&mut colouring.distance_shading, 0.0..=1.0));
        slide("Lighting", Slider::new(&mut colouring.slope_lighting, 0.0..=1.0));
        slide("Light from", Slider::new(&mut colouring.light_angle, 0.0..=360.0).suffix("°"));
        row(ui, "Interior", |ui| ui.color_edit_button_srgb(&mut colouring.interior.0));
    });
    match colouring.checked() {
        Ok(colouring) => session.set_colouring(colouring),
        Err(error) => session.notices.warn(error),
    }
    ui.horizontal(|ui| {
        if ui.button("Reset").clicked() {
            session.replace_colouring(Colouring::default());
        }
        if ui.button("Load…").clicked() {
            session.open_panel(Panel::OpenColours);
        }
        if ui.button("Save…").clicked() {
            session.open_panel(Panel::Save);
        }
    });
}

fn swatches(ui: &mut Ui, session: &mut Session) {
    let current = session.colouring().palette;
    let gap = ui.spacing().item_spacing.x;
    let width = (ui.available_width() + gap) / SWATCHES_IN_A_ROW as f32 - gap;
    for swatches in SWATCHES.chunks(SWATCHES_IN_A_ROW) {
        ui.horizontal(|ui| {
            for (name, palette, shades) in swatches {
                let button = ui.add_sized(
                    vec2(width, 26.0),
                    egui::Button::selectable(*palette == current, ""),
                );
                gradient::paint(ui, button.rect.shrink(4.0), shades);
                if widgets::named(button, name).on_hover_text(*name).clicked() {
                    session.choose_palette(palette.clone());
                }
            }
        });
    }
}
