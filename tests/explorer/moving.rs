//! Gestures, history and the finder.

use crate::driver::Acting;
use crate::driver::Driver;
use crate::{SMALL, VALLEY, at, lopsided, open};
use egui::{Event, Key, Modifiers, PointerButton};
use hadal::unsupported::explorer::keys::{Command, Panel};
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::formats::Location;
use hadal::unsupported::view::{Centre, View};
use rug::Float;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;

/// Lets animations end and the gesture lapse, and returns the view.
fn rest(driver: &mut Driver) -> View {
    (0..90).for_each(|_| driver.update());
    driver.session().view().clone()
}

/// The point under a pixel, by the formula of the location format, in MPFR.
fn under(view: &View, [x, y]: [f32; 2]) -> [Float; 2] {
    const BITS: u32 = 4000;
    let pitch: Float = 4 / (view.zoom.to_float(BITS) * SMALL.height);
    let right = f64::from(x) - f64::from(SMALL.width) / 2.0;
    let up = (f64::from(SMALL.height) / 2.0 - f64::from(y)) * if view.flip { -1.0 } else { 1.0 };
    let (sin, cos) = view.rotation.to_radians().sin_cos();
    let (re, im) = view.centre.to_floats(BITS);
    [re + pitch.clone() * (right * cos - up * sin), im + pitch * (right * sin + up * cos)]
}

#[track_caller]
fn assert_same_point(before: &View, from: [f32; 2], after: &View, to: [f32; 2]) {
    for (one, other) in under(before, from).into_iter().zip(under(after, to)) {
        let pixels =
            ((one - other) * after.zoom.to_float(64)).to_f64() * f64::from(SMALL.height) / 4.0;
        assert!(pixels.abs() < 1e-3, "{pixels} pixels apart");
    }
}

fn doublings(before: &View, after: &View) -> f64 {
    (after.zoom.to_float_exp() / before.zoom.to_float_exp()).log2()
}

#[test]
fn every_gesture_holds_its_point_and_is_one_step_of_undo_at_1e1000() {
    for flip in [false, true] {
        let start = View { flip, rotation: 70.0, ..at("0", "1", "1e1000").view };
        let mut driver = open(start.clone().into());
        let mut views = vec![start];
        let mut moved = |driver: &mut Driver, from, to| {
            let before = views[views.len() - 1].clone();
            let after = rest(driver);
            assert_same_point(&before, from, &after, to);
            views.push(after.clone());
            doublings(&before, &after)
        };
        let cursor = [120.0, 20.0];
        driver.point_at(cursor);
        (0..4).for_each(|_| driver.wheel(1.0));
        assert!((moved(&mut driver, cursor, cursor) - 2.0).abs() < 1e-9);

        driver.set_key(NONE, Key::Space, true);
        (0..30).for_each(|_| driver.update());
        driver.set_key(NONE, Key::Space, false);
        assert!((moved(&mut driver, cursor, cursor) - 1.0).abs() < 1e-6);

        driver.input.events.push(Event::Zoom(0.5));
        assert!((moved(&mut driver, cursor, cursor) + 1.0).abs() < 1e-9);

        driver.drag(PointerButton::Primary, NONE, [cursor, [33.0, 71.0]]);
        assert_eq!(moved(&mut driver, cursor, [33.0, 71.0]), 0.0);

        driver.drag(PointerButton::Secondary, NONE, [[115.0, 45.0], [75.0, 5.0]]);
        moved(&mut driver, [115.0, 45.0], [75.0, 5.0]);

        driver.drag(PointerButton::Primary, Modifiers::SHIFT, [[10.0, 10.0], [60.0, 40.0]]);
        moved(&mut driver, [10.0, 10.0], [0.0, 0.0]);

        driver.press(NONE, Key::X);
        moved(&mut driver, [60.0, 40.0], [75.0, 45.0]);

        driver.press(NONE, Key::Z);
        assert!((moved(&mut driver, [60.0, 40.0], [75.0, 45.0]) - 2.0).abs() < 1e-9);

        for (key, expected) in
            [(Key::Z, views.iter().rev().collect()), (Key::Y, Vec::from_iter(&views))]
        {
            for view in &expected[1..] {
                driver.press(CTRL, key);
                assert_eq!(driver.session().view(), *view);
            }
        }
    }
}

#[test]
fn undoing_a_jump_restores_its_colours_and_undoing_a_zoom_does_not() {
    let mut driver = open(lopsided());
    driver.wheel(1.0);
    rest(&mut driver);
    driver.press(NONE, Key::P);
    let chosen = driver.session().colouring();
    driver.jump(Location { colouring: Some(Default::default()), ..View::home().into() });
    assert_ne!(driver.session().colouring(), chosen);
    (0..2).for_each(|_| driver.press(CTRL, Key::Z));
    assert_eq!(driver.session().location(), Location { colouring: Some(chosen), ..lopsided() });
}

