//! Turns the pointer and the keys into moves and actions.

use super::keys::{self, Action, Held, Panel};
use super::navigation::Place;
use super::panels::theme;
use super::session::Session;
use crate::view::Size;
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Vec2};

/// Doublings a second.
const FLIGHT_RATE: f64 = 2.0;
/// Window heights a second.
const PAN_RATE: f64 = 0.8;
/// Degrees a second.
const TURN_RATE: f64 = 60.0;
const DOUBLINGS_PER_NOTCH: f64 = 0.5;
const POINTS_PER_NOTCH: f64 = 50.0;
/// A smaller box, in points, is a slip of the hand.
const SMALLEST_BOX: f32 = 6.0;

#[derive(Clone, Copy)]
enum Drag {
    Pan,
    Turn,
    Box(Pos2),
}

#[derive(Default)]
pub struct Steering {
    /// With the pointer's last position.
    drag: Option<(Drag, Pos2)>,
    /// The keys that act while they are down.
    held: Vec<(Key, Held)>,
    /// The part of a pixel that pans have yet to move.
    remainder: Vec2,
    /// Whether a field has been typed into since it got the caret.
    has_typed: bool,
}

impl Steering {
    /// Returns the picture, as a widget.
    pub fn steer(&mut self, ui: &mut egui::Ui, session: &mut Session) -> egui::Response {
        let (screen, scale) = (ui.ctx().viewport_rect(), ui.pixels_per_point());
        let [width, height] = [screen.width(), screen.height()].map(|side| (side * scale).round());
        session.size = Size::new(width as u32, height as u32).unwrap_or(session.size);
        let seconds = session.navigator.advance(ui.input(|input| input.time));
        let sense = egui::Sense::CLICK | egui::Sense::DRAG;
        let picture = ui.interact(screen, egui::Id::unique("picture"), sense);
        if let Some(position) = picture.hover_pos() {
            session.cursor = Some(place(position, scale, session.size));
        } else if !ui.input(|input| input.pointer.has_pointer()) {
            session.cursor = None;
        }
        self.drag(ui, &picture, session);
        if picture.contains_pointer() {
            gestures(ui, session);
        }
        // Whoever turns to the picture wants the keys to steer it, not to be typed into a panel.
        if picture.is_pointer_button_down_on()
            || (picture.hovered() && ui.input(|it| it.is_scrolling()))
        {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        // Before the new presses, so that a tap within one frame still moves.
        self.held.retain(|&(key, _)| ui.input(|input| input.key_down(key)));
        self.press_keys(ui.ctx(), session);
        self.hold_keys(ui.ctx(), session, seconds);
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            if let Err(error) = session.open(file.path()) {
                session.notices.warn(error);
            }
        }
        picture
    }

    fn drag(&mut self, ui: &egui::Ui, picture: &egui::Response, session: &mut Session) {
        let (pointer, modifiers) = ui.input(|input| (input.pointer.clone(), input.modifiers));
        let (scale, size) = (ui.pixels_per_point(), session.size);
        if picture.double_clicked() {
            session.navigator.centre_on(session.focus());
        }
        if let Some(origin) = pointer.press_origin().filter(|_| picture.drag_started()) {
            let drag = match picture.dragged_by(PointerButton::Secondary) {
                true => Drag::Turn,
                false if modifiers.shift => Drag::Box(origin),
                false => Drag::Pan,
            };
            self.drag = Some((drag, origin));
        }
        let (Some((drag, last)), Some(now)) = (self.drag.take(), pointer.interact_pos()) else {
            return;
        };
        session.navigator.hold();
        match drag {
            Drag::Pan => {
                ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
                self.pan((now - last) * scale, session);
            }
            Drag::Turn if now != last => {
                let angle = |position: Pos2| (position - picture.rect.center()).angle();
                session.navigator.turn(f64::from(angle(last) - angle(now)).to_degrees());
            }
            Drag::Turn => {}
            Drag::Box(_) if pointer.secondary_pressed() => return,
            Drag::Box(origin) if pointer.any_down() => {
                let (rect, painter) = (egui::Rect::from_two_pos(origin, now), ui.painter());
                for stroke in theme::OUTLINE {
                    painter.rect_stroke(rect, 0.0, stroke, egui::StrokeKind::Middle);
                }
            }
            Drag::Box(origin) if (now - origin).abs().max_elem() >= SMALLEST_BOX => {
                session.navigator.enclose(
                    place(origin, scale, size),
                    place(now, scale, size),
                    size,
                );
            }
            Drag::Box(_) => {}
        }
        self.drag = pointer.any_down().then_some((drag, now));
    }

    fn pan(&mut self, pixels: Vec2, session: &mut Session) {
        let whole = (self.remainder + pixels).round();
        self.remainder += pixels - whole;
        if whole != Vec2::ZERO {
            session.navigator.pan([whole.x as i32, whole.y as i32], session.size);
        }
    }

