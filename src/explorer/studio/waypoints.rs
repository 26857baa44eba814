//! The list of a timeline's waypoints, and their editing.

use crate::colour::looks;
use crate::explorer::panels::widgets::{self, form, quantity};
use crate::export::Video;
use crate::export::video::{Look, Waypoint};
use crate::numeric::{Decimal, FloatExp};
use crate::view::View;
use egui::{DragValue, Ui};
use std::f64::consts::LOG2_10;

/// The least time between waypoints, in seconds.
const MIN_GAP: f64 = 0.01;

/// Adds a waypoint that keeps the `view` at this `time`. The first also pins the end, where the
/// video would otherwise stop short.
pub fn add(video: &mut Video, time: f64, view: View) {
    let end = video.length() - video.direction.hold;
    let own = video.location.view.zoom.clone();
    let waypoints = &mut video.direction.timeline.waypoints;
    if waypoints.is_empty() {
        waypoints.push(Waypoint { time: end, zoom: Some(own), ..Waypoint::default() });
    }
    let time = (time / MIN_GAP).round() * MIN_GAP;
    if waypoints.iter().all(|other| (other.time - time).abs() >= MIN_GAP) {
        // With no first zoom, the video slides from the whole set to its target.
        let waypoint =
            Waypoint { time, zoom: (time > 0.0).then_some(view.zoom), ..Waypoint::default() };
        waypoints.insert(waypoints.partition_point(|other| other.time < time), waypoint);
    }
}

/// The waypoint that the `playhead` stands on is open. `view` is what is shown there.
pub fn show(ui: &mut Ui, video: &mut Video, playhead: &mut f64, view: Option<&View>) {
    let location = &video.location.view;
    let waypoints = &mut video.direction.timeline.waypoints;
    let mut removed = None;
    for index in 0..waypoints.len() {
        let earliest = index.checked_sub(1).map_or(0.0, |before| waypoints[before].time + MIN_GAP);
        let latest =
            waypoints.get(index + 1).map_or(Video::MAX_FRAMES.into(), |other| other.time - MIN_GAP);
        let waypoint = &mut waypoints[index];
        let name = format!("Waypoint {}", index + 1);
        let is_open = (waypoint.time - *playhead).abs() <= MIN_GAP / 2.0;
        ui.horizontal(|ui| {
            let opened = ui.selectable_label(is_open, &name).clicked();
            let time = quantity(&mut waypoint.time, " s").speed(0.05).max_decimals(2);
            let time = time.range(earliest..=latest.max(earliest)).clamp_existing_to_range(false);
            if widgets::named(ui.add(time), &format!("Time of {name}")).changed() || opened {
                *playhead = waypoint.time;
            }
            if widgets::named(ui.button("Remove"), &format!("Remove {name}")).clicked() {
                removed = Some(index);
            }
        });
        if is_open {
            ui.indent(index, |ui| {
                form(ui, "waypoint", |ui| fields(ui, waypoint, view.unwrap_or(location), location))
            });
        }
    }
    removed.map(|index| waypoints.remove(index));
}

fn fields(ui: &mut Ui, waypoint: &mut Waypoint, shown: &View, location: &View) {
    optional(ui, "zoom", &mut waypoint.zoom, shown.zoom.clone(), |ui, zoom| {
        let mut decades = zoom.to_float_exp().log10();
        let deepest = location.zoom.to_float_exp().log10();
        let power = DragValue::new(&mut decades).prefix("10^").speed(0.02).max_decimals(2);
        let power = power.range(View::MIN_ZOOM.log10()..=deepest).clamp_existing_to_range(false);
        let response = ui.add(power.update_while_editing(false));
        if response.changed() {
            let chosen =
                FloatExp::from_log2(decades * LOG2_10).max((1.001 * View::MIN_ZOOM).into());
            *zoom = if decades < deepest {
                Decimal::from_float_exp(chosen)
            } else {
                location.zoom.clone()
            };
        }
        response
    });
    optional(ui, "rotation", &mut waypoint.rotation, location.rotation, |ui, degrees| {
        ui.add(quantity(degrees, "°"))
    });
    let built_in =
        || looks::all().map(|(name, look)| Look { name: name.into(), colouring: look.clone() });
    let first = built_in().next().expect("there are looks");
    optional(ui, "look", &mut waypoint.look, first, |ui, chosen| {
        let menu = egui::ComboBox::from_id_salt("look").selected_text(&chosen.name);
        let items = |ui: &mut Ui| {
            for look in built_in() {
                ui.selectable_value(chosen, look.clone(), look.name);
            }
        };
        menu.show_ui(ui, items).response
    });
    optional(ui, "offset", &mut waypoint.offset, 0.0, |ui, offset| {
        ui.add(quantity(offset, " turns").speed(0.005).max_decimals(3))
    });
}

/// A row for something that a waypoint may leave to its neighbours.
fn optional<T>(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<T>,
    first: T,
    edit: impl FnOnce(&mut Ui, &mut T) -> egui::Response,
) {
    let mut is_set = value.is_some();
    if ui.checkbox(&mut is_set, format!("Set {name}")).changed() {
        *value = is_set.then_some(first);
    }
    if let Some(value) = value {
        widgets::named(edit(ui, value), &format!("Its {name}"));
    }
    ui.end_row();
}
