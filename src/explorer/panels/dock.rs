//! The place beside the picture where the open panel lies.

use super::widgets;
use crate::explorer::actions::Action;
use crate::explorer::session::Session;
use crate::explorer::settings::Settings;
use crate::explorer::theme;
use egui::{Button, CursorIcon, Rect, RichText, Sense, Ui, accesskit::Role, vec2};

const MARGIN: egui::Vec2 = vec2(12.0, 10.0);
const TITLE_HEIGHT: f32 = 28.0;

pub fn show(
    screen: &mut Ui,
    title: &str,
    session: &Session,
    contents: impl FnOnce(&mut Ui) -> Vec<Action>,
) -> Vec<Action> {
    let rect = session.layout().panel;
    screen.painter().rect_filled(rect, 0, theme::PANEL);
    let resizing = edge(screen, rect, session.settings());
    let mut ui = widgets::region(screen, rect, MARGIN, Role::Pane, title);
    // Esc closes the panel too, so Tab passes this button by and goes straight to the contents.
    let close = Button::new(RichText::new("×").size(18.0)).frame_when_inactive(false);
    let close = |ui: &mut Ui| widgets::named(ui.add(close.sense(Sense::CLICK)), "Close").clicked();
    let header = egui::Sides::new().height(TITLE_HEIGHT);
    let (_, closes) = header.show(&mut ui, |ui| ui.heading(title), close);
    let mut actions = contents(&mut ui);
    actions.extend(resizing);
    actions.extend(closes.then_some(Action::ClosePanel));
    actions
}

/// The panel's inner edge, which is dragged to change its width.
fn edge(ui: &Ui, panel: Rect, settings: &Settings) -> Option<Action> {
    let (inner, outer) = match settings.panels.on_left {
        true => (panel.right(), panel.left()),
        false => (panel.left(), panel.right()),
    };
    let grip = Rect::from_x_y_ranges(inner - 3.0..=inner + 3.0, panel.y_range());
    let grip = ui.interact(grip, egui::Id::unique("panel's edge"), Sense::DRAG);
    grip.widget_info(|| egui::WidgetInfo::labeled(Role::Splitter, true, "Edge of the panel"));
    let grip = grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    let width = f64::from((grip.interact_pointer_pos()?.x - outer).abs().round());
    let mut edited = settings.clone();
    edited.panels.width =
        width.clamp(*Settings::PANEL_WIDTHS.start(), *Settings::PANEL_WIDTHS.end());
    Action::settings_change(settings, edited)
}
