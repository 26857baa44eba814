//! Whatever bears on the view, the limit or the formula is used, or is named in a message.

use crate::samples::*;
use crate::{assert_warns, open, refused};
use hadal::unsupported::formats::parse_location;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// A sample of each syntax, the text before which a setting may go, and that setting's form.
fn formats() -> Vec<(String, &'static str, &'static str)> {
    let kfr = KFR.replace("Iterations: 40000\n", "");
    let texts = [
        (NATIVE, "zoom", "KEY = VALUE\n"),
        (&kfr, "Zoom", "KEY: VALUE\n"),
        (F3, "transform", "KEY = VALUE\n"),
        (F3, "transform", "location.KEY = VALUE\n"),
        (RUST_FRACTAL, "zoom", "KEY = VALUE\n"),
        (DEEP_DRILL, "zoom", "KEY = VALUE\n"),
        ("a { type=mandel center-mag=-0.125/0.5/1 maxiter=500 }", "maxiter", "KEY=VALUE "),
        (&upr(), "magn", "KEY=VALUE "),
        (XPF, "(view", "(KEY VALUE)"),
        (MDZ, "size", "KEY VALUE\n"),
        (SUPER_FRACTAL_THING, "r=", "KEY=VALUE\n"),
        (FDN, "zoom", "KEY=VALUE\n"),
        (FRACTAL_SHARK, "Bounding", "KEY = VALUE\n"),
        (IMT, "\tSize", "\tKEY: VALUE\n"),
        (GNOFRACT, "maxiter", "KEY=VALUE\n"),
        (FRACTALSHADES, "nx", "KEY=VALUE\n"),
        (PYMANDEL, "\"zoom", "\"KEY\": VALUE, "),
        (PAGE_LINK, "grid", "KEY=VALUE&"),
        (MANDELJS_LINK, "im=", "KEY=VALUE;"),
        (JSON, "\"zoom", "\"KEY\": VALUE, "),
        (POST, "at zoom", "KEY: VALUE\n"),
        (POST, "at zoom", "KEY VALUE, "),
        ("Re: -0.125\nIm: 0.5\nZoom: 2\n", "Zoom", "KEY: VALUE\n"),
        ("x=-0.125 y=0.5 zoom=2", "zoom", "KEY=VALUE "),
        (CSL_LINK, "lookAt", "KEY=VALUE&"),
        (SITE_LINK, "im=", "KEY=VALUE&"),
        (XAOS_LINK, "(view", "(KEY VALUE)"),
    ];
    texts.map(|(text, before, form)| (text.to_owned(), before, form)).into()
}

fn with_setting((text, before, form): &(String, &str, &str), key: &str, value: &str) -> String {
    let setting = form.replace("KEY", key).replace("VALUE", value);
    text.replacen(before, &format!("{setting}{before}"), 1)
}

const KEYS: &[&str] = &[
    "real",
    "imaginary",
    "centerX",
    "zoom",
    "magnification",
    "radius",
    "size",
    "width",
    "scale",
    "depth",
    "rotation",
    "angle",
    "Rotate",
    "skew",
    "stretch",
    "iterations",
    "max_iter",
    "maxIterations",
    "iteration_limit",
    "iteratons",
    "xmin",
    "ymax",
];

