//! Each program's files show the view and the colours that it would show.

use crate::samples::*;
use crate::{assert_refused, assert_warns, geometry, open};
use hadal::unsupported::colour::{Blend, Colouring, Curve, FixedTransfer, Srgb, Transfer};
use hadal::unsupported::formats::{parse_location, parse_palette};

fn colours(colouring: &Colouring) -> Vec<[u8; 3]> {
    colouring.palette().gradient().colours.iter().map(|colour| colour.0).collect()
}

#[test]
fn our_first_version_still_opens() {
    let opened = open(FIXTURE);
    assert_eq!((opened.name.as_deref(), opened.warnings.len()), (Some("Every key"), 0));
    assert_eq!(open(opened.location.to_named_toml("Every key", &Default::default())), opened);
    assert_eq!(geometry(&opened).0[2..], [1e29, 12.5]);
    let colouring = opened.location.colouring.unwrap();
    assert_eq!((colouring.density, colouring.interior), (2.0, Srgb([0x10, 0x20, 0x30])));
}

#[test]
fn kalles_fraktaler_points_down_and_has_three_ways_to_turn() {
    let turn = |lines: &str| {
        let ([.., rotation], flip) = geometry(&open(format!("Re: 0\nIm: 0\nZoom: 1\n{lines}")));
        (rotation, flip)
    };
    assert_eq!(turn("RotateAngle: 30\nRotate: 1"), (30.0, true));
    assert_eq!(turn("RotateAngle: 30\nImagPointsUp: 1"), (-30.0, false));
    assert_eq!(turn("Rotate: 3.141592653589793"), (-180.0, true));
    assert_eq!(turn("Rotate: 1\nVersion: 2150100"), (0.0, true));
}

#[test]
fn a_kfr_keeps_its_colours_as_kalles_fraktaler_maps_them() {
    let colouring = open(KFR).location.colouring.unwrap();
    assert_eq!(colours(&colouring), [[0, 0, 0], [215, 0, 5]]);
    assert_eq!(colouring.palette().gradient().blend, Blend::Cosine);
    assert_eq!((colouring.density, colouring.offset), (2.0, 0.25));
    assert_eq!(colouring.interior, Srgb([3, 2, 1]));
    let Transfer::Fixed(FixedTransfer { curve: Curve::SquareRoot, shift, whole: false, .. }) =
        colouring.transfer()
    else {
        panic!("{:?}", colouring.transfer());
    };
    // At c = 20000 both programs escape at the first step.
    let ours = 2.0 - 20000f64.log2().log2();
    let theirs = 1.0 - (20000f64.ln() / 10000f64.ln()).log2();
    assert!((ours + shift - theirs).abs() < 1e-12);
}

#[test]
fn fraktaler_3_has_defaults_and_reflects_its_angle() {
    assert_eq!(geometry(&open(F3)), ([-0.1255, 0.0, 2.0, 30.0], false));
    assert_eq!(open(F3).location.iterations, Some(1024));
    let reflected = open("[location]\nzoom = \"2\"\n[transform]\nrotate = 30\nreflect = true");
    assert_eq!(geometry(&reflected), ([0.0, 0.0, 2.0, -30.0], true));
}

#[test]
fn rust_fractal_points_down_and_lists_red_first() {
    let opened = open(RUST_FRACTAL);
    assert_eq!(geometry(&opened), ([-0.125, 0.5, 2.0, 30.0], true));
    let colouring = opened.location.colouring.unwrap();
    assert_eq!((colours(&colouring)[1], colouring.density), ([215, 0, 5], 2.0));
}

#[test]
fn ultra_fractal_opens_plain_or_compressed() {
    let opened = open(upr());
    assert_eq!(geometry(&opened), ([-0.125, 0.5, 2.0, 30.0], false));
    assert_eq!(opened, open(compressed_upr()));
    let stops = opened.location.colouring.unwrap().palette().gradient().stops(true);
    let stops: Vec<_> = stops.iter().map(|stop| (stop.position, stop.colour)).collect();
    assert_eq!(stops, [(0.0, Srgb([0, 7, 100])), (0.75, Srgb([255, 0, 0]))]);
}

