//! What a newcomer meets: the tour, the search, the menus, two panels and the grid.

use crate::driver::{Acting, wait_for};
use crate::harness::Window;
use crate::{CTRL, NONE, at, lopsided};
use egui::accesskit::Toggled;
use egui::{Event, Key};
use egui_kittest::kittest::{NodeT, Queryable};
use hadal::unsupported::explorer::keys::Panel;
use hadal::unsupported::library::{Library, gallery::GALLERY};
use hadal::unsupported::view::Size;
use tempfile::tempdir;

#[test]
fn the_tour_follows_what_is_done_and_leaves_the_keys_to_the_picture() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), None);
    window.change_settings(|settings| settings.export.folder = Some(home.path().into()));
    assert!(window.shows("1 of 4") && window.focused().is_none());
    (0..4).for_each(|_| window.press(NONE, Key::Plus));
    for (lesson, key) in [("2 of 4", Key::M), ("3 of 4", Key::P), ("4 of 4", Key::S)] {
        window.expect(lesson);
        if key == Key::M {
            window.jump(at("0", "1", "1e20"));
            window.press(egui::Modifiers::SHIFT, key);
        } else {
            window.press(NONE, key);
        }
    }
    window.expect("That was the tour");
    window.click("Help");
    window.click("Take the tour");
    assert!(window.shows("1 of 4"));
    (0..2).for_each(|_| window.press(NONE, Key::Escape));
    assert!(!window.shows("1 of 4"));
}

#[test]
fn the_command_search_knows_synonyms() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    for (word, command) in [
        ("help", "Help: how to…"),
        ("newton", "Find the minibrot at the cursor"),
        ("light", "Edit the colours"),
        ("screenshot", "Save a snapshot"),
        ("preferences", "Change the settings"),
    ] {
        window.press(CTRL, Key::K);
        window.send(Event::Text(word.into()));
        assert_eq!(window.0.get_by_label(command).accesskit_node().is_selected(), Some(true));
        window.press(NONE, Key::Escape);
    }
}

#[test]
fn menus_show_what_is_on() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    for tick in [Toggled::False, Toggled::True] {
        window.click("Picture");
        assert_eq!(window.0.get_by_label("Antialiasing").accesskit_node().toggled(), Some(tick));
        window.click("Antialiasing");
    }
}

#[test]
fn two_panels_stay_open_under_a_dialog_and_return_after_a_restart() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    for key in [Key::H, Key::D, Key::C, Key::B] {
        window.press(NONE, key);
    }
    let both = [Panel::History, Panel::Colour];
    assert_eq!(window.session().workspace().panels(), [both[0], both[1], Panel::AddBookmark]);
    window.enter("Kept");
    drop(window);
    let mut window = Window::open(home.path(), None);
    assert_eq!(window.session().workspace().panels(), both);
    window.press(NONE, Key::Escape);
    assert_eq!(window.session().workspace().panels(), [Panel::History]);
}

#[test]
fn the_grid_is_walked_both_ways_and_its_thumbnails_are_kept_on_disk() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(NONE, Key::H);
    window.click("Grid");
    let size = Size { width: 320, height: 180 };
    let location = window.session().location();
    let library = Library::at(home.path());
    wait_for("a thumbnail", || {
        window.0.step();
        library.thumbnail(&location, size).is_some()
    });
    let file = library.path("cache/thumbnails").read_dir().unwrap().flatten();
    for path in file.map(|entry| entry.path()) {
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
    }
    assert_eq!(library.thumbnail(&location, size), None);

    window.press(CTRL, Key::B);
    for key in [Key::ArrowDown, Key::ArrowRight, Key::Enter] {
        window.press(NONE, key);
    }
    assert_eq!(*window.session().view(), GALLERY[3].location().view);
}
