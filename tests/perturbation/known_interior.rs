//! Points that are called interior without being iterated, held to the multipliers of their cycles.

use crate::common::edges::Component;
use crate::common::oracle::{assert_accurate, truths};
use crate::{EVERY_WAY, counts, frame, renderer, seeded, spread};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::perturbation::CpuPerturbation;
use hadal::unsupported::engine::{CpuEngine, KnownInterior, Status, Task};
use hadal::unsupported::numeric::{Complex, ComplexExp, FloatExp};
use hadal::unsupported::orbit::{Orbit, Span};
use hadal::unsupported::view::{Centre, Frame, Points, View};
use proptest::prelude::*;
use rug::Float;
use std::f64::consts::PI;
use std::sync::LazyLock;

const BITS: u32 = 600;

/// Whether the fixed point or the 2-cycle attracts, or the point is on the real segment.
fn is_member(re: Float, im: Float) -> bool {
    // The fixed point's multiplier is 1 − √w, where w = 1 − 4c, and |1 − √w|² = 1 − 2 Re √w + |w|.
    let w_re = 1u32 - re.clone() * 4u32;
    let w_norm = w_re.clone().hypot(&(im.clone() * 4u32));
    let root_re = ((w_re + &w_norm) / 2u32).sqrt();
    let is_real = im.is_zero() && re >= -2 && re <= 0.25;
    is_real || w_norm <= root_re * 2u32 || (re + 1u32).hypot(&im) * 4u32 <= 1
}

/// For each pixel, whether it passes and whether it is a member.
fn judge(frame: &Frame) -> Vec<(bool, bool)> {
    let reference = frame.view.centre.clone();
    let pitch = frame.pitch();
    let points = Points::grid(frame.lattice(&reference), frame.grid(frame.size.rect()));
    let (re, im) = reference.to_floats(BITS);
    let task = Task { reference, pitch, iterations: 1_000_000, detail: false, julia: None };
    let coarse = FloatExp::ONE;
    let orbit = Orbit::new(&task.reference, coarse, Span::UpTo(1), &Control::default()).unwrap();
    let test = KnownInterior::of(&task, &orbit.tower).unwrap().test_for(&points);
    let unit = points.lattice.unit;
    let [across, up] = [unit.re(), unit.im()].map(|it| Float::with_val(BITS, it.to_float()));
    let judge = |[i, j]: [i32; 2]| {
        let re = across.clone() * i - up.clone() * j + &re;
        let im = up.clone() * i + across.clone() * j + &im;
        (test.as_ref().is_some_and(|test| test.passes([i, j])), is_member(re, im))
    };
    (0..points.len()).map(|index| judge(points.site(index))).collect()
}

/// A view of the edge of the cardioid or the bulb, so many `turns` round it.
fn at_edge(is_bulb: bool, turns: f64, digits: f64, rotation: f64) -> Frame {
    let circle =
        |part: fn(Float, u32) -> Float, times: u32| part(Float::with_val(BITS, turns) * times, 1);
    let [re, im] = [(Float::cos_u as fn(_, _) -> _, 1u32), (Float::sin_u, 0)].map(
        |(part, shift)| match is_bulb {
            true => circle(part, 1) / 4u32 - shift,
            false => circle(part, 1) / 2u32 - circle(part, 2) / 4u32,
        },
    );
    let zoom = FloatExp::from(10f64.powf(digits));
    let centre = Centre::from_floats(&re, &im, FloatExp::ONE / zoom);
    let view = View::new("0", "0", "1").unwrap().with_zoom(zoom);
    frame(View { centre, rotation, ..view }, 9, 7)
}

fn turns() -> impl Strategy<Value = f64> {
    let near = |at: f64| (1..14).prop_map(move |digits| at + 0.1f64.powi(digits));
    prop_oneof![Just(0.0), Just(0.5), near(0.0), near(0.5), 0.0..1.0]
}

fn rotation() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), Just(90.0), 0.0..360.0]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_other_point_passes_at_cusps_necks_and_edges(
        is_bulb: bool, turns in turns(), digits in 0.0..40.0, rotation in rotation(),
    ) {
        for (passes, is_member) in judge(&at_edge(is_bulb, turns, digits, rotation)) {
            prop_assert!(is_member || !passes);
        }
    }

    #[test]
    fn members_pass_where_f64_can_tell(
        is_bulb: bool, turns in 0.0..1.0, digits in 0.0..6.0, rotation in rotation(),
    ) {
        let mut pixels = judge(&at_edge(is_bulb, turns, digits, rotation));
        // The middle one is on the edge itself.
        pixels.remove(pixels.len() / 2);
        prop_assert!(pixels.iter().all(|(passes, is_member)| passes == is_member));
    }
}

#[test]
fn the_real_segment_ends_at_the_tip_and_the_cusp_at_any_depth() {
    for (re, inward) in [("-2", 5..9), ("0.25", 0..4)] {
        for zoom in ["10", "1e30", "1e140"] {
            let row = judge(&frame(View::new(re, "0", zoom).unwrap(), 9, 1));
            for (column, (passes, _)) in row.into_iter().enumerate() {
                assert_eq!(passes, inward.contains(&column), "{re} at {zoom}, column {column}");
            }
        }
    }
}

