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
        choice(ui, "Interface", &mut settings.interface_scale, SCALES, percent)
            .on_hover_text("The size of text and controls");
        let side = |&on_left: &bool| if on_left { "On the left" } else { "On the right" }.into();
        choice(ui, "Controls", &mut settings.panels.on_left, [false, true], side)
            .on_hover_text("The side for colours and exports; lists take the other");
        let width = DragValue::new(&mut settings.panels.width).range(Settings::PANEL_WIDTHS);
        row(ui, "Panel width", |ui| ui.add(width.max_decimals(0).update_while_editing(false)))
            .on_hover_text("In points; a panel's edge can be dragged too");
        for (label, speed, range, tip) in [
            (
                "Wheel speed",
                &mut settings.wheel_speed,
                Settings::WHEEL_SPEEDS,
                "In doublings for a notch",
            ),
            (
                "Flight speed",
                &mut settings.flight_speed,
                Settings::FLIGHT_SPEEDS,
                "In doublings a second",
            ),
        ] {
            row(ui, label, |ui| ui.add(Slider::new(speed, range).logarithmic(true)))
                .on_hover_text(tip);
        }
        let depth = DragValue::new(&mut settings.discover_depth).range(discover::DEPTHS);
        let depth = depth.prefix("1e").max_decimals(0).update_while_editing(false);
        row(ui, "Discover at", |ui| ui.add(depth))
            .on_hover_text("About the zoom that a discovery ends at");
    });
    let readout = ui.checkbox(&mut settings.panels.readout, "Readout under the cursor");
    readout.on_hover_text("Its coordinates, count, distance and minibrot");
    let mut actions = Vec::from_iter(Action::settings_change(session.settings(), settings));
    if widgets::button(ui, "Change the keys…", "Give any command another key") {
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
