//! What the explorer shows, against what the export writes.

use crate::common::test_gpu::{Fault, TestGpu};
use crate::driver::Acting;
use crate::driver::{Driver, wait_for};
use crate::{SMALL, VALLEY, at, hardware, lopsided, open};
use egui::{Key, Modifiers, PointerButton};
use hadal::unsupported::colour::{Blend, Colouring, Gradient, Palette, Srgb, Transfer};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::EngineKind;
use hadal::unsupported::explorer::actions::{Action, Movement};
use hadal::unsupported::explorer::canvas::Phase;
use hadal::unsupported::explorer::keys::{Command, Panel};
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::export::{Channels, Still};
use hadal::unsupported::formats::{Location, Samples};
use hadal::unsupported::render::{Choices, EngineChoice, Hardware};
use hadal::unsupported::view::{Size, View};
use image::{GenericImageView, RgbImage};
use std::sync::atomic::Ordering;
use std::time::Duration;

const NONE: Modifiers = Modifiers::NONE;

/// With the window's GPU open, so that `auto` chooses the same engine as it does there.
pub fn exported(location: Location, size: Size, samples: u32) -> RgbImage {
    exported_by(&hardware(), Choices::default(), location, size, samples)
}

fn exported_by(
    hardware: &Hardware,
    choices: Choices,
    location: Location,
    size: Size,
    samples: u32,
) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let samples = Samples::Fixed(samples);
    let still =
        Still { samples, choices, ..Still::new(location, size, folder.path().join("a.png")) };
    still.export(hardware, &Control::default()).unwrap();
    image::open(still.output).unwrap().into_rgb8()
}

/// The largest difference in each pixel's channels.
pub fn differences<'a>(one: &'a RgbImage, other: &'a RgbImage) -> impl Iterator<Item = u8> + 'a {
    assert_eq!(one.dimensions(), other.dimensions());
    let pairs = one.pixels().zip(other.pixels());
    pairs.map(|(one, other)| (0..3).map(|k| one[k].abs_diff(other[k])).max().unwrap())
}

/// The default look's interior is nearly black.
pub fn is_interior(pixel: &image::Rgb<u8>) -> bool {
    pixel.0.iter().all(|&byte| byte < 14)
}

/// The window's mark in the default look. A file shows such a pixel as interior.
fn is_marked_undecided(pixel: &image::Rgb<u8>) -> bool {
    pixel.0.iter().zip([60, 66, 81]).all(|(byte, mark)| byte.abs_diff(mark) <= 2)
}

/// The few pixels that the automatic limit leaves undecided look interior only in the export.
#[track_caller]
pub fn assert_alike_to_one_level(shown: &RgbImage, exported: &RgbImage) {
    let levels = differences(shown, exported).zip(exported.pixels());
    let unlike: Vec<_> = levels.filter(|&(levels, _)| levels > 1).collect();
    assert!(unlike.iter().all(|(_, pixel)| is_interior(pixel)), "{unlike:?}");
    assert!(unlike.len() * 200 < shown.pixels().len(), "{} are undecided", unlike.len());
}

fn rms_difference(one: &RgbImage, other: &RgbImage) -> f64 {
    let squares = differences(one, other).map(|levels| f64::from(levels).powi(2));
    (squares.sum::<f64>() / one.pixels().len() as f64).sqrt()
}

