//! The camera and the colours at the playhead. Changing any of them makes a waypoint there.

use crate::colour::looks;
use crate::explorer::panels::widgets::{self, form, quantity};
use crate::explorer::session::Session;
use crate::explorer::studio::edit::Edit;
use crate::explorer::studio::state::State;
use crate::explorer::studio::values::Value;
use crate::export::video::{Look, Waypoint, Zoom};
use egui::{DragValue, Response, Ui};
use std::f64::consts::LOG2_10;

/// Each value with its name, and what it does.
const ROWS: [(Value, &str, &str); 8] = [
    (Value::Zoom, "Zoom", "How deep the camera is (Alt+Up, Alt+Down)"),
    (Value::Pan, "Pan", "Rightward and upward, in half-heights (drag the picture, or Ctrl+arrows)"),
    (Value::Rotation, "Rotation", "A positive one turns the picture clockwise"),
    (
        Value::Look,
        "Look",
        "It spreads from the set outward, from the waypoint before that has a look",
    ),
    (Value::Exposure, "Exposure", "Brighter or darker than the look itself"),
    (Value::Light, "Light", "Moves the look's lamp anticlockwise"),
    (Value::Density, "Density", "More or fewer bands of colour than the look's own"),
    (Value::Offset, "Offset", "Turns the look's palette"),
];

pub fn show(ui: &mut Ui, state: &State, session: &Session) -> Vec<Edit> {
    let mut edits = Vec::new();
    let own = state.waypoint().map(|index| (index, &state.script.waypoints()[index]));
    ui.horizontal(|ui| {
        let Some((index, waypoint)) = own else {
            ui.weak("Change a value to add a waypoint here");
            return;
        };
        ui.label(format!("Waypoint {} at", index + 1));
        let mut time = waypoint.time;
        let field =
            widgets::named(ui.add(quantity(&mut time, " s").speed(0.05).max_decimals(2)), "Time");
        let is_moved = field.on_hover_text("Its time (Alt+Left, Alt+Right)").changed();
        edits.extend(is_moved.then_some(Edit::MoveWaypoint(index, time)));
        let remove = ui.button("Remove").on_hover_text("Remove this waypoint (Delete)");
        edits.extend(remove.clicked().then_some(Edit::RemoveWaypoint));
    });
    let present = state.script.values_at(state.transport.playhead());
    form(ui, "waypoint", |ui| {
        for (value, name, about) in ROWS {
            let mut is_set = own.is_some_and(|(_, waypoint)| value.is_in(waypoint));
            let switch = widgets::named(
                ui.checkbox(&mut is_set, name),
                &format!("Set {}", name.to_lowercase()),
            );
            let is_switched = switch
                .on_hover_text("Whether this waypoint sets it, or leaves it to the others")
                .changed();
            let mut edited = present.clone();
            ui.horizontal(|ui| {
                for (field, suffix) in
                    fields(ui, value, &mut edited, state, session).into_iter().zip(["", " up"])
                {
                    widgets::named(field, &format!("{name}{suffix}")).on_hover_text(about);
                }
            });
            ui.end_row();
            if is_switched && !is_set {
                edits.push(Edit::Set(value, Box::default()));
            } else if is_switched || edited != present {
                edits.push(Edit::Set(value, edited.into()));
            }
        }
    });
    edits
}

/// The controls for one `value` of a waypoint that has them all.
fn fields(
    ui: &mut Ui,
    value: Value,
    waypoint: &mut Waypoint,
    state: &State,
    session: &Session,
) -> Vec<Response> {
    let mut number = |own: &mut f64, unit: &str, speed: f64, range| {
        let field = quantity(own, unit).speed(speed).max_decimals(if speed < 0.1 { 2 } else { 1 });
        ui.add(field.range(range).clamp_existing_to_range(false))
    };
    let Waypoint { zoom, rotation, pan, look, offset, exposure, light, density, .. } = waypoint;
    let field = match value {
        Value::Pan => {
            let parts = pan.iter_mut().flatten();
            return parts.map(|part| number(part, "", 0.005, Waypoint::PANS)).collect();
        }
        Value::Rotation => rotation.as_mut().map(|it| number(it, "°", 0.5, Waypoint::ANGLES)),
        Value::Exposure => {
            exposure.as_mut().map(|it| number(it, " stops", 0.01, Waypoint::EXPOSURES))
        }
        Value::Light => light.as_mut().map(|it| number(it, "°", 1.0, Waypoint::ANGLES)),
        Value::Density => {
            density.as_mut().map(|it| number(it, " times", 0.01, Waypoint::DENSITIES))
        }
        Value::Offset => offset.as_mut().map(|it| number(it, " turns", 0.005, Waypoint::ANGLES)),
        Value::Zoom => zoom.as_mut().map(|zoom| {
            let mut decades = zoom.depth(state.script.location()) / LOG2_10;
            let power = DragValue::new(&mut decades).prefix("10^").speed(0.02).max_decimals(2);
            let field = ui.add(power.update_while_editing(false));
            if field.changed() {
                *zoom = state.zoom_of(decades * LOG2_10);
            }
            if *zoom == Zoom::Location {
                ui.weak("the location's");
            }
            field
        }),
        Value::Look => look.as_mut().map(|look| {
            let name = |look: &Look| look.name().unwrap_or("The location's").to_owned();
            widgets::menu(ui, "look", look, choosable_looks(state, session), name)
        }),
    };
    Vec::from_iter(field)
}

/// The location's look, the project's, the user's own, and the built-in ones. A name stands only for
/// the first that has it.
fn choosable_looks(state: &State, session: &Session) -> impl Iterator<Item = Look> {
    let used = state.script.waypoints().iter().filter_map(|waypoint| waypoint.look.clone());
    let own = session.library().colours().looks.iter();
    let own = own.map(|saved| Look::named(&saved.name, saved.colouring.clone()));
    let built_in = looks::all().map(|(name, look)| Look::named(name, look.clone()));
    let mut names = Vec::new();
    [Look::Location].into_iter().chain(used).chain(own).chain(built_in).filter(move |look| {
        let name = look.name().map(str::to_lowercase);
        let is_new = !names.contains(&name);
        names.push(name);
        is_new
    })
}
