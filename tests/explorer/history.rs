//! The tree of places.

use crate::driver::Acting;
use crate::harness::Window;
use crate::{CTRL, LATER_HOME, NONE, at};
use egui::Key;
use hadal::unsupported::explorer::navigation::{History, HistoryEdit, MAX_PLACES, Viewpoint};
use hadal::unsupported::library::{Arrival, Library};
use tempfile::tempdir;

fn zoom(window: &mut Window) -> String {
    window.session().view().zoom.as_str().into()
}

#[test]
fn both_branches_outlive_a_restart_and_are_walked_by_keyboard() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("-1.7548", "0", "20")));
    for zoom in ["1e3", "1e4"] {
        window.jump(at("0", "1", zoom));
    }
    window.press(NONE, Key::P);
    let styled = window.session().location();
    // Straight after the edit, Undo would be the palette's.
    window.jump(at("0", "1", "2e4"));
    (0..4).for_each(|_| window.press(CTRL, Key::Z));
    window.jump(at("0", "1", "1e5"));
    drop(window);

    let mut window = Window::open(home.path(), None);
    window.press(NONE, Key::H);
    assert!(
        ["20.0", "1.00e3", "1.00e4", "1.00e5"]
            .iter()
            .all(|it| window.shows(&format!("Jump to {it}")))
    );
    wait_for_period(&mut window, 3);
    for key in [Key::ArrowRight, Key::ArrowDown, Key::Enter] {
        window.press(NONE, key);
    }
    assert_eq!(window.session().location(), styled);

    for key in [Key::ArrowLeft, Key::ArrowLeft, Key::B] {
        window.press(NONE, key);
    }
    window.enter("The fork");
    assert_eq!(
        Library::at(home.path()).find("The fork").unwrap().unwrap().view.zoom.as_str(),
        "20"
    );
    assert_eq!(zoom(&mut window), "1e4");
    window.click("Jump to 1.00e5");
    assert_eq!(zoom(&mut window), "1e5");
    assert_eq!(window.session().navigator().history().outline().len(), 5);
}

fn wait_for_period(window: &mut Window, period: u64) {
    crate::driver::wait_for("the first place's period", || {
        window.0.step();
        let history = window.session().navigator().history();
        history.get(history.outline()[0].id).unwrap().period == Some(period)
    });
}

#[test]
fn a_full_history_drops_passing_views_before_morphs() {
    let stop = |zoom: usize| Viewpoint::of(at("0", "1", &zoom.to_string()));
    let mut history = History::new(Default::default(), &stop(1));
    history.record(&stop(2), Arrival::Morph, Some(7));
    let morph = history.current();
    (3..MAX_PLACES + 50).for_each(|zoom| history.record(&stop(zoom), Arrival::Move, None));
    assert_eq!(history.outline().len(), MAX_PLACES);
    assert_eq!(history.take_unsaved().iter().filter(|(_, visit)| visit.is_none()).count(), 49);
    assert_eq!(std::iter::from_fn(|| history.back()).count(), MAX_PLACES - 1);
    assert_eq!(history.get(morph).unwrap().period, Some(7));
}

#[test]
fn the_first_format_of_the_history_opens_and_a_damaged_place_costs_only_itself() {
    let (visits, damaged) = Library::at(LATER_HOME).history();
    let facts = visits.values().map(|it| (it.parent.is_some(), it.arrival, it.period));
    let expected = [
        (false, Arrival::Jump, None),
        (true, Arrival::Morph, Some(29)),
        (true, Arrival::Move, Some(0)),
    ];
    assert!(facts.eq(expected) && damaged.is_empty());

    let home = tempdir().unwrap();
    let library = Library::at(home.path());
    visits.iter().for_each(|(&id, visit)| library.save_visit(id, Some(visit)).unwrap());
    let first = library.path(&format!("history/{}.toml", visits.keys().next().unwrap()));
    std::fs::write(first, "arrival = ").unwrap();
    let mut window = Window::open(home.path(), Some(at("0", "1", "1e15")));
    window.expect("Damaged places left out of the history: 1");
    assert_eq!(window.session().navigator().history().outline().len(), 2);
}

#[test]
fn places_are_named_searched_pruned_and_restored_by_keyboard() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("0", "1", "10")));
    for zoom in ["1e2", "1e3", "1e4"] {
        window.jump(at("0", "1", zoom));
    }
    (0..3).for_each(|_| window.press(CTRL, Key::Z));
    let outline = |window: &Window| {
        let rows = window.session().navigator().history().outline();
        Vec::from_iter(rows.iter().map(|row| row.parent_row))
    };
    let whole = outline(&window);
    for key in [Key::H, Key::ArrowDown, Key::F2] {
        window.press(NONE, key);
    }
    window.enter("  Gateway ");
    assert_eq!(zoom(&mut window), "10");
    window.press(CTRL, Key::Delete);
    assert_eq!(outline(&window), [None]);
    window.click("Restore");
    assert_eq!(outline(&window), whole);
    drop(window);

    let mut window = Window::open(home.path(), None);
    (0..2).for_each(|_| window.press(NONE, Key::H));
    for key in [Key::ArrowDown, Key::ArrowDown, Key::Delete] {
        window.press(NONE, key);
    }
    assert_eq!(outline(&window), whole[..3]);
    window.press(CTRL, Key::F);
    window.enter("gate");
    assert!(window.shows("Gateway") && !window.shows("Jump to"));
    assert_eq!(zoom(&mut window), "1e2");
}

#[test]
fn tidying_and_a_full_history_spare_a_named_view() {
    let stop = |zoom: usize| Viewpoint::of(at("0", "1", &zoom.to_string()));
    let mut history = History::new(Default::default(), &stop(1));
    history.record(&stop(2), Arrival::Move, None);
    let named = history.current();
    history.edit(HistoryEdit::Name(named, "Mine".into()));
    (3..MAX_PLACES + 5).for_each(|zoom| history.record(&stop(zoom), Arrival::Move, None));
    history.edit(HistoryEdit::Tidy);
    assert_eq!((history.outline().len(), history.outline()[1].id), (3, named));
    history.edit(HistoryEdit::Restore);
    assert_eq!(std::iter::from_fn(|| history.back()).count(), MAX_PLACES - 1);
}

#[test]
fn the_second_format_of_the_history_opens_whole() {
    let home = tempdir().unwrap();
    let library = Library::at(home.path());
    std::fs::create_dir(library.path("history")).unwrap();
    std::fs::write(library.path("history/8.toml"), include_str!("../fixtures/history-v2.toml"))
        .unwrap();
    let visit = &library.history().0[&8];
    assert_eq!(
        (visit.parent, visit.period, visit.name.as_deref()),
        (Some(7), Some(29), Some("The fork"))
    );
}
