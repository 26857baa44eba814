//! Parts of the lists that are walked with the arrows.

use super::widgets;
use crate::explorer::theme;
use crate::explorer::thumbnails::Thumbnails;
use crate::formats::Location;
use crate::view::Size;
use egui::{Key, Modifiers, Rect, Response, Ui, accesskit::Role, vec2};

const THUMBNAIL: egui::Vec2 = vec2(96.0, 54.0);
/// Twice as many pixels as points are sharp on dense screens, and smooth on others.
const THUMBNAIL_PIXELS: Size = Size { width: 192, height: 108 };
pub const PLACE_HEIGHT: f32 = THUMBNAIL.y + 8.0;

/// The chosen row of a list whose keys go to one widget, its owner.
#[derive(Default)]
pub struct ListSelection {
    pub index: usize,
    is_revealed: bool,
}

/// A row with a thumbnail and two lines.
pub struct PlaceRow<'a> {
    pub name: &'a str,
    pub facts: &'a str,
    pub location: &'a Location,
    pub is_selected: bool,
}

impl ListSelection {
    pub fn choose(&mut self, index: usize) {
        *self = Self { index, is_revealed: false };
    }

    /// Returns whether an arrow was pressed.
    pub fn steer(&mut self, owner: &Response, rows: usize) -> bool {
        let [up, down] = [Key::ArrowUp, Key::ArrowDown].map(|key| presses(owner, key));
        self.index = (self.index + down).saturating_sub(up).min(rows.saturating_sub(1));
        self.is_revealed &= up + down == 0;
        up + down > 0
    }

    /// Scrolls to the chosen row once, and tells screen readers of it.
    pub fn present(&mut self, ui: &Ui, owner: &Response, row: &Response) {
        if !std::mem::replace(&mut self.is_revealed, true) {
            ui.scroll_to_rect(row.rect, None);
        }
        let chosen = row.id.accesskit_id();
        ui.ctx().accesskit_node_builder(owner.id, |node| node.set_active_descendant(chosen));
    }
}

/// How often a key was pressed in a widget. It does not move the focus.
pub fn presses(owner: &Response, key: Key) -> usize {
    if !owner.has_focus() {
        return 0;
    }
    let count = owner.ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    if count > 0 {
        owner.ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    count
}

/// Presents a row to screen readers.
pub fn as_option(row: &Response, name: &str, is_selected: bool) {
    row.ctx.accesskit_node_builder(row.id, |node| {
        node.set_role(Role::ListBoxOption);
        node.set_label(name);
        node.set_selected(is_selected);
    });
}

/// Whether `text` has every word of `search`, in any order and letter case.
pub fn has_all_words(text: &str, search: &str) -> bool {
    let text = text.to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

impl PlaceRow<'_> {
    pub fn paint(&self, ui: &Ui, response: &Response, thumbnails: &mut Thumbnails) {
        response.widget_info(|| egui::WidgetInfo::new(Role::ListBoxOption));
        as_option(response, self.name, self.is_selected);
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_description(self.facts));
        let rect = response.rect;
        if !ui.is_rect_visible(rect) {
            return;
        }
        let painter = ui.painter_at(rect);
        let visuals = ui.visuals();
        if self.is_selected || response.hovered() {
            let strength = if self.is_selected { 0.2 } else { 0.07 };
            painter.rect_filled(rect, 8, theme::ACCENT.gamma_multiply(strength));
        }
        let picture = Rect::from_min_size(rect.min + vec2(4.0, 4.0), THUMBNAIL);
        widgets::picture(ui, picture, thumbnails.get(self.location, THUMBNAIL_PIXELS));
        let lines = [
            (self.name, 14.0, visuals.text_color(), 9.0),
            (self.facts, 12.0, visuals.weak_text_color(), 30.0),
        ];
        for (text, size, colour, down) in lines {
            let font = egui::FontId::proportional(size);
            let mut job = egui::text::LayoutJob::simple_singleline(text.into(), font, colour);
            job.wrap =
                egui::text::TextWrapping::truncate_at_width(rect.right() - picture.right() - 14.0);
            painter.galley(picture.right_top() + vec2(10.0, down), painter.layout_job(job), colour);
        }
    }
}
