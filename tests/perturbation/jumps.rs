//! Points that jump through parabolic passages and out of Siegel discs.

use crate::common::edges::Component;
use crate::common::oracle::{Score, Truth, assert_accurate, truths};
use crate::{CPU, EVERY_WAY, HARDWARE, counts, frame, renderer, seeded, spread};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{MAX_ITERATIONS, Status, Tile, Tracing, Window};
use hadal::unsupported::numeric::Complex;
use hadal::unsupported::orbit::Ending;
use hadal::unsupported::render::{Choices, DeviceChoice, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Points, View};
use proptest::prelude::*;
use std::f64::consts::TAU;

/// A small one, whose steps need no series.
pub fn minibrot() -> Component {
    Component::within("-1.9999", "0", "3e4")
}

/// A large one, off the real axis.
pub fn distorted_minibrot() -> Component {
    Component::within("-1.9415", "0.0066", "1e4")
}

/// A view of the outside of the narrows at a root, which take so many periods to pass.
fn narrows(component: &Component, root: (u32, u32), periods: f64, magnified: f64) -> Frame {
    let petals = f64::from(root.1);
    let angle = TAU / (petals * periods);
    let width = (petals * angle).powi(2);
    component.edge(root, Complex::new(0.2 * width, angle), 0.2 * width / magnified)
}

/// Zooms in by so many factors of 64, each time on the slowest of a few escaping points.
pub fn towards_the_set(frame: Frame, dives: u32, limit: u64) -> Frame {
    (0..dives).fold(frame, |frame, _| {
        let sites = spread(&frame, 64);
        let renderer = renderer(&frame, limit, CPU);
        let found = counts(&renderer, &frame, &sites).into_iter().zip(sites);
        let slowest = found.filter(|it| it.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0));
        let [i, j] = slowest.expect("some escape").1;
        let offset = frame.lattice(&frame.view.centre).unit * Complex::new(i.into(), j.into());
        let closer = frame.view.with_zoom(frame.view.zoom.to_float_exp() * 64.0);
        Frame { view: closer.moved(offset), ..frame }
    })
}

pub fn sampled(
    frame: &Frame,
    sites: &[[i32; 2]],
    limit: u64,
    choices: Choices,
) -> (Renderer, Tile) {
    let request = SampleRequest {
        iterations: Some(limit),
        choices,
        detail: true,
        ..SampleRequest::new(frame.clone())
    };
    let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
    let points = Points::list(renderer.lattice(frame), sites.to_vec());
    let tile = renderer.sample(&points, &Control::default()).unwrap();
    (renderer, tile)
}

pub fn assert_matches(what: &str, tile: &Tile, truths: &[Truth]) {
    assert_accurate(what, tile.samples.iter().map(|sample| sample.smooth_count()), truths);
    for (detail, truth) in tile.details.iter().zip(truths).filter(|it| it.1.distance() > 0.05) {
        let [x, y] = [0, 1].map(|axis| f64::from(detail.distance[axis]) - truth.vector[axis]);
        assert!(x.hypot(y) < 0.02 + 0.03 * truth.distance(), "{what}: {detail:?} {truth:?}");
    }
}

fn assert_crosses_passage(frame: &Frame, limit: u64, ways: &[Choices]) {
    let sites = spread(frame, 24);
    let truths = truths(frame, &sites, limit);
    for &choices in ways {
        let (renderer, tile) = sampled(frame, &sites, limit, choices);
        let jumps = &renderer.orbit().unwrap().tower.jumps;
        assert!(jumps.iter().any(|jump| jump.passage.is_some()), "{:?}", frame.view);
        assert_matches(&format!("{choices:?} {:?}", frame.view), &tile, &truths);
    }
}

#[test]
fn passages_are_crossed_exactly_in_every_arithmetic() {
    for (component, root, periods, dives) in [
        (Component::cardioid(), (0, 1), 6000.0, 0),
        (Component::largest_bulb(), (1, 2), 6000.0, 4),
        (Component::cardioid(), (1, 3), 35_000.0, 2),
        (distorted_minibrot(), (0, 1), 5000.0, 3),
    ] {
        let limit = 5 * periods as u64 * component.period;
        let frame = towards_the_set(narrows(&component, root, periods, 1.0), dives, limit);
        assert_crosses_passage(&frame, limit, &EVERY_WAY);
    }
}

#[test]
fn passages_of_any_number_of_petals_are_crossed_exactly() {
    for (root, ways) in
        [((2, 5), &[CPU][..]), ((3, 7), &EVERY_WAY), ((1, 13), &[CPU]), ((13, 34), &[CPU])]
    {
        let periods = 9000.0 * f64::from(root.1);
        let frame = narrows(&Component::cardioid(), root, periods, 1.0);
        assert_crosses_passage(&frame, (1.2 * periods) as u64, ways);
    }
}

