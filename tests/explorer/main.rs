//! The explorer, without a window.

#[path = "../common/mod.rs"]
mod common;

mod colour;
mod driver;
mod exports;
mod faulty_gpu;
mod finish;
mod harness;
mod history;
mod julia;
mod keys;
mod layout;
mod morphing;
mod moving;
mod opening;
mod panels;
mod picture;
mod readout;
mod recipes;
mod settings;
#[cfg(target_os = "linux")]
mod stress;
mod undecided;
mod video;

use crate::common::places::{LATER_HOME, VALLEY, at, lopsided};
use crate::common::test_gpu::hardware_on;
use driver::Acting;
use driver::Driver;
use hadal::unsupported::explorer::actions::Action;
use hadal::unsupported::formats::Location;
use hadal::unsupported::gpu::Gpu;
use hadal::unsupported::render::{Choices, Hardware};
use hadal::unsupported::view::Size;
use std::sync::{Arc, LazyLock};

const NONE: egui::Modifiers = egui::Modifiers::NONE;
const CTRL: egui::Modifiers = egui::Modifiers::COMMAND;
const SMALL: Size = Size { width: 150, height: 90 };
fn hardware() -> Hardware {
    static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::open(Default::default()).unwrap());
    hardware_on(&GPU)
}

fn open(location: Location) -> Driver {
    let mut driver = Driver::new(hardware(), location, Choices::default(), SMALL);
    driver.apply(Action::SetAntialias(false));
    driver.update();
    driver
}