    /// Acts on the events that are ours, and leaves the rest for the panels.
    fn press_keys(&mut self, context: &egui::Context, session: &mut Session) {
        let mut typing = context.text_edit_focused();
        self.has_typed &= typing;
        let (mut left, mut acted) = (Vec::new(), false);
        for event in context.input_mut(|input| std::mem::take(&mut input.events)) {
            let follows_action = std::mem::take(&mut acted);
            match &event {
                // The letter that opened a panel is not typed into it.
                Event::Text(_) if follows_action => {}
                Event::Text(_) if typing => {
                    self.has_typed = true;
                    left.push(event);
                }
                Event::Copy | Event::Cut if !typing => session.perform(Action::Copy, context),
                Event::Paste(text) if !typing => session.paste(text),
                Event::Key { key: Key::Escape, pressed: true, .. }
                    if self.drag.take().is_some() => {}
                &Event::Key { key, physical_key, pressed: true, repeat, modifiers } => {
                    // On some layouts the digits' keys type other characters.
                    let digit = physical_key.filter(|key| (Key::Num1..=Key::Num9).contains(key));
                    // No search starts with a space, so a new user can fly off from the gallery.
                    let searching = typing && session.panel == Some(Panel::Bookmarks);
                    let flies = key == Key::Space && searching && !self.has_typed;
                    let action = keys::action_of(key, modifiers)
                        .or_else(|| keys::action_of(digit?, modifiers))
                        .filter(|&it| flies || is_ours(it, key, modifiers, typing, context));
                    let Some(action) = action else {
                        left.push(event);
                        continue;
                    };
                    if let Action::Held(effect) = action
                        && self.held.iter().all(|&(down, _)| down != key)
                    {
                        self.held.push((key, effect));
                    } else if !repeat || action.repeats() {
                        session.perform(action, context);
                    }
                    if matches!(action, Action::Toggle(_) | Action::Stop) {
                        typing = session.panel.is_some_and(Panel::takes_text);
                    }
                    acted = true;
                }
                _ => left.push(event),
            }
        }
        context.input_mut(|input| input.events = left);
    }

    fn hold_keys(&mut self, context: &egui::Context, session: &mut Session, seconds: f64) {
        for (_, effect) in self.held.clone() {
            match effect {
                Held::FlyIn => session.navigator.zoom(FLIGHT_RATE * seconds, session.focus()),
                Held::FlyOut => session.navigator.zoom(-FLIGHT_RATE * seconds, session.focus()),
                Held::Pan(right, down) => {
                    let pixels = PAN_RATE * seconds * f64::from(session.size.height);
                    self.pan(egui::vec2(right.into(), down.into()) * -pixels as f32, session);
                }
                Held::Turn(way) => session.navigator.turn(f64::from(way) * TURN_RATE * seconds),
            }
            context.request_repaint();
        }
    }
}

/// Whether a bound key is the explorer's rather than the focused widget's.
fn is_ours(
    action: Action,
    key: Key,
    held: Modifiers,
    typing: bool,
    context: &egui::Context,
) -> bool {
    match action {
        Action::Stop => !egui::Popup::is_any_open(context),
        Action::Undo | Action::Redo | Action::Copy | Action::Paste => !typing,
        Action::Held(_) => !typing && context.memory(|memory| memory.focused().is_none()),
        _ => !typing || (held.command && !held.alt) || (Key::F1..=Key::F12).contains(&key),
    }
}

/// The wheel, and pinching and twisting on a touchpad or a screen.
fn gestures(ui: &egui::Ui, session: &mut Session) {
    let (events, touch) = ui.input(|input| (input.events.clone(), input.multi_touch()));
    let (focus, navigator) = (session.focus(), &mut session.navigator);
    for event in events {
        match event {
            Event::MouseWheel { unit, delta, .. } if delta.y != 0.0 => {
                let per_notch = if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
                navigator.glide(f64::from(delta.y) / per_notch * DOUBLINGS_PER_NOTCH, focus);
            }
            Event::Zoom(factor) if factor.is_normal() && factor > 0.0 => {
                navigator.zoom(factor.log2().into(), focus);
            }
            Event::Rotate(radians) if radians.is_normal() => {
                navigator.turn(-f64::from(radians).to_degrees());
            }
            _ => {}
        }
    }
    if let Some(touch) = touch.filter(|touch| touch.zoom_delta.is_normal()) {
        let anchor = place(touch.center_pos, ui.pixels_per_point(), session.size);
        navigator.zoom(touch.zoom_delta.log2().into(), anchor);
        navigator.turn(-f64::from(touch.rotation_delta).to_degrees());
    }
}

fn place(position: Pos2, pixels_per_point: f32, size: Size) -> Place {
    Place::of_pixel([position.x, position.y].map(|at| f64::from(at * pixels_per_point)), size)
}
