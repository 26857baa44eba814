//! Previews, marks, the offer and Discover.

use crate::common::oracle::truths;
use crate::driver::Acting;
use crate::driver::{Driver, wait_for};
use crate::harness::Window;
use crate::{CTRL, NONE, at, hardware, open};
use egui::Key;
use egui_kittest::kittest::Queryable;
use hadal::unsupported::control::Control;
use hadal::unsupported::discover::{discover, power_of_ten};
use hadal::unsupported::explorer::actions::{Action, Movement};
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::library::{Arrival, gallery};
use hadal::unsupported::render::{Choices, Hardware};
use hadal::unsupported::view::{Frame, Size, View};
use tempfile::tempdir;

const SIZE: Size = Size { width: 400, height: 300 };

/// The place of the old picture that a morph `about` a place brings to `place`.
fn squared(Place { right, up }: Place, about: Place) -> Place {
    Place { right: about.right + 2.5 * (right * right - up * up), up: about.up + 5.0 * right * up }
}

/// By direct iteration.
fn count_at(view: &View, place: Place) -> f64 {
    let frame = Frame {
        view: view.moved(view.offset(place.right, place.up)),
        size: Size::new(1, 1).unwrap(),
    };
    truths(&frame, &[frame.site(0, 0)], 100_000)[0].count
}

/// Marks the view, and keeps a morph at the first mark that is off the middle.
fn keep_a_mark(driver: &mut Driver) -> Place {
    while !(0.3..0.8).contains(&driver.session().focus().distance(Place::default())) {
        driver.press(NONE, Key::N);
        driver.until("the marks", |session| !session.has_jobs());
    }
    driver.press(NONE, Key::K);
    let kept = driver.session().focus();
    driver.apply(Action::PointAt(None));
    kept
}

#[test]
fn a_held_key_shows_the_picture_squared_about_the_cursor() {
    let mut driver = Driver::new(hardware(), at("0", "1", "1e9"), Choices::default(), SIZE);
    driver.apply(Action::SetAntialias(false));
    driver.settle();
    let plain = driver.picture();
    let cursor = [230.0, 120.0];
    driver.point_at(cursor);
    driver.set_key(NONE, Key::J, true);
    let preview = driver.picture();
    let about = Place::of_pixel(cursor.map(f64::from), SIZE);
    // The banner lies higher up.
    let pixels = (150..250).flat_map(|x| (110..200).map(move |y| (x, y)));
    let is_alike = |(x, y): (u32, u32)| {
        let place = Place::of_pixel([x, y].map(|at| f64::from(at) + 0.5), SIZE);
        let [from_x, from_y] = squared(place, about).to_pixel(SIZE);
        let source = plain.get_pixel_checked(from_x as u32, from_y as u32)?;
        Some((0..3).all(|channel| source[channel].abs_diff(preview[(x, y)][channel]) < 12))
    };
    let alike: Vec<bool> = pixels.filter_map(is_alike).collect();
    let share = alike.iter().filter(|&&it| it).count() as f64 / alike.len() as f64;
    assert!(alike.len() > 8000 && share > 0.85 && preview != plain, "{share}");
    driver.set_key(NONE, Key::J, false);
    assert!(driver.picture() == plain);
}

#[test]
fn a_chain_that_is_carried_out_makes_the_picture_that_was_previewed() {
    for (flip, rotation) in [(false, 0.0), (true, 70.0)] {
        let start = View { flip, rotation, ..at("0", "1", "1e30").view };
        let mut driver = open(start.clone().into());
        driver.settle();
        let chain = [(); 2].map(|()| keep_a_mark(&mut driver));
        assert_eq!(*driver.session().view(), start);
        driver.press(NONE, Key::Enter);
        driver.until("the morphs", |session| !session.has_jobs());
        let history = driver.session().navigator().history();
        let periods = history.outline().into_iter().map(|row| history.get(row.id).unwrap().period);
        let periods: Vec<_> = periods.flatten().collect();
        assert_eq!(periods.len(), 2);

        // A morph adds its period to each count.
        let end = driver.session().view().clone();
        let added = periods.iter().sum::<u64>() as f64;
        let mut errors = Vec::from_iter((0..40).map(|step| {
            let (sin, cos) = f64::from(step).sin_cos();
            let place = Place { right: 0.6 * cos, up: 0.6 * sin };
            let source = chain.iter().rev().fold(place, |place, &about| squared(place, about));
            (count_at(&end, place) - count_at(&start, source) - added).abs()
        }));
        errors.sort_by(f64::total_cmp);
        assert!(errors[35] < 0.05, "{errors:?}");
    }
}

