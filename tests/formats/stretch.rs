//! Each program's own rule for a pixel's point, against the view that its file opens as.

use crate::{assert_warns, open, refused};
use hadal::unsupported::formats::{Format, Opened};
use hadal::unsupported::view::{Stretch, View};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

type Point = [f64; 2];

fn turned([x, y]: Point, degrees: f64) -> Point {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

fn stretched(point: Point, factor: f64, degrees: f64) -> Point {
    let [along, across] = turned(point, -degrees);
    turned([along * factor, across / factor], degrees)
}

fn point_of(view: &View, [right, up]: Point) -> Point {
    let offset = view.offset(right, up).to_complex();
    let [re, im] = [&view.centre.re, &view.centre.im].map(|part| part.to_float_exp().to_f64());
    [re + offset.re, im + offset.im]
}

/// `rule` takes half-heights rightward and upward. It must also hold after each conversion.
#[track_caller]
fn assert_follows(opened: &Opened, rule: impl Fn(Point) -> Point) {
    let formats = [Format::Hadal, Format::KallesFraktaler, Format::Fraktaler3];
    let converted = formats.map(|format| open(format.write(&opened.location).text));
    for view in converted.iter().chain([opened]).map(|opened| &opened.location.view) {
        for place in [[0.0, 0.0], [1.3, 1.0], [-1.3, 0.4]] {
            let [x, y] = point_of(view, place);
            let [true_x, true_y] = rule(place);
            assert!((x - true_x).hypot(y - true_y) < 1e-9, "{view:?} at {place:?}");
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(32), failure_persistence: None, ..Config::default() })]

    #[test]
    fn fraktaler_stretches_and_then_rotates(
        amount in -300.0..300.0f64, angle in -180.0..180.0, rotate in -180.0..180.0, reflect: bool,
    ) {
        let opened = open(format!(
            "program = \"fraktaler-3\"\nlocation.zoom = \"4\"\ntransform.reflect = {reflect}\n\
             transform.rotate = {rotate:?}\ntransform.stretch_amount = {amount:?}\n\
             transform.stretch_angle = {angle:?}"
        ));
        prop_assert!(opened.warnings.is_empty());
        let sign = if reflect { -1.0 } else { 1.0 };
        let factor = (amount / 100.0).exp2();
        assert_follows(&opened, |[x, y]| {
            turned(stretched([x / 2.0, sign * y / 2.0], factor, angle), sign * rotate)
        });
    }

    #[test]
    fn kalles_fraktaler_rotates_and_then_stretches(
        amount in -3.0..3.0f64, angle in -180.0..180.0, rotate in -180.0..180.0, is_up: bool,
    ) {
        let opened = open(format!(
            "Re: 0\nIm: 0\nZoom: 4\nIterations: 9\nImagPointsUp: {}\nRotateAngle: {rotate}\n\
             StretchAmount: {amount}\nStretchAngle: {angle}",
            u8::from(is_up)
        ));
        prop_assert!(opened.warnings.is_empty());
        assert_follows(&opened, |[x, y]| {
            let [re, im] = stretched(turned([x / 2.0, -y / 2.0], rotate), amount.exp2(), angle);
            [re, if is_up { -im } else { im }]
        });
    }

    #[test]
    fn fractint_agrees_with_itself_in_both_forms(
        across in prop_oneof![-9.0..-1.1, -0.9..-0.1, 0.1..0.9, 1.1..9.0],
        rotation in -180.0..180.0f64,
        skew in -80.0..80.0f64,
    ) {
        let rule = |[x, y]: Point| {
            let [re, im] = turned([x / across + y * skew.to_radians().tan(), y], -rotation);
            [re / 5.0 - 0.5, im / 5.0 + 0.25]
        };
        let [[left, top], [right, bottom], [x, y]] =
            [[-4.0 / 3.0, 1.0], [4.0 / 3.0, -1.0], [-4.0 / 3.0, -1.0]].map(rule);
        for view in [
            format!("center-mag=-0.5/0.25/5/{across}/{rotation}/{skew}"),
            format!("corners={left}/{right}/{bottom}/{top}/{x}/{y}"),
        ] {
            assert_follows(&open(format!("a {{ type=mandel {view} }}")), rule);
        }
    }
}

#[test]
fn fractints_rounding_and_the_shape_of_its_window_are_no_stretch() {
    for view in [
        "center-mag=0/0/5/1.002/30/3.9e-16",
        "corners=-2/2.001/-1.5/1.5",
        "corners=-1/1/-1/1 viewwindows=1/1/yes/0/0",
        "center-mag=0/0/5/0.75 viewwindows=1/0.75/no/1600/900",
        "corners=-1/1/-3/3 viewwindows=2/0",
    ] {
        assert_eq!(open(format!("a {{ {view} }}")).location.view.stretch, Stretch::NONE);
    }
}

#[test]
fn ultra_fractal_says_what_was_assumed() {
    let opened = open(
        "A {\nmapping:\n center=0/0 magn=3 angle=20 stretch=2 skew=45\nformula:\n maxiter=9 \
         filename=\"Standard.ufm\" entry=\"Mandelbrot\"\n}",
    );
    assert_warns(&opened, "assumed");
    assert_follows(&opened, |[x, y]| turned([(x / 2.0 + y) / 2.0, y / 2.0], 20.0));
}

#[test]
fn a_stored_stretch_opens_and_is_written_as_it_was() {
    let text = include_str!("../fixtures/location-v3-stretched.toml");
    let opened = open(text);
    assert_eq!(opened.location.to_toml(), text);
    assert_follows(&opened, |[x, y]| {
        let [re, im] = stretched(turned([x / 10.0, -y / 10.0], 30.0), 2.0, 75.0);
        [re - 0.75, im + 0.125]
    });
}

#[test]
fn a_stretch_at_the_limit_survives_conversion() {
    for ratio in [1e4, 1e-4f64] {
        let opened = open(format!("re = \"0\"\nim = \"0\"\nzoom = \"2\"\nstretch = {ratio}"));
        assert_follows(&opened, |place| stretched(place, ratio.sqrt(), 0.0));
    }
}

#[test]
fn a_stretch_with_no_area_or_past_the_limit_is_refused() {
    for ratio in ["0", "-2", "1e5", "1e-5"] {
        refused(format!("re = \"0\"\nim = \"0\"\nzoom = \"1\"\nstretch = {ratio}"), "stretch");
    }
    for view in ["center-mag=0/0/1/1/0/90", "center-mag=0/0/1/1e-320", "corners=0/0/0/1"] {
        refused(format!("a {{ {view} }}"), "stretch");
    }
    refused("Re: 0\nIm: 0\nZoom: 1\nStretchAmount: 9999", "stretch");
}
