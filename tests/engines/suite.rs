//! One set of checks, which every engine must pass on every device that it runs on.

use crate::common::oracle::{Score, assert_accurate, truths};
use crate::scene::{DENDRITE, SCENES, Scene, VALLEY, counts, sample, sites};
use crate::subject::Subject;
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Detail, EngineKind, MAX_ITERATIONS, Sample, Status, Tile};
use hadal::unsupported::error::Error;
use hadal::unsupported::render::{Job, Renderer};
use hadal::unsupported::view::{Grid, Jitter, Points, Polar, Rect, SUBPIXELS};
use std::time::Duration;

macro_rules! suite {
    ($name:ident: $subject:expr $(, $extra:ident)*) => {
        mod $name {
            use super::*;
            suite!(@each $subject,
                counts_and_details_match_rug,
                counts_match_rug_without_detail,
                tiles_change_no_sample,
                odd_sizes_match_rug,
                a_posters_far_corner_matches_rug,
                jittered_points_match_rug,
                points_on_circles_match_rug,
                a_frame_beside_the_planned_one_matches_rug,
                the_limit_is_the_last_step_that_counts,
                a_limit_beyond_32_bits_is_not_cut_short,
                an_endless_tile_can_be_cancelled,
                threads_may_share_it,
                a_stored_plan_gives_the_same_samples
                $(, $extra)*
            );
        }
    };
    (@each $subject:expr, $($check:ident),*) => {
        $(#[test] fn $check() { super::$check($subject) })*
    };
}

suite!(single: Subject::gpu(EngineKind::Single));
suite!(double: Subject::gpu(EngineKind::Double), a_slow_escape_outlasts_any_loop_cap);
suite!(quad: Subject::gpu(EngineKind::Quad), a_slow_escape_outlasts_any_loop_cap);
suite!(mpfr: Subject::cpu(EngineKind::Mpfr), a_slow_escape_outlasts_any_loop_cap);
suite!(fixed_cpu: Subject::cpu(EngineKind::Fixed), a_slow_escape_outlasts_any_loop_cap);
suite!(fixed_gpu: Subject::gpu(EngineKind::Fixed), a_slow_escape_outlasts_any_loop_cap);
suite!(perturbation_cpu: Subject::cpu(EngineKind::Perturbation), a_slow_escape_outlasts_any_loop_cap);
suite!(perturbation_gpu: Subject::gpu(EngineKind::Perturbation), a_slow_escape_outlasts_any_loop_cap);
suite!(
    perturbation_gpu_f64: Subject::gpu(EngineKind::Perturbation).with_f64(),
    a_slow_escape_outlasts_any_loop_cap
);

/// The deepest of the valley's scenes that the subject resolves.
fn valley(subject: Subject) -> &'static Scene {
    let in_valley = |scene: &&Scene| scene.frame.view.centre.re.as_str() == VALLEY[0];
    SCENES.iter().filter(in_valley).rfind(|scene| subject.suits(scene)).unwrap()
}

fn scene_like(scene: &Scene, limit: u64) -> Scene {
    let view = &scene.frame.view;
    Scene::new(VALLEY, view.zoom.as_str(), limit).turned(view.rotation, view.flip)
}

fn results(tile: Tile) -> Vec<(Sample, Detail)> {
    assert_eq!(tile.details.len(), tile.samples.len());
    tile.samples.into_iter().zip(tile.details).collect()
}

#[track_caller]
fn assert_points_match(scene: &Scene, renderer: &Renderer, points: &Points) {
    let truths = truths(&scene.frame, &sites(points), scene.limit);
    assert_accurate(&scene.to_string(), counts(&sample(renderer, points)), &truths);
}

