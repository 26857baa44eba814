//! The searchable list of all commands.

use super::lists::{ListSelection, as_option, has_all_words};
use super::widgets::{self, FirstFocus};
use crate::explorer::actions::Action;
use crate::explorer::keys::{MENUS, MenuItem};
use crate::explorer::session::Session;
use egui::{Button, Sense, Ui, vec2};

#[derive(Default)]
pub struct CommandList {
    search: String,
    selection: ListSelection,
    focus: FirstFocus,
}

impl CommandList {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Vec<Action> {
        let field = widgets::field(ui, "Search", &mut self.search, "Search");
        self.focus.give(&field);
        if field.changed() {
            self.selection.choose(0);
        }
        let found = self.matches();
        self.selection.steer(&field, found.len());
        let mut chosen = found.get(self.selection.index).filter(|_| widgets::entered(&field));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, item) in found.iter().enumerate() {
                let is_selected = index == self.selection.index;
                let row = Button::selectable(is_selected, &item.name).sense(Sense::CLICK);
                let row = row.shortcut_text(session.settings().keys.shortcut(item.command));
                let row = ui.add(row.truncate().min_size(vec2(ui.available_width(), 26.0)));
                as_option(&row, &item.name, is_selected);
                if is_selected {
                    self.selection.present(ui, &field, &row);
                }
                if row.clicked() {
                    chosen = Some(item);
                }
            }
            if found.is_empty() {
                ui.weak("No command has those words");
            }
        });
        chosen.map(|item| vec![Action::ClosePanel, item.command.into()]).unwrap_or_default()
    }

    /// Commands that match only with the help of their menu's title come last.
    fn matches(&self) -> Vec<&'static MenuItem> {
        let mut found = Vec::new();
        for menu in &*MENUS {
            let is_match = |item: &&MenuItem| {
                has_all_words(&format!("{} {}", menu.title, item.name), &self.search)
            };
            found.extend(menu.items.iter().filter(is_match));
        }
        found.sort_by_key(|item| !has_all_words(&item.name, &self.search));
        found
    }
}
