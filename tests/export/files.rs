//! Other programs accept the files, and find in them what the manual says.

use crate::pictures::DENDRITE;
use crate::studio::{Studio, assert_says};
use exr::prelude::{FlatSamples, read_first_flat_layer_from_file};
use hadal::unsupported::colour::srgb;
use hadal::unsupported::formats::{Location, parse_location};
use std::io::Cursor;

const LOCATION: &str = include_str!("../fixtures/location-v1.toml");

fn text_chunk(png: &[u8], keyword: &str) -> Option<String> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    reader.finish().unwrap();
    let chunks = &reader.info().uncompressed_latin1_text;
    chunks.iter().find(|chunk| chunk.keyword == keyword).map(|chunk| chunk.text.clone())
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Debian's tools")]
fn pngcheck_accepts_the_pictures() {
    let studio = Studio::with("in.toml", DENDRITE);
    for (arguments, kind) in [
        ("--size 1x1 --iterations 100", "1x1, 24-bit RGB"),
        ("--size 70000x3", "70000x3, 24-bit RGB"),
        ("--size 400x400 --bit-depth 16 --verify", "400x400, 48-bit RGB"),
    ] {
        studio.render(&format!("in.toml {arguments}"));
        assert_says(&studio.tool("pngcheck", &["a.png"]), kind);
    }
}

#[test]
fn a_picture_carries_its_location_for_us_and_for_kalles_fraktaler() {
    let studio = Studio::with("in.toml", LOCATION);
    studio.render("in.toml --size 16x9");
    let expected = parse_location(LOCATION.as_bytes(), None).unwrap().location;
    for png in [&studio.bytes("a.png")[..], include_bytes!("../fixtures/picture-v1.png")] {
        assert_eq!(
            Location { picture: None, ..parse_location(png, None).unwrap().location },
            expected
        );
        let theirs = parse_location(text_chunk(png, "Comment").unwrap().as_bytes(), None).unwrap();
        assert_eq!((theirs.format, &theirs.location.view), ("Kalles Fraktaler", &expected.view));
    }
}

#[test]
fn a_verdict_is_printed_and_recorded_only_on_request() {
    let studio = Studio::with("in.toml", DENDRITE);
    let plain = studio.render("in.toml --size 64x36 --samples 2");
    assert_eq!(text_chunk(&studio.bytes("a.png"), "Hadal verdict"), None);
    for (name, size, code, outcome) in
        [("b.png", "64x36", 0, "passed"), ("c.png", "2x2", 1, "inconclusive")]
    {
        let said = studio
            .run(&format!("render in.toml --size {size} --samples 2 --verify -o {name}"), code);
        let recorded = text_chunk(&studio.bytes(name), "Hadal verdict").unwrap();
        assert!(said.starts_with(&recorded) && recorded.starts_with(outcome), "{said}");
    }
    assert!(studio.picture("b.png").into_rgb8() == plain);
    assert_says(
        &studio.run("render in.toml --size 64x36 --verify --shard 1/2 -o d.npy", 0),
        "passed",
    );
}

