//! A colour lock belongs to its view.

use crate::common::mean_difference;
use crate::studio::Studio;
use hadal::unsupported::colour::{Colouring, Painter, Scale};
use hadal::unsupported::engine::{Sample, Status, Tile};
use hadal::unsupported::formats::{Location, parse_location};
use hadal::unsupported::view::{Frame, Size, View};

/// A 48×27 picture of [`PLAIN`], with a lock that does not say who set it.
const LOCKED_PICTURE: &[u8] = include_bytes!("../fixtures/locked-picture-v2.png");
const PLAIN: &str =
    "re = '-0.7453'\nim = '0.1127'\nzoom = '3e3'\niterations = 1000\ncolouring.look = 'abyss'";
/// The same place with an automatic lock, in the version that says so.
const AUTOMATIC: &str = include_str!("../fixtures/location-v3.toml");
const SIZE: &str = "--size 48x27 --device cpu";

fn studio() -> Studio {
    let studio = Studio::with("plain.toml", PLAIN);
    std::fs::write(studio.path("locked.png"), LOCKED_PICTURE).unwrap();
    studio
}

fn text(studio: &Studio, name: &str) -> String {
    String::from_utf8(studio.bytes(name)).unwrap()
}

fn locked_by_user() -> String {
    let is_holds = |line: &str| line.contains("in-view") || line.contains("lock.holds");
    let kept: Vec<_> = AUTOMATIC.lines().filter(|line| !is_holds(line)).collect();
    kept.join("\n").replace("[colouring.lock]", "[colouring.lock]\nholds = 'everywhere'")
}

#[test]
fn a_locked_picture_keeps_its_pixels_however_often_it_is_reopened() {
    let studio = studio();
    let stored = studio.picture("locked.png").into_rgb8();
    let reopened = studio.render(&format!("locked.png {SIZE}"));
    assert!(stored.iter().zip(reopened.iter()).all(|(old, new)| old.abs_diff(*new) <= 1));
    std::fs::rename(studio.path("a.png"), studio.path("again.png")).unwrap();
    assert_eq!(studio.render(&format!("again.png {SIZE}")), reopened);
    studio.run("convert again.png -o again.toml", 0);
    let picture = "[picture]\nwidth = 48\nheight = 27\nsamples = 1\nbit_depth = 8\n\n";
    assert_eq!(text(&studio, "again.toml").replace(picture, ""), AUTOMATIC);
    assert_eq!(studio.render(&format!("again.toml {SIZE}")), reopened);
    assert!(mean_difference(&studio.render(&format!("plain.toml {SIZE}")), &reopened) > 10.0);
}

#[test]
fn an_automatic_lock_ends_when_the_view_changes() {
    let studio = studio();
    for command in ["find", "discover --zoom 1e8"] {
        studio.run(&format!("{command} locked.png -o moved.toml --force"), 0);
        assert!(!text(&studio, "moved.toml").contains("lock"), "{command}");
    }
    for (name, file) in [("edited.toml", AUTOMATIC), ("fresh.toml", PLAIN)] {
        std::fs::write(studio.path(name), file.replace("3e3", "3e5")).unwrap();
    }
    let render = |name| studio.render(&format!("{name} {SIZE}"));
    assert_eq!(render("edited.toml"), render("fresh.toml"));
}

#[test]
fn a_video_fits_its_own_colours() {
    let studio = studio();
    let frames = |location: &str, name: &str| {
        studio.run(&format!("video {location} {SIZE} --seconds 1 --fps 3 -o {name}.png"), 0);
        [1, 2, 3].map(|frame| studio.picture(&format!("{name}-0000{frame}.png")))
    };
    assert!(frames("locked.png", "locked") == frames("plain.toml", "plain"));
}

#[test]
fn a_look_never_carries_a_lock() {
    let studio = studio();
    std::fs::write(studio.path("user.toml"), locked_by_user()).unwrap();
    let render = |flags: &str| studio.render(&format!("seahorses {SIZE} {flags}"));
    let unlocked = render("--look abyss");
    for file in ["locked.png", "user.toml"] {
        assert_eq!(render(&format!("--look {file}")), unlocked);
        assert_eq!(render(&format!("--palette {file}")), unlocked);
        studio.run(&format!("looks save mine {file} --force"), 0);
        assert!(!studio.run("looks show mine", 0).contains("lock"));
        assert_eq!(render("--look mine"), unlocked);
    }
}

#[test]
fn the_users_lock_stays_in_other_views_and_looks() {
    let studio = Studio::with("user.toml", &locked_by_user());
    studio.run("find user.toml -o moved.toml", 0);
    studio.run("convert moved.toml --look gilt -o gilt.toml", 0);
    let colouring = parse_location(&studio.bytes("gilt.toml"), None).unwrap().location.colouring;
    let colouring = colouring.unwrap();
    assert!(colouring.is_locked_by_user());
    assert_eq!(colouring.unlocked(), Colouring::look("gilt").unwrap());
}

#[test]
fn a_painter_applies_an_automatic_lock_only_in_its_own_view() {
    let escaped = |count| Sample { count, fraction: 0.0, status: Status::Escaped as u32 };
    let tile = Tile { samples: (500..900).map(escaped).collect(), ..Tile::default() };
    let here = Frame { view: View::home(), size: Size { width: 16, height: 9 } };
    let turned = Frame { view: View { rotation: 1.0, ..View::home() }, ..here.clone() };
    let own_scale = Scale::of_samples(&tile, here.size);
    let paint = |colouring: &Colouring, scale: &Scale, frame: &Frame| {
        Painter::for_frame(colouring, scale, frame).paint_tile(&tile)
    };
    let free = Colouring::default();
    let held = paint(&free, &Scale::default(), &here);
    let fitted = paint(&free, &own_scale, &here);
    assert_ne!(held, fitted);

    let automatic = free.clone().locked_to_view(&Scale::default(), &here);
    assert_eq!(paint(&automatic, &own_scale, &here), held);
    assert_eq!(paint(&automatic, &own_scale, &turned), fitted);
    assert_eq!(Painter::new(&automatic, &own_scale, here.size, false).paint_tile(&tile), fitted);
    let moved = Location { colouring: Some(automatic.clone()), ..turned.view.clone().into() };
    assert!(!moved.to_toml().contains("lock"));

    // The user locks what the window shows, which is the automatic lock only while that holds.
    assert_eq!(
        paint(&automatic.clone().locked_by_user(&own_scale, &here), &own_scale, &turned),
        held
    );
    assert_eq!(
        paint(&automatic.locked_by_user(&own_scale, &turned), &Scale::default(), &here),
        fitted
    );
}
