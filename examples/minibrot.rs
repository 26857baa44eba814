//! Finds a minibrot and exports it to `minibrot.png`, while another thread shows the progress.

use hadal::{Context, Control, Location, Request, Search};
use std::time::Duration;

fn main() -> Result<(), hadal::Error> {
    let context = Context::new();
    let control = Control::new();
    let valley =
        Location::new("-0.745310691558350801525847", "0.112553176584675394358009", "1e15")?;
    let Some(minibrot) = context.find(&Search::new(&valley), &control)? else {
        println!("There is no minibrot in view.");
        return Ok(());
    };
    println!("Its period is {}, and its size {}.", minibrot.period(), minibrot.size());

    let request = Request::new(minibrot.location(), 1280, 720).with_samples(4);
    let report = std::thread::scope(|scope| {
        let export = scope.spawn(|| context.export(&request, "minibrot.png", &control));
        while !export.is_finished() {
            // `control.cancel()` would stop it.
            std::thread::sleep(Duration::from_millis(250));
            let progress = control.progress();
            eprintln!("{} {:.0}%", progress.stage, 100.0 * progress.fraction);
            control.take_notices().iter().for_each(|notice| eprintln!("{notice}"));
        }
        export.join().expect("an export does not panic")
    })?;
    println!("It was made on {}.", report.gpu().unwrap_or("the CPU"));
    Ok(())
}
