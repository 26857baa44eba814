//! Everything drawn over the picture. Panels float, so no change of layout can move the view.

mod bookmark_list;
mod colour;
mod entries;
mod export;
mod files;
mod go_to;
mod gradient;
mod help;
mod menu;
mod minibrot;
mod rendering;
mod status;
pub mod theme;
mod video;
mod widgets;

use super::Wake;
use super::keys::Panel;
use super::session::Session;
use super::thumbnails::Thumbnails;
use egui::{Align2, Ui, vec2};

const WIDTH: f32 = 330.0;
const GAP: f32 = 10.0;

pub struct Panels {
    /// The panel that was shown in the last frame.
    shown: Option<Panel>,
    thumbnails: Thumbnails,
    menu: menu::Menu,
    listing: bookmark_list::List,
    naming: bookmark_list::Naming,
    gradient: gradient::Editor,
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
            menu: menu::Menu::default(),
            listing: bookmark_list::List::default(),
            naming: bookmark_list::Naming::default(),
            gradient: gradient::Editor::default(),
            go_to: go_to::Form::default(),
            export: export::Form::default(),
            files: files::Form::default(),
            entries: entries::List::default(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, picture: &egui::Response, session: &mut Session) {
        self.menu.show(picture, session);
        if !session.panels_hidden {
            status::bar(ui.ctx(), session);
        }
        if std::mem::replace(&mut self.shown, session.panel) != session.panel {
            ui.memory_mut(|memory| memory.stop_text_input());
            self.prepare(session);
        }
        if let Some(panel) = session.panel {
            self.card(ui, panel, session);
        }
        status::messages(ui, session);
        self.thumbnails.work(ui.ctx(), &session.hardware);
        if self.shown != session.panel {
            ui.ctx().request_repaint();
        }
    }

    pub fn forget_thumbnails(&mut self) {
        self.thumbnails.clear();
    }

    /// Fills in a panel that has just been opened.
    fn prepare(&mut self, session: &Session) {
        match session.panel {
            Some(Panel::Bookmarks) => self.listing = bookmark_list::List::new(&session.bookmarks),
            Some(Panel::AddBookmark) => self.naming = bookmark_list::Naming::default(),
            Some(Panel::GoTo) => self.go_to = go_to::Form::of(session),
            Some(Panel::Export) => self.export.prepare(),
            Some(Panel::Open | Panel::OpenColours) => self.files = files::Form::default(),
            Some(Panel::Save) => self.files = files::Form::for_saving(),
            _ => {}
        }
    }

    fn card(&mut self, screen: &Ui, panel: Panel, session: &mut Session) {
        let room = screen.ctx().content_rect().size() - vec2(0.0, status::HEIGHT);
        let (width, anchor, offset) = match panel {
            Panel::Help => (help::WIDTH, Align2::CENTER_TOP, vec2(0.0, GAP)),
            _ => (WIDTH, Align2::RIGHT_TOP, vec2(-GAP, GAP)),
        };
        let inner = room - theme::card().total_margin().sum() - vec2(2.0, 2.0) * GAP;
        let area = egui::Area::new(egui::Id::unique(title(panel))).anchor(anchor, offset);
        area.default_size(inner.max(vec2(1.0, 1.0))).show(screen.ctx(), |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(width.min(inner.x).max(100.0));
                ui.set_max_height(inner.y.max(100.0));
                if widgets::title_bar(ui, title(panel)) {
                    session.panel = None;
                }
                if panel == Panel::Bookmarks {
                    return self.listing.show(ui, session, &mut self.thumbnails);
                }
                egui::ScrollArea::vertical()
                    .show(ui, |ui| self.contents(ui, screen, panel, session));
            });
        });
    }

    fn contents(&mut self, ui: &mut Ui, screen: &Ui, panel: Panel, session: &mut Session) {
        match panel {
            Panel::AddBookmark => self.naming.show(ui, session),
            Panel::Colour => colour::show(ui, session, &mut self.gradient),
            Panel::Rendering => rendering::show(ui, session),
            Panel::Export => self.export.show(ui, screen.painter(), session, &mut self.thumbnails),
            Panel::GoTo => self.go_to.show(ui, session),
            Panel::Open => self.files.open(ui, session),
            Panel::OpenColours => self.files.open_colours(ui, session),
            Panel::Save => self.files.save(ui, session),
            Panel::Entries => self.entries.show(ui, session),
            Panel::Minibrot => minibrot::show(ui, screen.painter(), session),
            Panel::Help => help::show(ui),
            Panel::Bookmarks => {}
        }
    }
}

fn title(panel: Panel) -> &'static str {
    match panel {
        Panel::Bookmarks => "Bookmarks and gallery",
        Panel::AddBookmark => "New bookmark",
        Panel::Colour => "Colouring",
        Panel::Rendering => "Engine and iterations",
        Panel::Export => "Export a picture or a video",
        Panel::GoTo => "Go to",
        Panel::Open => "Open a file",
        Panel::OpenColours => "Load colours",
        Panel::Save => "Save the location",
        Panel::Help => "Keys and gestures",
        Panel::Minibrot => "Minibrot found",
        Panel::Entries => "Choose an entry",
    }
}