#[test]
fn a_copied_location_is_pasted_with_every_digit() {
    let mut source = open(at(VALLEY[0], VALLEY[1], "3.2767999999999997E4"));
    source.input.events.push(Event::Copy);
    source.update();
    let mut target = open(lopsided());
    target.input.events.push(Event::Paste(source.clipboard.clone()));
    target.update();
    assert_eq!(target.session().location(), source.session().location());
}

/// How far Newton's method would still move the nucleus, at far more bits than it was found with.
pub fn newton_step(nucleus: &Centre, period: u64) -> Float {
    let bits = 8 * nucleus.re.as_str().len() as u32;
    let (re, im) = nucleus.to_floats(bits);
    let [mut x, mut y, mut dx, mut dy] = [(); 4].map(|()| Float::new(bits));
    for _ in 0..period {
        (dx, dy) =
            ((x.clone() * &dx - y.clone() * &dy) * 2 + 1, (x.clone() * &dy + y.clone() * &dx) * 2);
        (x, y) = (x.clone().square() - y.clone().square() + &re, x * y * 2 + &im);
    }
    x.hypot(&y) / dx.hypot(&dy)
}

#[test]
fn a_morph_that_ends_after_a_move_is_offered_and_then_gets_all_its_digits() {
    let mut driver = open(at("0", "1", "1e50"));
    driver.apply(Command::Morph);
    driver.jump(at("0", "1", "1e40"));
    driver.until("the finder", |session| !session.has_jobs());
    assert_eq!(driver.session().panel(), Some(Panel::Minibrot));
    let found = driver.session().finder().offer().unwrap().located.root;
    driver.press(NONE, Key::Enter);
    driver.until("the jump", |session| !session.has_jobs());
    let step = newton_step(&driver.session().view().centre, found.period);
    assert!(step < found.size.to_float() * 1e-6);
}

#[test]
fn five_morphs_in_a_row_each_land_on_a_true_nucleus() {
    for start in [at(VALLEY[0], VALLEY[1], "1e29"), at("0", "1", "1e50")] {
        let mut driver = open(start);
        let mut period = 0;
        for _ in 0..5 {
            driver.settle();
            let before = driver.session().view().clone();
            let cursor = node(&driver.picture()).to_pixel(SMALL);
            driver.point_at(cursor.map(|at| at as f32));
            driver.press(NONE, Key::M);
            driver.until("the finder", |session| !session.has_jobs());
            let notices = driver.session().notices().current().to_vec();
            assert_eq!(
                driver.session().panel(),
                Some(Panel::Minibrot),
                "{notices:?} {before:?} {cursor:?}"
            );
            let found = driver.session().finder().offer().unwrap().located.root;
            assert!(found.period > std::mem::replace(&mut period, found.period));
            driver.press(Modifiers::SHIFT, Key::M);
            driver.until("the jump", |session| !session.has_jobs());
            let view = driver.session().view();
            assert!(newton_step(&view.centre, period) < view.half_height().to_float() * 1e-9);
            assert!(doublings(&before, driver.session().view()) > 3.0);
        }
        driver.settle();
        let picture = driver.picture();
        assert!(driver.session().drawing().report().undecided <= 0.01);
        let black = picture.pixels().filter(|pixel| pixel.0 == [0; 3]).count();
        assert!(black * 20 < picture.pixels().len(), "{black} pixels did not escape");
    }
}

/// The busiest place away from the middle of the picture, where a user would point.
fn node(picture: &image::RgbImage) -> Place {
    let contrast = |&(x, y): &(u32, u32)| -> u32 {
        let around = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
        around.iter().map(|&at| u32::from(picture[at][1].abs_diff(picture[(x, y)][1]))).sum()
    };
    let pixels = (20..130u32).flat_map(|x| (5..85u32).map(move |y| (x, y)));
    let off_centre = pixels.filter(|(x, y)| x.abs_diff(75).max(y.abs_diff(45)) > 15);
    let (x, y) = off_centre.max_by_key(contrast).unwrap();
    Place::of_pixel([x, y].map(|at| f64::from(at) + 0.5), SMALL)
}

#[test]
fn the_finder_says_when_there_is_nothing_and_can_be_stopped() {
    let mut driver = open(at("1", "1", "100"));
    driver.press(NONE, Key::M);
    driver.settle();
    assert!(driver.session().notices().current()[0].text.starts_with("No minibrot"));

    // On the cusp the orbit neither escapes nor settles for a very long time.
    driver.jump(Location { iterations: Some(10), ..at("0.25", "0", "1e3000") });
    driver.press(NONE, Key::M);
    driver.press(NONE, Key::Escape);
    driver.until("the search to stop", |session| !session.has_jobs());
    assert_eq!(driver.session().notices().current().last().unwrap().text, "Search stopped");
}
