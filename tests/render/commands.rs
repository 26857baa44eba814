//! `hadal devices` and `hadal verify`, and a machine with no adapter.

use crate::scene::VALLEY;
use crate::{GPU, assert_says};
use std::process::Command;

/// Hadal is built without this graphics API, so asking for it leaves no adapter.
const NO_ADAPTER: &[(&str, &str)] = &[("WGPU_BACKEND", "gl")];

/// Runs in a folder that holds `place.toml`, and returns all that was printed.
#[track_caller]
fn hadal(arguments: &str, environment: &[(&str, &str)], exit_code: i32) -> String {
    let (folder, [re, im]) = (tempfile::tempdir().unwrap(), VALLEY);
    let place = format!("re = '{re}'\nim = '{im}'\nzoom = '1e9'\niterations = 2000\n");
    std::fs::write(folder.path().join("place.toml"), place).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_hadal"))
        .args(arguments.split(' '))
        .current_dir(&folder)
        .env("HADAL_HOME", folder.path())
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(exit_code), "hadal {arguments}: {printed}");
    let wrote = folder.path().join("out.npy").exists();
    assert_eq!(wrote, exit_code == 0 && arguments.contains("out.npy"));
    printed
}

#[test]
fn devices_shows_the_self_test_and_the_ladder() {
    assert_says(hadal("devices", &[], 0), &[GPU.name(), "passed", "quad to 7.2e22", "CPU"]);
}

#[test]
fn the_report_has_what_a_bug_report_needs_and_nothing_personal() {
    let home = tempfile::Builder::new().prefix("private").tempdir().unwrap();
    let report = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hadal"));
        command.args(["devices", "--report", "private.txt"]).current_dir(&home);
        command
            .env("HADAL_HOME", home.path())
            .env("USER", "private")
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!([report(), report()], [Some(0), Some(2)]);
    let text = std::fs::read_to_string(home.path().join("private.txt")).unwrap();
    assert!(!text.contains("private") && !text.contains("FAILED"), "{text}");
    let version = env!("CARGO_PKG_VERSION");
    assert_says(text, &[version, "MPFR 4", GPU.name(), "self-test", "two f32", "0 off by"]);
}

#[test]
fn without_an_adapter_work_runs_on_the_cpu() {
    assert_says(hadal("devices", NO_ADAPTER, 0), &["No graphics adapter"]);
    let render = |flags: &str, exit_code| {
        hadal(&format!("render place.toml --size 16x9 -o out.npy {flags}"), NO_ADAPTER, exit_code)
    };
    render("--engine auto", 0);
    render("--engine fixed", 0);
    assert_says(render("--engine direct", 0), &["no graphics adapter", "using the CPU"]);
    assert_says(render("--device gpu", 1), &["no graphics adapter", "install"]);
    assert_says(render("--engine double", 1), &["no graphics adapter", "install"]);
    assert_says(hadal("verify place.toml --size 16x9", NO_ADAPTER, 0), &["passed"]);
}

#[test]
fn an_unknown_adapter_is_refused_with_the_list() {
    let printed = hadal("render place.toml -o out.npy --adapter nonesuch", &[], 2);
    assert_says(printed, &["nonesuch", GPU.name()]);
}

#[test]
fn verify_takes_the_flags_of_render() {
    let flags = "--size 16x9 --iterations 1e4 --palette ember";
    assert_says(hadal(&format!("verify place.toml {flags}"), &[], 0), &["passed"]);
    assert_says(hadal("verify place.toml --iterations -5", &[], 2), &["whole number from 1"]);
}

#[test]
fn verify_exits_with_0_only_on_a_pass() {
    assert_says(hadal("verify place.toml --size 16x9", &[], 0), &["passed", "worst shift"]);
    assert_says(hadal("verify place.toml --size 3x3", &[], 1), &["inconclusive", "--size"]);
    let black = hadal("verify place.toml --size 16x9 --iterations 50", &[], 1);
    assert_says(black, &["inconclusive", "144 of 144", "undecided", "--iterations 500"]);
    for budget in ["0", "-1", "soon", "nan", "1e400"] {
        assert_says(hadal(&format!("verify place.toml --budget {budget}"), &[], 2), &["seconds"]);
    }
}
