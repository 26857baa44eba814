//! The place beside the picture where the open panel lies.

use super::{theme, widgets};
use crate::explorer::session::Session;
use crate::explorer::settings::Settings;
use egui::{Button, CursorIcon, Rect, RichText, Sense, Ui, accesskit::Role, vec2};

const MARGIN: egui::Vec2 = vec2(12.0, 10.0);
const TITLE_HEIGHT: f32 = 28.0;

pub fn show(
    screen: &mut Ui,
    title: &str,
    session: &mut Session,
    contents: impl FnOnce(&mut Ui, &mut Session),
) {
    let rect = session.layout.panel;
    screen.painter().rect_filled(rect, 0, theme::PANEL);
    edge(screen, rect, session);
    let mut ui = widgets::region(screen, rect, MARGIN, Role::Pane, title);
    // Esc closes it too, so Tab goes straight to the contents.
    let close = Button::new(RichText::new("×").size(18.0)).frame_when_inactive(false);
    let close = |ui: &mut Ui| widgets::named(ui.add(close.sense(Sense::CLICK)), "Close").clicked();
    if egui::Sides::new().height(TITLE_HEIGHT).show(&mut ui, |ui| ui.heading(title), close).1 {
        session.panel = None;
    }
    contents(&mut ui, session);
}

/// Dragging it changes the width.
fn edge(ui: &Ui, panel: Rect, session: &mut Session) {
    let settings = &mut session.settings.panels;
    let (near, far) = match settings.on_left {
        true => (panel.right(), panel.left()),
        false => (panel.left(), panel.right()),
    };
    let grip = Rect::from_x_y_ranges(near - 3.0..=near + 3.0, panel.y_range());
    let grip = ui.interact(grip, egui::Id::unique("panel's edge"), Sense::DRAG);
    grip.widget_info(|| egui::WidgetInfo::labeled(Role::Splitter, true, "Edge of the panel"));
    if let Some(pointer) = grip.interact_pointer_pos() {
        let (least, most) = Settings::PANEL_WIDTHS.into_inner();
        settings.width = f64::from((pointer.x - far).abs().round()).clamp(least, most);
    }
    grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
}
