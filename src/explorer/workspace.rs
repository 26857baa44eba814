//! What the window shows beside the picture, and the questions that it is asking.

use super::keys::{Command, Dock, Panel};
use super::layout::{WindowLayout, has_room_for_two_panels};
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
    /// The latest comes last. No two share a dock, and a dialog is always the latest.
    panels: Vec<Panel>,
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
    /// The panel that was opened last, which Esc would close.
    pub fn panel(&self) -> Option<Panel> {
        self.panels.last().copied()
    }

    /// The latest comes last.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    pub fn is_open(&self, panel: Panel) -> bool {
        self.panels.contains(&panel)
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

    /// A narrow window keeps only the later of two docked panels.
    pub fn lay_out(&mut self, context: &egui::Context, settings: PanelSettings) {
        let window = context.viewport_rect();
        let docks = self.panels.iter().map(|panel| panel.dock());
        let mut docks = Vec::from_iter(docks.filter(|&dock| dock != Dock::Dialog));
        if docks.len() > 1 && !has_room_for_two_panels(window) {
            let earlier = docks.remove(0);
            self.retain_panels(|panel| panel.dock() != earlier);
        }
        let scale = context.pixels_per_point();
        self.layout = WindowLayout::new(window, scale, !self.hides_panels, settings, &docks);
    }

    /// Opens a panel in place of the one in its dock, and of any dialog.
    pub fn open(&mut self, panel: Panel) {
        self.panels.retain(|&other| other != panel);
        self.panels.push(panel);
        self.retain_panels(|other| {
            other == panel || ![panel.dock(), Dock::Dialog].contains(&other.dock())
        });
        self.hides_panels = false;
    }

    pub fn close(&mut self, panel: Panel) {
        self.retain_panels(|other| other != panel);
    }

    pub fn close_latest(&mut self) {
        self.panel().into_iter().for_each(|panel| self.close(panel));
    }

    pub fn toggle_studio(&mut self) {
        self.is_in_studio = !self.is_in_studio;
    }

    pub fn toggle_bars(&mut self) {
        self.hides_panels = !self.hides_panels;
        self.retain_panels(|_| false);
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
        self.open(Panel::Entries);
        self.entries = Some(Rc::new(entries));
    }

    pub fn ask_to_confirm(&mut self, opened: Opened) {
        self.open(Panel::GoTo);
        self.unconfirmed = Some(Rc::new(opened));
    }

    /// What a panel that closes was waiting for is dropped.
    fn retain_panels(&mut self, stays: impl Fn(Panel) -> bool) {
        self.panels.retain(|&panel| stays(panel));
        self.rebinding = self.rebinding.filter(|_| self.panel() == Some(Panel::Help));
        if !self.is_open(Panel::GoTo) {
            self.unconfirmed = None;
        }
    }

    pub fn set_refusal(&mut self, refusal: Option<String>) {
        self.refusal = refusal;
    }
}
