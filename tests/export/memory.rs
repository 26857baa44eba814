//! A picture in memory is the picture in a file.

use crate::pictures::DENDRITE;
use crate::studio::Studio;
use hadal::unsupported::control::Control;
use hadal::unsupported::export::{Channels, Still, write_png};
use hadal::unsupported::formats::Samples;
use hadal::unsupported::formats::{Location, parse_location, read_location};
use hadal::unsupported::render::{DeviceChoice, Hardware};
use hadal::unsupported::view::{Rect, Size, View};

fn still(location: Location, size: Size) -> Still {
    let mut still = Still::in_memory(location, size);
    still.choices.device = DeviceChoice::Cpu;
    still
}

#[test]
fn pixels_and_counts_are_those_of_the_files_and_reopen() {
    const FRAME: &str = "in.toml --size 96x54 --samples 3 --crop 7,5,61,40 --device cpu";
    let text = format!("{DENDRITE}rotation = 30");
    let studio = Studio::with("in.toml", &text);
    let location = parse_location(text.as_bytes(), None).unwrap().location;
    let crop = Some(Rect { x: 7, y: 5, width: 61, height: 40 });
    let request = Still {
        samples: Samples::Fixed(3),
        crop,
        ..still(location, Size { width: 96, height: 54 })
    };
    let channels = Channels { colour: true, counts: true, distances: false };
    let image = request.render(channels, &Hardware::default(), &Control::default()).unwrap();

    assert!(image.rgb == *studio.render(FRAME));
    studio.run(&format!("render {FRAME} -o a.npy"), 0);
    assert!(image.counts == studio.counts("a.npy") && image.distances.is_empty());

    write_png(&studio.path("b.png"), image.size, &image.rgb, &image.location, false).unwrap();
    assert!(studio.picture("b.png") == studio.picture("a.png"));
    let reopened = |name| read_location(&studio.path(name), None).unwrap().location;
    assert_eq!(reopened("b.png"), reopened("a.png"));
}

#[test]
fn distances_are_in_pixels() {
    // The tip of the set is at −2, in the middle of this one row.
    let view = View::new("-2", "0", "1e6").unwrap();
    let request = still(view.into(), Size { width: 41, height: 1 });
    let channels = Channels { distances: true, ..Channels::default() };
    let image = request.render(channels, &Hardware::default(), &Control::default()).unwrap();
    // Near the tip the potential grows as the root of the distance, so the estimate is twice that.
    for (column, estimate) in image.distances[..20].iter().enumerate() {
        assert!((estimate / (20 - column) as f32 - 2.0).abs() < 0.05, "{column}: {estimate}");
    }
    assert!(image.rgb.is_empty() && image.counts.is_empty());
}

#[test]
fn a_still_without_checkpoints_needs_no_folder() {
    let studio = Studio::with("a.png.parts", "not a folder");
    let request = Still {
        output: studio.path("a.png"),
        checkpoints: false,
        ..still(View::home().into(), Size { width: 16, height: 9 })
    };
    request.export(&Hardware::default(), &Control::default()).unwrap();
    assert_eq!(studio.names_in("."), ["a.png", "a.png.parts"]);
    assert_eq!(studio.picture("a.png").width(), 16);
}
