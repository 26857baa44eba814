//! An export that is cut short resumes, and ends with the same file.

use crate::pictures::DENDRITE;
use crate::studio::{Studio, assert_says, said};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::Duration;

/// Twelve bands.
const EXPORT: &str = "render in.toml --size 512x3072 -o a.png --device cpu --stats stats.json";
const PARTS: &str = "a.png.parts";

static UNINTERRUPTED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let studio = Studio::with("in.toml", DENDRITE);
    studio.run(EXPORT, 0);
    studio.bytes("a.png")
});

/// The checkpoints that Ctrl+C leaves, by name.
static CHECKPOINTS: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let studio = Studio::with("in.toml", DENDRITE);
    let mut export = start_aged(&studio, "exec");
    wait_until(&mut export, || parts(&studio).len() >= 2);
    signal(&export, "INT");
    assert_says(&said(export.wait_with_output().unwrap(), 1), "the same command resumes");
    assert_eq!(studio.names_in("."), [PARTS, "in.toml"]);
    let with_contents =
        |name| (format!("{PARTS}/{name}"), studio.bytes(&format!("{PARTS}/{name}")));
    studio.names_in(PARTS).into_iter().map(with_contents).collect()
});

fn interrupted() -> Studio {
    let studio = Studio::with("in.toml", DENDRITE);
    std::fs::create_dir(studio.path(PARTS)).unwrap();
    for (name, contents) in &*CHECKPOINTS {
        std::fs::write(studio.path(name), contents).unwrap();
    }
    studio
}

fn parts(studio: &Studio) -> Vec<String> {
    studio.names_in(PARTS).into_iter().filter(|name| name.ends_with(".part")).collect()
}

fn signal(process: &Child, name: &str) {
    let command = format!("kill -{name} {}", process.id());
    Command::new("sh").args(["-c", &command]).output().unwrap();
}

