//! Times what follows the cursor once the picture is up: the readout, the marks and the inset.

use crate::driver::{Acting, Driver};
use hadal::unsupported::explorer::Session;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::explorer::keys::Command;
use hadal::unsupported::view::Centre;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

const POINTS: u32 = 200;
const MARKINGS: u32 = 5;

pub fn time(mut driver: Driver) {
    driver.apply(Command::HidePanels);
    driver.apply(Action::SetAntialias(false));
    driver.settle();
    let mut with_minibrot = 0;
    let readings = Vec::from_iter((1..=POINTS).map(|index| {
        move_cursor(&mut driver, index);
        let time = milliseconds_until(&mut driver, |session| session.readout().is_current());
        let reading = driver.session().readout().reading();
        with_minibrot += u32::from(reading.is_some_and(|reading| reading.minibrot.is_some()));
        time
    }));
    print(&format!("Readout, {with_minibrot} of {POINTS} with a minibrot"), readings);
    let mut marks = 0;
    let markings = Vec::from_iter((0..MARKINGS).map(|_| {
        driver.apply(Command::Mark(1));
        let time = milliseconds_until(&mut driver, |session| !session.has_jobs());
        marks = driver.session().preview().marks().len();
        driver.apply(Command::Stop);
        time
    }));
    print(&format!("{marks} marks"), markings);
    driver.apply(Command::JuliaInset);
    let insets = (0..=POINTS).map(|index| {
        let last = c_of_inset(driver.session());
        move_cursor(&mut driver, index + 1);
        milliseconds_until(&mut driver, |session| c_of_inset(session) != last)
    });
    let mut insets = Vec::from_iter(insets);
    println!("Julia inset's first picture: {:.1} ms", insets.remove(0));
    print("Julia inset", insets);
}

/// Roberts' sequence spreads the points evenly.
fn move_cursor(driver: &mut Driver, index: u32) {
    let shares = [0.754_877_7, 0.569_840_3].map(|step: f32| (step * index as f32).fract());
    let position = driver.session().layout().picture.lerp_inside(egui::Vec2::from(shares));
    driver.input.events.push(egui::Event::PointerMoved(position));
}

fn c_of_inset(session: &Session) -> Option<Centre> {
    session.julia().shown().and_then(|shown| shown.view.julia.clone())
}

/// It runs a frame whenever a thread asks for one, as the window does.
fn milliseconds_until(driver: &mut Driver, is_done: impl Fn(&Session) -> bool) -> f64 {
    let began = Instant::now();
    loop {
        let wakes = driver.wakes.load(Ordering::Relaxed);
        driver.update();
        if is_done(driver.session()) {
            return 1e3 * began.elapsed().as_secs_f64();
        }
        while driver.wakes.load(Ordering::Relaxed) == wakes {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}

fn print(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let [median, nearly_all, worst] =
        [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("{what}: median {median:.1} ms, 95% within {nearly_all:.1} ms, worst {worst:.1} ms");
}