/// Most points there are chaotic, so the slowest of those that are not are picked from many.
#[test]
fn points_leave_a_siegel_disc_exactly_in_every_arithmetic() {
    for component in [Component::cardioid(), distorted_minibrot()] {
        let limit = 40_000 * component.period;
        let view = component.edge((0, 1), Complex::new(0.0, 2.39996), 3e-4).view;
        let frame = frame(view, 3200, 1800);
        let many = spread(&frame, 20_000);
        let (_, tile) = sampled(&frame, &many, limit, CPU);
        let is_judged = |&at: &usize| {
            let [x, y] = tile.details[at].distance;
            tile.samples[at].is(Status::Escaped) && x.hypot(y) > 0.02
        };
        let mut judged = Vec::from_iter((0..many.len()).filter(is_judged));
        judged.sort_by_key(|&at| std::cmp::Reverse(tile.samples[at].count));
        let sites = Vec::from_iter(judged[..16].iter().map(|&at| many[at]));
        let truths = truths(&frame, &sites, 2 * limit);
        for choices in EVERY_WAY {
            let (renderer, tile) = sampled(&frame, &sites, 2 * limit, choices);
            assert!(!renderer.orbit().unwrap().tower.jumps.is_empty(), "{:?}", frame.view);
            assert_matches(&format!("{choices:?} {:?}", frame.view), &tile, &truths);
        }
    }
}

#[test]
fn both_sides_of_a_root_are_proven_interior_at_any_depth() {
    let root_of_eight = ["-0.35355339059327376220042", "0.60355339059327376220042"];
    for ([re, im], zoom) in [(["-0.75", "0"], "1e20"), (root_of_eight, "1e9")] {
        let frame = frame(View::new(re, im, zoom).unwrap(), 32, 18);
        for choices in EVERY_WAY {
            let tile = renderer(&frame, 1000, choices).render(&frame, &Control::default()).unwrap();
            assert!(tile.samples.iter().all(|it| it.is(Status::Interior)), "{choices:?} at {re}");
        }
    }
}

/// The last iterations are the same after a passage of ten million steps as after one of two
/// thousand, if their lengths differ by a whole number.
#[test]
fn a_trace_needs_no_step_of_a_passage() {
    let trace = |steps: f64, choices: Choices| {
        let gap = (rug::Float::with_val(200, rug::float::Constant::Pi) / steps).square();
        let re = format!("{:.50}", gap + 0.25);
        let frame =
            frame(View::new(&re, "1e-60", &format!("{:e}", 1e3 * steps.powi(3))).unwrap(), 1, 1);
        let request = SampleRequest {
            iterations: Some(1 << 40),
            choices,
            detail: true,
            tracing: Tracing {
                window: Some(Window { trap_centre: [0.3, 0.4], ..Window::default() }),
                ..Tracing::default()
            },
            ..SampleRequest::new(frame.clone())
        };
        let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
        let tile = renderer.render(&frame, &Control::default()).unwrap();
        bytemuck::cast::<_, [u16; 2]>(tile.details[0].trace.window)
    };
    let short = trace(2000.0, CPU);
    for choices in EVERY_WAY {
        let long = trace(1e7, choices);
        assert!(short[1].abs_diff(long[1]) < 100, "{choices:?}: {short:?} {long:?}");
    }
}

/// A passage takes π/√gap steps past the cusp, less a few.
#[test]
fn a_passage_sees_the_digits_of_the_centre_that_an_f64_drops() {
    for (re, im, zoom, steps) in [
        ("0.25000000000001", "1e-40", "1e15", 1e7),
        ("0.250000000000000001", "1e-40", "1e20", 1e9),
        ("0.25000000000000000001", "1e-40", "1e26", 1e10),
    ] {
        let frame = frame(View::new(re, im, zoom).unwrap(), 320, 180);
        for choices in EVERY_WAY {
            let count = counts(&renderer(&frame, 1 << 40, choices), &frame, &[[0, 0]])[0];
            assert!((count - steps * TAU / 2.0).abs() < 20.0, "{choices:?} at {re}: {count}");
        }
    }
}

