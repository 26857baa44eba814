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
