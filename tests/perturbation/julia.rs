//! Julia sets at any depth, against direct iteration in rug.

use crate::common::oracle::{Score, truths};
use crate::{CPU, EVERY_WAY, HARDWARE, frame, morphed, renderer, seeded, spread};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Sample, Status};
use hadal::unsupported::numeric::FloatExp;
use hadal::unsupported::render::{Renderer, SampleRequest};
use hadal::unsupported::view::{Centre, Frame, Points, View};
use proptest::prelude::*;
use rug::Float;

fn point(re: &str, im: &str) -> Centre {
    View::new(re, im, "1").unwrap().centre
}

/// The part about zero that corresponds to a Mandelbrot view.
fn about_zero(view: &View) -> View {
    let zoom = view.zoom.to_float_exp().sqrt();
    View::whole_julia_set(view.centre.clone()).with_zoom(zoom)
}

/// A copy of the view, a step back for each bit of `signs` and so on round.
fn pulled_back(view: &View, steps: u32, signs: u32) -> View {
    let mut zoom = view.zoom.to_float_exp();
    let bits = 256 + 2 * zoom.exponent.max(0) as u32 + 4 * steps;
    let (c_re, c_im) = view.julia.as_ref().unwrap().to_floats(bits);
    let (mut re, mut im) = view.centre.to_floats(bits);
    for step in 0..steps {
        let [x, y] = [re - &c_re, im - &c_im];
        let modulus = x.clone().hypot(&y).sqrt();
        let sign = if signs >> (step % 32) & 1 == 1 { -1 } else { 1 };
        let (sin, cos) = (y.atan2(&x) / 2u32).sin_cos(Float::new(bits));
        zoom = zoom * FloatExp::from_float(&modulus) * 2.0;
        re = cos * &modulus * sign;
        im = sin * modulus * sign;
    }
    let view = view.with_zoom(zoom);
    View { centre: Centre::from_floats(&re, &im, view.half_height()), ..view }
}

fn samples(renderer: &Renderer, frame: &Frame, sites: &[[i32; 2]]) -> Vec<Sample> {
    let points = Points::list(renderer.lattice(frame), sites.to_vec());
    renderer.sample(&points, &Control::default()).unwrap().samples
}

/// Holds a frame to rug under the plan for the view `planned`, and returns the CPU's samples.
#[track_caller]
fn assert_served(planned: &View, view: &View, limit: u64, points: u32) -> Vec<Sample> {
    let [planned, frame] = [planned, view].map(|view| frame(view.clone(), 1920, 1080));
    let sites = spread(&frame, points);
    let truths = truths(&frame, &sites, limit);
    let found = EVERY_WAY.map(|choices| {
        let samples = samples(&renderer(&planned, limit, choices), &frame, &sites);
        let score = Score::new(samples.iter().map(|sample| sample.smooth_count()), &truths);
        assert!(score.checked >= 8 && score.off == 0, "{choices:?}, {view:?}: {score:?}");
        for (sample, truth) in samples.iter().zip(&truths) {
            assert!(!sample.is(Status::Interior) || truth.count.is_infinite(), "{view:?}");
        }
        samples
    });
    found.into_iter().next().unwrap()
}

#[track_caller]
fn assert_matches(view: &View, limit: u64, points: u32) -> Vec<Sample> {
    assert_served(view, view, limit, points)
}

fn count(status: Status, samples: &[Sample]) -> usize {
    samples.iter().filter(|sample| sample.is(status)).count()
}

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn morphs_match_about_zero_and_in_their_copies(
        depth in 5u32..40,
        right in 0.3..0.9,
        fraction in 0.4..1.0,
        steps in 1u32..300,
        signs: u32,
    ) {
        let (place, limit) = morphed(depth, &[(right, 0.2, 0.5), (0.3, right, fraction)]);
        let view = about_zero(&place);
        assert_matches(&view, limit, 48);
        assert_matches(&pulled_back(&view, steps, signs), limit + 300, 48);
        // Far enough from zero, the centre needs its own orbit, which repeats the critical one.
        let aside = view.with_zoom(view.zoom.to_float_exp() * 1e9).moved(view.offset(right, 0.1));
        assert_matches(&aside, limit, 16);
    }

    #[test]
    fn any_c_matches_whole_and_deep(
        re in -1.6..0.5,
        im in -1.1..1.1,
        steps in 10u32..1500,
        signs: u32,
    ) {
        let whole = View::whole_julia_set(point(&format!("{re:.4}"), &format!("{im:.4}")));
        assert_matches(&whole, 2000, 200);
        let part = whole.with_zoom(4.0.into()).moved(whole.offset(0.7, 0.3));
        assert_matches(&pulled_back(&part, steps, signs), 4000, 64);
    }
}

#[test]
fn a_minibrots_interior_is_proven_at_any_depth() {
    let (minibrot, limit) = morphed(60, &[(0.5, 0.2, 1.0)]);
    let view = about_zero(&minibrot.moved(minibrot.offset(0.05, 0.1)));
    for view in [pulled_back(&view, 400, 0x5ca1ab1e), view] {
        let samples = assert_matches(&view, limit, 48);
        assert!(count(Status::Interior, &samples) > 2 && count(Status::Escaped, &samples) > 2);
        assert!(count(Status::LimitReached, &samples) < 2, "{samples:?}");
    }
}

