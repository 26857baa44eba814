//! The real window, under Xvfb and driven by xdotool.
#![cfg(target_os = "linux")]

mod desktop;

use desktop::{Desktop, SIZE, program, wait_for};
use hadal::unsupported::formats::{Location, read_location};
use image::{Rgb, RgbImage};
use std::time::Duration;

/// In the default look, a file has the first where the window marks a pixel with the second.
const INTERIOR: [u8; 3] = [2, 3, 8];
const UNDECIDED: [u8; 3] = [60, 66, 81];
/// The colour of a warning's text.
const WARNING: [u8; 3] = [255, 196, 120];

fn is_near(one: [u8; 3], other: [u8; 3]) -> bool {
    (0..3).all(|k| one[k].abs_diff(other[k]) <= 2)
}

fn write_location(desktop: &Desktop, rest: &str) {
    std::fs::write(desktop.path("start.toml"), format!("re = \"0\"\nim = \"1\"\n{rest}")).unwrap();
}

/// Waits until a saved location is `wanted`.
#[track_caller]
fn saved(desktop: &Desktop, file: &str, wanted: impl Fn(&Location) -> bool) -> Location {
    wait_for(file, || {
        let location =
            read_location(&desktop.path(file), None).map_err(|it| it.to_string())?.location;
        if wanted(&location) { Ok(location) } else { Err(format!("{:?}", location.view)) }
    })
}

fn depth(location: &Location) -> f64 {
    location.view.zoom.to_float_exp().log2()
}

/// Turns the wheel, and returns the location once the zoom has ended there.
#[track_caller]
fn zoom(desktop: &Desktop, doublings: i32) -> Location {
    let end = depth(&saved(desktop, "last-view.toml", |_| true)) + f64::from(doublings);
    let clicks = (doublings.abs() * desktop.clicks_in_doubling()).to_string();
    let button = if doublings > 0 { "4" } else { "5" };
    desktop.xdotool(&["click", "--repeat", &clicks, "--delay", "15", button]);
    saved(desktop, "last-view.toml", |location| (depth(location) - end).abs() < 1e-6)
}

fn rendered(desktop: &Desktop, location: &str, flags: &[&str]) -> RgbImage {
    desktop
        .run(&program(), &[&["render", location, "--force", "-o", "rendered.png"], flags].concat());
    image::open(desktop.path("rendered.png")).unwrap().into_rgb8()
}

/// Waits until the screen shows what `hadal render` makes of the last view, and returns the engine
/// that made it. Another reference orbit may change a few pixels on the very edge of the set.
#[track_caller]
fn assert_shows_its_render(desktop: &Desktop, engine: &str) -> String {
    let flags = ["--size", &SIZE.join("x"), "--engine", engine, "--stats", "stats.json"];
    let expected = rendered(desktop, "last-view.toml", &flags);
    wait_for("the picture", || {
        let shown = desktop.screenshot();
        let pairs = shown.pixels().zip(expected.pixels());
        let is_alike = |(shown, expected): &(&Rgb<u8>, &Rgb<u8>)| {
            is_near(shown.0, expected.0)
                || is_near(shown.0, UNDECIDED) && is_near(expected.0, INTERIOR)
        };
        let unlike = pairs.filter(|pair| !is_alike(pair)).count();
        if unlike * 100 <= shown.pixels().len() {
            Ok(())
        } else {
            Err(format!("{unlike} pixels differ"))
        }
    });
    let stats = std::fs::read(desktop.path("stats.json")).unwrap();
    serde_json::from_slice::<serde_json::Value>(&stats).unwrap()["engine"].as_str().unwrap().into()
}

