//! The engines that iterate every step of every pixel, in billions of steps really performed a
//! second. The time runs from the first dispatch until the last pixel is finished.

use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Status;
use hadal::unsupported::render::{
    Choices, DeviceChoice, EngineChoice, Hardware, Renderer, SampleRequest,
};
use hadal::unsupported::view::{Frame, Points, Size, View};
use std::time::Duration;

/// Inside the main cardioid: every point runs to the limit, so no lane ever idles.
const INTERIOR: [&str; 2] = [
    "-0.31830988618379067153776752674502872406891929",
    "0.27182818284590452353602874713526624977572471",
];
/// A dense picture, whose points finish one by one.
const VALLEY: [&str; 2] =
    ["-0.745310691558350801525847488684797152", "0.112553176584675394358009415970581191"];
/// An interior view's limit is raised until a run takes this long, whatever the device.
const LONG_ENOUGH: Duration = Duration::from_millis(40);
const RUNS: usize = 9;

/// One full tile, spread over a full-HD frame.
struct Case {
    renderer: Renderer,
    points: Points,
}

impl Case {
    fn new(
        hardware: &Hardware,
        choices: Choices,
        [re, im]: [&str; 2],
        zoom: &str,
        limit: u64,
    ) -> Self {
        let view = View::new(re, im, zoom).unwrap();
        let size = Size::new(1920, 1080).unwrap();
        let frame = Frame { view, size };
        let request =
            SampleRequest { iterations: Some(limit), choices, ..SampleRequest::new(frame.clone()) };
        let renderer = Renderer::new(&request, hardware, &Control::default()).unwrap();
        let spread =
            |stride| Points::grid(renderer.lattice(&frame), frame.sparse_grid(size.rect(), stride));
        let points =
            (1..size.height).map(spread).find(|points| points.len() <= renderer.capacity());
        Self { points: points.unwrap(), renderer }
    }

    fn interior(hardware: &Hardware, choices: Choices, zoom: &str) -> Self {
        let mut jobs =
            (4..32).map(|octave| Self::new(hardware, choices, INTERIOR, zoom, 1 << octave));
        jobs.find(|job| (0..3).all(|_| job.run().1 >= LONG_ENOUGH)).unwrap()
    }

    /// The steps performed, and their time.
    fn run(&self) -> (u64, Duration) {
        let before = self.renderer.job.totals().pixels;
        let tile = self.renderer.sample(&self.points, &Control::default()).unwrap();
        let took = self.renderer.job.totals().pixels - before;
        let limit = self.renderer.plan().task.iterations;
        let steps = tile
            .samples
            .iter()
            .map(|sample| if sample.is(Status::Escaped) { sample.count } else { limit });
        (steps.sum(), took)
    }

    /// Prints the median of some runs.
    fn measure(&self, group: &str, name: &str) {
        let rate = |(steps, took): (u64, Duration)| steps as f64 / took.as_secs_f64() / 1e9;
        let mut rates = Vec::from_iter((0..RUNS).map(|_| rate(self.run())));
        rates.sort_by(f64::total_cmp);
        println!("{group:10}{name:18}{:10.3}", rates[RUNS / 2]);
    }
}

fn main() {
    let hardware = Hardware::default();
    let on = |engine, device| Choices { engine, device, ..Choices::default() };
    let rungs = [
        ("single", EngineChoice::Single, "1e2", 3000),
        ("double", EngineChoice::Double, "1e9", 10_000),
        ("quad", EngineChoice::Quad, "1e14", 20_000),
    ];
    for (name, engine, zoom, limit) in rungs {
        let choices = on(engine, DeviceChoice::Gpu);
        Case::interior(&hardware, choices, zoom).measure(name, "interior");
        Case::new(&hardware, choices, VALLEY, zoom, limit).measure(name, "valley");
    }
    // MPFR takes 127 and 511 bits for these views, and fixed point 140 and 532.
    for (bits, zoom) in [("128 bits", "4e24"), ("512 bits", "5e141")] {
        let rivals = [
            ("fixed on the GPU", on(EngineChoice::Fixed, DeviceChoice::Gpu)),
            ("fixed on the CPU", on(EngineChoice::Fixed, DeviceChoice::Cpu)),
            ("mpfr", on(EngineChoice::Mpfr, DeviceChoice::Cpu)),
        ];
        for (name, choices) in rivals {
            Case::interior(&hardware, choices, zoom).measure(bits, name);
        }
    }
}