#[test]
fn the_automatic_limit_decides_the_famous_sets() {
    for (re, im) in [
        ("0", "0"),
        ("-1", "0"),
        ("-0.123", "0.745"),
        ("-0.75", "0"),
        ("0.25", "0"),
        ("0.25", "0.5"),
        ("-1.75", "0"),
        ("0.2499", "0"),
        ("0.26", "0"),
        ("-2", "0"),
        ("-1.5", "0"),
    ] {
        let frame = frame(View::whole_julia_set(point(re, im)), 32, 18);
        let request = SampleRequest { choices: CPU, ..SampleRequest::new(frame.clone()) };
        let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
        let sites = spread(&frame, 200);
        let samples = samples(&renderer, &frame, &sites);
        for (sample, truth) in samples.iter().zip(truths(&frame, &sites, 3000)) {
            let expected = if truth.count.is_finite() { Status::Escaped } else { Status::Interior };
            assert!(sample.is(expected), "{re}, {im}: {sample:?} for {truth:?}");
        }
    }
}

/// Rounding c to an f64 would change these counts by a hundredth, and to two f32 limbs by one.
#[test]
fn points_cross_a_long_parabolic_passage() {
    for (re, im) in [("0.2500000001", "0"), ("-0.75", "0.00002"), ("-1.7499999999", "0")] {
        let view = View::whole_julia_set(point(re, im))
            .with_zoom(if re == "-0.75" { 3.0 } else { 9.0 }.into());
        let samples = assert_matches(&view, 400_000, 32);
        assert!(samples.iter().any(|sample| sample.count > 10_000), "{re}");
        assert_eq!(count(Status::Interior, &samples), 0);
    }
}

#[test]
fn one_orbit_serves_every_coarser_view_and_a_nearby_c() {
    let (place, limit) = morphed(30, &[(0.5, 0.2, 0.5), (0.3, 0.6, 0.5)]);
    let view = about_zero(&place);
    let deep = pulled_back(&view.with_zoom(view.zoom.to_float_exp() * 50.0), 90, 0xfeed);
    for decades in [-1.5, 2.0, 12.0, 30.0, 50.0] {
        let zoom = deep.zoom.to_float_exp() * 10f64.powf(-decades);
        assert_served(&deep, &deep.with_zoom(zoom), limit + 100, 24);
    }
    let julia = Some(place.moved(place.offset(1.5, -0.8)).centre);
    assert_served(&view, &View { julia, ..view.clone() }, limit, 64);
}

#[test]
fn the_centres_orbit_repeats_the_critical_one() {
    let (place, limit) = morphed(20, &[(0.5, 0.2, 0.5), (0.3, 0.6, 0.5), (0.4, 0.4, 0.8)]);
    let view = about_zero(&place);
    let aside = view.with_zoom(view.zoom.to_float_exp() * 1e9).moved(view.offset(0.4, 0.1));
    let orbit = renderer(&frame(aside, 320, 180), limit, CPU).orbit().unwrap();
    assert!(orbit.length() > orbit.steps().len() as u64, "{}", orbit.steps().len());
}

/// The golden Siegel parameter is about 10⁻⁶ from this one.
#[test]
fn points_stay_in_a_disc_that_barely_attracts() {
    let view = View::whole_julia_set(point("-0.39054", "0.586787")).with_zoom(4.0.into());
    let frame = frame(view, 96, 54);
    let sites = spread(&frame, 24);
    let truths = truths(&frame, &sites, 20_000);
    for choices in EVERY_WAY {
        let samples = samples(&renderer(&frame, 1_000_000, choices), &frame, &sites);
        let slow = samples.iter().zip(&truths).filter(|(_, truth)| truth.count.is_infinite());
        assert!(slow.clone().count() >= 6);
        assert!(slow.clone().all(|(sample, _)| sample.is(Status::Interior)), "{choices:?}");
    }
}

/// A point that has left the disc may fall back in, so its count is chaotic and only the statistics
/// can be compared. Their noise is about a third of the tolerance.
#[test]
fn points_jump_through_a_disc_that_barely_repels() {
    let view = View::whole_julia_set(point("-0.39055", "0.5868")).with_zoom(12.0.into());
    let frame = frame(view, 96, 54);
    let sites = spread(&frame, 160);
    let limit = 3_000_000;
    let mean_log = |counts: Vec<f64>| counts.iter().map(|it| it.ln()).sum::<f64>() / 160.0;
    let truth = mean_log(truths(&frame, &sites, limit).iter().map(|it| it.count).collect());
    assert!(truth > 9.0, "{truth}");
    for choices in EVERY_WAY {
        let renderer = renderer(&frame, limit, choices);
        assert!(!renderer.orbit().unwrap().tower.jumps.is_empty());
        let samples = samples(&renderer, &frame, &sites);
        let found = mean_log(samples.iter().map(|sample| sample.smooth_count()).collect());
        assert!((found - truth).abs() < 0.25, "{choices:?}: {found} for {truth}");
    }
}
