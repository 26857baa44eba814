//! A search that is stopped goes on from its checkpoint.

use hadal::unsupported::control::Control;
use hadal::unsupported::error::Error;
use hadal::unsupported::numeric::ComplexExp;
use hadal::unsupported::orbit::minibrot::Search;
use hadal::unsupported::view::View;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

fn checkpoint_in(folder: &Path) -> Option<PathBuf> {
    let mut files = folder.read_dir().ok()?.flatten().map(|file| file.path());
    files.find(|file| file.extension().is_some_and(|extension| extension == "search"))
}

/// Cancels a search that is well into this stage.
fn stop_in(stage: &str, search: &Search<'_>) {
    let control = Control::default();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    std::thread::scope(|scope| {
        let running = scope.spawn(|| pool.install(|| search.run(&control)));
        while control.progress().stage != stage || control.progress().fraction < 0.3 {
            assert!(!running.is_finished(), "it never reached {stage}");
            std::thread::sleep(Duration::from_millis(1));
        }
        control.cancel();
        assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
    });
}

#[test]
fn a_search_that_is_cancelled_in_each_stage_ends_at_the_same_minibrot() {
    // Beside i the orbit takes a step for each 1.25 bits of zoom, so both stages are long.
    let (view, folder) = (&View::new("0", "1", "1e12000").unwrap(), tempfile::tempdir().unwrap());
    let (offset, radius, checkpoints) =
        (ComplexExp::ZERO, view.half_height(), Some(folder.path().into()));
    let search = Search { view, offset, radius, max_period: 1 << 20, fraction: 0.1, checkpoints };
    let run = |expected_notice: &str| {
        let control = Control::default();
        let found = search.run(&control).unwrap().unwrap();
        assert_eq!(control.take_notices().concat(), expected_notice);
        assert_eq!(checkpoint_in(folder.path()), None);
        (found.period, found.nucleus)
    };
    let whole = run("");
    for stage in ["finding the period", "refining the nucleus"] {
        stop_in(stage, &search);
        assert_eq!(run(&format!("resuming a search that was {stage}")), whole);
    }

    stop_in("finding the period", &search);
    let path = checkpoint_in(folder.path()).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(path, bytes).unwrap();
    assert_eq!(run("the search's checkpoint is damaged, so it starts again"), whole);
}

#[test]
fn a_killed_command_resumes() {
    let home = tempfile::tempdir().unwrap();
    let text = "re = \"0\"\nim = \"1\"\nzoom = \"1e25000\"\n";
    std::fs::write(home.path().join("deep.toml"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hadal"));
    command.args(["find", "deep.toml"]).current_dir(&home).env("HADAL_HOME", home.path());
    command.env("RAYON_NUM_THREADS", "1");

    let mut first = command.stdout(Stdio::null()).spawn().unwrap();
    while checkpoint_in(&home.path().join("cache/searches")).is_none() {
        assert!(first.try_wait().unwrap().is_none(), "it ended without a checkpoint");
        std::thread::sleep(Duration::from_millis(5));
    }
    first.kill().unwrap();
    first.wait().unwrap();

    let second = command.stdout(Stdio::piped()).output().unwrap();
    let [said, printed] = [second.stderr, second.stdout].map(|it| String::from_utf8(it).unwrap());
    assert!(said.contains("resuming a search"), "{said}");
    // Each two steps multiply a difference by √32.
    let period: f64 = printed.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!((period - 25_000.0 * 10f64.log2() / 1.25).abs() < 4.0, "{printed}");
}
