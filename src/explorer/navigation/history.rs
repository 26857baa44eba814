//! The tree of places that have been visited. Undo climbs it, and a new move starts a branch.

use crate::colour::Colouring;
use crate::formats::Location;
use crate::library::{Arrival, MAX_NAME_CHARS, Visit, timestamp};
use crate::view::View;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub const MAX_PLACES: usize = 1000;
/// The most digits in all the places' centres together.
const MAX_DIGITS: usize = 32_000_000;

/// What undo and redo restore.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    pub view: View,
    /// The iteration limit, or `None` if it is automatic.
    pub iterations: Option<u64>,
    /// The viewpoints between two jumps share this: undoing a jump brings the old colours back, but
    /// undoing a zoom leaves an edit alone.
    pub(super) colouring: Rc<RefCell<Colouring>>,
}

struct Node {
    /// The visit has the colours that the place was last given.
    visit: Visit,
    colouring: Rc<RefCell<Colouring>>,
    /// The child that undo came from.
    redo: Option<u64>,
}

/// A place's number is the time of its first visit, so a parent's is the lower.
pub struct History {
    nodes: BTreeMap<u64, Node>,
    current: u64,
    /// The colours on screen when they were last looked at.
    colouring: Colouring,
    unsaved: BTreeSet<u64>,
    /// The places that the user removed last, and the parents that their children had.
    removed: Vec<(u64, Node)>,
    former_parents: Vec<(u64, u64)>,
}

/// A change to the history that leaves the view alone. The present place is never removed.
pub enum HistoryEdit {
    /// Notes the lowest period at a place.
    Period(u64, u64),
    /// Names a place. An empty name takes its name away.
    Name(u64, String),
    /// Removes a place, whose children go to its parent.
    Remove(u64),
    /// Removes a place and all that followed it.
    RemoveBranch(u64),
    /// Removes the views that were only passed through.
    Tidy,
    /// Brings back what was removed last.
    Restore,
}

/// A line of the tree. The newest way on keeps its parent's indent, below the older ones.
#[derive(Clone, Copy)]
pub struct OutlineRow {
    pub id: u64,
    pub indent: usize,
    pub parent_row: Option<usize>,
}

impl Viewpoint {
    pub fn of(location: Location) -> Self {
        let Location { view, iterations, colouring, .. } = location;
        Self { view, iterations, colouring: Rc::new(RefCell::new(colouring.unwrap_or_default())) }
    }

    pub fn colouring(&self) -> Colouring {
        self.colouring.borrow().clone()
    }

    pub fn location(&self) -> Location {
        let colouring = Some(self.colouring());
        Location { view: self.view.clone(), iterations: self.iterations, colouring, picture: None }
    }
}

impl History {
    /// `present` is found among the stored visits, or else follows the newest.
    pub fn new(visits: BTreeMap<u64, Visit>, present: &Viewpoint) -> Self {
        let mut nodes = BTreeMap::new();
        for (id, visit) in visits {
            // Another window may have dropped the parent.
            let parent = visit.parent.filter(|parent| nodes.contains_key(parent));
            let colouring = Viewpoint::of(visit.location.clone()).colouring;
            nodes.insert(id, Node { visit: Visit { parent, ..visit }, colouring, redo: None });
        }
        let known = nodes.iter_mut().rfind(|(_, node)| node.is_at(present)).map(|(&id, node)| {
            node.colouring = present.colouring.clone();
            id
        });
        let current = known.or(nodes.keys().next_back().copied()).unwrap_or_default();
        let colouring = present.colouring.borrow().clone();
        let mut history = Self {
            nodes,
            current,
            colouring,
            unsaved: BTreeSet::new(),
            removed: Vec::new(),
            former_parents: Vec::new(),
        };
        history.record(present, Arrival::Jump, None);
        history
    }

    pub fn current(&self) -> u64 {
        self.current
    }

    pub fn get(&self, id: u64) -> Option<&Visit> {
        self.nodes.get(&id).map(|node| &node.visit)
    }

