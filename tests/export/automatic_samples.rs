//! `--samples auto`.

use crate::pictures::DENDRITE;
use crate::studio::{Studio, assert_says};
use image::{GenericImageView, RgbImage};

fn rms_difference(one: &RgbImage, other: &RgbImage) -> f64 {
    let squares = one.iter().zip(other.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    (squares.sum::<f64>() / one.len() as f64).sqrt()
}

#[test]
fn it_is_as_near_to_the_true_picture_as_sixteen_samples() {
    let studio = Studio::with("in.toml", DENDRITE);
    for place in ["in.toml", "in.toml --look carnival", "whole-set --look classic"] {
        let render = |samples| studio.render(&format!("{place} --size 96x64 --samples {samples}"));
        let [automatic, sixteen, many] = ["auto", "16", "256"].map(render);
        let [ours, theirs] = [automatic, sixteen].map(|picture| rms_difference(&picture, &many));
        assert!(ours <= theirs, "{ours} against {theirs} at {place}");
    }
}

#[test]
fn it_is_the_same_in_every_run_crop_and_shard_on_both_devices() {
    let studio = Studio::with("in.toml", &(DENDRITE.replace("1e30", "4") + "iterations = 60"));
    for engine in ["perturbation --device cpu", "single"] {
        let frame = format!("in.toml --size 130x90 --samples auto --engine {engine}");
        let whole = studio.render(&frame);
        for [x, y, width, height] in [[17, 30, 61, 33], [129, 89, 1, 1], [1, 0, 3, 90]] {
            let crop = studio.render(&format!("{frame} --crop {x},{y},{width},{height}"));
            assert!(crop == whole.view(x, y, width, height).to_image(), "{engine} at {x},{y}");
        }
        studio.run(&format!("render {frame} -o b.png --shard 2/2 --force"), 0);
        let said = studio.run(&format!("render {frame} -o b.png --shard 1/2 --force --verify"), 0);
        assert_says(&said, "passed");
        studio.run("assemble b.png --force", 0);
        assert!(studio.picture("b.png").into_rgb8() == whole, "{engine}");
    }
}

#[test]
fn the_gpu_places_and_averages_the_samples_as_the_cpu_does() {
    let studio = Studio::with("in.toml", &(DENDRITE.replace("1e30", "4") + "iterations = 60"));
    let [on_gpu, on_cpu] = ["gpu", "cpu"].map(|device| {
        studio.render(&format!(
            "in.toml --size 130x90 --samples auto --engine perturbation --device {device}"
        ))
    });
    let difference = rms_difference(&on_gpu, &on_cpu);
    assert!(difference < 0.3, "{difference}");
}
