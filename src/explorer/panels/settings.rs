//! The settings that have no panel of their own.

use super::widgets::{self, choice, form, row};
use crate::discover;
use crate::explorer::actions::Action;
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::explorer::settings::Settings;
use egui::{DragValue, Slider, Ui};

const SCALES: [f64; 9] = [0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];

pub fn show(ui: &mut Ui, session: &Session) -> Vec<Action> {
    let mut settings = session.settings().clone();
    form(ui, "settings", |ui| {
        let percent = |scale: &f64| format!("{:.0}%", 100.0 * scale);
        choice(ui, "Interface", &mut settings.interface_scale, SCALES, percent);
        let side = |&on_left: &bool| if on_left { "On the left" } else { "On the right" }.into();
        choice(ui, "Panels", &mut settings.panels.on_left, [false, true], side);
        let width = DragValue::new(&mut settings.panels.width).range(Settings::PANEL_WIDTHS);
        row(ui, "Panel width", |ui| ui.add(width.max_decimals(0).update_while_editing(false)));
        for (label, speed, range) in [
            ("Wheel speed", &mut settings.wheel_speed, Settings::WHEEL_SPEEDS),
            ("Flight speed", &mut settings.flight_speed, Settings::FLIGHT_SPEEDS),
        ] {
            row(ui, label, |ui| ui.add(Slider::new(speed, range).logarithmic(true)));
        }
        let depth = DragValue::new(&mut settings.discover_depth).range(discover::DEPTHS);
        let depth = depth.prefix("1e").max_decimals(0).update_while_editing(false);
        row(ui, "Discover at", |ui| ui.add(depth));
    });
    widgets::caption(ui, "Speeds are in doublings for a notch of the wheel, and in a second.");
    let mut actions = Vec::from_iter(Action::settings_change(session.settings(), settings));
    if ui.button("Change the keys…").clicked() {
        actions.push(Action::OpenPanel(Panel::Help));
    }
    let file = Settings::path(session.library().folder());
    match session.can_save_settings() {
        true => widgets::caption(ui, format!("Kept in {}", file.display())),
        false => {
            widgets::fault(ui, Some(&format!("Not saved, since {} is damaged", file.display())));
        }
    }
    actions
}
