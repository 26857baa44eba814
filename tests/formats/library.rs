//! The per-user folder loses nothing, and guesses at nothing.

use crate::open;
use crate::samples::{KFR, NATIVE, TRIPLE};
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::library::{Arrival, ColourKind, Library, Visit};
use std::fs;

const DAMAGED: &str = "version = 1\nre = \"0.1\"\nim = \"0.";
const NEWER: &str = "version = 99\nplace = [1, 2]\n";

fn library_with(name: &str, text: &str) -> (tempfile::TempDir, Library) {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    fs::create_dir_all(library.path(name).parent().unwrap()).unwrap();
    fs::write(library.path(name), text).unwrap();
    (home, library)
}

#[test]
fn a_damaged_or_newer_last_view_is_kept_and_another_stands_in() {
    let location = open(NATIVE).location;
    for text in [DAMAGED, NEWER] {
        let (_home, library) = library_with("last-view.toml", text);
        assert!(library.last_view().unwrap_err().to_string().contains("last-view.toml"));
        library.save_last_view(&location).unwrap();
        assert_eq!(library.last_view().unwrap(), Some(location.clone()));
        assert_eq!(fs::read_to_string(library.path("last-view.toml")).unwrap(), text);
    }
}

#[test]
fn no_damaged_or_newer_visit_slot_or_look_is_replaced() {
    let location = open(NATIVE).location;
    let visit = Visit { parent: None, arrival: Arrival::Move, period: None, name: None, location };
    for text in [DAMAGED, NEWER] {
        for name in ["history/7.toml", "bookmarks/slot-1.toml", "looks/dusk.toml"] {
            let (_home, library) = library_with(name, text);
            let is_visit = name.starts_with("history");
            assert_eq!(library.save_visit(7, Some(&visit)).is_err(), is_visit);
            assert_eq!(library.save_visit(7, None).is_err(), is_visit);
            assert_eq!(library.store(1, &visit.location).is_err(), name.contains("slot"));
            library.keep_colours(ColourKind::Look, "dusk", &Colouring::classic(), true).unwrap();
            assert_eq!(fs::read_to_string(library.path(name)).unwrap(), text);
        }
    }
}

#[test]
fn a_stored_file_is_never_taken_for_a_paste_or_another_programs() {
    for text in [TRIPLE, KFR, "x = 0.1\ny = 0.2\nzoom = 3"] {
        let (_home, library) = library_with("bookmarks/a.toml", text);
        fs::write(library.path("last-view.toml"), text).unwrap();
        let listing = library.listing();
        assert_eq!((listing.bookmarks.len(), listing.damaged.len()), (0, 1), "{text}");
        assert!(library.last_view().is_err(), "{text}");
    }
}

#[test]
fn deleting_or_replacing_a_look_can_be_undone() {
    let home = tempfile::tempdir().unwrap();
    let library = Library::at(home.path());
    let keep = |look| library.keep_colours(ColourKind::Look, "Dusk", &look, true).unwrap();
    let saved = || library.colours(ColourKind::Look).saved;
    keep(Colouring::classic());
    let before = saved();
    let replaced = keep(Colouring::default());
    let deleted = library.remove_colours(&saved()[0]).unwrap();
    assert!(saved().is_empty() && replaced.undo().is_err());
    deleted.undo().unwrap();
    replaced.undo().unwrap();
    assert_eq!(saved(), before);
}
