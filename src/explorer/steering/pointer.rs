//! Turns the pointer and gestures into moves.

use crate::explorer::panels::theme;
use crate::explorer::session::Session;
use egui::{Event, MouseWheelUnit, PointerButton, Pos2};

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
pub struct Pointer {
    /// With the pointer's last position.
    drag: Option<(Drag, Pos2)>,
}

impl Pointer {
    /// Returns the picture, as a widget.
    pub fn steer(&mut self, ui: &mut egui::Ui, session: &mut Session) -> egui::Response {
        let sense = egui::Sense::CLICK | egui::Sense::DRAG;
        let picture = ui.interact(session.layout.picture, egui::Id::unique("picture"), sense);
        picture.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "The Mandelbrot set")
        });
        let is_used =
            ui.input(|it| it.pointer.delta() != egui::Vec2::ZERO || it.pointer.any_down());
        session.is_cursor_keyed &= !(is_used && picture.hovered());
        if !session.is_cursor_keyed {
            let last = session.cursor.filter(|_| ui.input(|input| input.pointer.has_pointer()));
            session.cursor = picture.hover_pos().map(|at| session.layout.place(at)).or(last);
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
        picture
    }

    /// Returns whether there was one.
    pub fn abandon_drag(&mut self) -> bool {
        self.drag.take().is_some()
    }

    fn drag(&mut self, ui: &egui::Ui, picture: &egui::Response, session: &mut Session) {
        let (pointer, modifiers) = ui.input(|input| (input.pointer.clone(), input.modifiers));
        let layout = session.layout;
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
                let pixels = (now - last) * ui.pixels_per_point();
                session.navigator.drag([pixels.x, pixels.y].map(f64::from), session.size);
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
                session.navigator.enclose(layout.place(origin), layout.place(now), layout.reach());
            }
            Drag::Box(_) => {}
        }
        self.drag = pointer.any_down().then_some((drag, now));
    }
}

/// The wheel, and pinching and twisting on a touch screen or, on macOS, a touchpad.
fn gestures(ui: &egui::Ui, session: &mut Session) {
    let (events, touch) = ui.input(|input| (input.events.clone(), input.multi_touch()));
    let (focus, navigator) = (session.focus(), &mut session.navigator);
    for event in events {
        match event {
            Event::MouseWheel { unit, delta, .. } if delta.y != 0.0 => {
                let per_notch = if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
                navigator
                    .glide(f64::from(delta.y) / per_notch * session.settings.wheel_speed, focus);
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
        let anchor = session.layout.place(touch.center_pos);
        navigator.zoom(touch.zoom_delta.log2().into(), anchor);
        navigator.turn(-f64::from(touch.rotation_delta).to_degrees());
    }
}
