//! Places to look at, and what rug finds there.

use crate::common::oracle::{Truth, assert_accurate, truths};
use hadal::unsupported::control::Control;
use hadal::unsupported::engine::Tile;
use hadal::unsupported::render::{Choices, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Points, Size, Stretch, View};
use std::sync::{LazyLock, OnceLock};

pub use crate::common::test_gpu::VALLEY;

/// Of period 1178, and in view at zoom 1.95e30.
pub const MINIBROT: [&str; 2] = [
    "-0.745310691558350801525871602756269490200061",
    "0.112553176584675394357973459769643797432405",
];
/// Counts here grow only with the number of digits, which makes any depth cheap.
pub const DENDRITE: [&str; 2] = ["0", "1"];
pub const ZERO: [&str; 2] = ["0", "0"];
pub const TIP: [&str; 2] = ["-2", "0"];

/// From easy to deep. Each engine meets those that it resolves.
pub static SCENES: LazyLock<Vec<Scene>> = LazyLock::new(|| {
    vec![
        Scene::new(["-0.75", "0"], "1.4", 300),
        // The centre's orbit hits zero exactly.
        Scene::new(["-1", "0"], "5", 300),
        // The centre escapes at once.
        Scene::new(["-2.01", "0"], "50", 300),
        Scene::new(["300", "-20"], "0.01", 300),
        Scene::new(["-0.75", "0"], "3", 300).turned(50.0, true).stretched(3.0, 20.0),
        Scene::new(DENDRITE, "1e6", 300).turned(10.0, false).stretched(0.1, -65.0),
        Scene::new(MINIBROT, "1e30", 15_000).turned(-70.0, true).stretched(6.0, 35.0).every(180),
        Scene::new(DENDRITE, "1e300", 2000).stretched(Stretch::MAX_RATIO, 12.0).every(360),
        Scene::new(VALLEY, "1e2", 1000).turned(30.0, true),
        Scene::new(VALLEY, "1e9", 2000),
        Scene::new(VALLEY, "1e18", 3000).turned(-100.0, false),
        Scene::new(MINIBROT, "1.95e30", 15_000).every(180),
        // The pitch underflows an f32, and then an f64.
        Scene::new(TIP, "1e40", 300),
        Scene::new(DENDRITE, "1e40", 300),
        Scene::new(DENDRITE, "1e400", 2000).every(360),
        // Julia sets: with an interior, with a pixel on zero, and with some that start escaped.
        Scene::new(ZERO, "1.4", 300).sized(24, 16).julia(["-0.123", "0.745"]),
        Scene::new(ZERO, "1.4", 1000).sized(15, 11).julia(["-0.8", "0.156"]),
        Scene::new(["200", "-20"], "0.01", 300).julia(["0.4", "-2"]),
        Scene::new(ZERO, "3", 1000).turned(50.0, true).stretched(3.0, 20.0).julia(VALLEY),
        Scene::new(["0.1", "0.05"], "60", 1000).julia(["-0.8", "0.156"]),
        Scene::new(ZERO, "1e9", 3000).turned(-100.0, false).julia(VALLEY),
        Scene::new(ZERO, "1e15", 15_000).every(180).julia(MINIBROT),
        Scene::new(DENDRITE, "1e40", 300).julia(DENDRITE),
        Scene::new(ZERO, "1e200", 2000).every(360).julia(DENDRITE),
        Scene::new(["0", "-1"], "1e1000", 4000).every(360).julia(DENDRITE),
    ]
});

/// A few pixels of a full-HD frame, which asks more of an engine than a small frame would.
pub struct Scene {
    pub frame: Frame,
    pub limit: u64,
    stride: u32,
    truths: OnceLock<Vec<Truth>>,
}

impl Scene {
    pub fn new([re, im]: [&str; 2], zoom: &str, limit: u64) -> Self {
        let view = View::new(re, im, zoom).unwrap();
        let size = Size::new(1920, 1080).unwrap();
        Self { frame: Frame { view, size }, limit, stride: 113, truths: OnceLock::new() }
    }

    pub fn turned(mut self, rotation: f64, flip: bool) -> Self {
        self.frame.view = View { rotation, flip, ..self.frame.view };
        self
    }

    pub fn stretched(mut self, ratio: f64, angle: f64) -> Self {
        self.frame.view.stretch = Stretch { ratio, angle };
        self
    }

    pub fn julia(mut self, [re, im]: [&str; 2]) -> Self {
        self.frame.view.julia = Some(View::new(re, im, "1").unwrap().centre);
        self
    }

    /// Takes every `stride`-th pixel each way.
    pub fn every(self, stride: u32) -> Self {
        Self { stride, ..self }
    }

    /// Takes every pixel of a frame of this size.
    pub fn sized(mut self, width: u32, height: u32) -> Self {
        self.frame.size = Size::new(width, height).unwrap();
        self.every(1)
    }

    pub fn request(&self, choices: Choices) -> SampleRequest {
        SampleRequest {
            iterations: Some(self.limit),
            choices,
            ..SampleRequest::new(self.frame.clone())
        }
    }

    pub fn points(&self, renderer: &Renderer) -> Points {
        let grid = self.frame.sparse_grid(self.frame.size.rect(), self.stride);
        Points::grid(renderer.lattice(&self.frame), grid)
    }

    pub fn sample(&self, renderer: &Renderer) -> Tile {
        sample(renderer, &self.points(renderer))
    }

    pub fn truths(&self) -> &[Truth] {
        self.truths.get_or_init(|| {
            let Size { width, height } = self.frame.size;
            let along = |side| (0..side).step_by(self.stride as usize);
            let row = |y| along(width).map(move |x| self.frame.site(x, y));
            truths(&self.frame, &along(height).flat_map(row).collect::<Vec<_>>(), self.limit)
        })
    }

    #[track_caller]
    pub fn assert_matches(&self, tile: &Tile) {
        assert_accurate(&self.to_string(), counts(tile), self.truths());
    }
}

impl std::fmt::Display for Scene {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let View { centre, zoom, julia, .. } = &self.frame.view;
        write!(out, "{:.8} {:.8} at zoom {zoom}", centre.re.as_str(), centre.im.as_str())?;
        julia.iter().try_for_each(|c| write!(out, " in the Julia set of {:.20}", c.to_string()))
    }
}

pub fn sample(renderer: &Renderer, points: &Points) -> Tile {
    let tile = renderer.sample(points, &Control::default()).unwrap();
    assert_eq!(tile.samples.len(), points.len());
    assert!(tile.samples.iter().all(|sample| sample.status != 0), "a point was left out");
    tile
}

pub fn sites(points: &Points) -> Vec<[i32; 2]> {
    (0..points.len()).map(|index| points.site(index)).collect()
}

pub fn counts(tile: &Tile) -> impl Iterator<Item = f64> {
    tile.samples.iter().map(|sample| sample.smooth_count())
}
