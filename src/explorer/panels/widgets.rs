//! Parts that several panels share.

use crate::explorer::keys::{Command, item_of};
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::wording::capitalised;
use egui::accesskit::Role;
use egui::{Key, Rect, Response, RichText, TextEdit, TextureHandle, Ui, Vec2, vec2};

const TITLE_HEIGHT: f32 = 28.0;

/// Puts the caret in a field once, when its panel appears.
pub struct FirstFocus(bool);

impl Default for FirstFocus {
    fn default() -> Self {
        Self(true)
    }
}

impl FirstFocus {
    /// Leaves the keys where they are.
    pub const NEVER: Self = Self(false);

    /// Gives the field the caret if that is still due, and selects its text, so that typing
    /// replaces it.
    pub fn give(&mut self, field: &Response) {
        self.0 &= !field.has_focus();
        if self.0 {
            field.request_focus();
            let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
            let [start, end] = [0, usize::MAX / 2].map(egui::text::CCursor::new);
            state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
            state.store(&field.ctx, field.id);
        }
    }
}

/// A part of the window, which screen readers know by its name.
pub fn region(screen: &mut Ui, rect: Rect, margin: Vec2, role: Role, name: &str) -> Ui {
    let inner = rect.shrink2(margin.min(rect.size() / 2.0));
    let builder = egui::UiBuilder::new().id_salt(name).max_rect(inner);
    let mut ui = screen.new_child(builder.accessibility_role(role).accessibility_label(name));
    ui.set_clip_rect(rect);
    ui
}

/// Contents that scroll, and follow the focus.
pub fn scrolled<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let follow_focus = |ui: &mut Ui| {
        let outcome = contents(ui);
        reveal_focus(ui);
        outcome
    };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, follow_focus).inner
}

/// Scrolls to a widget that has just got the focus. It goes last in a scroll area.
pub fn reveal_focus(ui: &Ui) {
    let focused = focused(ui.ctx()).filter(|widget| widget.layer_id == ui.layer_id());
    let slot = ui.scope_id().with("revealed");
    let id = focused.as_ref().map(|widget| widget.id);
    let last = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(slot), id));
    if let Some(focused) = focused.filter(|_| last != id) {
        ui.scroll_to_rect(focused.rect.expand2(vec2(0.0, 70.0)), None);
    }
}

/// Shows which widget has the keys, whatever its kind.
pub fn ring_focus(context: &egui::Context) {
    if let Some(focused) = focused(context).filter(|widget| widget.interact_rect.is_positive()) {
        let painter = context.layer_painter(focused.layer_id);
        let stroke = (1.5, theme::ACCENT);
        painter.rect_stroke(focused.interact_rect, 6, stroke, egui::StrokeKind::Middle);
    }
}

fn focused(context: &egui::Context) -> Option<Response> {
    context.read_response(context.memory(|memory| memory.focused())?)
}

pub fn button_width(ui: &Ui, text: &str) -> f32 {
    let font = egui::TextStyle::Button.resolve(ui.style());
    let text = ui.painter().layout_no_wrap(text.into(), font, theme::TEXT);
    text.size().x.ceil() + 2.0 * ui.spacing().button_padding.x
}

/// A button in a bar, for a command that has a key of its own.
pub fn link<'a>(
    ui: &mut Ui,
    contents: impl egui::IntoAtoms<'a>,
    command: Command,
    session: &Session,
) -> Response {
    let is_open = matches!(command, Command::Toggle(panel) if session.workspace().is_open(panel));
    let button = ui.add(egui::Button::selectable(is_open, contents).sense(egui::Sense::CLICK));
    let about = item_of(command).map_or("", |item| item.about);
    match session.settings().keys.shortcut(command) {
        key if key.is_empty() => button.on_hover_text(about),
        key => button.on_hover_text(format!("{about} ({key})")),
    }
}

/// A button with its tooltip. Returns whether it was clicked.
pub fn button(ui: &mut Ui, text: &str, tip: &str) -> bool {
    button_if(ui, true, text, tip)
}

pub fn button_if(ui: &mut Ui, is_enabled: bool, text: &str, tip: &str) -> bool {
    let button = ui.add_enabled(is_enabled, egui::Button::new(text));
    button.on_hover_text(tip).on_disabled_hover_text(tip).clicked()
}

/// A panel's or a dialog's title. Returns whether its button was clicked to close it.
pub fn header(ui: &mut Ui, title: &str) -> bool {
    // Esc closes it too, so Tab passes this button by and goes straight to the contents.
    let close = egui::Button::new(RichText::new("×").size(18.0)).frame_when_inactive(false);
    let close = |ui: &mut Ui| {
        named(ui.add(close.sense(egui::Sense::CLICK)), "Close")
            .on_hover_text("Close (Esc)")
            .clicked()
    };
    egui::Sides::new().height(TITLE_HEIGHT).show(ui, |ui| ui.heading(title), close).1
}

/// The title of a part of a panel.
pub fn subheading(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(title).color(theme::ACCENT));
}

/// Gives a widget the name by which screen readers know it.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Presents something that was painted by hand to screen readers.
pub fn as_button(response: Response, name: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(Role::Button, true, name));
    response
}

/// A text field as wide as there is room for.
pub fn field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    let edit = TextEdit::singleline(text).id_salt(name).hint_text(hint.to_owned());
    // Enter is the panel's, and leaves the caret where it is.
    let edit = edit.return_key(None).margin(vec2(8.0, 5.0)).desired_width(ui.available_width());
    named(ui.add(edit), name)
}

/// Whether Enter was pressed in this field.
pub fn entered(field: &Response) -> bool {
    field.has_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// The button that Enter stands for.
pub fn main_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(egui::Button::new(text).fill(ui.visuals().selection.bg_fill))
}

pub fn caption(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().weak());
}

pub fn fault(ui: &mut Ui, fault: Option<&str>) {
    if let Some(fault) = fault {
        ui.colored_label(theme::WARNING, capitalised(fault));
    }
}

/// A number with its unit, which changes once the typing has ended.
pub fn quantity<'a>(value: &'a mut f64, unit: &str) -> egui::DragValue<'a> {
    egui::DragValue::new(value).suffix(unit.to_owned()).max_decimals(1).update_while_editing(false)
}

/// Rows of a label and its control.
pub fn form<T>(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui) -> T) {
    egui::Grid::new(name).num_columns(2).min_col_width(76.0).show(ui, rows);
}

/// The response covers the label too, so a tooltip shows over either.
pub fn row(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> Response) -> Response {
    let label = ui.weak(label);
    let response = ui.horizontal(control).inner.labelled_by(label.id);
    ui.end_row();
    response.union(label)
}

/// A row with a menu of `options`.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Response {
    row(ui, label, |ui| menu(ui, label, value, options, name))
}

/// A menu of `options`, for which `id` must be unique in its panel.
pub fn menu<T: PartialEq>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Response {
    let menu = egui::ComboBox::from_id_salt(id).width(170.0).selected_text(name(value));
    let items = |ui: &mut Ui| {
        for option in options {
            let text = name(&option);
            ui.selectable_value(value, option, text);
        }
    };
    menu.show_ui(ui, items).response
}

/// A thumbnail, or its empty place while it is rendered.
pub fn picture(ui: &Ui, rect: Rect, texture: Option<TextureHandle>) {
    match texture {
        Some(texture) => egui::Image::new(&texture).corner_radius(5).paint_at(ui, rect),
        None => _ = ui.painter().rect_filled(rect, 5, ui.visuals().extreme_bg_color),
    }
}
