//! A resumed or an assembled video reports what one made in a single run does.

use crate::{assert_fails, hadal, names_in, stats, succeed};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::tempdir;

/// It flashes, and its limit is too low.
const FLAWED: &str =
    "video whole-set --size 32x18 --seconds 1 --fps 24 --look classic --cycle 5 --iterations 10";

/// The warnings of a command that succeeds, and the findings in its statistics.
fn findings(command: &mut Command, folder: &Path) -> (Vec<String>, [Value; 4]) {
    let output = command.args(["--stats", "stats.json"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    let warnings = said.lines().filter(|line| !line.contains("resuming")).map(String::from);
    let keys = ["undecided", "largest_luma_step", "most_luma_swings", "iterations"];
    (warnings.collect(), keys.map(|key| stats(folder)[key].clone()))
}

#[test]
fn an_assembled_video_reports_the_same() {
    for output in ["a.mp4", "a.png"] {
        let [whole, sharded] = [(); 2].map(|()| tempdir().unwrap());
        let job = format!("{FLAWED} -o {output}");
        let expected = findings(&mut hadal(whole.path(), &job), whole.path());
        assert!(expected.0[0].contains("photosensitive") && expected.0[1].contains("ran out"));
        for shard in 1..=3 {
            succeed(&mut hadal(sharded.path(), &format!("{job} --shard {shard}/3")));
        }
        let mut assemble = hadal(sharded.path(), &format!("assemble {output}"));
        assert_eq!(findings(&mut assemble, sharded.path()), expected);
    }
}

#[cfg(unix)]
#[test]
fn a_resumed_video_reports_the_same() {
    let [whole, resumed] = [(); 2].map(|()| tempdir().unwrap());
    let job = format!("{FLAWED} -o a.mp4");
    let expected = findings(&mut hadal(whole.path(), &job), whole.path());

    let fails_to_join =
        "case \"$*\" in *concat*) exit 1;; esac\nPATH=$REAL_PATH; exec ffmpeg \"$@\"";
    let programs = crate::with_ffmpeg(fails_to_join);
    let mut first_try = hadal(resumed.path(), &job);
    first_try.env("REAL_PATH", std::env::var_os("PATH").unwrap()).env("PATH", programs.path());
    assert_fails(&mut first_try, 1, "the same command resumes");
    fs::remove_file(resumed.path().join("a.mp4.parts/000001.part")).unwrap();
    fs::write(resumed.path().join("a.mp4.parts/000002.clip"), "spoilt").unwrap();
    assert_eq!(findings(&mut hadal(resumed.path(), &job), resumed.path()), expected);
    assert_eq!(stats(resumed.path())["parts_rendered"], 2);
}

#[test]
fn a_frame_that_the_automatic_limit_leaves_undecided_fails_the_command() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    // Points so near the neck are beyond any limit, and beyond any proof.
    fs::write(folder.join("neck.toml"), "re = '-0.75'\nim = '0'\nzoom = '1e100'").unwrap();
    let job = "video neck.toml --size 16x10 --samples 1 --from 1e100 --seconds 1 --fps 2";
    assert_fails(&mut hadal(folder, &format!("{job} -o a.mp4")), 1, "of one frame ran out");
    succeed(&mut hadal(folder, &format!("{job} -o b.mp4 --shard 1/1")));
    assert_fails(&mut hadal(folder, "assemble b.mp4"), 1, "of one frame ran out");
    succeed(&mut hadal(folder, &format!("{job} -o c.mp4 --iterations 1000")));
    assert_eq!(names_in(folder), ["a.mp4", "b.mp4", "c.mp4", "neck.toml"]);
}
