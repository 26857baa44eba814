//! The list of bookmarks and built-in locations, and the naming of a new bookmark.

use super::theme;
use super::widgets::{self, FirstFocus};
use crate::explorer::bookmarks::{Bookmarks, built_in};
use crate::explorer::keys::{Action, Panel, name_of};
use crate::explorer::session::Session;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::magnitude;
use crate::formats::Location;
use crate::library::{Bookmark, gallery::GALLERY};
use crate::view::Size;
use egui::{Key, Modifiers, Rect, Ui, vec2};
use std::sync::LazyLock;

const THUMBNAIL: egui::Vec2 = vec2(96.0, 54.0);
/// Twice as many pixels as points: sharp on dense screens, and smooth on others.
const THUMBNAIL_PIXELS: Size = Size { width: 192, height: 108 };
const FOOTER: f32 = 64.0;

static BUILT_IN: LazyLock<Vec<Location>> = LazyLock::new(|| GALLERY.iter().map(built_in).collect());

#[derive(Default)]
pub struct List {
    search: String,
    /// From an edit of the search until an arrow chooses a row, Delete belongs to the text.
    is_typing: bool,
    selected: usize,
    renaming: Option<(Bookmark, String)>,
    focus: FirstFocus,
}

#[derive(Default)]
pub struct Naming {
    name: String,
    focus: FirstFocus,
}

struct Row<'a> {
    name: &'a str,
    location: &'a Location,
    /// `None` in the gallery.
    bookmark: Option<&'a Bookmark>,
}

impl List {
    /// With the place that was visited last selected.
    pub fn new(bookmarks: &Bookmarks) -> Self {
        let rows = Self::default().matches(&bookmarks.listing.bookmarks);
        let visited = rows.iter().position(|row| Some(row.name) == bookmarks.visited.as_deref());
        Self { selected: visited.unwrap_or_default(), ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, thumbnails: &mut Thumbnails) {
        let listing = session.bookmarks.listing.clone();
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let [up, down] = [Key::ArrowUp, Key::ArrowDown].map(presses);
        let mut rename = presses(Key::F2) > 0;
        self.is_typing &= up + down == 0;
        let mut delete = self.renaming.is_none() && !self.is_typing && presses(Key::Delete) > 0;
        if up + down > 0 {
            // Otherwise the arrows could also take the caret out of the search field.
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        let reveal = up + down > 0 || self.focus.is_pending();
        let go = self.text_field(ui, session);

        let rows = self.matches(&listing.bookmarks);
        self.selected = (self.selected + down).saturating_sub(up).min(rows.len().saturating_sub(1));
        let list = egui::ScrollArea::vertical().max_height(ui.available_height() - FOOTER);
        list.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (index, row) in rows.iter().enumerate() {
                if index == 0 || rows[index - 1].bookmark.is_some() != row.bookmark.is_some() {
                    ui.add_space(if index == 0 { 0.0 } else { 8.0 });
                    widgets::caption(ui, if row.bookmark.is_some() { "Yours" } else { "Gallery" });
                }
                let response = row.show(ui, index == self.selected, thumbnails);
                if index == self.selected && reveal {
                    response.scroll_to_me(None);
                }
                if response.clicked() {
                    self.selected = index;
                    session.visit(row.name, row.location.clone());
                }
            }
            if rows.is_empty() {
                ui.weak("Nothing has that name");
            }
            listing.damaged.iter().for_each(|fault| widgets::fault(ui, Some(fault)));
        });

        let chosen = rows.get(self.selected);
        let bookmark = chosen.and_then(|row| row.bookmark);
        ui.horizontal(|ui| {
            if ui.button("Add this view").clicked() {
                session.open_panel(Panel::AddBookmark);
            }
            rename |= ui.add_enabled(bookmark.is_some(), egui::Button::new("Rename")).clicked();
            delete |= ui.add_enabled(bookmark.is_some(), egui::Button::new("Delete")).clicked();
        });
        let keys = name_of(Action::Toggle(Panel::Help));
        widgets::caption(
            ui,
            format!("Enter goes · F2 renames · Del deletes · {keys} shows all keys"),
        );
        match (chosen, bookmark) {
            (Some(row), _) if go => {
                session.visit(row.name, row.location.clone());
                session.panel = None;
            }
            (_, Some(bookmark)) if delete => session.delete_bookmark(bookmark),
            (_, Some(bookmark)) if rename => {
                self.renaming = Some((bookmark.clone(), bookmark.name.clone()));
                self.focus = FirstFocus::default();
                ui.ctx().request_repaint();
            }
            _ => {}
        }
    }

