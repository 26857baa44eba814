//! Looks and their library on the command line, and what the first release stored.

use crate::common::mean_difference;
use crate::studio::{Studio, assert_says};
use hadal::unsupported::colour::{Colouring, looks};
use hadal::unsupported::formats::{colours_to_toml, parse_palette};
use image::RgbImage;
use std::path::Path;

const SPIRAL: &str = "re = '-0.7453'\nim = '0.1127'\nzoom = '3e3'\niterations = 1000\n";
const KFP: &str = "Colors: 0,0,0,255,128,0,\r\nIterDiv: 0.1\r\nSlopes: 1\r\n";

/// Each block of `factor` pixels each way, averaged in linear light.
fn shrunk(picture: &RgbImage, factor: u32) -> Vec<u8> {
    let level = |x: u32, y: u32, channel: usize| {
        let pixels = (0..factor * factor)
            .map(|k| picture[(x * factor + k % factor, y * factor + k / factor)]);
        let sum: f64 = pixels.map(|pixel| f64::from(pixel[channel]).powf(2.2)).sum();
        (sum / f64::from(factor * factor)).powf(2.2f64.recip()).round() as u8
    };
    let (width, height) = (picture.width() / factor, picture.height() / factor);
    (0..width * height * 3)
        .map(|at| level(at / 3 % width, at / 3 / width, at as usize % 3))
        .collect()
}

#[test]
fn the_looks_differ_clearly_and_each_is_the_same_at_any_size() {
    let (studio, mut seen) = (Studio::with("in.toml", SPIRAL), Vec::<(&str, Vec<u8>)>::new());
    assert!(looks::names().count() >= 12);
    for (name, look) in looks::all() {
        let text = colours_to_toml(name, look);
        assert_eq!(&parse_palette(text.as_bytes()).unwrap().colouring, look);
        let [preview, poster] = ["48x32 --samples 64", "192x128 --samples 4"]
            .map(|size| studio.render(&format!("in.toml --look {name} --size {size}")));
        let (preview, poster) = (shrunk(&preview, 4), shrunk(&poster, 16));
        // The classic look draws its filaments in pixels.
        assert!(mean_difference(&preview, &poster) < 2.0 || name == "classic", "{name}");
        for (other, theirs) in &seen {
            assert!(mean_difference(&poster, theirs) > 10.0, "{name} is like {other}");
        }
        seen.push((name, poster));
    }
}

#[test]
fn pictures_of_the_first_release_keep_their_pixels() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/pictures-v1");
    let (studio, names) = (Studio::new(), crate::common::names_in(&folder));
    assert!(names.len() >= 10);
    for name in names {
        std::fs::copy(folder.join(&name), studio.path("old.png")).unwrap();
        let (old, new) =
            (studio.picture("old.png").into_rgb8(), studio.render("old.png --size 48x27"));
        let worst = old.iter().zip(new.iter()).map(|(old, new)| old.abs_diff(*new)).max();
        assert!(worst <= Some(1), "{name} is {worst:?} levels off");
        std::fs::rename(studio.path("a.png"), studio.path("new.png")).unwrap();
        assert_eq!(studio.render("new.png --size 48x27"), new, "{name}");
    }
}

#[test]
fn a_file_of_the_second_version_keeps_every_key() {
    let text = include_str!("../fixtures/location-v2.toml");
    let studio = Studio::with("in.toml", text);
    studio.run("convert in.toml -o out.toml", 0);
    let [mut before, mut after] =
        [text.into(), String::from_utf8(studio.bytes("out.toml")).unwrap()]
            .map(|text: String| text.parse::<toml::Table>().unwrap());
    // Its lock now says where it holds, which takes the third version.
    after["colouring"]["lock"].as_table_mut().unwrap().remove("holds").unwrap();
    before["version"] = 3.into();
    assert_eq!(before, after);
    let keys = before["colouring"].as_table().unwrap();
    let missing: Vec<_> = Colouring::KEYS.iter().filter(|key| !keys.contains_key(**key)).collect();
    assert_eq!(missing, [&"look", &"roll_off", &"transfer", &"palette"]);
    assert_eq!(studio.render("in.toml --size 16x9"), studio.render("out.toml --size 16x9"));
}

#[test]
fn a_bad_setting_names_its_layer_and_its_key() {
    for (keys, parts) in [
        ("layers = [{}, { opacity = 2 }]", ["layer 2", "opacity"]),
        ("layers = [{}, {}, { opactiy = 1 }]", ["layer 3", "opactiy"]),
        ("layers = [{ signal = 'stripe' }]", ["layer 1", "signal"]),
        ("layers = [{}, { density = 'high' }]", ["layer 2", "density"]),
        ("layers = [{}, { density = nan }]", ["layer 2", "density"]),
        ("layers = [{}, { palette = 'nope' }]", ["layer 2", "palette"]),
        ("layers = [{}, { mask.signal = 'period' }]", ["layer 2: mask", "signal"]),
        ("layers = [{ signal = 'angle', transfer = 'histogram' }]", ["layer 1", "transfer"]),
        (
            "layers = [{ signal = 'waves', waves = [{ period = 0 }] }]",
            ["layer 1: wave 1", "period"],
        ),
        ("layers = [{}, {}, {}, {}, {}, {}, {}, {}, {}]", ["1 to 8", "layers"]),
        ("layers = []", ["1 to 8", "layers"]),
        ("light.elevation = 0", ["light", "elevation"]),
        ("orbit.iterations = 5000", ["orbit", "iterations"]),
        ("look = 'nope'", ["no look", "classic"]),
    ] {
        let studio = Studio::with(
            "in.toml",
            &format!("re = '0'\nim = '0'\nzoom = '1'\n[colouring]\n{keys}"),
        );
        let said = studio.run("render in.toml -o a.png", 2);
        parts.iter().for_each(|part| assert_says(&said, part));
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn the_library_keeps_looks_and_palettes_by_name() {
    let studio = Studio::with("Deep blue.kfp", KFP);
    let ugr =
        "Reds {\ngradient:\n index=0 color=255\n}\nember {\ngradient:\n index=0 color=65280\n}\n";
    for (name, text) in
        [("bands.MAP", "0 0 0\n9 9 9\n"), ("two.ugr", ugr), ("broken.kfp", "Colors: x")]
    {
        std::fs::write(studio.path(name), text).unwrap();
    }
    let said = studio.run("looks import .", 0);
    assert_says(&said, "New looks: 1. New palettes: 3");
    assert_says(&said, "broken.kfp");
    assert_says(&studio.run("looks import .", 0), "Known already: 4");
    assert_says(&studio.run("looks", 0), "palette\town\tember 2\n");

    let render = |flags: &str| studio.render(&format!("seahorses --size 24x16 {flags}"));
    assert_eq!(render("--look 'deep BLUE'"), render("--palette 'Deep blue.kfp'"));
    let red = render("--look classic --palette reds");
    assert!(red.pixels().all(|pixel| pixel[0] >= pixel[1] && pixel[1] == pixel[2]));
    studio.run("looks save '../$x \"1\"' a.png", 0);
    assert_eq!(render("--look '../$x \"1\"'"), red);
    assert_says(&studio.run("looks save '../$x \"1\"' a.png", 2), "already");
    assert_says(&studio.run("looks save classic a.png", 2), "built-in");
    studio.run("looks remove 'deep blue'", 0);
    assert_says(&studio.run("render --look 'deep blue' -o b.png", 2), "no look");
}
