//! Everything beside and over the picture: the bars, the panels, and the messages.
//!
//! A panel keeps what only it needs, such as half-typed text. It reads the session, and returns the
//! actions that the user has asked for.

mod about;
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
mod guide;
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
mod readout;
mod recipes;
mod rendering;
mod settings;
mod status;
mod toolbar;
mod tour;
pub mod widgets;

use super::actions::Action;
use super::keys::{Dock, Panel};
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
    /// The panels that were shown in the last frame, the latest last.
    shown: Vec<Panel>,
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
    recipe_name: recipes::RecipeNamePanel,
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
        let last = std::mem::replace(&mut self.shown, session.workspace().panels().to_vec());
        if last != self.shown {
            self.prepare(ui, &last, session);
        }
        let mut from_bars = self.menus.at_pointer(picture, session);
        if !session.workspace().hides_panels() {
            from_bars.extend(self.menus.bar(ui, session, &mut self.thumbnails));
            from_bars.extend(status::bar(ui, session));
        }
        let click = picture.interact_pointer_pos().filter(|_| picture.clicked());
        let click = click.map(|position| session.layout().place(position));
        // The click that chooses a command may also end an edit in the panel, which must go first.
        let mut actions = Vec::new();
        // Tab starts at the panel that is shown first, which is the latest.
        for &panel in session.workspace().panels().iter().rev() {
            actions.extend(dock::show(ui, panel, session, |ui| {
                self.contents(ui, &over_picture, click, panel, session)
            }));
        }
        actions.extend(from_bars);
        actions.extend(tour::show(ui, session));
        actions.extend(messages::show(ui, session));
        actions.extend(queue::ask_before_quitting(ui.ctx(), session));
        widgets::ring_focus(ui.ctx());
        self.thumbnails.work(ui.ctx(), session.library().folder(), session.workers());
        actions
    }

    /// Drops the small pictures, whose textures were on a device that has been lost.
    pub fn forget_textures(&mut self) {
        self.thumbnails.clear();
        self.colour.forget_previews();
    }

    /// Fills in the panels that were not among the `last`, and gives the latest the keys if it takes
    /// them. Those that the window opens with leave the keys to the picture.
    fn prepare(&mut self, ui: &Ui, last: &[Panel], session: &Session) {
        let is_start = ui.cumulative_frame_nr() == 0;
        for &panel in session.workspace().panels().iter().filter(|panel| !last.contains(panel)) {
            match panel {
                Panel::Bookmarks => self.bookmarks = BookmarkList::new(session, !is_start),
                Panel::History => self.history = history::HistoryTree::default(),
                Panel::AddBookmark => {
                    let is_from_history = last.last() == Some(&Panel::History);
                    let chosen = self.history.chosen(session).filter(|_| is_from_history);
                    self.bookmark_name = BookmarkNamePanel::of(chosen);
                }
                Panel::SaveRecipe => self.recipe_name = recipes::RecipeNamePanel::default(),
                Panel::Commands => self.commands = CommandList::default(),
                Panel::Colour => self.colour.forget_previews(),
                Panel::GoTo => self.go_to = GoToPanel::default(),
                Panel::Export => self.export.prepare(session),
                Panel::Open
                | Panel::OpenColours
                | Panel::ImportBookmarks
                | Panel::ExportBookmarks => {
                    self.files = FilePanel::default();
                }
                Panel::Save => self.files = FilePanel::for_saving(),
                _ => {}
            }
        }
        ui.memory_mut(|memory| memory.stop_text_input());
        // A panel that is uncovered when another closes gets the keys back only from a dialog.
        let is_from_dialog = last.last().is_some_and(|panel| panel.dock() == Dock::Dialog);
        let is_due = |panel: &Panel| {
            (is_from_dialog || !last.contains(panel)) && !(is_start && panel.is_remembered())
        };
        match session.panel().filter(|panel| panel.takes_focus()).filter(is_due) {
            Some(Panel::History) => self.history.take_keys(),
            // With Stop focused, a stray Space would end a long export.
            Some(Panel::Exports) if session.exports().due() > 0 => {}
            Some(_) => ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::Next)),
            None => {}
        }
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
            Panel::Guide => guide::show(ui, session),
            Panel::About => Vec::from_iter(about::show(ui, session)),
            Panel::Recipes => recipes::show(ui, session),
            Panel::SaveRecipe => Vec::from_iter(self.recipe_name.show(ui, session)),
            Panel::Minibrot => Vec::from_iter(self.minibrot.show(ui, picture, session)),
            Panel::Entries => Vec::from_iter(self.entries.show(ui, session)),
        };
        match panel {
            Panel::Bookmarks | Panel::History | Panel::Commands => show(ui),
            _ if panel.dock() == Dock::Dialog => {
                let height = dock::dialog_height(ui.ctx());
                let area = egui::ScrollArea::vertical().auto_shrink([false, true]);
                area.max_height(height).min_scrolled_height(height).show(ui, show).inner
            }
            _ => widgets::scrolled(ui, show),
        }
    }
}
