//! The inset with the Julia set of the point under the cursor.

use crate::explorer::keys::Command;
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::wording::magnitude;
use egui::{Align2, Area, Id, Label, RichText, Ui, Vec2};

const MARGIN: f32 = 10.0;

/// It lies in the top right corner, and moves to the left one while the cursor is there.
pub fn show(ui: &Ui, session: &Session) {
    let Some(shown) = session.julia().shown() else { return };
    let size = shown.texture.resolution_vec2() / ui.pixels_per_point();
    let picture = session.layout().picture.shrink(MARGIN);
    let usual = Align2::RIGHT_TOP.align_size_within_rect(size + Vec2::splat(4.0 * MARGIN), picture);
    let is_in_the_way = usual.expand(MARGIN).contains(session.layout().position(session.focus()));
    let corner = if is_in_the_way { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
    let area = Area::new(Id::unique("Julia set")).pivot(corner).interactable(false);
    area.fixed_pos(corner.pos_in_rect(&picture)).fade_in(false).show(ui.ctx(), |ui| {
        theme::card().inner_margin(4).show(ui, |ui| {
            ui.set_width(size.x);
            ui.image((shown.texture.id(), size));
            let zoom = magnitude(shown.view.zoom.to_float_exp());
            let enter = session.key(Command::EnterJulia);
            let caption = RichText::new(format!("{enter} enters · zoom {zoom}")).weak();
            ui.add(Label::new(caption).truncate());
        });
    });
}
