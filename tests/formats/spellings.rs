//! Files as people save and type them give the same view.

use crate::open;
use crate::samples::*;
use hadal::unsupported::formats::{parse_decimal, parse_iterations};

#[test]
fn re_saved_files_are_the_same() {
    for clean in [
        NATIVE,
        KFR,
        PAR,
        &upr(),
        DEEP_DRILL,
        XPF,
        MDZ,
        SUPER_FRACTAL_THING,
        FDN,
        FRACTAL_SHARK,
        FRACTAL_SHARK_LINES,
        IMT,
        JSON,
        POST,
        TABLE,
        CSL_LINK,
        FRACTADYNE_COMMAND,
        MANPWIN,
        FRACTAL_NOW,
        PYMANDEL,
        MU_ENCY,
        GNOFRACT,
        PAGE_LINK,
        MANDELJS_LINK,
    ] {
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', " \t\n\n  "),
            clean.replace(' ', "\u{a0}"),
            clean.replace("-0", "\u{2212}0"),
            clean.trim_end().to_owned(),
            format!("\u{feff}{clean}"),
            format!("\x1b[1;32m{}", clean.replacen('\n', "\x1b[0m\n", 1)),
            format!("```\n{clean}```\n"),
        ];
        for variant in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(open(variant).location, open(clean).location);
        }
        for variant in [clean.to_uppercase(), clean.to_lowercase()] {
            assert_eq!(open(variant).location.view, open(clean).location.view);
        }
    }
}

#[test]
fn wrapped_digits_are_joined_wherever_they_break() {
    for clean in [NATIVE, KFR, &NATIVE.replace('"', "")] {
        let start = clean.find("-0.").unwrap();
        for at in start + 1..start + 45 {
            for gap in ["\n", "\r\n   ", "\n\n", "\\\n"] {
                let wrapped = format!("{}{gap}{}", &clean[..at], &clean[at..]);
                assert_eq!(open(&wrapped).location, open(clean).location, "{wrapped}");
            }
        }
    }
}

#[test]
fn unquoted_numbers_keep_every_digit() {
    assert_eq!(open(NATIVE.replace('"', "")).location, open(NATIVE).location);
    assert_eq!(open(NATIVE.replace('"', "”")).location, open(NATIVE).location);
    let view = open("re = -.5\nim = 1\nzoom = 1e5000\nflip = True").location.view;
    assert_eq!((view.zoom.as_str(), view.centre.re.as_str(), view.flip), ("1e5000", "-.5", true));
}

#[test]
fn numbers_have_many_spellings() {
    for text in ["1.00E050", " +1e+50 ", "1 E50", "1×10^50", "10^50", "e.50", "1_0e49", "1e\n50"] {
        assert_eq!(
            parse_decimal(text).unwrap().to_float(200),
            rug::Float::with_val(200, rug::Float::u_pow_u(10, 50)),
            "{text}"
        );
    }
    for text in ["1000000", "1e6", "1,000,000", "1 000 000", "1_000_000", "1000000.0"] {
        assert_eq!(parse_iterations(text).unwrap(), 1_000_000, "{text}");
    }
}
