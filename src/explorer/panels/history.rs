//! The tree of places that have been visited.

use super::lists::{ListSelection, PLACE_HEIGHT, PlaceRow, presses};
use super::widgets;
use crate::explorer::actions::Action;
use crate::explorer::keys::{Command, Panel};
use crate::explorer::morphing::lowest_period;
use crate::explorer::navigation::{History, OutlineRow};
use crate::explorer::session::Session;
use crate::explorer::theme;
use crate::explorer::thumbnails::Thumbnails;
use crate::explorer::wording::{count, magnitude};
use crate::explorer::workers::Worker;
use crate::formats::Location;
use crate::library::{Arrival, Visit};
use egui::{Key, Rect, Response, Sense, Ui, accesskit::Role, pos2, vec2};

const INDENT: f32 = 14.0;
/// Deeper branches share the last line.
const MAX_INDENTS: usize = 5;
/// The height of the buttons below the list, in points.
const FOOTER: f32 = 72.0;

#[derive(Default)]
pub struct HistoryTree {
    selection: ListSelection,
    /// The place in the selected row.
    selected: Option<u64>,
    /// The selection goes to the window's place whenever that changes.
    followed: Option<u64>,
    /// The search for the period of a place in sight.
    search: Option<(u64, Worker<u64>)>,
}

struct ListOutcome {
    /// Whether the user asks to go to the selected place.
    goes: bool,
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

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        thumbnails: &mut Thumbnails,
    ) -> Vec<Action> {
        let history = session.navigator().history();
        let rows = history.outline();
        let current = history.current();
        let row_of = |id| rows.iter().position(|row| Some(row.id) == id);
        match row_of(self.selected).filter(|_| self.followed == Some(current)) {
            Some(index) => self.selection.index = index,
            None => self.selection.choose(row_of(Some(current)).unwrap_or_default()),
        }
        self.followed = Some(current);
        let list = egui::ScrollArea::vertical().max_height(ui.available_height() - FOOTER);
        let list = list.auto_shrink(false).animated(false);
        let mut outcome = list.show(ui, |ui| self.list(ui, &rows, history, thumbnails)).inner;
        let mut actions = Vec::from_iter(self.find_period(outcome.lacks_period, session));
        self.selected = rows.get(self.selection.index).map(|row| row.id);
        ui.horizontal(|ui| {
            outcome.goes |= widgets::main_button(ui, "Go there").clicked();
            if ui.button("Bookmark it…").clicked() {
                actions.push(Action::OpenPanel(Panel::AddBookmark));
            }
        });
        let key = session.key(Command::Toggle(Panel::AddBookmark));
        let arrows = "Arrows choose, Left the parent and Right another branch";
        widgets::caption(ui, format!("{arrows} · Enter goes · {key} bookmarks"));
        actions.extend(self.selected.filter(|_| outcome.goes).map(Action::Revisit));
        actions
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        rows: &[OutlineRow],
        history: &History,
        thumbnails: &mut Thumbnails,
    ) -> ListOutcome {
        let size = vec2(ui.available_width(), PLACE_HEIGHT * rows.len() as f32);
        let (whole, tree) = ui.allocate_exact_size(size, Sense::focusable_noninteractive());
        tree.widget_info(|| egui::WidgetInfo::labeled(Role::ListBox, true, "Visited places"));
        self.steer(&tree, rows);
        let mut goes = presses(&tree, Key::Enter) > 0;
        let mut lacks_period = None;
        let dot = |index: usize| {
            let indent = rows[index].indent.min(MAX_INDENTS) as f32;
            whole.min + vec2(INDENT * (indent + 0.6), PLACE_HEIGHT * (index as f32 + 0.5))
        };
        let line = (1.5, ui.visuals().weak_text_color());
        for (index, row) in rows.iter().enumerate() {
            let own = dot(index);
            let parent = dot(row.parent_row.unwrap_or(index));
            if ui.is_rect_visible(Rect::from_two_pos(parent, own)) {
                ui.painter().line(vec![parent, pos2(parent.x, own.y), own], line);
            }
        }
        for (index, row) in rows.iter().enumerate() {
            let corner = dot(index) + vec2(0.6 * INDENT, -PLACE_HEIGHT / 2.0);
            let rect = Rect::from_min_max(corner, pos2(whole.right(), corner.y + PLACE_HEIGHT));
            let is_selected = index == self.selection.index;
            let Some(visit) =
                history.get(row.id).filter(|_| is_selected || ui.is_rect_visible(rect))
            else {
                continue;
            };
            let is_here = row.id == history.current();
            let (radius, fill) = if is_here { (5.5, theme::ACCENT) } else { (3.5, theme::PANEL) };
            ui.painter().circle(dot(index), radius, fill, line);
            let response = ui.interact(rect, tree.id.with(row.id), Sense::CLICK);
            let (name, facts) = describe(visit, is_here);
            PlaceRow { name: &name, facts: &facts, location: &visit.location, is_selected }
                .paint(ui, &response, thumbnails);
            if is_selected {
                self.selection.present(ui, &tree, &response);
            }
            if response.clicked() {
                self.selection.index = index;
                goes = true;
            }
            lacks_period = lacks_period.or(visit.period.is_none().then_some(row.id));
        }
        ListOutcome { goes, lacks_period }
    }

    fn steer(&mut self, tree: &Response, rows: &[OutlineRow]) {
        self.selection.steer(tree, rows.len());
        for _ in 0..presses(tree, Key::ArrowLeft) {
            let index = self.selection.index;
            self.selection.choose(rows[index].parent_row.unwrap_or(index));
        }
        for _ in 0..presses(tree, Key::ArrowRight) {
            self.selection.choose(next_branch(rows, self.selection.index));
        }
    }

    fn find_period(&mut self, wanted: Option<u64>, session: &Session) -> Option<Action> {
        self.search.take_if(|(id, _)| Some(*id) != wanted);
        let place = wanted?;
        let visit = session.navigator().history().get(place)?;
        let (_, job) = self.search.get_or_insert_with(|| {
            let location = visit.location.clone();
            (place, session.workers().spawn(move |_, control| lowest_period(&location, control)))
        });
        Some(Action::SetPeriod { place, period: job.outcome()?.unwrap_or_default() })
    }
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
        None => "Period …".into(),
        Some(0) => "No minibrot found".into(),
        Some(period) => format!("Period {}", count(period)),
    };
    let name = format!("{how} {}", magnitude(visit.location.view.zoom.to_float_exp()));
    (name, if is_here { period + " · here" } else { period })
}
