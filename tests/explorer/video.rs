//! The studio.

use crate::driver::{Acting, wait_for};
use crate::harness::Window;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::keys::Command;
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::export::video::{Project, Waypoint, Zoom};
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::view::View;
use std::fs;
use std::path::Path;
use tempfile::tempdir;

const NONE: Modifiers = Modifiers::NONE;

fn dendrite(zoom: &str) -> View {
    View::new("0", "1", zoom).unwrap()
}

/// The studio, with a tiny video of so many seconds to 1e4.
fn studio(home: &Path, seconds: &str) -> Window {
    let mut window = Window::open(home, Some(dendrite("1e4").into()));
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    window.click("Video");
    for (label, text) in [("Width", "32"), ("Height", "18"), ("Length", seconds)] {
        window.fill(label, text);
    }
    window.click("Waypoint");
    window
}

/// Waits until the project's file is as `wanted`.
#[track_caller]
fn saved(window: &mut Window, path: &Path, wanted: impl Fn(&[Waypoint]) -> bool) -> Project {
    let mut found = None;
    wait_for("the project to be saved", || {
        window.0.step();
        found = Project::read(path, &Colouring::look).unwrap();
        found.as_ref().is_some_and(|project| wanted(&project.video.direction.timeline.waypoints))
    });
    found.unwrap()
}

fn drag(window: &mut Window, label: &str, by: egui::Vec2) {
    let from = window.0.get_by_label(label).rect().center();
    let button = |pos: Pos2, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: NONE,
    };
    window.send(Event::PointerMoved(from));
    window.send(button(from, true));
    [0.5, 1.0].into_iter().for_each(|share| window.send(Event::PointerMoved(from + share * by)));
    window.send(button(from + by, false));
}

#[test]
fn a_video_is_played_directed_reopened_and_exported() {
    let home = tempdir().unwrap();
    let path = |name: &str| home.path().join(name);
    let mut window = studio(home.path(), "0.5");
    window.expect("Sharp at zoom 1.40");
    window.press(NONE, Key::Space);
    window.expect("Sharp at zoom 1.00e4");

    window.fill("Playhead", "0.2");
    window.press(NONE, Key::W);
    for (label, text) in [("Zoom", "2"), ("Rotation", "30"), ("Exposure", "-1")] {
        window.fill(label, text);
    }
    window.press(Modifiers::COMMAND, Key::ArrowRight);
    window.click("Look");
    window.activate("gilt");
    window.expect("Sharp at zoom 100");
    drop(window);

    let mut window = Window::open(home.path(), None);
    window.apply(Command::Studio);
    window.expect("Saved as video.toml");
    window.press(Modifiers::COMMAND, Key::E);
    window.fill("File", &path("dive.png").to_string_lossy());
    window.expect("Exported 30 frames");
    let frame = |name| read_location(&path(name), None).unwrap().location;
    let Location { view, colouring, .. } = frame("dive-00013.png");
    assert!((view.zoom.to_float_exp().to_f64() - 100.0).abs() < 1e-6 && view.rotation == 30.0);
    let panned = view.centre.offset_from(&dendrite("1").centre, view.half_height());
    assert!(((panned - view.offset(0.05, 0.0)).norm() / view.half_height()).to_f64() < 1e-3);
    let gilt = Colouring::look("gilt").unwrap();
    assert_eq!(colouring, Some(Colouring { exposure: gilt.exposure - 1.0, ..gilt }));
    assert_eq!(frame("dive-00030.png").view, View { rotation: 30.0, ..dendrite("1e4") });
}

#[test]
fn waypoints_snap_to_beats_and_each_drag_is_one_step_of_undo() {
    let home = tempdir().unwrap();
    let (file, song) = (home.path().join("videos/video.toml"), home.path().join("drums.wav"));
    let drums = "aevalsrc=sin(400*t)*exp(-25*mod(t+0.3\\,0.5)):d=6";
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    assert!(
        ffmpeg
            .args(["-v", "error", "-f", "lavfi", "-i", drums])
            .arg(&song)
            .status()
            .unwrap()
            .success()
    );
    let mut window = studio(home.path(), "2");
    window.fill("Playhead", "1");
    window.press(NONE, Key::W);
    window.click("Sound");
    window.fill("File", &song.to_string_lossy());
    window.expect("0:06.0 long");
    window.click("Waypoint");
    let project = saved(&mut window, &file, |all| all.len() == 2 && all[1].time == 6.0);
    assert_eq!(project.audio, Some(song));

    let is_at = |time: f64| move |all: &[Waypoint]| (all[0].time - time).abs() < 0.02;
    window.press(Modifiers::ALT, Key::ArrowRight);
    saved(&mut window, &file, is_at(1.2));
    let second = (window.0.get_by_label("Waypoint 2").rect().center().x
        - window.0.get_by_label("Waypoint 1").rect().center().x)
        / 4.8;
    drag(&mut window, "Waypoint 1", vec2(second + 4.0, 0.0));
    saved(&mut window, &file, is_at(2.2));
    window.press(Modifiers::COMMAND, Key::Z);
    saved(&mut window, &file, is_at(1.2));
    window.press(Modifiers::COMMAND, Key::Y);
    saved(&mut window, &file, is_at(2.2));

    // A pan comes and goes around its waypoint, and a hold keeps it.
    window.press(NONE, Key::H);
    drag(&mut window, "The video", vec2(-40.0, 0.0));
    saved(&mut window, &file, |all| {
        let [before, begins, ends, after, ..] = all else { return false };
        begins.pan.is_some_and(|[right, up]| right > 0.1 && up == 0.0)
            && (&ends.zoom, ends.pan) == (&begins.zoom, begins.pan)
            && [before.pan, after.pan] == [Some([0.0; 2]); 2]
    });
}

