//! Timelines, and the flags that direct a video.

use crate::common::mean_difference;
use crate::{assert_fails, hadal, names_in, place, renderer, succeed, video};
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::export::video::{FrameRenderer, Pace, Timeline, Waypoint, Zoom};
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::render::Hardware;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fs;
use std::path::Path;
use tempfile::tempdir;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/timeline-v1.toml");

fn read(path: &Path) -> Timeline {
    Timeline::read(path, &place("seahorses").view, &Colouring::look).unwrap()
}

/// The location and the pixels of each frame.
fn film(flags: &str) -> Vec<(Location, Vec<u8>)> {
    let folder = tempdir().unwrap();
    succeed(&mut hadal(folder.path(), &format!("video seahorses -o a.png --size 48x27 {flags}")));
    let frame = |name: String| {
        let path = folder.path().join(name);
        (
            read_location(&path, None).unwrap().location,
            image::open(&path).unwrap().into_rgb8().into_raw(),
        )
    };
    names_in(folder.path()).into_iter().map(frame).collect()
}

fn decades(location: &Location) -> f64 {
    location.view.zoom.to_float_exp().log10()
}

#[test]
fn a_timeline_holds_turns_fades_and_zooms_back_out() {
    let frames = film(&format!("--fps 4 --timeline {FIXTURE}"));
    assert_eq!(frames.len(), 24);
    for (index, zoom) in [(0, 2.0), (8, 6.0), (10, 6.0), (16, 6.0), (23, 4.0)] {
        assert!((decades(&frames[index].0) - zoom).abs() < 1e-9, "frame {index}");
    }
    assert_eq!([0, 8, 23].map(|index| frames[index].0.view.rotation), [0.0, 0.0, 90.0]);
    // The camera rests from 2 s to 4 s, while one look fades into the other.
    let [from, between, to] = [8, 12, 16].map(|index| &frames[index].1);
    // Halfway, most pixels have one look or the other, and few a grey mixture.
    let is_near = |one: &[u8], other: &[u8]| mean_difference(one, other) < 8.0;
    let share_like = |look: &[u8]| {
        let pixels = between.chunks(3).zip(look.chunks(3));
        pixels.filter(|(one, other)| is_near(one, other)).count() as f64 / (48.0 * 27.0)
    };
    let shares = [share_like(from), share_like(to)];
    assert!(mean_difference(from, to) > 20.0 && shares.iter().all(|it| *it > 0.25), "{shares:?}");
    let colouring = |index: usize| frames[index].0.colouring.clone().unwrap();
    assert_eq!(colouring(16), Colouring { offset: 0.25, ..Colouring::look("gilt").unwrap() });
}

#[test]
fn from_hold_and_cycle_leave_the_last_frame_the_location() {
    let job = "--fps 4 --from 1e4 --hold 1 --look classic";
    let (plain, cycled) = (film(job), film(&format!("{job} --cycle 0.5")));
    let own = Location { colouring: Some(Colouring::classic()), ..place("seahorses") };
    // Under seven doublings take six seconds.
    assert_eq!(plain.len(), 28);
    assert!((decades(&plain[0].0) - 4.0).abs() < 1e-9 && plain[0].0.view.centre == own.view.centre);
    assert!(plain[22].0.view != own.view && plain[23..].iter().all(|it| *it == plain[27]));
    assert_eq!((&plain[27].0.view, &plain[27].0.colouring), (&own.view, &own.colouring));
    assert_eq!(cycled[27], plain[27]);
    assert_eq!(cycled[25].0.colouring.as_ref().unwrap().offset, -0.25);
    assert!(mean_difference(&cycled[25].1, &cycled[27].1) > 20.0);
}

#[test]
fn the_usual_pace_dwells_where_the_picture_is_rich() {
    let mut request = video(place("crab"), "64x36", 2400);
    request.fps = 10.0;
    let paced = renderer(&request, &Hardware::default());
    let (dive, landmarks) = (paced.dive(), &paced.plan.landmarks);
    let moments = (21..378).map(|at| {
        let (depth, next) = (dive.pose(at).depth, dive.pose(at + 1).depth);
        (landmarks.detail[(depth - landmarks.first_depth).round() as usize], next - depth)
    });
    let mut moments = Vec::from_iter(moments);
    assert!(moments.windows(2).all(|it| (it[1].1 / it[0].1 - 1.0).abs() < 0.25));
    moments.sort_by(|a, b| a.0.total_cmp(&b.0));
    let speed = |some: &[(f64, f64)]| some.iter().map(|it| it.1).sum::<f64>();
    let [empty, rich] = [&moments[..40], &moments[317..]].map(speed);
    assert!(empty > 1.3 * rich, "{empty} against {rich}");

    request.direction.pace = Pace::Even;
    let even = FrameRenderer::draft(
        &request,
        Some(&paced),
        &paced.sampler.deepest.job,
        &Default::default(),
    )
    .unwrap();
    assert_eq!(even.dive().pose(150), request.dive().pose(150));
}

