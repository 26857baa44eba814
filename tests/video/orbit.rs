//! The location's reference orbit serves every strip, by direct iteration's account.

use crate::common::oracle::{assert_accurate, truths};
use crate::{place, renderer, video};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Device;
use hadal::unsupported::export::video::{Map, Tier};
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::render::{Attempt, Choices, DeviceChoice, Hardware};
use std::path::Path;
use std::sync::Arc;

/// Shares of the way down.
const DEPTHS: [f64; 6] = [0.0, 0.05, 0.25, 0.5, 0.9, 1.0];

fn check_dive(name: &str, location: Location, choices: Choices, points: u32) {
    let (mut request, control) = (video(location, "1920x1080", 2), Control::default());
    request.choices = choices;
    let video = renderer(&request, &Hardware::default());
    let (sampler, map) = (&video.sampler, &video.sampler.map);
    let [first, last] = [0, 1].map(|index| map.altitude(video.dive().pose(index).depth));
    for depth in DEPTHS {
        let number = Map::strip_at(first + (last - first) * depth);
        let plan = |attempt: Attempt<'_>| {
            sampler.plan(Tier::Full, number, video.limit(number).iterations, attempt)
        };
        let renderer = sampler.deepest.job.run(&control, plan).unwrap();
        let what = format!("{name}, strip {number}");
        assert!(
            Arc::ptr_eq(&renderer.orbit().unwrap(), &sampler.deepest.orbit().unwrap()),
            "{what}"
        );
        assert_eq!(
            renderer.plan().device == Device::Gpu,
            choices.device == DeviceChoice::Gpu,
            "{what}"
        );

        let all = map.points(Tier::Full, number, 0..map.rows, &renderer.plan().task.reference);
        let spread = all.select(&all.spread(points as usize));
        let sites: Vec<_> = (0..spread.len()).map(|at| spread.site(at)).collect();
        let tile = renderer.sample(&spread, &control).unwrap();
        let frame = map.frame_around(Tier::Full, number);
        let truths = truths(&frame, &sites, renderer.plan().task.iterations);
        assert_accurate(&what, tile.samples.iter().map(|sample| sample.smooth_count()), &truths);
    }
}

fn on(device: DeviceChoice) -> Choices {
    Choices { device, ..Choices::default() }
}

#[test]
fn one_orbit_serves_every_depth_on_the_cpu() {
    for name in ["minibrot", "crab", "maelstrom"] {
        check_dive(name, place(name), on(DeviceChoice::Cpu), 24);
    }
}

#[test]
fn one_orbit_serves_every_depth_on_the_gpu() {
    check_dive("crab", place("crab"), on(DeviceChoice::Gpu), 24);
}

#[test]
#[ignore = "needs ../shared, and takes minutes"]
fn shared_one_orbit_serves_every_depth_of_the_public_locations() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/locations");
    let names = "public/e50 public/flake public/e1086 ladder/minibrot-1e254 ladder/needle-1e307 \
        ladder/feigenbaum ladder/cusp";
    for name in names.split_whitespace() {
        let location = read_location(&folder.join(name).with_extension("toml"), None).unwrap();
        check_dive(name, location.location, on(DeviceChoice::Cpu), 12);
    }
}
