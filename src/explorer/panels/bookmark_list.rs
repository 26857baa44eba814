//! The list of bookmarks and built-in locations.

use super::lists::{Arrangement, ListSelection, PlaceCell, grid_switch, has_all_words};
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
use egui::{Event, Key, Modifiers, Response, Sense, Ui};
use std::sync::LazyLock;

/// The height of the buttons below the list, in points.
const FOOTER: f32 = 66.0;
const ROW_COMMANDS: [(&str, Key, RowCommand, &str); 3] = [
    (
        "Rename",
        Key::F2,
        RowCommand::Edit(BookmarkEdit::Name),
        "Give the chosen bookmark another name (F2)",
    ),
    ("Tag", Key::F3, RowCommand::Edit(BookmarkEdit::Tags), "Give it words to be found by (F3)"),
    ("Delete", Key::Delete, RowCommand::Delete, "Delete it; that can be undone (Delete)"),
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
    /// How many places the last frame had side by side.
    columns: usize,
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
    pub fn new(session: &Session, takes_keys: bool) -> Self {
        let focus = if takes_keys { FirstFocus::default() } else { FirstFocus::NEVER };
        Self { focus, ..Self::selecting(session.library().visited(), session) }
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
        let mut command = self.take_key(ui, session);
        let (field, submission) = self.text_field(ui);
        let mut actions = Vec::from_iter(submission.map(Action::from));
        actions.extend(order_buttons(ui, session.settings()));
        let rows = self.matches(session);
        self.is_typing &= !self.selection.steer(&field, rows.len(), self.columns.max(1));
        let list = egui::ScrollArea::vertical().max_height(ui.available_height() - FOOTER);
        list.auto_shrink(false).show(ui, |ui| {
            actions.extend(self.rows(
                ui,
                &field,
                &rows,
                session.settings().panels.grid,
                thumbnails,
            ));
            let damaged = &session.library().bookmarks().damaged;
            damaged.iter().for_each(|fault| widgets::fault(ui, Some(fault)));
        });

        let chosen = rows.get(self.selection.index);
        let is_own = chosen.is_some_and(|row| row.bookmark.is_some());
        ui.horizontal(|ui| {
            for (text, _, own, tip) in ROW_COMMANDS {
                if widgets::button_if(ui, is_own, text, tip) {
                    command = Some(own);
                }
            }
        });
        ui.horizontal(|ui| {
            for (text, panel, tip) in [
                ("Add this view", Panel::AddBookmark, "Keep this place and its colours"),
                ("Import…", Panel::ImportBookmarks, "Add every location in a folder"),
                ("Export…", Panel::ExportBookmarks, "Copy the bookmarks to a folder"),
            ] {
                actions.extend(widgets::button(ui, text, tip).then_some(Action::OpenPanel(panel)));
            }
        });
        if let Some((command, row)) = command.zip(chosen) {
            actions.extend(self.carry_out(command, row));
            ui.request_repaint();
        }
        actions
    }

    fn carry_out(&mut self, command: RowCommand, row: &BookmarkRow<'_>) -> Vec<Action> {
        match (command, row.bookmark.cloned()) {
            (RowCommand::Go, _) => return vec![row.visit(), Action::Close(Panel::Bookmarks)],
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
    fn take_key(&mut self, ui: &Ui, session: &Session) -> Option<RowCommand> {
        let touches_text = |event: &Event| match event {
            Event::Key { key: Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End, .. } => {
                !self.search.is_empty()
            }
            event => matches!(event, Event::Text(_) | Event::Paste(_)),
        };
        self.is_typing |= ui.input(|input| input.events.iter().any(touches_text));
        // A click in the list takes the caret away, and the keys should work even so.
        let is_latest = session.panel() == Some(Panel::Bookmarks);
        let has_keys =
            self.has_caret || is_latest && ui.memory(|memory| memory.focused().is_none());
        let is_taken = |key| {
            let is_ours =
                has_keys && self.editing.is_none() && !(key == Key::Delete && self.is_typing);
            is_ours && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
        };
        let taken = ROW_COMMANDS.into_iter().find(|&(_, key, ..)| is_taken(key));
        is_taken(Key::Enter).then_some(RowCommand::Go).or(taken.map(|(.., command, _)| command))
    }

    /// The field for searching, or for a new name or tags.
    fn text_field(&mut self, ui: &mut Ui) -> (Response, Option<Submission>) {
        let Some((edit, bookmark, text)) = &mut self.editing else {
            let field = widgets::field(ui, "Search", &mut self.search, "Search names and tags");
            let field = field.on_hover_text("The arrows choose a place, and Enter goes there");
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
        let field = widgets::field(ui, label, text, label).on_hover_text("Enter keeps it");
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
        is_grid: bool,
        thumbnails: &mut Thumbnails,
    ) -> Option<Action> {
        let mut visit = None;
        let arrangement = Arrangement::new(ui.available_width(), is_grid);
        self.columns = arrangement.columns;
        let own = rows.partition_point(|row| row.bookmark.is_some());
        for (title, part) in [("Yours", 0..own), ("Gallery", own..rows.len())] {
            if part.is_empty() {
                continue;
            }
            widgets::caption(ui, title);
            let (whole, _) = ui.allocate_exact_size(arrangement.size(part.len()), Sense::hover());
            for (in_part, index) in part.enumerate() {
                let row @ &BookmarkRow { name, location, .. } = &rows[index];
                let is_selected = index == self.selection.index;
                let rect = arrangement.rect(whole, in_part);
                let response = ui.interact(rect, ui.scope_id().with(index), Sense::CLICK);
                PlaceCell { name, facts: &row.facts(), location, is_selected, is_card: is_grid }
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
        ui.spacing_mut().item_spacing.x = 2.0;
        for (order, tip) in [
            (BookmarkOrder::Name, "The slots first, and then by name"),
            (BookmarkOrder::Depth, "The deepest first"),
            (BookmarkOrder::Date, "The newest first"),
        ] {
            let text = format!("{order:?}");
            let button = ui.selectable_value(&mut edited.panels.bookmark_order, order, &text);
            widgets::named(button, &format!("Sort by {text}")).on_hover_text(tip);
        }
        let from_the_end = egui::Layout::right_to_left(egui::Align::Center);
        ui.with_layout(from_the_end, |ui| grid_switch(ui, &mut edited.panels));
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
