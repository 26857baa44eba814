//! Times each look's edits in the explorer's own code, with no window.

#[allow(dead_code)]
#[path = "../../tests/explorer/driver.rs"]
mod driver;

use clap::Parser;
use driver::Acting;
use driver::Driver;
use hadal::unsupported::cli::{engine_flags::EngineFlags, location::LocationArg};
use hadal::unsupported::colour::{Colouring, looks};
use hadal::unsupported::error::Result;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::canvas::Phase;
use hadal::unsupported::view::Size;
use std::time::Instant;

const EDITS: usize = 30;

/// From a change of the offset until a frame is composited in the new colours.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[arg(long, default_value = "1920x1080")]
    size: Size,
    #[command(flatten)]
    engine: EngineFlags,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut hardware = args.engine.hardware()?;
    (hardware.options.beside_window, hardware.cache) = (true, None);
    println!(
        "{} at {}\n{:12}{:>8}{:>8}",
        hardware.gpu()?.name(),
        args.size,
        "ms",
        "median",
        "worst"
    );
    let location = args.location.open_or_default()?;
    let mut driver = Driver::new(hardware, location, args.engine.choices(), args.size);
    driver.apply(Action::SetAntialias(false));
    for (name, look) in looks::all() {
        driver.set_colouring(look.clone());
        driver.settle();
        driver.draw();
        let edit = |step: usize| {
            let offset = step as f64 / EDITS as f64;
            time_edit(&mut driver, Colouring { offset, ..look.clone() })
        };
        let mut times: Vec<f64> = (1..=EDITS).map(edit).collect();
        times.sort_by(f64::total_cmp);
        println!("{name:12}{:8.1}{:8.1}", times[EDITS / 2], times[EDITS - 1]);
    }
    Ok(())
}

/// In milliseconds. The canvas reports that it has finished only after it has recoloured.
fn time_edit(driver: &mut Driver, colouring: Colouring) -> f64 {
    let began = Instant::now();
    driver.set_colouring(colouring);
    driver.update();
    driver.update();
    while driver.session().drawing().report().phase != Phase::Finished {
        driver.update();
    }
    driver.draw();
    began.elapsed().as_secs_f64() * 1e3
}