#[test]
fn a_timeline_reads_the_same_as_people_save_it() {
    let (folder, clean) = (tempdir().unwrap(), read(FIXTURE.as_ref()));
    let text = fs::read_to_string(FIXTURE).unwrap();
    let typed = text.replace("\"1e4\"", "10_000.0").replace("time = 6", " Time = \"0:06\" ");
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [typed.into_bytes(), windows.into(), wide] {
        fs::write(folder.path().join("a.toml"), bytes).unwrap();
        let mut found = read(&folder.path().join("a.toml"));
        let zoom = std::mem::replace(&mut found.waypoints[3].zoom, clean.waypoints[3].zoom.clone());
        assert!(matches!(zoom, Some(Zoom::At(zoom)) if zoom.to_float_exp().to_f64() == 1e4));
        assert_eq!(found, clean);
    }
}

#[test]
fn a_bad_timeline_gets_its_line_and_the_cause() {
    let folder = tempdir().unwrap();
    for (rest, cause) in [
        ("time = 2\nzoom = ", "line 5: "),
        ("time = 1", "line 4: the times must rise"),
        ("zoom = 5", "line 3: this waypoint has no time"),
        ("time = nan", "line 4: time: "),
        ("time = 2\nzoom = 1e400", "line 5: zoom: 1e400 is deeper than the location"),
        ("time = 2\nzoom = -3", "line 5: zoom: zoom must be greater than 0"),
        ("time = 2\nlook = 'plaid'", "line 5: look: there is no look"),
        ("time = 2\n\nspin = 3", "line 6: spin: a waypoint has time, zoom"),
        ("time = 2\n[scene]", "line 5: expected [[waypoint]]"),
    ] {
        let text = format!("[[waypoint]]\ntime = 1\n[[waypoint]]\n{rest}\n");
        fs::write(folder.path().join("a.toml"), text).unwrap();
        let mut video = hadal(folder.path(), "video seahorses -o a.png --timeline a.toml");
        assert_fails(&mut video, 2, &format!("a.toml: {cause}"));
    }
    assert_eq!(names_in(folder.path()), ["a.toml"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn curves_pass_through_their_waypoints_smoothly_and_never_overshoot(
        legs in prop::collection::vec((1..20u32, prop_oneof![Just(0.0), -400.0..400.0f64]), 1..8),
    ) {
        let (mut request, mut frame) = (video(place("seahorses"), "16x9", 200), 0);
        let mut stops = vec![(0.0, 0.0)];
        for (frames, rotation) in legs {
            frame += frames;
            stops.push((frame.into(), rotation));
            let (time, rotation) = (f64::from(frame) / request.fps, Some(rotation));
            request.direction.timeline.waypoints.push(Waypoint { time, rotation, ..Waypoint::default() });
        }
        let dive = request.dive();
        let at = |frame: f64| dive.pose(frame).rotation;
        for pair in stops.windows(2) {
            let [(begins, from), (ends, to)] = [pair[0], pair[1]];
            let way = Vec::from_iter((0..=40).map(|step| at(begins + (ends - begins) * f64::from(step) / 40.0)));
            prop_assert!((way[0] - from).abs() < 1e-9 && (way[40] - to).abs() < 1e-9);
            prop_assert!(way.windows(2).all(|it| (it[1] - it[0]) * (to - from).signum() > -1e-9));
            // Holding it between its ends must not flatten it.
            prop_assert!(from == to || way[1..40].iter().all(|it| *it != from && *it != to));
            let bend = at(ends + 1e-5) - 2.0 * at(ends) + at(ends - 1e-5);
            prop_assert!(bend.abs() < 1e-6, "a corner at {ends}");
        }
    }
}
