//! Real files from other programs, each against what its source says of it.

use crate::{assert_refused, assert_warns, counts};
use hadal::unsupported::colour::{Curve, FixedTransfer, Srgb, Transfer};
use hadal::unsupported::formats::{Document, Opened, read_location, read_palette};
use std::path::{Path, PathBuf};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn sample(name: &str) -> PathBuf {
    Path::new("../shared/samples").join(name)
}

fn assert_zoom(opened: &Opened, decades: f64) {
    assert!(
        (opened.location.view.zoom.to_float_exp().log10() - decades).abs() < 1e-6,
        "{opened:?}"
    );
}

fn check(path: &Path) {
    let entry = |name| read_location(path, name);
    let open = || entry(None).unwrap();
    let view = || open().location.view;
    let colours = || read_palette(path).unwrap().colouring.palette().gradient().colours;
    let reds = [[0, 0, 0], [215, 0, 5], [0, 0, 0], [255, 255, 255]].map(Srgb);
    match path.file_name().unwrap().to_str().unwrap() {
        "1e50.kfr" => {
            assert_zoom(&open(), 50.0);
            let transfer = open().location.colouring.unwrap().transfer();
            assert!(matches!(
                transfer,
                Transfer::Fixed(FixedTransfer { curve: Curve::DistanceLog, .. })
            ));
        }
        "1e1086.kfr" => {
            assert_zoom(&open(), 1086.0);
            assert_warns(&open(), "Ratio");
        }
        "07-deep-1e30.kfr" => assert!(view().flip && open().warnings.is_empty()),
        "01-2-Burning-Ship.kfr" => assert_refused(entry(None), "is Burning Ship"),
        "00-3-Mandelbrot.kfr" => assert_refused(entry(None), "power 3"),
        "3_layers_reds.kfp" | "reds.toml" => assert_eq!(colours(), reds),
        "golden.kfp" => {
            assert_eq!(colours()[2], Srgb([251, 175, 0]));
            assert_refused(entry(None), "FractalType 3");
        }
        "dark_colors.kfp" => {
            assert!(colours().len() > 1);
            assert_refused(entry(None), "power 3");
        }
        "fast_changes.kfp" => assert_eq!((colours().len(), view().rotation), (1005, 160.3517)),
        "icon-head.f3.toml" => assert_eq!(view().centre.im.as_str(), "0"),
        "07-deep-1e30.f3.toml" => assert!(!view().flip && open().warnings.is_empty()),
        "09-deep-6.1e500.f3.toml" => assert_zoom(&open(), 500.0 + 8.12f64.log10()),
        "multiline.f3.toml" => {
            assert!(view().centre.re.as_str().contains("51106503972284"));
            assert_warns(&open(), "too few digits");
        }
        "glitch_test_5.toml" => assert!(view().centre.im.as_str().ends_with("946e-07")),
        "olbaid5.toml" => assert_eq!((view().rotation, view().flip), (-38.0, true)),
        "burning_ship_test.toml" => assert_refused(entry(None), "is the Burning Ship"),
        "2021-04-20-001.upr" => assert_zoom(&open(), (2.1559107e11f64 / 0.75).log10()),
        "demo.par" => {
            assert_eq!(
                (view().centre.re.as_str(), open().location.iterations),
                ("-0.5", Some(678))
            );
            assert_refused(entry(Some("2")), "lambda");
        }
        "radar.par" => {
            assert_eq!((view().centre.im.as_str(), view().rotation), ("0.206581369", 90.0));
            let names = Vec::from_iter(
                Document::read(path).unwrap().entries().into_iter().map(|it| it.name),
            );
            let is_refused = |name: &&String| read_location(path, Some(name)).is_err();
            assert_eq!(names.len(), 10);
            assert_eq!(Vec::from_iter(names.iter().filter(is_refused)), ["Julia2-3D"]);
            assert_eq!(entry(Some("Curly mandelbrot")).unwrap().location.iterations, Some(1900));
            let c = entry(Some("julia-wrong")).unwrap().location.view.julia.unwrap();
            assert_eq!(c.to_string(), "-1.25136156582111,0.0290455380808344");
        }
        "MossyFractalGarden.par" => assert_refused(entry(None), "type \"formula\""),
        "altern.map" => assert_eq!((colours().len(), colours()[1]), (255, Srgb([251, 255, 255]))),
        "landscap.map" => assert_eq!((colours().len(), colours()[0]), (255, Srgb([0, 0, 168]))),
        "nice.map" => assert_eq!(colours().len(), 255),
        "wiki14.ini" => assert_eq!((open().location.iterations, view().flip), (Some(14000), false)),
        "e50.ini" => {
            assert_eq!((open().location.iterations, open().warnings.len()), (Some(263010), 0))
        }
        "dblspira.xpf" => {
            assert_zoom(&open(), (4.0 / 1.083571743e-6f64).log10());
            assert_eq!((open().location.iterations, view().flip), (Some(144), true));
        }
        "julia.xpf" => assert_refused(entry(None), "another plane"),
        "spiralblues.mdz" => {
            assert!((view().zoom.to_float_exp().to_f64() / 4.02e9 - 1.0).abs() < 0.002);
            assert_warns(&open(), "another file");
        }
        "floral.mdz" => assert_refused(entry(None), "mandel-celtic hybrid"),
        "07-deep-1e30.fdn" => {
            let twin =
                read_location(&sample("f3-toml/07-deep-1e30.f3.toml"), None).unwrap().location;
            assert_zoom(&open(), 30.0);
            assert_eq!(view().centre.to_floats(200), twin.view.centre.to_floats(200));
            assert_eq!((open().location.iterations, view().flip), (twin.iterations, false));
        }
        "deep-sample.fdn" => {
            assert_eq!(view().zoom.to_float_exp().log10().round(), 1106.0);
            assert_warns(&open(), "height is a guess");
        }
        other => panic!("{other} has no expectation"),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_samples_meet_their_expectations() {
    let samples: Vec<_> = files_in(&sample("")).iter().flat_map(|kind| files_in(kind)).collect();
    assert_eq!(samples.len(), 32);
    samples.iter().for_each(|path| check(path));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_twins_render_as_mirror_images() {
    const SIDE: usize = 32;
    let [kfr, f3] = ["kfr/07-deep-1e30.kfr", "f3-toml/07-deep-1e30.f3.toml"]
        .map(|name| counts(&read_location(&sample(name), None).unwrap().location, SIDE as u32));
    assert_ne!(kfr, f3);
    assert!(kfr.chunks(SIDE).eq(f3.chunks(SIDE).rev()));
}