fn counts_and_details_match_rug(subject: Subject) {
    for scene in SCENES.iter().filter(|scene| subject.suits(scene)) {
        let tile = scene.sample(&subject.renderer_with_detail(scene));
        scene.assert_matches(&tile);
        for ((sample, detail), truth) in results(tile).into_iter().zip(scene.truths()) {
            if !sample.is(Status::Escaped) {
                assert_eq!((sample.count, detail), (0, Detail::default()), "{scene}");
            } else if truth.distance() > 1.0 {
                let [across, up] =
                    [0, 1].map(|at| f64::from(detail.distance[at]) - truth.vector[at]);
                // Moving by a hundredth of a pixel changes the vector by a few hundredths.
                let allowed = 0.05 + 0.002 * truth.distance();
                assert!(across.hypot(up) < allowed, "{scene}: {detail:?} is not {truth:?}");
                let turn = (f64::from(detail.angle) - truth.angle + 0.5).rem_euclid(1.0) - 0.5;
                assert!(
                    turn.abs() < 0.002 + 0.02 / truth.distance(),
                    "{scene}: {detail:?}, {truth:?}"
                );
            }
        }
    }
}

fn counts_match_rug_without_detail(subject: Subject) {
    let scene = valley(subject);
    let tile = scene.sample(&subject.renderer(scene));
    scene.assert_matches(&tile);
    assert!(tile.details.is_empty());
}

fn tiles_change_no_sample(subject: Subject) {
    let scene = valley(subject);
    let renderer = subject.renderer_with_detail(scene);
    let points = scene.points(&renderer);
    let whole = results(sample(&renderer, &points));
    for most in [7, 70] {
        let parts = points.split(most);
        let joined: Vec<_> =
            parts.iter().flat_map(|part| results(sample(&renderer, part))).collect();
        assert_eq!(joined, whole, "in tiles of {most}");
    }
    let listed = |sites| results(sample(&renderer, &Points::list(points.lattice, sites)));
    let backwards = listed(sites(&points).into_iter().rev().collect());
    assert!(backwards.iter().rev().eq(&whole));
    assert_eq!(listed(vec![points.site(40)]), [whole[40]]);
    assert_eq!(listed(Vec::new()), []);
}

fn odd_sizes_match_rug(subject: Subject) {
    static SIZED: std::sync::LazyLock<[Scene; 4]> = std::sync::LazyLock::new(|| {
        [(1, 1), (257, 129), (1001, 3), (2, 77)]
            .map(|(width, height)| Scene::new(["0.4", "0.7"], "3", 20).sized(width, height))
    });
    for scene in &*SIZED {
        let score = Score::new(counts(&scene.sample(&subject.renderer(scene))), scene.truths());
        assert!(score.checked > 0 && score.off == 0, "{}: {score:?}", scene.frame.size);
    }
}

fn a_posters_far_corner_matches_rug(subject: Subject) {
    let poster =
        |zoom| Scene::new(DENDRITE, zoom, 200).turned(10.0, false).sized(1_000_000, 12_000);
    let scene = ["1e17", "1e7", "8"].map(poster).into_iter().find(|scene| subject.suits(scene));
    let scene = scene.unwrap();
    let renderer = subject.renderer(&scene);
    let corner = Rect { x: 999_991, y: 11_989, width: 9, height: 11 };
    let points = Points::grid(renderer.lattice(&scene.frame), scene.frame.grid(corner));
    assert_points_match(&scene, &renderer, &points);
}

fn jittered_points_match_rug(subject: Subject) {
    let scene = valley(subject);
    let renderer = subject.renderer(scene);
    let grid = scene.frame.sparse_grid(scene.frame.size.rect(), 131);
    let jitter = Some(Jitter { seed: 0xfeed_beef, sample: 5 });
    let points = Points::grid(renderer.lattice(&scene.frame), Grid { jitter, ..grid });
    assert_points_match(scene, &renderer, &points);
    let listed = Points::list(points.lattice, sites(&points));
    assert_eq!(sample(&renderer, &points).samples, sample(&renderer, &listed).samples);
}

fn points_on_circles_match_rug(subject: Subject) {
    let scene = valley(subject);
    let renderer = subject.renderer(scene);
    let direction = |step: i32| {
        let (sin, cos) = f64::from(step).to_radians().sin_cos();
        [cos, sin].map(|it| (it * f64::from(Polar::ONE)) as i32)
    };
    let directions = (0..360).step_by(30).map(direction).collect();
    let radii = (0..9).map(|row| 270_001 >> row).collect();
    let points = Points::polar(renderer.lattice(&scene.frame), Polar { directions, radii });
    assert_points_match(scene, &renderer, &points);
    let listed = sample(&renderer, &Points::list(points.lattice, sites(&points))).samples;
    for most in [points.len(), 50, 7] {
        let parts = points.split(most).into_iter();
        assert_eq!(Vec::from_iter(parts.flat_map(|it| sample(&renderer, &it).samples)), listed);
    }
}

