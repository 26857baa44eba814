//! Julia sets in our files and in other programs'.

use crate::samples::{FDN, FRACTADYNE_COMMAND, MANPWIN, MDZ, PYMANDEL, UPR, XPF};
use crate::{open, refused};
use hadal::unsupported::formats::Format;
use hadal::unsupported::view::View;

const OWN: &str = include_str!("../fixtures/location-v3-julia.toml");

fn c_of(view: &View) -> Option<[f64; 2]> {
    view.julia.as_ref().map(|c| [&c.re, &c.im].map(|part| part.to_float_exp().to_f64()))
}

#[test]
fn our_file_keeps_its_c_and_has_a_version_that_older_releases_refuse() {
    let location = open(OWN).location;
    assert_eq!(c_of(&location.view), Some([-0.8, 0.156]));
    assert_eq!(location.to_toml(), OWN);
    for spelling in ["\" -0.8 , 0.156 \"", "\"(−0.8, 0.156)\"", "'-0.8,+0.156'"] {
        assert_eq!(
            c_of(&open(OWN.replace("\"-0.8,0.156\"", spelling)).location.view),
            Some([-0.8, 0.156])
        );
    }
    assert_eq!(c_of(&open(OWN.replace("\"-0.8,0.156\"", "false")).location.view), None);
    assert_eq!(open(OWN.replace("version = 3", "# A Julia set")).warnings, open(OWN).warnings);
    refused(OWN.replace("-0.8,0.156", "-0,8,0,156"), "RE,IM");
    refused(OWN.replace("\"-0.8,0.156\"", "true"), "RE,IM");
    refused(OWN.replace("-0.8,", "-8,"), "from -4 to 4");
    refused(OWN.replace("julia", "juila"), "julia");
}

#[test]
fn formats_without_julia_sets_never_pass_one_for_the_mandelbrot_set() {
    let location = open(OWN).location;
    for format in [Format::KallesFraktaler, Format::Fraktaler3] {
        assert!(format.check_holds(&location.view).is_err());
    }
    refused(Format::KallesFraktaler.write(&location).text, "a Julia set");
}

#[test]
fn other_programs_julia_sets_open_with_the_view_that_the_same_keys_give() {
    let par = "A { reset type=mandel center-mag=-0.125/0.5/1 }";
    let upr = format!("A {{\n{UPR}\n}}");
    for (text, plain, switch, c) in [
        (XPF, "(angle", "(julia #t) C (angle", "(juliaseed 0.25 -0.5)"),
        (MDZ, "family mandelbrot", "family julia\nC", "julia-real 0.25\njulia-imag -0.5"),
        (FDN, "julia=0", "julia=1\nC", "julia_c_im=-0.5"),
        (FRACTADYNE_COMMAND, "--render", "--julia C", "--julia-c 0.25 -0.5"),
        (
            &PYMANDEL.replace("0.3", "0.25"),
            "\"Mandelbrot\",",
            "\"Julia\", C",
            "\"cyoffset\": -0.5,",
        ),
        (par, "type=mandel", "type=julia C", "params=0.25/-0.5"),
        (&upr, "\"Mandelbrot\"", "\"Julia\" C", "p_seed=0.25/-0.5"),
    ] {
        let view = open(text.replace(plain, &switch.replace('C', c))).location.view;
        assert_eq!(c_of(&view), Some([0.25, -0.5]), "{text}");
        assert_eq!(View { julia: None, ..view }, open(text).location.view);
        refused(text.replace(plain, &switch.replace('C', "")), "does not give its c");
    }
    assert_eq!(
        c_of(&open(MANPWIN.replace("-MG2", "-J0.25,-0.5")).location.view),
        Some([0.25, -0.5])
    );
    refused("A { reset type=julia params=0.25/-0.5 }", "center-mag");
}

#[test]
fn a_file_of_several_entries_still_opens_at_its_first_mandelbrot_view() {
    let julia = "A { reset type=julia params=0.25/-0.5 center-mag=0/0/1 }\n";
    let both = format!("{julia}B {{ reset type=mandel center-mag=0/0/1 }}");
    assert_eq!(open(both).name.as_deref(), Some("B"));
}
