//! The export panel's draft of a video, and its waypoints.

use crate::harness::Window;
use egui::{Key, Modifiers};
use hadal::unsupported::formats::read_location;
use hadal::unsupported::view::View;
use tempfile::tempdir;

#[test]
fn the_draft_is_scrubbed_and_played_and_its_waypoints_are_exported() {
    let home = tempdir().unwrap();
    let view = View::new("0", "1", "100").unwrap();
    let path = |name: &str| home.path().join(name);
    let mut window = Window::open(home.path(), Some(view.clone().into()));
    window.press(Modifiers::COMMAND, Key::E);
    window.click("Video");
    for (label, text) in [("Width", "32"), ("Height", "10"), ("Length", "0.5")] {
        window.fill(label, text);
    }
    window.expect("Draft at zoom 1.4");
    window.click("Play");
    window.expect("Draft at zoom 100");
    window.expect("Play");

    window.fill("Time", "0.2");
    window.expect("Draft at zoom");
    window.activate("Add a waypoint here");
    window.fill("Its zoom", "1");
    window.expect("Draft at zoom 10.0");
    window.activate("Set rotation");
    window.fill("Its rotation", "30");
    window.activate("Set look");

    window.fill("File", &path("dive.png").to_string_lossy());
    window.expect("Exported 30 frames");
    let frame = |name| read_location(&path(name), None).unwrap().location.view;
    let passed = frame("dive-00013.png");
    let last = frame("dive-00030.png");
    assert!((passed.zoom.to_float_exp().to_f64() - 10.0).abs() < 1e-6 && passed.rotation == 30.0);
    assert_eq!(last, View { rotation: 30.0, ..view });
}