fn a_frame_beside_the_planned_one_matches_rug(subject: Subject) {
    let planned = valley(subject);
    let mut beside = scene_like(planned, planned.limit).every(200);
    beside.frame.view = planned.frame.view.moved(planned.frame.view.offset(1.3, -0.6));
    let renderer = subject.renderer(planned);
    assert!(renderer.serves(&beside.frame));
    beside.assert_matches(&beside.sample(&renderer));
}

fn the_limit_is_the_last_step_that_counts(subject: Subject) {
    let scene = valley(subject);
    let steps = |scene: &Scene| -> Vec<u64> {
        scene.sample(&subject.renderer(scene)).samples.iter().map(|sample| sample.count).collect()
    };
    let unlimited = steps(scene);
    let steady = |index: &usize| scene.truths()[*index].distance() > 1.0;
    let steady: Vec<usize> = (0..unlimited.len()).filter(steady).collect();
    let count = unlimited[steady[steady.len() / 2]];
    for limit in [1, count - 1, count] {
        let limited = steps(&scene_like(scene, limit));
        for &index in &steady {
            let expected = if unlimited[index] <= limit { unlimited[index] } else { 0 };
            assert_eq!(limited[index], expected, "point {index} under a limit of {limit}");
        }
    }
}

fn a_limit_beyond_32_bits_is_not_cut_short(subject: Subject) {
    let scene = Scene::new(["0.5", "0.7"], "50", (1 << 32) + 1);
    let tile = scene.sample(&subject.renderer(&scene));
    assert!(counts(&tile).all(|count| count.is_finite() && count > 2.0));
    scene.assert_matches(&tile);
}

/// The orbits of −2 and i are exact in any arithmetic, and neither escape nor are attracted.
fn an_endless_tile_can_be_cancelled(subject: Subject) {
    let scene = Scene::new(["0", "0"], "1", MAX_ITERATIONS).sized(4, 4);
    let renderer = subject.renderer(&scene);
    let list = |sites: &[[i32; 2]]| Points::list(renderer.lattice(&scene.frame), sites.to_vec());
    let control = Control::default();
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(50));
            control.cancel();
        });
        renderer.sample(&list(&[[-2 * SUBPIXELS, 0], [0, SUBPIXELS]]), &control)
    });
    assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
    // 0, 1, 2, 5, 26, 677: nothing of the cancelled tile is left behind.
    assert_eq!(sample(&renderer, &list(&[[SUBPIXELS, 0]])).samples[0].count, 5);
}

fn threads_may_share_it(subject: Subject) {
    let scene = valley(subject);
    let renderer = subject.renderer(scene);
    let parts = scene.points(&renderer).split(60);
    let side_by_side: Vec<Sample> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            parts.iter().map(|part| scope.spawn(|| sample(&renderer, part))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap().samples).collect()
    });
    assert_eq!(side_by_side, scene.sample(&renderer).samples);
}

fn a_stored_plan_gives_the_same_samples(subject: Subject) {
    let scene = valley(subject);
    let first = subject.renderer(scene);
    let plan = serde_json::from_str(&serde_json::to_string(first.plan()).unwrap()).unwrap();
    let again = Renderer::from_plan(
        plan,
        &Job::new(&subject.hardware(), subject.choices()),
        &Control::default(),
    )
    .unwrap();
    assert_eq!(scene.sample(&again).samples, scene.sample(&first).samples);
}

/// Mesa's software drivers end a loop after 65,535 turns. At ¼ + ε the count is about π/√ε.
fn a_slow_escape_outlasts_any_loop_cap(subject: Subject) {
    let scene = Scene::new(["0.2500000001", "0"], "1e12", 400_000).sized(1, 1);
    let count = scene.sample(&subject.renderer(&scene)).samples[0].count;
    assert!(count.abs_diff(314_159) < 100, "{count}");
}
