//! No picture is black for want of iterations, unless the user is told.

use crate::studio::{Studio, assert_says};

/// What `render` said, the undecided share, and the counts.
fn render(re: &str, im: &str, zoom: &str, flags: &str) -> (String, f64, Vec<f64>) {
    let studio = Studio::with("a.toml", &format!("re = '{re}'\nim = '{im}'\nzoom = '{zoom}'"));
    let said = studio.run(&format!("render a.toml -o a.npy --stats stats.json {flags}"), 0);
    (said, studio.stats()["undecided"].as_f64().unwrap(), studio.counts("a.npy"))
}

#[test]
fn the_limit_rises_until_a_neck_shows() {
    let (said, undecided, counts) =
        render("-0.75", "0.000005", "1e11", "--size 96x54 --device cpu");
    assert!(undecided < 0.001 && !said.contains("iterations"), "{undecided} {said}");
    // Boll's observation: the count times the height above the neck tends to π.
    let least = counts.iter().copied().fold(f64::INFINITY, f64::min);
    assert!((least * 0.000005 - std::f64::consts::PI).abs() < 1e-4, "{least}");
    assert!(counts.iter().filter(|count| count.is_finite()).count() > counts.len() / 2);
}

#[test]
fn the_inside_of_the_cusp_is_proven() {
    for device in ["cpu", "gpu"] {
        let flags = format!("--size 96x54 --device {device}");
        let (said, undecided, counts) = render("0.25", "0", "1e10", &flags);
        assert!(undecided == 0.0 && !said.contains("iterations"), "{undecided} {said}");
        assert!(counts.iter().all(|count| count.is_infinite()));
    }
}

#[test]
fn a_limit_that_is_too_low_is_named_with_one_to_try() {
    for device in ["cpu", "gpu"] {
        let flags = format!("--size 16x9 --iterations 5000 --device {device}");
        let (said, undecided, _) = render("-0.75", "0.000005", "1e11", &flags);
        // The cardioid's edge is at −¾ + ¾·im², and four columns lie within it.
        assert_eq!(undecided, 0.75);
        assert_says(&said, "75% of the picture ran out of iterations at 5000");
        assert_says(&said, "try --iterations 50000");
    }
}

#[test]
fn every_engine_and_device_warns_in_the_same_words() {
    let warning = |flags: &str| {
        render("-0.745", "0.113", "100", &format!("--size 64x36 --iterations 30 {flags}")).0
    };
    let expected = warning("--device cpu");
    assert_says(&expected, "ran out of iterations at 30");
    for flags in ["--device gpu", "--engine mpfr", "--engine fixed --device cpu"] {
        assert_eq!(warning(flags), expected, "{flags}");
    }
}

#[test]
fn an_automatic_limit_that_runs_out_writes_the_file_and_fails() {
    // Points so near the neck are beyond any limit, and beyond any proof.
    let studio = Studio::with("in.toml", "re = '-0.75'\nim = '0'\nzoom = '1e100'");
    let job = "render in.toml --size 16x16 --stats stats.json";
    let said = studio.run(&format!("{job} -o a.png"), 1);
    assert_says(&said, "ran out of iterations at 1000000000000000");
    assert!(said.contains("zoom out") && !said.contains("--iterations"), "{said}");
    let undecided = studio.stats()["undecided"].clone();

    for shard in 1..=2 {
        studio.run(&format!("{job} -o b.png --shard {shard}/2"), 0);
    }
    assert_eq!(studio.run("assemble b.png --stats stats.json", 1), said);
    assert_eq!(studio.stats()["undecided"], undecided);
    assert!(studio.picture("a.png") == studio.picture("b.png"));
    // The picture carries its limit, which then counts as given.
    assert_says(&studio.run("render a.png --size 16x16 -o c.png", 0), "ran out of iterations");
}

#[test]
fn stored_bands_count_towards_the_undecided_share() {
    let studio = Studio::new();
    let job =
        "render seahorses --size 32x32 --iterations 200 -o a.png --shard 1/1 --stats stats.json";
    let said = studio.run(job, 0);
    let undecided = studio.stats()["undecided"].clone();
    assert_says(&said, "ran out of iterations");
    std::fs::remove_file(studio.path("a.png.parts/000003.part")).unwrap();
    assert_eq!(studio.run(job, 0), said);
    assert!(studio.stats()["undecided"] == undecided && studio.stats()["bands_rendered"] == 1);
}