#[test]
fn the_project_follows_the_explorer_along_its_dive_and_stays_behind_elsewhere() {
    let home = tempdir().unwrap();
    let file = home.path().join("videos/video.toml");
    let mut window = studio(home.path(), "1");
    window.fill("Playhead", "0.5");
    window.press(NONE, Key::W);
    let visit = |window: &mut Window, view: View| {
        window.press(NONE, Key::Escape);
        assert!(!window.session().workspace().is_in_studio());
        window.apply(Action::Jump(Box::new(view.into())));
        window.apply(Command::Studio);
        window.0.run_steps(4);
        window.press(NONE, Key::End);
    };
    visit(&mut window, dendrite("1e6"));
    window.expect("at zoom 1.00e6");
    window.fill("Exposure", "1");
    let project =
        saved(&mut window, &file, |all| all.last().is_some_and(|it| it.exposure.is_some()));
    assert_eq!(project.video.location.view, dendrite("1e6"));
    assert_eq!(project.video.direction.timeline.waypoints[1].zoom, Some(Zoom::Location));

    visit(&mut window, View::new("-2", "0", "50").unwrap());
    assert!(window.shows("at zoom 50.0") && !window.shows("Waypoint 1"));
    window.press(NONE, Key::W);
    saved(&mut window, &file.with_file_name("video-2.toml"), |all| all.len() == 1);
    visit(&mut window, dendrite("1e6"));
    assert!(window.shows("Saved as video.toml") && window.shows("Waypoint 2"));
}

#[test]
fn files_open_in_the_studio_and_one_that_changed_meanwhile_is_kept() {
    let home = tempdir().unwrap();
    let path = |name: &str| home.path().join(name);
    let mut window = Window::open(home.path(), None);
    let project = include_str!("../fixtures/project-v1.toml");
    window.drop_file(&path("bad.toml"), &project.replace("fps = 4.0", "fps = 0"));
    window.expect("line 13: fps must be");
    window.drop_file(&path("film.toml"), project);
    window.expect("Cannot use the audio");
    assert!(window.shows("Waypoint 3") && window.session().view().rotation == 30.0);

    fs::write(path("film.toml"), "precious").unwrap();
    window.drop_file(&path("timeline.toml"), include_str!("../fixtures/timeline-v1.toml"));
    window.expect("was changed elsewhere");
    let kept = saved(&mut window, &path("film-2.toml"), |all| all.len() == 4);
    assert_eq!(kept.audio, Some(path("song.wav")));
    assert_eq!(fs::read(path("film.toml")).unwrap(), b"precious");
}

#[test]
fn the_historys_morphs_become_holds_with_their_shapes_in_the_middle() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(dendrite("1e6").into()));
    let mut morphs = Vec::new();
    for _ in 0..2 {
        let before = window.session().view().clone();
        window.press(NONE, Key::N);
        wait_for("the marks", || {
            window.0.step();
            !window.session().has_jobs()
        });
        let marks = window.session().preview().marks();
        let is_aside = |place: &Place| place.distance(Place::default()) > 0.3;
        window.apply(Action::PointAt(marks.iter().map(|mark| mark.place).find(is_aside)));
        window.apply(Command::Morph);
        wait_for("the morph", || {
            window.0.step();
            *window.session().view() != before && window.session().navigator().is_at_rest()
        });
        morphs.push(window.session().view().clone());
    }
    window.apply(Command::Studio);
    window.0.run_steps(4);
    window.press(NONE, Key::M);
    let project = saved(&mut window, &home.path().join("videos/video.toml"), |all| all.len() > 2);
    let waypoints = &project.video.direction.timeline.waypoints;
    let held = Vec::from_iter(waypoints.iter().filter(|it| matches!(it.zoom, Some(Zoom::At(_)))));
    assert_eq!(held.len(), 2);
    let frame = (held[0].time.midpoint(held[1].time) * project.video.fps) as u32;
    let shown = project.video.dive().frame(frame).view;
    let apart = shown.centre.offset_from(&morphs[0].centre, shown.half_height()).norm();
    assert!((shown.zoom.to_float_exp() / morphs[0].zoom.to_float_exp()).log2().abs() < 1e-4);
    assert!((apart / shown.half_height()).to_f64() < 1e-3);
}
