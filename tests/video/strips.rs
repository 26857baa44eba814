//! `--strips`.

use crate::common::oracle::{assert_accurate, truths};
use crate::{assert_fails, command, decoded, hadal, names_in, place, stats, succeed};
use exr::prelude::{AttributeValue, FlatSamples, Text, read_first_flat_layer_from_file};
use hadal::unsupported::formats::parse_location;
use hadal::unsupported::view::{Frame, Size};
use std::fs;
use std::path::Path;
use tempfile::tempdir;

const JOB: &str = "video seahorses --seconds 1 --fps 10 --stats stats.json --force";

/// Gives `strips_rendered`.
fn film(folder: &Path, flags: &str) -> u64 {
    let size = if flags.contains("--size") { "" } else { "--size 96x54" };
    succeed(&mut hadal(folder, &format!("{JOB} {size} {flags}")));
    stats(folder)["strips_rendered"].as_u64().unwrap()
}

fn strips_in(folder: &Path) -> Vec<String> {
    names_in(&folder.join("s")).into_iter().filter(|name| name.ends_with(".exr")).collect()
}

#[test]
fn another_look_pace_rotation_or_a_smaller_size_samples_nothing() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    assert_eq!(film(folder, "-o a.png --strips s"), strips_in(folder).len() as u64);
    // Its 48 rows of 432 samples take ten bytes each.
    let bytes = folder.join("s/0000018.exr").metadata().unwrap().len();
    assert!((207_360..211_000).contains(&bytes), "{bytes}");
    let again = "--look gilt --pace even --rotate 77 --shutter 0.5";
    assert_eq!(film(folder, &format!("-o b.png --strips s {again}")), 0);
    assert_eq!(stats(folder)["pixels_ms"], 0.0);
    film(folder, &format!("-o c.png {again}"));
    assert_eq!(decoded(folder, "b-%05d.png"), decoded(folder, "c-%05d.png"));
    for size in ["64x36", "30x50", "4x4"] {
        assert_eq!(film(folder, &format!("-o d.png --strips s --size {size}")), 0, "{size}");
    }

    let all = strips_in(folder).len() as u64;
    assert_eq!(film(folder, "-o e.png --strips s --look silk"), all, "it needs the stripes");
    assert_eq!(film(folder, "-o b.png --strips s --look gilt"), 0);
    assert_eq!(film(folder, "-o e.png --strips s --look harlequin"), all, "it needs the angles");
    assert!(film(folder, "-o f.png --strips s --size 128x72") >= all);
}

#[test]
fn damaged_strips_are_made_again() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    film(folder, "-o a.png --strips s");
    let paths = Vec::from_iter(strips_in(folder).iter().map(|name| folder.join("s").join(name)));
    let spoil = |at: usize, change: fn(&mut Vec<u8>)| {
        let mut bytes = fs::read(&paths[at]).unwrap();
        change(&mut bytes);
        fs::write(&paths[at], bytes).unwrap();
    };
    // No frame shows the first.
    spoil(0, |bytes| bytes[50_000] ^= 1);
    spoil(12, |bytes| bytes[50_000] ^= 1);
    spoil(13, |bytes| bytes.truncate(70_000));
    spoil(14, Vec::clear);
    spoil(15, |bytes| {
        let at = bytes.windows(5).position(|it| it == b"\"re\":").unwrap();
        bytes[at + 12] ^= 1;
    });
    fs::remove_file(&paths[16]).unwrap();
    assert_eq!(film(folder, "-o b.png --strips s"), 6);
    assert_eq!(decoded(folder, "b-%05d.png"), decoded(folder, "a-%05d.png"));
    assert_eq!(film(folder, "-o b.png --strips s"), 0);
}

#[test]
fn what_belongs_to_another_place_or_program_is_refused_by_name_and_kept() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    film(folder, "-o a.png --strips s --size 16x10");
    let strips = strips_in(folder);
    let cause = format!("{} is a strip of another place", strips[0]);
    assert_fails(&mut hadal(folder, "video crab -o b.mp4 --strips s"), 2, &cause);
    assert_eq!(strips_in(folder), strips);
    succeed(&mut hadal(folder, "render whole-set -o s/mine.exr --size 8x8"));
    let mut video = hadal(folder, "video seahorses -o b.mp4 --strips s");
    assert_fails(&mut video, 2, "mine.exr is not a strip that Hadal made");
    assert_fails(
        &mut hadal(folder, "video crab -o b.mp4 --strips stats.json"),
        2,
        "cannot keep strips",
    );
}

