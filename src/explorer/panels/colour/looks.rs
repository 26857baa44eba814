//! The Looks tab: the user's own looks and the built-in ones, each previewed on the present view.

use super::previews::{self, Previews, Slot};
use crate::colour::{Colouring, looks};
use crate::explorer::panels::widgets;
use crate::explorer::session::Session;
use egui::{Align2, FontId, Ui, vec2};

const MIN_PREVIEW_WIDTH: f32 = 96.0;
const CAPTION_HEIGHT: f32 = 18.0;

pub fn show(ui: &mut Ui, session: &Session, previews: &mut Previews, colouring: &mut Colouring) {
    widgets::fault(ui, previews.follow(session));
    let own = &session.library().colours().looks;
    let mut all = Vec::from_iter(own.iter().map(|saved| (saved.name.as_str(), &saved.colouring)));
    all.append(&mut looks::all().collect());
    let all = Vec::from_iter(all.into_iter().enumerate());
    let present = colouring.clone().unlocked();

    let gap = ui.spacing().item_spacing.x;
    let room = ui.available_width();
    let in_a_row = ((room + gap) / (MIN_PREVIEW_WIDTH + gap)).floor().max(1.0);
    let width = (room + gap) / in_a_row - gap - 1.0;
    let height = width * previews::SIZE.height as f32 / previews::SIZE.width as f32;
    for row in all.chunks(in_a_row as usize) {
        ui.horizontal(|ui| {
            for &(number, (name, look)) in row {
                let button = egui::Button::selectable(*look == present, "");
                let button = ui.add_sized(vec2(width, height + CAPTION_HEIGHT), button);
                let inside = button.rect.shrink(2.0);
                let (picture, caption) = inside.split_top_bottom_at_y(button.rect.top() + height);
                if ui.is_rect_visible(picture) {
                    widgets::picture(
                        ui,
                        picture,
                        previews.get(ui.ctx(), session, Slot::Look(number), look),
                    );
                    let font = FontId::proportional(12.0);
                    let colour = ui.visuals().text_color();
                    let painter = ui.painter_at(caption);
                    painter.text(caption.center(), Align2::CENTER_CENTER, name, font, colour);
                }
                if button.gained_focus() {
                    button.scroll_to_me(None);
                }
                if widgets::named(button, name)
                    .on_hover_text(format!("Use the look {name}"))
                    .clicked()
                {
                    *colouring = colouring.with_look(look.clone());
                }
            }
        });
    }
}
