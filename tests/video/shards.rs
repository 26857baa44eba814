//! Shards, run by GNU parallel as the manual has it, and `hadal assemble`.

use crate::{
    HADAL, assert_fails, command, decoded, hadal, names_in, place, stats, succeed, video,
    wait_until,
};
use hadal::unsupported::export::Shard;
use hadal::unsupported::export::video::Parts;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::tempdir;

/// Runs each of four shards that its log does not show as done. Each leaves its process id.
fn parallel(folder: &Path, job: &str) -> Command {
    let mut parallel = command("parallel", folder, "--jobs 4 --joblog log --resume-failed");
    parallel.arg(format!("echo $$ > pid{{}}; exec \"$HADAL\" {job} --shard {{}}/4"));
    parallel.args([":::", "1", "2", "3", "4"]).env("HADAL", HADAL);
    parallel.env("HOME", folder).env("PARALLEL_SHELL", "/bin/sh");
    parallel
}

fn assert_shards_survive_a_kill(job: &str, output: &str, frames: usize) {
    let [whole, alone, shared] = [(); 3].map(|()| tempdir().unwrap());
    let (job, folder) = (format!("{job} -o {output}"), shared.path());
    succeed(&mut hadal(whole.path(), &job));
    // Posters and videos deal out their parts differently.
    succeed(&mut hadal(alone.path(), &format!("{job} --shard 2/4")));
    let parts = format!("{output}.parts");
    let names = names_in(&alone.path().join(&parts));
    let first_name = names.iter().find(|name| name.ends_with(".part")).unwrap();

    let mut first_try = parallel(folder, &job).stderr(Stdio::null()).spawn().unwrap();
    let first_part = folder.join(&parts).join(first_name);
    wait_until("shard 2's first part", || first_part.exists());
    succeed(command("sh", folder, "-c").arg("read id < pid2; kill -KILL $id"));
    assert!(!first_try.wait().unwrap().success());
    let mut assemble = hadal(folder, &format!("assemble {output}"));
    assert_fails(&mut assemble, 2, "missing or unfinished: shard 2/4;");

    succeed(&mut parallel(folder, &job));
    let runs = fs::read_to_string(folder.join("log")).unwrap().lines().count() - 1;
    assert_eq!(runs, 5, "only the killed shard runs again");
    succeed(&mut assemble);
    let pixels = decoded(folder, output);
    assert_eq!(pixels.len(), frames);
    assert_eq!(pixels, decoded(whole.path(), output));
    assert!(!folder.join(parts).exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs GNU parallel")]
fn a_poster_in_four_shards_has_the_same_pixels_though_one_is_killed() {
    assert_shards_survive_a_kill("render crab --size 800x600 --samples 16", "poster.png", 1);
}

#[test]
#[cfg_attr(windows, ignore = "needs GNU parallel")]
fn a_video_in_four_shards_has_the_same_pixels_though_one_is_killed() {
    let job = "video seahorses --size 96x54 --seconds 8 --fps 12 --rotate 90";
    assert_shards_survive_a_kill(job, "dive.mp4", 96);
}

#[test]
fn numbered_frames_are_checked_like_any_other_part() {
    let [whole, shared] = [(); 2].map(|()| tempdir().unwrap());
    let (job, folder) =
        ("video seahorses -o dive.png --size 48x27 --seconds 4 --fps 10", shared.path());
    succeed(&mut hadal(whole.path(), job));
    let shard = |number: u32| hadal(folder, &format!("{job} --shard {number}/3"));
    let mut assemble = hadal(folder, "assemble dive.png");
    succeed(&mut shard(3));
    assert_fails(&mut assemble, 2, "missing or unfinished: shard 1/3, 2/3;");
    assert_fails(shard(1).args(["--rotate", "5"]), 2, "the work of a different command");
    succeed(&mut shard(1));
    succeed(&mut shard(2));

    fs::write(folder.join("dive-00001.png"), "spoilt").unwrap();
    fs::remove_file(folder.join("dive-00018.png")).unwrap();
    assert_fails(&mut assemble, 2, "frames are missing or damaged: shard 1/3, 3/3;");
    // It could as well be the user's own file.
    assert_fails(&mut shard(1), 2, "dive-00001.png already exists");
    succeed(shard(1).arg("--force"));
    succeed(&mut shard(3));
    succeed(&mut assemble);
    assert_eq!(names_in(folder), names_in(whole.path()));
    assert_eq!(decoded(folder, "dive-%05d.png"), decoded(whole.path(), "dive-%05d.png"));
}

#[test]
fn shards_get_like_shares_of_a_dive_that_grows_costlier() {
    for (frames, count) in [(600, 4), (3600, 4), (36_000, 16)] {
        let order = Parts::of(&video(place("crab"), "1920x1080", frames));
        let cost = |number| {
            let parts = order.made_by(Shard::new(number, count).ok()).into_iter();
            parts.flat_map(|part| order.frames_of(part)).map(f64::from).sum::<f64>()
        };
        let costs: Vec<f64> = (1..=count).map(cost).collect();
        let mean = costs.iter().sum::<f64>() / f64::from(count);
        assert!(costs.iter().all(|cost| *cost < 1.2 * mean), "{frames} frames: {costs:?}");
    }
}

#[test]
fn shards_divide_the_strips() {
    let folder = tempdir().unwrap();
    let rendered = |flags: String| {
        let job = "video crab --size 32x18 --seconds 4 --fps 10 --stats stats.json";
        succeed(&mut hadal(folder.path(), &format!("{job} {flags}")));
        stats(folder.path())["strips_rendered"].as_u64().unwrap()
    };
    let whole = rendered("-o whole.png --strips whole".into());
    let shares = [1, 2].map(|it| rendered(format!("-o a.png --strips shared --shard {it}/2")));
    assert_eq!(shares[0] + shares[1], whole);
    assert!(shares.iter().all(|share| *share > whole / 4), "{shares:?}");
    assert_eq!(names_in(&folder.path().join("shared")), names_in(&folder.path().join("whole")));
    assert_eq!(decoded(folder.path(), "a-%05d.png"), decoded(folder.path(), "whole-%05d.png"));
    // With no folder in common, only those between their runs are made twice.
    assert!(rendered("-o b.png --shard 2/2".into()) < whole * 2 / 3);
}
