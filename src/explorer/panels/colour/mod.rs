//! The colour controls, which act at once.

mod controls;
pub mod gradient;
mod layers;
mod palettes;
mod previews;
mod settings;
mod shelf;

use super::widgets::{self, form};
use crate::colour::Colouring;
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use controls::{button_if, slide};
use egui::Ui;

/// In turns a second.
const USUAL_CYCLE: f64 = 0.1;

#[derive(Default)]
pub struct Form {
    tab: Tab,
    layers: layers::Layers,
    shelf: shelf::Shelf,
    /// Why the latest edit was refused.
    fault: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Looks,
    Layers,
    Palette,
    Light,
    More,
    Library,
}

impl Form {
    pub fn prepare(&mut self) {
        self.shelf.forget();
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        self.shelf.refresh(session);
        actions(ui, session);
        let before = session.colouring();
        let mut colouring = before.clone();
        form(ui, "colouring", |ui| {
            slide(ui, "Density", &mut colouring.density, 0.03..=30.0);
            slide(ui, "Offset", &mut colouring.offset, 0.0..=1.0);
        });
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 6.0);
            for tab in [Tab::Looks, Tab::Layers, Tab::Palette, Tab::Light, Tab::More, Tab::Library]
            {
                ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
            }
        });
        widgets::fault(ui, self.fault.as_deref());
        match self.tab {
            Tab::Looks => self.shelf.looks(ui, session, &mut colouring),
            Tab::Layers => self.layers.settings(ui, &mut colouring),
            Tab::Palette => self.layers.palette(ui, &mut colouring, &mut self.shelf.palettes),
            Tab::Light => settings::light(ui, &mut colouring),
            Tab::More => settings::more(ui, &mut colouring),
            Tab::Library => self.shelf.library(ui, session, self.layers.selected),
        }
        let is_dragging = ui.input(|input| input.pointer.any_down());
        if colouring != before {
            let checked = colouring.checked();
            self.fault = checked
                .map(|it| session.drag_colouring(it, is_dragging))
                .err()
                .map(|it| it.to_string());
        } else if !is_dragging {
            session.colour_edits.end_drag();
        }
    }
}

fn actions(ui: &mut Ui, session: &mut Session) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if button_if(ui, session.colour_edits.can_undo(), "Undo") {
            session.retrace_colours(true);
        }
        if button_if(ui, session.colour_edits.can_redo(), "Redo") {
            session.retrace_colours(false);
        }
        if ui.button("Reset").clicked() {
            session.set_colouring(Colouring::default());
        }
        if ui.button("Load…").clicked() {
            session.open_panel(Panel::OpenColours);
        }
        if ui.button("Save…").clicked() {
            session.open_panel(Panel::Save);
        }
    });
    if let Some(entries) = session.entries.as_ref().filter(|entries| entries.is_for_colours)
        && ui
            .add(egui::Button::new(format!("Palettes of {}…", entries.title())).truncate())
            .clicked()
    {
        session.open_panel(Panel::Entries);
    }
    ui.horizontal_wrapped(|ui| {
        let mut is_locked = session.colouring().lock.is_some();
        let lock = ui.checkbox(&mut is_locked, "Lock colours");
        if lock.on_hover_text("Keep this view's fit while moving").changed() {
            session.lock_colours(is_locked);
        }
        let cycle = session.colour_edits.cycle;
        let (mut is_cycling, mut speed) =
            (cycle.is_some(), cycle.map_or(USUAL_CYCLE, |it| it.speed));
        let mut is_changed = ui.checkbox(&mut is_cycling, "Cycle").changed();
        if is_cycling {
            let field =
                egui::DragValue::new(&mut speed).range(-2.0..=2.0).speed(0.005).suffix(" turns/s");
            is_changed |= widgets::named(ui.add(field), "Cycle speed").changed();
        }
        if is_changed {
            session.cycle_colours(is_cycling.then_some(speed));
        }
    });
}
