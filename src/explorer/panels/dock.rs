//! The places beside the picture where panels lie, and the dialog over it.

use super::widgets;
use crate::explorer::actions::Action;
use crate::explorer::keys::{Dock, Panel};
use crate::explorer::session::Session;
use crate::explorer::settings::Settings;
use crate::explorer::theme;
use egui::{Align2, CursorIcon, Id, Modal, Rect, Sense, Ui, accesskit::Role, vec2};

const MARGIN: egui::Vec2 = vec2(12.0, 10.0);
const DIALOG_WIDTH: f32 = 460.0;
/// A dialog's top is at this share of the window's height, so that it holds still as it grows.
const DIALOG_TOP: f32 = 0.16;
/// The points of the window's height that a dialog leaves free below, or takes for its title.
const DIALOG_TRIMMINGS: f32 = 110.0;

pub fn show(
    screen: &mut Ui,
    panel: Panel,
    session: &Session,
    contents: impl FnOnce(&mut Ui) -> Vec<Action>,
) -> Vec<Action> {
    let titled = |ui: &mut Ui| {
        let closes = widgets::header(ui, title(panel));
        let mut actions = contents(ui);
        actions.extend(closes.then_some(Action::Close(panel)));
        actions
    };
    if panel.dock() == Dock::Dialog {
        return dialog(screen.ctx(), panel, titled);
    }
    let rect = session.layout().dock(panel.dock());
    screen.painter().rect_filled(rect, 0, theme::PANEL);
    let resizing = edge(screen, panel.dock(), session);
    let mut actions = titled(&mut widgets::region(screen, rect, MARGIN, Role::Pane, title(panel)));
    actions.extend(resizing);
    actions
}

/// The most height that a dialog's contents may take.
pub fn dialog_height(context: &egui::Context) -> f32 {
    (context.viewport_rect().height() * (1.0 - DIALOG_TOP) - DIALOG_TRIMMINGS).clamp(40.0, 420.0)
}

fn dialog(
    context: &egui::Context,
    panel: Panel,
    contents: impl FnOnce(&mut Ui) -> Vec<Action>,
) -> Vec<Action> {
    let window = context.viewport_rect();
    let id = Id::unique("dialog");
    let area = Modal::default_area(id).fade_in(false).accessible_name(title(panel));
    let area = area.anchor(Align2::CENTER_TOP, vec2(0.0, (DIALOG_TOP * window.height()).round()));
    let modal = Modal::new(id).area(area).frame(theme::card().fill(theme::PANEL).inner_margin(16));
    let shown = modal.show(context, |ui| {
        ui.set_width(DIALOG_WIDTH.min(window.width() - 48.0).max(60.0));
        ui.push_id(title(panel), contents).inner
    });
    let mut actions = shown.inner;
    actions.extend(shown.backdrop_response.clicked().then_some(Action::Close(panel)));
    actions
}

/// A dock's inner edge, which is dragged to change the panels' width.
fn edge(ui: &Ui, dock: Dock, session: &Session) -> Option<Action> {
    let settings = session.settings();
    let panel = session.layout().dock(dock);
    let (inner, outer) = match (dock == Dock::Controls) == settings.panels.on_left {
        true => (panel.right(), panel.left()),
        false => (panel.left(), panel.right()),
    };
    let grip = Rect::from_x_y_ranges(inner - 3.0..=inner + 3.0, panel.y_range());
    let grip = ui.interact(grip, Id::unique(("panel's edge", dock as u8)), Sense::DRAG);
    grip.widget_info(|| egui::WidgetInfo::labeled(Role::Splitter, true, "Edge of the panel"));
    let grip = grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    let grip = grip.on_hover_text("Drag to widen the panels");
    let width = f64::from((grip.interact_pointer_pos()?.x - outer).abs().round());
    let mut edited = settings.clone();
    edited.panels.width =
        width.clamp(*Settings::PANEL_WIDTHS.start(), *Settings::PANEL_WIDTHS.end());
    Action::settings_change(settings, edited)
}

fn title(panel: Panel) -> &'static str {
    match panel {
        Panel::Bookmarks => "Bookmarks and gallery",
        Panel::AddBookmark => "New bookmark",
        Panel::ImportBookmarks => "Import bookmarks",
        Panel::ExportBookmarks => "Export bookmarks",
        Panel::History => "History of places",
        Panel::Colour => "Colouring",
        Panel::Rendering => "Engine and iterations",
        Panel::Export => "Export a picture",
        Panel::Exports => "Queue of exports",
        Panel::GoTo => "Go to",
        Panel::Open => "Open a file",
        Panel::OpenColours => "Load colours",
        Panel::Save => "Save the location",
        Panel::Commands => "Commands",
        Panel::Settings => "Settings",
        Panel::Help => "Keys and gestures",
        Panel::Guide => "How to…",
        Panel::About => "About Hadal",
        Panel::Recipes => "Recipes of morphs",
        Panel::SaveRecipe => "New recipe",
        Panel::Minibrot => "Minibrot found",
        Panel::Entries => "Choose an entry",
    }
}