#[test]
fn the_real_axis_is_interior_and_its_neighbours_are_right() {
    for (re, zoom, rotation) in
        [("-1.9", "100", 0.0), ("-1.9", "100", 90.0), ("-1.97", "1e40", 0.0)]
    {
        let frame = frame(View { rotation, ..View::new(re, "0", zoom).unwrap() }, 45, 11);
        for choices in EVERY_WAY {
            let renderer = renderer(&frame, 100_000, choices);
            let tile = renderer.render(&frame, &Control::default()).unwrap();
            let points = renderer.centres(&frame);
            let (axis, others): (Vec<usize>, Vec<usize>) = (0..points.len())
                .partition(|&at| points.site(at)[usize::from(rotation == 0.0)] == 0);
            assert!(
                !axis.is_empty() && axis.iter().all(|&at| tile.samples[at].is(Status::Interior))
            );
            let sites: Vec<_> = others.iter().map(|&at| points.site(at)).collect();
            let counts = others.iter().map(|&at| tile.samples[at].smooth_count());
            assert_accurate(&format!("{choices:?}"), counts, &truths(&frame, &sites, 100_000));
        }
    }
}

/// From hardly distorted to strongly so, each with its largest bulb.
static MINIBROTS: LazyLock<Vec<[Component; 2]>> = LazyLock::new(|| {
    let views = [
        ("-1.9999", "0", "3e4"),
        ("-1.9415", "0.0066", "1e4"),
        ("-0.04947002906", "-0.67478757584", "1e9"),
        ("0.0001", "1.0002", "2e4"),
    ];
    let found = views.iter().map(|(re, im, zoom)| Component::within(re, im, zoom));
    found.map(|it| [it.clone(), it.doubled()]).collect()
});

/// Whether the point whose multiplier is `e^beyond` is called interior within a few periods. The
/// view's half-height stands for a change of `height` in that, and its centre is `off` the point.
fn passes_in_minibrot(component: &Component, beyond: Complex, height: f64, off: Complex) -> bool {
    let zoom = component.edge((0, 1), beyond, height).view.zoom.to_float_exp();
    let point = frame(component.edge((0, 1), beyond, 1e-12).view.with_zoom(zoom), 1920, 1080);
    let reference = point.view.moved(ComplexExp::from(off) * point.view.half_height()).centre;
    let pitch = point.pitch();
    let control = Control::default();
    let points = Points::list(point.lattice(&reference), vec![[0, 0]]);
    let orbit = Orbit::new(&reference, pitch, Span::UpTo(10_000), &control).unwrap();
    let task = Task { reference, pitch, iterations: 10_000, detail: false, julia: None };
    let tile = CpuPerturbation::new(&task, orbit.into()).sample(&points, &control).unwrap();
    tile.samples[0].is(Status::Interior)
}

fn angle() -> impl Strategy<Value = f64> {
    let near = |at: f64| (-3.0..0.0).prop_map(move |digits| at + 10f64.powf(digits));
    (prop_oneof![near(0.0), near(PI), 0.1..3.0], prop::bool::ANY)
        .prop_map(|(angle, is_below)| if is_below { -angle } else { angle })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_point_just_outside_a_minibrot_passes(
        number in 0..4usize, part in 0..2usize, angle in angle(),
        digits in -9.0..0.0, direction in 0.0..360.0,
    ) {
        let beyond = Complex::new(1e-10 * angle.sin().powi(2), angle);
        let height = 10f64.powf(digits) * angle.sin().abs();
        let off = Complex::from_degrees(direction);
        prop_assert!(!passes_in_minibrot(&MINIBROTS[number][part], beyond, height, off));
    }

    #[test]
    fn a_point_just_inside_a_minibrot_passes_in_a_close_view(
        number in 0..4usize, part in 0..2usize, angle in 0.5..5.8,
        digits in -8.0..-4.0, direction in 0.0..360.0,
    ) {
        let height = 10f64.powf(digits);
        let beyond = Complex::new(-0.01 * height, angle);
        let off = Complex::from_degrees(direction);
        prop_assert!(passes_in_minibrot(&MINIBROTS[number][part], beyond, height, off));
    }
}

#[test]
fn a_distorted_minibrot_is_proven_near_its_edge_and_its_neighbours_are_right() {
    let [cardioid, _] = &MINIBROTS[2];
    // Iteration alone would take a hundred times the limit.
    let inside = frame(cardioid.edge((0, 1), Complex::new(-5e-5, 2.4), 1e-5).view, 8, 6);
    let across = cardioid.edge((0, 1), Complex::new(0.0, 0.6), 0.3);
    let limit = 30_000;
    let sites = spread(&across, 60);
    let truths = truths(&across, &sites, limit);
    for choices in EVERY_WAY {
        let tile = renderer(&inside, 3000 * cardioid.period, choices)
            .render(&inside, &Control::default())
            .unwrap();
        assert!(tile.samples.iter().all(|it| it.is(Status::Interior)), "{choices:?}");
        let counts = counts(&renderer(&across, limit, choices), &across, &sites);
        assert_accurate(&format!("{choices:?}"), counts, &truths);
    }
}
