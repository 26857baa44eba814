//! The pixels of an export are the right ones.

use crate::common::mean_difference;
use crate::common::oracle::{Truth, assert_accurate, truths};
use crate::studio::{Studio, assert_says};
use hadal::unsupported::colour::{Painter, Scale, srgb};
use hadal::unsupported::engine::{Detail, Sample, Status};
use hadal::unsupported::formats::read_location;
use hadal::unsupported::view::{Frame, Size};
use image::GenericImageView;

/// It has no symmetry, and its colours do not depend on the frame's counts.
const ASYMMETRIC: &str = r#"re = "-0.16"
im = "1.035"
zoom = "50"
iterations = 200
[colouring]
density = 8.0
distance_shading = 0.0
transfer.fixed.curve = "linear"
"#;
/// Deep, and cheap to render.
pub const DENDRITE: &str = "re = \"0\"\nim = \"1\"\nzoom = \"1e30\"\n";

fn sample_of(truth: &Truth) -> (Sample, Detail) {
    let detail =
        Detail { distance: truth.vector.map(|part| part as f32), angle: 0.0, ..Detail::default() };
    let (count, fraction) = (truth.count as u64, truth.count.fract() as f32);
    let escaped = Sample { count, fraction, status: Status::Escaped as u32 };
    (if truth.count.is_finite() { escaped } else { Sample::INTERIOR }, detail)
}

#[test]
fn odd_sizes_match_direct_iteration_pixel_for_pixel() {
    for (width, height, turn) in
        [(1, 1, ""), (257, 129, ""), (1001, 3, ""), (33, 65, "flip = true\nrotation = 30\n")]
    {
        let studio = Studio::with("in.toml", &format!("{turn}{ASYMMETRIC}"));
        let location = read_location(&studio.path("in.toml"), None).unwrap().location;
        let frame = Frame { view: location.view, size: Size { width, height } };
        let picture = studio.render(&format!("in.toml --size {}", frame.size));
        studio.run(&format!("render in.toml --size {} -o a.npy", frame.size), 0);
        let counts = studio.counts("a.npy");
        assert_eq!((picture.dimensions(), counts.len()), ((width, height), picture.len() / 3));

        let pixels: Vec<_> = picture.enumerate_pixels().zip(counts).step_by(7).collect();
        let sites: Vec<_> = pixels.iter().map(|((x, y, _), _)| frame.site(*x, *y)).collect();
        let painter = Painter::new(
            &location.colouring.unwrap(),
            &Scale::default(),
            frame.size,
            frame.view.flip,
        );
        let is_right = |(((x, y, pixel), count), truth): &((_, f64), Truth)| {
            let (sample, detail) = sample_of(truth);
            let expected = srgb::to_8_bits(painter.paint(sample, detail), *x, *y);
            let pixel: &&image::Rgb<u8> = pixel;
            truth.is_chaotic()
                || truth.shift(*count) < 0.01 && mean_difference(&pixel.0, &expected) <= 1.0
        };
        let checked = pixels.len();
        let right = pixels.into_iter().zip(truths(&frame, &sites, 200)).filter(is_right).count();
        assert!(checked - right <= checked / 100, "{right} of {checked} at {}", frame.size);
    }
}

#[test]
fn a_crop_holds_the_counts_of_its_place_in_a_vast_frame() {
    let studio = Studio::with("in.toml", DENDRITE);
    studio.run(
        "render in.toml --size 1000000x900000 --crop 999984,899992,16,8 -o a.npy --iterations 999",
        0,
    );
    let view = read_location(&studio.path("in.toml"), None).unwrap().location.view;
    let frame = Frame { view, size: Size { width: 1_000_000, height: 900_000 } };
    let sites: Vec<_> = (0..128).map(|k| frame.site(999_984 + k % 16, 899_992 + k / 16)).collect();
    assert_accurate("the corner", studio.counts("a.npy"), &truths(&frame, &sites, 999));
}

#[test]
fn bands_crops_and_shards_meet_without_seams() {
    const FRAME: &str = "in.toml --size 600x500 --samples 2";
    let studio = Studio::with("in.toml", DENDRITE);
    let whole = studio.render(FRAME);
    assert!(studio.stats()["bands"].as_u64() > Some(1));
    for [x, y, width, height] in [[17, 150, 101, 330], [599, 499, 1, 1]] {
        let crop = studio.render(&format!("{FRAME} --crop {x},{y},{width},{height}"));
        assert!(crop == whole.view(x, y, width, height).to_image());
    }
    for shard in [2, 1, 3] {
        assert_says(&studio.run("assemble b.png", 2), "shard");
        studio.run(&format!("render {FRAME} -o b.png --shard {shard}/3"), 0);
    }
    studio.run("assemble b.png", 0);
    assert!(studio.picture("b.png").into_rgb8() == whole);
    assert_eq!(studio.names_in("."), ["a.png", "b.png", "in.toml", "stats.json"]);
}

