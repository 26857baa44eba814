//! Hunts for cliffs: times seeded views of the kinds where short cuts end, and lists the worst.

#[path = "../../tests/common/edges.rs"]
mod edges;
mod families;

use clap::Parser;
use families::{Random, Survey};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Status, Tracing, Window};
use hadal::unsupported::error::Result;
use hadal::unsupported::render::{Choices, DeviceChoice, Hardware, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Size};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const LISTED: usize = 10;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value = "1")]
    seed: u64,
    #[arg(long, default_value = "300")]
    views: usize,
    /// The middle one of three heights, each twice the last
    #[arg(long, default_value = "270")]
    height: u32,
    #[arg(long, value_enum, default_value = "cpu")]
    device: DeviceChoice,
    #[arg(long)]
    no_f64: bool,
    /// A view is given up after so many seconds
    #[arg(long, default_value = "10")]
    patience: f64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Finding {
    name: String,
    frame: Frame,
    /// For the whole job: the orbit, the automatic limit and the pixels.
    seconds: f64,
    /// `None` if the view was given up.
    undecided: Option<f64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let hardware = Hardware::default();
    let survey = Survey::new();
    let mut random = Random(args.seed);
    let mut findings = Vec::new();
    for number in 0..args.views {
        let (name, view) = survey.view(number, &mut random);
        let height = (args.height << random.below(3)) / 2;
        let frame = Frame { view, size: Size::new(height * 16 / 9, height)? };
        let is_traced = random.below(2) == 1;
        let request = SampleRequest {
            choices: Choices { device: args.device, no_f64: args.no_f64, ..Choices::default() },
            detail: true,
            tracing: Tracing { window: is_traced.then(Window::default), ..Tracing::default() },
            ..SampleRequest::new(frame.clone())
        };
        let patience = Duration::from_secs_f64(args.patience);
        let (seconds, undecided) = timed(&request, &hardware, patience);
        let name = format!("{name}, {height} rows{}", if is_traced { ", traced" } else { "" });
        findings.push(Finding { name, frame, seconds, undecided });
    }
    report(findings);
    Ok(())
}

/// The seconds that a request takes, and the share of it that is undecided.
fn timed(request: &SampleRequest, hardware: &Hardware, patience: Duration) -> (f64, Option<f64>) {
    let control = &Control::default();
    let (finish, finished) = mpsc::channel::<()>();
    let began = Instant::now();
    let tile = std::thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout) {
                control.cancel();
            }
        });
        let renderer = Renderer::new(request, hardware, control);
        let tile = renderer.and_then(|renderer| renderer.render(&request.frame, control));
        drop(finish);
        tile
    });
    let seconds = began.elapsed().as_secs_f64();
    let undecided = tile.ok().map(|tile| {
        let undecided = tile.samples.iter().filter(|sample| sample.is(Status::LimitReached));
        undecided.count() as f64 / tile.samples.len() as f64
    });
    (seconds, undecided)
}

fn report(mut findings: Vec<Finding>) {
    findings.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    let at = |share: f64| findings[((1.0 - share) * findings.len() as f64) as usize].seconds;
    let median = at(0.5);
    let given_up = findings.iter().filter(|finding| finding.undecided.is_none()).count();
    println!("median {median:.3} s; {given_up} of {} given up", findings.len());
    println!("90th percentile {:.0}×, 99th {:.0}×", at(0.9) / median, at(0.99) / median);
    let list = |title: &str, findings: &[Finding]| {
        println!("\n{title}");
        for Finding { name, frame, seconds, undecided } in findings.iter().take(LISTED) {
            let undecided =
                undecided.map_or("given up".into(), |share| format!("{:.2}%", 100.0 * share));
            let view = &frame.view;
            println!("{:6.0}× {seconds:6.2} s {undecided:>8}  {name}", seconds / median);
            println!(
                "        --re={} --im={} --zoom {}",
                view.centre.re, view.centre.im, view.zoom
            );
        }
    };
    list("The slowest", &findings);
    findings.sort_by(|a, b| b.undecided.unwrap_or(0.0).total_cmp(&a.undecided.unwrap_or(0.0)));
    list("The least decided", &findings);
}
