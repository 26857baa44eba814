//! The colour panel, and what its edits do to the picture.

use crate::driver::Acting;
use crate::driver::wait_for;
use crate::harness::Window;
use crate::picture::{assert_alike_to_one_level, assert_shows_its_export, differences, exported};
use crate::{CTRL, NONE, SMALL, lopsided, open};
use egui::Key;
use egui_kittest::kittest::Queryable;
use hadal::unsupported::colour::{
    Blend, Colouring, Curve, Gradient, Mode, Palette, Signal, Srgb, Transfer,
};
use hadal::unsupported::explorer::actions::ColourAction;
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::formats::{Location, parse_location, parse_palette};
use hadal::unsupported::library::{ColourKind, Library};
use hadal::unsupported::view::Size;
use image::GenericImageView;
use tempfile::{TempDir, tempdir};

fn panel(colouring: Colouring, tab: &str) -> (Window, TempDir) {
    let home = tempdir().unwrap();
    let mut window =
        Window::open(home.path(), Some(Location { colouring: Some(colouring), ..lopsided() }));
    window.press(NONE, Key::C);
    window.click(tab);
    (window, home)
}

#[test]
fn colour_edits_have_their_own_undo() {
    let (mut window, _home) = panel(Colouring::classic(), "Looks");
    window.press(NONE, Key::Home);
    let view = window.session().view().clone();
    window.click("gilt");
    window.click("frost");
    for (key, look) in
        [(Key::Z, "gilt"), (Key::Z, "classic"), (Key::Z, "classic"), (Key::Y, "gilt")]
    {
        window.press(CTRL, key);
        assert_eq!(window.session().colouring(), Colouring::look(look).unwrap());
        assert_eq!(*window.session().view(), view);
    }
    // Without the panel, it undoes the edits made here and then the move.
    window.press(NONE, Key::C);
    window.press(CTRL, Key::Z);
    assert_eq!(
        (window.session().colouring(), window.session().view()),
        (Colouring::classic(), &view)
    );
    window.press(CTRL, Key::Z);
    assert_eq!(*window.session().view(), lopsided().view);
}

#[test]
fn layers_and_gradients_can_be_edited() {
    let (mut window, _home) = panel(Colouring::classic(), "Layers");
    for label in [
        "Transfer",
        "Fixed",
        "Curve",
        "Cube root",
        "Add",
        "Signal",
        "Stripes",
        "Mode",
        "Screen",
        "Palette",
        "Random",
    ] {
        window.click(label);
    }
    let Colouring { layers, .. } = window.session().colouring();
    assert_eq!(layers[0].transfer, Transfer::fixed(Curve::CubeRoot));
    assert_eq!((layers[1].signal, layers[1].mode), (Signal::Stripes, Mode::Screen));
    let gradient = |window: &mut Window| window.session().colouring().layers[1].palette.gradient();
    assert_eq!(gradient(&mut window), Gradient::random(1));
    window.click("Duplicate");
    window.fill("Colour", "12aB56");
    window.fill("Position", "0.1");
    let stop = gradient(&mut window).stops(true)[1];
    assert_eq!((stop.colour, stop.position), (Srgb([0x12, 0xab, 0x56]), 0.1));
    window.click("Spread evenly");
    window.click("Reverse");
    let last = *gradient(&mut window).stops(true).last().unwrap();
    assert!(last.colour == stop.colour && (last.position - 8.0 / 9.0).abs() < 1e-9);
}

#[test]
fn editing_a_long_palette_keeps_its_look() {
    let keys = "32,0,32,0,43,66,0,175,251,215,241,255,".repeat(256);
    let long = parse_palette(format!("Colors: {keys}\nIterDiv: 3").as_bytes()).unwrap().colouring;
    let (mut window, _home) = panel(long, "Palette");
    let before = exported(window.session().location(), SMALL, 1);
    window.click("Edit one of 256 repeats");
    assert_eq!(window.session().colouring().palette().gradient().colours.len(), 4);
    assert!(
        differences(&before, &exported(window.session().location(), SMALL, 1)).max() <= Some(1)
    );
}

#[test]
fn a_look_is_kept_by_name_and_chosen_again() {
    let own = Colouring { exposure: 0.5, ..Colouring::default() };
    let (mut window, home) = panel(own.clone(), "Library");
    window.fill("Name", "Dusk");
    window.click("Keep the look");
    assert_eq!(Library::at(home.path()).colours(ColourKind::Look).saved[0].colouring, own);
    for label in ["Reset", "Looks", "Dusk"] {
        window.click(label);
    }
    assert_eq!(window.session().colouring(), own);
}

#[test]
fn a_look_with_a_new_signal_gets_it_sampled() {
    let mut driver = open(lopsided());
    for look in ["gilt", "silk", "classic", "lantern"] {
        driver.set_colouring(Colouring::look(look).unwrap());
        assert_shows_its_export(&mut driver);
    }
}

#[test]
fn locked_colours_look_the_same_and_hold_while_moving() {
    let mut driver = open(lopsided());
    driver.settle();
    let before = driver.picture();
    driver.apply(ColourAction::Lock(true));
    driver.settle();
    assert_eq!(driver.picture(), before);
    let locked = driver.session().location();
    assert_eq!(locked.to_toml().lines().next(), Some("version = 3"));

    // A third of the height lower.
    let moved = Location { view: crate::at("-0.16", "1.008333333333333333", "50").view, ..locked };
    driver.jump(moved);
    driver.settle();
    let after = driver.picture();
    let [kept, shown] =
        [(&before, 30), (&after, 0)].map(|(picture, top)| picture.view(0, top, 150, 60).to_image());
    assert!(differences(&kept, &shown).filter(|&levels| levels > 1).count() < 90);
}

