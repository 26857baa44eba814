//! Bookmarks on disk.

use crate::places::{LATER_HOME, VALLEY, at, lopsided};
use hadal::unsupported::formats::read_location;
use hadal::unsupported::library::Library;

fn names(library: &Library) -> Vec<String> {
    library.listing().bookmarks.into_iter().map(|bookmark| bookmark.name).collect()
}

#[test]
fn a_folder_of_the_first_release_still_opens() {
    let library = Library::at(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/home"));
    assert_eq!(names(&library), ["Slot 3", "Spiral / arm"]);
    assert_eq!(library.slot(3).unwrap().unwrap().view, lopsided().view);
    assert_eq!(library.find("SLOT-3").unwrap(), library.slot(3).unwrap());
    assert_eq!(
        library.find("spiral / arm").unwrap().unwrap().view,
        at(VALLEY[0], VALLEY[1], "1e29").view
    );
    assert_eq!(library.last_view().unwrap().unwrap().iterations, Some(5000));
}

#[test]
fn any_name_stays_text_and_replaces_nothing() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    let long = "螺".repeat(200);
    let odd =
        ["../../up", "a/b", "a\\b", "A B", "CON", ".", "\"quoted\" = $(x)", "two\nlines", &long];
    for (zoom, name) in (1..).zip(odd) {
        let location = at("0", "1", &zoom.to_string());
        assert_eq!(library.add(name, &location).unwrap().name.get(..name.len()), Some(name));
    }
    let listing = library.listing();
    assert_eq!(listing.bookmarks.len(), odd.len());
    for bookmark in listing.bookmarks {
        assert_eq!(bookmark.path.parent().unwrap(), home.path().join("bookmarks"));
        assert_eq!(library.find(&bookmark.name).unwrap(), Some(bookmark.location));
    }
    assert_eq!(library.add("con", &lopsided()).unwrap().name, "con 2");
    assert!(library.add(" ", &lopsided()).is_err());
    assert!(library.add(&"x".repeat(201), &lopsided()).is_err());
}

#[test]
fn two_windows_lose_none_of_each_others_bookmarks() {
    let home = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for window in 1..=2 {
            let library = Library::at(home.path());
            scope.spawn(move || {
                for count in 10..30 {
                    library.add("Same", &at("0", "1", &format!("{window}{count}"))).unwrap();
                }
            });
        }
    });
    let bookmarks = Library::at(home.path()).listing().bookmarks;
    let zooms: std::collections::HashSet<_> =
        bookmarks.iter().map(|it| &it.location.view.zoom).collect();
    assert_eq!(zooms.len(), 40);
}

#[test]
fn undo_spares_what_another_window_has_stored_since() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    let mine = library.store(1, &lopsided()).unwrap();
    library.store(1, &at("0", "1", "7")).unwrap();
    assert!(mine.undo().is_err());
    assert_eq!(library.slot(1).unwrap(), Some(at("0", "1", "7")));
}

#[test]
fn a_damaged_bookmark_is_reported_and_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    library.add("Good", &lopsided()).unwrap();
    let damaged = home.path().join("bookmarks/slot-2.toml");
    let text = "re = \"0.1\"\nim = \"0.";
    std::fs::write(&damaged, text).unwrap();
    assert_eq!(names(&library), ["Good"]);
    assert!(matches!(&library.listing().damaged[..], [fault] if fault.contains("slot-2.toml")));
    assert!(library.slot(2).is_err() && library.store(2, &lopsided()).is_err());
    assert_eq!(std::fs::read_to_string(damaged).unwrap(), text);
}

#[test]
fn saving_again_and_again_keeps_every_digit_of_the_zoom() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    let first = at("0", "1", "3.2767999999999997E4");
    let last = (0..5).fold(first.clone(), |location, _| {
        library.store(9, &location).unwrap();
        read_location(&home.path().join("bookmarks/slot-9.toml"), None).unwrap().location
    });
    assert_eq!(last, first);
}

#[test]
fn tags_and_dates_are_stored_with_the_bookmark_and_outlive_a_new_name() {
    let home = tempfile::tempdir().unwrap();
    let stored = Library::at(LATER_HOME);
    let bookmark = stored.listing().bookmarks.remove(0);
    assert_eq!(bookmark.filing.tags, ["deep", "to print"]);
    assert_eq!(bookmark.filing.added, Some(1_798_500_000));
    stored.export(&home.path().join("bookmarks"), &Default::default()).unwrap();
    let library = Library::at(home.path());
    library.rename(&library.listing().bookmarks[0], "Twig").unwrap();
    assert_eq!(library.listing().bookmarks[0].filing, bookmark.filing);
}
