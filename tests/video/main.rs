//! Zoom videos, and jobs that are spread over several processes.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod faulty_gpu;
mod frames;
mod orbit;
mod path;
mod shards;
mod slurm;

use common::names_in;
use hadal::unsupported::export::Video;
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::gallery;
use hadal::unsupported::render::DeviceChoice;
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

const HADAL: &str = env!("CARGO_BIN_EXE_hadal");
const PATIENCE: Duration = Duration::from_secs(120);

fn place(name: &str) -> Location {
    gallery::find(name).unwrap().location()
}

/// A request on the CPU, for tests that write no file.
fn video(location: Location, size: &str, frames: u32) -> Video {
    let mut video = Video::new(location, size.parse().unwrap(), "unwritten.png".into());
    video.seconds = Some(f64::from(frames) / video.fps);
    video.choices.device = DeviceChoice::Cpu;
    video
}

/// `program` with these words as its arguments, to run in `folder`.
fn command(program: &str, folder: &Path, words: &str) -> Command {
    let mut command = Command::new(program);
    command.args(words.split_whitespace()).current_dir(folder);
    // With no room for orbits, nothing but the outputs appears in `folder`.
    command.env("HADAL_HOME", folder.join("no-home")).env("HADAL_CACHE_GIB", "0");
    command
}

fn hadal(folder: &Path, words: &str) -> Command {
    command(HADAL, folder, words)
}

/// Gives what it printed.
#[track_caller]
fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().expect("the program is installed");
    assert!(status.success(), "{command:?}: {status}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn assert_fails(command: &mut Command, code: i32, cause: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let said = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(code) && said.contains(cause), "{command:?}: {status}: {said}");
}

/// A checksum of each decoded frame of a video or a picture, with its time.
fn decoded(folder: &Path, name: &str) -> Vec<String> {
    let words = format!("-v error -xerror -i {name} -f framemd5 -");
    let listing = succeed(&mut command("ffmpeg", folder, &words));
    listing.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
}

#[track_caller]
fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(began.elapsed() < PATIENCE, "waited for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}
