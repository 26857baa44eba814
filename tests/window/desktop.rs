//! A private X display, with one Hadal window on it.

use image::RgbImage;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const SIZE: [&str; 2] = ["480", "300"];
const PATIENCE: Duration = Duration::from_secs(90);

/// Killed when dropped, as by `kill -9`.
pub struct Process(pub Child);

pub struct Desktop {
    pub hadal: Option<Process>,
    _server: Process,
    display: String,
    folder: tempfile::TempDir,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) => assert!(began.elapsed() < PATIENCE, "waited for {what}: {seen}"),
        }
        std::thread::sleep(Duration::from_millis(250));
    }
}

impl Desktop {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            "800x700x24",
        ]);
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let (mut server, mut number) = (Process(server.expect("Xvfb is installed")), String::new());
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim().parse::<u32>().expect("Xvfb has started"));
        Self { hadal: None, _server: server, display, folder: tempfile::tempdir().unwrap() }
    }

    /// In the folder that is both the working one and `HADAL_HOME`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("HADAL_HOME", self.folder.path());
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    #[track_caller]
    pub fn run(&self, program: &str, args: &[&str]) -> Vec<u8> {
        let output = self.command(program).args(args).output().expect(program);
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    #[track_caller]
    pub fn xdotool(&self, args: &[&str]) {
        self.run("xdotool", args);
    }

    /// Returns once the window has drawn a frame, with the keyboard and the pointer on it.
    pub fn open(&mut self, args: &[&str]) {
        let hadal = self.command(env!("CARGO_BIN_EXE_hadal")).args(args).spawn();
        self.hadal = Some(Process(hadal.unwrap()));
        let window = wait_for("the window", || {
            assert_eq!(self.hadal.as_mut().unwrap().0.try_wait().unwrap(), None);
            let found =
                self.command("xdotool").args(["search", "--name", "Hadal .*[0-9]"]).output();
            let id = String::from_utf8(found.expect("xdotool is installed").stdout).unwrap();
            id.lines().next().map(String::from).ok_or("none is open".into())
        });
        self.xdotool(&["windowmove", &window, "0", "0", "windowsize", &window, SIZE[0], SIZE[1]]);
        self.xdotool(&["windowfocus", "--sync", &window, "mousemove", "240", "150"]);
    }

    pub fn screenshot(&self) -> RgbImage {
        let part = format!("{}x{}+0+0", SIZE[0], SIZE[1]);
        let png = self.run("import", &["-silent", "-window", "root", "-crop", &part, "png24:-"]);
        image::load_from_memory(&png).unwrap().into_rgb8()
    }
}
