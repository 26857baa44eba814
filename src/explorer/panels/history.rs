//! The places that have been visited, as a tree or as a grid.

use super::lists::{Arrangement, ListSelection, PlaceCell, grid_switch, has_all_words, presses};
use super::widgets::{self, FirstFocus};
use crate::explorer::actions::Action;
use crate::explorer::keys::Panel;
use crate::explorer::morphing::lowest_period;
use crate::explorer::navigation::{History, HistoryEdit, OutlineRow};
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::{count, magnitude};
use crate::explorer::workers::Worker;
use crate::formats::Location;
use crate::library::{Arrival, Visit};
use egui::{Key, Modifiers, Rect, Response, Sense, Ui, accesskit::Role, pos2, vec2};

const INDENT: f32 = 14.0;
/// Deeper branches share the last line.
const MAX_INDENTS: usize = 5;
/// The height of the buttons below the list, in points.
const FOOTER: f32 = 66.0;

#[derive(Default)]
pub struct HistoryTree {
    selection: ListSelection,
    /// The place in the selected row.
    selected: Option<u64>,
    /// The selection goes to the window's place whenever that changes.
    followed: Option<u64>,
    search: String,
    /// The place whose name the field holds, in place of the search.
    naming: Option<(u64, String, FirstFocus)>,
    wants_keys: bool,
    /// The search for the period of a place in sight.
    period_search: Option<(u64, Worker<u64>)>,
}

/// What the user asks to do with the selected place.
#[derive(Clone, Copy)]
enum PlaceCommand {
    Go,
    Bookmark,
    Name,
    Remove,
    RemoveBranch,
}

struct ListOutcome {
    command: Option<PlaceCommand>,
    /// The first place in sight whose period is not known yet.
    lacks_period: Option<u64>,
}

impl HistoryTree {
    /// The selected place, unless it is the window's own place.
    pub fn chosen(&self, session: &Session) -> Option<Location> {
        let history = session.navigator().history();
        let id = self.selected.filter(|&id| id != history.current())?;
        Some(history.get(id)?.location.clone())
    }

