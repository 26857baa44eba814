//! Pixels that neither escape nor are proven interior.

use crate::driver::{Acting, Driver};
use crate::harness::Window;
use crate::picture::is_interior;
use crate::{at, hardware, open};
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::canvas::Phase;
use hadal::unsupported::explorer::exports::ExportState;
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::Location;
use hadal::unsupported::render::{Choices, EngineChoice};
use hadal::unsupported::view::Size;
use tempfile::tempdir;

const TINY: Size = Size { width: 32, height: 16 };

/// On the edge of the main cardioid, where proofs of the interior are slow.
fn siegel_edge() -> Location {
    at("-0.390540870218400050670", "-0.586787907346968751197", "1e7")
}

#[test]
fn undecided_pixels_are_unlike_the_interior_on_every_engine() {
    for engine in [EngineChoice::Perturbation, EngineChoice::Single, EngineChoice::Mpfr] {
        let choices = Choices { engine, ..Choices::default() };
        // Every point here escapes, but none so soon.
        let starved = Location { iterations: Some(5), ..at("0", "1", "100") };
        let mut driver = Driver::new(hardware(), starved, choices, TINY);
        driver.apply(Action::SetAntialias(false));
        driver.settle();
        assert!(driver.session().drawing().report().undecided > 0.9, "{engine:?}");
        assert!(driver.picture().pixels().all(|pixel| !is_interior(pixel)), "{engine:?}");

        driver.jump(Location { iterations: Some(1000), ..at("-0.1", "0", "100") });
        driver.settle();
        assert_eq!(driver.session().drawing().report().undecided, 0.0, "{engine:?}");
        assert!(driver.picture().pixels().all(is_interior), "{engine:?}");
    }
}

#[test]
fn an_automatic_limit_rises_at_rest_and_returns_after_a_move() {
    let mut driver = Driver::new(hardware(), siegel_edge(), Choices::default(), TINY);
    driver.apply(Action::SetAntialias(false));
    driver.until("a picture", |session| session.drawing().report().phase != Phase::Drawing);
    let first = driver.session().drawing().report().undecided;
    driver.until("fewer undecided pixels", |session| {
        let report = session.drawing().report();
        report.is_limit_raised && report.undecided < first
    });
    assert_eq!(driver.session().location().iterations, None);

    driver.wheel(-1.0);
    assert!(!driver.session().drawing().report().is_limit_raised);
}

#[test]
fn a_fixed_limit_stays() {
    let mut driver = open(Location { iterations: Some(1000), ..siegel_edge() });
    driver.settle();
    assert_eq!(driver.session().drawing().planned_limit(), Some(1000));
    // The rest is inside the cardioid, which needs no iteration.
    assert!(driver.session().drawing().report().undecided > 0.3);
}

#[test]
fn an_export_that_the_automatic_limit_leaves_undecided_is_bad_news() {
    let home = tempdir().unwrap();
    let mut window = Window::open(home.path(), Some(at("0", "0", "1")));
    // Points so near the neck are beyond any limit, and beyond any proof.
    let neck = Still::new(at("-0.75", "0", "1e100"), TINY, home.path().join("a.png"));
    window.export(neck).unwrap();
    window.expect("ran out of iterations");
    let ExportState::Finished(outcome) = &window.session().exports().entries()[0].state else {
        panic!("the export has not finished");
    };
    assert!(!outcome.is_good && outcome.text.contains("ran out of iterations"), "{outcome:?}");
}
