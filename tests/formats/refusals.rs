//! What cannot be shown faithfully is refused, with its cause.

use crate::refused;
use crate::samples::*;
use hadal::unsupported::formats::MAX_TEXT_BYTES;

#[test]
fn another_formula_is_refused_by_name() {
    refused(KFR.replace("FractalType: 0", "FractalType: 1"), "Burning Ship");
    refused(KFR.replace("FractalType: 0", "FractalType: 999"), "FractalType 999");
    refused(KFR.replace("Power: 2", "Power: 3"), "power 3");
    refused(format!("{KFR}SeedR: 0.1"), "seed");
    refused(format!("{KFR}UseHybridFormula: 1"), "hybrid");
    refused(format!("{F3}[[formula]]\nabs_x = true"), "Burning Ship");
    refused(F3.replace("sqr add", "sqr sqr add"), "sqr sqr add");
    refused(format!("{RUST_FRACTAL}fractal_type = \"burning_ship\""), "burning_ship");
    refused(upr().replace("Mandelbrot", "Newton"), "Newton");
    refused(upr().replace("p_power=2", "p_power=3"), "power \"3/0\"");
    refused(upr().replace("formula:", "transform:\nformula:"), "transformation");
    refused("a { type=mandel params=0.1/0 }", "seed");
    refused(format!("{NATIVE}power = 3"), "power 3");
}

#[test]
fn an_ambiguity_names_its_line() {
    refused(KFR.replace("0.1125", "0,1125"), "line 2: Im: \"0,1125");
    refused(NATIVE.replace("0.1125", "0,1125"), "line 2: im: \"0,1125");
    refused(NATIVE.replace("0.1125", "0,1125").replace('"', ""), "line 2: im: \"0,1125");
    refused("-0,75 0,1 0,5", "comma");
    refused(KFR.replace("40000", "40.000"), "line 4: Iterations: \"40.000\" is ambiguous");
    refused(format!("{KFR}Zoom: 2"), "line 16: Zoom: differs from line 3");
    refused(KFR.replace("1E29", "1E29\n500"), "line 4: \"500\" belongs to no key");
    refused(KFR.replace("1E29", "1E29 500"), "line 3");
}

#[test]
fn a_misspelt_key_is_pointed_out() {
    refused(NATIVE.replace("zoom", "zoon"), "line 3: zoon: unknown key; did you mean zoom?");
    refused(NATIVE.replace("iterations", "iteratoins"), "did you mean iterations?");
    refused(NATIVE.replace("im =", "imag ="), "did you mean im?");
    refused(format!("{NATIVE}[coloring]\ndensity = 2"), "did you mean colouring?");
    refused(format!("{NATIVE}[colouring]\ndensty = 2"), "line 6: colouring.densty: unknown key");
}

#[test]
fn values_past_the_limits_are_refused() {
    for (zoom, cause) in [
        ("1e999999999999", "exponent beyond"),
        ("1.1e1000000", "at most 1e1000000"),
        ("1.000000001e1000000", "at most 1e1000000"),
        ("1e-999999", "at least"),
        ("2^1e300", "within the limits"),
        ("0", "greater than 0"),
        ("-1", "greater than 0"),
        ("nan", "not a decimal"),
        ("inf", "not a decimal"),
        ("", "not a decimal"),
    ] {
        refused(NATIVE.replace("1e29", zoom), cause);
        refused(KFR.replace("1E29", zoom), cause);
    }
    for iterations in ["0", "-5", "1.5", "1e16", "99999999999999999999999"] {
        refused(NATIVE.replace("40000", iterations), "line 4: iterations");
    }
    refused(format!("{NATIVE}rotation = nan"), "line 5: rotation");
    refused(format!("{NATIVE}[colouring]\ndensity = inf"), "density");
    refused("0.1, 0.2, 0", "greater than 0");
    refused("a { corners=0/0/0/0 }", "greater than 0");
    refused(NATIVE.replace("0.1125", &"1".repeat(2_000_001)), "more than 2000000 digits");
    refused(vec![b'#'; MAX_TEXT_BYTES + 1], "too large");
    refused(format!("a = [{}]", "1,".repeat(600_000)), "words and lines");
}

#[test]
fn the_deepest_zoom_opens_and_zooming_in_stops_there() {
    let view = crate::open(NATIVE.replace("1e29", "1e1000000")).location.view;
    let deeper = view.with_zoom(view.zoom.to_float_exp() * 2.0).checked().unwrap();
    assert_eq!(deeper.zoom.to_float_exp(), view.zoom.to_float_exp());
}

#[test]
fn a_newer_version_says_so_whatever_it_holds() {
    refused("version = 4\ncentre = [1, 2]\n[colouring]\nglow = 1", "version 4, from a newer Hadal");
}

#[test]
fn what_is_no_location_says_so() {
    refused("", "empty");
    refused("Dear reader,\nhello.", "no location");
    refused([0xff, 0xd8, 0xff, 0, 1, 2], "no location");
    refused("Re: 0\nIm: 1\n", "missing");
    refused(NATIVE.replace("1e29\"", "1e29"), "line 3");
    refused(&PAR[..80], "cut short");
}
