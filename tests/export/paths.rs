//! No spelling of a path lets one of a command's files replace another, and a file that is replaced
//! keeps its place and its permissions.
#![cfg(unix)]

use crate::pictures::DENDRITE;
use crate::studio::{Studio, assert_says};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

const RENDER: &str = "render in.toml --size 16x9";

fn mode_of(studio: &Studio, name: &str) -> u32 {
    studio.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn statistics_never_replace_the_picture_or_an_input() {
    let studio = Studio::with("in.toml", DENDRITE);
    fs::write(studio.path("grey.map"), "128 128 128\n".repeat(256)).unwrap();
    fs::create_dir(studio.path("d")).unwrap();
    fs::create_dir(studio.path("x.png.parts")).unwrap();
    fs::hard_link(studio.path("in.toml"), studio.path("twin.toml")).unwrap();
    for (target, link) in [(".", "here"), ("x.png", "alias.json"), ("x.png.parts", "kept")] {
        symlink(target, studio.path(link)).unwrap();
    }
    let before = studio.names_in(".");
    for (stats, cause) in [
        ("d/../x.png", "same file"),
        ("here/x.png", "same file"),
        ("alias.json", "same file"),
        ("here/in.toml", "the location name the same file"),
        ("twin.toml", "the location name the same file"),
        ("grey.map", "the colouring name the same file"),
        ("x.png.parts", "same file"),
        ("kept/job.json", "among the checkpoints"),
    ] {
        let said =
            studio.run(&format!("{RENDER} --palette grey.map -f -o x.png --stats {stats}"), 2);
        assert_says(&said, cause);
        assert_eq!(studio.names_in("."), before, "{stats}");
    }
    assert_eq!(studio.bytes("in.toml"), DENDRITE.as_bytes());

    studio.run(&format!("{RENDER} -o x.png --shard 1/1"), 0);
    assert_says(&studio.run("assemble x.png --stats alias.json", 2), "same file");
}

#[test]
fn a_private_file_stays_private_and_so_do_its_checkpoints() {
    let studio = Studio::with("in.toml", DENDRITE);
    for name in ["a.png", "stats.json"] {
        fs::write(studio.path(name), "secret").unwrap();
        fs::set_permissions(studio.path(name), PermissionsExt::from_mode(0o600)).unwrap();
    }
    studio.render("in.toml --size 16x9");
    assert_eq!(["a.png", "stats.json"].map(|name| mode_of(&studio, name)), [0o600; 2]);
    studio.run(&format!("{RENDER} -o a.png --force --shard 1/1"), 0);
    assert_eq!(mode_of(&studio, "a.png.parts"), 0o700);
    studio.run("assemble a.png --force", 0);
    assert_eq!(mode_of(&studio, "a.png"), 0o600);
}

#[test]
fn a_link_stays_and_its_target_is_replaced() {
    let studio = Studio::with("in.toml", DENDRITE);
    fs::create_dir(studio.path("d")).unwrap();
    fs::write(studio.path("d/real.png"), "old").unwrap();
    symlink("real.png", studio.path("d/second.png")).unwrap();
    symlink("d/second.png", studio.path("a.png")).unwrap();
    assert_says(&studio.run(&format!("{RENDER} -o a.png"), 2), "already exists");
    studio.run(&format!("{RENDER} -o a.png --force"), 0);
    assert!(studio.path("a.png").is_symlink() && studio.path("d/second.png").is_symlink());
    assert_eq!(studio.picture("d/real.png").width(), 16);
    assert_eq!(studio.names_in("d"), ["real.png", "second.png"]);
}

/// Where locks are local to each machine, another machine's draft looks unlocked, as this one is.
#[test]
fn the_draft_of_a_shard_on_another_machine_is_left_alone() {
    let studio = Studio::with("in.toml", DENDRITE);
    studio.run(&format!("{RENDER} -o a.png --shard 1/3"), 0);
    let drafts =
        ["a.png.parts", "."].map(|folder| studio.path(folder).join(".hadal-0-77-a1b2c3.draft"));
    drafts.iter().for_each(|draft| fs::write(draft, "half").unwrap());
    studio.run(&format!("{RENDER} -o a.png --shard 2/3 --stats stats.json"), 0);
    studio.run("assemble a.png", 2);
    studio.run(&format!("{RENDER} -o a.png"), 2);
    assert!(drafts.iter().all(|draft| draft.exists()));
}