#[test]
fn fractint_entries_are_picked_by_name_or_number() {
    let entry = |name| parse_location(PAR.as_bytes(), Some(name));
    assert_eq!(geometry(&open(PAR)), ([-0.125, 0.5, 2.0, -30.0], false));
    assert_warns(&open(PAR), "\"First one\", \"Corners\"");
    assert_eq!(entry("first ONE").unwrap().location, open(PAR).location);
    assert_eq!(geometry(&entry("2").unwrap()), ([0.0, 0.5, 4.0 / 3.0, 0.0], false));
    let turned = entry("Turned").unwrap();
    assert_eq!(geometry(&turned), ([1.5, 2.0, 4.0 / 3.0, 90.0], false));
    assert!(turned.warnings.is_empty());
    assert_refused(entry("Other"), "Julia set, but does not give its c");
    assert_refused(entry("5"), "no entry \"5\"");
    let colouring = open(PAR).location.colouring.unwrap();
    assert_eq!(colours(&colouring)[..4], [[127, 0, 0], [255, 0, 0], [0, 0, 255], [40; 3]]);
}

#[test]
fn fractint_mirrors_put_the_top_left_corner_in_its_place() {
    for (keys, top_left) in
        [("corners=2/-2/-1.5/1.5", [2.0, 1.5]), ("center-mag=0/0/1/-1", [4.0 / 3.0, 1.0])]
    {
        let view = open(format!("a {{ {keys} }}")).location.view;
        let corner = view.offset(-4.0 / 3.0, 1.0).to_complex();
        assert!((corner.re - top_left[0]).hypot(corner.im - top_left[1]) < 1e-12, "{corner:?}");
    }
}

#[test]
fn corners_keep_every_digit() {
    let zeros = "0".repeat(400);
    let view = open(format!("a {{ corners=0.1{zeros}1/0.1{zeros}2/0/0.75e-402 }}")).location.view;
    assert_eq!(view.centre.re.as_str(), format!("0.1{zeros}15"));
    assert_eq!(view.zoom.as_str(), "5.3333333333333333333e402");
}

#[test]
fn pasted_coordinates_open() {
    for text in [
        TRIPLE,
        "-0.125 0.5 1",
        "-0.125\n0.5\n1.0\n",
        "real: -0.125, imag: 0.5, radius: 1",
        "real = -0.125\nimag = 0.5\nradius = 1",
        "Look at this one!\nRe = -0.125\nIm = 0.5\n2^1\nCheers",
        "Re = -0.125\nIm = 0.5\n0.2 E1",
        "Re = -0.125\nIm = 0.5\nMagnification = 2^1",
    ] {
        assert_eq!(geometry(&open(text)), ([-0.125, 0.5, 2.0, 0.0], false), "{text}");
    }
    for text in ["Re: -0.125 Im: 0.5 Zoom: 2", "Re: -0.125 / Im: 0.5 / Zoom: 2e0"] {
        assert_eq!(geometry(&open(text)), ([-0.125, 0.5, 2.0, 0.0], true), "{text}");
    }
}

#[test]
fn palettes_ignore_the_formula() {
    let kfp = KFR.replace("FractalType: 0", "FractalType: 3");
    assert_eq!(
        Some(parse_palette(kfp.as_bytes()).unwrap().colouring),
        open(KFR).location.colouring
    );
    let map = colours(&parse_palette(MAP.as_bytes()).unwrap().colouring);
    assert_eq!((map.len(), map[0], map[1]), (255, [255, 128, 1], [40; 3]));
    assert_refused(parse_location(MAP.as_bytes(), None), "a palette, not a location");
    assert_refused(parse_palette(NATIVE.as_bytes()), "no palette");
    assert_refused(parse_palette(format!("{MAP}1 2 300").as_bytes()), "line 3");
}

#[test]
fn what_is_dropped_is_listed() {
    assert_eq!(open(KFR).warnings, [""; 0]);
    assert_warns(&open(format!("{KFR}TextureEnabled: 1")), "texture");
    assert_warns(&open(format!("Two {{\n{UPR}mapping:\ncenter=0/0\n}}")), "layers");
    assert_warns(&open(format!("{NATIVE}author = \"me\"")), "author");
    assert_warns(&open(NATIVE.replace("1e29", "1e60")), "too few digits");
    assert_eq!(open("re = \"0\"\nim = \"1\"\nzoom = \"1e5000\"").warnings, [""; 0]);
}