#[test]
fn an_assembled_picture_has_the_verdict_of_its_shards() {
    let studio = Studio::with("in.toml", DENDRITE);
    for (name, size, code, outcome) in
        [("a.png", "32x18", 0, "passed"), ("b.png", "2x2", 1, "inconclusive")]
    {
        for shard in 1..=2 {
            studio.run(
                &format!("render in.toml --size {size} --verify -o {name} --shard {shard}/2"),
                code,
            );
        }
        let said = studio.run(&format!("assemble {name} --stats stats.json"), code);
        let recorded = text_chunk(&studio.bytes(name), "Hadal verdict").unwrap();
        assert!(said.starts_with(&recorded) && recorded.starts_with(outcome), "{said}");
        assert_eq!(studio.stats()["verdict"], outcome);
    }

    studio.run("render in.toml --size 32x18 -o c.png --shard 1/2", 0);
    studio.run("render in.toml --size 32x18 -o c.png --shard 2/2 --verify", 0);
    let verdict = studio.bytes("c.png.parts/2.verdict");
    std::fs::write(studio.path("c.png.parts/2.verdict"), "spoilt").unwrap();
    assert_says(&studio.run("assemble c.png", 2), "not verified yet: shard 2/2");
    std::fs::write(studio.path("c.png.parts/2.verdict"), verdict).unwrap();
    assert_says(&studio.run("assemble c.png", 0), "only 1 of 2 shards were verified");
    assert_eq!(text_chunk(&studio.bytes("c.png"), "Hadal verdict"), None);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Debian's tools")]
fn numpy_loads_the_counts() {
    let studio = Studio::new();
    studio.run("render whole-set --size 257x129 -o a.npy", 0);
    let script =
        "import numpy; a = numpy.load('a.npy'); print(a.shape, a.dtype, a[64, 140], a[3, 5])";
    let corner = studio.counts("a.npy")[3 * 257 + 5];
    // The system's Python, for which its package manager installs NumPy.
    let said = studio.tool("/usr/bin/python3", &["-c", script]);
    assert_eq!(said.trim(), format!("(129, 257) float64 inf {corner}"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Debian's tools")]
fn an_exr_holds_linear_colour_and_the_raw_channels() {
    const WIDTH: usize = 96;
    let studio = Studio::new();
    let frame = "whole-set --size 96x64 --iterations 100";
    studio.run(&format!("render {frame} -o a.exr"), 0);
    studio.run(&format!("render {frame} -o a.npy"), 0);
    studio.render(&format!("{frame} --bit-depth 16"));
    let header = studio.tool("exrheader", &["a.exr"]);
    for part in
        ["Iterations (type int): 100", "IterationsBias (type int): 1024", "KallesFraktaler2+"]
    {
        assert_says(&header, part);
    }

    // OpenEXR's own tool must decode every pixel to write them again.
    studio.tool("exrmaketiled", &["a.exr", "tiled.exr"]);
    let layer = read_first_flat_layer_from_file(studio.path("tiled.exr")).unwrap().layer_data;
    let channel = |name: &str| {
        let found = layer.channel_data.list.iter().find(|channel| channel.name == *name);
        match &found.unwrap().sample_data {
            FlatSamples::U32(words) => words.iter().copied().map(f64::from).collect::<Vec<_>>(),
            floats => floats.values_as_f32().map(f64::from).collect(),
        }
    };
    let [red, whole, fraction, across, up, angle] =
        ["R", "N", "NF", "DEX", "DEY", "T"].map(channel);
    let (counts, picture) = (studio.counts("a.npy"), studio.picture("a.png").into_rgb16());
    for (at, (count, pixel)) in counts.iter().zip(picture.pixels()).enumerate() {
        assert_eq!(srgb::to_16_bits(red[at] as f32), pixel[0]);
        assert!((0.0..=1.0).contains(&fraction[at]) && (0.0..=1.0).contains(&angle[at]));
        let is_unescaped = whole[at] == f64::from(u32::MAX);
        let smooth = if is_unescaped { f64::INFINITY } else { whole[at] + fraction[at] - 1024.0 };
        assert!(smooth == *count || (smooth - count).abs() < 1e-6);
    }
    // Distances point away from the set, and their second part upward, as Kalles Fraktaler's do.
    let [top_left, bottom_right] =
        [0, WIDTH * 64 - 1].map(|at| [across[at], up[at]].map(f64::signum));
    assert_eq!((top_left, bottom_right), ([-1.0, 1.0], [1.0, -1.0]));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Debian's tools")]
fn an_exr_splits_counts_that_may_overflow() {
    let studio = Studio::with("in.toml", DENDRITE);
    studio
        .run("render in.toml --size 4x4 --iterations 5e9 --engine mpfr --palette ink -o a.exr", 0);
    let header = studio.tool("exrheader", &["a.exr"]);
    for part in ["N0, 32-bit unsigned", "N1, 32-bit unsigned", "(type string): \"5000000000\""] {
        assert_says(&header, part);
    }
}

#[test]
fn stats_name_what_ran_and_stderr_stays_quiet() {
    let studio = Studio::with("in.toml", DENDRITE);
    assert_eq!(studio.run("render in.toml --size 64x36 -o a.npy --stats stats.json", 0), "");
    let stats = studio.stats();
    assert!(stats["engine"] == "perturbation" && stats["device"] == "cpu");
    assert_eq!(stats.get("adapter"), Some(&serde_json::Value::Null));
    let total = stats["total_ms"].as_f64().unwrap();
    for key in ["startup_ms", "reference_ms", "pixels_ms", "output_ms"] {
        assert!((0.0..total).contains(&stats[key].as_f64().unwrap()), "{stats}");
    }
    studio.render("whole-set --size 8x8 --iterations 50 --engine direct --device gpu");
    let stats = studio.stats();
    assert!(
        stats["engine"] == "single" && stats["device"] == "gpu" && stats["adapter"].is_string()
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Debian's tools")]
fn a_print_size_gives_the_pixels_and_the_picture_records_its_dpi() {
    let studio = Studio::with("in.toml", DENDRITE);
    for (arguments, size, dots) in [
        ("--size 8x6 --dpi 72", (8, 6), "(72 dpi)"),
        ("--print-size 0.5x0.1in", (150, 30), "(300 dpi)"),
        ("--print-size '10 × 5 MM' --dpi 254", (100, 50), "10000x10000 pixels/meter"),
    ] {
        assert_eq!(studio.render(&format!("in.toml {arguments}")).dimensions(), size);
        assert_says(&studio.tool("pngcheck", &["-v", "a.png"]), dots);
    }
    for (arguments, cause) in [("--dpi 0", "from 1 to"), ("--print-size 60x40", "cm, mm or in")] {
        assert_says(&studio.run(&format!("render in.toml {arguments} -o b.png"), 2), cause);
    }
}
