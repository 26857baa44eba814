//! The small files that imitate other programs, against the view that they all describe.

use crate::{assert_refused, geometry};
use hadal::unsupported::formats::{Opened, read_location, read_palette};
use hadal::unsupported::numeric::Decimal;
use std::path::Path;
use std::process::Command;

const FOLDER: &str = "../shared/cases/files";

/// Some formats give a corner or a width, whose last digit is rounded.
fn assert_is_the_view(opened: &Opened, name: &str, expected_zoom: f64) {
    let centre = &opened.location.view.centre;
    let expected = ["-0.74531069155835080152584", "0.11255317658467539435800"];
    for (part, expected) in [&centre.re, &centre.im].into_iter().zip(expected) {
        let error = part.to_float(200) - expected.parse::<Decimal>().unwrap().to_float(200);
        assert!(error.abs() < 1e-24, "{name}");
    }
    let ([.., zoom, rotation], flip) = geometry(opened);
    assert!((zoom / expected_zoom - 1.0).abs() < 1e-12, "{name}");
    assert_eq!((rotation, flip), (0.0, name.ends_with("-down")), "{name}");
    assert_eq!(opened.location.iterations, (name != "open-complex-radius").then_some(5000));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_cases_open_as_the_view_or_name_their_cause() {
    let mut opened_count = 0;
    for path in Path::new(FOLDER).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        match name {
            "README" => {}
            "refuse-burning-ship" => assert_refused(read_location(&path, None), "the Burning Ship"),
            "refuse-julia" => assert_refused(read_location(&path, None), "a Julia set"),
            "refuse-imagina" => assert_refused(read_location(&path, None), "Imagina's binary"),
            _ if name.starts_with("palette-") => {
                assert!(!read_palette(&path).unwrap().warnings.is_empty())
            }
            _ => {
                let opened = read_location(&path, None).unwrap();
                assert_is_the_view(&opened, name, 1e6);
                opened_count += 1;
            }
        }
    }
    assert!(opened_count >= 19);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_cases_of_more_programs_open_as_the_view_or_name_their_formula() {
    let files = Path::new("../shared/cases/more-files").read_dir().unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert!(paths.len() >= 19);
    for path in paths.iter().filter(|path| !path.ends_with("README.md")) {
        let read = read_location(path, None);
        match path.file_stem().unwrap().to_str().unwrap() {
            "refuse-command-line" => assert_refused(read, "Buffalo"),
            "refuse-fractalshades" => assert_refused(read, "the Burning Ship"),
            "refuse-gnofract" => assert_refused(read, "Nova"),
            "refuse-manpwin" => assert_refused(read, "formula 54"),
            "open-site" => assert_is_the_view(&read.unwrap(), "open-site", 2f64.powi(30) / 1080.0),
            name => assert_is_the_view(&read.unwrap(), name, 1e6),
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_cases_have_fractints_greys() {
    const PIXELS: [(u32, u32); 6] = [(52, 35), (52, 1), (54, 6), (0, 4), (25, 21), (6, 30)];
    for (file, entry, limit, greys) in [
        ("bands", "Bands", 5000, [125, 163, 255, 1, 149, 20]),
        ("bands", "Bands", 300, [125, 163, 255, 1, 200, 200]),
        ("bands", "Bailout", 5000, [127, 164, 2, 3, 151, 21]),
        ("logmap", "From120", 5000, [5, 43, 135, 136, 169, 212]),
        ("logmap", "Yes", 5000, [125, 153, 166, 167, 180, 215]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("greys.png");
        // The last pixel's count changes within a millionth of a pixel, so it needs MPFR.
        let flags = format!("--entry {entry} --iterations {limit} --size 64x36 --engine mpfr -o");
        let mut command = Command::new(env!("CARGO_BIN_EXE_hadal"));
        command.args(["render", &format!("{FOLDER}/open-colour-{file}.par")]);
        assert!(command.args(flags.split(' ')).arg(&output).output().unwrap().status.success());
        let picture = image::open(output).unwrap().into_rgb8();
        let found = PIXELS.map(|pixel| picture[pixel][0]);
        // Its steps from Fractint's radius to ours are traced in f64, which may miss by one.
        assert!(found[..5] == greys[..5] && found[5].abs_diff(greys[5]) <= 1, "{entry}: {found:?}");
    }
}
