//! Whole frames against tables of pixels that were iterated directly in MPFR.
//!
//! Beside each `NAME.toml`, `NAME.truth.tsv` lists pixels of a 320×180 frame: x, y, the smooth
//! count, and the distance to the set in pixels.

use crate::oracle::{Score, Truth, truths};
use hadal::unsupported::control::Control;
use hadal::unsupported::export::{Channels, Still};
use hadal::unsupported::formats::read_location;
use hadal::unsupported::render::{Choices, Hardware};
use hadal::unsupported::view::{Frame, Size};
use hadal::{Device, Engine};
use std::path::{Path, PathBuf};

const SIZE: Size = Size { width: 320, height: 180 };
const LADDER: &str = "tests/fixtures/accuracy/ladder";
const AUTOMATIC: &str = "tests/fixtures/accuracy/automatic";

fn locations_in(folder: &str) -> Vec<PathBuf> {
    let files = Path::new(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut locations =
        Vec::from_iter(files.filter(|path| path.extension() == Some("toml".as_ref())));
    locations.sort();
    assert!(!locations.is_empty(), "{folder} has no locations");
    locations
}

/// Each row's pixel and its truth, for a frame that is `scale` times as large each way.
fn table(location: &Path, scale: u32) -> Vec<([u32; 2], Truth)> {
    let text = std::fs::read_to_string(location.with_extension("truth.tsv")).unwrap();
    let row = |line: &str| {
        let cells = Vec::from_iter(line.split('\t').map(|cell| cell.parse::<f64>().unwrap()));
        let pixel = [cells[0], cells[1]].map(|at| at as u32 * scale + scale / 2);
        (pixel, Truth { count: cells[2], vector: [cells[3] * f64::from(scale), 0.0], angle: 0.0 })
    };
    text.lines().skip(1).map(row).collect()
}

/// The `scale` is odd, so that the table's points are still the centres of pixels.
fn check(locations: &[PathBuf], scale: u32, choices: Choices) {
    let size = Size::new(SIZE.width * scale, SIZE.height * scale).unwrap();
    let hardware = Hardware::default();
    for path in locations {
        let still = Still {
            choices,
            ..Still::in_memory(read_location(path, None).unwrap().location, size)
        };
        let channels = Channels { counts: true, ..Channels::default() };
        let counts = still.render(channels, &hardware, &Control::default()).unwrap().counts;
        assert!(!counts.iter().any(|count| count.is_nan()), "{} has a NaN", path.display());
        let (pixels, truths): (Vec<_>, Vec<_>) = table(path, scale).into_iter().unzip();
        let found = pixels.iter().map(|[x, y]| counts[(y * size.width + x) as usize]);
        let score = Score::new(found, &truths);
        assert!(score.checked > 0 && score.holds(), "{}: {score:?}", path.display());
    }
}

fn on(device: Device) -> Choices {
    Choices { device, ..Choices::default() }
}

#[test]
fn the_ladder_is_right_on_the_cpu() {
    check(&locations_in(LADDER), 1, on(Device::Cpu));
}

#[test]
fn the_ladder_is_right_on_the_gpu() {
    check(&locations_in(LADDER), 1, on(Device::Gpu));
}

#[test]
fn the_ladder_is_right_on_the_gpu_without_f64() {
    check(&locations_in(LADDER), 1, Choices { no_f64: true, ..on(Device::Gpu) });
}

#[test]
fn each_rung_is_right_where_it_serves() {
    for (engine, zoom) in [(Engine::Single, "1e2"), (Engine::Double, "1e9"), (Engine::Quad, "1e14")]
    {
        let location = format!("{LADDER}/valley-{zoom}.toml");
        check(&[location.into()], 1, Choices { engine, ..on(Device::Gpu) });
    }
}

#[test]
fn the_automatic_limit_outlasts_cusps_and_necks() {
    check(&locations_in(AUTOMATIC), 1, on(Device::Cpu));
}

#[test]
fn it_does_so_in_a_frame_too_fine_to_jump_the_passage() {
    check(&[format!("{AUTOMATIC}/fine-neck.toml").into()], 7, on(Device::Cpu));
}

#[test]
fn the_tables_agree_with_direct_iteration() {
    for path in locations_in(LADDER) {
        let location = read_location(&path, None).unwrap().location;
        let frame = Frame { view: location.view, size: SIZE };
        let is_quick = |(_, truth): &(_, Truth)| truth.count < 100_000.0;
        let rows = Vec::from_iter(table(&path, 1).into_iter().filter(is_quick).take(4));
        let sites = Vec::from_iter(rows.iter().map(|([x, y], _)| frame.site(*x, *y)));
        for ((_, listed), truth) in rows.iter().zip(truths(&frame, &sites, 100_010)) {
            assert!((listed.count - truth.count).abs() < 1e-4, "{}: {truth:?}", path.display());
        }
    }
}
