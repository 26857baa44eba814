//! A picture remembers how it was made, in every format, and an EXR can be coloured anew.

use crate::common::mean_difference;
use crate::pictures::DENDRITE;
use crate::studio::{Studio, assert_says};
use hadal::unsupported::formats::{Samples, parse_location, read_location};
use tiff::decoder::{Decoder, DecodingResult, ifd::Value};
use tiff::tags::Tag;

const PICTURE: &str = include_str!("../fixtures/location-v3-picture.toml");

#[test]
fn a_file_of_the_third_version_keeps_every_key() {
    let location = parse_location(PICTURE.as_bytes(), None).unwrap().location;
    assert_eq!(location.to_toml().parse::<toml::Table>(), PICTURE.parse());
    assert_eq!(location.colouring.unwrap().layers[0].name, "Ciel d’ÉTÉ 空");
    for (right, wrong, cause) in [
        ("width = 60", "width = 0", "each side"),
        ("samples = \"auto\"", "samples = 300", "from 1 to 256"),
        ("bit_depth = 16", "bit_depth = 12", "8 or 16"),
        ("dpi", "dip", "dip"),
    ] {
        let refusal = parse_location(PICTURE.replace(right, wrong).as_bytes(), None).unwrap_err();
        assert_says(&refusal.to_string(), cause);
    }
}

#[test]
fn every_format_makes_its_picture_again_unless_flags_say_otherwise() {
    let studio = Studio::with("in.toml", PICTURE);
    let expected = parse_location(PICTURE.as_bytes(), None).unwrap().location;
    studio.run("render in.toml -o first.png", 0);
    for name in ["b.png", "b.jpg", "b.tif", "b.exr"] {
        studio.run(&format!("render first.png -o {name}"), 0);
        assert_eq!(read_location(&studio.path(name), None).unwrap().location, expected, "{name}");
        studio.render(name);
        assert!(studio.bytes("a.png") == studio.bytes("first.png"), "{name}");
    }
    assert_eq!(studio.render("b.jpg --size 20x10 --samples 2").dimensions(), (20, 10));
    let settings = read_location(&studio.path("a.png"), None).unwrap().location.picture.unwrap();
    assert_eq!(settings.samples, Samples::Fixed(2));
    assert_eq!(settings.dpi, expected.picture.unwrap().dpi);
    let paper = studio.render("b.tif --print-size a4-portrait --dpi 10 --samples 1");
    assert_eq!(paper.dimensions(), (83, 117));
}

#[test]
fn a_tiff_and_a_jpeg_hold_the_pixels_and_the_resolution() {
    const FRAME: &str = "in.toml --size 700x400 --dpi 240";
    // The location is too long for one of a JPEG's segments.
    let long = format!("re = \"0.{}1\"", "0".repeat(70_000));
    let studio = Studio::with("in.toml", &DENDRITE.replace("re = \"0\"", &long));
    let shallow = studio.render(FRAME);
    studio.render(&format!("{FRAME} --bit-depth 16"));
    for name in ["b.tiff", "b.jpeg"] {
        studio.run(&format!("render {FRAME} -o {name}"), 0);
        assert!(
            read_location(&studio.path(name), None).unwrap().location.to_toml().contains(&long)
        );
    }
    let mut tiff = Decoder::new(std::io::Cursor::new(studio.bytes("b.tiff"))).unwrap();
    assert_eq!(tiff.get_tag(Tag::XResolution).unwrap(), Value::Rational(240_000, 1000));
    let Ok(DecodingResult::U16(levels)) = tiff.read_image() else { panic!("it is not 16-bit") };
    assert!(levels == studio.picture("a.png").into_rgb16().into_raw());
    assert!(mean_difference(&studio.picture("b.jpeg").into_rgb8(), &shallow) < 3.0);
    assert_eq!(studio.bytes("b.jpeg")[13..18], [1, 0, 240, 0, 240]);
}

#[test]
fn an_exr_takes_the_colours_of_a_fresh_render_without_iterating() {
    let studio = Studio::with("in.toml", &format!("flip = true\n{DENDRITE}"));
    for frame in ["in.toml --size 1500x800", "whole-set --size 90x60 --iterations 5000000000"] {
        studio.run(&format!("render {frame} --look classic -o a.exr --force"), 0);
        for look in ["reef", "engraving"] {
            studio.run(&format!("recolour a.exr --look {look} -o b.png --force"), 0);
            let fresh = studio.render(&format!("{frame} --look {look}"));
            let recoloured = studio.picture("b.png").into_rgb8();
            let pairs = fresh.iter().zip(recoloured.iter());
            assert!(pairs.map(|(a, b)| a.abs_diff(*b)).max() <= Some(1), "{frame} in {look}");
        }
    }
    assert_says(&studio.run("recolour a.exr --look silk -o c.png", 2), "no traced signals");
    assert_says(&studio.run("recolour b.png -o c.png", 2), "as an EXR");
    let bytes = studio.bytes("a.exr");
    std::fs::write(studio.path("a.exr"), &bytes[..bytes.len() - 900]).unwrap();
    assert_says(&studio.run("recolour a.exr -o c.png", 2), "as an EXR");
    assert!(!studio.path("c.png").exists());
}