/// Each gap is 2³⁶ to 2³⁷ pixels. There f64 has seven bits to spare, and so can judge two limbs.
#[test]
fn the_finest_pixels_that_cross_a_passage_are_right_in_two_limbs() {
    for (re, im, zoom) in [
        ("-0.75", "0.00000046", "2.66e14"),
        ("-0.75", "0.0000000071", "1.7e16"),
        ("-1.25", "0.000000113", "1.06e15"),
        ("0.250000000000028", "1e-40", "4.45e21"),
        ("0.2500000000000000135", "1e-40", "9.1e24"),
    ] {
        let frame = frame(View::new(re, im, zoom).unwrap(), 7680, 4320);
        let sites = spread(&frame, 1000);
        let (renderer, precise) = sampled(&frame, &sites, MAX_ITERATIONS, CPU);
        assert!(matches!(renderer.orbit().unwrap().ending, Ending::InTower { .. }), "{re} {im}");
        let truths = precise.samples.iter().zip(&precise.details).map(|(sample, detail)| Truth {
            count: sample.smooth_count(),
            vector: detail.distance.map(f64::from),
            angle: 0.0,
        });
        let in_limbs = Choices { device: DeviceChoice::Gpu, no_f64: true, ..CPU };
        let (_, tile) = sampled(&frame, &sites, MAX_ITERATIONS, in_limbs);
        let counts = tile.samples.iter().map(|sample| sample.smooth_count());
        let score = Score::new(counts, &Vec::from_iter(truths));
        assert!(score.checked > 500 && score.holds(), "{re} {im}: {score:?}");
    }
}

#[test]
fn a_lingering_orbit_ends_at_its_passage() {
    let component = minibrot();
    let frame = narrows(&component, (0, 1), 1e8, 1.0);
    let (renderer, tile) = sampled(&frame, &spread(&frame, 64), 1 << 40, CPU);
    let orbit = renderer.orbit().unwrap();
    assert!(matches!(orbit.ending, Ending::InTower { .. }) && orbit.bytes() < 1 << 22);
    let first = tile.samples.iter().map(|it| it.smooth_count()).fold(f64::INFINITY, f64::min);
    assert!((first / component.period as f64 - 1e8).abs() < 100.0, "{first}");
}

fn component() -> impl Strategy<Value = usize> {
    0..4usize
}

fn component_at(number: usize) -> Component {
    [Component::cardioid, Component::largest_bulb, minibrot, distorted_minibrot][number]()
}

fn root() -> impl Strategy<Value = (u32, u32)> {
    prop::sample::select(vec![(0, 1), (1, 2)])
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(8) })]

    #[test]
    fn passages_at_any_root_are_crossed_exactly(
        number in component(), root in root(), periods in 5000.0..8000.0, side in prop::bool::ANY, dives in 0..5u32,
    ) {
        // A bulb's root is its parent's neck.
        let component = component_at(number);
        let root = if number == 1 { (1, 2) } else { root };
        let limit = 25_000 * component.period;
        let frame = narrows(&component, root, if side { periods } else { -periods }, 1.0);
        assert_crosses_passage(&towards_the_set(frame, dives, limit), limit, &[CPU]);
    }

    /// Straight out from a cusp, and straight up from a neck (Klebanoff), all points escape.
    #[test]
    fn no_escaping_point_is_called_interior_beside_a_cusp_or_neck(
        number in prop::sample::select(vec![0usize, 2, 3]), is_neck in prop::bool::ANY, digits in 12.0..15.0,
    ) {
        let component = component_at(number);
        let gap = 0.1f64.powf(digits);
        let angle = if is_neck { gap } else { gap.sqrt() };
        let (root, middle) = if is_neck { ((1, 2), 0.75) } else { ((0, 1), 0.5) };
        let frame = component.edge(root, Complex::new(middle * angle * angle, angle), 0.01 * angle * angle);
        // The way out of a neck is too narrow for pixels, so only the centre is sampled there.
        let far = frame.view.with_zoom(frame.view.zoom.to_float_exp() * (1e6 * angle));
        let frame = if is_neck { self::frame(far, 1, 1) } else { self::frame(frame.view, 4, 3) };
        for choices in EVERY_WAY {
            let tile = renderer(&frame, MAX_ITERATIONS, choices).render(&frame, &Control::default());
            prop_assert!(tile.unwrap().samples.iter().all(|it| !it.is(Status::Interior)), "{choices:?}");
        }
    }

    #[test]
    fn the_automatic_limit_decides_nearly_all_of_any_edge(
        number in component(), root in root(), digits in 2.0..7.0, magnified in 0.2..5.0,
    ) {
        let root = if number == 1 { (1, 2) } else { root };
        let frame = narrows(&component_at(number), root, 10f64.powf(digits), magnified);
        let request = SampleRequest { choices: CPU, ..SampleRequest::new(frame.clone()) };
        let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
        let samples = renderer.render(&frame, &Control::default()).unwrap().samples;
        let undecided = samples.iter().filter(|it| it.is(Status::LimitReached)).count();
        prop_assert!(undecided * 1000 < samples.len(), "{undecided} {:?}", frame.view);
    }
}
