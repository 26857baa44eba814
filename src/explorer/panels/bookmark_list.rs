//! The list of bookmarks and built-in locations, and the naming of a new bookmark.

use super::lists::{PLACE_HEIGHT, PlaceRow, Selection, has_all_words};
use super::widgets::{self, FirstFocus};
use crate::explorer::bookmarks::built_in;
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::explorer::settings::Order;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::magnitude;
use crate::formats::Location;
use crate::library::{Bookmark, gallery::GALLERY};
use egui::{Button, Event, Key, Modifiers, Response, Sense, Ui, vec2};
use std::sync::LazyLock;

const FOOTER: f32 = 92.0;

static BUILT_IN: LazyLock<Vec<Location>> = LazyLock::new(|| GALLERY.iter().map(built_in).collect());

#[derive(Default)]
pub struct List {
    search: String,
    /// From a touch of the search until an arrow chooses a row, Delete belongs to the text.
    is_typing: bool,
    /// Whether the search had the caret in the last frame.
    has_caret: bool,
    selection: Selection,
    /// What the field holds in place of the search.
    editing: Option<(Edit, Bookmark, String)>,
    focus: FirstFocus,
}

#[derive(Clone, Copy)]
enum Edit {
    Name,
    Tags,
}

#[derive(Default)]
pub struct Naming {
    /// `None` is the window's.
    location: Option<Location>,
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
    pub fn new(session: &Session) -> Self {
        Self::selecting(session.bookmarks.visited.as_deref(), session)
    }

    fn selecting(name: Option<&str>, session: &Session) -> Self {
        let (mut list, bookmarks) = (Self::default(), &session.bookmarks.listing.bookmarks);
        let rows = list.matches(bookmarks, session.settings.panels.bookmark_order);
        list.selection.choose(rows.iter().position(|it| Some(it.name) == name).unwrap_or_default());
        list
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, thumbnails: &mut Thumbnails) {
        let [mut rename, mut tag, mut delete, go] = self.keys(ui);
        let field = self.text_field(ui, session);
        let order = &mut session.settings.panels.bookmark_order;
        ui.horizontal(|ui| {
            ui.weak("Sort by");
            for each in [Order::Name, Order::Depth, Order::Date] {
                let button = ui.selectable_value(order, each, format!("{each:?}"));
                widgets::named(button, &format!("Sort by {each:?}"));
            }
        });
        let listing = session.bookmarks.listing.clone();
        let rows = self.matches(&listing.bookmarks, *order);
        self.is_typing &= !self.selection.steer(&field, rows.len());
        let list = egui::ScrollArea::vertical().max_height(ui.available_height() - FOOTER);
        list.auto_shrink(false).show(ui, |ui| {
            self.rows(ui, &field, &rows, session, thumbnails);
            listing.damaged.iter().for_each(|fault| widgets::fault(ui, Some(fault)));
        });

        let chosen = rows.get(self.selection.index);
        let bookmark = chosen.and_then(|row| row.bookmark);
        ui.horizontal(|ui| {
            let mut button = |text| ui.add_enabled(bookmark.is_some(), Button::new(text)).clicked();
            rename |= button("Rename");
            tag |= button("Tag");
            delete |= button("Delete");
        });
        ui.horizontal(|ui| {
            for (text, panel) in [
                ("Add this view", Panel::AddBookmark),
                ("Import…", Panel::ImportBookmarks),
                ("Export…", Panel::ExportBookmarks),
            ] {
                if ui.button(text).clicked() {
                    session.open_panel(panel);
                }
            }
        });
        widgets::caption(ui, "Enter goes · F2 renames · F3 tags · Delete deletes");
        match (chosen, bookmark) {
            (Some(row), _) if go => {
                session.visit(row.name, row.location.clone());
                session.panel = None;
            }
            (_, Some(bookmark)) if delete => session.delete_bookmark(bookmark),
            (_, Some(bookmark)) if rename || tag => {
                let (edit, text) = match rename {
                    true => (Edit::Name, bookmark.name.clone()),
                    false => (Edit::Tags, bookmark.filing.tags.join(", ")),
                };
                self.editing = Some((edit, bookmark.clone(), text));
                self.focus = FirstFocus::default();
                ui.request_repaint();
            }
            _ => {}
        }
    }

    /// Takes F2, F3, Delete and Enter before the field can, if they are meant for the chosen row.
    fn keys(&mut self, ui: &Ui) -> [bool; 4] {
        let touches_text = |event: &Event| match event {
            Event::Key { key: Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End, .. } => {
                !self.search.is_empty()
            }
            event => matches!(event, Event::Text(_) | Event::Paste(_)),
        };
        self.is_typing |= ui.input(|input| input.events.iter().any(touches_text));
        // A click in the list takes the caret away, and the keys should work even so.
        let has_keys = self.has_caret || ui.memory(|memory| memory.focused().is_none());
        [Key::F2, Key::F3, Key::Delete, Key::Enter].map(|key| {
            let is_ours =
                has_keys && self.editing.is_none() && !(key == Key::Delete && self.is_typing);
            is_ours && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
        })
    }

