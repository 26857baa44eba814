//! The searchable list of all commands.

use super::lists::{Selection, as_option, has_all_words};
use super::widgets::{self, FirstFocus};
use crate::explorer::keys::TABLE;
use crate::explorer::session::Session;
use egui::{Button, Sense, Ui, vec2};

#[derive(Default)]
pub struct List {
    search: String,
    selection: Selection,
    focus: FirstFocus,
}

impl List {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let field = widgets::field(ui, "Search", &mut self.search, "Search");
        self.focus.give(&field);
        if field.changed() {
            self.selection.choose(0);
        }
        let all = TABLE.iter().flat_map(|group| group.commands.iter().map(|it| (group.title, it)));
        let found =
            all.filter(|(menu, it)| has_all_words(&format!("{menu} {}", it.name), &self.search));
        let mut found: Vec<_> = found.map(|(_, command)| command).collect();
        found.sort_by_key(|command| !has_all_words(&command.name, &self.search));
        self.selection.steer(&field, found.len());
        let mut chosen = found.get(self.selection.index).filter(|_| widgets::entered(&field));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, command) in found.iter().enumerate() {
                let is_selected = index == self.selection.index;
                let row = Button::selectable(is_selected, &command.name).sense(Sense::CLICK);
                let row = row.shortcut_text(session.settings.keys.shortcut(command.action));
                let row = ui.add(row.truncate().min_size(vec2(ui.available_width(), 26.0)));
                as_option(&row, &command.name, is_selected);
                if is_selected {
                    self.selection.present(ui, &field, &row);
                }
                if row.clicked() {
                    chosen = Some(command);
                }
            }
            if found.is_empty() {
                ui.weak("No command has those words");
            }
        });
        if let Some(command) = chosen {
            session.panel = None;
            session.perform(command.action, ui.ctx());
        }
    }
}
