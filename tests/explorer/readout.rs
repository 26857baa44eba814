//! The readout, and the search through a picture's table that is behind it.

use crate::common::oracle::truths;
use crate::driver::Acting;
use crate::harness::Window;
use crate::moving::newton_step;
use crate::{NONE, VALLEY, at};
use egui::{Event, Key};
use hadal::unsupported::control::Control;
use hadal::unsupported::discover::{Located, SearchDisc};
use hadal::unsupported::explorer::navigation::Place;
use hadal::unsupported::formats::read_location;
use hadal::unsupported::library::gallery::GALLERY;
use hadal::unsupported::orbit::minibrot::Progress;
use hadal::unsupported::orbit::{Orbit, Span};
use hadal::unsupported::view::{Frame, Size};
use tempfile::tempdir;

#[test]
fn the_table_gives_the_period_place_and_size_that_the_proving_search_does() {
    let control = Control::default();
    let fixture = read_location("tests/fixtures/minibrot-1e254.toml".as_ref(), None).unwrap();
    let others = [fixture.location, at("0", "1", "1e400"), at(VALLEY[0], VALLEY[1], "1e29")];
    let mut found = 0;
    for location in GALLERY[..8].iter().map(|entry| entry.location()).chain(others) {
        let view = location.view;
        let pitch = view.half_height() * 0.002;
        // The reference is off the middle, as after a pan.
        let reference = view.moved(view.offset(0.0, f64::from(found % 2))).centre;
        let orbit = Orbit::new(&reference, pitch, Span::UpTo(100_000), &control).unwrap();
        for step in 0..6 {
            let (sin, cos) = (step as f64).sin_cos();
            let middle = Place { right: 0.7 * cos, up: 0.5 * sin };
            let radius = [0.025, 0.12, 0.28][step % 3];
            let disc = SearchDisc { view: view.clone(), middle, radius, max_period: 100_000 };
            let quick = match disc.look_up(&orbit, 1 << 9, &control).unwrap() {
                Progress::Unfinished => continue,
                progress => progress.root().map(|root| Located { root, disc: disc.clone() }),
            };
            let proven = disc.locate(&control).unwrap();
            let periods = [&quick, &proven].map(|it| it.as_ref().map(|it| it.root.period));
            assert_eq!(periods[0], periods[1], "at {} {middle:?} {radius}", view.zoom);
            let Some((quick, proven)) = quick.zip(proven) else { continue };
            found += 1;
            // A disc may hold several of one period.
            if quick.place().distance(proven.place()) < 1e-4 {
                assert!((quick.root.size / proven.root.size).log2().abs() < 0.01);
            }
            let Place { right, up } = quick.place();
            let nucleus = view.moved(view.offset(right, up)).centre;
            let error = newton_step(&nucleus, quick.root.period) / view.half_height().to_float();
            assert!(error < 1e-6, "at {} {middle:?}: {error}", view.zoom);
        }
    }
    assert!(found > 35, "{found}");
}

#[test]
fn the_status_line_reads_the_point_under_the_pointer_until_it_is_turned_off() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("0", "1", "1e40")));
    window.0.set_size([1400.0, 800.0].into());
    window.send(Event::PointerMoved(egui::pos2(730.0, 380.0)));
    window.expect("count ");
    let session = window.session();
    let reading = session.readout().reading().unwrap();
    let Place { right, up } = session.focus();
    let view = session.view().moved(session.view().offset(right, up));
    let frame = Frame { view, size: Size { width: 1, height: session.layout().size.height | 1 } };
    let truth = &truths(&frame, &[[0, 0]], 100_000)[0];
    assert!((reading.sample.smooth_count() - truth.count).abs() < 0.01);
    let distance = truth.vector[0].hypot(truth.vector[1]);
    assert!((reading.distance / distance - 1.0).abs() < 0.05, "{distance}");
    let digits = &frame.view.centre.re.as_str()[39..43];
    let [re, im] = &reading.coordinates;
    assert!(re.starts_with("0.0000…") && re.contains(digits) && im.starts_with("1.0000…"), "{re}");
    let period = reading.minibrot.as_ref().unwrap().root.period;
    assert!(window.shows(&format!("period {period}, size ")));

    window.press(NONE, Key::M);
    window.expect("Minibrot found");
    assert_eq!(window.session().finder().offer().unwrap().located.root.period, period);
    window.press(NONE, Key::O);
    assert!(!window.shows("count "));
}