/// Unless it is refused, `changed` opens as another location, or warns of one of the `names`.
fn is_accounted_for(original: &str, changed: &str, names: &[&str]) -> bool {
    let before = open(original);
    parse_location(changed.as_bytes(), None).map_or(true, |after| {
        let new = after.warnings.iter().filter(|warning| !before.warnings.contains(warning));
        let said = new.cloned().collect::<String>();
        after.location != before.location || names.iter().any(|name| said.contains(name))
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(18), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_key_is_used_or_named(format in select(formats()), key in select(KEYS), value in 31..500u32) {
        let changed = with_setting(&format, key, &value.to_string());
        prop_assert!(is_accounted_for(&format.0, &changed, &[key, &value.to_string()]), "{changed}");
    }

    #[test]
    fn a_paste_with_a_number_left_over_is_refused(
        stray in select(&[
            "at 1920 by 1080", "took 3.5 hours", "Foo=1", "# zoom=3", "(see 2)", "\"n\": 5", "- 8 frames",
        ][..]),
        remarks in proptest::collection::vec(select(&["period 7", "Escape radius: 4", "Notes: 9 more"][..]), 0..3),
        centre in select(&["x=0.25 y=0.5 zoom=8", "0.25 + 0.5i @ 0.125", "Re: 0.25\nIm: 0.5\nZoom: 8", POST, TABLE][..]),
        gap in select(&["\n", ", ", "; ", "\n\n"][..]),
        places in any::<[prop::sample::Index; 2]>(),
    ) {
        let mut parts = remarks;
        for (part, place) in [centre, stray].into_iter().zip(places) {
            parts.insert(place.index(parts.len() + 1), part);
        }
        let text = parts.join(gap);
        prop_assert!(parse_location(text.as_bytes(), None).is_err(), "{text}");
    }
}

#[test]
fn a_key_for_another_formula_is_refused_in_every_format() {
    for format in formats() {
        let quote = if format.2.contains(['"']) || format.2.contains(" = ") { "\"" } else { "" };
        for (key, value, name) in
            [("fractal", "burning_ship", "Burning Ship"), ("mode", "Julia", "Julia")]
        {
            refused(with_setting(&format, key, &format!("{quote}{value}{quote}")), name);
        }
    }
}

#[test]
fn text_that_names_another_formula_is_refused_unless_the_file_states_its_own() {
    let paste = "x=-0.125 y=0.5 zoom=2";
    for (words, name) in [
        ("The Burning Ship, on the left", "Burning Ship"),
        ("burning-ship", "Burning Ship"),
        ("A Julia set", "Julia"),
        ("Julia, c = -0.8 + 0.156i", "Julia"),
        ("Tricorn detail", "Tricorn"),
        ("Celtic Mandelbrot", "Celtic"),
        ("z³ + c", "power 3"),
        ("A 4th power minibrot", "4th power"),
    ] {
        for text in [paste, TRIPLE, CSL_LINK, SUPER_FRACTAL_THING, NATIVE, DEEP_DRILL, RUST_FRACTAL]
        {
            refused(format!("# {words}\n{text}"), name);
        }
        refused(format!("{paste}\n{words}"), name);
        refused(format!("800 800 -2 -2 2 2 99 4 {words}"), name);
        refused(JSON.replacen('{', &format!("{{\"title\": \"{words}\", "), 1), name);
        assert_warns(&open(format!("# {words}\n{KFR}")), name);
        assert_warns(&open(format!("# {words}\n{FIXTURE}")), name);
        assert_eq!(open(format!("name = \"{words}\"\n{NATIVE}")).warnings, [""; 0]);
    }
    refused(format!("{paste} power=3"), "power 3");
    refused(format!("Formula: Sierpinski\n{paste}"), "Sierpinski");
    refused(JSON.replacen('{', "{\"burningShip\": true, ", 1), "Burning Ship");
    refused(SITE_LINK.replace("e=2", "e=4"), "power 4");
    refused(XPF.replace("'mandel", "'mandel3"), "mandel3");
    refused(format!("{XPF}(julia #t)"), "Julia");
    refused(format!("{XPF}(plane 1)"), "plane");
    refused(format!("{XPF}(perturbation 0 0.1)"), "seed");
    refused(MDZ.replace("family mandelbrot", "family julia"), "Julia");
    refused(FDN.replace("julia=0", "julia=1"), "Julia");
    refused(IMT.replace("Mandelbrot", "Burning ship"), "Burning Ship");
    for words in [
        "An embedded Julia set",
        "Julia morphing",
        "A Celtic knot",
        "Hi Julia!",
        "Newton's method",
        "Julia: no",
    ] {
        assert_eq!(open(format!("{words}\n{paste}")), open(paste), "{words}");
    }
}
