//! The library takes nothing that it was not given.

use hadal::{Context, Control, Device, Location, Request, Search};
use std::process::Command;
use std::time::Duration;

const TEST: &str = "isolation::it_uses_only_the_threads_and_the_folders_that_it_is_given";
const CHILD: &str = "HADAL_TEST_CHILD";

/// The test runs itself in a process of its own, whose home and shared threads no other test uses.
#[test]
fn it_uses_only_the_threads_and_the_folders_that_it_is_given() {
    if std::env::var_os(CHILD).is_some() {
        return make_every_call();
    }
    let home = tempfile::tempdir().unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    for name in ["HOME", "HADAL_HOME", "XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"] {
        child.env(name, home.path());
    }
    let drivers_cache = tempfile::tempdir().unwrap();
    child.env("XDG_CACHE_HOME", drivers_cache.path()).env("__GL_SHADER_DISK_CACHE", "0");
    let output = child.args(["--exact", TEST]).env(CHILD, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{printed}");
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
    assert!(!drivers_cache.path().join("hadal").exists());
}

fn make_every_call() {
    let folder = tempfile::tempdir().unwrap();
    let context = Context::new().with_threads(1).unwrap().with_cache(folder.path(), 1 << 30);
    let control = Control::new();
    let location = Location::open("tests/fixtures/minibrot-1e533.toml").unwrap();
    context.find(&Search::new(&location), &control).unwrap();
    for (device, name) in [(Device::Auto, "a.png"), (Device::Gpu, "a.exr"), (Device::Cpu, "a.npy")]
    {
        let request = Request::new(&location, 16, 9).with_device(device).with_samples(2);
        context.render(&request, &control).unwrap();
        context.export(&request, folder.path().join(name), &control).unwrap();
        context.verify(&request, Duration::from_millis(200), &control).unwrap();
    }
    assert!(folder.path().join("orbits").read_dir().unwrap().count() > 0);
    rayon::ThreadPoolBuilder::new().build_global().expect("the shared pool was never started");
}