    /// A place's children, the oldest first.
    pub fn children(&self, id: u64) -> impl DoubleEndedIterator<Item = u64> {
        let later = self.nodes.range(id..);
        later.filter(move |(_, node)| node.visit.parent == Some(id)).map(|(&child, _)| child)
    }

    /// Makes `present` the current place: a child of the last one, if it is another.
    pub fn record(&mut self, present: &Viewpoint, arrival: Arrival, period: Option<u64>) {
        let is_present = |node: &&mut Node| {
            node.is_at(present) && Rc::ptr_eq(&node.colouring, &present.colouring)
        };
        if let Some(node) = self.nodes.get_mut(&self.current).filter(is_present) {
            if self.colouring != *present.colouring.borrow() {
                self.colouring = present.colouring.borrow().clone();
                node.visit.location = present.location();
                self.unsaved.insert(self.current);
            }
            return;
        }
        let location = present.location();
        let parent = self.get(self.current).map(|_| self.current);
        let twin = self.children(self.current).find(|id| self.nodes[id].visit.location == location);
        let newest = self.nodes.keys().next_back().map_or(0, |newest| newest + 1);
        let id = twin.unwrap_or_else(|| timestamp().max(newest));
        let visit = Visit { parent, arrival, period, name: None, location };
        let colouring = &present.colouring;
        let node = Node { visit, colouring: colouring.clone(), redo: None };
        self.nodes.entry(id).or_insert(node).colouring = colouring.clone();
        self.nodes.entry(self.current).and_modify(|parent| parent.redo = Some(id));
        self.unsaved.insert(id);
        self.enter(id);
        self.prune();
    }

    pub fn back(&mut self) -> Option<Viewpoint> {
        let parent = self.nodes[&self.current].visit.parent?;
        self.nodes.get_mut(&parent)?.redo = Some(self.current);
        Some(self.enter(parent))
    }

    pub fn forward(&mut self) -> Option<Viewpoint> {
        let redo = self.nodes[&self.current].redo.filter(|id| self.nodes.contains_key(id));
        let child = redo.or_else(|| self.children(self.current).next_back())?;
        Some(self.enter(child))
    }

    /// Goes to any place, in the colours that it was given itself.
    pub fn revisit(&mut self, id: u64) -> Option<Viewpoint> {
        let node = self.nodes.get_mut(&id)?;
        node.colouring = Viewpoint::of(node.visit.location.clone()).colouring;
        Some(self.enter(id))
    }

    pub fn edit(&mut self, edit: HistoryEdit) {
        match edit {
            HistoryEdit::Period(id, period) => self.change(id, |visit| visit.period = Some(period)),
            HistoryEdit::Name(id, name) => {
                let name = String::from_iter(name.trim().chars().take(MAX_NAME_CHARS));
                self.change(id, |visit| visit.name = Some(name).filter(|name| !name.is_empty()));
            }
            HistoryEdit::Remove(id) => self.remove_restorably(vec![id]),
            HistoryEdit::RemoveBranch(id) => {
                let mut branch = BTreeSet::from([id]);
                for (&later, node) in self.nodes.range(id..) {
                    if node.visit.parent.is_some_and(|parent| branch.contains(&parent)) {
                        branch.insert(later);
                    }
                }
                self.remove_restorably(branch.into_iter().collect());
            }
            HistoryEdit::Tidy => self.remove_restorably(self.passed()),
            HistoryEdit::Restore => self.restore(),
        }
    }

    pub fn can_restore(&self) -> bool {
        !self.removed.is_empty()
    }

    /// The places that have changed since the last call; `None` for one that has been dropped.
    pub fn take_unsaved(&mut self) -> Vec<(u64, Option<Visit>)> {
        let unsaved = std::mem::take(&mut self.unsaved);
        unsaved.into_iter().map(|id| (id, self.get(id).cloned())).collect()
    }

