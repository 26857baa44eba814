//! Zoom videos, and jobs that are spread over several processes.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod direction;
mod encoding;
mod faulty_gpu;
mod findings;
mod flashes;
mod frames;
mod orbit;
mod path;
mod project;
mod shards;
mod slurm;
mod strips;

use common::names_in;
use hadal::unsupported::control::Control;
use hadal::unsupported::export::Video;
use hadal::unsupported::export::video::{FrameRenderer, VideoFrame};
use hadal::unsupported::formats::Location;
use hadal::unsupported::library::gallery;
use hadal::unsupported::render::{Attempt, DeviceChoice, Hardware, Job};
use serde_json::Value;
use std::ops::Range;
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

fn renderer(request: &Video, hardware: &Hardware) -> FrameRenderer {
    let job = Job::new(hardware, request.choices);
    FrameRenderer::new(request, None, &job, &Control::default()).unwrap()
}

/// The bytes of each frame.
fn film_with(video: &FrameRenderer, frames: Range<u32>, control: &Control) -> Vec<Vec<u8>> {
    frames_of(video, frames, control).into_iter().map(|frame| frame.bytes).collect()
}

fn frames_of(video: &FrameRenderer, frames: Range<u32>, control: &Control) -> Vec<VideoFrame> {
    let render = |attempt: Attempt<'_>| {
        let mut made = Vec::new();
        video.compositor(attempt)?.render(frames.clone(), &mut |frame| {
            made.push(frame);
            Ok(())
        })?;
        Ok(made)
    };
    video.sampler.deepest.job.run(control, render).unwrap()
}

fn film(request: &Video, hardware: &Hardware, frames: Range<u32>) -> Vec<Vec<u8>> {
    let (video, control) = (renderer(request, hardware), Control::default());
    let pictures = film_with(&video, frames, &control);
    assert_eq!(control.take_notices(), [""; 0]);
    let totals = video.sampler.deepest.job.totals();
    assert_eq!(totals.cross_checked > 0, request.choices.device == DeviceChoice::Gpu);
    pictures
}

/// A file name, less what this system forbids in one.
fn allowed(name: &str) -> String {
    name.chars().filter(|&it| !(cfg!(windows) && ":|\n".contains(it))).collect()
}

/// What `--stats stats.json` wrote.
fn stats(folder: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(folder.join("stats.json")).unwrap()).unwrap()
}

fn probe(folder: &Path, name: &str) -> Value {
    let words = "-v error -count_frames -show_streams -show_format -of json";
    let mut ffprobe = command("ffprobe", folder, words);
    serde_json::from_str(&succeed(ffprobe.arg(format!("file:{name}")))).unwrap()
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

/// A folder whose `ffmpeg` is this shell script.
#[cfg(unix)]
fn with_ffmpeg(script: &str) -> tempfile::TempDir {
    let programs = tempfile::tempdir().unwrap();
    // Made by a process of its own, since a script that another test's child holds open for
    // writing cannot be started.
    let write = "printf '#!/bin/sh\\n%s\\n' \"$0\" > ffmpeg && chmod +x ffmpeg";
    succeed(command("sh", programs.path(), "-c").args([write, script]));
    programs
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
