//! The deepest keyframe's reference orbit serves every other, by direct iteration's account.

use crate::common::oracle::{assert_accurate, truths};
use crate::{place, video};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Device;
use hadal::unsupported::export::video::FrameRenderer;
use hadal::unsupported::formats::{Location, read_location};
use hadal::unsupported::render::{Choices, DeviceChoice, Hardware, Scheduler};
use hadal::unsupported::view::{Layout, Points, Size};
use std::path::Path;
use std::sync::Arc;

/// Shares of the way down; the first two are in the opening pan.
const DEPTHS: [f64; 7] = [0.0, 0.005, 0.05, 0.25, 0.5, 0.9, 1.0];

fn check_dive(name: &str, location: Location, choices: Choices, points: u32) {
    let mut request = video(location, "1920x1080", 3600);
    (request.choices, request.turn) = (choices, 100.0);
    let (settings, control) = (request.settings().unwrap(), Control::default());
    let scheduler = Scheduler::new(&Hardware::default(), choices);
    let FrameRenderer { keyframes, planner, .. } =
        FrameRenderer::new(&settings, None, &scheduler, &control).unwrap();
    for depth in DEPTHS {
        let number = (depth * (keyframes.all().len() - 1) as f64).ceil() as usize;
        let (renderer, all, _) =
            scheduler.run(&control, |it| planner.plan(&keyframes, number, it)).unwrap();
        let what = format!("{name}, keyframe {number}");
        assert!(
            Arc::ptr_eq(&renderer.orbit().unwrap(), &planner.deepest.orbit().unwrap()),
            "{what}"
        );
        assert_eq!(
            renderer.plan().device == Device::Gpu,
            choices.device == DeviceChoice::Gpu,
            "{what}"
        );

        let frame = keyframes.grid_frame(number);
        let Size { width, height } = frame.size;
        let site = |k: u32| frame.site(k * (width - 1) / (points - 1), k * 1361 % height);
        let sites: Vec<_> = (0..points).map(site).collect();
        let spread = Points { layout: Layout::List(sites.clone()), ..all };
        let tile = renderer.sample(&spread, &control).unwrap();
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
fn one_orbit_serves_every_depth_of_the_public_locations() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/locations");
    let names = "public/e50 public/flake public/e1086 ladder/minibrot-1e254 ladder/needle-1e307 \
        ladder/feigenbaum ladder/cusp";
    for name in names.split_whitespace() {
        let location = read_location(&folder.join(name).with_extension("toml"), None).unwrap();
        check_dive(name, location.location, on(DeviceChoice::Cpu), 12);
    }
}
