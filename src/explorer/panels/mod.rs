//! Everything beside and over the picture: the bars, the one docked panel, and the messages.
//!
//! A panel keeps what only it needs, such as half-typed text. It reads the session, and returns the
//! actions that the user has asked for.

mod bookmark_list;
mod bookmark_name;
mod colour;
mod command_list;
mod dock;
mod entries;
pub mod export;
mod files;
mod go_to;
mod gradient_strip;
mod help;
mod history;
mod julia_inset;
mod lists;
mod menu;
pub mod messages;
mod minibrot;
mod overlay;
pub mod path_field;
pub mod queue;
mod rendering;
mod settings;
mod status;
pub mod widgets;

use super::actions::Action;
use super::keys::Panel;
use super::navigation::Place;
use super::session::Session;
use super::thumbnails::Thumbnails;
use bookmark_list::BookmarkList;
use bookmark_name::BookmarkNamePanel;
use command_list::CommandList;
use egui::{Painter, Ui};
use files::FilePanel;
use go_to::GoToPanel;

#[derive(Default)]
pub struct Panels {
    /// The panel that was shown in the last frame.
    shown: Option<Panel>,
    thumbnails: Thumbnails,
    menus: menu::Menus,
    bookmarks: BookmarkList,
    bookmark_name: BookmarkNamePanel,
    history: history::HistoryTree,
    commands: CommandList,
    colour: colour::ColourPanel,
    go_to: GoToPanel,
    export: export::ExportPanel,
    files: FilePanel,
    entries: entries::EntryList,
    minibrot: minibrot::MinibrotPanel,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: &egui::Response,
        session: &Session,
    ) -> Vec<Action> {
        let over_picture = ui.painter().with_clip_rect(session.layout().picture);
        overlay::show(ui, &over_picture, session);
        julia_inset::show(ui, session);
        let last = std::mem::replace(&mut self.shown, session.panel());
        if last != self.shown {
            self.prepare(ui, last, session);
        }
        let mut from_bars = self.menus.at_pointer(picture, session);
        if !session.workspace().hides_panels() {
            from_bars.extend(self.menus.bar(ui, session));
            from_bars.extend(status::bar(ui, session));
        }
        let click = picture.interact_pointer_pos().filter(|_| picture.clicked());
        let click = click.map(|position| session.layout().place(position));
        // The click that chooses a command may also end an edit in the panel, which must go first.
        let mut actions = match session.panel() {
            Some(panel) => dock::show(ui, title(panel), session, |ui| {
                self.contents(ui, &over_picture, click, panel, session)
            }),
            None => Vec::new(),
        };
        actions.extend(from_bars);
        actions.extend(messages::show(ui, session));
        actions.extend(queue::ask_before_quitting(ui.ctx(), session));
        widgets::ring_focus(ui.ctx());
        self.thumbnails.work(ui.ctx(), session.workers());
        actions
    }

    /// Drops the small pictures, whose textures were on a device that has been lost.
    pub fn forget_textures(&mut self) {
        self.thumbnails.clear();
        self.colour.forget_previews();
    }

    /// Fills in a panel that has just taken the place of the `last`.
    fn prepare(&mut self, ui: &Ui, last: Option<Panel>, session: &Session) {
        let history = std::mem::take(&mut self.history);
        match self.shown {
            Some(Panel::Bookmarks) => self.bookmarks = BookmarkList::new(session),
            Some(Panel::AddBookmark) => {
                let chosen = history.chosen(session).filter(|_| last == Some(Panel::History));
                self.bookmark_name = BookmarkNamePanel::of(chosen);
            }
            Some(Panel::Commands) => self.commands = CommandList::default(),
            Some(Panel::Colour) => self.colour.forget_previews(),
            Some(Panel::GoTo) => self.go_to = GoToPanel::default(),
            Some(Panel::Export) => self.export.prepare(session),
            Some(
                Panel::Open | Panel::OpenColours | Panel::ImportBookmarks | Panel::ExportBookmarks,
            ) => self.files = FilePanel::default(),
            Some(Panel::Save) => self.files = FilePanel::for_saving(),
            _ => {}
        }
        let is_restored = |panel: Panel| panel.is_remembered() && ui.cumulative_frame_nr() == 0;
        let takes_focus =
            self.shown.is_some_and(|panel| panel.takes_focus() && !is_restored(panel));
        // With Stop focused, a stray Space would end a long export.
        let is_exporting = self.shown == Some(Panel::Exports) && session.exports().due() > 0;
        ui.memory_mut(|memory| {
            memory.stop_text_input();
            if takes_focus && !is_exporting {
                memory.move_focus(egui::FocusDirection::Next);
            }
        });
    }

    fn contents(
        &mut self,
        ui: &mut Ui,
        picture: &Painter,
        click: Option<Place>,
        panel: Panel,
        session: &Session,
    ) -> Vec<Action> {
        let thumbnails = &mut self.thumbnails;
        let mut show = |ui: &mut Ui| match panel {
            Panel::Bookmarks => self.bookmarks.show(ui, session, thumbnails),
            Panel::AddBookmark => Vec::from_iter(self.bookmark_name.show(ui, session)),
            Panel::ImportBookmarks => Vec::from_iter(self.files.import_bookmarks(ui, session)),
            Panel::ExportBookmarks => Vec::from_iter(self.files.export_bookmarks(ui, session)),
            Panel::History => self.history.show(ui, session, thumbnails),
            Panel::Colour => self.colour.show(ui, session, click),
            Panel::Rendering => rendering::show(ui, session),
            Panel::Export => self.export.show(ui, picture, session, thumbnails),
            Panel::Exports => queue::show(ui, session),
            Panel::GoTo => self.go_to.show(ui, session),
            Panel::Open => Vec::from_iter(self.files.open(ui, session)),
            Panel::OpenColours => Vec::from_iter(self.files.open_colours(ui, session)),
            Panel::Save => Vec::from_iter(self.files.save(ui, session)),
            Panel::Commands => self.commands.show(ui, session),
            Panel::Settings => settings::show(ui, session),
            Panel::Help => help::show(ui, session),
            Panel::Minibrot => Vec::from_iter(self.minibrot.show(ui, picture, session)),
            Panel::Entries => Vec::from_iter(self.entries.show(ui, session)),
        };
        let scrolls_own_list = matches!(panel, Panel::Bookmarks | Panel::History | Panel::Commands);
        if scrolls_own_list { show(ui) } else { widgets::scrolled(ui, show) }
    }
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
        Panel::Minibrot => "Minibrot found",
        Panel::Entries => "Choose an entry",
    }
}