    /// For searching, or for a new name. Returns whether Enter asks for a jump.
    fn text_field(&mut self, ui: &mut Ui, session: &mut Session) -> bool {
        let Some((bookmark, name)) = &mut self.renaming else {
            let field = widgets::field(ui, "Search", &mut self.search, "Search");
            self.focus.give(&field);
            if field.changed() {
                (self.selected, self.is_typing) = (0, true);
            }
            // A click in the list takes the caret away, and Enter should work even so.
            let unfocused = ui.memory(|memory| memory.focused().is_none());
            return widgets::entered(&field)
                || (unfocused && ui.input(|i| i.key_pressed(Key::Enter)));
        };
        let field = widgets::field(ui, "New name", name, "New name");
        self.focus.give(&field);
        let renamed = widgets::entered(&field) && session.rename_bookmark(bookmark, name);
        if renamed {
            let mut bookmarks = session.bookmarks.listing.bookmarks.iter();
            let selected = bookmarks.position(|bookmark| bookmark.name == name.trim());
            *self = Self { selected: selected.unwrap_or_default(), ..Self::default() };
            ui.ctx().request_repaint();
        } else if field.lost_focus() {
            self.renaming = None;
        }
        false
    }

    fn matches<'a>(&self, bookmarks: &'a [Bookmark]) -> Vec<Row<'a>> {
        let own = bookmarks.iter().map(|it| Row {
            name: &it.name,
            location: &it.location,
            bookmark: Some(it),
        });
        let gallery = GALLERY.iter().zip(&*BUILT_IN);
        let gallery =
            gallery.map(|(entry, location)| Row { name: entry.title, location, bookmark: None });
        let search = self.search.to_lowercase();
        let found = |row: &Row<'_>| {
            let name = row.name.to_lowercase();
            search.split_whitespace().all(|word| name.contains(word))
        };
        own.chain(gallery).filter(found).collect()
    }
}

impl Row<'_> {
    fn show(&self, ui: &mut Ui, selected: bool, thumbnails: &mut Thumbnails) -> egui::Response {
        let size = vec2(ui.available_width(), THUMBNAIL.y + 8.0);
        let (rect, response) = ui.allocate_exact_size(size, egui::Sense::CLICK);
        let response = widgets::as_button(response, self.name);
        if !ui.is_rect_visible(rect) {
            return response;
        }
        let (painter, visuals) = (ui.painter_at(rect), ui.visuals());
        if selected || response.hovered() {
            let strength = if selected { 0.16 } else { 0.07 };
            painter.rect_filled(rect, 8, theme::ACCENT.gamma_multiply(strength));
        }
        let picture = Rect::from_min_size(rect.min + vec2(4.0, 4.0), THUMBNAIL);
        widgets::picture(ui, picture, thumbnails.get(self.location, THUMBNAIL_PIXELS));
        let mut facts = format!("Zoom {}", magnitude(self.location.view.zoom.to_wide()));
        if let Some(slot) = self.bookmark.and_then(|bookmark| bookmark.slot) {
            facts += &format!(" · key {slot}");
        }
        let lines = [
            (self.name.into(), 14.0, visuals.text_color(), 9.0),
            (facts, 12.0, visuals.weak_text_color(), 30.0),
        ];
        for (text, size, colour, down) in lines {
            let mut job = egui::text::LayoutJob::simple_singleline(
                text,
                egui::FontId::proportional(size),
                colour,
            );
            job.wrap =
                egui::text::TextWrapping::truncate_at_width(rect.right() - picture.right() - 20.0);
            painter.galley(picture.right_top() + vec2(12.0, down), painter.layout_job(job), colour);
        }
        response
    }
}

impl Naming {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let usual = format!("View at {}", magnitude(session.view().zoom.to_wide()));
        let field = widgets::field(ui, "Name", &mut self.name, &usual);
        self.focus.give(&field);
        let name = if self.name.trim().is_empty() { &usual } else { &self.name };
        let confirmed = widgets::main_button(ui, "Add").clicked() || widgets::entered(&field);
        if confirmed && session.add_bookmark(name) {
            session.panel = None;
        }
    }
}
