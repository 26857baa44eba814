//! Times the steps of an exact orbit, `hadal find`, and a morph and a return in the explorer. Every
//! cache starts empty.

#[allow(dead_code)]
#[path = "../../tests/explorer/driver.rs"]
mod driver;

use clap::{Parser, Subcommand};
use driver::Acting;
use driver::Driver;
use egui::{Key, Modifiers};
use fearless_simd::Level;
use hadal::unsupported::cli::{engine_flags::EngineFlags, location::LocationArg};
use hadal::unsupported::explorer::canvas::Phase;
use hadal::unsupported::gpu::{Gpu, GpuOptions};
use hadal::unsupported::orbit::OrbitCache;
use hadal::unsupported::orbit::exact::{self, FixedComplex, Shape, Stepper};
use hadal::unsupported::view::Size;
use rug::{Assign, Integer};
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const RUNS: usize = 3;
const GPU_STEPS: usize = 500;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    case: Option<Case>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Case {
    /// One step on one core at each precision, against GMP's two products, and on the GPU (the default)
    Steps,
    /// The whole command, with every digit written
    Find {
        locations: Vec<PathBuf>,
        #[arg(long, default_value = env!("CARGO_BIN_EXE_hadal"))]
        hadal: PathBuf,
    },
    /// From Shift+M to the first draft of the new place
    Morph {
        #[command(flatten)]
        location: LocationArg,
        #[arg(long, default_value = "1920x1080")]
        size: Size,
        /// The cursor, in pixels from the top left; by default in the middle
        #[arg(long, num_args = 2, value_names = ["X", "Y"])]
        cursor: Vec<f32>,
        #[command(flatten)]
        engine: EngineFlags,
    },
    /// From opening a place to its first draft, the first time and then with its orbit cached
    Reopen {
        #[command(flatten)]
        location: LocationArg,
        #[arg(long, default_value = "1920x1080")]
        size: Size,
        #[command(flatten)]
        engine: EngineFlags,
    },
}

fn main() -> Outcome<()> {
    match Args::parse().case.unwrap_or(Case::Steps) {
        Case::Steps => steps()?,
        Case::Find { locations, hadal } => locations.iter().try_for_each(|it| find(&hadal, it))?,
        Case::Morph { location, size, cursor, engine } => morph(&location, size, &cursor, &engine)?,
        Case::Reopen { location, size, engine } => reopen(&location, size, &engine)?,
    }
    Ok(())
}

fn median(mut seconds: [f64; RUNS]) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[RUNS / 2]
}

fn steps() -> Outcome<()> {
    let gpu = Gpu::open(GpuOptions::default()).ok().filter(|gpu| !gpu.is_software());
    println!("{:>8}{:>12}{:>12}{:>8}{:>12}", "bits", "Hadal, ns", "GMP, ns", "ratio", "GPU, ns");
    for bits in [400u32, 800, 2400, 4500, 10_000, 26_000, 75_000, 380_000, 3_000_000] {
        // Inside the cardioid, with digits as good as random.
        let [re, im] = [2, 3].map(|square| (Integer::from(square) << (2 * bits - 6)).sqrt());
        let c = FixedComplex { re, im, bits };
        let (mut orbit, mut product) =
            (exact::start_on_one_core(&c, bits, Level::new()), Integer::new());
        let ours = nanoseconds(bits, || _ = black_box(orbit.step(bits)));
        let gmp = 2.0 * nanoseconds(bits, || black_box(&mut product).assign(&c.re * &c.im));
        print!("{bits:8}{ours:12.0}{gmp:12.0}{:8.1}", gmp / ours);
        match gpu.clone().zip(Shape::holding(bits)) {
            Some((gpu, shape)) if shape.fits(&gpu.abilities.limits) => {
                let stepper = Stepper::new(gpu, shape, &c)?;
                let took = stepper.submit(Some(&c), GPU_STEPS)?.wait()?.took;
                println!("{:12}", took.as_nanos() / GPU_STEPS as u128);
            }
            _ => println!(),
        }
    }
    Ok(())
}

/// The best of several short runs, since other work only ever adds to them.
fn nanoseconds(bits: u32, mut work: impl FnMut()) -> f64 {
    let count = 2_000_000u32.div_ceil(bits);
    let mut run = |_| {
        let began = Instant::now();
        (0..count).for_each(|_| work());
        began.elapsed().as_secs_f64() * 1e9 / f64::from(count)
    };
    (0..20).map(&mut run).fold(f64::INFINITY, f64::min)
}

fn find(hadal: &Path, location: &Path) -> Outcome<()> {
    let (mut seconds, mut said) = ([0.0; RUNS], String::new());
    for seconds in &mut seconds {
        let (home, mut command) = (tempfile::tempdir()?, Command::new(hadal));
        command.arg("find").arg(location).arg("-o").arg(home.path().join("found.toml"));
        let began = Instant::now();
        let output = command.env("HADAL_HOME", home.path()).output()?;
        *seconds = began.elapsed().as_secs_f64();
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr)?.into());
        }
        said = String::from_utf8(output.stdout)?.replace('\n', " ");
    }
    println!("{:8.3} s  {}: {said}", median(seconds), location.display());
    Ok(())
}

fn morph(location: &LocationArg, size: Size, cursor: &[f32], engine: &EngineFlags) -> Outcome<()> {
    let (start, mut hardware) = (location.open_or_default()?, engine.hardware()?);
    (hardware.options.beside_window, hardware.cache) = (true, None);
    let middle = [size.width, size.height].map(|side| side as f32 / 2.0);
    let (mut jumps, mut drafts) = ([0.0; RUNS], [0.0; RUNS]);
    for (jump, draft) in jumps.iter_mut().zip(&mut drafts) {
        let mut driver = Driver::new(hardware.clone(), start.clone(), engine.choices(), size);
        driver.until("the first picture", |session| {
            session.drawing().report().phase != Phase::Drawing
        });
        driver.point_at(cursor.try_into().unwrap_or(middle));
        let pressed = Instant::now();
        driver.press(Modifiers::SHIFT, Key::M);
        driver.until("the search", |session| !session.has_jobs());
        if *driver.session().view() == start.view {
            return Err("no minibrot was found at the cursor".into());
        }
        *jump = pressed.elapsed().as_secs_f64();
        driver::wait_for("the first draft", || {
            driver.update();
            driver.draw().iter().any(|sheet| sheet.asked_at > pressed && sheet.covers)
        });
        *draft = pressed.elapsed().as_secs_f64();
    }
    println!(
        "the jump after {:.2} s, and its first draft after {:.2} s",
        median(jumps),
        median(drafts)
    );
    Ok(())
}

fn reopen(location: &LocationArg, size: Size, engine: &EngineFlags) -> Outcome<()> {
    let (start, mut hardware) = (location.open_or_default()?, engine.hardware()?);
    let folder = tempfile::tempdir()?;
    hardware.options.beside_window = true;
    hardware.cache = Some(OrbitCache::new(folder.path().into(), u64::MAX));
    let first_draft = || {
        let mut driver = Driver::new(hardware.clone(), start.clone(), engine.choices(), size);
        let opened = Instant::now();
        driver::wait_for("the first draft", || {
            driver.update();
            driver.draw().iter().any(|sheet| sheet.covers)
        });
        opened.elapsed().as_secs_f64()
    };
    let (cold, warm) = (first_draft(), median([(); RUNS].map(|()| first_draft())));
    println!("the first draft after {cold:.2} s, and with the orbit cached after {warm:.2} s");
    Ok(())
}