    /// Gives the list the focus when it is next shown.
    pub fn take_keys(&mut self) {
        self.wants_keys = true;
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Vec<Action> {
        let history = session.navigator().history();
        let mut settings = session.settings().clone();
        let (field, named) = ui
            .horizontal(|ui| {
                let width = ui.available_width()
                    - widgets::button_width(ui, "Grid")
                    - ui.spacing().item_spacing.x;
                let shown =
                    ui.allocate_ui(vec2(width.max(0.0), 26.0), |ui| self.text_field(ui)).inner;
                grid_switch(ui, &mut settings.panels);
                shown
            })
            .inner;
        let mut actions = Vec::from_iter(named.map(Action::EditHistory));
        let is_grid = settings.panels.grid;
        actions.extend(Action::settings_change(session.settings(), settings));

        let rows = self.rows(history);
        let row_of = |id| rows.iter().position(|row| Some(row.id) == id);
        let has_moved = self.followed.replace(history.current()) != Some(history.current());
        match row_of(self.selected) {
            _ if has_moved => self.selection.choose(row_of(self.followed).unwrap_or_default()),
            Some(index) => self.selection.index = index,
            // The place has been removed, and its neighbour takes over.
            None => {}
        }
        let list = egui::ScrollArea::vertical().max_height(ui.available_height() - FOOTER);
        let list = list.auto_shrink(false).animated(false);
        let outcome =
            list.show(ui, |ui| self.list(ui, &field, &rows, history, is_grid, thumbnails)).inner;
        actions.extend(self.find_period(outcome.lacks_period, session));
        self.selected = rows.get(self.selection.index).map(|row| row.id);

        let (clicked, edit) = buttons(ui, self.selected, history);
        actions.extend(edit.map(Action::EditHistory));
        if let Some((command, id)) = clicked.or(outcome.command).zip(self.selected) {
            actions.extend(self.carry_out(command, id, history));
            ui.request_repaint();
        }
        actions
    }

    /// The field for searching, or for a place's name.
    fn text_field(&mut self, ui: &mut Ui) -> (Response, Option<HistoryEdit>) {
        let Some((id, name, focus)) = &mut self.naming else {
            let field =
                widgets::field(ui, "Search", &mut self.search, "Search names, zooms and periods");
            return (
                field.on_hover_text("Show only the places that have these words (Ctrl+F)"),
                None,
            );
        };
        let field = widgets::field(ui, "Name of the place", name, "A name for the place");
        focus.give(&field);
        let is_entered = presses(&field, Key::Enter) > 0;
        let edit = is_entered.then(|| HistoryEdit::Name(*id, name.clone()));
        self.wants_keys |= is_entered;
        self.naming.take_if(|_| is_entered || field.lost_focus());
        (field.on_hover_text("Enter keeps it"), edit)
    }

    /// A search gives a plain list.
    fn rows(&self, history: &History) -> Vec<OutlineRow> {
        let mut rows = history.outline();
        if !self.search.trim().is_empty() {
            let text =
                |visit| <[String; 2]>::from(describe(visit, false)).join(" ").replace(',', "");
            let search = self.search.replace(',', "");
            rows.retain(|row| {
                history.get(row.id).is_some_and(|visit| has_all_words(&text(visit), &search))
            });
            rows.iter_mut()
                .for_each(|row| *row = OutlineRow { id: row.id, indent: 0, parent_row: None });
        }
        rows
    }

    fn carry_out(&mut self, command: PlaceCommand, id: u64, history: &History) -> Option<Action> {
        Some(match command {
            PlaceCommand::Go => Action::Revisit(id),
            PlaceCommand::Bookmark => Action::OpenPanel(Panel::AddBookmark),
            PlaceCommand::Remove => Action::EditHistory(HistoryEdit::Remove(id)),
            PlaceCommand::RemoveBranch => Action::EditHistory(HistoryEdit::RemoveBranch(id)),
            PlaceCommand::Name => {
                let name = history.get(id)?.name.clone().unwrap_or_default();
                self.naming = Some((id, name, FirstFocus::default()));
                return None;
            }
        })
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        field: &Response,
        rows: &[OutlineRow],
        history: &History,
        is_grid: bool,
        thumbnails: &mut Thumbnails,
    ) -> ListOutcome {
        let arrangement = Arrangement::new(ui.available_width(), is_grid);
        let (whole, tree) =
            ui.allocate_exact_size(arrangement.size(rows.len()), Sense::focusable_noninteractive());
        tree.widget_info(|| egui::WidgetInfo::labeled(Role::ListBox, true, "Visited places"));
        let keys = "The arrows choose; in the tree, Left the parent and Right another branch";
        let tree = tree.on_hover_text(keys);
        if std::mem::take(&mut self.wants_keys) {
            tree.request_focus();
        }
        let mut command = self.steer(&tree, field, rows, arrangement);
        let mut lacks_period = None;
        let dot = |index: usize| {
            let indent = rows[index].indent.min(MAX_INDENTS) as f32;
            arrangement.rect(whole, index).left_center() + vec2(INDENT * (indent + 0.6), 0.0)
        };
        let line = (1.5, ui.visuals().weak_text_color());
        for (index, row) in rows.iter().enumerate().filter(|_| !is_grid) {
            let own = dot(index);
            let parent = dot(row.parent_row.unwrap_or(index));
            if ui.is_rect_visible(Rect::from_two_pos(parent, own)) {
                ui.painter().line(vec![parent, pos2(parent.x, own.y), own], line);
            }
        }
        for (index, row) in rows.iter().enumerate() {
            let mut rect = arrangement.rect(whole, index);
            let is_selected = index == self.selection.index;
            let Some(visit) =
                history.get(row.id).filter(|_| is_selected || ui.is_rect_visible(rect))
            else {
                continue;
            };
            let is_here = row.id == history.current();
            if !is_grid {
                let (radius, fill) =
                    if is_here { (5.5, theme::ACCENT) } else { (3.5, theme::PANEL) };
                ui.painter().circle(dot(index), radius, fill, line);
                rect.min.x = dot(index).x + 0.6 * INDENT;
            }
            let response = ui.interact(rect, tree.id.with(row.id), Sense::CLICK);
            let (name, facts) = describe(visit, is_here);
            PlaceCell {
                name: &name,
                facts: &facts,
                location: &visit.location,
                is_selected,
                is_card: is_grid,
            }
            .paint(ui, &response, thumbnails);
            if is_selected {
                self.selection.present(ui, &tree, &response);
            }
            // A right click chooses a place without going there, for the buttons below.
            if response.clicked() || response.secondary_clicked() {
                self.selection.index = index;
                command = response.clicked().then_some(PlaceCommand::Go);
            }
            lacks_period = lacks_period.or(visit.period.is_none().then_some(row.id));
        }
        if rows.is_empty() {
            ui.weak("No place has those words");
        }
        ListOutcome { command, lacks_period }
    }

    /// Takes the keys of the list, and those of the search that are meant for the list.
    fn steer(
        &mut self,
        tree: &Response,
        field: &Response,
        rows: &[OutlineRow],
        arrangement: Arrangement,
    ) -> Option<PlaceCommand> {
        let is_searching = self.naming.is_none() && field.has_focus();
        let owner = if is_searching { field } else { tree };
        self.selection.steer(owner, rows.len(), arrangement.columns);
        if rows.is_empty() {
            return None;
        }
        for _ in 0..presses(tree, Key::ArrowLeft) {
            let index = self.selection.index;
            self.selection.choose(rows[index].parent_row.unwrap_or(index));
        }
        for _ in 0..presses(tree, Key::ArrowRight) {
            self.selection.choose(next_branch(rows, self.selection.index));
        }
        let is_chord = |held, key| {
            tree.has_focus() && tree.ctx.input_mut(|input| input.consume_key(held, key))
        };
        if is_chord(Modifiers::COMMAND, Key::F) {
            field.request_focus();
        }
        let removes_branch = is_chord(Modifiers::COMMAND, Key::Delete);
        let keys = [
            (owner, Key::Enter, PlaceCommand::Go),
            (owner, Key::F2, PlaceCommand::Name),
            (tree, Key::Delete, PlaceCommand::Remove),
        ];
        let pressed = keys.into_iter().find(|&(owner, key, _)| presses(owner, key) > 0);
        pressed
            .map(|(.., command)| command)
            .or(removes_branch.then_some(PlaceCommand::RemoveBranch))
    }

    fn find_period(&mut self, wanted: Option<u64>, session: &Session) -> Option<Action> {
        self.period_search.take_if(|(id, _)| Some(*id) != wanted);
        let place = wanted?;
        let visit = session.navigator().history().get(place)?;
        let (_, job) = self.period_search.get_or_insert_with(|| {
            let location = visit.location.clone();
            (place, session.workers().spawn(move |_, control| lowest_period(&location, control)))
        });
        Some(Action::EditHistory(HistoryEdit::Period(place, job.outcome()?.unwrap_or_default())))
    }
}

fn buttons(
    ui: &mut Ui,
    selected: Option<u64>,
    history: &History,
) -> (Option<PlaceCommand>, Option<HistoryEdit>) {
    let is_any = selected.is_some();
    let is_other = selected.is_some_and(|id| id != history.current());
    let has_children = selected.is_some_and(|id| history.children(id).next().is_some());
    let mut command = None;
    let mut edit = None;
    let mut row = |ui: &mut Ui, buttons: &[(&str, bool, PlaceCommand, &str)]| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for &(text, is_enabled, own, tip) in buttons {
            command = command.or(widgets::button_if(ui, is_enabled, text, tip).then_some(own));
        }
    };
    ui.horizontal(|ui| {
        row(
            ui,
            &[
                ("Go there", is_any, PlaceCommand::Go, "In the colours that it had (Enter)"),
                (
                    "Name it",
                    is_any,
                    PlaceCommand::Name,
                    "A named place is easy to find, and is dropped last (F2)",
                ),
                ("Bookmark it…", is_any, PlaceCommand::Bookmark, "Keep the chosen place for good"),
            ],
        )
    });
    ui.horizontal(|ui| {
        row(
            ui,
            &[
                (
                    "Remove",
                    is_other,
                    PlaceCommand::Remove,
                    "Take the chosen place out; a right click chooses one (Delete)",
                ),
                (
                    "Prune",
                    has_children,
                    PlaceCommand::RemoveBranch,
                    "Take it out with all that followed it (Ctrl+Delete)",
                ),
            ],
        );
        if widgets::button(ui, "Tidy", "Take out every unnamed view that was only passed through") {
            edit = Some(HistoryEdit::Tidy);
        }
        if widgets::button_if(
            ui,
            history.can_restore(),
            "Restore",
            "Bring back what was taken out last",
        ) {
            edit = Some(HistoryEdit::Restore);
        }
    });
    (command, edit)
}

/// The start of another way from the nearest fork above a row, or that row if there is no fork.
fn next_branch(rows: &[OutlineRow], from: usize) -> usize {
    let sibling = |index: usize| {
        let mut others = (index + 1..rows.len()).chain(0..index);
        others.find(|&other| rows[other].parent_row == rows[index].parent_row)
    };
    std::iter::successors(Some(from), |&index| rows[index].parent_row)
        .find_map(sibling)
        .unwrap_or(from)
}

fn describe(visit: &Visit, is_here: bool) -> (String, String) {
    let how = match visit.arrival {
        Arrival::Move => "View at",
        Arrival::Jump => "Jump to",
        Arrival::Morph => "Morph to",
    };
    let period = match visit.period {
        _ if visit.location.view.julia.is_some() => "Julia set".into(),
        None => "Period …".into(),
        Some(0) => "No minibrot found".into(),
        Some(period) => format!("Period {}", count(period)),
    };
    let zoom = magnitude(visit.location.view.zoom.to_float_exp());
    let (name, facts) = match &visit.name {
        Some(name) => (name.clone(), format!("Zoom {zoom} · {period}")),
        None => (format!("{how} {zoom}"), period),
    };
    (name, if is_here { facts + " · here" } else { facts })
}
