//! The small files that imitate other programs, against the view that they all describe.

use crate::{assert_refused, geometry, paint};
use hadal::unsupported::formats::{read_location, read_palette};
use std::path::Path;

const FOLDER: &str = "../shared/cases/files";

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
                let centre = &opened.location.view.centre;
                let expected = ["-0.74531069155835080152584", "0.11255317658467539435800"];
                for (part, expected) in [&centre.re, &centre.im].into_iter().zip(expected) {
                    assert_eq!(
                        part.to_float(200),
                        expected
                            .parse::<hadal::unsupported::numeric::Decimal>()
                            .unwrap()
                            .to_float(200),
                        "{name}"
                    );
                }
                let ([.., zoom, rotation], flip) = geometry(&opened);
                assert_eq!((zoom, rotation, flip), (1e6, 0.0, name.ends_with("-down")), "{name}");
                assert_eq!(
                    opened.location.iterations,
                    (name != "open-complex-radius").then_some(5000)
                );
                opened_count += 1;
            }
        }
    }
    assert!(opened_count >= 19);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_cases_have_fractints_greys() {
    const PIXELS: [(usize, usize); 6] = [(52, 35), (52, 1), (54, 6), (0, 4), (25, 21), (6, 30)];
    for (file, entry, limit, greys) in [
        ("bands", "Bands", 5000, [125, 163, 255, 1, 149, 20]),
        ("bands", "Bands", 300, [125, 163, 255, 1, 200, 200]),
        ("bands", "Bailout", 5000, [127, 164, 2, 3, 151, 21]),
        ("logmap", "From120", 5000, [5, 43, 135, 136, 169, 212]),
        ("logmap", "Yes", 5000, [125, 153, 166, 167, 180, 215]),
    ] {
        let path = Path::new(FOLDER).join(format!("open-colour-{file}.par"));
        let mut location = read_location(&path, Some(entry)).unwrap().location;
        location.iterations = Some(limit);
        let picture = paint(&location, 64, 36);
        let found = PIXELS.map(|(x, y)| picture[64 * y + x][0]);
        // The smooth count puts about one pixel in seven in the band next to Fractint's.
        let misses: u8 = found.iter().zip(greys).map(|(found, grey)| found.abs_diff(grey)).sum();
        assert!(misses <= 1, "{entry}: {found:?}");
    }
}
