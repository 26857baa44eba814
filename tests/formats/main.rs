//! Locations, palettes, the minibrot finder and the gallery.

#[path = "../common/oracle.rs"]
#[allow(dead_code, reason = "only its orbits are used here")]
mod oracle;
#[path = "../common/places.rs"]
mod places;

mod accounting;
mod bookmarks;
mod commands;
mod fractint;
mod fuzz;
mod gallery;
mod julia;
mod kalles_colours;
mod library;
mod pastes;
mod programs;
mod readers;
mod refusals;
mod round_trips;
mod samples;
mod scripts;
mod shared;
mod shared_cases;
mod spellings;
mod stretch;
mod unknown_programs;

use hadal::unsupported::control::Control;
use hadal::unsupported::error::Error;
use hadal::unsupported::formats::{Location, Opened, parse_location};
use hadal::unsupported::render::{Choices, DeviceChoice, Hardware, Renderer, SampleRequest};
use hadal::unsupported::view::{Frame, Size};

#[track_caller]
fn open(text: impl AsRef<[u8]>) -> Opened {
    let text = text.as_ref();
    parse_location(text, None)
        .unwrap_or_else(|error| panic!("{error}\nin:\n{}", String::from_utf8_lossy(text)))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, cause: &str) {
    let is_right = |message: &str| message.contains(cause) && !message.contains('\n');
    match outcome {
        Err(error) if error.is_bad_input() && is_right(&error.to_string()) => {}
        other => panic!("expected one line with {cause:?}, and got {other:?}"),
    }
}

#[track_caller]
fn refused(text: impl AsRef<[u8]>, cause: &str) {
    assert_refused(parse_location(text.as_ref(), None), cause);
}

#[track_caller]
fn assert_warns(opened: &Opened, cause: &str) {
    assert!(opened.warnings.iter().any(|line| line.contains(cause)), "{:?}", opened.warnings);
}

/// Centre, zoom, rotation and flip.
fn geometry(opened: &Opened) -> ([f64; 4], bool) {
    let view = &opened.location.view;
    let [re, im, zoom] =
        [&view.centre.re, &view.centre.im, &view.zoom].map(|part| part.to_float_exp().to_f64());
    ([re, im, zoom, view.rotation], view.flip)
}

/// In 8-bit sRGB, row by row.
fn paint(location: &Location, width: u32, height: u32) -> Vec<[u8; 3]> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, location.to_toml()).unwrap();
    let image = hadal::Location::open(&file).unwrap().render(width, height).unwrap();
    image.rgb().as_chunks().0.to_vec()
}

fn frame_and_sites(location: &Location, width: u32, height: u32) -> (Frame, Vec<[i32; 2]>) {
    let frame = Frame { view: location.view.clone(), size: Size::new(width, height).unwrap() };
    let sites = (0..width * height).map(|at| frame.site(at % width, at / width)).collect();
    (frame, sites)
}

/// The smooth counts of a small square picture, row by row.
fn counts(location: &Location, side: u32) -> Vec<f64> {
    let frame = Frame { view: location.view.clone(), size: Size::new(side, side).unwrap() };
    let request = SampleRequest {
        iterations: location.iterations,
        choices: Choices { device: DeviceChoice::Cpu, ..Choices::default() },
        ..SampleRequest::new(frame.clone())
    };
    let control = Control::default();
    let renderer = Renderer::new(&request, &Hardware::default(), &control).unwrap();
    renderer.render(&frame, &control).unwrap().samples.iter().map(|s| s.smooth_count()).collect()
}
