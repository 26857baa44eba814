//! The formats that give a view and little else, the web viewers' links, and pictures.

use crate::samples::*;
use crate::{assert_refused, assert_warns, geometry, open, refused};
use hadal::unsupported::colour::Srgb;
use hadal::unsupported::formats::{PNG_KEYWORD, parse_location};

#[test]
fn each_program_gives_the_same_view_in_its_own_terms() {
    for (text, format, rotation, flip) in [
        (DEEP_DRILL, "DeepDrill", 0.0, false),
        (XPF, "XaoS", -30.0, true),
        (MDZ, "MDZ", 0.0, false),
        (SUPER_FRACTAL_THING, "SuperFractalThing", 0.0, false),
        (FDN, "Fractadyne", 0.0, false),
        (FRACTAL_SHARK, "FractalShark", 0.0, false),
        (FRACTAL_SHARK_LINES.lines().next().unwrap(), "FractalShark", 0.0, false),
        (IMT, "Imagina", 0.0, false),
        (CSL_LINK, "csl.name", 0.0, true),
        (XAOS_LINK, "xaos.app", 0.0, true),
        (PAGE_LINK, "mandelbrot.page", 0.0, false),
        (MANDELJS_LINK, "hastingsgreer.github.io", 0.0, false),
        (FRACTADYNE_COMMAND, "Fractadyne", 0.0, false),
        (MANPWIN, "ManpWIN", 0.0, false),
        (FRACTAL_NOW, "FractalNow", 0.0, true),
        (PYMANDEL, "PyMandel", 0.0, false),
        (FRACTALSHADES, "Fractalshades", 0.0, false),
        (MU_ENCY, "plain coordinates", 0.0, false),
    ] {
        let opened = open(text);
        assert_eq!(geometry(&opened), ([-0.125, 0.5, 2.0, rotation], flip), "{text}");
        assert_eq!((opened.format, opened.location.iterations), (format, Some(500)));
        assert_eq!(opened.warnings, [""; 0], "{text}");
    }
}

#[test]
fn a_programs_defaults_need_evidence_of_the_program() {
    let limit = |text: &str| open(text).location.iterations;
    assert_eq!(limit(&XPF.replace("(maxiter 500)", "")), Some(170));
    assert_eq!(limit(&XAOS_LINK.replace("(maxiter 500)", "")), Some(1000));
    let bare = DEEP_DRILL.replace("depth = 500", "");
    assert_eq!(limit(&bare), Some(800));
    assert_warns(&open(bare), "default was used: location.depth");
    assert_warns(&open("real = \"-0.5\"\nzoom = \"1E3\""), "default was used: imag, iterations");
    for text in [
        "Real = -0.125\nImaginary = 0.5\nZoom = 2",
        "real = -0.125\nimag = 0.5\nzoom = 2e0",
        "real = \"-0.125\"\nimaginary = \"0.5\"\nzoom = \"2e0\"",
        "[location]\nre = -0.125\nim = 0.5\nzoom = 2",
        "[location]\nreal = \"-0.125\"\nimag = \"0.5\"\nradius = \"1\"",
    ] {
        assert_eq!((geometry(&open(text)), limit(text)), (([-0.125, 0.5, 2.0, 0.0], false), None));
    }
    refused(format!("location.imaginary = \"1\"\n{F3}"), "did you mean location.imag?");
    refused("real = -0.125\nzoom = 2e0", "the imaginary part is missing");
}

