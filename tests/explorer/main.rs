//! The explorer, without a window.

#[path = "../common/mod.rs"]
mod common;

mod colour;
mod driver;
mod exports;
mod faulty_gpu;
mod harness;
mod history;
mod keys;
mod layout;
mod library;
mod morphing;
mod moving;
mod opening;
mod panels;
mod picture;
mod settings;
#[cfg(target_os = "linux")]
mod stress;
mod undecided;
mod video;

use crate::common::test_gpu::hardware_on;
use driver::Acting;
use driver::Driver;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::formats::Location;
use hadal::unsupported::gpu::Gpu;
use hadal::unsupported::render::{Choices, Hardware};
use hadal::unsupported::view::{Size, View};
use std::sync::{Arc, LazyLock};

const NONE: egui::Modifiers = egui::Modifiers::NONE;
const CTRL: egui::Modifiers = egui::Modifiers::COMMAND;
/// A per-user folder with settings, a history and tags, each in its first format.
const LATER_HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/home-2");
const SMALL: Size = Size { width: 150, height: 90 };
/// Past four f32 limbs, in seahorse valley.
const VALLEY: [&str; 2] = [
    "-0.7453106915583508015258474886847971528230812",
    "0.1125531765846753943580094159705811912540581",
];

fn hardware() -> Hardware {
    static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::open(Default::default()).unwrap());
    hardware_on(&GPU)
}

fn at(re: &str, im: &str, zoom: &str) -> Location {
    View::new(re, im, zoom).unwrap().into()
}

/// A view with no symmetry, so that a flip or a turn shows.
fn lopsided() -> Location {
    at("-0.16", "1.035", "50")
}

fn open(location: Location) -> Driver {
    let mut driver = Driver::new(hardware(), location, Choices::default(), SMALL);
    driver.apply(Action::SetAntialias(false));
    driver.update();
    driver
}