#[test]
fn a_slot_outlives_kill_9_with_every_digit_and_exports_what_render_does() {
    let mut desktop = Desktop::start();
    write_location(&desktop, "zoom = \"1e80\"\n");
    desktop.open(&["start.toml"]);
    desktop.xdotool(&["mousemove", "301", "97"]);
    let view = zoom(&desktop, 3).view;
    assert!(view.centre.re.as_str().len() > 85 && view.centre.im.as_str().len() > 85);
    desktop.xdotool(&["key", "ctrl+1"]);
    let stored = saved(&desktop, "bookmarks/slot-1.toml", |location| location.view == view);
    let left = zoom(&desktop, -40);
    desktop.hadal = None;

    desktop.open(&[]);
    desktop.xdotool(&["key", "ctrl+2"]);
    saved(&desktop, "bookmarks/slot-2.toml", |location| *location == left);
    desktop.xdotool(&["key", "1"]);
    saved(&desktop, "last-view.toml", |location| *location == stored);

    desktop.xdotool(&["key", "ctrl+e"]);
    wait_for("the export", || {
        desktop.xdotool(&["key", "Return"]);
        image::image_dimensions(desktop.path("hadal-1.png")).map_err(|error| error.to_string())
    });
    let exported = image::open(desktop.path("hadal-1.png")).unwrap().into_rgb8();
    assert_eq!(read_location(&desktop.path("hadal-1.png"), None).unwrap().location.view, view);
    let flags = ["--size", "1920x1080", "--samples", "auto"];
    assert!(exported == rendered(&desktop, "hadal-1.png", &flags));

    desktop.xdotool(&["key", "ctrl+q"]);
    let hadal = &mut desktop.hadal.as_mut().unwrap().0;
    assert!(wait_for("the end", || hadal.try_wait().unwrap().ok_or("it runs".into())).success());
}

#[test]
fn the_direct_ladder_shows_what_render_gives_on_every_rung() {
    let mut desktop = Desktop::start();
    write_location(&desktop, "zoom = \"1\"\niterations = 150\n");
    desktop.open(&["start.toml", "--engine", "direct"]);
    desktop.xdotool(&["key", "a", "F10"]);
    let engines = [1, 20, 35, 45].map(|doublings| {
        zoom(&desktop, doublings);
        assert_shows_its_render(&desktop, "direct")
    });
    assert_eq!(engines, ["single", "double", "quad", "mpfr"]);
}

#[test]
fn a_deep_minibrot_shows_what_render_gives_and_then_costs_nothing() {
    let mut desktop = Desktop::start();
    desktop.open(&[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/minibrot-1e254.toml")]);
    desktop.xdotool(&["key", "a", "F10", "mousemove", "330", "60"]);
    for doublings in [1, 3] {
        zoom(&desktop, doublings);
        assert_eq!(assert_shows_its_render(&desktop, "auto"), "perturbation");
    }
    let stat = format!("/proc/{}/stat", desktop.hadal.as_ref().unwrap().0.id());
    let ticks = || -> u64 {
        let fields = std::fs::read_to_string(&stat).unwrap();
        fields.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    };
    wait_for("an idle second", || {
        let before = ticks();
        std::thread::sleep(Duration::from_secs(1));
        if ticks() == before { Ok(()) } else { Err("it uses the processor".into()) }
    });
}

#[test]
fn without_a_display_it_says_what_to_do() {
    let desktop = Desktop::start();
    let output = desktop.command(&program()).env_remove("DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1));
    assert!(message.contains("no display") && message.contains("hadal render"), "{message}");
}

#[test]
fn started_by_a_desktop_it_saves_in_pictures_and_says_when_it_has_no_file_dialog() {
    let mut desktop = Desktop::start();
    // The working folder is then the home folder, and nothing can show a dialog.
    desktop.variables = vec![("HOME", desktop.path("")), ("PATH", desktop.path("none"))];
    desktop.variables.push((
        "DBUS_SESSION_BUS_ADDRESS",
        format!("unix:path={}", desktop.path("none").display()).into(),
    ));
    std::fs::create_dir(desktop.path("Pictures")).unwrap();
    write_location(&desktop, "zoom = \"1\"\n");
    desktop.open(&["start.toml"]);
    desktop.xdotool(&["key", "a", "ctrl+s"]);
    wait_for("the file", || {
        desktop.xdotool(&["key", "Return"]);
        desktop.path("Pictures/location-1.toml").metadata().map_err(|error| error.to_string())
    });
    let warned = || desktop.screenshot().pixels().filter(|pixel| is_near(pixel.0, WARNING)).count();
    desktop.xdotool(&["key", "ctrl+o"]);
    let before = warned();
    wait_for("the message", || {
        desktop.xdotool(&["key", "Return"]);
        (warned() > before + 20).then_some(()).ok_or("there is none".into())
    });
}
