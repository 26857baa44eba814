//! One way to render a location, and what a run of it costs.

use crate::Outcome;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

const LOCATION: &str = "{location}";

#[derive(Clone)]
pub struct Figures {
    /// The engine and the device.
    pub method: String,
    pub values: BTreeMap<String, f64>,
}

pub struct Variant {
    pub name: &'static str,
    words: Vec<OsString>,
    /// The file that `hadal` is to write; `None` for a peer.
    output: Option<&'static str>,
    one_core: bool,
    /// Whether the cache holds the orbit; otherwise it is empty.
    warm: bool,
}

impl Variant {
    pub fn hadal(name: &'static str, program: &Path, flags: &str, more: &[String]) -> Self {
        let flags = flags.split_whitespace().chain(more.iter().map(String::as_str));
        let arguments = ["render", LOCATION].into_iter().chain(flags).map(OsString::from);
        let words = std::iter::once(program.into()).chain(arguments).collect();
        Self { name, words, output: Some("frame.npy"), one_core: false, warm: false }
    }

    pub fn peer(words: &[String]) -> Self {
        let words = words.iter().map(OsString::from).collect();
        Self { name: "peer", words, output: None, one_core: false, warm: false }
    }

    pub fn on_one_core(self) -> Self {
        Self { one_core: true, ..self }
    }

    pub fn with_warm_cache(self) -> Self {
        Self { warm: true, ..self }
    }

    pub fn writing_png(self) -> Self {
        Self { output: Some("frame.png"), ..self }
    }

    /// `home` stands for the user's folders.
    pub fn run(&self, location: &Path, home: &Path) -> Outcome<Figures> {
        if home.join("cache").exists() {
            std::fs::remove_dir_all(home.join("cache"))?;
        }
        if self.warm {
            self.run_once(location, home)?;
        }
        self.run_once(location, home)
    }

    fn run_once(&self, location: &Path, home: &Path) -> Outcome<Figures> {
        let folder = tempfile::tempdir()?;
        let stats = folder.path().join("stats.json");
        let mut command = Command::new(&self.words[0]);
        command.env("HADAL_HOME", home);
        for word in &self.words[1..] {
            command.arg(if word == LOCATION { location.as_os_str() } else { word });
        }
        if let Some(output) = self.output {
            command.arg("-o").arg(folder.path().join(output)).arg("--stats").arg(&stats);
        }
        if self.one_core {
            command.env("RAYON_NUM_THREADS", "1");
        }

        let began = Instant::now();
        let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
        if !ended.status.success() {
            return Err(format!("{command:?} failed: {}", ended.status).into());
        }
        let mut values = BTreeMap::from([
            ("wall_ms".into(), began.elapsed().as_secs_f64() * 1e3),
            ("cpu_ms".into(), (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3),
            ("peak_mib".into(), ended.rusage.maxrss as f64 / f64::from(1 << 20)),
        ]);
        let mut method = String::new();
        if self.output.is_some() {
            let stats: BTreeMap<String, serde_json::Value> =
                serde_json::from_slice(&std::fs::read(stats)?)?;
            method = ["engine", "device"].map(|key| stats[key].as_str().unwrap_or("?")).join(", ");
            values
                .extend(stats.into_iter().filter_map(|(key, value)| Some((key, value.as_f64()?))));
        }
        Ok(Figures { method, values })
    }
}