    /// For searching, or for a new name or tags.
    fn text_field(&mut self, ui: &mut Ui, session: &mut Session) -> Response {
        let Some((edit, bookmark, text)) = &mut self.editing else {
            let field = widgets::field(ui, "Search", &mut self.search, "Search names and tags");
            self.focus.give(&field);
            if field.changed() {
                self.selection.choose(0);
            }
            self.is_typing |= field.changed() || field.is_pointer_button_down_on();
            self.has_caret = field.has_focus();
            return field;
        };
        let label = match edit {
            Edit::Name => "New name",
            Edit::Tags => "Tags, with commas between",
        };
        let field = widgets::field(ui, label, text, label);
        self.focus.give(&field);
        let edited = widgets::entered(&field).then(|| match edit {
            Edit::Name => session.rename_bookmark(bookmark, text).then(|| text.trim().to_owned()),
            Edit::Tags => session.tag_bookmark(bookmark, text).then(|| bookmark.name.clone()),
        });
        if let Some(name) = edited.flatten() {
            *self = Self::selecting(Some(&name), session);
            ui.request_repaint();
        } else if field.lost_focus() {
            self.editing = None;
        }
        field
    }

    fn rows(
        &mut self,
        ui: &mut Ui,
        field: &Response,
        rows: &[Row<'_>],
        session: &mut Session,
        thumbnails: &mut Thumbnails,
    ) {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, row @ &Row { name, location, bookmark }) in rows.iter().enumerate() {
            if index == 0 || rows[index - 1].bookmark.is_some() != bookmark.is_some() {
                ui.add_space(if index == 0 { 0.0 } else { 8.0 });
                widgets::caption(ui, if bookmark.is_some() { "Yours" } else { "Gallery" });
            }
            let is_selected = index == self.selection.index;
            let response =
                ui.allocate_response(vec2(ui.available_width(), PLACE_HEIGHT), Sense::CLICK);
            PlaceRow { name, facts: &row.facts(), location, is_selected }
                .paint(ui, &response, thumbnails);
            if is_selected {
                self.selection.present(ui, field, &response);
            }
            if response.clicked() {
                (self.selection.index, self.is_typing) = (index, false);
                session.visit(name, location.clone());
            }
        }
        if rows.is_empty() {
            ui.weak("Nothing has that name or tag");
        }
    }

    fn matches<'a>(&self, bookmarks: &'a [Bookmark], order: Order) -> Vec<Row<'a>> {
        let mut own = Vec::from_iter(bookmarks);
        let depth = |bookmark: &Bookmark| bookmark.location.view.zoom.to_wide().log2();
        match order {
            Order::Name => {}
            Order::Depth => own.sort_by(|one, other| depth(other).total_cmp(&depth(one))),
            Order::Date => own.sort_by_key(|bookmark| std::cmp::Reverse(bookmark.filing.added)),
        }
        let own = own.into_iter().map(|it| Row {
            name: &it.name,
            location: &it.location,
            bookmark: Some(it),
        });
        let gallery = GALLERY.iter().zip(&*BUILT_IN);
        let gallery =
            gallery.map(|(entry, location)| Row { name: entry.title, location, bookmark: None });
        let found =
            |row: &Row<'_>| has_all_words(&format!("{} {}", row.name, row.tags()), &self.search);
        own.chain(gallery).filter(found).collect()
    }
}

impl Row<'_> {
    fn tags(&self) -> String {
        self.bookmark.map(|bookmark| bookmark.filing.tags.join(", ")).unwrap_or_default()
    }

    fn facts(&self) -> String {
        let zoom = format!("Zoom {}", magnitude(self.location.view.zoom.to_wide()));
        let slot = self.bookmark.and_then(|it| it.slot).map(|slot| format!("slot {slot}"));
        let tags = Some(self.tags()).filter(|tags| !tags.is_empty());
        Vec::from_iter([Some(zoom), slot, tags].into_iter().flatten()).join(" · ")
    }
}

impl Naming {
    pub fn of(location: Option<Location>) -> Self {
        Self { location, ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let location = self.location.clone().unwrap_or_else(|| session.location());
        let usual = format!("View at {}", magnitude(location.view.zoom.to_wide()));
        let field = widgets::field(ui, "Name", &mut self.name, &usual);
        self.focus.give(&field);
        let name = if self.name.trim().is_empty() { &usual } else { &self.name };
        let confirmed = widgets::main_button(ui, "Add").clicked() || widgets::entered(&field);
        if confirmed && session.add_bookmark(name, &location) {
            session.panel = None;
        }
    }
}