#[test]
fn each_mark_is_a_nucleus_of_its_period_and_goes_when_the_view_moves() {
    let mut driver = open(at("-0.16", "1.035", "30"));
    driver.settle();
    driver.press(NONE, Key::N);
    driver.until("the marks", |session| !session.has_jobs());
    let marks = driver.session().preview().marks();
    let view = driver.session().view().clone();
    assert!(marks.len() > 5 && marks[0].period == 4);
    for mark in marks {
        driver.press(NONE, Key::N);
        assert_eq!(driver.session().cursor().place(), Some(mark.place));
        let centre = view.moved(view.offset(mark.place.right, mark.place.up)).centre;
        let step = crate::moving::newton_step(&centre, mark.period);
        assert!(step * mark.zoom.to_float() < 1e-3, "{mark:?}");
    }
    driver.press(NONE, Key::Plus);
    assert!(driver.session().preview().marks().is_empty());
}

#[test]
fn the_offer_takes_any_fraction_and_a_fixed_limit_follows_the_jump() {
    let home = tempdir().unwrap();
    let start = at("0", "1", "1e40");
    let mut window = Window::open(home.path(), Some(Location { iterations: Some(300), ..start }));
    window.press(CTRL, Key::ArrowRight);
    assert!(window.session().focus().right > 0.0);
    window.press(NONE, Key::M);
    window.expect("under a second");
    let root = window.session().finder().offer().unwrap().located.root;
    window.fill("Fraction", "0.3");
    wait_for("the jump", || {
        window.0.step();
        !window.session().has_jobs()
    });
    let Location { view, iterations, .. } = window.session().location();
    let whole_way = 0.8f64.log10() - root.size.log10() - 40.0;
    assert!((view.zoom.to_float_exp().log10() - 40.0 - 0.3 * whole_way).abs() < 1e-3);
    assert!(iterations.unwrap() > 300 + 2 * root.period);
}

#[test]
fn a_seed_gives_one_place_near_the_depth_and_another_seed_another() {
    let found = |from: &View, depth: f64, seed| {
        let zoom = power_of_ten(depth);
        let hardware = Hardware::default();
        let way = discover(from, zoom, seed, &hardware, &Control::default()).unwrap();
        let view = way.last().unwrap().view.clone();
        assert!((depth / 1.5..depth * 1.5).contains(&view.zoom.to_float_exp().log10()));
        view
    };
    let [first, again, other] = [1, 1, 2].map(|seed| found(&View::home(), 14.0, seed));
    assert!(first == again && first.centre != other.centre);
    let onward = found(&first, 28.0, 1).centre;
    assert!(
        onward.offset_from(&first.centre, first.half_height()).norm() < first.half_height() * 2.0
    );
    // From inside the set, from far outside it, and from too deep.
    for from in [at("-0.2", "0", "1e6"), at("30", "30", "10"), at("0", "1", "1e90")] {
        found(&from.view, 4.0, 3);
    }
}

#[test]
fn the_discover_command_writes_its_place_and_refuses_a_zoom_out_of_range() {
    let home = tempdir().unwrap();
    let run = |zoom| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hadal"));
        command.current_dir(&home).env("HADAL_HOME", home.path());
        let output =
            command.args(["discover", "--seed", "5", "--zoom", zoom, "-o", "a.toml"]).output();
        output.unwrap().status.code()
    };
    assert_eq!(["2", "1e5001", "1e6", "1e6"].map(run), [2, 2, 0, 2].map(Some));
    let zoom = power_of_ten(6.0);
    let hardware = Hardware::default();
    let way = discover(&View::home(), zoom, 5, &hardware, &Control::default()).unwrap();
    let written = read_location(&home.path().join("a.toml"), None).unwrap().location;
    assert_eq!(written.view, way.last().unwrap().view);
}

#[test]
fn one_key_discovers_a_place_and_the_history_has_the_way() {
    let start = at("0", "1", "1e10");
    let mut driver = open(start.clone());
    driver.change_settings(|settings| settings.discover_depth = 25.0);
    driver.press(NONE, Key::G);
    driver.until("the place", |session| !session.has_jobs());
    assert!(driver.session().view().zoom.to_float_exp().log10() > 25.0 / 1.5);
    // The key draws a new seed each time, and some ways are a single morph.
    let session = driver.session();
    let notices = session.notices().current();
    let told = notices.iter().find_map(|notice| notice.text.split_once("with seed "));
    let seed = told.unwrap_or_else(|| panic!("no seed in {notices:?}")).1.parse().unwrap();
    let way = discover(&start.view, power_of_ten(25.0), seed, &hardware(), &Control::default());
    let way = way.unwrap();
    assert_eq!(*session.view(), way.last().unwrap().view, "seed {seed}");
    let history = session.navigator().history();
    let visits = Vec::from_iter(history.outline().iter().map(|row| history.get(row.id).unwrap()));
    assert_eq!(visits.len(), 1 + way.len(), "seed {seed}");
    assert_eq!(visits[0].location.view, start.view);
    for (visit, step) in visits[1..].iter().zip(way) {
        let morph_period = visit.period.filter(|_| visit.arrival == Arrival::Morph);
        assert_eq!((&visit.location.view, morph_period), (&step.view, step.period), "seed {seed}");
    }
}

