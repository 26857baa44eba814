//! Parts of the lists that are walked with the arrows.

use super::widgets;
use crate::explorer::settings::PanelSettings;
use crate::explorer::theme;
use crate::explorer::thumbnails::Thumbnails;
use crate::formats::Location;
use crate::view::Size;
use egui::{Key, Modifiers, Rect, Response, Ui, Vec2, accesskit::Role, vec2};

const THUMBNAIL: Vec2 = vec2(96.0, 54.0);
/// Twice as many pixels as points are sharp on dense screens, and smooth on others.
pub const ROW_THUMBNAIL_PIXELS: Size = Size { width: 192, height: 108 };
const CARD_THUMBNAIL_PIXELS: Size = Size { width: 320, height: 180 };
/// The margin around a thumbnail, in points.
const MARGIN: f32 = 4.0;
const MIN_CARD_WIDTH: f32 = 150.0;
/// The height of the two lines below a card's thumbnail.
const CARD_TEXT_HEIGHT: f32 = 38.0;

/// Where each of a run of places lies, in rows or in a grid of cards.
#[derive(Clone, Copy)]
pub struct Arrangement {
    pub columns: usize,
    pub cell: Vec2,
}

/// The chosen row of a list whose keys go to one widget, its owner.
#[derive(Default)]
pub struct ListSelection {
    pub index: usize,
    is_revealed: bool,
}

/// A row or a card, with a thumbnail and two lines.
pub struct PlaceCell<'a> {
    pub name: &'a str,
    pub facts: &'a str,
    pub location: &'a Location,
    pub is_selected: bool,
    pub is_card: bool,
}

impl Arrangement {
    pub fn new(width: f32, is_grid: bool) -> Self {
        if !is_grid {
            return Self { columns: 1, cell: vec2(width, THUMBNAIL.y + 2.0 * MARGIN) };
        }
        let columns = (width / MIN_CARD_WIDTH).floor().max(1.0);
        let width = (width / columns).floor();
        let picture = (width - 2.0 * MARGIN) * THUMBNAIL.y / THUMBNAIL.x;
        let cell = vec2(width, picture.round() + 2.0 * MARGIN + CARD_TEXT_HEIGHT);
        Self { columns: columns as usize, cell }
    }

    /// The room that so many places take.
    pub fn size(self, count: usize) -> Vec2 {
        self.cell * vec2(self.columns as f32, count.div_ceil(self.columns) as f32)
    }

    pub fn rect(self, whole: Rect, index: usize) -> Rect {
        let place = vec2((index % self.columns) as f32, (index / self.columns) as f32);
        Rect::from_min_size(whole.min + place * self.cell, self.cell)
    }
}

/// The choice between rows and a grid.
pub fn grid_switch(ui: &mut Ui, settings: &mut PanelSettings) {
    let switch = ui.toggle_value(&mut settings.grid, "Grid");
    switch.on_hover_text("Show larger thumbnails side by side; a wider panel holds more");
}

impl ListSelection {
    pub fn choose(&mut self, index: usize) {
        *self = Self { index, is_revealed: false };
    }

    /// Returns whether an arrow was pressed.
    pub fn steer(&mut self, owner: &Response, count: usize, columns: usize) -> bool {
        let [mut back, mut on] =
            [Key::ArrowUp, Key::ArrowDown].map(|key| presses(owner, key) * columns);
        if columns > 1 {
            back += presses(owner, Key::ArrowLeft);
            on += presses(owner, Key::ArrowRight);
        }
        self.index = (self.index + on).saturating_sub(back).min(count.saturating_sub(1));
        self.is_revealed &= back + on == 0;
        back + on > 0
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

impl PlaceCell<'_> {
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
        let inside = rect.shrink(MARGIN);
        let (picture, text, pixels) = if self.is_card {
            let (picture, text) = inside.split_top_bottom_at_y(inside.bottom() - CARD_TEXT_HEIGHT);
            (picture, text.shrink2(vec2(2.0, 4.0)), CARD_THUMBNAIL_PIXELS)
        } else {
            let (picture, text) = inside.split_left_right_at_x(inside.left() + THUMBNAIL.x);
            (picture, text.shrink2(vec2(10.0, 9.0)), ROW_THUMBNAIL_PIXELS)
        };
        widgets::picture(ui, picture, thumbnails.get_kept(self.location, pixels));
        let lines = [
            (self.name, 14.0, visuals.text_color(), 0.0),
            (self.facts, 12.0, visuals.weak_text_color(), 18.0),
        ];
        for (line, size, colour, down) in lines {
            let font = egui::FontId::proportional(size);
            let mut job = egui::text::LayoutJob::simple_singleline(line.into(), font, colour);
            job.wrap = egui::text::TextWrapping::truncate_at_width(text.width());
            painter.galley(text.min + vec2(0.0, down), painter.layout_job(job), colour);
        }
        response.clone().on_hover_text(format!("{}\n{}", self.name, self.facts));
    }
}
