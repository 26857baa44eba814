//! What the finder has found, and how far to go towards it.

use super::theme;
use super::widgets::{self, form, row};
use crate::explorer::canvas::Placement;
use crate::explorer::jobs::{DOUBLING, Found};
use crate::explorer::session::Session;
use crate::explorer::wording::{count, magnitude};
use crate::view::{Frame, View};
use egui::{Button, Key, Ui, Vec2, vec2};

pub fn show(ui: &mut Ui, picture: &egui::Painter, session: &mut Session) {
    let Some(found) = session.jobs.found.clone() else {
        return;
    };
    mark(picture, &found, session);
    form(ui, "minibrot", |ui| {
        row(ui, "Period", |ui| ui.label(count(found.minibrot.period)));
        row(ui, "Size", |ui| ui.label(magnitude(found.minibrot.size)));
    });
    let entered = ui.memory(|memory| memory.focused().is_none())
        && ui.input(|input| input.key_pressed(Key::Enter));
    let ways = [
        (DOUBLING, "Halfway: the shape doubled"),
        (0.75, "Three quarters: fourfold"),
        (1.0, "All the way"),
    ];
    for (share, text) in ways {
        let zoom = found.minibrot.jump(&found.from, share, 0).view.zoom.to_wide();
        let button = Button::new(text).shortcut_text(magnitude(zoom));
        let button = ui.add(button.min_size(vec2(ui.available_width(), 28.0)));
        if widgets::named(button, text).clicked() || (entered && share == 1.0) {
            session.approach(&found, share);
        }
    }
    widgets::caption(ui, "Enter goes all the way · Shift+M goes halfway");
}

/// Rings the nucleus.
fn mark(picture: &egui::Painter, found: &Found, session: &Session) {
    let screen = session.screen();
    let view = View { centre: found.minibrot.nucleus.clone(), ..screen.view.clone() };
    let Some(placement) = Placement::of(&screen, &Frame { view, ..screen }) else {
        return;
    };
    let middle = [screen.size.width, screen.size.height].map(|side| f64::from(side) / 2.0);
    let [x, y] = placement.in_sheet(middle).map(|pixel| pixel as f32 / picture.pixels_per_point());
    let nucleus = egui::pos2(x, y);
    for stroke in theme::OUTLINE {
        picture.circle_stroke(nucleus, 14.0, stroke);
        for arm in [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN] {
            picture.line_segment([nucleus + 14.0 * arm, nucleus + 28.0 * arm], stroke);
        }
    }
}