#[test]
fn kept_morphs_follow_a_turn_and_wait_for_the_return_from_a_jump() {
    let start = at("0", "1", "1e30");
    let mut driver = open(start.clone());
    driver.settle();
    let chain = [(); 2].map(|()| keep_a_mark(&mut driver));
    driver.point_at([100.0, 30.0]);
    driver.apply(Movement::Turn(50.0));
    driver.press(NONE, Key::F);
    driver.press(NONE, Key::K);
    driver.settle();

    // Each morph is still about the same point of the plane.
    let point = |view: &View, morphs: &[Place]| {
        let place =
            morphs.iter().rev().fold(Place::default(), |place, &about| squared(place, about));
        place.moved_between(view, &start.view)
    };
    let view = driver.session().view().clone();
    let moved = driver.session().preview().kept().to_vec();
    assert!(moved.len() == 3 && moved[2].distance(driver.session().focus()) < 1e-9);
    for length in 1..=2 {
        assert!(
            point(&view, &moved[..length]).distance(point(&start.view, &chain[..length])) < 1e-9
        );
    }

    driver.press(NONE, Key::Home);
    assert!(driver.session().previewed_morphs().is_empty());
    driver.press(CTRL, Key::Z);
    assert_eq!(driver.session().preview().kept(), moved);
    driver.press(NONE, Key::Backspace);
    driver.press(NONE, Key::Enter);
    driver.until("the morphs", |session| !session.has_jobs());

    let mut unmoved = open(start.clone());
    unmoved.settle();
    assert_eq!([(); 2].map(|()| keep_a_mark(&mut unmoved)), chain);
    unmoved.press(NONE, Key::Enter);
    unmoved.until("the morphs", |session| !session.has_jobs());
    assert_eq!(driver.session().view(), unmoved.session().view());
    assert!(driver.session().preview().is_empty());
}

#[test]
fn a_preview_is_zoomed_and_panned_shows_its_depth_and_is_carried_out_as_framed() {
    let start = at("0", "1", "1e30");
    let mut driver = Driver::new(hardware(), start.clone(), Choices::default(), SIZE);
    driver.apply(Action::SetAntialias(false));
    driver.settle();
    let chain = [(); 2].map(|()| keep_a_mark(&mut driver));
    driver.apply(Movement::Zoom(2.0, Place { right: 0.3, up: -0.2 }));
    driver.apply(Movement::Drag([-30.0, 15.0]));
    driver.settle();
    driver.until("the depth", |session| session.readout().is_current());
    let foretold = driver.session().readout().final_zoom().unwrap() * 4.0;
    assert_eq!(*driver.session().view(), start.view);

    // A morph adds its period to each count, so the screen's places are told apart by theirs.
    driver.press(NONE, Key::Enter);
    driver.until("the morphs", |session| !session.has_jobs());
    let end = driver.session().view().clone();
    assert!((end.zoom.to_float_exp() / foretold).log10().abs() < 0.1);
    let mut added = Vec::from_iter((0..20).map(|step| {
        let (sin, cos) = f64::from(step).sin_cos();
        let place = Place { right: 0.6 * cos, up: 0.6 * sin };
        let previewed = Place { right: 0.275 + place.right / 4.0, up: -0.125 + place.up / 4.0 };
        let source = chain.iter().rev().fold(previewed, |place, &about| squared(place, about));
        count_at(&end, place) - count_at(&start.view, source)
    }));
    added.sort_by(f64::total_cmp);
    assert!(added[17] - added[2] < 0.1, "{added:?}");
}

#[test]
fn labels_overlap_neither_each_other_nor_the_pictures_edge() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(gallery::find("crab").unwrap().location()));
    window.0.set_size([640.0, 440.0].into());
    window.settle();
    window.press(NONE, Key::N);
    window.expect("steps through the marked");
    let labels = window.0.query_all_by_role(egui::accesskit::Role::Mark);
    let labels = Vec::from_iter(labels.map(|label| label.rect()));
    assert!(labels.len() >= 10, "{labels:?}");
    for (index, label) in labels.iter().enumerate() {
        assert!(window.session().layout().picture.expand(1.0).contains_rect(*label));
        assert!(labels[..index].iter().all(|other| !other.intersects(*label)));
    }
}

#[test]
fn a_discovery_leaves_a_siegel_disc() {
    let siegel = at("-0.390540870218400051", "-0.586787907346968751", "1e4").view;
    let way = discover(&siegel, power_of_ten(30.0), 1, &Hardware::default(), &Control::default());
    assert!((20.0..45.0).contains(&way.unwrap().last().unwrap().depth()));
}
