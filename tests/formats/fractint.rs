//! Files with entries, and Fractint's colours.

use crate::oracle::{orbits, truths};
use crate::samples::{PAR, UGR};
use crate::{assert_refused, assert_warns, frame_and_sites, geometry, open, paint, refused};
use hadal::unsupported::colour::Srgb;
use hadal::unsupported::formats::{Document, Location, Pick, parse_location, parse_palette};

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
    let last = |entry| document.palette(entry).unwrap().colouring.palette().gradient().colours[1];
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
        "a palette, not a location; the file's entries (2) are \"Reds\", \"Blues\" (read as Ultra",
    );
}

#[test]
fn a_channel_of_256_is_255() {
    let palette = parse_palette(b"0 0 0\n256 1 256\n").unwrap();
    assert_eq!(palette.colouring.palette().gradient().colours[0], Srgb([255, 1, 255]));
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

/// The palette's entry for Fractint's count `n`. `logmap` is 0 if there is none.
fn entry_of(n: u64, logmap: i64, limit: u64, is_old: bool) -> u64 {
    let start = if logmap.abs() > 1 { logmap.abs() as f64 } else { 0.0 };
    let (m, range) = (n as f64 - start, limit as f64 - start);
    let span = if start > 0.0 { 254.0 } else { 255.0 };
    let (k, root) = (span / range.ln(), span / range.sqrt());
    let index = match logmap {
        0 => m,
        -1 => (k * m.ln()).floor() + 1.0,
        ..0 if m <= root * root => m.max(0.0) + 1.0,
        ..0 => (root * m.sqrt()).floor() + 1.0,
        _ if m <= 1.0 => 1.0,
        _ if m / m.ln() <= k => m + f64::from(is_old && start > 0.0),
        _ => (k * m.ln()).floor() + 1.0,
    };
    (index as u64 - 1) % 255 + 1
}

#[track_caller]
fn assert_bands(location: &Location, bailout: f64, logmap: i64, is_old: bool) {
    let (limit, colouring) = (location.iterations.unwrap(), location.colouring.as_ref().unwrap());
    let (frame, sites) = frame_and_sites(location, 40, 30);
    let palette = colouring.palette().gradient().colours;
    let pixels =
        orbits(&frame, &sites, limit, bailout.sqrt()).into_iter().zip(paint(location, 40, 30));
    // Nearer to the set, rounding decides the count.
    let is_usable = truths(&frame, &sites, limit).into_iter().map(|it| it.distance() > 1e-4);
    let escaped = pixels.zip(is_usable).filter_map(|(pixel, is_usable)| is_usable.then_some(pixel));
    let is_right = |(orbit, pixel): (Vec<_>, [u8; 3])| {
        let n = (orbit.len() as u64 - 2).max(1);
        palette[entry_of(n, logmap, limit, is_old) as usize - 1].0 == pixel
    };
    let verdicts: Vec<bool> = escaped.map(is_right).collect();
    let wrong = verdicts.iter().filter(|it| !**it).count();
    assert!(
        verdicts.len() > 200 && wrong == 0,
        "{wrong} of {} at {:?}",
        verdicts.len(),
        location.view
    );
}

#[test]
fn bands_are_where_fractint_draws_them() {
    for (keys, bailout, logmap, is_old) in [
        ("", 4.0, 0, false),
        ("bailout=1000", 1000.0, 0, false),
        ("bailout=2000000", 2e6, 0, false),
        ("logmap=yes", 4.0, 1, false),
        ("logmap=old", 4.0, -1, false),
        ("logmap=-40", 4.0, -40, false),
        ("logmap=40 reset=2004", 4.0, 40, false),
        ("logmap=40 reset=1960", 4.0, 40, true),
    ] {
        for view in ["-0.7453/0.1127/2000", "-0.5/0.01/0.4"] {
            let text =
                format!("a {{ center-mag={view} maxiter=2000 {keys} colors=#000000<254>#ffffff }}");
            assert_bands(&open(text).location, bailout, logmap, is_old);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_entries_have_fractints_bands() {
    let mut checked = 0;
    for name in ["radar", "demo"] {
        let text = std::fs::read_to_string(format!("../shared/samples/par/{name}.par")).unwrap();
        let document = Document::parse(text.as_bytes()).unwrap();
        for entry in document.entries() {
            let opened = document.location(Some(&entry).into());
            let Some(location) =
                opened.ok().map(|it| it.location).filter(|it| it.colouring.is_some())
            else {
                continue;
            };
            let body = text
                .split_once(&format!("\n{} ", entry.name))
                .unwrap()
                .1
                .split('}')
                .next()
                .unwrap();
            let logmap = body.split_whitespace().find_map(|word| word.strip_prefix("logmap="));
            assert_bands(
                &location,
                4.0,
                logmap.map_or(0, |it| it.parse().unwrap()),
                !body.contains("reset=2"),
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 3);
}
