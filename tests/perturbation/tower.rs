//! The tower's levels, and the points that step by them.

use crate::common::edges::Component;
use crate::common::oracle::truths;
use crate::jumps::{assert_matches, distorted_minibrot, minibrot, sampled, towards_the_set};
use crate::{CPU, EVERY_WAY, HARDWARE, counts, frame, renderer, spread};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::perturbation::CpuPerturbation;
use hadal::unsupported::engine::{CpuEngine, Status, Task};
use hadal::unsupported::numeric::{Complex, ComplexExp};
use hadal::unsupported::orbit::{Ending, Orbit, Span};
use hadal::unsupported::render::{Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Points, View};
use rug::Float;

const FEIGENBAUM: &str = "-1.4011551890920506005238267878938613";
const GOLDEN: [&str; 2] = ["-0.390540870218400050670", "-0.586787907346968751197"];

fn view(re: &str, im: &str, zoom: &str) -> Frame {
    frame(View::new(re, im, zoom).unwrap(), 96, 54)
}

/// Period doublings, the edge of a Siegel disc, and minibrots that are distorted and straight.
fn places() -> Vec<Frame> {
    let near = |component: Component| component.edge((1, 3), Complex::new(0.3, 0.2), 0.5);
    vec![
        view(FEIGENBAUM, "0", "1e10"),
        view(GOLDEN[0], GOLDEN[1], "1e11"),
        near(Component::within("-0.7453", "0.1127", "1e4")),
        near(Component::within("-0.04947002906", "-0.67478757584", "1e9")),
    ]
}

fn orbit_of(frame: &Frame) -> Orbit {
    Orbit::new(&frame.view.centre, frame.pitch(), Span::Open, &Control::default()).unwrap()
}

#[test]
fn each_level_steps_as_its_period_does_in_rug() {
    const BITS: u32 = 256;
    let mut beyond_the_orbit = 0;
    for frame in places() {
        let orbit = orbit_of(&frame);
        let tower = orbit.tower.rules(frame.pitch(), 53);
        assert!(tower.levels.len() > 1, "{:?}", frame.view);
        for rules in tower.levels[1..].iter().filter(|rules| rules.level.period < 50_000) {
            let level = rules.level;
            let pixel = rules.log2_pixel.exp2();
            beyond_the_orbit += usize::from(level.period > orbit.length());
            for turn in 0..6 {
                let w = Complex::from_degrees(31.0 * f64::from(turn)) * rules.radius;
                let offset = Complex::from_degrees(67.0 * f64::from(turn)) * (rules.reach * pixel);
                let plus = |(re, im): (Float, Float), part: ComplexExp| {
                    (re + part.re().to_float(), im + part.im().to_float())
                };
                let (re, im) =
                    plus(orbit.centre.to_floats(BITS), ComplexExp::from(offset) / level.factor);
                let zero = (Float::new(BITS), Float::new(BITS));
                let start = plus(zero, ComplexExp::from(w) / level.scale);
                let (x, y) = (0..level.period).fold(start, |(x, y), _| {
                    let twice = x.clone() * &y * 2u32;
                    (x.square() - y.square() + &re, twice + &im)
                });
                let truth = (ComplexExp::from_floats(&x, &y) * level.scale).to_complex();
                let error = (level.at(offset).step(w)[0] - truth).norm();
                // The pixel, grown as far as the level asks of a point that is not exact.
                let footprint = pixel * (rules.min_growth / 2.0).exp2();
                assert!(
                    error < footprint / 512.0,
                    "{error:e} in {} at {:?}",
                    level.period,
                    frame.view
                );
            }
        }
    }
    assert!(beyond_the_orbit > 0);
}

#[test]
fn points_that_change_level_are_right_in_every_arithmetic() {
    let nested = view("0.35699200673852539", "0.06914110052824461", "3e7");
    let [feigenbaum, _, distorted, _] = places().try_into().unwrap();
    for (frame, limit, dives) in
        [(feigenbaum, 150_000, 0), (nested, 30_000, 2), (distorted, 40_000, 2)]
    {
        let frame = towards_the_set(frame, dives, limit);
        let sites = spread(&frame, 48);
        let truths = truths(&frame, &sites, limit);
        assert!(truths.iter().filter(|truth| !truth.is_chaotic()).count() > 8, "{:?}", frame.view);
        for choices in EVERY_WAY {
            let (_, tile) = sampled(&frame, &sites, limit, choices);
            assert_matches(&format!("{choices:?} {:?}", frame.view), &tile, &truths);
        }
    }
}

#[test]
fn the_tower_outgrows_the_orbit_at_the_feigenbaum_point() {
    let frame = view(FEIGENBAUM, "0", "1e15");
    let request = SampleRequest { choices: CPU, ..SampleRequest::new(frame.clone()) };
    let renderer = Renderer::new(&request, &HARDWARE, &Control::default()).unwrap();
    let orbit = renderer.orbit().unwrap();
    assert!(matches!(orbit.ending, Ending::InTower { .. }));
    assert!(orbit.tower.levels.last().unwrap().period > 64 * orbit.length());
    let tile = renderer.render(&frame, &Control::default()).unwrap();
    let undecided = tile.samples.iter().filter(|it| it.is(Status::LimitReached)).count();
    assert!(undecided * 200 < tile.samples.len(), "{undecided}");
    let highest = tile.samples.iter().map(|sample| sample.count).max().unwrap();
    assert!(tile.work.steps / (tile.samples.len() as u64) < highest / 1000, "{:?}", tile.work);
}

