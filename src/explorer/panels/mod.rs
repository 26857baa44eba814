//! Everything beside and over the picture: the bars, the one docked panel, and the messages.

mod bookmark_list;
mod colour;
mod command_list;
mod dock;
mod entries;
mod export;
mod files;
mod go_to;
mod help;
mod history;
mod lists;
mod menu;
mod messages;
mod minibrot;
mod overlay;
mod path_field;
mod queue;
mod rendering;
mod settings;
mod status;
pub mod theme;
mod video;
mod widgets;

use super::Wake;
use super::keys::Panel;
use super::session::Session;
use super::thumbnails::Thumbnails;
use egui::{Painter, Ui};

pub struct Panels {
    /// The panel that was shown in the last frame.
    shown: Option<Panel>,
    thumbnails: Thumbnails,
    menus: menu::Menus,
    listing: bookmark_list::List,
    naming: bookmark_list::Naming,
    history: history::Tree,
    commands: command_list::List,
    colour: colour::Form,
    go_to: go_to::Form,
    export: export::Form,
    files: files::Form,
    entries: entries::List,
}

impl Panels {
    pub fn new(wake: Wake) -> Self {
        Self {
            shown: None,
            thumbnails: Thumbnails::new(wake),
            menus: menu::Menus::default(),
            listing: bookmark_list::List::default(),
            naming: bookmark_list::Naming::default(),
            history: history::Tree::default(),
            commands: command_list::List::default(),
            colour: colour::Form::default(),
            go_to: go_to::Form::default(),
            export: export::Form::default(),
            files: files::Form::default(),
            entries: entries::List::default(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, picture: &egui::Response, session: &mut Session) {
        // A menu's command waits for the next frame's layout.
        let (panel, has_bars) = (session.panel, !session.panels_hidden);
        let over_picture = ui.painter().with_clip_rect(session.layout.picture);
        overlay::show(ui, &over_picture, session);
        let last = std::mem::replace(&mut self.shown, panel);
        if last != panel {
            self.prepare(ui, last, session);
        }
        self.menus.at_pointer(picture, session);
        if has_bars {
            self.menus.bar(ui, session);
            status::bar(ui, session);
        }
        if let Some(panel) = panel {
            dock::show(ui, title(panel), session, |ui, session| {
                self.contents(ui, &over_picture, panel, session);
            });
        }
        messages::show(ui, session);
        queue::ask_before_quitting(ui.ctx(), session);
        widgets::ring_focus(ui.ctx());
        self.thumbnails.work(ui.ctx(), &session.hardware);
        if (panel, has_bars) != (session.panel, !session.panels_hidden) {
            ui.ctx().request_repaint();
        }
    }

    pub fn forget_thumbnails(&mut self) {
        self.thumbnails.clear();
    }

    /// Fills in a panel that has just taken the place of the `last`.
    fn prepare(&mut self, ui: &Ui, last: Option<Panel>, session: &Session) {
        let history = std::mem::take(&mut self.history);
        self.export.rest();
        match session.panel {
            Some(Panel::Bookmarks) => self.listing = bookmark_list::List::new(session),
            Some(Panel::AddBookmark) => {
                let chosen = history.chosen(session).filter(|_| last == Some(Panel::History));
                self.naming = bookmark_list::Naming::of(chosen);
            }
            Some(Panel::Commands) => self.commands = command_list::List::default(),
            Some(Panel::Colour) => self.colour.prepare(),
            Some(Panel::GoTo) => self.go_to = go_to::Form::of(session),
            Some(Panel::Export) => self.export.prepare(session),
            Some(
                Panel::Open | Panel::OpenColours | Panel::ImportBookmarks | Panel::ExportBookmarks,
            ) => self.files = files::Form::default(),
            Some(Panel::Save) => self.files = files::Form::for_saving(),
            _ => {}
        }
        let is_restored = |panel: Panel| panel.is_remembered() && ui.cumulative_frame_nr() == 0;
        let takes_focus = session.panel.is_some_and(|it| it.takes_focus() && !is_restored(it));
        // With Stop focused, a stray Space would end a long export.
        let is_exporting = session.panel == Some(Panel::Exports) && session.jobs.export.is_some();
        ui.memory_mut(|memory| {
            memory.stop_text_input();
            if takes_focus && !is_exporting {
                memory.move_focus(egui::FocusDirection::Next);
            }
        });
    }

    fn contents(&mut self, ui: &mut Ui, picture: &Painter, panel: Panel, session: &mut Session) {
        match panel {
            // These scroll only their lists.
            Panel::Bookmarks => self.listing.show(ui, session, &mut self.thumbnails),
            Panel::History => self.history.show(ui, session, &mut self.thumbnails),
            Panel::Commands => self.commands.show(ui, session),
            _ => widgets::scrolled(ui, |ui| self.form(ui, picture, panel, session)),
        }
    }

    fn form(&mut self, ui: &mut Ui, picture: &Painter, panel: Panel, session: &mut Session) {
        match panel {
            Panel::AddBookmark => self.naming.show(ui, session),
            Panel::ImportBookmarks => self.files.import_bookmarks(ui, session),
            Panel::ExportBookmarks => self.files.export_bookmarks(ui, session),
            Panel::Colour => self.colour.show(ui, session),
            Panel::Rendering => rendering::show(ui, session),
            Panel::Export => self.export.show(ui, picture, session, &mut self.thumbnails),
            Panel::Exports => queue::show(ui, session),
            Panel::GoTo => self.go_to.show(ui, session),
            Panel::Open => self.files.open(ui, session),
            Panel::OpenColours => self.files.open_colours(ui, session),
            Panel::Save => self.files.save(ui, session),
            Panel::Entries => self.entries.show(ui, session),
            Panel::Minibrot => minibrot::show(ui, picture, session),
            Panel::Settings => settings::show(ui, session),
            Panel::Help => help::show(ui, session),
            Panel::Bookmarks | Panel::History | Panel::Commands => {}
        }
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
        Panel::Export => "Export a picture or a video",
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
