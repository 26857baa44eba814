//! The list of bookmarks and built-in locations.

use super::lists::{ListSelection, PLACE_HEIGHT, PlaceRow, has_all_words};
use super::widgets::{self, FirstFocus};
use crate::explorer::actions::{Action, LibraryAction, Submission};
use crate::explorer::keys::Panel;
use crate::explorer::session::Session;
use crate::explorer::settings::{BookmarkOrder, Settings};
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::user_library::built_in;
use crate::explorer::wording::magnitude;
use crate::formats::Location;
use crate::library::{Bookmark, gallery::GALLERY};
use egui::{Button, Event, Key, Modifiers, Response, Sense, Ui, vec2};
use std::sync::LazyLock;

/// The height of the buttons below the list, in points.
const FOOTER: f32 = 92.0;
const ROW_COMMANDS: [(&str, Key, RowCommand); 3] = [
    ("Rename", Key::F2, RowCommand::Edit(BookmarkEdit::Name)),
    ("Tag", Key::F3, RowCommand::Edit(BookmarkEdit::Tags)),
    ("Delete", Key::Delete, RowCommand::Delete),
];

static BUILT_IN: LazyLock<Vec<Location>> = LazyLock::new(|| GALLERY.iter().map(built_in).collect());

#[derive(Default)]
pub struct BookmarkList {
    search: String,
    /// From a touch of the search until an arrow chooses a row, Delete belongs to the text.
    is_typing: bool,
    /// Whether the search had the caret in the last frame.
    has_caret: bool,
    selection: ListSelection,
    /// What the field holds in place of the search.
    editing: Option<(BookmarkEdit, Bookmark, String)>,
    /// The name that the edited bookmark will have, if the last frame submitted an edit.
    submitted: Option<String>,
    focus: FirstFocus,
}

#[derive(Clone, Copy)]
enum BookmarkEdit {
    Name,
    Tags,
}

/// What the user asks to do with the chosen row.
#[derive(Clone, Copy)]
enum RowCommand {
    Edit(BookmarkEdit),
    Delete,
    Go,
}

struct BookmarkRow<'a> {
    name: &'a str,
    location: &'a Location,
    /// This is `None` in the gallery.
    bookmark: Option<&'a Bookmark>,
}

impl BookmarkList {
    /// The list starts with the place that was visited last selected.
    pub fn new(session: &Session) -> Self {
        Self::selecting(session.library().visited(), session)
    }

    fn selecting(name: Option<&str>, session: &Session) -> Self {
        let mut list = Self::default();
        let index = list.matches(session).iter().position(|row| Some(row.name) == name);
        list.selection.choose(index.unwrap_or_default());
        list
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Vec<Action> {
        if let Some(name) =
            self.submitted.take().filter(|_| session.workspace().refusal().is_none())
        {
            *self = Self::selecting(Some(&name), session);
        }
        let mut command = self.take_key(ui);
        let (field, submission) = self.text_field(ui);
        let mut actions = Vec::from_iter(submission.map(Action::from));
        actions.extend(order_buttons(ui, session.settings()));
        let rows = self.matches(session);
        self.is_typing &= !self.selection.steer(&field, rows.len());
        let list = egui::ScrollArea::vertical().max_height(ui.available_height() - FOOTER);
        list.auto_shrink(false).show(ui, |ui| {
            actions.extend(self.rows(ui, &field, &rows, thumbnails));
            let damaged = &session.library().bookmarks().damaged;
            damaged.iter().for_each(|fault| widgets::fault(ui, Some(fault)));
        });

        let chosen = rows.get(self.selection.index);
        let is_own = chosen.is_some_and(|row| row.bookmark.is_some());
        ui.horizontal(|ui| {
            for (text, _, own) in ROW_COMMANDS {
                if ui.add_enabled(is_own, Button::new(text)).clicked() {
                    command = Some(own);
                }
            }
        });
        ui.horizontal(|ui| {
            for (text, panel) in [
                ("Add this view", Panel::AddBookmark),
                ("Import…", Panel::ImportBookmarks),
                ("Export…", Panel::ExportBookmarks),
            ] {
                actions.extend(ui.button(text).clicked().then_some(Action::OpenPanel(panel)));
            }
        });
        widgets::caption(ui, "Enter goes · F2 renames · F3 tags · Delete deletes");
        if let Some((command, row)) = command.zip(chosen) {
            actions.extend(self.carry_out(command, row));
            ui.request_repaint();
        }
        actions
    }

    fn carry_out(&mut self, command: RowCommand, row: &BookmarkRow<'_>) -> Vec<Action> {
        match (command, row.bookmark.cloned()) {
            (RowCommand::Go, _) => return vec![row.visit(), Action::ClosePanel],
            (RowCommand::Delete, Some(bookmark)) => {
                return vec![LibraryAction::DeleteBookmark(Box::new(bookmark)).into()];
            }
            (RowCommand::Edit(edit), Some(bookmark)) => {
                let text = match edit {
                    BookmarkEdit::Name => bookmark.name.clone(),
                    BookmarkEdit::Tags => row.tags(),
                };
                self.editing = Some((edit, bookmark, text));
                self.focus = FirstFocus::default();
            }
            (_, None) => {}
        }
        Vec::new()
    }

    /// Takes F2, F3, Delete or Enter before the field can, if it is meant for the chosen row.
    fn take_key(&mut self, ui: &Ui) -> Option<RowCommand> {
        let touches_text = |event: &Event| match event {
            Event::Key { key: Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End, .. } => {
                !self.search.is_empty()
            }
            event => matches!(event, Event::Text(_) | Event::Paste(_)),
        };
        self.is_typing |= ui.input(|input| input.events.iter().any(touches_text));
        // A click in the list takes the caret away, and the keys should work even so.
        let has_keys = self.has_caret || ui.memory(|memory| memory.focused().is_none());
        let is_taken = |key| {
            let is_ours =
                has_keys && self.editing.is_none() && !(key == Key::Delete && self.is_typing);
            is_ours && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
        };
        let taken = ROW_COMMANDS.into_iter().find(|&(_, key, _)| is_taken(key));
        is_taken(Key::Enter).then_some(RowCommand::Go).or(taken.map(|(.., command)| command))
    }

    /// The field for searching, or for a new name or tags.
    fn text_field(&mut self, ui: &mut Ui) -> (Response, Option<Submission>) {
        let Some((edit, bookmark, text)) = &mut self.editing else {
            let field = widgets::field(ui, "Search", &mut self.search, "Search names and tags");
            self.focus.give(&field);
            if field.changed() {
                self.selection.choose(0);
            }
            self.is_typing |= field.changed() || field.is_pointer_button_down_on();
            self.has_caret = field.has_focus();
            return (field, None);
        };
        let label = match edit {
            BookmarkEdit::Name => "New name",
            BookmarkEdit::Tags => "Tags, with commas between",
        };
        let field = widgets::field(ui, label, text, label);
        self.focus.give(&field);
        let submission = widgets::entered(&field).then(|| {
            let bookmark = Box::new(bookmark.clone());
            match edit {
                BookmarkEdit::Name => {
                    self.submitted = Some(text.trim().into());
                    Submission::RenameBookmark { bookmark, name: text.clone() }
                }
                BookmarkEdit::Tags => {
                    self.submitted = Some(bookmark.name.clone());
                    Submission::TagBookmark { bookmark, tags: text.clone() }
                }
            }
        });
        self.editing.take_if(|_| field.lost_focus());
        (field, submission)
    }

    fn rows(
        &mut self,
        ui: &mut Ui,
        field: &Response,
        rows: &[BookmarkRow<'_>],
        thumbnails: &mut Thumbnails,
    ) -> Option<Action> {
        let mut visit = None;
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, row @ &BookmarkRow { name, location, bookmark }) in rows.iter().enumerate() {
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
                self.selection.index = index;
                self.is_typing = false;
                visit = Some(row.visit());
            }
        }
        if rows.is_empty() {
            ui.weak("Nothing has that name or tag");
        }
        visit
    }

