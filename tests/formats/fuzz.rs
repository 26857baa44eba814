//! A seeded mutation fuzzer. `HADAL_FUZZ_SECONDS` keeps it going, shared among the formats, and
//! is also its seed.

use crate::samples::*;
use hadal::unsupported::formats::{Document, Format, Pick, parse_location};
use hadal::unsupported::view::View;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::time::{Duration, Instant};

const MIN_ROUNDS: u64 = 300;
const WORDS: &str = "\n|\r|\\\n| |\"|\"\"\"|{|}|[|]|[[formula]]\n|=|:|::|/|,|;|#|<|<255>|.|-|e|0|\
    −|é|\u{feff}|nan|inf|1e308|1e-320|1e99999|e-99999|2^|99999999999999999999|\nRe: |\nzoom = |\
    \nColors: |\ncorners=|\nRotate: |\nIterDiv: |\nradius=|\n[colouring]\n|\nmapping:\n|index=|\
    (|)|@|@-99999|&|%|?|*|**|`|> |\t|i|^|²|[b]|<br>| radius |julia|\nsize |\nxmin |logmap=|(view |\
    \nstretch = |\nStretchAmount: | -G| --| 000| 1e-9";

fn mutate(bytes: &mut Vec<u8>, seeds: &[Vec<u8>], random: &mut TestRng) {
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let start = below(bytes.len() + 1);
    let longest = [1, 4, 16, 200][below(4)];
    let span = start..bytes.len().min(start + below(longest + 1));
    let other = &seeds[below(seeds.len())];
    let replacement = match below(6) {
        0 => Vec::new(),
        1 => vec![below(256) as u8],
        2 => bytes[span.clone()].repeat(below(40)),
        3 => other.iter().copied().skip(below(other.len())).take(below(60)).collect(),
        _ => WORDS.split('|').cycle().nth(below(500)).unwrap().into(),
    };
    bytes.splice(span, replacement);
}

/// Whether it opened. Whatever opens can be written in each format and read again.
fn exercise(bytes: &[u8]) -> bool {
    if let Ok(document) = Document::parse(bytes) {
        let _ = [Pick::First, Pick::Typed("2")].map(|entry| document.palette(entry));
        let _ = (document.entries(), document.location(Pick::Typed("2")));
    }
    let location = match parse_location(bytes, None) {
        Ok(opened) => opened.location,
        Err(error) if error.is_bad_input() && !error.to_string().contains('\n') => return false,
        Err(other) => panic!("{other:?}"),
    };
    for format in [Format::Hadal, Format::KallesFraktaler, Format::Fraktaler3] {
        let view = crate::open(format.write(&location).text).location.view;
        // Other formats keep the stretch as a logarithm.
        assert!((view.stretch.ratio / location.view.stretch.ratio - 1.0).abs() < 1e-12);
        assert_eq!(View { stretch: location.view.stretch, ..view }, location.view);
    }
    true
}

#[test]
fn no_input_makes_a_parser_panic() {
    let seconds: u64 = std::env::var("HADAL_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let texts = [
        FIXTURE,
        KFR,
        F3,
        RUST_FRACTAL,
        &upr(),
        &compressed_upr(),
        UGR,
        PAR,
        MAP,
        TRIPLE,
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
        XAOS_LINK,
        SITE_LINK,
        FRACTADYNE_COMMAND,
        MANPWIN,
        FRACTAL_NOW,
        PYMANDEL,
        MU_ENCY,
        GNOFRACT,
        PAGE_LINK,
        MANDELJS_LINK,
        &FRACTALSHADES.replace("False", "True"),
        include_str!("../fixtures/location-v3-stretched.toml"),
        "a { center-mag=0/0/2/-3/20/40 viewwindows=1/0.5/yes/0/0 }",
        &bertbaron_link(),
        "c = -0.125 + 0.5i @ 2×10⁻³, 5k iterations",
        "a { corners=-2/2/-1/2 maxiter=99 logmap=-9 inside=maxiter bailout=9 colors=000<9>zzz }",
    ];
    let pictures = [
        png("Comment", KFR),
        jpeg(KFR),
        tiff(KFR),
        exr("Hadal", NATIVE),
        png_of_lines(FRACTALSHADES),
        png("Comment", MANPWIN),
    ];
    let seeds = [&texts.map(|text| text.as_bytes().to_vec())[..], &pictures].concat();
    let mut random =
        TestRng::from_seed(RngAlgorithm::XorShift, &(!u128::from(seconds)).to_le_bytes());
    let (started, mut rounds, mut opened) = (Instant::now(), 0, 0);
    let mut slowest = (Duration::ZERO, Vec::new());
    while rounds < MIN_ROUNDS || started.elapsed().as_secs() < seconds {
        for seed in &seeds {
            let mut bytes = seed.clone();
            for _ in 0..=random.next_u32() % 4 {
                mutate(&mut bytes, &seeds, &mut random);
            }
            let begun = Instant::now();
            let outcome = std::panic::catch_unwind(|| exercise(&bytes));
            opened += u64::from(outcome.unwrap_or_else(|_| panic!("on {}", bytes.escape_ascii())));
            slowest = slowest.max((begun.elapsed(), bytes));
        }
        rounds += 1;
    }
    let (longest, input) = (slowest.0, slowest.1.escape_ascii());
    println!("{rounds} inputs for each format, {opened} opened; {longest:?} for {input}");
    assert!(opened > rounds, "too few inputs get past the first checks");
}