/// A fresh export has another reference orbit, so pixels on the very edge of the set may differ.
#[track_caller]
fn assert_shows(driver: &mut Driver, location: Location) {
    driver.settle();
    // Chaotic points of the probe move a fitted scale by a few levels from one engine to another.
    let drawing = driver.session().drawing();
    let engine = match drawing.report().plan.as_ref().unwrap().engine {
        EngineKind::Single => EngineChoice::Single,
        _ => drawing.choices().engine,
    };
    let choices = Choices { engine, ..Choices::default() };
    let shown = driver.picture();
    let expected = exported_by(&Hardware::default(), choices, location.clone(), driver.size, 1);
    let pairs = differences(&shown, &expected).zip(shown.pixels().zip(expected.pixels()));
    let unlike: Vec<_> = pairs
        .filter(|&(levels, (shown, expected))| {
            levels > 2 && !(is_marked_undecided(shown) && is_interior(expected))
        })
        .collect();
    let count = unlike.len();
    assert!(count * 100 <= shown.pixels().len(), "{count}: {:?} at {location:?}", &unlike[..20]);
    assert!(shown.pixels().any(|pixel| pixel != shown.get_pixel(0, 0)), "the picture is blank");
}

#[track_caller]
pub fn assert_shows_its_export(driver: &mut Driver) {
    driver.settle();
    let location = driver.session().location();
    assert_shows(driver, location);
}

#[test]
fn the_picture_is_the_exports_to_one_level_however_it_is_turned() {
    for (rotation, flip) in [(0.0, false), (30.0, false), (200.0, true)] {
        let location = Location::from(View { rotation, flip, ..lopsided().view });
        let mut driver = open(location.clone());
        driver.settle();
        assert_alike_to_one_level(&driver.picture(), &exported(location, SMALL, 1));
    }
}

#[test]
fn a_grey_of_128_is_128_on_screen_and_in_the_file_even_when_antialiased() {
    let grey = Srgb([128; 3]);
    let flat = Colouring::flat(Palette::Custom(Gradient::even(vec![grey; 2], Blend::Oklab)));
    // The limit is high enough to decide every sample.
    let decided = Location { iterations: Some(1 << 24), ..lopsided() };
    let location = Location { colouring: Some(Colouring { interior: grey, ..flat }), ..decided };
    let mut driver = open(location.clone());
    driver.apply(Action::SetAntialias(true));
    driver.settle();
    for image in [driver.picture(), exported(location, SMALL, 1)] {
        assert!(image.as_raw().iter().all(|&byte| byte == 128));
    }
}

#[test]
fn antialiasing_nears_a_supersampled_export_and_then_everything_sleeps() {
    let mut driver = open(lopsided());
    let smooth = exported(lopsided(), SMALL, 32);
    driver.settle();
    let rough = rms_difference(&driver.picture(), &smooth);
    driver.press(NONE, Key::A);
    driver.settle();
    let refined = rms_difference(&driver.picture(), &smooth);
    assert!(refined < 0.5 * rough, "{refined} levels off, and {rough} before");

    (0..30).for_each(|_| driver.update());
    let wakes = driver.wakes.load(Ordering::Relaxed);
    std::thread::sleep(Duration::from_millis(300));
    driver.update();
    assert_eq!((driver.wakes.load(Ordering::Relaxed), driver.wants_frame), (wakes, false));
}

#[test]
fn the_picture_at_rest_is_the_export_with_automatic_samples() {
    let location = Location { iterations: Some(1 << 24), ..lopsided() };
    let choices = Choices::PERTURBATION_ON_CPU;
    let mut driver = Driver::new(hardware(), location.clone(), choices, SMALL);
    driver.apply(Action::SetAntialias(true));
    driver.settle();
    let still = Still { samples: Samples::Auto, choices, ..Still::in_memory(location, SMALL) };
    let rgb = still.render(Channels::COLOUR, &hardware(), &Control::default()).unwrap().rgb;
    // Only the window looks past its own edges.
    let [shown, exported] =
        [driver.picture(), RgbImage::from_raw(SMALL.width, SMALL.height, rgb).unwrap()]
            .map(|picture| picture.view(2, 2, SMALL.width - 4, SMALL.height - 4).to_image());
    assert_alike_to_one_level(&shown, &exported);
}

