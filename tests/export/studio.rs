//! Runs `hadal` in a folder of its own, and reads what it wrote.

use image::{DynamicImage, RgbImage};
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

pub struct Studio {
    folder: TempDir,
    home: TempDir,
}

impl Studio {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), home: TempDir::new().unwrap() }
    }

    pub fn with(name: &str, text: &str) -> Self {
        let studio = Self::new();
        std::fs::write(studio.path(name), text).unwrap();
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `launch` is the shell's words before the program's name, and ends in `exec` or a launcher.
    /// `exec` alone needs no shell.
    pub fn command(&self, launch: &str, arguments: &str) -> Command {
        let mut words = vec![env!("CARGO_BIN_EXE_hadal").to_owned()];
        if launch != "exec" {
            words.splice(..0, ["sh".into(), "-c".into(), format!("{launch} \"$0\" \"$@\"")]);
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(shlex::split(arguments).unwrap());
        command.current_dir(&self.folder).env("HADAL_HOME", self.home.path());
        // Without it Mesa writes complaints of its own to stderr.
        command.env("XDG_RUNTIME_DIR", self.home.path());
        // Bands are sized for the cores, so this gives the same ones on any machine.
        command.env("RAYON_NUM_THREADS", "1").stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> String {
        said(self.command("exec", arguments).output().unwrap(), code)
    }

    /// The 8-bit picture of `render` with these arguments, which stays as `a.png`.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> RgbImage {
        self.run(&format!("render {arguments} -o a.png --force --stats stats.json"), 0);
        self.picture("a.png").into_rgb8()
    }

    pub fn picture(&self, name: &str) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The smooth counts in a `.npy`.
    pub fn counts(&self, name: &str) -> Vec<f64> {
        self.bytes(name)[128..].as_chunks().0.iter().copied().map(f64::from_le_bytes).collect()
    }

    pub fn stats(&self) -> Value {
        serde_json::from_slice(&self.bytes("stats.json")).unwrap()
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        crate::common::names_in(&self.path(folder))
    }

    /// What another program prints, which must succeed.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &[&str]) -> String {
        let output = Command::new(program).args(arguments).current_dir(&self.folder).output();
        said(output.unwrap_or_else(|error| panic!("cannot run {program}: {error}")), 0)
    }
}

/// All that a process printed, which must have ended with `code`.
#[track_caller]
pub fn said(output: Output, code: i32) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}