#[test]
fn a_sample_does_not_depend_on_its_neighbours() {
    for frame in places() {
        let sites = spread(&frame, 64);
        let renderer = renderer(&frame, 1 << 22, CPU);
        let alone = sites.iter().map(|&site| counts(&renderer, &frame, &[site])[0]);
        assert_eq!(Vec::from_iter(alone), counts(&renderer, &frame, &sites), "{:?}", frame.view);
    }
}

/// Chaotic points are compared with those of a tower that is cut down to z² + c.
#[test]
fn levels_and_jumps_keep_the_statistics_of_chaotic_points() {
    let frame = Component::cardioid().edge((0, 1), Complex::new(4e-6, 2.39996), 1e-7);
    let control = Control::default();
    let reference = frame.view.centre.clone();
    let points = Points::list(frame.lattice(&reference), spread(&frame, 2000));
    let task =
        Task { reference, pitch: frame.pitch(), iterations: 1 << 26, detail: false, julia: None };
    let [with, without] = [usize::MAX, 1].map(|levels| {
        let mut orbit = orbit_of(&frame);
        assert_eq!(orbit.tower.jumps.len(), 2);
        orbit.tower.levels.truncate(levels);
        orbit.tower.jumps.truncate(levels - 1);
        CpuPerturbation::new(&task, orbit.into()).sample(&points, &control).unwrap()
    });
    assert!(with.work.steps < without.work.steps, "{:?} {:?}", with.work, without.work);
    let pairs = with.samples.iter().zip(&without.samples);
    let logs = pairs.map(|(a, b)| (a.smooth_count() / b.smooth_count()).ln());
    let logs = Vec::from_iter(logs.filter(|log| log.is_finite()));
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    let noise = logs.iter().map(|log| log * log).sum::<f64>().sqrt() / logs.len() as f64;
    assert!(logs.len() > 1900 && mean.abs() < 3.0 * noise, "{mean} ± {noise} of {}", logs.len());
}

#[test]
fn spread_points_keep_the_statistics_of_a_dense_view() {
    let view = View::new("-0.7453106915583508015258716", "0.1125531765846753943579734", "1e19");
    let frame = frame(view.unwrap(), 64, 36);
    let limit = 30_000;
    let sites = spread(&frame, 600);
    let deciles = |mut counts: Vec<f64>| {
        counts.sort_by(f64::total_cmp);
        Vec::from_iter((1..10).map(|decile| counts[decile * counts.len() / 10]))
    };
    let expected = deciles(truths(&frame, &sites, limit).iter().map(|it| it.count).collect());
    for choices in EVERY_WAY {
        let found = deciles(counts(&renderer(&frame, limit, choices), &frame, &sites));
        let is_near = |(a, b): (&f64, &f64)| a == b || (a / b - 1.0).abs() < 0.01;
        assert!(found.iter().zip(&expected).all(is_near), "{choices:?}: {found:?} {expected:?}");
    }
}

#[test]
fn a_minibrot_that_all_points_leave_side_by_side_costs_no_work() {
    for (component, beyond) in [(minibrot(), 0.1), (minibrot(), 0.5), (distorted_minibrot(), 0.1)] {
        let frame = component.edge((0, 1), Complex::new(beyond, 2.4), 1e-8);
        let limit = 10_000;
        let sites = spread(&frame, 64);
        let control = Control::default();
        let reference = frame.view.centre.clone();
        let pitch = frame.pitch();
        let points = Points::list(frame.lattice(&reference), sites.clone());
        let task = Task { reference, pitch, iterations: limit, detail: true, julia: None };
        let [with, without] = [u64::MAX, 1].map(|longest| {
            let mut orbit = Orbit::new(&task.reference, pitch, Span::Open, &control).unwrap();
            assert!(orbit.tower.rules(pitch, 53).levels.len() > 1);
            orbit.tower.levels.retain(|level| level.period <= longest);
            CpuPerturbation::new(&task, orbit.into()).sample(&points, &control).unwrap()
        });
        assert_matches("beside a minibrot", &with, &truths(&frame, &sites, limit));
        assert_eq!(
            (with.work.steps, with.work.bla_steps),
            (without.work.steps, without.work.bla_steps)
        );
    }
}

#[test]
fn weak_attraction_is_proven_within_a_few_thousand_periods() {
    for component in [minibrot(), distorted_minibrot()] {
        // Iteration alone would take ten million.
        let frame = component.edge((0, 1), Complex::new(-3e-6, 2.4), 1e-6);
        let frame = self::frame(frame.view, 4, 3);
        for choices in [CPU, crate::GPU] {
            let tile = renderer(&frame, 3000 * component.period, choices)
                .render(&frame, &Control::default());
            assert!(tile.unwrap().samples.iter().all(|it| it.is(Status::Interior)), "{choices:?}");
        }
    }
}
