//! Replays flights through the explorer's own code, at 60 frames a second and with no window.

mod cursor;
#[allow(dead_code)]
#[path = "../../tests/explorer/driver.rs"]
mod driver;

use clap::Parser;
use driver::Acting;
use driver::Driver;
use egui::{Key, Modifiers};
use hadal::unsupported::cli::{engine_flags::EngineFlags, location::LocationArg};
use hadal::unsupported::error::Result;
use hadal::unsupported::explorer::canvas::{DrawnSheet, Phase};
use hadal::unsupported::explorer::keys::Command;
use hadal::unsupported::explorer::navigation::{Place, magnified};
use hadal::unsupported::export::Still;
use hadal::unsupported::formats::Location;
use hadal::unsupported::formats::Samples;
use hadal::unsupported::view::Size;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_micros(16_667);
const POSTER: Size = Size { width: 7680, height: 4320 };
/// A flight ends in this many short hops, so that there are several stops to time.
const HOPS: u32 = 4;
const HOP_DOUBLINGS: f64 = 0.5;

/// Holds Space to fly into a location: through its last doublings, and from the whole set.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    location: LocationArg,
    #[arg(long, default_value = "1920x1080")]
    size: Size,
    /// The length of the flight that ends at the location; 0 leaves it out
    #[arg(long, default_value_t = 40.0)]
    last: f64,
    /// The length of the flight that starts from the whole set; 0 leaves it out
    #[arg(long, default_value_t = 40.0)]
    first: f64,
    /// Export the location at 7680×4320 with 4 samples meanwhile, again and again
    #[arg(long)]
    export: bool,
    /// Time the readout, the marks and the Julia inset at the location, and do not fly
    #[arg(long)]
    cursor: bool,
    #[command(flatten)]
    engine: EngineFlags,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// Times in milliseconds, one for each frame or stop.
#[derive(Default)]
struct Log {
    input: Vec<f64>,
    composited: Vec<f64>,
    oldest_pixel: Vec<f64>,
    coarsest_pixel: Vec<f64>,
    frames_with_gaps: usize,
    stops: Vec<f64>,
    exports_begun: usize,
    engines: Vec<String>,
}

struct Pilot {
    driver: Driver,
    poster: Option<Still>,
    began: Instant,
    next_frame: Instant,
    log: Log,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let target = args.location.open_or_default()?;
    let mut hardware = args.engine.hardware()?;
    hardware.options.beside_window = true;
    hardware.cache = None;
    let gpu = hardware.gpu()?;
    let poster = args.export.then(|| Still {
        samples: Samples::Fixed(4),
        choices: args.engine.choices(),
        overwrite: true,
        ..Still::new(target.clone(), POSTER, "poster.png".into())
    });
    println!("{} at {}, {} threads", gpu.name(), args.size, rayon::current_num_threads());
    if args.cursor {
        cursor::time(Driver::new(hardware, target, args.engine.choices(), args.size));
        return Ok(());
    }
    let near =
        Location { view: magnified(&target.view, -args.last, Place::default()), ..target.clone() };
    let far = Location { view: target.view.with_zoom(1.0.into()), iterations: None, ..target };
    // From the whole set first, so that its change of engine finds no shader compiled.
    for (name, start, doublings) in [("first", far, args.first), ("last", near, args.last)] {
        if doublings > 0.0 {
            println!("\nThe {name} {doublings} doublings, at two a second");
            let driver = Driver::new(hardware.clone(), start, args.engine.choices(), args.size);
            fly(driver, doublings, poster.clone()).print();
        }
    }
    Ok(())
}

