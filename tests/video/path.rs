//! Where the frames look, and how keyframes cover them. Nothing is rendered here.

use crate::{place, video};
use hadal::unsupported::export::video::{Dive, Keyframes};
use hadal::unsupported::numeric::{Complex, WideComplex};
use hadal::unsupported::view::{Frame, Size, View};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn depth(dive: &Dive, index: u32) -> f64 {
    dive.frame(index).view.zoom.to_wide().log2()
}

#[test]
fn a_dive_runs_from_the_whole_set_to_the_very_location() {
    let mut request = video(place("ferns"), "1920x1080", 3600);
    (request.turn, request.location.view.rotation) = (90.0, 30.0);
    let dive = request.settings().unwrap().dive();
    let (first, home) = (dive.frame(0).view, View::home());
    assert!(first.centre.offset_from(&home.centre, 1.0.into()).norm().to_f64() < 1e-9);
    assert!((first.zoom.to_wide() / home.zoom.to_wide()).log2().abs() < 1e-9);
    assert_eq!(first.rotation, -60.0);
    assert_eq!(dive.frame(3599).view, request.location.view);
    assert_eq!(dive.frame(1800).view.centre, request.location.view.centre);
}

#[test]
fn the_speed_is_even_and_eases_at_both_ends() {
    let dive = video(place("ferns"), "1920x1080", 3600).settings().unwrap().dive();
    let speeds: Vec<f64> = (1..3600).map(|at| depth(&dive, at) - depth(&dive, at - 1)).collect();
    let cruise = speeds[1800];
    assert!(speeds[121..3478].iter().all(|speed| (speed / cruise - 1.0).abs() < 1e-6));
    assert!(speeds[0] < cruise / 1000.0 && speeds[3598] < cruise / 1000.0);
    assert!(speeds.iter().all(|speed| *speed > 0.0));
    assert!(speeds.windows(2).all(|pair| (pair[1] - pair[0]).abs() < cruise / 70.0));
}

#[test]
fn an_upright_picture_starts_with_the_whole_set_in_view() {
    let first = video(place("crab"), "1080x1920", 100).settings().unwrap().dive().frame(0);
    assert!((first.pitch() * 1080.0).to_f64() > 2.5);
}

#[test]
fn each_scale_is_sampled_about_once_however_many_frames_show_it() {
    for frames in [3600, 36_000] {
        let dive = video(place("crab"), "1920x1080", frames).settings().unwrap().dive();
        let doublings = dive.doublings();
        let keyframes = Keyframes::new(dive, 4);
        let points: u64 = keyframes.all().iter().map(|keyframe| keyframe.size.pixels()).sum();
        assert!((points as f64) < 1.08 * doublings * 4.0 * 1920.0 * 1080.0, "{frames}: {points}");
    }
}

/// Where a frame's pixel lies among a keyframe's samples, from the two lattices alone.
fn true_place(frame: &Frame, [x, y]: [u32; 2], keyframe: &Frame) -> Complex {
    let centre = &keyframe.view.centre;
    let (own, grid) = (frame.lattice(centre), keyframe.lattice(centre));
    let from_first: WideComplex = own.offset(frame.site(x, y)) - grid.offset(keyframe.site(0, 0));
    (from_first / grid.pixel()).to_complex()
}

prop_compose! {
    fn dives()(
        (re, im) in (-2.5..1.0f64, -1.5..1.5f64),
        decades in prop_oneof![-2.9..3.0f64, 3.0..400.0f64],
        (width, height) in (1..2000u32, 1..2000u32),
        frames in 1..300u32,
        turn in prop_oneof![Just(0.0), -2000.0..2000.0f64],
        (rotation, flip) in (-180.0..180.0f64, any::<bool>()),
    ) -> Dive {
        let zoom = format!("{}e{}", 10f64.powf(decades - decades.floor()), decades.floor());
        let view = View { rotation, flip, ..View::new(&re.to_string(), &im.to_string(), &zoom).unwrap() };
        Dive::new(Frame { view, size: Size { width, height } }, frames, 30.0, turn)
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
    fn every_frame_lies_on_its_keyframe_where_the_lattices_put_it(
        dive in dives(),
        samples in 1..=16u32,
    ) {
        let keyframes = Keyframes::new(dive.clone(), samples);
        let Size { width, height } = dive.end().size;
        for index in 0..dive.frames() {
            let (number, layers) = (keyframes.before(index), keyframes.layers(index));
            let used = if keyframes.share(index) > 0.0 { 2 } else { 1 };
            for corner in [[0, 0], [width - 1, 0], [0, height - 1], [width - 1, height - 1]] {
                prop_assert_eq!(layers[0].cover(layers[0].place(corner[0], corner[1])), 1.0);
                for (layer, number) in layers[..used].iter().zip(number..) {
                    let [x, y] = layer.place(corner[0], corner[1]).map(f64::from);
                    let truth = true_place(&dive.frame(index), corner, &keyframes.grid_frame(number));
                    prop_assert!((Complex::new(x, y) - truth).norm() < 0.01, "{x} {y}, {truth:?}");
                    prop_assert!(layer.radius < 9.0);
                }
            }
        }
    }
}
