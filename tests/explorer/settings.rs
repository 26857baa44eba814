//! What is remembered of the set-up.

use crate::driver::Acting;
use crate::harness::Window;
use crate::{CTRL, LATER_HOME, NONE, lopsided};
use egui::{Event, Key};
use hadal::unsupported::explorer::keys::{Command, Panel};
use hadal::unsupported::explorer::settings::Settings;
use hadal::unsupported::library::Library;
use hadal::unsupported::render::DeviceChoice;
use tempfile::tempdir;

#[test]
fn what_the_panels_choose_returns_after_a_restart() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.press(CTRL, Key::Comma);
    for label in ["Controls", "On the left", "Interface", "150%"] {
        window.click(label);
    }
    window.fill("Flight speed", "6");
    window.click("Change the keys…");
    window.activate("Mirror");
    window.press(NONE, Key::R);
    window.expect("R was taken from “Turn upright”");
    window.press(CTRL, Key::S);
    window.enter(&home.path().join("kept").to_string_lossy());
    window.press(NONE, Key::D);
    window.click("Device");
    window.click("cpu");
    let chosen = window.session().settings().clone();
    assert!(chosen.panels.on_left && chosen.interface_scale == 1.5 && chosen.flight_speed == 6.0);
    drop(window);

    assert_eq!(Settings::load(&Library::at(home.path())).unwrap(), chosen);
    let mut window = Window::open(home.path(), None);
    assert_eq!(window.session().drawing().choices().device, DeviceChoice::Cpu);
    assert_eq!(window.session().panel(), Some(Panel::Rendering));
    for key in [Key::F, Key::R] {
        window.press(NONE, key);
    }
    assert!(window.session().view().flip);
    window.press(CTRL, Key::O);
    window.click("kept.toml");
    assert!(!window.session().view().flip);
}

#[test]
fn the_first_format_opens_whole_however_it_was_saved() {
    let settings = Settings::load(&Library::at(LATER_HOME)).unwrap();
    assert_eq!(settings.keys.command_of(Key::F8, None, NONE), Some(Command::Discover));
    assert_eq!(settings.keys.command_of(Key::F, None, NONE), None);
    let home = tempdir().unwrap();
    let text = include_str!("../fixtures/home-2/settings.toml");
    let library = Library::at(home.path());
    std::fs::write(Settings::path(&library), format!("\u{feff}{}", text.replace('\n', " \r\n")))
        .unwrap();
    assert_eq!(Settings::load(&library).unwrap(), settings);
    settings.save(&library).unwrap();
    let saved = std::fs::read_to_string(Settings::path(&library)).unwrap();
    assert!(text.lines().skip(1).all(|line| saved.contains(line)), "{saved}");
    assert_eq!(settings.export.video_size, settings.export.size());
}

#[test]
fn the_second_format_opens_whole() {
    let home = tempdir().unwrap();
    let library = Library::at(home.path());
    let text = include_str!("../fixtures/settings-v2.toml");
    std::fs::write(Settings::path(&library), text).unwrap();
    Settings::load(&library).unwrap().save(&library).unwrap();
    let saved = std::fs::read_to_string(Settings::path(&library)).unwrap();
    assert_eq!(saved.parse::<toml::Table>(), text.parse());
}

#[test]
fn a_damaged_file_is_reported_and_kept_and_the_usual_settings_serve() {
    let home = tempdir().unwrap();
    let library = Library::at(home.path());
    for (text, cause) in [
        ("wheel_speed = nan", "wheel_speed must be from"),
        ("\nweel_speed = 1", "line 2: unknown field `weel_speed`"),
        ("version = 3\nnew = 1", "newer Hadal"),
        ("[keys]\nmirror = [\"Hyper+F\"]", "is not a key"),
        ("[keys]\nmirror = [\"Y\"]\nhome = [\"y\"]", "bound twice"),
        ("[export]\nwidth = 0", "each side"),
        ("[window", "line 1"),
    ] {
        std::fs::write(Settings::path(&library), text).unwrap();
        let fault = Settings::load(&library).unwrap_err().to_string();
        assert!(fault.contains("settings.toml") && fault.contains(cause), "{fault}");
    }
    let mut window = Window::open(home.path(), Some(lopsided()));
    window.expect("settings.toml: line 1");
    window.press(CTRL, Key::K);
    window.send(Event::Text("larger".into()));
    window.press(NONE, Key::Enter);
    assert!(window.session().settings().interface_scale > 1.0);
    drop(window);
    assert_eq!(std::fs::read_to_string(Settings::path(&library)).unwrap(), "[window");
}

#[test]
fn settings_that_turn_unreadable_while_the_window_is_open_are_kept() {
    let home = tempdir().unwrap();
    let path = Settings::path(&Library::at(home.path()));
    let mut window = Window::open(home.path(), Some(lopsided()));
    std::fs::write(&path, "version = 9").unwrap();
    window.press(CTRL, Key::Plus);
    window.expect("The settings will not return");
    drop(window);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "version = 9");
}

#[test]
fn a_damaged_or_newer_last_view_is_kept_and_the_new_one_still_returns() {
    for text in ["version = 9\nre = \"0\"\nim = \"1\"\nzoom = \"7\"\nnew = 1\n", "re = \"0."] {
        for location in [None, Some(lopsided())] {
            let home = tempdir().unwrap();
            let path = home.path().join("last-view.toml");
            std::fs::write(&path, text).unwrap();
            let mut window = Window::open(home.path(), location);
            window.expect("last-view.toml");
            window.press(NONE, Key::F);
            let left = window.session().location();
            drop(window);
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
            assert_eq!(Window::open(home.path(), None).session().location(), left);
        }
    }
}