#[test]
fn an_export_of_another_shape_has_the_windows_colours() {
    let mut driver = open(lopsided());
    driver.settle();
    let shown = driver.picture();
    let size = Size { width: 40, ..SMALL };
    let middle = shown.view(55, 0, size.width, size.height).to_image();
    let export = exported(driver.session().location_for(size), size, 1);
    assert!(differences(&middle, &export).filter(|&levels| levels > 1).count() < 36);
}

#[test]
fn the_palette_cycles_and_stays_where_it_stops() {
    let mut driver = open(Location { colouring: Some(Colouring::classic()), ..lopsided() });
    driver.settle();
    let before = driver.picture();
    driver.apply(ColourAction::Cycle(Some(0.5)));
    wait_for("the palette to turn", || differences(&driver.picture(), &before).max() > Some(50));
    driver.apply(ColourAction::Cycle(None));
    assert!(driver.session().colouring().offset > 0.0);
    assert_shows_its_export(&mut driver);
}

#[test]
fn deleting_a_look_leaves_the_picture_alone_and_can_be_undone() {
    let (mut window, home) = panel(Colouring::classic(), "Library");
    window.fill("Name", "Dusk");
    window.click("Keep the look");
    let saved = || Library::at(home.path()).colours(ColourKind::Look).saved;
    let kept = saved();
    for label in ["Reset", "Replace the look", "Undo the change to “Dusk”", "Delete Dusk"] {
        window.click(label);
    }
    assert!(saved().is_empty());
    assert_eq!(window.session().colouring(), Colouring::default());
    window.press(CTRL, Key::U);
    assert!(saved() == kept && window.shows("Delete Dusk"));
}

#[test]
fn the_status_line_shows_a_lock_that_the_user_set_and_no_look_carries_it() {
    let (mut window, home) = panel(Colouring::classic(), "Library");
    window.settle();
    assert!(!window.shows("colours locked"));
    window.click("Lock colours");
    window.fill("Name", "Dusk");
    for label in ["Keep the look", "Looks", "gilt"] {
        window.click(label);
    }
    assert!(window.shows("colours locked"));
    let look = Library::at(home.path()).colours(ColourKind::Look).saved.remove(0).colouring;
    assert_eq!(look, Colouring::classic());
    window.click("Lock colours");
    assert!(!window.shows("colours locked"));
}

#[test]
fn an_export_of_another_shape_reopens_in_its_colours_until_the_view_changes() {
    let mut driver = open(lopsided());
    driver.settle();
    let size = Size { width: 40, ..SMALL };
    let stored = driver.session().location_for(size);
    let reopened = parse_location(stored.to_toml().as_bytes(), None).unwrap().location;
    assert!(!reopened.colouring.as_ref().unwrap().is_locked_by_user());

    driver.size = size;
    driver.jump(reopened);
    driver.settle();
    assert_alike_to_one_level(&driver.picture(), &exported(stored, size, 1));
    let deep = crate::at("0", "1", "1e30");
    driver.jump(deep.clone());
    driver.settle();
    let unlike = differences(&driver.picture(), &exported(deep, size, 1))
        .filter(|&levels| levels > 2)
        .count();
    assert!(unlike < 36, "{unlike} pixels differ from a fresh fit");
}

#[test]
fn layers_can_be_named_hidden_soloed_duplicated_and_reordered() {
    let (mut window, _home) = panel(Colouring::classic(), "Layers");
    window.click("Duplicate");
    window.fill("Name", "Sky");
    for label in ["Hide layer 1", "Lower", "Solo layer 1"] {
        window.click(label);
    }
    let layers = window.session().colouring().layers;
    let states = Vec::from_iter(layers.iter().map(|it| (it.name.as_str(), it.hidden, it.solo)));
    assert_eq!(states, [("Sky", false, true), ("", true, false)]);
}

#[test]
fn a_click_on_the_picture_selects_the_stop_that_colours_it() {
    let colours = [0xff0000, 0x00ff00, 0x0000ff].map(Srgb::from_hex);
    let ring = Palette::Custom(Gradient::even(colours.into(), Blend::Linear));
    let (mut window, _home) = panel(Colouring::flat(ring), "Palette");
    window.settle();
    let layout = *window.session().layout();
    let shown = exported(window.session().location(), layout.size, 1);
    for channel in [1, 2, 0] {
        let is_seen = |x: u32| x.abs_diff(layout.size.width / 2) < layout.size.width / 4;
        let mut pixels = shown.enumerate_pixels().filter(|&(x, y, _)| is_seen(x) && y < 120);
        let (x, y, _) = pixels.find(|(_, _, pixel)| pixel[channel] > 230).unwrap();
        let pos =
            layout.position(Place::of_pixel([x, y].map(|at| f64::from(at) + 0.5), layout.size));
        let hex = String::from(colours[channel]);
        // The samples are read back in the background. Slow clicks make no double click.
        wait_for("the stop", || {
            window.0.run_steps(40);
            for pressed in [true, false] {
                let button = egui::PointerButton::Primary;
                window.send(egui::Event::PointerMoved(pos));
                window.send(egui::Event::PointerButton { pos, button, pressed, modifiers: NONE });
            }
            window.0.query_all_by_value(&hex).next().is_some()
        });
    }
}