#[test]
fn an_exported_picture_opens_to_the_same_pixels() {
    let studio = Studio::with("in.toml", include_str!("../fixtures/location-v1.toml"));
    for location in ["", "ferns", "minibrot --palette ink", "whole-set --iterations 40", "in.toml"]
    {
        let first = studio.render(&format!("{location} --size 48x27 --samples 2"));
        assert!(studio.render("a.png --size 48x27 --samples 2") == first, "{location}");
        assert!(first.pixels().any(|pixel| pixel != first.get_pixel(0, 0)), "{location}");
    }
}

#[test]
fn a_palette_name_is_not_mistaken_for_a_file() {
    let studio = Studio::with("hadal", "the program itself");
    let plain = studio.render("whole-set --size 16x9 --look abyss");
    assert!(studio.render("whole-set --size 16x9 --look abyss --palette hadal") == plain);
    assert!(studio.render("whole-set --size 16x9 --look abyss --palette Ember") != plain);
}

#[test]
fn supersampling_is_reproducible_and_nears_the_true_picture() {
    let studio = Studio::new();
    let render = |samples| studio.render(&format!("minibrot --size 32x32 --samples {samples}"));
    let [one, four, sixteen, many] = [1, 4, 16, 256].map(render);
    let errors = [&one, &four, &sixteen].map(|picture| mean_difference(picture, &many));
    assert!(errors[1] < errors[0] / 1.5 && errors[2] < errors[1] / 1.5, "{errors:?}");
    let more_cores = "render minibrot --size 32x32 --samples 4 -o b.png";
    studio.command("exec", more_cores).env("RAYON_NUM_THREADS", "3").output().unwrap();
    assert!(studio.picture("b.png").into_rgb8() == four);
}

#[test]
fn samples_are_averaged_in_linear_light() {
    // One pixel, on the straight edge between the black inside and a white outside.
    let edge = "re = \"0\"\nim = \"256\"\nzoom = \"1e6\"\niterations = 1\n";
    let white =
        "[colouring]\npalette.colours = [\"#ffffff\"]\ndistance_shading = 0\nslope_lighting = 0";
    let studio = Studio::with("in.toml", &format!("{edge}{white}"));
    let grey = studio.render("in.toml --size 1x1 --samples 256 --engine mpfr")[(0, 0)][0];
    assert!(grey.abs_diff(188) <= 4, "half of white's light is level 188, and not {grey}");
}

#[test]
fn a_grey_of_128_is_128_in_every_pixel() {
    let studio = Studio::with("grey.map", &"128 128 128\n".repeat(256));
    let arguments = "whole-set --size 64x64 --crop 0,0,64,8 --palette grey.map";
    for samples in [1, 7] {
        assert!(
            studio
                .render(&format!("{arguments} --samples {samples}"))
                .iter()
                .all(|level| *level == 128)
        );
        studio.render(&format!("{arguments} --samples {samples} --bit-depth 16"));
        let deep = studio.picture("a.png");
        assert!(deep.as_rgb16().unwrap().iter().all(|level| *level == 128 * 257));
    }
}

#[test]
fn sixteen_bits_hold_what_eight_dither() {
    let studio = Studio::with("in.toml", DENDRITE);
    let coarse = studio.render("in.toml --size 96x64");
    studio.render("in.toml --size 96x64 --bit-depth 16");
    let fine = studio.picture("a.png").into_rgb16();
    let errors = coarse.iter().zip(fine.iter()).map(|(a, b)| f64::from(*a) - f64::from(*b) / 257.0);
    assert!(errors.clone().all(|error| error.abs() < 1.0));
    assert!(errors.clone().any(|error| error.abs() > 0.7), "there is no dither");
    assert!((errors.sum::<f64>() / fine.len() as f64).abs() < 0.02);
    assert!(fine.iter().filter(|level| *level % 257 != 0).count() > fine.len() * 9 / 10);
}

#[test]
fn shading_is_the_same_on_every_engine_and_at_every_depth() {
    for (zoom, engines) in [
        ("1e3", &["perturbation", "single", "fixed --device cpu"][..]),
        ("1e40", &["perturbation", "perturbation --device gpu"]),
        ("1e400", &["perturbation", "perturbation --device gpu"]),
    ] {
        // The palette is plain, so that only shading shows.
        let studio = Studio::with(
            "in.toml",
            &format!(
                "{}[colouring]\npalette.colours = [\"#c0c0c0\"]",
                DENDRITE.replace("1e30", zoom)
            ),
        );
        let render = |engine| {
            studio.render(&format!("in.toml --size 16x8 --iterations 2000 --engine {engine}"))
        };
        let exact = render("mpfr");
        assert!(exact.iter().any(|level| *level < 100) && exact.iter().any(|level| *level > 180));
        for engine in engines {
            assert!(mean_difference(&render(engine), &exact) < 0.2, "{engine} at {zoom}");
        }
    }
}
