//! What we write, we read back with every digit.

use crate::open;
use crate::samples::{FIXTURE, KFR};
use hadal::unsupported::formats::{Format, Location};
use hadal::unsupported::view::View;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const FORMATS: [Format; 3] = [Format::Hadal, Format::KallesFraktaler, Format::Fraktaler3];

fn locations() -> impl Strategy<Value = Location> {
    let coordinate = "-?[01]\\.[0-9]{1,1500}(e-[0-9]{1,3})?";
    let zoom = "[1-9](\\.[0-9]{1,30})?(e[0-9]{1,5})?";
    let rotation = prop_oneof![Just(0.0), -720.0..720.0, proptest::num::f64::NORMAL];
    (coordinate, coordinate, zoom, rotation, any::<bool>(), 1..=1_000_000_000_000_000u64).prop_map(
        |(re, im, zoom, rotation, flip, iterations)| Location {
            view: View { rotation, flip, ..View::new(&re, &im, &zoom).unwrap() },
            iterations: Some(iterations),
            colouring: None,
            picture: None,
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_format_keeps_the_view(location in locations()) {
        for format in FORMATS {
            let written = format.write(&location);
            prop_assert!(written.warnings.is_empty());
            prop_assert_eq!(&open(written.text).location, &location);
        }
    }

    #[test]
    fn a_name_stays_text(name in any::<String>(), location in locations()) {
        let opened = open(location.to_named_toml(&name, &Default::default()));
        prop_assert_eq!((opened.name, opened.location), (Some(name), location));
    }

    #[test]
    fn a_kfr_keeps_its_colours(keys in "([0-9]{1,2},[0-9]{1,2},[0-9]{1,2},){1,50}", method in 0..12, offset in 0..1024, radius in 0..2) {
        let kfr = KFR
            .replace("0,0,0,5,0,215,", &keys)
            .replace("Method: 1", &format!("Method: {method}\nBailoutRadiusPreset: {radius}"))
            .replace("Offset: 256", &format!("Offset: {offset}"));
        let location = open(kfr).location;
        for format in [Format::Hadal, Format::KallesFraktaler] {
            prop_assert_eq!(&open(format.write(&location).text).location, &location);
        }
    }
}

#[test]
fn a_zoom_survives_many_savings() {
    let mut location = open(KFR.replace("1E29", "3.2767999999999997E4")).location;
    for format in FORMATS.repeat(5) {
        location = open(format.write(&location).text).location;
    }
    assert_eq!(location.view.zoom.as_str(), "3.2767999999999997e4");
}

#[test]
fn what_a_format_cannot_hold_is_listed() {
    let location = Location { iterations: None, ..open(FIXTURE).location };
    assert_eq!(FORMATS.map(|format| format.write(&location).warnings.len()), [0, 2, 2]);
}