#[test]
fn new_colours_reuse_the_samples() {
    let mut driver = open(lopsided());
    driver.settle();
    let computed = driver.draw()[0].asked_at;
    let colouring =
        Colouring { density: 3.0, ..Default::default() }.with_transfer(Transfer::Histogram);
    driver.set_colouring(colouring);
    driver.press(NONE, Key::P);
    assert_shows_its_export(&mut driver);
    assert_eq!(driver.draw()[0].asked_at, computed);
}

#[test]
fn lighting_that_is_turned_on_later_gets_its_distances() {
    let flat = Some(Colouring::flat(Palette::default()));
    let mut driver = open(Location { colouring: flat, ..lopsided() });
    driver.settle();
    driver.set_colouring(Colouring::default());
    assert_shows_its_export(&mut driver);
}

#[test]
fn pans_extend_the_same_pixels_in_every_direction() {
    let mut driver = open(lopsided());
    driver.settle();
    let computed = driver.draw()[0].asked_at;
    for [x, y] in [[37.0, 11.0], [-70.0, 23.0], [9.0, -44.0], [-50.0, -30.0], [70.0, 40.0]] {
        driver.drag(PointerButton::Primary, NONE, [[75.0, 45.0], [75.0 + x, 45.0 + y]]);
        assert_shows_its_export(&mut driver);
        assert_eq!(driver.draw()[0].asked_at, computed);
    }
}

#[test]
fn the_old_picture_is_reprojected_at_once_and_dropped_by_a_jump() {
    let colouring = Some(Colouring::flat(Palette::default()));
    for flip in [false, true] {
        let view = View { flip, rotation: 20.0, ..at("-0.5", "0.4", "3").view };
        let mut driver = open(Location {
            iterations: Some(20_000),
            colouring: colouring.clone(),
            ..view.into()
        });
        driver.settle();
        let mut moved = |actions: Vec<Action>| {
            actions.into_iter().for_each(|action| driver.apply(action));
            driver.apply(Action::StopDrawing);
            (driver.picture(), driver.session().location())
        };
        let (shown, location) = moved(vec![
            Movement::Zoom(1.0, Place { right: 0.3, up: -0.2 }).into(),
            Movement::Turn(15.0).into(),
        ]);
        let is_black = |pixel: &image::Rgb<u8>| pixel.0.iter().all(|&byte| byte < 4);
        let expected = exported(location, SMALL, 1);
        let pairs = shown.pixels().zip(expected.pixels());
        let misplaced = pairs.filter(|(one, other)| is_black(one) != is_black(other)).count();
        assert!(misplaced * 100 < 6 * shown.pixels().len(), "{misplaced} pixels are misplaced");

        let (shown, _) = moved(vec![Action::Jump(Box::new(at("-0.5", "0.4", "1e4")))]);
        assert!(shown.pixels().all(|pixel| pixel == shown.get_pixel(0, 0)));
    }
}

#[test]
fn a_turn_of_the_wheel_computes_its_destination_while_the_screen_glides_there() {
    let mut driver = open(lopsided());
    driver.settle();
    driver.wheel(4.0);
    // With the clock held still, the animation cannot end.
    let clock = driver.clock;
    wait_for("the destination", || {
        driver.clock = clock;
        driver.update();
        driver.session().drawing().report().phase == Phase::Finished
    });
    let shown = driver.draw();
    let [new, .., old] = shown[..] else { panic!("{shown:?}") };
    assert!(new.magnification < 0.5 && !new.covers && old.covers, "{shown:?}");
    assert_shows_its_export(&mut driver);
    assert_eq!(driver.draw()[0].asked_at, new.asked_at);
}

#[test]
fn a_turn_or_a_step_back_uncovers_no_gap_before_anything_is_computed() {
    let mut driver = open(lopsided());
    driver.settle();
    driver.apply(Movement::Zoom(-0.8, Place::default()));
    driver.apply(Movement::Turn(80.0));
    driver.apply(Action::StopDrawing);
    driver.update();
    assert!(driver.draw().iter().any(|sheet| sheet.covers));
}

