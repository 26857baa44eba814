//! The cache of orbits, as the command line shows it.

use crate::common::names_in;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const DEEP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/minibrot-1e533.toml");

/// Both the working folder and `HADAL_HOME`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        std::fs::copy(DEEP, home.path("deep.toml")).unwrap();
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn hadal(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hadal"));
        command.args(words.split_whitespace()).current_dir(&self.0);
        command.env("HADAL_HOME", self.0.path()).env_remove("HADAL_CACHE_GIB");
        command
    }

    fn printed(&self, words: &str) -> String {
        let output = self.hadal(words).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn rendering(&self, words: &str, name: &str) -> Command {
        let files = format!("-o {name}.npy --stats {name}.json --force");
        self.hadal(&format!("render {words} --device cpu {files}"))
    }

    /// The picture, and `reference_cached`.
    fn rendered(&self, name: &str) -> (Vec<u8>, bool) {
        let read = |kind: &str| std::fs::read(self.path(&format!("{name}.{kind}"))).unwrap();
        let stats: Value = serde_json::from_slice(&read("json")).unwrap();
        (read("npy"), stats["reference_cached"].as_bool().unwrap())
    }

    fn render(&self, words: &str) -> (Vec<u8>, bool) {
        let output = self.rendering(words, "picture").output().unwrap();
        // These places have low limits, to be quick.
        let said = String::from_utf8_lossy(&output.stderr);
        let is_quiet = said.lines().all(|line| line.contains("ran out of iterations"));
        assert!(output.status.success() && is_quiet, "{output:?}");
        self.rendered("picture")
    }

    fn orbits(&self) -> Vec<String> {
        let mut names = names_in(&self.path("cache/orbits"));
        names.retain(|name| Path::new(name).extension().is_some_and(|it| it == "orbit"));
        names
    }
}

#[test]
fn a_picture_is_the_same_with_no_cache_a_cold_one_and_a_warm_one() {
    let home = Home::new();
    let (picture, _) = home.render("deep.toml --size 96x54 --no-cache");
    assert!(!home.path("cache").exists());
    assert!(home.render("deep.toml --size 96x54") == (picture.clone(), false));
    assert!(home.render("deep.toml --size 96x54") == (picture.clone(), true));
    assert!(home.render("deep.toml --size 96x54 --no-cache") == (picture, false));

    let (larger, _) = home.render("deep.toml --size 320x180 --no-cache");
    assert!(home.render("deep.toml --size 320x180") == (larger, true));
}

#[test]
fn processes_share_the_cache_at_once() {
    let home = Home::new();
    let (picture, _) = home.render("deep.toml --size 64x36 --no-cache");
    let names = ["a", "b", "c", "d", "e", "f"];
    let start =
        |name| home.rendering("deep.toml --size 64x36", name).stderr(Stdio::piped()).spawn();
    for (name, child) in names.into_iter().zip(names.map(start)) {
        let output = child.unwrap().wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        assert!(home.rendered(name).0 == picture);
    }
    assert_eq!(names_in(&home.path("cache/orbits")).len(), 1);
    assert!(home.render("deep.toml --size 64x36") == (picture, true));
}

#[test]
fn a_killed_orbit_is_taken_up_again() {
    let home = Home::new();
    let place = "re = \"0\"\nim = \"1\"\nzoom = \"1e200000\"\niterations = 1000000\n";
    std::fs::write(home.path("long.toml"), place).unwrap();
    let mut child = home.rendering("long.toml --size 2x2", "killed").spawn().unwrap();
    while home.orbits().is_empty() {
        assert!(child.try_wait().unwrap().is_none(), "it ended without saving its orbit");
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert!(home.render("long.toml --size 2x2 --iterations 100 --engine perturbation").1);
}

#[test]
fn the_cache_command_shows_and_clears_only_what_hadal_keeps() {
    let home = Home::new();
    let place = home.path("cache").display().to_string();
    let empty = home.printed("cache");
    assert!(empty.contains(&place) && empty.contains("0 B of at most 4.00 GiB"), "{empty}");

    home.render("deep.toml --size 32x18");
    std::fs::write(home.path("cache/notes.txt"), "the user's own").unwrap();
    let full = home.printed("cache");
    assert!(full.contains("orbits    1") && !full.contains(" 0 B"), "{full}");

    assert_eq!(home.printed("cache --clear"), empty);
    assert_eq!(names_in(&home.path("cache")), ["notes.txt"]);
}

#[test]
fn the_bound_can_be_changed_but_not_to_nonsense() {
    let home = Home::new();
    let run = |gib| {
        let mut command = home.rendering("deep.toml --size 32x18", "picture");
        command.env("HADAL_CACHE_GIB", gib).output().unwrap()
    };
    assert!(run("0").status.success() && home.orbits().is_empty());
    for nonsense in ["-1", "4GB", "nan"] {
        let output = run(nonsense);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains("HADAL_CACHE_GIB"),
            "{message}"
        );
    }
    assert!(run("0.5").status.success() && home.orbits().len() == 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "wgpu keeps pipelines only on Vulkan")]
fn compiled_shaders_are_kept_mended_and_cleared() {
    let home = Home::new();
    let folder = home.path("cache/pipelines");
    let render = |flags: &str| {
        home.printed(&format!("render seahorses --size 32x18 --device gpu -f -o a.npy {flags}"));
        std::fs::read(home.path("a.npy")).unwrap()
    };
    let uncached = render("--no-cache");
    assert!(!folder.exists());

    assert_eq!(render(""), uncached);
    let names = names_in(&folder);
    assert!(!names.is_empty());
    assert_eq!(render(""), uncached);
    assert_eq!(names_in(&folder), names);

    names.iter().for_each(|name| std::fs::write(folder.join(name), "spoilt").unwrap());
    assert_eq!(render(""), uncached);
    let is_mended = |name| std::fs::read(folder.join(name)).unwrap().starts_with(b"hadal pipeline");
    assert!(names.iter().any(is_mended));

    home.printed("cache --clear");
    assert!(!folder.exists());
}