#[test]
fn each_programs_other_formulas_are_named() {
    for (text, plain, other, name) in [
        (FRACTADYNE_COMMAND, "Mandelbrot", "\"Multibrot 3\"", "Multibrot 3"),
        (FRACTADYNE_COMMAND, "--render", "--julia", "Julia"),
        (MANPWIN, "\"Mandelbrot", "\"Burning Ship", "Burning Ship"),
        (MANPWIN, "237\"Mandelbrot\",2,true", "054B3", "formula 54"),
        (MANPWIN, "237\"Mandelbrot\",2,true", "004", "seed"),
        (MANPWIN, "-MG2", "-o90", "rotation"),
        (FRACTAL_NOW, "MANDELBROT", "RUDY 3 0", "RUDY"),
        (PYMANDEL, "Standard", "BurningShip", "Burning Ship"),
        (PYMANDEL, "\"Mandelbrot", "\"Julia", "Julia"),
        (PYMANDEL, "\": 2,", "\": 3,", "power 3"),
        (GNOFRACT, "=Mandelbrot", "=Nova", "Nova"),
        (GNOFRACT, "w=0.000", "w=0.001", "seed"),
        (GNOFRACT, "xz=0.0", "xz=1.57", "Julia"),
        (GNOFRACT, "[outer]", "[transform]=0", "transformation"),
        (GNOFRACT, "function=Mandelbrot", "", "function is missing"),
        (FRACTALSHADES, "n_mandelbrot", "n_mandelbrot_N", "mandelbrot_N"),
        (FRACTALSHADES, "Cartesian", "Expmap", "projection"),
        (PAGE_LINK, "grid=1", "exponent=3", "power 3"),
    ] {
        refused(text.replace(plain, other), name);
    }
}

#[test]
fn gnofract_gives_a_width_and_turns_in_radians() {
    let opened = open(GNOFRACT);
    assert_eq!(geometry(&opened), ([-0.125, 0.5, 2.0, 0.0], false));
    assert!(opened.is_scale_ambiguous && opened.warnings.len() == 1);
    let rotation = geometry(&open(GNOFRACT.replace("xy=0.0", "xy=0.5"))).0[3];
    assert!((rotation + 28.647_889_756_5).abs() < 1e-9);
    for (upright, flipped) in [("False", "True"), ("False", "1"), ("3.6", "1.10")] {
        assert!(open(GNOFRACT.replace(upright, flipped)).location.view.flip);
    }
}

#[test]
fn manpwins_corner_needs_the_shape_of_its_picture() {
    let line = MANPWIN.replace("-G900,600", "");
    assert_eq!(open(png_with(3, 2, [("Comment", &*line)])), open(MANPWIN));
    assert_eq!(open(png("Comment", MANPWIN)), open(MANPWIN));
    let assumed = open(line);
    assert!((geometry(&assumed).0[0] - (16.0 / 9.0 - 1.625)).abs() < 1e-9);
    assert_warns(&assumed, "16:9");
}

#[test]
fn fractalshades_has_a_chunk_for_each_value_and_skews_after_it_turns() {
    assert_eq!(open(png_of_lines(FRACTALSHADES)), open(FRACTALSHADES));
    let skewed = FRACTALSHADES.replace("False", "True").replace("deg=0.0", "deg=90");
    let right = open(png_of_lines(&skewed)).location.view.offset(1.0, 0.0).to_complex();
    assert!((right.re - 0.5).hypot(right.im - 1.0) < 1e-12);
}

