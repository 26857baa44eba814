//! The video itself, which is dragged to pan, and the messages over it.

use crate::explorer::panels::{messages, widgets};
use crate::explorer::session::Session;
use crate::explorer::studio::edit::{Edit, Page};
use crate::explorer::studio::preview::Preview;
use crate::explorer::studio::state::State;
use crate::explorer::theme;
use crate::explorer::wording::capitalised;
use crate::view::Size;
use egui::accesskit::Role;
use egui::emath::GuiRounding;
use egui::{Color32, CursorIcon, Id, Label, Rect, Sense, Ui, vec2};

const MARGIN: f32 = 12.0;

/// The largest picture of this `size` that fits the `stage`, on whole pixels.
pub fn rect_in(stage: Rect, size: Size, pixels_per_point: f32) -> Rect {
    let shape = vec2(size.width as f32, size.height as f32);
    let room = (stage.size() - vec2(2.0, 2.0) * MARGIN).max(vec2(1.0, 1.0));
    Rect::from_center_size(stage.center(), shape * (room / shape).min_elem())
        .round_to_pixels(pixels_per_point)
}

pub fn show(
    ui: &mut Ui,
    rect: Rect,
    state: &State,
    preview: &Preview,
    session: &Session,
) -> Vec<Edit> {
    match preview.texture() {
        Some(texture) => egui::Image::new(texture).paint_at(ui, rect),
        None => _ = ui.painter().rect_filled(rect, 0, ui.visuals().extreme_bg_color),
    }
    let picture =
        ui.interact(rect, Id::unique("video"), Sense::DRAG).on_hover_cursor(CursorIcon::Grab);
    picture.widget_info(|| egui::WidgetInfo::labeled(Role::Image, true, "The video"));
    let mut edits = Vec::new();
    // A drag's first frame also has the move that brought the pointer there.
    if picture.dragged() && !picture.drag_started() {
        show_thirds(ui, rect);
        let moved = 2.0 * picture.drag_delta() / rect.height();
        edits.extend((moved.length() > 0.0).then(|| Edit::Pan([-moved.x, moved.y].map(f64::from))));
    }

    if preview.fault().is_some() || preview.preparation().is_some() {
        messages::card_in_middle(ui.ctx(), rect, |ui| show_state(ui, preview));
    }
    let actions = messages::notices_and_jobs(ui.ctx(), rect, session, state.page == Page::Export);
    edits.extend(actions.into_iter().map(Edit::from));
    edits
}

fn show_state(ui: &mut Ui, preview: &Preview) {
    widgets::fault(ui, preview.fault());
    if let Some(progress) = preview.preparation() {
        let stage = if progress.stage.is_empty() { "preparing" } else { progress.stage };
        ui.add(
            Label::new(format!("{} {:.0}%", capitalised(stage), 100.0 * progress.fraction))
                .extend(),
        );
        ui.ctx().request_repaint_after_secs(0.15);
    }
}

/// Lines to frame a subject by.
fn show_thirds(ui: &Ui, rect: Rect) {
    let stroke = (1.0, Color32::from_white_alpha(70));
    for share in [1.0 / 3.0, 2.0 / 3.0] {
        let at = rect.lerp_inside(vec2(share, share));
        ui.painter().vline(at.x, rect.y_range(), stroke);
        ui.painter().hline(rect.x_range(), at.y, stroke);
    }
    for stroke in theme::OUTLINE {
        ui.painter().circle_stroke(rect.center(), 6.0, (stroke.0 * 0.6, stroke.1));
    }
}