    fn matches<'a>(&self, session: &'a Session) -> Vec<BookmarkRow<'a>> {
        let mut own = Vec::from_iter(&session.library().bookmarks().bookmarks);
        let depth = |bookmark: &Bookmark| bookmark.location.view.zoom.to_float_exp().log2();
        match session.settings().panels.bookmark_order {
            BookmarkOrder::Name => {}
            BookmarkOrder::Depth => own.sort_by(|one, other| depth(other).total_cmp(&depth(one))),
            BookmarkOrder::Date => {
                own.sort_by_key(|bookmark| std::cmp::Reverse(bookmark.filing.added))
            }
        }
        let own = own.into_iter().map(|bookmark| BookmarkRow {
            name: &bookmark.name,
            location: &bookmark.location,
            bookmark: Some(bookmark),
        });
        let gallery = GALLERY.iter().zip(&*BUILT_IN);
        let gallery = gallery.map(|(entry, location)| BookmarkRow {
            name: entry.title,
            location,
            bookmark: None,
        });
        let is_match = |row: &BookmarkRow<'_>| {
            has_all_words(&format!("{} {}", row.name, row.tags()), &self.search)
        };
        own.chain(gallery).filter(is_match).collect()
    }
}

fn order_buttons(ui: &mut Ui, settings: &Settings) -> Option<Action> {
    let mut edited = settings.clone();
    ui.horizontal(|ui| {
        ui.weak("Sort by");
        for order in [BookmarkOrder::Name, BookmarkOrder::Depth, BookmarkOrder::Date] {
            let text = format!("{order:?}");
            let button = ui.selectable_value(&mut edited.panels.bookmark_order, order, &text);
            widgets::named(button, &format!("Sort by {text}"));
        }
    });
    Action::settings_change(settings, edited)
}

impl BookmarkRow<'_> {
    fn visit(&self) -> Action {
        Action::Visit(self.name.into(), Box::new(self.location.clone()))
    }

    fn tags(&self) -> String {
        self.bookmark.map(|bookmark| bookmark.filing.tags.join(", ")).unwrap_or_default()
    }

    fn facts(&self) -> String {
        let zoom = format!("Zoom {}", magnitude(self.location.view.zoom.to_float_exp()));
        let slot =
            self.bookmark.and_then(|bookmark| bookmark.slot).map(|slot| format!("slot {slot}"));
        let tags = Some(self.tags()).filter(|tags| !tags.is_empty());
        Vec::from_iter([Some(zoom), slot, tags].into_iter().flatten()).join(" · ")
    }
}
