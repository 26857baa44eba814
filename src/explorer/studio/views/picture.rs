//! The video itself, which is dragged to pan, and the messages over it.

use crate::explorer::actions::Action;
use crate::explorer::panels::{messages, widgets};
use crate::explorer::session::Session;
use crate::explorer::studio::edit::{Edit, Page};
use crate::explorer::studio::preview::Preview;
use crate::explorer::studio::state::State;
use crate::explorer::theme;
use crate::explorer::wording::capitalised;
use crate::view::Size;
use egui::accesskit::{Live, Role};
use egui::emath::GuiRounding;
use egui::{Align2, Area, Color32, CursorIcon, Id, Label, Rect, RichText, Sense, Ui, vec2};

const MARGIN: f32 = 12.0;
const MAX_MESSAGE_WIDTH: f32 = 460.0;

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

    let width = (rect.width() - 2.0 * MARGIN).clamp(100.0, MAX_MESSAGE_WIDTH);
    let area = |name: &str, pivot: Align2| {
        let at = pivot.pos_in_rect(&rect.shrink(MARGIN));
        Area::new(Id::unique(name)).pivot(pivot).fixed_pos(at).fade_in(false)
    };
    if preview.fault().is_some() || preview.preparation().is_some() {
        area("preview's state", Align2::CENTER_CENTER).interactable(false).show(ui.ctx(), |ui| {
            ui.set_max_width(width);
            theme::card().show(ui, |ui| show_state(ui, preview));
        });
    }
    let export = session.exports().running().filter(|_| state.page != Page::Export);
    if export.is_some() || !session.notices().current().is_empty() {
        area("studio's messages", Align2::LEFT_BOTTOM).show(ui.ctx(), |ui| {
            ui.set_max_width(width);
            edits.extend(show_notices(ui, session));
            if let Some(control) = &export {
                theme::card().show(ui, |ui| {
                    ui.set_width(width / 2.0);
                    edits.extend(messages::job(ui, "Exporting", control).map(Edit::from));
                });
            }
        });
    }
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

/// Gives the edit that dismisses a notice, if one is clicked.
fn show_notices(ui: &mut Ui, session: &Session) -> Option<Edit> {
    let mut dismissed = None;
    for notice in session.notices().current() {
        let colour = if notice.is_warning { theme::WARNING } else { theme::TEXT };
        let label = Label::new(RichText::new(&notice.text).color(colour)).sense(Sense::CLICK);
        let label = theme::card().show(ui, |ui| ui.add(label)).inner;
        ui.ctx().accesskit_node_builder(label.id, |node| node.set_live(Live::Polite));
        dismissed =
            dismissed.or(label.clicked().then(|| Action::Dismiss(notice.text.clone()).into()));
    }
    dismissed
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