    /// The tree's rows, depth first.
    pub fn outline(&self) -> Vec<OutlineRow> {
        let families = self.families();
        let rows_of = |parent, indent, parent_row| {
            let newest_first = families.get(&parent).into_iter().flatten().rev().enumerate();
            newest_first.map(move |(age, &id)| OutlineRow {
                id,
                indent: indent + age.min(1),
                parent_row,
            })
        };
        let mut rows = Vec::new();
        let mut waiting = Vec::from_iter(rows_of(None, 0, None));
        while let Some(row) = waiting.pop() {
            waiting.extend(rows_of(Some(row.id), row.indent, Some(rows.len())));
            rows.push(row);
        }
        rows
    }

    /// Each parent's children.
    fn families(&self) -> BTreeMap<Option<u64>, Vec<u64>> {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for (&id, node) in &self.nodes {
            families.entry(node.visit.parent).or_default().push(id);
        }
        families
    }

    fn enter(&mut self, id: u64) -> Viewpoint {
        let Node { visit, colouring, .. } = &self.nodes[&id];
        self.current = id;
        self.colouring = colouring.borrow().clone();
        let Location { view, iterations, .. } = &visit.location;
        Viewpoint { view: view.clone(), iterations: *iterations, colouring: colouring.clone() }
    }

    fn change(&mut self, id: u64, change: impl FnOnce(&mut Visit)) {
        if let Some(node) = self.nodes.get_mut(&id) {
            change(&mut node.visit);
            self.unsaved.insert(id);
        }
    }

    /// The unnamed views that have one way in and one way on, the oldest first.
    fn passed(&self) -> Vec<u64> {
        let families = self.families();
        let is_passed = |(id, node): &(&u64, &Node)| {
            let ways_on = families.get(&Some(**id)).map_or(0, Vec::len);
            ways_on == 1 && node.visit.arrival == Arrival::Move && node.visit.name.is_none()
        };
        self.nodes.iter().filter(is_passed).map(|(&id, _)| id).collect()
    }

    /// The place's children go to its parent.
    fn remove(&mut self, id: u64) -> Option<Node> {
        let node = self.nodes.remove(&id)?;
        for child in Vec::from_iter(self.children(id)) {
            self.change(child, |visit| visit.parent = node.visit.parent);
        }
        self.unsaved.insert(id);
        Some(node)
    }

    fn remove_restorably(&mut self, mut ids: Vec<u64>) {
        ids.retain(|&id| id != self.current);
        if ids.is_empty() {
            return;
        }
        let family = |&id: &u64| self.children(id).map(move |child| (child, id));
        self.former_parents = ids.iter().flat_map(family).collect();
        self.removed = ids.into_iter().filter_map(|id| Some((id, self.remove(id)?))).collect();
    }

    fn restore(&mut self) {
        for (id, mut node) in std::mem::take(&mut self.removed) {
            // A full history may have dropped the parent since.
            node.visit.parent.take_if(|parent| !self.nodes.contains_key(parent));
            self.nodes.insert(id, node);
            self.unsaved.insert(id);
        }
        for (child, parent) in std::mem::take(&mut self.former_parents) {
            self.change(child, |visit| visit.parent = Some(parent));
        }
    }

    /// Drops old places: first those that were only passed through, and named ones last.
    fn prune(&mut self) {
        let digits = |node: &Node| {
            let View { centre, julia, .. } = &node.visit.location.view;
            let points = std::iter::once(centre).chain(julia);
            points.map(|point| point.re.as_str().len() + point.im.as_str().len()).sum::<usize>()
        };
        while self.nodes.len() > MAX_PLACES
            || self.nodes.values().map(digits).sum::<usize>() > MAX_DIGITS
        {
            let others = || self.nodes.keys().copied().filter(|&id| id != self.current);
            let is_old = |id: &u64| others().take(self.nodes.len() / 2).any(|old| old == *id);
            let passed = self.passed().into_iter().find(|&id| id != self.current).filter(is_old);
            let unnamed = || others().find(|id| self.nodes[id].visit.name.is_none());
            let Some(id) = passed.or_else(unnamed).or_else(|| others().next()) else { return };
            self.remove(id);
        }
    }
}

impl Node {
    fn is_at(&self, viewpoint: &Viewpoint) -> bool {
        self.visit.location.view == viewpoint.view
            && self.visit.location.iterations == viewpoint.iterations
    }
}
