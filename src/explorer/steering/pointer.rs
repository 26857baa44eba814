//! Turns the pointer and gestures into moves.

use crate::explorer::actions::{Action, Movement};
use crate::explorer::keys::Command;
use crate::explorer::layout::WindowLayout;
use crate::explorer::session::Session;
use crate::explorer::theme;
use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

const POINTS_PER_NOTCH: f64 = 50.0;
/// A smaller box, in points, is a slip of the hand.
const MIN_BOX: f32 = 6.0;

#[derive(Clone, Copy)]
enum Drag {
    Pan,
    Turn,
    Box(Pos2),
}

#[derive(Default)]
pub struct Pointer {
    /// The drag that goes on, with the pointer's last position.
    drag: Option<(Drag, Pos2)>,
}

impl Pointer {
    /// Returns the picture, as a widget.
    pub fn steer(&mut self, ui: &egui::Ui, session: &mut Session) -> egui::Response {
        let sense = egui::Sense::CLICK | egui::Sense::DRAG;
        let picture = ui.interact(session.layout().picture, egui::Id::unique("picture"), sense);
        picture.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "The Mandelbrot set")
        });
        let is_used =
            ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO || input.pointer.any_down());
        if !session.cursor().is_keyed() || is_used && picture.hovered() {
            let is_in_window = ui.input(|input| input.pointer.has_pointer());
            let last = session.cursor().place().filter(|_| is_in_window);
            let hovered = picture.hover_pos().map(|position| session.layout().place(position));
            session.apply(Action::PointAt(hovered.or(last)), ui.ctx());
        }
        if picture.double_clicked() {
            session.apply(Command::Centre, ui.ctx());
        }
        let mut movements = self.drag(ui, &picture, session.layout());
        if picture.contains_pointer() {
            movements.extend(gestures(ui, session));
        }
        movements.into_iter().for_each(|movement| session.apply(movement, ui.ctx()));
        // Whoever turns to the picture wants the keys to steer it, not to be typed into a panel.
        if picture.is_pointer_button_down_on()
            || (picture.hovered() && ui.input(|input| input.is_scrolling()))
        {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        picture
    }

    /// Returns whether there was a drag to abandon.
    pub fn abandon_drag(&mut self) -> bool {
        self.drag.take().is_some()
    }

    fn drag(
        &mut self,
        ui: &egui::Ui,
        picture: &egui::Response,
        layout: &WindowLayout,
    ) -> Vec<Movement> {
        let pointer = ui.input(|input| input.pointer.clone());
        if let Some(origin) = pointer.press_origin().filter(|_| picture.drag_started()) {
            let drag = match picture.dragged_by(PointerButton::Secondary) {
                true => Drag::Turn,
                false if ui.input(|input| input.modifiers.shift) => Drag::Box(origin),
                false => Drag::Pan,
            };
            self.drag = Some((drag, origin));
        }
        let Some(((drag, last), now)) = self.drag.take().zip(pointer.interact_pos()) else {
            return Vec::new();
        };
        let mut movements = vec![Movement::Linger];
        match drag {
            Drag::Pan => {
                ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
                let pixels = (now - last) * ui.pixels_per_point();
                movements.push(Movement::Drag([pixels.x, pixels.y].map(f64::from)));
            }
            Drag::Turn if now != last => {
                let angle = |position: Pos2| (position - picture.rect.center()).angle();
                movements.push(Movement::Turn(f64::from(angle(last) - angle(now)).to_degrees()));
            }
            // A right click abandons the box.
            Drag::Box(_) if pointer.secondary_pressed() => return movements,
            Drag::Box(origin) if pointer.any_down() => {
                let rect = egui::Rect::from_two_pos(origin, now);
                for stroke in theme::OUTLINE {
                    ui.painter().rect_stroke(rect, 0.0, stroke, egui::StrokeKind::Middle);
                }
            }
            Drag::Box(origin) if (now - origin).abs().max_elem() >= MIN_BOX => {
                movements.push(Movement::Enclose(layout.place(origin), layout.place(now)));
            }
            Drag::Turn | Drag::Box(_) => {}
        }
        self.drag = pointer.any_down().then_some((drag, now));
        movements
    }
}

/// The wheel, and pinching and twisting on a touch screen or, on macOS, a touchpad.
fn gestures(ui: &egui::Ui, session: &Session) -> Vec<Movement> {
    let movement_of = |event: &Event| match *event {
        Event::MouseWheel { unit, delta, .. } if delta.y != 0.0 => {
            let per_notch = if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
            let notches = f64::from(delta.y) / per_notch;
            Some(Movement::Glide(notches * session.settings().wheel_speed, session.focus()))
        }
        Event::Zoom(factor) if factor.is_normal() && factor > 0.0 => {
            Some(Movement::Zoom(factor.log2().into(), session.focus()))
        }
        Event::Rotate(radians) if radians.is_normal() => {
            Some(Movement::Turn(-f64::from(radians).to_degrees()))
        }
        _ => None,
    };
    let mut movements: Vec<_> =
        ui.input(|input| input.events.iter().filter_map(movement_of).collect());
    let touch = ui.input(|input| input.multi_touch());
    if let Some(touch) = touch.filter(|touch| touch.zoom_delta.is_normal()) {
        let anchor = session.layout().place(touch.center_pos);
        movements.push(Movement::Zoom(touch.zoom_delta.log2().into(), anchor));
        movements.push(Movement::Turn(-f64::from(touch.rotation_delta).to_degrees()));
    }
    movements
}