#[test]
fn other_spellings_give_the_same_view() {
    for (text, usual, other) in [
        (FRACTADYNE_COMMAND, "--zoom 2", "--zoom-log2=1"),
        (FRACTADYNE_COMMAND, "fractadyne", "Try this:\n$ ./target/Fractadyne.exe"),
        (FRACTADYNE_COMMAND, "\\\n", "^\n"),
        (FRACTADYNE_COMMAND, "--", "\u{2014}"),
        (PAGE_LINK, "z=0.05&c=-1,,", "z=1.25&c="),
        (PAGE_LINK, "z=0.05&c=-1,,-1.25e-1+5e-1i&a=16:9", "z=1.5&c=-0.125%2B0.5i"),
        (PAGE_LINK, "z=0.05&c=-1,,-1.25e-1+5e-1i&a=16:9", "s=20&c=-0.125%200.5i,&a=2:1"),
        (MANPWIN, "-c", "-P0 -C"),
        (MU_ENCY, ", Nmax: ", " (Nmax="),
        (FRACTAL_NOW, "F075", "c075"),
        (FRACTAL_NOW, "500", "500 1 0x0 iterationcount"),
        (MU_ENCY, "@ +2.000 000, Nmax: 500", "@ 1.000 000, 500 iterations"),
        (MU_ENCY, " @ +2.000 000,", "\nWidth (and height): 2.000 000\n"),
        (MU_ENCY, "125 000 000 + 0.500 000 0 i", "125 000 +0.500 000i"),
        (MU_ENCY, " 000", "\u{2009}000"),
    ] {
        let opened = open(text.replace(usual, other));
        assert_eq!(geometry(&opened), geometry(&open(text)), "{other}");
        assert_eq!(opened.location.iterations, Some(500));
    }
    assert_eq!(open(png("mandelbrot:url", SITE_LINK)), open(SITE_LINK));
    refused(FRACTAL_NOW.replace("-0.125", "-0.12\n5"), "needs 6 numbers");
    refused(FRACTADYNE_COMMAND.replace("-0.125 0.5", "-0,125 0,5"), "needs 2 numbers");
}

#[test]
fn mdz_has_two_forms_and_a_palette() {
    let corners =
        "mdz fractal settings\naspect 1.5\nxmin -1.625\nxmax 1.375\nymax 1.5\npalette\nfile a.map";
    assert_eq!(geometry(&open(corners)), geometry(&open(MDZ)));
    assert_warns(&open(corners), "another file");
    assert_eq!(open(MDZ.split_once('\n').unwrap().1), open(MDZ));
    assert_eq!(geometry(&open(MDZ.replace("aspect 1.5", "aspect 0.5"))).0[2], 4.0 / 3.0);
    let colouring = open(MDZ).location.colouring.unwrap();
    assert_eq!(colouring.palette().gradient().colours, [[10, 20, 60], [250, 240, 200]].map(Srgb));
    assert_eq!(colouring.density, 256.0);
}

#[test]
fn fractadyne_changed_its_zoom_and_once_had_none() {
    assert_eq!(geometry(&open(FDN.replace("0.2.27", "0.2.9"))).0[2], 8.0 / 3.0);
    let old = open(FDN.replace("zoom=2e0", "zoom=inf").replace("center_re", "center_x"));
    assert!((geometry(&old).0[2] - 4.0 * 8.5f64.exp2() / 720.0).abs() < 1e-12);
    assert!(old.is_scale_ambiguous);
    refused(FDN.replace("-8.5", "-85"), "zoom and upp_log2 give different views");
    let automatic = open(FDN.replace("auto_iter=0", "auto_iter=1"));
    assert_eq!(automatic.location.iterations, None);
    assert_warns(&automatic, "max_iter = 500");
}

#[test]
fn fractal_shark_has_a_centre_or_a_box_or_both() {
    let lines = |skipped: &[&str]| {
        let kept =
            FRACTAL_SHARK.lines().filter(|line| !skipped.iter().any(|it| line.starts_with(it)));
        kept.collect::<Vec<_>>().join("\r\n")
    };
    let older = FRACTAL_SHARK.replace("zoomFactor:", "zoomFactor").replace("X: ", "X :\n// ");
    for text in [lines(&["Center", "zoom"]), lines(&["min", "max"]), older] {
        assert_eq!(geometry(&open(&text)), geometry(&open(FRACTAL_SHARK)), "{text}");
    }
    refused(FRACTAL_SHARK.replace("2e+00", "3"), "different views");
    let second = parse_location(FRACTAL_SHARK_LINES.as_bytes(), Some("all")).unwrap();
    assert_eq!((geometry(&second).0[2], second.location.iterations), (1.0, Some(99)));
}

