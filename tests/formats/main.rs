//! Locations, palettes, the minibrot finder and the gallery.

mod commands;
mod finder;
mod fuzz;
mod gallery;
mod programs;
mod refusals;
mod round_trips;
mod samples;
mod shared;
mod spellings;

use hadal::unsupported::control::Control;
use hadal::unsupported::error::Error;
use hadal::unsupported::formats::{Location, Opened, parse_location};
use hadal::unsupported::render::{Choices, DeviceChoice, Hardware, Renderer, Request};
use hadal::unsupported::view::{Frame, Size};

#[track_caller]
fn open(text: impl AsRef<[u8]>) -> Opened {
    let text = text.as_ref();
    parse_location(text, None)
        .unwrap_or_else(|error| panic!("{error}\nin:\n{}", String::from_utf8_lossy(text)))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, cause: &str) {
    match outcome {
        Err(Error::Input(message)) if message.contains(cause) && !message.contains('\n') => {}
        other => panic!("expected one line with {cause:?}, and got {other:?}"),
    }
}

#[track_caller]
fn assert_warns(opened: &Opened, cause: &str) {
    assert!(opened.warnings.iter().any(|line| line.contains(cause)), "{:?}", opened.warnings);
}

/// The smooth counts of a small square picture, row by row.
fn counts(location: &Location, side: u32) -> Vec<f64> {
    let frame = Frame { view: location.view.clone(), size: Size::new(side, side).unwrap() };
    let request = Request {
        iterations: location.iterations,
        choices: Choices { device: DeviceChoice::Cpu, ..Choices::default() },
        ..Request::new(frame.clone())
    };
    let control = Control::default();
    let renderer = Renderer::new(&request, &Hardware::default(), &control).unwrap();
    renderer.render(&frame, &control).unwrap().samples.iter().map(|s| s.smooth_count()).collect()
}
