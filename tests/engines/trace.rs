//! The signals that come from following a point again, against whole orbits in rug.

use crate::common::oracle::orbits;
use crate::scene::{DENDRITE, MINIBROT, Scene, VALLEY, ZERO, sites};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::{Escape, Smoothing, Trace, Tracing, TrapShape, Window};
use hadal::unsupported::render::{
    Choices, DeviceChoice, EngineChoice, Hardware, Renderer, SampleRequest,
};
use rug::Float;
use rug::ops::Pow;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

type Orbit = Vec<[f64; 2]>;

static HARDWARE: LazyLock<Hardware> = LazyLock::new(Hardware::default);
const CHOICES: [Choices; 3] = [
    Choices::PERTURBATION_ON_CPU,
    Choices { device: DeviceChoice::Gpu, ..Choices::PERTURBATION_ON_CPU },
    Choices { device: DeviceChoice::Gpu, no_f64: true, ..Choices::PERTURBATION_ON_CPU },
];

fn traces(scene: &Scene, tracing: Tracing, choices: Choices) -> Vec<Trace> {
    let request = SampleRequest { detail: true, tracing, ..scene.request(choices) };
    let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
    scene.sample(&renderer).details.iter().map(|detail| detail.trace).collect()
}

fn orbits_of(scene: &Scene) -> Vec<Orbit> {
    let request = scene.request(Choices::PERTURBATION_ON_CPU);
    let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
    orbits(&scene.frame, &sites(&scene.points(&renderer)), scene.limit, 256.0)
}

fn size([re, im]: [f64; 2]) -> f64 {
    re.hypot(im)
}

fn turns_apart(ours: f32, [re, im]: [f64; 2]) -> f64 {
    ((f64::from(ours) - im.atan2(re) / TAU + 0.5).rem_euclid(1.0) - 0.5).abs()
}

fn lowest(orbit: &Orbit, among: std::ops::Range<usize>) -> usize {
    among.min_by(|&a, &b| size(orbit[a]).total_cmp(&size(orbit[b]))).unwrap()
}

/// As `docs/manual/colour.md` defines them.
fn stripes_and_trap(orbit: &Orbit, window: Window) -> [f64; 2] {
    let count = orbit.len() as f64 - size(orbit[orbit.len() - 1]).log2().log2();
    let ease = |x: f64| (3.0 - 2.0 * x.clamp(0.0, 1.0)) * x.clamp(0.0, 1.0).powi(2);
    let mut weights = 1e-300;
    let mut stripes = 0.0;
    let mut nearest = 0f64;
    for (k, &[re, im]) in orbit.iter().enumerate().skip(1) {
        let age = count + 2.0 - k as f64;
        let weight = ease(age) * ease(2.0 * (1.0 - age / f64::from(window.iterations)));
        let [x, y] = [re - window.trap_centre[0], im - window.trap_centre[1]];
        let distance = match window.trap {
            TrapShape::Point => x.hypot(y),
            TrapShape::Cross => x.abs().min(y.abs()),
            TrapShape::Ring => (x.hypot(y) - window.trap_radius).abs(),
        };
        weights += weight;
        stripes += weight * (f64::from(window.stripes) * im.atan2(re)).sin();
        nearest = nearest.max(weight / (1.0 + 4.0 * distance));
    }
    [0.5 + 0.5 * stripes / weights, 1.0 - nearest]
}

fn matches_escape(trace: Trace, orbit: &Orbit, Escape { radius, smoothing }: Escape) -> bool {
    let k = orbit.iter().position(|&z| size(z) > radius).unwrap();
    let now = size(orbit[k]);
    let before = size(orbit[k - 1]);
    let expected = match smoothing {
        Smoothing::Log => (now.ln() / radius.ln()).log2(),
        Smoothing::Linear => (now - radius) / (now - before),
    };
    let (steps, overshoot, angle) = trace.escape();
    steps as usize == orbit.len() - 1 - k
        && (f64::from(overshoot) - expected).abs() < 0.005
        && turns_apart(angle, orbit[k]) < 0.002
}

/// The minibrot of this period that lies nearest to the set's tip, where orbits are short.
fn minibrot_at_the_tip(period: u32, laps: u64) -> Scene {
    let power = |exponent: u32| Float::with_val(5 * period, 4).pow(exponent);
    let mut c: Float = 1.5 * PI * PI / power(period) - 2;
    for _ in 0..8 {
        let mut z = Float::new(c.prec());
        let mut slope = Float::new(c.prec());
        for _ in 0..period {
            slope = slope * &z * 2 + 1;
            z = z.square() + &c;
        }
        c -= z / slope;
    }
    let zoom = format!("{:.5e}", power(2 * period) / 40);
    Scene::new([&c.to_string(), "0"], &zoom, u64::from(period) * laps)
}

