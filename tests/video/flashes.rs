//! Videos do not flash.

use crate::{frames_of, hadal, place, renderer, stats, succeed, video};
use hadal::unsupported::colour::Colouring;
use hadal::unsupported::control::Control;
use hadal::unsupported::export::video::Flashes;
use hadal::unsupported::render::Hardware;

fn flashes_of(lumas: impl IntoIterator<Item = f64>, fps: f64) -> Flashes {
    let mut flashes = Flashes::default();
    (0..).zip(lumas).for_each(|(frame, luma)| _ = flashes.add(frame, luma, fps));
    flashes
}

#[test]
fn only_opposite_swings_of_over_a_tenth_are_counted() {
    let wave = |hertz: f64, swing: f64| {
        let luma = |at: i32| {
            128.0 + swing / 2.0 * (f64::from(at) * hertz * std::f64::consts::TAU / 60.0).cos()
        };
        flashes_of((0..300).map(luma), 60.0).most_swings
    };
    assert_eq!([wave(1.0, 100.0), wave(3.0, 30.0), wave(10.0, 25.0)], [2, 6, 0]);
    let fade = flashes_of((0..50).map(|at| 5.0 * f64::from(at)), 60.0);
    assert_eq!((fade.most_swings, fade.largest_step), (1, 5.0));
}

#[test]
fn the_usual_dive_to_the_crab_does_not_flash() {
    let mut request = video(place("crab"), "48x28", 1);
    (request.seconds, request.samples) = (None, 1);
    request.location.colouring = Some(Colouring::classic());
    let dive = renderer(&request, &Hardware::default());
    let luma = |bytes: &Vec<u8>| {
        let weighted = bytes.iter().zip([0.2126, 0.7152, 0.0722].iter().cycle());
        3.0 * weighted.map(|(&it, weight)| f64::from(it) * weight).sum::<f64>() / bytes.len() as f64
    };
    let frames = frames_of(&dive, 0..dive.dive().frames(), &Control::default());
    let found = flashes_of(frames.iter().map(|frame| luma(&frame.bytes)), request.fps);
    assert!(found.largest_step <= 6.0 && found.most_swings <= 3, "{found:?}");
    let measured = flashes_of(frames.iter().map(|frame| frame.measurements.luma), request.fps);
    assert!((measured.largest_step - found.largest_step).abs() < 1e-3);
}

#[test]
fn a_video_that_is_made_to_flash_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let words = "video whole-set -o a.mp4 --size 32x18 --seconds 1 --fps 24 --look classic --force";
    let said = hadal(folder.path(), &format!("{words} --cycle 5")).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("photosensitive"), "{said:?}");
    succeed(&mut hadal(folder.path(), &format!("{words} --stats stats.json")));
    assert_eq!(stats(folder.path())["most_luma_swings"], 0);
}