#[test]
fn imagina_is_hexadecimal_to_the_last_digit() {
    let digits = "e3".repeat(300);
    let text = IMT.replace("0.8", &format!("0.{digits}")).replace("10@-01", "1.8@-590");
    let view = open(text).location.view;
    // 0.e3e3… is 0xe3 / 0xff, less what is cut off.
    let exact =
        rug::Float::with_val(3000, 0xe3) / 0xff * (1 - (rug::Float::with_val(3000, 1) >> 2400u32));
    let error: rug::Float = view.centre.im.to_float(3000) - exact;
    assert!(error.abs() < rug::Float::with_val(53, 1) >> 2420u32);
    assert!((view.zoom.to_float_exp().log2() - (2360.0 + (2.0f64 / 1.5).log2())).abs() < 1e-9);
    refused(IMT.replace("10@-01", "1.5e-6"), "not a hexadecimal number (read as Imagina's");
    refused(IMT.replace("-01", "-99999999"), "hexadecimal places");
    refused(b"\xffIMPV\r\n\0", "Imagina's binary");
}

#[test]
fn a_link_that_stores_no_window_says_what_it_assumed() {
    let (site, bertbaron) = (open(SITE_LINK), open(bertbaron_link()));
    assert_eq!(geometry(&site), ([-0.125, 0.5, 4.0 * 512.0 / 1080.0, 0.0], false));
    assert!((geometry(&bertbaron).0[2] - 2.0).abs() < 1e-12 && bertbaron.location.view.flip);
    let other = open("https://example.org/view?x=-0.125&y=0.5&zoom=2e+0&iter=500");
    for opened in [site, bertbaron, other] {
        assert_eq!(
            (&geometry(&opened).0[..2], opened.location.iterations),
            (&[-0.125, 0.5][..], Some(500))
        );
        assert!(opened.is_scale_ambiguous && opened.warnings.len() == 1, "{:?}", opened.warnings);
    }
    refused(&bertbaron_link()[..90], "cut short (read as a link to bertbaron");
}

#[test]
fn a_link_opens_wherever_it_stands() {
    for link in [CSL_LINK, XAOS_LINK, SITE_LINK] {
        for text in [
            format!("Look: {link}\nNice, no?"),
            format!("[a spiral]({link})"),
            format!("> <{link}>"),
            format!("`{link}`"),
            link.replace('&', "&amp;").replace(',', "%2C").replace(' ', "%20"),
            link.replace("https://", "www."),
        ] {
            assert_eq!(open(&text), open(link), "{text}");
        }
    }
    assert_warns(&open(format!("{CSL_LINK}\nTry 9000 iterations")), "9000");
    assert_warns(&open(format!("{CSL_LINK}\n{SITE_LINK}")), "mandelbrot.site");
    assert_warns(&open(format!("{CSL_LINK}\nx=0 y=1 zoom=5")), "not the link");
}

#[test]
fn pictures_carry_their_locations() {
    for text in [KFR, F3] {
        for picture in [png("comment", text), jpeg(text), tiff(text)] {
            assert_eq!(open(picture), open(text));
        }
    }
    for (name, text) in
        [("Hadal", FIXTURE), ("KallesFraktaler2+", KFR), ("Fraktaler3", F3), ("Fractadyne", FDN)]
    {
        assert_eq!(open(exr(name, text)), open(text));
    }
    assert_eq!(open(png(PNG_KEYWORD, FIXTURE)), open(FIXTURE));
    assert_eq!(open(png("Fractadyne", FDN)), open(FDN));
    for picture in
        [png("Title", KFR), jpeg("quality = 80"), jpeg(""), tiff("A cat"), exr("Other", KFR)]
    {
        assert_refused(parse_location(&picture, None), "holds no location");
    }
    for picture in [png("Comment", KFR), jpeg(KFR), tiff(KFR), exr("Hadal", FIXTURE)] {
        assert_refused(parse_location(&picture[..50], None), "damaged");
    }
    refused(jpeg(&KFR.replace("Power: 2", "Power: 3")), "Kalles Fraktaler's JPEG");
}
