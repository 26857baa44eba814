//! Parts that several panels share.

use super::theme;
use crate::explorer::wording::capitalised;
use egui::{Key, Response, RichText, TextEdit, TextureHandle, Ui, vec2};

/// Puts the caret in a field once, when its panel appears.
pub struct FirstFocus(bool);

impl Default for FirstFocus {
    fn default() -> Self {
        Self(true)
    }
}

impl FirstFocus {
    pub fn is_pending(&self) -> bool {
        self.0
    }

    /// Also selects the text, so that typing replaces it.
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

/// Returns whether its close button was clicked.
pub fn title_bar(ui: &mut Ui, title: &str) -> bool {
    let close = |ui: &mut Ui| {
        let button = egui::Button::new(RichText::new("×").size(18.0)).frame_when_inactive(false);
        named(ui.add(button), "Close").clicked()
    };
    egui::Sides::new().height(28.0).show(ui, |ui| ui.heading(title), close).1
}

/// Gives a widget the name by which screen readers know it.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Presents something that was painted by hand to screen readers.
pub fn as_button(response: Response, name: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, name));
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

/// Rows of a label and its control.
pub fn form(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new(name).num_columns(2).min_col_width(76.0).show(ui, rows);
}

pub fn row(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> Response) -> Response {
    let label = ui.weak(label);
    let response = ui.horizontal(control).inner.labelled_by(label.id);
    ui.end_row();
    response
}

/// A row with a menu of `options`.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) {
    row(ui, label, |ui| {
        let menu = egui::ComboBox::from_id_salt(label).width(170.0).selected_text(name(value));
        let items = |ui: &mut Ui| {
            for option in options {
                let text = name(&option);
                ui.selectable_value(value, option, text);
            }
        };
        menu.show_ui(ui, items).response
    });
}

/// A thumbnail, or its empty place while it is rendered.
pub fn picture(ui: &Ui, rect: egui::Rect, texture: Option<TextureHandle>) {
    match texture {
        Some(texture) => egui::Image::new(&texture).corner_radius(5).paint_at(ui, rect),
        None => _ = ui.painter().rect_filled(rect, 5, ui.visuals().extreme_bg_color),
    }
}