#[test]
fn a_picture_that_another_engine_computes_again_goes_on_hiding_older_ones() {
    let mut driver = open(lopsided());
    driver.settle();
    // This one is slow enough to need many batches.
    driver.apply(Action::SetChoices(Choices { engine: EngineChoice::Mpfr, ..Choices::default() }));
    wait_for("the other engine's picture", || {
        driver.update();
        let shown = driver.draw();
        assert!(matches!(shown[..], [only] if only.covers), "{shown:?}");
        let report = driver.session().drawing().report();
        let is_new = report.plan.as_ref().is_some_and(|plan| plan.engine == EngineKind::Mpfr);
        is_new && report.phase == Phase::Finished
    });
}

#[test]
fn escape_stops_the_work_and_a_move_resumes_it() {
    let slow = Choices { engine: EngineChoice::Mpfr, ..Choices::default() };
    let inside = Location { iterations: Some(1_000_000_000), ..at("0.2499999", "0", "1e9") };
    let mut driver = Driver::new(hardware(), inside, slow, SMALL);
    driver.until("a plan", |session| session.drawing().report().plan.is_some());
    driver.press(NONE, Key::Escape);
    assert!(driver.session().drawing().is_stopped());
    // This would never be reached if the slow batch were still running.
    driver.jump(Location { iterations: Some(20), ..View::home().into() });
    driver.apply(Action::SetAntialias(false));
    driver.settle();
}

#[test]
fn zooming_through_each_change_of_number_type_matches_fresh_renders() {
    for start in ["2e37", "1e152", "2e306"] {
        let mut driver = open(at("0", "1", start));
        for notches in [16.0, -16.0] {
            driver.wheel(notches);
            assert_shows_its_export(&mut driver);
        }
    }
}

#[test]
fn the_direct_ladder_changes_rung_both_ways() {
    let direct = Choices { engine: EngineChoice::Direct, ..Choices::default() };
    let size = Size { width: 48, height: 32 };
    let mut driver = Driver::new(hardware(), at("0", "1", "1"), direct, size);
    driver.apply(Action::SetAntialias(false));
    let mut engines = Vec::new();
    for notches in [0.0, 50.0, 70.0, 120.0, -120.0, -70.0, -50.0] {
        driver.wheel(notches);
        assert_shows_its_export(&mut driver);
        engines.push(driver.session().drawing().report().plan.clone().unwrap().engine);
    }
    use EngineKind::*;
    assert_eq!(engines, [Single, Double, Quad, Mpfr, Quad, Double, Single]);
}

#[test]
fn a_forced_engine_past_its_depth_says_so_and_recovers() {
    let single = Choices { engine: EngineChoice::Single, ..Choices::default() };
    let mut driver = Driver::new(hardware(), at("0", "1", "1e20"), single, SMALL);
    driver.until("a refusal", |session| session.drawing().report().failure.is_some());
    assert!(driver.session().drawing().report().failure.as_ref().unwrap().contains("single"));
    driver.jump(View::home().into());
    driver.settle();
}

#[test]
fn depths_beyond_f64_open_cold() {
    for zoom in ["1e307", "1e309", "1e5000"] {
        assert_shows_its_export(&mut open(at("0", "1", zoom)));
    }
}

#[test]
fn a_reference_that_escapes_at_once_and_a_long_zoom_out_are_harmless() {
    let mut driver = open(at("-2.01", "0", "50"));
    assert_shows_its_export(&mut driver);
    driver.point_at([10.0, 10.0]);
    driver.set_key(Modifiers::SHIFT, Key::Space, true);
    (0..900).for_each(|_| driver.update());
    driver.set_key(NONE, Key::Space, false);
    driver.settle();
    let view = driver.session().view().clone().checked().unwrap();
    assert!(view.zoom.to_float_exp().to_f64() < 1.01 * View::MIN_ZOOM);
}

