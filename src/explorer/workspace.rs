//! What the window shows beside the picture, and the questions that it is asking.

use super::keys::{Command, Panel};
use super::layout::WindowLayout;
use super::settings::PanelSettings;
use crate::formats::{Document, Listed, Opened};
use std::path::Path;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Quitting {
    #[default]
    No,
    /// Exports are unfinished, and the user is being asked.
    Asking,
    AfterExports,
    Now,
}

/// A file or a paste with several entries, for the user to choose from.
pub struct Entries {
    pub document: Document,
    pub listed: Vec<Listed>,
    /// Whether choosing takes an entry's colours, and leaves the view alone.
    pub is_for_colours: bool,
}

#[derive(Default)]
pub struct Workspace {
    panel: Option<Panel>,
    hides_panels: bool,
    is_in_studio: bool,
    layout: WindowLayout,
    wants_menu: bool,
    rebinding: Option<Command>,
    quitting: Quitting,
    entries: Option<Rc<Entries>>,
    unconfirmed: Option<Rc<Opened>>,
    refusal: Option<String>,
}

/// A document's name in messages.
pub fn title_of(document: &Document) -> String {
    let name = document.path().and_then(Path::file_name);
    name.map_or("the pasted text".into(), |name| name.to_string_lossy().into_owned())
}

impl Workspace {
    pub fn panel(&self) -> Option<Panel> {
        self.panel
    }

    /// Whether the bars are hidden, so that the picture fills the window.
    pub fn hides_panels(&self) -> bool {
        self.hides_panels
    }

    /// Whether the video studio has the whole window.
    pub fn is_in_studio(&self) -> bool {
        self.is_in_studio
    }

    pub fn layout(&self) -> &WindowLayout {
        &self.layout
    }

    /// Whether a key has asked for the menu bar, which has not opened yet.
    pub fn wants_menu(&self) -> bool {
        self.wants_menu
    }

    /// The command that the next key will be bound to.
    pub fn rebinding(&self) -> Option<Command> {
        self.rebinding
    }

    pub fn quitting(&self) -> Quitting {
        self.quitting
    }

    /// The latest file that had several entries.
    pub fn entries(&self) -> Option<&Rc<Entries>> {
        self.entries.as_ref()
    }

    /// A location whose scale is ambiguous, which the Go to panel shows.
    pub fn unconfirmed(&self) -> Option<&Rc<Opened>> {
        self.unconfirmed.as_ref()
    }

    /// Why the latest form's request was refused, if it was.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    pub fn lay_out(&mut self, context: &egui::Context, settings: PanelSettings) {
        let panel = self.panel.map(|_| settings);
        let scale = context.pixels_per_point();
        self.layout = WindowLayout::new(context.viewport_rect(), scale, !self.hides_panels, panel);
    }

    /// Opens a panel, or with `None` closes the open one. What that one was waiting for is dropped.
    pub fn show_panel(&mut self, panel: Option<Panel>) {
        if std::mem::replace(&mut self.panel, panel) != panel {
            self.rebinding = None;
            self.unconfirmed = None;
        }
        self.hides_panels &= panel.is_none();
    }

    pub fn toggle_studio(&mut self) {
        self.is_in_studio = !self.is_in_studio;
    }

    pub fn toggle_bars(&mut self) {
        self.hides_panels = !self.hides_panels;
        self.show_panel(None);
    }

    pub fn set_wants_menu(&mut self, wants_menu: bool) {
        self.wants_menu = wants_menu;
        self.hides_panels &= !wants_menu;
    }

    pub fn set_rebinding(&mut self, command: Option<Command>) {
        self.rebinding = command;
    }

    pub fn set_quitting(&mut self, quitting: Quitting) {
        self.quitting = quitting;
    }

    pub fn list_entries(&mut self, entries: Entries) {
        self.show_panel(Some(Panel::Entries));
        self.entries = Some(Rc::new(entries));
    }

    pub fn ask_to_confirm(&mut self, opened: Opened) {
        self.show_panel(Some(Panel::GoTo));
        self.unconfirmed = Some(Rc::new(opened));
    }

    pub fn set_refusal(&mut self, refusal: Option<String>) {
        self.refusal = refusal;
    }
}