#[test]
fn strips_that_the_disk_cannot_hold_are_refused_and_the_kept_ones_stay() {
    let folder = tempdir().unwrap();
    // Over two terabytes.
    fs::write(folder.path().join("deep.toml"), "re = '0'\nim = '1'\nzoom = '1e12000'").unwrap();
    let words = "video deep.toml -o a.png --seconds 1 --fps 2 --strips s --device cpu";
    assert_fails(&mut hadal(folder.path(), words), 2, "TiB in s, which has");
    assert_eq!(names_in(folder.path()), ["deep.toml"]);

    let small = format!("{words} --size 16x10 --from 5e11999 --force --stats stats.json");
    succeed(&mut hadal(folder.path(), &small));
    assert_fails(hadal(folder.path(), words).arg("--force"), 2, "TiB in s, which has");
    succeed(&mut hadal(folder.path(), &small));
    assert_eq!(stats(folder.path())["strips_rendered"], 0);
}

#[test]
fn a_strip_of_each_version_is_still_read_and_serves_only_its_own_stretch() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let stretched = fixtures.join("location-v3-stretched.toml");
    let plain = Path::new("seahorses");
    for (fixture, place) in
        [("strip-v1.exr", plain), ("strip-v2.exr", &*stretched), ("strip-v3.exr", plain)]
    {
        let folder = tempdir().unwrap();
        let folder = folder.path();
        fs::create_dir(folder.join("s")).unwrap();
        fs::copy(fixtures.join(fixture), folder.join("s/0000018.exr")).unwrap();
        let job = JOB.replace("seahorses", "-o a.png --strips s --size 16x10");
        succeed(hadal(folder, &job).arg(place));
        assert_eq!(stats(folder)["strips_rendered"], strips_in(folder).len() - 1);
        if place == stretched {
            let plain = format!("{job} --re -0.75 --im 0.125 --zoom 20");
            assert_fails(&mut hadal(folder, &plain), 2, "another folder");
        }
    }
}

/// By Kalles Fraktaler's formula, from nothing but each file's own header.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Debian's tools")]
fn strips_are_exponential_maps_by_direct_iteration() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    film(folder, "-o a.png --strips s");
    let (names, mut zooms) = (strips_in(folder), Vec::new());
    for name in [0, 10, 20].map(|at| &names[at]) {
        // OpenEXR's own tool must decode every pixel to write them again.
        succeed(&mut command("exrmaketiled", folder, &format!("s/{name} tiled.exr")));
        let layer = read_first_flat_layer_from_file(folder.join("tiled.exr")).unwrap().layer_data;
        let attribute = |name: &str| layer.attributes.other[&Text::from(name)].clone();
        let (AttributeValue::Text(kfr), AttributeValue::I32(limit)) =
            (attribute("KallesFraktaler2+"), attribute("Iterations"))
        else {
            panic!("{name} lacks its parameters");
        };
        assert_eq!(attribute("IterationsBias"), AttributeValue::I32(1024));
        let kfr = kfr.to_string().replace("ExponentialMap: 1", "");
        let view = parse_location(kfr.as_bytes(), None).unwrap().location.view;
        assert_eq!((&view.centre, view.flip), (&place("seahorses").view.centre, false));
        zooms.push(view.zoom.to_float_exp().log2());
        let value = |channel: &str, at: usize| {
            let found = layer.channel_data.list.iter().find(|it| it.name.eq(channel)).unwrap();
            match &found.sample_data {
                FlatSamples::U32(words) if words[at] == u32::MAX => f64::INFINITY,
                FlatSamples::U32(words) => words[at].into(),
                floats => floats.value_by_flat_index(at).to_f32().into(),
            }
        };

        let (width, height) = (layer.size.0 as f64, layer.size.1 as f64);
        let picks = Vec::from_iter((0..layer.size.area()).step_by(97));
        let shrink = |at: usize| (-((at / layer.size.0) as f64) / height).exp2();
        // The same view with 64 times as many pixels each way places the sites finely enough.
        let fine = Frame { view, size: Size { width: 1, height: 64 * layer.size.1 as u32 } };
        let site = |&at: &usize| {
            let (down, right) = (std::f64::consts::TAU * at as f64 / width).sin_cos();
            [right, -down]
                .map(|it| (it * width.hypot(height) / 2.0 * shrink(at) * 64.0 * 256.0) as i32)
        };
        let mut truths = truths(&fine, &Vec::from_iter(picks.iter().map(site)), limit as u64);
        for (truth, &at) in truths.iter_mut().zip(&picks) {
            truth.vector = truth.vector.map(|it| it / 64.0 / shrink(at));
            if truth.count.is_finite() && truth.distance() > 1.0 {
                let apart =
                    (value("DEX", at) - truth.vector[0]).hypot(value("DEY", at) - truth.vector[1]);
                assert!(apart < 0.05 * truth.distance(), "{name}, sample {at}");
            }
            // A strip's samples are three of its pixels apart.
            truth.vector = truth.vector.map(|it| it / 3.0);
        }
        let counts = picks.iter().map(|&at| value("N", at) + value("NF", at) - 1024.0);
        assert_accurate(name, counts, &truths);
    }
    assert!(zooms.windows(2).all(|it| (it[0] - it[1] - 10.0).abs() < 1e-9), "{zooms:?}");
}
