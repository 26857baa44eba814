//! A private X display, with one Hadal window on it.
//!
//! With `HADAL_TEST_WAYLAND` set, the window is a client of Weston, which fills the display.
//! `HADAL_TEST_PROGRAM` names a launcher for another build, such as the one for Windows.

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
    /// Set for Hadal alone.
    pub variables: Vec<(&'static str, PathBuf)>,
    compositor: Option<Process>,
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

pub fn program() -> String {
    std::env::var("HADAL_TEST_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_hadal").into())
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
        let mut server = Process(server.expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim().parse::<u32>().expect("Xvfb has started"));
        let folder = tempfile::tempdir().unwrap();
        let mut desktop = Self {
            hadal: None,
            variables: Vec::new(),
            compositor: None,
            _server: server,
            display,
            folder,
        };
        if std::env::var_os("HADAL_TEST_WAYLAND").is_some() {
            desktop.start_weston();
        }
        desktop
    }

    fn start_weston(&mut self) {
        let mut weston = self.command("weston");
        weston.args(["--backend=x11-backend.so", "--shell=kiosk-shell.so", "--use-pixman"]);
        weston.args(["--no-config", "--socket=wayland", "--width", SIZE[0], "--height", SIZE[1]]);
        weston.env("XDG_RUNTIME_DIR", self.folder.path()).stderr(Stdio::null());
        self.compositor = Some(Process(weston.spawn().expect("Weston is installed")));
        wait_for("Weston", || self.path("wayland").metadata().map_err(|it| it.to_string()));
    }

    /// winit's X11 backend takes xdotool's press and its release for a notch each.
    pub fn clicks_in_doubling(&self) -> i32 {
        let is_native = std::env::var_os("HADAL_TEST_PROGRAM").is_none();
        if is_native && self.compositor.is_none() { 1 } else { 2 }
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
        let mut hadal = self.command(&program());
        let mut search = ["search", "--name", "Hadal .*[0-9]"];
        if self.compositor.is_some() {
            hadal.env_remove("DISPLAY").env("WAYLAND_DISPLAY", self.path("wayland"));
            search = ["search", "--class", "weston"];
            // Weston shows a killed window for a moment, which would pass for the new one's frame.
            wait_for("a blank", || (!self.shows_picture()).then_some(()).ok_or("it is lit".into()));
        }
        self.hadal = Some(Process(hadal.envs(self.variables.clone()).args(args).spawn().unwrap()));
        let window = wait_for("the window", || {
            assert_eq!(self.hadal.as_mut().unwrap().0.try_wait().unwrap(), None);
            let found = self.command("xdotool").args(search).output();
            let id = String::from_utf8(found.expect("xdotool is installed").stdout).unwrap();
            id.lines().next().map(String::from).ok_or("none is open".into())
        });
        self.xdotool(&["windowmove", &window, "0", "0", "windowsize", &window, SIZE[0], SIZE[1]]);
        if self.compositor.is_some() {
            wait_for("a frame", || self.shows_picture().then_some(()).ok_or("it is blank".into()));
        }
        self.xdotool(&["windowfocus", "--sync", &window, "mousemove", "240", "150"]);
    }

    fn shows_picture(&self) -> bool {
        let shown = self.screenshot();
        shown.pixels().filter(|&pixel| pixel != shown.get_pixel(0, 0)).count() > 10_000
    }

    pub fn screenshot(&self) -> RgbImage {
        let part = format!("{}x{}+0+0", SIZE[0], SIZE[1]);
        let png = self.run("import", &["-silent", "-window", "root", "-crop", &part, "png24:-"]);
        image::load_from_memory(&png).unwrap().into_rgb8()
    }
}
