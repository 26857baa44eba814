//! Files with entries, and Fractint's colours.

use crate::samples::{PAR, UGR};
use crate::{assert_refused, assert_warns, geometry, open, paint, refused};
use hadal::unsupported::colour::Srgb;
use hadal::unsupported::formats::{Document, Pick, parse_location, parse_palette};

const GOOD: &str = "Good {\n reset type=mandel center-mag=-0.125/0.5/1 maxiter=500\n}\n";

#[test]
fn the_first_mandelbrot_entry_opens_whatever_comes_before() {
    for before in [
        "frm:Cubed {\n z = 0:\n z = z*z*z + pixel\n |z| <= 4\n}\n",
        "Read_me {\n Use type=mandel, with an 8\" screen. }\n",
        "Re: colors=mine { a note }\n",
        "comment { anything }\n",
        "Other { reset type=julia center-mag=0/0/1 }\n".repeat(20).as_str(),
        "Unclosed {\n reset type=mandel center-mag=0/0/1\n",
        "Unclosed note {\n some words\n",
        "Damaged { reset type=mandel center-mag=0/x }\n",
        "Stray {\n reset type=lambda\n rotation = 30\n}\n}\n",
    ] {
        let text = format!("{before}{GOOD}");
        assert_eq!(open(&text).location, open(GOOD).location, "{text}");
        assert_eq!(parse_location(text.as_bytes(), Some("good")).unwrap(), open(GOOD));
        assert_refused(parse_location(text.as_bytes(), Some("bad")), "\"Good\"");
    }
    refused("frm:Cubed { z = 0: z = z*z*z }", "only formulas and notes");
}

#[test]
fn an_entry_with_a_lost_brace_can_still_be_picked() {
    let text = GOOD.replace('}', "") + "Next { type=mandel }";
    let opened = parse_location(text.as_bytes(), Some("1")).unwrap();
    assert_eq!(opened.location, open(GOOD).location);
    assert_warns(&opened, "} of \"Good\" is missing");
    assert_eq!(open(GOOD.replace('{', "")), open(GOOD));
    assert_eq!(geometry(&open("center-mag=-0.125/0.5/1")), geometry(&open(GOOD)));
}

#[test]
fn notes_are_not_listed_but_keep_their_numbers() {
    let document = Document::parse(format!("Note {{ hello }}\n{PAR}").as_bytes()).unwrap();
    let first = &document.entries()[0];
    assert_eq!((first.number, first.name.as_str(), document.entries().len()), (2, "First one", 4));
    assert_eq!(document.location(Pick::Typed("2")).unwrap().location, open(PAR).location);
    assert_refused(document.location(Pick::Typed("note")), "a note or a formula");
}

#[test]
fn every_gradient_of_a_ugr_can_be_picked() {
    let document = Document::parse(UGR.as_bytes()).unwrap();
    let last = |entry| document.palette(entry).unwrap().colouring.palette.gradient().colours[1];
    assert_eq!(
        [Pick::First, Pick::Typed("blues"), Pick::Number(2)].map(last),
        [[255, 0, 0], [0, 0, 255], [0, 0, 255]].map(Srgb)
    );
    assert!(
        document.palette(Pick::First).unwrap().warnings[0].contains("(2) are \"Reds\", \"Blues\"")
    );
    assert_refused(document.palette(Pick::Typed("Greens")), "\"Reds\", \"Blues\"");
    refused(
        UGR,
        "a palette, not a location; its entries (2) are \"Reds\", \"Blues\" (read as Ultra",
    );
}

#[test]
fn a_channel_of_256_is_255() {
    let palette = parse_palette(b"0 0 0\n256 1 256\n").unwrap();
    assert_eq!(palette.colouring.palette.gradient().colours[0], Srgb([255, 1, 255]));
    assert_eq!(palette.warnings, ["a channel of 256 was read as 255"]);
}

#[test]
fn colour_settings_that_are_left_out_are_named() {
    let with = |keys: &str| open(GOOD.replace("reset", &format!("reset {keys}")));
    assert_warns(&with("inside=5 bailout=100 logmap=yes"), "inside, bailout, logmap");
    assert_warns(&with("inside=bof60 bailout=2 colors=000zzz"), "inside, bailout");
    assert_eq!(with("inside=0 logmap=no bailout=4").warnings, [""; 0]);
    let interior = |keys| {
        with(&format!("{keys} colors=#000000<254>#ffffff")).location.colouring.unwrap().interior
    };
    assert_eq!(
        ["", "inside=200", "inside=maxiter"].map(interior),
        [1, 200, 245].map(|grey| Srgb([grey; 3]))
    );
}

/// Fractint's own count, in f64: the first n with |zₙ|² ≥ `bailout`, where z₀ = c.
fn count(re: f64, im: f64, bailout: f64) -> Option<u32> {
    let (mut x, mut y) = (re, im);
    (1..2000).find(|_| {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        x * x + y * y >= bailout
    })
}

#[test]
fn bands_are_where_fractint_draws_them() {
    const SIDE: u32 = 48;
    let banded: fn(u32) -> u32 = |n| (n - 1) % 255 + 1;
    let logarithmic: fn(u32) -> u32 = |n| {
        let (rise, gain) = (f64::from(n) - 20.0, 254.0 / 1980f64.ln());
        let entry = if rise / rise.ln() <= gain { rise } else { gain * rise.ln() + 1.0 };
        (entry as u32).max(1)
    };
    // Hadal's smooth count gives a count at radius 2 only to within one.
    for (keys, bailout, entry, least_exact) in [
        ("bailout=1000", 1000.0, banded, 0.95),
        ("", 4.0, banded, 0.6),
        ("bailout=1000 logmap=20", 1000.0, logarithmic, 0.85),
    ] {
        let text = format!(
            "a {{ center-mag=-0.7453/0.1127/2000 maxiter=2000 {keys} colors=#000000<254>#ffffff }}"
        );
        let (mut exact, mut near, mut escaped) = (0.0, 0.0, 0.0);
        for (at, grey) in (0..).zip(paint(&open(&text).location, SIDE, SIDE)) {
            let offset = |pixel: u32| (f64::from(pixel) + 0.5) / f64::from(SIDE) / 1000.0 - 0.0005;
            let Some(n) = count(-0.7453 + offset(at % SIDE), 0.1127 - offset(at / SIDE), bailout)
            else {
                continue;
            };
            let miss = u32::from(grey[0]).abs_diff(entry(n));
            (exact, near, escaped) = (
                exact + f64::from(miss == 0),
                near + f64::from(miss <= 1 || miss == 254),
                escaped + 1.0,
            );
        }
        assert!(
            exact > least_exact * escaped && near > 0.97 * escaped,
            "{keys}: {exact}, {near} of {escaped}"
        );
    }
}