fn fly(mut driver: Driver, doublings: f64, poster: Option<Still>) -> Log {
    driver.apply(Command::HidePanels);
    // That has shown the bars again. The size is the picture's, so the bars are added to it.
    driver.update();
    driver.size.height += driver.size.height - driver.session().layout().size.height;
    driver.until("the first picture", |session| session.drawing().report().phase != Phase::Drawing);
    driver.draw();
    let end = driver.session().view().zoom.to_float_exp().log2() + doublings;
    let began = Instant::now() - Duration::from_secs_f64(driver.clock);
    let poster = poster.map(|it| Still { output: driver.home.path().join(&it.output), ..it });
    let mut pilot =
        Pilot { driver, poster, began, next_frame: Instant::now(), log: Log::default() };
    for hops_left in (0..=HOPS).rev() {
        pilot.fly_to(end - f64::from(hops_left) * HOP_DOUBLINGS);
        pilot.stop();
    }
    pilot.log
}

impl Pilot {
    fn frame(&mut self) -> Vec<DrawnSheet> {
        std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        let began = Instant::now();
        self.next_frame = (self.next_frame + FRAME).max(began);
        self.driver.clock = (began - self.began).saturating_sub(FRAME).as_secs_f64();
        if let Some(poster) =
            self.poster.as_ref().filter(|_| self.driver.session().exports().due() == 0)
        {
            self.driver.export(poster.clone()).expect("the poster can be written");
            self.log.exports_begun += 1;
        }
        self.driver.update();
        self.log.input.push(milliseconds(began.elapsed()));
        let shown = self.driver.draw();
        self.log.composited.push(milliseconds(began.elapsed()));
        let report = self.driver.session().drawing().report();
        assert_eq!(report.failure, None);
        let engine = report.plan.as_ref().map(|plan| format!("{} on {}", plan.engine, plan.device));
        self.log.engines.extend(engine.filter(|engine| self.log.engines.last() != Some(engine)));
        shown
    }

    fn fly_to(&mut self, log2_zoom: f64) {
        self.driver.set_key(Modifiers::NONE, Key::Space, true);
        let set_off = Instant::now();
        while self.driver.session().view().zoom.to_float_exp().log2() < log2_zoom {
            let shown = self.frame();
            let log = &mut self.log;
            // The picture of a view at rest is current until that view is left.
            let age = |sheet: &DrawnSheet| milliseconds(sheet.asked_at.max(set_off).elapsed());
            log.oldest_pixel.push(shown.iter().map(age).fold(0.0, f64::max));
            log.coarsest_pixel.push(shown.iter().map(|it| it.magnification).fold(0.0, f64::max));
            log.frames_with_gaps += usize::from(!shown.iter().any(|sheet| sheet.covers));
        }
    }

    /// Times from the key's release until a frame is composited with every pixel computed.
    fn stop(&mut self) {
        std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        self.driver.set_key(Modifiers::NONE, Key::Space, false);
        let released = Instant::now();
        loop {
            self.frame();
            if self.driver.session().drawing().report().phase != Phase::Drawing {
                return self.log.stops.push(milliseconds(released.elapsed()));
            }
        }
    }
}

impl Log {
    fn print(mut self) {
        let timely = self.composited.iter().filter(|&&time| time <= milliseconds(FRAME)).count();
        let frames = self.composited.len();
        let share = timely as f64 / self.composited.len() as f64;
        println!("engines: {}", self.engines.join(", then "));
        println!(
            "{frames} frames, {:.1}% within 16.7 ms, {} with gaps",
            100.0 * share,
            self.frames_with_gaps
        );
        if self.exports_begun > 0 {
            println!("{} posters were finished meanwhile", self.exports_begun - 1);
        }
        println!("{:32}{:>8}{:>8}{:>8}", "", "median", "99%", "worst");
        for (name, values) in [
            ("input handled, ms", &mut self.input),
            ("frame composited, ms", &mut self.composited),
            ("oldest pixel shown, ms", &mut self.oldest_pixel),
            ("coarsest pixel shown, pixels", &mut self.coarsest_pixel),
            ("stop to full frame, ms", &mut self.stops),
        ] {
            values.sort_by(f64::total_cmp);
            let [median, high, worst] = [0.5, 0.99, 1.0].map(|share| {
                values
                    .get((values.len() as f64 * share) as usize)
                    .or(values.last())
                    .unwrap_or(&f64::NAN)
            });
            println!("{name:32}{median:8.1}{high:8.1}{worst:8.1}");
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
