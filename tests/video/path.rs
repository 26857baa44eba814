//! Where the frames look, and how strips cover them. Nothing is rendered here.

use crate::{place, video};
use hadal::unsupported::export::Video;
use hadal::unsupported::export::video::{Dive, Geometry, Tier};
use hadal::unsupported::view::{Size, View};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn depth(dive: &Dive, index: u32) -> f64 {
    dive.frame(index).view.zoom.to_float_exp().log2()
}

#[test]
fn a_dive_runs_from_the_whole_set_to_the_very_location() {
    let mut request = video(place("ferns"), "1920x1080", 3600);
    (request.direction.turn, request.location.view.rotation) = (90.0, 30.0);
    let dive = request.dive();
    let (first, home) = (dive.frame(0).view, View::home());
    assert!(first.centre.offset_from(&home.centre, 1.0.into()).norm().to_f64() < 1e-9);
    assert!((first.zoom.to_float_exp() / home.zoom.to_float_exp()).log2().abs() < 1e-9);
    assert_eq!(first.rotation, -60.0);
    assert_eq!(dive.frame(3599).view, request.location.view);
    assert_eq!(dive.frame(1800).view.centre, request.location.view.centre);
}

#[test]
fn a_turned_location_starts_upright_and_turns_gently_the_short_way() {
    let mut request = video(place("crab"), "1920x1080", 2400);
    for (own, first) in [(170.0, 0.0), (-40.0, 0.0), (300.0, 360.0)] {
        request.location.view.rotation = own;
        let dive = request.dive();
        let rotations = Vec::from_iter((0..2400).map(|at| dive.pose(at).rotation));
        assert_eq!([rotations[0], rotations[2399]], [first, own]);
        assert!(rotations.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.5));
    }
}

#[test]
fn the_speed_is_even_and_eases_at_both_ends() {
    let dive = video(place("ferns"), "1920x1080", 3600).dive();
    let speeds: Vec<f64> = (1..3600).map(|at| depth(&dive, at) - depth(&dive, at - 1)).collect();
    let cruise = speeds[1800];
    assert!(speeds[121..3478].iter().all(|speed| (speed / cruise - 1.0).abs() < 1e-6));
    assert!(speeds[0] < cruise / 1000.0 && speeds[3598] < cruise / 1000.0);
    assert!(speeds.iter().all(|speed| *speed > 0.0));
    assert!(speeds.windows(2).all(|pair| (pair[1] - pair[0]).abs() < cruise / 70.0));
}

#[test]
fn an_upright_picture_starts_with_the_whole_set_in_view() {
    let first = video(place("crab"), "1080x1920", 100).dive().frame(0);
    assert!((first.pitch() * 1080.0).to_f64() > 2.5);
}

prop_compose! {
    fn videos()(
        (re, im) in (-2.5..1.0f64, -1.5..1.5f64),
        decades in prop_oneof![-2.9..3.0f64, 3.0..400.0f64],
        (width, height) in (prop_oneof![1..9u32, 1..8192u32], prop_oneof![1..9u32, 1..1100u32]),
        (frames, samples, is_upright) in (1..40u32, 1..=16u32, any::<bool>()),
        turn in prop_oneof![Just(0.0), -2000.0..2000.0f64],
        (rotation, flip, shutter) in (-180.0..180.0f64, any::<bool>(), prop_oneof![Just(0.0), Just(1.0)]),
    ) -> Video {
        let zoom = format!("{}e{}", 10f64.powf(decades - decades.floor()), decades.floor());
        let view = View { rotation, flip, ..View::new(&re.to_string(), &im.to_string(), &zoom).unwrap() };
        let mut request = video(view.into(), "1x1", frames);
        request.size = if is_upright { Size { width: height, height: width } } else { Size { width, height } };
        (request.samples, request.direction.turn, request.direction.shutter) = (samples, turn, shutter);
        request.checked().unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_pixel_lies_in_its_rings_where_the_lattices_put_it(request in videos()) {
        let dive = request.dive();
        let map = &request.map().unwrap();
        let Size { width, height } = request.size;
        for index in 0..request.frames() {
            let (geometry, frame) = (Geometry::of(&request, map, &dive, index), dive.frame(index));
            prop_assert!(geometry.strips(Tier::Full).len() <= 6);
            let (rings, exposure) = (geometry.rings(), geometry.exposures()[0]);
            for (x, y) in [(0, 0), (width - 1, 0), (0, height - 1), (width * 2 / 5, height / 2)] {
                let [right, down] = exposure.place(x, y).map(f64::from);
                let radius = right.hypot(down);
                if radius < 1.5 {
                    continue;
                }
                let level = (f64::from(geometry.level) - radius.log2()).clamp(0.0, rings.len() as f64 - 1.0);
                let doublings = f64::from(exposure.edge) - radius.log2();
                for ring in [level.floor(), level.ceil()].map(|it| rings[it as usize]) {
                    let row = doublings * f64::from(ring.rows) - f64::from(ring.first);
                    prop_assert!(row > 1.0 && row < f64::from(ring.count) - 1.0, "{row} of {}", ring.count);
                }
                if geometry.exposures().len() == 1 {
                    // The nearest sample of a full strip, as the engines see it.
                    let rows = f64::from(map.rows);
                    let row = (doublings * rows).round() as u32;
                    let (number, row) = (geometry.top - row / map.rows, row % map.rows);
                    let points = map.points(Tier::Full, number, row..row + 1, &map.view.centre);
                    let column = (down.atan2(right) / std::f64::consts::TAU + 1.0) * 9.0 * rows;
                    let sample = points.offset(column.round() as usize % points.len());
                    let pixel = frame.lattice(&map.view.centre).offset(frame.site(x, y));
                    let apart = ((sample - pixel).norm() / frame.pitch()).to_f64();
                    prop_assert!(apart < 0.51 * radius / rows + 0.03, "{apart} pixels at {radius}");
                }
            }
        }
    }
}