#[test]
fn the_signals_of_escaping_points_match_rug_at_any_depth() {
    let scenes = [
        Scene::new(["-0.75", "0"], "1.4", 300),
        Scene::new(VALLEY, "1e4", 2000).turned(30.0, true),
        Scene::new(VALLEY, "1e18", 3000).turned(-100.0, false),
        Scene::new(MINIBROT, "1e29", 15_000).every(180),
        Scene::new(DENDRITE, "1e1000", 4000).every(240),
        Scene::new(ZERO, "2.2", 1000).julia(["-0.8", "0.156"]),
        Scene::new(ZERO, "3e14", 15_000).every(180).julia(MINIBROT),
        Scene::new(DENDRITE, "1e100", 1000).every(180).julia(DENDRITE),
    ];
    let shapes = [TrapShape::Cross, TrapShape::Point, TrapShape::Ring];
    for (k, scene) in scenes.iter().enumerate() {
        // The longest reaches back to where δ is too small for an f32.
        let (iterations, stripes) = [(24, 4), (8, 1), (60, 7), (24, 4), (200, 3)][k % 5];
        let trap = shapes[k % 3];
        let trap_centre = [0.3, -0.2];
        let window = Window { iterations, stripes, trap, trap_centre, trap_radius: 0.8 };
        let smoothing = [Smoothing::Linear, Smoothing::Log][k % 2];
        let escape = Escape { radius: [2.0, 2.0, 10.0][k % 3], smoothing };
        let tracing =
            Tracing { window: Some(window), escape: Some(escape), atom: true, cycle: false };
        let orbits = orbits_of(scene);
        // Nearer to the set, a hundredth of a pixel changes these signals.
        let usable = || (0..orbits.len()).filter(|&at| scene.truths()[at].distance() > 0.2);
        let direct = Choices { engine: EngineChoice::Mpfr, ..CHOICES[0] };
        for choices in CHOICES.into_iter().chain((k == 1).then_some(direct)) {
            let traces = traces(scene, tracing, choices);
            let mut misses = [0; 4];
            for (trace, orbit) in usable().map(|at| (traces[at], &orbits[at])) {
                let [stripes, trap] = stripes_and_trap(orbit, window);
                let atom = lowest(orbit, 1..orbit.len());
                // An orbit that circles a repelling cycle comes equally near to zero each time.
                let height = orbit.get(trace.period as usize).map_or(f64::MAX, |&z| size(z));
                let verdicts = [
                    (f64::from(trace.stripes()) - stripes).abs() < 0.003,
                    (f64::from(trace.trap()) - trap).abs() < 0.003,
                    trace.period > 0 && height < size(orbit[atom]) * (1.0 + 1e-5),
                    matches_escape(trace, orbit, escape),
                ];
                misses =
                    std::array::from_fn(|signal| misses[signal] + usize::from(!verdicts[signal]));
            }
            let checked = usable().count();
            assert!(checked >= 20, "{scene}: only {checked} points are usable");
            assert!(
                misses.iter().all(|it| it * 50 <= checked),
                "{scene}, {choices:?}: {misses:?} of {checked}"
            );
        }
    }
}

/// The period and multiplier of the cycle on which the orbit has settled, if it has.
fn cycle_of(orbit: &Orbit) -> Option<(usize, f64, [f64; 2])> {
    let start = lowest(orbit, orbit.len() * 3 / 4..orbit.len() * 7 / 8);
    let gap = |at: usize| size([orbit[at][0] - orbit[start][0], orbit[at][1] - orbit[start][1]]);
    // A multiplier near a root of unity brings the orbit back closer after several periods.
    let end = (start + 1..orbit.len()).find(|&at| gap(at) < 1e-2 * size(orbit[start]))?;
    let lap = &orbit[start..end];
    let angle: f64 = lap.iter().map(|[re, im]| im.atan2(*re)).sum();
    let magnitude = lap.iter().map(|&z| (2.0 * size(z)).ln()).sum::<f64>().exp();
    (gap(end) < 1e-5 * size(orbit[start])).then_some((
        lap.len(),
        magnitude,
        [angle.cos(), angle.sin()],
    ))
}

#[test]
fn cycles_match_rug_at_any_depth() {
    for scene in [
        Scene::new(["-0.75", "0"], "1.8", 2000).every(70),
        Scene::new(["-0.125", "0.8"], "10", 3000).every(70),
        Scene::new(MINIBROT, "1.95e30", 120_000).every(150),
        minibrot_at_the_tip(280, 80).every(150),
        Scene::new(ZERO, "2", 2000).every(150).julia(["-0.11", "0.77"]),
    ] {
        let orbits = orbits_of(&scene);
        let is_bounded = |orbit: &&Orbit| orbit.len() as u64 > scene.limit;
        let cycles: Vec<_> =
            orbits.iter().map(|it| Some(it).filter(is_bounded).and_then(cycle_of)).collect();
        assert!(cycles.iter().flatten().count() >= 5, "{scene} has too little interior");
        for choices in CHOICES {
            let traces = traces(&scene, Tracing { cycle: true, ..Tracing::default() }, choices);
            for ((trace, cycle), orbit) in traces.iter().zip(&cycles).zip(&orbits) {
                let (magnitude, angle) = trace.multiplier();
                let is_right = match *cycle {
                    Some((period, expected, direction)) => {
                        trace.period as usize == period
                            && (f64::from(magnitude) - expected).abs() < 0.001
                            && turns_apart(angle, direction) * expected < 0.001
                    }
                    None => is_bounded(&orbit) || *trace == Trace::default(),
                };
                assert!(is_right, "{scene}, {choices:?}: {trace:?} for {cycle:?}");
            }
        }
    }
}

#[test]
fn the_search_for_a_cycle_ends_on_the_chaotic_real_axis() {
    let scene = Scene::new(["-1.9", "0"], "1e3", 1_000_000_000_000).sized(9, 1);
    for choices in CHOICES {
        let traces = traces(&scene, Tracing { cycle: true, ..Tracing::default() }, choices);
        assert!(traces.iter().filter(|trace| trace.period == 0).count() >= 5, "{traces:?}");
    }
}
