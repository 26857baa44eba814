//! The searchable list of all commands.

use super::dock::dialog_height;
use super::lists::{ListSelection, as_option, has_all_words};
use super::widgets::{self, FirstFocus};
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, MENUS, MenuItem, Panel};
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
        let field = widgets::field(ui, "Search", &mut self.search, "What do you want to do?");
        let field = field.on_hover_text("Words from a command's name, or for what it does");
        self.focus.give(&field);
        if field.changed() {
            self.selection.choose(0);
        }
        let found = self.matches();
        self.selection.steer(&field, found.len(), 1);
        let mut chosen = found.get(self.selection.index).filter(|_| widgets::entered(&field));
        let height = (dialog_height(ui.ctx()) - 70.0).max(30.0);
        let list = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        list.auto_shrink([false, true]).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, item) in found.iter().enumerate() {
                let is_selected = index == self.selection.index;
                let row = Button::selectable(is_selected, &item.name).sense(Sense::CLICK);
                let row = row.shortcut_text(session.settings().keys.shortcut(item.command));
                let row = ui.add(row.truncate().min_size(vec2(ui.available_width(), 26.0)));
                let row = row.on_hover_text(item.about);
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
        widgets::caption(ui, found.get(self.selection.index).map_or("", |item| item.about));
        let action = |item: &MenuItem| match item.command {
            // Whoever searches for a panel does not want it closed.
            Command::Toggle(panel) => Action::OpenPanel(panel),
            command => command.into(),
        };
        chosen.map(|item| vec![Action::Close(Panel::Commands), action(item)]).unwrap_or_default()
    }

    /// Commands that match by their name come first, then by a synonym, and then by their tooltip or
    /// their menu's title.
    fn matches(&self) -> Vec<&'static MenuItem> {
        let mut found = Vec::new();
        for menu in &*MENUS {
            for item in menu.items() {
                let texts = [&item.name, item.synonyms, item.about, menu.title];
                let rank = (1..=texts.len())
                    .find(|&count| has_all_words(&texts[..count].join(" "), &self.search));
                found.extend(rank.map(|rank| (rank, item)));
            }
        }
        found.sort_by_key(|&(rank, _)| rank);
        found.into_iter().map(|(_, item)| item).collect()
    }
}