/// Or until the process has ended.
fn wait_until(process: &mut Child, is_ready: impl Fn() -> bool) {
    while !is_ready() && process.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// An export keeps no checkpoints in its first second, so this one is suspended for that long.
fn start_aged(studio: &Studio, launch: &str) -> Child {
    let before = studio.names_in(PARTS);
    let mut export = studio.command(launch, EXPORT).spawn().unwrap();
    // Its clock is running once it has a draft. The lock comes earlier.
    let is_new_draft = |name: &String| name.ends_with(".draft") && !before.contains(name);
    wait_until(&mut export, || studio.names_in(PARTS).iter().any(is_new_draft));
    signal(&export, "STOP");
    std::thread::sleep(Duration::from_secs(1));
    signal(&export, "CONT");
    export
}

fn bands_kept(studio: &Studio) -> usize {
    let count = |key: &str| studio.stats()[key].as_u64().unwrap() as usize;
    count("bands") - count("bands_rendered")
}

#[track_caller]
fn assert_finishes(studio: &Studio, kept: usize) -> String {
    let said = studio.run(EXPORT, 0);
    assert!(studio.bytes("a.png") == *UNINTERRUPTED);
    assert_eq!(bands_kept(studio), kept);
    assert_eq!(studio.names_in("."), ["a.png", "in.toml", "stats.json"]);
    said
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn it_resumes_after_ctrl_c() {
    let studio = interrupted();
    assert_says(&assert_finishes(&studio, parts(&studio).len()), "resuming");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn it_resumes_after_being_killed_at_random_moments() {
    let studio = interrupted();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    for round in 0..12 {
        // Every fourth lives long enough to add a checkpoint.
        let mut export = if round % 4 == 0 {
            let (before, mut export) = (parts(&studio).len(), start_aged(&studio, "exec"));
            wait_until(&mut export, || parts(&studio).len() > before);
            export
        } else {
            studio.command("exec", EXPORT).spawn().unwrap()
        };
        std::thread::sleep(Duration::from_micros(u64::from(random.next_u32() % 15_000)));
        export.kill().unwrap();
        export.wait().unwrap();
        if studio.path("a.png").exists() {
            // The kill came too late, and the next round starts afresh.
            assert!(studio.bytes("a.png") == *UNINTERRUPTED);
            std::fs::remove_file(studio.path("a.png")).unwrap();
        }
    }
    assert_finishes(&studio, parts(&studio).len());
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn it_resumes_after_a_full_disk() {
    let studio = Studio::with("in.toml", DENDRITE);
    // A limit on the size of files, in blocks of 512 bytes, stops a write as a full disk does.
    let launch = format!("trap '' XFSZ; ulimit -f {}; exec", UNINTERRUPTED.len() / 2 / 512);
    let said = said(start_aged(&studio, &launch).wait_with_output().unwrap(), 1);
    assert_says(&said, "cannot write a.png");
    assert_says(&said, "the same command resumes");
    assert_eq!(studio.names_in("."), [PARTS, "in.toml"]);
    assert!(!parts(&studio).is_empty());
    assert_finishes(&studio, parts(&studio).len());
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_failed_export_leaves_the_file_that_it_was_to_replace() {
    let studio = Studio::with("a.png", "precious");
    for name in ["a.png", "a.exr", "a.npy"] {
        let arguments = format!("render whole-set --size 200x200 --force -o {name}");
        let output =
            studio.command("trap '' XFSZ; ulimit -f 40; exec", &arguments).output().unwrap();
        assert_says(&said(output, 1), &format!("cannot write {name}"));
    }
    assert_eq!(
        (studio.names_in("."), studio.bytes("a.png")),
        (vec!["a.png".into()], b"precious".into())
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_damaged_or_misplaced_checkpoint_is_rendered_again() {
    let studio = interrupted();
    let names: Vec<_> = parts(&studio).iter().map(|name| format!("{PARTS}/{name}")).collect();
    let mut first = studio.bytes(&names[0]);
    std::fs::write(studio.path(&names[1]), &first).unwrap();
    first[100] ^= 1;
    std::fs::write(studio.path(&names[0]), &first).unwrap();
    assert_finishes(&studio, names.len() - 2);
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_changed_command_never_takes_up_stale_work() {
    let moved = DENDRITE.replace("\"0\"", "\"1e-40\"");
    let recoloured = format!("{DENDRITE}[colouring]\noffset = 0.5");
    let changes = ["--iterations 90", "--samples 2", "--bit-depth 16", "--adapter 1"];
    for (location, flag) in
        [(&*moved, ""), (&recoloured, "")].into_iter().chain(changes.map(|flag| (DENDRITE, flag)))
    {
        let studio = interrupted();
        std::fs::write(studio.path("in.toml"), location).unwrap();
        assert_says(&studio.run(&format!("{EXPORT} {flag}"), 0), "starting afresh");
        assert_eq!(bands_kept(&studio), 0, "{location} {flag}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn checkpoints_of_another_release_are_not_taken_up() {
    let (studio, job) = (interrupted(), format!("{PARTS}/job.json"));
    let text = String::from_utf8(studio.bytes(&job)).unwrap();
    std::fs::write(studio.path(&job), text.replace("\"release\": \"", "\"release\": \"9")).unwrap();
    assert_finishes(&studio, 0);
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_refused_command_leaves_the_checkpoints_alone() {
    let studio = interrupted();
    let kept = parts(&studio).len();
    assert_says(
        &studio.run(&EXPORT.replace("--device cpu", "--engine double"), 2),
        "double engine",
    );
    assert_finishes(&studio, kept);
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn no_damage_to_the_job_file_changes_the_picture() {
    let job = format!("{PARTS}/job.json");
    for key in ["band_rows", "jitter_seed", "clearance", "checksum"] {
        let studio = interrupted();
        let mut text = String::from_utf8(studio.bytes(&job)).unwrap();
        let value = text.find(&format!("\"{key}\": ")).unwrap();
        let digit = value + text[value..].find(|it: char| it.is_ascii_digit()).unwrap();
        text.replace_range(digit..=digit, if &text[digit..=digit] == "1" { "2" } else { "1" });
        std::fs::write(studio.path(&job), text).unwrap();
        assert_says(&assert_finishes(&studio, 0), "damaged");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn a_resumed_export_is_verified_as_a_whole() {
    let (resumed, fresh) = (interrupted(), Studio::with("in.toml", DENDRITE));
    for studio in [&resumed, &fresh] {
        assert_says(&studio.run(&format!("{EXPORT} --verify"), 0), "passed");
    }
    assert!(bands_kept(&resumed) > 0 && resumed.bytes("a.png") == fresh.bytes("a.png"));
}

#[test]
#[cfg_attr(windows, ignore = "needs signals")]
fn two_processes_cannot_write_one_picture() {
    let studio = interrupted();
    let lock = std::fs::File::open(studio.path(PARTS).join("lock")).unwrap();
    lock.lock().unwrap();
    assert_says(&studio.run(EXPORT, 2), "another process is writing a.png");
    assert!(!parts(&studio).is_empty());
}
