//! What scripts rely on: batches, pipes, flags for a place, JSON, and the manual's recipes.

use crate::open;
use crate::samples::{KFR, NATIVE, PAR, UGR};
use serde_json::{Value, json};
use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

const HADAL: &str = env!("CARGO_BIN_EXE_hadal");
const SMALL: &str = "--size 16x9 --device cpu";

struct Folder(tempfile::TempDir);

struct Printed {
    output: Vec<u8>,
    said: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn names_in(&self, name: &str) -> String {
        let files = self.path(name).read_dir().unwrap();
        let mut names =
            Vec::from_iter(files.map(|it| it.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names.join(" ")
    }

    #[track_caller]
    fn pipe(&self, input: &[u8], arguments: &str, code: i32) -> Printed {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
        let mut command = Command::new(HADAL);
        command.args(shlex::split(arguments).unwrap()).stdin(stdin).current_dir(&self.0);
        let ended = command.env("HADAL_HOME", self.path("home")).output().unwrap();
        let said = String::from_utf8(ended.stderr).unwrap();
        assert_eq!(ended.status.code(), Some(code), "hadal {arguments}: {said}");
        Printed { output: ended.stdout, said }
    }

    #[track_caller]
    fn says(&self, arguments: &str, code: i32, words: &str) {
        let said = self.pipe(&[], arguments, code).said;
        assert!(said.contains(words), "hadal {arguments}: {said}");
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_slice(&self.pipe(&[], arguments, 0).output).unwrap()
    }
}

#[test]
fn a_batch_goes_on_past_a_bad_file_and_then_makes_only_what_is_missing() {
    let folder = Folder::with(&[
        ("in/a.toml", NATIVE),
        ("in/b.f3.toml", "program = 'fraktaler-3'"),
        ("in/bad.kfr", "Re: 0"),
        ("in/README.md", "Notes"),
    ]);
    let batch = format!("render in 'Seahorse valley' -o out/new/ {SMALL} --stats -");
    let first = folder.pipe(&[], &batch, 2);
    assert!(
        first.said.contains("bad.kfr") && first.said.contains("1 of 4 failed"),
        "{}",
        first.said
    );
    assert_eq!(folder.names_in("out/new"), "a.png b.png seahorse-valley.png");
    let alone = folder.pipe(&[], &format!("render in/a.toml -o - {SMALL}"), 0).output;
    assert_eq!(fs::read(folder.path("out/new/a.png")).unwrap(), alone);

    fs::remove_file(folder.path("in/bad.kfr")).unwrap();
    fs::remove_file(folder.path("out/new/b.png")).unwrap();
    let again = folder.json(&batch);
    assert_eq!((&again["kept"], again["pictures"].as_array().unwrap().len()), (&json!(2), 1));
    folder.says(&format!("{batch} --zoom 9"), 0, "a.png was kept, but has another view");
    assert_eq!(folder.json(&format!("{batch} --force"))["kept"], 0);
}

#[test]
fn no_two_locations_get_one_name_and_a_picture_is_no_new_location() {
    let folder = Folder::with(&[("x/a.toml", NATIVE), ("x/A.kfr", KFR), ("y/a.toml", NATIVE)]);
    folder.says(&format!("render x y x/a.toml -o out --format npy {SMALL}"), 0, "3 written");
    assert_eq!(folder.names_in("out"), "A.kfr.npy a.toml-2.npy a.toml.npy");
    for (written, place) in
        [("1 written", "y"), ("0 written", "y"), ("2 written", "x"), ("0 written", "x")]
    {
        folder.says(&format!("render {place} -o {place} {SMALL}"), 0, written);
    }
    assert_eq!(folder.names_in("y"), "a.png a.toml");
    folder.says("render x y -o one.png", 2, "need a folder");
    folder.says("render x -o out/ --shard 1/2", 2, "--shard");
    folder.says("render x -o never/ --look none", 2, "none");
    assert!(!folder.path("never").exists());
}

#[test]
fn flags_give_a_place_or_change_one() {
    let folder = Folder::with(&[("a.kfr", KFR)]);
    let digits = "-1.2500000000000000000000000000000000000001e-1";
    let given = folder.json(&format!("info --re {digits} --im -.5 --zoom 1e400 --json"));
    assert_eq!([&given["re"], &given["im"], &given["zoom"]], [digits, "-.5", "1e400"]);
    let changed = folder.pipe(&[], "convert a.kfr --zoom 8 --rotation -45 -o -", 0).output;
    let mut expected = open(KFR).location;
    expected.view.zoom = "8".parse().unwrap();
    expected.view.rotation = -45.0;
    assert_eq!(open(changed).location, expected);
    assert_eq!(folder.json("find --re -1.75 --im 0 --zoom 20 --json")["period"], 3);
    folder.says("convert --zoom 5 -o -", 2, "LOCATION is needed");
    folder.says("info crab --zoom -1", 2, "greater than 0");
    folder.says("info crab --re 0,5", 2, "comma");
}

#[test]
fn a_dash_is_standard_input_or_output_and_never_a_file() {
    let folder = Folder::with(&[]);
    let picture = folder.pipe(KFR.as_bytes(), &format!("render - -o - --verify {SMALL}"), 0);
    assert!(picture.said.contains("passed"));
    let text = folder.pipe(&picture.output, "convert - -o - --format kfr", 0).output;
    assert_eq!(open(text).location.view, open(KFR).location.view);
    let found = folder.pipe(&[], "find whole-set --re -1.75 --zoom 20 -o -", 0);
    assert!(found.said.contains("period 3") && open(found.output).warnings.is_empty());
    assert!(folder.pipe(b"zoom", "info -", 2).said.contains("standard input"));
    folder.says("render crab -o - --stats -", 2, "cannot share");
    folder.says("find crab -o - --json", 2, "cannot share");
    assert!(!folder.path("-").exists());
}

#[test]
fn the_statistics_have_the_lowest_and_the_highest_count_on_both_devices() {
    let folder = Folder::with(&[]);
    for device in ["cpu", "gpu"] {
        let flags = format!("--size 40x30 --device {device} --stats - --force");
        let place = "--re 0 --im 1 --zoom 1e3";
        let stats = folder.json(&format!("render {place} -o a.png {flags}"));
        folder.json(&format!("render {place} -o a.npy {flags}"));
        let array = fs::read(folder.path("a.npy")).unwrap();
        let counts = array[array.len() - 8 * 1200..].as_chunks().0.iter();
        // The smooth count is between 2 and 3 below the whole one.
        let counts = counts.map(|bytes| f64::from_le_bytes(*bytes).floor() as u64 + 3);
        assert_eq!(stats["lowest_count"], counts.clone().min().unwrap());
        assert_eq!(stats["highest_count"], counts.max().unwrap());
    }
    let inside = folder.json(&format!("render --re 0 --im 0 --zoom 99 -o b.png --stats - {SMALL}"));
    assert_eq!(inside["lowest_count"], Value::Null);
}

#[test]
fn info_says_what_a_file_holds_and_what_was_left_out() {
    let textured = format!("{KFR}TextureEnabled: 1");
    let folder = Folder::with(&[("a.kfr", &textured), ("b.par", PAR), ("c.ugr", UGR)]);
    let kfr = folder.json("info a.kfr --json");
    assert_eq!([&kfr["format"], &kfr["zoom"]], ["Kalles Fraktaler", "1e29"]);
    assert!(kfr["warnings"][0].as_str().unwrap().contains("texture") && kfr["flip"] == true);
    let par = folder.json("info b.par --entry 2 --json");
    assert_eq!([&par["name"], &par["entries"][2]["name"]], ["Corners", "Turned"]);
    assert_eq!(folder.json("info c.ugr --json")["colouring"]["layers"], 1);
    let lines = String::from_utf8(folder.pipe(&[], "info 'sea LILIES'", 0).output).unwrap();
    assert!(lines.contains("built-in") && lines.contains("e598"), "{lines}");
}

#[test]
fn bookmarks_are_added_listed_replaced_and_removed() {
    let folder = Folder::with(&[("a.toml", NATIVE)]);
    assert_eq!(folder.json("bookmarks --json"), json!([]));
    folder.says("bookmarks add '../My \"place\"' a.toml --tags 'b, a'", 0, "");
    folder.says("bookmarks add '../my \"PLACE\"' crab", 2, "already; --force");
    let replaced = folder.json("bookmarks add '../my \"place\"' a.toml --zoom 5 -f --json");
    assert_eq!(folder.json("bookmarks list --json"), json!([replaced]));
    assert_eq!((&replaced["zoom"], &replaced["tags"]), (&json!("5"), &json!(["a", "b"])));
    assert_eq!(folder.json("info '../My \"place\"' --json")["re"], replaced["re"]);
    folder.says("bookmarks remove '../my \"place\"'", 0, "");
    folder.says("bookmarks remove absent", 2, "you have no bookmark");
    assert_eq!(folder.names_in("home/bookmarks"), "");
}

#[test]
fn a_saved_look_keeps_its_name_when_a_built_in_one_takes_it() {
    let look = "version = 2\nname = 'gilt'\n[colouring]\ndensity = 7.0";
    let folder = Folder::with(&[("home/looks/gilt.toml", look)]);
    let converted = folder.pipe(&[], "convert crab --look gilt -o -", 0).output;
    assert_eq!(open(converted).location.colouring.unwrap().density, 7.0);
}

#[test]
fn verify_and_devices_print_json() {
    let folder = Folder::with(&[]);
    let verdict = folder.json("verify seahorses --size 32x18 --device cpu --json");
    assert!(verdict["verdict"] == "passed" && verdict["checked"].as_u64() >= Some(20));
    assert_eq!(folder.json("devices --json")["adapters"][0]["passes_self_test"], true);
}

#[test]
fn a_mistyped_command_suggests_the_right_one() {
    let folder = Folder::with(&[]);
    for (typed, meant) in
        [("rendr crab -o a.png", "render"), ("Bookmark", "bookmarks"), ("fnid", "find")]
    {
        folder.says(typed, 2, &format!("did you mean `hadal {meant}`"));
    }
    folder.says("nowhere", 2, "was not found");
}

/// The recipes run in order, in one folder. Each ends in a comment that gives a line of its output.
#[test]
#[cfg_attr(not(unix), ignore = "needs a POSIX shell")]
fn every_recipe_in_the_manual_runs() {
    let folder = Folder::with(&[]);
    let binaries = PathBuf::from(HADAL).parent().unwrap().to_owned();
    let usual = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&usual)));
    let page = include_str!("../../docs/manual/scripts.md");
    let recipes =
        Vec::from_iter(page.split("```sh\n").skip(1).flat_map(|it| it.split("```").next()));
    assert!(recipes.len() >= 6);
    for recipe in recipes {
        let mut shell = Command::new("sh");
        shell.args(["-ec", recipe]).current_dir(&folder.0).env("PATH", path.as_ref().unwrap());
        let ended = shell.env("HADAL_HOME", folder.path("home")).output().unwrap();
        let printed = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
        let (_, expected) = recipe.trim_end().rsplit_once("\n# ").unwrap();
        assert!(ended.status.success() && printed.contains(expected), "{recipe}\n{printed}");
    }
}