#[test]
fn automatic_iterations_leave_no_black_while_zooming_out_of_a_minibrot() {
    let mut driver = open(at(VALLEY[0], VALLEY[1], "1e6"));
    driver.settle();
    driver.apply(Command::FindMinibrot);
    driver.until("the offer", |session| session.finder().offer().is_some());
    driver.press(NONE, Key::Enter);
    driver.settle();
    let black = |image: &RgbImage| image.pixels().filter(|pixel| pixel.0 == [0; 3]).count();
    let mut limits = Vec::new();
    for notches in [-2.0, -4.0, -10.0, -20.0, -50.0] {
        driver.wheel(notches);
        driver.settle();
        limits.push(driver.session().iterations().unwrap());
        assert!(driver.session().drawing().report().undecided < 0.005);
        let generous = Location { iterations: Some(limits[0] * 4), ..driver.session().location() };
        let shown = black(&driver.picture());
        let expected = black(&exported(generous, SMALL, 1));
        assert!(shown <= expected + SMALL.pixels() as usize / 200, "{shown} against {expected}");
    }
    assert!(limits.last() < limits.first(), "the limit never fell: {limits:?}");
}

#[test]
fn a_changed_limit_changes_exactly_the_pixels_that_it_should() {
    let mut driver = open(Location { iterations: Some(40), ..lopsided() });
    for modifiers in [NONE, NONE, Modifiers::SHIFT] {
        driver.settle();
        driver.press(modifiers, Key::I);
        assert_shows_its_export(&mut driver);
    }
    assert_eq!(driver.session().location().iterations, Some(80));
}

#[test]
fn resizing_and_rescaling_keep_the_location() {
    let mut driver = open(lopsided());
    for (width, height, scale) in [(1, 1, 1.0), (257, 129, 2.0), (61, 170, 1.25)] {
        driver.size = Size { width, height };
        driver.pixels_per_point = scale;
        driver.settle();
        assert_eq!(driver.session().layout().size, Size { width, height });
    }
    assert_eq!(*driver.session().view(), lopsided().view);
    assert_shows_its_export(&mut driver);
}

#[test]
fn nothing_done_in_the_window_alters_an_export() {
    let mut driver = open(lopsided());
    let size = Size { width: 500, height: 300 };
    let output = driver.home.path().join("a.png");
    let still = Still {
        samples: Samples::Fixed(4),
        ..Still::new(driver.session().location(), size, output.clone())
    };
    driver.export(still).unwrap();
    driver.size = Size { width: 1, height: 1 };
    driver.wheel(5.0);
    driver.press(NONE, Key::P);
    driver.size = SMALL;
    driver.press(NONE, Key::Home);
    driver.settle();
    assert!(image::open(output).unwrap().into_rgb8() == exported(lopsided(), size, 4));
}

#[test]
fn a_lost_device_costs_neither_the_view_nor_the_picture() {
    let gpu = TestGpu::with(Fault::None);
    let mut driver = Driver::new(gpu.hardware(), lopsided(), Choices::default(), SMALL);
    driver.press(Modifiers::COMMAND, Key::Num1);
    driver.until("a first picture", |session| session.drawing().report().phase != Phase::Drawing);
    driver.apply(Action::OpenPanel(Panel::Bookmarks));
    driver.update();
    driver.frame_loop.gpu().device.destroy();
    // The window learns of a loss only after it has tried to draw.
    assert!(driver.submit().is_none() && driver.frame_loop.gpu().faults.is_lost());
    driver.apply(Command::HidePanels);
    driver.apply(Action::SetAntialias(false));
    driver.wheel(2.0);
    gpu.assert_reopened_after_release();
    assert!(driver.session().notices().current().iter().any(|it| it.text.contains("was lost")));
    driver.draw();
    assert_shows_its_export(&mut driver);
    driver.press(NONE, Key::Num1);
    assert_shows(&mut driver, lopsided());
}
